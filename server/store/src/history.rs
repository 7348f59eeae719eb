//! Every revision of a record that was written on this machine, kept privately.

use std::{fs, path::PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_model::{Actor, Error, Id, RelPath, Result, Revision};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub revision: Revision,
    pub at: Timestamp,
    pub by: Actor,
    /// What was done, such as "created" or "edited".
    pub action: String,
    /// The checkout or private folder that the file was in.
    pub base: PathBuf,
    pub path: RelPath,
    /// The whole file.
    pub text: String,
}

/// A folder for each record, and a JSON file for each version.
#[derive(Clone, Debug)]
pub struct History(pub PathBuf);

impl History {
    pub fn keep(&self, id: &Id, version: &Version) -> Result<()> {
        let name = format!("{:020}-{}.json", version.at.as_nanosecond(), version.revision);
        let json = serde_json::to_vec(version).map_err(Error::internal)?;
        tacit_disk::write_atomic_via(&self.staging(), &self.0.join(id.as_str()).join(name), &json)
    }

    pub fn has(&self, id: &Id, revision: &Revision) -> bool {
        self.files(id).iter().any(|file| file.to_string_lossy().ends_with(&format!("-{revision}.json")))
    }

    /// Oldest first.
    pub fn versions(&self, id: &Id) -> Vec<Version> {
        self.files(id).iter().filter_map(read).collect()
    }

    pub fn latest(&self, id: &Id) -> Option<Version> {
        self.files(id).iter().rev().find_map(read)
    }

    pub fn ids(&self) -> Vec<Id> {
        let folders = fs::read_dir(&self.0).into_iter().flatten().flatten();
        folders.filter_map(|folder| folder.file_name().to_str()?.parse().ok()).collect()
    }

    pub fn purge(&self, id: &Id) -> Result<()> {
        tacit_disk::clear_abandoned(&self.staging());
        tacit_disk::remove_folder(&self.0.join(id.as_str()))
    }

    /// One place for the whole private store, since a record's own folder may never be written again.
    pub fn staging(&self) -> PathBuf {
        self.0.with_file_name(crate::STAGING)
    }

    fn files(&self, id: &Id) -> Vec<PathBuf> {
        let files = fs::read_dir(self.0.join(id.as_str())).into_iter().flatten().flatten().map(|file| file.path());
        let mut files: Vec<PathBuf> =
            files.filter(|file| file.extension().is_some_and(|extension| extension == "json")).collect();
        files.sort();
        files
    }
}

fn read(file: &PathBuf) -> Option<Version> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}
