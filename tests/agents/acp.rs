//! The ACP proxy. Its agent is `cat`, so each line that the test sends comes back as the agent's.
#![cfg(unix)]

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout},
};

use serde_json::{Value, json};

use crate::{
    agents::hooks::{REMINDER, saved_turns, shop},
    harness::{CENTS, CENTS_PROMPT, Checkout, field},
};

struct Proxy {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Proxy {
    /// With a chat `s` open in `shop`, though the proxy runs elsewhere.
    fn open(shop: &Checkout, version: u64) -> Self {
        let mut child = shop.at(shop.scratch("user")).command(&["acp", "--", "cat"]).spawn().unwrap();
        let mut proxy = Self { output: BufReader::new(child.stdout.take().unwrap()), child };
        for line in [
            json!({"id": 0, "method": "initialize"}),
            json!({"id": 0, "result": {"protocolVersion": version}}),
            json!({"id": 1, "method": "session/new", "params": {"cwd": shop.root}}),
            json!({"id": 1, "result": {"sessionId": "s"}}),
        ] {
            assert_eq!(proxy.exchange(&line), line);
        }
        proxy
    }

    fn next(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line
    }

    fn exchange(&mut self, line: &Value) -> Value {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        serde_json::from_str(&self.next()).unwrap()
    }

    /// What the editor is shown, and the block that the agent gets beside the prompt.
    fn recalled(&mut self, text: &str) -> (Value, Value) {
        let shown = self.exchange(&prompt(text))["params"]["update"].clone();
        let passed: Value = serde_json::from_str(&self.next()).unwrap();
        assert_eq!(passed["params"]["prompt"][0]["text"], text);
        (shown, passed["params"]["prompt"][1].clone())
    }

    fn close(self) {
        assert!(self.child.wait_with_output().unwrap().status.success());
    }
}

fn prompt(text: &str) -> Value {
    json!({"id": 2, "method": "session/prompt", "params": {"sessionId": "s", "prompt": [{"type": "text", "text": text}]}})
}

fn update(update: Value) -> Value {
    json!({"method": "session/update", "params": {"sessionId": "s", "update": update}})
}

#[test]
fn a_prompt_gets_the_recall_and_the_editor_sees_it() {
    let shop = shop();
    let mut proxy = Proxy::open(&shop, 1);
    let (shown, added) = proxy.recalled(CENTS_PROMPT);
    assert!(
        shown["sessionUpdate"] == "tool_call" && field(&shown, "title").starts_with("tacit: 1 recalled"),
        "{shown}"
    );
    assert!(field(&shown["content"][0]["content"], "text").contains(CENTS));
    assert!(field(&added, "text").contains(CENTS) && field(&added, "text").contains(REMINDER));

    for untouched in [prompt("and the invoice amount as a float?"), prompt("/compact")] {
        assert_eq!(proxy.exchange(&untouched), untouched);
    }
    assert!(field(&proxy.recalled(CENTS_PROMPT).1, "text").contains(CENTS));

    proxy
        .exchange(&update(json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "No."}})));
    proxy.exchange(&json!({"id": 2, "result": {"stopReason": "end_turn"}}));
    let saved = saved_turns(&shop);
    assert!(saved[0].starts_with(CENTS_PROMPT) && !saved[0].contains(CENTS) && saved[1] == "No.", "{saved:?}");

    // A replay of our block is dropped, and a line that is not JSON passes.
    let replay = update(json!({"sessionUpdate": "user_message_chunk", "content": added}));
    writeln!(proxy.child.stdin.as_ref().unwrap(), "{replay}\nnot  json").unwrap();
    assert_eq!(proxy.next(), "not  json\n");
    proxy.close();
}

#[test]
fn the_second_version_is_spoken_and_a_halved_context_starts_afresh() {
    let shop = shop();
    let mut proxy = Proxy::open(&shop, 2);
    assert_eq!(proxy.recalled(CENTS_PROMPT).0["sessionUpdate"], "tool_call_update");
    for used in [90_000, 9_000] {
        proxy.exchange(&update(json!({"sessionUpdate": "usage_update", "used": used})));
    }
    assert!(field(&proxy.recalled(CENTS_PROMPT).1, "text").contains(CENTS));
    proxy.close();
}

#[test]
fn what_a_step_recalls_is_shown_at_once_and_goes_with_the_next_prompt() {
    let shop = shop();
    let mut proxy = Proxy::open(&shop, 1);
    writeln!(proxy.child.stdin.as_ref().unwrap(), "{}", prompt("hello")).unwrap();
    while !proxy.next().contains("session/prompt") {}
    let locations = json!([{"path": shop.root.join("src/billing.rs")}]);
    proxy.exchange(&update(
        json!({"sessionUpdate": "tool_call", "toolCallId": "1", "kind": "read", "locations": locations}),
    ));
    let done = update(json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "completed"}));
    let shown = proxy.exchange(&done)["params"]["update"].clone();
    assert!(field(&shown["content"][0]["content"], "text").contains(CENTS), "{shown}");
    assert_eq!(serde_json::from_str::<Value>(&proxy.next()).unwrap(), done);
    assert!(field(&proxy.exchange(&prompt("go on"))["params"]["prompt"][1], "text").contains(CENTS));
    proxy.close();
}

#[test]
fn the_proxy_ends_with_its_agent() {
    let shop = Checkout::lexical(&[]);
    let mut proxy = shop.command(&["acp", "--", "false"]).spawn().unwrap();
    let _editor_stays = proxy.stdin.take();
    assert_eq!(proxy.wait().unwrap().code(), Some(1));
    shop.refused("unavailable", &["acp", "--", "no-such-agent"]);
}

#[test]
fn a_path_is_no_command_and_a_commands_reply_is_no_answer() {
    let shop = shop();
    let mut proxy = Proxy::open(&shop, 1);
    let answer = |proxy: &mut Proxy, text: &str| {
        proxy.exchange(&update(
            json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}),
        ));
        proxy.exchange(&json!({"id": 2, "result": {"stopReason": "end_turn"}}));
    };
    let asked = format!("/tmp is full, {CENTS_PROMPT}");
    assert!(field(&proxy.recalled(&asked).1, "text").contains(CENTS));
    answer(&mut proxy, "No.");
    proxy.exchange(&update(
        json!({"sessionUpdate": "available_commands_update", "availableCommands": [{"name": "cost"}]}),
    ));
    for (text, reply) in [("/cost", "Two dollars."), ("/scratch is gone", "Mount it.")] {
        proxy.exchange(&prompt(text));
        answer(&mut proxy, reply);
    }
    assert_eq!(saved_turns(&shop), [asked.as_str(), "No.", "/scratch is gone", "Mount it."]);
    proxy.close();
}
