//! What the language server shows in code: lenses, hints, diagnostics and their fixes, and the switches for them.

use serde_json::{Value, json};

use crate::{
    editors::lsp::{FILE, decide, shop},
    harness::{BILLING, field},
    lsp_client::Editor,
};

fn marks(editor: &mut Editor, method: &str) -> Vec<Value> {
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}});
    let params = json!({"textDocument": editor.document(FILE), "range": range});
    editor.ask(method, params).as_array().unwrap().clone()
}

/// The last that were published for a file since this was last asked.
fn diagnostics(editor: &mut Editor, path: &str) -> Vec<Value> {
    editor.idle();
    let published = editor.heard("textDocument/publishDiagnostics");
    let last = published.iter().rfind(|params| params["uri"] == editor.document(path)["uri"]);
    last.unwrap_or_else(|| panic!("none for {path} in {published:?}"))["diagnostics"].as_array().unwrap().clone()
}

fn fixes(editor: &mut Editor, path: &str, diagnostic: &Value) -> Vec<Value> {
    let context = json!({"diagnostics": [diagnostic], "only": ["quickfix"]});
    let params = json!({"textDocument": editor.document(path), "range": diagnostic["range"], "context": context});
    editor.ask("textDocument/codeAction", params).as_array().unwrap().clone()
}

#[test]
fn a_lens_and_a_hint_mark_the_symbol_and_lead_to_its_page() {
    let (checkout, _) = shop();
    let mut editor = Editor::start(&checkout);
    editor.open(FILE, &format!("\n{BILLING}"));
    let [lens] = &marks(&mut editor, "textDocument/codeLens")[..] else { panic!("not one lens") };
    assert_eq!(lens["range"]["start"], json!({"line": 4, "character": 4}));
    assert!(field(&lens["command"], "title").starts_with("decision: Invoice amounts"), "{lens}");
    editor.execute(&lens["command"]);
    let (page, text) = editor.shown();
    assert!(text.contains("spring audit"));

    let [hint] = &marks(&mut editor, "textDocument/inlayHint")[..] else { panic!("not one hint") };
    assert_eq!(hint["position"], json!({"line": 4, "character": 32}));
    assert_eq!(hint["label"][0]["location"]["uri"], editor.document(&page)["uri"]);
    assert!(editor.hover(FILE, 4, 11).contains(field(&editor.document(&page), "uri")));

    editor.heard("workspace/codeLens/refresh");
    editor.notices(|| decide(&checkout, "Totals leave out tax."));
    assert!(!editor.heard("workspace/codeLens/refresh").is_empty());
    assert_eq!(marks(&mut editor, "textDocument/inlayHint")[0]["label"][0]["value"], "2 decisions");
}

#[test]
fn our_own_extension_gets_its_own_commands_and_no_pages() {
    let (checkout, record) = shop();
    let mut editor = Editor::with(&checkout, json!({"initializationOptions": {"ui": {"version": 2}}}));
    assert!(editor.capabilities.get("inlayHintProvider").is_none());
    editor.open(FILE, BILLING);
    let command = marks(&mut editor, "textDocument/codeLens")[0]["command"].take();
    assert_eq!((&command["command"], &command["arguments"]), (&json!("tacit.open"), &json!([record["address"]])));
    assert!(editor.hover(FILE, 3, 11).contains("command:tacit.open?%5B%22tacit%3A"));
    assert!(editor.actions(FILE, 3).is_empty());
    editor.idle();
    assert!(!checkout.scratch("cache/pages").exists());
}

#[test]
fn a_records_text_stays_text_in_a_hover() {
    let (checkout, _) = shop();
    decide(&checkout, "See [this](command:run) and ![that](https://example.com/a.png) <img src=x> for snake_case.");
    let mut editor = Editor::start(&checkout);
    editor.open(FILE, BILLING);
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(&editor.hover(FILE, 3, 11)));
    assert!(html.contains("[this](command:run)") && !html.contains("<img") && !html.contains("\"command:"), "{html}");

    let mut plain = Editor::with(&checkout, json!({"capabilities": {}}));
    plain.open(FILE, BILLING);
    let text = plain.hover(FILE, 3, 11);
    assert!(text.contains("<img src=x> for snake_case") && !text.contains("**"), "{text}");
}

#[test]
fn changed_code_gets_a_hint_whose_fix_confirms_the_record() {
    let (checkout, _) = shop();
    let changed = BILLING.replace("sum()", "product()");
    checkout.write(FILE, &changed);
    let mut editor = Editor::start(&checkout);
    editor.open(FILE, &changed);
    let [hint] = &diagnostics(&mut editor, FILE)[..] else { panic!("not one diagnostic") };
    assert_eq!((&hint["code"], &hint["severity"]), (&json!("anchor-changed"), &json!(4)));
    assert_eq!(hint["range"], json!({"start": {"line": 3, "character": 11}, "end": {"line": 3, "character": 16}}));
    let confirm = fixes(&mut editor, FILE, hint).remove(0);
    assert!(field(&confirm, "title").starts_with("Confirm"));
    editor.execute(&confirm["command"]);
    assert_eq!(diagnostics(&mut editor, FILE), [] as [Value; 0]);
    assert_eq!(checkout.ask(&["check"])["anchors"][0]["state"], "intact");
}

#[test]
fn a_moved_path_in_an_instruction_file_has_an_edit_as_its_fix() {
    let (checkout, _) = shop();
    let rules = "😀 Money is in `src/billing.rs`.\n";
    checkout.write("AGENTS.md", rules);
    checkout.commit("Add rules");
    checkout.git(&["mv", FILE, "src/money.rs"]);
    checkout.commit("Rename");
    let mut editor = Editor::start(&checkout);
    let [warning] = &diagnostics(&mut editor, "AGENTS.md")[..] else { panic!("not one diagnostic") };
    editor.open("AGENTS.md", rules);
    let range = json!({"start": {"line": 0, "character": 16}, "end": {"line": 0, "character": 30}});
    let edits = fixes(&mut editor, "AGENTS.md", warning)[0]["edit"]["changes"].take();
    assert_eq!(
        edits[field(&editor.document("AGENTS.md"), "uri")],
        json!([{"range": range, "newText": "src/money.rs"}])
    );
}

#[test]
fn a_broken_record_is_named_while_closed_and_each_feature_has_a_switch() {
    let (checkout, _) = shop();
    let broken = ".tacit/memories/facts/broken.md";
    let mut editor = Editor::start(&checkout);
    editor.open(FILE, BILLING);
    editor.notices(|| checkout.write(broken, "<<<<<<< ours\nOne.\n=======\nTwo.\n>>>>>>> theirs\n"));
    assert_eq!(diagnostics(&mut editor, broken)[0]["severity"], 1);

    let shown = |editor: &mut Editor| {
        let has = |editor: &mut Editor, method| !marks(editor, method).is_empty();
        [
            !editor.hover(FILE, 3, 11).is_empty(),
            has(editor, "textDocument/codeLens"),
            has(editor, "textDocument/inlayHint"),
        ]
    };
    let steps = [
        (json!({"tacit": {"hover": false}}), [false, true, true]),
        (json!({"lens": false}), [false, false, true]),
        (json!({"hover": true, "hints": false, "diagnostics": false}), [true, false, false]),
    ];
    for (settings, expected) in steps {
        editor.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
        assert_eq!(shown(&mut editor), expected);
    }
    assert_eq!(diagnostics(&mut editor, broken), [] as [Value; 0]);
}
