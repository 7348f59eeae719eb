//! Pieces of other chats in recall. Nobody chose to keep them, so they need more evidence and come after every record.

use std::collections::HashSet;

use tacit_model::{Result, View};

use super::{Recall, gate};
use crate::{
    Call, Engine,
    search::{Evidence, Hit, Probe, Reach},
    sessions::{chat_id, chat_of},
};

/// Beside the gate's own test, `cosine + WORDS_WEIGHT x coverage` must reach this among up to `REFERENCE_PIECES`.
const BAR: f32 = 0.68;
const WORDS_WEIGHT: f32 = 0.25;
const REFERENCE_PIECES: f32 = 1000.0;
const BAR_PER_TENFOLD: f32 = 0.04;
/// Without a vector, a piece must hold this many rare words that are this much of the prompt.
const RARE_WORDS: usize = 4;
const RARE_COVERAGE: f32 = 0.8;
/// "Run the tests" matches every chat that ran them, and none of those has anything to add.
const FEWEST_WORDS: usize = 3;
/// How many pieces come before the limits, and are shown in the recall's record.
const CANDIDATES: usize = 8;

impl Engine {
    /// The best pieces of chats other than the one that asks, each with whether it is relevant and its search.
    pub(super) fn chat_candidates<'p>(
        &self,
        call: &Call,
        view: &View,
        reach: &Reach,
        probes: &'p [Probe],
        request: &Recall,
    ) -> Result<Vec<(bool, Hit, &'p Probe)>> {
        let asking = request.chat.as_deref().map(chat_id);
        let mut found = Vec::new();
        for probe in probes {
            let hits = self.chat_hits(call, view, reach, probe, CANDIDATES)?;
            let (own, others): (Vec<Hit>, Vec<Hit>) =
                hits.into_iter().partition(|hit| chat_of(&hit.located.entry) == asking);
            // A resumed or forked chat repeats the turns of the one before it.
            let known: HashSet<_> = own.iter().map(|hit| &hit.located.entry.revision).collect();
            let others = others.into_iter().filter(|hit| !known.contains(&hit.located.entry.revision));
            let is_relevant =
                |hit: &Hit| probe.words.len() >= FEWEST_WORDS && gate::passes(hit) && clears_bar(&hit.evidence);
            found.extend(others.map(|hit| (is_relevant(&hit), hit, probe)));
        }
        found.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.score.total_cmp(&a.1.score)));
        let mut seen = HashSet::new();
        Ok(found.into_iter().filter(|(_, hit, _)| seen.insert(hit.located.entry.id.clone())).take(CANDIDATES).collect())
    }
}

fn clears_bar(evidence: &Evidence) -> bool {
    let Some(cosine) = evidence.cosine else {
        return evidence.rare_words >= RARE_WORDS && evidence.coverage >= RARE_COVERAGE;
    };
    let growth = (evidence.among as f32 / REFERENCE_PIECES).max(1.0).log10();
    cosine + WORDS_WEIGHT * evidence.coverage >= BAR + BAR_PER_TENFOLD * growth
}
