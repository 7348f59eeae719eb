//! `tacit doctor`: whether agents really get what Tacit knows.

use console::style;
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;
use tacit_editor::meaning::Meaning;
use tacit_engine::{
    SyncMode,
    agents::{self, Unsaved},
    check, meaning, recall, settings_faults,
    sync::{self, Save},
};
use tacit_model::{Error, Result};
use tacit_text::counted;

use super::{Outcome, Shell, output};
use crate::{
    agent::Agent,
    environment,
    setup::{self, Reach, Setup, Trial},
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
    /// The newest first.
    unsaved_chats: Vec<Unsaved>,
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
        for (agent, reach) in Agent::ALL.into_iter().flat_map(|agent| Reach::ALL.map(|reach| (agent, reach))) {
            // Outside a project there is only the user's.
            let Ok(setup) = Setup::of(engine, agent, reach) else { continue };
            match setup.try_hooks(engine) {
                // An agent with no personal file has the same one for both.
                Ok(tried) if hooks.iter().any(|known| tried.iter().any(|trial| trial.file == known.file)) => {}
                Ok(tried) => hooks.extend(tried),
                // Among the faults, if Tacit has a part in that file.
                Err(_) if reach == Reach::User => {}
                Err(Error { message, .. }) => problems.push(message),
            }
        }
        for agent in Agent::ALL {
            problems.extend(setup::faults(engine, agent).unwrap_or_else(|cause| vec![cause.message]));
        }
        let unsaved_chats = agents::unsaved_chats(engine);
        problems.extend(unsaved_chats.iter().find(|chat| !chat.is_past).map(unsaved));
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
            unsaved_chats,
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

fn when(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

fn unsaved(chat: &Unsaved) -> String {
    format!("A chat with {} was not saved at {}: {}", chat.agent, when(chat.at), chat.cause)
}

fn report(health: &Health) -> String {
    let bad = |text: &String| style(output::safe(text)).red().to_string();
    let who =
        |agent: &Option<String>| output::safe(agent.as_deref().map_or("you", |name| name.trim_end_matches("/unknown")));
    let model =
        if health.model { "ready" } else { "missing or damaged, so recall goes by words only: run `tacit index`" };
    let mut rows = vec![("Sync", format!("{}: {}", health.mode, health.mode.meaning())), ("Model", model.to_owned())];
    for trial in &health.hooks {
        let answers = || style(format!("answers in {} ms", trial.millis)).green().to_string();
        let place = output::dim(format!("({}, {})", trial.file, counted(trial.events.len(), "event")));
        rows.push((trial.agent.title(), format!("{} {place}", trial.problem.as_ref().map_or_else(answers, bad))));
        let called = trial.last_called.map_or_else(
            || style(format!("has never called. {}", setup::next_step(trial.agent, trial.user))).yellow().to_string(),
            |at| output::dim(format!("last called at {}", when(at))),
        );
        rows.push(("", called));
    }
    if health.hooks.is_empty() {
        rows.push(("Hooks", "none: `tacit setup --user` connects your agents".to_owned()));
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
    let past = health.unsaved_chats.iter().filter(|chat| chat.is_past);
    rows.extend(past.take(1).map(|chat| ("Earlier", output::safe(unsaved(chat)))));
    rows.push(("Hooks' log", output::safe(&health.log)));
    rows.extend(health.last_fallback.iter().map(|cause| ("Latest recall", output::safe(cause))));
    rows.extend(health.git_limits.iter().map(|limit| ("Git", limit.clone())));
    rows.extend(health.problems.iter().map(|problem| ("Problem", bad(problem))));
    rows.iter().map(|(label, value)| format!("{} {value}\n", output::bold(format!("{label:<18}")))).collect()
}
