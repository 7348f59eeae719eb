//! OpenAI's chat completions, which Ollama, llama.cpp and most gateways also speak.

use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};
use tacit_model::{Cancel, Code, Result};

use super::{Backend, ChatSettings, Ending, Media, Message, Prompt, Reply, ToolCall};
use crate::{ApiKey, api::Api, usage::Tokens};

/// Fields that some servers or models refuse by name, each with the field to send instead, if there is one.
const REFUSABLE: [(&str, Option<&str>); 3] =
    [("max_tokens", Some("max_completion_tokens")), ("temperature", None), ("response_format", None)];

pub(super) struct OpenAi {
    api: Api,
    model: String,
    /// Which of `REFUSABLE` this server has refused.
    refused: Mutex<[bool; REFUSABLE.len()]>,
}

impl OpenAi {
    pub fn new(settings: &ChatSettings, key: Option<ApiKey>) -> Result<Self> {
        let api = Api::new(settings.endpoint().unwrap_or_default(), "/chat/completions", key, settings.timeout())?;
        Ok(Self {
            api: api.key_in("authorization", "Bearer "),
            model: settings.model.clone(),
            refused: Mutex::default(),
        })
    }

    fn request(&self, prompt: &Prompt, max_tokens: u32) -> Value {
        let instructions = Some(prompt.instructions()).filter(|text| !text.is_empty());
        let system = instructions.map(|text| json!({"role": "system", "content": text}));
        let messages: Vec<_> = system.into_iter().chain(prompt.messages.iter().map(message)).collect();
        let mut request = json!({"model": self.model, "messages": messages, "max_tokens": max_tokens});
        if let Some(temperature) = prompt.temperature {
            request["temperature"] = temperature.into();
        }
        if let Some(schema) = &prompt.schema {
            request["response_format"] =
                json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}});
        }
        if !prompt.tools.is_empty() {
            let functions = prompt
                .tools
                .iter()
                .map(|tool| json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters}));
            request["tools"] = functions.map(|function| json!({"type": "function", "function": function})).collect();
        }
        request
    }

    /// Posts `request`, and again without each optional field that the server turns out not to take.
    fn post(&self, mut request: Value, cancel: &Cancel) -> Result<Value> {
        let refused = || self.refused.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            for ((field, instead), _) in REFUSABLE.into_iter().zip(*refused()).filter(|(_, refused)| *refused) {
                if let (Some(value), Some(instead)) =
                    (request.as_object_mut().and_then(|all| all.remove(field)), instead)
                {
                    request[instead] = value;
                }
            }
            let error = match self.api.post(&request, cancel) {
                Err(error) if error.code == Code::Invalid => error,
                outcome => return outcome,
            };
            let named = REFUSABLE.iter().position(|(field, instead)| {
                request.get(field).is_some() && error.message.contains(instead.unwrap_or(field))
            });
            refused()[named.ok_or(error)?] = true;
        }
    }
}

impl Backend for OpenAi {
    fn ask(&self, prompt: &Prompt, max_tokens: u32, cancel: &Cancel) -> Result<(Reply, Ending)> {
        let answer = self.post(self.request(prompt, max_tokens), cancel)?;
        let choice = &answer["choices"][0];
        let said = &choice["message"];
        if !said.is_object() {
            return Err(self.api.malformed("has no message"));
        }
        let count = |name: &str| answer["usage"][name].as_u64();
        let tokens =
            count("prompt_tokens").zip(count("completion_tokens")).map(|(input, output)| Tokens { input, output });
        let text = match &said["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().or(said["refusal"].as_str()).unwrap_or_default().to_owned(),
        };
        let mut reply = Reply { text, tokens, ..Reply::default() };
        for (number, wire) in said["tool_calls"].as_array().into_iter().flatten().enumerate() {
            let name =
                wire["function"]["name"].as_str().ok_or_else(|| self.api.malformed("calls a tool with no name"))?;
            let id = wire["id"].as_str().filter(|id| !id.is_empty());
            let id = id.map_or_else(|| format!("call_{}_{number}", prompt.messages.len()), str::to_owned);
            let arguments = match &wire["function"]["arguments"] {
                Value::String(text) if text.trim().is_empty() => json!({}),
                Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()),
                object => object.clone(),
            };
            let mut echo = wire.clone();
            echo["id"] = id.as_str().into();
            echo["type"] = "function".into();
            echo["function"]["arguments"] =
                if arguments.is_object() { arguments.to_string() } else { "{}".into() }.into();
            reply.verbatim.push(echo);
            reply.calls.push(ToolCall { id, name: name.to_owned(), arguments });
        }
        let ending = match choice["finish_reason"].as_str() {
            Some("length") => Ending::CutOff,
            Some("content_filter") => Ending::Refused,
            _ if said["refusal"].as_str().is_some_and(|reason| !reason.is_empty()) => Ending::Refused,
            _ => Ending::Complete,
        };
        Ok((reply, ending))
    }
}

fn message(message: &Message) -> Value {
    match message {
        // Some servers take nothing but a string.
        Message::User { text, media } if media.is_empty() => json!({"role": "user", "content": text}),
        Message::User { text, media } => {
            let parts: Vec<_> = media.iter().map(part).chain([json!({"type": "text", "text": text})]).collect();
            json!({"role": "user", "content": parts})
        }
        Message::Assistant(reply) if reply.calls.is_empty() => json!({"role": "assistant", "content": reply.text}),
        Message::Assistant(reply) => json!({"role": "assistant", "content": reply.text, "tool_calls": reply.verbatim}),
        Message::ToolResult { id, text } => json!({"role": "tool", "tool_call_id": id, "content": text}),
    }
}

fn part(media: &Media) -> Value {
    let url = || format!("data:{};base64,{}", media.media_type, media.base64());
    match media.media_type.split_once('/') {
        Some(("image", _)) => json!({"type": "image_url", "image_url": {"url": url()}}),
        Some(("audio", _)) => {
            json!({"type": "input_audio", "input_audio": {"data": media.base64(), "format": media.extension}})
        }
        _ => json!({"type": "file", "file": {"filename": format!("document.{}", media.extension), "file_data": url()}}),
    }
}
