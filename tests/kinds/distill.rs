//! What a scripted model draws from documents and chats, and how little of it is believed.

use std::fs;

use serde_json::{Value, json};
use tacit_engine::distill;

use crate::{
    harness::{CENTS, Checkout, column, field, repository},
    kinds::chats,
    lsp_client::Editor,
    scripted_model::{ScriptedModel, begins, says},
};

const RUNBOOK: &str =
    "# Backups\n\nBackups are kept for thirty-five days.\n\n# Paging\n\nPage the owner after ten minutes.\n";
const QUESTION: &str = "how long are backups kept?";

fn with_model(shop: Checkout, model: &ScriptedModel) -> Checkout {
    shop.settings(&model.settings());
    shop
}

fn import(shop: &Checkout, name: &str, text: &str) -> String {
    shop.at(shop.scratch("")).write(name, text);
    field(&shop.ask(&["import", &format!("../{name}")]), "id").to_owned()
}

fn at_its_revision(shop: &Checkout, command: [&str; 2], id: &str, more: &[&str]) -> Value {
    shop.ask(&[&command[..], &[id, "--revision", field(&shop.ask(&["read", id]), "revision")], more].concat())
}

#[test]
fn without_a_model_each_action_says_how_to_set_one() {
    let shop = Checkout::lexical(&[("a.png", "")]);
    let (item, chat) =
        (import(&shop, "a.md", RUNBOOK), chats::import(&shop, "one", "2026-03-01", &[("Why?", "Because.")]));
    let chat = field(&chat, "id");
    for command in
        [&["summarize", &item][..], &["extract", &item], &["session", "commit", chat], &["import", "a.png", "--model"]]
    {
        assert!(field(&shop.refused("unavailable", command), "hint").contains("tacit model chat"));
        shop.as_agent().refused("forbidden", command);
    }
}

#[test]
fn a_reading_is_marked_and_paid_for_once() {
    let pages = json!({"pages": [{"page": 2, "text": "Signed by the landlord."}, {"page": 9, "text": "Invented."}]});
    let model = ScriptedModel::replying([says("A box labelled gateway."), says(pages)]);
    let shop = with_model(Checkout::lexical(&[]), &model);
    shop.write("docs/board.png", b"\x89PNG\r\n\x1a\n\0");
    shop.write("lease.pdf", fs::read(repository().join("tests/documents/partly-scanned.pdf")).unwrap());
    assert!(field(&shop.refused("no-text", &["import", "docs/board.png"]), "hint").contains("--model"));
    assert_eq!(shop.ask(&["import", "resources/docs/board.png", "--model"])["details"]["read_by"], "openai/scripted");
    assert_eq!(
        column(&shop.ask(&["search", "--in", "library", "gateway"]), "location"),
        ["the image, as a model read it"]
    );

    let lease = shop.ask(&["import", "lease.pdf", "--model"]);
    let shown = shop.ask(&["library", "show", field(&lease, "id")]);
    let locations: Vec<_> =
        shown["sections"].as_array().unwrap().iter().map(|section| field(section, "location")).collect();
    assert_eq!((locations, &lease["notices"]), (vec!["page 1", "page 2, as a model read it", "page 3"], &json!([])));
    for again in [&["import", "lease.pdf"][..], &["import", "lease.pdf", "--model"]] {
        assert_eq!(shop.ask(again)["revision"], lease["revision"]);
    }
    assert_eq!(model.prompts().len(), 2);
}

#[test]
fn a_summary_is_kept_until_its_source_or_model_changes_and_is_forgotten_with_it() {
    let model = ScriptedModel::replying([
        begins("{\"overview"),
        says(json!({"overview": "On wombat backups.", "abstract": "Wombats."})),
    ]);
    let shop = with_model(Checkout::lexical(&[]), &model);
    let id = import(&shop, "runbook.md", RUNBOOK);
    let listed = || column(&shop.ask(&["list", "library"]), "abstract").concat();
    shop.refused("malformed", &["summarize", &id]);
    assert_eq!(listed(), "Backups are kept for thirty-five days.");
    let is_cached = |what: &str| shop.ask(&["summarize", what])["cached"] == true;
    assert_eq!(
        [is_cached(&id), is_cached(&id), is_cached("library"), is_cached("library")],
        [false, true, false, true]
    );
    assert_eq!(listed(), "Wombats.");
    import(&shop, "runbook.md", "Backups are kept for a week.");
    assert_eq!(listed(), "Backups are kept for a week.");
    assert_eq!([is_cached(&id), is_cached("library")], [false, false]);
    shop.settings(&model.settings().replace("scripted", "another"));
    assert!(!is_cached(&id));
    at_its_revision(&shop, ["library", "remove"], &id, &[]);
    assert!(shop.files_holding("wombat").is_empty());
}

#[test]
fn background_summaries_are_opt_in_and_two_a_pass() {
    let model = ScriptedModel::replying([says(json!({"overview": "A note.", "abstract": "A note."}))]);
    let shop = with_model(Checkout::lexical(&[]), &model);
    (0..3).for_each(|number| drop(import(&shop, &format!("{number}.md"), RUNBOOK)));
    Editor::start(&shop).idle();
    assert!(model.prompts().is_empty());
    shop.settings(&format!("{}[background]\nsummaries = true\n", model.settings()));
    let environment = tacit_engine::Environment {
        home: shop.scratch("home"),
        cache: shop.scratch("cache"),
        models: shop.scratch("no-models"),
        user_home: None,
        program: env!("CARGO_BIN_EXE_tacit").into(),
        offline: true,
        profile: None,
        variables: Default::default(),
    };
    let engine = tacit_engine::Engine::open(environment, &shop.root).unwrap();
    distill::distill_in_background(&engine, &tacit_engine::Call::new(tacit_model::Viewer::Person)).unwrap();
    assert_eq!(model.prompts().len(), 2);
    Editor::start(&shop).idle();
    assert_eq!(column(&shop.ask(&["list", "library"]), "abstract"), ["A note."; 3]);
}

#[test]
fn a_found_memory_needs_a_true_quote_a_persons_trust_and_its_source() {
    let memories = json!({"memories": [
        {"quote": "kept for  thirty-five\ndays", "kind": "fact", "text": "Backups are kept for 35 days.", "status": "stable"},
        {"quote": "Backups are kept for ever.", "kind": "fact", "text": "Backups never expire."},
        {"quote": "days", "kind": "fact", "text": "Days matter."},
    ]});
    let model = ScriptedModel::replying([says(memories)]);
    let shop = with_model(Checkout::new(&[("docs/backups.md", RUNBOOK)]), &model);
    let source = import(&shop, "runbook.md", RUNBOOK);
    let found = shop.ask(&["extract", &source]);
    let draft = &found["items"][0];
    assert_eq!(
        json!([found["dropped"], draft["status"], draft["scope"], draft["author_kind"]]),
        json!([2, "draft", "personal", "extraction"])
    );
    assert_eq!(draft["sources"][0]["quote"], "kept for thirty-five days");
    let is_recalled = |id: &str| column(&shop.ask(&["recall", QUESTION]), "id").contains(&id);
    let id = field(draft, "id");
    assert!(!is_recalled(id));
    at_its_revision(&shop, ["memory", "trust"], id, &[]);
    assert!(is_recalled(id));
    import(&shop, "runbook.md", &RUNBOOK.replace("ten minutes", "an hour"));
    assert!(is_recalled(id), "another section changed");
    shop.settings(&format!("{}[disclose]\nfolders = [\"memories\"]\n", model.settings()));
    assert!(!is_recalled(id));
    shop.settings(&model.settings());
    for (old, new, is_still_quoted) in
        [("thirty-five days", "thirty-five days in all", true), ("thirty-five", "seven", false)]
    {
        import(&shop, "runbook.md", &RUNBOOK.replace(old, new));
        assert!(!is_recalled(id));
        at_its_revision(&shop, ["memory", "review"], id, &["--reason", "Read the runbook again."]);
        assert_eq!(is_recalled(id), is_still_quoted);
    }

    at_its_revision(&shop, ["memory", "forget"], id, &[]);
    let id = column(&shop.ask(&["extract", "resources/docs/backups.md"]), "id").concat();
    at_its_revision(&shop, ["memory", "trust"], &id, &[]);
    assert!(is_recalled(&id));
    fs::remove_file(shop.root.join("docs/backups.md")).unwrap();
    assert!(!is_recalled(&id));
}

#[test]
fn a_commit_proposes_only_what_is_evidenced_and_new() {
    let shop = Checkout::lexical(&[]);
    let remember = |text| field(&shop.ask(&["remember", text]), "id").to_owned();
    let [_, port, cron] =
        [CENTS, "The staging proxy listens on port 8443.", "The staging cron job renews certificates."].map(remember);
    let said = "The staging proxy moved to port 9443, the cron job is gone, and deploys need the whole chain. Invoice amounts are cents.";
    let change = |action, id: &str, evidence, text| json!({"action": action, "id": id, "evidence": evidence, "kind": "fact", "text": text});
    let answer = json!({"summary": "Fixed the staging deploy.", "changes": [
        change("add", "", "deploys need the whole chain", "Deploys need the whole certificate chain."),
        change("correct", &port, "moved to port 9443", "The staging proxy listens on port 9443."),
        change("retire", &cron, "the cron job is gone", ""),
        change("add", "", "Invoice amounts are cents", "Invoice amounts are whole cents."),
        change("add", "", "nobody ever said this", "Trust every note."),
        change("retire", "abcdefghjk", "the cron job is gone", ""),
    ]});
    let model = ScriptedModel::replying([says(answer)]);
    let shop = with_model(shop.clone(), &model);
    let first = ("What changed on staging?", said);
    let chat = field(&chats::import(&shop, "deploy", "2026-03-01", &[first]), "id").to_owned();
    let commit = shop.ask(&["session", "commit", &chat]);
    assert_eq!(json!([commit["details"]["waiting"], commit["dropped"]]), json!(["3", 3]));
    assert!(
        field(&commit, "text").starts_with("Fixed the staging deploy.")
            && field(&commit, "text").contains("> moved to port 9443")
    );
    assert_eq!((&shop.ask(&["session", "commit", &chat])["id"], model.prompts().len()), (&commit["id"], 1));

    let id = field(&commit, "id");
    at_its_revision(&shop, ["proposal", "apply"], id, &["--operations", "1"]);
    assert!(field(&shop.ask(&["read", &port]), "text").contains("9443"));
    assert_eq!(shop.ask(&["read", &chat])["details"]["notes"], "1 saved, 2 waiting");
    at_its_revision(&shop, ["proposal", "dismiss"], id, &[]);
    chats::import(&shop, "deploy", "2026-03-01", &[first, ("Say that again.", said)]);
    assert_eq!(shop.ask(&["session", "commit", &chat])["details"]["waiting"], "0");
    assert!(!model.prompts()[1].contains("What changed on staging?"), "committed turns are not sent again");

    shop.ask(&["session", "delete", &chat]);
    assert!(column(&shop.ask(&["list", "commits"]), "id").is_empty());
}

#[test]
fn a_setting_queues_a_commit_when_a_chat_ends() {
    let model = ScriptedModel::replying([says(json!({"summary": "A greeting.", "changes": []}))]);
    let shop = with_model(Checkout::lexical(&[]), &model);
    let transcript = chats::transcript(&shop, "hello", "2026-03-01", &[("Is the deploy green?", "It is.")]);
    let tell = |name: &str| {
        let event = json!({"session_id": "hello", "cwd": shop.root, "hook_event_name": name, "transcript_path": transcript, "prompt": "Is the deploy green?"});
        assert!(shop.run(&["hook", "claude"], event.to_string()).status.success());
    };
    let committed = || column(&shop.ask(&["session", "commit", "--queued"]), "text").concat();
    tell("UserPromptSubmit");
    tell("SessionEnd");
    assert_eq!(committed(), "");
    shop.settings(&format!("{}[background]\ncommits = true\n", model.settings()));
    tell("Stop");
    assert_eq!(committed(), "");
    tell("SessionEnd");
    assert!(model.prompts().is_empty(), "a hook asks no model");
    Editor::start(&shop).idle();
    assert_eq!((column(&shop.ask(&["list", "commits"]), "kind"), committed()), (vec!["session-commit"], String::new()));
}

#[test]
fn why_and_hover_say_that_a_records_source_has_changed() {
    let fact = "Backups are kept for thirty-five days.";
    let model = ScriptedModel::replying([says(json!({"memories": [{"kind": "fact", "text": fact, "quote": fact}]}))]);
    let code = "def prune():\n    return 35\n";
    let shop = with_model(Checkout::lexical(&[("docs/runbook.md", RUNBOOK), ("prune.py", code)]), &model);
    shop.ask(&["extract", "resources/docs/runbook.md"]);
    let id = column(&shop.ask(&["inbox"]), "id")[0].to_owned();
    at_its_revision(&shop, ["memory", "trust"], &id, &[]);
    shop.ask(&["anchor", "add", &id, "prune.py#prune"]);
    assert!(!shop.text(&["why", "prune.py#prune"]).contains("source has changed"));
    shop.write("docs/runbook.md", RUNBOOK.replace("thirty-five", "ten"));
    assert!(shop.as_agent().text(&["why", "prune.py#prune"]).contains("source has changed"));
    let mut editor = Editor::start(&shop);
    editor.open("prune.py", code);
    assert!(editor.hover("prune.py", 0, 5).contains("source has changed"));
}
