//! The one form in which every kind of knowledge is indexed, listed, searched and recalled.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Address, Anchor, Details, Folder, Id, Item, RelPath, ReviewState, Revision, Scope, Signature, Source, Standing,
    State, Status,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: Id,
    /// Its place in the tree, below its root.
    pub place: RelPath,
    pub kind: String,
    pub title: String,
    /// One sentence.
    pub summary: String,
    /// At most 1,200 characters: a short text whole.
    pub overview: String,
    pub revision: Revision,
    pub standing: Standing,
    pub status: Option<Status>,
    pub generated: Signature,
    pub reviewers: Vec<String>,
    pub pinned: bool,
    pub tags: Vec<String>,
    pub anchors: Vec<Anchor>,
    pub sources: Vec<Source>,
    pub stale_after: Option<Timestamp>,
    /// Its file, if that is in the checkout.
    pub path: Option<RelPath>,
    /// What only its own folder knows, such as a context's tier.
    pub details: Details,
    /// All of its text. An entry from an index has none: read its file again.
    #[serde(skip)]
    pub text: String,
    /// Where to cut `text` for search. Left empty, it is cut at natural breaks.
    #[serde(skip)]
    pub passages: Vec<Passage>,
    /// A record that holds a secret has two entries: the redacted one, which is indexed and which agents get, and the
    /// one as it was typed. Each has the other here.
    #[serde(skip)]
    pub counterpart: Option<Box<Entry>>,
}

/// The piece of an entry that a search matches and cites.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    pub text: String,
    /// Such as "page 3" or a heading.
    pub location: Option<String>,
}

impl Entry {
    /// A live entry that recall does not offer, with nothing optional set.
    pub fn new(folder: Folder, scope: Scope, id: Id, place: RelPath, kind: &str, title: &str) -> Self {
        Self {
            id,
            place,
            kind: kind.to_owned(),
            title: title.to_owned(),
            summary: String::new(),
            overview: String::new(),
            revision: Revision::default(),
            standing: Standing { folder, scope, state: State::Live, recallable: false },
            status: None,
            generated: Signature::default(),
            reviewers: Vec::new(),
            pinned: false,
            tags: Vec::new(),
            anchors: Vec::new(),
            sources: Vec::new(),
            stale_after: None,
            path: None,
            details: Details::default(),
            text: String::new(),
            passages: Vec::new(),
            counterpart: None,
        }
    }

    /// Its counterpart if it has one, else itself.
    pub fn swapped(mut self) -> Self {
        match self.counterpart.take() {
            Some(other) => Self { counterpart: Some(Box::new(self)), ..*other },
            None => self,
        }
    }

    pub fn review_state(&self) -> ReviewState {
        match self.standing.state {
            State::Disputed => ReviewState::Disputed,
            _ if self.reviewers.is_empty() => ReviewState::Unreviewed,
            _ => ReviewState::Reviewed,
        }
    }

    pub fn is_expired(&self, now: Timestamp) -> bool {
        self.stale_after.is_some_and(|limit| limit <= now)
    }

    /// `root` is the address of the project, Shared or Chats that holds it.
    pub fn item(&self, root: &Address, now: Timestamp) -> Item {
        Item {
            status: self.status,
            state: Some(self.standing.state),
            path: self.path.clone(),
            scope: Some(self.standing.scope.clone()),
            author: self.generated.by.name().map(str::to_owned),
            author_kind: Some(self.generated.by.kind()),
            updated: self.generated.at,
            review: Some(self.review_state()),
            reviewers: self.reviewers.clone(),
            pinned: self.pinned,
            stale: self.is_expired(now).then(|| "past its stale_after date".to_owned()),
            tags: self.tags.clone(),
            anchors: self.anchors.clone(),
            sources: self.sources.clone(),
            details: self.details.clone(),
            summary: self.summary.clone(),
            revision: self.revision.clone(),
            ..Item::new(root.at(self.place.clone()), self.id.clone(), &self.kind, &self.title)
        }
    }
}
