//! Reads the tool calls that an agent reports to its editor as steps.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use tacit_engine::agents::tools::step_of;
use tacit_model::{FileEdit, FileRead, Step};

/// What says what a call does. An update has only those that changed.
const FIELDS: [&str; 4] = ["kind", "title", "rawInput", "locations"];

/// Those under way, by id.
#[derive(Default)]
pub struct ToolCalls(HashMap<String, (Map<String, Value>, Vec<FileEdit>)>);

impl ToolCalls {
    /// The step, once its call is over.
    pub fn update(&mut self, update: &Value) -> Option<Step> {
        let id = update["toolCallId"].as_str()?;
        let (fields, edits) = self.0.entry(id.to_owned()).or_default();
        let given = FIELDS.into_iter().filter(|field| !update[field].is_null());
        fields.extend(given.map(|field| (field.to_owned(), update[field].clone())));
        let diffs: Vec<FileEdit> = update["content"].as_array().into_iter().flatten().filter_map(edit).collect();
        if !diffs.is_empty() {
            *edits = diffs;
        }
        // One that failed may have run in part, and have been in a repository that is private.
        update["status"].as_str().filter(|status| ["completed", "failed"].contains(status))?;
        let (fields, edits) = self.0.remove(id)?;
        step(&fields.into(), edits).filter(|step| !step.is_empty())
    }
}

fn edit(content: &Value) -> Option<FileEdit> {
    let path = content["path"].as_str().filter(|_| content["type"] == "diff")?.to_owned();
    let [old, new] = ["oldText", "newText"].map(|field| content[field].as_str().unwrap_or_default().to_owned());
    Some(FileEdit { path, old, new })
}

fn step(call: &Value, edits: Vec<FileEdit>) -> Option<Step> {
    let input = &call["rawInput"];
    let paths = call["locations"].as_array().into_iter().flatten().filter_map(|place| place["path"].as_str());
    let paths = paths.map(str::to_owned);
    match call["kind"].as_str().unwrap_or_default() {
        _ if !edits.is_empty() => Some(Step { edits, ..Step::default() }),
        // The input is optional, and an agent that leaves it out has the command in the title.
        "execute" if input.is_null() => step_of("shell", &json!({"command": call["title"]})),
        "execute" => step_of("shell", input),
        "read" => step_of("read", input).or_else(|| {
            Some(Step { reads: paths.map(|path| FileRead { path, lines: None }).collect(), ..Step::default() })
        }),
        "edit" | "delete" | "move" => step_of("edit", input).or_else(|| {
            let named = |path| FileEdit { path, old: String::new(), new: String::new() };
            Some(Step { edits: paths.map(named).collect(), ..Step::default() })
        }),
        _ => None,
    }
}
