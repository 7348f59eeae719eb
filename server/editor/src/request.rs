//! One row of the table of requests, and how its parameters are read.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tacit_engine::{Call, Engine};
use tacit_model::{Code, Error, Result};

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
}

pub struct Request {
    pub name: &'static str,
    /// Its line in the manual.
    pub about: &'static str,
    pub manner: Manner,
    pub(crate) read: fn(Value) -> serde_json::Result<Work>,
}

impl Request {
    pub fn prepare(&self, given: Map<String, Value>) -> Result<Work> {
        let usage = |fault: String| {
            Error::new(Code::Usage, format!("{}: {fault}", self.name), "docs/protocol.md lists its parameters.")
        };
        let is_revised = match self.manner {
            Manner::Revises => true,
            Manner::RevisesWith(parameter) => given.contains_key(parameter),
            Manner::Plain | Manner::Query | Manner::QuickQuery => false,
        };
        if is_revised && !given.get("revision").is_some_and(Value::is_string) {
            return Err(usage("`revision` is missing".to_owned()));
        }
        (self.read)(Value::Object(given)).map_err(|cause| usage(cause.to_string()))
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
            read: |given| $crate::request::work(given, $run),
        }),*];
    };
}

pub(crate) use requests;
