//! A model that arrives cut off or wrong, or is damaged later, costs only the search by meaning, and only until it is mended.

use std::fs;

use crate::{
    harness::{CENTS, Checkout, column, field, files_below, models, repository},
    loopback::{Reply, Request, Server},
};

const BUILT_IN: &str = "minilm-l6-v2-q8";

fn whole(request: &Request) -> Vec<u8> {
    let name = if request.path.ends_with("/tokenizer.json") { "tokenizer.json" } else { "model.onnx_data" };
    fs::read(models().join(BUILT_IN).join(name)).unwrap()
}

fn garbled(mut bytes: Vec<u8>) -> Vec<u8> {
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    bytes
}

fn online(shop: &Checkout, hub: &Server) -> Checkout {
    shop.with("TACIT_OFFLINE", "0").with("HF_ENDPOINT", &hub.url())
}

#[test]
fn words_serve_until_the_model_is_whole() {
    let shop = Checkout::lexical(&[]);
    let id = field(&shop.ask(&["remember", CENTS]), "id").to_owned();
    let searches = |mode: &str| {
        let found = shop.ask(&["search", "--in", "memories", "invoice cents"]);
        assert_eq!((field(&found, "mode"), column(&found, "id")), (mode, vec![id.as_str()]));
    };
    let index = |shop: &Checkout, words: &str| {
        let indexed = shop.ask(&["index"]);
        assert!(indexed["mode"] == "lexical" && field(&indexed, "notice").contains(words), "{indexed}");
    };
    let weights = |fault: fn(Vec<u8>) -> Reply| {
        Server::start(move |request| match request.path.ends_with(".onnx") {
            true => fault(whole(request)),
            false => Reply::new(200, whole(request)),
        })
    };
    index(&online(&shop, &weights(|bytes| Reply::new(200, bytes).cut_off())), "cut off");
    index(&online(&shop, &weights(|bytes| Reply::new(200, garbled(bytes)))), "did not give the expected file");
    let hub = weights(|bytes| Reply::new(200, bytes));
    online(&shop, &hub).with("TACIT_FAILPOINT", "die:1:file.write").run(&["index"], "");
    searches("lexical");
    assert_eq!(online(&shop, &hub).ask(&["index"])["mode"], "hybrid");
    assert!(
        files_below(&shop.scratch("no-models"))
            .iter()
            .all(|file| file.extension().is_none_or(|ending| ending != "tmp"))
    );

    let file = shop.scratch("no-models").join(BUILT_IN).join("model.onnx_data");
    fs::write(&file, garbled(fs::read(&file).unwrap())).unwrap();
    searches("lexical");
    assert!(shop.ask(&["status"])["mode"] == "lexical" && shop.ask(&["doctor"])["model"] == false);
    online(&shop, &hub).prompt_hook("a", "are invoice amounts whole cents?");
    index(&shop, "damaged");
    assert_eq!(online(&shop, &hub).ask(&["index"])["mode"], "hybrid");
    searches("hybrid");
}

#[test]
fn a_bad_download_leaves_the_decider_that_worked() {
    let file = |request: &Request| {
        fs::read(repository().join("tests/decider").join(request.path.rsplit('/').next().unwrap())).unwrap()
    };
    let (shop, choose) = (Checkout::lexical(&[]), ["model", "decider", "someone/tiny"]);
    online(&shop, &Server::start(move |request| Reply::new(200, file(request)))).ask(&choose);
    let kept = || files_below(&shop.scratch("no-models")).into_iter().map(|file| (fs::read(&file).unwrap(), file));
    let before: std::collections::BTreeSet<_> = kept().collect();
    let cut_off = Server::start(move |request| Reply::new(200, file(request)).cut_off());
    for hub in [cut_off, Server::replying([Reply::new(200, "<html>Sign in to the guest network</html>")])] {
        online(&shop, &hub).refused("unavailable", &choose);
        assert!(before == kept().collect());
    }
}
