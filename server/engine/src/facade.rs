//! Opens a folder with every kind of knowledge wired in.

use std::path::Path;

use tacit_kinds::{
    contexts::Contexts,
    guidance::{Instructions, Skills},
    learning::Lessons,
    library::Library,
    memory::Memories,
    proposals::Proposals,
    resources::Documents,
    sessions::Sessions,
};
use tacit_knowledge::{
    Catalog,
    catalog::{Readers, Wiring},
};
use tacit_model::Result;
use tacit_project::{Environment, Workdir};
use tacit_provenance::{adr::Adrs, commits::Commits, pulls::PullRequests};
use tacit_recall::brief;

/// A catalog with every kind of knowledge wired in. Any number of processes may open the same folder.
pub struct Engine(Catalog);

impl std::ops::Deref for Engine {
    type Target = Catalog;

    fn deref(&self) -> &Catalog {
        &self.0
    }
}

const WIRING: Wiring = Wiring { readers: READERS, after_withdrawal: brief::scrub_brief_files };

impl Engine {
    pub fn open(environment: Environment, folder: &Path) -> Result<Self> {
        Ok(Self(Catalog::new(Workdir::open(environment, folder)?, &WIRING)))
    }
}

/// When a reader's entries change shape, raise `tacit_index::knowledge::VERSION`.
const READERS: Readers = &[
    // One reader a line.
    &Sessions,
    &Adrs,
    &Memories,
    &Contexts,
    &Skills,
    &Instructions,
    &Documents,
    &Library,
    &Proposals,
    &Lessons,
    &Commits,
    &PullRequests,
];
