//! Actions, requests and tools, run on real files with no editor.

use std::process::Command;

use serde_json::{Value, json};
use tacit_engine::{Call, Engine, Environment};
use tacit_model::{Code, Result, Viewer};
use tempfile::TempDir;

use crate::{Invocation, REQUESTS, Target, assist::ui_tool, ui_actions, ui_run};

const CENTS: &str = "Amounts are whole cents.";

/// A repository on a machine of its own, without a model.
fn scratch() -> (TempDir, Engine) {
    let top = tempfile::tempdir().unwrap();
    let [home, cache, models, root] = ["home", "cache", "models", "shop"].map(|name| top.path().join(name));
    assert!(Command::new("git").args(["init", "-q"]).arg(&root).status().unwrap().success());
    let (program, variables) = ("tacit".into(), Default::default());
    let environment =
        Environment { home, cache, models, user_home: None, program, offline: true, profile: None, variables };
    (top, Engine::open(environment, &root).unwrap())
}

fn person() -> Call {
    Call::new(Viewer::Person)
}

fn agent() -> Call {
    Call::new(Viewer::agent("tester/1"))
}

fn ask(engine: &Engine, name: &str, given: Value) -> Result<Value> {
    let request = REQUESTS.iter().find(|request| request.name == name).unwrap();
    request.prepare(given)?(engine, &person())
}

fn remembered(engine: &Engine) -> Target {
    serde_json::from_value(ask(engine, "tacit/memory/add", json!({ "text": CENTS })).unwrap()).unwrap()
}

#[test]
fn a_request_that_overwrites_must_name_the_revision() {
    let (_top, engine) = scratch();
    let Target { address, revision, .. } = remembered(&engine);
    let fault = |name, given| ask(&engine, name, given).err().map(|cause| cause.code);
    assert_eq!(fault("tacit/memory/pin", json!({ "id": address })), Some(Code::Usage));
    assert_eq!(fault("tacit/memory/restore", json!({ "id": address, "version": revision })), Some(Code::Usage));
    assert_eq!(fault("tacit/memory/add", json!({ "txet": CENTS })), Some(Code::Usage));
    assert_eq!(fault("tacit/memory/pin", json!({ "id": address, "revision": revision })), None);
    assert_eq!(fault("tacit/memory/unpin", json!({ "id": address, "revision": revision })), Some(Code::Conflict));
}

#[test]
fn an_action_is_offered_only_with_what_it_needs() {
    let (_top, engine) = scratch();
    let offered = |target: &Target| {
        let buttons = ui_actions(&engine, &person(), target).unwrap();
        ["memory.remember", "memory.edit", "memory.remember-this"]
            .map(|id| buttons.iter().any(|button| button.invocation.action == id))
    };
    assert_eq!(offered(&Target::default()), [true, false, false]);
    assert_eq!(offered(&remembered(&engine)), [true, true, false]);
}

#[test]
fn an_action_on_an_item_that_changed_since_it_was_shown_saves_nothing() {
    let (_top, engine) = scratch();
    let shown = remembered(&engine);
    let edit =
        |text: &str| ui_run(&engine, &person(), &Invocation::new("memory.edit", shown.clone()).with("text", text));
    edit("Amounts are whole euros.").unwrap();
    assert!(edit("Amounts are floats.").unwrap_err().message.contains("changed since you opened it"));
    let now = ask(&engine, "tacit/read", json!({ "address": shown.address })).unwrap();
    assert_eq!(now["text"].as_str().unwrap().trim(), "Amounts are whole euros.");
}

#[test]
fn nothing_is_forgotten_without_a_confirmation() {
    let (_top, engine) = scratch();
    let forget = Invocation::new("memory.forget", remembered(&engine));
    let is_kept = || ask(&engine, "tacit/read", json!({ "address": forget.target.address })).is_ok();
    assert!(ui_run(&engine, &person(), &forget).is_err() && is_kept());
    assert!(ui_run(&engine, &person(), &forget.clone().with("confirm", true)).is_ok() && !is_kept());
}

fn tool(engine: &Engine, name: &str, input: Value) -> Result<String> {
    ui_tool(engine, &agent(), serde_json::from_value(json!({ "name": name, "input": input })).unwrap())
}

#[test]
fn a_models_tool_says_what_it_did_and_refuses_what_its_schema_lacks() {
    let (_top, engine) = scratch();
    let tool = |name, input| tool(&engine, name, input);
    let remember = || tool("tacit_remember", json!({ "text": CENTS, "kind": "decision" })).unwrap();
    assert!(remember().contains(r#""outcome":"written""#) && remember().contains("already kept"));
    assert_eq!(tool("tacit_remember", json!({ "text": CENTS, "kind": "rumour" })).unwrap_err().code, Code::Invalid);
    assert_eq!(tool("tacit_open", json!({})).unwrap_err().code, Code::Invalid);
    assert_eq!(tool("forget", json!({ "ids": [] })).unwrap_err().code, Code::NotFound);
}

#[test]
fn a_models_recall_takes_the_edit_or_the_command_that_is_about_to_happen() {
    let (top, engine) = scratch();
    std::fs::write(top.path().join("shop/billing.py"), "def total(lines):\n    return sum(lines)\n").unwrap();
    let (floats, reset) =
        ("Never use `float` in `total`: it lost a cent.", "Never run `make db-reset`: it wipes staging.");
    ask(&engine, "tacit/memory/add", json!({ "text": floats, "anchors": ["billing.py#total"] })).unwrap();
    ask(&engine, "tacit/memory/add", json!({ "text": reset })).unwrap();
    let recalled = |input| {
        let text = tool(&engine, "tacit_recall", input).unwrap();
        ["lost a cent", "wipes staging"].map(|rule| text.contains(rule))
    };
    let (prompt, edit) = ("go on", json!({ "path": "billing.py", "old": "sum(lines)", "new": "float(sum(lines))" }));
    assert_eq!(recalled(json!({ "prompt": prompt })), [false, false]);
    assert_eq!(recalled(json!({ "prompt": prompt, "edits": [edit] })), [true, false]);
    assert_eq!(recalled(json!({ "prompt": prompt, "command": "make db-reset" })), [false, true]);
}
