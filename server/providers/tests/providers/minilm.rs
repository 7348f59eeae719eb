//! The built-in embedder agrees with the reference implementation, and its download survives faults.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::{LazyLock, Mutex},
    thread,
};

use rayon::prelude::*;
use serde::Deserialize;
use tacit_model::{Cancel, Code, Count, Progress, Result, Silent};
use tacit_providers::{Embedder, MiniLm};

use crate::loopback::{Reply, Request, Server};

static MODELS: LazyLock<PathBuf> = LazyLock::new(|| {
    let fallback = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/models");
    let models = env::var_os("TACIT_MODELS").map_or_else(fallback, PathBuf::from);
    MiniLm::fetch(&models, &Silent, &Cancel::default()).expect("the embedding model");
    models
});

/// Written by `golden.py` beside it.
#[derive(Deserialize)]
struct Golden {
    text: String,
    ids: Vec<i32>,
    vector: Option<Vec<f32>>,
}

fn golden() -> Vec<Golden> {
    include_str!("golden.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn hub_file(request: &Request) -> Reply {
    let name = if request.path.ends_with("/tokenizer.json") { "tokenizer.json" } else { "model.onnx_data" };
    Reply::new(200, fs::read(MODELS.join(MiniLm::IDENTITY).join(name)).unwrap())
}

fn fetch(hub: &Server, models: &Path) -> Result<()> {
    MiniLm::fetch_from(&hub.url(), models, &Silent, &Cancel::default())
}

#[test]
fn the_trial_of_other_models_finds_that_this_one_reads_only_english() {
    use tacit_text::Writing::*;
    let model = MiniLm::load(&MODELS).unwrap();
    for writing in [OtherLatin, Cyrillic, Greek, Arabic, Hebrew, Devanagari, Thai, Han, Kana, Hangul] {
        assert!(!tacit_providers::can_read(&model, writing).unwrap() && !model.knows(writing), "{writing:?}");
    }
}

#[test]
fn token_ids_are_those_of_the_reference() {
    let model = MiniLm::load(&MODELS).unwrap();
    for case in golden() {
        assert_eq!(model.tokens(&case.text), case.ids, "{:?}", case.text);
    }
}

#[test]
fn vectors_are_those_of_the_reference() {
    let model = MiniLm::load(&MODELS).unwrap();
    for Golden { text, vector, .. } in golden() {
        let Some(expected) = vector else { continue };
        let vector = model.embed(&text).unwrap();
        assert_eq!(vector.len(), MiniLm::DIMENSIONS);
        assert!((dot(&vector, &vector) - 1.0).abs() < 1e-5);
        // Each layer rounds its input to bytes, which magnifies the last bits in which two runtimes differ.
        assert!(dot(&vector, &expected) > 0.99, "{text:?}: {}", dot(&vector, &expected));
    }
}

#[test]
fn a_text_has_one_vector_on_every_thread_and_after_the_weights_are_packed() {
    let model = MiniLm::load(&MODELS).unwrap();
    let first = model.embed("amounts are integer cents").unwrap();
    (0..24).into_par_iter().for_each(|_| assert_eq!(model.embed("amounts are integer cents").unwrap(), first));
    assert_eq!(model.embed_query("amounts are integer cents").unwrap(), first);
}

#[test]
fn two_fetches_at_once_download_once() {
    let (hub, models) = (Server::start(hub_file), tempfile::tempdir().unwrap());
    assert_eq!(MiniLm::load(models.path()).err().unwrap().code, Code::Unavailable);
    thread::scope(|scope| {
        scope.spawn(|| fetch(&hub, models.path()).unwrap());
        fetch(&hub, models.path()).unwrap();
    });
    assert!(MiniLm::is_present(models.path()));
    assert_eq!(hub.requests().len(), 2);
}

#[test]
fn a_damaged_file_is_refused_and_then_repaired() {
    let (hub, models) = (Server::start(hub_file), tempfile::tempdir().unwrap());
    fetch(&hub, models.path()).unwrap();
    let right = MiniLm::load(models.path()).unwrap().embed("cents").unwrap();
    for (name, cut) in [("model.onnx_data", false), ("vocabulary-1.tsv", false), ("vocabulary-1.tsv", true)] {
        let path = models.path().join(MiniLm::IDENTITY).join(name);
        let mut bytes = fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        if cut {
            bytes.truncate(middle)
        } else {
            bytes[middle] ^= 1
        }
        fs::write(&path, bytes).unwrap();
        assert_eq!(MiniLm::load(models.path()).err().unwrap().code, Code::Damaged, "{name}");
        fetch(&hub, models.path()).unwrap();
        assert_eq!(MiniLm::load(models.path()).unwrap().embed("cents").unwrap(), right);
    }
    fs::write(models.path().join(MiniLm::IDENTITY).join("encoder-1.bin"), "cut short").unwrap();
    assert_eq!(MiniLm::load(models.path()).unwrap().embed("cents").unwrap(), right);
    assert_eq!(hub.requests().len(), 3, "only the weights are downloaded again");
}

#[test]
fn a_bad_download_leaves_no_file() {
    let faults = [
        (Reply::new(200, vec![b' '; 9000]).cut_off(), "cut off"),
        (Reply::new(200, "<html>Sign in to the guest network</html>"), "did not give the expected file"),
        (Reply::new(200, vec![b' '; 800_000]), "did not give the expected file"),
        (Reply::new(503, "down"), "status 503"),
    ];
    for (reply, words) in faults {
        let models = tempfile::tempdir().unwrap();
        let error = fetch(&Server::replying([reply]), models.path()).unwrap_err();
        assert!(error.code == Code::Unavailable && error.message.contains(words), "{error:?}");
        let left: Vec<_> = fs::read_dir(models.path().join(MiniLm::IDENTITY)).unwrap().flatten().collect();
        assert!(left.iter().all(|entry| entry.file_name() == "fetch.lock"), "{left:?}");
    }
}

#[test]
fn a_download_follows_redirects_tries_again_and_reports_its_end() {
    struct Ends(Mutex<Vec<u64>>);
    impl Progress for Ends {
        fn report(&self, step: Count<'_>) {
            self.0.lock().unwrap().extend((step.done == step.total).then_some(step.total));
        }
    }
    let failed = Mutex::new(false);
    let hub = Server::start(move |request| match request.path.starts_with("/store") {
        false => Reply::redirect(&format!("/store{}", request.path)),
        true if std::mem::replace(&mut *failed.lock().unwrap(), true) => hub_file(request),
        true => hub_file(request).cut_off(),
    });
    let (models, ends) = (tempfile::tempdir().unwrap(), Ends(Mutex::default()));
    MiniLm::fetch_from(&hub.url(), models.path(), &ends, &Cancel::default()).unwrap();
    assert_eq!(*ends.0.lock().unwrap(), [711_661, 22_972_370]);
}

#[test]
fn a_stalled_download_can_be_cancelled() {
    let (cancel, models) = (Cancel::default(), tempfile::tempdir().unwrap());
    let raise = cancel.clone();
    let hub = Server::start(move |request| {
        raise.cancel();
        hub_file(request).stalled()
    });
    assert_eq!(MiniLm::fetch_from(&hub.url(), models.path(), &Silent, &cancel).unwrap_err().code, Code::Cancelled);
    assert!(!MiniLm::is_present(models.path()));
}
