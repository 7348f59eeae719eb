//! Set-up for the user, and the folders that an agent is then started in.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use super::hooks::{Chat, saved_turns};
use crate::{
    harness::{BILLING, CENTS, CENTS_PROMPT, Checkout, field, files_below},
    mcp_client::Agent,
};

const ADR: &str = "# 1. Keep amounts in cents\n\n## Status\n\nAccepted\n\n## Decision\n\n\
    Invoice amounts are stored as whole cents, never as a float.\n";
const THEIRS: &str = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "ring"}]}]}}"#;

fn users_files(shop: &Checkout) -> Vec<(PathBuf, Vec<u8>)> {
    let mut files: Vec<_> =
        files_below(&shop.scratch("user")).into_iter().map(|file| (file.clone(), fs::read(file).unwrap())).collect();
    // Hooks announce a home that was moved.
    files.retain(|(file, _)| !file.starts_with(shop.scratch("user/.local")));
    files.sort();
    files
}

#[test]
fn one_command_connects_every_agent_shows_what_it_found_and_undoes_to_the_byte() {
    let shop = Checkout::lexical(&[("docs/adr/0001-cents.md", ADR)]);
    shop.write("src/billing.rs", BILLING);
    shop.commit("Sum invoices in cents\n\nA float dropped a cent in the spring audit, because it cannot hold 0.1.");
    let user = shop.at(shop.scratch("user"));
    user.write(".claude/settings.json", THEIRS);
    user.write("moved/config.toml", "model = 'small' # mine\r\n");
    fs::create_dir(user.root.join(".gemini")).unwrap();
    let (shop, before) = (shop.with("CODEX_HOME", user.root.join("moved").to_str().unwrap()), users_files(&shop));
    shop.refused("cancelled", &["setup", "--user"]);
    assert_eq!(users_files(&shop), before);

    let done = shop.ask(&["setup", "--user", "--yes"]);
    assert_eq!(done["agents"].as_array().unwrap()[..3], ["claude", "codex", "gemini"]);
    let found = &done["found"];
    assert_eq!([&found["decisions"], &found["explained_commits"], &found["chats"]], [1, 1, 0]);
    assert_eq!(found["why"]["path"], "src/billing.rs");
    assert!(shop.text(&["setup", "--user"]).contains("A float dropped a cent"));
    for agent in ["cursor", "copilot", "opencode", "zed"] {
        user.ask(&["setup", agent, "--user", "--yes"]);
    }
    assert!(user.read(".claude/settings.json").contains("ring") && user.read(".claude.json").contains("mcpServers"));
    assert!(user.read("moved/config.toml").contains("[mcp_servers.tacit]"));
    assert_eq!(shop.git(&["status", "--porcelain", "--ignored"]), "");
    for folder in [&shop, &shop.at(&user.root)] {
        let health = folder.ask(&["doctor"]);
        let hooks = health["hooks"].as_array().unwrap();
        assert!(hooks.len() == 6 && hooks.iter().all(|hook| hook["problem"].is_null()), "{health}");
        assert_eq!(health["problems"], json!([]));
    }

    shop.ask(&["setup", "--user", "--undo", "--yes"]);
    assert_eq!(users_files(&shop), before);
    assert_eq!([".gemini", ".copilot"].map(|folder| user.root.join(folder).exists()), [true, false]);
}

#[test]
fn set_up_counts_past_chats_and_imports_them_on_a_persons_yes() {
    let shop = Checkout::lexical(&[]);
    let line = |role: &str, text: &str| {
        let message = json!({"role": role, "content": [{"type": "text", "text": text}]});
        json!({"type": role, "sessionId": "old", "cwd": shop.root, "message": message}).to_string() + "\n"
    };
    let folder = shop.root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let transcript = line("user", CENTS_PROMPT) + &line("assistant", CENTS);
    shop.write(&format!("../user/.claude/projects/{folder}/old.jsonl"), transcript);
    assert_eq!(shop.as_agent().ask(&["setup", "claude", "--yes"])["found"]["chats"], 0);
    assert!(shop.text(&["setup", "claude"]).contains("imports 1 past chat"));
    let done = shop.ask(&["setup", "claude", "--user", "--yes"]);
    assert_eq!([&done["past_chats"], &done["imported"]["imported"], &done["found"]["chats"]], [1, 1, 1]);
    assert_eq!(shop.ask(&["setup", "claude", "--yes"])["past_chats"], 0);
}

#[test]
fn an_event_that_the_users_hook_and_the_projects_both_bring_is_answered_once() {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    shop.settings("[recall]\nmax_items = 1\ndeadline_ms = 60000");
    for note in [CENTS, "The total of an invoice leaves out the tax, which the ledger adds."] {
        shop.ask(&["remember", "--anchor", "src/billing.rs#Invoice.total", note]);
    }
    let chat = Chat::with_claude(&shop, "a");
    let read = |id: &str| {
        let input = json!({"file_path": shop.root.join("src/billing.rs")});
        !chat.send("PostToolUse", json!({"tool_name": "Read", "tool_input": input, "tool_use_id": id})).text.is_empty()
    };
    assert_eq!([read("first"), read("first"), read("second")], [true, false, true]);
    (0..2).for_each(|_| drop(chat.prompt("Hello")));
    (0..2).for_each(|_| drop(chat.stop()));
    assert_eq!(saved_turns(&shop).len(), 2);
}

#[test]
fn a_repository_is_read_unasked_and_a_folder_that_is_no_project_is_not() {
    let shop = Checkout::new(&[("docs/adr/0001-cents.md", ADR)]);
    assert!(shop.prompt_hook("a", CENTS_PROMPT).contains("whole cents"));

    let downloads = shop.at(shop.scratch("user/Downloads"));
    downloads.write("unpacked/docs/adr/0001-cents.md", ADR);
    downloads.write("unpacked/quagga.py", "def quagga(): pass\n");
    assert!(!downloads.prompt_hook("b", CENTS_PROMPT).contains("whole cents"));
    let mut agent = Agent::start(&downloads);
    assert!(agent.text("context_search", json!({"query": "quagga"})).contains("no project"));
    agent.leave();
    downloads.ask(&["setup", "claude", "--user", "--yes"]);
    assert!(downloads.files_holding("unpacked").is_empty());

    downloads.ask(&["index", "--lexical"]);
    assert!(downloads.prompt_hook("c", CENTS_PROMPT).contains("whole cents"));
}

#[test]
fn doctor_tells_of_an_agent_that_never_called_and_of_a_chat_that_was_not_saved() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["setup", "claude", "--user", "--yes"]);
    assert!(shop.text(&["doctor"]).contains("has never called"));
    let full = shop.with("TACIT_FAILPOINT", "full:1:file.write");
    Chat::with_claude(&shop, "a").prompt("Hello");
    let stop = json!({"session_id": "a", "cwd": shop.root, "hook_event_name": "Stop", "last_assistant_message": "Hi."});
    full.run(&["hook", "claude"], stop.to_string());
    let health = shop.ask(&["doctor"]);
    assert!(health["hooks"][0]["last_called"].is_string(), "{health}");
    assert!(health["problems"][0].as_str().unwrap().contains("A chat with claude was not saved"), "{health}");
    Chat::with_claude(&shop, "a").stop();
    assert_eq!(shop.ask(&["doctor"])["unsaved_chats"], json!([]));
}

#[cfg(unix)]
#[test]
fn hooks_outlive_the_cache_that_set_up_ran_from_and_take_cursors_here_document() {
    let shop = Checkout::lexical(&[]);
    let cached = shop.scratch("user/.npm/_npx/1f/tacit");
    fs::create_dir_all(cached.parent().unwrap()).unwrap();
    // A file that this process had open for writing could be busy in a child of another test.
    assert!(shop.program("cp").arg(env!("CARGO_BIN_EXE_tacit")).arg(&cached).status().unwrap().success());
    assert!(shop.program(&cached).args(["setup", "cursor", "--user", "--yes"]).output().unwrap().status.success());
    fs::remove_file(cached).unwrap();
    shop.ask(&["remember", CENTS]);
    let hooks: Value = serde_json::from_str(&shop.read("../user/.cursor/hooks.json")).unwrap();
    let event =
        json!({"hook_event_name": "beforeSubmitPrompt", "workspace_roots": [shop.root], "prompt": CENTS_PROMPT});
    let line = format!("{} <<'END'\n{event}\nEND", field(&hooks["hooks"]["beforeSubmitPrompt"][0], "command"));
    let answer = shop.program("sh").args(["-c", &line]).output().unwrap().stdout;
    assert!(String::from_utf8(answer).unwrap().contains("spring audit"));
}
