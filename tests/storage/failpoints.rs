//! Every kind of write and of index commit, with a kill and a full disk at each of its steps.

use serde_json::json;

use crate::{
    agents::hooks::Chat,
    harness::{BILLING, Checkout, column, field},
    kinds::chats,
    scripted_model::{ScriptedModel, says},
    storage::stored::Stored,
    struck::{KILLED, Promise, Write, revision_of, was_struck},
};

/// A project that Tacit has been run in.
fn shop() -> Checkout {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["list", "memories/facts"]);
    shop
}

fn made(shop: &Checkout, arguments: &[&str]) -> String {
    field(&shop.ask(arguments), "id").to_owned()
}

fn test(shop: &Checkout, promise: Promise, arguments: &[&str]) {
    Write::new(shop, promise, arguments, "").survives_faults().leaves_newer_stores_alone();
}

fn test_on(shop: &Checkout, promise: Promise, command: [&str; 2], id: &str, more: &[&str]) {
    test(shop, promise, &[&command[..], &[id, "--revision", &revision_of(shop, id)], more].concat());
}

fn test_purge(shop: &Checkout, command: [&str; 2], id: &str) {
    let revision = revision_of(shop, id);
    let write = Write::new(shop, Promise::Resumable, &[command[0], command[1], id, "--revision", &revision], "");
    assert!(write.purges);
    write.survives_faults().leaves_newer_stores_alone();
}

#[test]
fn remembering() {
    test(&shop(), Promise::Atomic, &["remember", "The queue is called walrus."]);
}

#[test]
fn editing_a_private_record_that_history_lacks() {
    let shop = shop();
    shop.write(
        "../home/workspaces/default/shared/memories/facts/port~abc.md",
        "---\nid: abc\n---\nThe port is 1111.\n",
    );
    test_on(&shop, Promise::Atomic, ["memory", "edit"], "abc", &["The port is 2222."]);
}

#[test]
fn appending_to_a_journal() {
    let shop = shop();
    shop.ask(&["context", "add", "log", "--journal"]);
    test(&shop, Promise::Atomic, &["context", "append", "log", "The pager rang."]);
}

#[test]
fn forgetting_a_committed_record_that_a_proposal_quotes() {
    let shop = shop();
    let id = made(&shop, &["remember", "--title", "Queue", "The queue is called quagga."]);
    shop.commit("Note");
    shop.as_agent().ask(&["memory", "edit", &id, "The queue is gone.", "--revision", &revision_of(&shop, &id)]);
    test_purge(&shop, ["memory", "forget"], &id);
}

#[test]
fn merging() {
    let shop = shop();
    let ids = ["The proxy is slow.", "The proxy is old."].map(|text| made(&shop, &["remember", text]));
    test(&shop, Promise::Resumable, &["memory", "merge", &ids[0], &ids[1], "--summary", "The proxy is old and slow."]);
}

/// A chat from which the model draws an addition, a correction and a retirement.
fn chat_to_commit(shop: &Checkout) -> (String, ScriptedModel) {
    shop.write(".tacit/memories/facts/port~port.md", "---\nid: port\n---\nThe proxy listens on port 8443.\n");
    shop.write(".tacit/memories/facts/cron~cron.md", "---\nid: cron\n---\nThe proxy has a cron job.\n");
    let said = "The proxy moved to port 9443, the cron job is gone, and deploys need the whole chain.";
    let change = |action, id, text| json!({"action": action, "id": id, "evidence": said, "kind": "fact", "text": text});
    let model = ScriptedModel::replying([says(json!({"summary": "Moved the proxy.", "changes": [
        change("add", "", "Deploys need the whole certificate chain."),
        change("correct", "port", "The proxy listens on port 9443."),
        change("retire", "cron", ""),
    ]}))]);
    shop.settings(&model.settings());
    (field(&chats::import(shop, "proxy", "2026-03-01", &[("Is quagga done?", said)]), "id").to_owned(), model)
}

fn proposal(shop: &Checkout) -> String {
    let (chat, _model) = chat_to_commit(shop);
    let notes = || shop.ask(&["status"])["records"].as_u64().unwrap();
    let (before, commit) = (notes(), shop.ask(&["session", "commit", &chat]));
    assert_eq!((&commit["details"]["waiting"], notes()), (&json!("3"), before), "a proposal is no note");
    field(&commit, "id").to_owned()
}

#[test]
fn committing_a_chat() {
    let shop = shop();
    let (chat, _model) = chat_to_commit(&shop);
    test(&shop, Promise::Atomic, &["session", "commit", &chat]);
}

#[test]
fn applying_a_proposal() {
    let shop = shop();
    test_on(&shop, Promise::RolledBack, ["proposal", "apply"], &proposal(&shop), &[]);
}

#[test]
fn reverting_a_proposal() {
    let shop = shop();
    let id = proposal(&shop);
    shop.ask(&["proposal", "apply", &id, "--revision", &revision_of(&shop, &id)]);
    test_on(&shop, Promise::Resumable, ["proposal", "revert"], &id, &[]);
}

#[test]
fn deleting_a_chat_with_its_commit() {
    let shop = shop();
    proposal(&shop);
    test_purge(&shop, ["session", "delete"], column(&shop.ask(&["list", "sessions"]), "id")[0]);
}

#[test]
fn importing_the_start_of_a_chat_whose_end_was_saved() {
    let shop = shop();
    // The long turn ends a part early, so that the cuts between parts move.
    let (long, texts) = ("long ".repeat(5000), (0..10).map(|n| format!("Turn {n}.")).collect::<Vec<_>>());
    let mut exchanges: Vec<(&str, &str)> = texts.iter().map(|text| (text.as_str(), "Yes.")).collect();
    exchanges[0].1 = &long;
    chats::import(&shop, "a", "2026-03-01", &exchanges[1..]);
    test(&shop, Promise::Resumable, &["session", "import", &chats::transcript(&shop, "a", "2026-03-01", &exchanges)]);
}

/// Two of Claude Code's chats about this project, where it keeps them.
pub(super) fn leave_past_chats(shop: &Checkout) {
    for chat in ["a", "b"] {
        let line = |role: &str, text: String| {
            let at = "2026-03-01T10:00:00Z";
            json!({"type": role, "sessionId": chat, "cwd": shop.root, "timestamp": at, "message": {"content": text}})
        };
        let lines = [line("user", format!("Name queue {chat}.")), line("assistant", "It is the walrus.".to_owned())];
        shop.write(&format!("../user/.claude/projects/shop/{chat}.jsonl"), format!("{}\n{}\n", lines[0], lines[1]));
    }
}

#[test]
fn importing_all_past_chats() {
    let shop = shop();
    leave_past_chats(&shop);
    let (start, import) = (Stored::of(&shop), ["chat", "import", "--all"]);
    for (step, fault) in (1..).flat_map(|step| ["die", "fail"].map(|fault| (step, fault))) {
        start.put_back(&shop);
        if !was_struck(&shop.with("TACIT_FAILPOINT", &format!("{fault}:{step}:file")).run(&import, "")) {
            return assert!(step > 4);
        }
        shop.ask(&import);
        let chats = shop.ask(&["list", "chats"]);
        let turns = |id: &str| shop.ask(&["read", id])["turns"].as_array().unwrap().len();
        assert_eq!(column(&chats, "id").into_iter().map(turns).collect::<Vec<_>>(), [2, 2], "{fault} at {step}");
    }
}

#[test]
fn saving_a_turn_from_a_hook() {
    let shop = shop();
    Chat::with_claude(&shop, "a").prompt("Fix the mailer");
    let stop =
        json!({"session_id": "a", "cwd": shop.root, "hook_event_name": "Stop", "last_assistant_message": "Done."});
    Write::new(&shop, Promise::Resumable, &["hook", "claude"], &stop.to_string())
        .survives_faults()
        .leaves_newer_stores_alone();
}

fn document(shop: &Checkout, text: &str) -> String {
    shop.write("../user/runbook.md", text);
    shop.scratch("user/runbook.md").to_str().unwrap().to_owned()
}

#[test]
fn importing_a_document_for_the_team() {
    let shop = shop();
    test(&shop, Promise::Resumable, &["import", &document(&shop, "Promote the replica."), "--team"]);
}

#[test]
fn removing_a_document() {
    let shop = shop();
    test_purge(&shop, ["library", "remove"], &made(&shop, &["import", &document(&shop, "Promote the quagga.")]));
}

#[test]
fn accepting_a_lesson() {
    let shop = shop();
    let model = ScriptedModel::start(|told| says(if told.contains("otter") { "Make otter." } else { "Make docs." }));
    shop.settings(&model.settings());
    let case = json!({"name": "docs", "prompt": "How are docs built?", "checks": [{"answer_contains": "otter"}]});
    let lesson =
        json!({"kind": "knowledge", "title": "Docs", "advice": "Run make otter.", "why": "Told.", "cases": [case]});
    let lesson = shop.attempt(&["learning", "propose", "-"], &lesson.to_string());
    shop.ask(&["learning", "validate", field(&lesson, "id"), "--revision", field(&lesson, "revision")]);
    test_on(&shop, Promise::Resumable, ["learning", "accept"], field(&lesson, "id"), &[]);
}

#[test]
fn migrating() {
    let shop = shop();
    let line = |id: &str| json!({"id": id, "ts": "2026-03-01T10:00:00Z", "text": format!("The {id} is fed daily.")});
    shop.write(".fornix/memories/main.jsonl", format!("{}\n{}\n", line("walrus"), line("otter")));
    test(&shop, Promise::Resumable, &["migrate"]);
}

#[test]
fn restoring() {
    let shop = shop();
    let ids = ["main", "personal"].map(|scope| made(&shop, &["remember", "--scope", scope, &format!("In {scope}.")]));
    shop.ask(&["export", "../out"]);
    for id in &ids {
        shop.ask(&["memory", "forget", id, "--revision", &revision_of(&shop, id)]);
    }
    test(&shop, Promise::Resumable, &["restore", "../out"]);
}

#[test]
fn linking_a_clone() {
    let old = shop();
    made(&old, &["remember", "--scope", "personal", "Old walrus"]);
    old.git(&["clone", "-q", ".", "../again"]);
    let again = old.at(old.scratch("again"));
    made(&again, &["remember", "--scope", "personal", "New walrus"]);
    Write::new(&again, Promise::Resumable, &["project", "link", "shop"], "").survives_faults();
}

#[test]
fn setting_an_agent_up_and_undoing_it() {
    let shop = shop();
    shop.write(".claude/settings.local.json", "{\"model\": \"mine\"}");
    let (set_up, undo) = (["setup", "claude", "--yes"], ["setup", "claude", "--yes", "--undo"]);
    Write::new(&shop, Promise::Resumable, &set_up, "").survives_faults();
    Write::new(&shop, Promise::Resumable, &undo, "").survives_faults();
    assert_eq!(shop.read(".claude/settings.local.json"), "{\"model\": \"mine\"}");
}

#[test]
fn changing_the_sync_mode() {
    test(&shop(), Promise::Atomic, &["sync", "readonly"]);
}

#[test]
fn writing_the_brief_into_the_work_tree() {
    let shop = shop();
    shop.write(".git/info/exclude", "/.tacit-context.md\n");
    Write::new(&shop, Promise::Atomic, &["brief", "--write"], "").survives_faults();
}

#[test]
fn the_brief_is_written_once_for_a_change_to_several_records() {
    let shop = shop();
    let ids = ["Lunch is at noon.", "Lunch is free."].map(|text| made(&shop, &["remember", "--pin", text]));
    shop.ask(&["brief", "--write"]);
    let start = Stored::of(&shop);
    let struck = |step: usize| {
        start.put_back(&shop);
        let merge = ["memory", "merge", &ids[0], &ids[1], "--summary", "We eat together."];
        let output = shop.with("TACIT_FAILPOINT", &format!("die:{step}:file.write")).run(&merge, "");
        was_struck(&output).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
    };
    assert_eq!((1..).map_while(struck).filter(|step| step.contains(".tacit-context.md")).count(), 1);
    assert!(!shop.read(".tacit-context.md").contains("Lunch"));
}

#[test]
fn a_killed_export_is_cleared_by_the_next() {
    let shop = shop();
    let killed = shop.with("TACIT_FAILPOINT", "die:3:file").run(&["export", "../out/all"], "");
    let names = || shop.scratch("out").read_dir().unwrap().map(|child| child.unwrap().file_name()).collect::<Vec<_>>();
    assert!(was_struck(&killed) && names() != ["all"]);
    shop.ask(&["export", "../out/all"]);
    assert_eq!(names(), ["all"]);
}

#[test]
fn a_note_outlives_a_first_run_that_could_not_record_the_projects_key() {
    let shop = Checkout::lexical(&[]);
    let obstacles = [".git/tacit", "../home/paths"];
    obstacles.iter().for_each(|folder| shop.write(folder, "a file in the folder's place"));
    let id = made(&shop, &["remember", "--scope", "personal", "Mine."]);
    obstacles.iter().for_each(|folder| std::fs::remove_file(shop.root.join(folder)).unwrap());
    assert_eq!(shop.ask(&["read", &id])["text"], "Mine.");
}

/// Strikes at each step of `index`, and expects the next search to find the files as they are.
fn index_survives(faults: &[&str], from_nothing: bool) {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    shop.ask(&["index", "--lexical"]);
    for (step, fault) in (1..).flat_map(|step| faults.iter().map(move |fault| (step, fault))) {
        let (plan, word) = (format!("{fault}:{step}:index"), format!("walrus{fault}{step}x"));
        shop.write("src/queue.py", format!("def {word}():\n    return 'queue'\n"));
        shop.write(".tacit/memories/facts/queue.md", format!("The queue is {word}.\n"));
        shop.git(&["commit", "-q", "--allow-empty", "-m", &format!("Feed the otter{word}")]);
        if from_nothing {
            std::fs::remove_dir_all(shop.scratch("cache")).unwrap();
        }
        let output = shop.with("TACIT_FAILPOINT", &plan).run(&["index", "--lexical", "--json"], "");
        if !was_struck(&output) {
            return assert!(step > 4, "{plan}");
        }
        if output.status.code() != Some(KILLED) {
            let is_saved =
                || !was_struck(&shop.with("TACIT_FAILPOINT", "die:1:index.words").run(&["index", "--lexical"], ""));
            let says_unsaved = String::from_utf8_lossy(&output.stdout).contains("not saved");
            assert!(output.status.success() && (says_unsaved || is_saved()), "{plan}: {output:?}");
        }
        let found = shop.ask(&["search", "queue"]);
        let texts = column(&found, "title");
        assert!(texts.len() == 2 && texts.iter().all(|text| text.contains(&word)), "{plan}: {found}");
        let found = shop.ask(&["search", "--in", "history", &format!("otter{word}")]);
        assert_eq!(column(&found, "title"), [format!("Feed the otter{word}")], "{plan}");
    }
}

#[test]
fn building_the_indexes() {
    index_survives(&["die", "full"], true);
}

#[test]
fn updating_the_indexes() {
    index_survives(&["die", "fail"], false);
}
