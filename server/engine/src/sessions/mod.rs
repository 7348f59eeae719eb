//! Chats: what was typed and answered in conversations with agents, kept privately in `sessions`.

mod cues;
mod files;
mod folder;
mod given;
mod reader;
mod remove;
mod rewind;
mod save;
mod search;
mod substance;
mod tail;
mod unsaid;

pub use files::Turn;
pub use folder::Conversation;
pub(crate) use folder::SessionsFolder;
pub use given::{Gift, Given};
pub(crate) use reader::{CHAT, REPLY, Sessions, chat_of, exchange_of};
pub use save::{ImportedChat, SaveChat};
pub(crate) use save::{chat_name, read_transcript};
use serde::Deserialize;
pub(crate) use substance::may_be_ignorance;
pub use tacit_extract::transcript::Role;
use tacit_model::{Id, Result};
pub(crate) use tail::prompts_in;

use crate::Engine;

/// `[chats]` in the user's settings.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub(crate) struct Keeping {
    /// Whether hooks save chats.
    save: bool,
    /// Counted from a chat's last turn. 0 keeps them for good, as imported chats are.
    keep_days: u32,
}

impl Default for Keeping {
    fn default() -> Self {
        Self { save: true, keep_days: 0 }
    }
}

/// A chat's id in Tacit, from its host's. A subagent's context, `<chat>/<subagent>`, belongs to its chat.
pub(crate) fn chat_id(context: &str) -> Id {
    Id::derived(&format!("chat {}", context.split_once('/').map_or(context, |(chat, _)| chat)))
}

impl Engine {
    /// Whether hooks may save chats here.
    pub(crate) fn saves_chats(&self) -> bool {
        self.sync_mode() != crate::SyncMode::Off && self.chat_keeping().is_ok_and(|keeping| keeping.save)
    }

    /// Whether a person deleted the chat that `context` belongs to. Nothing more is kept of it.
    pub(crate) fn is_deleted_chat(&self, context: &str) -> bool {
        files::Saved { store: &self.own.private, id: &chat_id(context) }.tombstone().exists()
    }

    fn chat_keeping(&self) -> Result<Keeping> {
        self.settings()?.section("chats")
    }
}
