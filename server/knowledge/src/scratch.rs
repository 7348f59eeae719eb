//! A catalog with one plain kind of record: for the unit tests of this crate and of those above it.
#![allow(dead_code, reason = "each crate's tests use a part of it")]

#[path = "../../project/src/scratch.rs"]
mod project;

use tacit_knowledge::{
    Catalog,
    catalog::{Located, Reader, Reading, Store, StoreKind, Wiring},
    records::{create_record, read_record, record_entry},
};
use tacit_model::{Folder, RelPath, Result};
use tacit_project::Call;
use tacit_text::FrontMatter;

pub use project::*;

pub struct Notes;

impl Reader for Notes {
    fn name(&self) -> &'static str {
        "notes"
    }

    fn serves(&self, _: StoreKind) -> bool {
        true
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md"]
    }

    fn watched(&self, store: &Store) -> Vec<RelPath> {
        store.shelf.own("memories").into_iter().collect()
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        read_record(store, file, |parsed| {
            let place = format!("memories/{}", parsed.record.id).parse()?;
            Ok(record_entry(&parsed.record, Folder::Memories, store.scope(), place, "fact"))
        })
    }
}

const WIRING: Wiring = Wiring { readers: &[&Notes], after_withdrawal: |_, _| {} };

pub fn open(scratch: &Scratch) -> Catalog {
    Catalog::new(scratch.workdir(), &WIRING)
}

/// The file of a note. `front` is more lines of its front matter.
pub fn note(id: &str, front: &str, body: &str) -> String {
    format!("---\ntype: fact\nid: {id}\ntitle: A note\n{front}---\n{body}\n")
}

/// Writes a note for the team.
pub fn create(catalog: &Catalog, call: &Call, id: &str, front: &str, body: &str) -> Result<Located> {
    let store = &catalog.own.team;
    let file = store.shelf.own(&format!("memories/{id}.md"))?;
    create_record(catalog, call, store, &Notes, file, &FrontMatter::parse(&note(id, front, body)))
}
