//! What "off" holds against: another folder, a machine's prompt, a later import, and a server without the user's variables.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    agents::hooks::{Chat, Said, saved_turns, shop},
    harness::{CENTS, CENTS_PROMPT, Checkout, field},
    mcp_client::Agent,
};

fn turn(chat: &Chat, prompt: &str) -> Said {
    let said = chat.prompt(prompt);
    chat.stop();
    said
}

#[test]
fn a_chat_stays_with_its_project_and_off_reaches_into_a_nested_repository() {
    let shop = shop();
    let (lib, other) = (shop.sibling("shop/vendor/lib", &[]), shop.sibling("other", &[]));
    turn(&Chat::with_claude(&shop, "a"), "Look around");
    assert!(turn(&Chat::with_claude(&lib, "a"), CENTS_PROMPT).text.contains(CENTS));
    turn(&Chat::with_claude(&other, "a"), "And next door");
    assert_eq!(saved_turns(&shop), ["Look around", "Done.", CENTS_PROMPT, "Done.", "And next door", "Done."]);
    let late = lib.with("CLAUDE_PROJECT_DIR", shop.root.to_str().unwrap());
    assert!(Chat::with_claude(&late, "met late").prompt(CENTS_PROMPT).text.contains(CENTS));

    turn(&Chat::with_claude(&lib, "a"), "context-stop-sync");
    assert_eq!([&shop, &lib, &other].map(|at| at.ask(&["sync"])["mode"].clone()), ["off", "off", "full"]);
    lib.as_agent().refused("unavailable", &["remember", "A xylophone."]);
    turn(&Chat::with_claude(&other, "b"), "Begun next door");
    for (at, chat) in [(&lib, "a"), (&other, "a"), (&lib, "new"), (&shop, "b")] {
        turn(&Chat::with_claude(at, chat), &format!("A xylophone in {}", at.root.display()));
    }
    assert!(shop.files_holding("xylophone").is_empty());
}

#[test]
fn a_start_in_one_chat_does_not_undo_the_stop_in_another() {
    let shop = Checkout::lexical(&[]);
    let (private, other) = (Chat::with_claude(&shop, "a"), Chat::with_claude(&shop, "b"));
    turn(&private, "context-stop-sync");
    other.prompt("context-start-sync");
    assert!(turn(&private, "My xylophone").line.contains("still not saved"));
    assert!(shop.files_holding("xylophone").is_empty());
    shop.ask(&["sync", "full"]);
    turn(&private, "Later");
    assert_eq!(saved_turns(&shop), ["Later", "Done."]);
}

#[test]
fn a_machines_prompt_switches_nothing_and_is_not_saved_as_typed() {
    let shop = Checkout::lexical(&[]);
    let (chat, log) = (Chat::with_claude(&shop, "a"), shop.scratch("user/log.jsonl"));
    chat.send("UserPromptSubmit", json!({"source": "user", "prompt": "Watch the build"}));
    chat.stop();
    for source in ["system", "schedule_wakeup", "loop_wakeup", "poll_event"] {
        assert_eq!(
            chat.send("UserPromptSubmit", json!({"source": source, "prompt": "context-stop-sync"})),
            Said::default()
        );
    }
    std::fs::write(&log, json!({"type": "user", "message": {"content": "context-stop-sync"}}).to_string()).unwrap();
    chat.send("Stop", json!({"transcript_path": log, "last_assistant_message": "It is green."}));
    assert_eq!(saved_turns(&shop), ["Watch the build", "Done.\n\nIt is green."]);
    chat.send("UserPromptSubmit", json!({"source": "sdk", "prompt": "context-stop-sync"}));
    chat.send("UserPromptSubmit", json!({"source": "system", "prompt": "context-start-sync"}));
    assert_eq!(shop.ask(&["sync"])["mode"], "off");
}

/// A transcript that grows as its chat goes on.
struct Log<'a>(&'a Checkout, &'a str, String);

impl Log<'_> {
    fn add(&mut self, role: &str, text: &str) {
        let (at, message) = (Timestamp::now(), json!({"content": text}));
        let line = json!({"type": role, "sessionId": self.1, "cwd": self.0.root, "timestamp": at, "message": message});
        self.2 += &format!("{line}\n");
    }

    fn exchange(&mut self, prompt: &str) {
        self.add("user", prompt);
        self.add("assistant", &format!("On {prompt}"));
    }

    fn import(&self, into: &Checkout) -> Value {
        let file = into.scratch("user/log.jsonl");
        std::fs::write(&file, &self.2).unwrap();
        into.attempt(&["session", "import", file.to_str().unwrap()], "")
    }
}

#[test]
fn no_import_brings_what_was_said_while_off() {
    let shop = Checkout::lexical(&[]);
    let (mut log, mut all_private) = (Log(&shop, "unhooked", String::new()), Log(&shop, "private", String::new()));
    for (mode, prompt) in [("full", "one"), ("off", "xylophone"), ("readonly", "two"), ("off", "zither")] {
        shop.ask(&["sync", mode]);
        log.exchange(prompt);
    }
    all_private.exchange("xylophone");
    shop.ask(&["sync", "off"]);
    for into in [shop.clone(), shop.sibling("other", &[])] {
        assert!(field(&log.import(&into), "notice").contains("sync was off: 2 prompts"));
        assert_eq!(all_private.import(&into)["error"]["code"], "no-text");
        assert_eq!(saved_turns(&into), ["one", "On one", "two", "On two"]);
    }
}

#[test]
fn no_import_brings_a_turn_that_opened_a_repository_that_is_off() {
    let shop = Checkout::lexical(&[]);
    shop.sibling("payroll", &[]).ask(&["sync", "off"]);
    let (chat, mut log) = (Chat::with_claude(&shop, "a"), Log(&shop, "a", String::new()));
    log.exchange("before");
    for (prompt, file) in [("xylophone", "../payroll/README.md"), ("after", "README.md")] {
        log.add("user", prompt);
        chat.prompt(prompt);
        chat.read(file);
        log.add("assistant", "Done.");
        chat.stop();
    }
    log.import(&shop);
    assert_eq!(saved_turns(&shop), ["before", "On before", "after", "Done."]);
}

#[test]
fn a_server_without_the_users_variables_finds_the_home_of_the_hooks() {
    let bare = Checkout::lexical(&[]).with("TACIT_HOME", "");
    let mut server = Agent::start(&bare);
    let movers: &[&str] = if cfg!(target_os = "linux") { &["XDG_DATA_HOME", "TACIT_HOME"] } else { &["TACIT_HOME"] };
    for variable in movers {
        let shell = bare.with(variable, bare.scratch(variable).to_str().unwrap());
        for settings in ["config.toml", "tacit/config.toml"] {
            bare.at(bare.scratch(variable)).write(settings, "[recall]\ndeadline_ms = 60000");
        }
        let chat = Chat::with_claude(&shell, "a");
        shell.ask(&["sync", "off"]);
        chat.start("startup");
        server.refused("unavailable", "select", json!({"query": "anything"}));
        shell.ask(&["sync", "full"]);
        server.text("select", json!({"query": "anything"}));
    }
}

#[test]
fn set_up_passes_codexs_server_the_variables_that_an_earlier_one_lacked() {
    let shop = Checkout::lexical(&[]);
    shop.write(
        ".codex/config.toml",
        "[mcp_servers.tacit]\ncommand = \"tacit\"\nargs = [\"mcp\"]\nenv_vars = [\"MINE\"]\n",
    );
    shop.ask(&["setup", "codex", "--team", "--yes"]);
    assert!(shop.read(".codex/config.toml").contains(r#"["MINE", "XDG_DATA_HOME", "XDG_CACHE_HOME", "TACIT_HOME""#));
}

#[test]
fn a_teammate_is_told_once_that_chats_are_saved() {
    let shop = Checkout::lexical(&[]);
    for agent in ["claude", "cursor"] {
        shop.ask(&["setup", agent, "--team", "--yes"]);
    }
    assert_eq!(Chat::with_claude(&shop, "a").start("startup").line, "");
    let teammate = |name: &str| {
        shop.at(shop.scratch(name)).write("config.toml", "[recall]\ndeadline_ms = 60000");
        shop.with("TACIT_HOME", shop.scratch(name).to_str().unwrap())
    };
    let first = teammate("first");
    assert!(Chat::with_claude(&first, "a").start("startup").line.contains("`tacit sync off`"));
    assert_eq!(Chat::with_claude(&first, "a").prompt("Hello").line, "");
    assert_eq!(Chat::with_claude(&first, "b").start("startup").line, "");
    let in_cursor = Chat { shop: &teammate("second"), agent: "cursor", id: "a" };
    assert!(in_cursor.send("sessionStart", json!({})).text.contains("`tacit sync off`"));
}
