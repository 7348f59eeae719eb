//! Seeing and writing the brief, and seeing which skills are in force.

use tacit_engine::{
    brief::{self, Brief, BriefFile},
    guidance,
};
use tacit_model::{Folder, Item, Result};
use tacit_text::counted;

use crate::{
    Block, Button, Card, Input, Link, Outcome, Row, Section, Span, Tone, Values, Weight, action::Action, scene::Scene,
};

pub(super) const ACTIONS: &[Action] = &[
    Action::anywhere("brief.show", "Show the Brief", show).page().asks(ask_topic).working("Writing the brief"),
    Action::anywhere("brief.write", "Write the Brief to a File", write).asks(ask_topic).working("Writing the brief"),
    Action::anywhere("brief.install-hook", "Refresh the Brief's File After Every Checkout", install_hook)
        .asks(ask_hook),
    Action::anywhere("brief.remove-hook", "Stop Refreshing the Brief's File", remove_hook),
    Action::anywhere("skill.list", "Show Skills and Their Precedence", skills)
        .page()
        .on(|item| item.is_folder() && item.address.folder() == Some(Folder::Skills))
        .button("Precedence", "list-ordered")
        .weight(Weight::Normal),
];

fn ask_topic(_: &Scene) -> Result<Vec<Input>> {
    Ok(vec![
        Input::text("topic", "What is the work about?").hint("Leave it empty for the newest of each kind").optional(),
    ])
}

fn request(values: &Values) -> Brief {
    Brief { topic: values.get("topic").unwrap_or("").to_owned(), ..Brief::default() }
}

fn show(scene: &Scene, values: &Values) -> Result<Outcome> {
    let project = scene.engine.project();
    let in_focus = scene
        .target
        .file
        .as_deref()
        .filter(|file| file.is_file() && project.is_some_and(|project| project.relative(file).is_some()));
    let request = Brief { files: in_focus.iter().map(|file| file.display().to_string()).collect(), ..request(values) };
    // With no topic the brief is a survey, which the file that happens to be open should not narrow.
    let request = if request.topic.is_empty() { Brief::default() } else { request };
    let briefed = brief::brief(scene.engine, scene.call, &request)?;
    if briefed.text.is_empty() {
        return Ok(Outcome::said("Nothing to brief on: no approved context, and no note that fits.").important());
    }
    let sections = vec![
        Section::new("What an agent is given", vec![Block::code(briefed.text.as_str())]),
        Section::new("Its items", vec![Block::items(&briefed.items)]).folded(),
    ];
    let card = Card {
        status: vec![counted(briefed.items.len(), "item"), counted(briefed.text.chars().count(), "character")],
        notices: briefed.notices.iter().map(|notice| Span::toned(notice, Tone::Warning)).collect(),
        buttons: vec![Button::new("Write to a File", scene.invocation("brief.write").with("topic", request.topic))],
        ..Card::report("Brief", sections)
    };
    Ok(Outcome::report(card))
}

fn written(file: BriefFile) -> Outcome {
    let message = file.brief.notices.iter().map(String::as_str).chain([file.advice]).collect::<Vec<_>>().join(" ");
    Outcome {
        open: Some(Link::File { path: file.file, line: None }),
        ..Outcome::said(tacit_text::one_line(&message)).important()
    }
}

fn write(scene: &Scene, values: &Values) -> Result<Outcome> {
    Ok(written(brief::write_brief(scene.engine, scene.call, &request(values))?))
}

fn ask_hook(_: &Scene) -> Result<Vec<Input>> {
    let what = "Two lines are added to git's post-checkout hook. What it does now stays as it is.";
    Ok(vec![Input::confirm("Refresh .tacit-context.md after every checkout?", "Install").hint(what)])
}

fn install_hook(scene: &Scene, _: &Values) -> Result<Outcome> {
    brief::install_brief_hook(scene.engine, scene.call)?;
    Ok(written(brief::refresh_brief(scene.engine, scene.call)?))
}

fn remove_hook(scene: &Scene, _: &Values) -> Result<Outcome> {
    let removed = brief::remove_brief_hook(scene.engine, scene.call)?.changed;
    Ok(Outcome::said(if removed {
        "A checkout no longer refreshes the brief."
    } else {
        "No hook refreshes the brief."
    }))
}

fn skills(scene: &Scene, _: &Values) -> Result<Outcome> {
    let row = |skill: &Item| Row { description: crate::words::standing_of_skill(skill), ..Row::from(skill) };
    let rows = guidance::skills(scene.engine, scene.call)?.iter().map(row).collect();
    Ok(Outcome::report(Card::report("Skills", vec![Section::new("", vec![Block::List { rows }])])))
}
