//! One list of all that awaits a person.

use serde::Serialize;
use tacit_kinds::{
    contexts::JOURNAL_ENTRY,
    memory::{self, Memories},
    sessions,
};
use tacit_knowledge::{
    Catalog,
    catalog::{self, Located, Reader},
};
use tacit_model::{AuthorKind, Folder, Item, OrLog, Problem, Purpose, Result, Scope, State, View};
use tacit_project::Call;
use tacit_provenance::{anchors, judgement};

/// Why an item waits, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Awaits {
    Lost,
    Proposal,
    Draft,
    Dispute,
    Stale,
    Hidden,
    Review,
}

#[derive(Clone, Debug, Serialize)]
pub struct Waiting {
    #[serde(flatten)]
    pub item: Item,
    pub awaits: Awaits,
}

#[derive(Clone, Debug, Serialize)]
pub struct Inbox {
    pub items: Vec<Waiting>,
    /// Files that are withheld until someone mends them.
    pub problems: Vec<Problem>,
}

/// For the current project and Shared. Named scopes are scratch space, and nothing in them waits.
pub fn inbox(catalog: &Catalog, call: &Call) -> Result<Inbox> {
    call.require_person("read the inbox")?;
    sessions::suggest_notes(catalog, call).or_log("suggest notes from chats");
    let view = View { deprecated: true, scope: Scope::Main, ..catalog.view(call, Purpose::List)? };
    let may_wait = |standing: &tacit_model::Standing| match standing.state {
        State::Live => standing.folder == Folder::Memories,
        state => !matches!(state, State::Retired | State::Deprecated),
    };
    let entries = catalog.entries_where(call, &view, &catalog.own_stores(), may_wait)?;
    anchors::settle_listed(call, &entries);
    let mut items: Vec<Waiting> = entries.iter().filter_map(|located| self::waiting(catalog, call, located)).collect();
    let lost = memory::lost_memories(catalog, call)?;
    items.extend(
        lost.iter().map(|located| Waiting { item: judgement::item(catalog, call, located), awaits: Awaits::Lost }),
    );
    items.sort_by_key(|waiting| (waiting.awaits, std::cmp::Reverse(waiting.item.updated)));
    Ok(Inbox { items, problems: catalog::file_problems(catalog, call)? })
}

fn waiting(catalog: &Catalog, call: &Call, located: &Located) -> Option<Waiting> {
    let entry = &located.entry;
    // An ADR is decided in its own file, by the team's own process.
    if entry.standing.folder == Folder::Memories && located.reader.name() != Memories.name() {
        return None;
    }
    // A draft journal waits once, and not once more for each of its entries.
    if entry.kind == JOURNAL_ENTRY && entry.status == Some(tacit_model::Status::Stable) {
        return None;
    }
    let item = judgement::item(catalog, call, located);
    let awaits = match entry.standing.state {
        State::Draft if entry.standing.folder == Folder::Commits => Awaits::Proposal,
        State::Draft => Awaits::Draft,
        State::Disputed => Awaits::Dispute,
        State::Forgotten => Awaits::Hidden,
        _ if item.stale.is_some() => Awaits::Stale,
        _ if entry.generated.by.kind() == AuthorKind::Agent && entry.reviewers.is_empty() => Awaits::Review,
        _ => return None,
    };
    Some(Waiting { item, awaits })
}
