//! The `[chat]` table of the user's settings.

use std::{fmt, path::Path, time::Duration};

use serde::{Deserialize, Serialize};
use tacit_model::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// Any server that speaks OpenAI's chat completions.
    #[default]
    Openai,
    Anthropic,
    Command,
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChatSettings {
    pub provider: Provider,
    pub base_url: Option<String>,
    pub model: String,
    /// The name of the variable that holds the key.
    pub api_key_env: Option<String>,
    pub command: Vec<String>,
    pub timeout_seconds: u32,
    /// The longest answer.
    pub max_tokens: u32,
}

impl Default for ChatSettings {
    fn default() -> Self {
        Self {
            provider: Provider::default(),
            base_url: None,
            model: String::new(),
            api_key_env: None,
            command: Vec::new(),
            // A local model on a laptop may take minutes over a long chat.
            timeout_seconds: 300,
            // The most that every current hosted model accepts.
            max_tokens: 4096,
        }
    }
}

impl ChatSettings {
    /// Where prompts go, unless they go to a command.
    pub fn endpoint(&self) -> Option<&str> {
        match self.provider {
            Provider::Openai => self.base_url.as_deref().or(Some("https://api.openai.com/v1")),
            Provider::Anthropic => self.base_url.as_deref().or(Some("https://api.anthropic.com/v1")),
            Provider::Command => None,
        }
    }

    /// The variable to take the key from. A vendor's usual one is assumed only for that vendor's own server.
    pub fn key_variable(&self) -> Option<&str> {
        match (self.provider, self.api_key_env.as_deref(), &self.base_url) {
            (Provider::Command, ..) | (_, None, Some(_)) => None,
            (_, Some(name), _) => Some(name),
            (Provider::Openai, None, None) => Some("OPENAI_API_KEY"),
            (Provider::Anthropic, None, None) => Some("ANTHROPIC_API_KEY"),
        }
    }

    pub fn name(&self) -> String {
        let program = self.command.first().and_then(|program| Path::new(program).file_stem()?.to_str());
        format!("{}/{}", self.provider, program.filter(|_| self.model.is_empty()).unwrap_or(&self.model))
    }

    pub fn check(&self) -> Result<()> {
        match self.provider {
            Provider::Command if self.command.is_empty() => {
                Err(Error::invalid("[chat] has no command", "Add command = [\"program\", \"argument\"]."))
            }
            Provider::Openai | Provider::Anthropic if self.model.trim().is_empty() => {
                Err(Error::invalid("[chat] has no model", "Add model = \"NAME\", as the server calls it."))
            }
            _ if self.timeout_seconds == 0 || self.max_tokens == 0 => Err(Error::invalid(
                "[chat] allows no time or no tokens",
                "Make timeout_seconds and max_tokens positive.",
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.into())
    }
}
