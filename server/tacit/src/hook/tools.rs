//! Reads what a tool call did: which files it read or edited, or how its command failed.

use std::path::PathBuf;
use tacit_model::{FileRead, Step};

use serde_json::Value;
use tacit_engine::agents::Moment;

use super::{
    transcript,
    wire::{Message, native_path},
};
use crate::agent::Agent;

const SHELL_TOOLS: [&str; 6] = ["Bash", "PowerShell", "Shell", "run_shell_command", "run_in_terminal", "exec_command"];
/// Copilot runs a hook after every tool, so tools that take a file are known by these parts of their names.
const FILE_VERBS: [&str; 7] = ["read", "edit", "write", "replace", "create", "patch", "view"];
const FILE_FIELDS: [&str; 9] =
    ["file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path", "paths", "files", "include"];
/// How `apply_patch` names a file.
const PATCH_HEADERS: [&str; 3] = ["*** Update File: ", "*** Delete File: ", "*** Add File: "];
/// Programs with which an agent reads a file in its shell.
const PAGERS: [&str; 9] = ["cat", "sed", "head", "tail", "nl", "bat", "less", "type", "Get-Content"];
/// Each step of a command may lengthen the folder, which each file then repeats. No real command comes near these.
const MOST_STEPS: usize = 2000;
const MOST_PAGED: usize = 200;
const LONGEST_FOLDER: usize = 4096;
const FOLDER_CHANGERS: [&str; 3] = ["cd", "pushd", "Set-Location"];
/// How Gemini CLI and Copilot state an exit code in a command's output.
const EXIT_NOTICES: [&str; 2] = ["Exit Code: ", "Command exited with code "];
/// How the other lines start that hosts put round a command's output.
const HOST_LINES: [&str; 5] =
    ["Exit code ", "Process Group PGID: ", "<untrusted_context>", "</untrusted_context>", "(empty)"];

pub fn after_tool(message: &Message) -> Option<Moment> {
    let (name, input) = (message.text(&["tool_name"])?, message.field("tool_input"));
    let files: Vec<PathBuf> = if let Some(command) = shell_command(message) {
        let result = tool_result(message);
        let output = output_of(&result);
        if exit_code(message, &result, &output).is_some_and(|code| code != 0) {
            return Some(failed(command, &output));
        }
        patched_files(command).chain(paged_files(command)).collect()
    } else if !name.starts_with("mcp") && FILE_VERBS.iter().any(|verb| name.to_ascii_lowercase().contains(verb)) {
        let patches = [input, &input["command"], &input["input"]].into_iter().filter_map(Value::as_str);
        let edits = input["replacements"].as_array().into_iter().flatten();
        [input].into_iter().chain(edits).flat_map(named_files).chain(patches.flat_map(patched_files)).collect()
    } else {
        Vec::new()
    };
    let reads = files.iter().map(|file| FileRead { path: file.to_string_lossy().into_owned(), lines: None }).collect();
    (!files.is_empty()).then_some(Moment::Stepped(Step { reads, ..Step::default() }))
}

pub fn after_failure(message: &Message) -> Option<Moment> {
    let command = shell_command(message).filter(|_| message.field("is_interrupt") != true)?;
    Some(failed(command, message.text(&["error"]).unwrap_or_default()))
}

fn failed(command: &str, output: &str) -> Moment {
    let is_hosts = |line: &&str| HOST_LINES.iter().chain(&EXIT_NOTICES).any(|start| line.starts_with(start));
    let lines = output.lines().map(|line| line.strip_prefix("Output: ").unwrap_or(line)).filter(|line| !is_hosts(line));
    Moment::Failed { command: command.to_owned(), output: lines.collect::<Vec<_>>().join("\n") }
}

pub fn named_files(input: &Value) -> Vec<PathBuf> {
    let values = FILE_FIELDS.iter().map(|field| &input[field]);
    let values = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    values.filter_map(Value::as_str).map(native_path).collect()
}

fn shell_command(message: &Message) -> Option<&str> {
    let is_shell = SHELL_TOOLS.contains(&message.text(&["tool_name"])?);
    message.field("tool_input")["command"].as_str().filter(|_| is_shell)
}

/// Cursor gives the result as JSON in a string.
fn tool_result(message: &Message) -> Value {
    match message.text(&["tool_output"]) {
        Some(text) => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
        None => message.field("tool_response").clone(),
    }
}

fn output_of(result: &Value) -> String {
    let parts = [result, &result["llmContent"], &result["output"], &result["stdout"], &result["stderr"]];
    parts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
}

fn exit_code(message: &Message, result: &Value, output: &str) -> Option<i64> {
    let stated = |line: &str| EXIT_NOTICES.iter().find_map(|notice| line.strip_prefix(notice)?.trim().parse().ok());
    let logged = || transcript::codex_exit_code(&message.transcript()?, message.text(&["tool_use_id"])?);
    result["exitCode"]
        .as_i64()
        .or(result["exit_code"].as_i64())
        .or_else(|| (message.agent() == Agent::Codex).then(logged).flatten())
        .or_else(|| output.lines().rev().find_map(stated))
}

fn patched_files(patch: &str) -> impl Iterator<Item = PathBuf> {
    let named =
        |line: &str| PATCH_HEADERS.iter().find_map(|header| Some(PathBuf::from(line.strip_prefix(header)?.trim())));
    patch.lines().filter_map(named)
}

/// The arguments of each pager in a command line. The engine drops those that are not files.
fn paged_files(command: &str) -> Vec<PathBuf> {
    let (mut files, mut folder, mut outer) = (Vec::new(), PathBuf::new(), Vec::new());
    for step in command.split(['\n', ';', '|', '&']).map(str::trim).take(MOST_STEPS) {
        if folder.as_os_str().len() > LONGEST_FOLDER {
            break;
        }
        if step.starts_with('(') {
            outer.push(folder.clone());
        }
        let mut words = shell_words(step.trim_matches(['(', ')'])).into_iter();
        let program = words.next().unwrap_or_default();
        let mut arguments = words.filter(|word| !word.starts_with('-'));
        if FOLDER_CHANGERS.contains(&program.as_str()) {
            folder.extend(arguments.next());
        } else if PAGERS.contains(&program.as_str()) {
            files.extend(arguments.take(MOST_PAGED - files.len()).map(|file| folder.join(file)));
        }
        if step.ends_with(')') {
            folder = outer.pop().unwrap_or(folder);
        }
    }
    files
}

/// Splits at spaces outside quotes. A backslash is kept, as it is part of a path on Windows.
fn shell_words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    for c in line.chars().chain([' ']) {
        match quote {
            Some(open) if c == open => quote = None,
            None if c == '\'' || c == '"' => quote = Some(c),
            None if c.is_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(c),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}
