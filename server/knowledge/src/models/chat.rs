//! The chat model, which every feature that spends on one gets here, and the account of that spending.

use std::{sync::Arc, time::Instant};

use jiff::Timestamp;
use serde::Serialize;
use tacit_model::{Code, Error, Result};
use tacit_project::{Call, Workdir};
use tacit_providers::{
    chat::{ChatModel, ChatSettings, Prompt},
    is_local,
    usage::Total,
};

use super::{Models, api_key, choose, ledger, require_variable_name};

const HOW_TO_SET: &str = "Set one with `tacit model chat`. For Ollama, add `--base-url http://127.0.0.1:11434/v1 --model NAME`; \
    or `--provider anthropic --model NAME`; or an agent's command, as in `-- claude -p`.";

#[derive(Clone, Debug, Serialize)]
pub struct ChatTrial {
    pub model: String,
    pub answer: String,
    pub milliseconds: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Usage {
    pub since: Timestamp,
    /// By model and purpose.
    pub totals: Vec<Total>,
}

impl Usage {
    /// A heading and a row for each total. Two columns of words come before those of numbers.
    pub fn table(&self) -> Vec<[String; 7]> {
        let rows = self.totals.iter().map(|total| {
            let Total { model, purpose, calls, failures, uncounted, .. } = total;
            // A command does not say what it used.
            let tokens =
                |count: u64| if count == 0 && *uncounted > 0 { "unknown".to_owned() } else { count.to_string() };
            let (input, output) = (tokens(total.input_tokens), tokens(total.output_tokens));
            let seconds = format!("{:.1}", total.milliseconds as f64 / 1000.0);
            [model.clone(), purpose.clone(), calls.to_string(), failures.to_string(), input, output, seconds]
        });
        let heading = ["Model", "Purpose", "Calls", "Failed", "Tokens in", "Tokens out", "Seconds"];
        [heading.map(str::to_owned)].into_iter().chain(rows).collect()
    }
}

/// Fails with `unavailable`, and says how to set one, if the active profile has none. Nothing is sent yet.
pub fn chat_model(workdir: &Workdir) -> Result<Arc<ChatModel>> {
    chat_model_in(workdir, &workdir.environment.home.join("chat-command"))
}

/// As `chat_model`, with a command run in `folder`.
pub fn chat_model_in(workdir: &Workdir, folder: &std::path::Path) -> Result<Arc<ChatModel>> {
    let settings =
        chat_settings(workdir)?.ok_or_else(|| Error::new(Code::Unavailable, "no chat model is set", HOW_TO_SET))?;
    let key = api_key(workdir, settings.key_variable())?;
    ChatModel::new(&settings, key, ledger(workdir), folder).map(Arc::new)
}

pub fn chat_settings(workdir: &Workdir) -> Result<Option<ChatSettings>> {
    Ok(Some(workdir.settings()?.section("chat")?).filter(|settings| *settings != ChatSettings::default()))
}

/// Only saves it: `try_chat_model` spends.
pub fn choose_chat_model(workdir: &Workdir, call: &Call, settings: Option<&ChatSettings>) -> Result<Models> {
    if let Some(settings) = settings {
        settings.api_key_env.as_deref().map_or(Ok(()), require_variable_name)?;
        ChatModel::new(settings, None, ledger(workdir), &workdir.environment.home)?;
    }
    // Limits are set by hand, and outlive a change of model.
    let ChatSettings { timeout_seconds, max_tokens, .. } = chat_settings(workdir).ok().flatten().unwrap_or_default();
    let settings = settings.map(|settings| ChatSettings { timeout_seconds, max_tokens, ..settings.clone() });
    choose(workdir, call, "chat", settings.as_ref())
}

pub fn try_chat_model(workdir: &Workdir, call: &Call) -> Result<ChatTrial> {
    let (model, started) = (chat_model(workdir)?, Instant::now());
    let reply = model.ask("test", &Prompt::new("", "Answer with the one word: ready"), &call.cancel)?;
    Ok(ChatTrial {
        model: model.name().to_owned(),
        answer: reply.text,
        milliseconds: started.elapsed().as_millis() as u64,
    })
}

/// The calls made from this machine, for any project.
pub fn usage(workdir: &Workdir, since: Timestamp) -> Result<Usage> {
    Ok(Usage { since, totals: ledger(workdir).totals(since)? })
}

pub(super) fn warning(settings: &ChatSettings) -> Option<String> {
    let receiver = match settings.endpoint() {
        Some(url) => Some(url).filter(|url| !is_local(url))?,
        None => settings.command.first()?,
    };
    Some(format!("What you have the chat model read (documents, chats, notes) is sent to {receiver}."))
}
