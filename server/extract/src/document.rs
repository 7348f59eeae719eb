//! Turns a document or a web page into sections that say where they came from.
//!
//! The parsers are other people's code reading other people's files. Call `Document::read` in a child process.

mod hidden;
mod html;
mod mhtml;
mod office;
mod outline;
mod package;
mod pdf;
mod pdf_strings;
mod render;
mod sniff;

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
pub use sniff::{is_document_name, is_media_name};
use tacit_model::{Code, Error, Result};
use tacit_text::{clip, decode_declared, one_line};

use self::sniff::Kind;

pub const MAX_SECTIONS: usize = 2048;
/// Of the parts of a zipped document together.
pub const MAX_UNPACKED_BYTES: u64 = 256 * 1024 * 1024;
/// A document that unpacks to more text than the largest plain file is refused like that file.
pub const MAX_TEXT_BYTES: usize = 20 * 1024 * 1024;
const TITLE_CHARS: usize = 120;
/// What to do about a file whose words only a model can make out.
pub const ASK_A_MODEL: &str = "Set a chat model that can read it (see `tacit model`), then import it with --model.";

/// Saved logs are full of these.
static COLOUR_CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[A-Za-z]").expect("a valid pattern"));

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// Such as `pdf` or `html`.
    pub format: String,
    /// Only if the document names itself.
    pub title: Option<String>,
    pub sections: Vec<Section>,
    /// Pages of a PDF, from 1, that show something but hold no readable text.
    pub unread_pages: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    /// Such as "page 3", "slide 2", "sheet Costs" or "Setup > Linux".
    pub location: Option<String>,
    /// Markdown.
    pub text: String,
}

impl Document {
    /// `name` is a file name, which matters only where the content does not tell its format. `charset` is what a
    /// server declared. Fails with `encrypted`, `no-text`, `malformed`, `too-large`, or `invalid` for no document.
    pub fn read(name: &str, bytes: &[u8], charset: Option<&str>) -> Result<Self> {
        Self::read_even_scanned(name, bytes, charset)?.with_text(name)
    }

    /// As `read`, but a PDF with nothing but scans is a document with no sections, for a model to fill.
    pub fn read_even_scanned(name: &str, bytes: &[u8], charset: Option<&str>) -> Result<Self> {
        let read = || match sniff::kind(name, bytes)? {
            Kind::Pdf => pdf::read(bytes),
            Kind::Office(format) => office::read(bytes, format),
            Kind::Separated => office::read_separated(&decode_declared(bytes, charset)),
            Kind::Html => html::read(bytes, charset, &|_| None),
            Kind::WebArchive => mhtml::read(bytes),
            Kind::Markdown => Ok(outline::markdown(&decode_declared(bytes, charset))),
            Kind::Text => Ok(outline::plain(&decode_declared(bytes, charset))),
        };
        read().map_err(|error| named(name, error))?.tidied(name)
    }

    /// For text that is known to be Markdown, which needs no child process.
    pub fn markdown(text: &str) -> Result<Self> {
        outline::markdown(text).checked()
    }

    /// Refuses a document with no section.
    pub fn with_text(self, name: &str) -> Result<Self> {
        let (fault, hint) = match (self.sections.is_empty(), self.unread_pages.is_empty()) {
            (true, false) => ("has no text layer: its pages are scans or pictures", ASK_A_MODEL),
            (true, true) => ("has no text", "Check that it is the right file."),
            _ => return Ok(self),
        };
        Err(named(name, Error::new(Code::NoText, fault, hint)))
    }

    /// Drops control characters and empty sections, and refuses what is over the limits.
    pub fn tidied(self, name: &str) -> Result<Self> {
        self.checked().map_err(|error| named(name, error))
    }

    fn checked(mut self) -> Result<Self> {
        for section in &mut self.sections {
            section.text = COLOUR_CODE.replace_all(&section.text, "").into_owned();
            section.text.retain(|letter| !letter.is_control() && letter != '\u{feff}' || matches!(letter, '\n' | '\t'));
            section.text = section.text.trim_matches('\n').trim_end().to_owned();
            section.location = section.location.as_deref().and_then(label);
        }
        self.sections.retain(|section| !section.text.is_empty());
        self.title = self.title.as_deref().and_then(label);
        if self.sections.len() > MAX_SECTIONS {
            return Err(too_large(format!("has {} sections, and the limit is {MAX_SECTIONS}", self.sections.len())));
        }
        if self.sections.iter().map(|section| section.text.len()).sum::<usize>() > MAX_TEXT_BYTES {
            return Err(too_large(format!("holds more than {} MiB of text", MAX_TEXT_BYTES >> 20)));
        }
        Ok(self)
    }
}

fn named(name: &str, error: Error) -> Error {
    Error { message: format!("{name} {}", error.message), ..error }
}

fn label(text: &str) -> Option<String> {
    Some(clip(&one_line(text).replace(char::is_control, ""), TITLE_CHARS)).filter(|label| !label.is_empty())
}

// These messages follow the file's name.

fn too_large(fault: String) -> Error {
    Error::new(Code::TooLarge, fault, "Split it, or keep only the part that matters.")
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    let fault = format!("is damaged: {}", label(&cause.to_string()).unwrap_or_default());
    Error::new(Code::Malformed, fault, "Save or download it again, then import the new copy.")
}

fn locked() -> Error {
    Error::new(Code::Encrypted, "is locked with a password", "Save a copy without the password, and import that.")
}
