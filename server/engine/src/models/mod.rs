//! The models that the user chose: for chat, for embedding and for deciding on recall.

mod chat;
mod decider;
mod embedder;

pub use chat::{ChatTrial, Usage};
pub(crate) use decider::Decider;
pub use decider::DeciderSettings;
pub use embedder::{EmbedderKind, EmbeddingSettings};
pub(crate) use embedder::{Hurried, within};
use serde::Serialize;
use tacit_model::{Code, Error, Result};
pub use tacit_providers::chat::{ChatSettings, Provider};
use tacit_providers::{ApiKey, HUB, usage::Ledger};
use toml_edit::{Item, Table};

use crate::{Call, Engine};

/// What the active profile uses.
#[derive(Clone, Debug, Serialize)]
pub struct Models {
    pub profile: Option<String>,
    pub chat: Option<ChatSettings>,
    pub embedding: EmbeddingSettings,
    pub decider: Option<DeciderSettings>,
    /// What leaves this machine because of them.
    pub warnings: Vec<String>,
}

impl Models {
    /// Each role, and what fills it, in words.
    pub fn described(&self) -> [(&'static str, String); 3] {
        let chat = self.chat.as_ref().map_or("none; set one with `tacit model chat`".to_owned(), |chat| {
            match chat.endpoint() {
                Some(url) => format!("{} at {url}", chat.model),
                None => format!("the command `{}`", chat.command.join(" ")),
            }
        });
        let EmbeddingSettings { provider, model, base_url, folder, .. } = &self.embedding;
        let embedding = match (provider, folder) {
            (EmbedderKind::Openai, _) => format!("{model} at {base_url}"),
            (EmbedderKind::Fastembed, Some(folder)) => format!("{}, with ONNX Runtime", folder.display()),
            _ => "all-MiniLM-L6-v2, built in".to_owned(),
        };
        let decider = self.decider.as_ref().and_then(|decider| decider.folder.as_ref());
        let decider = decider.map_or("none; the rules decide".to_owned(), |folder| folder.display().to_string());
        [("Chat", chat), ("Embedding", embedding), ("Decider", decider)]
    }
}

impl Engine {
    pub fn models(&self) -> Result<Models> {
        let settings = self.settings()?;
        let (chat, embedding) = (self.chat_settings()?, self.embedding_settings()?);
        let warnings = chat.iter().filter_map(chat::warning).chain(embedding.warning()).collect();
        Ok(Models {
            profile: settings.profile().map(str::to_owned),
            chat,
            embedding,
            decider: self.decider_settings()?,
            warnings,
        })
    }

    fn ledger(&self) -> Ledger {
        Ledger::new(self.environment.home.join("usage"))
    }

    pub(crate) fn hub(&self) -> &str {
        self.environment.variable("HF_ENDPOINT").unwrap_or(HUB)
    }

    fn api_key(&self, variable: Option<&str>) -> Result<Option<ApiKey>> {
        let Some(name) = variable else { return Ok(None) };
        require_variable_name(name)?;
        let unset = || {
            let hint = format!("Set {name} where Tacit is started: in your shell, and for your editor and agents.");
            Error::new(Code::Unavailable, format!("the API key's variable {name} is not set"), hint)
        };
        self.environment.variable(name).map(|key| Some(ApiKey::new(key))).ok_or_else(unset)
    }

    /// Replaces a table of the user's settings, in the active profile if there is one. Defaults are left out.
    fn choose<T: Serialize + Default>(&self, call: &Call, name: &str, chosen: Option<&T>) -> Result<Models> {
        let as_table = |value: &T| {
            toml_edit::ser::to_document(value).map(|document| document.into_table()).map_err(Error::internal)
        };
        let (mut table, defaults) = (chosen.map(as_table).transpose()?, as_table(&T::default())?);
        if let Some(table) = &mut table {
            table.retain(|key, value| {
                key == "provider" || defaults.get(key).is_none_or(|default| default.to_string() != value.to_string())
            });
            table.set_implicit(false);
            table.set_position(None);
        }
        let profile = self.settings()?.profile().map(str::to_owned);
        self.edit_settings(call, |document| {
            let mut holder = document.as_item_mut();
            for key in profile.iter().flat_map(|profile| ["profiles", profile]) {
                holder = holder.get_mut(key).ok_or_else(|| Error::internal("the profile is gone"))?;
            }
            let holder = holder.as_table_like_mut().ok_or_else(|| Error::internal("the profile is no table"))?;
            // In a profile, an empty table is how it says "none" and does not inherit.
            match table.or_else(|| profile.as_ref().map(|_| Table::new())) {
                Some(table) => holder.insert(name, Item::Table(table)),
                None => holder.remove(name),
            };
            Ok(())
        })?;
        self.models()
    }
}

/// People paste the key itself here. It must then be neither saved nor echoed.
fn require_variable_name(name: &str) -> Result<()> {
    if name.chars().all(|letter| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_')
        && tacit_text::secrets::find(name).is_empty()
    {
        return Ok(());
    }
    Err(Error::new(
        Code::Secret,
        "api_key_env is not the name of a variable",
        "Put the key in a variable such as OPENAI_API_KEY, and give that name.",
    ))
}
