//! What another version of Tacit left: a cache is passed over or rebuilt, and a newer record is read and never changed.

use std::fs;

use crate::{
    harness::{BILLING, CENTS, CENTS_PROMPT, Checkout, column, field, files_below},
    storage::stored::Stored,
};

#[test]
fn another_versions_cache_changes_no_answer() {
    let shop = Checkout::new(&[("src/billing.rs", BILLING)]);
    shop.ask(&["remember", CENTS]);
    shop.ask(&["index"]);
    let answer = || shop.ask(&["search", "invoice total"]);
    let (expected, cache) = (answer(), files_below(&shop.scratch("cache")));
    let mut others = Vec::new();
    for file in cache.iter().filter(|file| file.extension().is_some_and(|ending| ending == "sqlite")) {
        let other = file.with_extension("later.sqlite");
        // The same name with other tables, and those tables under another name too.
        for path in [file, &other] {
            tacit_index::database::delete(path);
            tacit_index::database::Database::open(path, "CREATE TABLE files(later); CREATE TABLE vectors(later)")
                .unwrap();
        }
        others.push((fs::read(&other).unwrap(), other));
    }
    assert!(others.len() >= 4);
    for file in cache.iter().filter(|file| file.extension().is_some_and(|ending| ending == "json")) {
        fs::write(file, r#"{"later": []}"#).unwrap();
    }
    assert!(shop.prompt_hook("a", CENTS_PROMPT).contains(CENTS));
    assert_eq!(shop.ask(&["index"]).get("notice"), None);
    assert_eq!(answer(), expected);
    assert!(
        others.iter().all(|(bytes, file)| fs::read(file).unwrap() == *bytes),
        "a build that is still in use keeps its own"
    );
}

#[test]
fn a_newer_record_is_read_and_never_changed() {
    let shop = Checkout::lexical(&[("runbook.md", "Promote the replica.\n")]);
    let (memory, document) = (shop.ask(&["remember", CENTS]), shop.ask(&["import", "runbook.md", "--team"]));
    shop.ask(&["export", "../export"]);
    for path in [field(&memory, "path"), field(&document, "path")] {
        shop.write(path, shop.read(path).replacen("---\n", "---\nformat: 2\n", 1));
    }
    shop.write("runbook.md", "Promote the standby.\n");
    let before = Stored::of(&shop);
    let [memory, document] = [memory, document].map(|item| shop.ask(&["read", field(&item, "id")]));
    assert_eq!(memory["text"], CENTS);
    for (item, command) in [
        (&memory, &["memory", "edit", "", "Mills."][..]),
        (&memory, &["memory", "forget", ""]),
        (&document, &["library", "unshare", ""]),
        (&document, &["library", "remove", ""]),
    ] {
        let mut line = [command, &["--revision", field(item, "revision")]].concat();
        line[2] = field(item, "id");
        assert!(field(&shop.refused("read-only", &line), "message").contains("newer format"));
    }
    shop.refused("read-only", &["import", "runbook.md"]);
    let restored = shop.attempt(&["restore", "../export", "--overwrite"], "");
    assert_eq!(restored["problems"].to_string().matches("newer format").count(), 2, "{restored}");
    assert_eq!(Stored::of(&shop).data_since(&before), before.data_since(&before));
    assert_eq!(column(&shop.ask(&["search", "--in", "library", "replica"]), "id"), [field(&document, "id")]);
}
