//! Reviewing, trusting, pinning, merging and restoring notes.

use tacit_engine::{
    memory::{self, AddReview, Merge, MergedGroup, PastVersion},
    scopes,
    search::{self, Search},
};
use tacit_model::{Folder, Item, Purpose, Result, ReviewAction, ReviewState, Root, Scope, State, Status};
use tacit_text::counted;

use super::memory::is_memory;
use crate::{
    Block, Button, Card, Choice, Input, Link, Outcome, Row, Section, Span, Tone, Values, Weight, action::Action, look,
    scene::Scene,
};

pub(super) const ACTIONS: &[Action] = &[
    Action::item("memory.trust", "Trust Draft", is_draft, trust).button("Trust", "check").weight(Weight::Primary),
    Action::item("memory.restore", "Restore Note", is_restorable, restore)
        .button("Restore", "discard")
        .weight(Weight::Primary),
    Action::item("memory.review", "Mark Reviewed", is_in_force, |scene, values| {
        review(scene, values, ReviewAction::Approve)
    })
    .asks(|_| Ok(vec![Input::text("reason", "What did you check?").hint("Your name and this go into the note's file")]))
    .button("Mark Reviewed", "verified"),
    Action::item("memory.pin", "Pin Note", |item| is_in_force(item) && !item.pinned, |scene, _| pin(scene, true))
        .button("Pin", "pin"),
    Action::item("memory.unpin", "Unpin Note", |item| is_memory(item) && item.pinned, |scene, _| pin(scene, false))
        .button("Unpin", "pinned"),
    Action::item("memory.dispute", "Dispute Note", is_in_force, |scene, values| {
        review(scene, values, ReviewAction::Dispute)
    })
    .asks(|_| {
        Ok(vec![
            Input::text("reason", "What is wrong with it?").hint("Agents will not see it while the dispute stands"),
        ])
    })
    .button("Dispute", "warning")
    .weight(Weight::Rare),
    Action::item("memory.replace", "Replace with a Reviewed Note", is_memory, |scene, values| {
        review(scene, values, ReviewAction::Replace)
    })
    .asks(ask_successor)
    .button("Replace", "arrow-swap")
    .weight(Weight::Rare),
    Action::item("memory.undo", "Undo Latest Review", has_review, |scene, values| {
        review(scene, values, ReviewAction::Undo)
    })
    .asks(|_| {
        Ok(vec![
            Input::text("reason", "Why is the latest review taken back?")
                .hint("If it applied a proposal, the earlier text returns"),
        ])
    })
    .button("Undo Review", "discard")
    .weight(Weight::Rare),
    Action::item("memory.history", "Show History", is_memory, history)
        .page()
        .button("History", "history")
        .weight(Weight::Rare),
    Action::item("memory.restore-text", "Restore an Earlier Text", is_memory, restore_text)
        .asks(ask_version)
        .button("Earlier Text", "discard")
        .weight(Weight::Rare),
    Action::anywhere("memory.recover", "Restore a Vanished Note", recover).asks(ask_lost),
    Action::anywhere("memory.merge", "Merge Near-Duplicates", merge)
        .on(is_memories)
        .asks(ask_merge)
        .bound_to(|scene| Ok(merged_pairs(scene)?.concat()))
        .button("Merge Duplicates", "merge")
        .weight(Weight::Rare),
    Action::anywhere("memory.filter", "Find Notes by Scope, Tag or Date", filter)
        .on(is_memories)
        .page()
        .asks(ask_filter)
        .button("Filter", "filter")
        .weight(Weight::Rare),
];

fn is_memories(item: &Item) -> bool {
    item.address.place.as_str() == "memories"
}

fn is_draft(item: &Item) -> bool {
    is_memory(item) && item.state == Some(State::Draft)
}

fn is_in_force(item: &Item) -> bool {
    is_memory(item) && item.state == Some(State::Live)
}

fn is_restorable(item: &Item) -> bool {
    is_memory(item) && (item.state == Some(State::Forgotten) || item.status == Some(Status::Deprecated))
}

fn has_review(item: &Item) -> bool {
    let is_replaced = item.state == Some(State::Deprecated) && item.status != Some(Status::Deprecated);
    is_memory(item) && (item.review != Some(ReviewState::Unreviewed) || is_replaced)
}

fn trust(scene: &Scene, _: &Values) -> Result<Outcome> {
    memory::trust_memory(scene.engine, scene.call, &scene.reference()?, scene.revision().as_ref())?;
    Ok(Outcome::said("Trusted. Agents see it from now on."))
}

fn pin(scene: &Scene, pinned: bool) -> Result<Outcome> {
    memory::pin_memory(scene.engine, scene.call, &scene.reference()?, scene.revision().as_ref(), pinned)?;
    Ok(Outcome::said(if pinned { "Pinned. It is in every brief." } else { "Unpinned." }))
}

fn restore(scene: &Scene, _: &Values) -> Result<Outcome> {
    memory::restore_memory(scene.engine, scene.call, &scene.reference()?, scene.revision().as_ref(), None)?;
    Ok(Outcome::said("Restored."))
}

fn ask_successor(scene: &Scene) -> Result<Vec<Input>> {
    let (engine, item) = (scene.engine, scene.item()?);
    let view = engine.view(scene.call, Purpose::List)?;
    let stores = engine.site(&view, &item.address).map(|site| site.stores()).unwrap_or_default();
    let live = engine.entries_where(scene.call, &view, &stores, |standing| {
        standing.folder == Folder::Memories && standing.state == State::Live
    })?;
    let reviewed = live.iter().filter(|located| !located.entry.reviewers.is_empty() && located.entry.id != item.id);
    let choices: Vec<Choice> =
        reviewed.map(|located| Choice::new(located.address(), &located.entry.title, &located.entry.kind)).collect();
    if choices.is_empty() {
        return Err(tacit_model::Error::invalid(
            "no other note here is reviewed",
            "Mark its successor as reviewed first.",
        ));
    }
    Ok(vec![Input::choice("successor", "Which note takes its place?", choices), Input::text("reason", "Why?")])
}

fn review(scene: &Scene, values: &Values, action: ReviewAction) -> Result<Outcome> {
    let (reason, successor) = (values.text("reason")?.to_owned(), values.get("successor").map(str::to_owned));
    let request = AddReview { id: scene.reference()?, revision: scene.revision(), action, reason, successor };
    let item = memory::review_memory(scene.engine, scene.call, request)?;
    if action == ReviewAction::Undo && item.summary != scene.item()?.summary {
        return Ok(Outcome::said("The earlier text is back, and the proposal waits again."));
    }
    Ok(Outcome::said(format!("Saved: {}.", item.byline())))
}

/// Each review with its person and reason, on a memory's card.
pub(super) fn reviews(scene: &Scene, card: &mut Card) -> Result<()> {
    if !is_memory(scene.item()?) {
        return Ok(());
    }
    let record = memory::open_memory(scene.engine, scene.call, &scene.reference()?, None)?.record;
    let (standing, digest) = (record.standing_reviews(), record.content_digest());
    let rows = record.reviews.iter().rev().map(|review| {
        let what = match review.action {
            ReviewAction::Undo => Span::toned("Undid a review", Tone::Muted),
            _ if !standing.contains(&review) => {
                Span::toned(format!("{} (undone)", look::sentence_case(&review.action.to_string())), Tone::Muted)
            }
            ReviewAction::Approve if review.of != digest => Span::toned("Reviewed an earlier text", Tone::Muted),
            ReviewAction::Approve => "Reviewed".into(),
            ReviewAction::Dispute => Span::toned("Disputed", Tone::Bad),
            ReviewAction::Replace => {
                match review.target.as_ref().and_then(|id| scene.engine.locate(scene.call, id).ok()) {
                    Some(new) => Span::linked(
                        format!("Replaced by “{}”", new.entry.title),
                        Link::Item { address: new.address() },
                    ),
                    None => "Replaced".into(),
                }
            }
        };
        let date = review.at.map(|at| at.strftime("%Y-%m-%d").to_string()).unwrap_or_default();
        vec![what, review.by.name().unwrap_or("Unknown").into(), date.into(), review.reason.as_str().into()]
    });
    let rows: Vec<_> = rows.collect();
    card.sections.extend(
        (!rows.is_empty())
            .then(|| Section::new("Reviews", vec![Block::table(&["What", "Who", "When", "Reason"], rows)])),
    );
    Ok(())
}

fn written_by(version: &PastVersion) -> String {
    format!("{}, {}", version.by.name().unwrap_or("unknown"), version.at.strftime("%Y-%m-%d %H:%M UTC"))
}

fn ask_version(scene: &Scene) -> Result<Vec<Input>> {
    let versions = memory::record_history(scene.engine, scene.call, &scene.reference()?)?.versions;
    let choices = versions.iter().map(|it| Choice::new(&it.revision, look::sentence_case(&it.action), written_by(it)));
    Ok(vec![Input::choice("version", "The text after which change?", choices)])
}

fn restore_text(scene: &Scene, values: &Values) -> Result<Outcome> {
    let (note, version) = (scene.reference()?, values.text("version")?.into());
    let item = memory::restore_memory(scene.engine, scene.call, &note, scene.revision().as_ref(), Some(&version))?;
    Ok(Outcome::said("That text is back.").opening(item.address))
}

pub(super) fn history(scene: &Scene, _: &Values) -> Result<Outcome> {
    let history = memory::record_history(scene.engine, scene.call, &scene.reference()?)?;
    let rows = history.versions.into_iter().enumerate().map(|(n, version)| Row {
        description: written_by(&version),
        blocks: vec![Block::unified(version.diff)],
        buttons: (n > 0 && is_memory(&history.item))
            .then(|| {
                Button::new(
                    "Restore This Text",
                    scene.invocation("memory.restore-text").with("version", version.revision.as_str()),
                )
            })
            .into_iter()
            .collect(),
        ..Row::new(look::sentence_case(&version.action))
    });
    let rows = history.notice.map(Row::new).into_iter().chain(rows);
    let sections = vec![Section::new("", vec![Block::List { rows: rows.collect() }])];
    Ok(Outcome::report(Card {
        icon: "history".to_owned(),
        ..Card::report(format!("History of “{}”", look::title(&history.item)), sections)
    }))
}

fn ask_lost(scene: &Scene) -> Result<Vec<Input>> {
    let lost = memory::lost_memories(scene.engine, scene.call)?;
    if lost.is_empty() {
        return Err(tacit_model::Error::invalid(
            "no note has vanished",
            "Those that were committed are in git's history.",
        ));
    }
    Ok(vec![Input::choice(
        "id",
        "Which one?",
        lost.iter().map(|lost| Choice::new(&lost.entry.id, &lost.entry.title, &lost.entry.kind)),
    )])
}

fn recover(scene: &Scene, values: &Values) -> Result<Outcome> {
    Ok(Outcome::said("Restored.")
        .opening(memory::restore_memory(scene.engine, scene.call, values.text("id")?, None, None)?.address))
}

/// Within each scope, so that nothing private is published and the team loses nothing.
fn merging(scene: &Scene, dry_run: bool) -> Result<Vec<MergedGroup>> {
    let scopes = match scene.focus().map_or(scene.engine.root(), |folder| &folder.address).root {
        Root::Shared => vec![Scope::Shared],
        Root::Project(_) => vec![Scope::Main, Scope::Personal],
        _ => vec![Scope::Main],
    };
    let mut groups = Vec::new();
    for scope in scopes {
        let request = Merge { scope: Some(scope), dry_run, ..Merge::default() };
        groups.extend(memory::merge_memories(scene.engine, scene.call, request)?.groups);
    }
    Ok(groups)
}

fn merged_pairs(scene: &Scene) -> Result<Vec<String>> {
    let groups = merging(scene, true)?;
    let pairs = groups
        .iter()
        .flat_map(|group| group.retired.iter().map(|old| format!("“{}” into “{}”", old.title, group.kept.title)));
    Ok(pairs.collect())
}

fn ask_merge(scene: &Scene) -> Result<Vec<Input>> {
    let pairs = merged_pairs(scene)?;
    let question = format!("Merge {} into newer ones?", counted(pairs.len(), "note"));
    let hint =
        format!("{}. The older ones are deprecated, and can be restored.", tacit_text::clip(&pairs.join("; "), 600));
    Ok((!pairs.is_empty()).then(|| Input::confirm(question, "Merge").hint(hint)).into_iter().collect())
}

fn merge(scene: &Scene, _: &Values) -> Result<Outcome> {
    let retired: usize = merging(scene, false)?.iter().map(|group| group.retired.len()).sum();
    Ok(Outcome::said(format!("Merged {}.", counted(retired, "near-duplicate"))).important())
}

fn ask_filter(scene: &Scene) -> Result<Vec<Input>> {
    let scopes = scopes::scopes(scene.engine, scene.call)?;
    let scopes =
        scopes.iter().map(|count| Choice::new(&count.scope, count.scope.to_string(), counted(count.memories, "note")));
    let states =
        [Choice::new("current", "Only those in use", ""), Choice::new("all", "Deprecated and hidden ones too", "")];
    Ok(vec![
        Input::choice("scope", "In which scope?", scopes).default("main"),
        Input::text("tags", "With these tags, with commas between them").optional(),
        Input::text("since", "Written or corrected since").hint("2026-03-14").optional(),
        Input::choice("states", "Which notes?", states).default("current"),
    ])
}

fn filter(scene: &Scene, values: &Values) -> Result<Outcome> {
    let unreadable = |cause| tacit_model::Error::invalid(format!("that {cause}"), "Write the date as 2026-03-14.");
    let request = Search {
        within: Some(Folder::Memories.to_string()),
        limit: Some(100),
        scope: values.text("scope")?.parse()?,
        tags: tacit_text::Value::text(values.get("tags").unwrap_or("")).strings(),
        since: values.get("since").map(tacit_text::parse_time).transpose().map_err(unreadable)?,
        deprecated: values.get("states") == Some("all"),
        ..Search::default()
    };
    let items = search::search(scene.engine, scene.call, request)?.items;
    Ok(Outcome::report(Card::report(
        format!("The newest {}", counted(items.len(), "note")),
        vec![Section::new("", vec![Block::items(&items)])],
    )))
}
