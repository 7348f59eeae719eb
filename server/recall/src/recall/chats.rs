//! Pieces of other chats in recall. Nobody chose to keep them, so they need more evidence and come after every record.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use tacit_kinds::sessions::{self, REPLY, chat_id, chat_of, may_be_ignorance};
use tacit_knowledge::{
    Catalog,
    matching::{Evidence, Hit, Probe, Reach},
};
use tacit_model::{Folder, Result, View};
use tacit_project::Call;
use tacit_text::word_count;

use super::Recall;

/// Beside the gate's own test, `cosine + WORDS_WEIGHT x coverage` must reach this among up to `REFERENCE_PIECES`.
const BAR: f32 = 0.68;

const WORDS_WEIGHT: f32 = 0.25;

const REFERENCE_PIECES: f32 = 1000.0;

const BAR_PER_TENFOLD: f32 = 0.04;

/// Without a vector, a piece must hold this many rare words that are this much of the prompt.
const RARE_WORDS: usize = 4;

const RARE_COVERAGE: f32 = 0.8;

/// The same for text that the embedder cannot read, where words are all there will ever be.
const HELD_WORDS: f32 = 2.2;

const HELD_SHARE: f32 = 0.65;

/// "Run the tests" matches every chat that ran them, and none of those has anything to add.
const FEWEST_WORDS: usize = 3;

/// How many pieces come before the limits, and are shown in the recall's record.
const CANDIDATES: usize = 8;

/// The best pieces of chats other than the one that asks, each with whether it is relevant and its search.
pub(super) fn chat_candidates<'p>(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    reach: &Reach,
    probes: &'p [Probe],
    request: &Recall,
    records: &[(bool, Hit, &Probe)],
) -> Result<Vec<(bool, Hit, &'p Probe)>> {
    let asking = request.chat.as_deref().map(chat_id);
    let kept = records.iter().filter(|(passes, ..)| *passes).map(|(_, hit, _)| &hit.located.entry);
    let last_kept =
        kept.filter(|entry| entry.standing.folder == Folder::Memories).filter_map(|entry| entry.generated.at).max();
    let mut found = Vec::new();
    for probe in probes {
        let hits = sessions::chat_hits(catalog, call, view, reach, probe, CANDIDATES)?;
        let (own, others): (Vec<Hit>, Vec<Hit>) =
            hits.into_iter().partition(|hit| chat_of(&hit.located.entry) == asking);
        // A resumed or forked chat repeats the turns of the one before it.
        let known: HashSet<_> = own.iter().map(|hit| &hit.located.entry.revision).collect();
        let others = others.into_iter().filter(|hit| !known.contains(&hit.located.entry.revision));
        let words = if probe.is_english { probe.words.len() } else { word_count(&probe.text).round() as usize };
        let is_relevant = |hit: &Hit| {
            words >= FEWEST_WORDS
                && super::gate::passes(hit)
                && clears_bar(&hit.evidence)
                && !is_overtaken(hit, last_kept)
        };
        found.extend(others.map(|hit| (is_relevant(&hit), hit, probe)));
    }
    found.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.score.total_cmp(&a.1.score)));
    let mut seen = HashSet::new();
    Ok(found.into_iter().filter(|(_, hit, _)| seen.insert(hit.located.entry.id.clone())).take(CANDIDATES).collect())
}

/// A bare reply from before the topic had its record adds nothing to that record, and may well deny that there is one.
fn is_overtaken(hit: &Hit, last_kept: Option<Timestamp>) -> bool {
    let entry = &hit.located.entry;
    // A record's time is in whole seconds.
    let is_older = |(said, kept): (Timestamp, Timestamp)| said.duration_since(kept) < SignedDuration::from_secs(1);
    let opens_a_reply = entry.kind == REPLY && !entry.place.name().contains('.');
    opens_a_reply
        && entry.generated.at.zip(last_kept).is_some_and(is_older)
        && may_be_ignorance(&hit.passage.text, &entry.title)
}

fn clears_bar(evidence: &Evidence) -> bool {
    if let Some(overlap) = evidence.overlap {
        return overlap.held >= HELD_WORDS && overlap.share() >= HELD_SHARE;
    }
    let Some(cosine) = evidence.cosine else {
        return evidence.rare_words >= RARE_WORDS && evidence.coverage >= RARE_COVERAGE;
    };
    let growth = (evidence.among as f32 / REFERENCE_PIECES).max(1.0).log10();
    cosine + WORDS_WEIGHT * evidence.coverage >= BAR + BAR_PER_TENFOLD * growth
}
