//! Reads an agent's transcript: what was typed, the answers that were shown, and the steps taken. No tool's output.

mod claude;
mod codex;
mod codex_calls;
mod copilot;
mod cursor;
mod gemini;
mod lines;
mod opencode;
mod typed;

use std::{fmt, path::PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacit_model::{Code, Error, Result, Step};

use crate::tools;
use lines::Lines;

pub use opencode::OpenCodeMessage;
pub use typed::{injected, typed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    User,
    Assistant,
}

/// The program that wrote a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
    #[serde(rename = "opencode")]
    OpenCode,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One prompt, or all that the agent showed in reply to it. Secrets are not redacted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    pub role: Role,
    pub text: String,
    pub at: Option<Timestamp>,
    /// The tool calls of a reply that did not fail, in order. A prompt has them if its reply showed no text.
    /// Paths are absolute, or from the transcript's folder.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcript {
    pub format: Format,
    /// The id that the agent also gives its hooks.
    pub chat: Option<String>,
    pub title: Option<String>,
    /// Where the agent ran.
    pub folder: Option<PathBuf>,
    pub turns: Vec<Turn>,
    /// Turns that the person took back. They are not among `turns`.
    pub rewound: Vec<Turn>,
    /// Whether it goes back to a point before its first line, as the end of a file can.
    pub reaches_back: bool,
    /// The chats whose turns this one starts with, each with the time of the last of them.
    pub continues: Vec<(String, Timestamp)>,
    /// The lines that are not JSON, counted from 1. A last one without its end may still be being written.
    pub damaged: Vec<usize>,
}

impl Transcript {
    pub fn new(format: Format) -> Self {
        let (turns, rewound, continues, damaged) = Default::default();
        Self { format, chat: None, title: None, folder: None, turns, rewound, reaches_back: false, continues, damaged }
    }

    /// Finds the format from the content. The formats change often, so a line that is not understood is skipped.
    pub fn parse(text: &str) -> Result<Self> {
        Self::of(Lines::of(text))
    }

    /// As `parse`, for a file of one value a line that is too long to hold. Each line comes with its end.
    pub fn parse_lines(text: impl Iterator<Item = String>) -> Result<Self> {
        let mut lines = Lines::default();
        text.for_each(|line| lines.add(&line));
        Self::of(lines)
    }

    fn of(Lines { values: lines, damaged, .. }: Lines) -> Result<Self> {
        let unknown = || {
            let message = "this is not a transcript of Claude Code, Codex, Gemini CLI, Copilot CLI or Cursor";
            Error::new(Code::Malformed, message, "`tacit chat import --all` finds this project's chats by itself.")
        };
        let mut transcript = Self { damaged, ..Self::new(lines.iter().find_map(format_of).ok_or_else(unknown)?) };
        match transcript.format {
            Format::Claude => claude::read(&lines, &mut transcript),
            Format::Codex => codex::read(&lines, &mut transcript),
            Format::Gemini => gemini::read(&lines, &mut transcript),
            Format::Copilot => copilot::read(&lines, &mut transcript),
            Format::Cursor => cursor::read(&lines, &mut transcript),
            Format::OpenCode => return Err(unknown()),
        }
        if transcript.turns.is_empty() {
            return Err(Error::new(Code::NoText, "the transcript holds no prompt or answer", "Give another file."));
        }
        Ok(transcript)
    }

    /// Counts a subagent's edits among those of the exchange that it worked for.
    pub fn adopt(&mut self, subagent: Self) {
        let folder = subagent.folder.as_deref().and_then(|folder| folder.to_str()).unwrap_or_default();
        for turn in subagent.turns {
            let Some(place) = self.turns.iter().rposition(|own| own.at.is_some() && own.at <= turn.at) else {
                continue;
            };
            let edits = turn.steps.into_iter().filter(|step| !step.edits.is_empty());
            self.turns[place].steps.extend(edits.map(|it| tools::with_paths(it, |path| tools::joined(folder, path))));
        }
    }

    /// A subagent's prompts are its parent's words, so only its answers stay, as a chat of their own.
    fn keep_as_subagents(&mut self, name: Option<&str>) {
        let mut turns = std::mem::take(&mut self.turns);
        let steps = turns.iter_mut().flat_map(|turn| std::mem::take(&mut turn.steps)).collect();
        let mut answers = turns.into_iter().filter(|turn| turn.role == Role::Assistant);
        if let Some(mut first) = answers.next() {
            answers.for_each(|next| first.text.extend(["\n\n", &next.text]));
            first.steps = steps;
            let name = name.map(str::to_owned).or(first.at.map(|at| at.to_string())).unwrap_or_default();
            self.chat = self.chat.take().map(|chat| format!("{chat} subagent {name}"));
            self.turns.push(first);
        }
    }
}

fn time_of(line: &Value) -> Option<Timestamp> {
    line["timestamp"].as_str()?.parse().ok()
}

fn add(turns: &mut Vec<Turn>, role: Role, text: &str, line: &Value) {
    add_at(turns, role, text, time_of(line));
}

/// Adds a message. An agent speaks several times between its tool calls, and that is one turn.
fn add_at(turns: &mut Vec<Turn>, role: Role, text: &str, at: Option<Timestamp>) {
    let text = text.trim();
    match turns.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if role == Role::Assistant && last.role == role => {
            last.text.extend(["\n\n", text]);
            last.at = last.at.or(at);
        }
        last => {
            let steps = last.filter(|_| role == Role::Assistant).map(|prompt| std::mem::take(&mut prompt.steps));
            turns.push(Turn { role, text: text.to_owned(), at, steps: steps.unwrap_or_default() });
        }
    }
}

/// Steps before a reply's first words wait on its prompt, so that no turn is without text.
fn add_steps(turns: &mut [Turn], steps: impl IntoIterator<Item = Step>) {
    if let Some(last) = turns.last_mut() {
        last.steps.extend(steps);
    }
}

/// With its paths from the folder that the agent was in, not the one that a command asked for.
fn step_in(tool: &str, input: &Value) -> Option<Step> {
    let folder = tools::folder_of(tool, input).unwrap_or_default();
    Some(tools::with_paths(tools::step_of(tool, input)?, |path| tools::joined(folder, path)))
}

/// A call may name part of a line, or give a whole file for one change. The host's diff has the lines that changed.
fn applied(mut step: Step, diff: Option<&str>) -> Step {
    let is_one_file = |path: &&str| step.edits.iter().all(|edit| edit.path == *path);
    let path = step.edits.first().map(|edit| edit.path.as_str()).filter(is_one_file).filter(|_| step.command.is_none());
    let hunks = path.zip(diff).map(|(path, diff)| tools::edits_in_diff(path, diff));
    if let Some(hunks) = hunks.filter(|hunks| hunks.iter().any(|hunk| hunk.old != hunk.new)) {
        step.edits = hunks;
    }
    step
}

fn format_of(line: &Value) -> Option<Format> {
    match line["type"].as_str() {
        _ if line["projectHash"].is_string() => Some(Format::Gemini),
        Some("gemini") => Some(Format::Gemini),
        Some("user" | "assistant") if line["message"].is_object() => Some(Format::Claude),
        Some("session.start" | "user.message" | "assistant.message") => Some(Format::Copilot),
        None if line["message"].is_object() && matches!(line["role"].as_str(), Some("user" | "assistant")) => {
            Some(Format::Cursor)
        }
        Some("session_meta" | "response_item" | "event_msg" | "message") => Some(Format::Codex),
        _ => None,
    }
}

/// The visible text of a message's content, which is one string or a list of blocks.
fn text_blocks(content: &Value) -> impl Iterator<Item = &str> {
    let blocks = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    blocks.iter().filter_map(|block| {
        let is_text = matches!(block["type"].as_str(), None | Some("text" | "Text" | "input_text" | "output_text"));
        block.as_str().or(block["text"].as_str().filter(|_| is_text && block["thought"] != true))
    })
}

/// A message's text. Of a user's message that is only what the person typed.
fn spoken<'a>(role: Role, blocks: impl Iterator<Item = &'a str>) -> String {
    let kept = blocks.map(|block| if role == Role::User { typed(block) } else { block.trim().to_owned() });
    kept.filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn owned(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned)
}

#[cfg(test)]
mod tests;
