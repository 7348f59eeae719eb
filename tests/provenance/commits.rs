//! Commits as a folder of the tree, and as what an agent is told at an edit.

use serde_json::{Value, json};

use crate::harness::{Checkout, column, field};

const PLAIN: &str =
    "def retry_delay(attempt):\n    return 2 ** attempt\n\n\ndef label(job):\n    return job.name.title()\n";
const REASON: &str = "The payment gateway closes a connection that is idle for 30 seconds, and a retry on a new one charges the card twice.";

fn capped(shop: Checkout) -> (Checkout, String) {
    shop.write("jobs.py", PLAIN);
    shop.commit("Add the jobs");
    shop.write("jobs.py", PLAIN.replace("2 ** attempt", "min(2 ** attempt, IDLE_SECONDS - 5)"));
    shop.commit(&format!("Cap the wait between retries\n\n{REASON}\n\nFollow-up to 1a2b3c4d5e\nCloses #71\nSigned-off-by: Walrus <w@example.com>"));
    let hash = shop.git(&["rev-parse", "HEAD"]).trim().to_owned();
    (shop, hash)
}

fn found(shop: &Checkout, query: &str) -> String {
    column(&shop.ask(&["search", "--in", "history", query]), "title").join("; ")
}

fn at_edit(shop: &Checkout, chat: &str, old: &str) -> String {
    let input = json!({"file_path": shop.root.join("jobs.py"), "old_string": old, "new_string": format!("{old} + 1")});
    let event = json!({"session_id": chat, "cwd": shop.root, "hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": input});
    let answer: Value =
        serde_json::from_slice(&shop.run(&["hook", "claude"], event.to_string()).stdout).unwrap_or_default();
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or("").to_owned()
}

#[test]
fn a_commit_is_found_by_meaning_and_read_by_its_hash() {
    let (shop, hash) = capped(Checkout::new(&[]));
    let first = shop.as_agent().ask(&["search", "--in", "history", "customers billed double"])["items"][0].clone();
    assert_eq!((field(&first, "kind"), field(&first, "id")), ("git-commit", &hash[..12]));
    for reference in [field(&first, "address"), &hash[..7], &format!("history/{}", &hash[..10])] {
        let read = shop.ask(&["read", reference]);
        assert!(field(&read, "text").contains(REASON) && !field(&read, "text").contains("Walrus"), "{read}");
    }
    assert!(!column(&shop.ask(&["search", "payment gateway"]), "kind").contains(&"git-commit"));
    assert!(column(&shop.ask(&["list", "history"]), "id").contains(&&hash[..12]));
    for verb in ["forget", "review"] {
        assert!(shop.attempt(&["memory", verb, &hash[..12]], "").get("error").is_some(), "{verb}");
    }
}

#[test]
fn the_index_follows_the_branch_and_holds_no_secret() {
    let (shop, _) = capped(Checkout::lexical(&[]));
    let key = ["ghp_", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"].concat();
    assert_eq!(found(&shop, "#71"), "Cap the wait between retries");
    shop.git(&["checkout", "-qb", "previews"]);
    shop.write("deploy.py", "TARGET = 'staging'\n");
    shop.commit(&format!("Deploy previews\n\nThe old token {key} had expired, so previews stopped."));
    assert_eq!(found(&shop, "previews"), "Deploy previews");
    assert!(shop.files_holding(&key).iter().all(|file| file.starts_with(shop.root.join(".git"))));

    let other = shop.scratch("other");
    shop.git(&["worktree", "add", "-q", "--detach", other.to_str().unwrap(), "HEAD^"]);
    assert_eq!(found(&shop.at(&other), "previews"), "");
    shop.git(&["commit", "-q", "--amend", "-m", "Name the previews' target"]);
    shop.git(&["reflog", "expire", "--expire=now", "--all"]);
    shop.git(&["gc", "-q", "--prune=now"]);
    assert_eq!(found(&shop, "previews"), "Name the previews' target");
    shop.git(&["checkout", "-q", "HEAD^"]);
    assert_eq!(found(&shop, "previews"), "");
}

#[test]
fn a_failure_of_git_is_said_and_not_kept() {
    let (shop, hash) = capped(Checkout::lexical(&[]));
    let (object, aside) =
        (shop.root.join(format!(".git/objects/{}/{}", &hash[..2], &hash[2..])), shop.scratch("object"));
    let edit = ["recall", "--edit", "jobs.py", "--old", "IDLE_SECONDS - 5", "--new", "60"];
    std::fs::rename(&object, &aside).unwrap();
    shop.refused("io", &["search", "--in", "history", "gateway"]);
    assert!(field(&shop.ask(&["index", "--lexical"]), "notice").contains("Git failed"));
    assert!(field(&shop.ask(&edit), "notice").contains("Git failed"));
    std::fs::rename(&aside, &object).unwrap();
    assert_eq!(found(&shop, "gateway"), "Cap the wait between retries");
    assert!(field(&shop.ask(&edit), "text").contains(REASON));
}

#[test]
fn an_edit_is_told_the_reason_once_even_after_a_tidy_up_removed_it() {
    let (shop, hash) = capped(Checkout::lexical(&[]));
    shop.settings("[recall]\ndeadline_ms = 30000");
    let told = at_edit(&shop, "a", "IDLE_SECONDS - 5)");
    assert!(told.contains(REASON) && told.contains(&format!("(commit {} by ", &hash[..12])), "{told}");
    assert!(!told.contains("1a2b3c4d5e") && !told.contains("2. "), "{told}");
    assert_eq!(at_edit(&shop, "a", "IDLE_SECONDS - 5)"), "");
    assert_eq!(at_edit(&shop, "b", "job.name.title()"), "", "the next function is not its matter");

    shop.write("jobs.py", PLAIN);
    shop.commit("Simplify jobs");
    let told = at_edit(&shop, "c", "2 ** attempt");
    assert!(
        told.contains(REASON) && told.contains("at jobs.py:2, later rewritten") && !told.contains("Simplify"),
        "{told}"
    );
    shop.ask(&["index", "--lexical"]);
    assert!(shop.prompt_hook("d", "make retry_delay wait longer").contains(REASON));
    assert_eq!(shop.prompt_hook("e", "make the sidebar wider"), "");

    shop.write(".tacit/config.toml", "[disclose]\nfolders = [\"memories\", \"code\"]\n");
    assert_eq!(at_edit(&shop, "f", "2 ** attempt"), "");
    shop.as_agent().refused("not-found", &["read", &hash[..12]]);
}

#[test]
fn an_edit_weighs_the_same_with_symbols_from_the_index_from_a_parse_and_beside_a_secret() {
    let (shop, _) = capped(Checkout::lexical(&[]));
    let signals = || {
        let edit = ["recall", "--explain", "--edit", "jobs.py", "--old", "IDLE_SECONDS - 5", "--new", "60"];
        shop.ask(&edit)["weighed"][0]["signals"].clone()
    };
    let (text, key) = (shop.read("jobs.py"), format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"));
    for head in [String::new(), "\n".repeat(30), format!("KEY = '{key}'\n")] {
        shop.write("jobs.py", format!("{head}{text}"));
        let parsed = signals();
        shop.ask(&["index", "--lexical"]);
        assert_eq!(signals(), parsed);
        assert!(parsed.to_string().to_lowercase().contains("function"), "{parsed}");
    }
}

#[test]
fn commits_of_one_second_are_listed_as_git_lists_them() {
    let shop = Checkout::lexical(&[]);
    let commit = |title| shop.git(&["commit", "--allow-empty", "--date=2090-01-01T00:00:00Z", "-m", title]);
    let listed = || column(&shop.ask(&["list", "history"]), "title").join(" ");
    ["Beta", "Alpha", "Gamma"].into_iter().for_each(|title| drop(commit(title)));
    assert!(listed().contains("Gamma Alpha Beta"), "{}", listed());
    commit("Delta");
    assert!(listed().contains("Delta Gamma Alpha Beta"), "{}", listed());
}
