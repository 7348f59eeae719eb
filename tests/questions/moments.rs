//! Recall at an agent's steps: edits, commands and reads, with the real model and git.

use serde_json::{Value, json};

use crate::harness::{Checkout, column, field};

const JSON_RULE: &str =
    "Responses use the standard json module. orjson and ujson format floats differently, which broke clients.";
const TAG_RULE: &str = "Never run git tag by hand: the release workflow signs and pushes tags.";
const SLEEP_RULE: &str = "No real sleeping in tests: patch the clock, or wait on an event.";
const OTHERS: [&str; 5] = [
    "Invoices are sent at night by the mailer.",
    "The staging database is rebuilt each Monday.",
    "Logs are kept for ninety days.",
    "Customer names may hold any Unicode letter.",
    "The sidebar is hidden on narrow screens.",
];
const WEB: &str = "import json\n\n\ndef render(data):\n    return json.dumps(data)\n\n\ndef redirect(url):\n    return Response(307, url)\n";

fn shop_with_rules(shop: Checkout) -> Checkout {
    for (n, text) in [JSON_RULE, TAG_RULE, SLEEP_RULE].iter().chain(&OTHERS).enumerate() {
        shop.write(&format!(".tacit/memories/preferences/{n}.md"), text);
    }
    shop.commit("Keep the rules");
    shop.ask(&["index", "--knowledge"]);
    shop
}

fn told(shop: &Checkout, moment: &[&str]) -> String {
    field(&shop.ask(&[&["recall"], moment].concat()), "text").to_owned()
}

fn start(shop: &Checkout, chat: &str) -> String {
    let event = json!({"session_id": chat, "cwd": shop.root, "hook_event_name": "SessionStart", "source": "startup"});
    let answer: Value = serde_json::from_slice(&shop.run(&["hook", "claude"], event.to_string()).stdout).unwrap();
    field(&answer["hookSpecificOutput"], "additionalContext").to_owned()
}

#[test]
fn the_step_brings_the_rule_that_the_prompt_does_not() {
    for shop in [Checkout::new(&[("web.py", WEB)]), Checkout::lexical(&[("web.py", WEB)])].map(shop_with_rules) {
        assert_eq!(told(&shop, &["--chat", "a", "get 0.48 out"]), "");
        let tagging = told(&shop, &["--chat", "a", "--command", "git tag v0.48"]);
        assert!(tagging.contains(TAG_RULE) && !tagging.contains("2. "), "{tagging}");
        assert_eq!(told(&shop, &["--chat", "a", "--command", "git tag v0.49"]), "", "it is told once");
        assert!(
            told(&shop, &["--edit", "web.py", "--old", "import json", "--new", "import orjson"]).contains(JSON_RULE)
        );
        assert_eq!(told(&shop, &["--edit", "web.py", "--old", "(url)", "--new", "(target)"]), "");
        assert_eq!(told(&shop, &["--command", "cargo fmt"]), "");
    }
}

#[test]
fn an_edit_brings_the_note_on_its_code_and_a_read_those_on_its_lines() {
    let padding: String = (0..200).map(|n| format!("\n\ndef filler{n}():\n    return {n}\n")).collect();
    let shop = Checkout::new(&[("web.py", &format!("{WEB}{padding}"))]);
    shop.ask(&["remember", "--anchor", "web.py#redirect", "Clients must repeat their method."]);
    shop.ask(&["remember", "--anchor", "web.py#filler150", "The walrus feeds on this value."]);
    let edit = told(&shop, &["--edit", "web.py", "--old", "Response(307", "--new", "Response(302"]);
    assert!(edit.contains("repeat their method") && !edit.contains("walrus"), "{edit}");
    assert_eq!(told(&shop, &["--read", "web.py"]), "", "a long file is about none of its notes");
    let read = told(&shop, &["--read", "web.py:1-30"]);
    assert!(read.contains("repeat their method") && !read.contains("walrus"), "{read}");
}

#[test]
fn an_adr_is_linked_by_the_commits_that_cited_it_and_gives_the_decision_that_bears() {
    let queues = "Queues are named after the team that owns them, and are declared in one file. ".repeat(8);
    let adr = format!(
        "# 4. Payments go through one gateway\n\n## Status\n\nAccepted\n\n## Context\n\nWe had three providers.\n\n## Decision\n\n\
         {queues}\n\n### Retries\n\nA refund is never retried, since the gateway would pay twice.\n\n## Consequences\n\nFewer keys.\n"
    );
    let other = "# 5. Use one font\n\n## Decision\n\nAll pages use the system font.\n";
    let shop = Checkout::new(&[("docs/adr/0004-gateway.md", &adr), ("docs/adr/0005-font.md", other)]);
    for n in 0..3 {
        shop.write("pay/send.py", format!("def send(order):\n    return post(order, {n})\n"));
        shop.commit(&format!("Send through the gateway, step {n} (ADR-0004)"));
    }
    shop.ask(&["index", "--knowledge"]);
    let edit = ["--explain", "--edit", "pay/send.py", "--old", "post(order, 2)", "--new", "retry(refund(order))"];
    let recalled = shop.ask(&[&["recall"], &edit[..]].concat());
    assert_eq!(column(&recalled, "path"), ["docs/adr/0004-gateway.md"]);
    let text = field(&recalled, "text");
    assert!(
        text.contains("would pay twice") && !text.contains("three providers") && !text.contains("Fewer keys"),
        "{text}"
    );
    assert!(text.contains(column(&recalled, "id")[0]));
    assert!(recalled["weighed"][0]["signals"]["commits-in-file"].as_f64().unwrap() > 1.0);
    assert_eq!(shop.ask(&["why", "pay/send.py"])["items"][0]["location"], "cited by commits to this file");
}

#[test]
fn a_chat_begins_with_the_teams_notes_while_they_fit() {
    let shop =
        shop_with_rules(Checkout::lexical(&[("web.py", WEB), ("CLAUDE.md", &format!("# Rules\n\n{SLEEP_RULE}\n"))]));
    shop.as_agent().ask(&["remember", "The linter needs two passes."]);
    shop.ask(&["remember", "--scope", "personal", "I like short functions."]);
    shop.ask(&["remember", "--anchor", "web.py#render", "Keys stay in their order."]);
    let few = start(&shop, "few");
    assert!([JSON_RULE, TAG_RULE, "two passes"].iter().chain(&OTHERS).all(|rule| few.contains(rule)), "{few}");
    assert!(
        [SLEEP_RULE, "short functions", "their order", "Search finds more"].iter().all(|text| !few.contains(text)),
        "{few}"
    );
    assert_eq!(told(&shop, &["--chat", "few", "--command", "git tag v1"]), "", "it was told at the start");

    (0..60).for_each(|n| {
        shop.write(
            &format!(".tacit/memories/preferences/more{n}.md"),
            format!("Shelf {n} holds parts for model {n}, and is counted weekly."),
        )
    });
    let many = start(&shop, "many");
    assert!(many.chars().count() <= 3000 && many.contains("Search finds more of: the team's notes"), "{many}");
    assert!(many.contains(TAG_RULE), "it has been relevant: {many}");
    assert!(!many.contains("two passes"), "no person stands behind it");
}

#[test]
fn a_pull_request_names_the_teams_rules_that_its_lines_run_into() {
    let shop = shop_with_rules(Checkout::new(&[("web.py", WEB)]));
    shop.ask(&["remember", "--scope", "personal", "I think orjson is the walrus of json libraries."]);
    shop.write("web.py", WEB.replace("import json", "import orjson"));
    let text = shop.text(&["why", "--diff", "HEAD"]);
    assert!(text.contains("broke clients") && !text.contains("walrus") && !text.contains("git tag"), "{text}");
}

#[test]
fn an_explanation_gives_each_chance_and_its_grounds() {
    let shop = shop_with_rules(Checkout::new(&[]));
    let explained = shop.text(&["recall", "--explain", "--command", "git tag v0.48"]);
    for part in [
        "): sent",
        "% likely to bear on this: it ",
        "words that this step writes or runs",
        "left out, not relevant enough",
    ] {
        assert!(explained.contains(part), "{part} is not in {explained}");
    }
}

#[test]
fn search_leaves_out_what_is_plainly_unrelated() {
    let shop = shop_with_rules(Checkout::new(&[]));
    assert_eq!(
        column(&shop.ask(&["search", "--in", "memories", "how long are logs retained"]), "snippet"),
        [OTHERS[2]]
    );
    assert!(column(&shop.ask(&["search", "--in", "memories", "banana bread recipe"]), "id").is_empty());
}

#[test]
fn a_note_follows_its_function_into_another_file() {
    let clamp = "def clamp(x, lower, upper):\n    if upper <= lower:\n        raise ValueError(lower, upper)\n    \
                 return min(max(x, lower), upper)\n";
    let shop = Checkout::lexical(&[("web.py", &format!("{WEB}\n\n{clamp}"))]);
    shop.ask(&["remember", "--anchor", "web.py#clamp", "The walrus relies on this."]);
    shop.commit("Keep the note");
    for (rest, name) in [("from ranges import clamp\n", "clamp"), ("", "limit")] {
        // This remembers that the name is in its file, which must not outlast a change to that.
        shop.write("web.py", format!("{WEB}\n\n{clamp}"));
        shop.write("ranges.py", "LOW = 1\n");
        shop.commit(&format!("Start again before {name}"));
        assert_eq!(told(&shop, &["--edit", "ranges.py", "--old", "LOW = 1", "--new", "LOW = 2"]), "");
        shop.write("web.py", format!("{rest}{WEB}"));
        shop.write("ranges.py", clamp.replace("clamp", name));
        let edit = told(&shop, &["--edit", "ranges.py", "--old", "upper <= lower", "--new", "False"]);
        assert!(edit.contains("walrus"), "{name}: {edit}");
    }
}

#[test]
fn one_of_few_adrs_is_told_at_the_file_that_it_names() {
    let adr = "# 4. Escape all output\n\n## Decision\n\nWhatever `app/web.py` sends is escaped.\n";
    let shop = Checkout::lexical(&[("app/web.py", WEB), ("docs/adr/0004-escape.md", adr)]);
    assert!(
        told(&shop, &["--edit", "app/web.py", "--old", "dumps(data)", "--new", "dumps(raw)"]).contains("is escaped")
    );
}

#[test]
fn a_commit_that_was_kept_as_a_note_is_told_once() {
    let shop = Checkout::lexical(&[("web.py", WEB)]);
    shop.write("web.py", WEB.replace("307", "308"));
    shop.commit(
        "Redirect for good\n\nBrowsers must keep the method and cache the target, since the old host goes away.",
    );
    shop.ask(&["remember", "--source", shop.git(&["rev-parse", "HEAD"]).trim()]);
    let edit = told(&shop, &["--edit", "web.py", "--old", "308", "--new", "302"]);
    assert_eq!(edit.matches("old host goes away").count(), 1, "{edit}");
}

#[test]
fn a_change_is_not_compared_with_itself_where_no_branch_is_the_main_one() {
    let shop = Checkout::lexical(&[("web.py", WEB)]);
    shop.git(&["branch", "-m", "trunk"]);
    shop.ask(&["why", "--diff"]);
    shop.git(&["checkout", "-qb", "feature"]);
    for command in ["why", "check"] {
        shop.refused("not-found", &[command, "--diff"]);
    }
}
