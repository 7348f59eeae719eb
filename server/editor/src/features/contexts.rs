//! Writing, approving and attaching contexts.

use tacit_engine::{
    contexts::{
        self, AddContext, AppendToJournal, Attachment, AttachmentState, Attachments, ContextName, ContextType,
        DOCUMENT, Described, EditContext, Holder, JOURNAL, Tier, parent_of,
    },
    tree,
};
use tacit_model::{Folder, Item, Result, Root, Scope, State, Status};

use super::chats::is_chat;
use crate::{
    Block, Button, Card, Choice, Input, Invocation, Outcome, Row, Section, Span, Target, Tone, Values, Weight,
    action::Action, look, scene::Scene,
};

pub(super) const ACTIONS: &[Action] = &[
    Action::anywhere("context.add", "New Context", |scene, values| add(scene, values, false))
        .on(is_contexts)
        .asks(|scene| ask_new(scene, false))
        .button("New Context", "add")
        .weight(Weight::Primary),
    Action::anywhere("context.add-journal", "New Journal", |scene, values| add(scene, values, true))
        .on(is_contexts)
        .asks(|scene| ask_new(scene, true))
        .button("New Journal", "notebook"),
    Action::item("context.approve", "Approve Context", awaits_approval, approve)
        .button("Approve", "check")
        .weight(Weight::Primary),
    Action::item("context.append", "Append to Journal", takes_entries, append).asks(ask_entry).button("Append", "add"),
    Action::item("context.edit", "Edit Context", is_context, edit).asks(ask_text).button("Edit", "edit"),
    Action::item("context.describe", "Change a Context's Title, Tier or Parent", is_context, describe)
        .asks(ask_description)
        .button("Title, Tier and Parent", "settings")
        .weight(Weight::Rare),
    Action::item("context.attach", "Attach Context to an Automation", is_approved, attach)
        .asks(|_| {
            Ok(vec![Input::text("automation", "The automation's name").hint("As its runs give it in TACIT_AUTOMATION")])
        })
        .button("Attach to an Automation", "link")
        .weight(Weight::Rare),
    Action::item("context.attach-chat", "Attach a Context to a Chat", is_chat, attach_to_chat)
        .asks(ask_contexts)
        .button("Attach a Context", "link")
        .weight(Weight::Rare),
    Action::anywhere("context.detach", "Detach a Context", detach).asks(ask_detach),
    Action::item("context.deprecate", "Deprecate Context", is_approved, deprecate)
        .button("Deprecate", "archive")
        .weight(Weight::Rare),
    Action::item("context.delete", "Delete Context or Journal Entry", is_record, delete)
        .asks(ask_delete)
        .button("Delete", "trash")
        .weight(Weight::Destructive),
];

/// The value of the choice of no parent. No context has this name.
const NO_PARENT: &str = "-";

fn is_contexts(item: &Item) -> bool {
    item.is_folder() && item.address.folder() == Some(Folder::Contexts)
}

fn is_record(item: &Item) -> bool {
    !item.is_folder() && item.address.folder() == Some(Folder::Contexts)
}

fn is_context(item: &Item) -> bool {
    is_record(item) && [DOCUMENT, JOURNAL].contains(&item.kind.as_str())
}

fn is_approved(item: &Item) -> bool {
    is_context(item) && item.state == Some(State::Live)
}

fn awaits_approval(item: &Item) -> bool {
    is_record(item) && item.status != Some(Status::Stable)
}

fn takes_entries(item: &Item) -> bool {
    is_context(item) && item.kind == JOURNAL && item.status != Some(Status::Deprecated)
}

fn name(item: &Item) -> &str {
    item.address.place.name()
}

fn given(values: &Values, key: &str) -> Option<String> {
    Some(values.get(key).unwrap_or("").to_owned())
}

fn tier_input(default: impl Into<String>) -> Input {
    let tiers = Tier::ALL.map(|tier| Choice::new(tier, format!("Tier {tier}"), look::sentence_case(tier.meaning())));
    Input::choice("tier", "When should agents get it?", tiers).default(default.into())
}

fn ask_new(scene: &Scene, is_journal: bool) -> Result<Vec<Input>> {
    let scopes = [
        Choice::new(Scope::Main, "The team", "A file in .tacit/, to commit"),
        Choice::new(Scope::Personal, "Only me", "In this project"),
        Choice::new(Scope::Shared, "Only me, everywhere", "In all my projects and chats"),
    ];
    let in_project =
        matches!(scene.focus().map_or(scene.engine.root(), |folder| &folder.address).root, Root::Project(_));
    let inputs = [
        Some(Input::text("name", "Its permanent name").hint("Lower-case letters, digits and dashes: release-rules")),
        (!is_journal).then(|| Input::long_text("text", "What should agents know?", "md")),
        Some(tier_input(Tier::default().to_string())),
        in_project.then(|| Input::choice("scope", "Who is it for?", scopes).default(Scope::Main.to_string())),
    ];
    Ok(inputs.into_iter().flatten().collect())
}

fn add(scene: &Scene, values: &Values, journal: bool) -> Result<Outcome> {
    let request = AddContext {
        // A name that cannot be used as typed must not cost the text that was written after it.
        name: ContextName::loosely(values.text("name")?)?.to_string(),
        text: values.get("text").unwrap_or("").to_owned(),
        journal,
        described: Described { tier: Some(values.text("tier")?.parse()?), ..Described::default() },
        scope: values.get("scope").map(str::parse).transpose()?.unwrap_or_default(),
        at: scene.focus().map(|folder| folder.address.to_string()),
        ..AddContext::default()
    };
    let item = contexts::add_context(scene.engine, scene.call, request)?;
    let approve = Button::new("Approve", Invocation::new("context.approve", (&item).into()));
    Ok(Outcome::said(format!("Added {} as a draft.", name(&item))).offering(approve).opening(item.address))
}

fn approve(scene: &Scene, _: &Values) -> Result<Outcome> {
    contexts::approve_context(scene.engine, scene.call, &scene.reference()?, scene.revision().as_ref())?;
    Ok(Outcome::said("Approved."))
}

fn deprecate(scene: &Scene, _: &Values) -> Result<Outcome> {
    let item = contexts::deprecate_context(scene.engine, scene.call, &scene.reference()?, scene.revision().as_ref())?;
    Ok(Outcome::said("Deprecated.").offering(Button::new("Undo", Invocation::new("context.approve", (&item).into()))))
}

fn ask_entry(_: &Scene) -> Result<Vec<Input>> {
    Ok(vec![
        Input::long_text("text", "What happened?", "md").hint("An entry cannot be changed later"),
        Input::text("tags", "Tags, with commas between them").optional(),
        Input::text("source_ref", "Where it comes from").hint("A ticket or a URL").optional(),
    ])
}

fn append(scene: &Scene, values: &Values) -> Result<Outcome> {
    let request = AppendToJournal {
        name: scene.reference()?,
        text: values.text("text")?.to_owned(),
        tags: values.many("tags").to_vec(),
        source_ref: given(values, "source_ref"),
        ..AppendToJournal::default()
    };
    Ok(Outcome::said(format!("Appended “{}”.", contexts::append_to_journal(scene.engine, scene.call, request)?.title)))
}

fn change(scene: &Scene, text: Option<String>, described: Described) -> Result<Outcome> {
    let request =
        EditContext { name: scene.reference()?, revision: scene.revision(), text, described, allow_secret: false };
    Ok(Outcome::said("Saved.").opening(contexts::edit_context(scene.engine, scene.call, request)?.address))
}

fn ask_text(scene: &Scene) -> Result<Vec<Input>> {
    let (item, text) = (scene.item()?, contexts::context_text(scene.engine, scene.call, &scene.reference()?)?);
    let input = Input::long_text("text", look::title(item), "md").default(text);
    Ok(vec![if item.kind == JOURNAL { input.hint("The text above its entries").optional() } else { input }])
}

fn edit(scene: &Scene, values: &Values) -> Result<Outcome> {
    change(scene, given(values, "text"), Described::default())
}

fn ask_description(scene: &Scene) -> Result<Vec<Input>> {
    let item = scene.item()?;
    let context = item.details.context().cloned().unwrap_or_default();
    let types = ContextType::ALL
        .map(|each| Choice::new(each, look::sentence_case(&each.to_string()), look::sentence_case(each.meaning())));
    let all = contexts::contexts(scene.engine, scene.call)?;
    let others =
        all.iter().filter(|other| other.id != item.id).map(|other| Choice::new(name(other), name(other), &other.title));
    let parent = parent_of(item).filter(|parent| all.iter().any(|other| name(other) == *parent));
    Ok(vec![
        Input::text("title", "Title").default(item.title.as_str()),
        Input::text("description", "What it is about, in a sentence").default(item.summary.as_str()).optional(),
        Input::choice("type", "What kind of context is it?", types).default(context.context_type.to_string()),
        tier_input(context.tier.to_string()),
        Input::choice(
            "parent",
            "Which context does it lie below?",
            [Choice::new(NO_PARENT, "None", "")].into_iter().chain(others),
        )
        .default(parent.unwrap_or(NO_PARENT)),
        Input::text("taxonomy", "Its key in your taxonomy").default(context.taxonomy.unwrap_or_default()).optional(),
    ])
}

fn describe(scene: &Scene, values: &Values) -> Result<Outcome> {
    let summary = &scene.item()?.summary;
    let described = Described {
        title: given(values, "title"),
        // An abstract that was taken from the text goes on following it.
        description: given(values, "description").filter(|description| description != summary),
        context_type: Some(values.text("type")?.parse()?),
        tier: Some(values.text("tier")?.parse()?),
        taxonomy: given(values, "taxonomy"),
        parent: given(values, "parent").map(|parent| if parent == NO_PARENT { String::new() } else { parent }),
    };
    change(scene, None, described)
}

fn attach(scene: &Scene, values: &Values) -> Result<Outcome> {
    let holder = Holder::Automation(values.text("automation")?.trim().to_owned());
    contexts::attach_contexts(scene.engine, scene.call, &holder, &[scene.reference()?])?;
    Ok(Outcome::said(format!("Attached to {holder}.")))
}

fn ask_contexts(scene: &Scene) -> Result<Vec<Input>> {
    let all = contexts::contexts(scene.engine, scene.call)?;
    let choices: Vec<_> = all
        .iter()
        .filter(|item| is_approved(item))
        .map(|item| Choice::new(name(item), name(item), &item.summary))
        .collect();
    if choices.is_empty() {
        return Err(tacit_model::Error::invalid(
            "there is no approved context",
            "Write one in Contexts, and approve it.",
        ));
    }
    Ok(vec![Input::choice("context", "Which context should this chat's runs load?", choices)])
}

fn attach_to_chat(scene: &Scene, values: &Values) -> Result<Outcome> {
    let holder = tree::holder_for_chat(scene.engine, scene.call, &scene.reference()?);
    contexts::attach_contexts(scene.engine, scene.call, &holder, &[values.text("context")?.to_owned()])?;
    Ok(Outcome::said("Attached. The chat loads it when it is next resumed or compacted.").important())
}

/// Each context of each holder, with the value that names the pair in a choice.
fn pairs(all: &[Attachments]) -> impl Iterator<Item = (String, &Holder, &Attachment)> {
    all.iter().flat_map(|one| {
        one.contexts.iter().map(|context| (format!("{} {}", context.name, one.holder), &one.holder, context))
    })
}

fn ask_detach(scene: &Scene) -> Result<Vec<Input>> {
    let all = contexts::all_attachments(scene.engine, scene.call)?;
    let choices: Vec<_> = pairs(&all)
        .map(|(value, holder, context)| Choice::new(value, &context.name, format!("from {holder}")))
        .collect();
    if choices.is_empty() {
        return Err(tacit_model::Error::invalid("nothing is attached", "Attach a context from its card."));
    }
    Ok(vec![Input::choice("attachment", "Which should be detached?", choices)])
}

fn detach(scene: &Scene, values: &Values) -> Result<Outcome> {
    let (all, chosen) = (contexts::all_attachments(scene.engine, scene.call)?, values.text("attachment")?);
    for (_, holder, context) in pairs(&all).filter(|(value, ..)| value == chosen) {
        contexts::detach_contexts(scene.engine, scene.call, holder, std::slice::from_ref(&context.name))?;
    }
    Ok(Outcome::said("Detached."))
}

fn ask_delete(scene: &Scene) -> Result<Vec<Input>> {
    let item = scene.item()?;
    let what = if item.kind == JOURNAL { "Its entries and their history are" } else { "Its file and its history are" };
    Ok(vec![
        Input::confirm(format!("Delete “{}”?", look::title(item)), "Delete")
            .hint(format!("{what} deleted. This cannot be undone.")),
    ])
}

fn delete(scene: &Scene, _: &Values) -> Result<Outcome> {
    let deleted = contexts::delete_context(scene.engine, scene.call, &scene.reference()?, scene.revision().as_ref())?;
    let outcome = match deleted.remains.as_slice() {
        [] => Outcome::said("Deleted."),
        remains => Outcome::said(format!("Deleted. Copies may remain in {}.", remains.join("; "))).important(),
    };
    Ok(outcome.opening(deleted.item.address.at(deleted.item.address.place.parent())))
}

/// A context's tier, children and holders. The folder's card lists every attachment, with those that were deleted.
pub(super) fn card_part(scene: &Scene, card: &mut Card) -> Result<()> {
    let item = scene.item()?;
    let chat = is_chat(item).then(|| tree::holder_for_chat(scene.engine, scene.call, &item.address.to_string()));
    if chat.is_none() && !is_context(item) && !(is_contexts(item) && item.address.root == scene.engine.root().root) {
        return Ok(());
    }
    if let Some(tier) = item.details.context().map(|context| context.tier) {
        card.status.push(format!("Tier {tier}: {}", tier.meaning()));
        let mut below = contexts::contexts(scene.engine, scene.call)?;
        below.retain(|other| parent_of(other) == Some(name(item)));
        card.sections.extend((!below.is_empty()).then(|| Section::new("Below it", vec![Block::items(&below)])));
    }
    let all = contexts::all_attachments(scene.engine, scene.call)?;
    let rows = pairs(&all)
        .filter(|(_, holder, context)| match &chat {
            Some(chat) => chat == *holder,
            None => item.is_folder() || context.name == name(item),
        })
        .map(|(value, holder, context)| {
            let detach =
                Invocation::new("context.detach", Target { address: Some(item.address.clone()), ..Target::default() });
            let title = match context.state {
                AttachmentState::Approved => Span::from(context.name.as_str()),
                state => Span::toned(format!("{} ({state}, skipped)", context.name), Tone::Warning),
            };
            let buttons = vec![Button::new("Detach", detach.with("attachment", value))];
            Row { description: format!("to {holder}"), buttons, ..Row::new(title) }
        });
    let rows: Vec<Row> = rows.collect();
    card.sections.extend((!rows.is_empty()).then(|| Section::new("Attached", vec![Block::List { rows }])));
    Ok(())
}
