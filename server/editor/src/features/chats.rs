//! Importing, reading and deleting chats.

use std::path::Path;

use tacit_engine::{
    judgement, recall,
    sessions::{self, CHAT, ImportedChat},
    tree::Structure,
};
use tacit_extract::transcript::Role;
use tacit_model::{Folder, Item, Result};
use tacit_text::counted;

use crate::{
    Block, Card, Input, Link, Outcome, Pick, Row, Section, Span, Tone, Values, Weight, action::Action, scene::Scene,
};

pub(super) const ACTIONS: &[Action] = &[
    Action::anywhere("session.import-all", "Bring In Past Chats", import_all)
        .on(is_chats)
        .asks(ask_import_all)
        .button("Bring In Past Chats", "cloud-download")
        .working("Importing chats")
        .weight(Weight::Primary),
    Action::anywhere("session.import", "Import Chat", import)
        .on(is_chats)
        .asks(|_| Ok(vec![Input::file("file", "Which agent's transcript?", Pick::File, &["jsonl", "json"])]))
        .button("Import Chat", "cloud-download")
        .working("Importing the chat"),
    Action::item("session.source", "Open Chat's Source", is_chat, open_source).button("Open Source", "go-to-file"),
    Action::item("session.delete", "Delete Chat", is_chat, delete)
        .asks(ask_delete)
        .button("Delete", "trash")
        .weight(Weight::Destructive),
];

pub(super) fn is_chat(item: &Item) -> bool {
    item.kind == CHAT && item.address.folder() == Some(Folder::Sessions)
}

fn is_chats(item: &Item) -> bool {
    item.is_folder() && item.address.folder() == Some(Folder::Sessions)
}

fn ask_import_all(scene: &Scene) -> Result<Vec<Input>> {
    let count = sessions::chats_to_import(scene.engine);
    let question = Input::confirm(format!("Bring in {} about this project?", counted(count, "past chat")), "Bring In");
    let hint = "Tacit only reads your agents' files. The chats stay private, on this machine.";
    Ok(Vec::from_iter((count > 0).then(|| question.hint(hint))))
}

fn import_all(scene: &Scene, values: &Values) -> Result<Outcome> {
    if !values.0.contains_key("confirm") {
        return Ok(Outcome::said("Your agents have no chat about this project that Tacit lacks.").important());
    }
    let done = sessions::import_all_chats(scene.engine, scene.call)?;
    let summary = [done.to_string()].into_iter().chain(done.notice.clone()).collect::<Vec<_>>().join(" ");
    Ok(super::moving::done(summary, &done.problems))
}

fn import(scene: &Scene, values: &Values) -> Result<Outcome> {
    import_file(scene, values.text("file")?)
}

pub(super) fn import_file(scene: &Scene, file: &str) -> Result<Outcome> {
    let ImportedChat { chat, notice } = sessions::import_chat(scene.engine, scene.call, Path::new(file))?;
    let outcome = match notice {
        Some(notice) => Outcome::said(format!("Imported “{}”. {notice}", chat.title)).important(),
        None => Outcome::said(format!("Imported “{}”.", chat.title)),
    };
    Ok(outcome.opening(chat.address))
}

fn open_source(scene: &Scene, _: &Values) -> Result<Outcome> {
    let source = match &scene.document()?.structure {
        Some(Structure::Chat(chat)) => chat.source.clone(),
        _ => None,
    };
    Ok(match source {
        Some(path) => Outcome { open: Some(Link::File { path, line: None }), ..Outcome::default() },
        None => Outcome::said("The agent keeps no transcript of this chat any more.").important(),
    })
}

fn ask_delete(scene: &Scene) -> Result<Vec<Input>> {
    let question = Input::confirm(format!("Delete “{}”?", scene.item()?.title), "Delete");
    Ok(vec![question.hint("Its turns and recall records are removed for good. The agent's own transcript stays.")])
}

fn delete(scene: &Scene, _: &Values) -> Result<Outcome> {
    // A running chat has a new revision after every turn, and the person means all of it.
    let deleted = sessions::delete_chat(scene.engine, scene.call, &scene.reference()?, None)?;
    Ok(match deleted.remains.join("; ").as_str() {
        "" => Outcome::said("Deleted the chat."),
        remains => Outcome::said(format!("Deleted the chat. Still there: {remains}.")).important(),
    })
}

/// What Tacit put into a chat, then its turns.
pub(super) fn card(scene: &Scene, card: &mut Card) -> Result<()> {
    let Some(Structure::Chat(chat)) = &scene.document()?.structure else { return Ok(()) };
    card.body = None;
    card.status = vec!["Chat".to_owned(), counted(chat.turns.len(), "turn"), "Only you".to_owned()];
    if !chat.source.as_ref().is_some_and(|source| source.is_file()) {
        card.buttons.retain(|button| button.invocation.action != "session.source");
    }
    let mut items = Vec::new();
    for id in &chat.given.items {
        let found = recall::by_id(scene.engine, scene.call, &scene.engine.own_stores(), id)?;
        items.extend(found.map(|found| judgement::item(scene.engine, scene.call, &found)));
    }
    let total = Block::text(Span::toned(format!("Tacit put into this chat {}.", chat.given), Tone::Muted));
    card.sections.push(Section::new("", vec![total]));
    card.sections.extend((!items.is_empty()).then(|| Section::new("Recalled", vec![Block::items(&items)]).folded()));
    let rows = chat.turns.iter().enumerate().map(|(n, turn)| Row {
        number: Some(n + 1),
        icon: Some(if turn.role == Role::User { "account" } else { "hubot" }.to_owned()),
        description: turn.time().unwrap_or_default(),
        blocks: vec![Block::markdown(&turn.text)],
        ..Row::new(turn.speaker())
    });
    card.sections.push(Section::new("Turns", vec![Block::List { rows: rows.collect() }]));
    Ok(())
}
