//! Which project a folder belongs to, and what its checkouts share.

use std::fs;

use crate::harness::{BILLING, Checkout, column, field};

#[test]
fn private_notes_follow_a_project_to_work_trees_and_moves_but_not_to_its_own_clones() {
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

/// Gives a project a private note, and turns its sync off.
fn make_private(at: &Checkout) {
    at.ask(&["remember", "--scope", "personal", "My own note."]);
    at.ask(&["sync", "off"]);
}

/// How many notes a folder finds, and its mode.
fn finds(at: &Checkout) -> String {
    format!("{} {}", column(&at.ask(&["list", "memories/facts"]), "id").len(), field(&at.ask(&["sync"]), "mode"))
}

#[test]
fn a_clone_of_the_same_remote_finds_the_private_data() {
    let shop = Checkout::lexical(&[]);
    make_private(&shop);
    shop.git(&["remote", "add", "origin", "https://ana:hunter2024@example.com/Acme/shop"]);
    shop.ask(&["status"]);
    let clone = |name: &str, remote: &str| {
        shop.git(&["clone", "-q", ".", &format!("../{name}")]);
        let clone = shop.at(shop.scratch(name));
        clone.git(&["remote", "set-url", "origin", remote]);
        clone
    };
    assert_eq!(finds(&clone("again", "git@example.com:acme/shop.git")), "1 off");
    assert_eq!(finds(&clone("aliased", "work:acme/shop")), "1 off");
    assert_eq!(finds(&clone("fork", "git@example.com:bo/shop.git")), "0 full");
    assert_eq!(shop.files_holding("hunter2024"), [shop.root.join(".git/config")]);

    shop.at(shop.scratch("again")).ask(&["remember", "The quagga is not committed."]);
    shop.ask(&["export", "../out"]);
    assert!(shop.files_holding("quagga").iter().any(|file| file.starts_with(shop.scratch("out"))));
}

#[test]
fn only_the_same_history_or_folder_gets_the_data_at_an_old_path() {
    let shop = Checkout::lexical(&[]);
    make_private(&shop);
    let machine = shop.at(shop.scratch(""));
    machine.git(&["clone", "-q", "--bare", "shop", "kept.git"]);
    let clone = |from: &str| {
        fs::remove_dir_all(&shop.root).unwrap();
        machine.git(&["clone", "-q", from, "shop"]);
        finds(&shop)
    };
    machine.sibling("unrelated", &[]);
    assert_eq!(clone("unrelated"), "0 full");
    assert_eq!(clone("kept.git"), "1 off");
    fs::remove_dir_all(shop.root.join(".git")).unwrap();
    assert_eq!(finds(&shop), "1 off");

    // A new history in the old folder may or may not be the old project.
    shop.git(&["init", "-q"]);
    shop.commit("Start afresh");
    assert_eq!(finds(&shop), "0 off");
    let status = shop.ask(&["status"]);
    let command: Vec<&str> = field(&status, "notice").split('`').nth(1).unwrap().split(' ').skip(1).collect();
    shop.ask(&command);
    assert_eq!(finds(&shop), "1 off");
}

#[test]
fn a_plain_folder_takes_its_data_along_and_leaves_none_to_the_next() {
    let machine = Checkout::lexical(&[]);
    let (plain, moved) = (machine.at(machine.scratch("plain")), machine.at(machine.scratch("moved")));
    plain.write("a.txt", "");
    make_private(&plain);
    fs::rename(&plain.root, &moved.root).unwrap();
    plain.write("b.txt", "");
    assert_eq!(column(&plain.ask(&["list", "memories/facts"]), "id").len(), 0);
    assert_eq!(finds(&moved), "1 off");
    assert!(plain.ask(&["status"])["notice"].is_null());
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
