//! Keeps a session commit from proposing what is already kept, was recalled, waits, or was dismissed.

use std::collections::BTreeSet;

use tacit_model::Id;
use tacit_text::key_words;

use crate::{Call, Engine, memory::Claim, proposals::Change};

/// A text with this share of its words in another adds nothing to it.
const SAME_WORDS: f32 = 0.8;
/// A text that keeps this share of another's words and exchanges the rest is a variant of it, not a paraphrase.
const VARIANT_WORDS: f32 = 0.6;
/// The longest stretch in which two variants differ, as in "tabs over spaces" and "spaces over tabs".
const VARIANT_STRETCH: usize = 3;
/// Two texts this close say the same in other words.
const SAME_COSINE: f32 = 0.85;

/// What has been said before.
#[derive(Default)]
pub(super) struct Known {
    /// Each with the record that it would correct, if it is a correction.
    texts: Vec<(Option<Id>, String)>,
    retired: Vec<Id>,
}

impl Known {
    pub fn add_text(&mut self, text: &str) {
        self.texts.push((None, text.to_owned()));
    }

    pub fn add(&mut self, change: &Change) {
        match change {
            Change::Add(new) => self.add_text(&new.text),
            Change::Correct { target, edit } => {
                self.texts.extend(edit.text.clone().map(|text| (Some(target.id.clone()), text)))
            }
            Change::Retire { target } => self.retired.push(target.id.clone()),
        }
    }

    pub fn has(&self, engine: &Engine, call: &Call, change: &Change) -> bool {
        let said = |of: Option<&Id>| {
            self.texts
                .iter()
                .filter(|(target, _)| target.as_ref() == of)
                .map(|(_, text)| text.as_str())
                .collect::<Vec<_>>()
        };
        match change {
            Change::Retire { target } => self.retired.contains(&target.id),
            // One changed number makes another correction, so only the same words count.
            Change::Correct { target, edit } => {
                let ours = edit.text.as_deref().unwrap_or_default();
                let mut known = said(Some(&target.id)).into_iter().chain([target.text.as_str()]);
                known.any(|text| words(text) == words(ours) && agrees(ours, text))
            }
            Change::Add(new) => {
                let (ours, mut others) = (words(&new.text), said(None));
                others.retain(|other| agrees(&new.text, other));
                let shared = |text: &&str| ours.intersection(&words(text)).count() as f32;
                others.iter().any(|text| shared(text) >= SAME_WORDS * ours.len() as f32)
                    || is_paraphrase(engine, call, &new.text, &others)
            }
        }
    }
}

fn agrees(new: &str, known: &str) -> bool {
    Claim::of(new).agrees_with(&Claim::of(known)) && !is_variant(new, known)
}

/// Whether it is `known` with something else in one place, which the model barely sees. A synonym passes for that too,
/// since a person can dismiss a repeat, and never hears of what was dropped.
fn is_variant(new: &str, known: &str) -> bool {
    let (ours, theirs) = (words(new), words(known));
    let is_exchanged = !ours.is_subset(&theirs)
        && !theirs.is_subset(&ours)
        && ours.intersection(&theirs).count() as f32 >= VARIANT_WORDS * ours.len() as f32;

    let in_order = |text: &str| -> Vec<String> {
        text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()).collect()
    };
    let (new, known) = (in_order(new), in_order(known));
    let start = new.iter().zip(&known).take_while(|(a, b)| a == b).count();
    let end = new[start..].iter().rev().zip(known[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let differs_briefly = |all: &[String]| (1..=VARIANT_STRETCH).contains(&(all.len() - start - end));
    is_exchanged || start + end > 0 && differs_briefly(&new) && differs_briefly(&known)
}

fn words(text: &str) -> BTreeSet<String> {
    key_words(text).into_iter().collect()
}

/// Without an embedder, words decide alone. The vectors are not cached, since no record would own them.
fn is_paraphrase(engine: &Engine, call: &Call, text: &str, others: &[&str]) -> bool {
    const COMPARED: usize = 12;
    let (ours, mut others) = (words(text), others.to_vec());
    others.sort_by_cached_key(|other| std::cmp::Reverse(ours.intersection(&words(other)).count()));
    let Ok(embedder) = engine.embedder(&Call::new(call.viewer.clone())) else { return false };
    let Ok(vector) = embedder.embed(text) else { return false };
    let cosine = |other: Vec<f32>| vector.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
    others
        .iter()
        .take(COMPARED)
        .filter_map(|other| embedder.embed(other).ok())
        .any(|other| cosine(other) >= SAME_COSINE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_exchanged_word_makes_another_note() {
        for (new, known, is_same) in [
            ("Use yarn to install in the frontend.", "Use pnpm to install packages in the frontend folder.", false),
            ("Run the migrations before the deploy.", "Run the migrations after the deploy.", false),
            ("We prefer MySQL over Postgres.", "We prefer Postgres over MySQL.", false),
            ("Amounts are cents.", "Invoice amounts are whole cents, since floats drift.", true),
            ("Money is kept as an integer.", "Invoice amounts are whole cents.", true),
        ] {
            assert_eq!(agrees(new, known), is_same, "{new}");
        }
    }
}
