//! What every command and method returns for one thing in the tree.

use std::{fmt, ops::Not};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Address, Anchor, AuthorKind, Details, Id, RelPath, Revision, Scope, Source, State, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum ReviewState {
    Unreviewed,
    Reviewed,
    Disputed,
}

impl fmt::Display for ReviewState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Scripts depend on these field names: add, never rename.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Item {
    pub address: Address,
    pub id: Id,
    /// A kind of memory, `folder`, `code`, `git-commit` and so on.
    pub kind: String,
    pub title: String,
    #[serde(rename = "abstract")]
    pub summary: String,
    pub revision: Revision,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snippet: Option<String>,
    /// Where in the item the snippet is, such as "page 3".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// How many items a folder holds, where that is cheap to know.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author_kind: Option<AuthorKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<ReviewState>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reviewers: Vec<String>,
    #[serde(skip_serializing_if = "Not::not")]
    pub pinned: bool,
    /// Why it may be out of date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    #[serde(skip_serializing_if = "Details::is_empty", serialize_with = "Details::serialize_rows")]
    pub details: Details,
}

impl Item {
    pub const FOLDER: &str = "folder";

    pub fn new(address: Address, id: Id, kind: &str, title: &str) -> Self {
        Self {
            address,
            id,
            kind: kind.to_owned(),
            title: title.to_owned(),
            summary: String::new(),
            revision: Revision::default(),
            status: None,
            state: None,
            path: None,
            line: None,
            symbol: None,
            score: None,
            snippet: None,
            location: None,
            count: None,
            scope: None,
            author: None,
            author_kind: None,
            updated: None,
            review: None,
            reviewers: Vec::new(),
            pinned: false,
            stale: None,
            tags: Vec::new(),
            anchors: Vec::new(),
            sources: Vec::new(),
            details: Details::default(),
        }
    }

    pub fn folder(address: Address, title: &str, summary: &str) -> Self {
        let id = Id::derived(&address.to_string());
        Self {
            summary: summary.to_owned(),
            revision: Revision::of(summary),
            ..Self::new(address, id, Self::FOLDER, title)
        }
    }

    pub fn is_folder(&self) -> bool {
        self.kind == Self::FOLDER
    }

    /// Who wrote it, when, and whether anyone checked it: "by ana (person), 2026-03-01, unreviewed".
    pub fn byline(&self) -> String {
        let author = self.author_kind.map(|kind| match &self.author {
            Some(name) => format!("by {name} ({kind})"),
            None => "author unknown".to_owned(),
        });
        let review = self.review.map(|review| match review {
            ReviewState::Reviewed => format!("reviewed by {}", self.reviewers.join(", ")),
            other => other.to_string(),
        });
        let date = self.updated.map(|at| at.strftime("%Y-%m-%d").to_string());
        [author, date, review].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// Something wrong with a file, for `check` and editors to show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// Relative to the checkout for a file in it, else absolute.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub message: String,
    pub hint: String,
}
