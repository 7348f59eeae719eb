//! The tree as pages, and actions through standard LSP, for editors without our extension.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::{
    editors::lsp::{FILE, shop},
    harness::{BILLING, Checkout, column, field, files_below},
    lsp_client::{Editor, path, uri},
};

fn line_with(text: &str, wanted: &str) -> u32 {
    text.lines().position(|line| line.contains(wanted)).unwrap_or_else(|| panic!("no {wanted:?} in {text}")) as u32
}

/// Goes to the definition on the line that holds `wanted`, and opens what that leads to.
fn follow(editor: &mut Editor, (page, text): &(PathBuf, String), wanted: &str) -> (PathBuf, String) {
    let at =
        json!({"textDocument": editor.document(page), "position": {"line": line_with(text, wanted), "character": 0}});
    let target = path(&editor.ask("textDocument/definition", at)["uri"]);
    editor.load(target)
}

fn record_page(editor: &mut Editor) -> (PathBuf, String) {
    let symbols = editor.ask("workspace/symbol", json!({"query": "invoice amou"}));
    editor.load(path(&symbols[0]["location"]["uri"]))
}

fn save(editor: &mut Editor, draft: &Path, text: &str) {
    fs::write(draft, text).unwrap();
    editor.open(draft, text);
    editor.notify("textDocument/didSave", json!({"textDocument": editor.document(draft)}));
    editor.idle();
}

/// An editor with the draft of Remember This on `banner`, and that draft's path and text.
fn remembering(checkout: &Checkout) -> (Editor, PathBuf, String) {
    let mut editor = Editor::start(checkout);
    editor.open(FILE, BILLING);
    editor.act(FILE, 8, "Tacit: Remember This");
    let (draft, blank) = editor.shown();
    (editor, draft, blank)
}

fn filled(blank: &str, text: &str) -> String {
    blank.replacen(" -->\n\n\n", &format!(" -->\n{text}\n\n"), 1)
}

fn messages(editor: &mut Editor) -> String {
    Value::from(editor.heard("window/showMessage")).to_string()
}

#[test]
fn the_tree_is_linked_pages_outside_the_work_tree_that_follow_changes() {
    let (checkout, _) = shop();
    checkout.commit("Decide");
    let mut editor = Editor::start(&checkout);
    editor.open(FILE, BILLING);
    editor.act(FILE, 0, "Tacit: Open Context Tree");
    let tree = editor.shown();
    assert!(line_with(&tree.1, "## [shop]") < line_with(&tree.1, "## [Shared]"), "{}", tree.1);
    let card = follow(&mut editor, &tree, "Invoice amounts");
    assert!(card.1.contains("spring audit") && card.1.contains("Test (person)"), "{}", card.1);
    assert_eq!(follow(&mut editor, &card, "Invoice.total").0, checkout.root.join(FILE));
    assert_eq!(checkout.git(&["status", "--porcelain"]), "");

    for target in tree.1.lines().filter_map(|line| line.split_once("]: <")?.1.strip_suffix('>')) {
        assert!(tree.0.with_file_name(target).is_file(), "{target} is not written");
    }
    editor.notices(|| checkout.ask(&["remember", "The till closes at nine."]));
    assert!(fs::read_to_string(&tree.0).unwrap().contains("till closes"));
    // An editor that has not reloaded can still follow what it shows.
    assert_eq!(follow(&mut editor, &tree, "Invoice amounts").0, card.0);
}

#[test]
fn a_long_folders_page_goes_beyond_the_first_hundred() {
    let checkout = Checkout::lexical(&[]);
    (0..105)
        .for_each(|number| checkout.write(&format!(".tacit/memories/facts/{number}.md"), format!("# Lore {number}")));
    let mut editor = Editor::start(&checkout);
    let folder = checkout.ask(&["read", "memories/facts"]);
    editor.execute(&json!({"command": "tacit.show", "arguments": [folder["address"]]}));
    let page = path(&editor.heard("window/showDocument")[0]["uri"]);
    assert_eq!(fs::read_to_string(page).unwrap().matches("- [Lore").count(), 105);
}

#[test]
fn remembering_takes_a_draft_that_survives_a_refusal_and_a_restart() {
    let (checkout, _) = shop();
    let (mut editor, draft, blank) = remembering(&checkout);
    let typed = |text: &str| filled(&blank, text);

    save(&mut editor, &draft, &blank);
    assert!(messages(&mut editor).contains("needs an answer"));
    editor.presses.push_back("Submit");
    save(&mut editor, &draft, &typed(&format!("Log in with ghp_{}.", "a1B2c3D4e".repeat(4))));
    assert!(messages(&mut editor).contains("token") && draft.exists());
    editor.presses.push_back("Keep editing");
    save(&mut editor, &draft, &typed("Half a thou"));
    assert_eq!(
        checkout.ask(&["why", "src/billing.rs#banner"])["items"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["kind"] != "git-commit")
            .count(),
        0
    );

    // Zed starts a server in the folder of a file that is outside its project.
    let folder = json!([{"uri": uri(draft.parent().unwrap()), "name": ""}]);
    let mut editor = Editor::with(&checkout.at(draft.parent().unwrap()), json!({"workspaceFolders": folder}));
    editor.presses.push_back("Submit");
    let text =
        typed("The banner is a trademark.").replace("[x] Decision", "[ ] Decision").replace("[ ] Fact", "[x] Fact");
    save(&mut editor, &draft, &text);
    assert!(messages(&mut editor).contains("Remembered") && !draft.exists());
    let facts = checkout.ask(&["list", "memories/facts"]);
    assert_eq!(column(&facts, "abstract"), ["The banner is a trademark."]);
    assert_eq!(facts["items"][0]["anchors"][0]["symbol"], "banner");
}

#[test]
fn a_draft_outlives_the_cache_also_one_that_the_first_release_left_there() {
    for was_in_the_cache in [false, true] {
        let (checkout, _) = shop();
        let (editor, draft, blank) = remembering(&checkout);
        drop(editor);
        let text = filled(&blank, "The banner is a trademark.");
        fs::write(&draft, &text).unwrap();
        if was_in_the_cache {
            let folder = draft.parent().unwrap();
            let old = checkout.scratch("cache/pages").join(folder.file_name().unwrap());
            fs::create_dir_all(&old).unwrap();
            for file in files_below(folder) {
                fs::rename(&file, old.join(file.file_name().unwrap())).unwrap();
            }
            drop(Editor::start(&checkout));
            #[cfg(unix)]
            assert_eq!(fs::read_to_string(old.join(draft.file_name().unwrap())).unwrap(), text, "for an open buffer");
        }
        fs::remove_dir_all(checkout.scratch("cache")).unwrap();
        assert_eq!(fs::read_to_string(&draft).unwrap(), text);
        let mut editor = Editor::start(&checkout);
        editor.presses.push_back("Submit");
        save(&mut editor, &draft, &text);
        assert!(messages(&mut editor).contains("Remembered") && !draft.exists());
    }
}

#[test]
fn a_draft_follows_its_line_and_is_submitted_only_by_the_server_that_has_it_open() {
    let checkout = Checkout::lexical(&[(FILE, BILLING)]);
    let (mut editor, draft, blank) = remembering(&checkout);
    let text = filled(&blank, "A trademark.");
    let text = text.replace("[x] banner", "[ ] banner").replace("[ ] Line 9", "[x] Line 9");
    checkout.write(FILE, format!("// One.\n// Two.\n{BILLING}"));

    fs::write(&draft, &text).unwrap();
    editor.presses.push_back("Submit");
    editor.notify("textDocument/didSave", json!({"textDocument": editor.document(&draft)}));
    editor.idle();
    assert!(draft.exists());
    save(&mut editor, &draft, &text);
    assert_eq!(checkout.ask(&["list", "memories/decisions"])["items"][0]["anchors"][0]["lines"], "11");
}

#[test]
fn what_is_typed_while_the_question_is_open_is_submitted_too() {
    let checkout = Checkout::lexical(&[(FILE, BILLING)]);
    let (mut editor, draft, blank) = remembering(&checkout);
    let typed = |text: &str| filled(&blank, text);
    editor.presses.push_back("Submit");
    fs::write(&draft, typed("A trademark.")).unwrap();
    editor.open(&draft, &typed("A trademark."));
    editor.notify("textDocument/didSave", json!({"textDocument": editor.document(&draft)}));
    editor.before_answering(|editor| {
        editor.open(&draft, &typed("A trademark, since May."));
        // Its answer shows that the server has the new text.
        editor.hover(FILE, 0, 0);
    });
    assert_eq!(column(&checkout.ask(&["list", "memories/decisions"]), "abstract"), ["A trademark, since May."]);
}

#[test]
fn an_edit_of_what_has_changed_meanwhile_is_refused_and_kept() {
    let (checkout, record) = shop();
    let (id, revision) = (field(&record, "id"), field(&record, "revision"));
    let mut editor = Editor::start(&checkout);
    let (page, _) = record_page(&mut editor);
    editor.act(&page, 0, "Edit");
    let (draft, text) = editor.shown();
    checkout.ask(&["memory", "edit", id, "Someone else's words.", "--revision", revision]);
    editor.presses.push_back("Submit");
    save(&mut editor, &draft, &text.replace("spring", "autumn"));
    assert!(messages(&mut editor).contains("changed since"));
    assert_eq!(checkout.ask(&["read", id])["text"].as_str().unwrap().trim(), "Someone else's words.");
    assert!(fs::read_to_string(&draft).unwrap().contains("autumn"));
    editor.act(&draft, 0, "Submit");
    assert!(field(&checkout.ask(&["read", id]), "text").contains("autumn") && !draft.exists());
    editor.act(&page, 0, "Edit");
    let (draft, _) = editor.shown();
    editor.act(&draft, 0, "Discard");
    assert!(!draft.exists());

    editor.execute(&json!({"command": "tacit.discard", "arguments": [checkout.root.join(FILE)]}));
    assert_eq!(checkout.read(FILE), BILLING);
}

#[test]
fn forgetting_asks_first_and_leaves_no_page_with_the_text() {
    let (checkout, record) = shop();
    let mut editor = Editor::start(&checkout);
    editor.execute(&json!({"command": "tacit.show"}));
    let (tree, text) = editor.shown();
    let (page, _) = record_page(&mut editor);
    editor.presses.extend(["Cancel", "Forget"]);
    editor.act(&page, 0, "Forget");
    checkout.ask(&["read", field(&record, "id")]);
    editor.act(&tree, line_with(&text, "Invoice amounts"), "Forget");
    checkout.refused("not-found", &["read", field(&record, "id")]);
    assert_eq!(checkout.files_holding("whole cents"), [] as [PathBuf; 0]);
    assert!(tree.exists() && !page.exists());
}

#[test]
fn an_editor_that_can_neither_show_nor_ask_gets_an_edit_and_boxes() {
    let (checkout, record) = shop();
    let mut editor = Editor::with(&checkout, json!({"capabilities": {"workspace": {"applyEdit": true}}}));
    let (page, _) = record_page(&mut editor);
    editor.act(&page, 0, "Forget");
    let edit = editor.heard("workspace/applyEdit").remove(0);
    let (draft, edits) = edit["edit"]["changes"].as_object().unwrap().iter().next().unwrap();
    let (draft, text) = (path(&json!(draft)), field(&edits[0], "newText"));
    save(&mut editor, &draft, text);
    assert!(messages(&mut editor).contains("is not marked"));
    save(&mut editor, &draft, &text.replace("[ ]", "[x]"));
    checkout.refused("not-found", &["read", field(&record, "id")]);
    assert!(editor.heard("window/showMessageRequest").is_empty() && editor.heard("window/showDocument").is_empty());
}

#[test]
fn forgetting_takes_only_the_drafts_that_are_about_that_record() {
    let (checkout, record) = shop();
    let mut editor = Editor::start(&checkout);
    let (page, _) = record_page(&mut editor);
    editor.act(&page, 0, "Edit");
    let (editing, _) = editor.shown();
    editor.open(FILE, BILLING);
    editor.act(FILE, 8, "Tacit: Remember This");
    let (unrelated, _) = editor.shown();
    checkout.ask(&["memory", "forget", field(&record, "id"), "--revision", field(&record, "revision")]);
    assert_eq!((unrelated.exists(), editing.exists()), (true, false));
}
