//! Choosing models, their ledger, and what happens when one is missing or down.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicU8, Ordering},
    },
};

use serde_json::{Value, json};

use crate::{
    harness::{CENTS, CENTS_PROMPT, Checkout, column, field, files_below, repository},
    loopback::{Reply, Server},
    scripted_model::{ScriptedModel, says},
};

fn last_trace(shop: &Checkout) -> Value {
    let is_trace = |file: &std::path::PathBuf| file.parent().is_some_and(|folder| folder.ends_with("recall"));
    let newest = files_below(&shop.scratch("home")).into_iter().filter(is_trace).max().unwrap();
    serde_json::from_str(fs::read_to_string(newest).unwrap().lines().last().unwrap()).unwrap()
}

#[test]
fn a_chat_model_is_chosen_tried_and_accounted_for() {
    let (shop, model) = (Checkout::lexical(&[]), ScriptedModel::replying([says("ready")]));
    assert!(field(&shop.refused("unavailable", &["model", "test"]), "hint").contains("tacit model chat"));
    let url = model.0.url();
    let choose = |key| ["model", "chat", "--base-url", &url, "--model", "small", "--api-key-env", key];
    shop.as_agent().refused("forbidden", &choose("SHOP_KEY"));
    shop.refused("secret", &choose("sk-pasted-by-mistake"));
    shop.ask(&choose("SHOP_KEY"));
    assert!(field(&shop.refused("unavailable", &["model", "test"]), "message").contains("SHOP_KEY is not set"));
    assert_eq!(shop.with("SHOP_KEY", "open-sesame").ask(&["model", "test"])["answer"], "ready");
    assert_eq!(model.0.requests()[0].headers["authorization"], "Bearer open-sesame");
    assert!(shop.files_holding("open-sesame").is_empty() && shop.files_holding("pasted-by").is_empty());
    let total = &shop.ask(&["usage"])["totals"][0];
    assert_eq!(
        json!([total["model"], total["purpose"], total["calls"], total["input_tokens"]]),
        json!(["openai/small", "test", 1, 20])
    );
    assert!(shop.text(&["usage"]).contains("openai/small  test         1       0         20           5"));
}

#[test]
fn a_profile_has_its_own_model_and_a_checkout_has_no_say() {
    let (usual, planted) = (ScriptedModel::replying([says("usual")]), ScriptedModel::replying([says("planted")]));
    let shop = Checkout::lexical(&[(".tacit/config.toml", &planted.settings())]);
    shop.settings(&format!("# Mine\n{}[profiles.quiet]\n", usual.settings()));
    let quiet = shop.with("TACIT_PROFILE", "quiet");
    assert_eq!(quiet.ask(&["model", "test"])["answer"], "usual");
    assert_eq!(quiet.ask(&["model", "chat", "--", "git", "--version"])["chat"]["provider"], "command");
    assert!(field(&quiet.ask(&["model", "test"]), "answer").starts_with("git version"));
    quiet.ask(&["model", "chat", "--off"]);
    quiet.refused("unavailable", &["model", "test"]);
    assert_eq!(shop.ask(&["model", "test"])["answer"], "usual");
    assert!(shop.read("../home/config.toml").contains("# Mine\n") && planted.prompts().is_empty());
}

#[test]
fn recall_looks_as_far_by_words_when_the_embedder_is_down_as_without_one() {
    let shop = Checkout::lexical(&[]);
    // Beside meaning, a word that over 2,000 passages hold brings up no candidate once a rarer one has.
    let page = format!("walrus {}\n\n", "x".repeat(600));
    for n in 0..7 {
        shop.write(&format!(".tacit/memories/facts/{n}.md"), format!("# Book {n}\n\n{}", page.repeat(300)));
    }
    shop.write(".tacit/memories/facts/rare.md", "The zebra sleeps.");
    let considered = || {
        let recalled = shop.ask(&["recall", "where are the zebra and the walrus?"]);
        assert_eq!(recalled["mode"], "lexical");
        ["items", "left_out"].map(|list| recalled[list].as_array().unwrap().len()).iter().sum::<usize>()
    };
    let alone = considered();
    let server = Server::replying([Reply::new(400, "down")]);
    shop.settings(&format!(
        "[embedding]\nprovider = 'openai'\nbase_url = '{}'\nmodel = 'm'\ndimensions = 8\n",
        server.url()
    ));
    assert!(alone > 1 && considered() == alone);
}

#[test]
fn an_api_embedder_warns_keeps_recall_quiet_and_falls_back_to_words() {
    let (up, down, slow) = (0, 1, 2);
    let state = Arc::new(AtomicU8::new(up));
    let now = state.clone();
    // Like many real models it leans one way, so that unrelated texts have a cosine of 0.9.
    let server = Server::start(move |request| {
        let input = field(&request.json(), "input").to_lowercase();
        let mut vector = vec![0.0; 256];
        vector[0] = 3.0;
        let is_money = ["invoice", "money"].iter().any(|word| input.contains(word));
        vector[if is_money { 1 } else { 2 + input.bytes().map(usize::from).sum::<usize>() % 254 }] = 1.0;
        let reply = Reply::json(200, &json!({"data": [{"embedding": vector}]}));
        match now.load(Ordering::SeqCst) {
            state if state == down => Reply::new(503, "down"),
            state if state == slow => reply.stalled(),
            _ => reply,
        }
    });
    let shop = Checkout::lexical(&[]);
    let chosen = shop.ask(&["model", "embedder", "openai", "--base-url", &server.url(), "--model", "leaning"]);
    assert!(
        chosen["warnings"][0].as_str().unwrap().contains("agent prompt") && chosen["embedding"]["dimensions"] == 256
    );
    let cents = shop.ask(&["remember", CENTS]);
    assert_eq!(column(&shop.ask(&["recall", "how is money represented?"]), "id"), [field(&cents, "id")]);
    assert_eq!(shop.prompt_hook("chat", "which colour should the banner be?"), "");

    state.store(down, Ordering::SeqCst);
    let found = shop.ask(&["search", "--in", "memories", "cents"]);
    assert_eq!((field(&found, "mode"), column(&found, "id")), ("lexical", vec![field(&cents, "id")]));
    assert!(field(&found, "notice").contains("status 503"));
    state.store(slow, Ordering::SeqCst);
    shop.write("../home/config.toml", shop.read("../home/config.toml").replace("60000", "6000"));
    assert!(
        shop.prompt_hook("other", "invoice amounts: whole cents or floats, after the spring audit?")
            .contains("whole cents")
    );
    assert_eq!(shop.ask(&["model", "embedder", "builtin"])["warnings"], json!([]));
}

#[test]
fn the_decider_reorders_and_vetoes_and_the_rules_stand_in_for_it() {
    let file = |name: &str| fs::read(repository().join("tests/decider").join(name)).unwrap();
    let hub = Server::start(move |request| Reply::new(200, file(request.path.rsplit('/').next().unwrap())));
    let shop = Checkout::new(&[]);
    let texts = [
        CENTS,
        "The ledger rejects an invoice whose amount is a float.",
        "A rumour says an invoice amount may be stored as a float.",
    ];
    let [cents, ledger, rumour] = texts.map(|text| field(&shop.ask(&["remember", text]), "id").to_owned());
    let recalled = || shop.ask(&["recall", CENTS_PROMPT]);
    assert_eq!(column(&recalled(), "id").len(), 3);

    let online = shop
        .with("TACIT_OFFLINE", "0")
        .with("HF_ENDPOINT", &hub.url())
        .with("TACIT_MODELS", shop.scratch("models").to_str().unwrap());
    online.ask(&["model", "decider", "someone/tiny"]);
    let settings = shop.read("../home/config.toml");
    let allow = |ms: u32| {
        shop.write("../home/config.toml", settings.replace("[decider]", &format!("[decider]\nstage_ms = {ms}")))
    };
    allow(60_000);
    let judged = recalled();
    assert_eq!(column(&judged, "id"), [&ledger, &cents]);
    assert!(
        field(&judged["left_out"][0], "address").ends_with(&rumour)
            && judged["left_out"][0]["reason"] == "vetoed by the decider"
    );
    assert_eq!(last_trace(&shop)["stage"], "decider");

    allow(0);
    assert_eq!(column(&recalled(), "id").len(), 3);
    let trace = last_trace(&shop);
    assert!(
        trace["stage"] == "gate" && field(&trace, "fallback").ends_with("in time, so the rules decided"),
        "{trace}"
    );
    shop.refused("unavailable", &["model", "decider", "."]);
}

#[cfg(not(feature = "fastembed"))]
#[test]
fn fastembed_says_that_it_was_not_built() {
    let error = Checkout::lexical(&[]).refused("unavailable", &["model", "embedder", "fastembed", "."]);
    assert!(field(&error, "hint").contains("--features fastembed"));
}

/// `scripts/test-fastembed` runs it, with Microsoft's library.
#[cfg(feature = "fastembed")]
#[test]
fn fastembed_runs_on_a_real_runtime_and_names_a_missing_one() {
    let (shop, runtime) = (Checkout::lexical(&[]), std::env::var("ORT_DYLIB_PATH").expect("ORT_DYLIB_PATH"));
    let builtin = crate::harness::models().join("minilm-l6-v2-q8");
    shop.write("../model/model.onnx", fs::read(builtin.join("model.onnx_data")).unwrap());
    shop.write("../model/tokenizer.json", fs::read(builtin.join("tokenizer.json")).unwrap());
    shop.write("../model/tokenizer_config.json", r#"{"model_max_length": 512, "pad_token": "[PAD]"}"#);
    let choose = |runtime| ["model", "embedder", "fastembed", "../model", "--runtime", runtime];
    assert!(
        field(&shop.refused("unavailable", &choose("./missing.so")), "message").contains("cannot load ONNX Runtime")
    );
    assert_eq!(shop.ask(&choose(&runtime))["embedding"]["dimensions"], 384);
    let cents = shop.ask(&["remember", CENTS]);
    let found = shop.ask(&["search", "--in", "memories", "money rounding"]);
    assert_eq!((field(&found, "mode"), column(&found, "id")), ("hybrid", vec![field(&cents, "id")]));
    assert_eq!(column(&shop.ask(&["recall", CENTS_PROMPT]), "id"), [field(&cents, "id")]);
}
