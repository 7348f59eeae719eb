//! Changes a memory in place.

use serde::{Deserialize, Serialize};
use tacit_knowledge::{
    Catalog,
    records::{self, OpenRecord, allow_secrets, body_of, refuse_redactions, refuse_secrets},
};
use tacit_model::{AuthorKind, Entry, Error, Item, Kind, Result, Revision, Scope, Signature, Source, State};
use tacit_project::Call;
use tacit_provenance::{anchors, judgement};
use tacit_store::{set_anchors, set_list, set_sources, sign};
use tacit_text::{Value, title_from};

use super::{
    open_memory,
    remember::{embed_written, named_texts},
    rivals::Newcomer,
};
use crate::{
    fields::{clean_tags, clean_title},
    proposals::{self, Change, Target},
};

/// What is None stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Edit {
    /// An id or an address.
    pub id: String,
    pub revision: Option<Revision>,
    pub text: Option<String>,
    pub title: Option<String>,
    pub kind: Option<Kind>,
    pub tags: Option<Vec<String>>,
    /// As typed; they take the place of the record's.
    pub anchors: Option<Vec<String>>,
    pub sources: Option<Vec<Source>>,
    pub allow_secret: bool,
}

/// An agent changes by itself only what an agent wrote and no person has reviewed or pinned. Where it `writes_drafts`,
/// a person has trusted all that is no draft.
pub(super) fn may_change(call: &Call, entry: &Entry, writes_drafts: bool) -> bool {
    let is_trusted = writes_drafts && entry.standing.state != State::Draft;
    call.viewer.is_person()
        || (entry.generated.by.kind() == AuthorKind::Agent
            && entry.reviewers.is_empty()
            && !entry.pinned
            && !is_trusted)
}

/// An agent's edit of what it may not change becomes a proposal: the item comes back unchanged, and names it.
pub fn edit_memory(catalog: &Catalog, call: &Call, request: Edit) -> Result<Item> {
    edit_memory_in(catalog, call, None, request)
}

/// Refuses if the record is not in `scope`: a text that was meant to be private must not land in the team's file.
pub fn edit_memory_in(catalog: &Catalog, call: &Call, scope: Option<&Scope>, request: Edit) -> Result<Item> {
    let (text, tags) = (request.text.as_deref().unwrap_or(""), request.tags.as_deref().unwrap_or(&[]));
    let texts = named_texts(text, request.title.as_deref(), tags, request.sources.as_deref().unwrap_or(&[]));
    refuse_secrets(call, request.allow_secret, texts)?;
    let mut open = open_memory(catalog, call, &request.id, request.revision.as_ref())?;
    let kept_in = &open.located.entry.standing.scope;
    if let Some(scope) = scope.filter(|scope| *scope != kept_in) {
        let message = format!("{} is in the scope {kept_in}, not {scope}", open.record.id);
        return Err(Error::invalid(message, "Leave out the scope to correct it there, or the id to write a new one."));
    }
    let before = open.front.to_string();
    rewrite(catalog, &mut open, &request, &catalog.signature(call))?;
    if open.front.to_string() == before {
        return Ok(judgement::item(catalog, call, &open.located));
    }
    refuse_redactions(&before, &open.front.to_string())?;
    allow_secrets(call, request.allow_secret, &mut open.front);
    let is_reworded = open.front.body.trim() != open.record.body.trim();
    let edit = Edit { id: open.record.id.to_string(), revision: None, allow_secret: false, ..request };
    let change = || Change::Correct { target: Target::of(&open), edit: edit.clone() };
    let (entry, store) = (&open.located.entry, &open.located.store);
    if !may_change(call, entry, records::writes_drafts(catalog, call)?) {
        let change = change();
        return propose_instead(catalog, call, open, change);
    }
    if is_reworded && !call.viewer.is_person() && entry.standing.state == State::Live {
        let (id, scope) = (Some(&entry.id), &entry.standing.scope);
        records::permit_write(catalog, call, store, scope)?;
        let new = Newcomer { id, text: &open.front.body, kind: &entry.kind, anchors: &entry.anchors, store, scope };
        if let Some(proposal) = new.hold(catalog, call, &new.rivals(catalog, call)?, change())? {
            let mut item = judgement::item(catalog, call, &open.located);
            item.details.proposal = Some(proposal);
            return Ok(item);
        }
    }
    let written = records::save_record(catalog, call, open, "edited")?;
    embed_written(catalog, call, &written);
    Ok(judgement::item(catalog, call, &written))
}

pub(super) fn propose_instead(catalog: &Catalog, call: &Call, open: OpenRecord, change: Change) -> Result<Item> {
    let mut item = judgement::item(catalog, call, &open.located);
    let proposal = proposals::propose_changes(catalog, call, &[open], vec![change])?;
    item.details.proposal = Some(proposal.id);
    Ok(item)
}

/// Makes an edit in `open.front`. `author` signs it if the title or text changes.
pub(crate) fn rewrite(catalog: &Catalog, open: &mut OpenRecord, edit: &Edit, author: &Signature) -> Result<()> {
    let OpenRecord { record, front, located, .. } = open;
    let body = edit.text.as_deref().map(body_of).transpose()?.filter(|body| body.trim() != record.body.trim());
    // A title that was taken from the old text would now say something that the record does not.
    let follows_text = front.get("title").is_some() && record.title == title_from(&record.body);
    let title = clean_title(edit.title.as_deref())?.filter(|title| *title != record.title);
    let title = title.or_else(|| body.as_deref().filter(|_| follows_text).map(title_from));
    if body.is_some() || title.is_some() {
        sign(front, author);
    }
    if let Some(body) = body {
        front.body = body;
    }
    if let Some(title) = title {
        front.set("title", Value::text(title));
    }
    if let Some(kind) = edit.kind.filter(|kind| kind.name() != located.entry.kind) {
        front.set("type", Value::text(kind));
    }
    if let Some(tags) = edit.tags.as_deref().map(clean_tags).filter(|tags| *tags != record.tags) {
        set_list(front, "tags", tags.iter().map(Value::text).collect());
    }
    if let Some(sources) = edit.sources.as_ref().filter(|sources| **sources != record.sources) {
        set_sources(front, sources);
    }
    if let Some(typed) = &edit.anchors {
        let mut anchors = Vec::new();
        for typed in typed {
            match record.anchors.iter().find(|anchor| anchor.to_string() == *typed) {
                Some(kept) => anchors.push(kept.clone()),
                None => anchors.extend(anchors::make_anchors(catalog, &located.store, std::slice::from_ref(typed))?),
            }
        }
        if anchors != record.anchors {
            set_anchors(front, &anchors);
        }
    }
    Ok(())
}
