//! Turns bytes as people save them into text.

use std::str::Utf8Chunk;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// Git looks this far for a NUL byte.
const SNIFFED_BYTES: usize = 8000;

/// The text in whatever encoding, without a BOM and with `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    decode_declared(bytes, None)
}

/// As `decode`, for bytes that name their encoding, as a web page does. The name is often left over from before a
/// conversion to UTF-8, so it counts only for bytes that are not plainly that.
pub fn decode_declared(bytes: &[u8], label: Option<&str>) -> String {
    let declared = label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let encoding = match declared.map(Encoding::output_encoding).filter(|declared| *declared != UTF_8) {
        Some(declared) if bytes.is_ascii() => declared,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ if is_mostly_utf8(bytes) => return decode(mended(bytes).as_bytes()),
        declared => declared.unwrap_or_else(|| detected(bytes)),
    };
    decode_as(encoding, bytes)
}

/// As `decode`, for what a program wrote. A stray byte there, as at a cut, says nothing about the rest.
pub fn decode_utf8(bytes: &[u8]) -> String {
    decode_as(UTF_8, bytes)
}

fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> String {
    // A BOM overrides the encoding given here.
    let (text, _, _) = encoding.decode(bytes);
    // A program that does not know the mark keeps it as text, and saves another before it.
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}

/// As when a line was pasted from another file. In other encodings few byte pairs happen to be valid UTF-8.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let beyond_ascii = |text: &str| text.chars().filter(|letter| !letter.is_ascii()).count();
    let count = |(valid, stray), chunk: Utf8Chunk| (valid + beyond_ascii(chunk.valid()), stray + chunk.invalid().len());
    let (valid, stray) = bytes.utf8_chunks().fold((0, 0), count);
    valid > 2 * stray && Encoding::for_bom(bytes).is_none_or(|(marked, _)| marked == UTF_8)
}

/// Stray bytes are read as Windows-1252.
fn mended(bytes: &[u8]) -> String {
    let stray = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    bytes.utf8_chunks().flat_map(|chunk| [chunk.valid().into(), stray(chunk.invalid())]).collect()
}

fn detected(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

pub fn is_binary(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_none() && bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_programs_output_that_is_cut_in_a_letter_keeps_the_others() {
        assert_eq!(decode_utf8(&"café é".as_bytes()[..7]), "café \u{fffd}");
        assert_eq!(decode_utf8("\u{feff}{}\r\n".as_bytes()), "{}\n");
    }

    #[test]
    fn every_usual_way_of_saving_reads_alike() {
        let text = "The café’s port\nis 6543.\n";
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let windows = WINDOWS_1252.encode(text).0.into_owned();
        for bytes in [format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), utf16, windows] {
            assert!(!is_binary(&bytes));
            assert_eq!(decode(&bytes), text);
        }
        assert_eq!(decode("\u{feff}\u{feff}---".as_bytes()), "---");
        assert_eq!(decode(&["Größe für ".as_bytes(), b"caf\xe9"].concat()), "Größe für café");
        assert!(is_binary(b"\x7fELF\0\0"));
    }
}
