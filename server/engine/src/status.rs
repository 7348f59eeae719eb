//! What Tacit knows of this project, and what is missing.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use tacit_kinds::memory;
use tacit_knowledge::{
    Catalog, catalog,
    meaning::{self, Mode},
};
use tacit_model::{Address, Purpose, Result};
use tacit_project::{Call, SyncMode, project, sync};
use tacit_provenance::code::{self, Coverage};
use tacit_recall::recall;

#[derive(Clone, Debug, Serialize)]
pub struct Overview {
    /// Of the project, or of Chats outside one.
    pub address: Address,
    pub workspace: String,
    pub root: Option<PathBuf>,
    pub branch: Option<String>,
    pub profile: Option<String>,
    pub sync: SyncMode,
    pub records: usize,
    /// Record files that differ from the last commit, and that `git clean` or a checkout could take.
    pub uncommitted: Option<usize>,
    /// Why git could not count them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git_failure: Option<String>,
    /// Records that vanished before they were committed, and can be restored.
    pub lost: usize,
    /// Files that `check` has something to say about.
    pub problems: usize,
    pub mode: Mode,
    pub embedding: String,
    pub passages: usize,
    /// Passages that are found by words only until they are embedded.
    pub unembedded: usize,
    pub code: Option<Coverage>,
    pub last_recall: Option<LastRecall>,
    /// How to get back private data that may be this project's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    pub home: PathBuf,
    pub cache: PathBuf,
}

#[derive(Clone, Debug, Serialize)]
pub struct LastRecall {
    pub at: Timestamp,
    pub items: usize,
    pub fallback: Option<String>,
}

pub fn status(catalog: &Catalog, call: &Call) -> Result<Overview> {
    let view = catalog.view(call, Purpose::List)?;
    let (mut records, mut passages, mut unembedded) = (0, 0, 0);
    for store in catalog.own_stores() {
        records += catalog.count_records(call, &view, &store)?;
        let totals = catalog.ask(call, &store, |index| index.totals())?;
        (passages, unembedded) = (passages + totals.passages, unembedded + totals.unembedded);
    }
    let last_recall = recall::last_recall(catalog).filter(|_| call.viewer.is_person());
    let uncommitted = memory::uncommitted_records(catalog);
    Ok(Overview {
        address: catalog.root().clone(),
        workspace: catalog.root().workspace.clone(),
        root: catalog.project().map(|project| project.root.clone()),
        branch: catalog.project().and_then(|project| project.git.as_ref()?.branch()),
        profile: catalog.settings()?.profile().map(str::to_owned),
        sync: sync::sync_mode(catalog),
        records,
        git_failure: uncommitted.as_ref().err().map(|cause| cause.message.clone()),
        uncommitted: uncommitted.unwrap_or_default(),
        lost: memory::lost_memories(catalog, call)?.len(),
        problems: catalog::file_problems(catalog, call)?.len(),
        mode: if meaning::has_whole_model(catalog) { Mode::Hybrid } else { Mode::Lexical },
        embedding: meaning::embedding(catalog)?.identity,
        passages,
        unembedded,
        code: code::coverage(catalog, call)?,
        last_recall: last_recall.map(|trace| LastRecall {
            at: trace.at,
            items: trace.sent(),
            fallback: trace.fallback,
        }),
        notice: catalog
            .project()
            .filter(|_| call.viewer.is_person())
            .and_then(|project| project::earlier_data_hint(&catalog.environment, project)),
        home: catalog.environment.home.clone(),
        cache: catalog.environment.cache.clone(),
    })
}
