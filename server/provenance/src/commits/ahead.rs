//! Works out blame before an edit needs it, for the files that are likeliest to be edited.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, VecDeque},
    fs,
    sync::OnceLock,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use tacit_codemap::{
    Language,
    history::{Gap, Past, Touched},
};
use tacit_disk::Stamp;
use tacit_model::{OrLog, RelPath};
use tacit_project::{
    Call, Workdir,
    tracker::{Kept, Tracker},
};

use super::{Blames, Effort};

const KEY: &str = "blame-ahead";
/// The files that these commits changed most often are likely to be edited again. They are also the slowest to blame.
const LATEST_COMMITS: usize = 500;
const BUSIEST_FILES: usize = 60;
/// A file then gives way to the next, so that all have their recent commits before any has its oldest.
const TURN: Duration = Duration::from_secs(1);
const MOST_TURNS: u8 = 6;
const TOUCHED: &str = "touched-1";
/// Git walks so many commits in a moment, so the list of changed files may lag by them.
const MOST_UNLISTED: usize = 300;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Queue {
    /// Of the head for which the busiest files were chosen.
    stamp: i64,
    /// Each with the turns that it has had.
    waiting: VecDeque<(RelPath, u8)>,
}

fn change_queue<T>(tracker: &Tracker, change: impl FnOnce(&mut Queue) -> T) -> T {
    let kept = Kept::<Queue>::new(tracker.folder.clone());
    let before = kept.get(KEY).unwrap_or_default();
    let mut queue = Queue::clone(&before);
    let outcome = change(&mut queue);
    if queue.stamp != before.stamp || queue.waiting != before.waiting {
        kept.put(KEY, queue);
    }
    outcome
}

/// A hook had no time for the rest of this file.
pub(super) fn leave(tracker: &Tracker, path: &RelPath) {
    change_queue(tracker, |queue| {
        queue.waiting.retain(|(waiting, _)| waiting != path);
        queue.waiting.push_front((path.clone(), 0));
        queue.waiting.truncate(2 * BUSIEST_FILES);
    });
}

/// Goes on for at most `time`. It only saves a hook work, so git's failures are left for whoever asks to hear.
pub fn blame_ahead(workdir: &Workdir, call: &Call, time: Duration) {
    let Some((tracker, git)) = workdir.project().and_then(|it| Some((&it.tracker, it.git.as_ref()?))) else { return };
    let (end, stamp, stop) = (Instant::now() + time, tracker.head_stamp(), call.stopper());
    if !change_queue(tracker, |queue| stamp.vouches_for(Stamp(queue.stamp))) {
        let gap = OnceLock::new();
        let is_listed = list_files(tracker, Past { git, stop: &|| stop() || Instant::now() > end, gap: &gap });
        let gap = OnceLock::new();
        let busiest = busiest(tracker, Past { git, stop: &stop, gap: &gap });
        change_queue(tracker, |queue| {
            let new: Vec<_> =
                busiest.into_iter().filter(|path| queue.waiting.iter().all(|(it, _)| it != path)).collect();
            // Files that have had no turn go first.
            queue.waiting.extend(new.into_iter().map(|path| (path, 0)));
            queue.waiting.make_contiguous().sort_by_key(|(_, turns)| *turns);
            queue.waiting.truncate(2 * BUSIEST_FILES);
            queue.stamp = if is_listed && gap.get().is_none() { stamp.0 } else { Stamp::UNSETTLED.0 };
        });
    }
    let blames = Blames::of(tracker);
    while Instant::now() < end && !stop() {
        let Some((path, turns)) = change_queue(tracker, |queue| queue.waiting.pop_front()) else { return };
        let until = Instant::now() + TURN;
        let is_whole = blames.bring_up(&path, Effort::Ahead, &|| stop() || Instant::now() > until);
        if is_whole == Ok(false) && turns < MOST_TURNS {
            change_queue(tracker, |queue| queue.waiting.push_back((path, turns + 1)));
        }
    }
}

pub(super) fn touched(tracker: &Tracker) -> Touched {
    Touched(fs::read_to_string(tracker.folder.join(TOUCHED)).unwrap_or_default())
}

/// False if a later run should go on. A shallow clone gets no list: it is short, and may grow at its old end.
fn list_files(tracker: &Tracker, past: Past<'_>) -> bool {
    let known = touched(tracker);
    let serves = || known.is_done() && past.distance_from(&known).is_some_and(|commits| commits <= MOST_UNLISTED);
    if !past.shallow_edge().is_empty() || serves() {
        return true;
    }
    let list = past.touched(&known);
    if list.is_done() || list.0.len() > known.0.len() {
        tacit_disk::write_atomic(&tracker.folder.join(TOUCHED), list.0.as_bytes()).or_log("list what commits changed");
    }
    list.is_done() || past.gap.get().is_some_and(|gap| *gap != Gap::OutOfTime)
}

/// Those whose blame is missing or out of date.
fn busiest(tracker: &Tracker, past: Past<'_>) -> Vec<RelPath> {
    let mut counts = BTreeMap::<RelPath, usize>::new();
    let sources = past.changed_lately(LATEST_COMMITS).into_iter().filter(|path| Language::of(path).is_some());
    sources.for_each(|path| *counts.entry(path).or_default() += 1);
    // A file that seldom changes is soon blamed.
    let mut counts: Vec<_> = counts.into_iter().filter(|(_, count)| *count > 2).collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let checkout = tracker.checkout(past.stop);
    let is_due =
        |path: &RelPath| checkout.text(path).is_some_and(|text| !Blames::of(tracker).is_whole_for(path, &text));
    counts.into_iter().take(BUSIEST_FILES).map(|(path, _)| path).filter(is_due).collect()
}

/// For a file that was opened in an editor. Returns at once.
pub fn blame_later(workdir: &Workdir, path: &RelPath) {
    let (Some(project), path) = (workdir.project(), path.clone()) else { return };
    project.tracker.later(format!("{KEY} {path}"), false, move |tracker| {
        let until = Instant::now() + TURN;
        let _ = Blames::of(tracker).bring_up(&path, Effort::Ahead, &|| Instant::now() > until);
    });
}
