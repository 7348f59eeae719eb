//! The language server: hover, the public methods, folders, the keeper and the end of a session.

use serde_json::{Value, json};

use crate::{
    harness::{BILLING, CENTS, CENTS_PROMPT, Checkout, column, field, repository},
    lsp_client::{Editor, uri},
};

pub const FILE: &str = "src/billing.rs";

pub fn decide(checkout: &Checkout, text: &str) -> Value {
    checkout.ask(&["remember", "--kind", "decision", "--anchor", "src/billing.rs#Invoice.total", text])
}

/// A checkout whose `Invoice.total`, at line 3 and character 11, has the decision `CENTS`.
pub fn shop() -> (Checkout, Value) {
    let checkout = Checkout::lexical(&[(FILE, BILLING)]);
    let record = decide(&checkout, CENTS);
    (checkout, record)
}

#[test]
fn hover_follows_unsaved_edits_in_utf16_and_is_silent_elsewhere() {
    let (checkout, _) = shop();
    let mut editor = Editor::start(&checkout);
    editor.open(FILE, &BILLING.replace('\n', "\r\n"));
    let shown = editor.hover(FILE, 3, 11);
    assert!(shown.contains("spring audit") && shown.contains("Test"), "{shown}");

    let start = json!({"line": 3, "character": 0});
    let edit = json!({"range": {"start": start, "end": start}, "text": "\r\n/* 😀😀😀😀😀é */"});
    let document = json!({"uri": editor.document(FILE)["uri"], "version": 2});
    editor.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [edit]}));
    let at = json!({"textDocument": editor.document(FILE), "position": {"line": 4, "character": 28}});
    let range = json!({"start": {"line": 4, "character": 28}, "end": {"line": 4, "character": 33}});
    assert_eq!(editor.ask("textDocument/hover", at)["range"], range);
    for (line, character) in [(3, 11), (9, 8), (400, 0)] {
        assert_eq!(editor.hover(FILE, line, character), "");
    }
    editor.open(checkout.scratch("elsewhere/src/billing.rs"), BILLING);
    assert_eq!(editor.hover(checkout.scratch("elsewhere/src/billing.rs"), 3, 11), "");
    assert_eq!(editor.hover("never/opened.rs", 0, 0), "");
}

#[test]
fn a_uri_with_bare_brackets_is_understood() {
    let checkout = Checkout::lexical(&[("app/[id].ts", "function page() {}\n")]);
    checkout.ask(&["remember", "--anchor", "app/[id].ts#page", "Ids come unescaped."]);
    let mut editor = Editor::start(&checkout);
    editor.open("app/[id].ts", "function page() {}\n");
    assert!(editor.document("app/[id].ts").to_string().contains("[id]"));
    assert!(editor.hover("app/[id].ts", 0, 10).contains("unescaped"));
}

#[test]
fn the_public_methods_answer_as_the_commands_do() {
    let checkout = Checkout::new(&[(FILE, BILLING)]);
    let record = decide(&checkout, CENTS);
    let id = field(&record, "id");
    let mut editor = Editor::start(&checkout);
    assert_eq!(editor.ask("tacit/list", Value::Null), checkout.ask(&["list"]));
    assert_eq!(editor.ask("tacit/read", json!({"address": id})), checkout.ask(&["read", id]));
    let found = editor.ask("tacit/search", json!({"query": "money rounding", "in": "memories", "limit": 1}));
    assert_eq!((&found["mode"], column(&found, "id")), (&json!("hybrid"), vec![id]));
    let prompt = json!({"prompt": CENTS_PROMPT, "chat": "one", "files": [checkout.root.join(FILE)]});
    assert_eq!(column(&editor.ask("tacit/recall", prompt.clone()), "id"), [id]);
    assert_eq!(editor.ask("tacit/recall", prompt)["text"], "");

    let missing = editor.attempt("tacit/read", json!({"address": "nothing"}));
    assert_eq!(missing["error"]["data"], checkout.refused("not-found", &["read", "nothing"]));
    assert_eq!(editor.attempt("tacit/search", json!({"limit": "many"}))["error"]["code"], -32602);
}

#[test]
fn a_models_tool_has_an_agents_view() {
    let checkout =
        Checkout::lexical(&[(".tacit/memories/facts/idea.md", "---\nid: idea\nstatus: draft\n---\nUnsure.")]);
    let mut editor = Editor::start(&checkout);
    assert_eq!(editor.ask("tacit/read", json!({"address": "idea"}))["status"], "draft");
    let as_agent = json!({"address": "idea", "agent": "copilot"});
    assert_eq!(editor.attempt("tacit/read", as_agent)["error"]["data"]["code"], "not-found");
    let mut started_by_one = Editor::start(&checkout.as_agent());
    assert_eq!(started_by_one.attempt("tacit/read", json!({"address": "idea"}))["error"]["data"]["code"], "not-found");
}

#[test]
fn each_folder_and_each_repository_in_one_is_its_own_project() {
    let (shop, _) = shop();
    let [depot, nested] = ["depot", "shop/vendor/till"].map(|name| shop.sibling(name, &[(FILE, BILLING)]));
    decide(&depot, "The depot counts pallets.");
    decide(&nested, "The till counts coins.");
    let mut editor = Editor::start(&shop);
    let hovers = |editor: &mut Editor| {
        [(&shop, "audit"), (&depot, "pallets"), (&nested, "coins")].map(|(checkout, word)| {
            editor.open(checkout.root.join(FILE), BILLING);
            editor.hover(checkout.root.join(FILE), 3, 11).contains(word)
        })
    };
    assert_eq!(hovers(&mut editor), [true, false, true]);
    let folder = |checkout: &Checkout| json!([{"uri": uri(&checkout.root), "name": ""}]);
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": folder(&depot), "removed": []}}));
    assert_eq!(hovers(&mut editor), [true, true, true]);
    let found = editor.ask("tacit/search", json!({"query": "counts", "in": "memories", "uri": uri(&depot.root)}));
    assert_eq!(column(&found, "abstract"), ["The depot counts pallets."]);
    for stray in [uri(&shop.scratch("user/notes.txt")), "untitled:1".to_owned()] {
        let refused = editor.attempt("tacit/memory/add", json!({"text": "Meant for elsewhere.", "uri": stray}));
        assert_eq!(refused["error"]["data"]["code"], "not-found");
    }
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": [], "removed": folder(&shop)}}));
    assert_eq!(hovers(&mut editor), [false, true, false]);
}

#[test]
fn with_no_folder_open_a_stray_folder_does_not_become_a_project() {
    let (shop, _) = shop();
    let downloads = shop.at(shop.scratch("downloads"));
    downloads.write("a.txt", "");
    let mut editor = Editor::with(&downloads, json!({"workspaceFolders": null}));
    assert_eq!(editor.ask("tacit/read", json!({"address": ""}))["address"], "tacit://context/workspaces/default/chats");
    editor.open(shop.root.join(FILE), BILLING);
    assert!(editor.hover(shop.root.join(FILE), 3, 11).contains("audit"));
}

#[test]
fn every_server_hears_of_changes_and_one_takes_over_the_lease() {
    let (checkout, record) = shop();
    let mut holder = Editor::start(&checkout);
    let mut other = Editor::start(&checkout);
    other.open(FILE, BILLING);
    let path = field(&record, "path");
    holder.notices(|| other.notices(|| checkout.write(path, checkout.read(path).replace("spring", "winter"))));
    assert!(other.hover(FILE, 3, 11).contains("winter audit"));
    other.notices(|| checkout.ask(&["remember", "--scope", "personal", "I like tabs."]));
    other.notices(|| checkout.write("src/new.rs", "fn first() {}"));
    other.notices(|| drop(holder));
    other.notices(|| checkout.write("src/new.rs", "fn second() {}"));
}

#[test]
fn long_work_shows_progress_that_ends() {
    let checkout = Checkout::lexical(&[]);
    (0..50).for_each(|number| checkout.write(&format!(".tacit/memories/facts/{number}.md"), format!("Fact {number}.")));
    let mut editor = Editor::start(&checkout);
    let created = editor.heard("window/workDoneProgress/create");
    let steps = editor.heard("$/progress");
    assert!(!created.is_empty());
    for bar in created {
        let kinds: Vec<&Value> =
            steps.iter().filter(|it| it["token"] == bar["token"]).map(|it| &it["value"]["kind"]).collect();
        assert_eq!([kinds[0], kinds[kinds.len() - 1]], ["begin", "end"]);
    }
}

#[test]
fn a_request_can_be_cancelled_and_the_server_ends_with_its_client() {
    let (checkout, _) = shop();
    // The server is busy until its request for the settings is answered.
    let mut editor = Editor::with(&checkout, json!({"capabilities": {"workspace": {"configuration": true}}}));
    editor.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    editor.send(json!({"id": "cancelled", "method": "tacit/idle"}));
    editor.notify("$/cancelRequest", json!({"id": "cancelled"}));
    assert_eq!(editor.response(&json!("cancelled"))["error"]["code"], -32800);
    editor.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    editor.send(json!({"id": "left open", "method": "tacit/idle"}));
    assert!(editor.server.wait().unwrap().success());

    let mut editor = Editor::start(&checkout);
    editor.ask("shutdown", Value::Null);
    editor.send(json!({"method": "exit"}));
    let _still_open = editor.server.stdin.take();
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn real_neovim_uses_the_server() {
    let (checkout, _) = shop();
    let mut neovim = checkout.program(repository().join(".tools/nvim/bin/nvim"));
    neovim.args(["--headless", "--clean", "-l"]).arg(repository().join("tests/neovim.lua"));
    let output = neovim.arg(env!("CARGO_BIN_EXE_tacit")).output().expect("scripts/test installs Neovim");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_keeper_indexes_and_embeds_a_saved_file_before_anyone_asks() {
    let checkout = Checkout::new(&[(FILE, BILLING)]);
    let mut editor = Editor::start(&checkout);
    editor.notices(|| checkout.write("src/new/refund.rs", "pub fn issue_refund() {}\n"));
    let code = checkout.ask(&["status"])["code"].take();
    assert_eq!((&code["files"], &code["unembedded"]), (&json!(3), &json!(0)), "{code}");
}
