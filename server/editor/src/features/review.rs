//! Reviewing, trusting, pinning and restoring memories, and the inbox of what awaits that.

use tacit_engine::{
    inbox::{self, Awaits, Waiting},
    memory::{self, AddReview, Merge, Merged},
    scopes,
    search::{self, Search},
};
use tacit_model::{Folder, Item, Purpose, Result, ReviewAction, ReviewState, State, Status};
use tacit_text::counted;

use super::{memory::is_memory, upkeep::is_project};
use crate::{
    Block, Button, Card, Choice, Input, Invocation, Link, Outcome, Row, Section, Span, Target, Tone, Values, Weight,
    action::Action, look, perform, scene::Scene, words,
};

pub(super) const ACTIONS: &[Action] = &[
    Action::item("memory.trust", "Trust Draft", is_draft, trust).button("Trust", "check").weight(Weight::Primary),
    Action::item("memory.restore", "Restore Memory", is_restorable, restore)
        .button("Restore", "discard")
        .weight(Weight::Primary),
    Action::item("memory.review", "Mark Reviewed", is_in_force, |scene, values| {
        review(scene, values, ReviewAction::Approve)
    })
    .asks(|_| {
        Ok(vec![Input::text("reason", "What did you check?").hint("Your name and this go into the record's file")])
    })
    .button("Mark Reviewed", "verified"),
    Action::item("memory.pin", "Pin Memory", |item| is_in_force(item) && !item.pinned, |scene, _| pin(scene, true))
        .button("Pin", "pin"),
    Action::item("memory.unpin", "Unpin Memory", |item| is_memory(item) && item.pinned, |scene, _| pin(scene, false))
        .button("Unpin", "pinned"),
    Action::item("memory.dispute", "Dispute Memory", is_in_force, |scene, values| {
        review(scene, values, ReviewAction::Dispute)
    })
    .asks(|_| {
        Ok(vec![
            Input::text("reason", "What is wrong with it?").hint("Agents will not see it while the dispute stands"),
        ])
    })
    .button("Dispute", "warning")
    .weight(Weight::Rare),
    Action::item("memory.replace", "Replace with a Reviewed Memory", is_memory, |scene, values| {
        review(scene, values, ReviewAction::Replace)
    })
    .asks(ask_successor)
    .button("Replace", "arrow-swap")
    .weight(Weight::Rare),
    Action::item("memory.undo", "Undo Latest Review", has_review, |scene, values| {
        review(scene, values, ReviewAction::Undo)
    })
    .asks(|_| Ok(vec![Input::text("reason", "Why is the latest review taken back?")]))
    .button("Undo Review", "discard")
    .weight(Weight::Rare),
    Action::item("memory.history", "Show History", is_memory, history)
        .button("History", "history")
        .weight(Weight::Rare),
    Action::anywhere("memory.recover", "Restore a Vanished Memory", recover).asks(ask_lost),
    Action::anywhere("memory.merge", "Merge Near-Duplicates", merge)
        .on(is_memories)
        .asks(ask_merge)
        .button("Merge Duplicates", "merge")
        .weight(Weight::Rare),
    Action::anywhere("memory.filter", "Find Memories by Scope, Tag or Date", filter)
        .on(is_memories)
        .asks(ask_filter)
        .button("Filter", "filter")
        .weight(Weight::Rare),
    Action::anywhere("inbox.open", "Open Inbox", inbox).on(is_project).button("Inbox", "inbox"),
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
    is_memory(item) && (item.review != Some(ReviewState::Unreviewed) || item.state == Some(State::Deprecated))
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
            "no other memory here is reviewed",
            "Mark its successor as reviewed first.",
        ));
    }
    Ok(vec![Input::choice("successor", "Which record takes its place?", choices), Input::text("reason", "Why?")])
}

fn review(scene: &Scene, values: &Values, action: ReviewAction) -> Result<Outcome> {
    let (reason, successor) = (values.text("reason")?.to_owned(), values.get("successor").map(str::to_owned));
    let request = AddReview { id: scene.reference()?, revision: scene.revision(), action, reason, successor };
    let item = memory::review_memory(scene.engine, scene.call, request)?;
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

pub(super) fn history(scene: &Scene, values: &Values) -> Result<Outcome> {
    if let Some(version) = values.get("version") {
        let item = memory::restore_memory(
            scene.engine,
            scene.call,
            &scene.reference()?,
            scene.revision().as_ref(),
            Some(&version.into()),
        )?;
        return Ok(Outcome::said("That text is back.").opening(item.address));
    }
    let history = memory::record_history(scene.engine, scene.call, &scene.reference()?)?;
    let rows = history.versions.into_iter().enumerate().map(|(n, version)| Row {
        description: format!(
            "{}, {}",
            version.by.name().unwrap_or("unknown"),
            version.at.strftime("%Y-%m-%d %H:%M UTC")
        ),
        blocks: vec![Block::Diff { text: version.diff }],
        buttons: (n > 0 && is_memory(&history.item))
            .then(|| {
                Button::new(
                    "Restore This Text",
                    scene.invocation("memory.history").with("version", version.revision.as_str()),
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
            "no memory has vanished",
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

fn merging(scene: &Scene, dry_run: bool) -> Result<Merged> {
    let in_shared = scene.focus().is_some_and(|folder| folder.address.root == tacit_model::Root::Shared);
    let scope = if in_shared { tacit_model::Scope::Shared } else { tacit_model::Scope::Main };
    memory::merge_memories(scene.engine, scene.call, Merge { scope: Some(scope), dry_run, ..Merge::default() })
}

fn ask_merge(scene: &Scene) -> Result<Vec<Input>> {
    let groups = merging(scene, true)?.groups;
    let pairs = groups
        .iter()
        .flat_map(|group| group.retired.iter().map(|old| format!("“{}” into “{}”", old.title, group.kept.title)));
    let pairs: Vec<String> = pairs.collect();
    let question = format!("Merge {} into newer ones?", counted(pairs.len(), "record"));
    let hint =
        format!("{}. The older ones are deprecated, and can be restored.", tacit_text::clip(&pairs.join("; "), 600));
    Ok((!pairs.is_empty()).then(|| Input::confirm(question, "Merge").hint(hint)).into_iter().collect())
}

fn merge(scene: &Scene, _: &Values) -> Result<Outcome> {
    let retired: usize = merging(scene, false)?.groups.iter().map(|group| group.retired.len()).sum();
    Ok(Outcome::said(format!("Merged {}.", counted(retired, "near-duplicate"))).important())
}

fn ask_filter(scene: &Scene) -> Result<Vec<Input>> {
    let scopes = scopes::scopes(scene.engine, scene.call)?;
    let scopes = scopes
        .iter()
        .map(|count| Choice::new(&count.scope, count.scope.to_string(), counted(count.memories, "record")));
    let states =
        [Choice::new("current", "Only those in use", ""), Choice::new("all", "Deprecated and hidden ones too", "")];
    Ok(vec![
        Input::choice("scope", "In which scope?", scopes).default("main"),
        Input::text("tags", "With these tags, with commas between them").optional(),
        Input::text("since", "Written or corrected since").hint("2026-03-14").optional(),
        Input::choice("states", "Which records?", states).default("current"),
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
        format!("The newest {}", counted(items.len(), "record")),
        vec![Section::new("", vec![Block::items(&items)])],
    )))
}

fn inbox(scene: &Scene, _: &Values) -> Result<Outcome> {
    let inbox = inbox::inbox(scene.engine, scene.call)?;
    let row = |waiting: &Waiting| match waiting.awaits {
        Awaits::Lost => {
            let project = Target { address: Some(scene.engine.root().clone()), ..Target::default() };
            let restore = Invocation::new("memory.recover", project).with("id", waiting.item.id.as_str());
            Row {
                title: look::title(&waiting.item).into(),
                buttons: vec![Button::new("Restore", restore)],
                ..Row::from(&waiting.item)
            }
        }
        _ => {
            let wanted = |button: &Button| {
                button.weight == Weight::Primary
                    || (waiting.awaits == Awaits::Review && button.invocation.action == "memory.review")
            };
            Row {
                buttons: perform::buttons_on(&waiting.item).into_iter().filter(wanted).collect(),
                ..Row::from(&waiting.item)
            }
        }
    };
    let groups = inbox.items.chunk_by(|a, b| a.awaits == b.awaits);
    let mut sections: Vec<Section> = groups
        .map(|group| {
            Section::new(
                words::inbox_heading(group[0].awaits),
                vec![Block::List { rows: group.iter().map(row).collect() }],
            )
        })
        .collect();
    let problems: Vec<Vec<Span>> = inbox
        .problems
        .iter()
        .map(|problem| vec![problem.path.as_str().into(), format!("{}. {}", problem.message, problem.hint).into()])
        .collect();
    sections.extend(
        (!problems.is_empty())
            .then(|| Section::new("Files to mend", vec![Block::table(&["File", "Problem"], problems)])),
    );
    if sections.is_empty() {
        sections.push(Section::new("", vec![Block::text("Nothing awaits you.")]));
    }
    Ok(Outcome::report(Card { icon: "inbox".to_owned(), ..Card::report("Inbox", sections) }))
}
