//! `tacit sync`.

use serde_json::json;
use tacit_editor::meaning::{Meaning, sync_outcome};
use tacit_engine::{SyncMode, switching, sync};
use tacit_model::Result;

use super::{Outcome, Shell};

#[derive(clap::Args)]
pub struct Sync {
    /// full: agents recall and save. readonly: they only recall. off: they do neither, and no chat is saved
    #[arg(value_name = "full|readonly|off")]
    mode: Option<SyncMode>,
}

impl Sync {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Some(mode) = self.mode else {
            let mode = sync::sync_mode(&shell.engine);
            return shell.show(&json!({ "mode": mode }), |_| format!("{mode}: {}.", mode.meaning()));
        };
        let synced = switching::set_sync(&shell.engine, &shell.call, mode)?;
        // For an agent whose hooks have not run yet. `TACIT_HOME` may be set for this one command.
        let environment = &shell.engine.environment;
        if let Some(project) = shell.engine.project().filter(|_| environment.variable("TACIT_HOME").is_none()) {
            tacit_engine::homes::announce_home(environment, &project.root);
        }
        shell.show(&synced, |synced| {
            format!("In this repository {}.\nFrom now on {}.", sync_outcome(synced), mode.meaning())
        })
    }
}
