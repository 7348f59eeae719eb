//! Measures in words what two texts have in common, also where no space shows where a word ends.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::{
    language::{Writing, clinging_grammar, is_other_latin, letters_a_word},
    words::{is_stop_word, is_unspaced, token_words, tokens},
};

/// A word counts this much against a text that has nothing in its script, and so could not have held it.
const OTHER_SCRIPT: f32 = 0.3;

/// What a text holds of a query. Grammar counts for nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overlap {
    /// The words that it holds, each weighted by its rarity.
    pub held: f32,
    /// Those that it lacks, weighted alike.
    pub lacking: f32,
    /// The most words that it holds in a row, however common they are.
    pub phrase: f32,
    /// Whether that row is all of the query.
    pub is_verbatim: bool,
}

/// A word, or one letter of a script without spaces.
struct Unit {
    key: String,
    writing: Writing,
    /// How much of a word it is.
    size: f32,
    /// How many units must match in a row before it is more than chance.
    least_row: usize,
}

fn units(text: &str) -> Vec<Unit> {
    let (mut units, is_foreign) = (Vec::new(), is_other_latin(text));
    for token in tokens(text) {
        let letters: Vec<char> = token.nfkc().collect();
        for run in letters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            if is_unspaced(run[0]) {
                units.extend(run.iter().zip(clinging_grammar(run)).map(|(letter, is_grammar)| {
                    let letters = letters_a_word(*letter).unwrap_or(1);
                    let size = if is_grammar { 0.0 } else { 1.0 / letters as f32 };
                    Unit {
                        key: letter.to_string(),
                        writing: Writing::of(*letter),
                        size,
                        least_row: (letters - 1).max(2),
                    }
                }));
            } else {
                let word = String::from_iter(run);
                let size = if is_stop_word(&word, is_foreign) { 0.0 } else { 1.0 };
                let key = token_words(&word).into_iter().next();
                units.extend(key.map(|key| Unit { key, writing: Writing::of(run[0]), size, least_row: 1 }));
            }
        }
    }
    units
}

/// About how many words a text has beside its grammar.
pub fn word_count(text: &str) -> f32 {
    units(text).iter().map(|unit| unit.size).sum()
}

impl Overlap {
    /// `rarity` gives from 0 to 1 for what `words` makes of the query.
    pub fn of(query: &str, text: &str, rarity: impl Fn(&str) -> f32) -> Self {
        let (asked, known) = (units(query), units(text));
        let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
        known.iter().enumerate().for_each(|(place, unit)| places.entry(&unit.key).or_default().push(place));
        let (mut overlap, mut is_held) = (Self::default(), vec![false; asked.len()]);
        // For each place in the text, the length of the common row that ends there and at the query's current unit.
        let mut rows: HashMap<usize, usize> = HashMap::new();
        for (at, unit) in asked.iter().enumerate() {
            let longer = |place: &usize| (*place, rows.get(&place.wrapping_sub(1)).map_or(1, |row| row + 1));
            rows = places.get(unit.key.as_str()).into_iter().flatten().map(longer).collect();
            if let Some(&row) = rows.values().max().filter(|row| **row >= unit.least_row) {
                is_held[at + 1 - row..=at].fill(true);
                overlap.phrase = overlap.phrase.max(asked[at + 1 - row..=at].iter().map(|unit| unit.size).sum());
                overlap.is_verbatim = row == asked.len();
            }
            overlap.is_verbatim &= at + 1 == asked.len();
        }

        let (scripts, mut counted) = (known.iter().map(|unit| unit.writing).collect::<HashSet<_>>(), HashSet::new());
        let is_japanese = |writing| matches!(writing, Writing::Han | Writing::Kana);
        let could_hold =
            |writing| scripts.iter().any(|own| *own == writing || is_japanese(*own) && is_japanese(writing));
        for (at, unit) in asked.iter().enumerate().filter(|(_, unit)| unit.size > 0.0) {
            let pair = |first: usize| Some(format!("{}{}", asked.get(first)?.key, asked.get(first + 1)?.key));
            // Of a letter's two pairs, the commoner is likelier to be its word.
            let words: Vec<String> = match unit.least_row {
                1 => vec![unit.key.clone()],
                _ => [at.wrapping_sub(1), at].into_iter().filter_map(pair).collect(),
            };
            let weight = unit.size * words.iter().map(|word| rarity(word)).fold(1.0, f32::min);
            // What is said twice counts once. A letter of an alphabet says too little to tell.
            if unit.least_row <= 2 && !counted.insert((&unit.key, is_held[at])) {
                continue;
            }
            match is_held[at] {
                true => overlap.held += weight,
                false => overlap.lacking += if could_hold(unit.writing) { weight } else { OTHER_SCRIPT * weight },
            }
        }
        overlap
    }

    /// How much of the query is held, from 0 to 1.
    pub fn share(&self) -> f32 {
        self.held / (self.held + self.lacking).max(f32::MIN_POSITIVE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_counted_without_their_grammar_and_endings() {
        let counts = |query, text| {
            let overlap = Overlap::of(query, text, |_| 1.0);
            (overlap.held, overlap.lacking, overlap.is_verbatim)
        };
        assert_eq!(counts("日志要保留多久", "日志每周轮换一次并保留九十天"), (2.0, 0.0, false));
        assert_eq!(counts("每周轮换", "日志每周轮换一次并保留九十天"), (2.0, 0.0, true));
        assert_eq!(counts("日期保存", "日志每周轮换一次并保留九十天"), (0.0, 2.0, false));
        assert_eq!(counts("Когда нужна миграция базы?", "Запускайте миграции базы").0, 2.0);
        assert_eq!(counts("", "日志"), (0.0, 0.0, false));
    }
}
