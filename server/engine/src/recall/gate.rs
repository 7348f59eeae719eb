//! The one relevance gate. It tests absolute evidence and never rank, so the best of a bad lot stays out.

use crate::search::{Evidence, Hit};

/// What `cosine + WORDS_WEIGHT x coverage` must reach in a store of `REFERENCE_PASSAGES`.
const BAR: f32 = 0.50;
const WORDS_WEIGHT: f32 = 0.25;
const REFERENCE_PASSAGES: f32 = 1000.0;
/// Chance matches grow with the store, so the bar moves this much for each tenfold change in its size.
const BAR_PER_TENFOLD: f32 = 0.04;
const IDENTIFIER_CREDIT: f32 = 0.08;
const FILE_IN_PLAY_CREDIT: f32 = 0.12;
/// Without a vector, this many rare words that are this much of the prompt stand in for it.
const RARE_WORDS: usize = 3;
const RARE_COVERAGE: f32 = 0.4;

pub(super) fn passes(hit: &Hit) -> bool {
    is_relevant(&hit.evidence)
}

fn is_relevant(evidence: &Evidence) -> bool {
    let credit = |earned: bool, credit: f32| if earned { credit } else { 0.0 };
    let Some(cosine) = evidence.cosine else {
        let several = evidence.rare_words >= RARE_WORDS && evidence.coverage >= RARE_COVERAGE;
        return evidence.anchor_named || evidence.identifier || evidence.file_in_play || several;
    };
    let bar = BAR + BAR_PER_TENFOLD * (evidence.among.max(10) as f32 / REFERENCE_PASSAGES).log10();
    let support = credit(evidence.identifier, IDENTIFIER_CREDIT) + credit(evidence.file_in_play, FILE_IN_PLAY_CREDIT);
    evidence.anchor_named || cosine + WORDS_WEIGHT * evidence.coverage + support >= bar
}
