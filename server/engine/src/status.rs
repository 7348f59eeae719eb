//! What Tacit knows of this project, and what is missing.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use tacit_model::{Address, Purpose, Result};

use crate::{Call, Engine, Mode};

#[derive(Clone, Debug, Serialize)]
pub struct Overview {
    /// Of the project, or of Chats outside one.
    pub address: Address,
    pub workspace: String,
    pub root: Option<PathBuf>,
    pub branch: Option<String>,
    pub profile: Option<String>,
    pub sync: crate::SyncMode,
    pub records: usize,
    /// Record files that differ from the last commit, and that `git clean` or a checkout could take.
    pub uncommitted: Option<usize>,
    /// Records that vanished before they were committed, and can be restored.
    pub lost: usize,
    /// Files that `check` has something to say about.
    pub problems: usize,
    pub mode: Mode,
    pub embedding: String,
    pub passages: usize,
    /// Passages that are found by words only until they are embedded.
    pub unembedded: usize,
    pub code: Option<crate::Coverage>,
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

impl Engine {
    pub fn status(&self, call: &Call) -> Result<Overview> {
        let view = self.view(call, Purpose::List)?;
        let (mut records, mut passages, mut unembedded) = (0, 0, 0);
        for store in self.own_stores() {
            records += self.count_records(call, &view, &store)?;
            let totals = self.ask(call, &store, |index| index.totals())?;
            (passages, unembedded) = (passages + totals.passages, unembedded + totals.unembedded);
        }
        let last_recall = self.last_recall().filter(|_| call.viewer.is_person());
        Ok(Overview {
            address: self.root().clone(),
            workspace: self.root().workspace.clone(),
            root: self.project().map(|project| project.root.clone()),
            branch: self.project().and_then(|project| project.git.as_ref()?.branch()),
            profile: self.settings()?.profile().map(str::to_owned),
            sync: self.sync_mode(),
            records,
            uncommitted: self.uncommitted_records(),
            lost: self.lost_memories(call)?.len(),
            problems: self.file_problems(call)?.len(),
            mode: if self.has_whole_model() { Mode::Hybrid } else { Mode::Lexical },
            embedding: self.embedding()?.identity,
            passages,
            unembedded,
            code: self.coverage(call)?,
            last_recall: last_recall.map(|trace| LastRecall {
                at: trace.at,
                items: trace.sent(),
                fallback: trace.fallback,
            }),
            notice: self
                .project()
                .filter(|_| call.viewer.is_person())
                .and_then(|project| crate::project::earlier_data_hint(&self.environment, project)),
            home: self.environment.home.clone(),
            cache: self.environment.cache.clone(),
        })
    }
}
