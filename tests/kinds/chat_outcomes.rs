//! What past chats came to: in recall, and as suggested notes.

use serde_json::{Value, json};

use super::chats::import;
use crate::{
    harness::{Checkout, column, field},
    scripted_model::{ScriptedModel, says},
};

const LOGINS: (&str, &str) = (
    "Why do customers get logged out whenever the cluster restarts?",
    "Login cookies are signed with a key that each pod generates at boot, so a restart voids every cookie.",
);
const THUMBNAILS: [(&str, &str); 2] = [
    (
        "Thumbnails of uploaded photos look blurry on the gallery page.",
        "The resizer scales each thumbnail with nearest neighbour. I suggest storing thumbnails as PNG at double size.",
    ),
    (
        "No, PNG triples our storage bill. Keep JPEG and change the filter.",
        "Settled: make_thumbnail writes JPEG thumbnails at quality 82 with the Lanczos filter, and never PNG.",
    ),
];
const AMENDED: (&str, &str) = (
    "The CDN now bills by the byte, so the JPEG quality of thumbnails that we settled on is no longer right. Use 70.",
    "Amended rule: make_thumbnail writes JPEG thumbnails at quality 70 with the Lanczos filter, and never PNG.",
);
const BLURRY: &str = "the thumbnails of uploaded photos look blurry in the gallery";
const CODE: (&str, &str) = ("photos.py", "def make_thumbnail(photo):\n    return photo.resize(128)\n");

fn told(shop: &Checkout, chat: &str) -> String {
    field(&shop.ask(&["recall", BLURRY, "--chat", chat]), "text").to_owned()
}

#[test]
fn recall_sends_how_a_topic_came_out_and_then_its_amendment() {
    let shop = Checkout::new(&[CODE]);
    // The thread starts in one of the chat's files and ends in the next.
    import(&shop, "first", "2026-03-02", &[&[LOGINS; 7][..], &THUMBNAILS, &[LOGINS]].concat());
    shop.ask(&["index"]);
    let text = told(&shop, "one");
    assert!(text.contains(THUMBNAILS[1].0) && text.contains(THUMBNAILS[1].1) && !text.contains("cookie"), "{text}");
    assert_eq!(told(&shop, "one"), "");

    import(&shop, "aside", "2026-04-02", &[(AMENDED.0, "Done.")]);
    let text = told(&shop, "two");
    let order = ["Use 70", "taken up again on 2026-04-02", "quality 82"].map(|part| text.find(part));
    assert!(order[0].is_some() && order.is_sorted(), "{text}");

    import(&shop, "amended", "2026-05-02", &[AMENDED]);
    let text = told(&shop, "three");
    assert!(text.contains(AMENDED.1) && !text.contains("quality 82"), "{text}");
}

#[test]
fn a_models_summary_stands_in_for_the_reply_on_its_topic_only() {
    let summary = "Customers were logged out at each restart, since every pod made its own key for signing cookies.";
    let model = ScriptedModel::replying([says(json!({"summary": summary, "changes": []}))]);
    let shop = Checkout::lexical(&[]);
    shop.settings(&model.settings());
    let chat = import(&shop, "first", "2026-03-02", &[LOGINS, THUMBNAILS[0]]);
    let told = |prompt| field(&shop.ask(&["recall", prompt]), "text").to_owned();
    assert!(told(LOGINS.0).contains(LOGINS.1));
    shop.ask(&["session", "commit", field(&chat, "id")]);
    assert!(told(LOGINS.0).contains(summary) && !told(LOGINS.0).contains(LOGINS.1));
    assert!(told(BLURRY).contains(THUMBNAILS[0].1));
}

fn waiting(shop: &Checkout) -> Vec<Value> {
    shop.ask(&["inbox"])["items"].as_array().unwrap().clone()
}

#[test]
fn a_settled_matter_is_suggested_and_one_action_keeps_it() {
    let shop = Checkout::lexical(&[CODE]);
    import(&shop, "first", "2026-03-02", &[LOGINS, THUMBNAILS[0], THUMBNAILS[1]]);
    let [suggestion] = &waiting(&shop)[..] else { panic!("{:?}", waiting(&shop)) };
    let shown = shop.ask(&["read", field(suggestion, "id")]);
    assert!(
        ["triples our storage bill", "photos.py", "2026-03-02"].iter().all(|it| field(&shown, "text").contains(it)),
        "{shown}"
    );
    assert_eq!(shop.git(&["status", "--porcelain"]), "");

    shop.ask(&["proposal", "apply", field(suggestion, "id"), "--revision", field(suggestion, "revision")]);
    let why = shop.ask(&["why", "photos.py#make_thumbnail"]);
    assert!(column(&why, "kind").contains(&"decision"), "{why}");
    let shared = |text| shop.files_holding(text).iter().any(|file| file.starts_with(shop.root.join(".tacit")));
    assert!(shared("quality 82") && !shared("storage bill"));
    assert!(waiting(&shop).is_empty());
}

#[test]
fn a_repeated_correction_is_suggested_and_never_returns_once_dismissed() {
    let shop = Checkout::lexical(&[]);
    let said = [("Migrations must be reversible on Postgres.", "Done.")];
    import(&shop, "one", "2026-03-02", &said);
    shop.ask(&["remember", "We never mock the database in integration tests."]);
    import(&shop, "known", "2026-03-03", &[("We never mock the database in integration tests.", "Done.")]);
    let withdrawn = [("Always indent the templates with tabs.", "Done."), ("Actually, use spaces.", "Done.")];
    import(&shop, "withdrawn", "2026-03-04", &withdrawn);
    assert!(waiting(&shop).is_empty());

    let chat = import(&shop, "two", "2026-03-09", &said);
    let [suggestion] = &waiting(&shop)[..] else { panic!("{:?}", waiting(&shop)) };
    assert!(field(&shop.ask(&["read", field(suggestion, "id")]), "text").contains("It came up in 2 chats."));
    shop.ask(&["proposal", "dismiss", field(suggestion, "id"), "--revision", field(suggestion, "revision")]);
    shop.ask(&["session", "delete", field(&chat, "id")]);
    import(&shop, "three", "2026-03-16", &[("No, all migrations must be reversible on Postgres!", "Done.")]);
    assert!(waiting(&shop).is_empty());
}

#[test]
fn an_edit_brings_what_was_settled_about_its_function() {
    let shop = Checkout::lexical(&[CODE]);
    import(&shop, "first", "2026-03-02", &THUMBNAILS);
    let edit = ["recall", "--edit", CODE.0, "--old", "resize(128)", "--new", "resize(256)", "--chat"];
    assert!(field(&shop.ask(&[&edit[..], &["new"]].concat()), "text").contains(THUMBNAILS[1].1));
    assert_eq!(shop.ask(&[&edit[..], &["first"]].concat())["text"], "");
}
