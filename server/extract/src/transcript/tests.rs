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

fn chained(id: &str, parent: Option<&str>, role: &str, text: &str) -> Value {
    json!({"type": role, "sessionId": "s", "uuid": id, "parentUuid": parent, "message": {"content": text}})
}

fn rewound(transcript: &Transcript) -> Vec<&str> {
    transcript.rewound.iter().map(|turn| turn.text.as_str()).collect()
}

#[test]
fn claude_leaves_a_rewound_branch_and_no_other() {
    let lines = [
        chained("a", None, "user", "Hello"),
        chained("b", Some("a"), "assistant", "One call."),
        chained("b2", Some("b"), "assistant", "A parallel one."),
        json!({"type": "user", "uuid": "r", "parentUuid": "b", "message": {"content": [{"type": "tool_result"}]}}),
        json!({"type": "system", "uuid": "t", "parentUuid": "r"}),
        chained("c", Some("t"), "user", "Which queue?"),
        chained("d", Some("c"), "assistant", "RabbitMQ."),
        chained("e", Some("d"), "user", "Why?"),
        chained("f", Some("r"), "user", "Use Postgres."),
        chained("g", Some("f"), "assistant", "Done."),
        json!({"type": "summary", "summary": "Postgres", "leafUuid": "g"}),
        json!({"type": "summary", "summary": "RabbitMQ", "leafUuid": "d"}),
        json!({"type": "summary", "summary": "Another chat", "leafUuid": "z"}),
        json!({"type": "ai-title", "aiTitle": "Another chat", "sessionId": "other"}),
    ];
    let whole = parsed(&lines);
    let turns = ["User: Hello", "Assistant: One call.\n\nA parallel one.", "User: Use Postgres.", "Assistant: Done."];
    assert_eq!(said(&whole), turns);
    assert_eq!(rewound(&whole), ["Which queue?", "RabbitMQ.", "Why?"]);
    assert_eq!((whole.title.as_deref(), whole.chat.as_deref()), (Some("Postgres"), Some("s")));
    assert!(!whole.reaches_back && parsed(&lines[7..]).reaches_back && !parsed(&lines[8..]).reaches_back);

    let again = [lines[0].clone(), lines[1].clone(), chained("x", None, "user", "Hi")];
    assert_eq!(said(&parsed(&again)), ["User: Hi"]);
    let unchained = [lines[0].clone(), chained("b", None, "assistant", "Yes?"), again[2].clone()];
    assert_eq!(parsed(&unchained).turns.len(), 3);
}

#[test]
fn codex_and_gemini_leave_what_was_taken_back() {
    let event = |kind: &str, text: &str| json!({"type": "event_msg", "payload": {"type": kind, "message": text}});
    let back = json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 2}});
    let (ask, answer) = (|text| event("user_message", text), |text| event("agent_message", text));
    let lines = [ask("q1"), answer("a1"), ask("q2"), answer("a2"), ask("q3"), back, ask("q3")];
    let message = |id: &str, kind: &str, text: &str| json!({"id": id, "type": kind, "content": text});
    let gemini = parsed(&[
        message("1", "user", "q1"),
        message("2", "gemini", "a1"),
        message("3", "user", "q2"),
        message("4", "gemini", "a2"),
        message("5", "user", "q3"),
        json!({"$rewindTo": "3"}),
        message("5", "user", "q3"),
    ]);
    for transcript in [parsed(&lines), gemini] {
        assert_eq!(said(&transcript), ["User: q1", "Assistant: a1", "User: q3"]);
        assert_eq!(rewound(&transcript), ["q2", "a2", "q3"]);
    }
    assert!(parsed(&lines[4..]).reaches_back);
}

#[test]
fn no_programs_prompt_is_the_persons() {
    let sent = |kind: &str| json!({"type": "user", "origin": {"kind": kind}, "message": {"content": kind}});
    assert_eq!(said(&parsed(&["observer", "human", "auto-continuation", "new-kind"].map(sent))), ["User: human"]);

    let side = |role: &str| json!({"type": role, "sessionId": "s", "isSidechain": true, "message": {"content": role}});
    let event = |kind: &str, text: &str| json!({"type": "event_msg", "payload": {"type": kind, "message": text}});
    let codex = json!({"type": "session_meta", "payload": {"id": "s", "source": {"subagent": "review"}}});
    let gemini = json!({"sessionId": "s", "projectHash": "h", "kind": "subagent", "messages": [
        {"id": "1", "type": "user", "content": "user"}, {"id": "2", "type": "gemini", "content": "assistant"}]});
    for lines in [
        vec![side("user"), side("assistant")],
        vec![codex, event("user_message", "user"), event("agent_message", "assistant")],
        vec![gemini],
    ] {
        let transcript = parsed(&lines);
        assert_eq!(said(&transcript), ["Assistant: assistant"]);
        assert_ne!(transcript.chat.unwrap(), "s");
    }
}

fn stepped(transcript: &Transcript) -> Vec<String> {
    let shown = |step: &Step| step.command.clone().unwrap_or_else(|| step.paths().collect::<Vec<_>>().join(" "));
    let steps = |turn: &Turn| turn.steps.iter().map(shown).collect::<Vec<_>>().join(", ");
    transcript.turns.iter().map(steps).collect()
}

#[test]
fn claude_keeps_what_was_typed_against_a_tool_call() {
    let failure = |text: &str| json!({"type": "user", "message": {"content": [{"type": "tool_result", "is_error": true, "content": text}]}});
    let refusal =
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse 640";
    let lines = [chained("a", None, "assistant", "I will use 600."), failure(refusal), failure("the user said:\nhi")];
    assert_eq!(said(&parsed(&lines)), ["Assistant: I will use 600.", "User: use 640"]);
}

#[test]
fn claude_keeps_the_calls_that_did_not_fail() {
    let user = |content: Value| json!({"type": "user", "message": {"content": content}});
    let call = |id: &str, name: &str, input: Value| {
        let block = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        json!({"type": "assistant", "cwd": "/shop/src", "message": {"content": [block]}})
    };
    let edit = call("1", "Edit", json!({"file_path": "/shop/a.rs", "old_string": "x", "new_string": "y"}));
    let transcript = parsed(&[
        user(json!("Fix it")),
        edit.clone(),
        edit,
        call("2", "Bash", json!({"command": "make"})),
        user(json!([{"type": "tool_result", "tool_use_id": "2", "is_error": true, "content": "no"}])),
        json!({"type": "assistant", "message": {"content": "Fixed."}}),
        call("3", "Bash", json!({"command": "cat b.rs"})),
        user(json!("Ship it")),
        call("4", "Bash", json!({"command": "git tag v1"})),
    ]);
    assert_eq!(stepped(&transcript), ["", "/shop/a.rs, /shop/src/b.rs", "git tag v1"]);
    assert_eq!(transcript.turns[1].steps[0].edits[0].new, "y");
}

#[test]
fn codex_keeps_a_call_once_however_it_was_logged() {
    let line = |payload: Value| json!({"type": "response_item", "payload": payload});
    let item = |item: Value| json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}});
    let run = |id: &str, input: Value| {
        line(json!({"type": "function_call", "call_id": id, "name": "exec_command", "arguments": input.to_string()}))
    };
    let output = |id: &str, text: &str| line(json!({"type": "function_call_output", "call_id": id, "output": text}));
    let change = |id: &str, path: &str| {
        item(
            json!({"type": "FileChange", "id": id, "changes": {path: {"type": "update", "unified_diff": "@@ -1 +1 @@\n-x\n+y\n"}}}),
        )
    };
    let patch = "*** Begin Patch\n*** Update File: a.rs\n-x\n+y\n*** End Patch";
    let transcript = parsed(&[
        line(json!({"type": "message", "role": "user", "content": "Fix it"})),
        line(json!({"type": "custom_tool_call", "call_id": "1", "name": "apply_patch", "input": patch})),
        change("1", "/shop/a.rs"),
        change("in a script", "/shop/b.rs"),
        run("2", json!({"cmd": "make"})),
        output("2", "Wall time: 1 s\nProcess exited with code 2\nOutput:\n"),
        run("3", json!({"cmd": "cat log", "workdir": "/shop/out"})),
        output("3", "Process exited with code 0\nOutput:\nExit code: 1"),
        item(
            json!({"type": "CommandExecution", "id": "4", "command": ["bash", "-lc", "false || make"], "exit_code": 2}),
        ),
        line(json!({"type": "message", "role": "assistant", "content": "Fixed."})),
    ]);
    assert_eq!(stepped(&transcript), ["", "a.rs, /shop/b.rs, /shop/out/log"]);
    assert_eq!(transcript.turns[1].steps[1].edits[0].old, "x");
}

#[test]
fn gemini_keeps_the_calls_that_did_not_fail() {
    let run = |command: &str, output: &str| {
        let result = json!([{"functionResponse": {"response": {"output": output}}}]);
        json!({"name": "run_shell_command", "args": {"command": command}, "status": "success", "result": result})
    };
    let write = |path: &str, status: &str| json!({"name": "write_file", "args": {"file_path": path}, "status": status});
    let calls = [run("make", "Exit Code: 2"), run("git tag v1", ""), write("a.rs", "success"), write("b.rs", "error")];
    let transcript = parsed(&[
        json!({"id": "1", "type": "user", "content": "Ship it"}),
        json!({"id": "2", "type": "gemini", "content": "", "toolCalls": calls}),
        json!({"id": "3", "type": "gemini", "content": "Shipped."}),
    ]);
    assert_eq!(stepped(&transcript), ["", "git tag v1, a.rs"]);
}

#[test]
fn the_hosts_diff_tells_which_lines_a_whole_file_changed() {
    let call =
        json!({"type": "tool_use", "id": "c", "name": "Write", "input": {"file_path": "/a.py", "content": "a\nb\nd"}});
    let result = json!({"type": "tool_result", "tool_use_id": "c", "content": "Done"});
    let patch = json!({"originalFile": "a\nb\nc", "structuredPatch": [{"lines": [" b", "-c", "+d"]}]});
    let transcript = parsed(&[
        json!({"type": "user", "message": {"content": "Change it"}}),
        json!({"type": "assistant", "message": {"content": [call]}}),
        json!({"type": "user", "message": {"content": [result]}, "toolUseResult": patch}),
    ]);
    let edit = &transcript.turns[0].steps[0].edits[0];
    assert_eq!([edit.old.as_str(), edit.new.as_str()], ["b\nc", "b\nd"]);
}
