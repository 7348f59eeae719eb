//! Keeps a store's index in line with its files.

use std::{
    collections::HashMap,
    fs::File,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant, SystemTime},
};

use rayon::prelude::*;
use tacit_disk::Stamp;
use tacit_index::knowledge::{FileChange, Sum};
use tacit_model::{OrLog, Origin, RelPath, Result};
use tacit_project::{Call, Freshness, Project};

use super::{
    Catalog,
    reader::Reader,
    store::{Store, StoreKind},
};

/// A quick call checks every file at least this often, since an edit in place leaves its folder's time alone.
const SWEEP_EVERY: Duration = Duration::from_secs(30);

/// A hook checks so many in a millisecond or two, and so does it each time.
const FILES_ALWAYS_CHECKED: u128 = 500;

/// The stamp of the watched folders at the last sweep.
const FOLDERS_MARK: &str = "folders";

/// The readers' subfolders then, which that stamp covers too.
const SUBFOLDERS_MARK: &str = "subfolders";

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

impl Catalog {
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
        let (watched, now) = (Stamp::of_all(watched.chain(git_index)), SystemTime::now());
        let stamp_with =
            |inner: &[RelPath]| Stamp::of_all(inner.iter().map(|it| store.shelf.stamp(it)).chain([watched]));
        let mark = self.with_index(store, |index| index.database().revive().and_then(|()| index.mark(FOLDERS_MARK)))?;
        let inner = self.with_index(store, |index| index.mark(SUBFOLDERS_MARK))?;
        let mut inner: Vec<RelPath> = inner.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        let mut folders = stamp_with(&inner);
        let are_folders_same = mark.and_then(|mark| mark.parse().ok()).is_some_and(|it| folders.vouches_for(Stamp(it)));
        if !are_folders_same {
            inner = readers().flat_map(|reader| reader.subfolders(store)).collect();
            folders = stamp_with(&inner);
        }
        let is_watched = call.watched && store.origin != Origin::Elsewhere;
        // Its time is that of the last sweep. Writing that into the index would make each hook wait for the disk.
        let clock = self.index_file(store)?.with_extension("swept");
        let swept_lately = are_folders_same && (is_watched || age(&clock).is_some_and(|age| age < SWEEP_EVERY));
        // Only a call with a deadline goes by the store's size.
        let time = call.optional_time().filter(|_| call.freshness == Freshness::Quick);
        let files = time.map(|_| self.with_index(store, |index| index.mark(FILES_MARK))).transpose()?;
        let files: Option<u128> = files.flatten().and_then(|files| files.parse().ok());
        // A hook then finds new and removed files by their names alone, and takes the others in turns.
        let is_too_large = files.zip(time).is_some_and(|(files, time)| !fits(files, time));
        let takes_turns = |reader: &&dyn Reader| is_too_large && !reader.extensions().is_empty();
        for reader in readers().filter(takes_turns) {
            self.check_next_files(call, store, reader, !swept_lately)?;
        }
        let is_small = !is_watched && files.is_some_and(|files| files <= FILES_ALWAYS_CHECKED);
        if call.freshness == Freshness::Quick && swept_lately && !is_small {
            return Ok(());
        }

        let (mut changed, mut met, sums) = (Vec::new(), 0, self.with_index(store, |index| index.sums())?);
        let checkout = store.project.as_ref().filter(|_| store.kind == StoreKind::Checkout);
        let contested = checkout.map(Project::contested).unwrap_or_default();
        for reader in readers() {
            let stamps = || self.with_index(store, |index| index.stamps(reader.name()));
            let known = takes_turns(&reader).then(stamps).transpose()?;
            let mut files = known.as_ref().map_or_else(|| reader.files(store), |known| by_name(store, reader, known));
            for (_, stamp) in files.iter_mut().filter(|(path, _)| contested.contains(path)) {
                *stamp = Stamp::CONTESTED;
            }
            met += files.len();
            if sum_of(&files) != Some(sums.get(reader.name()).copied().unwrap_or_default()) {
                let differing = differing(files, known.map_or_else(stamps, Ok)?);
                changed.extend(differing.map(|(path, stamp)| (reader, path, stamp)));
            }
        }
        if !self.catch_up(call, store, &changed)? || swept_lately {
            return Ok(());
        }
        self.with_index(store, |index| {
            if !are_folders_same || !changed.is_empty() {
                let (folders, inner) = (folders.0.to_string(), serde_json::json!(inner).to_string());
                index.set_marks(&[(FOLDERS_MARK, folders), (SUBFOLDERS_MARK, inner), (FILES_MARK, met.to_string())])?;
            }
            // What was found for a copy in memory is news to the next process.
            if !index.database().is_overlaid() {
                File::create(clock).and_then(|file| file.set_modified(now)).or_log("note the time of a sweep");
            }
            Ok(())
        })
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
        call.slots.get(Behind::default).0.fetch_or(done < changed.len(), Ordering::Relaxed);
        call.cancel.check().map(|()| done == changed.len())
    }
}

#[derive(Default)]
struct Behind(AtomicBool);

/// Says so if this call had no time to read all the files that changed.
pub fn unread_notice(call: &Call) -> Option<String> {
    let notice = "Some notes or chats are not indexed yet, so recall may miss them. `tacit index` reads the rest.";
    call.slots.get(Behind::default).0.load(Ordering::Relaxed).then(|| notice.to_owned())
}

fn age(file: &Path) -> Option<Duration> {
    file.metadata().ok()?.modified().ok()?.elapsed().ok()
}

/// A reader's files, of which those that are `known` are taken to be unchanged.
fn by_name(store: &Store, reader: &dyn Reader, known: &HashMap<RelPath, Stamp>) -> Vec<(RelPath, Stamp)> {
    let settled = |path: &RelPath| known.get(path).copied().filter(|it| is_settled(*it));
    reader.tops(store).iter().flat_map(|top| store.shelf.files_but_for(top, reader.extensions(), &settled)).collect()
}

/// Removals come first, so that a renamed file never meets itself as a twin.
fn differing(
    mut files: Vec<(RelPath, Stamp)>,
    mut known: HashMap<RelPath, Stamp>,
) -> impl Iterator<Item = (RelPath, Stamp)> {
    files.retain(|(path, stamp)| known.remove(path).is_none_or(|seen| !stamp.vouches_for(seen)));
    known.into_keys().map(|path| (path, Stamp::MISSING)).chain(files)
}

/// None if a file must be read whatever the index knows of it.
fn sum_of(files: &[(RelPath, Stamp)]) -> Option<Sum> {
    let add =
        |sum: Sum, (path, stamp): &(RelPath, Stamp)| stamp.vouches_for(*stamp).then(|| sum.with(path.as_str(), *stamp));
    files.iter().try_fold(Sum::default(), add)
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
