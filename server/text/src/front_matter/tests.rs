//! Front matter as people type it, and edits to it.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

#[test]
fn an_edit_keeps_other_keys_and_comments() {
    let text =
        "---\n# ours\nStatus: draft   # or stable\nteam: { a: 1 }\nreviews:\n- { by: a }\n\nlast: x\n---\nBody\n";
    let mut file = FrontMatter::parse(text);
    file.set("status", Value::text("stable"));
    file.append("reviews", Value::map([("by", Some(Value::text("human:b")))]));
    file.remove("last");
    let expected = "---\n# ours\nstatus: stable   # or stable\nteam: { a: 1 }\nreviews:\n- { by: a }\n\
            - { by: \"human:b\" }\n\n---\nBody\n";
    assert_eq!(file.to_string(), expected);
}

#[test]
fn a_comment_stays_and_a_text_that_looks_like_one_goes() {
    for (old, set, removed) in [
        ("a: 1 # why", "a: new # why\n", "# why\n"),
        ("a: > # why\n  Issue #42 and\n\n  # more", "a: new # why\n", "# why\n"),
        ("a: \"one\n  two #3\" # why", "a: new\n  # why\n", "# why\n"),
        ("a: 'It''s #1'", "a: new\n", ""),
        ("a: the '90s # why", "a: new # why\n", "# why\n"),
        ("a:\n  # first\n  - x # second", "a: new\n  # first\n  # second\n", "# first\n# second\n"),
    ] {
        let with = |lines: &str| format!("---\nz: |\n  Text\n{lines}b: 2\n---\n");
        let mut files = [0, 1].map(|_| FrontMatter::parse(&with(&format!("{old}\n"))));
        files[0].set("a", Value::text("new"));
        files[1].remove("a");
        assert_eq!(files.map(|file| file.to_string()), [with(set), with(removed)]);
    }
}

#[test]
fn a_key_too_long_to_start_a_line_survives() {
    let key = "[".repeat(1100);
    let mut file = FrontMatter::parse(&format!("---\n{{ id: x, \"{key}\": y }}\n---\n"));
    file.set("status", Value::text("stable"));
    let again = FrontMatter::parse(&file.to_string());
    assert_eq!((again.str(&key), again.str("status")), (Some("y"), Some("stable")));
}

#[test]
fn reads_what_people_type() {
    let file = FrontMatter::parse(
        "\n--- \nTitle: Fix: the queue\nglobs: *.ts\nid:0123e4\nStale-After: x\ntags:\n\t- a\n---\nB",
    );
    assert_eq!(file.faults, []);
    let read = ["title", "globs", "id", "stale_after"].map(|key| file.str(key).unwrap());
    assert_eq!(read, ["Fix: the queue", "*.ts", "0123e4", "x"]);
    assert_eq!((file.get("tags").unwrap().strings(), file.body.as_str()), (vec!["a".to_owned()], "B"));
    assert_eq!(FrontMatter::parse("---\nJust a rule.\n---\nB").body, "---\nJust a rule.\n---\nB");
}

#[test]
fn names_the_line_that_is_broken() {
    for (text, line) in [("---\na: 1\ntags: [x\n---\n", 3), ("---\na: 1\nB", 1), ("---\na: 1\nA: 2\n---\n", 2)] {
        assert_eq!(FrontMatter::parse(text).faults[0].line, line, "{text}");
    }
}

#[test]
fn aliases_cannot_blow_up() {
    let levels = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1));
    let file = FrontMatter::parse(&format!("---\nk0: &k0 x\n{}---\n", levels.collect::<String>()));
    assert!(file.items("k29").len() <= 1);
}

#[test]
fn an_edit_leaves_every_other_value_in_any_layout() {
    for (head, after) in [
        ("status: &s draft\nwas: *s # once", "# once\nstatus: stable\nwas: draft"),
        ("status: draft\nStatus: draft", "status: stable"),
        ("status: draft\n\"og:title\": [1]", "status: stable\n\"og:title\": [1]"),
        ("{ \"@type\": x }", "{ \"@type\": x, status: stable }"),
    ] {
        let mut file = FrontMatter::parse(&format!("---\n{head}\n---\nB"));
        file.set("status", Value::text("stable"));
        assert_eq!(file.to_string(), format!("---\n{after}\n---\nB"));
    }
}

#[test]
fn a_body_never_becomes_the_head() {
    let mut file = FrontMatter::parse("---\npinned: true\n---\n---\nid: other\n---\n");
    file.remove("pinned");
    assert_eq!(FrontMatter::parse(&file.to_string()).body, "---\nid: other\n---\n");
}

#[test]
fn no_key_is_dropped_in_silence() {
    for between in ["--- x", "b: \0"] {
        let file = FrontMatter::parse(&format!("---\na: 1\n{between}\nstatus: draft\n---\n"));
        assert_eq!(file.str("status"), Some("draft"), "{between:?}");
    }
}

#[test]
fn aliases_share_one_allowance_and_one_depth() {
    let levels: String = (1..10).map(|n| format!("  - &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1)).collect();
    let keys: String = (0..1000).map(|n| format!("key{n}:\n  - &k0 x\n{levels}")).collect();
    assert!(FrontMatter::parse(&format!("---\n{keys}---\n")).entries().len() < 4);
    let chain: String = (1..100).map(|n| format!("  - &k{n} [*k{}]\n", n - 1)).collect();
    let deep = FrontMatter::parse(&format!("---\nkey:\n  - &k0 x\n{chain}---\n"));
    assert_eq!(deep.faults[0].message, "`key` cannot be read: it is nested too deeply");
}

#[test]
fn an_indented_head_is_edited_whole() {
    let mut file = FrontMatter::parse("---\n  a: one\n  b: two\n---\n");
    file.set("b", Value::text("three"));
    assert_eq!(file.to_string(), "---\na: one\nb: three\n---\n");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_read_back_as_written(text in "(\\PC|[\n\t:#'\" -]){0,30}") {
        let mut file = FrontMatter::with_body("---\nBody");
        let list = Value::List(vec![Value::map([("x", Some(Value::text(&text)))])]);
        file.set("title", Value::text(&text));
        file.set("list", list.clone());
        let read = FrontMatter::parse(&file.to_string());
        prop_assert_eq!((read.get("title"), read.get("list")), (Some(&Value::text(&text)), Some(&list)));
        prop_assert_eq!(read.body, "---\nBody");
    }

    #[test]
    fn an_edit_of_any_readable_head_takes_effect(head in "([ab]: ?|[ \n#\\[\\]{}\"&*|,-]|x){0,14}") {
        let mut file = FrontMatter::parse(&format!("---\n{head}\n---\n"));
        if file.faults.is_empty() {
            file.set("id", Value::text("new"));
            let read = FrontMatter::parse(&file.to_string());
            prop_assert_eq!(read.str("id"), Some("new"));
        }
    }
}
