//! The `recall` folder, a person's feedback, and replays.

use serde_json::{Value, json};

use crate::{
    harness::{CENTS, CENTS_PROMPT, Checkout, column, field},
    kinds::chats::{import, transcript},
    lsp_client::Editor,
};

const AUDIT_PROMPT: &str = "what went wrong in the spring audit?";

fn last_turn(checkout: &Checkout) -> Value {
    checkout.ask(&["read", column(&checkout.ask(&["list", "recall"]), "address")[0]])
}

fn recalls(checkout: &Checkout, prompt: &str) -> bool {
    !column(&checkout.ask(&["recall", prompt]), "id").is_empty()
}

#[test]
fn each_turn_is_explained_to_the_person_alone() {
    let shop = Checkout::new(&[]);
    let note = shop.ask(&["remember", CENTS]);
    shop.ask(&["remember", "Releases go out on Tuesdays."]);
    shop.prompt_hook("a", CENTS_PROMPT);
    let turn = last_turn(&shop);
    assert_eq!((field(&turn, "title"), field(&turn, "stage")), (CENTS_PROMPT, "gate"));
    assert_eq!(turn["searches"], json!([CENTS_PROMPT]));
    assert_eq!((&turn["candidates"][0]["id"], &turn["candidates"][0]["outcome"]), (&note["id"], &json!("sent")));
    assert_eq!(turn["candidates"][1]["reason"], "not relevant enough");

    shop.as_agent().refused("not-found", &["list", "recall"]);
    shop.as_agent().refused("not-found", &["read", field(&turn, "address")]);
    shop.ask(&["memory", "forget", field(&note, "id"), "--revision", field(&note, "revision")]);
    assert!(field(&last_turn(&shop), "text").contains("No longer there"));

    shop.ask(&["recall", "ok thanks"]);
    assert_eq!(last_turn(&shop)["stage"], "prompt");
    shop.with("TACIT_MODELS", shop.scratch("no-models").to_str().unwrap()).ask(&["recall", CENTS_PROMPT]);
    assert!(
        field(&last_turn(&shop), "text").contains("fell back to words only: the embedding model is not downloaded")
    );
}

#[test]
fn not_useful_holds_back_for_like_prompts_and_mute_for_all() {
    let shop = Checkout::new(&[]);
    let note = shop.ask(&["remember", CENTS]);
    let id = field(&note, "id");
    shop.commit("Keep the note");
    shop.refused("not-found", &["recall", "--not-useful", id]);
    assert!(recalls(&shop, AUDIT_PROMPT) && recalls(&shop, CENTS_PROMPT));

    shop.ask(&["recall", "--not-useful", id]);
    assert!(!recalls(&shop, "should invoice amounts be stored as floats"));
    assert_eq!(last_turn(&shop)["candidates"][0]["outcome"], "not-useful");
    assert!(recalls(&shop, AUDIT_PROMPT));

    shop.ask(&["recall", "--mute", id]);
    assert!(!recalls(&shop, AUDIT_PROMPT));
    assert_eq!(column(&shop.ask(&["list", "recall/held-back"]), "id"), [id]);
    assert_eq!(column(&shop.ask(&["search", AUDIT_PROMPT, "--in", "memories"]), "id"), [id]);
    assert!(recalls(&shop.with("TACIT_HOME", shop.scratch("teammate").to_str().unwrap()), CENTS_PROMPT));
    assert_eq!(shop.git(&["status", "--porcelain"]), "");

    shop.as_agent().refused("forbidden", &["recall", "--unmute", id]);
    shop.ask(&["recall", "--unmute", id]);
    assert!(recalls(&shop, CENTS_PROMPT));
}

#[test]
fn a_replay_counts_each_item_once_and_leaves_nothing_behind() {
    let shop = Checkout::new(&[]);
    shop.ask(&["remember", CENTS]);
    let exchanges =
        [(CENTS_PROMPT, "No, an invoice amount is never a float."), ("thanks", "Welcome."), (AUDIT_PROMPT, "A cent.")];
    import(&shop, "a", "2026-03-02", &exchanges);
    let replay = shop.ask(&["recall", "--replay", &transcript(&shop, "a", "2026-03-02", &exchanges)]);
    let sent: Vec<_> = replay["prompts"].as_array().unwrap().iter().map(|prompt| column(prompt, "kind")).collect();
    assert_eq!(sent, [vec!["fact"], vec![], vec![]]);
    assert_eq!(replay["chars"], field(&replay["prompts"][0], "text").chars().count());
    assert_eq!(shop.ask(&["list", "recall"])["items"], json!([]));
    assert_eq!(column(&shop.ask(&["recall", CENTS_PROMPT, "--chat", "a"]), "kind"), ["fact"]);
    shop.refused("usage", &["recall", "a prompt", "--replay", "a.jsonl"]);
}

#[test]
fn an_editor_mutes_from_a_turn_and_deletes_from_a_chat() {
    let shop = Checkout::new(&[]);
    shop.ask(&["remember", CENTS]);
    let chat = import(&shop, "a", "2026-03-02", &[("Hello there", "Hello.")]);
    shop.ask(&["recall", CENTS_PROMPT, "--chat", "a"]);
    let mut editor = Editor::start(&shop);

    let card = editor.ask("tacit/ui/card", json!({"address": last_turn(&shop)["address"]}));
    let mute = &card["sections"][2]["blocks"][0]["rows"][0]["buttons"][1];
    assert_eq!(mute["label"], "Mute");
    let muted = editor.ask("tacit/ui/run", json!({"invocation": mute["invocation"]}));
    assert!(!recalls(&shop, CENTS_PROMPT));
    editor.ask("tacit/ui/run", json!({"invocation": muted["buttons"][0]["invocation"]}));
    assert!(recalls(&shop, CENTS_PROMPT));

    let card = editor.ask("tacit/ui/card", json!({"address": chat["address"]}));
    assert!(card["sections"][0].to_string().contains("1 recalled item"));
    let on_chat = |action: &str| json!({"invocation": {"action": action, "target": {"address": chat["address"]}, "values": {"confirm": true}}});
    assert_eq!(
        editor.ask("tacit/ui/run", on_chat("session.source"))["open"]["path"],
        json!(shop.scratch("user/a.jsonl"))
    );
    editor.ask("tacit/ui/run", on_chat("session.delete"));
    assert_eq!(shop.ask(&["list", "sessions"])["items"], json!([]));
}

#[test]
fn a_match_by_meaning_alone_has_none_of_the_words() {
    let shop = Checkout::new(&[]);
    shop.ask(&["remember", CENTS]);
    shop.ask(&["index"]);
    shop.ask(&["recall", "rounding money on bills"]);
    let card = Editor::start(&shop).ask("tacit/ui/card", json!({"address": last_turn(&shop)["address"]})).to_string();
    assert!(card.contains("% likely to bear on this: it is near the prompt in meaning\""), "{card}");
}
