//! The models that the user chose: for chat, for embedding and for deciding on recall.

mod chat;
mod decider;
mod embedder;

use serde::Serialize;
use tacit_model::{Code, Error, Result};
use tacit_project::{Call, Workdir, settings};
use tacit_providers::{ApiKey, HUB, usage::Ledger};
use toml_edit::{Item, Table};

use chat::warning;

pub use tacit_providers::chat::{ChatSettings, Provider};

pub use chat::{ChatTrial, Usage, chat_model, chat_model_in, chat_settings, choose_chat_model, try_chat_model, usage};
pub use decider::{Decider, DeciderSettings, choose_decider, decider_scores, decider_settings};
pub use embedder::{EmbedderKind, EmbeddingSettings, Hurried, choose_embedder};
pub(crate) use embedder::{embedding_settings, start_embedder, within};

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

pub fn models(workdir: &Workdir) -> Result<Models> {
    let settings = workdir.settings()?;
    let (chat, embedding) = (chat_settings(workdir)?, embedding_settings(workdir)?);
    let warnings = chat.iter().filter_map(warning).chain(embedding.warning()).collect();
    Ok(Models {
        profile: settings.profile().map(str::to_owned),
        chat,
        embedding,
        decider: decider_settings(workdir)?,
        warnings,
    })
}

fn ledger(workdir: &Workdir) -> Ledger {
    Ledger::new(workdir.environment.home.join("usage"))
}

pub(crate) fn hub(workdir: &Workdir) -> &str {
    workdir.environment.variable("HF_ENDPOINT").unwrap_or(HUB)
}

fn api_key(workdir: &Workdir, variable: Option<&str>) -> Result<Option<ApiKey>> {
    let Some(name) = variable else { return Ok(None) };
    require_variable_name(name)?;
    let unset = || {
        let hint = format!("Set {name} where Tacit is started: in your shell, and for your editor and agents.");
        Error::new(Code::Unavailable, format!("the API key's variable {name} is not set"), hint)
    };
    workdir.environment.variable(name).map(|key| Some(ApiKey::new(key))).ok_or_else(unset)
}

/// Replaces a table of the user's settings, in the active profile if there is one. Defaults are left out.
fn choose<T: Serialize + Default>(workdir: &Workdir, call: &Call, name: &str, chosen: Option<&T>) -> Result<Models> {
    let as_table =
        |value: &T| toml_edit::ser::to_document(value).map(|document| document.into_table()).map_err(Error::internal);
    let (mut table, defaults) = (chosen.map(as_table).transpose()?, as_table(&T::default())?);
    if let Some(table) = &mut table {
        table.retain(|key, value| {
            key == "provider" || defaults.get(key).is_none_or(|default| default.to_string() != value.to_string())
        });
        table.set_implicit(false);
        table.set_position(None);
    }
    let profile = workdir.settings()?.profile().map(str::to_owned);
    settings::edit_settings(workdir, call, |document| {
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
    models(workdir)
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
