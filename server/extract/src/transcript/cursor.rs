//! Cursor's transcripts, which hold no id, no folder and no tool's result, and tell the time only inside a prompt.

use jiff::{Timestamp, civil::DateTime, tz::Offset};
use serde_json::Value;

use super::{Role, Transcript, add_at, add_steps, spoken, step_in, text_blocks, typed};

/// It stands where the reasoning was.
const WITHHELD: &str = "[REDACTED]";

pub fn read(lines: &[Value], transcript: &mut Transcript) {
    let mut at = None;
    for line in lines {
        let content = &line["message"]["content"];
        match line["role"].as_str() {
            Some("user") => {
                let message = text_blocks(content).collect::<Vec<_>>().join("\n\n");
                at = inside(&message, "timestamp").and_then(time);
                // What stands around the query, such as attached files, is the host's.
                let bare = if message.trim_start().starts_with('<') { "" } else { &message };
                add_at(&mut transcript.turns, Role::User, &typed(inside(&message, "user_query").unwrap_or(bare)), at);
            }
            Some("assistant") => {
                let shown = text_blocks(content).map(|block| block.trim_end().trim_end_matches(WITHHELD));
                add_at(&mut transcript.turns, Role::Assistant, &spoken(Role::Assistant, shown), at);
                let calls = content.as_array().into_iter().flatten().filter(|block| block["type"] == "tool_use");
                add_steps(&mut transcript.turns, calls.filter_map(|it| step_in(it["name"].as_str()?, &it["input"])));
            }
            _ => {}
        }
    }
}

fn inside<'a>(message: &'a str, tag: &str) -> Option<&'a str> {
    Some(message.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0)
}

/// Such as `Sunday, Jul 26, 2026, 1:06 PM (UTC+5:30)`.
fn time(written: &str) -> Option<Timestamp> {
    let (local, zone) = written.split_once(", ")?.1.split_once(" (UTC")?;
    let local = local.replace('\u{202f}', " ");
    let local =
        ["%b %d, %Y, %I:%M %p", "%B %d, %Y, %I:%M %p"].iter().find_map(|it| DateTime::strptime(it, &local).ok());
    let zone = zone.split_once(')')?.0;
    let mut numbers = zone.trim_start_matches(['+', '-']).split(':').map(|it| it.parse::<u8>().map_or(0, i32::from));
    let seconds = numbers.next().unwrap_or(0) * 3600 + numbers.next().unwrap_or(0) * 60;
    Offset::from_seconds(if zone.starts_with('-') { -seconds } else { seconds }).ok()?.to_timestamp(local?).ok()
}
