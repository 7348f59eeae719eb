//! `tacit doctor`: whether agents really get what Tacit knows.

use console::style;
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;
use tacit_engine::{
    SyncMode, check, meaning, recall, settings_faults,
    sync::{self, Save},
};
use tacit_model::{Error, Result};
use tacit_text::counted;

use super::{Outcome, Shell, output};
use crate::{
    agent::Agent,
    environment,
    setup::{self, Setup, Trial},
};

#[derive(clap::Args)]
pub struct Doctor;

#[derive(Serialize)]
struct Health {
    mode: SyncMode,
    model: bool,
    hooks: Vec<Trial>,
    last_recall: Option<GoodRecall>,
    last_write: Option<Save>,
    /// The latest recall's, if it failed or fell back.
    last_fallback: Option<String>,
    /// What this kind of checkout lacks. A git that fails is among the problems.
    git_limits: Vec<String>,
    problems: Vec<String>,
    /// The file that hooks log to, which need not exist.
    log: String,
}

#[derive(Serialize)]
struct GoodRecall {
    at: Timestamp,
    agent: Option<String>,
    items: usize,
}

impl Doctor {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let engine = &shell.engine;
        let (mut hooks, mut problems) = (Vec::<Trial>::new(), Vec::new());
        for (agent, team) in Agent::ALL.into_iter().flat_map(|agent| [(agent, false), (agent, true)]) {
            match Setup::of(engine, agent, team)?.try_hooks() {
                // An agent with no personal file has the same one for both.
                Ok(tried) if hooks.iter().any(|known| tried.iter().any(|trial| trial.file == known.file)) => {}
                Ok(tried) => hooks.extend(tried),
                Err(Error { message, .. }) => problems.push(message),
            }
        }
        for agent in Agent::ALL {
            problems.extend(setup::faults(engine, agent).unwrap_or_else(|cause| vec![cause.message]));
        }
        // A profile that does not exist is no fault of the file.
        problems.extend(
            settings_faults::settings_faults(engine)
                .into_iter()
                .chain(engine.settings().err().map(|cause| cause.message)),
        );
        let git = check::git_health(engine);
        problems.extend(git.failure);
        problems.sort();
        problems.dedup();
        if environment::is_on("TACIT_DISABLE") {
            problems.push("TACIT_DISABLE is set, which silences the hooks of an agent that is started here".to_owned());
        }
        let health = Health {
            mode: sync::sync_mode(engine),
            model: meaning::has_whole_model(engine),
            hooks,
            last_recall: recall::last_good_recall(engine).map(|trace| GoodRecall {
                at: trace.at,
                items: trace.sent(),
                agent: trace.agent,
            }),
            last_write: sync::last_save(engine),
            last_fallback: recall::last_recall(engine).and_then(|trace| trace.fallback),
            git_limits: git.limits,
            problems,
            log: crate::log::hook_file(&engine.environment).display().to_string(),
        };
        shell.show(&health, report)?;
        let is_well = health.problems.is_empty() && health.hooks.iter().all(|trial| trial.problem.is_none());
        Ok(if is_well { Outcome::Success } else { Outcome::Failure })
    }
}

fn report(health: &Health) -> String {
    let bad = |text: &String| style(output::safe(text)).red().to_string();
    let when = |at: Timestamp| at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string();
    let who =
        |agent: &Option<String>| output::safe(agent.as_deref().map_or("you", |name| name.trim_end_matches("/unknown")));
    let model =
        if health.model { "ready" } else { "missing or damaged, so recall goes by words only: run `tacit index`" };
    let mut rows = vec![("Sync", format!("{}: {}", health.mode, health.mode.meaning())), ("Model", model.to_owned())];
    for trial in &health.hooks {
        let answers = || style(format!("answers in {} ms", trial.millis)).green().to_string();
        let place = output::dim(format!("({}, {})", trial.file, counted(trial.events.len(), "event")));
        rows.push((trial.agent.title(), format!("{} {place}", trial.problem.as_ref().map_or_else(answers, bad))));
    }
    if health.hooks.is_empty() {
        rows.push(("Hooks", "none in this project: `tacit setup` lists the agents".to_owned()));
    }
    let recall = health
        .last_recall
        .as_ref()
        .map(|last| format!("{} to {} at {}", counted(last.items, "item"), who(&last.agent), when(last.at)));
    let write = health.last_write.as_ref().map(|last| format!("by {} at {}", who(&last.agent), when(last.at)));
    rows.extend(
        [("Last good recall", recall), ("Last good write", write)]
            .map(|(label, last)| (label, last.unwrap_or_else(|| "none yet".to_owned()))),
    );
    rows.push(("Hooks' log", output::safe(&health.log)));
    rows.extend(health.last_fallback.iter().map(|cause| ("Latest recall", output::safe(cause))));
    rows.extend(health.git_limits.iter().map(|limit| ("Git", limit.clone())));
    rows.extend(health.problems.iter().map(|problem| ("Problem", bad(problem))));
    rows.iter().map(|(label, value)| format!("{} {value}\n", output::bold(format!("{label:<18}")))).collect()
}
