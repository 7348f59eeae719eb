//! A folder of files together with its index.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
};

use tacit_disk::Stamp;
use tacit_index::knowledge::{self, FileChange, KnowledgeIndex};
use tacit_model::{Address, Code, OrLog, Origin, Problem, RelPath, Result, Scope};
use tacit_project::{Call, Project, locked};
use tacit_store::{History, Shelf};

use super::{
    Catalog,
    reader::{Reader, Readers, Reading},
};
use crate::meaning;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreKind {
    /// A work tree: `.tacit/`, and what is read in place.
    Checkout,
    /// A project's folder in `TACIT_HOME`.
    Private,
    /// The `history` of a work tree's branch. Its shelf is the private store's. It is large, so only a question about
    /// `history` opens it.
    History,
    Shared,
    Chats,
}

pub struct Store {
    pub kind: StoreKind,
    /// Of its site.
    pub root: Address,
    pub origin: Origin,
    pub shelf: Shelf,
    pub history: History,
    /// Its folder in `TACIT_CACHE`.
    pub cache: PathBuf,
    pub project: Option<Project>,
    /// For Shared: the user's home folder, where agents keep the user's skills.
    pub user_home: Option<PathBuf>,
    pub readers: Readers,
    index: Mutex<Option<(PathBuf, KnowledgeIndex)>>,
}

impl Store {
    pub fn new(
        kind: StoreKind,
        root: Address,
        origin: Origin,
        shelf: Shelf,
        history: History,
        cache: PathBuf,
        project: Option<Project>,
    ) -> Self {
        Self {
            kind,
            root,
            origin,
            shelf,
            history,
            cache,
            project,
            user_home: None,
            readers: &[],
            index: Mutex::default(),
        }
    }

    pub fn reader(&self, name: &str) -> Option<&'static dyn Reader> {
        self.readers.iter().copied().find(|reader| reader.name() == name)
    }

    /// The scope of what it holds outside `scopes/`.
    pub fn scope(&self) -> Scope {
        match self.kind {
            StoreKind::Checkout | StoreKind::History | StoreKind::Chats => Scope::Main,
            StoreKind::Private => Scope::Personal,
            StoreKind::Shared => Scope::Shared,
        }
    }

    /// A file's path as items give it: only for a file in a checkout.
    pub fn checkout_path(&self, file: &RelPath) -> Option<RelPath> {
        (self.kind == StoreKind::Checkout).then(|| file.clone())
    }

    pub fn problem(&self, file: &RelPath, line: Option<u32>, message: &str, hint: &str) -> Problem {
        let path = self
            .checkout_path(file)
            .map_or_else(|| file.under(self.shelf.base()).display().to_string(), |path| path.to_string());
        Problem { path, line, message: tacit_text::secrets::redact(message).into_owned(), hint: hint.to_owned() }
    }

    pub(super) fn change(&self, reader: &dyn Reader, path: RelPath, stamp: Stamp) -> FileChange {
        if stamp == Stamp::CONTESTED {
            let message = "was deleted on one side of an unfinished merge and edited on the other";
            let problems =
                vec![self.problem(&path, None, message, "Keep it with `git add`, or drop it with `git rm`.")];
            return FileChange { reader: reader.name(), path, stamp, entries: Vec::new(), problems };
        }
        let (stamp, Reading { entries, problems }) = match (stamp != Stamp::MISSING).then(|| reader.read(self, &path)) {
            Some(Ok(reading)) => (stamp, reading),
            Some(Err(cause)) if cause.code != Code::NotFound => {
                // A file that could not be opened may open next time with no change to it.
                let stamp = if cause.code == Code::Io { Stamp::UNSETTLED } else { stamp };
                (stamp, Reading::withheld(self.problem(&path, None, &cause.message, &cause.hint)))
            }
            _ => (Stamp::MISSING, Reading::default()),
        };
        FileChange { reader: reader.name(), path, stamp, entries, problems }
    }
}

impl Catalog {
    /// Asks a store's index once it is in line with the files. A damaged index is rebuilt on the way.
    pub fn ask<T>(&self, call: &Call, store: &Store, question: impl Fn(&mut KnowledgeIndex) -> Result<T>) -> Result<T> {
        let attempt = |refresh: bool| {
            if refresh {
                self.refresh_store(call, store)?;
            }
            self.with_index(store, &question)
        };
        match attempt(call.first_visit(store.cache.clone())) {
            Err(cause) if cause.code == Code::Damaged => attempt(true),
            answer => answer,
        }
    }

    /// Tells the index of a file that was just written or removed. If that fails, the next read finds the change.
    pub fn reindex_file(&self, store: &Store, reader: &dyn Reader, file: &RelPath) {
        let change = store.change(reader, file.clone(), store.shelf.stamp(file));
        self.with_index(store, |index| index.apply(std::slice::from_ref(&change))).or_log("index a written file");
    }

    pub fn index_file(&self, store: &Store) -> Result<PathBuf> {
        Ok(store.cache.join(format!("knowledge-{}-{}.sqlite", knowledge::VERSION, meaning::embedding(self)?.identity)))
    }

    /// The index as it is, fresh or not.
    pub fn with_index<T>(&self, store: &Store, work: impl FnOnce(&mut KnowledgeIndex) -> Result<T>) -> Result<T> {
        let path = self.index_file(store)?;
        let mut slot = locked(&store.index);
        let open = match slot.take().filter(|(open, _)| *open == path) {
            Some(open) => open,
            None => (path.clone(), KnowledgeIndex::open(&path, meaning::embedding(self)?.dimensions)?),
        };
        work(&mut slot.insert(open).1)
    }
}

/// Checks every record file for changes now: for a watcher.
pub fn refresh(catalog: &Catalog, call: &Call) -> Result<()> {
    let thorough = call.afresh().reporting_to(call.progress.clone());
    catalog.own_stores().iter().try_for_each(|store| catalog.ask(&thorough, store, |_| Ok(())))
}

/// A store's indexes of every version and embedding identity.
pub fn knowledge_files(cache: &Path) -> Vec<std::path::PathBuf> {
    let is_index = |name: &str| name.starts_with("knowledge-") && name.ends_with(".sqlite");
    children(cache)
        .into_iter()
        .filter(|file| file.file_name().and_then(|name| name.to_str()).is_some_and(is_index))
        .collect()
}

pub fn children(folder: &Path) -> Vec<std::path::PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path()).collect()
}
