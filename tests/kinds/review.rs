//! Reviews, trust, pins, history, merging and the inbox.

use serde_json::{Value, json};

use crate::harness::{BILLING, CENTS, CENTS_PROMPT, Checkout, column, field};

/// Runs `tacit memory VERB` on a record at the revision that it has now.
fn act(shop: &Checkout, verb: &str, record: &Value, rest: &[&str]) -> Value {
    let current = shop.ask(&["read", field(record, "id")]);
    shop.attempt(
        &[&["memory", verb, field(record, "id"), "--revision", field(&current, "revision")], rest].concat(),
        "",
    )
}

fn recalled(shop: &Checkout) -> usize {
    column(&shop.ask(&["recall", CENTS_PROMPT]), "id").len()
}

fn awaiting(shop: &Checkout) -> Vec<String> {
    column(&shop.ask(&["inbox"]), "awaits").into_iter().map(str::to_owned).collect()
}

#[test]
fn an_approval_covers_one_text_and_a_dispute_stands_until_undone() {
    let shop = Checkout::lexical(&[]);
    let record = shop.ask(&["remember", CENTS]);
    assert_eq!(act(&shop, "review", &record, &["--reason", " "])["error"]["code"], "invalid");
    assert_eq!(act(&shop.as_agent(), "review", &record, &["--reason", "fine"])["error"]["code"], "forbidden");
    assert_eq!(act(&shop, "review", &record, &["--reason", "matches the ledger"])["reviewers"], json!(["Test"]));
    shop.refused(
        "conflict",
        &["memory", "dispute", field(&record, "id"), "--revision", field(&record, "revision"), "--reason", "late"],
    );
    assert_eq!(act(&shop, "pin", &record, &[])["review"], "reviewed");
    assert_eq!(act(&shop, "edit", &record, &[&format!("{CENTS} Ask finance.")])["review"], "unreviewed");
    act(&shop, "dispute", &record, &["--reason", "the ledger changed"]);
    assert_eq!((act(&shop, "edit", &record, &[CENTS])["review"].as_str(), recalled(&shop)), (Some("disputed"), 0));
    assert_eq!(
        (act(&shop, "undo", &record, &["--reason", "it did not"])["review"].as_str(), recalled(&shop)),
        (Some("reviewed"), 1)
    );
    assert_eq!(shop.read(field(&record, "path")).matches("- { action:").count(), 3);
}

#[test]
fn only_a_reviewed_record_of_the_same_project_replaces_another() {
    let shop = Checkout::lexical(&[]);
    let old = shop.ask(&["remember", "The queue is called walrus."]);
    let [new, private, shared] = ["main", "personal", "shared"]
        .map(|scope| shop.ask(&["remember", "--scope", scope, "The queue is called otter."]));
    let replace = |with: &Value| act(&shop, "replace", &old, &["--with", field(with, "id"), "--reason", "renamed"]);
    assert_eq!(replace(&new)["error"]["code"], "invalid");
    for record in [&new, &private, &shared] {
        act(&shop, "review", record, &["--reason", "checked"]);
    }
    assert!([&old, &private, &shared].into_iter().all(|with| replace(with)["error"]["code"] == "invalid"));
    assert_eq!(replace(&new)["state"], "deprecated");
    let found =
        |flags: &[&str]| column(&shop.ask(&[&["search", "--in", "memories", "walrus"], flags].concat()), "id").len();
    assert_eq!((found(&[]), found(&["--deprecated"])), (0, 1));
    assert_eq!(act(&shop, "undo", &old, &["--reason", "not yet"])["state"], "live");
}

#[test]
fn two_branches_review_one_record_and_both_reviews_survive() {
    let shop = Checkout::lexical(&[]);
    let record = shop.ask(&["remember", CENTS]);
    shop.commit("Note");
    for (branch, name) in [("side", "Second"), ("main", "First")] {
        shop.git(&["checkout", "-q", "main"]);
        shop.git(&["checkout", "-qB", branch]);
        shop.settings(&format!("name = \"{name}\""));
        act(&shop, "review", &record, &["--reason", "checked"]);
        shop.commit("Review");
    }
    assert!(!shop.program("git").args(["merge", "side"]).output().unwrap().status.success());
    shop.refused("not-found", &["read", field(&record, "id")]);
    assert_eq!(shop.ask(&["check", "--fix"])["problems"], json!([]));
    assert_eq!(shop.ask(&["read", field(&record, "id")])["reviewers"], json!(["First", "Second"]));
}

#[test]
fn history_has_diffs_from_here_and_from_git_and_an_old_text_comes_back() {
    let shop = Checkout::lexical(&[(".tacit/memories/facts/port.md", "---\nid: port\n---\nThe port is 1111.\n")]);
    let record = shop.ask(&["read", "port"]);
    act(&shop, "edit", &record, &["The port is 2222."]);
    let history = shop.ask(&["memory", "history", "port"]);
    let versions = history["versions"].as_array().unwrap();
    assert!(field(&versions[0], "diff").contains("-The port is 1111.\n+The port is 2222."), "{history}");
    assert!(versions.len() == 2 && field(&versions[1], "action").starts_with("committed in"), "{history}");
    assert_eq!(
        act(&shop, "restore", &record, &["--version", field(&record, "revision")])["abstract"],
        "The port is 1111."
    );
}

#[test]
fn history_status_and_export_give_gits_reason_and_take_no_empty_branch_for_one() {
    let shop = Checkout::lexical(&[(".tacit/memories/facts/port.md", "---\nid: port\n---\nThe port is 1111.\n")]);
    let said = |export: &str| {
        let exported = shop.attempt(&["export", shop.scratch(export).to_str().unwrap()], "");
        [
            shop.ask(&["memory", "history", "port"])["notice"].to_string(),
            shop.ask(&["status"])["git_failure"].to_string(),
            exported["problems"].to_string(),
        ]
    };
    let head = shop.git(&["rev-parse", "HEAD"]);
    std::fs::remove_file(shop.root.join(format!(".git/objects/{}/{}", &head[..2], head[2..].trim()))).unwrap();
    let damaged = said("damaged");
    assert!(damaged.iter().all(|words| words.contains("failed: ")), "{damaged:?}");
    shop.git(&["symbolic-ref", "HEAD", "refs/heads/unborn"]);
    assert_eq!(said("unborn"), ["null", "null", "[]"]);
}

#[test]
fn a_record_that_vanished_uncommitted_can_be_restored() {
    let shop = Checkout::lexical(&[]);
    let committed = shop.ask(&["remember", "Committed, then deleted on purpose."]);
    shop.commit("Note");
    shop.git(&["rm", "-q", field(&committed, "path")]);
    let cleaned = shop.ask(&["remember", "Lost to git clean."]);
    shop.git(&["worktree", "add", "-q", "../side"]);
    let elsewhere = shop.at(shop.scratch("side")).ask(&["remember", "Lost with its work tree."]);
    let counts = || ["uncommitted", "lost"].map(|count| shop.ask(&["status"])[count].as_u64().unwrap());
    assert_eq!(counts(), [1, 0]);
    shop.git(&["clean", "-fdxq"]);
    shop.git(&["worktree", "remove", "--force", "../side"]);
    assert_eq!((counts(), awaiting(&shop)), ([0, 2], vec!["lost".to_owned(); 2]));
    assert_eq!(shop.ask(&["memory", "restore", field(&elsewhere, "id")])["revision"], elsewhere["revision"]);
    shop.ask(&["memory", "forget", field(&cleaned, "id"), "--revision", field(&cleaned, "revision")]);
    assert_eq!((counts(), shop.files_holding("Lost to git clean").len()), ([1, 0], 0));
}

#[test]
fn an_agents_drafts_and_hidden_records_wait_for_a_person() {
    let shop = Checkout::lexical(&[]);
    let agent = shop.as_agent();
    shop.settings("[agents]\ndrafts = true");
    let record = agent.ask(&["remember", CENTS]);
    assert_eq!(
        (field(&record, "author_kind"), recalled(&shop), awaiting(&shop)),
        ("agent", 0, vec!["draft".to_owned()])
    );
    assert_eq!(agent.ask(&["remember", CENTS])["id"], record["id"]);
    agent.refused("forbidden", &["memory", "trust", field(&record, "id"), "--revision", field(&record, "revision")]);
    act(&shop, "trust", &record, &[]);
    assert_eq!((recalled(&shop), awaiting(&shop)), (1, vec!["review".to_owned()]));
    let proposal = act(&agent, "edit", &record, &["Amounts are floats."])["details"]["proposal"].clone();
    let proposal = shop.ask(&["read", proposal.as_str().unwrap()]);
    assert_eq!(shop.ask(&["read", field(&record, "id")])["text"], CENTS);
    shop.ask(&["proposal", "dismiss", field(&proposal, "id"), "--revision", field(&proposal, "revision")]);
    shop.settings("");
    assert_eq!(act(&agent, "forget", &record, &[])["purged"], false);
    assert_eq!((recalled(&shop), awaiting(&shop)), (0, vec!["hidden".to_owned()]));
    act(&shop, "restore", &record, &[]);
    act(&shop, "review", &record, &["--reason", "true"]);
    assert_eq!((recalled(&shop), awaiting(&shop)), (1, vec![]));
}

#[test]
fn an_agents_change_to_a_persons_record_is_a_proposal() {
    let shop = Checkout::lexical(&[]);
    let record = shop.ask(&["remember", "The port is 1111."]);
    let proposed = act(&shop.as_agent(), "edit", &record, &["The port is 2222."]);
    assert_eq!(act(&shop.as_agent(), "edit", &record, &["The port is 2222."]), proposed);
    assert_eq!((&proposed["revision"], awaiting(&shop)), (&record["revision"], vec!["proposal".to_owned()]));
    let id = field(&proposed["details"], "proposal");
    let decide = |who: &Checkout, verb| {
        who.attempt(&["proposal", verb, id, "--revision", field(&shop.ask(&["read", id]), "revision")], "")
    };
    assert!(field(&shop.ask(&["read", id]), "text").contains("-The port is 1111.\n+The port is 2222."));
    assert_eq!(decide(&shop.as_agent(), "apply")["error"]["code"], "forbidden");
    decide(&shop, "apply");
    let applied = shop.ask(&["read", field(&record, "id")]);
    assert_eq!(
        ["text", "author", "review"].map(|name| field(&applied, name)),
        ["The port is 2222.", "tester/1", "reviewed"]
    );
    decide(&shop, "revert");
    assert_eq!(shop.ask(&["read", field(&record, "id")])["revision"], record["revision"]);
    act(&shop, "edit", &record, &["The port is 3333."]);
    assert_eq!(decide(&shop, "apply")["error"]["code"], "conflict");
    act(&shop, "forget", &record, &[]);
    assert_eq!((shop.files_holding("port is 1111"), shop.files_holding("port is 2222")), (vec![], vec![]));
}

#[test]
fn a_proposed_merge_applies_whole_or_in_part_but_never_halfway() {
    let shop = Checkout::lexical(&[]);
    let [first, second] =
        ["The queue is walrus.", "The queue has four workers."].map(|text| shop.ask(&["remember", text]));
    let merged = shop.as_agent().ask(&[
        "memory",
        "merge",
        field(&first, "id"),
        field(&second, "id"),
        "--summary",
        "The walrus queue has four workers.",
    ]);
    let apply = |rest: &[&str]| {
        shop.attempt(
            &[
                &[
                    "proposal",
                    "apply",
                    field(&merged["proposal"], "id"),
                    "--revision",
                    field(&merged["proposal"], "revision"),
                ],
                rest,
            ]
            .concat(),
            "",
        )
    };
    let titles = || {
        column(&shop.ask(&["list", "memories/facts"]), "title")
            .into_iter()
            .map(str::to_owned)
            .collect::<std::collections::BTreeSet<_>>()
    };
    act(&shop, "edit", &second, &["--tag", "queue"]);
    let before = titles();
    assert_eq!((&apply(&[])["error"]["code"], titles()), (&json!("conflict"), before));
    assert_eq!(apply(&["--operations", "0,1"])["abstract"], "1 waiting, 2 applied, 0 dismissed.");
    assert_eq!(Vec::from_iter(titles()), ["The queue has four workers", "The walrus queue has four workers"]);
}

#[test]
fn near_duplicates_merge_into_the_newest_and_an_agent_leaves_peoples_alone() {
    let note = |by: &str, day: u8, text: &str| {
        format!("---\ntags: [t{day}]\ngenerated: {{ by: \"{by}\", at: 2026-03-0{day} }}\n---\n{text}")
    };
    let shop = Checkout::new(&[
        (".tacit/memories/facts/1.md", &note("human:a", 1, "Releases go out every Tuesday morning.")),
        (".tacit/memories/facts/2.md", &note("bot/1", 2, "Releases go out on Tuesday mornings.")),
        (".tacit/memories/facts/3.md", &note("bot/1", 3, "Releases go out each Tuesday morning.")),
        (".tacit/memories/facts/4.md", &note("bot/1", 4, "Releases need a signed tag.")),
    ]);
    let left =
        || column(&shop.ask(&["list", "memories/facts"]), "path").join(" ").replace(".tacit/memories/facts/", "");
    assert_eq!(shop.as_agent().ask(&["memory", "merge"])["groups"][0]["kept"]["tags"], json!(["t3", "t2"]));
    shop.ask(&["memory", "merge", "--dry-run"]);
    assert_eq!(left(), "4.md 3.md 1.md");
    shop.ask(&["memory", "merge"]);
    assert_eq!(left(), "4.md 3.md");
}

#[test]
fn a_memory_is_kept_reviewed_and_forgotten_over_json_rpc() {
    let shop = Checkout::lexical(&[]);
    let mut editor = crate::lsp_client::Editor::start(&shop);
    let kept = editor.ask("tacit/memory/add", json!({"text": CENTS, "kind": "decision", "draft": true}));
    assert_eq!(column(&editor.ask("tacit/inbox", json!({})), "awaits"), ["draft"]);
    let trusted = editor.ask("tacit/memory/trust", json!({"id": kept["id"], "revision": kept["revision"]}));
    let review = json!({"id": kept["id"], "revision": trusted["revision"], "action": "approve", "reason": "true"});
    assert_eq!(editor.ask("tacit/memory/review", review.clone())["review"], "reviewed");
    assert_eq!(editor.attempt("tacit/memory/review", review)["error"]["data"]["code"], "conflict");
    assert_eq!(editor.ask("tacit/workspace/list", json!({})), shop.ask(&["workspace", "list"]));
    for (method, wrong) in
        [("forget", json!({"id": kept["id"]})), ("add", json!({"text": "Mine.", "scopes": "personal"}))]
    {
        assert_eq!(editor.attempt(&format!("tacit/memory/{method}"), wrong)["error"]["data"]["code"], "usage");
    }
    let revision = &shop.ask(&["read", field(&kept, "id")])["revision"];
    assert_eq!(editor.ask("tacit/memory/forget", json!({"id": kept["id"], "revision": revision}))["purged"], true);
}

#[test]
fn a_disputed_text_leaves_the_brief_file_and_no_agent_writes_it_again() {
    let shop = Checkout::lexical(&[]);
    let record = shop.ask(&["remember", "--pin", CENTS]);
    shop.ask(&["brief", "--write"]);
    assert!(shop.read(".tacit-context.md").contains("whole cents"));
    act(&shop, "dispute", &record, &["--reason", "the ledger changed"]);
    assert!(!shop.read(".tacit-context.md").contains("whole cents"));
    shop.as_agent().refused("conflict", &["remember", CENTS]);
}

#[test]
fn a_context_that_vanished_uncommitted_comes_back_too() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["context", "add", "releases", "Releases go out on Tuesdays.", "--approve"]);
    shop.git(&["clean", "-fdq"]);
    shop.ask(&["memory", "restore", column(&shop.ask(&["inbox"]), "id")[0]]);
    assert_eq!(shop.ask(&["read", "contexts/releases"])["text"], "Releases go out on Tuesdays.");
}

#[test]
fn records_that_differ_in_a_number_or_a_negation_are_never_merged() {
    let shop = Checkout::new(&[]);
    for text in [
        "The payments API times out after 30 seconds.",
        "The payments API times out after 60 seconds.",
        "Always retry a failed payment call.",
        "Never retry a failed payment call.",
    ] {
        shop.ask(&["remember", text]);
    }
    assert_eq!(shop.ask(&["memory", "merge", "--threshold", "0.8"])["groups"], json!([]));
}

#[test]
fn a_summary_is_as_private_as_its_records_unless_a_scope_is_named() {
    let shop = Checkout::lexical(&[]);
    let cases = [
        (&shop, ["main", "personal"], None, "personal"),
        (&shop, ["shared", "shared"], None, "shared"),
        (&shop, ["shared", "main"], None, "personal"),
        (&shop, ["spike", "personal"], None, "spike"),
        (&shop, ["personal", "personal"], Some("main"), "main"),
        (&shop.as_agent(), ["spike", "spike"], None, "main"),
        (&shop.as_agent(), ["spike", "personal"], None, "personal"),
    ];
    for (case, (who, scopes, named, wanted)) in cases.into_iter().enumerate() {
        let note = |n: usize| who.ask(&["remember", "--scope", scopes[n], &format!("Note {n} of case {case}.")]);
        let (notes, summary) = ([note(0), note(1)], format!("Summary {case}."));
        let mut line = vec!["memory", "merge", field(&notes[0], "id"), field(&notes[1], "id"), "--summary", &summary];
        line.extend(named.into_iter().flat_map(|scope| ["--scope", scope]));
        assert_eq!(who.ask(&line)["groups"][0]["kept"]["scope"], wanted, "case {case}");
    }
}

#[test]
fn an_agents_summary_of_a_persons_named_scope_stays_there() {
    let shop = Checkout::lexical(&[]);
    let notes = ["Monday was slow.", "Tuesday too."].map(|text| shop.ask(&["remember", "--scope", "diary", text]));
    let merge = ["memory", "merge", field(&notes[0], "id"), field(&notes[1], "id"), "--summary", "A slow week."];
    let proposal = &shop.as_agent().ask(&merge)["proposal"];
    assert!(field(&shop.ask(&["read", field(proposal, "id")]), "text").contains("to diary"));
}

#[test]
fn where_agents_write_drafts_no_route_changes_a_trusted_record() {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    let agent = shop.as_agent();
    shop.settings("[agents]\ndrafts = true");
    let record = agent.ask(&["remember", CENTS]);
    assert_eq!(agent.ask(&["remember", CENTS, "--anchor", "src/billing.rs"])["updated"], true);
    act(&shop, "trust", &record, &[]);
    act(&shop, "trust", &agent.ask(&["remember", &CENTS.replace('.', "!")]), &[]);
    shop.commit("Trust them");
    let (id, trusted) = (field(&record, "id"), shop.ask(&["read", field(&record, "id")]));

    for answer in [agent.ask(&["remember", CENTS, "--tag", "wrong"]), act(&agent, "forget", &record, &[])] {
        assert!(answer["details"]["proposal"].is_string(), "{answer}");
    }
    assert!(agent.ask(&["memory", "merge", id, "--summary", "Use floats."])["proposal"].is_object());
    assert_eq!(agent.ask(&["memory", "merge"])["groups"], json!([]));
    agent.refused("forbidden", &["remember", CENTS, "--stale-after", "2020-01-01"]);
    agent.refused("forbidden", &["remember", CENTS, "--draft"]);
    agent.refused("forbidden", &["anchor", "add", id, "README.md"]);
    agent.refused("forbidden", &["anchor", "remove", id, "src/billing.rs", "--revision", field(&trusted, "revision")]);
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_applied_correction_holds_for_the_code_that_it_was_written_for() {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    let record = shop.ask(&["remember", CENTS, "--anchor", "src/billing.rs#Invoice.total"]);
    let is_stale = || shop.ask(&["read", field(&record, "id")])["stale"].is_string();
    let change = |to: &str| shop.write("src/billing.rs", BILLING.replace("sum()", to));
    let propose = |edit: &[&str]| act(&shop.as_agent(), "edit", &record, edit)["details"]["proposal"].clone();
    let decide = |verb: &str, id: &Value| {
        let proposal = shop.ask(&["read", id.as_str().unwrap()]);
        shop.ask(&["proposal", verb, field(&proposal, "id"), "--revision", field(&proposal, "revision")]);
    };
    change("product()");
    decide("apply", &propose(&["--tag", "money"]));
    assert!(is_stale());
    let proposal = propose(&["The total is a product."]);
    decide("apply", &proposal);
    assert!(!is_stale());
    decide("revert", &proposal);
    assert!(is_stale());
    change("count() as i64");
    decide("apply", &proposal);
    assert!(is_stale());
}

#[test]
fn a_vanished_entry_comes_back_with_its_journal_or_not_at_all() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["context", "add", "incidents", "--journal", "--approve"]);
    let entry = shop.ask(&["context", "append", "incidents", "The disk filled up."]);
    let restore = ["memory", "restore", field(&entry, "id")];
    shop.git(&["clean", "-fdq"]);
    shop.write(".tacit/contexts/incidents.md", "A document.");
    shop.refused("conflict", &restore);
    assert!(!shop.root.join(".tacit/contexts/incidents").exists());
    shop.git(&["clean", "-fdq"]);
    shop.ask(&restore);
    assert!(field(&shop.ask(&["read", "contexts/incidents"]), "text").contains("The disk filled up."));
    shop.text(&["check"]);

    shop.commit("Keep the journal");
    let entry = shop.ask(&["context", "append", "incidents", "The queue stalled."]);
    std::fs::remove_dir_all(shop.root.join(".tacit/contexts")).unwrap();
    shop.refused("not-found", &["memory", "restore", field(&entry, "id")]);
    assert!(!shop.root.join(".tacit/contexts").exists());
}
