//! Brings every index up to date on request, and clears the cache of what nothing uses.

use std::{fs, path::Path, sync::Arc, time::Duration};

use serde::Serialize;
use tacit_model::{Code, Purpose, Result};

use crate::{Call, Engine, Mode, meaning::all_cores, store::Store};

/// Indexes of other versions and models may belong to a binary that is still in use, so they get this long.
const UNUSED_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Copy, Debug, Default)]
pub struct Index {
    /// Stop before embedding.
    pub lexical: bool,
    /// Throw the indexes away first. Vectors are reused.
    pub rebuild: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Indexed {
    pub files: usize,
    pub symbols: usize,
    pub records: usize,
    pub mode: Mode,
    /// Why nothing was embedded, if that was wanted, or why the index will not last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

impl Engine {
    /// Waits until all is indexed and embedded.
    pub fn index(&self, call: &Call, request: Index) -> Result<Indexed> {
        let stores = self.own_stores();
        if request.rebuild {
            stores.iter().try_for_each(|store| self.with_index(store, |index| index.database().reset()))?;
        }
        let view = self.view(call, Purpose::List)?;
        let (files, symbols) = std::thread::scope(|scope| {
            // Opening an index, or making one, mostly waits for the disk.
            scope.spawn(|| stores.iter().try_for_each(|store| self.with_index(store, |_| Ok(()))));
            self.index_code(call, request.rebuild)
        })?;
        self.read_documents(call)?;
        let mut indexed = Indexed { files, symbols, records: 0, mode: Mode::Lexical, notice: None };
        for store in &stores {
            indexed.records += self.count_records(call, &view, store)?;
        }
        if !request.lexical {
            match self
                .fetch_model(call)
                .and_then(|()| self.embed(call, all_cores()))
                .and_then(|()| self.embed_code(call))
            {
                Ok(()) => indexed.mode = Mode::Hybrid,
                Err(cause) if cause.code == Code::Cancelled => return Err(cause),
                Err(cause) => {
                    indexed.notice = Some(format!("Indexed by words only: {}. {}", cause.message, cause.hint))
                }
            }
            self.collect_unused();
        }
        let notices = [indexed.notice.take(), self.unsaved_notice().or_else(|| self.unsaved_code_notice())];
        indexed.notice = notices.into_iter().flatten().reduce(|first, second| format!("{first} {second}"));
        Ok(indexed)
    }

    fn unsaved_notice(&self) -> Option<String> {
        let is_unsaved =
            |store: &Arc<Store>| self.with_index(store, |index| Ok(index.database().is_overlaid())) == Ok(true);
        let store = self.own_stores().into_iter().find(is_unsaved)?;
        Some(format!("The index is not saved: {} is locked, full or read-only.", store.cache.display()))
    }

    /// Checks every record file for changes now: for a watcher.
    pub fn refresh(&self, call: &Call) -> Result<()> {
        let thorough =
            Call::new(call.viewer.clone()).cancelled_by(call.cancel.clone()).reporting_to(call.progress.clone());
        self.own_stores().iter().try_for_each(|store| self.ask(&thorough, store, |_| Ok(())))
    }

    /// Embeds all knowledge that has no vector yet.
    pub fn embed(&self, call: &Call, threads: usize) -> Result<()> {
        self.read_documents(call)?;
        self.own_stores().iter().try_for_each(|store| self.embed_store(call, store, threads, None))
    }

    fn collect_unused(&self) {
        self.collect_code_indexes(is_unused);
        let in_use: Vec<_> = self.own_stores().iter().map(|store| store.cache.clone()).collect();
        let current: Vec<_> = self.own_stores().iter().filter_map(|store| self.index_file(store).ok()).collect();
        for folder in
            ["checkouts", "stores"].into_iter().flat_map(|group| children(&self.environment.cache.join(group)))
        {
            if !in_use.contains(&folder) && is_unused(&folder) && children(&folder).iter().all(|child| is_unused(child))
            {
                let _ = fs::remove_dir_all(&folder);
            }
        }
        for file in in_use.iter().flat_map(|folder| knowledge_files(folder)) {
            if !current.contains(&file) && is_unused(&file) {
                tacit_index::database::delete(&file);
            }
        }
    }
}

/// A store's indexes of every version and embedding identity.
pub(crate) fn knowledge_files(cache: &Path) -> Vec<std::path::PathBuf> {
    let is_index = |name: &str| name.starts_with("knowledge-") && name.ends_with(".sqlite");
    children(cache)
        .into_iter()
        .filter(|file| file.file_name().and_then(|name| name.to_str()).is_some_and(is_index))
        .collect()
}

fn children(folder: &Path) -> Vec<std::path::PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path()).collect()
}

fn is_unused(path: &Path) -> bool {
    path.metadata()
        .and_then(|metadata| metadata.modified())
        .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > UNUSED_FOR))
}
