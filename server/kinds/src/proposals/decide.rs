//! A person applies, dismisses or reverts a proposal's operations: all that were chosen, or none.
//!
//! The proposal's file is written last. So each step tells from the record itself whether a run that was cut short has
//! done it, and deciding again finishes the work.

use std::time::Duration;

use serde::Deserialize;
use tacit_disk::Lock;
use tacit_knowledge::{
    Catalog,
    catalog::{self, Reader},
    records::{self, OpenRecord, body_of},
};
use tacit_model::{
    Actor, Anchor, Code, Error, Id, Item, RelPath, Result, Review, ReviewAction, Revision, Signature, Status,
};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_store::{RecordFile, review_value, set_anchors};
use tacit_text::{FrontMatter, Value};

use super::{Change, Fate, Operation, Proposal, Target, keep_proposal, proposals, reader::Proposals};
use crate::memory::{self, Remember, Written};

const PATIENCE: Duration = Duration::from_secs(15);

/// The action in a record's history.
const APPLIED: &str = "proposal applied";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Decide {
    /// The proposal's id or address.
    pub id: String,
    pub revision: Option<Revision>,
    /// Their numbers, from 0. By default, all that it can be done to.
    pub operations: Option<Vec<usize>>,
}

pub fn apply_proposal(catalog: &Catalog, call: &Call, request: Decide) -> Result<Item> {
    decide_on(catalog, call, &request, Fate::is_waiting, |proposal, chosen| {
        chosen.iter().try_for_each(|number| check_applies(catalog, call, proposal, *number))?;
        for (done, number) in chosen.iter().enumerate() {
            match apply(catalog, call, proposal, *number) {
                Ok(fate) => proposal.operations[*number].fate = fate,
                Err(cause) => {
                    let mut earlier = chosen[..done].iter().rev();
                    let undone =
                        earlier.try_for_each(|earlier| take_back(catalog, call, &mut proposal.operations[*earlier]));
                    return Err(if undone.is_ok() { cause } else { unfinished(cause) });
                }
            }
        }
        Ok(())
    })
}

pub fn dismiss_proposal(catalog: &Catalog, call: &Call, request: Decide) -> Result<Item> {
    decide_on(catalog, call, &request, Fate::is_waiting, |proposal, chosen| {
        chosen.iter().for_each(|number| proposal.operations[*number].fate = Fate::Dismissed);
        Ok(())
    })
}

/// Puts the records back as they were, unless one has changed since. The operations wait again.
pub fn revert_proposal(catalog: &Catalog, call: &Call, request: Decide) -> Result<Item> {
    decide_on(catalog, call, &request, Fate::is_applied, |proposal, chosen| {
        chosen.iter().try_for_each(|number| open_applied(catalog, call, &proposal.operations[*number]).map(drop))?;
        chosen
            .iter()
            .rev()
            .try_for_each(|number| take_back(catalog, call, &mut proposal.operations[*number]))
            .map_err(unfinished)
    })
}

fn decide_on(
    catalog: &Catalog,
    call: &Call,
    request: &Decide,
    fits: fn(&Fate) -> bool,
    work: impl FnOnce(&mut Proposal, &[usize]) -> Result<()>,
) -> Result<Item> {
    call.require_person("decide on a proposal")?;
    let located = catalog.locate(call, &request.id)?;
    if located.reader.name() != Proposals.name() {
        return Err(Error::invalid(
            format!("{} is not a proposal", request.id),
            "`tacit inbox` lists those that wait.",
        ));
    }
    if located.store.root != *catalog.root() {
        return Err(Error::invalid("that proposal is for another project", "Decide on it in that project's checkout."));
    }
    catalog.settings()?.require_known_format()?;
    // Not the shelf's lock, which each write on the way takes for itself.
    let _deciding = Lock::acquire(&located.store.shelf.base().join("tmp/proposals.lock"), PATIENCE)?;
    let (mut proposal, current) = Proposal::read(&located.store, &located.file)?;
    if request.revision.as_ref().is_some_and(|expected| *expected != current) {
        return Err(Error::new(Code::Conflict, format!("the proposal is now at revision {current}"), "Read it again."));
    }
    let open: Vec<usize> =
        (0..proposal.operations.len()).filter(|number| fits(&proposal.operations[*number].fate)).collect();
    let mut chosen = request.operations.clone().unwrap_or_else(|| open.clone());
    chosen.sort_unstable();
    chosen.dedup();
    if chosen.is_empty() || chosen.iter().any(|number| !open.contains(number)) {
        let hint = if open.is_empty() {
            "Read it to see what became of each.".to_owned()
        } else {
            format!("Choose from {open:?}.")
        };
        return Err(Error::invalid("that cannot be done to those operations", hint));
    }
    let before: Vec<Fate> = proposal.operations.iter().map(|operation| operation.fate.clone()).collect();
    let outcome = catalog::in_a_batch(catalog, call, || work(&mut proposal, &chosen));
    // Even after a failure the file must say what was done, if rolling back failed too.
    let changed = !proposal.operations.iter().map(|operation| &operation.fate).eq(&before);
    let kept = if changed { keep_proposal(catalog, &located.store, &proposal).map_err(unfinished)? } else { located };
    outcome.map(|()| judgement::item(catalog, call, &kept))
}

fn check_applies(catalog: &Catalog, call: &Call, proposal: &Proposal, number: usize) -> Result<()> {
    let change = &proposal.operations[number].change;
    change.target().map_or(Ok(()), |target| open_target(catalog, call, proposal, change, target).map(drop))
}

/// The record to change: saying what it did when the change was proposed, or exactly as applying it left it.
fn open_target(
    catalog: &Catalog,
    call: &Call,
    proposal: &Proposal,
    change: &Change,
    target: &Target,
) -> Result<OpenRecord> {
    let open = memory::open_memory(catalog, call, target.id.as_str(), None)?;
    let is_done = || {
        let mut replayed = open.as_of(earlier_text(&open, target, &open.record.revision)?)?;
        // Applying signs its review, which is all that it does not take from the proposal.
        let person = open.record.reviews.last().map(|review| Signature { by: review.by.clone(), at: review.at });
        make_change(catalog, &mut replayed, change, &proposal.by, person.unwrap_or_default()).ok()?;
        Some(Revision::of(replayed.edited_text()) == open.record.revision)
    };
    if target.is_still(&open) || is_done() == Some(true) {
        return Ok(open);
    }
    let message = format!("“{}” changed after this was proposed", target.title);
    Err(Error::new(Code::Conflict, message, "Dismiss the operation, or make the change by hand."))
}

fn apply(catalog: &Catalog, call: &Call, proposal: &Proposal, number: usize) -> Result<Fate> {
    let change = &proposal.operations[number].change;
    let target = match change {
        Change::Add(new) => return add(catalog, call, proposal, new),
        Change::Correct { target, .. } | Change::Retire { target } => target,
    };
    let mut open = open_target(catalog, call, proposal, change, target)?;
    let mut revision = open.record.revision.clone();
    if target.is_still(&open) {
        // Here history is no luxury: taking the change back needs the earlier text.
        open.keep_in_history()?;
        make_change(catalog, &mut open, change, &proposal.by, catalog.signature(call))?;
        revision = records::save_record(catalog, call, open, APPLIED)?.entry.revision;
    }
    Ok(Fate::Applied { record: target.id.clone(), revision, created: false })
}

fn make_change(
    catalog: &Catalog,
    open: &mut OpenRecord,
    change: &Change,
    author: &Actor,
    person: Signature,
) -> Result<()> {
    let Change::Correct { edit, target } = change else {
        open.front.set("status", Value::text(Status::Deprecated));
        return Ok(());
    };
    memory::rewrite(catalog, open, edit, &Signature { by: author.clone(), at: person.at })?;
    follow_the_code(open, target);
    approve(&open.located.file, &mut open.front, person, author)
}

fn add(catalog: &Catalog, call: &Call, proposal: &Proposal, new: &Remember) -> Result<Fate> {
    let id = Id::derived(&format!("{} {} {}", proposal.id, proposal.at, new.text));
    if let Ok(made) = memory::open_memory(catalog, call, id.as_str(), None) {
        // If someone has worked on it since, a revert must not remove it.
        let created = made.record.body.trim() == body_of(&new.text)?.trim();
        return Ok(Fate::Applied { record: id, revision: made.record.revision, created });
    }
    let person = catalog.signature(call);
    let author = Signature { by: proposal.by.clone(), at: person.at };
    let approved = |file: &RelPath, front: &mut FrontMatter| approve(file, front, person, &proposal.by);
    let Written { item, created, .. } = memory::remember_under(catalog, call, new.clone(), author, id, approved)?;
    Ok(Fate::Applied { record: item.id, revision: item.revision, created })
}

/// None if the record is already as it was before.
fn open_applied(catalog: &Catalog, call: &Call, operation: &Operation) -> Result<Option<OpenRecord>> {
    let Fate::Applied { record, revision, .. } = &operation.fate else {
        return Err(Error::internal("it was not applied"));
    };
    match (memory::open_memory(catalog, call, record.as_str(), None), operation.change.target()) {
        (Err(missing), None)
            if missing.code == Code::NotFound && catalog::withheld(catalog, call, record.as_str()).is_none() =>
        {
            Ok(None)
        }
        (Ok(open), Some(target)) if open.record.revision != *revision && target.is_still(&open) => Ok(None),
        (Ok(open), _) if is_as_applied(&open, revision) => Ok(Some(open)),
        (open, _) => records::open_record(open?.located, Some(revision)).map(Some),
    }
}

/// Since then it was at most pinned or unpinned, or had its approval undone.
fn is_as_applied(open: &OpenRecord, applied: &Revision) -> bool {
    let versions = open.located.store.history.versions(&open.record.id);
    let then = versions.into_iter().find(|version| version.revision == *applied).and_then(|it| open.as_of(it.text));
    then.is_some_and(|then| {
        let later = open.record.reviews.get(then.record.reviews.len()..).unwrap_or_default();
        let bare = |open: &OpenRecord| {
            let mut front = open.front.clone();
            ["pinned", "reviews"].into_iter().for_each(|key| front.remove(key));
            front.to_string()
        };
        later.len() <= 1 && later.iter().all(|review| review.action == ReviewAction::Undo) && bare(&then) == bare(open)
    })
}

/// Reverts the correction that made `review`, if one did and the note is as it left it. Says whether it did.
pub(crate) fn revert_correction(catalog: &Catalog, call: &Call, open: &OpenRecord, review: &Review) -> Result<bool> {
    for (_, proposal) in proposals(&catalog.own.private) {
        let made_it = |operation: &Operation| match (&operation.change, &operation.fate) {
            (Change::Correct { .. }, Fate::Applied { record, revision, .. }) => {
                *record == open.record.id && review.reason == approval(&proposal.by) && is_as_applied(open, revision)
            }
            _ => false,
        };
        if let Some(number) = proposal.operations.iter().position(made_it) {
            let request = Decide { id: proposal.id.to_string(), revision: None, operations: Some(vec![number]) };
            return revert_proposal(catalog, call, request).map(|_| true);
        }
    }
    Ok(false)
}

fn take_back(catalog: &Catalog, call: &Call, operation: &mut Operation) -> Result<()> {
    match (open_applied(catalog, call, operation)?, operation.change.target(), &operation.fate) {
        (Some(open), Some(target), Fate::Applied { revision, .. }) => {
            let missing =
                || Error::new(Code::NotFound, "the earlier text is no longer in history", "Edit the note by hand.");
            let mut text = earlier_text(&open, target, revision).ok_or_else(missing)?;
            if let Some(mut earlier) = open.as_of(text.clone()).filter(|it| it.record.pinned != open.record.pinned) {
                match open.record.pinned {
                    true => earlier.front.set("pinned", Value::literal(true)),
                    false => earlier.front.remove("pinned"),
                }
                text = earlier.edited_text();
            }
            records::save_exactly(catalog, call, &open, &text, "reverted")?;
        }
        (Some(open), None, Fate::Applied { created: true, .. }) => {
            // First, or it would count as lost.
            open.located.store.history.purge(&open.record.id)?;
            records::remove_record(catalog, call, &open)?;
            catalog::note_withdrawal(catalog, call, &open.located.store);
        }
        _ => {}
    }
    operation.fate = Fate::Waiting;
    Ok(())
}

/// The record's file just before the change, which made the revision `applied`.
fn earlier_text(open: &OpenRecord, target: &Target, applied: &Revision) -> Option<String> {
    let mut versions = open.located.store.history.versions(&target.id);
    versions.truncate(versions.iter().rposition(|version| version.revision == *applied).unwrap_or(usize::MAX));
    let mut texts = versions.into_iter().rev().map(|version| version.text);
    texts.find(|text| open.as_of(text.clone()).is_some_and(|then| target.is_still(&then)))
}

/// A corrected text speaks of the code as it was at the proposal. What has changed since then still makes it stale.
fn follow_the_code(open: &mut OpenRecord, target: &Target) {
    let Ok(RecordFile { record: edited, .. }) = RecordFile::parse(&open.located.file, &open.front.to_string()) else {
        return;
    };
    let renewed = |anchor: &Anchor| {
        let pair = open.record.anchors.iter().zip(&target.anchors).find(|(old, _)| *old == anchor);
        pair.map_or(anchor, |(_, new)| new).clone()
    };
    let anchors: Vec<Anchor> = edited.anchors.iter().map(renewed).collect();
    if edited.body != open.record.body && anchors != edited.anchors {
        set_anchors(&mut open.front, &anchors);
    }
}

fn unfinished(cause: Error) -> Error {
    Error { hint: format!("{} Some of it may be done: deciding the same way again finishes it.", cause.hint), ..cause }
}

fn approval(author: &Actor) -> String {
    format!("Applied a proposal by {author}")
}

/// Applying is a person's word on the new text, which also keeps agents from changing it unasked.
fn approve(file: &RelPath, front: &mut FrontMatter, person: Signature, author: &Actor) -> Result<()> {
    let edited = RecordFile::parse(file, &front.to_string());
    let of = edited
        .map_err(|flaw| Error::invalid(format!("the new text {}", flaw.message), flaw.hint))?
        .record
        .content_digest();
    let reason = approval(author);
    let review = Review { action: ReviewAction::Approve, by: person.by, at: person.at, reason, of, target: None };
    front.append("reviews", review_value(&review));
    Ok(())
}
