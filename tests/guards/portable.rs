//! What Tacit writes into a checkout on one system opens on the others.

use crate::harness::{Checkout, files_below};

#[test]
fn a_checkout_gains_no_name_that_windows_refuses() {
    let shop = Checkout::lexical(&[("manuals/aux/power.md", "# Spare power\n\nThe spare supply is tested monthly.\n")]);
    let refusal = shop.refused("invalid", &["context", "add", "aux", "The spare line is slow."]);
    assert!(refusal["message"].as_str().unwrap().contains("Windows"), "{refusal}");

    shop.ask(&["import", "manuals", "--team"]);
    let kept = files_below(&shop.root.join(".tacit/library"));
    assert!(matches!(&kept[..], [only] if only.parent().unwrap().ends_with("manuals/aux-1")), "{kept:?}");
}
