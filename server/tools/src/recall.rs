//! Recall for a host that has no hooks to ask for it.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};
use tacit_engine::{Call, Engine, recall};
use tacit_model::{FileEdit, FileRead, Result, Step};

use crate::{
    given,
    tool::{Effect, Tool},
};

/// Get the few decisions, traps and lessons of this team that bear on a task, or nothing. Call it before you plan a
/// change, and again with the edits or the command that you are about to make or run.
#[derive(Deserialize, JsonSchema)]
pub struct Recall {
    /// The task, in the user's words.
    #[serde(default)]
    #[schemars(!default)]
    prompt: String,
    /// Changes that you are about to make. Without old, new is the whole file.
    #[serde(default)]
    #[schemars(schema_with = "edits")]
    edits: Vec<FileEdit>,
    /// Files that you have read, with lines such as 10-20 for a part.
    #[serde(default)]
    #[schemars(schema_with = "reads")]
    reads: Vec<FileRead>,
    /// A shell command that you are about to run, or that failed.
    #[serde(default)]
    command: String,
    /// What the failed command printed.
    #[serde(default)]
    error: String,
}

fn edits(_: &mut SchemaGenerator) -> Schema {
    files_with(&["old", "new"])
}

fn reads(_: &mut SchemaGenerator) -> Schema {
    files_with(&["lines"])
}

fn files_with(optional: &[&str]) -> Schema {
    let fields: Value = ["path"].iter().chain(optional).map(|name| (*name, json!({ "type": "string" }))).collect();
    json_schema!({ "type": "array", "items": { "type": "object", "properties": fields, "required": ["path"] } })
}

impl Tool for Recall {
    const TITLE: &str = "Recall what the team knows";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let Self { prompt, edits, reads, command, error } = self;
        let step = Step { reads, edits, command: given(&command) };
        let request = recall::Recall { prompt, step, error: given(&error), ..Default::default() };
        let recalled = recall::recall(engine, call, request)?;
        Ok(given(&recalled.text).or(recalled.notice).unwrap_or_else(|| "Nothing is known about this.".to_owned()))
    }
}
