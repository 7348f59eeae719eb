//! Copilot CLI's log of events, in which its subagents' events stand among its own.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Role, Transcript, add, add_steps, applied, owned, step_in, typed};

pub fn read(lines: &[Value], transcript: &mut Transcript) {
    let of_kind = |kind: &'static str| lines.iter().filter(move |line| line["type"] == kind).map(|line| &line["data"]);
    if let Some(start) = of_kind("session.start").next() {
        transcript.chat = owned(&start["sessionId"]);
        transcript.folder = owned(&start["context"]["cwd"]).map(Into::into);
    }
    transcript.title = of_kind("session.title_changed").filter_map(|data| owned(&data["title"])).next_back();
    let results: HashMap<&str, &Value> =
        of_kind("tool.execution_complete").filter_map(|data| Some((data["toolCallId"].as_str()?, data))).collect();
    let rewound = rewound(lines);
    for (place, line) in lines.iter().enumerate() {
        let turns = if rewound.contains(&place) { &mut transcript.rewound } else { &mut transcript.turns };
        let (data, text) = (&line["data"], line["data"]["content"].as_str().unwrap_or_default());
        let is_main = line["agentId"].is_null() && data["parentToolCallId"].is_null();
        // A skill, another agent and the autopilot send prompts too.
        let is_typed =
            data["source"].as_str().is_none_or(|source| source == "user") && data["isAutopilotContinuation"] != true;
        match line["type"].as_str() {
            Some("user.message") if is_main && is_typed => add(turns, Role::User, &typed(text), line),
            Some("assistant.message") if is_main => add(turns, Role::Assistant, text, line),
            Some("tool.execution_start") => {
                let result = data["toolCallId"].as_str().and_then(|id| results.get(id)).filter(|it| has_worked(it));
                let step = result.and_then(|result| {
                    let step = step_in(data["toolName"].as_str()?, &data["arguments"])?;
                    Some(applied(step, result["result"]["detailedContent"].as_str()))
                });
                add_steps(turns, step);
            }
            _ => {}
        }
    }
}

fn has_worked(result: &Value) -> bool {
    result["success"] == true && result["shellExecution"]["exitCode"].as_i64().is_none_or(|code| code == 0)
}

/// The places of the events that a rewind took back, where they are still in the file.
fn rewound(lines: &[Value]) -> HashSet<usize> {
    let (mut places, mut rewound) = (HashMap::new(), HashSet::new());
    for (place, line) in lines.iter().enumerate() {
        let place_of = |id: &Value| places.get(id.as_str()?).copied();
        match (line["type"] == "session.snapshot_rewind", line["data"]["eventIds"].as_array()) {
            (true, Some(ids)) => rewound.extend(ids.iter().filter_map(place_of)),
            (true, None) => rewound.extend(place_of(&line["data"]["upToEventId"]).unwrap_or(place)..place),
            _ => places.extend(line["id"].as_str().map(|id| (id, place))),
        }
    }
    rewound
}
