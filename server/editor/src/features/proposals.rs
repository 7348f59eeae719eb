//! Applying, dismissing and reverting what was proposed.

use tacit_engine::{
    Call, Catalog,
    proposals::{self, Decide, Fate, Proposal},
};
use tacit_model::{Item, Result};

use crate::{Choice, Input, Outcome, Values, Weight, action::Action, scene::Scene};

pub(super) const ACTIONS: &[Action] = &[
    Action::item(
        "proposal.apply",
        "Apply Proposed Changes",
        |item| item.details.operations().is_some_and(|operations| operations.waiting > 0),
        |scene, values| decide(scene, values, proposals::apply_proposal),
    )
    .asks(|scene| ask(scene, "apply", Fate::is_waiting))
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

/// With one operation to choose from there is nothing to ask.
fn ask(scene: &Scene, verb: &str, fits: fn(&Fate) -> bool) -> Result<Vec<Input>> {
    let located = scene.engine.locate(scene.call, &scene.reference()?)?;
    let operations = Proposal::read(&located.store, &located.file)?.0.operations;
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

fn decide(scene: &Scene, values: &Values, how: fn(&Catalog, &Call, Decide) -> Result<Item>) -> Result<Outcome> {
    let chosen: Vec<usize> = values.many("operations").iter().filter_map(|number| number.parse().ok()).collect();
    let request = Decide {
        id: scene.reference()?,
        revision: scene.revision(),
        operations: (!chosen.is_empty()).then_some(chosen),
    };
    Ok(Outcome::said(how(scene.engine, scene.call, request)?.summary))
}
