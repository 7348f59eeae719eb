//! One run of one case, in a temporary folder that holds only its fixtures.

use std::{
    fs,
    path::Path,
    sync::mpsc::{self, RecvTimeoutError},
    time::{Duration, Instant},
};

use serde_json::json;
use tacit_disk::{confined, read_bounded};
use tacit_model::{Cancel, Code, Error, RelPath, Result};
use tacit_providers::chat::{ChatModel, Prompt, Tool, ToolCall};

use super::cases::{Case, Check};

const RUN_TIME: Duration = Duration::from_secs(120);

/// Enough to list, read a few files, write and answer.
pub(super) const MOST_STEPS: u32 = 8;

const FILE_BYTES: u64 = 256 * 1024;

const POLL: Duration = Duration::from_millis(50);

const SYSTEM: &str = "You are a coding assistant. Answer briefly.";

pub(super) struct Arena(tempfile::TempDir);

impl Arena {
    pub fn new(case: &Case) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("tacit-run-").tempdir();
        let arena = Self(folder.map_err(|cause| Error::io("write in", &std::env::temp_dir(), &cause))?);
        case.fixtures.iter().try_for_each(|(path, text)| arena.write(path, text))?;
        Ok(arena)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// Whether the case's checks hold afterwards. `lends_tools` is false for an agent's command, which has its own.
    pub fn run(
        &self,
        model: &ChatModel,
        case: &Case,
        advice: Option<&str>,
        lends_tools: bool,
        cancel: &Cancel,
    ) -> Result<bool> {
        let system = advice
            .map_or(SYSTEM.to_owned(), |advice| format!("{SYSTEM}\n\nA lesson learned in this project:\n{advice}"));
        let tools = if lends_tools && case.uses_files() { tools() } else { Vec::new() };
        let mut prompt = Prompt { tools, ..Prompt::new(system, &case.prompt) };
        let answer = within(RUN_TIME, cancel, |stop| {
            for _ in 0..MOST_STEPS {
                let reply = model.ask("lesson", &prompt, stop)?;
                if reply.calls.is_empty() || prompt.tools.is_empty() {
                    return Ok(Some(reply.text.to_lowercase()));
                }
                prompt
                    .answer_calls(reply, |call| self.use_tool(call).unwrap_or_else(|cause| format!("Error: {cause}")));
            }
            Ok(None)
        })?;
        // A run that never comes to an answer has failed.
        Ok(answer.is_some_and(|answer| case.checks.iter().all(|check| self.holds(check, &answer))))
    }

    pub fn holds(&self, check: &Check, answer: &str) -> bool {
        match check {
            Check::AnswerContains(text) => answer.contains(&text.to_lowercase()),
            Check::AnswerExcludes(text) => !answer.contains(&text.to_lowercase()),
            Check::FileEquals { path, text } => self.read(path).is_ok_and(|bytes| bytes == text.as_bytes()),
        }
    }

    fn use_tool(&self, call: &ToolCall) -> Result<String> {
        let argument = |name: &str| {
            call.arguments[name].as_str().ok_or_else(|| Error::invalid(format!("`{name}` is missing"), ""))
        };
        match call.name.as_str() {
            "list" => Ok(files_below(self.folder(), self.folder()).join("\n")),
            "read" => {
                let path = argument("path")?.parse()?;
                // The cause would show the model where the folder is.
                self.read(&path)
                    .map(|bytes| tacit_text::decode(&bytes))
                    .map_err(|_| Error::invalid(format!("{path} cannot be read"), ""))
            }
            "write" => self.write(&argument("path")?.parse()?, argument("text")?).map(|()| "Written.".to_owned()),
            other => Err(Error::invalid(format!("there is no tool {other:?}"), "")),
        }
    }

    pub fn read(&self, path: &RelPath) -> Result<Vec<u8>> {
        read_bounded(&confined(self.folder(), path)?, FILE_BYTES)
    }

    fn write(&self, path: &RelPath, text: &str) -> Result<()> {
        if text.len() as u64 > FILE_BYTES {
            return Err(Error::new(Code::TooLarge, format!("{path} would be larger than 256 KiB"), "Write less."));
        }
        let file = confined(self.folder(), path)?;
        let written = fs::create_dir_all(path.parent().under(self.folder())).and_then(|()| fs::write(file, text));
        written.map_err(|cause| Error::io("write", Path::new(path.as_str()), &cause))
    }
}

fn files_below(top: &Path, folder: &Path) -> Vec<String> {
    let children = fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path());
    let named = |child: &Path| RelPath::below(top, child).iter().map(ToString::to_string).collect();
    let mut files: Vec<String> =
        children.flat_map(|child| if child.is_dir() { files_below(top, &child) } else { named(&child) }).collect();
    files.sort();
    files
}

fn tools() -> Vec<Tool> {
    let tool = |name: &str, description: &str, arguments: &[&str]| {
        let properties: serde_json::Map<_, _> =
            arguments.iter().map(|name| ((*name).to_owned(), json!({"type": "string"}))).collect();
        let parameters = json!({"type": "object", "properties": properties, "required": arguments});
        Tool { name: name.to_owned(), description: description.to_owned(), parameters }
    };
    vec![
        tool("list", "Lists every file in the working folder.", &[]),
        tool("read", "Returns a file's text.", &["path"]),
        tool("write", "Creates a file, or replaces all of its text.", &["path", "text"]),
    ]
}

/// Runs `work` with a token that is raised when `cancel` is, or when `time` is up.
fn within<T>(time: Duration, cancel: &Cancel, work: impl FnOnce(&Cancel) -> Result<T>) -> Result<T> {
    let (stop, started) = (Cancel::default(), Instant::now());
    let outcome = std::thread::scope(|scope| {
        let (running, ended) = mpsc::channel::<()>();
        let stop = &stop;
        scope.spawn(move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                if cancel.is_cancelled() || started.elapsed() > time {
                    stop.cancel();
                }
            }
        });
        let outcome = work(stop);
        drop(running);
        outcome
    });
    cancel.check()?;
    outcome.map_err(|cause| match cause.code {
        Code::Cancelled => Error::new(
            Code::Timeout,
            format!("a run took longer than {} s", time.as_secs()),
            "Use a smaller case or a faster model.",
        ),
        _ => cause,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_hangs_is_an_error_and_not_a_cancel() {
        let hang = |stop: &Cancel| -> Result<()> {
            loop {
                stop.check()?;
                std::thread::yield_now();
            }
        };
        assert_eq!(within(Duration::ZERO, &Cancel::default(), hang).unwrap_err().code, Code::Timeout);
    }
}
