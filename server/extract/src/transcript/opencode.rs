//! The rows that OpenCode keeps of a chat. Version 1 has a row for each part of a message, and 2 mostly one for all.

use jiff::Timestamp;
use serde_json::Value;
use tacit_model::Step;

use super::{Role, Transcript, add_at, add_steps, applied, lines::parsed, spoken, step_in};

/// A message, with its JSON as it is stored.
pub struct OpenCodeMessage {
    /// Version 1 has it in `data`.
    pub role: Option<String>,
    pub data: String,
    pub parts: Vec<String>,
    pub is_rewound: bool,
}

impl Transcript {
    /// Adds a chat's next message. False if it is damaged.
    pub fn add_opencode(&mut self, message: &OpenCodeMessage) -> bool {
        let Some(data) = parsed(&message.data) else { return false };
        let role = match message.role.as_deref().or(data["role"].as_str()) {
            Some("user") => Role::User,
            // A summary is written to make room in the model's context.
            Some("assistant") if data["summary"] != true => Role::Assistant,
            _ => return true,
        };
        let apart: Vec<Value> = message.parts.iter().filter_map(|part| parsed(part)).collect();
        let parts = data["content"].as_array().filter(|parts| !parts.is_empty()).unwrap_or(&apart);
        let said = parts.iter().filter(|it| it["type"] == "text" && it["synthetic"] != true && it["ignored"] != true);
        let text = spoken(role, said.chain([&data]).filter_map(|part| part["text"].as_str()));
        let at = data["time"]["created"].as_i64().and_then(|at| Timestamp::from_millisecond(at).ok());
        let turns = if message.is_rewound { &mut self.rewound } else { &mut self.turns };
        add_at(turns, role, &text, at);
        add_steps(turns, parts.iter().filter_map(step));
        apart.len() == message.parts.len()
    }
}

fn step(part: &Value) -> Option<Step> {
    let (state, outcome) = (&part["state"], &part["state"]["metadata"]);
    let has_worked = state["status"] == "completed" && outcome["exit"].as_i64().is_none_or(|code| code == 0);
    let tool = part["tool"].as_str().or(part["name"].as_str()).filter(|_| has_worked)?;
    let input = Some(&state["input"]["patchText"]).filter(|patch| patch.is_string()).unwrap_or(&state["input"]);
    Some(applied(step_in(tool, input)?, outcome["diff"].as_str().or(outcome["files"][0]["patch"].as_str())))
}
