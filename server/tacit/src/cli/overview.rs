//! `tacit` alone: this project's state, and the step that is most useful now.

use std::path::PathBuf;

use serde::Serialize;
use tacit_editor::meaning::Meaning;
use tacit_engine::{SyncMode, catalog, inbox, meaning, memory, sync, tree};
use tacit_model::{Code, Folder, Result};
use tacit_text::counted;

use super::{Outcome, Shell, output, setup};

#[derive(Serialize)]
struct Overview {
    root: Option<PathBuf>,
    /// With the ADRs.
    notes: usize,
    uncommitted: usize,
    /// Items in the inbox. An agent has none.
    waiting: usize,
    problems: usize,
    connected: Vec<&'static str>,
    sync: SyncMode,
    next: Step,
}

#[derive(Default, Serialize)]
struct Step {
    command: String,
    reason: &'static str,
}

pub fn run(shell: &Shell) -> Result<Outcome> {
    let (engine, call) = (&shell.engine, &shell.call);
    let agents = setup::agents(shell);
    let notes = match tree::read(engine, call, &Folder::Memories.to_string()) {
        // An agent's profile may leave the folder out.
        Err(cause) if cause.code == Code::NotFound => 0,
        folder => folder?.item.count.unwrap_or_default(),
    };
    let mut overview = Overview {
        root: engine.project().map(|project| project.root.clone()),
        notes,
        uncommitted: memory::uncommitted_records(engine)
            .inspect_err(|it| output::note(&it.message))
            .ok()
            .flatten()
            .unwrap_or_default(),
        waiting: if call.viewer.is_person() { inbox::inbox(engine, call)?.items.len() } else { 0 },
        problems: catalog::file_problems(engine, call)?.len(),
        connected: agents.iter().filter(|agent| agent.connected).map(|agent| agent.name).collect(),
        sync: sync::sync_mode(engine),
        next: Step::default(),
    };
    let installed = agents.iter().find(|agent| agent.found).map(|agent| format!("tacit setup {}", agent.id));
    overview.next = next_step(&overview, installed.as_deref(), meaning::has_whole_model(engine));
    shell.show(&overview, report)
}

/// What is broken comes first, then what was never started, then what waits.
fn next_step(now: &Overview, setup: Option<&str>, has_model: bool) -> Step {
    let (command, reason) = match setup.filter(|_| now.connected.is_empty()) {
        _ if now.problems > 0 => ("tacit check", "names the files that cannot be read in full"),
        _ if now.root.is_none() => ("cd PROJECT", "Tacit works in a repository, and needs no set-up there"),
        Some(setup) => (setup, "gives your agent what is known here, with each prompt and edit"),
        _ if now.waiting > 0 => ("tacit inbox", "shows what awaits you"),
        _ if now.notes == 0 => ("tacit remember --anchor FILE TEXT", "keeps a rule that the code does not show"),
        _ if now.uncommitted > 0 => ("git add .tacit", "then commit, and the team has your notes"),
        _ if !has_model => ("tacit index", "fetches the model, so that search goes by meaning too"),
        _ => ("tacit why FILE", "shows the notes and commits behind it"),
    };
    Step { command: command.to_owned(), reason }
}

fn report(now: &Overview) -> String {
    let uncommitted = if now.uncommitted > 0 { format!(", {} not committed", now.uncommitted) } else { String::new() };
    let agents = match now.connected.join(", ") {
        none if none.is_empty() => "none connected".to_owned(),
        names => names,
    };
    let rows = [
        Some(("Project", now.root.as_ref().map_or("none".to_owned(), |root| root.display().to_string()))),
        Some(("Notes", format!("{}{uncommitted}", now.notes))),
        Some(("Agents", agents)),
        (now.sync != SyncMode::Full).then(|| ("Sync", format!("{}: {}", now.sync, now.sync.meaning()))),
        (now.waiting > 0).then(|| ("Inbox", counted(now.waiting, "item"))),
        (now.problems > 0).then(|| ("Problems", now.problems.to_string())),
    ];
    let row =
        |(label, value): (&str, String)| format!("{} {}\n", output::bold(format!("{label:<9}")), output::safe(value));
    format!(
        "{}\nNext: {}\n      {}\n\n{}",
        rows.into_iter().flatten().map(row).collect::<String>(),
        output::bold(&now.next.command),
        now.next.reason,
        output::dim("`tacit --help` lists the commands, and `tacit status` says what is indexed.")
    )
}
