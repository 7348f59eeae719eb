//! A small MCP client for tests: `Agent::start(&checkout).call("select", json!({...}))`.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, ExitStatus},
};

use serde_json::{Value, json};

use crate::harness::{Checkout, field};

pub struct Agent {
    child: Child,
    answers: BufReader<ChildStdout>,
    asked: u64,
    /// The server's answer to `initialize`.
    pub greeting: Value,
}

impl Agent {
    pub fn start(checkout: &Checkout) -> Self {
        Self::speaking(checkout, "2025-06-18")
    }

    pub fn speaking(checkout: &Checkout, revision: &str) -> Self {
        let mut child = checkout.command(&["mcp"]).stderr(std::process::Stdio::inherit()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut agent = Self { child, answers, asked: 0, greeting: Value::Null };
        let hello =
            json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "tester", "version": "1"}});
        agent.greeting = agent.request("initialize", hello)["result"].take();
        agent.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        agent
    }

    pub fn send(&mut self, line: impl std::fmt::Display) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// The whole response, which may be an error.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.asked += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.asked, "method": method, "params": params}));
        let mut messages =
            (&mut self.answers).lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        messages.find(|message| message["id"] == self.asked).expect("the server ended without an answer")
    }

    /// What a tool said: `Err` if it set `isError`.
    #[track_caller]
    pub fn attempt(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert!(response.get("error").is_none(), "{tool}: {response}");
        let text = field(&response["result"]["content"][0], "text").to_owned();
        if response["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    #[track_caller]
    pub fn text(&mut self, tool: &str, arguments: Value) -> String {
        self.attempt(tool, arguments).unwrap()
    }

    /// For a tool that answers in JSON.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.text(tool, arguments)).unwrap()
    }

    /// The error of a call that must fail with `code` and a hint.
    #[track_caller]
    pub fn refused(&mut self, code: &str, tool: &str, arguments: Value) -> Value {
        let error = serde_json::from_str::<Value>(&self.attempt(tool, arguments).unwrap_err()).unwrap()["error"].take();
        assert_eq!(error["code"], code, "{tool}: {error}");
        assert_ne!(error["hint"], "");
        error
    }

    /// Closes the server's input, and waits for it to end.
    pub fn leave(mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
