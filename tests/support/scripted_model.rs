//! A chat model on loopback that answers as a test scripts it.

#![allow(dead_code, reason = "several test binaries include this file, and each uses a part")]

use serde_json::{Value, json};

use crate::loopback::{Reply, Request, Server};

pub struct ScriptedModel(pub Server);

impl ScriptedModel {
    /// `answer` is given the text of all messages so far, and returns `says`, `calls` or any other `Reply`.
    pub fn start(answer: impl Fn(&str) -> Reply + Send + Sync + 'static) -> Self {
        Self(Server::start(move |request| answer(&told(request))))
    }

    /// Gives `replies` in turn, and the last one from then on.
    pub fn replying(replies: impl IntoIterator<Item = Reply>) -> Self {
        Self(Server::replying(replies))
    }

    /// For `config.toml` in `TACIT_HOME`.
    pub fn settings(&self) -> String {
        format!("[chat]\nprovider = \"openai\"\nbase_url = \"{}/v1\"\nmodel = \"scripted\"\n", self.0.url())
    }

    /// The text of each prompt so far.
    pub fn prompts(&self) -> Vec<String> {
        self.0.requests().iter().map(told).collect()
    }
}

/// Takes a string, or a `json!` value.
pub fn says(text: impl ToString) -> Reply {
    completion(json!({"role": "assistant", "content": text.to_string()}), "stop")
}

/// As `says`, ended by the token limit.
pub fn begins(text: &str) -> Reply {
    completion(json!({"role": "assistant", "content": text}), "length")
}

pub fn calls(tool: &str, arguments: &Value) -> Reply {
    let call =
        json!({"id": "call_1", "type": "function", "function": {"name": tool, "arguments": arguments.to_string()}});
    completion(json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
}

fn completion(message: Value, finish_reason: &str) -> Reply {
    let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason});
    Reply::json(200, &json!({"choices": [choice], "usage": {"prompt_tokens": 20, "completion_tokens": 5}}))
}

fn told(request: &Request) -> String {
    let request = request.json();
    let contents = request["messages"].as_array().into_iter().flatten().map(|message| &message["content"]);
    contents.map(|content| content.as_str().map_or_else(|| content.to_string(), str::to_owned) + "\n").collect()
}
