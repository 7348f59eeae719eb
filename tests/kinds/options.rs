//! An option takes effect or is refused. None is passed over or guessed at.

use serde_json::{Value, json};

use crate::harness::{BILLING, CENTS, Checkout, column, field};

#[test]
fn a_known_text_takes_on_every_option_and_keeps_what_none_names() {
    let shop = Checkout::lexical(&[]);
    let first = shop.ask(&["remember", CENTS, "--kind", "decision", "--stale-after", "2020-01-01", "--source", "a"]);
    let again = |options: &[&str]| shop.ask(&[&["remember", CENTS], options].concat());
    assert_eq!(again(&[])["revision"], first["revision"]);
    let all = again(&["--pin", "--draft", "--title", "Cents", "--source", "b", "--stale-after", "5m"]);
    assert_eq!(
        json!(["id", "updated", "kind", "pinned", "status", "title", "stale", "sources"].map(|key| &all[key])),
        json!([first["id"], true, "decision", true, "draft", "Cents", null, [{"resource": "a"}, {"resource": "b"}]])
    );
    assert_eq!(again(&["--kind", "fact"])["kind"], "fact");
    shop.as_agent().refused("forbidden", &["remember", "--pin", "Lunch is at noon."]);
}

#[test]
fn stale_after_keeps_its_time_of_day() {
    let shop = Checkout::lexical(&[]);
    for (typed, stored) in [("2999-01-15", "2999-01-15"), ("2999-01-15 18:30 +0100", "2999-01-15T17:30:00Z")] {
        let file = shop.read(field(&shop.ask(&["remember", typed, "--stale-after", typed]), "path"));
        assert!(file.contains(&format!("stale_after: {stored}\n")), "{file}");
    }
}

#[test]
fn a_scope_that_seems_meant_for_a_built_in_one_is_refused_until_it_is_opened() {
    let shop = Checkout::lexical(&[]);
    for (typed, meant) in [("team", "main"), ("mian", "main"), ("private", "personal"), ("share", "shared")] {
        assert!(field(&shop.refused("invalid", &["remember", "--scope", typed, CENTS]), "message").contains(meant));
    }
    shop.refused("invalid", &["search", "--scope", "team", "cents"]);
    shop.refused("invalid", &["list", "--scope", "team"]);
    shop.ask(&["scope", "create", "team"]);
    assert!(shop.text(&["remember", "--scope", "team", CENTS]).contains("private and never recalled"));
}

#[test]
fn an_option_that_could_do_nothing_is_refused() {
    let shop = Checkout::lexical(&[]);
    for line in [
        "remember Text --stale-after 27-01-15",
        "remember Text --stale-after=-3d",
        "recall --mute x --limit 1",
        "recall Text --turn 1",
        "brief --remove-hook --max-chars 9",
        "memory merge x --summary Text --threshold 0.6",
        "model decider --off --veto-below 1",
        "model chat --off --provider anthropic",
    ] {
        shop.refused("usage", &line.split(' ').collect::<Vec<_>>());
    }
    shop.refused("invalid", &["list", "code", "--since", "7d"]);
}

#[test]
fn eight_writers_of_one_text_make_one_record_with_all_their_tags() {
    let shop = Checkout::lexical(&[]);
    let start = |n: usize| shop.command(&["--json", "remember", CENTS, "--tag", &format!("t{n}")]).spawn().unwrap();
    let answers = std::array::from_fn::<_, 8, _>(start)
        .map(|writer| serde_json::from_slice::<Value>(&writer.wait_with_output().unwrap().stdout).unwrap());
    assert_eq!(answers.iter().filter(|answer| answer["created"] == true).count(), 1, "{answers:?}");
    let listed = shop.ask(&["list", "memories/facts"]);
    assert_eq!((column(&listed, "id").len(), listed["items"][0]["tags"].as_array().unwrap().len()), (1, 8));
}

#[test]
fn every_change_of_anchors_keeps_their_own_keys_and_comments() {
    let typed = "---\nid: j\nanchors:\n  - path: src/billing.rs # hot\n    note: ask Bo\n---\nText.\n";
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING), (".tacit/memories/facts/j.md", typed)]);
    for line in [
        "anchor confirm j",
        "anchor move j src/billing.rs#banner",
        "anchor add j README.md",
        "anchor remove j README.md",
        "memory edit j --anchor README.md --anchor src/billing.rs#banner",
    ] {
        let line = format!("{line} --revision {}", field(&shop.ask(&["read", "j"]), "revision"));
        shop.ask(&line.split(' ').collect::<Vec<_>>());
        let file = shop.read(".tacit/memories/facts/j.md");
        let is_kept = file.lines().any(|line| line.contains("billing.rs") && line.contains("note: ask Bo"));
        assert!(is_kept && file.contains("# hot\n"), "{line}: {file}");
    }
}
