//! When an entry still holds, tried on real files.

#[path = "../../../knowledge/src/scratch.rs"]
mod scratch;

use tacit_model::Digest;

use super::*;
use scratch::{Scratch, create, open, person};

const TOTAL: &str =
    "def total(items):\n    cents = sum(item.cents for item in items)\n    return round_to_five(cents)\n";
const TAX: &str = "def tax(order):\n    return order.net * RATES[order.country]\n";

/// A note with `front`, anchored to `anchors` in a file that holds `TOTAL` and `TAX`.
fn noted(front: &str, anchors: &[&str]) -> (Scratch, Located) {
    let scratch = Scratch::new();
    scratch.write("shop/pay.py", &[TOTAL, TAX].join("\n"));
    let catalog = open(&scratch);
    let mut located = create(&catalog, &person(), "cents", front, "Amounts are whole cents.").unwrap();
    let typed: Vec<String> = anchors.iter().map(|symbol| format!("pay.py#{symbol}")).collect();
    located.entry.anchors = anchors::make_anchors(&catalog, &located.store, &typed).unwrap();
    (scratch, located)
}

fn judged(scratch: &Scratch, located: &Located) -> (Option<Lapse>, String) {
    let Judgement { lapse, item, .. } = judge(&open(scratch), &person(), located, Patience::Full);
    (lapse, item.stale.unwrap_or_default())
}

#[test]
fn code_that_only_shifted_leaves_a_note_fresh() {
    let (scratch, located) = noted("", &["total"]);
    scratch.write("shop/pay.py", &[TAX, TOTAL].join("\n\n"));
    assert_eq!(judged(&scratch, &located), (None, String::new()));
}

#[test]
fn changed_code_marks_a_note_and_does_not_withhold_it() {
    let (scratch, located) = noted("", &["total"]);
    scratch.write("shop/pay.py", &[&TOTAL.replace("round_to_five(cents)", "cents / 100"), TAX].join("\n"));
    assert_eq!(judged(&scratch, &located), (None, "pay.py#total has changed".to_owned()));
}

#[test]
fn a_note_lapses_only_when_all_of_its_code_is_gone() {
    for (anchors, lapse) in [(&["total"][..], Some(Lapse::CodeGone)), (&["total", "tax"], None)] {
        let (scratch, located) = noted("", anchors);
        scratch.write("shop/pay.py", TAX);
        assert_eq!(judged(&scratch, &located), (lapse, "pay.py#total is gone".to_owned()));
    }
}

#[test]
fn a_date_that_has_passed_comes_first_and_every_reason_is_given() {
    let (scratch, located) = noted("stale_after: 2001-01-01\n", &["total"]);
    scratch.write("shop/pay.py", TAX);
    let reasons = "past its stale_after date; pay.py#total is gone".to_owned();
    assert_eq!(judged(&scratch, &located), (Some(Lapse::Expired), reasons));
}

#[test]
fn a_note_from_a_document_holds_while_that_is_unchanged_and_disclosed() {
    let (scratch, mut located) = noted("", &[]);
    let (resource, digest) = ("resources/terms.md".to_owned(), Some(Digest::of("Pay in cents.\n").to_string()));
    located.entry.sources.push(tacit_model::Source { resource, digest, ..Default::default() });
    let lapsed = (Some(Lapse::SourceChanged), SOURCE_CHANGED.to_owned());
    assert_eq!(judged(&scratch, &located), lapsed);

    scratch.write("shop/terms.md", "Pay in euros.\n");
    assert_eq!(judged(&scratch, &located), lapsed);
    scratch.write("shop/terms.md", "Pay in cents.\r\n");
    assert_eq!(judged(&scratch, &located), (None, String::new()));
    scratch.write("home/config.toml", "[disclose]\nfolders = ['memories']\n");
    assert_eq!(judged(&scratch, &located), lapsed);
}
