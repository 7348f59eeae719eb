//! `check --diff` fails for what a change broke, and for nothing that was broken before.

use crate::harness::{Checkout, field};

const RETRY: &str = "def retry_delay(attempt):\n    return min(2 ** attempt, 30) + jitter(attempt, 0.5)\n";
const FEE: &str = "def card_fee(amount):\n    return max(amount * 29 // 1000 + 30, floor_of(amount))\n";
const OLD: &str = "def old_total(lines):\n    return sum(line.price * line.count for line in lines)\n";
const AGENTS: &str = "Call `retry_delay()` and `old_total()`.\n\nRead `pay/old.py` and `pay/notes.txt`.\n";

/// A branch off a main that has a fault of each kind, and a note whose code has moved.
fn branch() -> Checkout {
    let files = [("pay/retry.py", RETRY), ("pay/fee.py", FEE), ("pay/old.py", OLD), ("pay/notes.txt", "Notes\n")];
    let shop = Checkout::lexical(&[&files[..], &[("AGENTS.md", AGENTS)]].concat());
    for anchor in ["pay/retry.py#retry_delay", "pay/fee.py#card_fee", "pay/old.py#old_total"] {
        shop.ask(&["remember", "--anchor", anchor, "--title", anchor.split('#').nth(1).unwrap(), anchor]);
    }
    shop.write(".tacit/memories/facts/broken.md", "---\nstatus: [\n---\nText\n");
    shop.write("docs/adr/0001-a.md", "# Queue\n\nStatus: Pondered\n\n## Decision\n\nUse `pay/old.py`.\n");
    shop.git(&["rm", "-q", "pay/old.py", "pay/fee.py"]);
    shop.write("pay/cards.py", FEE);
    shop.commit("Leave faults");
    shop.git(&["switch", "-qc", "work"]);
    shop
}

fn found(shop: &Checkout, options: &[&str]) -> Vec<String> {
    let checked = shop.ask(&[&["check", "--strict"], options].concat());
    let named = |it| format!("{} {}", field(it, "rule"), it["name"].as_str().unwrap_or_default()).trim().to_owned();
    let mut found: Vec<String> = checked["problems"].as_array().unwrap().iter().map(named).collect();
    found.sort();
    found
}

#[test]
fn old_faults_pass_also_in_files_that_the_change_edits_or_renames() {
    let shop = branch();
    assert_eq!(found(&shop, &[]).len(), 5);
    shop.git(&["mv", "AGENTS.md", "CLAUDE.md"]);
    shop.write("CLAUDE.md", format!("# Rules\n\n{AGENTS}"));
    shop.write("docs/adr/0001-a.md", shop.read("docs/adr/0001-a.md") + "\nMore words.\n");
    shop.write("pay/retry.py", format!("import os\n{RETRY}"));
    shop.commit("Edit around the faults");
    assert_eq!(found(&shop, &["--diff"]), [""; 0]);
    assert!(shop.text(&["check", "--diff", "main"]).starts_with("No problems in the changes since "));
}

#[test]
fn what_the_change_broke_fails_it() {
    let shop = branch();
    shop.git(&["rm", "-q", "pay/cards.py", "pay/notes.txt"]);
    shop.write("pay/retry.py", RETRY.replace("30", "60"));
    shop.commit("Break things");
    let broken = ["anchor-changed retry_delay", "anchor-gone card_fee", "missing-path pay/notes.txt"];
    assert_eq!(found(&shop, &["--diff", "main"]), broken);
    assert_eq!(shop.run(&["check", "--diff"], "").status.code(), Some(1));

    shop.write("pay/retry.py", "");
    shop.write("docs/adr/0002-b.md", "# Cache\n\nStatus: Mulled\n");
    shop.write("pay/AGENTS.md", "Read `pay/old.py`.\n");
    shop.write(".tacit/memories/facts/new.md", "---\nanchors: [pay/none.py#nothing]\n---\nText\n");
    shop.write(".tacit/memories/facts/worse.md", "---\nstatus: [\n---\nText\n");
    let uncommitted = [
        "anchor-gone nothing",
        "anchor-gone retry_delay",
        "broken-record",
        "missing-path pay/old.py",
        "missing-symbol retry_delay",
        "unknown-status",
    ];
    assert_eq!(found(&shop, &["--diff", "HEAD"]), uncommitted);
}

#[test]
fn a_base_that_the_clone_cannot_reach_is_an_error_and_no_pass() {
    let shop = branch();
    shop.refused("not-found", &["check", "--diff", "origin/main"]);
    shop.commit("Work");
    let clone = shop.at(shop.scratch("shallow"));
    shop.git(&["clone", "-q", "--no-local", "--depth=1", "--no-single-branch", ".", clone.root.to_str().unwrap()]);
    clone.refused("unavailable", &["check", "--diff", "origin/main"]);
}
