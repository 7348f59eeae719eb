//! Editors, agents and hooks at once, also while the lease's holder is killed or frozen.

use std::{sync::mpsc, thread};

use serde_json::json;

use crate::{
    editors::lsp::{FILE, decide},
    harness::{BILLING, CENTS, CENTS_PROMPT, Checkout, column, field},
    lsp_client::Editor,
    mcp_client::Agent,
};

const NOTES_EACH: usize = 3;
const CLIENTS: usize = 4;

enum Client {
    Editor(Box<Editor>),
    Agent(Agent),
}

impl Client {
    fn start(shop: &Checkout, number: usize) -> Self {
        match number % 2 {
            0 => Self::Editor(Box::new(Editor::start(shop))),
            _ => Self::Agent(Agent::start(shop)),
        }
    }

    fn write(&mut self, word: &str, scope: &str) -> String {
        let note = json!({"text": format!("About {word}."), "scope": scope});
        let written = match self {
            Self::Editor(editor) => editor.ask("tacit/memory/add", note),
            Self::Agent(agent) => agent.call("write", note),
        };
        field(&written, "id").to_owned()
    }

    fn finds(&mut self, word: &str, id: &str) -> bool {
        let found = match self {
            Self::Editor(editor) => editor.ask("tacit/search", json!({"query": word, "in": "memories", "limit": 100})),
            Self::Agent(agent) => agent.call("select", json!({"query": word, "k": 50})),
        };
        column(&found, "id").contains(&id)
    }
}

/// Adds one to a record that others add to as well.
fn count_up(editor: &mut Editor) {
    loop {
        let read = editor.ask("tacit/read", json!({"address": "tally"}));
        let next = field(&read, "text").trim().parse::<usize>().unwrap() + 1;
        let edit = json!({"id": "tally", "revision": read["revision"], "text": next.to_string()});
        match editor.attempt("tacit/memory/edit", edit).get("error") {
            Some(error) => assert_eq!(error["data"]["code"], "conflict", "{error}"),
            None => return,
        }
    }
}

#[test]
fn two_editors_two_agents_and_a_stream_of_hooks_lose_nothing_when_the_holder_is_killed() {
    let shop = Checkout::new(&[(FILE, BILLING), (".tacit/memories/facts/tally.md", "---\nid: tally\n---\n0\n")]);
    decide(&shop, CENTS);
    let holder = Editor::start(&shop);
    let (acknowledge, acknowledged) = mpsc::channel();
    let (mut clients, notes) = thread::scope(|scope| {
        let shop = &shop;
        let work = |number: usize| {
            let acknowledge = acknowledge.clone();
            scope.spawn(move || {
                let mut client = Client::start(shop, number);
                for step in 0..NOTES_EACH {
                    let word = format!("marker{number}x{step}y");
                    let chance = tacit_model::Digest::of(&word).0;
                    let id = client.write(&word, ["main", "personal", "shared"][usize::from(chance[0]) % 3]);
                    assert!(client.finds(&word, &id), "{word}");
                    acknowledge.send((word.clone(), id)).unwrap();
                    shop.write(&format!("src/{}.rs", chance[1] % 3), format!("fn {word}() {{}}\n"));
                    if let Client::Editor(editor) = &mut client {
                        count_up(editor);
                        editor.open(FILE, BILLING);
                        assert!(editor.hover(FILE, 3, 11).contains("spring audit"));
                    }
                }
                client
            })
        };
        let clients: Vec<_> = (0..CLIENTS).map(work).collect();
        drop(acknowledge);
        let (mut holder, mut notes) = (Some(holder), Vec::new());
        while let Ok(note) = acknowledged.recv() {
            notes.extend([note].into_iter().chain(acknowledged.try_iter()));
            assert!(shop.prompt_hook(&notes.len().to_string(), CENTS_PROMPT).contains(CENTS));
            // The first writes are done, and the holder is at work on them.
            drop(holder.take());
        }
        (clients.into_iter().map(|client| client.join().unwrap()).collect::<Vec<_>>(), notes)
    });

    for (number, (word, id)) in notes.iter().enumerate() {
        assert!(clients[number % CLIENTS].finds(word, id), "{word}");
    }
    assert_eq!(notes.len(), CLIENTS * NOTES_EACH);
    assert_eq!(shop.ask(&["read", "tally"])["text"], (2 * NOTES_EACH).to_string());
    assert_eq!(shop.ask(&["check"])["problems"], json!([]));
}

/// A server that has stopped itself with SIGSTOP at a step of a write.
#[cfg(unix)]
struct Frozen(std::process::Child);

#[cfg(unix)]
impl Frozen {
    /// At the first such step, which is for what has changed since the last `index`.
    fn at(shop: &Checkout, step: &str) -> Self {
        use std::io::{BufRead, BufReader};

        let planned = shop.with("TACIT_FAILPOINT", &format!("freeze:1:{step}"));
        let mut frozen = Self(planned.command(&["mcp"]).spawn().unwrap());
        let mut said = BufReader::new(frozen.0.stderr.take().unwrap()).lines();
        assert!(said.any(|line| line.unwrap().starts_with("failpoint")));
        frozen
    }
}

#[cfg(unix)]
impl Drop for Frozen {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Meets the holder in a transaction on the notes, in one on the code, and between the code index's two commits.
#[cfg(unix)]
#[test]
fn a_holder_that_freezes_with_a_lock_stops_no_answer() {
    let (note, code) = (".tacit/memories/facts/queue.md", "src/queue.rs");
    let meet = |(changed, step): (&str, &str)| {
        let shop = Checkout::lexical(&[(FILE, BILLING)]).with("TACIT_INDEX_PATIENCE_MS", "200");
        shop.ask(&["index"]);
        shop.ask(&["index"]);
        shop.write(changed, "walrus\n");
        let frozen = Frozen::at(&shop, step);

        let cents = decide(&shop, CENTS);
        shop.write(".tacit/memories/facts/ledger.md", "---\nid: ledger\n---\nThe ledger is called falcon.\n");
        shop.write("src/ledger.rs", "fn falcon() {}\n");
        // A hook that waited as long as other processes do would miss its deadline, however long that is.
        let hurried = shop.with("TACIT_INDEX_PATIENCE_MS", "3600000");
        for chat in ["first", "second"] {
            let recalled = hurried.prompt_hook(chat, "invoice amounts: whole cents or floats, after the spring audit?");
            assert!(recalled.contains(CENTS), "{changed} {step}");
        }
        let mut clients = [0, 1].map(|number| Client::start(&shop, number));
        let heron = clients[1].write("heron", "main");
        for client in &mut clients {
            assert!(client.finds("falcon", "ledger") && client.finds("heron", &heron), "{changed} {step}");
        }
        let [Client::Editor(editor), _] = &mut clients else { unreachable!() };
        editor.open(FILE, BILLING);
        assert!(editor.hover(FILE, 3, 11).contains("spring audit"));
        let paths = |found: serde_json::Value| column(&found, "path").join(" ");
        assert_eq!(paths(editor.ask("tacit/search", json!({"query": "falcon", "in": "code"}))), "src/ledger.rs");

        drop(frozen);
        assert_eq!(paths(shop.ask(&["search", "walrus"])), changed);
        assert_eq!(column(&shop.ask(&["search", "--in", "memories", "cents"]), "id"), [field(&cents, "id")]);
    };
    thread::scope(|scope| {
        for case in [(note, "index.commit"), (code, "index.commit"), (code, "index.words")] {
            scope.spawn(move || meet(case));
        }
    });
}

#[test]
fn importers_and_indexers_at_once_keep_each_chat_and_commit_once() {
    let shop = Checkout::lexical(&[]);
    super::failpoints::leave_past_chats(&shop);
    shop.git(&["commit", "-q", "--allow-empty", "-m", "Feed the otter"]);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| shop.ask(&["chat", "import", "--all"]));
            scope.spawn(|| shop.ask(&["index", "--lexical"]));
        }
    });
    let count = |arguments: &[&str]| shop.ask(arguments)["items"].as_array().unwrap().len();
    assert_eq!([count(&["list", "chats"]), count(&["search", "--in", "history", "otter"])], [2, 1]);
}
