//! Keeps each file's blame in the cache, and tells from it which commits explain some lines.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use tacit_codemap::history::{Blame, Gap, Past, Said, Touched, Trace, Writer};
use tacit_disk::Stamp;
use tacit_model::{Lines, RelPath};
use tacit_project::tracker::{Kept, Tracker};

use super::ahead;
use crate::{links::Wrote, subject::Subject};

/// Raise its number when what a commit says, or whether it gives a reason, is read differently.
const FOLDER: &str = "blame-2";
/// So many edits of a file wait for its older commits. The rest is left to the servers and to `index`.
const MOST_TRIES: u8 = 4;
/// A commit this near to an edit may be about it.
const NEAR_LINES: u32 = 20;
/// A longer definition is about many things.
const LONGEST_FUNCTION: u32 = 300;
const DAY_SECONDS: f32 = 24.0 * 3600.0;

/// How much a caller spends on a file whose blame is not whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// One try after each move of the head.
    Glance,
    /// A few.
    Edit,
    /// As many as it is asked for.
    Ahead,
}

#[derive(Default, Serialize, Deserialize)]
struct Known {
    blame: Blame,
    /// The head's stamp at the last try.
    stamp: i64,
    /// A shallow clone that is deepened has older commits.
    edge: i64,
    /// That try ended before it had read the new commits.
    is_behind: bool,
    tries: u8,
}

/// Make one for each piece of work: other processes write the same cache.
pub struct Blames<'a> {
    tracker: &'a Tracker,
    files: Kept<Known>,
    touched: OnceLock<Touched>,
}

impl<'a> Blames<'a> {
    pub fn of(tracker: &'a Tracker) -> Self {
        Self { tracker, files: Kept::new(tracker.folder.join(FOLDER)), touched: OnceLock::new() }
    }

    /// Asks git for what is missing of a file's blame, until `stop`. True once it is whole. A failure is never kept.
    pub fn bring_up(&self, path: &RelPath, effort: Effort, stop: &(dyn Fn() -> bool + Sync)) -> Result<bool, Gap> {
        let Some(git) = &self.tracker.git else { return Ok(true) };
        let (stamp, edge) = (self.tracker.head_stamp(), Stamp::at(&git.common_dir.join("shallow")));
        let known = self.files.get(path.as_str()).filter(|known| edge.vouches_for(Stamp(known.edge)));
        if let Some(known) = known.as_ref().filter(|known| stamp.vouches_for(Stamp(known.stamp))) {
            let is_whole = known.blame.is_whole() && !known.is_behind;
            if is_whole || effort == Effort::Glance || effort == Effort::Edit && known.tries >= MOST_TRIES {
                return Ok(is_whole);
            }
        }
        // The newest commits matter most. If they are too many to catch up with, the older ones are given up.
        let base = known.as_ref().filter(|known| !(known.is_behind && known.tries > 0 && effort == Effort::Edit));
        let gap = OnceLock::new();
        let found = Past { git, stop, gap: &gap }.blame_for_reasons(
            path,
            base.map(|known| &known.blame),
            self.touched.get_or_init(|| ahead::touched(self.tracker)),
        );
        if let Some(gap) = gap.into_inner().filter(|gap| *gap != Gap::OutOfTime) {
            return Err(gap);
        }
        let is_behind = found.is_none();
        let blame = found.or_else(|| base.map(|known| known.blame.clone())).unwrap_or_default();
        let is_whole = blame.is_whole() && !is_behind;
        let tries = known.map_or(0, |known| known.tries);
        let tries = if is_whole { 0 } else { tries.saturating_add(u8::from(effort == Effort::Edit)) };
        self.files.put(path.as_str(), Known { blame, stamp: stamp.0, edge: edge.0, is_behind, tries });
        if !is_whole && effort == Effort::Edit {
            ahead::leave(self.tracker, path);
        }
        Ok(is_whole)
    }

    /// Whether the blame is whole and of this text, though perhaps of an earlier head.
    pub(super) fn is_whole_for(&self, path: &RelPath, text: &str) -> bool {
        self.files.get(path.as_str()).is_some_and(|known| known.blame.is_whole() && known.blame.is_of(text))
    }

    /// The commits with a reason that worked on the subject's lines, near them or in their function, the newest first.
    /// It never runs git. `text` is the subject's file.
    pub fn at(&self, subject: &Subject, text: &str) -> Vec<(Arc<Said>, Wrote)> {
        let Some((known, lines)) = self.files.get(subject.path.as_str()).zip(subject.lines) else { return Vec::new() };
        let function = subject.symbol().map(|symbol| symbol.lines).filter(|it| it.last - it.first < LONGEST_FUNCTION);
        let near =
            Lines { first: lines.first.saturating_sub(NEAR_LINES).max(1), last: lines.last.saturating_add(NEAR_LINES) };
        let within =
            function.map_or(near, |it| Lines { first: it.first.min(near.first), last: it.last.max(near.last) });
        let distance = |line: &u32| lines.first.saturating_sub(*line).max(line.saturating_sub(lines.last));
        let share = |some: &[u32]| {
            some.iter().filter(|line| lines.contains(**line)).count() as f32 / (lines.last - lines.first + 1) as f32
        };
        let mut is_answered = false;
        let link = |Trace { said, kept, lost, is_reverted }: Trace| {
            let nearest = kept.iter().map(distance).min().unwrap_or(u32::MAX);
            let is_here = share(&kept) + share(&lost) > 0.0;
            let wrote = Wrote {
                line: kept.iter().chain(&lost).copied().min_by_key(distance).unwrap_or(lines.first),
                kept: share(&kept),
                lost: share(&lost),
                closeness: NEAR_LINES.saturating_sub(nearest) as f32 / NEAR_LINES as f32,
                in_function: function.map(|function| kept.iter().chain(&lost).any(|line| function.contains(*line))),
                is_gone: kept.is_empty(),
                is_reverted,
                is_last_word: is_here && !is_answered,
                days: (known.blame.head_seconds - said.at.as_second()).max(0) as f32 / DAY_SECONDS,
            };
            is_answered |= is_here;
            (said, wrote)
        };
        known.blame.traces(text, within).into_iter().map(link).collect()
    }

    /// The commits that last wrote some lines of a file's `text`, as far as its blame is known. It never runs git.
    pub fn writers(&self, path: &RelPath, text: &str, lines: Lines) -> Vec<Writer> {
        self.files.get(path.as_str()).map(|known| known.blame.writers(text, lines)).unwrap_or_default()
    }

    /// How many files each of these commits changed. None where git did not say in time.
    pub fn sizes(&self, ids: &[&str], stop: &(dyn Fn() -> bool + Sync)) -> Vec<Option<usize>> {
        let (kept, gap) = (Kept::<usize>::new(self.files.folder.join("sizes")), OnceLock::new());
        let missing: Vec<&str> = ids.iter().copied().filter(|id| kept.get(id).is_none()).collect();
        if let Some(git) = self.tracker.git.as_ref().filter(|_| !missing.is_empty()) {
            let sizes = Past { git, stop, gap: &gap }.files_changed(&missing);
            sizes.into_iter().filter(|_| gap.get().is_none()).for_each(|(id, files)| kept.put(&id, files));
        }
        ids.iter().map(|id| kept.get(id).map(|files| *files)).collect()
    }
}
