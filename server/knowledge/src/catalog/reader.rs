//! Each kind of knowledge says here which files it reads and what entries they give. The rest of the engine is generic.

use tacit_disk::Stamp;
use tacit_model::{Entry, Id, Item, Passage, Problem, RelPath, Result};
use tacit_project::Call;

use super::{
    Catalog,
    lookup::Located,
    store::{Store, StoreKind},
};

pub type Readers = &'static [&'static dyn Reader];

pub trait Reader: Sync {
    fn name(&self) -> &'static str;

    fn serves(&self, store: StoreKind) -> bool;

    /// Relative to the store's shelf. Every command calls this, so it must be about as cheap as listing the folders.
    fn files(&self, store: &Store) -> Vec<(RelPath, Stamp)> {
        let folders = self.tops(store);
        folders.iter().flat_map(|folder| store.shelf.files(folder, self.extensions())).collect()
    }

    /// For a kind that reads every file with one of these, and so needs no `files` of its own. However many there
    /// are, a hook then finds their changes.
    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    /// The folders below which those files lie.
    fn tops(&self, store: &Store) -> Vec<RelPath> {
        self.watched(store)
    }

    /// The few folders or files whose times a hook checks in place of calling `files`.
    fn watched(&self, store: &Store) -> Vec<RelPath>;

    /// The folders that people made below those. They are listed again only when a folder has changed.
    fn subfolders(&self, _: &Store) -> Vec<RelPath> {
        Vec::new()
    }

    /// For what lies in no file, such as commits: brings the index up to date itself, in place of a sweep of `files`.
    fn refresh(&self, _: &Catalog, _: &Call, _: &Store) -> Option<Result<()>> {
        None
    }

    /// Where a file is on disk, if it is.
    fn source(&self, store: &Store, file: &RelPath) -> Option<std::path::PathBuf> {
        Some(file.under(store.shelf.base()))
    }

    /// From this file alone, since it is read again only when it changes. An error withholds the file and names it.
    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading>;

    /// Whether another file says that it took this entry's place.
    fn is_superseded(&self, _: &Call, _: &Located) -> bool {
        false
    }

    /// Adds what only other files say of an entry. The index cannot, since it reads each file alone.
    fn complete(&self, _: &Catalog, _: &Call, _: &Located, item: Item) -> Item {
        item
    }

    /// Removes what this kind's files quote of an entry that is being purged.
    fn purge_quotes(&self, _: &Catalog, _: &Id) -> Result<()> {
        Ok(())
    }
}

#[derive(Debug, Default)]
pub struct Reading {
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
}

impl Reading {
    pub fn withheld(problem: Problem) -> Self {
        Self { entries: Vec::new(), problems: vec![problem] }
    }
}

/// For a long Markdown text, so that recall gives the section that matched. A short one is given whole.
pub fn passages_by_heading(text: &str) -> Vec<Passage> {
    if text.chars().nth(tacit_text::OVERVIEW_CHARS).is_none() {
        return Vec::new();
    }
    let sections = tacit_extract::document::Document::markdown(text).unwrap_or_default().sections.into_iter();
    sections
        .map(|section| Passage { text: section.text, location: section.location.or(Some("its start".to_owned())) })
        .collect()
}
