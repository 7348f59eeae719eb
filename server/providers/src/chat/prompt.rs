//! What a model is asked and what it answers, the same for every provider.

use serde::de::DeserializeOwned;
use serde_json::Value;
use tacit_model::{Code, Error, Result};

use super::Media;
use crate::usage::Tokens;

/// How many openings of an object or a list are tried, which keeps the search through a hostile answer linear.
const JSON_STARTS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    pub system: String,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    /// A JSON Schema of an object, which the answer should follow. Read it with `Reply::json`.
    pub schema: Option<Value>,
    /// Left to the server if unset, or if the model refuses it.
    pub temperature: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User {
        text: String,
        media: Vec<Media>,
    },
    Assistant(Reply),
    /// Answers the call with this id in the reply before it.
    ToolResult {
        id: String,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema of an object.
    pub parameters: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Whatever the model wrote: check it. If that was not JSON, it is a string.
    pub arguments: Value,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub tokens: Option<Tokens>,
    /// Parts that the server wants back unchanged with the tools' results, such as signed reasoning.
    pub(super) verbatim: Vec<Value>,
}

impl Prompt {
    pub fn new(system: impl Into<String>, question: impl Into<String>) -> Self {
        Self::showing(system, question, Vec::new())
    }

    pub fn showing(system: impl Into<String>, question: impl Into<String>, media: Vec<Media>) -> Self {
        Self {
            system: system.into(),
            messages: vec![Message::User { text: question.into(), media }],
            ..Self::default()
        }
    }

    pub fn answering(self, schema: Value) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// Continues a tool loop: adds `reply`, and what `run` gives for each of its calls.
    pub fn answer_calls(&mut self, reply: Reply, mut run: impl FnMut(&ToolCall) -> String) {
        let results: Vec<_> =
            reply.calls.iter().map(|call| Message::ToolResult { id: call.id.clone(), text: run(call) }).collect();
        self.messages.push(Message::Assistant(reply));
        self.messages.extend(results);
    }

    /// A model whose tools did the work may have nothing left to say.
    pub(super) fn follows_tools(&self) -> bool {
        matches!(self.messages.last(), Some(Message::ToolResult { .. }))
    }

    /// The schema is also said in words: a server that enforces one does not show it to the model.
    pub(super) fn instructions(&self) -> String {
        let Some(schema) = &self.schema else { return self.system.clone() };
        format!("{}\n\nAnswer with one JSON object and nothing else. Its JSON Schema: {schema}", self.system)
            .trim()
            .into()
    }
}

impl Reply {
    /// The JSON in the answer, also when the model put a fence or a sentence around it.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let (mut rest, mut fault) = (self.text.as_str(), None);
        for _ in 0..JSON_STARTS {
            let Some(start) = rest.find(['{', '[']) else { break };
            let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
            // A piece of a broken or misshapen object must never pass for the whole answer.
            match values.next() {
                Some(Ok(value)) => match serde_json::from_value(value) {
                    Ok(answer) => return Ok(answer),
                    Err(cause) => (fault, rest) = (Some(cause), &rest[start + values.byte_offset()..]),
                },
                Some(Err(cause)) if rest[start + 1..].trim_start().starts_with(['"', '{']) => {
                    fault = Some(cause);
                    break;
                }
                _ => rest = &rest[start + 1..],
            }
        }
        let fault = fault.map_or("it has none".to_owned(), |cause| crate::api::quoted(&cause.to_string()));
        let message = format!("the model's answer is not the JSON that was asked for: {fault}");
        Err(Error::new(Code::Malformed, message, "Try again, or try a stronger model."))
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, Deserialize, PartialEq)]
    struct Note {
        title: String,
    }

    fn note(text: &str) -> Option<String> {
        Reply { text: text.into(), ..Reply::default() }.json::<Note>().ok().map(|note| note.title)
    }

    #[test]
    fn json_is_found_among_words_but_never_inside_other_json() {
        assert_eq!(note("Here [1] it is {as asked}:\n```json\n{\"title\": \"a}\"}\n```\nDone.").as_deref(), Some("a}"));
        assert_eq!(note(r#"{"notes": [{"title": "a"}]}"#), None);
        assert_eq!(note(r#"{"notes": [{"title": "a"}, {"ti"#), None);
        assert_eq!(note("No."), None);
    }
}
