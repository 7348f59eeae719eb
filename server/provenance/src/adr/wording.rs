//! How well each ADR, taken whole, has some words. A passage shows only a corner of a long decision.

use serde::{Deserialize, Serialize};
use tacit_text::for_each_word;

/// BM25's usual constants: how soon repeats stop counting, and how much length counts against.
const SATURATION: f32 = 1.2;
const LENGTH_SHARE: f32 = 0.75;
const COUNT: u32 = 0xff;

/// A text's words, each as three bytes of its hash and one of its count, in order. Hooks read hundreds of these.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Wording {
    counted: Vec<u32>,
    length: u32,
}

/// FNV-1a, which every build computes alike.
fn hash(word: &str) -> u32 {
    word.bytes().fold(0x811c_9dc5_u32, |sum, byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193)) & !COUNT
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let mut hashes = Vec::new();
        for_each_word(text, |word| hashes.push(hash(word)));
        hashes.sort_unstable();
        let counted = hashes.chunk_by(u32::eq).map(|same| same[0] | (same.len() as u32).min(COUNT));
        Self { counted: counted.collect(), length: hashes.len() as u32 }
    }

    fn count(&self, hash: u32) -> f32 {
        self.counted.binary_search_by_key(&hash, |it| it & !COUNT).map_or(0, |at| self.counted[at] & COUNT) as f32
    }
}

/// For each text, its BM25 as a share of the most that these words could give.
pub(super) fn shares(texts: &[&Wording], words: &[String]) -> Vec<f32> {
    let all = texts.len() as f32;
    let mean_length = (texts.iter().map(|text| text.length as f32).sum::<f32>() / all).max(1.0);
    // From 1, so that one word is not all.
    let (mut sums, mut most) = (vec![0.0; texts.len()], 1.0);
    for word in words.iter().map(|word| hash(word)) {
        let counts: Vec<f32> = texts.iter().map(|text| text.count(word)).collect();
        let holding = counts.iter().filter(|count| **count > 0.0).count() as f32;
        let rarity = ((all - holding + 0.5) / (holding + 0.5)).ln_1p();
        most += if holding > 0.0 { rarity } else { 0.0 };
        for ((sum, count), text) in sums.iter_mut().zip(counts).zip(texts) {
            let length = 1.0 - LENGTH_SHARE + LENGTH_SHARE * text.length as f32 / mean_length;
            *sum += rarity * count / (count + SATURATION * length);
        }
    }
    sums.into_iter().map(|sum| sum / most).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_that_dwells_on_the_words_beats_one_that_mentions_them() {
        let texts = ["Queues retry. A queue is drained; retries stop.", "Queues are named for owners here.", "Cents."];
        let texts = texts.map(Wording::of);
        let found = shares(&texts.each_ref(), &tacit_text::key_words("retry the queue"));
        assert!(found[0] < 1.0 && found[0] > 3.0 * found[1] && found[1] > 0.0 && found[2] == 0.0, "{found:?}");
    }
}
