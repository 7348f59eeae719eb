//! What every command runs with: the engine, the caller and the way to answer.

use std::{io::IsTerminal, path::Path, sync::Arc};

use serde::Serialize;
use tacit_engine::{Call, Engine};
use tacit_model::{Code, Error, Result, Revision};

use super::{Options, Outcome, output, progress::Bars};
use crate::environment;

pub struct Shell {
    pub engine: Engine,
    pub call: Call,
    pub json: bool,
}

impl Shell {
    pub fn open(options: &Options) -> Result<Self> {
        let environment = environment::read(options.profile.clone())?;
        let call = Call::new(environment::viewer(&environment)).downloading().reporting_to(Arc::new(Bars::default()));
        let engine = Engine::open(environment, options.folder.as_deref().unwrap_or(Path::new(".")))?;
        engine.note_checkout();
        crate::setup::renew_copy(&engine.environment.home);
        tacit_engine::brief::mend_brief_file(&engine);
        Ok(Self { engine, call, json: options.json })
    }

    /// Prints `value` for `--json`, else the text for people, in which users' text has passed through `output::safe`.
    pub fn show<T: Serialize>(&self, value: &T, for_people: impl FnOnce(&T) -> String) -> Result<Outcome> {
        let shown =
            if self.json { output::print_json(value) } else { output::print(for_people(value).trim_end_matches('\n')) };
        shown.map(|()| Outcome::Success)
    }

    /// Whether a person is there to answer a question.
    pub fn is_interactive(&self) -> bool {
        std::io::stdin().is_terminal() && std::io::stderr().is_terminal() && self.call.viewer.is_person()
    }

    /// Asks a person at a terminal, and fails with `cancelled` unless they agree. Anywhere else it asks nothing.
    pub fn confirm(&self, question: &str) -> Result<()> {
        if !self.is_interactive() {
            return Ok(());
        }
        eprint!("{} [y/N] ", output::safe(question));
        let mut answer = String::new();
        match std::io::stdin().read_line(&mut answer).map(|_| answer.trim().to_lowercase()).as_deref() {
            Ok("y" | "yes") => Ok(()),
            _ => Err(Error::new(Code::Cancelled, "nothing was changed", "Answer `y` to go ahead.")),
        }
    }

    /// A script must say which revision it means. A person at a terminal means the one that is there.
    pub fn revision(&self, given: Option<&str>) -> Result<Option<Revision>> {
        match given {
            None if !std::io::stderr().is_terminal() => Err(Error::new(
                Code::Usage,
                "--revision is needed without a terminal",
                "`tacit read ID --json` gives the revision.",
            )),
            given => Ok(given.map(Revision::from)),
        }
    }
}
