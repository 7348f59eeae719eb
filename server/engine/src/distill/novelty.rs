//! Keeps a session commit from proposing what is already kept, was recalled, waits, or was dismissed.

use std::collections::BTreeSet;

use tacit_kinds::{
    memory::{Claim, Wording},
    proposals::Change,
};
use tacit_knowledge::meaning;
use tacit_model::Id;
use tacit_project::Call;
use tacit_text::{is_english, key_words};

use crate::Engine;

/// A text that takes this share of its words from another, and adds to them or reorders them, is a variant of it.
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
                others.iter().any(|text| ours.is_subset(&words(text)))
                    || is_paraphrase(engine, call, &new.text, &others)
            }
        }
    }
}

/// Only English negations are known, so in another language nothing but the same sentences agree.
fn agrees(new: &str, known: &str) -> bool {
    if !(is_english(new) && is_english(known)) {
        return Wording::of(known).holds(&Wording::of(new));
    }
    Claim::of(new).agrees_with(&Claim::of(known)) && !is_variant(new, known)
}

/// Whether it is `known` with something else in one place, which the model barely sees. A synonym passes for that too,
/// since a person can dismiss a repeat, and never hears of what was dropped.
fn is_variant(new: &str, known: &str) -> bool {
    let (ours, theirs) = (key_words(new), key_words(known));
    let (shared, mut rest) = (ours.iter().filter(|word| theirs.contains(word)).count(), theirs.iter());
    let is_excerpt = ours.iter().all(|word| rest.any(|other| other == word));
    let is_recast = !is_excerpt && shared as f32 >= VARIANT_WORDS * ours.len() as f32;

    let in_order = |text: &str| -> Vec<String> {
        text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()).collect()
    };
    let (new, known) = (in_order(new), in_order(known));
    let start = new.iter().zip(&known).take_while(|(a, b)| a == b).count();
    let end = new[start..].iter().rev().zip(known[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let [added, removed] = [&new, &known].map(|all| all.len() - start - end);
    is_recast || start + end > 0 && (1..=VARIANT_STRETCH).contains(&added) && removed <= VARIANT_STRETCH
}

fn words(text: &str) -> BTreeSet<String> {
    key_words(text).into_iter().collect()
}

/// Without an embedder, words decide alone. The vectors are not cached, since no record would own them.
fn is_paraphrase(engine: &Engine, call: &Call, text: &str, others: &[&str]) -> bool {
    const COMPARED: usize = 12;
    let (ours, mut others) = (words(text), others.to_vec());
    others.sort_by_cached_key(|other| std::cmp::Reverse(ours.intersection(&words(other)).count()));
    let Ok(embedder) = meaning::embedder(engine, &call.afresh()) else { return false };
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
            ("The billing service calls the API gateway.", "The API gateway calls the billing service.", false),
            ("Use pnpm in the frontend and the backend.", "Use pnpm in the frontend.", false),
            ("Retries are enabled only for webhooks.", "Retries are enabled for webhooks.", false),
            ("支付失败要重试", "支付失败不要重试", false),
            ("Платежи нужно повторять.", "Платежи не нужно повторять.", false),
            ("索引每晚重建", "搜索很慢。索引每晚重建。", true),
            ("Amounts are cents.", "Invoice amounts are whole cents, since floats drift.", true),
            ("Money is kept as an integer.", "Invoice amounts are whole cents.", true),
        ] {
            assert_eq!(agrees(new, known), is_same, "{new}");
        }
    }
}
