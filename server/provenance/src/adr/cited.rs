//! The commits that cited an ADR, which tie it to the files that they changed.

use std::{collections::HashMap, sync::Arc, time::Instant};

use serde::{Deserialize, Serialize};

use tacit_disk::Stamp;
use tacit_extract::adr::Reference;
use tacit_model::RelPath;
use tacit_project::{
    Call,
    tracker::{Kept, Tracker},
};
use tacit_text::key_words;

use super::Log;

const KEY: &str = "citing-commits-2";
/// What git looks for in a message before `Reference` reads it.
const CITES: &str = "adr|decisions/";
/// Older ones have faded to nothing.
const MOST_COMMITS: usize = 2000;
/// What git lists in a fraction of a hook's time. The rest waits for a caller with no deadline.
const HURRIED_COMMITS: usize = 150;
const DAY_SECONDS: f32 = 24.0 * 3600.0;
/// A commit's tie to a file halves in this many days, counted back from the newest commit.
const TIE_HALF_LIFE: f32 = 60.0;
/// An ADR that is being carried out is cited for some days, and then hardly again.
const WORK_HALF_LIFE: f32 = 3.0;
/// A commit of up to this many files ties each in full.
const FOCUSED_FILES: f32 = 4.0;

#[derive(Clone, Serialize, Deserialize)]
struct Commit {
    seconds: i64,
    cites: Vec<Reference>,
    files: Vec<RelPath>,
    /// Of its subject.
    words: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Read {
    head: String,
    head_seconds: i64,
    stamp: i64,
    /// Whether older commits were left for later.
    is_cut: bool,
    /// The newest first.
    commits: Vec<Commit>,
}

/// How strongly commits tie one ADR to a place. One recent, focused commit counts 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ties {
    pub file: f32,
    pub folder: f32,
}

/// The citing commits of the current branch.
#[derive(Default)]
pub struct Citing(Arc<Read>);

impl Citing {
    /// Asks git only for the commits that are new. If it fails or is stopped, what was known before serves.
    pub fn of(tracker: &Tracker, call: &Call) -> Self {
        let end = call.optional_time().map(|time| Instant::now() + time);
        let stop = || call.check().is_err() || end.is_some_and(|end| Instant::now() > end);
        let (checkout, most) = (tracker.checkout(&stop), if end.is_some() { HURRIED_COMMITS } else { MOST_COMMITS });
        let (known, stamp) = (Self::as_known(tracker), tracker.head_stamp());
        let serves = !known.0.is_cut || end.is_some();
        let Some(past) = checkout.past().filter(|_| !(serves && stamp.vouches_for(Stamp(known.0.stamp)))) else {
            return known;
        };
        let Some(head) = past.messages("HEAD", None, 1).and_then(|mut head| head.pop()) else { return known };
        let base = Some(&known.0).filter(|known| serves && !known.head.is_empty() && past.leads_to_head(&known.head));
        let range = base.map_or(head.id.clone(), |base| format!("{}..{}", base.head, head.id));
        let Some(new) = past.messages(&range, Some(CITES), most).filter(|_| !checkout.is_stopped()) else {
            return known;
        };
        let is_cut = new.len() == most && end.is_some() || base.is_some_and(|base| base.is_cut);
        let new = new.into_iter().map(|it| Commit {
            seconds: it.seconds,
            cites: Reference::all_in(&it.text),
            words: key_words(it.text.lines().next().unwrap_or_default()),
            files: it.files,
        });
        let older = base.into_iter().flat_map(|base| base.commits.iter().cloned());
        let commits = new.filter(|commit| !commit.cites.is_empty()).chain(older).take(MOST_COMMITS).collect();
        kept(tracker).put(KEY, Read { head: head.id, head_seconds: head.seconds, stamp: stamp.0, is_cut, commits });
        Self::as_known(tracker)
    }

    /// It never runs git.
    pub fn as_known(tracker: &Tracker) -> Self {
        Self(kept(tracker).get(KEY).unwrap_or_default())
    }

    /// By the path of each ADR that commits cited while they changed this file or its folder.
    pub fn ties(&self, log: &Log, path: &RelPath) -> HashMap<RelPath, Ties> {
        let (mut ties, folder) = (HashMap::<RelPath, Ties>::new(), path.parent());
        for commit in self.0.commits.iter().filter(|commit| commit.files.iter().any(|file| file.parent() == folder)) {
            let focus = (FOCUSED_FILES / commit.files.len() as f32).min(1.0).sqrt();
            let weight = focus * self.weight(commit, TIE_HALF_LIFE);
            for decision in commit.cites.iter().filter_map(|reference| log.resolve(reference, path)) {
                let tie = ties.entry(decision.path.clone()).or_default();
                tie.folder += weight;
                tie.file += if commit.files.contains(path) { weight } else { 0.0 };
            }
        }
        ties
    }

    /// By the path of each ADR that the latest commits cited, wherever they were made.
    pub fn lately(&self, log: &Log) -> HashMap<RelPath, f32> {
        const FADED: f32 = 0.01;
        let mut weights = HashMap::<RelPath, f32>::new();
        let weighed = self.0.commits.iter().map(|commit| (commit, self.weight(commit, WORK_HALF_LIFE)));
        for (commit, weight) in weighed.filter(|(_, weight)| *weight > FADED) {
            let from = commit.files.first().cloned().unwrap_or_default();
            for decision in commit.cites.iter().filter_map(|reference| log.resolve(reference, &from)) {
                *weights.entry(decision.path.clone()).or_default() += weight;
            }
        }
        weights
    }

    /// By the path of each ADR that was cited under a subject like this one: the best share of its words, by rarity.
    pub fn on_topic(&self, log: &Log, words: &[String]) -> HashMap<RelPath, f32> {
        const FAINT: f32 = 0.15;
        let commits = &self.0.commits;
        let rarity = |word: &String| {
            let holding = commits.iter().filter(|commit| commit.words.contains(word)).count();
            ((commits.len() as f32 + 1.0) / (holding as f32 + 0.5)).ln()
        };
        let rarities: Vec<f32> = words.iter().map(rarity).collect();
        let (most, mut shares) = (1.0 + rarities.iter().sum::<f32>(), HashMap::<RelPath, f32>::new());
        for commit in commits {
            let held = words.iter().zip(&rarities).filter(|(word, _)| commit.words.contains(word));
            let share = held.map(|(_, rarity)| rarity).sum::<f32>() / most / (commit.cites.len() as f32).sqrt();
            let from = commit.files.first().cloned().unwrap_or_default();
            for decision in commit.cites.iter().filter(|_| share > FAINT).filter_map(|it| log.resolve(it, &from)) {
                let best = shares.entry(decision.path.clone()).or_default();
                *best = best.max(share);
            }
        }
        shares
    }

    /// A message that cites several ADRs says less of each.
    fn weight(&self, commit: &Commit, half_life: f32) -> f32 {
        let days = (self.0.head_seconds - commit.seconds).max(0) as f32 / DAY_SECONDS;
        0.5_f32.powf(days / half_life) / commit.cites.len() as f32
    }
}

fn kept(tracker: &Tracker) -> Arc<Kept<Read>> {
    tracker.slots.get(|| Kept::new(tracker.folder.clone()))
}
