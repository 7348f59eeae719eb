//! A person applies, dismisses or reverts a proposal's operations: all that were chosen, or none.

use std::time::Duration;

use serde::Deserialize;
use tacit_disk::Lock;
use tacit_model::{Actor, Code, Error, Item, Result, Review, ReviewAction, Revision, Signature, Status};
use tacit_store::{RecordFile, review_value};
use tacit_text::Value;

use super::{Change, Fate, Operation, Proposal, Proposals};
use crate::{Call, Engine, readers::Reader, records::OpenRecord};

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

impl Engine {
    pub fn apply_proposal(&self, call: &Call, request: Decide) -> Result<Item> {
        self.decide_on(call, &request, Fate::is_waiting, |proposal, chosen| {
            chosen.iter().try_for_each(|number| self.check_applies(call, &proposal.operations[*number].change))?;
            for (done, number) in chosen.iter().enumerate() {
                match self.apply(call, proposal, &proposal.operations[*number]) {
                    Ok(fate) => proposal.operations[*number].fate = fate,
                    Err(cause) => {
                        for earlier in chosen[..done].iter().rev() {
                            self.take_back(call, &mut proposal.operations[*earlier])?;
                        }
                        return Err(cause);
                    }
                }
            }
            Ok(())
        })
    }

    pub fn dismiss_proposal(&self, call: &Call, request: Decide) -> Result<Item> {
        self.decide_on(call, &request, Fate::is_waiting, |proposal, chosen| {
            chosen.iter().for_each(|number| proposal.operations[*number].fate = Fate::Dismissed);
            Ok(())
        })
    }

    /// Puts the records back as they were, unless one has changed since. The operations wait again.
    pub fn revert_proposal(&self, call: &Call, request: Decide) -> Result<Item> {
        self.decide_on(call, &request, Fate::is_applied, |proposal, chosen| {
            chosen.iter().try_for_each(|number| self.open_applied(call, &proposal.operations[*number]).map(drop))?;
            chosen.iter().rev().try_for_each(|number| self.take_back(call, &mut proposal.operations[*number]))
        })
    }

    fn decide_on(
        &self,
        call: &Call,
        request: &Decide,
        fits: fn(&Fate) -> bool,
        work: impl FnOnce(&mut Proposal, &[usize]) -> Result<()>,
    ) -> Result<Item> {
        call.require_person("decide on a proposal")?;
        let located = self.locate(call, &request.id)?;
        if located.reader.name() != Proposals.name() {
            return Err(Error::invalid(
                format!("{} is not a proposal", request.id),
                "`tacit inbox` lists those that wait.",
            ));
        }
        if located.store.root != *self.root() {
            return Err(Error::invalid(
                "that proposal is for another project",
                "Decide on it in that project's checkout.",
            ));
        }
        // Not the shelf's lock, which each write on the way takes for itself.
        let _deciding = Lock::acquire(&located.store.shelf.base().join("tmp/proposals.lock"), PATIENCE)?;
        let (mut proposal, current) = Proposal::read(&located.store, &located.file)?;
        if request.revision.as_ref().is_some_and(|expected| *expected != current) {
            return Err(Error::new(
                Code::Conflict,
                format!("the proposal is now at revision {current}"),
                "Read it again.",
            ));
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
        let outcome = work(&mut proposal, &chosen);
        // Even after a failure the file must say what was done, if rolling back failed too.
        let changed = !proposal.operations.iter().map(|operation| &operation.fate).eq(&before);
        let kept = if changed { self.keep_proposal(&located.store, &proposal)? } else { located };
        outcome.map(|()| self.item(&kept))
    }

    fn check_applies(&self, call: &Call, change: &Change) -> Result<()> {
        change.target().map_or(Ok(()), |_| self.open_target(call, change).map(drop))
    }

    /// The record to change, and whether an interrupted run has changed it already.
    fn open_target(&self, call: &Call, change: &Change) -> Result<(OpenRecord, bool)> {
        let target = change.target().ok_or_else(|| Error::internal("an addition has no target"))?;
        let open = self.open_memory(call, target.id.as_str(), None)?;
        let versions = open.located.store.history.versions(&target.id);
        let is_done = matches!(versions.as_slice(), [.., before, last]
            if before.revision == target.revision && last.revision == open.record.revision && last.action == APPLIED);
        let has_effect = match change {
            Change::Correct { edit, .. } => {
                edit.text.as_ref().is_some_and(|text| text.trim() == open.record.body.trim())
            }
            _ => open.record.status == Status::Deprecated,
        };
        if open.record.revision == target.revision || (is_done && has_effect) {
            let done = open.record.revision != target.revision;
            return Ok((open, done));
        }
        let message = format!("“{}” changed after this was proposed", target.title);
        Err(Error::new(Code::Conflict, message, "Dismiss the operation, or make the change by hand."))
    }

    fn apply(&self, call: &Call, proposal: &Proposal, operation: &Operation) -> Result<Fate> {
        let person = self.signature(call);
        let author = Signature { by: proposal.by.clone(), at: person.at };
        let (mut open, created) = match &operation.change {
            Change::Add(new) => {
                let written = self.remember_as(call, new.clone(), author.clone())?;
                if !written.created {
                    return Ok(Fate::Applied {
                        record: written.item.id,
                        revision: written.item.revision,
                        created: false,
                    });
                }
                (self.open_memory(call, written.item.id.as_str(), None)?, true)
            }
            change => match self.open_target(call, change)? {
                (open, true) => {
                    return Ok(Fate::Applied {
                        record: open.record.id,
                        revision: open.record.revision,
                        created: false,
                    });
                }
                (open, false) => (open, false),
            },
        };
        match &operation.change {
            Change::Retire { .. } => open.front.set("status", Value::text(Status::Deprecated)),
            change => {
                if let Change::Correct { edit, .. } = change {
                    self.rewrite(&mut open, edit, &author)?;
                }
                approve(&mut open, person.by, &author)?;
            }
        }
        let saved = self.save_record(call, open, APPLIED)?.entry;
        Ok(Fate::Applied { record: saved.id, revision: saved.revision, created })
    }

    fn open_applied(&self, call: &Call, operation: &Operation) -> Result<OpenRecord> {
        let Fate::Applied { record, revision, .. } = &operation.fate else {
            return Err(Error::internal("it was not applied"));
        };
        self.open_memory(call, record.as_str(), Some(revision))
    }

    fn take_back(&self, call: &Call, operation: &mut Operation) -> Result<()> {
        let open = self.open_applied(call, operation)?;
        let history = open.located.store.history.clone();
        match (operation.change.target(), &operation.fate) {
            (Some(target), _) => {
                let before =
                    history.versions(&target.id).into_iter().find(|version| version.revision == target.revision);
                let missing = || {
                    Error::new(Code::NotFound, "the earlier text is no longer in history", "Edit the record by hand.")
                };
                let text = before.ok_or_else(missing)?.text;
                self.save_exactly(call, &open, &text, "reverted")?;
            }
            (None, Fate::Applied { created: true, .. }) => {
                self.remove_record(call, &open)?;
                history.purge(&open.record.id)?;
            }
            (None, _) => {}
        }
        operation.fate = Fate::Waiting;
        Ok(())
    }
}

/// Applying is a person's word on the new text, which also keeps agents from changing it unasked.
fn approve(open: &mut OpenRecord, person: Actor, author: &Signature) -> Result<()> {
    let edited = RecordFile::parse(&open.located.file, &open.front.to_string());
    let of = edited
        .map_err(|flaw| Error::invalid(format!("the new text {}", flaw.message), flaw.hint))?
        .record
        .content_digest();
    let reason = format!("Applied a proposal by {}", author.by);
    let review = Review { action: ReviewAction::Approve, by: person, at: author.at, reason, of, target: None };
    open.front.append("reviews", review_value(&review));
    Ok(())
}
