//! A person accepts, rejects, replaces or forgets a lesson.

use tacit_knowledge::{
    Catalog,
    catalog::StoreKind,
    records::{self, OpenRecord},
};
use tacit_model::{Code, Error, Result, Review, ReviewAction, Revision, Status};
use tacit_project::Call;
use tacit_store::review_value;
use tacit_text::Value;

use super::{
    ShownLesson, lesson::Stage, open_lesson, propose::require_open, reader::Lessons, save_lesson, show_lesson,
    source::require_usable_sources,
};
use crate::{
    memory,
    purge::{self, Forgotten},
};

/// A project's lesson moves into the checkout, with its cases, for the team. `replaces` is retired for good.
pub fn accept_lesson(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    revision: Option<&Revision>,
    replaces: Option<&str>,
) -> Result<ShownLesson> {
    call.require_person("accept a lesson")?;
    let (mut open, lesson) = open_lesson(catalog, call, reference, revision)?;
    require_open(&lesson)?;
    let Some(proof) = lesson.validation.as_ref().filter(|_| matches!(lesson.stage, Stage::Proven | Stage::Accepted))
    else {
        let cause = lesson
            .validation
            .as_ref()
            .map_or("its cases have not been run as they are now", |_| "its cases do not show that it helps");
        return Err(Error::new(
            Code::NotProven,
            format!("the lesson is not proven: {cause}"),
            "Run `tacit learning validate`, after a change if need be.",
        ));
    };
    require_usable_sources(catalog, call, &open)?;
    // What it was proposed to replace may have been forgotten since.
    let named = replaces.map(|old| open_lesson(catalog, call, old, None)).transpose()?;
    let old = named
        .or_else(|| open_lesson(catalog, call, lesson.replaces.as_deref()?, None).ok())
        .filter(|(old, _)| old.front.str("replaced_by").is_none());
    if old
        .as_ref()
        .is_some_and(|(old, _)| old.record.id == open.record.id || old.located.store.root != open.located.store.root)
    {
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
        let signature = catalog.signature(call);
        let (reason, of) = (format!("Accepted: {}", proof.counts()), open.record.content_digest());
        let review =
            Review { action: ReviewAction::Approve, by: signature.by, at: signature.at, reason, of, target: None };
        open.front.append("reviews", review_value(&review));
        open.front.set("status", Value::text(Status::Stable));
    }
    let accepted = publish(catalog, call, open)?;
    old.map_or(Ok(()), |(old, _)| mark_replaced(catalog, call, old, accepted.item.id.as_str()))?;
    Ok(accepted)
}

fn mark_replaced(catalog: &Catalog, call: &Call, mut old: OpenRecord, successor: &str) -> Result<()> {
    old.front.set("status", Value::text(Status::Deprecated));
    old.front.set("replaced_by", Value::text(successor));
    records::save_record(catalog, call, old, "replaced").map(drop)
}

fn publish(catalog: &Catalog, call: &Call, mut open: OpenRecord) -> Result<ShownLesson> {
    let site = catalog.site(&catalog.view(call, tacit_model::Purpose::Open)?, &open.located.address());
    let written = match site.filter(|_| open.located.store.kind == StoreKind::Private) {
        None => {
            finish_publishing(catalog, call, &open)?;
            records::save_record(catalog, call, open, "accepted")?
        }
        Some(site) => {
            records::permit_write(catalog, call, &open.located.store, &open.located.entry.standing.scope)?;
            // The words of a private chat stay in private history.
            open.front.remove("evidence");
            let file = Lessons::file(&site.team, &open.record.title, &open.record.id)?;
            let written = records::create_record(catalog, call, &site.team, &Lessons, file, &open.front)?;
            records::remove_record(catalog, call, &open)?;
            written
        }
    };
    memory::embed_written(catalog, call, &written);
    show_lesson(catalog, call, &written.address().to_string())
}

/// Accepting that was cut short leaves the draft of a team's lesson in the private store.
fn finish_publishing(catalog: &Catalog, call: &Call, published: &OpenRecord) -> Result<()> {
    let (view, located) = (catalog.view(call, tacit_model::Purpose::Open)?, &published.located);
    let site = catalog.site(&view, &located.address()).filter(|_| located.store.kind == StoreKind::Checkout);
    let private: Vec<_> = site.iter().map(|site| site.private.clone()).collect();
    let left = catalog.gather(call, &view, &private, |index, filter| {
        Ok(index.by_id(filter, &published.record.id)?.into_iter().collect())
    })?;
    for draft in left {
        let draft = records::open_record(draft, None)?;
        if draft.record.body == published.record.body {
            records::remove_record(catalog, call, &draft)?;
        }
    }
    Ok(())
}

/// It stays in `learning/history`, so that the same proposal is not made again.
pub fn reject_lesson(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    revision: Option<&Revision>,
) -> Result<ShownLesson> {
    call.require_person("reject a lesson")?;
    let (mut open, lesson) = open_lesson(catalog, call, reference, revision)?;
    require_open(&lesson)?;
    open.front.set("status", Value::text(Status::Deprecated));
    save_lesson(catalog, call, open, "rejected")
}

pub fn forget_lesson(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    revision: Option<&Revision>,
) -> Result<Forgotten> {
    call.require_person("forget a lesson")?;
    let (open, _) = open_lesson(catalog, call, reference, revision)?;
    finish_publishing(catalog, call, &open)?;
    // If git put a replaced lesson's file back, only this one still says that it was replaced.
    let named = open.front.items("replaces").iter().filter_map(Value::as_str);
    for (old, lesson) in named.filter_map(|old| open_lesson(catalog, call, old, None).ok()) {
        if let Some(successor) = lesson.replaced_by.filter(|_| old.front.str("replaced_by").is_none()) {
            mark_replaced(catalog, call, old, &successor)?;
        }
    }
    let forgotten = purge::purge_record(catalog, call, &open)?;
    // Before it was accepted, the private index held it.
    catalog.with_index(&catalog.own.private, |index| Ok(index.database().scrub()))?;
    Ok(forgotten)
}
