//! Anthropic's Messages API.

use serde_json::{Value, json};
use tacit_model::{Cancel, Code, Error, Result};

use super::{Backend, ChatSettings, Ending, Media, Message, Prompt, Reply, ToolCall};
use crate::{ApiKey, api::Api, usage::Tokens};

const VERSION: &str = "2023-06-01";
/// The API counts cached input apart from the rest.
const INPUT_COUNTS: [&str; 3] = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

pub(super) struct Anthropic {
    api: Api,
    model: String,
}

impl Anthropic {
    pub fn new(settings: &ChatSettings, key: Option<ApiKey>) -> Result<Self> {
        // Anthropic's own clients take a base without the version, so gateways publish theirs that way.
        let base = settings.endpoint().unwrap_or_default().trim().trim_end_matches('/');
        let base = format!("{}/v1", base.trim_end_matches("/messages").trim_end_matches("/v1"));
        let api = Api::new(&base, "/messages", key, settings.timeout())?;
        Ok(Self {
            api: api.key_in("x-api-key", "").header("anthropic-version", VERSION),
            model: settings.model.clone(),
        })
    }

    fn request(&self, prompt: &Prompt, max_tokens: u32) -> Result<Value> {
        // All results of one turn's calls must come back in one message.
        let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
        for message in &prompt.messages {
            let (role, blocks) = blocks(message)?;
            match turns.last_mut() {
                Some((last, earlier)) if *last == role => earlier.extend(blocks),
                _ => turns.push((role, blocks)),
            }
        }
        let messages: Value =
            turns.into_iter().map(|(role, blocks)| json!({"role": role, "content": blocks})).collect();
        let mut request = json!({"model": self.model, "max_tokens": max_tokens, "messages": messages});
        if let Some(instructions) = Some(prompt.instructions()).filter(|text| !text.is_empty()) {
            request["system"] = instructions.into();
        }
        if !prompt.tools.is_empty() {
            let tools = prompt.tools.iter();
            request["tools"] = tools
                .map(
                    |tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters}),
                )
                .collect();
        }
        Ok(request)
    }

    fn post(&self, request: Value, temperature: Option<f64>, cancel: &Cancel) -> Result<Value> {
        if let Some(temperature) = temperature {
            let mut tempered = request.clone();
            tempered["temperature"] = temperature.into();
            match self.api.post(&tempered, cancel) {
                Err(error) if error.code == Code::Invalid && error.message.contains("temperature") => {}
                outcome => return outcome,
            }
        }
        self.api.post(&request, cancel)
    }
}

impl Backend for Anthropic {
    fn ask(&self, prompt: &Prompt, max_tokens: u32, cancel: &Cancel) -> Result<(Reply, Ending)> {
        let answer = self.post(self.request(prompt, max_tokens)?, prompt.temperature, cancel)?;
        let content = answer["content"].as_array().ok_or_else(|| self.api.malformed("has no content"))?;
        let count = |name: &str| answer["usage"][name].as_u64();
        let input = INPUT_COUNTS.into_iter().filter_map(count).fold(0, u64::saturating_add);
        let tokens = count("output_tokens").map(|output| Tokens { input, output });
        let mut reply = Reply { tokens, verbatim: content.clone(), ..Reply::default() };
        for block in content {
            let field = |name: &str| {
                block[name]
                    .as_str()
                    .map(str::to_owned)
                    .ok_or_else(|| self.api.malformed(&format!("has a block with no {name}")))
            };
            match block["type"].as_str() {
                Some("text") => reply.text += &field("text")?,
                Some("tool_use") => {
                    reply.calls.push(ToolCall {
                        id: field("id")?,
                        name: field("name")?,
                        arguments: block["input"].clone(),
                    });
                }
                _ => {}
            }
        }
        let ending = match answer["stop_reason"].as_str() {
            Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => Ending::CutOff,
            Some("refusal") => Ending::Refused,
            _ => Ending::Complete,
        };
        Ok((reply, ending))
    }
}

fn blocks(message: &Message) -> Result<(&'static str, Vec<Value>)> {
    let words = |text: &str| json!({"type": "text", "text": text});
    Ok(match message {
        Message::User { text, media } => {
            ("user", media.iter().map(block).chain([Ok(words(text))]).collect::<Result<_>>()?)
        }
        Message::Assistant(reply) if reply.calls.is_empty() => ("assistant", vec![words(&reply.text)]),
        Message::Assistant(reply) => ("assistant", reply.verbatim.clone()),
        Message::ToolResult { id, text } => {
            ("user", vec![json!({"type": "tool_result", "tool_use_id": id, "content": text})])
        }
    })
}

fn block(media: &Media) -> Result<Value> {
    let kind = match media.media_type.split_once('/') {
        Some(("image", _)) => "image",
        Some(("audio", _)) => {
            return Err(Error::invalid("Anthropic's API takes no audio", "Use a profile whose model can hear."));
        }
        _ => "document",
    };
    Ok(json!({"type": kind, "source": {"type": "base64", "media_type": media.media_type, "data": media.base64()}}))
}
