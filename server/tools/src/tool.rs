//! What a tool is. Its type holds its arguments, and that type's doc comments are what the model reads.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tacit_engine::{Call, Engine, routing};
use tacit_model::{Error, Result};

use crate::arguments::{self, JsonObject, PROJECT};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Adds, or replaces a text whose earlier version stays in its history.
    Writes,
    /// As `Writes`, and may reach the web.
    Fetches,
    /// Takes records out of use.
    Removes,
}

pub trait Tool: DeserializeOwned + JsonSchema {
    /// For people.
    const TITLE: &str;
    const EFFECT: Effect;

    /// The paths or anchors that pick a repository when no `project` is given.
    fn paths(&mut self) -> &mut [String] {
        &mut []
    }

    fn run(self, engine: &Engine, call: &Call) -> Result<String>;
}

/// A tool in the table.
pub struct Listed {
    /// Its names, in the hosts that offer it.
    pub mcp_name: Option<&'static str>,
    pub editor_name: Option<&'static str>,
    pub title: &'static str,
    pub effect: Effect,
    schema: fn() -> JsonObject,
    run: fn(&Engine, &Call, Option<&str>, JsonObject) -> Result<String>,
}

impl Listed {
    pub(crate) const fn of<T: Tool>() -> Self {
        let schema = arguments::schema::<T>;
        Self { mcp_name: None, editor_name: None, title: T::TITLE, effect: T::EFFECT, schema, run: routed::<T> }
    }

    pub(crate) const fn over_mcp(self, name: &'static str) -> Self {
        Self { mcp_name: Some(name), ..self }
    }

    pub(crate) const fn in_editor(self, name: &'static str) -> Self {
        Self { editor_name: Some(name), ..self }
    }

    /// What it does, and the schema of its arguments.
    pub fn describe(&self) -> (String, JsonObject) {
        let mut schema = (self.schema)();
        (schema.shift_remove("description").as_ref().and_then(Value::as_str).unwrap_or_default().to_owned(), schema)
    }

    pub fn call(&self, engine: &Engine, call: &Call, given: JsonObject) -> Result<String> {
        let mut given = arguments::fitted(&(self.schema)(), given)?;
        let project = given.shift_remove(PROJECT);
        (self.run)(engine, call, project.as_ref().and_then(Value::as_str), given)
    }
}

fn routed<T: Tool>(engine: &Engine, call: &Call, project: Option<&str>, given: JsonObject) -> Result<String> {
    let mut tool = T::deserialize(Value::Object(given))
        .map_err(|cause| Error::invalid(cause.to_string(), "Follow the tool's input schema."))?;
    let Some(routed) = routing::route(engine, project, tool.paths())? else { return tool.run(engine, call) };
    tool.paths().iter_mut().zip(routed.paths).for_each(|(path, rebased)| *path = rebased);
    tool.run(&routed.engine, call)
}
