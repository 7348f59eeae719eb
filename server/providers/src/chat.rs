//! One small client for chat models: OpenAI-compatible servers, Anthropic, and a command.

mod anthropic;
mod command;
mod media;
mod openai;
mod prompt;
mod settings;
mod window;

use std::path::Path;

pub use media::Media;
pub use prompt::{Message, Prompt, Reply, Tool, ToolCall};
pub use settings::{ChatSettings, Provider};
use tacit_model::{Cancel, Code, Error, Result};

use crate::{
    ApiKey,
    api::quoted,
    usage::{Ledger, Tokens},
};

pub struct ChatModel {
    name: String,
    max_tokens: u32,
    /// The vendors' own servers refuse a prompt that is too long.
    may_cut: bool,
    backend: Box<dyn Backend>,
    ledger: Ledger,
}

trait Backend: Send + Sync {
    fn ask(&self, prompt: &Prompt, max_tokens: u32, cancel: &Cancel) -> Result<(Reply, Ending)>;
}

enum Ending {
    Complete,
    /// At the token limit or the end of the context window.
    CutOff,
    Refused,
}

impl ChatModel {
    /// Sends nothing yet. A command runs in `folder`, away from any checkout.
    pub fn new(settings: &ChatSettings, key: Option<ApiKey>, ledger: Ledger, folder: &Path) -> Result<Self> {
        settings.check()?;
        let backend: Box<dyn Backend> = match settings.provider {
            Provider::Openai => Box::new(openai::OpenAi::new(settings, key)?),
            Provider::Anthropic => Box::new(anthropic::Anthropic::new(settings, key)?),
            Provider::Command => Box::new(command::Program::new(settings, folder)),
        };
        let may_cut = settings.base_url.is_some();
        Ok(Self { name: settings.name(), max_tokens: settings.max_tokens, may_cut, backend, ledger })
    }

    /// Such as `openai/llama3.2`: for cache keys, and for saying which model wrote something.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A whole answer or an error. One that is cut off, empty or withheld is `malformed`; a model that cannot be
    /// reached is `unavailable`, and a prompt that the server cut is `too-large`. `purpose`, such as "summary", names
    /// the call in the ledger.
    pub fn ask(&self, purpose: &str, prompt: &Prompt, cancel: &Cancel) -> Result<Reply> {
        cancel.check()?;
        self.ledger.metered(&self.name, purpose, |tokens: &mut Option<Tokens>| {
            let (mut reply, ending) = self.backend.ask(prompt, self.max_tokens, cancel)?;
            *tokens = reply.tokens;
            if let Some((counted, read)) = tokens.as_mut().zip(reply.tokens).filter(|_| self.may_cut)
                && window::was_cut(&*self.backend, prompt, counted, cancel)?
            {
                let message =
                    format!("{} read only {} tokens of the text, as its context is full", self.name, read.input);
                let hint =
                    "Raise the server's context size to 8,192 tokens or more. For Ollama, set OLLAMA_CONTEXT_LENGTH.";
                return Err(Error::new(Code::TooLarge, message, hint));
            }
            reply.text = without_reasoning(&reply.text).to_owned();
            let unusable = |fault: &str, hint| Err(Error::new(Code::Malformed, format!("{} {fault}", self.name), hint));
            match ending {
                Ending::CutOff => {
                    unusable("was cut off", "Raise max_tokens under [chat], or the server's context size.")
                }
                Ending::Refused => {
                    unusable(format!("declined to answer. {}", quoted(&reply.text)).trim(), "Try another model.")
                }
                Ending::Complete if reply.text.is_empty() && reply.calls.is_empty() && !prompt.follows_tools() => {
                    unusable("gave an empty answer", "Try again, or try another model.")
                }
                Ending::Complete => Ok(reply),
            }
        })
    }
}

/// The tags around a local model's thinking.
const REASONING: [(&str, &str); 4] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("[THINK]", "[/THINK]"), ("◁think▷", "◁/think▷")];

/// Local reasoning models put their thinking before the answer, in the same text. Some chat templates put the opening
/// tag in the prompt, so a closing tag ends the thinking unless the answer is only speaking of it.
fn without_reasoning(text: &str) -> &str {
    REASONING.iter().fold(text.trim(), |text, (open, close)| {
        let is_opened = text.starts_with(open);
        let is_mention = |at: usize| {
            let (before, after) = (&text[..at], &text[at + close.len()..]);
            let is_quoted = ['`', '"', '\''].iter().any(|mark| before.ends_with(*mark) && after.starts_with(*mark));
            is_quoted || !is_opened && is_in_json(text, at)
        };
        match text.match_indices(close).map(|(at, _)| at).find(|at| !is_mention(*at)) {
            Some(at) if is_opened || !text[..at].contains(&format!("`{open}")) => text[at + close.len()..].trim(),
            None if is_opened => "",
            _ => text,
        }
    })
}

/// Whether the first object in the text is whole and holds this place.
fn is_in_json(text: &str, at: usize) -> bool {
    text[..at].find('{').is_some_and(|start| {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<serde::de::IgnoredAny>();
        matches!(values.next(), Some(Ok(_))) && start + values.byte_offset() > at
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_is_no_part_of_an_answer() {
        for reply in [
            "<think>Otter?</think> No.",
            "Otter?\n</think>\nNo.",
            "</think>No.",
            "No.",
            r#"The form is {"a": "b"}. Good.</think>No."#,
            "I end with `</think>`, so {.</think>No.",
            "[THINK]Otter?[/THINK]No.",
        ] {
            assert_eq!(without_reasoning(reply), "No.");
        }
        for answer in ["It ends at `</think>`.", "Drop `<think>a</think> b`.", r#"Here: {"a": "up to </think> only"}"#]
        {
            assert_eq!(without_reasoning(answer), answer);
            assert_eq!(without_reasoning(&format!("Hm.</think>{answer}")), answer);
        }
        assert_eq!(without_reasoning("<think>Otter? Or"), "");
    }
}
