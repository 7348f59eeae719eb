//! One small client for chat models: OpenAI-compatible servers, Anthropic, and a command.

mod anthropic;
mod command;
mod media;
mod openai;
mod prompt;
mod settings;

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
        Ok(Self { name: settings.name(), max_tokens: settings.max_tokens, backend, ledger })
    }

    /// Such as `openai/llama3.2`: for cache keys, and for saying which model wrote something.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A whole answer or an error. One that is cut off, empty or withheld is `malformed`; a model that cannot be
    /// reached is `unavailable`. `purpose`, such as "summary", names the call in the ledger.
    pub fn ask(&self, purpose: &str, prompt: &Prompt, cancel: &Cancel) -> Result<Reply> {
        cancel.check()?;
        self.ledger.metered(&self.name, purpose, |tokens: &mut Option<Tokens>| {
            let (mut reply, ending) = self.backend.ask(prompt, self.max_tokens, cancel)?;
            *tokens = reply.tokens;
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

/// Local reasoning models put their thinking before the answer, in the same text.
fn without_reasoning(text: &str) -> &str {
    let text = text.trim();
    // Some chat templates put the opening tag in the prompt.
    let end = if text.starts_with("<think>") || text.starts_with("</think>") { "</think>" } else { "\n</think>" };
    text.split_once(end).map_or(text, |(_, answer)| answer.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_is_no_part_of_an_answer() {
        for reply in ["<think>Otter?</think> No.", "Otter?\n</think>\nNo.", "</think>No.", "No."] {
            assert_eq!(without_reasoning(reply), "No.");
        }
        assert_eq!(without_reasoning("It ends at `</think>`."), "It ends at `</think>`.");
    }
}
