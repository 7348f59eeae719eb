//! Adds, changes, approves, deprecates and deletes contexts. Only a person does.

use std::sync::Arc;

use serde::Deserialize;
use tacit_disk::Stamp;
use tacit_knowledge::{
    Catalog,
    catalog::{self, Located, Store},
    records::{self, OpenRecord, allow_secrets, refuse_secrets},
};
use tacit_model::{Code, Error, Id, Item, Purpose, Result, Revision, Scope, Status};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_store::{sign, signature_value};
use tacit_text::{FrontMatter, Value, first_heading};

use super::{
    ContextType, DOCUMENT, JOURNAL, JOURNAL_ENTRY, Tier, contexts_below, contexts_in,
    describe::{Described, TIER, TITLE_CHARS, TYPE, context_body},
    journal::journal_entries,
    locate_context,
    name::ContextName,
    reader::Contexts,
};
use crate::purge::{self, Forgotten};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct AddContext {
    pub name: String,
    /// A journal needs none.
    pub text: String,
    pub journal: bool,
    #[serde(flatten)]
    pub described: Described,
    /// `main`, `personal` or `shared`.
    pub scope: Scope,
    /// Otherwise it starts as a draft.
    pub approve: bool,
    pub allow_secret: bool,
    /// An address in the project, Shared or Chats to write to. By default, the current one.
    pub at: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct EditContext {
    /// A name, an id or an address.
    pub name: String,
    pub revision: Option<Revision>,
    /// Takes the place of a document's text, or of the text above a journal's entries.
    pub text: Option<String>,
    #[serde(flatten)]
    pub described: Described,
    pub allow_secret: bool,
}

pub fn add_context(catalog: &Catalog, call: &Call, request: AddContext) -> Result<Item> {
    call.require_person("add a context")?;
    let name: ContextName = request.name.trim().parse()?;
    let is_bare = request.journal && request.text.trim().is_empty();
    let body = if is_bare { String::new() } else { context_body(&request.text)? };
    refuse_secrets(call, request.allow_secret, request.described.texts().chain([("text", body.as_str())]))?;
    if let Scope::Named(scope) = &request.scope {
        return Err(Error::invalid(format!("the scope {scope} holds no contexts"), "Use main, personal or shared."));
    }
    let (store, _) = records::store_for(catalog, call, request.at.as_deref(), request.scope)?;
    let (document, head) = (Contexts::document_file(&store, &name)?, Contexts::head_file(&store, &name)?);
    let is_taken = store.shelf.stamp(&document) != Stamp::MISSING
        || !Contexts::files_in(&store, &head.parent()).is_empty()
        || catalog.locate(call, &store.root.at(name.place()).to_string()).is_ok();
    if is_taken {
        let hint = format!("Choose another name, or change that one with `tacit context edit {name}`.");
        return Err(Error::new(Code::Conflict, format!("there is already a context named {name}"), hint));
    }
    check_parent(catalog, call, &store, name.as_str(), &request.described)?;

    let mut front = FrontMatter::with_body(&body);
    front.set(TYPE, Value::text(if request.journal { ContextType::Memory } else { ContextType::default() }));
    front.set("id", Value::text(Id::random()?));
    let heading =
        first_heading(&body).filter(|_| body.starts_with('#')).map(|heading| tacit_text::clip(&heading, TITLE_CHARS));
    front.set("title", Value::text(heading.unwrap_or_else(|| name.to_string())));
    front.set(TIER, Value::literal(Tier::default()));
    let title = request.described.title.clone().filter(|title| !title.trim().is_empty());
    Described { title, ..request.described }.apply(&mut front)?;
    front.set("status", Value::text(if request.approve { Status::Stable } else { Status::Draft }));
    front.set("generated", signature_value(&catalog.signature(call)));
    allow_secrets(call, request.allow_secret, &mut front);
    let file = if request.journal { head } else { document };
    Ok(judgement::item(catalog, call, &records::create_record(catalog, call, &store, &Contexts, file, &front)?))
}

pub fn edit_context(catalog: &Catalog, call: &Call, request: EditContext) -> Result<Item> {
    call.require_person("change a context")?;
    let mut open = open_context(catalog, call, &request.name, request.revision.as_ref())?;
    let Located { store, entry, .. } = &open.located;
    if entry.kind == JOURNAL_ENTRY {
        return Err(Error::invalid("a journal's entries do not change", "Append an entry that corrects this one."));
    }
    let body = request.text.as_deref().map(|text| match entry.kind == JOURNAL && text.trim().is_empty() {
        true => Ok(String::new()),
        false => context_body(text),
    });
    let body = body.transpose()?.filter(|body| body.trim() != open.record.body.trim());
    let texts = request.described.texts().chain(body.as_deref().map(|body| ("text", body)));
    refuse_secrets(call, request.allow_secret, texts)?;
    check_parent(catalog, call, store, entry.place.name(), &request.described)?;

    let before = open.front.to_string();
    request.described.apply(&mut open.front)?;
    if let Some(body) = body {
        open.front.body = body;
        sign(&mut open.front, &catalog.signature(call));
    }
    if open.front.body.trim().is_empty() && open.front.str("title").is_none() {
        open.front.set("title", Value::text(entry.place.name()));
    }
    allow_secrets(call, request.allow_secret, &mut open.front);
    if open.front.to_string() == before {
        return Ok(judgement::item(catalog, call, &open.located));
    }
    Ok(judgement::item(catalog, call, &records::save_record(catalog, call, open, "edited")?))
}

/// A document's text, or the text above a journal's entries: what `edit_context` replaces.
pub fn context_text(catalog: &Catalog, call: &Call, reference: &str) -> Result<String> {
    call.require_person("change a context")?;
    let Located { store, file, .. } = locate_context(catalog, call, reference)?;
    match store.shelf.text(&file) {
        Err(cause) if cause.code == Code::NotFound => Ok(String::new()),
        text => Ok(FrontMatter::parse(&text?).body.trim_matches('\n').to_owned()),
    }
}

/// Lets a draft or a deprecated context reach agents.
pub fn approve_context(catalog: &Catalog, call: &Call, reference: &str, revision: Option<&Revision>) -> Result<Item> {
    call.require_person("approve a context")?;
    set_status(catalog, call, open_context(catalog, call, reference, revision)?, Status::Stable, "approved")
}

pub fn deprecate_context(catalog: &Catalog, call: &Call, reference: &str, revision: Option<&Revision>) -> Result<Item> {
    call.require_person("deprecate a context")?;
    let open = open_context(catalog, call, reference, revision)?;
    if open.record.status == Status::Draft {
        let message = format!("{} is a draft, which no agent is given", open.located.entry.place.name());
        return Err(Error::invalid(message, "Only an approved context can be deprecated. Leave it, or delete it."));
    }
    set_status(catalog, call, open, Status::Deprecated, "deprecated")
}

fn set_status(catalog: &Catalog, call: &Call, mut open: OpenRecord, status: Status, action: &str) -> Result<Item> {
    if open.record.status == status {
        return Ok(judgement::item(catalog, call, &open.located));
    }
    open.front.set("status", Value::text(status));
    Ok(judgement::item(catalog, call, &records::save_record(catalog, call, open, action)?))
}

/// Purges a context with all of its entries, or one entry. What refers to it by name then shows it as deleted.
pub fn delete_context(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    revision: Option<&Revision>,
) -> Result<Forgotten> {
    call.require_person("delete a context")?;
    let open = open_context(catalog, call, reference, revision)?;
    let (located, view) = (&open.located, catalog.view(call, Purpose::List)?);
    let below = contexts_below(catalog, call, &view, &stores_near(catalog, &located.store), &located.address())?;
    let below: Vec<&str> =
        below.iter().filter(|place| **place != located.entry.place).map(|place| place.name()).collect();
    if !below.is_empty() {
        let message = format!("{} has contexts below it: {}", located.entry.place.name(), below.join(", "));
        return Err(Error::new(
            Code::Conflict,
            message,
            "Delete those first, or move each with `tacit context edit NAME --parent OTHER`.",
        ));
    }
    let entries =
        if located.entry.kind == JOURNAL { journal_entries(catalog, call, &view, located)? } else { Vec::new() };
    let mut deleted = catalog::in_a_batch(catalog, call, || {
        for entry in entries {
            purge::purge_record(catalog, call, &records::open_record(entry, None)?)?;
        }
        purge::purge_record(catalog, call, &open)
    })?;
    if located.entry.kind == JOURNAL {
        let folder = located.file.parent();
        // It fails if a withheld entry or another file is still there, and those are not ours to remove unseen.
        if std::fs::remove_dir(tacit_disk::confined(located.store.shelf.base(), &folder)?).is_err() {
            deleted.remains.push(format!("the files that are left in {folder}"));
        }
        deleted.remains.iter_mut().for_each(|place| *place = place.replace(located.file.as_str(), folder.as_str()));
    }
    Ok(deleted)
}

/// A journal that was made by hand gets its head with its first change.
fn open_context(catalog: &Catalog, call: &Call, reference: &str, expected: Option<&Revision>) -> Result<OpenRecord> {
    let mut located = locate_context(catalog, call, reference)?;
    if located.entry.kind != DOCUMENT && located.store.shelf.stamp(&located.file) == Stamp::MISSING {
        let front = FrontMatter::parse(&Contexts::implied_head(&located.file));
        located = records::create_record(catalog, call, &located.store, &Contexts, located.file, &front)?;
    }
    records::open_record(located, expected)
}

/// Where a context of `store` may have its parent and its children.
fn stores_near(catalog: &Catalog, store: &Arc<Store>) -> Vec<Arc<Store>> {
    if store.origin == tacit_model::Origin::Elsewhere { vec![store.clone()] } else { catalog.own_stores() }
}

fn check_parent(catalog: &Catalog, call: &Call, store: &Arc<Store>, name: &str, described: &Described) -> Result<()> {
    let Some(parent) = described.parent.as_deref().map(str::trim).filter(|parent| !parent.is_empty()) else {
        return Ok(());
    };
    let all = contexts_in(catalog, call, &catalog.view(call, Purpose::List)?, &stores_near(catalog, store))?;
    let named = |name: &str| all.iter().find(|located| located.entry.place.name() == name);
    if parent != name && named(parent).is_none() {
        let message = format!("there is no context named {parent:?} to be the parent");
        return Err(Error::new(Code::NotFound, message, "`tacit context list` shows the contexts."));
    }
    let above = std::iter::successors(Some(parent), |name| named(name)?.entry.details.context()?.parent.as_deref());
    if above.take(all.len() + 1).any(|ancestor| ancestor == name) {
        return Err(Error::invalid(format!("{name} cannot lie below itself"), "Choose a parent outside its subtree."));
    }
    Ok(())
}
