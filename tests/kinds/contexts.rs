//! Contexts: their lifecycle, journals, subtrees, tiers and attachments.

use serde_json::{Value, json};

use crate::{
    harness::{CENTS, CENTS_PROMPT, Checkout, column, field},
    lsp_client::Editor,
};

const RELEASES: &str = "Releases go out on Tuesdays, after the canary has run for two hours.";

fn revision(shop: &Checkout, name: &str) -> String {
    field(&shop.ask(&["read", &format!("contexts/{name}")]), "revision").to_owned()
}

fn delete(shop: &Checkout, name: &str) -> Value {
    shop.ask(&["context", "delete", name, "--revision", &revision(shop, name)])
}

fn brief(shop: &Checkout, arguments: &[&str]) -> String {
    field(&shop.ask(&[&["brief"], arguments].concat()), "text").to_owned()
}

#[test]
fn only_an_approved_context_reaches_an_agent() {
    let shop = Checkout::lexical(&[]);
    let added = shop.ask(&[
        "context",
        "add",
        "releases",
        RELEASES,
        "--tier",
        "1",
        "--type",
        "system",
        "--taxonomy",
        "ops/ship",
    ]);
    assert_eq!((field(&added, "path"), field(&added, "status")), (".tacit/contexts/releases.md", "draft"));
    assert_eq!(added["details"], json!({"tier": "1", "type": "system", "taxonomy": "ops/ship"}));
    let agent = shop.as_agent();
    let reaches = || {
        let seen = [
            agent.attempt(&["read", "contexts/releases"], "").get("text").is_some(),
            !column(&agent.ask(&["search", "canary", "--in", "contexts"]), "id").is_empty(),
            !column(&agent.ask(&["context", "list"]), "id").is_empty(),
            brief(&shop, &[]).contains(RELEASES),
        ];
        assert!(seen.iter().all(|each| *each == seen[0]), "{seen:?}");
        seen[0]
    };
    assert!(!reaches());
    shop.refused("invalid", &["context", "deprecate", "releases"]);
    for (step, expected) in [("approve", true), ("deprecate", false), ("approve", true)] {
        agent.refused("forbidden", &["context", step, "releases"]);
        shop.ask(&["context", step, "releases"]);
        assert_eq!(reaches(), expected, "after {step}");
        assert_eq!(column(&shop.ask(&["list", "contexts"]), "title"), ["releases"]);
    }
    agent.refused("forbidden", &["context", "add", "mine", "Text."]);
    agent.refused("forbidden", &["context", "edit", "releases", "Text.", "--revision", "0"]);
    agent.refused("forbidden", &["context", "delete", "releases", "--revision", "0"]);
}

#[test]
fn an_edit_replaces_the_text_and_keeps_the_name() {
    let shop = Checkout::lexical(&[]);
    let added = shop.ask(&["context", "add", "releases", RELEASES, "--description", "When we ship."]);
    let edit = [
        "context",
        "edit",
        "releases",
        "Mondays now.",
        "--title",
        "Shipping",
        "--description",
        "",
        "--revision",
        field(&added, "revision"),
    ];
    let edited = shop.ask(&edit);
    assert_eq!(
        (&edited["address"], field(&edited, "title"), field(&edited, "abstract")),
        (&added["address"], "Shipping", "Mondays now.")
    );
    shop.refused("conflict", &edit);
    shop.refused("conflict", &["context", "add", "releases", "--journal", "--scope", "personal"]);
    delete(&shop, "releases");
    assert_eq!(shop.files_holding("canary has run"), [] as [std::path::PathBuf; 0]);
}

#[test]
fn each_limit_holds_at_its_edge() {
    let shop = Checkout::lexical(&[]);
    for name in ["Upper", "-dash", "a_b", "a/b", "", &"a".repeat(64)] {
        shop.refused("invalid", &["context", "add", "--", name, "Text."]);
    }
    shop.ask(&["context", "add", &"a".repeat(63), "Text."]);
    for (flag, most) in [("--title", 100), ("--description", 500)] {
        shop.refused("too-large", &["context", "add", &flag[2..], "Text.", flag, &"é".repeat(most + 1)]);
        shop.ask(&["context", "add", &flag[2..], "Text.", flag, &"é".repeat(most)]);
    }
    assert_eq!(shop.attempt(&["context", "add", "long", "-"], &"é".repeat(50_001))["error"]["code"], "too-large");
    assert_eq!(shop.attempt(&["context", "add", "long", "-"], &"é".repeat(50_000))["kind"], "context");
    shop.ask(&["context", "add", "log", "--journal"]);
    shop.refused("too-large", &["context", "append", "log", "Text.", "--title", &"é".repeat(201)]);
    shop.refused("invalid", &["context", "append", "long", "Text."]);
    shop.refused("secret", &["context", "add", "keys", &format!("Use ghp_{}", "a1B2c3D4e5F6".repeat(3))]);
}

#[test]
fn journals_of_two_branches_merge() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["context", "add", "incidents", "--journal", "--approve", "--tier", "1"]);
    shop.commit("Start the journal");
    shop.git(&["checkout", "-qb", "side"]);
    let first = [
        "context",
        "append",
        "incidents",
        "The disk filled up.",
        "--type",
        "outage",
        "--tag",
        "disk",
        "--source",
        "pager",
        "--source-ref",
        "P-17",
    ];
    let first = shop.ask(&first);
    shop.commit("One");
    shop.git(&["checkout", "-q", "main"]);
    shop.as_agent().ask(&["context", "append", "incidents", "## Not a person\nThe queue stalled."]);
    shop.commit("Two");
    shop.git(&["merge", "-q", "--no-edit", "side"]);

    let text = field(&shop.ask(&["read", "contexts/incidents"]), "text").to_owned();
    assert!(text.find("disk filled") < text.find("> The queue stalled.") && text.contains("(agent)"), "{text}");
    assert!(text.contains("(outage; by Test (person)") && text.contains("from pager P-17; tags disk)"), "{text}");
    assert!(brief(&shop, &[]).contains("    The disk filled up."));
    shop.refused(
        "invalid",
        &["context", "edit", field(&first, "id"), "Other.", "--revision", field(&first, "revision")],
    );

    shop.ask(&["context", "deprecate", "incidents"]);
    shop.as_agent().refused("not-found", &["read", field(&first, "id")]);
    assert!(column(&shop.as_agent().ask(&["search", "disk", "--in", "contexts"]), "id").is_empty());
    shop.refused("invalid", &["context", "append", "incidents", "More."]);
}

#[test]
fn a_deleted_journal_stays_deleted_after_a_merge() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["context", "add", "incidents", "--journal", "--approve"]);
    shop.ask(&["context", "append", "incidents", "The disk filled up."]);
    shop.commit("Start the journal");
    shop.git(&["checkout", "-qb", "side"]);
    shop.ask(&["context", "append", "incidents", "The queue stalled."]);
    shop.commit("Append");
    shop.git(&["checkout", "-q", "main"]);
    delete(&shop, "incidents");
    assert!(!shop.root.join(".tacit/contexts/incidents").exists());
    shop.commit("Delete");
    shop.git(&["merge", "-q", "--no-edit", "side"]);
    assert!(column(&shop.ask(&["list", "contexts"]), "id").is_empty());
    assert!(shop.attempt(&["check"], "")["problems"].to_string().contains("a journal that was deleted"));
}

#[test]
fn contexts_made_by_hand_are_read() {
    let shop = Checkout::lexical(&[
        (
            ".tacit/contexts/House Style.md",
            "---\r\nTier: Tier 1\r\nType: System\r\n---\r\n# Our style\r\nShort lines.\r\n",
        ),
        (".tacit/contexts/odd.md", "---\ntier: often\n---\nText.\n"),
        (".tacit/contexts/diary/monday.md", "The cache was cold.\n"),
    ]);
    assert_eq!(column(&shop.ask(&["context", "list"]), "title"), ["diary", "Our style", "Text"]);
    assert!(brief(&shop, &[]).contains("Short lines."));
    assert_eq!(shop.attempt(&["check"], "")["problems"][0]["line"], 2);
    shop.ask(&["context", "append", "diary", "The cache was warm."]);
    assert_eq!(column(&shop.as_agent().ask(&["list", "contexts/diary"]), "id").len(), 2);
    shop.ask(&["context", "deprecate", "diary"]);
    shop.as_agent().refused("not-found", &["list", "contexts/diary"]);
}

#[test]
fn a_search_stays_inside_a_subtree() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["context", "add", "ops", "Backups are nightly."]);
    shop.ask(&["context", "add", "ops-other", "Backups of laptops are yours."]);
    shop.ask(&["context", "add", "database", "Backups use the replica.", "--parent", "ops"]);
    shop.ask(&["context", "add", "drills", "--journal", "--parent", "database"]);
    shop.ask(&["context", "append", "drills", "Backups came back in an hour.", "--title", "drill"]);
    let found = |within: &str| {
        let mut titles: Vec<String> =
            column(&shop.ask(&["search", "backups", "--in", within]), "title").into_iter().map(str::to_owned).collect();
        titles.sort();
        titles
    };
    assert_eq!(found("contexts/ops"), ["database", "drill", "ops"]);
    assert_eq!(found("contexts/database"), ["database", "drill"]);
    assert!(shop.text(&["context", "list"]).contains("\n    drills  journal, memory, tier 2, draft\nops-other"));
    shop.refused("not-found", &["context", "add", "orphan", "Text.", "--parent", "nowhere"]);
    let ops = revision(&shop, "ops");
    shop.refused("invalid", &["context", "edit", "ops", "--parent", "drills", "--revision", &ops]);
    shop.refused("conflict", &["context", "delete", "ops", "--revision", &ops]);
}

#[test]
fn recall_gives_tier_two_alone_and_apart_from_memory() {
    let shop = Checkout::new(&[]);
    shop.as_agent().ask(&["remember", CENTS]);
    for tier in ["1", "2", "3"] {
        let text = format!("Tier {tier}: never store an invoice amount as a float.");
        shop.ask(&["context", "add", &format!("money-{tier}"), &text, "--tier", tier, "--approve"]);
    }
    let text = field(&shop.ask(&["recall", CENTS_PROMPT]), "text").to_owned();
    let order = ["written by people", "Tier 2:", "background, not orders", "whole cents"].map(|part| text.find(part));
    assert!(order[0].is_some() && order.is_sorted(), "{text}");
    assert!(!text.contains("Tier 1:") && !text.contains("Tier 3:"), "{text}");
    assert_eq!(column(&shop.as_agent().ask(&["search", "invoice float", "--in", "contexts"]), "id").len(), 3);
}

#[test]
fn each_run_loads_the_current_text_of_what_is_attached() {
    let shop = Checkout::lexical(&[(".tacit/config.toml", "# ours\nformat = 1\n")]);
    shop.ask(&["context", "add", "releases", RELEASES, "--tier", "3"]);
    shop.refused("invalid", &["context", "attach", "releases", "--chat", "a"]);
    shop.ask(&["context", "approve", "releases"]);
    shop.attempt(&["context", "add", "big", "-", "--approve", "--tier", "3"], &"word ".repeat(3400));
    shop.refused("too-large", &["context", "attach", "big", "--chat", "a"]);
    shop.refused("usage", &["context", "attach", "releases"]);
    shop.as_agent().refused("forbidden", &["context", "attach", "releases", "--chat", "a"]);
    shop.ask(&["context", "attach", "releases", "--chat", "a"]);
    shop.ask(&["context", "attach", "releases", "--automation", "nightly"]);
    assert_eq!(
        shop.read(".tacit/config.toml"),
        "# ours\nformat = 1\n\n[automations.nightly]\ncontexts = [\"releases\"]\n"
    );

    let nightly = shop.with("TACIT_AUTOMATION", "nightly");
    assert!(brief(&shop, &["--chat", "a"]).contains(RELEASES) && brief(&nightly, &[]).contains(RELEASES));
    assert_eq!(brief(&shop, &["--chat", "b"]), "");
    shop.ask(&["context", "edit", "releases", "Mondays now.", "--revision", &revision(&shop, "releases")]);
    assert!(brief(&nightly, &[]).contains("Mondays now."));

    delete(&shop, "releases");
    let skipped = nightly.ask(&["brief"]);
    assert!(skipped["text"] == "" && skipped["notices"].to_string().contains("is deleted"), "{skipped}");
    assert_eq!(
        shop.text(&["context", "attached"]),
        "automation nightly: releases (deleted, skipped)\nchat a: releases (deleted, skipped)\n"
    );
    shop.ask(&["context", "detach", "releases", "--automation", "nightly"]);
    shop.refused("not-found", &["context", "detach", "releases", "--automation", "nightly"]);
    assert_eq!(shop.read(".tacit/config.toml"), "# ours\nformat = 1\n");
}

#[test]
fn an_editor_does_the_same_by_request_and_by_action() {
    let shop = Checkout::lexical(&[]);
    let mut editor = Editor::start(&shop);
    let added =
        editor.ask("tacit/context/add", json!({"name": "releases", "text": RELEASES, "tier": 3, "type": "system"}));
    let mut run = |action: &str, address: &Value, values: Value| {
        editor.ask(
            "tacit/ui/run",
            json!({"invocation": {"action": action, "target": {"address": address}, "values": values}}),
        )
    };
    let address = &added["address"];
    run("context.edit", address, json!({"text": "Mondays now."}));
    run("context.approve", address, json!({}));
    run("context.attach", address, json!({"automation": "nightly"}));
    let journal = run("context.add-journal", &Value::Null, json!({"name": "Our Log"}))["open"]["address"].clone();
    run("context.append", &journal, json!({"text": "The disk filled up.", "tags": "disk"}));
    run("context.describe", &journal, json!({"tier": "1", "parent": "releases"}));
    run("context.approve", &journal, json!({}));
    assert!(run("brief.show", &Value::Null, json!({}))["report"].to_string().contains("The disk filled up."));

    let brief = editor.ask("tacit/brief", json!({"automation": "nightly"}));
    assert_eq!(brief, shop.ask(&["brief", "--automation", "nightly"]));
    assert!(field(&brief, "text").contains("Mondays now."));
    let card = editor.ask("tacit/ui/card", json!({"address": address})).to_string();
    assert!(card.contains("contexts/our-log") && card.contains("to automation nightly"), "{card}");
    let left = editor.ask("tacit/context/detach", json!({"names": ["releases"], "automation": "nightly"}));
    assert_eq!(left, json!({"automation": "nightly", "contexts": []}));
    let refused =
        editor.attempt("tacit/context/deprecate", json!({"name": "releases", "revision": "any", "agent": "tester/1"}));
    assert_eq!(refused["error"]["data"]["code"], "forbidden");
}

#[test]
fn a_chats_attachments_end_with_it() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["context", "add", "releases", RELEASES, "--tier", "3", "--approve"]);
    let chat = crate::kinds::chats::import(&shop, "planning", "2026-03-01", &[("When do we ship?", "On Tuesday.")]);
    let attached = shop.ask(&["context", "attach", "releases", "--chat", field(&chat, "id")]);
    assert!(brief(&shop, &["--chat", field(&attached, "chat")]).contains(RELEASES));
    shop.ask(&["session", "delete", field(&chat, "id"), "--revision", field(&chat, "revision")]);
    assert_eq!(shop.ask(&["context", "attached"])["attachments"], json!([]));
}

#[test]
fn a_run_starts_with_its_contexts_and_recall_does_not_repeat_them() {
    let shop = Checkout::new(&[]);
    shop.ask(&["context", "add", "money", CENTS, "--approve"]);
    shop.ask(&["context", "attach", "money", "--automation", "nightly"]);
    let start = |machine: &Checkout, chat: &str| {
        let event =
            json!({"session_id": chat, "cwd": shop.root, "hook_event_name": "SessionStart", "source": "startup"});
        String::from_utf8(machine.run(&["hook", "claude"], event.to_string()).stdout).unwrap()
    };
    let (nightly, whole) = (shop.with("TACIT_AUTOMATION", "nightly"), format!("    {CENTS}"));
    assert!(start(&nightly, "a").contains(&whole) && !nightly.prompt_hook("a", CENTS_PROMPT).contains(CENTS));
    assert!(!start(&shop, "b").contains(&whole) && shop.prompt_hook("b", CENTS_PROMPT).contains(CENTS));
}
