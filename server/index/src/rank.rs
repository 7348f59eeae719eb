//! The one ranker: how words, meaning and exact symbols become a score. A score orders; it says nothing of truth.

/// For plain language, meaning leads. This split beat either signal alone, and rank fusion, on four public sets.
const MEANING_WEIGHT: f32 = 0.7;
/// Someone who types an identifier wants that spelling.
const IDENTIFIER_MEANING_WEIGHT: f32 = 0.3;
/// Lifts the item that defines or is anchored to the very symbol asked for above any mere mention.
const EXACT_SYMBOL_BONUS: f32 = 0.5;
/// An item without a vector yet stands in with this cosine per unit of its word score: that of a fair match.
const UNEMBEDDED_COSINE: f32 = 0.45;
pub const CURRENT_PROJECT_BOOST: f32 = 1.15;
pub const FILE_IN_PLAY_BOOST: f32 = 1.10;

/// BM25's usual constants, which FTS5 and tantivy use too.
const K1: f32 = 1.2;
const B: f32 = 0.75;

/// What is known of one candidate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signals {
    /// None if the query or the candidate has no vector.
    pub cosine: Option<f32>,
    pub bm25: f32,
    /// Also set for a whole phrase in text that is judged by its words.
    pub exact_symbol: bool,
}

/// Scores the candidates of one query.
#[derive(Clone, Copy, Debug)]
pub struct Ranker {
    meaning_weight: f32,
    best_bm25: f32,
}

impl Ranker {
    /// `hybrid` is whether the query has a vector; `best_bm25` is the highest among the candidates.
    pub fn new(query: &str, hybrid: bool, best_bm25: f32) -> Self {
        let meaning_weight = match (hybrid, tacit_text::is_identifier(query)) {
            (false, _) => 0.0,
            (true, true) => IDENTIFIER_MEANING_WEIGHT,
            (true, false) => MEANING_WEIGHT,
        };
        Self { meaning_weight, best_bm25 }
    }

    pub fn score(&self, signals: Signals) -> f32 {
        let words = if self.best_bm25 > 0.0 { signals.bm25 / self.best_bm25 } else { 0.0 };
        let meaning = signals.cosine.map_or(words * UNEMBEDDED_COSINE, |cosine| cosine.max(0.0));
        let bonus = if signals.exact_symbol { EXACT_SYMBOL_BONUS } else { 0.0 };
        self.meaning_weight * meaning + (1.0 - self.meaning_weight) * words + bonus
    }
}

/// How much a word tells, when `holding` of `total` passages have it.
pub fn idf(holding: u64, total: u64) -> f32 {
    (1.0 + (total.saturating_sub(holding) as f32 + 0.5) / (holding as f32 + 0.5)).ln()
}

/// One word's share of BM25, for a passage that is `relative_length` times the average.
pub fn bm25(idf: f32, count: u32, relative_length: f32) -> f32 {
    idf * count as f32 * (K1 + 1.0) / (count as f32 + K1 * (1.0 - B + B * relative_length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_lead_for_an_identifier_and_meaning_for_a_sentence() {
        let by_words = Signals { cosine: Some(0.1), bm25: 8.0, exact_symbol: false };
        let by_meaning = Signals { cosine: Some(0.7), bm25: 0.0, exact_symbol: false };
        let leads = |query| {
            let ranker = Ranker::new(query, true, 8.0);
            ranker.score(by_words) > ranker.score(by_meaning)
        };
        assert!(leads("refreshToken"));
        assert!(!leads("how tokens are renewed"));
    }
}
