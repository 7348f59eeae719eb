//! Why an answer from git is short or missing.

use std::fmt;

use serde::{Deserialize, Serialize};
use tacit_text::{clip, one_line, secrets::redact};

/// Room for git's reason and its own advice.
const REASON_CHARS: usize = 600;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gap {
    /// With git's reason.
    Failed(String),
    /// Git failed in a partial clone, for this reason.
    Partial(String),
    OutOfTime,
    Shallow,
    /// Records, ADRs or instructions are among the files that a sparse checkout leaves out.
    Sparse,
}

impl Gap {
    /// `said` is what git wrote to its standard error.
    pub fn failed(subcommand: &str, said: &str) -> Self {
        let lines = said.lines().filter(|line| !line.starts_with("hint:") && !line.starts_with("warning:"));
        let reason = one_line(&lines.map(|line| line.trim_start_matches("fatal: ")).collect::<Vec<_>>().join(" "));
        Self::Failed(match reason.is_empty() {
            true => format!("git {subcommand} gave no reason"),
            false => clip(&redact(&reason), REASON_CHARS),
        })
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed(reason) => write!(f, "Git failed, so history is missing: {reason}"),
            Self::Partial(reason) => write!(
                f,
                "This clone is partial, so history is missing ({reason}). `git fetch --refetch --no-filter` brings it."
            ),
            Self::OutOfTime => f.write_str("Git ran out of time, so older commits may be missing."),
            Self::Shallow => f.write_str("This clone is shallow. `git fetch --unshallow` brings the older history."),
            Self::Sparse => f.write_str(
                "This checkout is sparse, and the notes, ADRs or instructions that it leaves out are not read. \
                 `git sparse-checkout add FOLDER` brings them.",
            ),
        }
    }
}
