//! The one relevance gate. It tests absolute evidence and never rank, so the best of a bad lot stays out.

use tacit_knowledge::matching::{Evidence, Hit};
use tacit_text::Overlap;

/// What some evidence must reach. The best chance match among n grows as the root of ln n, and so does the bar.
struct Bar {
    at_a_thousand: f32,
    growth: f32,
    /// Added between 1,000 and 10,000 passages, where a store comes to hold every common word by chance.
    crowding: f32,
}

/// For the cosine of a paraphrase, which shares no word.
const PARAPHRASE: Bar = Bar { at_a_thousand: 0.50, growth: 0.10, crowding: 0.0 };

/// For any other cosine. One shared word lifts it by itself, whatever the two texts are about.
const MEANING: Bar = Bar { crowding: 0.06, ..PARAPHRASE };

/// For the cosine with the support of words. At equal silence this finds a sixth more than the cosine alone.
const SUPPORTED: Bar = Bar { at_a_thousand: 0.575, growth: 0.135, crowding: 0.03 };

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

/// For text that the embedder cannot read: how many words must be held, by rarity, and what share of the prompt they
/// must be. One word is never enough, which keeps "go on" silent in any language.
const OVERLAPS: [(f32, f32); 2] = [(1.45, 0.5), (2.7, 0.33)];

/// So many words in a row are a quotation, whatever else the prompt says.
const QUOTED_WORDS: f32 = 4.0;

impl Bar {
    fn among(&self, passages: u64) -> f32 {
        let spread = |passages: u64| (passages as f32).ln().sqrt();
        let crowded = (passages as f32 / 1000.0).log10().clamp(0.0, 1.0);
        self.at_a_thousand
            + self.growth * (spread(passages.max(SMALLEST_STORE)) - spread(1000))
            + self.crowding * crowded
    }
}

pub(super) fn passes(hit: &Hit) -> bool {
    is_relevant(&hit.evidence)
}

fn is_relevant(evidence: &Evidence) -> bool {
    let Some(cosine) = evidence.cosine else {
        let several = match evidence.overlap {
            Some(overlap) => evidence.holds_the_phrase() || is_enough(overlap),
            None => evidence.rare_words >= RARE_WORDS && evidence.coverage >= RARE_COVERAGE,
        };
        return evidence.anchor_named || evidence.identifier || evidence.file_in_play || several;
    };
    let credit = |earned: bool, credit: f32| if earned { credit } else { 0.0 };
    let support = COVERAGE_WEIGHT * evidence.coverage
        + WORD_CREDIT * evidence.words.min(MOST_CREDITED_WORDS) as f32
        + credit(evidence.identifier, IDENTIFIER_CREDIT)
        + credit(evidence.file_in_play, FILE_IN_PLAY_CREDIT);
    let alone = if evidence.words == 0 { PARAPHRASE } else { MEANING };
    evidence.anchor_named
        || cosine >= alone.among(evidence.among)
        || cosine + support >= SUPPORTED.among(evidence.among)
}

fn is_enough(overlap: Overlap) -> bool {
    overlap.phrase >= QUOTED_WORDS
        || OVERLAPS.iter().any(|(words, share)| overlap.held >= *words && overlap.share() >= *share)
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
    fn among_many_notes_one_shared_word_is_no_reason() {
        let sharing = |words, among| {
            is_relevant(&Evidence {
                cosine: Some(0.57),
                coverage: 0.15 * words as f32,
                words,
                among,
                ..Evidence::default()
            })
        };
        assert_eq!([0, 1, 2].map(|words| sharing(words, 1000)), [true, true, true]);
        assert_eq!([0, 1, 2].map(|words| sharing(words, 10_000)), [true, false, true]);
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
