//! What someone types who has read nothing.

use crate::harness::{BILLING, CENTS, Checkout, column, field};

#[test]
fn everyday_words_work_beside_the_names_that_scripts_hold() {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    let kept = shop.ask(&["remember", "--kind", "Gotcha", CENTS]);
    let id = field(&kept, "id");
    assert_eq!(kept["kind"], "fact");
    for asked in ["list notes/facts", "ls facts", "list --kind gotcha", "search cents --in notes --kind fact"] {
        assert_eq!(column(&shop.ask(&asked.split(' ').collect::<Vec<_>>()), "id"), [id], "{asked}");
    }
    assert!(column(&shop.ask(&["search", "cents", "--kind", "decision"]), "id").is_empty());
    assert!(shop.text(&["list", "notes"]).starts_with("Facts (1)  notes/facts\n  fact Invoice amounts"));
    shop.refused("usage", &["list", "chats", "--kind", "fact"]);
    for (word, place) in [("notes", "memories"), ("chats", "sessions"), ("proposals", "commits")] {
        assert_eq!(shop.ask(&["read", word]), shop.ask(&["read", place]));
        assert_eq!(shop.ask(&["list", word]), shop.ask(&["list", place]));
        assert!(shop.text(&["list"]).lines().any(|line| line.ends_with(&format!("  {word}"))), "{word}");
    }
    let edited = shop.ask(&["edit", id, "Amounts are cents.", "--revision", field(&kept, "revision")]);
    assert_eq!(field(&shop.ask(&["show", id]), "text").trim(), "Amounts are cents.");
    assert_eq!(shop.ask(&["note", "history", id]), shop.ask(&["memory", "history", id]));
    shop.ask(&["forget", id, "--revision", field(&edited, "revision")]);
    shop.refused("not-found", &["show", id]);
}

#[test]
fn a_wrong_guess_names_the_right_command() {
    let shop = Checkout::lexical(&[]);
    let guesses = [
        ("notes", "tacit list notes"),
        ("add x", "tacit remember TEXT"),
        ("pin x", "tacit note pin"),
        ("history", "tacit list history` or `tacit note history"),
        ("session list", "tacit list chats"),
        ("proposal show x", "tacit read ID"),
        ("proposal accept x", "tacit proposal apply"),
        ("note rm x", "tacit note forget"),
        ("import --all", "tacit chat import --all"),
        ("setup vscode", "tacit setup copilot"),
        ("-C . library add x", "tacit import FILE"),
    ];
    for (typed, meant) in guesses {
        let error = shop.refused("usage", &typed.split(' ').collect::<Vec<_>>());
        assert!(field(&error, "hint").starts_with(&format!("Try `{meant}`")), "{typed}: {error}");
    }
    assert!(String::from_utf8(shop.run(&["serach"], "").stderr).unwrap().contains("'search'"));
    let help = shop.text(&["--help"]);
    assert!(
        help.contains("\nEvery day:\n  why ") && help.contains("--json") && !help.contains("markdown-help"),
        "{help}"
    );
}

#[test]
fn alone_it_gives_the_state_and_the_next_step() {
    let shop = Checkout::lexical(&[]);
    let next = || field(&shop.ask(&[])["next"], "command").to_owned();
    shop.write(".tacit/memories/facts/a.md", "---\nstatus: [\n---\nText\n");
    assert_eq!(next(), "tacit check");
    shop.write(".tacit/memories/facts/a.md", "Deploys go out on Tuesdays.\n");
    shop.ask(&["setup", "claude", "--yes"]);
    assert_eq!(next(), "git add .tacit");
    shop.as_agent().ask(&["remember", CENTS]);
    let shown = shop.text(&[]);
    assert!(["2, 2 not committed", "Claude Code", "Next: tacit inbox"].iter().all(|it| shown.contains(it)), "{shown}");
    assert_eq!(shop.text(&["init"]), shown);
    assert_eq!(shop.as_agent().ask(&[])["waiting"], 0);
    assert_eq!(shop.at(shop.scratch("user")).ask(&[])["root"], serde_json::Value::Null);
}
