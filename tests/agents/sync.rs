//! Sync modes, and a folder above several repositories.

use serde_json::json;

use crate::{
    agents::hooks::{Chat, REMINDER, Said, saved_turns, shop},
    harness::{BILLING, CENTS, CENTS_PROMPT, Checkout, field},
    lsp_client::Editor,
};

const NOTE: &str = "Releases go out on Tuesdays.";

#[test]
fn read_only_binds_agents_but_for_a_private_scope() {
    let shop = shop();
    let kept = &shop.as_agent().ask(&["remember", "The mailer is slow."]);
    shop.commit("Keep the notes");
    let (agent, id, revision) = (shop.as_agent(), field(kept, "id"), field(kept, "revision"));
    assert_eq!(shop.ask(&["sync"])["mode"], "full");
    assert_eq!(shop.ask(&["sync", "read-only"]), json!({"mode": "readonly", "records": 2}));
    agent.refused("forbidden", &["sync", "full"]);
    for scope in ["main", "personal", "shared"] {
        agent.refused("read-only", &["remember", "--scope", scope, NOTE]);
    }
    agent.refused("read-only", &["memory", "forget", id, "--revision", revision]);
    for change in [&["import", "README.md"][..], &["memory", "merge"], &["brief", "--write"]] {
        agent.refused("read-only", change);
    }
    agent.ask(&["remember", "--scope", "scratch", NOTE]);
    assert_eq!(shop.git(&["status", "--porcelain"]), "");

    let chat = Chat::with_claude(&shop, "a");
    let opening = chat.start("startup");
    assert!(opening.line == "tacit: read-only" && !opening.text.contains(REMINDER), "{opening:?}");
    assert!(chat.prompt(CENTS_PROMPT).line.starts_with("tacit: 1 recalled (read-only)"));
    shop.ask(&["remember", NOTE]);
    assert_eq!(shop.sibling("other", &[]).ask(&["sync"])["mode"], "full");
}

#[test]
fn off_recalls_nothing_keeps_nothing_and_says_so() {
    let shop = shop();
    shop.as_agent().ask(&["remember", NOTE]);
    assert_eq!(shop.ask(&["sync", "off"]), json!({"mode": "off", "saved": 1}));
    let chat = Chat::with_claude(&shop, "a");
    assert_eq!(chat.start("startup").text, "");
    let prompt = format!("{CENTS_PROMPT} xylophone");
    assert_eq!([chat.prompt(&prompt), chat.read("src/billing.rs"), chat.stop()], <[Said; 3]>::default());
    assert!(shop.files_holding("xylophone").is_empty());
    assert!(field(&shop.as_agent().refused("unavailable", &["search", "cents"]), "message").contains("off"));
    shop.as_agent().refused("unavailable", &["remember", "--scope", "scratch", NOTE]);
    assert_eq!(shop.ask(&["recall", CENTS_PROMPT])["text"], "");
    assert_ne!(shop.ask(&["search", "cents"])["items"], json!([]));
}

#[test]
fn what_was_said_while_off_is_not_saved_later() {
    let shop = Checkout::lexical(&[]);
    let (chat, log) = (Chat::with_claude(&shop, "a"), shop.scratch("user/log.jsonl"));
    let mut lines = String::new();
    for (mode, prompt) in [("full", "First"), ("off", "Private"), ("readonly", "Third")] {
        shop.ask(&["sync", mode]);
        chat.prompt(prompt);
        lines += &format!("{}\n", json!({"type": "user", "message": {"content": prompt}}));
        std::fs::write(&log, &lines).unwrap();
        chat.send("Stop", json!({"transcript_path": log, "last_assistant_message": "Done."}));
    }
    assert_eq!(saved_turns(&shop), ["First", "Done.", "Third", "Done."]);
}

#[test]
fn an_editor_shows_and_sets_the_mode() {
    let shop = Checkout::lexical(&[]);
    let mut editor = Editor::start(&shop);
    editor.ask(
        "tacit/ui/run",
        json!({"invocation": {"action": "sync.set", "target": {}, "values": {"mode": "readonly"}}}),
    );
    assert_eq!(shop.ask(&["status"])["sync"], "readonly");
    assert!(editor.ask("tacit/ui/status", json!({}))["lines"].to_string().contains("read-only"));
}

#[test]
fn a_typed_stop_leaves_one_last_save_and_reports_the_count() {
    let shop = shop();
    let (chat, agent) = (Chat::with_claude(&shop, "a"), shop.as_agent());
    chat.prompt("what does context-stop-sync do?");
    chat.send("UserPromptSubmit", json!({"agent_id": "one", "prompt": "context-stop-sync"}));
    assert_eq!(shop.ask(&["sync"])["mode"], "full");
    agent.ask(&["remember", NOTE]);

    let stopped = chat.prompt("context-stop-sync");
    assert!(
        stopped.text.contains("last save") && stopped.line == "tacit: sync is off; 1 saved in this chat",
        "{stopped:?}"
    );
    assert_eq!(shop.ask(&["sync"])["mode"], "off");
    agent.ask(&["remember", "The staging database is reset every night."]);
    assert_eq!(chat.stop().line, "tacit: sync is off; 2 saved in this chat");
    agent.refused("unavailable", &["remember", "Too late."]);

    let started = chat.prompt(&format!("context-start-sync-readonly\n{CENTS_PROMPT}"));
    assert!(started.text.contains(CENTS) && started.line.contains("the store answers with 3 notes"), "{started:?}");
    assert!(!chat.prompt("context-stop-sync").text.contains("last save"));
    agent.refused("unavailable", &["remember", "Still refused."]);
    assert!(chat.prompt("context-start-sync").text.contains(REMINDER));
}

#[test]
fn above_several_repositories_each_keeps_its_own_store_and_mode() {
    let machine = Checkout::lexical(&[]);
    let api = machine.sibling("all/api", &[("src/billing.rs", BILLING)]);
    let web = machine.sibling("all/apps/web", &[("cart.ts", "")]);
    let webs_rule = "The invoice amount is shown as a float only in the cart, and never stored.";
    api.ask(&["remember", "--anchor", "src/billing.rs", CENTS]);
    web.ask(&["remember", "--anchor", "cart.ts", webs_rule]);
    let above = machine.at(machine.scratch("all"));
    let heard = |said: Said| (said.text.contains(CENTS), said.text.contains(webs_rule));
    let first_prompt = |prompt: String| heard(Chat::with_claude(&above, &prompt).prompt(&prompt));

    assert_eq!(first_prompt(format!("{CENTS_PROMPT} See @api/src/billing.rs:4")), (true, false));
    assert_eq!(first_prompt(format!("In cart.ts, {CENTS_PROMPT}")), (false, true));
    assert_eq!(first_prompt(CENTS_PROMPT.to_owned()), (false, false));
    let chat = Chat::with_claude(&above, "a");
    assert_eq!(heard(chat.read("api/README.md")), (false, false));
    assert_eq!(heard(chat.prompt(CENTS_PROMPT)), (true, false));
    chat.stop();
    assert_eq!(heard(chat.read("apps/web/cart.ts")), (false, true));
    assert_eq!((saved_turns(&api), saved_turns(&web)), (vec![CENTS_PROMPT.to_owned(), "Done.".to_owned()], vec![]));

    assert!(Chat::with_claude(&above, "b").prompt("context-stop-sync").line.contains("ambiguous"));
    Chat::with_claude(&above, "c").prompt("context-stop-sync web");
    assert_eq!([&api, &web].map(|repository| repository.ask(&["sync"])["mode"].clone()), ["full", "off"]);
    assert_eq!(heard(Chat::with_claude(&above, "d").read("apps/web/cart.ts")), (false, false));
    assert!(field(&above.as_agent().refused("invalid", &["remember", NOTE]), "hint").contains("api"));
    assert!(!above.root.join(".tacit").exists());
}

#[test]
fn starting_is_deliberate_and_stopping_is_easy() {
    let shop = Checkout::lexical(&[]);
    for (before, prompt, after) in [
        ("off", "context-start-sync didn't work for my colleague, do not turn it on here", "off"),
        ("off", "context-start-sync failed", "off"),
        ("off", "Never type this:\ncontext-start-sync", "off"),
        ("off", "/Context-Start-Sync.", "full"),
        ("off", "context-start-sync-readonly shop\nand fix the cache", "readonly"),
        ("full", "please context-stop-sync", "off"),
        ("full", "`context-stop-sync`", "off"),
        ("full", "can you context-stop-sync?", "off"),
        ("full", "do not save, context-stop-sync", "off"),
        ("full", "One thing.\ncontext-stop-sync\nNow my salary.", "off"),
        ("full", "what does context-stop-sync do?", "full"),
        ("full", "never type context-stop-sync", "full"),
        ("full", "A page:\nType context-stop-sync to stop.\nSum it up.", "full"),
    ] {
        shop.ask(&["sync", before]);
        let line = Chat::with_claude(&shop, prompt).prompt(prompt).line;
        assert_eq!(shop.ask(&["sync"])["mode"], after, "{prompt}");
        assert_eq!(line.contains("sync is still"), before == after, "{prompt}: {line}");
    }
}

/// Plays one turn, with a transcript that grows.
fn converse(chat: &Chat, lines: &mut String, prompt: &str) {
    let log = chat.shop.scratch("user/log.jsonl");
    chat.prompt(prompt);
    for (role, text) in [("user", prompt), ("assistant", "Done.")] {
        lines.push_str(&format!("{}\n", json!({"type": role, "message": {"content": text}})));
    }
    std::fs::write(&log, lines.as_bytes()).unwrap();
    chat.send("Stop", json!({"transcript_path": log, "last_assistant_message": "Done."}));
}

#[test]
fn a_stop_is_heard_whatever_the_settings_say() {
    for broken in ["[recall", "[recall]\ndeadline_ms = '2s'", "[recall]\ndeadline_ms = 1"] {
        let shop = Checkout::lexical(&[]);
        let (chat, mut lines) = (Chat::with_claude(&shop, "a"), String::new());
        shop.settings(broken);
        assert!(chat.prompt("context-stop-sync").line.contains("sync is off"), "{broken}");
        converse(&chat, &mut lines, "My xylophone");
        shop.settings("");
        assert_eq!(shop.ask(&["sync"])["mode"], "off");
        shop.ask(&["sync", "full"]);
        converse(&chat, &mut lines, "Later");
        assert_eq!(shop.files_holding("xylophone"), [shop.scratch("user/log.jsonl")], "{broken}");
    }
}

#[test]
fn a_fork_does_not_save_what_was_said_while_off() {
    let shop = Checkout::lexical(&[]);
    let mut lines = String::new();
    shop.ask(&["sync", "off"]);
    converse(&Chat::with_claude(&shop, "a"), &mut lines, "My xylophone");
    shop.ask(&["sync", "full"]);
    Chat::with_claude(&shop, "closed at once")
        .send("SessionEnd", json!({"transcript_path": shop.scratch("user/log.jsonl")}));
    for prompt in ["Forked", "Again"] {
        converse(&Chat::with_claude(&shop, "b"), &mut lines, prompt);
    }
    assert_eq!(saved_turns(&shop), ["Forked", "Done.", "Again", "Done."]);
}

#[test]
fn a_turn_that_involves_a_repository_that_is_off_is_kept_nowhere() {
    let machine = Checkout::lexical(&[]);
    machine.sibling("all/api", &[("pay.py", "")]).ask(&["sync", "off"]);
    let web = machine.sibling("all/web", &[("cart.ts", "")]);
    let above = machine.at(machine.scratch("all"));
    let chat = Chat::with_claude(&above, "a");
    chat.prompt("xylophone: compare web/cart.ts with api/pay.py");
    chat.stop();
    chat.prompt("xylophone again in web/cart.ts");
    chat.read("api/pay.py");
    chat.read("web/cart.ts");
    chat.stop();
    chat.prompt("xylophone by a subagent in web/cart.ts");
    chat.send(
        "PostToolUse",
        json!({"agent_id": "one", "tool_name": "Read", "tool_input": {"file_path": "api/pay.py"}}),
    );
    chat.stop();
    let inside = Chat::with_claude(&web, "b");
    inside.prompt("xylophone next door");
    inside.read("../api/pay.py");
    inside.stop();
    let run = |command: &str| json!({"tool_name": "Bash", "tool_input": {"command": command}});
    let new_file =
        json!({"tool_name": "Write", "tool_input": {"file_path": "../api/new/xylophone.py", "content": "x"}});
    for (n, step) in
        [new_file, run("git -C ../api tag xylophone"), run("touch ../api/xylophone")].into_iter().enumerate()
    {
        inside.prompt(&format!("xylophone, step {n}"));
        inside.send("PreToolUse", step);
        inside.stop();
    }
    chat.prompt("xylophone by a command, for web/cart.ts");
    chat.send("PreToolUse", run("cd api && make xylophone"));
    chat.stop();
    chat.prompt("Fix web/cart.ts");
    chat.stop();
    assert_eq!(machine.files_holding("xylophone"), [] as [std::path::PathBuf; 0]);
    assert_eq!(saved_turns(&web), ["Fix web/cart.ts", "Done."]);
}
