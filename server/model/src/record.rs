//! What a record file says, and how its reviews add up.

use std::{cell::OnceCell, fmt, str::FromStr};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Actor, Anchor, Digest, Error, Id, Result, Revision, State};

/// The kinds of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Fact,
    Preference,
    Decision,
    Handoff,
    Entity,
    Event,
}

impl Kind {
    pub const ALL: [Self; 6] = [Self::Fact, Self::Preference, Self::Decision, Self::Handoff, Self::Entity, Self::Event];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fact => "fact",
            Self::Preference => "preference",
            Self::Decision => "decision",
            Self::Handoff => "handoff",
            Self::Entity => "entity",
            Self::Event => "event",
        }
    }

    /// Its folder below `memories`.
    pub fn plural(self) -> &'static str {
        match self {
            Self::Fact => "facts",
            Self::Preference => "preferences",
            Self::Decision => "decisions",
            Self::Handoff => "handoffs",
            Self::Entity => "entities",
            Self::Event => "events",
        }
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let word = text.trim().to_ascii_lowercase();
        Self::ALL.into_iter().find(|kind| word == kind.plural() || word == kind.name()).ok_or_else(|| {
            Error::invalid(
                format!("{text:?} is not a kind"),
                "Use fact, preference, decision, handoff, entity or event.",
            )
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Draft,
    #[default]
    Stable,
    Deprecated,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Who did something, and when.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    pub by: Actor,
    pub at: Option<Timestamp>,
}

/// What a record was drawn from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[ts(optional_fields)]
pub struct Source {
    /// A URL, a path, an item's id or free text.
    pub resource: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The source's digest when the record was drawn from it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// The passage that the record rests on, word for word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReviewAction {
    Approve,
    Dispute,
    /// Another record takes this one's place.
    Replace,
    /// Takes back one earlier entry.
    Undo,
}

/// One line of a record's `reviews`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub action: ReviewAction,
    pub by: Actor,
    pub at: Option<Timestamp>,
    pub reason: String,
    /// The digest of the title and body that were reviewed.
    pub of: String,
    /// For `replace`, the successor's id. For `undo`, the key of the entry that it takes back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

impl Review {
    /// Names this entry wherever a merge puts it.
    pub fn key(&self) -> String {
        let at = self.at.map_or(0, Timestamp::as_second);
        Digest::of(format!("{}\n{}\n{at}\n{}\n{}", self.action, self.by, self.reason, self.of)).short()
    }
}

impl fmt::Display for ReviewAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One memory, context, journal entry or lesson, as its file states it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub id: Id,
    /// The file's `type`, in lower case.
    pub kind: Option<String>,
    pub title: String,
    pub description: Option<String>,
    pub tags: Vec<String>,
    pub status: Status,
    pub generated: Signature,
    pub anchors: Vec<Anchor>,
    pub sources: Vec<Source>,
    pub verified: Vec<Signature>,
    pub reviews: Vec<Review>,
    pub stale_after: Option<Timestamp>,
    pub pinned: bool,
    /// Set when an agent hid the record. A person can undo that.
    pub forgotten: Option<Signature>,
    pub body: String,
    pub revision: Revision,
}

impl Record {
    /// What a review vouches for.
    pub fn content_digest(&self) -> String {
        Digest::of(format!("{}\n{}", self.title, self.body.trim())).short()
    }

    /// The reviews that were not undone, oldest first.
    pub fn standing_reviews(&self) -> Vec<&Review> {
        let mut standing: Vec<(&Review, OnceCell<String>)> = Vec::new();
        for review in &self.reviews {
            let is_meant = |(earlier, key): &(&Review, OnceCell<String>)| {
                review.target.as_ref().is_none_or(|target| target == key.get_or_init(|| earlier.key()))
            };
            if review.action != ReviewAction::Undo {
                standing.push((review, OnceCell::new()));
            } else if let Some(undone) = standing.iter().rposition(is_meant) {
                standing.remove(undone);
            }
        }
        standing.into_iter().map(|(review, _)| review).collect()
    }

    /// The people who vouch for the text as it is now.
    pub fn reviewers(&self) -> Vec<String> {
        let digest = self.content_digest();
        let approvals = self.standing_reviews().into_iter();
        let approvals = approvals.filter(|review| review.action == ReviewAction::Approve && review.of == digest);
        // `verified` has no digest, so it counts only if nothing was written after it.
        let verifiers = self.verified.iter().filter(|verified| verified.at >= self.generated.at);
        let mut names: Vec<String> = (approvals.map(|review| &review.by).chain(verifiers.map(|verified| &verified.by)))
            .filter_map(|actor| if let Actor::Person(name) = actor { Some(name.clone()) } else { None })
            .collect();
        names.sort();
        names.dedup();
        names
    }

    pub fn state(&self) -> State {
        let reviews = self.standing_reviews();
        let stands = |action| reviews.iter().any(|review| review.action == action);
        match self.status {
            _ if self.forgotten.is_some() => State::Forgotten,
            Status::Deprecated => State::Deprecated,
            _ if stands(ReviewAction::Replace) => State::Deprecated,
            _ if stands(ReviewAction::Dispute) => State::Disputed,
            Status::Draft => State::Draft,
            Status::Stable => State::Live,
        }
    }
}
