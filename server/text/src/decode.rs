//! Turns bytes as people save them into text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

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
        declared => declared.unwrap_or_else(|| detected(bytes)),
    };
    // A BOM overrides the encoding given here.
    let (text, _, _) = encoding.decode(bytes);
    // A program that does not know the mark keeps it as text, and saves another before it.
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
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
    fn every_usual_way_of_saving_reads_alike() {
        let text = "The café’s port\nis 6543.\n";
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let windows = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
        for bytes in [format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), utf16, windows] {
            assert!(!is_binary(&bytes));
            assert_eq!(decode(&bytes), text);
        }
        assert_eq!(decode("\u{feff}\u{feff}---".as_bytes()), "---");
        assert!(is_binary(b"\x7fELF\0\0"));
    }
}
