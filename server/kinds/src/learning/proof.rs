//! What running a lesson's cases showed, and the rule for accepting it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_model::{Actor, details::Trials};

pub use tacit_model::details::Passes;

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

    pub fn counts(&self) -> Trials {
        let total = |arm: fn(&CaseResult) -> Passes| {
            let add = |sum: Passes, next: Passes| Passes {
                passed: sum.passed.saturating_add(next.passed),
                runs: sum.runs.saturating_add(next.runs),
            };
            self.results.iter().map(arm).fold(Passes::default(), add)
        };
        Trials {
            with: total(|result| result.with),
            without: total(|result| result.without),
            cases: self.results.len(),
            model: self.model.clone(),
        }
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
