//! Translates each agent's hook JSON to one event, and one reply back.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use tacit_editor::meaning::chat_line;
use tacit_engine::agents::{ChatEvent, Moment, Reply, Start};
use tacit_text::{json::whole_characters, printable};

use super::{tools, transcript};
use crate::{agent::Agent, environment};

/// Marks the event that `tacit doctor` sends.
const PROBE: &str = "tacit_doctor";
/// The sources of a prompt that a person wrote, in Claude Code's composer or through its SDK.
const TYPED_SOURCES: [&str; 2] = ["user", "sdk"];
/// A value takes two bytes of input and a hundred of memory, and a hook that runs out of memory cannot exit 0.
const MOST_VALUES: usize = 500_000;

/// Gemini CLI escapes each angle bracket in a hook's text, and no other sign may stand in for one in code.
const ESCAPED: &str = "\n(Above, &lt; and &gt; stand for plain angle brackets.)";

/// A hook's input. Copilot spells its fields in snake case or camel case, depending on its version.
pub struct Message {
    agent: Agent,
    fields: Map<String, Value>,
}

impl Message {
    pub fn parse(agent: Agent, text: &str) -> Option<Self> {
        if text.len() > MOST_VALUES && text.matches([',', '[', '{']).nth(MOST_VALUES).is_some() {
            return None;
        }
        let Ok(Value::Object(fields)) = serde_json::from_str(&whole_characters(text)) else { return None };
        // Cursor and Copilot CLI also run the hooks in Claude Code's settings, with their own input. An agent that
        // Copilot CLI started has its variable too.
        let is_copilots = || fields.contains_key("timestamp") && environment::is_on("COPILOT_CLI");
        let agent = match agent {
            _ if fields.contains_key("cursor_version") => Agent::Cursor,
            Agent::Claude if is_copilots() => Agent::Copilot,
            agent => agent,
        };
        Some(Self { agent, fields })
    }

    pub fn agent(&self) -> Agent {
        self.agent
    }

    pub(super) fn field(&self, snake: &str) -> &Value {
        let camel = |key: &str| !key.contains('_') && key.eq_ignore_ascii_case(&snake.replace('_', ""));
        let other = || self.fields.iter().find(|(key, _)| camel(key)).map(|(_, value)| value);
        self.fields.get(snake).or_else(other).unwrap_or(&Value::Null)
    }

    /// The first of these fields that holds text.
    pub(super) fn text(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.field(name).as_str().filter(|text| !text.is_empty()))
    }

    pub(super) fn transcript(&self) -> Option<PathBuf> {
        self.text(&["transcript_path"]).map(PathBuf::from)
    }

    fn event_name(&self) -> &str {
        self.text(&["hook_event_name"]).unwrap_or_default()
    }

    pub(super) fn is_before_tool(&self) -> bool {
        self.event_name().eq_ignore_ascii_case("pretooluse")
    }

    /// Nothing for an event that Tacit has no part in. `here` serves where the input names no folder.
    pub fn event(&self, here: PathBuf) -> Option<ChatEvent> {
        let roots = self.field("workspace_roots").as_array().into_iter().flatten().filter_map(Value::as_str);
        let roots: Vec<PathBuf> = roots.map(native_path).collect();
        let folder = self.text(&["cwd"]).map(native_path).or_else(|| roots.first().cloned()).unwrap_or(here);
        let folder =
            tools::folder(self).map(|asked| folder.join(asked)).filter(|asked| asked.is_dir()).unwrap_or(folder);
        let moment = self.moment()?;
        Some(ChatEvent {
            timing: tools::timing(self, &moment),
            moment,
            chat: self.text(&["conversation_id", "session_id"]).map(str::to_owned),
            subagent: self.text(&["agent_id"]).map(str::to_owned),
            id: self.text(&["tool_use_id", "timestamp"]).map(str::to_owned),
            transcript: self.transcript(),
            folder,
            began_in: None,
            team_hooks: None,
            shows_line: self.agent != Agent::Cursor,
            roots,
        })
    }

    fn moment(&self) -> Option<Moment> {
        Some(match self.event_name().to_ascii_lowercase().as_str() {
            _ if self.field(PROBE) == true => Moment::Probed,
            "sessionstart" => Moment::Started(match self.text(&["source"]) {
                Some("compact" | "clear") => Start::Emptied,
                Some("resume" | "fork") => Start::Resumed,
                _ => Start::New,
            }),
            "subagentstart" if self.text(&["agent_id"]).is_some() => Moment::Started(Start::New),
            "userpromptsubmit" if self.text(&["source"]).is_some_and(|source| !TYPED_SOURCES.contains(&source)) => {
                Moment::Woken { text: self.text(&["prompt"])?.to_owned() }
            }
            "userpromptsubmit" | "beforeagent" | "beforesubmitprompt" => {
                let attached = self.field("attachments").as_array().into_iter().flatten();
                let files = attached.filter(|file| file["type"] == "file").flat_map(tools::named_files).collect();
                let log = self.transcript().filter(|_| self.agent == Agent::Gemini);
                let compacted_at = log.and_then(|path| transcript::gemini_last_summary(&path));
                Moment::Prompted { text: self.text(&["prompt"])?.to_owned(), files, compacted_at }
            }
            // Cursor takes no text before a tool runs, nor does Gemini CLI.
            "pretooluse" if self.agent != Agent::Cursor => tools::before_tool(self)?,
            "posttooluse" | "aftertool" => tools::after_tool(self)?,
            "posttoolusefailure" => tools::after_failure(self)?,
            // Gemini CLI sends `auto` before every request, whether or not it then compresses.
            "precompress" if self.text(&["trigger"]) == Some("auto") => return None,
            "precompact" | "postcompact" | "precompress" => Moment::Compacting,
            "stop" | "sessionend" | "afteragent" | "afteragentresponse" => {
                let text = self.text(&["last_assistant_message", "prompt_response", "text"]);
                let log = self.transcript().filter(|_| self.agent == Agent::Copilot);
                let stopped = self.text(&["timestamp"]).filter(|_| environment::is_on("COPILOT_CLI"));
                let stopped = stopped.and_then(|at| at.parse().ok());
                Moment::Answered {
                    text: text.map(str::to_owned).or_else(|| transcript::copilot_last_answer(&log?, stopped)),
                    ends_chat: self.event_name().eq_ignore_ascii_case("sessionend"),
                }
            }
            _ => return None,
        })
    }

    /// What to print. It only ever adds text: no field in it can block, approve or continue anything.
    pub fn answer(&self, reply: &Reply) -> Option<Value> {
        let mut answer = Map::new();
        if self.agent == Agent::Cursor {
            if self.event_name() == "beforeSubmitPrompt" {
                answer.insert("continue".into(), true.into());
            }
            if !reply.text.is_empty() {
                answer.insert("additional_context".into(), reply.text.as_str().into());
            }
            return Some(answer.into());
        }
        if !reply.text.is_empty() {
            let is_escaped = self.agent == Agent::Gemini && reply.text.contains(['<', '>']);
            let text = [reply.text.as_str(), if is_escaped { ESCAPED } else { "" }].concat();
            // Copilot reads the one or the other, by its host and the event.
            if self.agent == Agent::Copilot {
                answer.insert("additionalContext".into(), text.as_str().into());
            }
            let output = json!({"hookEventName": self.event_name(), "additionalContext": text});
            answer.insert("hookSpecificOutput".into(), output);
        }
        if !reply.line.is_empty() {
            // The host shows it in the person's terminal.
            answer.insert("systemMessage".into(), printable(&chat_line(&reply.line)).into());
        }
        (!answer.is_empty()).then(|| answer.into())
    }
}

/// A prompt's event in `agent`'s spelling, which a hook serves without keeping anything.
pub fn probe(agent: Agent, folder: &Path) -> Value {
    let event = match agent {
        Agent::Gemini => "BeforeAgent",
        Agent::Cursor => "beforeSubmitPrompt",
        _ => "UserPromptSubmit",
    };
    json!({PROBE: true, "hook_event_name": event, "cwd": folder.to_string_lossy()})
}

/// Editors give a path as a `file:` URL, or on Windows as that URL's path, `/c:/work`.
pub fn native_path(text: &str) -> PathBuf {
    let from_url = text.starts_with("file:").then(|| url::Url::parse(text).ok()?.to_file_path().ok()).flatten();
    let has_drive = cfg!(windows) && text.starts_with('/') && text.get(2..3) == Some(":");
    from_url.unwrap_or_else(|| PathBuf::from(if has_drive { &text[1..] } else { text }))
}
