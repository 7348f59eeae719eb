//! Agents' transcripts, and the part of a message that a person typed.

use serde_json::json;
use tacit_extract::transcript::{Role, Transcript, injected, typed};
use tacit_fuzz::Fuzzer;
use tacit_model::Code;

const TAGS: &str = "<system-reminder>¦</system-reminder>¦<tacit-added>\n¦</tacit-added>¦<command-args>¦</command-args>¦<¦>\
    ¦## My request for Codex:¦--- Content from referenced files ---¦\\ud83d¦{¦}¦[¦]¦,";

#[test]
fn fuzz_transcripts() {
    let samples = [
        r#"{"type":"user","sessionId":"s","cwd":"/shop","timestamp":"2026-02-03T04:05:06Z","message":{"content":"Why retry?"}}
{"type":"assistant","uuid":"a","message":{"content":[{"type":"thinking","thinking":"Hm"},{"type":"text","text":"Idle links."}]}}
{"type":"user","message":{"content":[{"type":"tool_result","content":"a.rs"}]}}
{"type":"ai-title","aiTitle":"Retries"}
"#,
        r#"{"type":"session_meta","payload":{"id":"s","cwd":"/shop"}}
{"type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"Run it"}]}}
{"type":"event_msg","payload":{"type":"user_message","message":"Run it"}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"AgentMessage","content":[{"type":"Text","text":"Done 1."}]}}}
"#,
        r#"{"sessionId":"s","projectHash":"h"}
{"id":"1","type":"user","content":[{"text":"Explain @a.rs"}]}
{"id":"2","type":"gemini","content":"It adds."}
{"$set":{"summary":"Adding","messages":[{"id":"2","type":"gemini","content":"It sums."}]}}
"#,
    ];
    Fuzzer { name: "transcripts", samples: &samples, pieces: TAGS, cases: 2000 }.run(
        Transcript::parse,
        |text, read| {
            let transcript = match read {
                Ok(transcript) => transcript,
                Err(error) => {
                    assert!(matches!(error.code, Code::Malformed | Code::NoText));
                    return false;
                }
            };
            let turns = &transcript.turns;
            assert!(
                !turns.is_empty() && turns.iter().all(|turn| !turn.text.is_empty() && turn.text.trim() == turn.text)
            );
            assert!(turns.windows(2).all(|pair| pair.iter().any(|turn| turn.role == Role::User)));
            // A line that is still being written changes nothing.
            if text.lines().filter(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()).count() > 1
                && text.starts_with('{')
            {
                let damaged = Transcript::parse(&format!("{text}\n")).unwrap().damaged;
                assert_eq!(
                    Transcript::parse(&format!("{text}\n{{\"type\": \"us")),
                    Ok(Transcript { damaged, ..transcript })
                );
            }
            true
        },
    );
}

#[test]
fn fuzz_what_tacit_adds_is_never_taken_for_typing() {
    let samples = [
        "Why does it retry?\n<system-reminder>\nBe brief.\n</system-reminder>\nAnd how often?",
        "<command-name>/fix</command-name>\n<command-args>the queue</command-args>",
    ];
    Fuzzer { name: "typed text", samples: &samples, pieces: TAGS, cases: 3000 }.run(typed, |text, kept| {
        assert!(kept.len() <= text.len() && (text.contains(['<', '#', '-']) || kept == text.trim()));
        // A recalled note may say anything.
        assert_eq!(typed(&format!("Mine\n{}", injected(text))), "Mine");
        assert_eq!(typed(&format!("{}\nMine", injected(text))), "Mine");
        true
    });
}

#[test]
fn a_prompt_that_was_cut_inside_a_character_is_kept() {
    let transcript = Transcript::parse(r#"{"type":"user","message":{"content":"Why retry? \ud83d"}}"#).unwrap();
    assert_eq!(transcript.turns[0].text, "Why retry? \u{fffd}");
}

/// Both took time by the square of their length.
#[test]
fn long_repetitive_chats_are_read_whole() {
    const REPEATS: usize = 30_000;
    assert_eq!(typed(&"<system-reminder>\n".repeat(REPEATS)).lines().count(), REPEATS);
    let line = |n: usize| {
        format!("{}\n", json!({"type": "event_msg", "payload": {"type": "user_message", "message": n.to_string()}}))
    };
    assert_eq!(Transcript::parse(&(0..REPEATS).map(line).collect::<String>()).unwrap().turns.len(), REPEATS);
}
