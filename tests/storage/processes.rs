//! No process outlives its client, whether that closes the pipes or kills the server.
#![cfg(unix)]

use std::{
    fs::File,
    io::{self, Read, Write},
    process::Child,
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use serde_json::json;

use crate::{harness::Checkout, lsp_client::Editor, models::embedding::Embedder};

/// Only a process that will never end takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A named pipe that programs under test hold open. It closes when the last of them has ended.
struct Lifeline(Receiver<()>);

impl Lifeline {
    /// With the shell line that takes hold of it.
    fn new(shop: &Checkout) -> (Self, String) {
        let path = shop.scratch("lifeline");
        assert!(shop.program("mkfifo").arg(&path).status().unwrap().success());
        let (hold, (tell, told)) = (format!("exec 3>'{}'; echo >&3", path.display()), mpsc::channel());
        thread::spawn(move || {
            let mut pipe = File::open(path).unwrap();
            pipe.read_exact(&mut [0]).unwrap();
            tell.send(()).unwrap();
            io::copy(&mut pipe, &mut io::sink()).unwrap();
            tell.send(())
        });
        (Self(told), hold)
    }

    #[track_caller]
    fn outlasts(self, server: &mut Child, is_killed: bool) {
        self.0.recv_timeout(PATIENCE).expect("the program never started");
        leave(server, is_killed);
        self.0.recv_timeout(PATIENCE).expect("a program was left running");
    }
}

/// A client that is killed closes both pipes, as this does.
fn leave(server: &mut Child, is_killed: bool) {
    if is_killed {
        server.kill().unwrap();
    }
    drop((server.stdin.take(), server.stdout.take()));
    server.wait().unwrap();
}

/// Each case mostly waits out a grace period, so they all run at once.
#[test]
fn nothing_is_left_running() {
    thread::scope(|scope| {
        for is_killed in [false, true] {
            scope.spawn(move || a_stubborn_agent_ends_with_the_proxy(is_killed));
            for server in ["lsp", "mcp"] {
                scope.spawn(move || a_model_command_and_its_children_end_with_the_server(server, is_killed));
            }
        }
        for server in ["lsp", "mcp"] {
            scope.spawn(move || a_server_ends_in_the_middle_of_a_request(server));
        }
    });
}

fn a_model_command_and_its_children_end_with_the_server(server: &str, is_killed: bool) {
    let shop = Checkout::lexical(&[("runbook.md", "Restart the queue first.\n")]);
    shop.ask(&["import", "runbook.md"]);
    let (lifeline, hold) = Lifeline::new(&shop);
    let command = json!(["sh", "-c", format!("cat >/dev/null; trap '' TERM; {hold}; sleep 600 & sleep 600")]);
    shop.settings(&format!("[chat]\nprovider = \"command\"\ncommand = {command}\n[background]\nsummaries = true"));
    let mut running = shop.command(&[server]).spawn().unwrap();
    if server == "lsp" {
        let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}});
        let ready = json!({"jsonrpc": "2.0", "method": "initialized", "params": {}});
        for message in [hello, ready].map(|message| message.to_string()) {
            write!(running.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{message}", message.len()).unwrap();
            if message.contains("\"id\"") {
                running.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
            }
        }
    }
    lifeline.outlasts(&mut running, is_killed);
}

fn a_stubborn_agent_ends_with_the_proxy(is_killed: bool) {
    let shop = Checkout::lexical(&[]);
    let (lifeline, hold) = Lifeline::new(&shop);
    let agent = format!("read line; {hold}; exec sleep 600");
    let mut running = shop.command(&["acp", "--", "sh", "-c", &agent]).spawn().unwrap();
    writeln!(running.stdin.as_ref().unwrap(), "{{}}").unwrap();
    lifeline.outlasts(&mut running, is_killed);
}

fn a_server_ends_in_the_middle_of_a_request(server: &str) {
    let shop = Checkout::lexical(&[]);
    let embedder = Embedder::chosen_in(&shop);
    let mut editor = Editor::start(&shop);
    embedder.take();
    embedder.answer_only(0);
    if server == "lsp" {
        editor.send(json!({"id": "left", "method": "tacit/search", "params": {"query": "walrus"}}));
        embedder.await_texts(1);
        return leave(&mut editor.server, false);
    }
    let mut agent = crate::mcp_client::Agent::start(&shop);
    let call = json!({"name": "select", "arguments": {"query": "walrus"}});
    agent.send(json!({"jsonrpc": "2.0", "id": "left", "method": "tools/call", "params": call}));
    embedder.await_texts(1);
    assert!(agent.leave().success());
}
