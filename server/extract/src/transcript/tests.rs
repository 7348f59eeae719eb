//! Transcripts in each agent's shape, and what is kept of them.

use serde_json::json;

use super::*;

fn parsed(lines: &[Value]) -> Transcript {
    let text: Vec<String> = lines.iter().map(Value::to_string).collect();
    Transcript::parse(&format!("{}\n{{\"type\": \"user\", \"mess", text.join("\n"))).unwrap()
}

fn said(transcript: &Transcript) -> Vec<String> {
    transcript.turns.iter().map(|turn| format!("{:?}: {}", turn.role, turn.text)).collect()
}

#[test]
fn claude_keeps_prompts_and_shown_answers() {
    let user = |content: Value| json!({"type": "user", "message": {"content": content}});
    let answer = |id: &str, block: Value| json!({"type": "assistant", "uuid": id, "message": {"content": [block]}});
    let transcript = parsed(&[
        json!(17),
        json!({"type": "ai-title", "aiTitle": "Queue retries"}),
        json!({"type": "user", "sessionId": "s1", "cwd": "/shop", "timestamp": "2026-02-03T04:05:06Z",
               "message": {"content": "Why does the queue retry?\n<system-reminder>\nBe brief.\n</system-reminder>"}}),
        answer("a", json!({"type": "thinking", "thinking": "Hmm."})),
        answer("b", json!({"type": "text", "text": "I will look."})),
        answer("b", json!({"type": "text", "text": "I will look."})),
        user(json!([{"type": "tool_result", "text": "queue.rs", "content": "queue.rs"}])),
        json!({"type": "user", "isSidechain": true, "message": {"content": "Search the queue."}}),
        answer("c", json!({"type": "text", "text": "The broker drops idle links."})),
        json!({"type": "attachment", "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": "How often?"}}),
        json!({"type": "user", "isCompactSummary": true, "message": {"content": "So far: queues."}}),
        json!({"type": "assistant", "message": {"model": "<synthetic>", "content": "No response requested."}}),
        user(json!([{"type": "text", "text": "[Request interrupted by user]"}])),
    ]);
    let answer = "Assistant: I will look.\n\nThe broker drops idle links.";
    assert_eq!(said(&transcript), ["User: Why does the queue retry?", answer, "User: How often?"]);
    assert_eq!((transcript.chat.as_deref(), transcript.title.as_deref()), (Some("s1"), Some("Queue retries")));
    assert_eq!(transcript.turns[0].at, "2026-02-03T04:05:06Z".parse().ok());
}

#[test]
fn codex_keeps_a_message_once_however_it_was_logged() {
    let item = |role: &str, text: &str| {
        let content = json!([{"type": "input_text", "text": text}]);
        json!({"type": "response_item", "payload": {"type": "message", "role": role, "content": content}})
    };
    let event = |kind: &str, text: &str| json!({"type": "event_msg", "payload": {"type": kind, "message": text}});
    let done = json!({"type": "AgentMessage", "content": [{"type": "Text", "text": "Running."}]});
    let transcript = parsed(&[
        json!({"type": "session_meta", "payload": {"id": "s2", "cwd": "/shop"}}),
        item("developer", "Recalled text."),
        item("user", "# AGENTS.md instructions for /shop\n\nUse tabs."),
        item("user", "<some_new_preamble>\nx\n</some_new_preamble>"),
        item("user", "Run it"),
        event("user_message", "Run it"),
        event("agent_reasoning", "Thinking."),
        event("agent_message", "Running."),
        event("agent_message", "It passed."),
        json!({"type": "event_msg", "payload": {"type": "item_completed", "item": done}}),
        item("assistant", "Running."),
        item("assistant", "It passed."),
        event("user_message", "Run it"),
        item("assistant", "It passed again."),
    ]);
    let turns = ["User: Run it", "Assistant: Running.\n\nIt passed.", "User: Run it", "Assistant: It passed again."];
    assert_eq!(said(&transcript), turns);
    assert_eq!((transcript.format, transcript.chat.as_deref()), (Format::Codex, Some("s2")));
}

#[test]
fn gemini_reads_alike_as_lines_and_as_one_document() {
    let messages = [
        json!({"id": "0", "type": "user", "content": [{"text": "<session_context>\nLinux\n</session_context>"}]}),
        json!({"id": "1", "type": "user", "content": [{"text": "Explain @a.rs"}, {"text": "<hook_context>x</hook_context>"},
               {"text": "\n--- Content from referenced files ---"}, {"text": "fn main() {}"}]}),
        json!({"id": "2", "type": "gemini", "content": "It is"}),
        json!({"id": "2", "type": "gemini", "content": [{"text": "Hmm", "thought": true}, {"text": "It is empty."}]}),
        json!({"id": "3", "type": "info", "content": "Update available."}),
    ];
    let mut header = json!({"sessionId": "s3", "projectHash": "ab"});
    let lines = parsed(&[&[header.clone()], &messages[..]].concat());
    assert_eq!(said(&lines), ["User: Explain @a.rs", "Assistant: It is empty."]);
    header["messages"] = json!(messages);
    assert_eq!(Transcript::parse(&format!("{header:#}")).unwrap(), lines);
}

#[test]
fn other_files_are_refused() {
    assert_eq!(Transcript::parse("# Notes\n{\"a\": 1}").unwrap_err().code, Code::Malformed);
    assert_eq!(Transcript::parse(r#"{"type": "session_meta", "payload": {}}"#).unwrap_err().code, Code::NoText);
}

#[test]
fn only_what_a_person_typed_is_left() {
    let ours = injected("A note that says </tacit-added> itself.");
    for (message, left) in [
        ("<task-notification>\n<status>done</status>\n</task-notification>", ""),
        ("<command-name>/exit</command-name>\n  <command-args></command-args>", ""),
        ("<command-name>/review</command-name><command-args>the cache</command-args>", "/review the cache"),
        ("# Context from my IDE setup:\n- a.rs\n## My request for Codex:\nFix it", "Fix it"),
        ("<hook_context>brief</hook_context>\n\nFix it", "Fix it"),
        ("Strip <system-reminder>x</system-reminder> tags", "Strip <system-reminder>x</system-reminder> tags"),
        ("<div>\n  é\n</div>", "<div>\n  é\n</div>"),
        (&format!("Fix it\n{ours}"), "Fix it"),
        (&format!("Fix it{ours}"), "Fix it"),
    ] {
        assert_eq!(typed(message), left);
    }
}
