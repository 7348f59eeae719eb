//! `tacit setup`: shows what would change, asks, and changes it.

use console::style;
use serde::Serialize;
use serde_json::json;
use tacit_engine::{SyncMode, catalog, indexing, meaning, repositories, switching, sync};
use tacit_model::{Code, Error, Result};

use super::{Outcome, Shell, output};
use crate::{
    agent::Agent,
    setup::{self, Plan},
};

const CHATS_ARE_SAVED: &str = "Your chats with it will be saved on this machine, for you alone: what you type and the answers, \
    with secrets redacted. `tacit sync off` stops that.";

#[derive(clap::Args)]
pub struct Setup {
    /// Without one, lists the agents that are installed and connected
    agent: Option<Agent>,
    /// Write the files that are committed, with no path of this machine
    #[arg(long, requires = "agent")]
    team: bool,
    /// Take Tacit's entries out again
    #[arg(long, requires = "agent")]
    undo: bool,
    /// Ask nothing
    #[arg(long, short)]
    yes: bool,
    /// The sync mode for this repository
    #[arg(long, value_name = "full|readonly|off", requires = "agent", conflicts_with = "undo")]
    mode: Option<SyncMode>,
    /// For Zed: an agent to add to your own Zed settings, behind `tacit acp`
    #[arg(last = true, value_name = "ACP_AGENT", requires = "agent", conflicts_with_all = ["team", "undo"])]
    command: Vec<String>,
}

#[derive(Serialize)]
struct Listed {
    id: Agent,
    name: &'static str,
    found: bool,
    connected: bool,
}

impl Setup {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Some(agent) = self.agent else { return list(shell) };
        if agent != Agent::Zed && !self.command.is_empty() {
            return Err(Error::new(Code::Usage, "only Zed takes an agent's command", "Leave out what follows `--`."));
        }
        if !self.undo && shell.engine.environment.profile.is_some() {
            // A profile that does not exist would break every hook.
            shell.engine.settings()?;
        }
        let setup = setup::Setup::of(&shell.engine, agent, self.team)?;
        let mut plan = if self.undo { setup.undo()? } else { setup.install(&self.command)? };
        if !self.undo && self.mode.unwrap_or(sync::sync_mode(&shell.engine)) != SyncMode::Off {
            plan.notes.push(CHATS_ARE_SAVED.to_owned());
        }
        let asks = !self.yes && !plan.changes.is_empty();
        if !shell.json {
            output::print(preview(&plan).trim_end())?;
        }
        if asks && (shell.json || !shell.is_interactive()) {
            return Err(Error::new(Code::Cancelled, "nothing was changed", "Without a terminal, add --yes."));
        }
        let mut mode = self.mode;
        if asks {
            shell.confirm("Make these changes?")?;
            // A folder above several repositories has no mode of its own.
            if !self.undo && mode.is_none() && !repositories::is_above_several(&shell.engine) {
                mode = Some(ask_mode(sync::sync_mode(&shell.engine)));
            }
        }
        // Before the hooks exist, so that they never run in a mode that the person did not want.
        mode.map(|mode| switching::set_sync(&shell.engine, &shell.call, mode)).transpose()?;
        plan.apply()?;
        if plan.notes.iter().any(|note| note == CHATS_ARE_SAVED) {
            tacit_engine::agents::tell_of_saved_chats(&shell.engine.environment);
        }
        if !self.undo {
            warm_up(shell);
        }
        self.report(shell, agent, &plan)
    }

    fn report(&self, shell: &Shell, agent: Agent, plan: &Plan) -> Result<Outcome> {
        let (name, mode) = (agent.title(), sync::sync_mode(&shell.engine));
        let changes: Vec<_> =
            plan.changes.iter().map(|change| json!({"path": change.name, "diff": change.diff()})).collect();
        let next = match self.command.is_empty() {
            true => setup::next_step(agent),
            false => "Choose the new agent in Zed's agent panel.",
        };
        let answer = json!({"agent": agent, "team": self.team, "connected": !self.undo, "mode": mode, "changes": changes, "notes": plan.notes});
        shell.show(&answer, |_| match (self.undo, changes.is_empty()) {
            (true, true) => format!("There is nothing to undo for {name}."),
            (true, false) => format!("Tacit's entries for {name} are removed. Your records are untouched."),
            (false, true) => format!("{name} is already connected. `tacit doctor` tries its hooks."),
            (false, false) => format!("{name} is connected, and sync is {}.\n{next}", mode.label()),
        })
    }
}

fn list(shell: &Shell) -> Result<Outcome> {
    let listed = Agent::ALL.map(|id| {
        let has =
            |team| setup::Setup::of(&shell.engine, id, team).and_then(|setup| setup.is_connected()).unwrap_or(false);
        Listed { id, name: id.title(), found: setup::is_installed(id), connected: has(false) || has(true) }
    });
    shell.show(&json!({ "agents": listed }), |_| {
        let row = |agent: &Listed| {
            let state = match agent {
                Listed { connected: true, .. } => style("connected").green().to_string(),
                Listed { found: true, .. } => format!("installed: run `tacit setup {}`", agent.id),
                _ => output::dim("not found"),
            };
            format!("{} {:<19} {state}\n", output::bold(format!("{:<8}", agent.id.to_string())), agent.name)
        };
        listed.iter().map(row).collect()
    })
}

fn preview(plan: &Plan) -> String {
    let coloured = |line: &str| match output::safe(line) {
        line if line.starts_with("+++") || line.starts_with("---") => style(line).bold(),
        line if line.starts_with('+') => style(line).green(),
        line if line.starts_with('-') => style(line).red(),
        line => style(line).dim(),
    };
    let diffs =
        plan.changes.iter().map(|change| change.diff().lines().map(|line| format!("{}\n", coloured(line))).collect());
    diffs.chain(plan.notes.iter().map(output::safe)).collect::<Vec<String>>().join("\n")
}

fn ask_mode(current: SyncMode) -> SyncMode {
    for mode in SyncMode::ALL {
        eprintln!("  {:<9} {}", mode.to_string(), mode.meaning());
    }
    loop {
        eprint!("Sync mode for this repository [{current}]: ");
        let mut answer = String::new();
        if std::io::stdin().read_line(&mut answer).is_err() || answer.trim().is_empty() {
            return current;
        }
        match answer.parse() {
            Ok(mode) => return mode,
            Err(Error { hint, .. }) => output::note(hint),
        }
    }
}

/// A hook never downloads and has a second, so the model and the records' index are made ready now.
fn warm_up(shell: &Shell) {
    let engine = &shell.engine;
    let ready = catalog::refresh(engine, &shell.call).and_then(|()| meaning::fetch_model(engine, &shell.call));
    if let Err(cause) = ready.and_then(|()| {
        indexing::embed(engine, &shell.call, std::thread::available_parallelism().map_or(1, usize::from))
    }) {
        output::note(format!("Recall will go by words only: {}. {}", cause.message, cause.hint));
    }
}
