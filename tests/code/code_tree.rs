//! Browsing the `code` folder, and the map.

use crate::harness::{BILLING, Checkout, column, field};

fn shop() -> Checkout {
    Checkout::lexical(&[
        ("src/billing.rs", BILLING),
        (
            "src/cart.rs",
            "//! What a customer has picked.\n\npub fn check_out() -> Invoice { make_invoice().total() }\n",
        ),
        ("src/mail.rs", "pub fn send_mail(invoice: Invoice) { open_socket() }\n"),
        ("src/net/mod.rs", "//! Talks to other machines.\n\npub fn open_socket() {}\n"),
        ("tests/cart.rs", "fn checks_out() { check_out(); }\n"),
    ])
}

#[test]
fn files_are_listed_folder_by_folder_with_abstracts_and_outlines() {
    let shop = shop();
    assert!(column(&shop.ask(&["list"]), "title").contains(&"Code"));
    let top = shop.ask(&["list", "code"]);
    assert!(column(&top, "address")[0].ends_with("/projects/shop/code/shop"));
    assert_eq!(column(&shop.ask(&["list", column(&top, "address")[0]]), "title"), ["src", "tests", "README.md"]);
    let src = shop.ask(&["list", "code/src"]);
    assert_eq!(column(&src, "title"), ["net", "billing.rs", "cart.rs", "mail.rs"]);
    let abstracts =
        ["Talks to other machines.", "Defines Invoice, banner.", "What a customer has picked.", "Defines send_mail."];
    assert_eq!(column(&src, "abstract"), abstracts);
    assert_eq!(shop.ask(&["read", "code/src"])["abstract"], "4 files of Rust: billing.rs, cart.rs, net, mail.rs.");

    let symbols = shop.ask(&["list", "code/src/billing.rs"]);
    assert_eq!(column(&symbols, "symbol"), ["Invoice", "Invoice.lines", "Invoice.total", "banner"]);
    let total = shop.ask(&["read", column(&symbols, "address")[2]]);
    assert_eq!(total["text"], "    pub fn total(&self) -> i64 {\n        self.lines.iter().sum()\n    }\n");
    let file = shop.ask(&["read", "code/src/billing.rs"]);
    assert_eq!((field(&file, "text"), &file["revision"]), (BILLING, &src["items"][1]["revision"]));
    assert!(field(&file["details"], "outline").contains("    4    pub fn total(&self) -> i64\n"));
    shop.refused("not-found", &["read", "code/src/billing.rs/Invoice.tax"]);
    shop.refused("not-found", &["list", "code/nowhere"]);
}

#[test]
fn a_large_folder_is_paged() {
    let shop = Checkout::lexical(&[]);
    (0..120).for_each(|n| shop.write(&format!("data/{n}.txt"), "text"));
    let first = shop.ask(&["list", "code/data"]);
    assert_eq!(column(&shop.ask(&["list", "code/data", "--cursor", field(&first, "cursor")]), "id").len(), 20);
    shop.write("data/new.txt", "text");
    shop.refused("conflict", &["list", "code/data", "--cursor", field(&first, "cursor")]);
}

#[test]
fn a_whole_map_has_the_source_and_not_the_tests() {
    let map = shop().ask(&["map"]);
    assert_eq!(map["partial"], false);
    insta::assert_snapshot!(field(&map, "text"), @r"
    src/billing.rs
        1  pub struct Invoice
        4    pub fn total(&self) -> i64
        9  pub fn banner() -> &'static str
    src/cart.rs
        3  pub fn check_out() -> Invoice
    src/mail.rs
        1  pub fn send_mail(invoice: Invoice)
    src/net/mod.rs
        3  pub fn open_socket()
    ");
}

#[test]
fn a_small_map_keeps_the_most_used_or_the_focus_and_says_that_it_is_partial() {
    let shop = shop();
    let map = |more: &[&str]| field(&shop.ask(&[&["map", "--max-chars", "200"], more].concat()), "text").to_owned();
    let plain = map(&[]);
    assert!(plain.chars().count() <= 200 && plain.contains("Partial: "), "{plain}");
    assert!(plain.contains("struct Invoice") && !plain.contains("send_mail"), "{plain}");
    assert!(map(&["--focus", "src/mail.rs"]).contains("send_mail"));
    assert!(map(&["--focus", "tests"]).contains("check_out()"));
    shop.refused("not-found", &["map", "--focus", "src/missing.rs"]);
    shop.refused("invalid", &["map", "--max-chars", "10"]);
}

#[test]
fn a_small_map_has_what_the_tests_call_and_no_namespace_or_universal_method() {
    let class = |name: &str, body: &str| format!("module Shop\n  class {name}\n{body}  end\nend\n");
    let helpers: String = (0..9).map(|number| format!("    def step_{number}; end\n")).collect();
    let till = class("Till", &format!("    def to_s; end\n{helpers}    def sell; end\n"));
    let (cart, mail) = (class("Cart", "    def show(it) = it.to_s\n"), class("Mail", ""));
    let test = "Shop::Till.new.sell.to_s\n";
    let files = [("till.rb", &*till), ("cart.rb", &cart), ("mail.rb", &mail), ("test/a.rb", test), ("test/b.rb", test)];
    let map = Checkout::lexical(&files).ask(&["map", "--max-chars", "200"]);
    let text = field(&map, "text");
    assert!(text.contains("def sell") && !text.contains("to_s") && !text.contains("module Shop"), "{text}");
}

#[test]
fn members_follow_the_type_that_holds_them_when_two_share_a_name() {
    let shop = Checkout::lexical(&[("a.py", "class A:\n    def one(): ...\nclass A:\n    def two(): ...\n")]);
    let outline = "    1  class A\n    2    def one()\n    3  class A\n    4    def two()\n";
    assert_eq!(shop.ask(&["read", "code/a.py"])["details"]["outline"], outline);
}
