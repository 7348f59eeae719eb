//! The `tacit/ui/*` methods: what the VS Code extension is sent, without the editor.

use serde_json::{Value, json};

use crate::{
    harness::{BILLING, CENTS, Checkout, field},
    lsp_client::Editor,
};

fn start(checkout: &Checkout) -> Editor {
    Editor::with(checkout, json!({"initializationOptions": {"ui": {"version": 2}}}))
}

fn each<'a>(list: &'a Value, name: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| field(item, name)).collect()
}

fn run(editor: &mut Editor, action: &str, target: Value, values: Value) -> Value {
    editor.attempt("tacit/ui/run", json!({"invocation": {"action": action, "target": target, "values": values}}))
}

#[test]
fn every_node_has_a_card_and_every_button_a_form() {
    let checkout = Checkout::lexical(&[("src/billing.rs", BILLING), ("AGENTS.md", "# Rules\n\nKeep amounts whole.\n")]);
    checkout.ask(&["remember", CENTS, "--anchor", "src/billing.rs#Invoice.total"]);
    checkout.ask(&["index", "--lexical"]);
    let mut editor = start(&checkout);
    let mut nodes = editor.ask("tacit/ui/children", json!({}))["nodes"].as_array().unwrap().clone();
    assert_eq!(each(&json!(nodes), "title"), ["Shared", "Outside Projects", "Projects"]);

    let mut seen = Vec::new();
    while let Some(node) = nodes.pop() {
        let at = json!({"address": node["address"]});
        let card = editor.ask("tacit/ui/card", at.clone());
        assert!(!card["notices"].to_string().contains("Not all is shown"), "{card}");
        for button in card["buttons"].as_array().unwrap() {
            let form = editor.attempt("tacit/ui/form", button["invocation"].clone());
            // It may have nothing to work on, and then says what to do.
            assert!(form["result"].is_object() || field(&form["error"]["data"], "code") != "internal", "{form}");
        }
        if node["expandable"] == true {
            let children = editor.ask("tacit/ui/children", at);
            nodes.extend(children["nodes"].as_array().unwrap().iter().cloned());
            assert_eq!(children["nodes"] == json!([]), children["empty"].is_object(), "{node}");
        }
        seen.push(field(&node, "title").to_owned());
    }
    assert!(seen.iter().any(|title| CENTS.starts_with(title.as_str()) && title.len() > 10), "{seen:?}");
}

#[test]
fn a_write_needs_its_confirmation_and_the_revision_that_was_seen() {
    let checkout = Checkout::lexical(&[]);
    let note = checkout.ask(&["remember", CENTS]);
    let seen = json!({"address": note["address"], "revision": note["revision"]});
    let mut editor = start(&checkout);
    assert_eq!(run(&mut editor, "memory.forget", seen.clone(), json!({}))["error"]["data"]["code"], "invalid");

    let saved = run(&mut editor, "memory.edit", seen.clone(), json!({"text": "Newer."}));
    assert_eq!(saved["result"]["message"], format!("“{}”: Saved.", field(&note, "title")));
    for (action, values) in [("memory.edit", json!({"text": "Older."})), ("memory.forget", json!({"confirm": true}))] {
        assert_eq!(run(&mut editor, action, seen.clone(), values)["error"]["data"]["code"], "conflict");
    }
    assert_eq!(field(&checkout.ask(&["read", field(&note, "id")]), "text").trim(), "Newer.");
}

#[test]
fn remembering_goes_to_the_folder_in_focus_even_of_a_project_that_is_not_open() {
    let shop = Checkout::lexical(&[]);
    let site = shop.sibling("site", &[]);
    let decisions = site.ask(&["read", "memories/decisions"]);
    let mut editor = start(&shop);
    run(&mut editor, "memory.remember", json!({"address": decisions["address"]}), json!({"text": CENTS}));
    assert_eq!(each(&site.ask(&["list", "memories/decisions"])["items"], "kind"), ["decision"]);
    assert!(!shop.root.join(".tacit/memories").exists());
}

#[test]
fn remember_this_offers_the_selection_before_the_symbol_only_when_they_differ() {
    let checkout = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    let mut editor = start(&checkout);
    for (lines, likeliest) in
        [("5", "src/billing.rs#Invoice.total"), ("4-6", "src/billing.rs#Invoice.total"), ("4-5", "src/billing.rs:4-5")]
    {
        let target = json!({"file": checkout.root.join("src/billing.rs"), "lines": lines});
        let form = editor.ask("tacit/ui/form", json!({"action": "memory.remember-this", "target": target}));
        assert_eq!(form["inputs"][1]["default"], likeliest);
    }
}

#[test]
fn the_palette_finds_only_items_that_the_action_applies_to() {
    let checkout = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    checkout.ask(&["remember", CENTS, "--title", "Whole cents"]);
    let mut editor = start(&checkout);
    for query in ["", "invoice"] {
        let found = editor.ask("tacit/ui/search", json!({"query": query, "within": {}, "action": "memory.edit"}));
        assert_eq!(each(&found["nodes"], "title"), ["Whole cents"]);
    }
}

#[test]
fn each_declared_tool_answers_with_an_agents_view() {
    let draft = "---\nid: hidden\nstatus: draft\n---\nInvoice totals are secretly floats.\n";
    let checkout = Checkout::lexical(&[("src/billing.rs", BILLING), (".tacit/memories/facts/draft.md", draft)]);
    let note = checkout.ask(&["remember", CENTS, "--anchor", "src/billing.rs#Invoice.total"]);
    let mut editor = start(&checkout);
    let input = json!({
        "prompt": "can Invoice.total be a float?", "query": "invoice floats", "address": note["id"],
        "target": "src/billing.rs#Invoice.total", "text": CENTS,
    });
    let manifest: Value = serde_json::from_str(include_str!("../../extensions/vscode/package.json")).unwrap();
    for tool in manifest["contributes"]["languageModelTools"].as_array().unwrap() {
        let (name, mut input) = (field(tool, "name"), input.as_object().unwrap().clone());
        input.retain(|argument, _| tool["inputSchema"]["properties"].get(argument).is_some());
        let answer = editor.ask("tacit/ui/tool", json!({"name": name, "input": input})).to_string();
        assert!(answer.contains(field(&note, "id")) && !answer.contains("secretly"), "{name}: {answer}");
    }
    let hidden = editor.attempt("tacit/ui/tool", json!({"name": "tacit_open", "input": {"address": "hidden"}}));
    assert_eq!(hidden["error"]["data"]["code"], "not-found");
}

#[test]
fn a_commit_is_kept_as_a_note_in_one_step() {
    let checkout = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    checkout.write("src/billing.rs", BILLING.replace("\"shop\"", "\"store\""));
    checkout.commit("Say store\n\nA rival holds the trade mark on the other word.");
    let address = checkout.ask(&["why", "src/billing.rs#banner"])["items"][0]["address"].clone();
    let kept = run(&mut start(&checkout), "history.keep", json!({"address": address}), json!({}));
    let note = &checkout.ask(&["list", "memories/decisions"])["items"][0];
    assert_eq!((&note["title"], &note["anchors"][0]["symbol"]), (&json!("Say store"), &json!("banner")), "{kept}");
}
