//! What each chat provider sends, and how it takes every kind of answer.

use jiff::Timestamp;
use serde_json::{Value, json};
use tacit_model::{Cancel, Code, Result};
use tacit_providers::{
    ApiKey,
    chat::{self, ChatModel, ChatSettings, Media, Prompt, Provider, Tool},
    usage::{Ledger, Total},
};
use tempfile::TempDir;

use crate::{
    loopback::{Reply, Server},
    scripted_model::{begins, calls, says},
};

const KEY: &str = "open-sesame";

struct Rig {
    home: TempDir,
    model: ChatModel,
}

impl Rig {
    fn new(settings: ChatSettings) -> Self {
        let home = tempfile::tempdir().unwrap();
        let ledger = Ledger::new(home.path().join("usage"));
        Self {
            model: ChatModel::new(&settings, Some(ApiKey::new(KEY)), ledger, &home.path().join("run")).unwrap(),
            home,
        }
    }

    fn on(server: &Server, provider: Provider) -> Self {
        Self::new(settings(server, provider))
    }

    fn ask(&self, prompt: &Prompt) -> Result<chat::Reply> {
        self.model.ask("test", prompt, &Cancel::default())
    }

    fn total(&self) -> Total {
        Ledger::new(self.home.path().join("usage")).totals(Timestamp::UNIX_EPOCH).unwrap().remove(0)
    }
}

fn settings(server: &Server, provider: Provider) -> ChatSettings {
    ChatSettings { provider, base_url: Some(server.url()), model: "m".into(), ..ChatSettings::default() }
}

fn question() -> Prompt {
    Prompt::new("Be brief.", "Why cents?")
}

fn with_tool() -> Prompt {
    let tool = Tool { name: "read".into(), description: "Reads a file.".into(), parameters: json!({"type": "object"}) };
    Prompt { tools: vec![tool], ..question() }
}

fn showing(files: &[&[u8]]) -> Prompt {
    Prompt::showing("", "Read these.", files.iter().map(|bytes| Media::new(bytes.to_vec()).unwrap()).collect())
}

fn claude(content: Value, stop_reason: &str) -> Reply {
    let usage = json!({"input_tokens": 7, "cache_read_input_tokens": 3, "output_tokens": 2});
    Reply::json(200, &json!({"type": "message", "content": content, "stop_reason": stop_reason, "usage": usage}))
}

#[test]
fn openai_runs_a_tool_loop_and_the_ledger_counts_it() {
    let server = Server::replying([calls("read", &json!({"path": "a"})), says("<think>Hm.</think> Floats drift.")]);
    let (rig, mut prompt) = (Rig::on(&server, Provider::Openai), with_tool());
    prompt.answer_calls(rig.ask(&prompt).unwrap(), |call| format!("{} {}", call.name, call.arguments["path"]));
    assert_eq!(rig.ask(&prompt).unwrap().text, "Floats drift.");
    let request = server.requests().remove(1);
    assert_eq!((&*request.path, &*request.headers["authorization"]), ("/v1/chat/completions", "Bearer open-sesame"));
    let call =
        json!({"id": "call_1", "type": "function", "function": {"name": "read", "arguments": "{\"path\":\"a\"}"}});
    let expected = json!([
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Why cents?"},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": "read \"a\""},
    ]);
    assert_eq!(request.json()["messages"], expected);
    assert_eq!(request.json()["tools"][0]["function"]["name"], "read");
    let total = rig.total();
    assert_eq!((&*total.model, total.calls, total.input_tokens, total.output_tokens), ("openai/m", 2, 40, 10));
}

#[test]
fn anthropic_gets_its_blocks_back_and_all_results_in_one_turn() {
    let call = |id| json!({"type": "tool_use", "id": id, "name": "read", "input": {}});
    let blocks = json!([{"type": "thinking", "thinking": "Hm.", "signature": "s"}, call("a"), call("b")]);
    let done = claude(json!([{"type": "text", "text": "Floats drift."}]), "end_turn");
    let server = Server::replying([claude(blocks.clone(), "tool_use"), done]);
    let (rig, mut prompt) = (Rig::on(&server, Provider::Anthropic), with_tool());
    prompt.answer_calls(rig.ask(&prompt).unwrap(), |_| "text".into());
    assert_eq!(rig.ask(&prompt).unwrap().text, "Floats drift.");
    let request = server.requests().remove(1);
    assert_eq!((&*request.path, &*request.headers["x-api-key"]), ("/v1/messages", KEY));
    assert_eq!(request.headers["anthropic-version"], "2023-06-01");
    let (sent, result) = (request.json(), |id| json!({"type": "tool_result", "tool_use_id": id, "content": "text"}));
    assert_eq!((&sent["system"], &sent["messages"][1]["content"]), (&json!("Be brief."), &blocks));
    assert_eq!(sent["messages"][2], json!({"role": "user", "content": [result("a"), result("b")]}));
    assert_eq!(rig.total().input_tokens, 20);
}

#[test]
fn media_go_as_each_api_names_them() {
    let (png, wav, pdf) = (&b"\x89PNG"[..], &b"RIFF0000WAVE"[..], &b"%PDF-"[..]);
    let server = Server::replying([says("Seen."), claude(json!([{"type": "text", "text": "Seen."}]), "end_turn")]);
    Rig::on(&server, Provider::Openai).ask(&showing(&[png, wav, pdf])).unwrap();
    let anthropic = Rig::on(&server, Provider::Anthropic);
    anthropic.ask(&showing(&[png, pdf])).unwrap();
    assert_eq!(anthropic.ask(&showing(&[wav])).unwrap_err().code, Code::Invalid);
    let parts: Vec<_> =
        server.requests().iter().map(|request| request.json()["messages"][0]["content"].take()).collect();
    assert_eq!(parts[0][0]["image_url"]["url"], "data:image/png;base64,iVBORw==");
    assert_eq!(parts[0][1]["input_audio"], json!({"data": "UklGRjAwMDBXQVZF", "format": "wav"}));
    assert_eq!(parts[0][2]["file"]["file_data"], "data:application/pdf;base64,JVBERi0=");
    assert_eq!(parts[1][0]["source"], json!({"type": "base64", "media_type": "image/png", "data": "iVBORw=="}));
    assert_eq!(parts[1][1]["type"], "document");
}

#[test]
fn fields_that_a_server_refuses_are_left_out_from_then_on() {
    let server = Server::start(|request| {
        let refuse = |message| Reply::json(400, &json!({"error": {"message": message}}));
        match request.json() {
            sent if sent.get("max_tokens").is_some() => refuse("Use 'max_completion_tokens' instead."),
            sent if sent.get("response_format").is_some() => refuse("This response_format is unavailable."),
            _ => says("```json\n{\"n\": 1}\n```"),
        }
    });
    let (rig, prompt) = (Rig::on(&server, Provider::Openai), question().answering(json!({"type": "object"})));
    for _ in 0..2 {
        assert_eq!(rig.ask(&prompt).unwrap().json::<Value>().unwrap(), json!({"n": 1}));
    }
    assert_eq!((server.requests().len(), &server.requests()[3].json()["max_completion_tokens"]), (4, &json!(4096)));
}

#[test]
fn a_passing_fault_is_tried_again() {
    let past = Reply::new(529, "overloaded").header("Retry-After", "Sun, 06 Nov 1994 08:49:37 GMT");
    for fault in [Reply::new(429, "slow down").header("Retry-After", "0"), past, says("Floats").cut_off()] {
        let server = Server::replying([fault, says("Floats drift.")]);
        assert_eq!(Rig::on(&server, Provider::Openai).ask(&question()).unwrap().text, "Floats drift.");
    }
}

#[test]
fn each_failure_is_named_and_entered() {
    use Provider::{Anthropic, Openai};
    let wrong_key = Reply::json(401, &json!({"error": {"message": format!("Wrong key: {KEY}\u{1b}[2J")}}));
    let failures = [
        (Openai, wrong_key, Code::Unavailable, "Wrong key: [key]", 1),
        (Openai, Reply::new(503, "down").header("Retry-After", "0"), Code::Unavailable, "status 503: down", 3),
        (Openai, Reply::new(429, "").header("Retry-After", "86400"), Code::Unavailable, "wait 86400 s", 1),
        (Openai, Reply::redirect("/elsewhere"), Code::Unavailable, "status 302", 1),
        (Openai, Reply::new(400, "the prompt is too long"), Code::Invalid, "too long", 1),
        (Openai, Reply::json(200, &json!({"error": "no such model"})), Code::Unavailable, "no such model", 1),
        (Openai, Reply::new(200, "<html>"), Code::Malformed, "not JSON", 1),
        (Openai, Reply::new(200, "[]"), Code::Malformed, "no message", 1),
        (Openai, begins("Floats"), Code::Malformed, "cut off", 1),
        (Openai, says(" "), Code::Malformed, "empty", 1),
        (Anthropic, claude(json!([{"type": "text", "text": "Floats"}]), "max_tokens"), Code::Malformed, "cut off", 1),
        (Anthropic, claude(json!([]), "refusal"), Code::Malformed, "declined", 1),
        (Anthropic, claude(json!([{"type": "tool_use"}]), "tool_use"), Code::Malformed, "no id", 1),
    ];
    for (provider, reply, code, words, requests) in failures {
        let server = Server::replying([reply]);
        let rig = Rig::on(&server, provider);
        let error = rig.ask(&question()).unwrap_err();
        let shown = format!("{} {}", error.message, error.hint);
        assert!(error.code == code && shown.contains(words) && !shown.contains('\u{1b}'), "{words}: {error:?}");
        assert_eq!((server.requests().len(), rig.total().failures), (requests, 1), "{words}");
    }
}

#[test]
fn a_silent_server_times_out() {
    let server = Server::replying([says("Floats").stalled()]);
    let rig = Rig::new(ChatSettings { timeout_seconds: 1, ..settings(&server, Provider::Openai) });
    assert_eq!(rig.ask(&question()).unwrap_err().code, Code::Timeout);
}

#[test]
fn a_call_is_cancelled_while_it_waits() {
    for reply in [says("Floats").stalled(), Reply::new(429, "").header("Retry-After", "200")] {
        let cancel = Cancel::default();
        let raise = cancel.clone();
        let server = Server::start(move |_| {
            raise.cancel();
            reply.clone()
        });
        let error = Rig::on(&server, Provider::Openai).model.ask("test", &question(), &cancel).unwrap_err();
        assert_eq!(error.code, Code::Cancelled);
    }
}

#[test]
fn a_vendors_key_is_not_assumed_for_another_server() {
    let hosted = ChatSettings { provider: Provider::Anthropic, ..ChatSettings::default() };
    assert_eq!(hosted.key_variable(), Some("ANTHROPIC_API_KEY"));
    assert_eq!(ChatSettings { base_url: Some("https://example.com".into()), ..hosted }.key_variable(), None);
}

#[cfg(unix)]
#[test]
fn a_command_gets_the_prompt_files_and_tools() {
    let shell = |script: &str| {
        let command = ["sh", "-c", script].map(str::to_owned).into();
        Rig::new(ChatSettings { provider: Provider::Command, command, ..ChatSettings::default() })
    };
    let echo = shell("cat");
    assert_eq!(echo.ask(&question()).unwrap().text, "Be brief.\n\nWhy cents?");
    assert_eq!((&*echo.total().model, echo.total().uncounted), ("command/sh", 1));
    let opener = shell("cat \"$(sed -n 's/^Attached file: //p')\"");
    assert_eq!(opener.ask(&showing(&[b"%PDF-scan"])).unwrap().text, "%PDF-scan");
    let (caller, mut prompt) =
        (shell(r#"grep found || echo '{"tool": "read", "arguments": {"path": "a"}}'"#), with_tool());
    prompt.answer_calls(caller.ask(&prompt).unwrap(), |call| format!("found {}", call.arguments["path"]));
    assert_eq!(caller.ask(&prompt).unwrap().text, "found \"a\"");
    let error = shell("echo 'Please log in' >&2; exit 1").ask(&question()).unwrap_err();
    assert!(error.code == Code::Unavailable && error.message.ends_with("Please log in"), "{error:?}");
}

#[test]
fn a_prompt_that_the_server_cut_is_an_error_and_one_that_only_looks_so_is_not() {
    // Like Ollama, it reads a word as a token and drops what its context cannot hold.
    let ask = |context: usize, words: usize| {
        let server = Server::start(move |request| {
            let sent = request.json()["messages"][0]["content"].as_str().unwrap().split_whitespace().count();
            let usage = json!({"prompt_tokens": sent.min(context), "completion_tokens": 1});
            Reply::json(200, &json!({"choices": [{"message": {"content": "Done."}}], "usage": usage}))
        });
        let reply = Rig::on(&server, Provider::Openai).ask(&Prompt::new("", "cent ".repeat(words)));
        (reply.map(|reply| reply.text).map_err(|cause| cause.code), server.requests().len())
    };
    let whole = || Ok("Done.".to_owned());
    assert_eq!([ask(2050, 2100), ask(700, 2000)], [(Err(Code::TooLarge), 2), (Err(Code::TooLarge), 2)]);
    assert_eq!([ask(4096, 2048), ask(4096, 2100)], [(whole(), 2), (whole(), 1)]);
}
