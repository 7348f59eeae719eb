//! A folder of files together with its index, which it keeps in line with them.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use rayon::prelude::*;
use tacit_disk::Stamp;
use tacit_index::knowledge::{self, FileChange, KnowledgeIndex};
use tacit_model::{Address, Code, OrLog, Origin, Problem, RelPath, Result, Scope};
use tacit_project::{Call, Freshness, Project, locked};
use tacit_store::{History, Shelf};

use super::{
    Catalog,
    reader::{Reader, Readers, Reading},
};
use crate::meaning;

/// A quick call checks every file at least this often, since an edit in place leaves its folder's time alone.
const SWEEP_SECONDS: i64 = 30;

const SWEEP_MARK: &str = "swept";

/// How many files the last sweep met.
const FILES_MARK: &str = "files";

/// About half of what an idle machine checks.
const FILES_A_MILLISECOND: u128 = 100;

/// How many files of a store that is too large to sweep each hook checks for edits in place.
const FILES_A_TURN: u32 = 2000;

/// Small enough that other processes barely wait for a transaction, and that a hook can stop between two.
const FILES_A_TRANSACTION: usize = 250;

/// A hook starts with so few, to see how long one takes. An ADR takes as long as fifty notes.
const FILES_TO_TRY: usize = 8;

/// Fewer changes than this are read on the calling thread, and show no progress.
const MANY_FILES: usize = 32;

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

    fn change(&self, reader: &dyn Reader, path: RelPath, stamp: Stamp) -> FileChange {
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

    pub(crate) fn refresh_store(&self, call: &Call, store: &Store) -> Result<()> {
        let mut swept = Vec::new();
        for reader in store.readers.iter().copied().filter(|reader| reader.serves(store.kind)) {
            match reader.refresh(self, call, store) {
                Some(outcome) => outcome?,
                None => swept.push(reader),
            }
        }
        let readers = || swept.iter().copied();
        let git_index =
            store.project.as_ref().and_then(|project| project.git.as_ref()).map(|git| git.git_dir.join("index"));
        let git_index = git_index.filter(|_| store.kind == StoreKind::Checkout).map(|path| Stamp::at(&path));
        let watched = readers().flat_map(|reader| reader.watched(store)).map(|path| store.shelf.stamp(&path));
        let (folders, now) = (Stamp::of_all(watched.chain(git_index)), Timestamp::now().as_second());
        let mark = self.with_index(store, |index| index.database().revive().and_then(|()| index.mark(SWEEP_MARK)))?;
        let is_watched = call.watched && store.origin != Origin::Elsewhere;
        let swept_lately = mark.as_deref().and_then(|mark| mark.split_once(' ')).is_some_and(|(stamp, at)| {
            stamp.parse().is_ok_and(|stamp| folders.vouches_for(Stamp(stamp)))
                && at.parse().is_ok_and(|at: i64| is_watched || (0..SWEEP_SECONDS).contains(&(now - at)))
        });
        let is_too_large = call.freshness == Freshness::Quick && self.is_too_large_to_sweep(call, store)?;
        let takes_turns = |reader: &&dyn Reader| is_too_large && !reader.extensions().is_empty();
        for reader in readers().filter(takes_turns) {
            self.check_next_files(call, store, reader, !swept_lately)?;
        }
        if call.freshness == Freshness::Quick && swept_lately {
            return Ok(());
        }

        let checkout = store.project.as_ref().filter(|_| store.kind == StoreKind::Checkout);
        let contested = checkout.map(Project::contested).unwrap_or_default();
        let judged = |(path, stamp): (RelPath, Stamp)| {
            let stamp = if contested.contains(&path) { Stamp::CONTESTED } else { stamp };
            (path, stamp)
        };
        let (mut changed, mut met) = (Vec::new(), 0);
        for reader in readers() {
            let mut known = self.with_index(store, |index| index.stamps(reader.name()))?;
            let settled = |path: &RelPath| known.get(path).copied().filter(|it| is_settled(*it));
            let by_name = |top: &RelPath| store.shelf.files_but_for(top, reader.extensions(), &settled);
            let files = match takes_turns(&reader) {
                true => reader.tops(store).iter().flat_map(by_name).collect(),
                false => reader.files(store),
            };
            let files = files.into_iter().map(judged);
            met += files.len();
            let stale = files.filter(|(path, stamp)| known.remove(path).is_none_or(|seen| !stamp.vouches_for(seen)));
            let stale: Vec<(RelPath, Stamp)> = stale.collect();
            // Removals first, so that a renamed file never meets itself as a twin.
            let removed = known.into_keys().map(|path| (path, Stamp::MISSING));
            changed.extend(removed.chain(stale).map(|(path, stamp)| (reader, path, stamp)));
        }
        if self.catch_up(call, store, &changed)? && !swept_lately {
            let marks = [(SWEEP_MARK, format!("{} {now}", folders.0)), (FILES_MARK, met.to_string())];
            self.with_index(store, |index| index.set_marks(&marks))?;
        }
        Ok(())
    }

    /// Goes on with a round over a reader's files where the last hook stopped, or with `begins` starts the next.
    fn check_next_files(&self, call: &Call, store: &Store, reader: &dyn Reader, begins: bool) -> Result<()> {
        let mark = format!("checked {}", reader.name());
        let after = self.with_index(store, |index| index.mark(&mark))?.unwrap_or_default();
        if after.is_empty() && !begins {
            return Ok(());
        }
        let files = self.with_index(store, |index| index.stamps_after(reader.name(), &after, FILES_A_TURN))?;
        let next = files.get(FILES_A_TURN as usize - 1).map(|(path, _)| path.to_string()).unwrap_or_default();
        let edited = files
            .into_iter()
            .filter(|(path, seen)| is_settled(*seen) && !Stamp::at(&path.under(store.shelf.base())).vouches_for(*seen));
        let changed: Vec<_> = edited.map(|(path, _)| (reader, path.clone(), store.shelf.stamp(&path))).collect();
        if self.catch_up(call, store, &changed)? && next != after {
            self.with_index(store, |index| index.set_marks(&[(&mark, next)]))?;
        }
        Ok(())
    }

    /// A hook then finds new and removed files by their names alone, and takes the others in turns.
    fn is_too_large_to_sweep(&self, call: &Call, store: &Store) -> Result<bool> {
        let Some(time) = call.optional_time() else { return Ok(false) };
        let files = self.with_index(store, |index| index.mark(FILES_MARK))?.and_then(|files| files.parse().ok());
        Ok(files.is_some_and(|files| !fits(files, time)))
    }

    /// False if the call's time ran short first. The next call goes on from there.
    pub fn catch_up(&self, call: &Call, store: &Store, changed: &[(&dyn Reader, RelPath, Stamp)]) -> Result<bool> {
        let started = Instant::now();
        let stop = call.optional_time().map(|time| started + time);
        let many = changed.len() >= MANY_FILES;
        let read = |(reader, path, stamp): &(&dyn Reader, RelPath, Stamp)| store.change(*reader, path.clone(), *stamp);
        let mut done = 0;
        while done < changed.len() {
            let size = stop.map_or(FILES_A_TRANSACTION, |stop| {
                batch_size(done, started.elapsed(), stop.saturating_duration_since(Instant::now()))
            });
            let batch = &changed[done..changed.len().min(done + size)];
            let changes: Vec<FileChange> =
                if many { batch.par_iter().map(read).collect() } else { batch.iter().map(read).collect() };
            self.with_index(store, |index| index.apply(&changes))?;
            done += batch.len();
            let stopped = call.cancel.is_cancelled() || stop.is_some_and(|stop| Instant::now() > stop);
            if many {
                call.progress.count("Reading notes", if stopped { changed.len() } else { done }, changed.len());
            }
            if stopped {
                break;
            }
        }
        call.cancel.check().map(|()| done == changed.len())
    }
}

/// As many files as fit into the time `left` at the pace so far. It at most doubles, as the next may be larger.
fn batch_size(done: usize, spent: Duration, left: Duration) -> usize {
    let fitting = done as u128 * left.as_micros() / spent.as_micros().max(1);
    (fitting.min(done as u128) as usize).clamp(FILES_TO_TRY, FILES_A_TRANSACTION)
}

/// Whether it is a file's own stamp, and stands for no doubt about it.
fn is_settled(stamp: Stamp) -> bool {
    ![Stamp::UNSETTLED, Stamp::CONTESTED].contains(&stamp)
}

/// Whether so many files can be checked in the time to spare.
fn fits(files: u128, time: Duration) -> bool {
    files <= time.as_millis() * FILES_A_MILLISECOND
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_reads_in_batches_that_end_in_time() {
        let size = |done, spent, left| batch_size(done, Duration::from_millis(spent), Duration::from_millis(left));
        assert_eq!([size(0, 0, 300), size(32, 4, 300), size(64, 200, 100), size(2000, 100, 200)], [8, 32, 32, 250]);
    }

    #[test]
    fn a_hook_sweeps_only_what_it_has_time_for() {
        let third = Duration::from_secs(1) / 3;
        assert_eq!([0, 10_000, 30_000, 100_000].map(|files| fits(files, third)), [true, true, true, false]);
        assert!(fits(100_000, 5 * third));
    }
}
