//! The folders directly below Shared, Chats and each project.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Folder {
    Memories,
    Contexts,
    Learning,
    Code,
    Skills,
    Instructions,
    Resources,
    Library,
    History,
    Sessions,
    Commits,
    Recall,
}

impl Folder {
    /// In the order that listings show them.
    pub const ALL: [Self; 12] = [
        Self::Memories,
        Self::Contexts,
        Self::Learning,
        Self::Code,
        Self::Skills,
        Self::Instructions,
        Self::Resources,
        Self::Library,
        Self::History,
        Self::Sessions,
        Self::Commits,
        Self::Recall,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|folder| folder.to_string() == name)
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
