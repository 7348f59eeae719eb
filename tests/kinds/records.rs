//! Writing, reading, editing and forgetting records.

use serde_json::json;

use crate::harness::{BILLING, CENTS, Checkout, column, field};

const MADE_UP: &str = "q7Zt2LmX9cVb4NwK8sRd1HfJ6yPg3TaE5uBo";

#[test]
fn a_record_is_one_file_in_the_contracts_format() {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    let text = "Amounts are integer cents because floats drift.";
    let kept = shop.ask(&[
        "remember",
        "--kind",
        "decision",
        "--tag",
        "billing",
        "--anchor",
        "src/billing.rs#Invoice::total",
        text,
    ]);
    let id = field(&kept, "id");
    let place = format!("memories/decisions/amounts-are-integer-cents~{id}");
    assert_eq!(kept["address"], format!("tacit://context/workspaces/default/projects/shop/{place}"));
    assert_eq!(shop.git(&["status", "--porcelain", "-uall"]), format!("?? .tacit/{place}.md\n"));
    let file = shop.read(field(&kept, "path"));
    let head =
        format!("---\ntype: decision\nid: {id}\ntitle: Amounts are integer cents\ntags: [billing]\nstatus: stable\n");
    assert!(file.starts_with(&format!("{head}generated: {{ by: \"human:Test\", at: 20")), "{file}");
    assert!(
        file.contains("anchors:\n  - { path: src/billing.rs, symbol: Invoice.total")
            && file.ends_with(&format!("---\n{text}\n"))
    );
    for reference in
        [id, &place, field(&kept, "address"), field(&kept, "path"), &format!("memories/decisions/old-slug~{id}")]
    {
        assert_eq!(shop.ask(&["read", reference])["text"], text, "{reference}");
    }
}

#[test]
fn the_same_text_is_kept_once_and_a_near_copy_names_its_twin() {
    let shop = Checkout::new(&[("src/billing.rs", BILLING)]);
    let first = shop.ask(&["remember", CENTS]);
    let again = shop.ask(&["remember", "--anchor", "src/billing.rs", &format!("  {}\r\n", CENTS.replace(": ", ":\n"))]);
    assert_eq!((&again["id"], &again["created"]), (&first["id"], &json!(false)));
    assert_eq!(again["anchors"][0]["path"], "src/billing.rs");
    let near = shop.ask(&[
        "remember",
        "Invoice amounts are whole cents and never floats, since a float lost a cent in the spring audit.",
    ]);
    assert_eq!((&near["created"], &near["twin"]["id"]), (&json!(true), &first["id"]));
    assert!(shop.ask(&["remember", "Invoices are mailed as PDF on the first of the month."]).get("twin").is_none());
}

#[test]
fn an_edit_checks_the_revision_and_keeps_what_people_added() {
    let typed = "---\r\n# ask billing first\r\nowner: payments   # team\r\n---\r\nThe queue is called walrus.\r\n";
    let shop = Checkout::lexical(&[(".tacit/memories/facts/Queue Name.md", typed)]);
    let item = &shop.ask(&["list", "memories/facts"])["items"][0];
    let (id, revision) = (field(item, "id"), field(item, "revision"));
    assert_eq!(item["author_kind"], "unknown");
    shop.refused("usage", &["memory", "edit", id, "No revision."]);
    let edited = shop.ask(&["memory", "edit", id, "The queue is called otter.", "--revision", revision]);
    shop.refused("conflict", &["memory", "edit", id, "A late edit.", "--revision", revision]);
    shop.refused("conflict", &["memory", "forget", id, "--revision", revision]);
    let file = shop.read(".tacit/memories/facts/Queue Name.md");
    assert!(
        file.starts_with("---\r\n# ask billing first\r\nowner: payments   # team\r\n") && file.contains(id),
        "{file}"
    );
    assert_eq!((field(&edited, "id"), field(&edited, "title")), (id, "The queue is called otter"));
}

#[test]
fn a_title_that_came_from_the_text_follows_it() {
    let shop = Checkout::lexical(&[]);
    for (title, expected) in [("", "Deploys are on Friday"), ("Deploy day", "Deploy day")] {
        let kept = shop.ask(&["remember", "--title", title, &format!("Deploys are on Tuesday. {title}")]);
        let edited = shop.ask(&[
            "memory",
            "edit",
            field(&kept, "id"),
            "Deploys are on Friday.",
            "--revision",
            field(&kept, "revision"),
        ]);
        assert_eq!(edited["title"], expected);
    }
}

#[test]
fn forgetting_leaves_no_copy_and_names_what_it_cannot_reach() {
    let shop = Checkout::new(&[]);
    let kept = shop.ask(&["remember", "The pelican contract ends in autumn."]);
    let id = field(&kept, "id");
    shop.commit("Keep a note");
    assert_eq!(column(&shop.ask(&["recall", "--chat", "a", "when does that contract end?"]), "id"), [id]);
    let edited = shop.ask(&[
        "memory",
        "edit",
        id,
        "The pelican contract ends in winter.",
        "--revision",
        field(&kept, "revision"),
    ]);
    let forgotten = shop.ask(&["memory", "forget", id, "--revision", field(&edited, "revision")]);
    assert!(forgotten["remains"][0].as_str().unwrap().starts_with("git history"), "{forgotten}");
    shop.refused("not-found", &["read", id]);
    let left = shop.files_holding("pelican");
    assert!(left.iter().all(|file| file.starts_with(shop.root.join(".git"))), "{left:?}");
}

#[test]
fn a_secret_is_named_and_never_echoed_and_only_a_person_overrides() {
    let shop = Checkout::lexical(&[]);
    let text = format!("For CI:\nuse ghp_{MADE_UP}");
    let error = shop.refused("secret", &["remember", &text]);
    assert_eq!(error["message"], "the text seems to hold a secret (GitHub token) at line 2, column 5");
    shop.refused("secret", &["remember", "--title", &text, "Harmless."]);
    shop.as_agent().refused("secret", &["remember", "--allow-secret", &text]);
    let misplaced = shop.run(&["remember", "--kind", &text, "x"], "");
    assert!(!String::from_utf8_lossy(&misplaced.stderr).contains(MADE_UP));
    assert_eq!(shop.files_holding(MADE_UP), Vec::<std::path::PathBuf>::new());
    assert_eq!(shop.ask(&["remember", "--allow-secret", &text])["created"], true);
}

#[test]
fn what_cannot_be_kept_is_refused_with_its_cause() {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    assert_eq!(shop.attempt(&["remember", "-"], &"word ".repeat(53_000))["error"]["code"], "too-large");
    assert_eq!(shop.attempt(&["remember", "-"], &"word ".repeat(52_000))["created"], true);
    shop.refused("invalid", &["remember", " \n"]);
    shop.refused("invalid", &["remember", "Quoting:\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> side"]);
    shop.refused("invalid", &["remember", "--anchor", "../outside.rs", "Text."]);
    shop.refused("not-found", &["remember", "--anchor", "src/billing.rs#Invoice.missing", "Text."]);
    assert_eq!(column(&shop.ask(&["list", "memories/facts"]), "id").len(), 1);
}

#[test]
fn files_as_people_save_them_read_alike() {
    let note = "---\ntype: fact\ntitle: Café port\ngenerated: { by: \"human:a\", at: 2026-03-14 }\n---\nThe café listens on 6543.\n";
    let shop = Checkout::lexical(&[]);
    let saved: [Vec<u8>; 6] = [
        note.into(),
        format!("\u{feff}{}", note.replace('\n', "\r\n")).into(),
        format!("\u{feff}{note}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        note.chars().map(|c| c as u8).collect(),
        note.replace("type: fact", "TYPE: Fact").replace("2026-03-14", "14 March 2026").into(),
        "\n---\nDate: 14.03.2026\n---\n# Café port\n\nThe café listens on 6543.".into(),
    ];
    saved.iter().enumerate().for_each(|(n, bytes)| shop.write(&format!(".tacit/memories/Facts/{n}.MD"), bytes));
    let listed = shop.ask(&["list", "memories/facts"]);
    assert_eq!(column(&listed, "title"), ["Café port"; 6]);
    assert_eq!(column(&listed, "abstract"), ["The café listens on 6543."; 6]);
    assert_eq!(column(&listed, "updated"), ["2026-03-14T00:00:00Z"; 6]);
    let revisions = column(&listed, "revision");
    assert_eq!(
        revisions.iter().collect::<std::collections::HashSet<_>>().len(),
        3,
        "encoding is no part of a revision"
    );
}

#[test]
fn broken_files_are_named_withheld_and_left_alone() {
    let files = [
        (".tacit/memories/facts/conflict.md", "Walrus.\n<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> side\n"),
        (".tacit/memories/facts/copy-1.md", "---\nid: same\n---\nWalrus one.\n"),
        (".tacit/memories/facts/copy-2.md", "---\nid: same\n---\nWalrus two.\n"),
        (".tacit/memories/facts/unclosed.md", "---\ntags: [a\n---\nWalrus.\n"),
    ];
    let shop = Checkout::lexical(&files);
    shop.write(".tacit/memories/facts/good.md", "The walrus is fine.");
    assert_eq!(column(&shop.ask(&["search", "--in", "memories", "walrus"]), "abstract"), ["The walrus is fine."]);
    shop.refused("not-found", &["read", "same"]);
    let checked = shop.ask(&["check"]);
    let named: Vec<&str> =
        checked["problems"].as_array().unwrap().iter().map(|problem| field(problem, "path")).collect();
    assert_eq!(named, files.map(|(path, _)| path));
    assert_eq!(shop.run(&["check"], "").status.code(), Some(1));
    assert_eq!(shop.git(&["diff"]), "");
    std::fs::remove_file(shop.root.join(files[2].0)).unwrap();
    assert_eq!(shop.ask(&["read", "same"])["text"], "Walrus one.");
}

#[test]
fn a_newer_format_is_read_and_never_overwritten() {
    let shop =
        Checkout::lexical(&[(".tacit/memories/facts/a.md", "---\nid: later\nformat: 2\n---\nFrom a later Tacit.\n")]);
    let later = shop.ask(&["read", "later"]);
    shop.refused("read-only", &["memory", "edit", "later", "Changed.", "--revision", field(&later, "revision")]);
    shop.write(".tacit/config.toml", "format = 2\n");
    shop.refused("read-only", &["remember", "Anything."]);
    assert_eq!(shop.ask(&["read", "later"])["text"], "From a later Tacit.");
}

#[cfg(unix)]
#[test]
fn links_out_of_the_checkout_are_neither_read_nor_written_through() {
    let shop = Checkout::lexical(&[]);
    let outside = shop.at(shop.scratch("outside"));
    outside.write("diary.md", "The pelican diary.");
    std::fs::create_dir_all(shop.root.join(".tacit/memories")).unwrap();
    std::os::unix::fs::symlink(&outside.root, shop.root.join(".tacit/memories/facts")).unwrap();
    assert_eq!(column(&shop.ask(&["search", "pelican"]), "id"), [""; 0]);
    shop.refused("invalid", &["remember", "A fact."]);
    assert_eq!(crate::harness::files_below(&outside.root).len(), 1);
}
