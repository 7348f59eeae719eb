//! Showing what was proposed, and applying, dismissing and reverting it.

use tacit_engine::{
    Call, Catalog, judgement,
    proposals::{self, Decide, Fate, Operation, Proposal},
};
use tacit_model::{Item, Result};

use super::memory::is_memory;
use crate::{
    Block, Button, Card, Choice, Input, Invocation, Link, Outcome, Row, Section, Span, Target, Tone, Values, Weight,
    action::Action, scene::Scene,
};

pub(super) const ACTIONS: &[Action] = &[
    Action::item(
        "proposal.apply",
        "Apply Proposed Changes",
        |item| item.details.operations().is_some_and(|operations| operations.waiting > 0),
        apply,
    )
    .asks(|scene| ask(scene, "apply", Fate::is_waiting))
    .once_seen()
    .button("Apply", "check")
    .weight(Weight::Primary),
    Action::item(
        "proposal.dismiss",
        "Dismiss Proposed Changes",
        |item| item.details.operations().is_some_and(|operations| operations.waiting > 0),
        |scene, values| decide(scene, values, proposals::dismiss_proposal),
    )
    .asks(|scene| ask(scene, "dismiss", Fate::is_waiting))
    .button("Dismiss", "close"),
    Action::item(
        "proposal.revert",
        "Revert Applied Changes",
        |item| item.details.operations().is_some_and(|operations| operations.applied > 0),
        |scene, values| decide(scene, values, proposals::revert_proposal),
    )
    .asks(|scene| ask(scene, "revert", Fate::is_applied))
    .button("Revert", "discard"),
];

/// With the target that names just the revision that was read.
fn read(scene: &Scene, item: &Item) -> Result<(Proposal, Target)> {
    let located = scene.engine.locate(scene.call, &item.address.to_string())?;
    let (proposal, revision) = Proposal::read(&located.store, &located.file)?;
    Ok((proposal, Target { revision: Some(revision), ..item.into() }))
}

fn buttons(target: &Target, fate: &Fate, numbers: &[usize]) -> Vec<Button> {
    let button = |label, action, weight| {
        let numbers: Vec<String> = numbers.iter().map(ToString::to_string).collect();
        Button { weight, ..Button::new(label, Invocation::new(action, target.clone()).with("operations", numbers)) }
    };
    match fate {
        Fate::Waiting => vec![
            button("Apply", "proposal.apply", Weight::Primary),
            button("Dismiss", "proposal.dismiss", Weight::Normal),
        ],
        Fate::Applied { .. } => vec![button("Revert", "proposal.revert", Weight::Normal)],
        Fate::Dismissed => Vec::new(),
    }
}

fn change(scene: &Scene, Operation { change, evidence, fate, .. }: &Operation) -> Row {
    let note = match fate {
        Fate::Applied { record, .. } => Some(record),
        _ => change.target().map(|target| &target.id),
    };
    let note = note.and_then(|id| scene.engine.locate(scene.call, id.as_str()).ok());
    let [before, after] = change.compared();
    let evidence = evidence.clone().map(|text| Block::Quote { text, from: None });
    Row {
        blocks: [Block::diff(&before, &after)].into_iter().chain(evidence).collect(),
        ..Row::new(Span { link: note.map(|note| Link::Item { address: note.address() }), ..change.title().into() })
    }
}

/// Every change of a proposal that still waits, above the buttons that decide on them.
pub(super) fn waiting(scene: &Scene, item: &Item) -> Result<Row> {
    let (proposal, target) = read(scene, item)?;
    let open = proposal.operations.iter().enumerate().filter(|(_, operation)| operation.fate.is_waiting());
    let (numbers, mut rows): (Vec<_>, Vec<_>) = open.map(|(number, it)| (number, change(scene, it))).unzip();
    let mut blocks = Vec::from_iter((!proposal.summary.is_empty()).then(|| Block::markdown(&proposal.summary)));
    match &mut rows[..] {
        [only] if only.title.text == proposal.title => blocks.append(&mut only.blocks),
        _ => blocks.push(Block::List { rows }),
    }
    let description = format!("from {}", proposal.by.name().unwrap_or("an agent").trim_end_matches("/unknown"));
    let buttons = buttons(&target, &Fate::Waiting, &numbers);
    Ok(Row { description, badges: Vec::new(), blocks, buttons, ..Row::from(item) })
}

/// On a proposal's card its changes, and on a note's those that wait for it.
pub(super) fn card(scene: &Scene, card: &mut Card) -> Result<()> {
    let item = scene.item()?;
    if item.details.operations().is_some() {
        let (proposal, target) = read(scene, item)?;
        let has_several = proposal.operations.len() > 1;
        let row = |(number, operation): (usize, &Operation)| Row {
            number: has_several.then_some(number),
            description: operation.fate.name().to_owned(),
            buttons: if has_several { buttons(&target, &operation.fate, &[number]) } else { Vec::new() },
            ..change(scene, operation)
        };
        let rows = proposal.operations.iter().enumerate().map(row).collect();
        card.body = None;
        card.notices.retain(|notice| notice.tone != Tone::Info);
        card.sections.push(Section::new("", vec![Block::markdown(&proposal.summary), Block::List { rows }]));
    } else if is_memory(item) && scene.call.viewer.is_person() {
        let is_on_it = |it: &Operation| it.fate.is_waiting() && it.change.target().is_some_and(|it| it.id == item.id);
        let mut rows = Vec::new();
        for (_, proposal) in proposals::proposals(&scene.engine.own.private) {
            if proposal.operations.iter().any(is_on_it) {
                let located = scene.engine.locate(scene.call, proposal.id.as_str())?;
                rows.push(waiting(scene, &judgement::item(scene.engine, scene.call, &located))?);
            }
        }
        card.sections.extend((!rows.is_empty()).then(|| Section::new("A proposal waits", vec![Block::List { rows }])));
    }
    Ok(())
}

/// With one operation to choose from there is nothing to ask.
fn ask(scene: &Scene, verb: &str, fits: fn(&Fate) -> bool) -> Result<Vec<Input>> {
    let operations = read(scene, scene.item()?)?.0.operations;
    let open = operations.iter().enumerate().filter(|(_, operation)| fits(&operation.fate));
    let choices: Vec<Choice> = open
        .map(|(number, operation)| Choice::new(number, format!("{number}. {}", operation.change.title()), ""))
        .collect();
    let all: Vec<String> = choices.iter().map(|choice| choice.value.clone()).collect();
    Ok((all.len() > 1)
        .then(|| Input::choices("operations", format!("Which changes do you {verb}?"), choices).default(all))
        .into_iter()
        .collect())
}

fn apply(scene: &Scene, values: &Values) -> Result<Outcome> {
    let item = decided(scene, values, proposals::apply_proposal)?;
    let undo = Invocation::new("proposal.revert", Target { revision: Some(item.revision.clone()), ..(&item).into() });
    let chosen: Vec<String> = values.many("operations").iter().map(ToString::to_string).collect();
    let undo = if chosen.is_empty() { undo } else { undo.with("operations", chosen) };
    Ok(Outcome::said(item.summary).offering(Button::new("Undo", undo)))
}

fn decide(scene: &Scene, values: &Values, how: fn(&Catalog, &Call, Decide) -> Result<Item>) -> Result<Outcome> {
    Ok(Outcome::said(decided(scene, values, how)?.summary))
}

fn decided(scene: &Scene, values: &Values, how: fn(&Catalog, &Call, Decide) -> Result<Item>) -> Result<Item> {
    let chosen: Vec<usize> = values.many("operations").iter().filter_map(|number| number.parse().ok()).collect();
    let request = Decide {
        id: scene.reference()?,
        revision: scene.revision(),
        operations: (!chosen.is_empty()).then_some(chosen),
    };
    how(scene.engine, scene.call, request)
}
