//! A record's anchors on its card, and confirming or changing them.

use tacit_codemap::locate::Location;
use tacit_engine::{
    anchors::{self, AnchorDetail},
    check::Repair,
    memory::{self, Reanchor},
};
use tacit_model::{Anchor, AnchorState, Item, Result};

use super::memory::is_memory;
use crate::{
    Block, Button, Card, Choice, Field, Input, Invocation, Link, Outcome, Row, Section, Span, Target, Tone, Values,
    Weight, action::Action, scene::Scene, words,
};

pub(super) const ACTIONS: &[Action] = &[
    Action::item("anchor.confirm", "Confirm That It Still Holds", is_doubted, confirm)
        .bound_to(code_now)
        .button("Still Holds", "check")
        .weight(Weight::Primary),
    Action::item("anchor.diff", "Show What Changed in Its Code", is_doubted, diff)
        .page()
        .button("What Changed", "diff")
        .weight(Weight::Rare),
    Action::item("anchor.move", "Re-anchor", is_anchored, reanchor)
        .asks(ask_move)
        .button("Re-anchor", "link")
        .weight(Weight::Rare),
    Action::item("anchor.add", "Add an Anchor", is_memory, add)
        .asks(ask_code)
        .button("Add Anchor", "link")
        .weight(Weight::Rare),
    Action::item("anchor.remove", "Remove an Anchor", is_anchored, reanchor)
        .asks(ask_anchor)
        .button("Remove Anchor", "close")
        .weight(Weight::Rare),
];

fn is_anchored(item: &Item) -> bool {
    !item.anchors.is_empty()
}

fn is_doubted(item: &Item) -> bool {
    is_anchored(item) && item.stale.is_some()
}

fn details(scene: &Scene) -> Result<Vec<AnchorDetail>> {
    anchors::anchor_details(scene.engine, scene.call, &scene.reference()?)
}

/// The code that the note would be confirmed for.
fn code_now(scene: &Scene) -> Result<String> {
    let code = |AnchorDetail { now, diff, .. }: AnchorDetail| {
        let text = scene
            .engine
            .project()
            .and_then(|project| anchors::checkout_as_edited(scene.call, project, &now.path, &|| false).text(&now.path));
        let Some(text) = text else { return format!("{} {diff:?}", now.state) };
        let lines = (1..).zip(text.lines()).filter(|(number, _)| now.lines.is_none_or(|lines| lines.contains(*number)));
        lines.map(|(_, line)| line).collect::<Vec<_>>().join("\n")
    };
    Ok(details(scene)?.into_iter().map(code).collect::<Vec<_>>().join("\0"))
}

/// The anchors that need a person, with their diffs.
pub(super) fn changes(scene: &Scene) -> Result<Vec<Row>> {
    Ok(needing_a_person(scene, &details(scene)?))
}

fn needing_a_person(scene: &Scene, details: &[AnchorDetail]) -> Vec<Row> {
    let changed = details.iter().filter(|detail| detail.now.state >= AnchorState::Changed);
    changed.map(|detail| row(scene, detail, false)).collect()
}

/// Leads to the code where it is now.
fn link(scene: &Scene, text: String, now: &Location) -> Span {
    match scene.file(&now.path).filter(|_| now.state != AnchorState::Gone) {
        Some(path) => Span::linked(text, Link::File { path, line: now.lines.map(|lines| lines.first) }),
        None => Span::toned(text, Tone::Muted),
    }
}

/// `confirms` is for a page that has no button of its own to confirm with.
fn row(scene: &Scene, detail: &AnchorDetail, confirms: bool) -> Row {
    let on_it = |action: &str| scene.invocation(action).with("from", detail.anchor.to_string());
    let to_twin =
        |twin: &Anchor| Button::new(format!("It Is {twin}"), on_it("anchor.move").with("to", twin.to_string()));
    let own = match detail.now.state {
        AnchorState::Intact | AnchorState::Moved => None,
        AnchorState::Changed => confirms.then(|| Button::new("Still Holds", scene.invocation("anchor.confirm"))),
        AnchorState::Gone => Some(Button::new("Remove Anchor", on_it("anchor.remove"))),
    };
    let needs_person = detail.now.state >= AnchorState::Changed;
    let reanchor = needs_person.then(|| Button::new("Re-anchor…", on_it("anchor.move")));
    let unknown = || Block::text(Span::toned("The code as it was is not known on this machine.", Tone::Muted));
    Row {
        description: words::anchor_verdict(detail),
        blocks: detail.diff.clone().map(Block::unified).or(needs_person.then(unknown)).into_iter().collect(),
        buttons: detail.now.twins.iter().map(to_twin).chain(own).chain(reanchor).collect(),
        ..Row::new(link(scene, detail.anchor.to_string(), &detail.now))
    }
}

/// Each anchor's state below the text, and then those that need a person, with their diffs.
pub(super) fn card(scene: &Scene, card: &mut Card) -> Result<()> {
    let details = if is_anchored(scene.item()?) { details(scene)? } else { return Ok(()) };
    if !details.is_empty() {
        let shown = |detail: &AnchorDetail| {
            link(scene, format!("{} ({})", detail.anchor, words::anchor_verdict(detail)), &detail.now)
        };
        let fields = vec![Field { name: "Anchors".to_owned(), values: details.iter().map(shown).collect() }];
        card.details.retain(|field| field.name != "Anchors");
        card.sections.insert(0, Section::new("", vec![Block::Fields { fields }]));
    }
    let rows = needing_a_person(scene, &details);
    card.sections
        .extend((!rows.is_empty()).then(|| Section::new("What changed in its code", vec![Block::List { rows }])));
    Ok(())
}

fn diff(scene: &Scene, _: &Values) -> Result<Outcome> {
    let rows = details(scene)?.iter().map(|detail| row(scene, detail, true)).collect();
    let title = format!("What changed since “{}”", scene.item()?.title);
    Ok(Outcome::report(Card::report(title, vec![Section::new("", vec![Block::List { rows }])])))
}

fn confirm(scene: &Scene, _: &Values) -> Result<Outcome> {
    let item = memory::confirm_anchors(scene.engine, scene.call, &scene.reference()?, scene.revision().as_ref())?;
    Ok(match item.stale {
        Some(reason) => Outcome::said(format!("Confirmed, but it may still be out of date: {reason}.")).important(),
        None => Outcome::said("Confirmed for the code as it is now."),
    })
}

fn ask_anchor(scene: &Scene) -> Result<Vec<Input>> {
    let choices = details(scene)?
        .into_iter()
        .map(|detail| Choice::new(&detail.anchor, detail.anchor.to_string(), words::anchor_verdict(&detail)));
    Ok(vec![Input::choice("from", "Which anchor?", choices)])
}

fn ask_code(_: &Scene) -> Result<Vec<Input>> {
    Ok(vec![Input::text("to", "Which code is it about?").hint("A symbol's name, PATH, PATH#Symbol or PATH:FIRST-LAST")])
}

fn ask_move(scene: &Scene) -> Result<Vec<Input>> {
    let living = |now: &Location| (now.state != AnchorState::Gone).then(|| now.anchor()).or(now.twins.first().cloned());
    Ok(match &details(scene)?[..] {
        [only] => match living(&only.now) {
            Some(place) => ask_code(scene)?.into_iter().map(|input| input.default(place.to_string())).collect(),
            None => ask_code(scene)?,
        },
        _ => [ask_anchor(scene)?, ask_code(scene)?].concat(),
    })
}

fn change(scene: &Scene, values: &Values, add: bool) -> Result<Outcome> {
    let [from, to] = ["from", "to"].map(|name| values.get(name).map(str::to_owned));
    let said = to.as_ref().map_or("The anchor was removed.".to_owned(), |to| format!("Anchored to {to}."));
    memory::reanchor(
        scene.engine,
        scene.call,
        Reanchor { id: scene.reference()?, revision: scene.revision(), from, to, add },
    )?;
    Ok(Outcome::said(said))
}

fn reanchor(scene: &Scene, values: &Values) -> Result<Outcome> {
    change(scene, values, false)
}

fn add(scene: &Scene, values: &Values) -> Result<Outcome> {
    change(scene, values, true)
}

/// The button for a repair that `check` offers.
pub fn repair_button(item: &Item, repair: &Repair) -> Button {
    let (title, on_item) = (&item.title, |action| Invocation::new(action, Target::from(item)));
    let reanchor = |from: &Anchor| on_item("anchor.move").with("from", from.to_string());
    match repair {
        Repair::Confirm => Button::new(format!("Confirm that \"{title}\" still holds"), on_item("anchor.confirm")),
        Repair::ShowDiff => Button::new(format!("Show what changed since \"{title}\""), on_item("anchor.diff")),
        Repair::Reanchor(from) => Button::new(format!("Re-anchor \"{title}\"…"), reanchor(from)),
        Repair::Replace { gone, with: None } => Button::new("Re-anchor…", reanchor(gone)),
        Repair::Replace { gone, with: Some(twin) } => {
            Button::new(format!("Re-anchor to {twin}"), reanchor(gone).with("to", twin.to_string()))
        }
    }
}
