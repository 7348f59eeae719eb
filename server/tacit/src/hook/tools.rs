//! Reads a tool's event: the step that the agent takes, or how its command failed.

use std::path::PathBuf;

use serde_json::Value;
use tacit_engine::agents::{
    Moment, Timing,
    tools::{command_of, files_named, folder_of, stated_exit_code, step_of, with_paths},
};

use super::{
    transcript,
    wire::{Message, native_path},
};
use crate::agent::Agent;

/// How the other lines start that hosts put round a command's output.
const HOST_LINES: [&str; 4] = ["Process Group PGID: ", "<untrusted_context>", "</untrusted_context>", "(empty)"];

/// A tool that only reads is judged once it has run, as not every host announces those.
pub fn before_tool(message: &Message) -> Option<Moment> {
    step(message).filter(|moment| !only_reads(message, moment))
}

pub fn after_tool(message: &Message) -> Option<Moment> {
    if let Some(command) = shell_command(message) {
        let result = tool_result(message);
        let output = output_of(&result);
        if exit_code(message, &result, &output).is_some_and(|code| code != 0) {
            return Some(failed(command, &output));
        }
    }
    step(message)
}

pub fn after_failure(message: &Message) -> Option<Moment> {
    let command = shell_command(message).filter(|_| message.field("is_interrupt") != true)?;
    Some(failed(command, message.text(&["error", "error_message"]).unwrap_or_default()))
}

pub fn timing(message: &Message, moment: &Moment) -> Timing {
    match moment {
        Moment::Stepped(_) if message.is_before_tool() => Timing::Announced,
        Moment::Stepped(_) if !only_reads(message, moment) => Timing::Reported,
        _ => Timing::Once,
    }
}

/// Where a command asks to run, from the event's folder.
pub fn folder(message: &Message) -> Option<PathBuf> {
    folder_of(message.text(&["tool_name"])?, message.field("tool_input")).map(native_path)
}

pub fn named_files(input: &Value) -> Vec<PathBuf> {
    files_named(input).map(|path| native_path(&path)).collect()
}

fn step(message: &Message) -> Option<Moment> {
    let step = step_of(message.text(&["tool_name"])?, message.field("tool_input"))?;
    Some(Moment::Stepped(with_paths(step, |path| native_path(path).to_string_lossy().into_owned())))
}

fn only_reads(message: &Message, moment: &Moment) -> bool {
    matches!(moment, Moment::Stepped(step) if step.edits.is_empty()) && shell_command(message).is_none()
}

fn failed(command: String, output: &str) -> Moment {
    let is_hosts =
        |line: &&str| stated_exit_code(line).is_some() || HOST_LINES.iter().any(|start| line.starts_with(start));
    let lines = output.lines().map(|line| line.strip_prefix("Output: ").unwrap_or(line)).filter(|line| !is_hosts(line));
    Moment::Failed { command, output: lines.collect::<Vec<_>>().join("\n") }
}

fn shell_command(message: &Message) -> Option<String> {
    command_of(message.text(&["tool_name"])?, message.field("tool_input"))
}

/// Cursor gives the result as JSON in a string, and Copilot CLI under a name of its own.
fn tool_result(message: &Message) -> Value {
    match (message.text(&["tool_output"]), message.field("tool_response")) {
        (Some(text), _) => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
        (None, Value::Null) => message.field("tool_result").clone(),
        (None, response) => response.clone(),
    }
}

fn output_of(result: &Value) -> String {
    let fields = ["llmContent", "text_result_for_llm", "output", "stdout", "stderr"];
    let parts = [result].into_iter().chain(fields.iter().map(|field| &result[field]));
    parts.filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
}

fn exit_code(message: &Message, result: &Value, output: &str) -> Option<i64> {
    let logged = || transcript::codex_exit_code(&message.transcript()?, message.text(&["tool_use_id"])?);
    result["exitCode"]
        .as_i64()
        .or(result["exit_code"].as_i64())
        .or_else(|| (message.agent() == Agent::Codex).then(logged).flatten())
        .or_else(|| output.lines().rev().find_map(stated_exit_code))
}
