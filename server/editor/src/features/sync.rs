//! Changing a repository's sync mode.

use tacit_engine::{SyncMode, switching, sync};
use tacit_model::Result;

use super::upkeep::is_project;
use crate::{
    Choice, Input, Outcome, Values, Weight,
    action::Action,
    look::sentence_case,
    meaning::{Meaning, sync_outcome},
    scene::Scene,
};

pub(super) const ACTIONS: &[Action] = &[Action::anywhere("sync.set", "Set the Sync Mode", set)
    .on(is_project)
    .asks(ask_mode)
    .button("Sync Mode", "plug")
    .weight(Weight::Rare)];

fn ask_mode(scene: &Scene) -> Result<Vec<Input>> {
    let choices =
        SyncMode::ALL.map(|mode| Choice::new(mode, sentence_case(&mode.to_string()), sentence_case(mode.meaning())));
    let current = sync::sync_mode(scene.engine).to_string();
    Ok(vec![Input::choice("mode", "What may agents do in this repository?", choices).default(current)])
}

fn set(scene: &Scene, values: &Values) -> Result<Outcome> {
    let synced = switching::set_sync(scene.engine, scene.call, values.text("mode")?.parse()?)?;
    Ok(Outcome::said(format!("In this repository {}.", sync_outcome(&synced))))
}
