//! Every kind of write, struck at each of its steps in turn. The steps are found by counting, so a new one is covered.

use std::{collections::BTreeMap, process::Output};

use serde_json::{Value, json};

use crate::{
    chats,
    harness::{BILLING, Checkout, column, field},
    hooks::Chat,
    scripted_model::{ScriptedModel, says},
    stored::Stored,
};

/// In every text that a test purges.
const DOOMED: &str = "quagga";
const KILLED: i32 = 137;

/// What may be left when a write does not succeed.
#[derive(Clone, Copy, PartialEq)]
enum Promise {
    /// All of it or nothing, and after an error nothing, unless the error says otherwise.
    Atomic,
    /// The same after an error. After a kill, asking again finishes it.
    RolledBack,
    /// Asking again finishes it.
    Resumable,
}

struct Write<'a> {
    shop: &'a Checkout,
    arguments: Vec<String>,
    input: String,
    promise: Promise,
    start: Stored,
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
    purges: bool,
}

impl<'a> Write<'a> {
    /// Runs it once undisturbed, to learn what it does.
    fn new(shop: &'a Checkout, promise: Promise, arguments: &[&str], input: &str) -> Self {
        let (start, arguments) = (Stored::of(shop), arguments.iter().map(ToString::to_string).collect());
        let before = start.data_since(&start);
        let mut write = Self {
            shop,
            arguments,
            input: input.to_owned(),
            promise,
            after: before.clone(),
            before,
            start,
            purges: false,
        };
        let output = write.run(shop);
        assert!(output.status.success(), "{output:?}");
        write.after = write.data();
        write.purges = write.start.holds(DOOMED) && !Stored::of(shop).holds(DOOMED);
        assert_ne!(write.before, write.after);
        write
    }

    fn line(&self) -> Vec<&str> {
        self.arguments.iter().map(String::as_str).chain((!self.is_hook()).then_some("--json")).collect()
    }

    fn is_hook(&self) -> bool {
        self.arguments[0] == "hook"
    }

    fn run(&self, shop: &Checkout) -> Output {
        shop.run(&self.line(), &self.input)
    }

    fn data(&self) -> BTreeMap<String, String> {
        Stored::of(self.shop).data_since(&self.start)
    }

    /// As a person would: if the item has changed, they read it again.
    fn run_again(&self) -> Output {
        let (output, mut line) = (self.run(self.shop), self.line());
        let Some(flag) = line.iter().position(|word| *word == "--revision") else { return output };
        if error_of(&output)["code"] != "conflict" {
            return output;
        }
        let revision = revision_of(self.shop, line[flag - 1]);
        line[flag + 1] = &revision;
        self.shop.run(&line, "")
    }

    /// Checks what a disturbed run left, and that the work can be finished.
    fn judge(&self, output: &Output, case: &str) {
        let (left, error, killed) = (self.data(), error_of(output), output.status.code() == Some(KILLED));
        let case = format!("{case}: {output:?}");
        if self.is_hook() {
            assert!(killed || output.status.success(), "{case}");
        } else if output.status.success() {
            assert_eq!(left, self.after, "success was claimed. {case}");
        } else if killed {
            assert!(self.promise != Promise::Atomic || left == self.before || left == self.after, "{left:#?} {case}");
        } else {
            assert!(error["code"] == "io" && error["hint"] != "", "{case}");
            let admits = ["did not confirm", "may be done"].iter().any(|words| error.to_string().contains(words));
            assert!(self.promise == Promise::Resumable || admits || left == self.before, "{left:#?} {case}");
        }
        let now = Stored::of(self.shop);
        if now.temporary_files().iter().any(|file| file.starts_with(&self.shop.root)) {
            assert!(!self.shop.git(&["status", "--porcelain", "-uall"]).contains(".tmp"), "{case}");
        }
        if left != self.after {
            let again = self.run_again();
            assert!(again.status.success(), "it cannot be finished: {again:?} after {case}");
            assert_eq!(self.data(), self.after, "{case}");
        }
        assert!(!(self.purges && Stored::of(self.shop).holds(DOOMED)), "{case}");
    }

    /// False once the write has fewer steps.
    fn strike(&self, plan: &str) -> bool {
        self.start.put_back(self.shop);
        let output = self.run(&self.shop.with("TACIT_FAILPOINT", plan));
        self.judge(&output, plan);
        was_struck(&output)
    }

    fn survives_faults(&self) -> &Self {
        let mut step = 1;
        while self.strike(&format!("die:{step}:file")) {
            self.strike(&format!("fail:{step}:file"));
            // Only a write that takes itself back has more to do after its first failure.
            if self.promise == Promise::RolledBack {
                self.strike(&format!("full:{step}:file"));
            }
            step += 1;
        }
        assert!(step > 2, "no failpoint was reached: is this a debug build?");
        assert_eq!(Stored::of(self.shop).temporary_files(), Vec::<&std::path::PathBuf>::new(), "they pile up");
        #[cfg(unix)]
        {
            self.start.put_back(self.shop);
            self.judge(&crate::unwritable::without_room(self.shop, &self.line(), &self.input), "no room");
        }
        self
    }

    /// Neither store is changed once its settings say that a later Tacit laid it out.
    fn leaves_newer_stores_alone(&self) {
        self.start.put_back(self.shop);
        let settings = self.shop.read("../home/config.toml");
        self.shop.write("../home/config.toml", format!("format = 2\n{settings}"));
        self.shop.write(".tacit/config.toml", "format = 2\n");
        let (before, output) = (self.data(), self.run(self.shop));
        let error = error_of(&output);
        assert!(
            self.is_hook() || (error["code"] == "read-only" && field(&error, "hint").contains("Upgrade")),
            "{output:?}"
        );
        assert_eq!(self.data(), before);
    }
}

fn was_struck(output: &Output) -> bool {
    String::from_utf8_lossy(&output.stderr).contains("failpoint ")
}

fn error_of(output: &Output) -> Value {
    serde_json::from_slice::<Value>(&output.stdout).unwrap_or_default()["error"].clone()
}

fn revision_of(shop: &Checkout, id: &str) -> String {
    field(&shop.ask(&["read", id]), "revision").to_owned()
}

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
    let commit = shop.ask(&["session", "commit", &chat]);
    assert_eq!(commit["details"]["waiting"], "3");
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
