//! Anchors through edits and moves: what `check` and recall say, and how a person repairs them.

use serde_json::{Value, json};

use crate::harness::{BILLING, CENTS, Checkout, column, field};

const PROMPT: &str = "what should I know about Invoice::total?";

fn anchored() -> (Checkout, String) {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING)]);
    let kept = shop.ask(&["remember", "--kind", "decision", "--anchor", "src/billing.rs#total", CENTS]);
    shop.commit("Remember");
    let id = field(&kept, "id").to_owned();
    (shop, id)
}

fn state(shop: &Checkout) -> String {
    let anchor = &shop.ask(&["check"])["anchors"][0];
    format!("{} {}#{}", field(anchor, "state"), field(anchor, "path"), field(anchor, "symbol"))
}

fn exit(shop: &Checkout, arguments: &[&str]) -> Option<i32> {
    shop.run(arguments, "").status.code()
}

fn revision(shop: &Checkout, id: &str) -> String {
    field(&shop.ask(&["read", id]), "revision").to_owned()
}

#[test]
fn a_changed_anchor_is_a_hint_with_a_diff_until_it_is_confirmed() {
    let (shop, id) = anchored();
    shop.write(
        "src/billing.rs",
        BILLING.replace("self.lines.iter().sum()", "// Cents.\r\n(self.lines\n.iter()\n.sum())"),
    );
    assert_eq!(state(&shop), "intact src/billing.rs#Invoice.total");

    shop.write("src/billing.rs", BILLING.replace("sum()", "product()"));
    assert_eq!(state(&shop), "changed src/billing.rs#Invoice.total");
    assert_eq!((exit(&shop, &["check"]), exit(&shop, &["check", "--strict"])), (Some(0), Some(1)));
    assert!(shop.prompt_hook("chat", PROMPT).contains("may be stale: src/billing.rs#Invoice.total has changed"));
    assert!(shop.text(&["anchor", "show", &id]).contains("+        self.lines.iter().product()"));
    let sarif: Value = serde_json::from_str(&shop.text(&["check", "--format", "sarif"])).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!((&result["ruleId"], &result["level"]), (&json!("anchor-changed"), &json!("note")));
    assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 4);

    let revision = revision(&shop, &id);
    shop.as_agent().refused("forbidden", &["anchor", "confirm", &id, "--revision", &revision]);
    assert_eq!(shop.ask(&["anchor", "confirm", &id, "--revision", &revision])["stale"], Value::Null);
    assert_eq!(exit(&shop, &["check", "--strict"]), Some(0));
    shop.refused("conflict", &["anchor", "confirm", &id, "--revision", &revision]);
}

#[test]
fn a_move_is_followed_without_touching_the_record() {
    let (shop, id) = anchored();
    shop.write("src/billing.rs", "");
    shop.write("src/bill.rs", BILLING.replace("Invoice", "Bill").replace("total", "sum_up"));
    assert!(shop.prompt_hook("chat", PROMPT).contains("about src/bill.rs#Bill.sum_up"));
    assert_eq!(
        (state(&shop).as_str(), exit(&shop, &["check", "--strict"])),
        ("moved src/bill.rs#Bill.sum_up", Some(0))
    );
    assert_eq!(column(&shop.ask(&["why", "src/bill.rs#sum_up"]), "id"), [id]);
    assert_eq!(shop.git(&["status", "--porcelain", ".tacit"]), "");
}

#[test]
fn a_record_whose_code_is_gone_leaves_recall_until_it_is_back_or_re_anchored() {
    let (shop, id) = anchored();
    let is_recalled = || column(&shop.ask(&["recall", PROMPT]), "id") == [id.as_str()];
    shop.write("src/billing.rs", "pub fn banner() {}\n");
    assert_eq!(shop.ask(&["recall", PROMPT])["left_out"][0]["reason"], "the code that it is anchored to is gone");
    assert_eq!(shop.ask(&["check"])["problems"][0]["rule"], "anchor-gone");
    assert_eq!(shop.ask(&["read", &id])["stale"], "src/billing.rs#Invoice.total is gone");
    shop.refused("not-found", &["anchor", "confirm", &id, "--revision", &revision(&shop, &id)]);
    shop.git(&["checkout", "src/billing.rs"]);
    assert!(is_recalled());

    shop.write("src/billing.rs", "pub fn banner() {}\n");
    shop.ask(&["anchor", "add", &id, "src"]);
    assert!(is_recalled());
    let moved = shop.ask(&["anchor", "move", &id, "src/billing.rs#banner", "--revision", &revision(&shop, &id)]);
    assert_eq!((&moved["anchors"][0]["symbol"], &moved["anchors"][1]["path"]), (&json!("banner"), &json!("src")));
    shop.refused("invalid", &["anchor", "move", &id, "README.md", "--revision", &revision(&shop, &id)]);
    let left = shop.ask(&["anchor", "remove", &id, "src/", "--revision", &revision(&shop, &id)]);
    assert_eq!((left["anchors"].as_array().unwrap().len(), exit(&shop, &["check"])), (1, Some(0)));
}

#[test]
fn the_inbox_and_a_list_see_that_code_is_gone_before_any_check() {
    for command in [&["inbox"][..], &["list", "memories/decisions"], &["list", "notes"]] {
        let (shop, _) = anchored();
        shop.write("src/billing.rs", "");
        let shown = shop.text(command);
        assert!(shown.contains("is gone"), "{command:?}: {shown}");
    }
}

#[test]
fn a_name_alone_anchors_where_one_symbol_has_it() {
    let (shop, id) = anchored();
    let moved = shop.ask(&["anchor", "move", &id, "banner", "--revision", &revision(&shop, &id)]);
    assert_eq!(moved["anchors"][0]["symbol"], "banner");
    shop.write("src/other.rs", "fn banner() {}\n");
    let refusal = shop.refused("invalid", &["remember", "--anchor", "banner", "It is red."]);
    assert!(refusal.to_string().contains("src/other.rs#banner"), "{refusal}");
    shop.refused("not-found", &["remember", "--anchor", "no_such_name", "It is red."]);
}

#[test]
fn remember_suggests_the_code_that_its_text_names() {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING), ("deploy/run.sh", "exit\n")]);
    let kept = shop.ask(&["remember", "Invoice::total is cached by run.sh, unlike `no_such_thing` and the banner."]);
    assert_eq!(kept["suggested_anchors"], json!(["src/billing.rs#Invoice.total", "deploy/run.sh"]));
    assert_eq!(kept["anchors"], Value::Null);
}

#[test]
fn small_code_is_followed_through_a_rename_but_not_to_a_lookalike() {
    let fee = "def legacy_fee(x):\n    base = x * 0.029\n    return base + 0.30\n";
    let (vat, renamed) = ("def vat(x):\n    base = x * 0.2\n    return base + 1\n", fee.replace("legacy_fee", "toll"));
    for (symbol, before, after, expected) in [
        ("RETRIES", "RETRIES = 3\n", "MAX_WORKERS = 3\n", "gone a.py#RETRIES"),
        ("RETRIES", "RETRIES = 3\n", "MAX_RETRIES = 3\n", "moved a.py#MAX_RETRIES"),
        ("RETRIES", "RETRIES = 3\nrun(RETRIES)\n", "ATTEMPTS = 3\nrun(ATTEMPTS)\n", "moved a.py#ATTEMPTS"),
        ("legacy_fee", fee, vat, "gone a.py#legacy_fee"),
        ("legacy_fee", fee, renamed.as_str(), "moved a.py#toll"),
        ("one", "def one():\n    return 1\n", "def unit():\n    return 1\n", "moved a.py#unit"),
    ] {
        let shop = Checkout::lexical(&[("a.py", before)]);
        shop.ask(&["remember", "--anchor", &format!("a.py#{symbol}"), "The bank asks for this."]);
        shop.write("a.py", after);
        assert_eq!(state(&shop), expected);
    }
}
