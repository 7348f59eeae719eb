//! Changes a memory in place.

use serde::{Deserialize, Serialize};
use tacit_model::{AuthorKind, Entry, Error, Item, Kind, Result, Revision, Scope, Signature, Source, State};
use tacit_store::{set_anchors, set_list, set_sources, sign};
use tacit_text::{Value, title_from};

use super::remember::{clean_tags, clean_title, named_texts};
use crate::{
    Call, Engine,
    proposals::{Change, Target},
    records::{OpenRecord, allow_secrets, body_of, refuse_redactions, refuse_secrets},
};

/// The key in an item's `details` that names the proposal which a change became.
pub const PROPOSAL: &str = "proposal";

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
pub(crate) fn may_change(call: &Call, entry: &Entry, writes_drafts: bool) -> bool {
    let is_trusted = writes_drafts && entry.standing.state != State::Draft;
    call.viewer.is_person()
        || (entry.generated.by.kind() == AuthorKind::Agent
            && entry.reviewers.is_empty()
            && !entry.pinned
            && !is_trusted)
}

impl Engine {
    /// An agent's edit of what it may not change becomes a proposal: the item comes back unchanged, and names it.
    pub fn edit_memory(&self, call: &Call, request: Edit) -> Result<Item> {
        self.edit_memory_in(call, None, request)
    }

    /// Refuses if the record is not in `scope`: a text that was meant to be private must not land in the team's file.
    pub fn edit_memory_in(&self, call: &Call, scope: Option<&Scope>, request: Edit) -> Result<Item> {
        let (text, tags) = (request.text.as_deref().unwrap_or(""), request.tags.as_deref().unwrap_or(&[]));
        let texts = named_texts(text, request.title.as_deref(), tags, request.sources.as_deref().unwrap_or(&[]));
        refuse_secrets(call, request.allow_secret, texts)?;
        let mut open = self.open_memory(call, &request.id, request.revision.as_ref())?;
        let kept_in = &open.located.entry.standing.scope;
        if let Some(scope) = scope.filter(|scope| *scope != kept_in) {
            let message = format!("{} is in the scope {kept_in}, not {scope}", open.record.id);
            return Err(Error::invalid(
                message,
                "Leave out the scope to correct it there, or the id to write a new one.",
            ));
        }
        let before = open.front.to_string();
        self.rewrite(&mut open, &request, &self.signature(call))?;
        if open.front.to_string() == before {
            return Ok(self.item(&open.located));
        }
        refuse_redactions(&before, &open.front.to_string())?;
        allow_secrets(call, request.allow_secret, &mut open.front);
        if !may_change(call, &open.located.entry, self.writes_drafts(call)?) {
            let edit = Edit { id: open.record.id.to_string(), revision: None, allow_secret: false, ..request };
            let change = Change::Correct { target: Target::of(&open), edit };
            return self.propose_instead(call, open, change);
        }
        let written = self.save_record(call, open, "edited")?;
        self.embed_written(call, &written);
        Ok(self.item(&written))
    }

    pub(super) fn propose_instead(&self, call: &Call, open: OpenRecord, change: Change) -> Result<Item> {
        let mut item = self.item(&open.located);
        let proposal = self.propose_changes(call, &[open], vec![change])?;
        item.details.insert(PROPOSAL.to_owned(), proposal.id.to_string());
        Ok(item)
    }

    /// Makes an edit in `open.front`. `author` signs it if the title or text changes.
    pub(crate) fn rewrite(&self, open: &mut OpenRecord, edit: &Edit, author: &Signature) -> Result<()> {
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
                    None => anchors.extend(self.make_anchors(&located.store, std::slice::from_ref(typed))?),
                }
            }
            if anchors != record.anchors {
                set_anchors(front, &anchors);
            }
        }
        Ok(())
    }
}
