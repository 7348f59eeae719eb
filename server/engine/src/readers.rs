//! Each kind of knowledge says here which files it reads and what entries they give. The rest of the engine is generic.

use tacit_disk::Stamp;
use tacit_model::{Entry, Passage, Problem, RelPath, Result};

use crate::store::{Store, StoreKind};

/// When a reader's entries change shape, raise `tacit_index::knowledge::VERSION`.
pub(crate) const READERS: &[&dyn Reader] = &[
    // One reader a line.
    &crate::sessions::Sessions,
    &crate::adr::Adrs,
    &crate::memory::Memories,
    &crate::contexts::Contexts,
    &crate::guidance::Skills,
    &crate::guidance::Instructions,
    &crate::resources::Documents,
    &crate::library::Library,
    &crate::proposals::Proposals,
    &crate::learning::Lessons,
];

pub(crate) trait Reader: Sync {
    fn name(&self) -> &'static str;

    fn serves(&self, store: StoreKind) -> bool;

    /// Relative to the store's shelf. Every command calls this, so it must be about as cheap as listing the folders.
    fn files(&self, store: &Store) -> Vec<(RelPath, Stamp)>;

    /// The few folders or files whose times a hook checks in place of calling `files`.
    fn watched(&self, store: &Store) -> Vec<RelPath>;

    /// Where a file is on disk, if it is.
    fn source(&self, store: &Store, file: &RelPath) -> Option<std::path::PathBuf> {
        Some(file.under(store.shelf.base()))
    }

    /// From this file alone, since it is read again only when it changes. An error withholds the file and names it.
    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading>;
}

#[derive(Debug, Default)]
pub(crate) struct Reading {
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
}

impl Reading {
    pub fn withheld(problem: Problem) -> Self {
        Self { entries: Vec::new(), problems: vec![problem] }
    }
}

pub(crate) fn named(name: &str) -> Option<&'static dyn Reader> {
    READERS.iter().copied().find(|reader| reader.name() == name)
}

/// For a long Markdown text, so that recall gives the section that matched. A short one is given whole.
pub(crate) fn passages_by_heading(text: &str) -> Vec<Passage> {
    if text.chars().nth(tacit_text::OVERVIEW_CHARS).is_none() {
        return Vec::new();
    }
    let sections = tacit_extract::document::Document::markdown(text).unwrap_or_default().sections.into_iter();
    sections
        .map(|section| Passage { text: section.text, location: section.location.or(Some("its start".to_owned())) })
        .collect()
}
