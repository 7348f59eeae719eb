//! One row of the table of requests, and how its parameters are read.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;
use tacit_engine::{Call, Engine};
use tacit_model::{Address, Code, Error, Result};

/// A request with its parameters read, which gives the same JSON as its command.
pub type Work = Box<dyn FnOnce(&Engine, &Call) -> Result<Value> + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Plain,
    /// It overwrites what its caller read, so it must be told which revision that was.
    Revises,
    /// As `Revises`, only when it is given this parameter.
    RevisesWith(&'static str),
    /// It only reads, in the project of its `address`, `in` or `files`.
    Query,
    /// As `Query`, for keystrokes and prompts, which do not look at every file for changes.
    QuickQuery,
    /// An editor's action, after which all that the editor shows may be out of date.
    Action,
    /// From the model of the editor's chat, which has an agent's rights.
    ChatTool,
    /// As `ChatTool`, and quick.
    ChatPrompt,
}

pub struct Request {
    pub name: &'static str,
    /// Its line in the manual.
    pub about: &'static str,
    pub manner: Manner,
    /// A JSON pointer to the parameters that name its project.
    pub(crate) target: &'static str,
    pub(crate) read: fn(Value) -> serde_json::Result<Work>,
}

impl Request {
    /// The address and the file that pick its project. A command's own arguments pick none.
    pub fn place(&self, given: &Value) -> (Option<Address>, Option<PathBuf>) {
        let is_command = matches!(self.manner, Manner::Plain | Manner::Revises | Manner::RevisesWith(_));
        let Some(target) = given.pointer(self.target).filter(|_| !is_command) else { return (None, None) };
        let address = ["address", "in"].into_iter().find_map(|name| target[name].as_str()?.parse().ok());
        let files = target["files"].as_array().into_iter().flatten().chain([&target["file"]]);
        (address, files.filter_map(Value::as_str).map(Path::new).find(|file| file.is_absolute()).map(Path::to_owned))
    }

    pub fn prepare(&self, given: Value) -> Result<Work> {
        let usage = |fault: String| {
            Error::new(Code::Usage, format!("{}: {fault}", self.name), "docs/protocol.md lists its parameters.")
        };
        let is_revised = match self.manner {
            Manner::Revises => true,
            Manner::RevisesWith(parameter) => given.get(parameter).is_some(),
            _ => false,
        };
        if is_revised && !given.get("revision").is_some_and(Value::is_string) {
            return Err(usage("`revision` is missing".to_owned()));
        }
        (self.read)(given).map_err(|cause| usage(cause.to_string()))
    }
}

pub(crate) fn work<Given: DeserializeOwned + Send + 'static, Answer: serde::Serialize + 'static>(
    given: Value,
    run: fn(&Engine, &Call, Given) -> Result<Answer>,
) -> serde_json::Result<Work> {
    let given = serde_json::from_value(given)?;
    Ok(Box::new(move |engine, call| serde_json::to_value(run(engine, call, given)?).map_err(Error::internal)))
}

/// A row is one line of documentation, then the method's name, its `Manner`, and the use case with its parameters' type.
macro_rules! requests {
    ($(#[doc = $about:literal] $name:literal, $manner:expr, $run:expr;)*) => {
        pub const REQUESTS: &[$crate::request::Request] = &[$($crate::request::Request {
            name: $name,
            about: $about,
            manner: $manner,
            target: "",
            read: |given| $crate::request::work(given, $run),
        }),*];
    };
}

pub(crate) use requests;
