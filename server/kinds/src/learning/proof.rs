//! What running a lesson's cases showed, and the rule for accepting it.

use std::{fmt, str::FromStr};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_model::Actor;

/// How many of a case's runs passed, written `2/3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Passes {
    pub passed: u32,
    pub runs: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaseResult {
    pub case: String,
    pub without: Passes,
    pub with: Passes,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    /// Digests the advice and the cases that were run. Any edit of them voids the proof.
    pub of: String,
    /// The same for the words that are shown with them, such as the title. The first release's proofs have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shown: Option<String>,
    pub model: String,
    pub by: Actor,
    pub at: Option<Timestamp>,
    pub results: Vec<CaseResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Every case passes all its runs with the lesson, and at least one fails most runs without it.
    Helps,
    NotNeeded,
    /// Some case passes less often with it than without.
    Harms,
    /// Some case fails with it, and no less often without.
    Fails,
}

impl Proof {
    pub fn verdict(&self) -> Verdict {
        let any = |holds: fn(&CaseResult) -> bool| self.results.iter().any(holds);
        match () {
            () if any(|result| result.with.passed < result.without.passed) => Verdict::Harms,
            () if any(|result| result.with.passed < result.with.runs || result.with.runs == 0) => Verdict::Fails,
            () if any(|result| result.without.passed.saturating_mul(2) < result.without.runs) => Verdict::Helps,
            () => Verdict::NotNeeded,
        }
    }

    /// "6/6 runs passed with it and 3/6 without, over 2 cases on openai/llama3.2".
    pub fn counts(&self) -> String {
        let total = |arm: fn(&CaseResult) -> Passes| {
            let add = |sum: Passes, next: Passes| Passes {
                passed: sum.passed.saturating_add(next.passed),
                runs: sum.runs.saturating_add(next.runs),
            };
            self.results.iter().map(arm).fold(Passes::default(), add)
        };
        let cases = if self.results.len() == 1 { "1 case".to_owned() } else { format!("{} cases", self.results.len()) };
        format!(
            "{} runs passed with it and {} without, over {cases} on {}",
            total(|result| result.with),
            total(|result| result.without),
            self.model
        )
    }
}

impl Verdict {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Helps => "it helps",
            Self::NotNeeded => "it is not needed: no case fails most runs without it",
            Self::Harms => "it harms: a case passes less often with it",
            Self::Fails => "it is not enough: a case fails with it too",
        }
    }
}

impl fmt::Display for Passes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}/{}", self.passed, self.runs))
    }
}

impl From<Passes> for String {
    fn from(passes: Passes) -> Self {
        passes.to_string()
    }
}

impl TryFrom<String> for Passes {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(passed, runs)| Some((u32::from_str(passed).ok()?, u32::from_str(runs).ok()?)));
        numbers
            .filter(|(passed, runs)| passed <= runs)
            .map(|(passed, runs)| Self { passed, runs })
            .ok_or(format!("{text:?} is not such as 2/3"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(counts: &[(u32, u32)]) -> Verdict {
        let passes = |passed| Passes { passed, runs: 3 };
        let results = counts.iter().map(|(without, with)| CaseResult {
            case: String::new(),
            without: passes(*without),
            with: passes(*with),
        });
        Proof {
            of: String::new(),
            shown: None,
            model: String::new(),
            by: Actor::Unknown,
            at: None,
            results: results.collect(),
        }
        .verdict()
    }

    #[test]
    fn only_all_runs_with_and_few_without_prove_a_lesson() {
        assert_eq!(verdict(&[(1, 3), (3, 3)]), Verdict::Helps);
        assert_eq!(verdict(&[(2, 3), (3, 3)]), Verdict::NotNeeded);
        assert_eq!(verdict(&[(0, 2)]), Verdict::Fails);
        assert_eq!(verdict(&[(0, 3), (3, 2)]), Verdict::Harms);
        assert_eq!(verdict(&[]), Verdict::NotNeeded);
    }
}
