//! The one function that decides what a viewer may see.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Actor, Folder, Scope};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Viewer {
    Person,
    /// `name` is `<agent>/<version>` where the version is known.
    Agent {
        name: String,
    },
}

impl Viewer {
    pub fn agent(name: &str) -> Self {
        Self::Agent { name: Actor::Agent(name.to_owned()).to_string() }
    }

    pub fn is_person(&self) -> bool {
        *self == Self::Person
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Live,
    /// Awaits a person: an untrusted memory, an unapproved context, a proposed ADR, an unaccepted lesson.
    Draft,
    Disputed,
    /// No longer in force, yet still in its folder for people: a superseded ADR, a deprecated context.
    Retired,
    /// No longer in force, and left out unless a person asks for it.
    Deprecated,
    /// Hidden by an agent.
    Forgotten,
}

impl std::fmt::Display for State {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// All that visibility knows of an item. Indexes group items by it, so that they can filter before they rank.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Standing {
    pub folder: Folder,
    pub scope: Scope,
    pub state: State,
    /// Whether recall may offer it unasked.
    pub recallable: bool,
}

/// Where an item is, seen from the viewer's project or chat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Own,
    Shared,
    Elsewhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// One item, whole, by its address or id.
    Open,
    List,
    /// Passages found by a query, a hover or a path.
    Search,
    /// Handed to an agent, whoever asks: the brief.
    Brief,
    /// Handed to an agent unasked, whoever asks.
    Recall,
}

/// What the active profile shows to agents. `None` is everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Disclosure {
    pub scopes: Option<BTreeSet<Scope>>,
    pub folders: Option<BTreeSet<Folder>>,
}

impl Disclosure {
    /// Only what both disclose.
    pub fn narrowed(self, other: &Self) -> Self {
        fn both<T: Ord + Clone>(ours: Option<BTreeSet<T>>, theirs: &Option<BTreeSet<T>>) -> Option<BTreeSet<T>> {
            match (ours, theirs) {
                (Some(ours), Some(theirs)) => Some(&ours & theirs),
                (ours, theirs) => ours.or_else(|| theirs.clone()),
            }
        }
        Self { scopes: both(self.scopes, &other.scopes), folders: both(self.folders, &other.folders) }
    }
}

/// One viewer's look at the tree for one purpose.
#[derive(Clone, Debug)]
pub struct View {
    pub viewer: Viewer,
    pub purpose: Purpose,
    pub disclosure: Disclosure,
    /// The scope that the viewer asked for. `main` also reads `personal` and Shared.
    pub scope: Scope,
    /// Whether a person asked for deprecated and forgotten records too.
    pub deprecated: bool,
}

impl View {
    pub fn sees(&self, origin: Origin, item: &Standing) -> bool {
        let opened = self.purpose == Purpose::Open;
        let in_scope = match (&self.scope, &item.scope) {
            (Scope::Main, found) => !matches!(found, Scope::Named(_)),
            (asked, found) => asked == found,
        };
        if !(in_scope || opened) || !self.enters(origin, item.folder) {
            return false;
        }
        if !self.is_agents() {
            return opened || self.deprecated || !matches!(item.state, State::Deprecated | State::Forgotten);
        }
        item.state == State::Live
            && self.disclosure.scopes.as_ref().is_none_or(|scopes| scopes.contains(&item.scope))
            && (item.recallable || self.purpose != Purpose::Recall)
    }

    /// Whether anything in a folder can be seen. `sees` builds on it, so an item is never wider than its folder.
    pub fn enters(&self, origin: Origin, folder: Folder) -> bool {
        if !self.is_agents() {
            return true;
        }
        let allowed = match folder {
            Folder::Recall | Folder::Commits => false,
            // An agent gets pieces of other chats, never a whole one.
            Folder::Sessions => matches!(self.purpose, Purpose::Search | Purpose::Recall),
            _ => true,
        };
        allowed && self.reaches(origin) && self.disclosure.folders.as_ref().is_none_or(|open| open.contains(&folder))
    }

    /// Whether a project or root can be seen at all.
    pub fn reaches(&self, origin: Origin) -> bool {
        origin != Origin::Elsewhere || !self.is_agents()
    }

    /// Whether what is seen goes to an agent, whoever asks for it.
    pub fn is_agents(&self) -> bool {
        !self.viewer.is_person() || matches!(self.purpose, Purpose::Brief | Purpose::Recall)
    }
}
