//! Real git and a real file system at their most awkward, under a running server.

use std::fs;

use serde_json::{Value, json};

use crate::{
    editors::keeper::broken_rules,
    editors::lsp::{FILE, decide},
    harness::{BILLING, CENTS, Checkout, column, field},
    kinds::learning,
    lsp_client::{Editor, uri},
    mcp_client::Agent,
};

const PORT: &str = ".tacit/memories/facts/port.md";
const PROMPT: &str = "invoice amounts: whole cents or floats, after the spring audit?";

fn note(id: &str, text: &str) -> String {
    format!("---\nid: {id}\n---\n{text}\n")
}

fn stops(shop: &Checkout, arguments: &[&str]) {
    assert!(!shop.program("git").args(arguments).output().unwrap().status.success(), "git {arguments:?}");
}

fn sorted(found: Value) -> Vec<String> {
    let mut texts: Vec<String> = column(&found, "abstract").into_iter().map(str::to_owned).collect();
    texts.sort();
    texts
}

/// The text of every memory, on which the running server and a command must agree.
#[track_caller]
fn served(shop: &Checkout, editor: &mut Editor) -> Vec<String> {
    editor.idle();
    let texts = sorted(editor.ask("tacit/search", json!({"query": "", "in": "memories"})));
    assert_eq!(texts, sorted(shop.ask(&["list", "memories/facts"])));
    texts
}

fn named_by_check(shop: &Checkout) -> Vec<String> {
    let checked = shop.attempt(&["check"], "");
    checked["problems"].as_array().unwrap().iter().map(|problem| field(problem, "path").to_owned()).collect()
}

/// `main` and `side` both change the port, and `side` adds a note before and after that.
fn diverged() -> Checkout {
    let shop = Checkout::lexical(&[(PORT, &note("port", "Port 1."))]);
    shop.git(&["checkout", "-qb", "side"]);
    for (id, text) in [("early", "Early."), ("port", "Port 2."), ("late", "Late.")] {
        shop.write(&PORT.replace("port", id), note(id, text));
        shop.commit(id);
    }
    shop.git(&["checkout", "-q", "main"]);
    shop.write(PORT, note("port", "Port 3."));
    shop.commit("Port");
    shop
}

#[test]
fn a_rebase_that_stops_half_way_serves_what_is_settled_and_nothing_else() {
    let shop = diverged();
    shop.git(&["checkout", "-q", "side"]);
    let mut editor = Editor::start(&shop);
    stops(&shop, &["rebase", "main"]);
    assert_eq!(served(&shop, &mut editor), ["Early."]);
    assert_eq!(broken_rules(&mut editor, PORT).unwrap(), ["broken-record"]);
    shop.git(&["rebase", "--abort"]);
    assert_eq!(served(&shop, &mut editor), ["Early.", "Late.", "Port 2."]);

    stops(&shop, &["rebase", "main"]);
    editor.ask("tacit/memory/add", json!({"text": "Meanwhile."}));
    shop.write(PORT, note("port", "Port 4."));
    shop.git(&["add", PORT]);
    shop.git(&["-c", "core.editor=true", "rebase", "--continue"]);
    assert_eq!(served(&shop, &mut editor), ["Early.", "Late.", "Meanwhile.", "Port 4."]);
    assert_eq!((broken_rules(&mut editor, PORT), named_by_check(&shop)), (Some(vec![]), vec![]));
}

#[test]
fn a_cherry_picked_note_keeps_its_anchor_and_is_there_once_after_the_merge() {
    let shop = Checkout::lexical(&[(FILE, BILLING)]);
    shop.git(&["checkout", "-qb", "side"]);
    shop.write("other.txt", "");
    shop.commit("Only here");
    let record = decide(&shop, CENTS);
    shop.commit("Decide");
    shop.git(&["checkout", "-q", "main"]);
    let mut editor = Editor::start(&shop);
    editor.open(FILE, BILLING);
    assert_eq!(editor.hover(FILE, 3, 11), "");
    for step in [&["cherry-pick", "side"][..], &["merge", "-q", "-m", "Merge", "side"]] {
        shop.git(step);
        editor.idle();
        let shown = editor.hover(FILE, 3, 11);
        assert!(shown.contains("spring audit") && !shown.contains("stale"), "{shown}");
        assert_eq!(column(&shop.ask(&["list", "memories/decisions"]), "revision"), [field(&record, "revision")]);
    }
}

#[test]
fn a_record_that_one_side_deleted_and_the_other_edited_is_withheld_until_git_is_told() {
    let shop = Checkout::lexical(&[(PORT, &note("port", "Port 1.")), ("README.md", "")]);
    shop.git(&["checkout", "-qb", "deleted"]);
    shop.git(&["rm", "-q", PORT]);
    shop.commit("Delete");
    shop.git(&["checkout", "-q", "main"]);
    shop.write(PORT, note("port", CENTS));
    shop.commit("Edit");
    let mut editor = Editor::start(&shop);
    // On the side that edited it, the merge does not even touch the file.
    for (ours, theirs) in [("main", "deleted"), ("deleted", "main")] {
        shop.git(&["checkout", "-q", ours]);
        editor.idle();
        stops(&shop, &["merge", theirs]);
        assert_eq!(shop.prompt_hook(ours, PROMPT), "");
        assert_eq!((served(&shop, &mut editor), named_by_check(&shop)), (vec![], vec![PORT.to_owned()]));
        assert_eq!(broken_rules(&mut editor, PORT).unwrap(), ["broken-record"]);
        shop.refused("not-found", &["read", "port"]);

        shop.git(&["add", PORT]);
        assert!(shop.prompt_hook(&format!("{ours} again"), PROMPT).contains(CENTS));
        assert_eq!((served(&shop, &mut editor).len(), broken_rules(&mut editor, PORT)), (1, Some(vec![])));
        shop.git(&["merge", "--abort"]);
    }
}

#[test]
fn two_files_that_a_merge_gives_one_id_are_both_withheld() {
    let copy = ".tacit/memories/facts/copy.md";
    let shop = Checkout::lexical(&[]);
    for (branch, path, text) in [("side", copy, "Port 2."), ("main", PORT, "Port 1.")] {
        shop.git(&["checkout", "-q", "main"]);
        shop.git(&["checkout", "-qB", branch]);
        shop.write(path, note("port", text));
        shop.commit(branch);
    }
    let mut editor = Editor::start(&shop);
    shop.git(&["merge", "-q", "-m", "Merge", "side"]);
    assert_eq!((served(&shop, &mut editor), named_by_check(&shop)), (vec![], vec![copy.to_owned(), PORT.to_owned()]));
    Agent::start(&shop).refused("not-found", "write", json!({"id": "port", "text": "Port 3."}));
    shop.git(&["rm", "-q", copy]);
    assert_eq!(served(&shop, &mut editor), ["Port 1."]);
}

#[test]
fn a_checkout_of_ten_thousand_files_is_followed() {
    let shop = Checkout::lexical(&[]);
    // Written straight into git, so that only the checkout touches the disk.
    let file = |path: String, text: String| format!("M 644 inline {path}\ndata {}\n{text}\n", text.len());
    let code = (0..9_900)
        .map(|n| file(format!("{}/{n}.{}", n % 100, if n % 99 == 0 { "txt" } else { "png" }), format!("walrus{n}x")));
    let notes = (0..100).map(|n| file(format!(".tacit/memories/facts/{n}.md"), format!("Fact {n}.")));
    let head = "commit refs/heads/large\ncommitter Test <test@example.com> 0 +0000\ndata 0\nfrom refs/heads/main\n";
    fs::write(shop.scratch("stream"), head.to_owned() + &code.chain(notes).collect::<String>()).unwrap();
    let stream = fs::File::open(shop.scratch("stream")).unwrap();
    assert!(shop.program("git").args(["fast-import", "--quiet"]).stdin(stream).status().unwrap().success());

    let mut editor = Editor::start(&shop);
    shop.git(&["checkout", "-q", "large"]);
    editor.idle();
    let indexed = || shop.ask(&["status"])["code"]["files"].clone();
    assert_eq!(
        (indexed(), &editor.ask("tacit/read", json!({"address": "memories"}))["count"]),
        (json!(101), &json!(100))
    );
    editor.notices(|| shop.write("99/saved.txt", "falcon"));
    assert_eq!(indexed(), 102);
    shop.git(&["checkout", "-q", "main"]);
    assert_eq!((served(&shop, &mut editor), indexed()), (vec![], json!(2)));
}

#[test]
fn without_watches_a_server_says_so_once_and_still_answers() {
    let shop = Checkout::lexical(&[(PORT, &note("port", "Port 1."))]);
    let mut editor = Editor::start(&shop.with("TACIT_FAILPOINT", "full:1:watch"));
    let warnings = |editor: &mut Editor| {
        let said = [editor.heard("window/showMessage"), editor.heard("window/logMessage")].concat();
        said.iter().filter(|it| field(it, "message").contains("not every folder can be watched")).count()
    };
    assert_eq!(warnings(&mut editor), 1);
    shop.write("src/new.rs", "fn walrus() {}\n");
    assert_eq!(column(&editor.ask("tacit/search", json!({"query": "walrus"})), "path"), ["src/new.rs"]);
    shop.write(PORT, note("port", "Port 2."));
    assert_eq!(editor.ask("tacit/read", json!({"address": "port"}))["text"], "Port 2.");
    assert_eq!((served(&shop, &mut editor), warnings(&mut editor)), (vec!["Port 2.".to_owned()], 0));
}

#[test]
fn a_server_sees_edits_that_keep_size_and_time() {
    let shop = Checkout::lexical(&[(PORT, &note("port", "Port 1.")), (FILE, BILLING)]);
    let record = decide(&shop, CENTS);
    let mut editor = Editor::start(&shop);
    for (path, old, new) in [(PORT, "1", "2"), (FILE, "total", "tally"), (field(&record, "path"), "spring", "winter")] {
        let modified = shop.root.join(path).metadata().unwrap().modified().unwrap();
        shop.write(path, shop.read(path).replace(old, new));
        fs::File::options().write(true).open(shop.root.join(path)).unwrap().set_modified(modified).unwrap();
    }
    editor.idle();
    let found = editor.ask("tacit/search", json!({"query": "tally", "in": "code"}));
    assert_eq!(column(&found, "symbol"), ["Invoice.tally"]);
    for (word, count) in [("winter", 1), ("spring", 0)] {
        assert_eq!(column(&editor.ask("tacit/search", json!({"query": word, "in": "memories"})), "id").len(), count);
    }
}

/// Windows lets nobody remove or move a folder that a process works in.
#[cfg(unix)]
#[test]
fn a_removed_work_tree_takes_no_more_notes_and_is_served_again_if_it_returns() {
    let shop = Checkout::lexical(&[(PORT, &note("port", "Port 1."))]);
    let add = || shop.git(&["worktree", "add", "-q", "--detach", "../side"]);
    add();
    let side = shop.at(shop.scratch("side"));
    let (mut editor, mut agent) = (Editor::start(&side), Agent::start(&side));
    agent.call("write", json!({"text": "Mine.", "scope": "personal"}));
    shop.git(&["worktree", "remove", "--force", "../side"]);
    agent.refused("not-found", "write", json!({"text": "Lost."}));
    assert_eq!(editor.attempt("tacit/memory/add", json!({"text": "Lost."}))["error"]["data"]["code"], "not-found");
    editor.idle();
    assert!(!side.root.exists());
    assert_eq!(column(&shop.ask(&["search", "mine"]), "abstract"), ["Mine."]);

    add();
    assert_eq!(served(&side, &mut editor), ["Mine.", "Port 1."]);
    agent.call("write", json!({"text": "Back."}));
    assert_eq!(served(&side, &mut editor), ["Back.", "Mine.", "Port 1."]);
}

#[cfg(unix)]
#[test]
fn an_agent_follows_a_moved_checkout_and_nothing_is_written_where_it_was() {
    let shop = Checkout::lexical(&[(FILE, BILLING)]);
    let depot = shop.sibling("depot", &[]);
    let folders = [&depot, &shop].map(|checkout| json!({"uri": uri(&checkout.root), "name": ""}));
    let (mut editor, mut agent) = (Editor::with(&depot, json!({"workspaceFolders": folders})), Agent::start(&shop));
    decide(&shop, CENTS);
    agent.call("write", json!({"text": "Mine.", "scope": "personal"}));
    let moved = shop.at(shop.scratch("moved"));
    fs::rename(&shop.root, &moved.root).unwrap();

    agent.call("write", json!({"text": "Ours."}));
    let stray = editor.attempt("tacit/memory/add", json!({"text": "Lost.", "uri": uri(&shop.root)}));
    assert_eq!(stray["error"]["data"]["code"], "not-found");
    assert!(!shop.root.exists() && !depot.root.join(".tacit").exists());
    assert_eq!(sorted(moved.ask(&["list", "memories/facts"])), ["Mine.", "Ours."]);
    assert_eq!(moved.ask(&["check"])["anchors"][0]["state"], "intact");
}

#[test]
fn a_clone_with_windows_line_ends_agrees_on_revisions_reviews_anchors_and_proofs() {
    let model = learning::model();
    let shop = learning::shop_with(&model);
    shop.write(FILE, BILLING);
    shop.write("query.sql", "select 1;\nselect 2;\n");
    shop.commit("Code");
    let anchors = ["src/billing.rs#Invoice.total", "src/billing.rs:3-6", "src/billing.rs", "query.sql", "query.sql:2"];
    let remember = |checkout: &Checkout, text: &str| {
        checkout
            .ask(&[vec!["remember", text], anchors.iter().flat_map(|anchor| ["--anchor", anchor]).collect()].concat())
    };
    let record = remember(&shop, CENTS);
    let id = field(&record, "id");
    shop.ask(&["memory", "review", id, "--revision", field(&record, "revision"), "--reason", "checked"]);
    let lesson = learning::accepted(&shop, &learning::proposal(learning::ADVICE));
    shop.commit("Knowledge");
    shop.git(&["clone", "-q", "-c", "core.autocrlf=true", ".", "../clone"]);
    let clone = shop.at(shop.scratch("clone"));
    assert!(clone.read(field(&record, "path")).contains("\r\n") && clone.read(FILE).contains("\r\n"));

    let verdicts = |checkout: &Checkout| {
        let (note, lesson) = (checkout.ask(&["read", id]), checkout.ask(&["learning", "show", field(&lesson, "id")]));
        json!([note["revision"], note["review"], lesson["revision"], lesson["stage"], checkout.ask(&["check"])])
    };
    let (ours, theirs) = (verdicts(&shop), verdicts(&clone));
    assert_eq!((&ours[1], &ours[3], &ours), (&json!("reviewed"), &json!("accepted"), &theirs));
    assert!(theirs[4]["anchors"].as_array().unwrap().iter().all(|anchor| anchor["state"] == "intact"));

    // What is written there holds here, and rewrites no line that it does not change.
    remember(&clone, "Totals are summed in order.");
    clone.ask(&["memory", "pin", id, "--revision", theirs[0].as_str().unwrap()]);
    assert!(clone.git(&["diff", "--numstat"]).starts_with("1\t0\t"));
    assert!(clone.read(field(&record, "path")).split_inclusive('\n').all(|line| line.ends_with("\r\n")));
    clone.commit("More");
    shop.git(&["pull", "-q", "../clone", "main"]);
    assert_eq!((verdicts(&shop), &verdicts(&shop)[4]["hints"]), (verdicts(&clone), &json!([])));
}
