//! `tacit setup`: shows what would change, asks, and changes it.

use console::style;
use serde::Serialize;
use serde_json::json;
use tacit_editor::meaning::{Meaning, sync_label};
use tacit_engine::{SyncMode, repositories, switching, sync};
use tacit_model::{Code, Error, Result};

use super::{Outcome, Shell, output, welcome::Welcome};
use crate::{
    agent::Agent,
    setup::{self, Plan, Reach},
};

const CHATS_ARE_SAVED: &str = "Your chats will be saved on this machine, for you alone: what you type and the answers, \
    with secrets redacted. `tacit sync off` stops that in a repository.";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("whom").multiple(true))]
pub struct Setup {
    /// Without one or --user, lists the agents that are installed and connected
    #[arg(group = "whom")]
    agent: Option<Agent>,
    /// Connect for every project, through your own settings. Without AGENT, every agent that is installed
    #[arg(long, group = "whom", conflicts_with_all = ["team", "mode", "command"])]
    user: bool,
    /// Write the files that are committed, with no path of this machine
    #[arg(long, requires = "agent")]
    team: bool,
    /// Take Tacit's entries out again
    #[arg(long, requires = "whom")]
    undo: bool,
    /// Answer yes: make the changes, and import this project's past chats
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
pub struct Listed {
    pub id: Agent,
    pub name: &'static str,
    pub found: bool,
    pub connected: bool,
    /// Connected for every project.
    user: bool,
}

impl Setup {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        if self.agent.is_none() && !self.user {
            return list(shell);
        }
        if self.agent != Some(Agent::Zed) && !self.command.is_empty() {
            return Err(Error::new(Code::Usage, "only Zed takes an agent's command", "Leave out what follows `--`."));
        }
        if !self.undo && shell.engine.environment.profile.is_some() {
            // A profile that does not exist would break every hook.
            shell.engine.settings()?;
        }
        if self.user {
            // It may be run anywhere, and says nothing about this folder.
            tacit_engine::agents::walk_only_projects();
        }
        let (agents, mut plan) = self.plan(shell)?;
        let saves = self.user || self.mode.unwrap_or(sync::sync_mode(&shell.engine)) != SyncMode::Off;
        if !self.undo && saves {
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
            if !self.undo && !self.user && mode.is_none() && !repositories::is_above_several(&shell.engine) {
                mode = Some(ask_mode(sync::sync_mode(&shell.engine)));
            }
        }
        // Before the hooks exist, so that they never run in a mode that the person did not want.
        mode.map(|mode| switching::set_sync(&shell.engine, &shell.call, mode)).transpose()?;
        plan.apply()?;
        if !self.undo && saves {
            tacit_engine::agents::tell_of_saved_chats(&shell.engine.environment);
        }
        let welcome = if self.undo { Welcome::default() } else { Welcome::prepare(shell, self.yes) };
        self.report(shell, &agents, &plan, &welcome)
    }

    fn reach(&self) -> Reach {
        match (self.user, self.team) {
            (true, _) => Reach::User,
            (_, true) => Reach::Team,
            _ => Reach::Personal,
        }
    }

    /// For the agent that was named, else for all that are installed or, to undo, connected.
    fn plan(&self, shell: &Shell) -> Result<(Vec<Agent>, Plan)> {
        let of = |agent| setup::Setup::of(&shell.engine, agent, self.reach());
        let is_meant = |agent: &Agent| match self.agent {
            Some(named) => named == *agent,
            None if self.undo => of(*agent).is_ok_and(|setup| setup.was_made()),
            None => setup::is_installed(*agent),
        };
        let agents: Vec<Agent> = Agent::ALL.into_iter().filter(is_meant).collect();
        if agents.is_empty() && !self.undo {
            let hint = "Install one first, or name it, as in `tacit setup claude --user`.";
            return Err(Error::new(Code::NotFound, "no coding agent was found", hint));
        }
        let mut plan = Plan::default();
        for agent in &agents {
            plan = plan.and(if self.undo { of(*agent)?.undo()? } else { of(*agent)?.install(&self.command)? });
        }
        Ok((agents, plan))
    }

    fn report(&self, shell: &Shell, agents: &[Agent], plan: &Plan, welcome: &Welcome) -> Result<Outcome> {
        let mode = sync::sync_mode(&shell.engine);
        let changes: Vec<_> =
            plan.changes.iter().map(|change| json!({"path": change.name, "diff": change.diff()})).collect();
        let next = match self.command.is_empty() {
            true => agents.iter().map(|agent| setup::next_step(*agent, self.user)).collect::<Vec<_>>().join("\n"),
            false => "Choose the new agent in Zed's agent panel.".to_owned(),
        };
        let titles: Vec<&str> = agents.iter().map(|agent| agent.title()).collect();
        let (names, are) = match titles.as_slice() {
            [] => ("any agent".to_owned(), "is"),
            [only] => ((*only).to_owned(), "is"),
            [others @ .., last] => (format!("{} and {last}", others.join(", ")), "are"),
        };
        let answer = json!({
            "agent": self.agent, "agents": agents, "team": self.team, "user": self.user, "connected": !self.undo,
            "mode": mode, "changes": changes, "notes": plan.notes, "found": welcome.found,
            "past_chats": welcome.past_chats, "imported": welcome.imported,
        });
        shell.show(&answer, |_| {
            let done = match (self.undo, changes.is_empty()) {
                (true, true) => format!("There is nothing to undo for {names}."),
                (true, false) => format!("Tacit's entries for {names} are removed. Your notes are untouched."),
                (false, true) => format!("{names} {are} already connected. `tacit doctor` tries the hooks."),
                (false, false) if self.user => format!("{names} {are} connected in every project.\n{next}"),
                (false, false) => format!("{names} {are} connected, and sync is {}.\n{next}", sync_label(mode)),
            };
            format!("{done}\n\n{}", welcome.text())
        })
    }
}

pub fn agents(shell: &Shell) -> Vec<Listed> {
    let listed = Agent::ALL.map(|id| {
        let has =
            |reach| setup::Setup::of(&shell.engine, id, reach).and_then(|setup| setup.is_connected()).unwrap_or(false);
        let (found, user) = (setup::is_installed(id), has(Reach::User));
        Listed { id, name: id.title(), found, connected: Reach::ALL.into_iter().any(has), user }
    });
    listed.into()
}

fn list(shell: &Shell) -> Result<Outcome> {
    let listed = agents(shell);
    shell.show(&json!({ "agents": listed }), |_| {
        let row = |agent: &Listed| {
            let state = match agent {
                Listed { user: true, .. } => style("connected in every project").green().to_string(),
                Listed { connected: true, .. } => style("connected").green().to_string(),
                Listed { found: true, .. } => format!("installed: run `tacit setup {} --user`", agent.id),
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
