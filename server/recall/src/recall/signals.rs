//! Measures how a match or a link stands to the moment.

use tacit_knowledge::matching::{Evidence, Hit};
use tacit_model::Lines;
use tacit_text::Overlap;

use super::{
    chance::{Signal, Signals},
    moment::Action,
};

/// Below this many passages, matches are weak whatever their odds.
const SMALLEST_STORE: u64 = 12;
const MOST_WORDS: usize = 5;
const MOST_RARE_WORDS: usize = 4;
/// For text that is judged by its words: so many of the prompt's, that are this much of it. One word is never enough,
/// which keeps "go on" silent in any language.
const OVERLAPS: [(f32, f32); 2] = [(1.45, 0.5), (2.7, 0.33)];
/// So many words in a row are a quotation, whatever else the prompt says.
const QUOTED_WORDS: f32 = 4.0;
/// The match at this rank is taken for what chance brings. Few steps run into as many notes.
const CHANCE_RANK: usize = 6;
/// What chance brings where a store is too small to show it.
const CHANCE_COSINE: f32 = 0.2;
/// A cosine that is this far above all others is no chance match.
const CLEAR_LEAD: f32 = 0.1;
/// For an item that a search did not find at all.
const UNFOUND_MARGIN: f32 = -0.12;
const SHORT_NOTE_CHARS: f32 = 300.0;
/// A read of up to the first is all about what is anchored in it. From the second on, it is about none of it.
const READ_LINES: [f32; 2] = [50.0, 400.0];

pub(super) fn store_size(passages: u64) -> f32 {
    let spread = |passages: u64| (passages as f32).ln().sqrt();
    spread(passages.max(SMALLEST_STORE)) - spread(1000)
}

/// For a prompt or an error. It goes by absolute evidence and never by rank, so the best of a bad lot stays out.
pub(super) fn asked(evidence: &Evidence) -> Signals {
    let mut signals = Signals::default();
    signals.set(Signal::AnchorNamed, evidence.anchor_named);
    let Some(cosine) = evidence.cosine else {
        signals.set(Signal::Bare, true);
        signals.set(Signal::BareName, evidence.identifier || evidence.file_in_play);
        match evidence.overlap {
            Some(overlap) => signals.set(Signal::Phrase, evidence.holds_the_phrase() || is_enough(overlap)),
            None => {
                signals.set(Signal::BareWords, evidence.rare_words.min(MOST_RARE_WORDS) as f32);
                signals.set(Signal::BareCoverage, evidence.coverage);
                signals.set(Signal::BareStoreSize, store_size(evidence.among));
            }
        }
        return signals;
    };
    signals.set(Signal::Asked, true);
    signals.set(Signal::Meaning, cosine);
    signals.set(Signal::Coverage, evidence.coverage);
    signals.set(Signal::Words, evidence.words.min(MOST_WORDS) as f32);
    signals.set(Signal::Paraphrase, evidence.words == 0);
    signals.set(Signal::StoreSize, store_size(evidence.among));
    signals.set(Signal::Identifier, evidence.identifier);
    signals.set(Signal::FileInPlay, evidence.file_in_play);
    signals
}

fn is_enough(overlap: Overlap) -> bool {
    overlap.phrase >= QUOTED_WORDS
        || OVERLAPS.iter().any(|(words, share)| overlap.held >= *words && overlap.share() >= *share)
}

/// What one search found. Code is near some note in every store, so a step's cosine counts by how far it stands out.
pub(super) struct Matches {
    pub hits: Vec<Hit>,
    /// None if the search had no vector.
    by_chance: Option<f32>,
}

impl Matches {
    pub fn new(hits: Vec<Hit>, has_vector: bool) -> Self {
        let mut cosines: Vec<f32> = hits.iter().filter_map(|hit| hit.evidence.cosine).collect();
        cosines.sort_by(|a, b| b.total_cmp(a));
        let by_chance = cosines.get(CHANCE_RANK - 1).map_or(CHANCE_COSINE, |cosine| cosine.max(CHANCE_COSINE));
        Self { hits, by_chance: has_vector.then_some(by_chance) }
    }

    pub fn clearance(&self, hit: &Hit) -> f32 {
        let others = self.hits.iter().filter(|other| other.located.entry.id != hit.located.entry.id);
        let next = others.filter_map(|other| other.evidence.cosine).fold(0.0, f32::max);
        let lead = hit.evidence.cosine.map_or(0.0, |cosine| cosine - next);
        (lead / CLEAR_LEAD).clamp(0.0, 1.0) * store_size(hit.evidence.among).max(0.0)
    }

    /// None if no cosine counts.
    pub fn margin(&self, hit: Option<&Hit>) -> Option<f32> {
        let by_chance = self.by_chance?;
        hit.map_or(Some(UNFOUND_MARGIN), |hit| Some((hit.evidence.cosine? - by_chance).max(UNFOUND_MARGIN)))
    }
}

/// How an item matches a step's text and the chat's topic.
#[derive(Clone, Copy, Default)]
pub(super) struct Likeness {
    pub step_margin: Option<f32>,
    pub topic_margin: Option<f32>,
    pub topic_coverage: f32,
    pub rare_words: f32,
    pub coverage: f32,
    pub kept_words: f32,
    pub path_words: f32,
    pub names_file: bool,
    pub names_folder: bool,
}

impl Likeness {
    /// `in_code` says how rare a word is in the code base, from 0 to 1. A word that every file has, such as `self`,
    /// says nothing of an edit however few notes have it.
    pub fn with_words(self, action: &Action, hit: &Hit, in_code: &dyn Fn(&str) -> f32) -> Self {
        let held = |words| hit.held.iter().filter(move |(word, _)| <[String]>::contains(words, word));
        let rare = |words| held(words).map(|(word, rarity)| rarity * in_code(word)).sum::<f32>().ln_1p();
        let (names_file, names_folder) = names(&hit.passage.text, &action.path);
        Self {
            rare_words: rare(&action.words),
            kept_words: rare(&action.kept_words),
            names_file,
            names_folder,
            coverage: held(&action.words).map(|(_, rarity)| rarity).sum::<f32>() / action.words.len().max(3) as f32,
            path_words: held(&action.path_words).map(|(_, rarity)| rarity).sum::<f32>().ln_1p(),
            ..self
        }
    }

    pub fn of_note(self, chars: usize, among: u64) -> Signals {
        let mut signals = Signals::default();
        signals.set(Signal::Step, true);
        signals.set(Signal::StepMargin, self.step_margin.unwrap_or(0.0));
        signals.set(Signal::TopicMargin, self.topic_margin.unwrap_or(0.0));
        signals.set(Signal::TopicCoverage, self.topic_coverage);
        signals.set(Signal::RareWords, self.rare_words);
        signals.set(Signal::StepCoverage, self.coverage);
        signals.set(Signal::KeptWords, self.kept_words);
        signals.set(Signal::PathWords, self.path_words);
        signals.set(Signal::NamesPath, self.names_file);
        signals.set(Signal::NamesFolder, self.names_folder);
        signals.set(Signal::StepStoreSize, store_size(among.max(70)) - store_size(70));
        signals.set(Signal::Length, (chars as f32 / SHORT_NOTE_CHARS).ln().max(0.0));
        if self.step_margin.is_none() {
            signals.set(Signal::BareStep, true);
            signals.set(Signal::BareRareWords, self.rare_words);
        }
        signals
    }

    pub fn of_adr(self) -> Signals {
        let mut signals = Signals::default();
        signals.set(Signal::Adr, true);
        signals.set(Signal::AdrStepMargin, self.step_margin.unwrap_or(0.0));
        signals.set(Signal::AdrTopicMargin, self.topic_margin.unwrap_or(0.0));
        signals.set(Signal::AdrTopicCoverage, self.topic_coverage);
        signals.set(Signal::AdrRareWords, self.rare_words);
        if self.step_margin.is_none() {
            signals.set(Signal::BareAdr, true);
            signals.set(Signal::BareAdrCoverage, self.topic_coverage);
        }
        signals
    }
}

/// Whether a text names this file, and a folder above it. A folder is written with a slash.
fn names(text: &str, path: &str) -> (bool, bool) {
    let path = format!("/{path}");
    let words = text.split(|c: char| c.is_whitespace() || "`'\"()[],;:".contains(c));
    let written = words.map(|word| word.trim_end_matches(['.', '*', '!', '?']).trim_start_matches("./"));
    let written = written.filter(|word| word.len() > 2 && word.contains(['/', '.']));
    written.map(|word| format!("/{}", word.trim_matches('/'))).fold((false, false), |(file, folder), word| {
        (file || path.ends_with(&word), folder || path.contains(&format!("{word}/")))
    })
}

/// How much a read of these lines is about any one thing in them.
pub(super) fn focus(read: Lines) -> f32 {
    let [short, long] = READ_LINES;
    ((long / (read.last.saturating_sub(read.first) + 1) as f32).ln() / (long / short).ln()).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::{super::chance::BAR, *};

    fn is_sent(evidence: Evidence) -> bool {
        asked(&evidence).chance() >= BAR
    }

    #[test]
    fn what_passes_among_a_few_notes_is_chance_among_many() {
        let among = |among| is_sent(Evidence { cosine: Some(0.45), among, ..Evidence::default() });
        assert_eq!([1, 20, 1000, 100_000].map(among), [true, true, false, false]);
    }

    #[test]
    fn words_support_meaning_and_never_replace_it() {
        let worded =
            |cosine| Evidence { cosine, coverage: 0.6, words: 3, rare_words: 3, among: 1000, ..Evidence::default() };
        assert_eq!([Some(0.5), Some(0.15), None].map(|cosine| is_sent(worded(cosine))), [true, false, true]);
        assert!(!is_sent(Evidence { rare_words: 1, coverage: 0.3, ..worded(None) }));
    }

    #[test]
    fn a_prompt_that_names_the_anchor_is_enough() {
        for cosine in [None, Some(0.0)] {
            assert!(is_sent(Evidence { cosine, anchor_named: true, among: 10_000, ..Evidence::default() }));
        }
    }

    #[test]
    fn an_anchor_on_the_edited_code_is_enough_and_one_elsewhere_counts_against() {
        let with = |signal, likeness: Likeness| {
            let mut signals = likeness.of_note(200, 70);
            signals.set(signal, true);
            signals.chance() >= BAR
        };
        let unfound =
            Likeness { step_margin: Some(UNFOUND_MARGIN), topic_margin: Some(UNFOUND_MARGIN), ..Likeness::default() };
        let alike = Likeness { step_margin: Some(0.15), rare_words: 0.6, ..Likeness::default() };
        assert!(with(Signal::EditedCode, unfound) && !with(Signal::EditedFile, unfound));
        assert!(with(Signal::Step, alike) && !with(Signal::Elsewhere, alike));
    }

    #[test]
    fn a_path_is_named_by_whole_parts() {
        let at = |text| names(text, "web/env/data.js");
        assert_eq!(["Never edit `env/data.js`.", "data.js is made"].map(at), [(true, false); 2]);
        assert_eq!(["All under env/ is made.", "See ./web/env/*"].map(at), [(false, true); 2]);
        assert_eq!(["The env and metadata.js", "eb/ or a/data.js"].map(at), [(false, false); 2]);
    }

    #[test]
    fn a_read_loses_its_focus_with_its_length() {
        assert_eq!([20, 50, 400, 2000].map(|last| focus(Lines { first: 1, last })), [1.0, 1.0, 0.0, 0.0]);
    }
}
