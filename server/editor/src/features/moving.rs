//! Bringing notes in from other tools, and exporting and restoring.

use std::path::PathBuf;

use tacit_engine::{
    migrate::{self, Migrate},
    moving::{self, Export, Restore},
};
use tacit_model::{Problem, Result};
use tacit_text::counted;

use crate::{
    Block, Card, Choice, Input, Outcome, Pick, Section, Span, Tone, Values, action::Action, scene::Scene,
    without_terminal, words,
};

pub(super) const ACTIONS: &[Action] = &[
    Action::anywhere("data.migrate", "Migrate Notes from Another Tool", migrate)
        .asks(|_| {
            Ok(vec![Input::file(
                "path",
                "A .fornix folder, an OKF bundle or a folder of Markdown notes",
                Pick::Folder,
                &[],
            )])
        })
        .working("Migrating"),
    Action::anywhere("data.export", "Export All My Data", |scene, values| export(scene, values, false))
        .asks(|_| Ok(vec![new_folder()]))
        .working("Exporting"),
    Action::anywhere("data.export-template", "Export a Template for a New Project", |scene, values| {
        export(scene, values, true)
    })
    .asks(ask_template)
    .working("Exporting"),
    Action::anywhere("data.restore", "Restore an Export or Apply a Template", restore)
        .asks(|_| Ok(vec![Input::file("path", "The folder that was exported", Pick::Folder, &[])]))
        .working("Restoring"),
];

fn new_folder() -> Input {
    Input::file("path", "A new folder for the export", Pick::NewFile, &[])
}

fn ask_template(_: &Scene) -> Result<Vec<Input>> {
    let choices =
        [Choice::new("none", "Nothing", ""), Choice::new("scaffolds", "Their headings", "As drafts to fill in")];
    Ok(vec![
        Input::choice("contexts", "What of this project's contexts should it hold?", choices).default("none"),
        new_folder(),
    ])
}

fn path(values: &Values) -> Result<PathBuf> {
    values.text("path").map(PathBuf::from)
}

/// A sentence, or with problems a report that lists them.
pub(super) fn done(summary: String, problems: &[Problem]) -> Outcome {
    if problems.is_empty() {
        return Outcome::said(summary).important();
    }
    let row = |problem: &Problem| {
        let place = problem.line.map_or_else(|| problem.path.clone(), |line| format!("{}:{line}", problem.path));
        vec![place.into(), problem.message.as_str().into(), Span::toned(without_terminal(&problem.hint), Tone::Muted)]
    };
    let table = Block::table(&["Where", "What", "What to do"], problems.iter().map(row).collect());
    Outcome::report(Card::report(summary, vec![Section::new(counted(problems.len(), "problem"), vec![table])]))
}

fn migrate(scene: &Scene, values: &Values) -> Result<Outcome> {
    let migrated =
        migrate::migrate(scene.engine, scene.call, Migrate { path: Some(path(values)?), ..Migrate::default() })?;
    let (added, scope) = (counted(migrated.added, "note"), words::destination(&migrated));
    Ok(done(
        format!("Added {added} to {scope}; {} updated, {} unchanged.", migrated.updated, migrated.unchanged),
        &migrated.problems,
    ))
}

fn export(scene: &Scene, values: &Values, template: bool) -> Result<Outcome> {
    let request = Export { path: path(values)?, template, scaffolds: values.get("contexts") == Some("scaffolds") };
    let exported = moving::export(scene.engine, scene.call, &request)?;
    Ok(done(format!("Wrote {} to {}.", counted(exported.files, "file"), exported.path.display()), &exported.problems))
}

fn restore(scene: &Scene, values: &Values) -> Result<Outcome> {
    let restored = moving::restore(scene.engine, scene.call, &Restore { path: path(values)?, ..Restore::default() })?;
    Ok(done(
        format!("Restored {}; {} unchanged.", counted(restored.restored, "file"), restored.unchanged),
        &restored.problems,
    ))
}
