//! An editor for tests: it speaks LSP to the real binary, and keeps all that the server sends unasked.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Stdio},
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use serde_json::{Value, json};
use url::Url;

use crate::harness::Checkout;

/// Only a hung server takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub server: Child,
    /// The server's, from `initialize`.
    pub capabilities: Value,
    /// The buttons to press in the next questions, by how their labels start. With none left, a question is dismissed.
    pub presses: VecDeque<&'static str>,
    root: PathBuf,
    messages: Receiver<Value>,
    heard: Vec<Value>,
    requests: u64,
}

pub fn uri(path: &Path) -> String {
    Url::from_file_path(path).unwrap().into()
}

pub fn path(uri: &Value) -> PathBuf {
    Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap()
}

impl Editor {
    /// A client that has all of standard LSP, with the checkout as its folder. The server is idle on return.
    pub fn start(checkout: &Checkout) -> Self {
        Self::with(checkout, json!({}))
    }

    /// The fields of `changes` replace those of the parameters of `initialize`.
    pub fn with(checkout: &Checkout, changes: Value) -> Self {
        let mut server = checkout.command(&["lsp"]).stderr(Stdio::inherit()).spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it)));
        let (root, presses, heard) = (checkout.root.clone(), VecDeque::new(), Vec::new());
        let mut editor = Self { server, capabilities: Value::Null, presses, root, messages, heard, requests: 0 };
        let mut params = json!({
            "workspaceFolders": [{"uri": uri(&checkout.root), "name": "checkout"}],
            "capabilities": {
                "textDocument": {
                    "hover": {"contentFormat": ["markdown"]},
                    "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
                },
                "window": {"workDoneProgress": true, "showMessage": {}, "showDocument": {"support": true}},
                "workspace": {"applyEdit": true, "codeLens": {"refreshSupport": true}},
                "experimental": {"tacitChanged": true},
            },
        });
        params.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        editor.capabilities = editor.ask("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor.idle();
        editor
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// The whole response, which may be an error.
    #[track_caller]
    pub fn attempt(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let id = json!(self.requests);
        self.send(json!({"id": id, "method": method, "params": params}));
        self.response(&id)
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.attempt(method, params);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].take()
    }

    #[track_caller]
    pub fn response(&mut self, id: &Value) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|it| it.get("method").is_none() && it["id"] == *id).unwrap()
    }

    /// Waits until the server has done, and sent, all that follows from our messages and from changes on disk.
    pub fn idle(&mut self) {
        self.ask("tacit/idle", json!({}));
    }

    /// Changes something behind the editor's back, and waits until the server has noticed and dealt with it.
    #[track_caller]
    pub fn notices<T>(&mut self, change: impl FnOnce() -> T) -> T {
        self.idle();
        let outcome = change();
        while !self.receive()["method"].as_str().is_some_and(|it| it.starts_with("tacit/") && it.ends_with("/changed"))
        {
        }
        self.idle();
        outcome
    }

    /// The parameters of each message of that method since this was last asked.
    pub fn heard(&mut self, method: &str) -> Vec<Value> {
        self.heard.extract_if(.., |message| message["method"] == method).map(|mut it| it["params"].take()).collect()
    }

    /// Names a file, absolute or in the checkout, as requests do.
    pub fn document(&self, path: impl AsRef<Path>) -> Value {
        json!({"uri": uri(&self.root.join(path))})
    }

    pub fn open(&mut self, path: impl AsRef<Path>, text: &str) {
        let uri = self.document(path)["uri"].take();
        let document = json!({"uri": uri, "languageId": "any", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Empty where there is none.
    #[track_caller]
    pub fn hover(&mut self, path: impl AsRef<Path>, line: u32, character: u32) -> String {
        let at = json!({"textDocument": self.document(path), "position": {"line": line, "character": character}});
        self.ask("textDocument/hover", at)["contents"]["value"].as_str().unwrap_or("").to_owned()
    }

    /// Opens a file as it is on disk, and gives its path and text.
    pub fn load(&mut self, path: PathBuf) -> (PathBuf, String) {
        let text = std::fs::read_to_string(&path).unwrap();
        self.open(&path, &text);
        self.idle();
        (path, text)
    }

    /// Opens the last file that the server asked to show.
    #[track_caller]
    pub fn shown(&mut self) -> (PathBuf, String) {
        let last = self.heard("window/showDocument").pop();
        self.load(path(&last.unwrap_or_else(|| panic!("nothing was shown: {:?}", self.heard))["uri"]))
    }

    /// The code actions at the start of a line.
    pub fn actions(&mut self, path: impl AsRef<Path>, line: u32) -> Vec<Value> {
        let at = json!({"line": line, "character": 0});
        let (range, context) = (json!({"start": at, "end": at}), json!({"diagnostics": []}));
        let params = json!({"textDocument": self.document(path), "range": range, "context": context});
        self.ask("textDocument/codeAction", params).as_array().cloned().unwrap_or_default()
    }

    /// Runs the first code action on a line whose title starts with `title`, as far as it goes without a draft.
    #[track_caller]
    pub fn act(&mut self, path: impl AsRef<Path>, line: u32, title: &str) {
        let actions = self.actions(path, line);
        let action = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(title));
        let action = action.unwrap_or_else(|| panic!("no {title:?} in {actions:?}"));
        self.execute(if action["command"].is_object() { &action["command"] } else { action });
    }

    pub fn execute(&mut self, command: &Value) {
        self.ask("workspace/executeCommand", command.clone());
        self.idle();
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).expect("the server went silent");
        self.handle(message)
    }

    /// Does `meanwhile` while the next question is open, and then answers it.
    pub fn before_answering(&mut self, meanwhile: impl FnOnce(&mut Self)) {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("the server asked nothing");
            if message["method"] == "window/showMessageRequest" {
                meanwhile(self);
                self.handle(message);
                return self.idle();
            }
            self.handle(message);
        }
    }

    fn handle(&mut self, message: Value) -> Value {
        let Some(method) = message["method"].as_str() else { return message };
        let result = match method {
            "window/showMessageRequest" => self.presses.pop_front().map_or(Value::Null, |label| {
                let mut buttons = message["params"]["actions"].as_array().unwrap().iter();
                let pressed = buttons.find(|button| button["title"].as_str().unwrap().starts_with(label));
                pressed.unwrap_or_else(|| panic!("no {label:?} in {message}")).clone()
            }),
            "window/showDocument" => json!({"success": true}),
            "workspace/applyEdit" => json!({"applied": true}),
            _ => Value::Null,
        };
        if let Some(id) = message.get("id") {
            self.send(json!({"id": id, "result": result}));
        }
        self.heard.push(message.clone());
        message
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn read(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let headers: Vec<String> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; headers.first()?.strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
