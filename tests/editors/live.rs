//! Pages follow the data, and an action does only what its page showed.

use std::fs;

use serde_json::{Value, json};

use crate::{
    harness::{BILLING, CENTS, Checkout, column, field},
    kinds::learning,
    lsp_client::Editor,
    scripted_model::{ScriptedModel, says},
};

const FILE: &str = "src/billing.rs";
const TOTAL: &str = "src/billing.rs#Invoice.total";

fn start(shop: &Checkout) -> Editor {
    Editor::with(shop, json!({"initializationOptions": {"ui": {"version": 2}}}))
}

/// Every value under that key, at any depth.
fn all<'a>(value: &'a Value, key: &str) -> Vec<&'a Value> {
    let below: Vec<&Value> = match value {
        Value::Object(fields) => fields.values().collect(),
        Value::Array(items) => items.iter().collect(),
        _ => Vec::new(),
    };
    value.get(key).into_iter().chain(below.into_iter().flat_map(|value| all(value, key))).collect()
}

fn labels(page: &Value) -> Vec<&str> {
    all(page, "label").into_iter().filter_map(Value::as_str).collect()
}

/// The lines of its diffs, with `|` around the words that changed.
fn diffs(page: &Value) -> Vec<String> {
    let lines = all(page, "lines").into_iter().filter_map(Value::as_array).flatten();
    let pieces = |line: &Value| serde_json::from_value::<Vec<String>>(line["pieces"].clone()).unwrap().join("|");
    lines.map(|line| format!("{}{}", field(line, "sign"), pieces(line))).collect()
}

fn button(page: &Value, label: &str) -> Value {
    let mut buttons = all(page, "buttons").into_iter().flat_map(|list| list.as_array().unwrap());
    buttons.find(|it| it["label"] == label).unwrap_or_else(|| panic!("no {label} in {page}"))["invocation"].clone()
}

/// As the extension does it: the form, a yes to its question, then the run.
fn run(editor: &mut Editor, invocation: Value) -> Value {
    let mut invocation = editor.ask("tacit/ui/form", invocation)["invocation"].take();
    invocation["values"]["confirm"] = true.into();
    editor.attempt("tacit/ui/run", json!({"invocation": invocation}))
}

fn page(editor: &mut Editor, action: &str, target: Value) -> Value {
    let mut answer = run(editor, json!({"action": action, "target": target}));
    assert!(answer["result"]["report"].is_object(), "{answer}");
    answer["result"]["report"].take()
}

fn card(editor: &mut Editor, item: &Value) -> Value {
    editor.ask("tacit/ui/card", json!({"address": item["id"]}))
}

fn redrawn(editor: &mut Editor, page: &Value) -> Value {
    editor.ask("tacit/ui/page", page["redraw"].clone())
}

fn change(who: &Checkout, words: &[&str], item: &Value, rest: &[&str]) -> Value {
    let now = who.ask(&["read", field(item, "id")]);
    who.ask(&[words, &[field(item, "id"), "--revision", field(&now, "revision")], rest].concat())
}

/// A person's note, and an agent's proposal to correct it.
fn corrected(shop: &Checkout) -> (Value, Value) {
    let note = shop.ask(&["remember", "The port is 1111.", "--title", "Port", "--tag", "net", "--tag", "ops"]);
    let proposed = change(&shop.as_agent(), &["memory", "edit"], &note, &["The port is 2222.", "--tag", "net"]);
    (note, shop.ask(&["read", field(&proposed["details"], "proposal")]))
}

#[test]
fn still_holds_confirms_only_the_code_that_its_page_showed() {
    let shop = Checkout::lexical(&[(FILE, BILLING)]);
    let note = shop.ask(&["remember", CENTS, "--anchor", TOTAL]);
    let returning = |name: &str| shop.write(FILE, BILLING.replace("-> i64", &format!("-> {name}")));
    returning("i128");
    let mut editor = start(&shop);
    let shown = page(&mut editor, "anchor.diff", json!({"address": note["address"]}));
    assert!(diffs(&shown).concat().contains("-> |i128|"), "{shown}");
    let pages = [card(&mut editor, &note), page(&mut editor, "inbox.open", json!({})), shown];

    editor.notices(|| returning("f64"));
    for page in &pages {
        assert_eq!(run(&mut editor, button(page, "Still Holds"))["error"]["data"]["code"], "conflict");
    }
    let shown = redrawn(&mut editor, &pages[2]);
    assert!(diffs(&shown).concat().contains("-> |f64|"), "{shown}");
    assert!(run(&mut editor, button(&shown, "Still Holds"))["result"].is_object());
    assert_eq!(labels(&redrawn(&mut editor, &shown)), [""; 0]);
}

#[test]
fn typing_redraws_a_card_and_voids_its_still_holds() {
    let shop = Checkout::lexical(&[(FILE, BILLING)]);
    let note = shop.ask(&["remember", CENTS, "--anchor", TOTAL]);
    shop.write(FILE, BILLING.replace("-> i64", "-> i128"));
    let mut editor = start(&shop);
    editor.open(FILE, &shop.read(FILE));
    let shown = card(&mut editor, &note);
    editor.idle();
    editor.heard("tacit/ui/changed");
    let document = json!({"uri": editor.document(FILE)["uri"], "version": 2});
    let changes = json!([{"text": BILLING.replace("-> i64", "-> f64")}]);
    editor.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    editor.idle();
    assert!(!editor.heard("tacit/ui/changed").is_empty());
    assert_eq!(run(&mut editor, button(&shown, "Still Holds"))["error"]["data"]["code"], "conflict");
    let shown = card(&mut editor, &note);
    let confirmed = run(&mut editor, button(&shown, "Still Holds"));
    assert!(field(&confirmed["result"], "message").contains("Confirmed for the code"), "{confirmed}");
}

#[test]
fn reports_follow_the_data_and_only_reading_actions_draw_them() {
    let shop = Checkout::lexical(&[]);
    let mut editor = start(&shop);
    let inbox = page(&mut editor, "inbox.open", json!({}));
    shop.ask(&["remember", CENTS]);
    let brief = page(&mut editor, "brief.show", json!({}));
    editor.notices(|| shop.as_agent().ask(&["remember", "The till closes at nine."]));
    for page in [inbox, brief] {
        assert!(!page.to_string().contains("till closes"));
        assert!(redrawn(&mut editor, &page).to_string().contains("till closes"), "{page}");
    }
    let writing = editor.attempt("tacit/ui/page", json!({"action": "memory.remember", "values": {"text": "No."}}));
    assert_eq!(writing["error"]["data"]["code"], "invalid");
}

#[test]
fn a_report_is_rewritten_for_an_editor_without_cards() {
    let shop = Checkout::lexical(&[]);
    let mut editor = Editor::start(&shop);
    editor.execute(&json!({"command": "tacit.run", "arguments": [{"action": "inbox.open"}]}));
    let (file, text) = editor.shown();
    assert!(text.contains("Nothing awaits"), "{text}");
    editor.notices(|| corrected(&shop));
    editor.notices(|| shop.ask(&["remember", CENTS]));
    assert!(fs::read_to_string(file).unwrap().contains("+The port is 2222."));
}

#[test]
fn a_proposal_is_applied_only_from_a_page_that_shows_all_of_it() {
    let shop = Checkout::lexical(&[]);
    let (note, proposal) = corrected(&shop);
    let mut editor = start(&shop);
    let pages = [card(&mut editor, &proposal), card(&mut editor, &note), page(&mut editor, "inbox.open", json!({}))];
    for page in &pages {
        let lines = diffs(page);
        assert_eq!(lines, ["-The port is |1111|.", "-tags: net|, ops", "+The port is |2222|.", "+tags: net"]);
        assert!(labels(page).iter().any(|label| label.starts_with("Dismiss")), "{page}");
    }
    let text = || shop.ask(&["read", field(&note, "id")])["text"].clone();
    let unseen = run(&mut editor, json!({"action": "proposal.apply", "target": {"address": proposal["address"]}}));
    assert_eq!((&unseen["result"]["open"]["address"], text()), (&proposal["address"], json!("The port is 1111.")));
    let applied = run(&mut editor, button(&pages[1], "Apply"));
    assert!(field(&applied["result"], "message").contains("Port"), "{applied}");
    assert!(applied.to_string().contains("proposal.revert"), "{applied}");
    assert_eq!(text(), "The port is 2222.");
}

#[test]
fn a_proposal_outlives_a_pin_and_undo_takes_it_back() {
    let shop = Checkout::lexical(&[]);
    let (note, proposal) = corrected(&shop);
    let after = |words: &[&str], item: &Value, rest: &[&str]| {
        change(&shop, words, item, rest);
        let now = shop.ask(&["read", field(&note, "id")]);
        (field(&now, "text").contains("2222"), now["pinned"] == true)
    };
    assert_eq!(after(&["memory", "pin"], &note, &[]), (false, true));
    assert_eq!(after(&["proposal", "apply"], &proposal, &[]), (true, true));
    assert_eq!(after(&["memory", "undo"], &note, &["--reason", "Too soon"]), (false, true));
    assert_eq!(after(&["proposal", "apply"], &proposal, &[]), (true, true));
    assert_eq!(after(&["memory", "unpin"], &note, &[]), (true, false));
    assert_eq!(after(&["proposal", "revert"], &proposal, &[]), (false, false));

    change(&shop, &["memory", "edit"], &note, &["--tag", "other"]);
    let now = shop.ask(&["read", field(&proposal, "id")]);
    shop.refused("conflict", &["proposal", "apply", field(&now, "id"), "--revision", field(&now, "revision")]);
}

#[test]
fn merge_takes_personal_notes_too_and_only_those_that_it_named_and_restore_finds_them() {
    let shop = Checkout::lexical(&[]);
    let first = shop.ask(&["remember", CENTS, "--scope", "personal"]);
    let mut files = shop.files_holding(field(&first, "id")).into_iter();
    let file = &files.find(|file| file.extension() == Some("md".as_ref())).unwrap();
    let copy = |id: &str| {
        let text = fs::read_to_string(file).unwrap().replace(field(&first, "id"), id);
        fs::write(file.with_file_name(format!("{id}.md")), text).unwrap();
    };
    copy("second");
    let (mut editor, merge) = (start(&shop), json!({"action": "memory.merge", "values": {"confirm": true}}));
    let asked = editor.ask("tacit/ui/form", merge.clone());
    editor.notices(|| copy("third"));
    assert_eq!(run(&mut editor, asked["invocation"].clone())["error"]["data"]["code"], "conflict");
    assert_eq!(run(&mut editor, merge)["result"]["message"], "Merged 2 near-duplicates.");
    for query in ["", "cents"] {
        let found = editor.ask("tacit/ui/search", json!({"query": query, "within": {}, "action": "memory.restore"}));
        assert_eq!(found["nodes"].as_array().unwrap().len(), 2, "{found}");
    }
}

#[test]
fn a_recalled_notes_card_has_not_useful_and_mute() {
    let shop = Checkout::lexical(&[(FILE, BILLING)]);
    let note = shop.ask(&["remember", CENTS, "--anchor", TOTAL]);
    let mut editor = start(&shop);
    assert!(!labels(&card(&mut editor, &note)).contains(&"Mute"));
    assert_eq!(column(&shop.ask(&["recall", "can Invoice.total be a float?"]), "id"), [field(&note, "id")]);
    for (pressed, offered) in [("Not Useful", ["Recall Again", "Mute"].as_slice()), ("Mute", &["Recall Again"])] {
        let invocation = button(&card(&mut editor, &note), pressed);
        assert!(run(&mut editor, invocation)["result"].is_object());
        assert_eq!(labels(&card(&mut editor, &note)["sections"]), offered);
    }
}

#[test]
fn running_an_accepted_lesson_again_takes_nothing_back() {
    let helpful = learning::model();
    let shop = learning::shop_with(&helpful);
    let lesson = learning::accepted(&shop, &learning::proposal(learning::ADVICE));
    let deaf = ScriptedModel::start(|_| says("Run make docs."));
    shop.settings(&deaf.settings());
    let result = page(&mut start(&shop), "lesson.rerun", json!({"address": lesson["address"]}));
    assert_eq!(labels(&result), ["Reject…"]);
    assert_eq!(shop.ask(&["learning", "show", field(&lesson, "id")])["revision"], lesson["revision"]);
}

#[test]
fn why_is_one_timeline_that_follows_its_line_and_leads_to_each_diff() {
    let shop = Checkout::lexical(&[(FILE, BILLING)]);
    let renamed = BILLING.replace("\"shop\"", "\"store\"");
    shop.write(FILE, &renamed);
    shop.commit("Say store\n\nA rival holds the trade mark on the other word.");
    shop.ask(&["remember", "Legal approves each banner.", "--anchor", "src/billing.rs#banner"]);
    let (mut editor, line) = (start(&shop), renamed.lines().position(|line| line.contains("banner")).unwrap() + 1);
    let why = page(&mut editor, "code.why", json!({"file": shop.root.join(FILE), "lines": line.to_string()}));
    let timeline = why["sections"][0]["blocks"][1].to_string();
    assert!(
        ["timeline", "Legal approves", "trade mark", "Keep as a Note"].iter().all(|it| timeline.contains(it)),
        "{why}"
    );
    let diff = run(&mut editor, button(&why, "Show Diff"));
    assert!(diffs(&diff).concat().contains("\"|store|\""), "{diff}");

    editor.notices(|| shop.write(FILE, format!("fn first() {{}}\n\nfn second() {{}}\n\n{renamed}")));
    assert!(redrawn(&mut editor, &why).to_string().contains("Legal approves"));
}

#[test]
fn a_transcript_that_is_imported_as_a_document_becomes_a_chat() {
    let line =
        |role: &str, text: &str| json!({"type": role, "sessionId": "a", "message": {"role": role, "content": text}});
    let transcript = format!("{}\n{}\n", line("user", "Why did it stall?"), line("assistant", "A lock."));
    let shop = Checkout::lexical(&[("a.jsonl", &transcript), ("b.json", r#"{"port": 1111}"#)]);
    let mut editor = start(&shop);
    for name in ["a.jsonl", "b.json"] {
        run(&mut editor, json!({"action": "library.import", "values": {"source": shop.root.join(name)}}));
    }
    assert_eq!(column(&shop.ask(&["list", "sessions"]), "title"), ["Why did it stall?"]);
    assert_eq!(column(&shop.ask(&["list", "library"]), "title").len(), 1);
}

#[test]
fn an_editors_hints_name_its_own_actions() {
    let shop = Checkout::lexical(&[]);
    let mut editor = start(&shop);
    let models = page(&mut editor, "model.show", json!({})).to_string();
    assert!(models.contains("Use a Server as the Chat Model") && !models.contains("`tacit"), "{models}");
    let refused = run(&mut editor, json!({"action": "model.test"}));
    assert!(!field(&refused["error"]["data"], "hint").contains("`tacit"), "{refused}");
}

#[test]
fn past_chats_are_counted_and_brought_in_on_a_yes() {
    let shop = Checkout::lexical(&[]);
    let line = |role: &str| json!({"type": role, "sessionId": "a", "cwd": shop.root, "message": {"role": role, "content": CENTS}});
    let name = shop.root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = shop.scratch("user/.claude/projects").join(name);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("a.jsonl"), format!("{}\n{}\n", line("user"), line("assistant"))).unwrap();
    let (mut editor, import) = (start(&shop), json!({"action": "session.import-all"}));
    let chats = || column(&shop.ask(&["list", "sessions"]), "id").len();
    assert_eq!(
        editor.ask("tacit/ui/form", import.clone())["inputs"][0]["label"],
        "Bring in 1 past chat about this project?"
    );
    assert!(editor.attempt("tacit/ui/run", json!({"invocation": import}))["error"].is_object() && chats() == 0);
    run(&mut editor, import.clone());
    assert_eq!((chats(), &editor.ask("tacit/ui/form", import)["inputs"]), (1, &json!([])));
}
