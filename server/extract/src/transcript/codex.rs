//! Codex's transcripts, which can log one message in up to three ways.

use std::collections::HashMap;

use serde_json::Value;

use super::{Role, Transcript, add, add_steps, codex_calls::Calls, owned, spoken, text_blocks, typed::opening_tag};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Channel {
    /// What the model was sent or answered, with the host's preambles.
    Model,
    Event,
    Item,
}

pub fn read(lines: &[Value], transcript: &mut Transcript) {
    // A forked chat repeats its parent's header after its own.
    let header = lines.iter().find(|line| line["type"] == "session_meta");
    if let Some(header) = header {
        transcript.chat = owned(&header["payload"]["id"]);
        transcript.folder = owned(&header["payload"]["cwd"]).map(Into::into);
    }
    transcript.title = lines.iter().rev().find_map(|line| owned(&line["payload"]["thread_name"]));
    // How often each channel has logged each message of the current speaker.
    let (mut speaker, mut logged) = (Role::User, HashMap::<String, [usize; 3]>::new());
    let mut calls = Calls::of(lines);
    for line in lines {
        add_steps(&mut transcript.turns, calls.step(line));
        if line["payload"]["type"] == "thread_rolled_back" {
            roll_back(transcript, line["payload"]["num_turns"].as_u64().unwrap_or(0));
            logged = HashMap::new();
        }
        let Some((channel, role, content)) = message(line) else { continue };
        let is_preamble = |block: &str| channel == Channel::Model && role == Role::User && is_one_element(block);
        let text = spoken(role, text_blocks(content).filter(|block| !is_preamble(block)));
        // Channels join a message's blocks differently.
        let letters: String = text.split_whitespace().collect();
        if letters.is_empty() {
            continue;
        }
        if std::mem::replace(&mut speaker, role) != role {
            logged = HashMap::new();
        }
        let counts = logged.entry(letters).or_default();
        if counts.iter().all(|count| *count <= counts[channel as usize]) {
            add(&mut transcript.turns, role, &text, line);
        }
        counts[channel as usize] += 1;
    }
    if header.is_some_and(|header| header["payload"]["source"].get("subagent").is_some()) {
        transcript.keep_as_subagents(None);
    }
}

/// Takes back the last `prompts` with their answers.
fn roll_back(transcript: &mut Transcript, prompts: u64) {
    let Some(skipped) = (prompts as usize).checked_sub(1) else { return };
    let starts = transcript.turns.iter().enumerate().rev().filter(|(_, turn)| turn.role == Role::User);
    let start = starts.map(|(place, _)| place).nth(skipped);
    transcript.reaches_back |= start.is_none();
    transcript.rewound.extend(transcript.turns.drain(start.unwrap_or(0)..));
}

fn message(line: &Value) -> Option<(Channel, Role, &Value)> {
    // The first versions wrote each item bare.
    let payload = line.get("payload").unwrap_or(line);
    let (channel, kind, content) = match (line["type"].as_str()?, payload["type"].as_str()?) {
        ("response_item" | "message", "message") => (Channel::Model, &payload["role"], &payload["content"]),
        ("event_msg", "item_completed") => (Channel::Item, &payload["item"]["type"], &payload["item"]["content"]),
        ("event_msg", _) => (Channel::Event, &payload["type"], &payload["message"]),
        _ => return None,
    };
    match kind.as_str()? {
        "user" | "user_message" | "UserMessage" => Some((channel, Role::User, content)),
        "assistant" | "agent_message" | "AgentMessage" => Some((channel, Role::Assistant, content)),
        _ => None,
    }
}

/// Codex adds new kinds of preamble often, and each is one element. A person's own is also logged as an event.
fn is_one_element(block: &str) -> bool {
    let block = block.trim();
    opening_tag(block).is_some() && block.ends_with('>')
}
