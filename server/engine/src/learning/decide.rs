//! A person accepts, rejects, replaces or forgets a lesson.

use tacit_model::{Code, Error, Result, Review, ReviewAction, Revision, Status};
use tacit_store::review_value;
use tacit_text::Value;

use super::{Lessons, ShownLesson, Stage, propose::require_open};
use crate::{Call, Engine, Forgotten, records::OpenRecord, store::StoreKind};

impl Engine {
    /// A project's lesson moves into the checkout, with its cases, for the team. `replaces` is retired for good.
    pub fn accept_lesson(
        &self,
        call: &Call,
        reference: &str,
        revision: Option<&Revision>,
        replaces: Option<&str>,
    ) -> Result<ShownLesson> {
        call.require_person("accept a lesson")?;
        let (mut open, lesson) = self.open_lesson(call, reference, revision)?;
        require_open(&lesson)?;
        let Some(proof) =
            lesson.validation.as_ref().filter(|_| matches!(lesson.stage, Stage::Proven | Stage::Accepted))
        else {
            let cause = lesson
                .validation
                .as_ref()
                .map_or("its cases have not been run as they are now", |proof| proof.verdict().meaning());
            return Err(Error::new(
                Code::NotProven,
                format!("the lesson is not proven: {cause}"),
                "Run `tacit learning validate`, after a change if need be.",
            ));
        };
        self.require_usable_sources(call, &open)?;
        // What it was proposed to replace may have been forgotten since.
        let named = replaces.map(|old| self.open_lesson(call, old, None)).transpose()?;
        let old = named
            .or_else(|| self.open_lesson(call, lesson.replaces.as_deref()?, None).ok())
            .filter(|(old, _)| old.front.str("replaced_by").is_none());
        if old.as_ref().is_some_and(|(old, _)| {
            old.record.id == open.record.id || old.located.store.root != open.located.store.root
        }) {
            return Err(Error::invalid(
                "a lesson replaces only another lesson of its own project",
                "`tacit learning list` shows them.",
            ));
        }

        if let Some((old, _)) = &old {
            // What an earlier acceptance replaced stays replaced.
            let was_accepted = !open.record.reviews.is_empty();
            let earlier = open.front.items("replaces").iter().filter(|_| was_accepted);
            let id = Value::text(&old.record.id);
            let all: Vec<Value> = earlier.filter(|earlier| **earlier != id).chain([&id]).cloned().collect();
            open.front.set("replaces", if all.len() == 1 { id } else { Value::List(all) });
        }
        if lesson.stage == Stage::Proven {
            let signature = self.signature(call);
            let (reason, of) = (format!("Accepted: {}", proof.counts()), open.record.content_digest());
            let review =
                Review { action: ReviewAction::Approve, by: signature.by, at: signature.at, reason, of, target: None };
            open.front.append("reviews", review_value(&review));
            open.front.set("status", Value::text(Status::Stable));
        }
        let accepted = self.publish(call, open)?;
        old.map_or(Ok(()), |(old, _)| self.mark_replaced(call, old, accepted.item.id.as_str()))?;
        Ok(accepted)
    }

    fn mark_replaced(&self, call: &Call, mut old: OpenRecord, successor: &str) -> Result<()> {
        old.front.set("status", Value::text(Status::Deprecated));
        old.front.set("replaced_by", Value::text(successor));
        self.save_record(call, old, "replaced").map(drop)
    }

    fn publish(&self, call: &Call, mut open: OpenRecord) -> Result<ShownLesson> {
        let site = self.site(&self.view(call, tacit_model::Purpose::Open)?, &open.located.address());
        let written = match site.filter(|_| open.located.store.kind == StoreKind::Private) {
            None => {
                self.finish_publishing(call, &open)?;
                self.save_record(call, open, "accepted")?
            }
            Some(site) => {
                self.permit_write(call, &open.located.store, &open.located.entry.standing.scope)?;
                // The words of a private chat stay in private history.
                open.front.remove("evidence");
                let file = Lessons::file(&site.team, &open.record.title, &open.record.id)?;
                let written = self.create_record(call, &site.team, &Lessons, file, &open.front)?;
                self.remove_record(call, &open)?;
                written
            }
        };
        self.embed_written(call, &written);
        self.lesson(call, &written.address().to_string())
    }

    /// Accepting that was cut short leaves the draft of a team's lesson in the private store.
    fn finish_publishing(&self, call: &Call, published: &OpenRecord) -> Result<()> {
        let (view, located) = (self.view(call, tacit_model::Purpose::Open)?, &published.located);
        let site = self.site(&view, &located.address()).filter(|_| located.store.kind == StoreKind::Checkout);
        let private: Vec<_> = site.iter().map(|site| site.private.clone()).collect();
        let left = self.gather(call, &view, &private, |index, filter| {
            Ok(index.by_id(filter, &published.record.id)?.into_iter().collect())
        })?;
        for draft in left {
            let draft = self.open_record(draft, None)?;
            if draft.record.body == published.record.body {
                self.remove_record(call, &draft)?;
            }
        }
        Ok(())
    }

    /// It stays in `learning/history`, so that the same proposal is not made again.
    pub fn reject_lesson(&self, call: &Call, reference: &str, revision: Option<&Revision>) -> Result<ShownLesson> {
        call.require_person("reject a lesson")?;
        let (mut open, lesson) = self.open_lesson(call, reference, revision)?;
        require_open(&lesson)?;
        open.front.set("status", Value::text(Status::Deprecated));
        self.save_lesson(call, open, "rejected")
    }

    pub fn forget_lesson(&self, call: &Call, reference: &str, revision: Option<&Revision>) -> Result<Forgotten> {
        call.require_person("forget a lesson")?;
        let (open, _) = self.open_lesson(call, reference, revision)?;
        self.finish_publishing(call, &open)?;
        // If git put a replaced lesson's file back, only this one still says that it was replaced.
        let named = open.front.items("replaces").iter().filter_map(Value::as_str);
        for (old, lesson) in named.filter_map(|old| self.open_lesson(call, old, None).ok()) {
            if let Some(successor) = lesson.replaced_by.filter(|_| old.front.str("replaced_by").is_none()) {
                self.mark_replaced(call, old, &successor)?;
            }
        }
        let forgotten = self.purge_record(call, &open)?;
        // Before it was accepted, the private index held it.
        self.with_index(&self.own.private, |index| Ok(index.database().scrub()))?;
        Ok(forgotten)
    }
}
