//! A transcript's lines as JSON, without the tools' output, which is most of a file and would not fit in memory.

use serde_json::Value;
use tacit_text::json::whole_characters;

use super::claude::is_turned_down;

/// What a tool was given, and the change that it made.
const KEPT_WHOLE: [&str; 8] =
    ["input", "args", "arguments", "action", "changes", "command", "structuredPatch", "prompt"];
/// Under any other key, a long text is nothing that was said or written.
const MAY_BE_LONG: [&str; 8] =
    ["text", "content", "displayContent", "message", "summary", "cwd", "fileDiff", "detailedContent"];
/// These are large, or on every line.
const NEVER_READ: [&str; 13] = [
    "usage",
    "toolTelemetry",
    "snapshot",
    "thoughts",
    "replacement_history",
    "toolRequests",
    "version",
    "gitBranch",
    "userType",
    "requestId",
    "entrypoint",
    "stop_reason",
    "stop_sequence",
];
const LONG_BYTES: usize = 512;

#[derive(Default)]
pub struct Lines {
    pub values: Vec<Value>,
    /// Those that are not JSON, counted from 1.
    pub damaged: Vec<usize>,
    count: usize,
}

impl Lines {
    /// One value a line, or one value over all the lines, as older Gemini CLI wrote.
    pub fn of(text: &str) -> Self {
        let mut lines = Self::default();
        if !lines.add_json(text) {
            text.split_inclusive('\n').for_each(|line| lines.add(line));
        }
        lines
    }

    /// `line` comes with its end. A last one without may still be being written.
    pub fn add(&mut self, line: &str) {
        self.count += 1;
        if !(line.trim().is_empty() || self.add_json(line)) && line.ends_with('\n') {
            self.damaged.push(self.count);
        }
    }

    fn add_json(&mut self, json: &str) -> bool {
        let Some(mut value) = parsed(json) else { return false };
        slim(&mut value);
        match value {
            Value::Array(values) => self.values.extend(values),
            value => self.values.push(value),
        }
        true
    }
}

pub fn parsed(json: &str) -> Option<Value> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&whole_characters(json))).ok()
}

fn slim(value: &mut Value) {
    let fields = match value {
        Value::Object(fields) => fields,
        Value::Array(values) => {
            values.shrink_to_fit();
            return values.iter_mut().for_each(slim);
        }
        _ => return,
    };
    let unread = match fields.get("type").and_then(Value::as_str) {
        Some("tool_result") if fields.get("content").is_some_and(is_turned_down) => "",
        Some("tool_result") => "content",
        Some("progress" | "system.message") => "data",
        Some("compacted") => "payload",
        Some("reasoning") => "summary",
        _ => "",
    };
    fields.retain(|key, value| match (key.as_str(), value) {
        (key, _) if key == unread || NEVER_READ.contains(&key) => false,
        (key, _) if KEPT_WHOLE.contains(&key) => true,
        ("attachment", attachment) => attachment["type"] == "queued_command",
        ("toolUseResult", Value::Object(result)) => {
            result.retain(|key, _| key == "structuredPatch");
            !result.is_empty()
        }
        ("result", Value::Object(result)) => {
            let is_edit = |diff: &str| diff.lines().any(|line| line.starts_with('+') && !line.starts_with("+++"));
            result.retain(|key, diff| key == "detailedContent" && diff.as_str().is_some_and(is_edit));
            true
        }
        ("output", output) => {
            abridge(output);
            true
        }
        (key, Value::String(text)) => text.len() <= LONG_BYTES || MAY_BE_LONG.contains(&key),
        (_, value) => {
            slim(value);
            true
        }
    });
    // A map has no other way to give back its spare room.
    *fields = std::mem::take(fields).into_iter().collect();
}

/// Only the start and the end of an output say whether its call failed.
fn abridge(output: &mut Value) {
    match output {
        Value::String(text) if text.len() > 2 * LONG_BYTES => {
            // Codex's first versions wrote JSON there.
            *text = match text.starts_with("{\"output\"").then(|| parsed(text)).flatten() {
                Some(logged) => serde_json::json!({"metadata": logged["metadata"]}).to_string(),
                None => {
                    let (start, end) =
                        (text.floor_char_boundary(LONG_BYTES), text.ceil_char_boundary(text.len() - LONG_BYTES));
                    format!("{}…{}", &text[..start], &text[end..])
                }
            };
        }
        Value::Array(values) => values.iter_mut().for_each(abridge),
        Value::Object(fields) => fields.values_mut().for_each(abridge),
        _ => {}
    }
}
