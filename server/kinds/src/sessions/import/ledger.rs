//! Remembers how each transcript was when it was last read, so that the next import passes over it. It is a cache.

use std::{collections::HashMap, fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use tacit_disk::Stamp;
use tacit_knowledge::catalog::Store;
use tacit_model::{Digest, Id, OrLog};

use super::find::Found;

/// Raise its number when an import would make more of the same transcript.
const FILE: &str = "imported-chats-1.json";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Outcome {
    Saved(Id),
    /// Nothing was said in it.
    Empty,
    /// It may not be kept, or could not be read. That may change while the file does not.
    Refused,
}

pub(super) struct Ledger {
    file: PathBuf,
    read: HashMap<Digest, (i64, Outcome)>,
}

fn key(found: &Found) -> Digest {
    Digest::of(format!("{} {:?}", found.file.display(), found.chat))
}

impl Ledger {
    pub fn of(store: &Store) -> Self {
        let file = store.cache.join(FILE);
        Self {
            read: fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default(),
            file,
        }
    }

    /// What came of it last time, and whether it is still as it was then.
    pub fn last(&self, found: &Found) -> Option<(&Outcome, bool)> {
        self.read.get(&key(found)).map(|(stamp, outcome)| (outcome, found.stamp.vouches_for(Stamp(*stamp))))
    }

    pub fn note(&mut self, found: &Found, outcome: Outcome) {
        self.read.insert(key(found), (found.stamp.0, outcome));
    }

    pub fn keep(&self) {
        if let Ok(json) = serde_json::to_vec(&self.read) {
            let folder = self.file.parent().map_or(Ok(()), fs::create_dir_all);
            folder.and_then(|()| fs::write(&self.file, json)).or_log("note which chats were imported");
        }
    }
}
