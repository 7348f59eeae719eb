//! What only a person says of a memory: reviews, trust and pins. All of it travels in the record's file.

use serde::Deserialize;
use tacit_knowledge::{
    Catalog,
    catalog::{self, StoreKind},
    records::{self, OpenRecord, refuse_secrets},
};
use tacit_model::{Error, Item, RelPath, Result, Review, ReviewAction, Revision, State, Status};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_store::{join_reviews, review_value};
use tacit_text::{Value, one_line};

use super::open_memory;
use crate::{proposals, quotations};

const REASON_CHARS: usize = 1000;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddReview {
    /// An id or an address.
    pub id: String,
    pub revision: Option<Revision>,
    pub action: ReviewAction,
    pub reason: String,
    /// For `replace`: the reviewed record that takes its place.
    pub successor: Option<String>,
}

/// Appends one entry to a memory's reviews. It names its person, and is no verdict of the team.
pub fn review_memory(catalog: &Catalog, call: &Call, request: AddReview) -> Result<Item> {
    call.require_person("review a note")?;
    let reason = one_line(&request.reason);
    if reason.is_empty() || reason.chars().count() > REASON_CHARS {
        let message = format!("a review needs a reason of 1 to {REASON_CHARS} characters");
        return Err(Error::invalid(message, "Say what you checked, or what is wrong."));
    }
    refuse_secrets(call, false, [("reason", reason.as_str())])?;
    let mut open = open_memory(catalog, call, &request.id, request.revision.as_ref())?;
    let (target, done) = match request.action {
        ReviewAction::Approve => (None, "reviewed"),
        ReviewAction::Dispute => (None, "disputed"),
        ReviewAction::Replace => (Some(successor(catalog, call, &open, request.successor.as_deref())?), "replaced"),
        ReviewAction::Undo => {
            let latest = open.record.standing_reviews().into_iter().max_by_key(|review| review.at);
            let nothing = || Error::invalid("it has no review to undo", "`tacit note history` shows what was done.");
            let latest = latest.ok_or_else(nothing)?;
            // The approval and the agent's text came together, and so they go.
            if proposals::revert_correction(catalog, call, &open, latest)? {
                return Ok(judgement::item(catalog, call, &catalog.locate(call, open.record.id.as_str())?));
            }
            (Some(latest.key()), "review undone")
        }
    };
    if request.action == ReviewAction::Approve {
        quotations::renew_quotations(catalog, call, &mut open);
    }
    let signature = catalog.signature(call);
    let review = Review {
        action: request.action,
        by: signature.by,
        at: signature.at,
        reason,
        of: open.record.content_digest(),
        target,
    };
    open.front.append("reviews", review_value(&review));
    Ok(judgement::item(catalog, call, &records::save_record(catalog, call, open, done)?))
}

fn successor(catalog: &Catalog, call: &Call, open: &OpenRecord, reference: Option<&str>) -> Result<String> {
    let reference =
        reference.ok_or_else(|| Error::invalid("no note was named to replace it", "Name one with --with."))?;
    let (old, new) = (&open.located, catalog.locate(call, reference)?);
    let (fault, hint) = match () {
        () if new.entry.id == old.entry.id => ("is the same note", "Name the note that says what holds now."),
        () if new.store.root != old.store.root => ("belongs to another project", "Write the new note in this one."),
        () if old.store.kind == StoreKind::Checkout && new.store.kind != StoreKind::Checkout => {
            ("is private, so teammates would be left with nothing", "Write the new note in the main scope.")
        }
        () if new.entry.standing.state != State::Live || new.entry.reviewers.is_empty() => {
            ("is not a reviewed note in force", "Check it, then run `tacit note review` on it.")
        }
        () => return Ok(new.entry.id.to_string()),
    };
    Err(Error::invalid(format!("{reference} {fault}"), hint))
}

/// Makes a draft stable, so that agents see it.
pub fn trust_memory(catalog: &Catalog, call: &Call, reference: &str, revision: Option<&Revision>) -> Result<Item> {
    call.require_person("trust a draft")?;
    let mut open = open_memory(catalog, call, reference, revision)?;
    match open.record.status {
        Status::Stable => return Ok(judgement::item(catalog, call, &open.located)),
        Status::Deprecated => {
            return Err(Error::invalid("it is deprecated, not a draft", "`tacit note restore` brings it back."));
        }
        Status::Draft => open.front.set("status", Value::text(Status::Stable)),
    }
    Ok(judgement::item(catalog, call, &records::save_record(catalog, call, open, "trusted")?))
}

pub fn pin_memory(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    revision: Option<&Revision>,
    pinned: bool,
) -> Result<Item> {
    call.require_person("pin or unpin a note")?;
    let mut open = open_memory(catalog, call, reference, revision)?;
    match (open.record.pinned, pinned) {
        (false, true) => open.front.set("pinned", Value::literal(true)),
        (true, false) => open.front.remove("pinned"),
        _ => return Ok(judgement::item(catalog, call, &open.located)),
    }
    Ok(judgement::item(
        catalog,
        call,
        &records::save_record(catalog, call, open, if pinned { "pinned" } else { "unpinned" })?,
    ))
}

/// Resolves the checkout's conflicts that lie only in reviews, and says in which files. It stages nothing.
pub fn join_review_conflicts(catalog: &Catalog, call: &Call) -> Result<Vec<RelPath>> {
    let store = &catalog.own.team;
    let own = store.shelf.own("")?;
    let problems = catalog.ask(call, store, |index| index.problems())?;
    let files =
        problems.iter().filter_map(|problem| problem.path.parse::<RelPath>().ok()).filter(|file| file.is_within(&own));
    let mut mended = Vec::new();
    for file in files {
        let Ok(text) = store.shelf.text(&file) else { continue };
        let Some(joined) = join_reviews(&file, &text) else { continue };
        records::permit_write(catalog, call, store, &store.scope())?;
        records::refuse_newer_format(&file, &joined)?;
        store.shelf.writer()?.replace(&file, Some(&Revision::of(&text)), &joined)?;
        mended.push(file);
    }
    catalog::refresh(catalog, call).map(|()| mended)
}
