//! Claude Code's transcripts, whose lines form a tree: a rewind leaves a branch behind.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Role, Transcript, add, add_steps, applied, owned, spoken, step_in, text_blocks, time_of};
use crate::tools::{joined, with_paths};

/// Flags on lines that have the shape of a message, but that nobody typed and no model answered.
const NOT_SPOKEN: [&str; 4] = ["isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage"];
/// Values of `origin.kind` on a line that a person sent. New kinds are programs far more often than not.
const PEOPLES_ORIGINS: [&str; 5] = ["human", "cli", "composer", "bridge", "sdk"];
/// Where a title can be, the person's own first.
const TITLES: [(&str, &str); 3] = [("custom-title", "customTitle"), ("ai-title", "aiTitle"), ("summary", "summary")];

pub fn read(lines: &[Value], transcript: &mut Transcript) {
    // A resumed chat starts with the lines of the one before, under that one's id.
    let chat_of = |line: &Value| owned(&line["sessionId"]);
    let messages = lines.iter().rev().filter(|line| line["message"].is_object());
    transcript.chat = messages.chain(lines.iter().rev()).find_map(chat_of);
    transcript.folder = lines.iter().find_map(|line| owned(&line["cwd"])).map(Into::into);
    for line in lines.iter().rev().filter(|line| line["message"].is_object()) {
        let is_new = |chat: &&str| {
            Some(*chat) != transcript.chat.as_deref() && transcript.continues.iter().all(|(known, _)| known != chat)
        };
        let earlier = line["sessionId"].as_str().filter(is_new).and_then(|it| Some((it.to_owned(), time_of(line)?)));
        transcript.continues.extend(earlier);
    }
    let (side, main): (Vec<&Value>, Vec<&Value>) = lines.iter().partition(|line| line["isSidechain"] == true);
    let rewound = rewound(&main);
    let is_rewound = |id: &Value| id.as_str().is_some_and(|id| rewound.contains(id));
    read_chain(&main, transcript, is_rewound);
    // A subagent's own file holds nothing but its side chain.
    if transcript.turns.is_empty() {
        read_chain(&side, transcript, is_rewound);
        transcript.keep_as_subagents(side.iter().find_map(|line| line["agentId"].as_str()));
        return;
    }

    let ids: HashSet<&str> = lines.iter().filter_map(|line| line["uuid"].as_str()).collect();
    let mut chained = main.iter().filter(|line| line["uuid"].is_string());
    let first = chained.next().and_then(|line| parent(line));
    transcript.reaches_back = first.is_some()
        && chained.any(|line| parent(line) != first && parent(line).is_none_or(|parent| !ids.contains(parent)));
    // Summaries of other chats are written into whichever file is open, and name the line that they end at.
    let is_ours = |line: &&Value| {
        let leaf = &line["leafUuid"];
        leaf.as_str().is_none_or(|id| ids.contains(id) && !is_rewound(leaf))
            && chat_of(line).is_none_or(|chat| Some(chat) == transcript.chat)
    };
    let title = TITLES.iter().find_map(|(kind, key)| {
        lines.iter().rev().filter(|line| line["type"] == *kind).find(is_ours).and_then(|line| owned(&line[key]))
    });
    transcript.title = title;
}

fn read_chain(lines: &[&Value], transcript: &mut Transcript, is_rewound: impl Fn(&Value) -> bool) {
    let mut seen = HashSet::new();
    let failures =
        lines.iter().flat_map(|line| blocks(line, "tool_result")).filter(|result| result["is_error"] == true);
    // The calls that failed, or were read already.
    let mut done: HashSet<&str> = failures.filter_map(|result| result["tool_use_id"].as_str()).collect();
    let patches: HashMap<&str, &Vec<Value>> = lines
        .iter()
        .filter_map(|line| {
            let hunks = line["toolUseResult"]["structuredPatch"].as_array()?;
            Some((blocks(line, "tool_result").next()?["tool_use_id"].as_str()?, hunks))
        })
        .collect();
    for line in lines {
        let Some((role, content)) = message(line) else { continue };
        let text = spoken(role, text_blocks(content));
        let turns = if is_rewound(&line["uuid"]) { &mut transcript.rewound } else { &mut transcript.turns };
        if line["uuid"].as_str().is_none_or(|id| seen.insert((id, text.clone()))) {
            add(turns, role, &text, line);
            blocks(line, "tool_result").filter_map(objection).for_each(|said| add(turns, Role::User, &said, line));
        }
        let calls = blocks(line, "tool_use").filter(|call| call["id"].as_str().is_none_or(|id| done.insert(id)));
        let steps = calls.filter_map(|call| {
            let diff = call["id"].as_str().and_then(|id| patches.get(id)).map(|hunks| diff(hunks));
            Some(applied(step_in(call["name"].as_str()?, &call["input"])?, diff.as_deref()))
        });
        // Its shell stays where a command left it.
        let folder = line["cwd"].as_str().unwrap_or_default();
        add_steps(turns, steps.map(|step| with_paths(step, |path| joined(folder, path))));
    }
}

pub(super) fn is_turned_down(output: &Value) -> bool {
    output.as_str().is_some_and(|text| text.starts_with("The user doesn't want to proceed with this tool use."))
}

/// What the person typed when turning a tool call down. It comes as that call's failure.
fn objection(result: &Value) -> Option<String> {
    let text =
        result["content"].as_str().filter(|_| result["is_error"] == true && is_turned_down(&result["content"]))?;
    let (_, said) = text.split_once("the user said:\n")?;
    Some(super::typed(said.split("\n\nNote: The user's next message").next()?))
}

fn diff(hunks: &[Value]) -> String {
    let lines = hunks.iter().flat_map(|hunk| {
        std::iter::once("@@").chain(hunk["lines"].as_array().into_iter().flatten().filter_map(Value::as_str))
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn blocks<'a>(line: &'a Value, kind: &'static str) -> impl Iterator<Item = &'a Value> {
    line["message"]["content"].as_array().into_iter().flatten().filter(move |block| block["type"] == kind)
}

/// A compaction starts a new chain, and names the old one's end apart.
fn parent(line: &Value) -> Option<&str> {
    line["parentUuid"].as_str().or(line["logicalParentUuid"].as_str())
}

/// The ids of each prompt in whose place a later one was typed, and of all that followed from it.
///
/// Following the last line's parents would lose more: parallel tool calls branch too, and chains break.
fn rewound<'a>(lines: &[&'a Value]) -> HashSet<&'a str> {
    let (mut seen, mut answered) = (HashSet::new(), HashSet::new());
    // For each line, the last message at or above it. A host's own lines may stand between a reply and a prompt.
    let mut said_last: HashMap<&str, Option<&str>> = HashMap::new();
    let (mut prompts, mut rewound) = (HashMap::new(), HashSet::new());
    for line in lines {
        let Some(id) = line["uuid"].as_str().filter(|id| seen.insert(*id)) else { continue };
        let after = parent(line).and_then(|parent| said_last.get(parent).copied().unwrap_or(Some(parent)));
        answered.extend(parent(line));
        let is_prompt = line["type"] == "user"
            && message(line).is_some_and(|(role, content)| !spoken(role, text_blocks(content)).is_empty());
        let is_said = is_prompt || line["type"] == "assistant" || line["subtype"] == "compact_boundary";
        said_last.insert(id, if is_said { Some(id) } else { after });
        if is_prompt
            && let Some(earlier) = prompts.insert((after, line["sessionId"].as_str().filter(|_| after.is_none())), id)
            // Some programs write no chain at all.
            && (after.is_some() || line.get("parentUuid").is_some() && answered.contains(earlier))
        {
            rewound.insert(earlier);
        }
    }
    for line in lines {
        if parent(line).is_some_and(|parent| rewound.contains(parent)) {
            rewound.extend(line["uuid"].as_str());
        }
    }
    // Two terminals can take turns at one chat, and the branch that went on last was not given up.
    let last = lines.iter().rev().filter(|line| line["message"].is_object()).find_map(|line| line["uuid"].as_str());
    if last.is_some_and(|last| rewound.contains(last)) {
        let parents: HashMap<&str, &str> =
            lines.iter().filter_map(|line| line["uuid"].as_str().zip(parent(line))).collect();
        let mut next = last;
        while let Some(id) = next.filter(|id| rewound.remove(id)) {
            next = parents.get(id).copied();
        }
    }
    rewound
}

fn message(line: &Value) -> Option<(Role, &Value)> {
    let is_spoken = |part: &Value| {
        NOT_SPOKEN.iter().all(|flag| part[flag] != true)
            && (part["type"] == "assistant"
                || part["origin"]["kind"].as_str().is_none_or(|kind| PEOPLES_ORIGINS.contains(&kind)))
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
