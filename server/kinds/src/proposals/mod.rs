//! Changes to memories that an agent or a model suggested. They wait for a person, and the old text serves meanwhile.

mod decide;
mod reader;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_knowledge::{
    Catalog,
    catalog::{Located, Reader, Store},
    records::{self, OpenRecord, written_entry},
    summaries,
};
use tacit_model::{Actor, Anchor, Code, Error, Id, Item, RelPath, Result, Revision, State, details::Operations};
use tacit_project::Call;
use tacit_provenance::judgement;

use crate::memory::{Edit, Remember, check_texts, pinned_anew};

pub(crate) use decide::revert_correction;
pub use decide::{Decide, apply_proposal, dismiss_proposal, revert_proposal};
pub use reader::Proposals;

/// A proposal holds a few records' texts, each before and after.
const MOST_BYTES: u64 = 8 << 20;

/// One file in the private `commits` folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposal {
    pub id: Id,
    pub title: String,
    /// What led to it, in prose.
    #[serde(default)]
    pub summary: String,
    pub by: Actor,
    pub at: Timestamp,
    /// The saved chat that it was drawn from.
    #[serde(default)]
    pub session: Option<Id>,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operation {
    pub change: Change,
    /// The passage that supports it, word for word.
    #[serde(default)]
    pub evidence: Option<String>,
    #[serde(default)]
    pub fate: Fate,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Add(Remember),
    Correct {
        target: Target,
        edit: Edit,
    },
    /// Deprecates it.
    Retire {
        target: Target,
    },
}

/// A memory as it was when a change to it was proposed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub id: Id,
    pub revision: Revision,
    pub title: String,
    pub text: String,
    /// Its anchors, pinned to the code that a correction was written for. Empty if they were so already.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
    /// Earlier releases did not keep them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labels: Option<Labels>,
}

/// What else an edit can change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    kind: String,
    tags: Vec<String>,
    anchors: Vec<String>,
    sources: Vec<String>,
}

impl Labels {
    fn of(OpenRecord { record, located, .. }: &OpenRecord) -> Self {
        Self {
            kind: record.kind.as_ref().unwrap_or(&located.entry.kind).clone(),
            tags: record.tags.clone(),
            anchors: record.anchors.iter().map(ToString::to_string).collect(),
            sources: record.sources.iter().map(|source| source.resource.clone()).collect(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    #[default]
    Waiting,
    Dismissed,
    /// The record as applying left it. `created` is whether applying made it.
    Applied {
        record: Id,
        revision: Revision,
        created: bool,
    },
}

impl Fate {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Dismissed => "dismissed",
            Self::Applied { .. } => "applied",
        }
    }

    pub fn is_waiting(&self) -> bool {
        *self == Self::Waiting
    }

    pub fn is_applied(&self) -> bool {
        matches!(self, Self::Applied { .. })
    }
}

impl Target {
    pub fn of(open: &OpenRecord) -> Self {
        let record = &open.record;
        let project = open.located.store.project.as_ref().filter(|_| !record.anchors.is_empty());
        let anchors = project.and_then(|project| pinned_anew(project, &record.anchors).ok());
        Self {
            id: record.id.clone(),
            revision: record.revision.clone(),
            title: record.title.clone(),
            text: record.body.clone(),
            anchors: anchors.filter(|anchors| *anchors != record.anchors).unwrap_or_default(),
            labels: Some(Labels::of(open)),
        }
    }

    /// Whether the note is in use and says what it did. A pin or an approval changes neither.
    fn is_still(&self, open: &OpenRecord) -> bool {
        let record = &open.record;
        let says_the_same =
            (&record.title, &record.body) == (&self.title, &self.text) && self.labels == Some(Labels::of(open));
        record.revision == self.revision || says_the_same && matches!(record.state(), State::Live | State::Draft)
    }
}

impl Change {
    pub fn retire(open: &OpenRecord) -> Self {
        Self::Retire { target: Target::of(open) }
    }

    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Add(_) => None,
            Self::Correct { target, .. } | Self::Retire { target } => Some(target),
        }
    }

    /// The note's text before and after, each with a line for whatever else differs.
    pub fn compared(&self) -> [String; 2] {
        let (texts, others) = match self {
            Self::Add(new) => {
                let lists = [("tags", &new.tags), ("anchors", &new.anchors)].into_iter();
                let lists = lists.filter(|(_, list)| !list.is_empty());
                (["", &new.text], lists.map(|(name, list)| (name, Vec::new(), Some(list.clone()))).collect())
            }
            Self::Retire { target } => ([target.text.as_str(), ""], Vec::new()),
            Self::Correct { target, edit } => {
                let old = target.labels.clone().unwrap_or_default();
                let sources = edit.sources.as_ref().map(|all| all.iter().map(|it| it.resource.clone()).collect());
                let others = vec![
                    ("title", vec![target.title.clone()], edit.title.clone().map(|title| vec![title])),
                    ("kind", vec![old.kind], edit.kind.map(|kind| vec![kind.to_string()])),
                    ("tags", old.tags, edit.tags.clone()),
                    ("anchors", old.anchors, edit.anchors.clone()),
                    ("sources", old.sources, sources),
                ];
                ([target.text.as_str(), edit.text.as_deref().unwrap_or(&target.text)], others)
            }
        };
        let [mut before, mut after] =
            texts.map(|text| text.trim().lines().map(|line| format!("{line}\n")).collect::<String>());
        let is_known = self.target().is_none_or(|target| target.labels.is_some());
        for (name, old, new) in others {
            let Some(new) = new.filter(|new| *new != old || !is_known) else { continue };
            let [old, new] = [old, new].map(|values| tacit_text::one_line(&values.join(", ")));
            before.extend((!old.is_empty()).then(|| format!("{name}: {old}\n")));
            after.push_str(&format!("{name}: {}\n", if new.is_empty() { "none" } else { &new }));
        }
        [before, after]
    }

    pub fn title(&self) -> String {
        match self {
            Self::Add(new) => {
                let title = new.title.clone().unwrap_or_else(|| tacit_text::title_from(&new.text));
                if new.scope == tacit_model::Scope::Main {
                    format!("Add “{title}”")
                } else {
                    format!("Add “{title}” to {}", new.scope)
                }
            }
            Self::Correct { target, .. } => format!("Correct “{}”", target.title),
            Self::Retire { target } => format!("Retire “{}”", target.title),
        }
    }
}

impl Proposal {
    pub fn file(id: &Id) -> Result<RelPath> {
        format!("commits/{id}.json").parse()
    }

    pub fn read(store: &Store, file: &RelPath) -> Result<(Self, Revision)> {
        let bytes = store.shelf.bytes(file, MOST_BYTES)?;
        let unreadable = |cause| Error::new(Code::Malformed, format!("is not a proposal: {cause}"), "Delete the file.");
        Ok((serde_json::from_slice(&bytes).map_err(unreadable)?, Revision::of(&bytes)))
    }
}

/// Files the caller's changes to `records` for a person to decide. The same changes again are the same proposal.
pub(crate) fn propose_changes(
    catalog: &Catalog,
    call: &Call,
    records: &[OpenRecord],
    changes: Vec<Change>,
) -> Result<Item> {
    for open in records {
        records::permit_write(catalog, call, &open.located.store, &open.located.entry.standing.scope)?;
    }
    for change in &changes {
        if let Change::Add(new) = change {
            check_texts(call, new)?;
        }
    }
    let title = match changes.as_slice() {
        [only] => only.title(),
        _ => format!("Merge {} notes into one", records.len()),
    };
    propose_as(catalog, call, title, String::new(), changes)
}

/// The caller has checked the changes' texts, and that it may write there.
pub(crate) fn propose_as(
    catalog: &Catalog,
    call: &Call,
    title: String,
    summary: String,
    changes: Vec<Change>,
) -> Result<Item> {
    let id = Id::derived(&serde_json::to_string(&changes).map_err(Error::internal)?);
    let store = &catalog.own.private;
    let file = Proposal::file(&id)?;
    if let Ok(known) = written_entry(store, &Proposals, file, &id) {
        return Ok(judgement::item(catalog, call, &known));
    }
    let operations =
        changes.into_iter().map(|change| Operation { change, evidence: None, fate: Fate::Waiting }).collect();
    let by = catalog.signature(call).by;
    let proposal = Proposal { id, title, summary, by, at: Timestamp::now(), session: None, operations };
    Ok(judgement::item(catalog, call, &keep_proposal(catalog, store, &proposal)?))
}

pub fn keep_proposal(catalog: &Catalog, store: &std::sync::Arc<Store>, proposal: &Proposal) -> Result<Located> {
    catalog.settings()?.require_known_format()?;
    let file = Proposal::file(&proposal.id)?;
    store.shelf.writer()?.put(&file, &serde_json::to_vec_pretty(proposal).map_err(Error::internal)?)?;
    catalog.reindex_file(store, &Proposals, &file);
    written_entry(store, &Proposals, file, &proposal.id)
}

/// Takes out of every proposal the operations that quote a purged record.
fn purge_from_proposals(catalog: &Catalog, record: &Id) -> Result<()> {
    let store = &catalog.own.private;
    for (file, _) in Proposals.files(store) {
        let Ok((mut proposal, _)) = Proposal::read(store, &file) else { continue };
        let before = proposal.operations.len();
        proposal.operations.retain(|operation| {
            let made = matches!(&operation.fate, Fate::Applied { record: made, .. } if made == record);
            !made && operation.change.target().is_none_or(|target| target.id != *record)
        });
        if proposal.operations.len() == before {
            continue;
        }
        catalog.settings()?.require_known_format()?;
        if proposal.operations.is_empty() && proposal.session.is_none() {
            store.shelf.writer()?.remove(&file)?;
            catalog.reindex_file(store, &Proposals, &file);
        } else {
            keep_proposal(catalog, store, &proposal)?;
        }
        catalog.with_index(store, |index| Ok(index.database().scrub()))?;
    }
    Ok(())
}

pub fn proposals(store: &Store) -> Vec<(RelPath, Proposal)> {
    let files = Proposals.files(store).into_iter();
    files.filter_map(|(file, _)| Proposal::read(store, &file).ok().map(|(proposal, _)| (file, proposal))).collect()
}

/// Such as "2 saved, 1 waiting", if the chat was committed.
pub(crate) fn notes_from_chat(store: &Store, chat: &Id) -> Option<Operations> {
    let commits: Vec<_> =
        proposals(store).into_iter().filter(|(_, commit)| commit.session.as_ref() == Some(chat)).collect();
    let operations = || commits.iter().flat_map(|(_, commit)| &commit.operations);
    let count = |wanted: fn(&Fate) -> bool| operations().filter(|operation| wanted(&operation.fate)).count();
    (!commits.is_empty()).then(|| Operations {
        waiting: count(Fate::is_waiting),
        applied: count(Fate::is_applied),
        session: Some(chat.clone()),
    })
}

/// A chat's commits and summary quote it, so they go with it.
pub(crate) fn forget_commits(catalog: &Catalog, store: &Store, chats: &[Id]) -> Result<()> {
    chats.iter().for_each(|chat| summaries::forget_summaries(catalog, chat));
    for (file, commit) in proposals(store) {
        if commit.session.is_some_and(|session| chats.contains(&session)) {
            store.shelf.writer()?.remove(&file)?;
            catalog.reindex_file(store, &Proposals, &file);
        }
    }
    Ok(())
}
