//! Runs an installed hook as its agent would, to see that it answers.

use std::{
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use tacit_engine::{Engine, agents};
use tacit_model::{Cancel, Result};

use super::{
    Reach, Setup, machine,
    program::{Program, in_powershell},
};
use crate::{agent::Agent, hook};

/// Far past the hook's own deadline, so that it is the hook that says what is slow.
const PATIENCE: Duration = Duration::from_secs(90);
const MOST_OUTPUT_BYTES: u64 = 1 << 20;

/// One command in one file, with the events that run it.
#[derive(Serialize)]
pub struct Trial {
    pub agent: Agent,
    pub file: String,
    pub events: Vec<String>,
    pub command: String,
    pub millis: u128,
    /// None if it answered.
    pub problem: Option<String>,
    /// Whether it serves every project.
    pub user: bool,
    /// When the agent itself last ran a hook where this one serves.
    pub last_called: Option<Timestamp>,
}

impl Setup<'_> {
    pub fn try_hooks(&self, engine: &Engine) -> Result<Vec<Trial>> {
        let mut trials: Vec<Trial> = Vec::new();
        let user = self.reach == Reach::User;
        for hook in self.hooks()? {
            if let Some(tried) = trials.iter_mut().find(|tried| tried.command == hook.command) {
                tried.events.push(hook.event);
                continue;
            }
            let started = Instant::now();
            let problem = self.try_command(&hook.command).err();
            let (agent, millis) = (self.agent, started.elapsed().as_millis());
            trials.push(Trial {
                agent,
                file: hook.file,
                events: vec![hook.event],
                command: hook.command,
                millis,
                problem,
                user,
                last_called: agents::last_call(engine, &agent.to_string(), user),
            });
        }
        Ok(trials)
    }

    fn try_command(&self, line: &str) -> Result<(), String> {
        let again = format!("Run `tacit setup {}{}` again.", self.agent, self.reach.flag());
        let program = match Program::of_hook(line, self.agent) {
            Some(Program::At { path, .. }) if !Path::new(&path).is_file() => {
                return Err(format!("{path} is gone. {again}"));
            }
            Some(Program::At { path, .. }) if !self.may_run(Path::new(&path)) => {
                return Err(format!("{path} was not run, as it may not be Tacit. {again}"));
            }
            Some(Program::OnPath) if tacit_disk::on_path(Program::OnPath.path()).is_none() => {
                return Err(
                    "`tacit` is not on the PATH, so the hook does nothing. Link it into a folder that is.".into()
                );
            }
            program => program.unwrap_or(Program::OnPath),
        };
        let (shell, flags, line): (_, &[&str], _) = match machine::posix_shell().filter(|_| !in_powershell(self.agent))
        {
            Some(shell) => (shell, &["-c"], line.to_owned()),
            None => ("powershell".into(), &["-NoProfile", "-Command"], program.as_windows_runs(line, self.agent)),
        };
        let mut command = Command::new(shell);
        command.args(flags).arg(line).current_dir(self.root);
        let event = hook::probe(self.agent, self.root).to_string().into_bytes();
        let finished = tacit_disk::run_bounded(command, event, PATIENCE, MOST_OUTPUT_BYTES, &Cancel::default());
        let answer: Value =
            serde_json::from_slice(&finished.map_err(|cause| cause.message)?.stdout).unwrap_or_default();
        if answer["hookSpecificOutput"]["additionalContext"].is_string() || answer["additional_context"].is_string() {
            return Ok(());
        }
        Err(answer["systemMessage"].as_str().map_or_else(|| format!("It gave no answer. {again}"), str::to_owned))
    }

    /// Settings come with a checkout, which must not get its own program run by calling it a hook.
    fn may_run(&self, program: &Path) -> bool {
        let Ok(real) = tacit_disk::canonical(program) else { return false };
        let is_this =
            std::env::current_exe().is_ok_and(|this| tacit_disk::canonical(&this).is_ok_and(|this| this == real));
        let is_named = real.file_stem().is_some_and(|name| name == Program::OnPath.path());
        program.is_absolute() && (is_this || is_named && (self.reach == Reach::User || !real.starts_with(self.root)))
    }
}
