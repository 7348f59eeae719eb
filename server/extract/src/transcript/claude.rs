//! Claude Code's transcripts.

use std::collections::HashSet;

use serde_json::Value;

use super::{Role, Transcript, owned, spoken, text_blocks};

/// Flags on lines that have the shape of a message, but that nobody typed and no model answered.
const NOT_SPOKEN: [&str; 4] = ["isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage"];
/// Values of `origin.kind` on a user's line that a program sent.
const PROGRAM_ORIGINS: [&str; 4] = ["task-notification", "coordinator", "peer", "channel"];
/// Where a title can be, the person's own first.
const TITLES: [(&str, &str); 3] = [("custom-title", "customTitle"), ("ai-title", "aiTitle"), ("summary", "summary")];

pub fn read(lines: &[Value], transcript: &mut Transcript) {
    // A resumed chat starts with the lines of the one before, under that one's id.
    transcript.chat = lines.iter().rev().find_map(|line| owned(&line["sessionId"]));
    transcript.folder = lines.iter().find_map(|line| owned(&line["cwd"])).map(Into::into);
    transcript.title = TITLES.iter().find_map(|(kind, key)| {
        lines.iter().rev().find(|line| line["type"] == *kind).and_then(|line| owned(&line[key]))
    });
    read_chain(lines, transcript, false);
    // A subagent's own file holds nothing but its side chain.
    if transcript.turns.is_empty() {
        read_chain(lines, transcript, true);
    }
}

fn read_chain(lines: &[Value], transcript: &mut Transcript, side: bool) {
    let mut seen = HashSet::new();
    for line in lines.iter().filter(|line| (line["isSidechain"] == true) == side) {
        let Some((role, content)) = message(line) else { continue };
        let text = spoken(role, text_blocks(content));
        if line["uuid"].as_str().is_none_or(|id| seen.insert((id, text.clone()))) {
            transcript.add(role, &text, line);
        }
    }
}

fn message(line: &Value) -> Option<(Role, &Value)> {
    let is_spoken = |part: &Value| {
        NOT_SPOKEN.iter().all(|flag| part[flag] != true)
            && PROGRAM_ORIGINS.iter().all(|kind| part["origin"]["kind"] != *kind)
    };
    let (message, attachment) = (&line["message"], &line["attachment"]);
    match line["type"].as_str().filter(|_| is_spoken(line))? {
        "user" => Some((Role::User, &message["content"])),
        "assistant" if message["model"] != "<synthetic>" => Some((Role::Assistant, &message["content"])),
        // Typed while the agent was at work.
        "attachment" if attachment["type"] == "queued_command" && attachment["commandMode"] == "prompt" => {
            is_spoken(attachment).then_some((Role::User, &attachment["prompt"]))
        }
        _ => None,
    }
}
