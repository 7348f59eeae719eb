//! Writing, editing and forgetting memories.

use tacit_engine::{
    memory::{self, Edit, Remember},
    purge::Forgotten,
};
use tacit_model::{Anchor, Folder, Item, Kind, Result, Root, Scope};

use crate::{Button, Choice, Input, Invocation, Outcome, Values, Weight, action::Action, card, look, scene::Scene};

pub(super) const ACTIONS: &[Action] = &[
    Action::anywhere("memory.remember", "Remember", remember)
        .on(holds_memories)
        .asks(ask_remember)
        .button("Remember", "add")
        .weight(Weight::Primary),
    Action::code("memory.remember-this", "Remember This", remember)
        .asks(ask_remember_this)
        .button("Remember This", "bookmark"),
    Action::item("memory.edit", "Edit Note", is_memory, edit).asks(ask_text).button("Edit", "edit"),
    Action::item("memory.describe", "Change Title, Kind or Tags", is_memory, describe)
        .asks(ask_description)
        .button("Title and Tags", "tag")
        .weight(Weight::Rare),
    Action::item("memory.forget", "Forget Note", is_memory, forget)
        .asks(ask_forget)
        .button("Forget", "trash")
        .weight(Weight::Destructive),
];

/// A record file under `memories`, and not an ADR that is read in place.
pub(super) fn is_memory(item: &Item) -> bool {
    let is_record = item.path.as_ref().is_none_or(|path| path.as_str().starts_with(".tacit/"));
    item.address.folder() == Some(Folder::Memories) && item.kind.parse::<Kind>().is_ok() && is_record
}

fn holds_memories(item: &Item) -> bool {
    let is_site = item.address.place.is_empty() && !matches!(item.address.root, Root::Workspace | Root::Projects);
    item.is_folder() && (is_site || item.address.folder() == Some(Folder::Memories))
}

fn text_input() -> Input {
    Input::long_text("text", "What should be remembered?", "md").hint("One fact or choice, with its reason")
}

fn kind_input(default: &str) -> Input {
    let kinds = [
        (Kind::Decision, "What was chosen, and why"),
        (Kind::Fact, "A limit or a trap that the code does not show"),
        (Kind::Preference, "A house rule"),
        (Kind::Handoff, "Where unfinished work stands"),
        (Kind::Entity, "A service, a team or a term"),
        (Kind::Event, "An incident, a release or a migration"),
    ];
    let choices = kinds.map(|(kind, about)| Choice::new(kind, look::sentence_case(&kind.to_string()), about));
    Input::choice("kind", "What kind of note is it?", choices).default(default)
}

fn scope_input(with_shared: bool) -> Input {
    let scopes = [
        Choice::new(Scope::Main, "The team", "A file in .tacit/, to commit"),
        Choice::new(Scope::Personal, "Only me", "In this project"),
    ];
    let shared = with_shared.then(|| Choice::new(Scope::Shared, "Only me, everywhere", "In all my projects and chats"));
    Input::choice("scope", "Who is it for?", scopes.into_iter().chain(shared)).default(Scope::Main.to_string())
}

/// The folder that it was started from answers for the kind.
fn folder_kind(scene: &Scene) -> Option<Kind> {
    scene.focus()?.address.place.parts().nth(1)?.parse().ok()
}

fn ask_remember(scene: &Scene) -> Result<Vec<Input>> {
    let root = &scene.focus().map_or(scene.engine.root(), |folder| &folder.address).root;
    let kind = folder_kind(scene).is_none().then(|| kind_input("fact"));
    let scope = matches!(root, Root::Project(_)).then(|| scope_input(true));
    Ok([Some(text_input()), kind, scope].into_iter().flatten().collect())
}

fn ask_remember_this(scene: &Scene) -> Result<Vec<Input>> {
    let (path, lines) = scene.code()?;
    let file = Anchor { path: path.clone(), ..Anchor::default() };
    let parsed = card::parsed(scene, &path);
    let symbols = parsed.iter().flat_map(|parsed| parsed.symbols()).filter(|symbol| !symbol.local);
    // Innermost first.
    let mut around: Vec<_> =
        symbols.filter(|symbol| symbol.lines.contains(lines.first) && symbol.lines.contains(lines.last)).collect();
    around.reverse();
    let mut choices: Vec<_> = around
        .iter()
        .map(|symbol| {
            let is_overloaded = parsed.as_ref().is_some_and(|parsed| parsed.find(&symbol.name).len() > 1);
            let lines = is_overloaded.then_some(tacit_model::Lines { last: symbol.lines.first, ..symbol.lines });
            Choice::new(
                Anchor { lines, symbol: Some(symbol.name.clone()), ..file.clone() },
                &symbol.name,
                symbol.kind.as_str(),
            )
        })
        .collect();
    let is_selection = lines.first < lines.last && around.first().is_none_or(|symbol| symbol.lines != lines);
    let label = format!("{} {lines}", if lines.first < lines.last { "Lines" } else { "Line" });
    let selected = Choice::new(Anchor { lines: Some(lines), ..file.clone() }, label, "");
    choices.insert(if is_selection { 0 } else { choices.len() }, selected);
    choices.push(Choice::new(&file, path.name(), "the whole file"));
    for used in tacit_engine::anchors::anchors_used_at(scene.engine, scene.call, &path, lines).into_iter().rev() {
        let choice =
            Choice::new(&used, used.symbol.clone().unwrap_or_default(), format!("used here, from {}", used.path));
        if choices.iter().all(|other| other.value != choice.value) {
            choices.insert(1, choice);
        }
    }
    let likeliest = choices[0].value.clone();
    let anchor = Input::choice("anchor", "Which code is it about?", choices).default(likeliest);
    Ok(vec![text_input(), anchor, kind_input("decision"), scope_input(false)])
}

fn remember(scene: &Scene, values: &Values) -> Result<Outcome> {
    let request = Remember {
        text: values.text("text")?.to_owned(),
        kind: values.get("kind").map(str::parse).transpose()?.or_else(|| folder_kind(scene)),
        scope: values.get("scope").map(str::parse).transpose()?.unwrap_or_default(),
        anchors: values.many("anchor").to_vec(),
        at: scene.focus().map(|folder| folder.address.to_string()),
        ..Remember::default()
    };
    let written = memory::remember(scene.engine, scene.call, request)?;
    let relation = if written.contradicts.is_empty() { "says nearly the same" } else { "may say otherwise" };
    let outcome = match written.contradicts.first().or(written.twin.as_deref()) {
        _ if written.updated => Outcome::said("That was already remembered, and is now updated.").important(),
        _ if !written.created => Outcome::said("That was already remembered.").important(),
        Some(twin) => Outcome::said(format!("Remembered. “{}” {relation}.", twin.title))
            .offering(Button::new("Edit That One…", Invocation::new("memory.edit", twin.into())))
            .offering(Button::new("Forget the New One…", Invocation::new("memory.forget", (&written.item).into()))),
        None => Outcome::said(format!("Remembered “{}”.", written.item.title)),
    };
    let tie = |anchor: &String| {
        let invocation = Invocation::new("anchor.add", (&written.item).into()).with("to", anchor.as_str());
        Button::new(format!("Anchor to {anchor}"), invocation)
    };
    let outcome = written.suggested_anchors.iter().take(2).map(tie).fold(outcome, Outcome::offering);
    // Someone in the middle of their code stays there.
    Ok(if scene.target.lines.is_some() { outcome } else { outcome.opening(written.item.address) })
}

fn ask_text(scene: &Scene) -> Result<Vec<Input>> {
    let document = scene.document()?;
    Ok(vec![Input::long_text("text", look::title(&document.item), "md").default(document.text.as_str())])
}

fn change(scene: &Scene, edit: Edit) -> Result<Outcome> {
    let item = memory::edit_memory(
        scene.engine,
        scene.call,
        Edit { id: scene.reference()?, revision: scene.revision(), ..edit },
    )?;
    Ok(Outcome::said("Saved.").opening(item.address))
}

fn edit(scene: &Scene, values: &Values) -> Result<Outcome> {
    change(scene, Edit { text: Some(values.text("text")?.to_owned()), ..Edit::default() })
}

fn ask_description(scene: &Scene) -> Result<Vec<Input>> {
    let item = scene.item()?;
    let tags = Input::text("tags", "Tags, with commas between them").default(item.tags.join(", ")).optional();
    Ok(vec![Input::text("title", "Title").default(item.title.as_str()), kind_input(&item.kind), tags])
}

fn describe(scene: &Scene, values: &Values) -> Result<Outcome> {
    let (title, kind) = (Some(values.text("title")?.to_owned()), Some(values.text("kind")?.parse()?));
    change(scene, Edit { title, kind, tags: Some(values.many("tags").to_vec()), ..Edit::default() })
}

fn ask_forget(scene: &Scene) -> Result<Vec<Input>> {
    let question = format!("Forget “{}”?", look::title(scene.item()?));
    Ok(vec![Input::confirm(question, "Forget").hint("Its file and its history are deleted. This cannot be undone.")])
}

fn forget(scene: &Scene, _: &Values) -> Result<Outcome> {
    Ok(forgotten(memory::forget_memory(scene.engine, scene.call, &scene.reference()?, scene.revision().as_ref())?))
}

/// Says what remains, and goes to the folder that it was in.
pub(super) fn forgotten(forgotten: Forgotten) -> Outcome {
    let outcome = match forgotten.remains.as_slice() {
        [] => Outcome::said("Forgotten."),
        remains => Outcome::said(format!("Forgotten. Copies may remain in {}.", remains.join("; "))).important(),
    };
    let address = forgotten.item.address;
    outcome.opening(address.at(address.place.parent()))
}
