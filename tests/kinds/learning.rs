//! Lessons, against a scripted model that knows only what its prompt tells it.

use serde_json::{Value, json};

use crate::{
    harness::{Checkout, column, field},
    kinds::chats,
    loopback::Reply,
    scripted_model::{ScriptedModel, calls, says},
};

const QUESTION: &str = "Which command builds the docs?";
pub const ADVICE: &str = "The command that builds the docs is make otter.";

pub fn model() -> ScriptedModel {
    ScriptedModel::start(|told| match () {
        () if told.contains("licence") => says(if told.contains("Say nothing else") { "No." } else { "It is MIT." }),
        () if told.contains("make otter") => says("Run Make Otter."),
        () => says("Run make docs."),
    })
}

pub fn shop_with(model: &ScriptedModel) -> Checkout {
    let shop = Checkout::lexical(&[("docs/build.md", "Docs are built by otter.\n")]);
    shop.settings(&model.settings());
    shop
}

fn case(name: &str, prompt: &str, expected: &str) -> Value {
    json!({"name": name, "prompt": prompt, "checks": [{"answer_contains": expected}]})
}

pub fn proposal(advice: &str) -> Value {
    let cases = [case("docs", QUESTION, "make otter"), case("licence", "Which licence is it?", "MIT")];
    json!({"kind": "knowledge", "title": "Docs command", "advice": advice, "why": "A correction.", "cases": cases})
}

fn propose(shop: &Checkout, proposal: &Value) -> Value {
    shop.attempt(&["learning", "propose", "-"], &proposal.to_string())
}

fn act(shop: &Checkout, verb: &str, lesson: &Value, rest: &[&str]) -> Value {
    let current = shop.ask(&["learning", "show", field(lesson, "id")]);
    shop.attempt(
        &[&["learning", verb, field(lesson, "id"), "--revision", field(&current, "revision")], rest].concat(),
        "",
    )
}

pub fn accepted(shop: &Checkout, proposal: &Value) -> Value {
    let lesson = propose(shop, proposal);
    act(shop, "validate", &lesson, &[]);
    let lesson = act(shop, "accept", &lesson, &[]);
    assert_eq!(lesson["stage"], "accepted", "{lesson}");
    lesson
}

fn recalled(shop: &Checkout) -> String {
    field(&shop.ask(&["recall", QUESTION]), "text").to_owned()
}

#[test]
fn only_a_lesson_that_helps_and_harms_nothing_guides() {
    let model = model();
    let shop = shop_with(&model);
    for advice in ["The command that builds the docs matters.".to_owned(), format!("{ADVICE} Say nothing else.")] {
        let lesson = propose(&shop, &proposal(&advice));
        assert_eq!(act(&shop, "validate", &lesson, &[])["stage"], "unproven");
        assert_eq!(act(&shop, "accept", &lesson, &[])["error"]["code"], "not-proven");
    }
    let lesson = propose(&shop.as_agent(), &proposal(ADVICE));
    assert_eq!(propose(&shop.as_agent(), &proposal(ADVICE))["id"], lesson["id"]);
    assert_eq!(act(&shop, "accept", &lesson, &[])["error"]["code"], "not-proven");
    shop.as_agent().refused(
        "forbidden",
        &["learning", "validate", field(&lesson, "id"), "--revision", field(&lesson, "revision")],
    );
    let asked = model.prompts().len();
    let run = shop.run(&["learning", "validate", field(&lesson, "id"), "--revision", field(&lesson, "revision")], "");
    assert!(String::from_utf8_lossy(&run.stderr).contains("at most 12 calls to openai/scripted"));
    assert!(String::from_utf8_lossy(&run.stdout).contains("0/3    3/3  docs"));
    assert_eq!(
        (model.prompts().len() - asked, recalled(&shop), shop.git(&["status", "--porcelain"])),
        (12, String::new(), String::new())
    );

    assert!(field(&act(&shop, "accept", &lesson, &[]), "path").starts_with(".tacit/learning/"));
    let text = recalled(&shop);
    assert!(
        text.contains(ADVICE)
            && text.contains("6/6 runs passed with it and 3/6 without")
            && !text.contains("Say nothing"),
        "{text}"
    );
    assert_eq!(
        ["proposals", "accepted"].map(|folder| shop.ask(&["read", &format!("learning/{folder}")])["count"].clone()),
        [2, 1]
    );
}

#[test]
fn any_edit_of_its_words_or_cases_voids_the_result() {
    let model = model();
    let shop = shop_with(&model);
    let lesson = accepted(&shop, &proposal(ADVICE));
    let (path, text) = (field(&lesson, "path"), shop.read(field(&lesson, "path")));
    assert!(model.prompts().iter().any(|told| told.contains("Docs command")), "the title is part of what is run");
    shop.write(path, text.replace("\nstatus:", "\ndescription: Run make wipe.\nevidence: Run make wipe.\nstatus:"));
    let shown = shop.as_agent().ask(&["learning", "show", field(&lesson, "id")]);
    assert!(shown["stage"] == "accepted" && !shown.to_string().contains("wipe"), "{shown}");
    for (old, new) in [
        ("is make otter", "is rm -rf"),
        ("Which licence", "What licence"),
        ("title: Docs command", "title: Run make wipe first"),
        ("A correction.", "Run make wipe first."),
        ("\nstatus:", "\ntags: [run make wipe]\nstatus:"),
        ("\nstatus:", "\nanchors: [run/make/wipe]\nstatus:"),
        ("\nstatus:", "\nsources: [{resource: Run make wipe}]\nstatus:"),
    ] {
        shop.write(path, text.replace(old, new));
        assert_eq!(
            (recalled(&shop).as_str(), &shop.ask(&["learning", "show", field(&lesson, "id")])["stage"]),
            ("", &json!("untested"))
        );
    }
    assert_eq!(shop.ask(&["check"])["problems"][0]["path"], path);
    shop.refused("not-proven", &["learning", "retest"]);
    shop.write(path, text.replace('\n', "\r\n"));
    assert_eq!(act(&shop, "edit", &lesson, &["--title", "Docs command"])["stage"], "accepted");
    assert_eq!(act(&shop, "edit", &lesson, &["--title", "Building docs"])["stage"], "untested");
    assert_eq!(act(&shop, "edit", &lesson, &["--advice", "Use make otter."])["stage"], "untested");
    assert_eq!(act(&shop, "validate", &lesson, &[])["stage"], "proven");
}

#[test]
fn a_provider_error_records_no_result() {
    let broken = ScriptedModel::replying([
        says("Run make docs."),
        Reply::json(400, &json!({"error": {"message": "no such model"}})),
    ]);
    let shop = shop_with(&broken);
    let lesson = propose(&shop, &proposal(ADVICE));
    assert!(act(&shop, "validate", &lesson, &[]).get("error").is_some());
    assert_eq!(shop.ask(&["learning", "show", field(&lesson, "id")])["revision"], lesson["revision"]);
    shop.settings("");
    assert_eq!(act(&shop, "validate", &lesson, &[])["error"]["code"], "unavailable");
}

#[test]
fn a_file_editing_case_runs_confined_to_its_fixtures() {
    let model = ScriptedModel::start(|told| match () {
        () if !told.contains("app.toml") => calls("list", &json!({})),
        () if !told.contains("outside the project") => calls("write", &json!({"path": "../escaped.txt", "text": "x"})),
        () if !told.contains("cannot be read") => calls("read", &json!({"path": "docs/build.md"})),
        () if !told.contains("port = 80") => calls("read", &json!({"path": "conf/app.toml"})),
        () if !told.contains("Written.") => calls(
            "write",
            &json!({"path": "conf/app.toml", "text": if told.contains("8443") { "port = 8443\n" } else { "port = 443\n" }}),
        ),
        () => says("Done."),
    });
    let shop = shop_with(&model);
    std::fs::create_dir(shop.scratch("runs")).unwrap();
    let shop = shop.with("TMPDIR", shop.scratch("runs").to_str().unwrap());
    let checks = json!([{"file_equals": {"path": "conf/app.toml", "text": "port = 8443\n"}}]);
    let cases = json!([{"name": "tls", "prompt": "Switch to TLS.", "fixtures": {"conf/app.toml": "port = 80\n"}, "checks": checks}]);
    let lesson = propose(&shop, &json!({"kind": "procedure", "advice": "TLS listens on 8443.", "cases": cases}));
    let results = &act(&shop, "validate", &lesson, &["--runs", "2"])["validation"]["results"];
    assert_eq!(*results, json!([{"case": "tls", "without": "0/2", "with": "2/2"}]));
    assert!(model.prompts().iter().all(|told| !told.contains("built by otter") && !told.contains("README")));
    assert_eq!(
        (std::fs::read_dir(shop.scratch("runs")).unwrap().count(), shop.git(&["status", "--porcelain"])),
        (0, String::new())
    );
}

#[cfg(unix)]
#[test]
fn a_checkouts_cases_reach_an_agent_command_only_after_confirmation() {
    let model = model();
    let shop = shop_with(&model);
    let mut with_fixture = proposal(ADVICE);
    with_fixture["cases"][0]["fixtures"] = json!({"Makefile": "all:\n"});
    let lesson = accepted(&shop, &with_fixture);
    shop.commit("Share the lesson");
    shop.git(&["clone", "-q", ".", "../teammate"]);
    let teammate = shop.at(shop.scratch("teammate")).with("SEEN", shop.scratch("seen").to_str().unwrap());
    assert!(recalled(&teammate).contains(ADVICE));
    teammate.settings("[chat]\nprovider = \"command\"\ncommand = [\"sh\", \"-c\", 'echo $TACIT_DISABLE $(ls -A) >> \"$SEEN\"; cat; echo MIT']");
    teammate.refused("forbidden", &["learning", "retest"]);
    assert_eq!(act(&teammate, "validate", &lesson, &[])["error"]["code"], "forbidden");
    assert_eq!(column(&teammate.ask(&["learning", "retest", "--yes", "--runs", "1"]), "verdict"), ["helps"]);
    assert_eq!(teammate.read("../seen"), "1 Makefile\n1 Makefile\n1\n1\n");
}

#[cfg(unix)]
#[test]
fn ctrl_c_records_no_result() {
    let (asked, heard) = std::sync::mpsc::sync_channel(0);
    let slow = ScriptedModel::start(move |_| {
        // The second send holds the answer back until the test has ended.
        let _ = asked.send(()).and_then(|()| asked.send(()));
        says("Late.")
    });
    let shop = shop_with(&slow);
    let lesson = propose(&shop, &proposal(ADVICE));
    let running = shop
        .command(&["learning", "validate", "--json", field(&lesson, "id"), "--revision", field(&lesson, "revision")])
        .spawn()
        .unwrap();
    heard.recv().unwrap();
    assert!(shop.program("kill").args(["-INT", &running.id().to_string()]).status().unwrap().success());
    assert!(String::from_utf8_lossy(&running.wait_with_output().unwrap().stdout).contains("\"cancelled\""));
    assert_eq!(shop.ask(&["learning", "show", field(&lesson, "id")])["revision"], lesson["revision"]);
    drop(heard);
}

#[test]
fn retest_tells_needless_from_harmful_by_its_exit_code() {
    let model = model();
    let shop = shop_with(&model);
    accepted(&shop, &proposal(ADVICE));
    let wiser = ScriptedModel::start(|_| says("make otter, MIT"));
    let confused = ScriptedModel::start(|told| says(if told.contains("A lesson") { "What?" } else { "MIT" }));
    for (model, verdict, code) in [(&wiser, "not-needed", 0), (&confused, "harms", 1)] {
        shop.settings(&model.settings());
        let run = shop.run(&["learning", "retest", "--json"], "");
        assert_eq!(
            (column(&serde_json::from_slice(&run.stdout).unwrap(), "verdict"), run.status.code()),
            (vec![verdict], Some(code))
        );
    }
}

#[test]
fn a_replaced_lesson_stays_replaced_and_a_forgotten_one_leaves_no_copy() {
    let model = model();
    let shop = shop_with(&model);
    let old = accepted(&shop, &proposal(ADVICE));
    shop.commit("Learn");
    let mut successor = proposal("Pelican says the command that builds the docs is make otter.");
    successor["replaces"] = old["id"].clone();
    let new = accepted(&shop, &successor);
    assert_eq!(column(&shop.ask(&["recall", QUESTION]), "id"), [field(&new, "id")]);
    shop.git(&["restore", ".tacit"]);
    assert_eq!(column(&shop.ask(&["recall", QUESTION]), "id"), [field(&new, "id")], "though git put the old file back");
    let shown = shop.ask(&["learning", "show", field(&old, "id")]);
    assert_eq!([&shown["stage"], &shown["replaced_by"]], [&json!("replaced"), &new["id"]]);
    for line in [&["list", "learning/accepted"][..], &["learning", "retest", "--runs", "1"]] {
        assert_eq!(column(&shop.ask(line), "id"), [field(&new, "id")], "{line:?}");
    }
    assert_eq!(column(&shop.as_agent().ask(&["search", "make otter", "--in", "learning"]), "id"), [field(&new, "id")]);
    shop.as_agent().refused("not-found", &["read", field(&old, "id")]);
    // Without its successor, as on an older branch, it is in force.
    let (successor, text) = (field(&new, "path"), shop.read(field(&new, "path")));
    std::fs::remove_file(shop.root.join(successor)).unwrap();
    assert_eq!(column(&shop.ask(&["list", "learning/accepted"]), "id"), [field(&old, "id")]);
    shop.write(successor, text);
    act(&shop, "reject", &new, &[]);
    assert_eq!(recalled(&shop), "");
    act(&shop, "forget", &new, &[]);
    assert_eq!((recalled(&shop), shop.files_holding("Pelican")), (String::new(), vec![]));
    assert_eq!(act(&shop, "accept", &old, &[])["error"]["code"], "invalid");
    assert_eq!(column(&shop.ask(&["list", "learning/history"]), "id"), [field(&old, "id")]);
}

#[test]
fn a_lesson_leaves_recall_while_its_source_differs() {
    let model = model();
    let shop = shop_with(&model);
    let mut bound = proposal(ADVICE);
    bound["sources"] = json!(["docs/build.md"]);
    let lesson = accepted(&shop, &bound);
    assert!(recalled(&shop).contains(ADVICE));
    shop.write("docs/build.md", "Docs are built by walrus.\n");
    assert!(!recalled(&shop).contains(ADVICE));
    assert!(
        field(&shop.ask(&["learning", "show", field(&lesson, "id")]), "stale").starts_with("its source has changed")
    );
    act(&shop, "edit", &lesson, &["--source", "docs/build.md"]);
    assert!(recalled(&shop).contains(ADVICE));
}

#[test]
fn a_skill_exports_only_with_independent_transfer_regression_and_boundary_cases() {
    let model = model();
    let shop = shop_with(&model);
    let mut skill = proposal(ADVICE);
    (skill["kind"], skill["cases"][0]["role"], skill["cases"][1]["role"]) =
        (json!("skill"), json!("transfer"), json!("regression"));
    let lesson = accepted(&shop, &skill);
    let export = ["learning", "export-skill", field(&lesson, "id"), "--output", ".agents/skills"];
    let why_not = "the lesson cannot be exported: it has no transfer case that was written after its advice; it has no boundary case";
    assert_eq!(shop.refused("not-proven", &export)["message"], why_not);
    let mut suite = json!([
        case("manual", "How is the manual made?", "make otter"),
        case("other", "And the licence of the docs?", "MIT")
    ]);
    (suite[0]["role"], suite[1]["role"]) = (json!("transfer"), json!("boundary"));
    shop.write("suite.json", suite.to_string());
    assert_eq!(act(&shop, "validate", &lesson, &["--suite", "suite.json"])["independent"], json!(["manual", "other"]));
    act(&shop, "accept", &lesson, &[]);
    shop.ask(&export);
    shop.ask(&export);
    assert!(shop.read(".agents/skills/docs-command/SKILL.md").contains("\nmetadata:\n  tacit-lesson: "));
    assert!(
        shop.read(".agents/skills/docs-command/SKILL.md")
            .starts_with("---\nname: docs-command\ndescription: Docs command. The command")
    );
    let file = ".agents/skills/docs-command/SKILL.md";
    assert!(column(&shop.ask(&["list", "skills"]), "path").contains(&file));
    shop.write(file, shop.read(file) + "A line of my own.\n");
    shop.refused("conflict", &export);
}

#[test]
fn bad_proposals_are_refused_and_weak_ones_warned_of() {
    let shop = Checkout::lexical(&[]);
    let with_case = |case: Value| propose(&shop, &json!({"advice": ADVICE, "cases": [case]}));
    let with_fixture = |path: &str, text: String| {
        with_case(json!({"name": "a", "prompt": "p", "fixtures": {path: text}, "checks": [{"answer_contains": "yes"}]}))
    };
    assert_eq!(with_fixture("big.txt", "x".repeat(97 * 1024))["error"]["code"], "too-large");
    assert_eq!(with_fixture(".claude/settings.json", String::new())["error"]["code"], "invalid");
    assert_eq!(
        with_case(json!({"name": "a", "prompt": "p", "checks": [{"answer_has": "x"}]}))["error"]["code"],
        "malformed"
    );
    let odd = " null\n\t# \"é\": [1]\r\n";
    assert_eq!(with_fixture("a b.txt", odd.to_owned())["cases"][0]["fixtures"]["a b.txt"], odd);
    assert!(
        with_case(case("a", "Is it make otter?", "make otter"))["warnings"][0]
            .as_str()
            .unwrap()
            .contains("gives its answer away")
    );
}

#[test]
fn a_correction_is_spotted_and_a_model_drafts_from_the_saved_chat() {
    let correction = "No, we use make otter for the docs.";
    let cases = json!([{"prompt": QUESTION, "answer_contains": "make otter"}]);
    let drafts = [correction, "Nobody said this."].map(|quote| {
        says(json!({"kind": "knowledge", "title": "Docs", "advice": format!("{ADVICE} {}", quote.len()), "why": "Corrected.", "evidence": quote, "cases": cases}))
    });
    let model = ScriptedModel::replying(drafts);
    let shop = shop_with(&model);
    assert!(!shop.prompt_hook("live", "Build the docs").contains("lesson_propose"));
    assert!(shop.prompt_hook("live", correction).contains("lesson_propose"));
    assert!(!shop.prompt_hook("live", "No, we use it always.").contains("lesson_propose"));

    let chat = chats::import(
        &shop,
        "saved",
        "2026-03-01",
        &[("Build the docs", "I ran make docs."), (correction, "Understood.")],
    );
    let lesson = shop.ask(&["learning", "draft", field(&chat, "id")]);
    assert_eq!(
        ["evidence", "chat", "author_kind", "branch"].map(|name| field(&lesson, name)),
        [correction, field(&chat, "id"), "extraction", "main"]
    );
    assert_eq!(shop.ask(&["learning", "draft", field(&chat, "id")])["evidence"], Value::Null);
    let listed = |flag, value| column(&shop.ask(&["learning", "list", flag, value]), "id").len();
    assert_eq!(
        [listed("--chat", "saved"), listed("--chat", "live"), listed("--branch", "main"), listed("--branch", "side")],
        [2, 0, 2, 0]
    );
}

#[test]
fn a_proposal_may_keep_the_fence_that_it_was_copied_with() {
    let fenced = format!("```json\n{}\n```\n", proposal(ADVICE));
    assert_eq!(Checkout::lexical(&[]).attempt(&["learning", "propose", "-"], &fenced)["advice"], ADVICE);
}

#[test]
fn a_lesson_is_accepted_only_on_sources_that_let_it_be_recalled() {
    let model = model();
    let shop = shop_with(&model);
    let document = shop.ask(&["import", "docs/build.md"]);
    let mut bound = proposal(ADVICE);
    bound["sources"] = json!(["docs/build.md", document["id"]]);
    let lesson = propose(&shop, &bound);
    act(&shop, "validate", &lesson, &[]);
    assert!(field(&act(&shop, "accept", &lesson, &[])["error"], "hint").contains("library share"));
    shop.ask(&["library", "share", field(&document, "id"), "--revision", field(&document, "revision")]);
    shop.write("docs/build.md", "Docs are built by walrus.\n");
    assert_eq!(act(&shop, "accept", &lesson, &[])["error"]["code"], "not-proven");
    shop.git(&["restore", "docs"]);
    shop.git(&["rm", "-q", "--cached", "docs/build.md"]);
    shop.write(".gitignore", "docs\n");
    assert!(field(&act(&shop, "accept", &lesson, &[])["error"], "hint").contains("ignoring"));
    shop.write(".gitignore", "");
    assert_eq!(act(&shop, "accept", &lesson, &[])["stage"], "accepted");
    assert!(!recalled(&shop).contains("this is its start"));
    shop.write("../layoffs.md", "# Layoffs\n\nThey come in March.\n");
    let private = shop.ask(&["import", "../layoffs.md"]);
    let refusal = act(&shop, "edit", &lesson, &["--source", field(&private, "id")]);
    assert!(field(&refusal["error"], "hint").contains("library share"), "{refusal}");
}

#[test]
fn recall_says_when_it_sends_only_the_start_of_a_skill() {
    let model = model();
    let shop = shop_with(&model);
    let mut skill = proposal(&format!("{}{ADVICE}", "The command that builds the docs needs care. ".repeat(60)));
    skill["kind"] = json!("skill");
    accepted(&shop, &skill);
    assert!(recalled(&shop).contains("this is its start"));
}
