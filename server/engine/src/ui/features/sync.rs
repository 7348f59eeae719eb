//! Changing a repository's sync mode.

use tacit_model::Result;

use super::upkeep::is_project;
use crate::{
    SyncMode,
    ui::{Action, Choice, Input, Outcome, Scene, Values, Weight, look::sentence_case},
};

pub const ACTIONS: &[Action] = &[Action::anywhere("sync.set", "Set the Sync Mode", set)
    .on(is_project)
    .asks(ask_mode)
    .button("Sync Mode", "plug")
    .weight(Weight::Rare)];

fn ask_mode(scene: &Scene) -> Result<Vec<Input>> {
    let choices =
        SyncMode::ALL.map(|mode| Choice::new(mode, sentence_case(&mode.to_string()), sentence_case(mode.meaning())));
    let current = scene.engine.sync_mode().to_string();
    Ok(vec![Input::choice("mode", "What may agents do in this repository?", choices).default(current)])
}

fn set(scene: &Scene, values: &Values) -> Result<Outcome> {
    let synced = scene.engine.set_sync(scene.call, values.text("mode")?.parse()?)?;
    Ok(Outcome::said(format!("In this repository {synced}.")))
}
