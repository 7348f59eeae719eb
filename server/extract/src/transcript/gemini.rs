//! Gemini CLI's transcripts, in which a later line with the same id replaces a message.

use std::collections::HashMap;

use serde_json::Value;

use super::{Role, Transcript, Turn, add, add_steps, applied, owned, spoken, step_in, text_blocks};
use crate::tools::stated_exit_code;

pub fn read(lines: &[Value], transcript: &mut Transcript) {
    let mut messages: Vec<&Value> = Vec::new();
    let mut places: HashMap<&str, usize> = HashMap::new();
    for line in lines {
        let header = line.get("$set").unwrap_or(line);
        transcript.chat = owned(&header["sessionId"]).or(transcript.chat.take());
        transcript.title = owned(&header["summary"]).or(transcript.title.take());
        if let Some(&place) = line["$rewindTo"].as_str().and_then(|id| places.get(id)) {
            let rewound = messages.split_off(place);
            for id in rewound.iter().filter_map(|message| message["id"].as_str()) {
                places.remove(id);
            }
            add_all(&mut transcript.rewound, &rewound);
        }
        // Other removals make room in the model's context, and take nothing back.
        for message in header["messages"].as_array().map_or(std::slice::from_ref(line), Vec::as_slice) {
            let Some(id) = message["id"].as_str() else { continue };
            match places.get(id) {
                Some(&place) => messages[place] = message,
                None => {
                    places.insert(id, messages.len());
                    messages.push(message);
                }
            }
        }
    }
    add_all(&mut transcript.turns, &messages);
    if lines.iter().any(|line| line["kind"] == "subagent" && line["sessionId"].is_string()) {
        transcript.keep_as_subagents(None);
    }
}

fn add_all(turns: &mut Vec<Turn>, messages: &[&Value]) {
    for message in messages {
        let role = match message["type"].as_str() {
            Some("user") => Role::User,
            Some("gemini") => Role::Assistant,
            _ => continue,
        };
        let shown = Some(&message["displayContent"]).filter(|shown| !shown.is_null()).unwrap_or(&message["content"]);
        // Everything after the first attached file's marker is the files.
        let blocks =
            text_blocks(shown).take_while(|block| !block.trim_start().starts_with(super::typed::ATTACHED_FILES));
        add(turns, role, &spoken(role, blocks), message);
        let calls = message["toolCalls"].as_array().into_iter().flatten().filter(|call| !has_failed(call));
        let step = |call: &Value| {
            Some(applied(step_in(call["name"].as_str()?, &call["args"])?, call["resultDisplay"]["fileDiff"].as_str()))
        };
        add_steps(turns, calls.filter_map(step));
    }
}

/// A command that ran counts as a success, whatever its exit code.
fn has_failed(call: &Value) -> bool {
    let output = call["result"][0]["functionResponse"]["response"]["output"].as_str().unwrap_or_default();
    let code = output.lines().rev().find_map(stated_exit_code).filter(|_| call["args"]["command"].is_string());
    matches!(call["status"].as_str(), Some("error" | "cancelled")) || code.is_some_and(|code| code != 0)
}
