//! Follows the chats in an Agent Client Protocol stream, and adds Tacit's reply to each prompt.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde_json::{Value, json};
use tacit_editor::meaning::chat_line;
use tacit_engine::agents::{ChatEvent, Moment, Reply, Start, injected, typed};
use tacit_model::{Id, Step};

use super::{
    relay::{Listener, tell_editor},
    steps::ToolCalls,
};
use crate::hook::native_path;

/// From this version on, a tool call is made by its first update, and a turn ends with a state, not a response.
const SECOND_VERSION: u64 = 2;
const COMPACTING: [&str; 3] = ["compact", "compress", "clear"];
/// A long turn's recalls must not crowd out the next prompt.
const HELD_CHARS: usize = 8000;

pub struct Chats<F> {
    respond: F,
    /// For a chat whose start was not seen.
    here: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    version: u64,
    chats: HashMap<String, Chat>,
    /// The editor's requests whose responses matter, by id.
    waiting: HashMap<String, Request>,
}

#[derive(Default)]
struct Chat {
    folder: Option<PathBuf>,
    /// What the agent has shown in this turn.
    answer: String,
    /// Tokens in the agent's context, when it last said.
    used: u64,
    is_compacted: bool,
    /// Whether it was loaded with an earlier context.
    is_resumed: bool,
    is_started: bool,
    /// The agent's own commands, if it has listed them.
    commands: Vec<String>,
    /// Whether this turn is one of those, whose reply answers no prompt.
    is_command: bool,
    /// Whether a prompt is being answered. A loaded chat replays its calls outside of one.
    is_in_turn: bool,
    calls: ToolCalls,
    /// What this turn's steps recalled. Only a prompt can carry it to the agent.
    held: Reply,
}

enum Request {
    Initialize,
    Open(PathBuf),
    Prompt(String),
}

impl<F: Fn(ChatEvent) -> Reply> Chats<F> {
    pub fn new(here: PathBuf, respond: F) -> Self {
        Self { respond, here, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tell(&self, chat: &str, moment: Moment) -> Reply {
        let folder = self.state().chats.get(chat).and_then(|chat| chat.folder.clone());
        (self.respond)(ChatEvent::new(chat, folder.unwrap_or_else(|| self.here.clone()), moment))
    }

    /// Shows a reply in the chat, as a finished tool call.
    fn show(&self, chat: &str, reply: &Reply) {
        let version = self.state().version;
        if let (false, Ok(id)) = (reply.line.is_empty(), Id::random()) {
            let shown = (!reply.text.is_empty())
                .then(|| json!({"type": "content", "content": text_block(&fenced(&reply.text))}));
            let update = json!({
                "sessionUpdate": if version < SECOND_VERSION { "tool_call" } else { "tool_call_update" },
                "toolCallId": format!("tacit-{id}"),
                "title": chat_line(&reply.line),
                "kind": "search",
                "status": "completed",
                "content": Vec::from_iter(shown),
            });
            let params = json!({"sessionId": chat, "update": update});
            _ = tell_editor(&line_of(&json!({"jsonrpc": "2.0", "method": "session/update", "params": params})));
        }
    }

    /// A chat's start can carry no text, so what it would have had goes with its first prompt.
    fn start(&self, id: &str) -> Reply {
        let start = {
            let mut state = self.state();
            let chat = state.chats.entry(id.to_owned()).or_default();
            let start = if chat.is_resumed { Start::Resumed } else { Start::New };
            (!std::mem::replace(&mut chat.is_started, true)).then_some(start)
        };
        start.map(|start| self.tell(id, Moment::Started(start))).unwrap_or_default()
    }

    fn prompt(&self, mut message: Value) -> Option<Vec<u8>> {
        let chat = message["params"]["sessionId"].as_str()?.to_owned();
        let blocks = message["params"]["prompt"].as_array()?;
        let text = blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join(" ");
        let links = blocks.iter().filter_map(|block| block["uri"].as_str().or(block["resource"]["uri"].as_str()));
        let files = links.filter(|link| link.starts_with("file:")).map(native_path).collect();
        let (command, is_compacted) = {
            let mut state = self.state();
            if state.version < SECOND_VERSION {
                state.waiting.insert(message["id"].to_string(), Request::Prompt(chat.clone()));
            }
            let chat = state.chats.entry(chat.clone()).or_default();
            chat.answer.clear();
            (chat.is_in_turn, chat.calls) = (true, ToolCalls::default());
            let command = slash_command(&text, &chat.commands);
            chat.is_command = command.is_some();
            (command, std::mem::take(&mut chat.is_compacted))
        };
        if is_compacted || command.is_some_and(|command| COMPACTING.contains(&command)) {
            self.tell(&chat, Moment::Compacting);
            self.state().chats.entry(chat.clone()).or_default().held = Reply::default();
        }
        // The agent would take an added block for the command's argument.
        if command.is_some() {
            return None;
        }
        let mut reply = self.start(&chat);
        let held = self.state().chats.get_mut(&chat).map(|chat| std::mem::take(&mut chat.held.text));
        reply.add_text(&held.unwrap_or_default());
        let Reply { text, line } = self.tell(&chat, Moment::Prompted { text, files, compacted_at: None });
        reply.add_text(&text);
        if !line.is_empty() {
            reply.line = line;
        }
        self.show(&chat, &reply);
        let added = (!reply.text.is_empty()).then(|| text_block(&format!("\n\n{}", injected(&reply.text))))?;
        message["params"]["prompt"].as_array_mut()?.push(added);
        Some(line_of(&message))
    }

    /// The person sees at once what the step ran into, and can stop the agent.
    fn take_step(&self, chat: &str, step: Step) {
        let Reply { text, line } = self.tell(chat, Moment::Stepped(step));
        let mut state = self.state();
        let held = &mut state.chats.entry(chat.to_owned()).or_default().held;
        let line = match () {
            () if text.is_empty() => line,
            () if held.text.chars().count() >= HELD_CHARS => Reply::saying("recalled for this step").line,
            () => {
                held.add_text(&text);
                Reply::saying("recalled for this step; the agent gets it with your next prompt").line
            }
        };
        drop(state);
        self.show(chat, &Reply { text, line });
    }

    fn end_turn(&self, chat: &str) {
        self.state().chats.entry(chat.to_owned()).or_default().is_in_turn = false;
        let text = self
            .state()
            .chats
            .get_mut(chat)
            .and_then(|chat| Some(std::mem::take(&mut chat.answer)).filter(|_| !chat.is_command));
        self.show(chat, &self.tell(chat, Moment::Answered { text, ends_chat: false }));
    }

    fn update(&self, mut message: Value) -> Option<Vec<u8>> {
        let id = message["params"]["sessionId"].as_str()?.to_owned();
        let update = &mut message["params"]["update"];
        let mut state = self.state();
        let chat = state.chats.entry(id.clone()).or_default();
        match update["sessionUpdate"].as_str()? {
            "agent_message_chunk" => chat.answer.push_str(update["content"]["text"].as_str()?),
            kind @ ("tool_call" | "tool_call_update") => {
                if kind == "tool_call" && !chat.answer.is_empty() && !chat.answer.ends_with("\n\n") {
                    chat.answer.push_str("\n\n");
                }
                let step = chat.calls.update(update).filter(|_| chat.is_in_turn)?;
                drop(state);
                self.take_step(&id, step);
            }
            "available_commands_update" => {
                let names =
                    update["availableCommands"].as_array()?.iter().filter_map(|command| command["name"].as_str());
                chat.commands = names.map(|name| name.trim_start_matches('/').to_owned()).collect();
            }
            // The protocol has no word for compaction, but nothing else halves a context.
            "usage_update" => {
                let used = update["used"].as_u64().filter(|used| *used > 0)?;
                chat.is_compacted |= used < std::mem::replace(&mut chat.used, used) / 2;
            }
            "state_update" if update["state"] == "idle" => {
                drop(state);
                self.end_turn(&id);
            }
            // A loaded chat is replayed, and our text must not come back as the person's.
            "user_message_chunk" => {
                let text = update["content"]["text"].as_str().filter(|text| text.contains("</tacit-"))?;
                let left = typed(text);
                let is_all_ours = left.is_empty();
                update["content"]["text"] = left.into();
                return Some(if is_all_ours { Vec::new() } else { line_of(&message) });
            }
            _ => {}
        }
        None
    }
}

impl<F: Fn(ChatEvent) -> Reply + Send + Sync + 'static> Listener for Chats<F> {
    fn editor_said(&self, line: &[u8]) -> Option<Vec<u8>> {
        let message: Value = serde_json::from_slice(line).ok()?;
        let request = match message["method"].as_str()? {
            "session/prompt" => return self.prompt(message),
            "initialize" => Request::Initialize,
            "session/new" | "session/fork" => Request::Open(message["params"]["cwd"].as_str()?.into()),
            "session/load" | "session/resume" => {
                let (chat, folder) = (message["params"]["sessionId"].as_str()?, message["params"]["cwd"].as_str()?);
                let resumed = Chat { folder: Some(folder.into()), is_resumed: true, ..Chat::default() };
                self.state().chats.insert(chat.to_owned(), resumed);
                return None;
            }
            _ => return None,
        };
        self.state().waiting.insert(message["id"].to_string(), request);
        None
    }

    fn agent_said(&self, line: &[u8]) -> Option<Vec<u8>> {
        let message: Value = serde_json::from_slice(line).ok()?;
        // The agent numbers its own requests, so an id matters only without a method.
        if let Some(method) = message["method"].as_str() {
            return if method == "session/update" { self.update(message) } else { None };
        }
        let request = self.state().waiting.remove(&message["id"].to_string())?;
        match request {
            Request::Initialize => self.state().version = message["result"]["protocolVersion"].as_u64()?,
            Request::Open(folder) => {
                let chat = message["result"]["sessionId"].as_str()?;
                self.state().chats.entry(chat.to_owned()).or_default().folder = Some(folder);
            }
            Request::Prompt(chat) => self.end_turn(&chat),
        }
        None
    }
}

/// The name of the agent's own command that a prompt calls. A path is not one, nor is a phrase that sets the sync mode.
fn slash_command<'a>(prompt: &'a str, listed: &[String]) -> Option<&'a str> {
    let word = prompt.split_whitespace().next()?;
    let name = word.strip_prefix('/').filter(|name| !name.starts_with("context-st"))?;
    let is_command = match listed {
        [] => !name.contains(['/', '.']) && !Path::new(word.trim_end_matches([',', ':'])).exists(),
        _ => COMPACTING.contains(&name) || listed.iter().any(|command| command.split(' ').next() == Some(name)),
    };
    is_command.then_some(name)
}

/// The editor renders Markdown, and a record's text must stay text.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn line_of(message: &Value) -> Vec<u8> {
    format!("{message}\n").into_bytes()
}
