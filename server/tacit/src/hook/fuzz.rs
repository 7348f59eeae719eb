//! Fuzzes the reading of a hook's input, in every agent's spelling.

use serde_json::json;
use tacit_engine::agents::{Moment, Reply};
use tacit_fuzz::Fuzzer;

use super::wire::Message;
use crate::agent::Agent;

const SAMPLES: [&str; 8] = [
    r#"{"session_id":"s","cwd":"/shop","hook_event_name":"UserPromptSubmit","prompt":"Why cents? \ud83d\ude00"}"#,
    r#"{"sessionId":"s","hookEventName":"SessionStart","source":"compact","agent_id":"a"}"#,
    r#"{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"(cd a; cat 'b c.rs' | head -1) && sed -n 1p d.rs"}}"#,
    r#"{"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"input":"*** Update File: a.rs\n","paths":["file:///b%20c"]}}"#,
    r#"{"hook_event_name":"AfterTool","tool_name":"run_shell_command","tool_input":{"command":"make"},"tool_response":{"llmContent":"Output: no\nExit Code: 2"}}"#,
    r#"{"hook_event_name":"PostToolUseFailure","tool_name":"Bash","tool_input":{"command":"make"},"error":"Exit code 2\nno rule"}"#,
    r#"{"cursor_version":"2","hook_event_name":"beforeSubmitPrompt","workspace_roots":["/c:/shop"],"prompt":"Hi","attachments":[{"type":"file","file_path":"a.rs"}]}"#,
    r#"{"hook_event_name":"Stop","conversation_id":"c","last_assistant_message":"Done."}"#,
];

#[test]
fn fuzz_no_input_makes_a_hook_do_more_than_add_text() {
    let read = |text: &str| {
        Agent::ALL
            .map(|agent| Message::parse(agent, text).and_then(|message| Some((message.event(".".into())?, message))))
    };
    let pieces = "cd a;¦cat x ¦(¦)¦|¦;¦file://¦%FF¦\\ud83d¦Exit Code: ¦*** Add File: ¦{¦}¦,";
    Fuzzer { name: "hook input", samples: &SAMPLES, pieces, cases: 1500 }.run(read, |text, read| {
        let reply = Reply { text: "Recalled.".to_owned(), ..Reply::saying(text) };
        for (event, message) in read.iter().flatten() {
            assert!(event.chat.as_ref().is_none_or(|chat| !chat.is_empty()));
            assert!(!matches!(&event.moment, Moment::Stepped(step) if step.is_empty()));
            let answer = message.answer(&reply).unwrap();
            let harmless =
                ["hookSpecificOutput", "systemMessage", "additionalContext", "additional_context", "continue"];
            assert!(answer.as_object().unwrap().keys().all(|key| harmless.contains(&key.as_str())));
            assert_ne!(answer["continue"], false);
            assert!(!answer["systemMessage"].as_str().unwrap_or("").contains(['\u{1b}', '\u{202e}']));
        }
        // Whatever a person types arrives as it was typed.
        let prompt = json!({"hook_event_name": "UserPromptSubmit", "prompt": format!("x{text}")});
        let cut = format!(r#"{{"other":"\ud83d",{}"#, &prompt.to_string()[1..]);
        let moment = Message::parse(Agent::Claude, &cut).unwrap().event(".".into()).unwrap().moment;
        assert!(matches!(moment, Moment::Prompted { text: heard, .. } if heard[1..] == *text));
        read[0].is_some()
    });
}
