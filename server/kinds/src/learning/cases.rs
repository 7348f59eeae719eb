//! A lesson's test cases: what they may hold, and when they would prove little.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use tacit_model::{Code, Error, RelPath, Result};

const MOST_BYTES: usize = 96 * 1024;

/// Each case costs at least six model calls.
const MOST_CASES: usize = 32;

/// An expected text this short turns up by chance.
const SHORTEST_TELLING: usize = 3;

/// Agents read their settings, hooks and rules from hidden names, so only these harmless ones are let through.
const HARMLESS_HIDDEN: [&str; 3] = [".gitignore", ".gitattributes", ".editorconfig"];

const AGENT_FILES: [&str; 8] = [
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    "qwen.md",
    "opencode.json",
    "opencode.jsonc",
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    pub prompt: String,
    /// Files by their path in the run's folder.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fixtures: BTreeMap<RelPath, String>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The same lesson in another situation.
    Transfer,
    /// Something that worked before and must go on working.
    Regression,
    /// Where the lesson must not apply.
    Boundary,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// In any letter case.
    AnswerContains(String),
    AnswerExcludes(String),
    /// Byte for byte.
    FileEquals {
        path: RelPath,
        text: String,
    },
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Transfer => "transfer",
            Self::Regression => "regression",
            Self::Boundary => "boundary",
        }
    }
}

impl std::fmt::Display for Check {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::AnswerContains(text) => write!(f, "the answer contains {text:?}"),
            Self::AnswerExcludes(text) => write!(f, "the answer excludes {text:?}"),
            Self::FileEquals { path, text } => write!(f, "{path} is exactly {:?}", tacit_text::clip(text, 120)),
        }
    }
}

impl Case {
    pub(super) fn uses_files(&self) -> bool {
        !self.fixtures.is_empty() || self.checks.iter().any(|check| matches!(check, Check::FileEquals { .. }))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let expected = self.checks.iter().map(|check| match check {
            Check::AnswerContains(text) | Check::AnswerExcludes(text) | Check::FileEquals { text, .. } => text,
        });
        [&self.name, &self.prompt].into_iter().chain(self.fixtures.values()).chain(expected).map(String::as_str)
    }
}

/// A JSON list of cases, or an object that has one under `cases`.
pub fn read_cases(json: &str) -> Result<Vec<Case>> {
    #[derive(Deserialize)]
    struct Suite {
        cases: Vec<Case>,
    }
    let json = unfenced(json);
    let cases = if json.trim_start().starts_with('[') {
        serde_json::from_str(json)
    } else {
        serde_json::from_str(json).map(|suite: Suite| suite.cases)
    };
    cases.map_err(|cause| malformed("the cases", &cause))
}

/// Proposals are often copied from a chat, with the fence around them. Lines keep their numbers.
pub(super) fn unfenced(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.map_or(text, |inside| inside.trim_start_matches(char::is_alphabetic))
}

pub(super) fn malformed(what: &str, cause: &serde_json::Error) -> Error {
    let hint = r#"A case is {"name": ..., "prompt": ..., "checks": [{"answer_contains": ...}]}. docs/learning.md has the rest."#;
    Error::new(Code::Malformed, format!("{what} cannot be read: {cause}"), hint)
}

pub(super) fn check(cases: &[Case]) -> Result<()> {
    let paths = |case: &Case| case.fixtures.keys().map(|path| path.as_str().len()).sum::<usize>();
    let bytes: usize = cases.iter().map(|case| case.texts().map(str::len).sum::<usize>() + paths(case)).sum();
    if bytes > MOST_BYTES || cases.len() > MOST_CASES {
        let message = format!("a lesson has {MOST_CASES} cases and 96 KiB of cases and fixtures at most");
        return Err(Error::new(Code::TooLarge, message, "Cut each fixture down to what its case needs."));
    }
    if cases.is_empty() {
        return Err(Error::invalid(
            "a lesson needs a case",
            "Add a prompt that goes wrong without the advice, with a check.",
        ));
    }
    let mut names = HashSet::new();
    for case in cases {
        let refuse = |fault: &str, hint| Err(Error::invalid(format!("the case {:?} {fault}", case.name), hint));
        if case.name.trim().is_empty() || !names.insert(case.name.trim()) {
            return refuse("has no name of its own", "Give each case a different name.");
        }
        let is_blank = |check: &Check| match check {
            Check::AnswerContains(text) | Check::AnswerExcludes(text) => text.trim().is_empty(),
            Check::FileEquals { path, .. } => path.is_empty(),
        };
        if case.prompt.trim().is_empty() || case.checks.is_empty() || case.checks.iter().any(is_blank) {
            return refuse(
                "needs a prompt and checks that are not blank",
                "Say what is asked, and what a right answer holds.",
            );
        }
        if let Some(path) = case.fixtures.keys().find(|path| configures_agents(path)) {
            return refuse(
                &format!("has the fixture {path}, which could configure an agent"),
                "Use an ordinary file name.",
            );
        }
        let is_folder = |path: &&RelPath| {
            path.is_empty() || case.fixtures.keys().any(|other| other != *path && other.is_within(path))
        };
        if let Some(path) = case.fixtures.keys().find(is_folder) {
            return refuse(&format!("has the fixture {:?}, which is a folder", path.as_str()), "Name a file.");
        }
    }
    Ok(())
}

fn configures_agents(path: &RelPath) -> bool {
    // Windows drops dots and spaces from the end of a name.
    let mut parts = path.parts().map(|part| part.trim_end_matches(['.', ' ']).to_lowercase());
    parts.any(|part| {
        (part.starts_with('.') && !HARMLESS_HIDDEN.contains(&part.as_str())) || AGENT_FILES.contains(&part.as_str())
    })
}

pub(super) fn weaknesses(cases: &[Case]) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut prompts = HashSet::new();
    for case in cases {
        let mut warn = |fault: String| warnings.push(format!("The case {:?} {fault}.", case.name));
        let guards = matches!(case.role, Some(Role::Regression | Role::Boundary));
        for check in &case.checks {
            match check {
                Check::AnswerContains(text) if case.prompt.to_lowercase().contains(&text.to_lowercase()) => {
                    warn(format!("gives its answer away: its prompt already holds {text:?}"));
                }
                Check::AnswerContains(text) if text.trim().chars().count() < SHORTEST_TELLING => {
                    warn(format!("expects {text:?}, which an answer may hold by chance"));
                }
                Check::FileEquals { path, text } if case.fixtures.get(path) == Some(text) && !guards => {
                    warn(format!("passes if nothing is done to {path}"));
                }
                _ => {}
            }
        }
        if case.checks.iter().all(|check| matches!(check, Check::AnswerExcludes(_))) && !guards {
            warn("only excludes, so an answer that says nothing passes".to_owned());
        }
        if !prompts.insert((&case.prompt, &case.fixtures)) {
            warn("repeats an earlier case's prompt".to_owned());
        }
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_fixture(path: &str) -> Result<()> {
        let json = serde_json::json!([{"name": "a", "prompt": "p", "fixtures": {path: "x"}, "checks": [{"answer_contains": "yes"}]}]);
        check(&read_cases(&json.to_string())?)
    }

    #[test]
    fn a_fixture_neither_leaves_its_folder_nor_configures_an_agent() {
        for path in [
            "../a",
            "/etc/a",
            ".claude/settings.json",
            "sub/Agents.MD",
            "CLAUDE.md.",
            ".mcp.json",
            "a\\.git\\config",
            ".",
        ] {
            assert!(with_fixture(path).is_err(), "{path}");
        }
        assert_eq!([with_fixture("src/a.rs"), with_fixture(".gitignore")], [Ok(()), Ok(())]);
    }

    #[test]
    fn weak_cases_are_named() {
        let cases = r#"{"cases": [
            {"name": "told", "prompt": "Is it Zebra?", "checks": [{"answer_contains": "zebra"}]},
            {"name": "mute", "prompt": "Which?", "checks": [{"answer_excludes": "npm"}]},
            {"name": "sound", "prompt": "Which tool?", "checks": [{"answer_contains": "pnpm"}]}]}"#;
        let warnings = weaknesses(&read_cases(cases).unwrap());
        assert!(
            warnings.len() == 2
                && warnings[0].contains("gives its answer away")
                && warnings[1].contains("only excludes")
        );
    }
}
