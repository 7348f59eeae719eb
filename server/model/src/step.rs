//! What one tool call of an agent reads, writes or runs, whichever agent it is.

use serde::{Deserialize, Serialize};

use crate::Lines;

/// Paths are as the agent gave them: absolute, or from the folder that it works in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub reads: Vec<FileRead>,
    pub edits: Vec<FileEdit>,
    pub command: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileRead {
    pub path: String,
    /// None for the whole file.
    pub lines: Option<Lines>,
}

/// Puts `new` in the place of `old`. With no `old`, `new` is the whole file; with neither, only the path is known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileEdit {
    pub path: String,
    #[serde(default)]
    pub old: String,
    #[serde(default)]
    pub new: String,
}

impl Step {
    pub fn is_empty(&self) -> bool {
        self.reads.is_empty() && self.edits.is_empty() && self.command.is_none()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.edits.iter().map(|edit| edit.path.as_str()).chain(self.reads.iter().map(|read| read.path.as_str()))
    }
}
