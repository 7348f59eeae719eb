//! Tells a file's format from its content, and from its name where content cannot.

use anydoc::Format;
use mailparse::MailHeaderMap;
use tacit_model::{Code, Error, Result};
use tacit_text::{decode, is_binary};

use super::{ASK_A_MODEL, damaged, locked, package};

const SEPARATED: [&str; 2] = ["csv", "tsv"];
const HTML: [&str; 3] = ["html", "htm", "xhtml"];
const WEB_ARCHIVE: [&str; 2] = ["mht", "mhtml"];
const MARKDOWN: [&str; 3] = ["md", "markdown", "mdx"];
const TEXT: [&str; 5] = ["txt", "text", "rst", "adoc", "org"];
const MEDIA: [&str; 12] = ["png", "jpg", "jpeg", "gif", "webp", "tif", "tiff", "heic", "wav", "mp3", "m4a", "ogg"];
/// gzip, 7z, RAR, xz and Zstandard. ZIP is also what most documents are made of.
const ARCHIVES: [&[u8]; 5] = [b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"];
const TAR_MARK: (usize, &[u8]) = (257, b"ustar");
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
const HEAD_BYTES: usize = 1024;

pub(super) enum Kind {
    Pdf,
    Office(Format),
    Separated,
    Html,
    WebArchive,
    Markdown,
    Text,
}

/// Whether a file of this name is worth trying when a whole folder is imported.
pub fn is_document_name(name: &str) -> bool {
    let extension = extension(name);
    Format::from_extension(&extension).is_some()
        || [&SEPARATED[..], &HTML, &WEB_ARCHIVE, &MARKDOWN, &TEXT].iter().any(|known| known.contains(&&*extension))
}

/// Whether it names a picture or a recording.
pub fn is_media_name(name: &str) -> bool {
    MEDIA.contains(&&*extension(name))
}

fn extension(name: &str) -> String {
    name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
}

pub(super) fn kind(name: &str, bytes: &[u8]) -> Result<Kind> {
    let extension = extension(name);
    let named = Format::from_extension(&extension).filter(|format| *format != Format::Csv);
    let archive = || Error::invalid("is an archive", "Unpack it, and import the folder.");
    if bytes.starts_with(b"PK\x03\x04") {
        return match (package::check(bytes).map(|()| Format::from_bytes(bytes)), named) {
            (Ok(Some(format)), _) => Ok(Kind::Office(format)),
            (Ok(None), Some(_)) => Err(damaged("its main part is missing")),
            (Err(error), Some(_)) => Err(error),
            (_, None) => Err(archive()),
        };
    }
    let is_tar = is_binary(bytes) && bytes.get(TAR_MARK.0..).is_some_and(|rest| rest.starts_with(TAR_MARK.1));
    if is_tar
        || ARCHIVES.iter().any(|mark| bytes.starts_with(mark))
        || matches!(bytes, [b'B', b'Z', b'h', _, b'1', b'A', ..])
    {
        return Err(archive());
    }
    match Format::from_bytes(bytes) {
        // A text may well mention the mark that a PDF starts with.
        Some(Format::Pdf) if named.is_some() || bytes.starts_with(b"%PDF-") => return Ok(Kind::Pdf),
        None if bytes.starts_with(COMPOUND_FILE) && names_stream(bytes, "EncryptedPackage") => return Err(locked()),
        Some(Format::Pdf) | None => {}
        Some(format) => return Ok(Kind::Office(format)),
    }
    if is_media_name(name) {
        return Err(Error::new(Code::NoText, "is a picture or a recording, with no text to extract", ASK_A_MODEL));
    }
    let head = decode(&bytes[..bytes.len().min(HEAD_BYTES)]).trim_start().to_lowercase();
    let is_html = head.starts_with("<!doctype html") || head.starts_with('<') && head.contains("<html");
    Ok(match extension.as_str() {
        _ if bytes.is_empty() => Kind::Text,
        _ if head.starts_with("version https://git-lfs") => {
            return Err(Error::new(Code::Malformed, "is only a Git LFS pointer", "Run `git lfs pull` first."));
        }
        _ if is_web_archive(&extension, bytes) => Kind::WebArchive,
        // Many programs export a web page or a table of text under one of these names, and Office opens it.
        "doc" | "xls" if is_html => Kind::Html,
        "xls" if !is_binary(bytes) => Kind::Separated,
        _ if named.is_some() => return Err(damaged(format!("its content is not that of a .{extension} file"))),
        _ if is_binary(bytes) && !(is_document_name(name) && has_stray_nul_only(bytes)) => {
            let hint = "Tacit reads PDF, Office, OpenDocument, EPUB, HTML, CSV, Markdown and text.";
            return Err(Error::invalid("is not a kind of document that Tacit reads", hint));
        }
        known if SEPARATED.contains(&known) => Kind::Separated,
        known if MARKDOWN.contains(&known) => Kind::Markdown,
        known if HTML.contains(&known) || is_html => Kind::Html,
        _ => Kind::Text,
    })
}

/// A MIME message whose parts make one page, or any under a name that says so.
fn is_web_archive(extension: &str, bytes: &[u8]) -> bool {
    let headers = mailparse::parse_headers(bytes[..bytes.len().min(8 * HEAD_BYTES)].trim_ascii_start()).ok();
    let kind = headers.and_then(|(headers, _)| headers.get_first_value("Content-Type")).map(|kind| kind.to_lowercase());
    WEB_ARCHIVE.contains(&extension) && !bytes.trim_ascii_start().starts_with(b"<")
        || kind.is_some_and(|kind| {
            extension == "doc" || kind.starts_with("multipart/related") && !MARKDOWN.contains(&extension)
        })
}

/// Exports sometimes leave one in a text. Binary data, and UTF-16 without its mark, have many.
fn has_stray_nul_only(bytes: &[u8]) -> bool {
    bytes.iter().filter(|byte| **byte == 0).count() <= 1 + bytes.len() / 1000
}

/// A compound file lists its streams by name, in UTF-16.
fn names_stream(bytes: &[u8], name: &str) -> bool {
    let name: Vec<u8> = name.encode_utf16().flat_map(u16::to_le_bytes).collect();
    bytes.windows(name.len()).any(|window| window == name)
}
