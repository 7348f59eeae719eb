//! Search and recall over knowledge, with the real model.

use serde_json::json;

use crate::harness::{BILLING, CENTS, CENTS_PROMPT, Checkout, column, field, files_below};

const DEPLOYS: &str = "Releases go out on Tuesdays, after a night on staging.";

#[test]
fn search_goes_by_meaning_words_and_symbol() {
    let shop = Checkout::new(&[("src/billing.rs", BILLING)]);
    let chinese = "缓存的过期时间不能超过五分钟。";
    let anchored = "Never call this inside a loop.";
    shop.ask(&["remember", "--anchor", "src/billing.rs#Invoice.total", anchored]);
    for text in [CENTS, DEPLOYS, chinese] {
        shop.ask(&["remember", text]);
    }
    for (query, wanted) in
        [("money rounding", CENTS), ("which day do we ship", DEPLOYS), ("过期", chinese), ("Invoice::total", anchored)]
    {
        let found = shop.ask(&["search", "--in", "memories", query]);
        assert_eq!((field(&found, "mode"), column(&found, "snippet")[0]), ("hybrid", wanted), "{query}");
    }
    assert_eq!(shop.ask(&["search", "NEAR(\"a AND * ' OR 1; --"])["mode"], "hybrid");
    shop.refused("not-found", &["search", "--in", "nowhere", "cents"]);
}

#[test]
fn without_the_model_words_serve_and_it_says_so() {
    let shop = Checkout::lexical(&[]);
    let kept = shop.ask(&["remember", CENTS]);
    let found = shop.ask(&["search", "--in", "memories", "audits"]);
    assert_eq!((field(&found, "mode"), column(&found, "id")), ("lexical", vec![field(&kept, "id")]));
    assert!(field(&found, "notice").starts_with("Searched by words only"));
    assert_eq!(shop.ask(&["index"])["mode"], "lexical");
    assert!(shop.prompt_hook("a", CENTS_PROMPT).contains("whole cents"));
    assert_eq!(shop.prompt_hook("b", "plan the spring party"), "");
}

#[test]
fn filters_apply_before_the_limit() {
    let shop = Checkout::new(&[]);
    for n in 0..260 {
        shop.write(&format!(".tacit/memories/facts/{n}.md"), "---\nstatus: draft\n---\nThe walrus queue.");
    }
    shop.write(
        ".tacit/memories/events/old.md",
        "---\nid: old\ntags: [Ops]\ndate: 2020-01-01\n---\nA long while ago a walrus was seen near a queue of ships.",
    );
    shop.ask(&["index"]);
    for narrowing in [&["--tag", "ops"][..], &["--in", "memories/events"], &["--since", "2019-12-31"]] {
        assert_eq!(
            column(&shop.ask(&[&["search", "walrus queue"], narrowing].concat()), "id"),
            ["old"],
            "{narrowing:?}"
        );
    }
    assert_eq!(column(&shop.as_agent().ask(&["search", "--in", "memories", "walrus queue"]), "id"), ["old"]);
}

#[test]
fn a_chat_is_told_once_and_other_prompts_get_nothing() {
    let shop = Checkout::new(&[]);
    let kept = shop.ask(&["remember", "--kind", "decision", CENTS]);
    shop.ask(&["remember", DEPLOYS]);
    let told = shop.prompt_hook("a", CENTS_PROMPT);
    for part in [CENTS, field(&kept, "id"), "by Test (person)", "unreviewed"] {
        assert!(told.contains(part), "{part} is not in {told}");
    }
    assert!(!told.contains("Tuesdays"));
    let again = shop.ask(&["recall", "--chat", "a", CENTS_PROMPT]);
    assert_eq!((&again["items"], &again["text"]), (&json!([]), &json!("")));
    assert_eq!(again["left_out"][0], json!({"address": kept["address"], "reason": "already sent to this chat"}));
    for prompt in ["ok thanks", "how long do I boil an egg", "rename the sidebar component"] {
        assert_eq!(shop.prompt_hook("b", prompt), "", "{prompt}");
    }
    let log = "2026-03-01 09:00:00 INFO worker 7 connected to the broker\n".repeat(3000);
    assert!(shop.prompt_hook("b", &format!("{log}\n{CENTS_PROMPT}")).contains(CENTS));
    shop.ask(&[
        "memory",
        "edit",
        field(&kept, "id"),
        "Invoice amounts are decimals now, not floats.",
        "--revision",
        field(&kept, "revision"),
    ]);
    assert!(shop.ask(&["recall", "--chat", "a", CENTS_PROMPT])["text"].as_str().unwrap().contains("decimals now"));
}

#[test]
fn a_long_note_gives_whole_sentences_and_the_budget_holds() {
    let shop = Checkout::new(&[]);
    for n in 0..9 {
        let detail = format!("Invoice amount detail {n} rules out a float. ").repeat(60);
        shop.write(
            &format!(".tacit/memories/facts/{n}.md"),
            format!("Invoice amounts in ledger {n} are never stored as floats. {detail}"),
        );
    }
    shop.ask(&["index"]);
    let recalled = shop.ask(&["recall", CENTS_PROMPT]);
    let text = field(&recalled, "text");
    assert!(column(&recalled, "id").len() >= 4 && text.chars().count() <= 4000, "{text}");
    let rules = text.lines().filter(|line| line.contains("rules out a float"));
    assert_eq!(rules.filter(|line| line.ends_with("float.")).count(), column(&recalled, "id").len(), "{text}");
    assert_eq!(column(&shop.ask(&["recall", "--max-chars", "20000", CENTS_PROMPT]), "id").len(), 6);
    assert_eq!(shop.ask(&["recall", "--max-chars", "100", CENTS_PROMPT])["text"], "");
}

#[test]
fn a_hook_never_shows_what_its_file_no_longer_says() {
    let shop = Checkout::new(&[]);
    let path = field(&shop.ask(&["remember", CENTS]), "path").to_owned();
    let text = shop.read(&path);
    for (n, changed) in [
        text.replace("status: stable", "status: draft"),
        text.replace("status: stable", "stale_after: 2020-01-01"),
        format!("{text}<<<<<<< HEAD\na\n=======\nb\n>>>>>>> side\n"),
    ]
    .iter()
    .enumerate()
    {
        shop.write(&path, &text);
        shop.ask(&["index"]);
        assert!(shop.prompt_hook(&format!("before {n}"), CENTS_PROMPT).contains(CENTS));
        shop.write(&path, changed);
        assert_eq!(shop.prompt_hook(&format!("after {n}"), CENTS_PROMPT), "", "{changed}");
    }
}

#[test]
fn each_recall_is_recorded_without_text_or_secrets() {
    let shop = Checkout::new(&[]);
    let kept = shop.ask(&["remember", CENTS]);
    shop.prompt_hook("a", &format!("{CENTS_PROMPT} password=hunter2024"));
    let files = files_below(&shop.scratch("home"));
    let log = files.iter().find(|file| file.parent().unwrap().ends_with("recall")).unwrap();
    let line = std::fs::read_to_string(log).unwrap();
    let trace: serde_json::Value = serde_json::from_str(&line).unwrap();
    assert_eq!(trace["searches"][0], format!("{CENTS_PROMPT} password=[redacted password]"));
    assert_eq!((&trace["candidates"][0]["id"], field(&trace["candidates"][0], "outcome")), (&kept["id"], "sent"));
    assert!(!line.contains("cents") && !line.contains("hunter"));
    assert_eq!(shop.ask(&["status"])["last_recall"]["items"], 1);
}

#[test]
fn another_librarys_function_is_not_taken_for_an_anchor() {
    let shop = Checkout::lexical(&[("src/billing.rs", "pub fn run() {}\n")]);
    shop.ask(&["remember", "--anchor", "src/billing.rs#run", "Only at night."]);
    let recalled = |prompt| column(&shop.ask(&["recall", prompt]), "id").len();
    assert_eq!(["subprocess.run hangs on Windows", "billing::run hangs on Windows"].map(recalled), [0, 1]);
}
