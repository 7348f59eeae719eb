//! Which project a folder belongs to, and what its checkouts share.

use std::fs;

use crate::harness::{BILLING, Checkout, column, field};

#[test]
fn private_notes_follow_a_project_to_work_trees_and_moves_but_not_to_clones() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["remember", "--scope", "personal", "My own note."]);
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
    let notes =
        |folder: &str| column(&shop.at(shop.scratch(folder)).ask(&["list", "memories/facts"]), "address").join(" ");
    let ours = notes("shop");
    shop.git(&["worktree", "add", "-q", "../side"]);
    assert_eq!(notes("side"), ours);
    shop.git(&["clone", "-q", ".", "../elsewhere/shop"]);
    assert_eq!(notes("elsewhere/shop"), "");
    assert!(field(&shop.at(shop.scratch("elsewhere/shop")).ask(&["status"]), "address").ends_with("/projects/shop-2"));
    fs::rename(&shop.root, shop.scratch("moved")).unwrap();
    assert_eq!(notes("moved"), ours);
}

#[test]
fn a_subfolder_belongs_to_its_project_and_paths_may_start_there() {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    for (n, typed) in ["billing.rs", "src/billing.rs", "../src/billing.rs"].into_iter().enumerate() {
        let kept = shop.ask(&["-C", "src", "remember", "--anchor", typed, &format!("Note {n}.")]);
        assert_eq!(kept["anchors"][0]["path"], "src/billing.rs");
    }
}

#[test]
fn a_plain_folder_is_a_project_and_keeps_its_notes_when_it_gets_git() {
    let shop = Checkout::lexical(&[]);
    let plain = shop.at(shop.scratch("plain"));
    plain.write("deep/er/a.txt", "");
    plain.ask(&["remember", "The team's."]);
    plain.ask(&["-C", "deep/er", "remember", "--scope", "personal", "Mine."]);
    plain.git(&["init", "-q"]);
    assert_eq!(column(&plain.ask(&["list", "memories/facts"]), "id").len(), 2);
}

#[test]
fn the_home_folder_gets_chats_and_shared() {
    let shop = Checkout::lexical(&[]);
    let home = shop.at(shop.scratch("user"));
    home.git(&["init", "-q"]);
    assert!(field(&home.ask(&["remember", "A chat's walrus."]), "address").contains("/default/chats/memories/facts/"));
    assert!(
        field(&home.ask(&["remember", "--scope", "shared", "Everyone's walrus."]), "address")
            .contains("/default/shared/")
    );
    assert!(!home.root.join(".tacit").exists());
    assert_eq!(column(&shop.ask(&["search", "--in", "memories", "walrus"]), "title"), ["Everyone's walrus"]);
}

#[test]
fn listings_page_and_refuse_a_cursor_once_the_folder_changed() {
    let shop = Checkout::lexical(&[]);
    (0..150).for_each(|n| shop.write(&format!(".tacit/memories/facts/{n}.md"), format!("Fact {n}.")));
    let first = shop.ask(&["list", "memories/facts"]);
    let second = shop.ask(&["list", "memories/facts", "--cursor", field(&first, "cursor")]);
    let all: std::collections::HashSet<&str> =
        [column(&first, "id"), column(&second, "id")].concat().into_iter().collect();
    assert_eq!((column(&first, "id").len(), all.len(), second["cursor"].is_null()), (100, 150, true));
    assert_eq!(shop.ask(&["read", "memories"])["count"], 150);
    shop.write(".tacit/memories/facts/0.md", "Changed.");
    shop.refused("conflict", &["list", "memories/facts", "--cursor", field(&first, "cursor")]);
}

#[test]
fn usage_errors_exit_2_and_completions_name_the_commands() {
    let shop = Checkout::lexical(&[]);
    assert_eq!(shop.run(&["remember"], "").status.code(), Some(2));
    shop.refused("usage", &["search", "--limit", "many", "x"]);
    shop.refused("not-found", &["-C", "missing", "status"]);
    assert!(shop.text(&["completions", "zsh"]).contains("remember"));
    shop.settings("name = [");
    assert!(field(&shop.refused("malformed", &["status"]), "message").contains("config.toml"));
}
