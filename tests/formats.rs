//! What a release stored opens whole in every later build. The samples in `formats/` are frozen: add one, never edit one.

use crate::harness::{Checkout, column, field, files_below, repository};

#[test]
fn format_1_opens_whole() {
    let shop = Checkout::lexical(&[]);
    let sample = repository().join("tests/formats/1");
    for (from, to) in [("checkout", shop.clone()), ("home", shop.at(shop.scratch("home")))] {
        for file in files_below(&sample.join(from)) {
            to.write(file.strip_prefix(sample.join(from)).unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
        }
    }
    shop.write(".git/tacit/project", "x4anecq6qq\n");

    for (reference, text) in [
        ("70230kcx0h", "Amounts are whole cents."),
        ("5z9r1f00rb", "I test on port 2222."),
        ("eq79e1ywmw", "Prefer short commits."),
        ("sw8hpqarah", "The spike uses a queue."),
        ("contexts/releases", "Releases go out on Tuesdays."),
        ("33t6438vgn", "Promote the replica."),
        ("k9m91k681j", "The image is rebuilt each time."),
        ("g43m1nv45a", "+Amounts are whole mills."),
    ] {
        assert!(field(&shop.ask(&["read", reference]), "text").contains(text), "{reference}");
    }
    let checked = shop.ask(&["check"]);
    assert_eq!((checked["problems"].as_array().unwrap().len(), field(&checked["anchors"][0], "state")), (0, "intact"));
    assert_eq!(shop.ask(&["read", "70230kcx0h"])["review"], "reviewed");
    assert_eq!(shop.ask(&["learning", "show", "65hh5c24mc"])["stage"], "accepted");
    assert!(shop.text(&["memory", "history", "5z9r1f00rb"]).contains("-I test on port 1111."));
    assert_eq!(column(&shop.ask(&["inbox"]), "id"), ["g43m1nv45a"]);
    shop.ask(&["proposal", "apply", "g43m1nv45a", "--revision", field(&shop.ask(&["read", "g43m1nv45a"]), "revision")]);
    assert_eq!(shop.ask(&["read", "70230kcx0h"])["text"], "Amounts are whole mills.");
}
