//! Chats: what was typed and answered in conversations with agents, kept privately in `sessions`.

mod checkouts;
mod cues;
mod excerpt;
mod files;
mod folder;
mod given;
mod import;
mod links;
pub mod outcome;
mod reader;
mod recall_log;
mod remove;
mod rewind;
mod save;
mod search;
mod substance;
mod suggest;
mod tail;
mod unsaid;
mod written;

use serde::Deserialize;
use tacit_knowledge::Catalog;
use tacit_model::{Id, Result};
use tacit_project::{SyncMode, Workdir, sync};

use files::Saved;

pub use tacit_extract::transcript::Role;

pub use excerpt::{Excerpt, commit_id, read_around, with_model_summary};
pub use files::Turn;
pub use folder::{Conversation, list_chats, read_chats};
pub use given::{Delivery, note_given};
pub use import::{
    ImportedChat, ImportedChats, chat_name, chats_to_import, import_all_chats, import_chat, import_chats,
    is_one_transcript, read_transcript,
};
pub use links::{ChatBasis, ChatLink, TurnsAround, chat_links, link_chats, turns_around};
pub use reader::{CHAT, REPLY, Sessions, chat_of, turn_of};
pub use recall_log::{day_file, forget_traces_since, recall_log_days, recall_log_folder};
pub use remove::delete_chat;
pub use save::{SaveChat, save_chat};
pub use search::{chat_hits, has_chats, matching_with_chats};
pub use substance::may_be_ignorance;
pub(crate) use suggest::SUGGESTER;
pub use suggest::suggest_notes;
pub use tacit_model::details::{Given, tokens_in};
pub use tail::prompts_in;
pub use written::{Written, hold_edits};

/// `[chats]` in the user's settings.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct Keeping {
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
pub fn chat_id(context: &str) -> Id {
    Id::derived(&format!("chat {}", context.split_once('/').map_or(context, |(chat, _)| chat)))
}

/// Whether hooks may save chats here.
pub fn saves_chats(workdir: &Workdir) -> bool {
    sync::sync_mode(workdir) != SyncMode::Off && chat_keeping(workdir).is_ok_and(|keeping| keeping.save)
}

/// Whether a person deleted the chat that `context` belongs to. Nothing more is kept of it.
pub fn is_deleted_chat(catalog: &Catalog, context: &str) -> bool {
    Saved { store: &catalog.own.private, id: &chat_id(context) }.tombstone().exists()
}

fn chat_keeping(workdir: &Workdir) -> Result<Keeping> {
    workdir.settings()?.section("chats")
}
