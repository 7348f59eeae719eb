//! What embedding costs, counted by the texts that reach an embedder on loopback.

use std::{
    collections::BTreeSet,
    num::NonZero,
    sync::{Arc, Condvar, Mutex},
    thread,
    time::Duration,
};

use serde_json::json;

use crate::{
    harness::{Checkout, field},
    loopback::{Reply, Server},
    lsp_client::Editor,
};

/// Vectors are saved after this many.
const BATCH: usize = 64;
/// Only a hung process takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Default)]
struct Tally {
    texts: Vec<String>,
    /// Requests after this many are not answered for now.
    answers: usize,
    /// The request with this number fails.
    fails: Option<usize>,
}

pub struct Embedder {
    tally: Arc<(Mutex<Tally>, Condvar)>,
    _server: Server,
}

impl Embedder {
    pub fn chosen_in(checkout: &Checkout) -> Self {
        let tally = Arc::new((Mutex::new(Tally { answers: usize::MAX, ..Tally::default() }), Condvar::new()));
        let shared = tally.clone();
        let server = Server::start(move |request| {
            let (text, mut tally) = (field(&request.json(), "input").to_owned(), shared.0.lock().unwrap());
            let vector = tacit_model::Digest::of(&text).0;
            tally.texts.push(text);
            let number = tally.texts.len();
            shared.1.notify_all();
            match shared.1.wait_while(tally, |tally| number > tally.answers).unwrap().fails == Some(number) {
                true => Reply::new(400, "no"),
                false => Reply::json(200, &json!({"data": [{"embedding": vector}]})),
            }
        });
        checkout.ask(&["model", "embedder", "openai", "--base-url", &server.url(), "--model", "counted"]);
        let embedder = Self { tally, _server: server };
        embedder.take();
        embedder
    }

    /// The texts since this was last asked.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.tally.0.lock().unwrap().texts)
    }

    pub fn answer_only(&self, count: usize) {
        self.tally.0.lock().unwrap().answers = count;
        self.tally.1.notify_all();
    }

    #[track_caller]
    pub fn await_texts(&self, count: usize) {
        let tally = self.tally.0.lock().unwrap();
        let (tally, _) = self.tally.1.wait_timeout_while(tally, PATIENCE, |tally| tally.texts.len() < count).unwrap();
        assert!(tally.texts.len() >= count, "only {} of {count} texts came", tally.texts.len());
    }
}

fn add_notes(checkout: &Checkout, word: &str, count: usize) {
    (0..count).for_each(|n| checkout.write(&format!(".tacit/memories/facts/{word}{n}.md"), format!("The {word} {n}.")));
}

fn add_code(checkout: &Checkout, word: &str, count: usize) {
    (0..count).for_each(|n| checkout.write(&format!("{word}{n}.py"), format!("def {word}_{n}():\n    pass\n")));
}

fn repeats(texts: &[String]) -> usize {
    texts.len() - BTreeSet::from_iter(texts).len()
}

fn index(checkout: &Checkout) {
    assert_eq!(checkout.ask(&["index"])["mode"], "hybrid");
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(BATCH)
}

#[test]
fn a_branch_switch_and_a_new_work_tree_embed_nothing_twice() {
    let shop = Checkout::lexical(&[]);
    for (branch, word) in [("main", "walrus"), ("side", "falcon")] {
        shop.git(&["checkout", "-qB", branch]);
        add_notes(&shop, word, 2);
        add_code(&shop, word, 2);
        shop.commit(word);
    }
    let embedder = Embedder::chosen_in(&shop);
    let mut editor = Editor::start(&shop);
    let texts = embedder.take();
    let count = |start: &str| texts.iter().filter(|text| text.contains(start)).count();
    assert_eq!((count("The falcon"), count("def falcon"), repeats(&texts)), (2, 2, 0), "{texts:?}");

    for branch in ["main", "side"] {
        editor.notices(|| shop.git(&["checkout", "-q", branch]));
    }
    for tree in ["served", "asked"] {
        shop.git(&["worktree", "add", "-q", "--detach", &format!("../{tree}")]);
    }
    drop(Editor::start(&shop.at(shop.scratch("served"))));
    index(&shop.at(shop.scratch("asked")));
    for tree in ["shop", "served", "asked"] {
        assert_eq!(shop.at(shop.scratch(tree)).ask(&["status"])["code"]["unembedded"], 0);
    }
    assert_eq!(embedder.take(), [""; 0]);
}

#[test]
fn work_trees_that_are_indexed_at_once_share_the_work() {
    let shop = Checkout::lexical(&[]);
    add_notes(&shop, "walrus", 10);
    add_code(&shop, "walrus", 10);
    shop.commit("Fill");
    shop.git(&["worktree", "add", "-q", "../side"]);
    let embedder = Embedder::chosen_in(&shop);
    thread::scope(|scope| {
        scope.spawn(|| index(&shop.at(shop.scratch("side"))));
        index(&shop);
    });
    let texts = embedder.take();
    assert_eq!((texts.len() > 30, repeats(&texts)), (true, 0));
}

#[test]
fn a_kill_costs_one_batch_at_most_and_a_failure_one_text() {
    let fills: [fn(&Checkout); 2] = [|shop| add_notes(shop, "walrus", 100), |shop| add_code(shop, "walrus", 50)];
    for fill in fills {
        let shop = Checkout::lexical(&[]);
        fill(&shop);
        let embedder = Embedder::chosen_in(&shop);
        embedder.answer_only(BATCH + 16);
        let mut killed = shop.command(&["index"]).spawn().unwrap();
        embedder.await_texts(BATCH + 16 + cores().min(16));
        killed.kill().and_then(|()| killed.wait()).unwrap();
        let before = embedder.take();
        embedder.answer_only(usize::MAX);
        index(&shop);
        let after = embedder.take();
        assert!(
            before[..BATCH].iter().all(|text| !after.contains(text))
                && before[BATCH + 16..].iter().all(|text| after.contains(text))
        );
    }

    let shop = Checkout::lexical(&[]);
    add_notes(&shop, "walrus", 20);
    let embedder = Embedder::chosen_in(&shop);
    embedder.tally.0.lock().unwrap().fails = Some(10);
    assert_eq!(shop.ask(&["index"])["mode"], "lexical");
    index(&shop);
    assert_eq!(repeats(&embedder.take()), 1);
}

#[test]
fn a_command_uses_every_core_and_a_server_half_of_them_at_the_lowest_priority() {
    let shop = Checkout::lexical(&[]);
    add_notes(&shop, "walrus", cores());
    let embedder = Embedder::chosen_in(&shop);
    embedder.answer_only(0);
    thread::scope(|scope| {
        scope.spawn(|| index(&shop));
        embedder.await_texts(cores());
        embedder.answer_only(usize::MAX);
    });

    let mut editor = Editor::start(&shop);
    let half = (thread::available_parallelism().map_or(1, NonZero::get) / 2).clamp(1, BATCH);
    embedder.take();
    embedder.answer_only(0);
    add_notes(&shop.at(shop.scratch("staged")), "falcon", half + 1);
    std::fs::rename(shop.scratch("staged/.tacit/memories/facts"), shop.root.join(".tacit/memories/gotchas")).unwrap();
    embedder.await_texts(half);
    #[cfg(target_os = "linux")]
    {
        let threads = std::fs::read_dir(format!("/proc/{}/task", editor.server.id())).unwrap().flatten();
        let stats = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("stat")).ok());
        let lowest = stats.filter(|stat| stat.rsplit(") ").next().unwrap().split(' ').nth(16) == Some("19"));
        assert!(lowest.count() >= half);
    }
    editor.ask("tacit/list", json!({"address": "memories"}));
    assert_eq!(embedder.tally.0.lock().unwrap().texts.len(), half);
}
