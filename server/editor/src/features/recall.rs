//! A turn in the `recall` folder, and the person's say over what it sent.

use std::path::Path;

use tacit_engine::{
    recall::{self, Considered, Feedback, Outcome as Fate, RECALL, Say},
    tree::Structure,
};
use tacit_model::{Folder, Item, Result};

use crate::{
    Block, Button, Card, Choice, Input, Invocation, Link, Outcome, Pick, Row, Section, Span, Target, Tone, Values,
    Weight, action::Action, scene::Scene,
};

const NOT_USEFUL: &str = "recall.not-useful";

const MUTE: &str = "recall.mute";

const UNMUTE: &str = "recall.unmute";

pub(super) const ACTIONS: &[Action] = &[
    Action::item(NOT_USEFUL, "Mark a Recalled Item as Not Useful", is_turn, not_useful)
        .asks(ask_sent)
        .button("Not Useful", "thumbsdown")
        .weight(Weight::Rare),
    Action::item(MUTE, "Mute a Recalled Item", is_turn, mute)
        .asks(ask_sent)
        .button("Mute", "mute")
        .weight(Weight::Rare),
    Action::anywhere(UNMUTE, "Recall a Muted Item Again", unmute)
        .on(|item| item.is_folder() && item.address.place.as_str() == HELD_BACK)
        .asks(ask_held_back)
        .button("Recall Again", "unmute"),
    Action::anywhere("recall.replay", "Replay Recall on a Transcript", replay)
        .on(|item| item.is_folder() && item.address.folder() == Some(Folder::Recall))
        .asks(|_| Ok(vec![Input::file("file", "Which transcript?", Pick::File, &["jsonl", "json"])]))
        .button("Replay a Transcript", "debug-restart")
        .working("Replaying the chat")
        .weight(Weight::Rare),
];

const HELD_BACK: &str = "recall/held-back";

fn is_turn(item: &Item) -> bool {
    item.kind == RECALL && item.address.folder() == Some(Folder::Recall)
}

fn which<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<Input> {
    vec![Input::choice("item", "Which item?", items.map(|item| Choice::new(&item.address, &item.title, &item.kind)))]
}

fn ask_sent(scene: &Scene) -> Result<Vec<Input>> {
    let candidates = match &scene.document()?.structure {
        Some(Structure::Recall(turn)) => turn.candidates.as_slice(),
        _ => &[],
    };
    Ok(which(
        candidates
            .iter()
            .filter(|candidate| candidate.outcome == Fate::Sent)
            .filter_map(|candidate| candidate.item.as_ref()),
    ))
}

fn ask_held_back(scene: &Scene) -> Result<Vec<Input>> {
    Ok(which(recall::held_back(scene.engine, scene.call, &scene.engine.own)?.iter()))
}

fn unmuting(scene: &Scene, label: &str, item: &Item) -> Button {
    let target = Target { address: Some(scene.engine.root().clone()), ..Target::default() };
    Button::new(label, Invocation::new(UNMUTE, target).with("item", item.address.to_string()))
}

fn not_useful(scene: &Scene, values: &Values) -> Result<Outcome> {
    let feedback = Feedback::NotUseful { turn: Some(scene.reference()?) };
    let item = recall::give_feedback(scene.engine, scene.call, values.text("item")?, feedback)?;
    Ok(Outcome::said(format!("“{}” is held back from your prompts like this one.", item.title))
        .offering(unmuting(scene, "Undo", &item)))
}

fn mute(scene: &Scene, values: &Values) -> Result<Outcome> {
    let item = recall::give_feedback(scene.engine, scene.call, values.text("item")?, Feedback::Mute)?;
    Ok(Outcome::said(format!("“{}” is no longer recalled for you.", item.title))
        .offering(unmuting(scene, "Undo", &item)))
}

fn unmute(scene: &Scene, values: &Values) -> Result<Outcome> {
    let item = recall::give_feedback(scene.engine, scene.call, values.text("item")?, Feedback::Unmute)?;
    Ok(Outcome::said(format!("“{}” can be recalled again.", item.title)))
}

fn replay(scene: &Scene, values: &Values) -> Result<Outcome> {
    let replay = recall::replay(scene.engine, scene.call, Path::new(values.text("file")?))?;
    let rows = replay.prompts.iter().map(|prompt| Row {
        number: Some(prompt.turn),
        description: if prompt.items.is_empty() {
            "nothing".to_owned()
        } else {
            format!("{} characters", prompt.chars)
        },
        blocks: (!prompt.items.is_empty()).then(|| Block::items(&prompt.items)).into_iter().collect(),
        ..Row::new(prompt.prompt.as_str())
    });
    let total =
        [crate::words::replay_totals(&replay)].into_iter().chain(replay.notice.clone()).map(Block::text).collect();
    let sections = vec![Section::new("", total), Section::new("Prompts", vec![Block::List { rows: rows.collect() }])];
    Ok(Outcome::report(Card::report("What recall would have sent", sections)))
}

/// The deciding stage, the searches, and each candidate with its outcome.
pub(super) fn card(scene: &Scene, card: &mut Card) -> Result<()> {
    let Some(Structure::Recall(turn)) = &scene.document()?.structure else { return Ok(()) };
    card.body = None;
    // Each row has its own.
    card.buttons.retain(|button| ![NOT_USEFUL, MUTE].contains(&button.invocation.action.as_str()));
    card.notices.extend(turn.trouble().map(|trouble| Span::toned(trouble, Tone::Warning)));
    card.sections.push(Section::new("", vec![Block::text(turn.verdict())]));
    let searches = turn.searches.iter().map(Block::code).collect();
    card.sections.extend((!turn.searches.is_empty()).then(|| Section::new("Searches", searches)));
    let section = |title: &str, is_in: fn(Fate) -> bool| {
        let rows: Vec<Row> = turn
            .candidates
            .iter()
            .filter(|candidate| is_in(candidate.outcome))
            .map(|candidate| row(scene, candidate))
            .collect();
        (!rows.is_empty()).then(|| Section::new(title, vec![Block::List { rows }]))
    };
    card.sections.extend(section("Sent", |fate| fate == Fate::Sent));
    card.sections.extend(section("Held back", |fate| !matches!(fate, Fate::Sent | Fate::Weak)));
    card.sections.extend(section("Not relevant enough", |fate| fate == Fate::Weak).map(Section::folded));
    Ok(())
}

fn feedback(scene: &Scene, item: &Item, say: &Say) -> Vec<Button> {
    let on_turn = |label, action| {
        let turn = Target { address: Some(say.turn.clone()?), ..Target::default() };
        Some(Button::new(label, Invocation::new(action, turn).with("item", item.address.to_string())))
    };
    let first =
        if say.is_held_back { Some(unmuting(scene, "Recall Again", item)) } else { on_turn("Not Useful", NOT_USEFUL) };
    first.into_iter().chain(on_turn("Mute", MUTE).filter(|_| !say.is_muted)).collect()
}

/// On the card of what was recalled lately, or is held back.
pub(super) fn say_over_item(scene: &Scene, card: &mut Card) -> Result<()> {
    let item = scene.item()?;
    if item.is_folder() || is_turn(item) || !scene.call.viewer.is_person() {
        return Ok(());
    }
    let say = recall::say_over(scene.engine, &item.id)?;
    let title = match &say.turn {
        _ if say.is_muted => "Muted: it is not recalled for you".into(),
        _ if say.is_held_back => "Held back from some of your prompts".into(),
        Some(turn) => Span::linked("Recalled for a recent prompt", Link::Item { address: turn.clone() }),
        None => return Ok(()),
    };
    let row = Row { icon: Some("history".to_owned()), buttons: feedback(scene, item, &say), ..Row::new(title) };
    card.sections.push(Section::new("", vec![Block::List { rows: vec![row] }]));
    Ok(())
}

fn row(scene: &Scene, candidate: &Considered) -> Row {
    let link = candidate.item.as_ref().map(|item| Link::Item { address: item.address.clone() });
    let buttons = match &candidate.item {
        Some(item) if candidate.outcome == Fate::Sent || candidate.held_back => {
            let say = recall::say_over(scene.engine, &item.id).unwrap_or_default();
            let turn = scene.target.address.clone().filter(|_| candidate.outcome == Fate::Sent);
            feedback(scene, item, &Say { turn, is_held_back: candidate.held_back, ..say })
        }
        _ => Vec::new(),
    };
    Row {
        description: candidate.reason.to_owned(),
        blocks: vec![Block::text(Span::toned(candidate.measures(), Tone::Muted))],
        buttons,
        ..Row::new(Span { link, ..candidate.title().into() })
    }
}
