//! Having the chat model summarise, find memories and commit a chat.

use tacit_engine::{distill, sessions::CHAT};
use tacit_model::{Folder, Item, Result};
use tacit_text::counted;

use crate::{Block, Card, Outcome, Section, Span, Tone, Values, Weight, action::Action, scene::Scene, words};

pub(super) const ACTIONS: &[Action] = &[
    Action::item("session.commit", "Commit Chat", is_chat, commit)
        .button("Commit", "git-commit")
        .weight(Weight::Primary)
        .working("Reading the chat"),
    Action::item("item.find-memories", "Find Notes Worth Keeping", is_document, find_memories)
        .button("Find Notes", "sparkle")
        .working("Looking for notes"),
    Action::item("item.summarize", "Summarise with the Model", can_be_summarised, summarize)
        .button("Summarise", "sparkle")
        .weight(Weight::Rare)
        .working("Summarising"),
];

fn is_chat(item: &Item) -> bool {
    item.kind == CHAT && item.address.folder() == Some(Folder::Sessions)
}

fn is_document(item: &Item) -> bool {
    !item.is_folder() && matches!(item.address.folder(), Some(Folder::Library | Folder::Resources))
}

fn can_be_summarised(item: &Item) -> bool {
    item.address.folder().is_some_and(|folder| !matches!(folder, Folder::Recall | Folder::Commits))
}

fn commit(scene: &Scene, _: &Values) -> Result<Outcome> {
    let committed = distill::commit_chat(scene.engine, scene.call, &scene.reference()?)?;
    let message = if committed.created { "Committed." } else { "Nothing was said since this commit." };
    Ok(Outcome::said(message).opening(committed.item.address))
}

fn find_memories(scene: &Scene, _: &Values) -> Result<Outcome> {
    let drafts = distill::find_memories(scene.engine, scene.call, &scene.reference()?)?;
    let about = Block::text("Each is private, and agents do not see it until you trust it.");
    let sections = (!drafts.items.is_empty()).then(|| Section::new("", vec![about, Block::items(&drafts.items)]));
    let card = Card::report(format!("Found {}", counted(drafts.items.len(), "draft")), sections.into_iter().collect());
    Ok(Outcome::report(Card { notices: words::left_out_of(&drafts).into_iter().map(Span::from).collect(), ..card }))
}

fn summarize(scene: &Scene, _: &Values) -> Result<Outcome> {
    let summary = distill::summarize(scene.engine, scene.call, &scene.reference()?)?;
    let message = if summary.cached { "Its summary is up to date." } else { "Summarised." };
    Ok(Outcome::said(message).opening(scene.item()?.address.clone()))
}

pub(super) fn card_part(scene: &Scene, card: &mut Card) -> Result<()> {
    if let Some(summary) = distill::kept_summary(scene.engine, scene.call, scene.document()?) {
        let credit = Block::text(Span::toned(words::summary_credit(&summary), Tone::Muted));
        card.sections.insert(0, Section::new("Summary", vec![Block::text(summary.overview), credit]));
    }
    Ok(())
}
