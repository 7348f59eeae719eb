//! What a server does after a change, and what it spares itself.

use serde_json::{Value, json};

use crate::{
    editors::lsp::{FILE, decide},
    harness::{BILLING, Checkout, column},
    lsp_client::Editor,
};

/// The rules that the editor was last told a file breaks, if it was told anything since this was last asked.
pub fn broken_rules(editor: &mut Editor, path: &str) -> Option<Vec<String>> {
    let uri = editor.document(path)["uri"].take();
    let last = editor.heard("textDocument/publishDiagnostics").into_iter().rfind(|it| it["uri"] == uri)?;
    let rule = |found: &Value| found["code"].as_str().unwrap().to_owned();
    Some(last["diagnostics"].as_array().unwrap().iter().map(rule).collect())
}

fn shop() -> Checkout {
    Checkout::lexical(&[
        (FILE, BILLING),
        ("src/queue.rs", "pub fn drain_queue() {}\n"),
        ("src/plain.rs", "fn plain() {}\n"),
        ("src/spare.rs", "fn spare() {}\n"),
        ("AGENTS.md", "Call `drain_queue()` first. Spares are in `src/spare.rs`.\n"),
    ])
}

#[test]
fn a_save_that_breaks_or_mends_a_closed_file_is_reported_by_every_server() {
    let shop = shop();
    let record = decide(&shop, "Totals are summed.");
    let mut editors = [Editor::start(&shop), Editor::start(&shop)];
    let cases = [
        ("src/queue.rs", Some("fn other(a: u8) -> u8 { a }\n"), "AGENTS.md", "missing-symbol"),
        ("src/spare.rs", None, "AGENTS.md", "missing-path"),
        (FILE, Some("fn none() {}\n"), record["path"].as_str().unwrap(), "anchor-gone"),
    ];
    for (path, text, subject, rule) in cases {
        let whole = shop.read(path);
        for (text, rules) in [(text, vec![rule.to_owned()]), (Some(&whole), vec![])] {
            match text {
                Some(text) => shop.write(path, text),
                None => std::fs::remove_file(shop.root.join(path)).unwrap(),
            }
            for editor in &mut editors {
                editor.idle();
                assert_eq!(broken_rules(editor, subject).as_ref(), Some(&rules), "{path}");
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn a_plain_save_and_a_prompt_start_no_check_of_the_whole_project() {
    let (shop, path) = (shop(), std::env::var("PATH").unwrap());
    let wrap = r#"mkdir ../bin; printf '#!/bin/sh\necho "$*" >> ../git.log\nexec "%s" "$@"\n' "$(command -v git)" > ../bin/git; chmod +x ../bin/git"#;
    assert!(shop.program("sh").args(["-c", wrap]).status().unwrap().success());
    let watched = shop.with("PATH", &format!("{}:{path}", shop.scratch("bin").display()));
    // A chat's first prompt makes the folders for its records.
    shop.prompt_hook("chat", "where are the spares?");
    let mut editor = Editor::start(&watched);
    let checks = || shop.read("../git.log").matches("--others").count();
    let before = checks();
    editor.notices(|| shop.write("src/plain.rs", "fn plain_again() {}\n"));
    editor.notices(|| shop.prompt_hook("chat", "what drains the queue?"));
    assert_eq!(checks(), before);
    editor.notices(|| shop.write("src/queue.rs", "pub fn drain_queue() { todo!() }\n"));
    assert!(checks() > before);
}

#[cfg(target_os = "linux")]
#[test]
fn every_server_finds_a_save_at_once_and_without_a_walk() {
    let shop = shop();
    // No watcher of the checkout hears of a write through this link, so only a walk finds it.
    std::fs::hard_link(shop.root.join("src/spare.rs"), shop.scratch("link")).unwrap();
    let mut editors = [Editor::start(&shop), Editor::start(&shop)];
    for (editor, name) in editors.iter_mut().zip(["first", "second"]) {
        let mut finds = |word: &str| {
            let found = editor.ask("tacit/search", json!({"query": word, "in": "code"}));
            column(&found, "title").contains(&word)
        };
        // A busy machine may make a watcher late for some questions, which then walk.
        let spared = (0..10).filter(|round| {
            let (saved, unheard) = (format!("saved{name}{round}"), format!("unheard{name}{round}"));
            shop.write("../link", format!("fn {unheard}() {{}}\n"));
            shop.write("src/plain.rs", format!("fn {saved}() {{}}\n"));
            assert!(finds(&saved), "{saved}");
            !finds(&unheard)
        });
        assert!(spared.count() > 0, "the {name} server always walks");
    }
}
