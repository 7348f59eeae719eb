//! OpenCode's hooks are a plugin: a file of ours, which hands each event to `tacit hook opencode`.

use super::{edit::Unfit, program::Program};

const PLUGIN: &str = include_str!("opencode.js");
/// The line that names the program, around a JSON list.
const COMMAND: [&str; 2] = ["const TACIT = ", ";"];
pub const EVENTS: [&str; 6] =
    ["SessionStart", "SubagentStart", "UserPromptSubmit", "PostToolUse", "PreCompact", "Stop"];

pub fn is_ours(text: &str) -> bool {
    text.lines().next() == PLUGIN.lines().next()
}

/// `text` is what the file holds now.
pub fn plugin(text: &str, program: &Program) -> Result<String, Unfit> {
    if !text.trim().is_empty() && !is_ours(text) {
        return Err(Unfit("it is another plugin".to_owned()));
    }
    let words: Vec<&str> = [program.path()].into_iter().chain(program.arguments(&[])).collect();
    let command = COMMAND.join(&serde_json::json!(words).to_string());
    Ok(PLUGIN
        .lines()
        .map(|line| if line.starts_with(COMMAND[0]) { &command } else { line })
        .flat_map(|line| [line, "\n"])
        .collect())
}

pub fn program_in(text: &str) -> Option<Program> {
    let list = text.lines().find_map(|line| line.strip_prefix(COMMAND[0])?.strip_suffix(COMMAND[1]));
    let mut words = serde_json::from_str::<Vec<String>>(list.filter(|_| is_ours(text))?).ok()?.into_iter();
    let path = words.next()?;
    Some(if path == Program::OnPath.path() { Program::OnPath } else { Program::At { path, profile: words.last() } })
}
