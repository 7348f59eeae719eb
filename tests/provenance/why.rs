//! `tacit why` in a repository that has ADRs and a history, and no notes yet.

use crate::{
    harness::{Checkout, column, field},
    lsp_client::Editor,
};

const RETRY: &str = "def retry_delay(attempt):\n    return 1\n\n\ndef unrelated():\n    return 0\n\n\n\
                     # One at a time, see ADR-2.\ndef send():\n    pass\n";
const BACK_OFF: &str = "Back off on the gateway";
const CAP: &str = "Cap the retry delay";

fn adr(title: &str, status: &str, decision: &str) -> String {
    format!("# 1. {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n")
}

fn shop() -> Checkout {
    let shop = Checkout::lexical(&[
        ("pay/retry.py", RETRY),
        ("pay/charge.py", "from .retry import retry_delay\n\n\ndef charge():\n    return retry_delay(2)\n"),
        (
            "docs/adr/0001-back-off.md",
            &adr(BACK_OFF, "Accepted", "`retry_delay` in `pay/retry.py` grows with each attempt."),
        ),
        ("docs/adr/0002-serial.md", &adr("Send serially", "Accepted", "`send_all` sends one parcel at a time.")),
        ("docs/adr/0003-batch.md", &adr("Send in batches", "Accepted\n\nSupersedes ADR 2", "Parcels go out by tens.")),
        ("docs/adr/0004-fixed.md", &adr("Wait a fixed time", "Rejected", "`retry_delay` is constant.")),
        ("docs/adr/0005-not-begun.md", "\n"),
        ("docs/adr/template.md", &adr("Title", "Accepted", "What we do.")),
    ]);
    shop.write("pay/retry.py", RETRY.replace("return 1", "return min(2**attempt,30)"));
    shop.commit(&format!(
        "{CAP}\n\nThe gateway forgets a payment after a minute, so longer waits charged twice.\n\nFixes #12"
    ));
    shop.write("pay/retry.py", RETRY.replace("return 1", "return min(2 ** attempt, 30)"));
    shop.commit("Tidy the look of it");
    shop
}

fn titles(shop: &Checkout, target: &str) -> Vec<String> {
    column(&shop.ask(&["why", target]), "title").into_iter().map(str::to_owned).collect()
}

#[test]
fn a_template_and_an_empty_file_are_no_decisions() {
    let listed = shop().ask(&["list", "memories/decisions"]);
    let paths = column(&listed, "path");
    assert!(paths.contains(&"docs/adr/0001-back-off.md"), "{paths:?}");
    assert!(!paths.iter().any(|path| path.contains("template") || path.contains("not-begun")), "{paths:?}");
}

#[test]
fn a_definition_and_its_uses_get_the_adr_and_the_explaining_commit() {
    let shop = shop();
    for target in
        ["pay/retry.py#retry_delay", "pay/retry.py:1", "retry_delay", "pay/charge.py#retry_delay", "pay/charge.py:5:14"]
    {
        assert_eq!(titles(&shop, target), [BACK_OFF, CAP, "Start"], "{target}");
    }
    assert_eq!(titles(&shop, "pay/charge.py:5"), [BACK_OFF, "Start"]);
    assert_eq!(titles(&shop, "pay/retry.py#unrelated"), ["Start"]);
    let text = shop.text(&["why", "pay/retry.py:2"]);
    assert!(text.contains("charged twice") && text.contains("#12") && text.contains("ADR 1 · accepted"), "{text}");
    shop.refused("not-found", &["why", "pay/retry.py#missing"]);
    shop.refused("invalid", &["why", "pay/retry.py:99"]);
}

#[test]
fn a_hover_adds_history_only_at_a_definition_and_only_where_it_explains() {
    let shop = shop();
    shop.ask(&["remember", "--anchor", "pay/retry.py:6", "Zero is a price. It is `free`, not <b>unknown</b>."]);
    shop.ask(&["index", "--lexical"]);
    // These fill the cache that a hover reads, since it does not wait for git.
    ["retry_delay", "unrelated"].iter().for_each(|name| drop(titles(&shop, name)));
    let mut editor = Editor::start(&shop);
    editor.open("pay/retry.py", &format!("import os\n{}", shop.read("pay/retry.py")));
    editor.open("pay/charge.py", &(shop.read("pay/charge.py") + "    # retry_delay\n"));
    let definition = editor.hover("pay/retry.py", 1, 6);
    assert!(
        definition.contains(BACK_OFF) && definition.contains("charged twice") && !definition.contains("Start"),
        "{definition}"
    );
    let used = editor.hover("pay/charge.py", 4, 14);
    assert!(used.contains(BACK_OFF) && !used.contains(CAP), "{used}");
    assert_eq!([editor.hover("pay/charge.py", 5, 8), editor.hover("pay/charge.py", 3, 6)], ["", ""]);
    assert!(editor.hover("pay/retry.py", 9, 22).contains("superseded by Send in batches"));
    let on_line = editor.hover("pay/retry.py", 6, 6);
    assert!(
        on_line.matches("Zero is").count() == 1 && on_line.contains("`free`") && !on_line.contains("<b>"),
        "{on_line}"
    );
}

#[test]
fn a_superseded_adr_is_listed_and_cited_but_never_recalled() {
    let shop = shop();
    assert_eq!(
        column(&shop.ask(&["list", "memories/decisions"]), "status"),
        ["stable", "stable", "deprecated", "deprecated"]
    );
    let query = ["search", "send parcel", "--in", "memories"];
    let found = shop.ask(&query);
    assert_eq!(column(&found, "title"), ["Send in batches", "Send serially"]);
    assert!(shop.text(&["read", field(&found["items"][1], "id")]).contains("superseded by: Send in batches"));
    assert_eq!(column(&shop.as_agent().ask(&query), "title"), ["Send in batches"]);
    assert_eq!(titles(&shop, "pay/retry.py#send"), ["Send in batches", "Send serially", "Start"]);
    assert_eq!(titles(&shop.as_agent(), "pay/retry.py#send"), ["Send in batches", "Start"]);
    assert_eq!(column(&shop.ask(&["recall", "retry_delay"]), "title"), [BACK_OFF]);
    assert_eq!(shop.ask(&["recall", "send_all"])["left_out"][0]["reason"], "superseded by a later ADR");
}

#[test]
fn adrs_are_found_in_packages_before_a_commit_and_without_git() {
    let shop = Checkout::lexical(&[("services/pay/docs/decisions/0001-a.rst", "Nested\n======\n")]);
    shop.write("doc/adr/0001-b.md", "# Untracked\n");
    shop.write(".adr-dir", "notes/log\r\n");
    shop.write("notes/log/0001-c.md", "# Chosen\n");
    let listed = || column(&shop.ask(&["list", "memories/decisions"]), "title").join(", ");
    assert_eq!(listed(), "Chosen, Nested, Untracked");
    std::fs::rename(shop.root.join(".git"), shop.scratch("git")).unwrap();
    assert_eq!(listed(), "Chosen, Nested, Untracked");
    assert!(field(&shop.ask(&["why", "README.md"]), "notice").contains("not a git repository"));
}

#[test]
fn a_diff_lists_the_teams_decisions_that_it_touches() {
    let shop = shop();
    shop.ask(&["remember", "--anchor", "pay/retry.py#retry_delay", "--title", "Ask @team <b>", "Thirty is the limit."]);
    shop.ask(&["remember", "--anchor", "pay/retry.py#retry_delay", "--scope", "personal", "A private doubt."]);
    shop.ask(&["remember", "--anchor", "pay/retry.py#unrelated", "Zero means free."]);
    shop.commit("Remember");
    shop.git(&["checkout", "-qb", "longer"]);
    shop.write("pay/retry.py", shop.read("pay/retry.py").replace("return 0", "return (0)"));
    shop.write("README.md", "See ADR 3.\n");
    assert_eq!(shop.text(&["why", "--diff"]), "");
    shop.write("pay/retry.py", shop.read("pay/retry.py").replace("30", "90"));
    shop.commit("Wait longer");
    assert_eq!(column(&shop.ask(&["why", "--diff"]), "title"), ["Ask @team <b>", BACK_OFF]);
    let markdown = shop.text(&["why", "--diff", "main"]);
    assert!(
        markdown.contains("Ask @\u{200b}team \\<b\\>") && markdown.contains("Check that it still holds"),
        "{markdown}"
    );
    shop.refused("not-found", &["why", "--diff=--output=x"]);
}

#[test]
fn a_diff_lists_an_adr_that_it_deletes_but_not_one_that_it_renames() {
    let shop = shop();
    shop.git(&["mv", "docs/adr/0003-batch.md", "docs/adr/0003-batches.md"]);
    shop.git(&["rm", "-q", "docs/adr/0001-back-off.md"]);
    assert_eq!(column(&shop.ask(&["why", "--diff"]), "title"), [BACK_OFF]);
    assert!(shop.text(&["why", "--diff"]).contains("deletes the ADR"));
}

#[test]
fn a_methods_note_shows_only_where_the_receiver_is_known_to_be_its_class() {
    let uses = "from pay import Card, legacy_fee as fee\ndef one(opts, paid: Card):\n    mine = Card()\n    \
                requests.get(1)\n    os.environ.get(1)\n    opts.get(1)\n    load().get(1)\n    \
                mine.get(1)\n    paid.get(1)\n    Card().get(1)\n    Card.get(1)\n    fee(1)\n\
                def two(mine):\n    mine.get(1)\n";
    let pay = "class Card:\n    def get(self, key):\n        return key\n\n\ndef legacy_fee(x):\n    return x\n";
    let shop = Checkout::lexical(&[("pay.py", pay), ("uses.py", uses)]);
    shop.ask(&["remember", "--anchor", "pay.py#Card.get", "Reading a card is audited."]);
    shop.ask(&["remember", "--anchor", "pay.py#legacy_fee", "Old contracts keep their fee."]);
    let mut editor = Editor::start(&shop);
    editor.open("uses.py", uses);
    let calls = (0..).zip(uses.lines()).filter_map(|(number, line)| Some((number, line.find("get(")? as u32)));
    let shown = calls.filter(|(line, at)| editor.hover("uses.py", *line, *at).contains("audited"));
    assert_eq!(shown.map(|(line, _)| line).collect::<Vec<u32>>(), [7, 8, 9, 10]);
    assert!(editor.hover("uses.py", 11, 5).contains("Old contracts"));
}

#[test]
fn a_hover_keeps_lists_and_code_and_drops_its_title_and_tracebacks() {
    let shop = shop();
    let text = "Keep `unrelated` in whole cents.\n\nTraceback (most recent call last):\n  File \"a.py\", line 1\n    \
                pay()\nValueError: no\n\nWe tried:\n- A float, which\n  lost cents.\n- A ``Decimal`` <b>\n";
    shop.ask(&["remember", "--anchor", "pay/retry.py#unrelated", text]);
    let mut editor = Editor::start(&shop);
    editor.open("pay/retry.py", &shop.read("pay/retry.py"));
    let shown = editor.hover("pay/retry.py", 4, 6);
    assert!(shown.ends_with("\n\nWe tried:  \n• A float, which lost cents.  \n• A `Decimal` \\<b\\>"), "{shown}");
}

#[test]
fn the_commit_that_wrote_the_code_is_shown_and_one_for_the_linter_is_not() {
    let shop = shop();
    let code = "def level(log):\n    found = log.level\n    found += log.parent.level\n    return found\n";
    shop.write("log.py", code);
    shop.write("notes.txt", "line\n".repeat(900));
    shop.commit("Simplify logging");
    shop.write("log.py", code.replace("return found", "return found or 1  # noqa: B001"));
    shop.commit("Never give level zero");
    shop.write("log.py", code.replace("return found", "return found or 1"));
    shop.commit("Newer hooks");
    assert_eq!(titles(&shop, "log.py#level"), ["Never give level zero", "Simplify logging"]);
}

#[test]
fn a_commit_that_wrote_a_smaller_part_is_shown_where_there_is_room() {
    let (shop, start) = (shop(), format!("def close():\n{}", "    step()\n".repeat(15)));
    shop.write("close.py", &start);
    shop.commit("Close down");
    shop.write("close.py", start + "    flush()\n    wait()\n    report()\n");
    shop.commit("Refactor closing");
    assert_eq!(titles(&shop, "close.py#close"), ["Close down", "Refactor closing"]);
}

#[test]
fn a_note_on_one_overload_stays_there_and_a_bare_name_covers_all() {
    let code = "class Fee {\n  int of(int a) { return 1; }\n  int of(String text) { return 2; }\n}\n";
    let shop = Checkout::lexical(&[("Fee.java", code)]);
    for (anchor, title) in [("Fee.java#of:2", "First"), ("Fee.java#of:3", "Second"), ("Fee.java#of", "All")] {
        shop.ask(&["remember", "--anchor", anchor, title]);
    }
    shop.commit("Remember");
    let sorted = |arguments: &[&str]| {
        let answer = shop.ask(arguments);
        let mut titles = column(&answer, "title");
        titles.sort_unstable();
        titles.join(" ")
    };
    assert_eq!(sorted(&["why", "Fee.of"]), "All First Second Start");
    assert_eq!(
        [sorted(&["why", "Fee.java:2"]), sorted(&["why", "Fee.java#of:3"])],
        ["All First Start", "All Second Start"]
    );
    shop.refused("invalid", &["why", "Fee.java#of:1"]);
    let mut editor = Editor::start(&shop);
    editor.open("Fee.java", &format!("\n{code}"));
    let shown = editor.hover("Fee.java", 2, 6);
    assert!(shown.contains("First") && shown.contains("All") && !shown.contains("Second"), "{shown}");
    for edited in
        [code.replace('1', "3"), code.replace("int a", "long a"), code.replace("int of(int a) { return 1; }", "")]
    {
        shop.write("Fee.java", edited);
        assert_eq!(sorted(&["why", "--diff", "HEAD"]), "All First");
        assert_eq!(shop.ask(&["check", "--strict"])["problems"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn names_and_uses_are_read_as_each_language_writes_them() {
    let shop = Checkout::lexical(&[
        ("Box.java", "package com.shop;\nclass Box<T> { Box() {} void put() {} }\n"),
        ("Use.java", "class Use { void f(Box<List<T>> one) {\none.put();\nnew Box(); } }\n"),
        ("Log.cs", "namespace Shop.Core;\nclass Log { void Send() {} }\n"),
        ("Use.cs", "class User { Log? _sink; void F() {\n_sink.Send(); } }\n"),
        ("cart.rb", "module Shop\n  class Cart\n    attr_reader :items\n    def pay!; end\n  end\nend\n"),
        ("src/App.php", "<?php\nnamespace Shop\\Web;\nclass App { function run() {} }\n"),
    ]);
    for (typed, about) in [
        ("Box", "Box.java#Box"),
        ("com.shop.Box.put", "Box.java#Box.put"),
        ("Use.java:2:5", "Box.java#Box.put"),
        ("Use.java:3:5", "Box.java#Box"),
        ("Shop.Core.Log.Send", "Log.cs#Log.Send"),
        ("Use.cs:2:7", "Log.cs#Log.Send"),
        ("Shop::Cart#pay!", "cart.rb#Shop.Cart.pay!"),
        ("Cart#items", "cart.rb#Shop.Cart.items"),
        ("\\Shop\\Web\\App::run", "src/App.php#App.run"),
    ] {
        assert_eq!(shop.ask(&["why", typed])["about"], about, "{typed}");
    }
    shop.refused("not-found", &["why", "Other.Log.Send"]);
    let kept = shop.ask(&["remember", "`Box` is filled before `Shop::Cart#pay!`."]);
    assert_eq!(kept["suggested_anchors"], serde_json::json!(["Box.java#Box", "cart.rb#Shop.Cart.pay!"]));
}

#[test]
fn a_removed_reason_is_marked_and_the_whole_story_is_in_order() {
    let shop = shop();
    shop.write("pay/retry.py", RETRY.replace("return 1", "return attempt"));
    shop.commit("Wait evenly (#3)\n\n* perf\n\n* format\n\n* fix");
    let text = shop.text(&["why", "retry_delay"]);
    assert!(text.contains("charged twice") && text.contains("later removed") && !text.contains("perf"), "{text}");
    let story = shop.ask(&["why", "--all", "retry_delay"]);
    assert_eq!(column(&story, "title"), [BACK_OFF, "Start", CAP, "Tidy the look of it", "Wait evenly (#3)"]);
}

#[test]
fn a_plain_question_finds_its_place_and_its_answer() {
    let shop = shop();
    for question in [&["why", "is retry_delay capped?"][..], &["why", "is", "the", "retry", "delay", "capped"]] {
        let answer = shop.ask(question);
        assert_eq!((field(&answer, "about"), column(&answer, "title")[0]), ("pay/retry.py#retry_delay", CAP));
        let is_guess = answer["notice"].as_str().is_some_and(|notice| notice.contains("a guess"));
        assert_eq!(is_guess, question.len() > 2, "{answer}");
    }
    assert_eq!(titles(&shop, "were payments charged twice?"), [CAP]);
    assert_eq!(titles(&shop, "is the zeppelin painted green?"), [""; 0]);
    let text = shop.text(&["why", "do we run kubernetes?"]);
    assert!(text.contains("“do we run kubernetes?”\n"), "{text}");
    shop.refused("not-found", &["why", "my pay/missing.py"]);
}

#[test]
fn instructions_and_documents_that_name_the_symbol_are_part_of_its_story() {
    let shop = shop();
    let rules =
        "# Rules\n\n- Commit small steps.\n- Never raise `retry_delay` above what\n  the gateway allows.\n- Be kind.\n";
    ["AGENTS.md", "CLAUDE.md", "CHANGELOG.md"].iter().for_each(|path| shop.write(path, rules));
    shop.write(
        "docs/pay.md",
        "## `retry_delay`\n\nIt doubles with each attempt, up to a limit.\n\nAn unrelated matter comes last.\n",
    );
    let answer = shop.ask(&["why", "retry_delay"]);
    assert_eq!(column(&answer, "title"), [BACK_OFF, "AGENTS.md: Rules", CAP, "Start", "docs/pay.md: `retry_delay`"]);
    assert_eq!(answer["items"][1]["snippet"], "Never raise `retry_delay` above what\nthe gateway allows.");
    assert_eq!(titles(&shop, "unrelated"), ["Start"]);

    shop.ask(&["index", "--lexical"]);
    let mut editor = Editor::start(&shop);
    editor.open("pay/retry.py", &shop.read("pay/retry.py"));
    let hover = editor.hover("pay/retry.py", 0, 6);
    assert!(hover.contains("Never raise `retry_delay`") && !hover.contains("It doubles"), "{hover}");
}

#[test]
fn a_commit_becomes_an_anchored_team_note_once() {
    let shop = shop();
    shop.write("pay/retry.py", shop.read("pay/retry.py").replace("return 0", "return 9"));
    shop.write("tests/test_retry.py", "def test_nine():\n    assert unrelated() == 9\n");
    shop.commit(
        "Charge nine\n\nThe bank refuses an order of nothing at all.\n\nSigned-off-by: Test <test@example.com>",
    );
    let hash = shop.git(&["rev-parse", "HEAD"]);
    let note = shop.ask(&["remember", "--source", &hash[..8]]);
    let file = shop.read(field(&note, "path"));
    assert!(file.contains("The bank refuses") && file.contains(hash.trim()) && !file.contains("Signed"), "{file}");
    assert_eq!((field(&note, "kind"), note["anchors"].as_array().unwrap().len()), ("decision", 1));
    assert_eq!(note["anchors"][0]["symbol"], "unrelated");
    assert_eq!(shop.ask(&["remember", "--source", "HEAD"])["created"], false);
    shop.refused("not-found", &["remember", "--source", "https://example.com/post"]);
}

#[test]
fn a_kept_commit_follows_its_code_to_another_file_and_a_reverted_one_is_refused() {
    let shop = shop();
    let capped = shop.git(&["rev-parse", "HEAD^"]);
    let text = shop.read("pay/retry.py");
    let (moved, rest) = text.split_once("def unrelated").unwrap();
    shop.write("pay/waits.py", moved);
    shop.write("pay/retry.py", format!("def unrelated{rest}"));
    shop.commit("Move the waits");
    let note = shop.ask(&["remember", "--source", capped.trim()]);
    assert_eq!(note["anchors"].as_array().unwrap().len(), 1);
    assert_eq!(
        (field(&note["anchors"][0], "path"), field(&note["anchors"][0], "symbol")),
        ("pay/waits.py", "retry_delay")
    );

    shop.commit("Remember");
    shop.write("pay/waits.py", moved.replace("30", "90"));
    shop.commit("Wait longer\n\nThe bank asked for it, because its queue is slow.");
    let longer = shop.git(&["rev-parse", "HEAD"]);
    shop.git(&["revert", "--no-edit", "HEAD"]);
    let refusal = shop.refused("invalid", &["remember", "--source", longer.trim()]).to_string();
    assert!(refusal.contains(&format!("reverted in {:.10}", shop.git(&["rev-parse", "HEAD"]))), "{refusal}");
    shop.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(shop.ask(&["remember", "--source", longer.trim()])["created"], true);
}
