//! The rules that new records of every kind share: titles, tags and drafts.

use std::collections::BTreeSet;

use tacit_model::{Error, Result};
use tacit_text::one_line;

pub const TITLE_CHARS: usize = 200;

/// Trimmed, without repeats, and split where one holds commas.
pub fn clean_tags(typed: &[String]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let tags = typed.iter().flat_map(|tag| tag.split(',')).map(one_line);
    tags.filter(|tag| !tag.is_empty() && seen.insert(tag.to_lowercase())).collect()
}

pub(crate) fn clean_title(typed: Option<&str>) -> Result<Option<String>> {
    match typed.map(one_line).filter(|title| !title.is_empty()) {
        Some(title) if title.chars().count() > TITLE_CHARS => {
            Err(Error::invalid(format!("a title has {TITLE_CHARS} characters at most"), "Move the rest into the text."))
        }
        title => Ok(title),
    }
}
