//! Chats that agents kept before Tacit came, and the way from a line of code to its chat.

use std::{fs, path::Path};

use jiff::Timestamp;
use serde_json::{Value, json};
use tacit_index::database::Database;

use crate::{
    agents::hooks::{Chat, saved_turns},
    harness::{Checkout, column, field, files_below},
    lsp_client::Editor,
};

const PLAIN: &str = "def retry_delay(attempt):\n    return 2 ** attempt\n\n\ndef label(job):\n    return job.name\n";
const CAP: (&str, &str) = ("2 ** attempt", "min(2 ** attempt, GATEWAY_IDLE_SECONDS - 5)");
const ASKED: &str = "Cap the wait between retries. A retry on a new connection charges the card twice.";
const DECIDED: &str = "The wait now stays five seconds under the gateway's idle limit.";
const AT: &str = "2026-03-02T09:00:00Z";

fn keep(shop: &Checkout, path: &str, lines: &[Value]) {
    shop.at(shop.scratch("user")).write(path, lines.iter().map(|line| format!("{line}\n")).collect::<String>());
}

/// One exchange with Claude Code, with one call between the prompt and the answer.
fn claude(chat: &str, folder: &Path, at: &str, prompt: &str, (tool, input): (&str, Value)) -> Vec<Value> {
    let said = [
        ("user", json!(prompt)),
        ("assistant", json!([{"type": "tool_use", "id": "c", "name": tool, "input": input}])),
        ("user", json!([{"type": "tool_result", "tool_use_id": "c", "content": "a tool's output"}])),
        ("assistant", json!(DECIDED)),
    ];
    let line = |(role, content): (&str, Value)| json!({"type": role, "sessionId": chat, "cwd": folder, "timestamp": at, "message": {"content": content}});
    said.map(line).into()
}

fn talk(shop: &Checkout, chat: &str, folder: &Path, at: &str) {
    let lines = claude(chat, folder, at, &format!("About {chat}"), ("Read", json!({"file_path": "jobs.py"})));
    keep(shop, &format!(".claude/projects/any/{chat}.jsonl"), &lines);
}

fn capping(shop: &Checkout) -> (&'static str, Value) {
    ("Edit", json!({"file_path": shop.root.join("jobs.py"), "old_string": CAP.0, "new_string": CAP.1}))
}

fn capped() -> Checkout {
    let shop = Checkout::lexical(&[("jobs.py", &PLAIN.replace(CAP.0, CAP.1))]);
    keep(&shop, ".claude/projects/any/cap.jsonl", &claude("cap", &shop.root, AT, ASKED, capping(&shop)));
    shop
}

fn import_all(shop: &Checkout) -> (Value, [u64; 4]) {
    let done = shop.ask(&["session", "import", "--all"]);
    let counts = ["imported", "updated", "unchanged", "skipped"].map(|name| done[name].as_u64().unwrap());
    (done, counts)
}

fn chats_on(shop: &Checkout, place: &str) -> Vec<Value> {
    let items = shop.ask(&["why", place])["items"].as_array().unwrap().clone();
    items.into_iter().filter(|item| field(item, "kind").starts_with("chat")).collect()
}

#[test]
fn each_agents_chat_is_found_and_leads_from_its_line() {
    let agents = ["claude", "codex", "gemini", "copilot", "cursor", "opencode1", "opencode2"];
    let line = |agent: &str| format!("{agent}_limit = 40");
    let shop = Checkout::lexical(&[("limits.py", &agents.map(|agent| line(agent) + "\n").concat())]);
    let (root, file) = (&shop.root, shop.root.join("limits.py"));
    let edit = |agent: &str| json!({"path": file, "old_string": "pass", "new_string": line(agent)});

    keep(&shop, ".claude/projects/x/a.jsonl", &claude("a", root, AT, "claude", ("Edit", edit("claude"))));
    let patch = format!("*** Begin Patch\n*** Update File: limits.py\n@@\n+{}\n*** End Patch", line("codex"));
    let codex = [
        json!({"type": "session_meta", "payload": {"id": "b", "cwd": root}}),
        json!({"type": "event_msg", "payload": {"type": "user_message", "message": "codex"}}),
        json!({"type": "response_item", "payload": {"type": "custom_tool_call", "name": "apply_patch", "input": patch}}),
    ];
    keep(&shop, ".codex/sessions/2026/03/02/rollout-b.jsonl", &codex);
    shop.at(shop.scratch("user")).write(".gemini/tmp/shop/.project_root", root.to_str().unwrap());
    let gemini = [
        json!({"sessionId": "c", "projectHash": "0"}),
        json!({"id": "1", "type": "user", "content": "gemini"}),
        json!({"id": "2", "type": "gemini", "content": "", "toolCalls": [{"name": "replace", "args": edit("gemini")}]}),
    ];
    keep(&shop, ".gemini/tmp/shop/chats/session-c.jsonl", &gemini);
    let call = json!({"toolCallId": "1", "toolName": "edit", "arguments": edit("copilot")});
    let copilot = [
        json!({"type": "session.start", "data": {"sessionId": "d", "context": {"cwd": root}}}),
        json!({"type": "user.message", "data": {"content": "copilot", "transformedContent": "with a preamble"}}),
        json!({"type": "user.message", "data": {"content": "a skill's text", "source": "skill-pdf"}}),
        json!({"type": "tool.execution_start", "data": call}),
        json!({"type": "tool.execution_complete", "data": {"toolCallId": "1", "success": true}}),
    ];
    keep(&shop, ".copilot/session-state/d/events.jsonl", &copilot);
    let query = "<timestamp>Sunday, Jul 26, 2026, 1:06 PM (UTC+3)</timestamp>\n<user_query>\ncursor\n</user_query>";
    let call = json!({"type": "tool_use", "name": "StrReplace", "input": edit("cursor")});
    let cursor = [
        json!({"role": "user", "message": {"content": [{"type": "text", "text": query}]}}),
        json!({"role": "assistant", "message": {"content": [{"type": "text", "text": "[REDACTED]"}, call]}}),
    ];
    let slug = root.to_str().unwrap().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    keep(&shop, &format!(".cursor/projects/{}/agent-transcripts/e/e.jsonl", slug.trim_matches('-')), &cursor);
    let state = |agent: &str| json!({"status": "completed", "input": edit(agent)});
    let (first, second) = (
        json!({"type": "tool", "tool": "edit", "state": state("opencode1")}),
        json!({"content": [{"type": "tool", "name": "edit", "state": state("opencode2")}]}),
    );
    let rows = format!(
        r#"CREATE TABLE session(id, directory, parent_id, title, revert, time_updated);
        CREATE TABLE session_v2 AS SELECT * FROM session;
        CREATE TABLE message(id, session_id, time_created, data); CREATE TABLE part(id, message_id, data);
        CREATE TABLE session_message(id, session_id, type, seq, data);
        INSERT INTO session VALUES ('f', '{root}', NULL, 'New session - now', '{{"messageID": "3"}}', 1);
        INSERT INTO message VALUES ('1', 'f', 1, '{{"role": "user"}}'), ('2', 'f', 2, '{{"role": "assistant"}}'),
            ('3', 'f', 3, '{{"role": "user"}}');
        INSERT INTO part VALUES ('1', '1', '{{"type": "text", "text": "opencode1"}}'), ('2', '2', '{first}'),
            ('3', '3', '{{"type": "text", "text": "undone"}}');
        INSERT INTO session_v2 VALUES ('g', '{root}', NULL, NULL, NULL, 1);
        INSERT INTO session_message VALUES ('4', 'g', 'user', 1, '{{"text": "opencode2"}}'), ('5', 'g', 'assistant', 2, '{second}')"#,
        root = root.display()
    );
    drop(Database::open(&shop.scratch("user/.local/share/opencode/opencode.db"), &rows).unwrap());

    let theirs = || {
        let files = files_below(&shop.scratch("user")).into_iter().filter(|it| !it.to_string_lossy().ends_with("-shm"));
        files.map(|file| (fs::read(&file).unwrap(), file)).collect::<Vec<_>>()
    };
    let (before, engine) = (theirs(), super::chats::engine(&shop));
    assert_eq!(tacit_engine::sessions::chats_to_import(&engine), agents.len());
    let (done, counts) = import_all(&shop);
    assert_eq!((counts, &done["problems"]), ([7, 0, 0, 0], &json!([])));
    assert_eq!(tacit_engine::sessions::chats_to_import(&engine), 0);
    assert!(theirs() == before, "an agent's files changed");

    let found = Vec::from_iter((1..=agents.len()).flat_map(|line| chats_on(&shop, &format!("limits.py:{line}"))));
    assert_eq!(found.iter().map(|chat| field(chat, "title")).collect::<Vec<_>>(), agents);
    assert_eq!(found[4]["updated"], "2026-07-26T10:06:00Z");
    assert!(shop.files_holding("undone").iter().all(|file| file.starts_with(shop.scratch("user"))));
}

#[test]
fn all_takes_this_projects_chats_once_and_names_a_bad_file() {
    let shop = Checkout::lexical(&[("jobs.py", PLAIN), ("web/a.js", "")]);
    let (linked, other) = (shop.scratch("linked"), shop.sibling("shop-two", &[]));
    shop.git(&["worktree", "add", "-q", linked.to_str().unwrap()]);
    shop.git(&["init", "-q", "vendored"]);
    let folders = [("top", &shop.root), ("web", &shop.root.join("web")), ("tree", &linked), ("other", &other.root)];
    folders.iter().for_each(|(chat, folder)| talk(&shop, chat, folder, AT));
    talk(&shop, "nested", &shop.root.join("vendored"), AT);
    shop.ask(&["sync", "off"]);
    talk(&shop, "private", &shop.root, &Timestamp::now().to_string());
    shop.ask(&["sync", "full"]);
    let user = shop.at(shop.scratch("user"));
    user.write(".claude/projects/any/bad.jsonl", b"\xff\x00 no JSON\n");
    user.write(".claude/projects/theirs/bad.jsonl", b"no JSON\n");

    let (done, counts) = import_all(&shop);
    assert_eq!(counts, [3, 0, 0, 1]);
    let [problem] = &done["problems"].as_array().unwrap()[..] else { panic!("{done}") };
    assert!(Path::new(field(problem, "path")).ends_with("any/bad.jsonl"), "{problem}");
    let listed = shop.ask(&["list", "sessions"]);
    let mut titles = column(&listed, "title");
    titles.sort_unstable();
    assert_eq!(titles, ["About top", "About tree", "About web"]);

    let more = claude("web", &shop.root, "2026-03-03T09:00:00Z", "And now?", ("Read", json!({})));
    let grown = user.read(".claude/projects/any/web.jsonl") + &format!("{}\n", more[0]);
    user.write(".claude/projects/any/web.jsonl", grown);
    shop.ask(&["session", "delete", tacit_engine::sessions::chat_id("top").as_str()]);
    assert_eq!(import_all(&shop).1, [0, 1, 1, 2]);

    // A deleted chat stays so without the cache, in a folder, and as the start of one that resumes it.
    fs::remove_dir_all(shop.scratch("cache")).unwrap();
    let resumed = claude("resumed", &shop.root, "2026-03-04T09:00:00Z", "Go on", ("Read", json!({})));
    let resumed = user.read(".claude/projects/any/top.jsonl") + &format!("{}\n", resumed[0]);
    user.write(".claude/projects/any/resumed.jsonl", resumed);
    let done = shop.ask(&["session", "import", user.root.join(".claude/projects/any").to_str().unwrap()]);
    assert_eq!([&done["imported"], &done["skipped"]], [1, 4], "{done}");
    assert!(!saved_turns(&shop).contains(&"About top".to_owned()));
}

#[test]
fn all_leaves_out_what_keep_days_would_remove() {
    let shop = capped();
    shop.settings("[chats]\nkeep_days = 7\n");
    talk(&shop, "today", &shop.root, &Timestamp::now().to_string());
    assert_eq!(import_all(&shop).1, [1, 0, 0, 1]);
}

#[test]
fn a_line_leads_to_the_turn_that_wrote_it_through_a_move() {
    let shop = capped();
    talk(&shop, "a diagram", &shop.root, AT);
    import_all(&shop);
    let [chat] = &chats_on(&shop, "jobs.py:2")[..] else { panic!("not one chat") };
    assert_eq!(field(chat, "snippet"), format!("{ASKED}\n\nAgent: {DECIDED}"));
    assert_eq!(chat["location"], "wrote line 2");
    assert!(field(&shop.ask(&["read", field(chat, "address")]), "text").contains(DECIDED));
    assert!(chats_on(&shop, "jobs.py#label").is_empty());
    assert!(shop.files_holding("GATEWAY_IDLE").iter().all(|file| !file.starts_with(shop.scratch("home"))));

    let mut editor = Editor::start(&shop);
    editor.open("jobs.py", &shop.read("jobs.py"));
    for shown in [editor.hover("jobs.py", 0, 6), editor.hover("jobs.py", 1, 32)] {
        assert!(shown.contains("card twice") && shown.contains("five seconds") && shown.contains("claude"), "{shown}");
    }
    assert_eq!(editor.hover("jobs.py", 4, 6), "");
    drop(editor);

    let moved = format!("class Waits:\n    def delay(self, attempt):\n        return {}\n", CAP.1);
    shop.write("waits.py", moved);
    assert!(chats_on(&shop, "waits.py:3").is_empty(), "a copy is no move");
    shop.write("jobs.py", "");
    assert_eq!(chats_on(&shop, "waits.py#Waits.delay").len(), 1);
    shop.commit("Move the wait");
    assert!(!shop.text(&["why", "--diff", "HEAD~1"]).contains("card twice"));
    shop.ask(&["session", "delete", tacit_engine::sessions::chat_id("cap").as_str()]);
    assert!(chats_on(&shop, "waits.py").is_empty());
}

#[test]
fn a_chat_is_tied_to_a_name_that_only_one_symbol_has() {
    let twice = "def send_mail():\n    pass\n";
    let shop = Checkout::lexical(&[("jobs.py", PLAIN), ("a.py", twice), ("b.py", twice)]);
    let prompt = "Must retry_delay stay under the limit, and what of label and send_mail?";
    keep(&shop, ".claude/projects/x/a.jsonl", &claude("a", &shop.root, AT, prompt, ("Read", json!({}))));
    import_all(&shop);
    assert_eq!(chats_on(&shop, "jobs.py#retry_delay")[0]["location"], "names retry_delay");
    assert!(chats_on(&shop, "jobs.py#label").is_empty() && chats_on(&shop, "a.py#send_mail").is_empty());
}

#[test]
fn hooks_keep_the_edits_of_a_turn_unless_sync_was_off() {
    for (mode, links) in [("full", 1), ("off", 0)] {
        let shop = Checkout::lexical(&[("jobs.py", PLAIN)]);
        let (chat, (tool, input)) = (Chat::with_claude(&shop, "live"), capping(&shop));
        shop.ask(&["sync", mode]);
        chat.prompt(ASKED);
        chat.send("PreToolUse", json!({"tool_name": tool, "tool_input": input}));
        shop.write("jobs.py", PLAIN.replace(CAP.0, CAP.1));
        chat.stop();
        shop.ask(&["sync", "full"]);
        chat.prompt("And now the labels, please.");
        chat.stop();
        let found = chats_on(&shop, "jobs.py:2");
        assert_eq!(found.len(), links);
        assert!(found.iter().all(|chat| field(chat, "snippet").starts_with(ASKED)), "{found:?}");
    }
}

#[test]
fn a_subagents_edit_leads_to_the_prompt_that_it_worked_for() {
    let shop = capped();
    let mut side = claude("cap", &shop.root, "2026-03-02T09:00:05Z", "Its parent's words", capping(&shop));
    side.iter_mut().for_each(|line| line["isSidechain"] = true.into());
    keep(&shop, ".claude/projects/any/cap/subagents/agent-1.jsonl", &side);
    keep(&shop, ".claude/projects/any/cap.jsonl", &claude("cap", &shop.root, AT, ASKED, ("Task", json!({}))));
    assert_eq!(import_all(&shop).1, [1, 0, 0, 0]);
    assert!(field(&chats_on(&shop, "jobs.py:2")[0], "snippet").starts_with(ASKED));
}

#[test]
fn a_chat_of_the_last_release_gains_its_links_and_no_turn() {
    let shop = capped();
    import_all(&shop);
    let is_chats = |file: &std::path::PathBuf| file.ancestors().nth(2).is_some_and(|it| it.ends_with("sessions"));
    for file in files_below(&shop.scratch("home")).into_iter().filter(is_chats) {
        let mut stored: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        stored.as_object_mut().unwrap().remove("has_edits");
        for turn in stored["turns"].as_array_mut().into_iter().flatten() {
            turn.as_object_mut().unwrap().remove("wrote");
        }
        fs::write(file, stored.to_string()).unwrap();
    }
    fs::remove_dir_all(shop.scratch("cache")).unwrap();
    let user = shop.at(shop.scratch("user"));
    let unsaved = claude("cap", &shop.root, "2026-03-03T09:00:00Z", "Never saved", ("Read", json!({})));
    let grown = user.read(".claude/projects/any/cap.jsonl") + &format!("{}\n", unsaved[0]);
    user.write(".claude/projects/any/cap.jsonl", grown);
    assert_eq!(chats_on(&shop, "jobs.py:2").len(), 1);
    fs::remove_dir_all(user.root.join(".claude")).unwrap();
    fs::remove_dir_all(shop.scratch("cache")).unwrap();
    assert_eq!(chats_on(&shop, "jobs.py:2").len(), 1);
    assert_eq!(saved_turns(&shop), [ASKED, DECIDED]);
}

#[test]
fn deleting_a_long_chat_leaves_none_of_its_words() {
    let shop = capped();
    import_all(&shop);
    let prompts: Vec<String> = (0..60).map(|n| format!("Is the xylophone {n} tuned?")).collect();
    let exchanges: Vec<(&str, &str)> = prompts.iter().map(|prompt| (prompt.as_str(), "The zither is.")).collect();
    let long = super::chats::import(&shop, "long", "2026-03-01", &exchanges);
    shop.ask(&["session", "delete", field(&long, "id")]);
    let left = ["xylophon", "zither"].map(|word| shop.files_holding(word)).concat();
    assert!(left.iter().all(|file| file.starts_with(shop.scratch("user"))), "{left:?}");
    assert!(!column(&shop.ask(&["search", "--in", "sessions", "gateway idle limit"]), "id").is_empty());
}
