//! One row of the context tree.

use serde::Serialize;
use tacit_model::{Address, Revision};
use ts_rs::TS;

use super::form::Button;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Node {
    pub address: Address,
    pub revision: Revision,
    pub title: String,
    /// A few dim words after the title: a count, a path or a date.
    pub description: String,
    /// The abstract, or the passage that a search matched.
    pub summary: String,
    /// A codicon's name.
    pub icon: String,
    /// Most urgent first.
    pub badges: Vec<Badge>,
    pub expandable: bool,
    /// Whether it is a project that the editor has open.
    pub current: bool,
    /// The ids of the actions that apply to it.
    pub actions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Badge {
    /// One character, for the edge of a row.
    pub mark: String,
    /// A word or two, such as "Pinned".
    pub label: String,
    pub tone: Tone,
}

impl Badge {
    pub fn new(mark: char, label: &str, tone: Tone) -> Self {
        Self { mark: mark.to_string(), label: label.to_owned(), tone }
    }
}

/// What a colour means. The editor's theme picks the colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    #[default]
    Plain,
    Muted,
    Info,
    Good,
    Warning,
    Bad,
}

/// One page of a folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Children {
    pub nodes: Vec<Node>,
    /// Asks for the next page.
    pub cursor: Option<String>,
    /// Set when the folder holds nothing.
    pub empty: Option<Empty>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Empty {
    /// What belongs in the folder.
    pub text: String,
    /// The action that fills it.
    pub button: Option<Button>,
}
