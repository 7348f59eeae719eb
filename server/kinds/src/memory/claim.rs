//! Tells apart texts that read alike and say different things. The model barely sees numbers and negations.

use std::collections::BTreeSet;

use tacit_text::key_words;

const NEGATIONS: [&str; 6] = ["no", "not", "never", "cannot", "without", "avoid"];

#[derive(Default)]
pub struct Claim {
    /// With operators.
    numbers: BTreeSet<String>,
    affirmed: BTreeSet<String>,
    /// Each is the first key word after a negation.
    denied: BTreeSet<String>,
}

impl Claim {
    pub fn of(text: &str) -> Self {
        let (mut claim, mut is_negated) = (Self::default(), false);
        let is_operator = |token: &&str| token.chars().all(|c| "<>=!≤≥≠+*/%&|".contains(c));
        claim.numbers.extend(text.split_whitespace().filter(is_operator).map(str::to_owned));
        for token in text.to_lowercase().replace('’', "'").split(|c: char| !(c.is_alphanumeric() || c == '\'')) {
            if NEGATIONS.contains(&token) || token.ends_with("n't") {
                is_negated = true;
            } else if token.contains(|c: char| c.is_ascii_digit()) {
                claim.numbers.insert(token.to_owned());
            } else if let Some(word) = key_words(token).pop() {
                let side = if std::mem::take(&mut is_negated) { &mut claim.denied } else { &mut claim.affirmed };
                side.insert(word);
            }
        }
        claim
    }

    /// Whether it has no number that `other` lacks, and neither denies what the other affirms.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let denies = |a: &Self, b: &Self| a.denied.difference(&b.denied).any(|word| b.affirmed.contains(word));
        self.numbers.is_subset(&other.numbers) && !denies(self, other) && !denies(other, self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_number_or_negation_is_another_claim() {
        let known = Claim::of("The gateway times out after 30 seconds, not minutes, on port 443.");
        assert!(Claim::of("Its timeout is 30 seconds.").agrees_with(&known));
        assert!(!Claim::of("Retry if x < 5.").agrees_with(&Claim::of("Retry if x > 5.")));
        assert!(!Claim::of("The gateway times out after 60 seconds.").agrees_with(&known));
        assert!(!Claim::of("The gateway doesn’t time out after 30 seconds.").agrees_with(&known));
    }
}
