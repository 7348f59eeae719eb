//! Indexing, trying out recall, and opening an item's file.

use tacit_engine::{
    indexing::{self, Index},
    recall::{self, Recall},
    tree,
};
use tacit_model::{Code, Error, Item, Result, Root};
use tacit_text::counted;

use crate::{Block, Card, Input, Link, Outcome, Section, Span, Values, Weight, action::Action, scene::Scene};

pub(super) const ACTIONS: &[Action] = &[
    Action::item("item.open-file", "Open Item's File", has_file, open_file)
        .button("Open File", "go-to-file")
        .weight(Weight::Rare),
    Action::anywhere("recall.try", "Try a Recall", try_recall)
        .on(is_project)
        .asks(ask_prompt)
        .button("Try a Recall", "beaker"),
    Action::anywhere("index.update", "Update the Index", |scene, _| index(scene, false))
        .on(is_project)
        .button("Update Index", "sync")
        .weight(Weight::Rare)
        .working("Indexing"),
    Action::anywhere("index.rebuild", "Rebuild the Index", |scene, _| index(scene, true))
        .on(is_project)
        .button("Rebuild Index", "debug-restart")
        .weight(Weight::Rare)
        .working("Rebuilding the index"),
];

pub(crate) fn is_project(item: &Item) -> bool {
    matches!(item.address.root, Root::Project(_)) && item.address.place.is_empty()
}

fn has_file(item: &Item) -> bool {
    !item.is_folder() && item.path.is_some()
}

fn open_file(scene: &Scene, _: &Values) -> Result<Outcome> {
    let item = scene.item()?;
    let path = item.path.as_ref().and_then(|path| scene.file(path));
    let path =
        path.ok_or_else(|| Error::new(Code::NotFound, "its file is not in the checkout", "Refresh the view."))?;
    Ok(Outcome { open: Some(Link::File { path, line: item.line }), ..Outcome::default() })
}

fn ask_prompt(_: &Scene) -> Result<Vec<Input>> {
    Ok(vec![Input::text("prompt", "A prompt, as you would give it to an agent")])
}

fn try_recall(scene: &Scene, values: &Values) -> Result<Outcome> {
    let prompt = values.text("prompt")?.to_owned();
    let recalled = recall::recall(scene.engine, scene.call, Recall { prompt: prompt.clone(), ..Recall::default() })?;
    let mut sections =
        vec![Section::new("", vec![Block::Quote { text: prompt, from: None }, Block::items(&recalled.items)])];
    if !recalled.text.is_empty() {
        sections.push(Section::new("What an agent would be given", vec![Block::code(recalled.text)]).folded());
    }
    let left_out = recalled.left_out.into_iter().filter_map(|left| {
        let title = tree::read(scene.engine, scene.call, &left.address.to_string()).ok()?.item.title;
        Some(vec![Span::linked(title, Link::Item { address: left.address }), left.reason.into()])
    });
    let left_out: Vec<_> = left_out.collect();
    if !left_out.is_empty() {
        sections.push(Section::new("Left out", vec![Block::table(&["Item", "Why"], left_out)]));
    }
    let title = format!("Recalled {}", counted(recalled.items.len(), "thing"));
    let notices = recalled.notice.into_iter().map(Span::from).collect();
    Ok(Outcome::report(Card { icon: "history".to_owned(), notices, ..Card::report(title, sections) }))
}

fn index(scene: &Scene, rebuild: bool) -> Result<Outcome> {
    let indexed = indexing::index(scene.engine, scene.call, Index { rebuild, ..Index::default() })?;
    let totals = [(indexed.records, "note"), (indexed.files, "file"), (indexed.symbols, "symbol")];
    let totals = totals.map(|(count, noun)| counted(count, noun)).join(", ");
    Ok(Outcome::said(format!("Indexed {totals}. {}", indexed.notice.unwrap_or_default()).trim_end()).important())
}
