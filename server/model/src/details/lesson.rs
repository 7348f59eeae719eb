//! A lesson's kind, its stage and how its cases went.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LessonKind {
    #[default]
    Knowledge,
    Procedure,
    Experience,
    Skill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// Its cases have not been run as they are now.
    Untested,
    /// They were run, and did not show that it helps.
    Unproven,
    /// It can be accepted.
    Proven,
    Accepted,
    Rejected,
    Replaced,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Untested => "untested",
            Self::Unproven => "unproven",
            Self::Proven => "proven",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Replaced => "replaced",
        }
    }

    pub fn is_closed(self) -> bool {
        matches!(self, Self::Rejected | Self::Replaced)
    }
}

impl fmt::Display for LessonKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How many of a case's runs passed, written `2/3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Passes {
    pub passed: u32,
    pub runs: u32,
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

/// The runs of all of a lesson's cases.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trials {
    pub with: Passes,
    pub without: Passes,
    pub cases: usize,
    pub model: String,
}

/// "6/6 runs passed with it and 3/6 without, over 2 cases on openai/llama3.2".
impl fmt::Display for Trials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { with, without, cases, model } = self;
        write!(f, "{with} runs passed with it and {without} without, over {} on {model}", counted(*cases, "case"))
    }
}
