//! The tool calls in Codex's transcripts. It logs a call as the model made it, as it ran, or as both.

use std::collections::HashSet;

use serde_json::{Value, json};
use tacit_model::{FileEdit, Step};

use super::{step_in, text_blocks};
use crate::tools::{edits_in_diff, stated_exit_code};

/// How the output of a call starts that never ran.
const REFUSALS: [&str; 7] = [
    "apply_patch verification failed",
    "patch rejected",
    "exec command rejected",
    "exec_command failed",
    "failed ",
    "unsupported ",
    "aborted",
];
/// What a command printed follows this line.
const OUTPUT: &str = "Output:";

pub struct Calls<'a> {
    /// The ids of those that failed, or were read already.
    done: HashSet<&'a str>,
}

impl<'a> Calls<'a> {
    pub fn of(lines: &'a [Value]) -> Self {
        Self { done: lines.iter().map(part).filter(|part| has_failed(part)).filter_map(id).collect() }
    }

    pub fn step(&mut self, line: &'a Value) -> Option<Step> {
        let call = part(line);
        let step = match call["type"].as_str()? {
            "function_call" => {
                step_in(call["name"].as_str()?, &serde_json::from_str(call["arguments"].as_str()?).ok()?)
            }
            "custom_tool_call" => step_in(call["name"].as_str()?, &call["input"]),
            "local_shell_call" => step_in("shell", &call["action"]),
            "CommandExecution" | "exec_command_end" => {
                let folder = call["cwd"].as_str().map(|folder| folder.trim_start_matches("file://"));
                step_in("shell", &json!({"command": call["command"], "cwd": folder}))
            }
            "FileChange" | "patch_apply_end" => {
                let edits = call["changes"].as_object()?.iter().flat_map(|(path, change)| edits(path, change));
                Some(Step { edits: edits.collect(), ..Step::default() }).filter(|step| !step.is_empty())
            }
            _ => None,
        }?;
        id(call).is_none_or(|id| self.done.insert(id)).then_some(step)
    }
}

fn part(line: &Value) -> &Value {
    let payload = line.get("payload").unwrap_or(line);
    payload.get("item").filter(|_| payload["type"] == "item_completed").unwrap_or(payload)
}

fn id(part: &Value) -> Option<&str> {
    part["call_id"].as_str().or(part["id"].as_str())
}

fn has_failed(part: &Value) -> bool {
    let says_so = |output: &str| {
        // The first versions wrote JSON.
        let logged = || serde_json::from_str::<Value>(output).ok()?["metadata"]["exit_code"].as_i64();
        let stated = output.lines().take_while(|line| *line != OUTPUT).find_map(stated_exit_code);
        stated.or_else(logged).is_some_and(|code| code != 0) || REFUSALS.iter().any(|start| output.starts_with(start))
    };
    matches!(part["status"].as_str(), Some("failed" | "declined"))
        || part["success"] == false
        || part["exit_code"].as_i64().is_some_and(|code| code != 0)
        || text_blocks(&part["output"]).next().is_some_and(says_so)
}

fn edits(path: &str, change: &Value) -> Vec<FileEdit> {
    match (change["type"].as_str(), change["content"].as_str()) {
        (Some("add"), Some(text)) => vec![FileEdit { path: path.to_owned(), old: String::new(), new: text.to_owned() }],
        _ => edits_in_diff(path, change["unified_diff"].as_str().unwrap_or_default()),
    }
}
