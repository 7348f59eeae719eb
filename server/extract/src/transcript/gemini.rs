//! Gemini CLI's transcripts, in which a later line with the same id replaces a message.

use std::collections::HashMap;

use serde_json::Value;

use super::{Role, Transcript, owned, spoken, text_blocks};

pub fn read(lines: &[Value], transcript: &mut Transcript) {
    let mut messages: Vec<&Value> = Vec::new();
    let mut places: HashMap<&str, usize> = HashMap::new();
    for line in lines {
        let header = line.get("$set").unwrap_or(line);
        transcript.chat = owned(&header["sessionId"]).or(transcript.chat.take());
        transcript.title = owned(&header["summary"]).or(transcript.title.take());
        // Rewinds and removals change what the model holds, not what was said, so they are not applied.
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
        transcript.add(role, &spoken(role, blocks), message);
    }
}
