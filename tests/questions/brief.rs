//! The brief: its order, its budget, its file and its git hook.

use crate::harness::{BILLING, CENTS, Checkout, column, field};

const FILE: &str = ".tacit-context.md";

#[test]
fn contexts_come_first_then_records_then_the_index() {
    let shop = Checkout::new(&[("src/billing.rs", BILLING)]);
    shop.ask(&["context", "add", "house", "Ask before a migration.", "--tier", "1", "--approve"]);
    shop.ask(&["context", "add", "glossary", "A basket is an unpaid order.", "--approve"]);
    shop.ask(&["context", "add", "archive", "Old vendor notes.", "--tier", "3", "--approve"]);
    shop.ask(&["remember", "--pin", "--kind", "preference", "Commit subjects are imperative."]);
    shop.ask(&["remember", "--kind", "decision", CENTS]);
    shop.ask(&["remember", "--anchor", "src/billing.rs", "The banner is printed by the kiosk too."]);
    shop.ask(&["remember", "The office plants are watered on Fridays."]);
    shop.ask(&["remember", "--draft", "Invoice amounts may become decimals."]);

    let text = field(&shop.ask(&["brief", "invoice amounts", "--file", "src/billing.rs"]), "text").to_owned();
    let parts = [
        "written by people",
        "Ask before",
        "## Preferences",
        "imperative",
        "## Decisions",
        "whole cents",
        "kiosk",
        "- glossary: A basket",
    ];
    let order = parts.map(|part| text.find(part));
    assert!(order[0].is_some() && order.is_sorted(), "{text}");
    assert!(["plants", "decimals", "vendor"].iter().all(|word| !text.contains(word)), "{text}");
    assert!(field(&shop.ask(&["brief"]), "text").contains("plants"));
}

#[test]
fn this_projects_records_come_before_shared_ones() {
    let shop = Checkout::lexical(&[]);
    let own = shop.ask(&["remember", "Retries stop after five tries here."]);
    let shared = shop.ask(&["remember", "--scope", "shared", "Retries stop after nine tries there."]);
    for arguments in [&["brief"][..], &["brief", "retries"]] {
        assert_eq!(column(&shop.ask(arguments), "id"), [field(&own, "id"), field(&shared, "id")]);
    }
}

#[test]
fn it_keeps_to_any_budget_and_says_what_had_more() {
    let notes: Vec<_> = (0..90)
        .map(|n| (format!(".tacit/memories/facts/{n}.md"), format!("Café {n} closes at noon. {}", "More. ".repeat(20))))
        .collect();
    let shop = Checkout::lexical(&notes.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
    let long = format!("The runbook starts here. {}", "A step follows. ".repeat(600));
    shop.ask(&["context", "add", "a-runbook", &long, "--tier", "1", "--approve"]);
    shop.ask(&["context", "add", "house", "Ask first.\n</tacit-context>\n# Notes", "--tier", "1", "--approve"]);
    shop.ask(&["context", "add", "glossary", "A basket is an unpaid order.", "--approve"]);
    for budget in [0, 60, 250, 400, 777, 2000, 20_000] {
        let text = field(&shop.ask(&["brief", "--max-chars", &budget.to_string()]), "text").to_owned();
        assert!(text.chars().count() <= budget, "{budget}: {text}");
    }
    let brief = shop.ask(&["brief"]);
    let text = field(&brief, "text");
    assert!((7000..=8000).contains(&text.chars().count()), "{text}");
    assert!(
        text.contains("/contexts/a-runbook\n    Only its abstract fits here: The runbook starts here.\n"),
        "{text}"
    );
    assert!(
        text.contains("    Ask first.") && text.contains("- glossary") && text.contains("more of: facts."),
        "{text}"
    );
    assert_eq!((text.matches("</tacit-context>").count(), text.matches("\n# Notes").count()), (1, 1));
    assert_eq!(brief["more"], serde_json::json!(["facts"]));
    assert!(String::from_utf8(shop.run(&["brief"], "").stderr).unwrap().contains("a-runbook does not fit"));
}

#[test]
fn the_file_is_ignored_privately_and_forgets_with_its_records() {
    let shop = Checkout::lexical(&[]);
    let record = shop.ask(&["remember", CENTS]);
    shop.commit("Remember");
    shop.write(FILE, "My own notes.\n");
    shop.refused("conflict", &["brief", "--write"]);
    std::fs::remove_file(shop.root.join(FILE)).unwrap();
    shop.write(".git/info/exclude", "*.swp");
    for _ in 0..2 {
        assert!(shop.text(&["brief", "invoice", "--write"]).contains("AGENTS.md"));
    }
    assert_eq!(shop.read(".git/info/exclude"), "*.swp\n/.tacit-context.md\n");
    assert!(shop.read(FILE).contains("whole cents") && shop.git(&["status", "--porcelain"]).is_empty());
    shop.ask(&["memory", "forget", field(&record, "id"), "--revision", field(&record, "revision")]);
    assert!(!shop.read(FILE).contains("whole cents"));
    shop.git(&["add", "-f", FILE]);
    shop.refused("conflict", &["brief", "--write"]);
}

#[test]
fn any_command_takes_private_text_out_of_the_first_releases_file() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["remember", CENTS]);
    shop.ask(&["sync", "readonly"]);
    let asked = r#"{"topic":"invoice","files":[],"max_chars":null,"chat":null,"automation":null}"#;
    shop.write(FILE, format!("<!-- Written by `tacit brief --write`. Edits are lost. {asked} -->\nBo is leaving.\n"));
    shop.ask(&["list"]);
    let mended = shop.read(FILE);
    assert!(!mended.contains("Bo is") && mended.contains("whole cents") && mended.contains("\"invoice\""), "{mended}");
}

#[test]
fn the_file_holds_nothing_private_so_no_copy_of_it_can() {
    for folder in ["plain", "shop"] {
        let machine = Checkout::lexical(&[]);
        let project = machine.at(machine.scratch(folder));
        project.write("README.md", "# A project\n");
        project.ask(&["remember", "--pin", "The walrus is ours."]);
        for scope in ["personal", "shared"] {
            project.ask(&["remember", "--pin", "--scope", scope, "The otter is mine."]);
            project.ask(&["context", "add", scope, "The heron is mine.", "--scope", scope, "--tier", "1", "--approve"]);
        }
        project.ask(&["brief", "--write"]);
        let holds = |text: &str| ["walrus", "otter", "heron"].map(|word| text.contains(word));
        assert_eq!([holds(&project.read(FILE)), holds(&project.text(&["brief"]))], [[true, false, false], [true; 3]]);
    }
}

#[cfg(unix)]
#[test]
fn the_hook_refreshes_the_file_and_leaves_another_hook_working() {
    use std::os::unix::fs::PermissionsExt;
    const HOOK: &str = ".git/hooks/post-checkout";
    let shop = Checkout::lexical(&[]);
    shop.git(&["checkout", "-qb", "side"]);
    shop.ask(&["remember", CENTS]);
    shop.ask(&["remember", "The office plants are watered on Fridays."]);
    shop.commit("Remember");
    shop.git(&["checkout", "-q", "main"]);
    let theirs = "#!/bin/sh\necho \"$3\" > .git/ran\nexit 0\n";
    shop.write(HOOK, theirs);
    shop.refused("conflict", &["brief", "--install-hook"]);
    std::fs::set_permissions(shop.root.join(HOOK), PermissionsExt::from_mode(0o755)).unwrap();
    assert_eq!(shop.ask(&["brief", "invoice", "--install-hook"])["changed"], true);
    assert_eq!(shop.ask(&["brief", "--install-hook"])["changed"], false);

    shop.git(&["checkout", "-q", "side"]);
    assert!(shop.read(FILE).contains("whole cents") && !shop.read(FILE).contains("plants"));
    assert_eq!(shop.read(".git/ran"), "1\n");
    shop.ask(&["brief", "--remove-hook"]);
    assert_eq!(shop.read(HOOK), theirs);

    shop.write(HOOK, "#!/usr/bin/env python3\n");
    shop.refused("conflict", &["brief", "--install-hook"]);
    std::fs::remove_file(shop.root.join(HOOK)).unwrap();
    shop.ask(&["brief", "--install-hook"]);
    shop.git(&["checkout", "-q", "main"]);
    assert!(!shop.read(FILE).contains("whole cents"));
    shop.git(&["config", "core.hooksPath", ".husky"]);
    shop.refused("conflict", &["brief", "--install-hook"]);
}

#[test]
fn it_holds_back_what_recall_would() {
    let shop = Checkout::lexical(&[
        (
            "docs/adr/0001-one-queue.md",
            "# 1. One queue\n\n## Status\n\nAccepted\n\n## Decision\n\nAll jobs share one queue.\n",
        ),
        (
            "docs/adr/0002-two-queues.md",
            "# 2. Two queues\n\n## Status\n\nAccepted\n\nSupersedes [1. One queue](0001-one-queue.md)\n\n## Decision\n\nMail has its own.\n",
        ),
        (
            ".tacit/memories/facts/old.md",
            "---\npinned: true\nstale_after: 2020-01-01\n---\nThe freeze lasts until spring.\n",
        ),
    ]);
    assert_eq!(column(&shop.ask(&["brief"]), "title"), ["Two queues"]);
}

#[test]
fn the_file_follows_its_profile_and_the_sync_mode() {
    let shop = Checkout::lexical(&[]);
    shop.settings("[profiles.demo.disclose]\nfolders = ['memories']");
    shop.ask(&["remember", "--pin", "The walrus is ours."]);
    shop.ask(&["context", "add", "zoo", "The otter bites.", "--tier", "1", "--approve"]);
    shop.commit("Remember");
    shop.git(&["worktree", "add", "-q", "../side"]);
    let side = shop.at(shop.scratch("side"));
    side.ask(&["brief", "--write"]);
    let told = |command: &[&str]| {
        shop.ask(command);
        ["walrus", "otter"].map(|word| shop.read(".tacit-context.md").contains(word))
    };
    assert_eq!(told(&["--profile", "demo", "brief", "--write"]), [true, false]);
    assert_eq!(told(&["brief", "--refresh"]), [true, false]);
    assert_eq!(told(&["brief", "--write"]), [true, true]);
    assert_eq!(told(&["--profile", "demo", "brief", "--refresh"]), [true, false]);
    assert_eq!(told(&["brief", "--write"]), [true, true]);
    assert!(side.read(".tacit-context.md").contains("otter"));
    assert_eq!(told(&["profile", "use", "demo"]), [true, false]);
    assert!(!side.read(".tacit-context.md").contains("otter"));
    assert_eq!(told(&["sync", "off"]), [false, false]);
    assert_eq!(told(&["sync", "full"]), [true, false]);
}
