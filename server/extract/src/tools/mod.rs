//! Reads any agent's tool call as a step, for hooks and transcripts alike.

mod patch;
mod shell;
mod syntax;

use serde_json::Value;
use tacit_model::{FileEdit, FileRead, Lines, Step};

pub(crate) use patch::edits_in_diff;
pub use shell::step as shell_step;

const SHELL_TOOLS: [&str; 8] = [
    "bash",
    "powershell",
    "shell",
    "shell_command",
    "local_shell",
    "exec_command",
    "run_shell_command",
    "run_in_terminal",
];
/// Agents add and rename tools often, so those that take a file are known by these parts of their names.
const WRITING: [&str; 6] = ["edit", "write", "replace", "create", "patch", "delete"];
const READING: [&str; 2] = ["read", "view"];

const FILE: [&str; 9] =
    ["file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path", "paths", "files", "include"];
const OLD: [&str; 4] = ["old_string", "oldString", "old_str", "oldText"];
const NEW: [&str; 11] = [
    "new_string",
    "newString",
    "new_str",
    "newText",
    "content",
    "contents",
    "file_text",
    "new_source",
    "newCode",
    "code",
    "code_edit",
];
/// Lists of edits, each in the call's file unless it names its own.
const SEVERAL: [&str; 2] = ["edits", "replacements"];
const FOLDER: [&str; 5] = ["workdir", "dir_path", "working_directory", "directory", "cwd"];
/// About where agents cut a read that names no end.
const OPEN_ENDED: u64 = 2000;

/// What stands before a command's exit code, where a host states it in a line of the output.
const EXIT_NOTICES: [&str; 5] =
    ["Exit Code: ", "Exit code: ", "Exit code ", "Command exited with code ", "Process exited with code "];
/// Copilot CLI ends a line in angle brackets with this and the number.
const BRACKETED_EXIT: &str = " with exit code ";

/// None for a call that neither reads a file, writes one, nor runs more than a look around.
/// A command's paths start from its [`folder_of`].
pub fn step_of(tool: &str, input: &Value) -> Option<Step> {
    let name = tool.to_ascii_lowercase();
    let does = |verbs: &[&str]| !name.starts_with("mcp") && verbs.iter().any(|verb| name.contains(verb));
    let step = match command_of(tool, input) {
        Some(command) => shell::step(&command),
        // One tool of some agents both views and edits.
        None if does(&WRITING) && input["command"] != "view" => Step { edits: edits(input), ..Step::default() },
        None if does(&READING) || does(&WRITING) => {
            let lines = lines_read(input);
            Step { reads: files_named(input).map(|path| FileRead { path, lines }).collect(), ..Step::default() }
        }
        None => return None,
    };
    (!step.is_empty()).then_some(step)
}

/// The command line of a call to a shell.
pub fn command_of(tool: &str, input: &Value) -> Option<String> {
    if !SHELL_TOOLS.iter().any(|shell| shell.eq_ignore_ascii_case(tool)) {
        return None;
    }
    let command = input.get("command").or(input.get("cmd"))?;
    let Some(words) = command.as_array() else { return command.as_str().map(str::to_owned) };
    Some(match words.iter().filter_map(Value::as_str).collect::<Vec<_>>().as_slice() {
        [_, .., "-c" | "-lc" | "-Command", script] => (*script).to_owned(),
        words => words.iter().map(|word| syntax::quoted(word)).collect::<Vec<_>>().join(" "),
    })
}

/// The folder that a call to a shell asks to run in.
pub fn folder_of<'a>(tool: &str, input: &'a Value) -> Option<&'a str> {
    command_of(tool, input).and(text(input, &FOLDER))
}

/// The exit code that a host states in this line of a command's output.
pub fn stated_exit_code(line: &str) -> Option<i64> {
    let line = line.trim_end();
    let bracketed = || Some(line.strip_prefix('<')?.strip_suffix('>')?.rsplit_once(BRACKETED_EXIT)?.1);
    EXIT_NOTICES.iter().find_map(|notice| line.strip_prefix(notice)).or_else(bracketed)?.parse().ok()
}

/// Paths, or an editor's `file:` URLs.
pub fn files_named(input: &Value) -> impl Iterator<Item = String> {
    let values = FILE.iter().map(|field| &input[field]);
    let values = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    values.filter_map(Value::as_str).filter(|path| !path.is_empty()).map(str::to_owned)
}

/// Gives each of a step's paths another form.
pub fn with_paths(mut step: Step, change: impl Fn(&str) -> String) -> Step {
    let paths =
        step.reads.iter_mut().map(|read| &mut read.path).chain(step.edits.iter_mut().map(|edit| &mut edit.path));
    paths.for_each(|path| *path = change(path));
    step
}

/// Joins as text, since a transcript may come from another system.
pub(crate) fn joined(folder: &str, path: &str) -> String {
    let is_rooted = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
    if is_rooted || folder.is_empty() { path.to_owned() } else { format!("{}/{path}", folder.trim_end_matches('/')) }
}

fn text<'a>(input: &'a Value, fields: &[&str]) -> Option<&'a str> {
    fields.iter().find_map(|field| input[field].as_str().filter(|text| !text.is_empty()))
}

fn edits(input: &Value) -> Vec<FileEdit> {
    let patches = [input, &input["command"], &input["input"], &input["patch"]].into_iter().filter_map(Value::as_str);
    let several = SEVERAL.iter().find_map(|field| input[field].as_array().filter(|edits| !edits.is_empty()));
    let edit = |part: &Value| {
        let path = files_named(part).chain(files_named(input)).next()?;
        let [old, new] = [&OLD[..], &NEW].map(|fields| text(part, fields).unwrap_or_default().to_owned());
        Some(FileEdit { path, old, new })
    };
    let parts = several.map_or(std::slice::from_ref(input), Vec::as_slice);
    parts.iter().filter_map(edit).chain(patches.flat_map(patch::edits)).collect()
}

fn lines_read(input: &Value) -> Option<Lines> {
    // A model may give a number as text.
    let number = |value: &Value| value.as_u64().or_else(|| value.as_str()?.parse().ok());
    let first_of = |fields: &[&str]| fields.iter().find_map(|field| number(&input[field]));
    let first = first_of(&["offset", "start_line", "startLine"]).or(number(&input["view_range"][0]));
    let counted = first_of(&["limit"]).map(|count| first.unwrap_or(1).max(1).saturating_add(count) - 1);
    let last = first_of(&["end_line", "endLine"]).or(number(&input["view_range"][1])).or(counted);
    first.or(last).map(|_| lines(first.unwrap_or(1), last))
}

fn lines(first: u64, last: Option<u64>) -> Lines {
    // Leaves room to count on from any line.
    let fit = |line: u64| line.clamp(1, u64::from(u32::MAX / 2)) as u32;
    let last = last.filter(|last| *last >= first).unwrap_or(first.saturating_add(OPEN_ENDED - 1));
    Lines { first: fit(first), last: fit(last) }
}

#[cfg(test)]
mod tests;
