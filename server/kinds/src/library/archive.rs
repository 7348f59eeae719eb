//! What is kept privately of each library item: the files that were imported, and the snapshots made of them.

use std::{fs, path::PathBuf};

use jiff::Timestamp;
use serde::Serialize;
use tacit_knowledge::catalog::Store;
use tacit_model::{Digest, Id, Result, Revision};
use tacit_text::FrontMatter;

/// An original may be 16 MiB, so history cannot be kept without end.
const REVISIONS_KEPT: usize = 10;

#[derive(Clone, Debug, Serialize)]
pub struct KeptRevision {
    pub revision: Revision,
    pub at: Timestamp,
    pub snapshot: PathBuf,
    /// The file as it was imported.
    pub original: Option<PathBuf>,
}

/// A folder with `snapshots/<time>-<revision>.md` and `<digest>/<file name>`.
pub(super) struct Archive {
    folder: PathBuf,
    staging: PathBuf,
}

impl Archive {
    /// Both stores of a project share it, so it stays put when an item moves between them.
    pub fn of(store: &Store, id: &Id) -> Self {
        Self { folder: store.history.0.with_file_name("originals").join(id.as_str()), staging: store.history.staging() }
    }

    pub fn keep_original(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "txt"));
        let name = format!("{}.{}", tacit_text::portable_slug(stem), tacit_text::slug(extension));
        tacit_disk::write_atomic_via(&self.staging, &self.folder.join(Digest::of(bytes).to_string()).join(name), bytes)
    }

    /// `digest` may come from a checkout's file, so it is checked before it becomes a path.
    pub fn original(&self, digest: &str) -> Option<PathBuf> {
        files(self.folder.join(digest.parse::<Digest>().ok()?.to_string())).pop()
    }

    /// Also lets go of the oldest revisions, and of originals that only they came from.
    pub fn keep_snapshot(&self, text: &str) -> Result<()> {
        let name = format!("snapshots/{:020}-{}.md", Timestamp::now().as_nanosecond(), Revision::of(text));
        tacit_disk::write_atomic_via(&self.staging, &self.folder.join(name), text.as_bytes())?;
        if files(self.folder.join("snapshots")).len() <= REVISIONS_KEPT {
            return Ok(());
        }
        let mut kept = self.revisions();
        for old in kept.split_off(REVISIONS_KEPT.min(kept.len())) {
            tacit_disk::remove(&old.snapshot)?;
            if kept.iter().all(|kept| kept.original != old.original) {
                old.original.iter().try_for_each(|original| tacit_disk::remove(original))?;
            }
        }
        Ok(())
    }

    /// Newest first.
    pub fn revisions(&self) -> Vec<KeptRevision> {
        let read = |snapshot: PathBuf| {
            let (time, revision) = snapshot.file_stem()?.to_str()?.split_once('-')?;
            let (at, revision) = (Timestamp::from_nanosecond(time.parse().ok()?).ok()?, revision.into());
            let front = FrontMatter::parse(&fs::read_to_string(&snapshot).ok()?);
            Some(KeptRevision {
                revision,
                at,
                original: front.str("original").and_then(|digest| self.original(digest)),
                snapshot,
            })
        };
        files(self.folder.join("snapshots")).into_iter().rev().filter_map(read).collect()
    }

    pub fn purge(&self) -> Result<()> {
        tacit_disk::clear_abandoned(&self.staging);
        tacit_disk::remove_folder(&self.folder)
    }
}

fn files(folder: PathBuf) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).into_iter().flatten().flatten();
    let listing = listing.filter(|file| !file.file_name().as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<_> = listing.map(|file| file.path()).collect();
    files.sort();
    files
}
