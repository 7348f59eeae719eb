//! The one relevance gate. It tests absolute evidence and never rank, so the best of a bad lot stays out.

use crate::search::{Evidence, Hit};

/// What some evidence must reach. The best chance match among n grows as the root of ln n, and so does the bar.
struct Bar {
    at_a_thousand: f32,
    growth: f32,
}

/// For the cosine alone: a paraphrase shares no word.
const MEANING: Bar = Bar { at_a_thousand: 0.50, growth: 0.10 };
/// For the cosine with the support of words. At equal silence this finds a sixth more than the cosine alone.
const SUPPORTED: Bar = Bar { at_a_thousand: 0.575, growth: 0.135 };
/// A smaller store gets no lower bar: below it, matches are weak whatever their odds.
const SMALLEST_STORE: u64 = 12;
const COVERAGE_WEIGHT: f32 = 0.2;
const WORD_CREDIT: f32 = 0.02;
const MOST_CREDITED_WORDS: usize = 5;
const IDENTIFIER_CREDIT: f32 = 0.08;
const FILE_IN_PLAY_CREDIT: f32 = 0.15;
/// Without a vector, this many rare words that are this much of the prompt stand in for it.
const RARE_WORDS: usize = 3;
const RARE_COVERAGE: f32 = 0.4;

impl Bar {
    fn among(&self, passages: u64) -> f32 {
        let spread = |passages: u64| (passages as f32).ln().sqrt();
        self.at_a_thousand + self.growth * (spread(passages.max(SMALLEST_STORE)) - spread(1000))
    }
}

pub(super) fn passes(hit: &Hit) -> bool {
    is_relevant(&hit.evidence)
}

fn is_relevant(evidence: &Evidence) -> bool {
    let Some(cosine) = evidence.cosine else {
        let several = evidence.rare_words >= RARE_WORDS && evidence.coverage >= RARE_COVERAGE;
        return evidence.anchor_named || evidence.identifier || evidence.file_in_play || several;
    };
    let credit = |earned: bool, credit: f32| if earned { credit } else { 0.0 };
    let support = COVERAGE_WEIGHT * evidence.coverage
        + WORD_CREDIT * evidence.words.min(MOST_CREDITED_WORDS) as f32
        + credit(evidence.identifier, IDENTIFIER_CREDIT)
        + credit(evidence.file_in_play, FILE_IN_PLAY_CREDIT);
    evidence.anchor_named
        || cosine >= MEANING.among(evidence.among)
        || cosine + support >= SUPPORTED.among(evidence.among)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_passes_among_a_few_notes_is_chance_among_many() {
        let among = |among| is_relevant(&Evidence { cosine: Some(0.45), among, ..Evidence::default() });
        assert_eq!([1, 20, 1000, 100_000].map(among), [true, true, false, false]);
    }

    #[test]
    fn words_support_meaning_and_never_replace_it() {
        let worded = |cosine| Evidence {
            cosine: Some(cosine),
            coverage: 0.6,
            words: 3,
            rare_words: 3,
            among: 1000,
            ..Evidence::default()
        };
        assert!(is_relevant(&worded(0.42)) && !is_relevant(&worded(0.2)));
        assert!(is_relevant(&Evidence { cosine: None, ..worded(0.0) }));
        assert!(!is_relevant(&Evidence { cosine: None, rare_words: 2, ..worded(0.0) }));
    }
}
