//! One page of all that awaits a person. A row shows the whole of what its buttons would do.

use tacit_engine::{
    inbox::{self, Awaits, Waiting},
    tree,
};
use tacit_model::{Item, Result};

use super::{anchor, is_project, proposals};
use crate::{
    Block, Button, Card, Invocation, Outcome, Row, Section, Span, Target, Tone, Values, Weight, action::Action, look,
    perform, scene::Scene, without_terminal, words,
};

/// In each section. The rest are links, and move up as these are dealt with.
const MOST_IN_FULL: usize = 20;

pub(super) const ACTIONS: &[Action] =
    &[Action::anywhere("inbox.open", "Open Inbox", inbox).page().on(is_project).button("Inbox", "inbox")];

fn inbox(scene: &Scene, _: &Values) -> Result<Outcome> {
    let inbox = inbox::inbox(scene.engine, scene.call)?;
    let mut sections = Vec::new();
    for group in inbox.items.chunk_by(|a, b| a.awaits == b.awaits) {
        let row = |(number, Waiting { item, awaits, .. }): (usize, &Waiting)| match awaits {
            Awaits::Lost => lost(scene, item),
            _ if number >= MOST_IN_FULL => Row::from(item),
            _ => in_full(scene, item, *awaits).unwrap_or_else(|cause| Row {
                blocks: vec![Block::text(Span::toned(format!("It cannot be shown: {cause}."), Tone::Bad))],
                ..Row::from(item)
            }),
        };
        let rows = group.iter().enumerate().map(row).collect();
        sections.push(Section::new(words::inbox_heading(group[0].awaits), vec![Block::List { rows }]));
    }
    let problems = inbox.problems.iter().map(|problem| {
        vec![problem.path.as_str().into(), format!("{}. {}", problem.message, without_terminal(&problem.hint)).into()]
    });
    if !inbox.problems.is_empty() {
        sections.push(Section::new("Files to mend", vec![Block::table(&["File", "Problem"], problems.collect())]));
    }
    if sections.is_empty() {
        sections.push(Section::new("", vec![Block::text("Nothing awaits you.")]));
    }
    Ok(Outcome::report(Card { icon: "inbox".to_owned(), ..Card::report("Inbox", sections) }))
}

fn lost(scene: &Scene, item: &Item) -> Row {
    let project = Target { address: Some(scene.engine.root().clone()), ..Target::default() };
    let restore = Invocation::new("memory.recover", project).with("id", item.id.as_str());
    Row { title: look::title(item).into(), buttons: vec![Button::new("Restore", restore)], ..Row::from(item) }
}

fn in_full(scene: &Scene, item: &Item, awaits: Awaits) -> Result<Row> {
    if item.details.operations().is_some() {
        return proposals::waiting(scene, item);
    }
    let document = tree::read(scene.engine, scene.call, &item.address.to_string())?;
    let (item, target) = (&document.item, Target::from(&document.item));
    let is_said = document.text.trim().trim_end_matches('.') == item.title;
    let mut blocks = Vec::from_iter((!is_said).then(|| Block::markdown(&document.text)));
    if item.stale.is_some() {
        let rows = anchor::changes(&Scene { target: &target, document: Some(&document), ..*scene })?;
        blocks.push(Block::List { rows });
    }
    let also = match awaits {
        Awaits::Review => ["memory.review", "memory.forget"].as_slice(),
        Awaits::Draft => &["memory.forget", "lesson.reject"],
        Awaits::Dispute => &["memory.edit", "memory.undo"],
        Awaits::Stale => &["memory.edit"],
        _ => &[],
    };
    let mut buttons = perform::buttons_on(item);
    buttons.retain(|button| button.weight == Weight::Primary || also.contains(&button.invocation.action.as_str()));
    Ok(Row { blocks, buttons, ..Row::from(item) })
}
