//! `tacit session`: imports, commits and deletes chats.

use std::path::PathBuf;

use tacit_engine::sessions;
use tacit_model::{Result, Revision};

use super::{Outcome, Shell, items, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Keep a chat from a transcript of Claude Code, Codex or Gemini CLI, privately
    Import { file: PathBuf },
    /// Have the chat model summarise a chat and propose changes to memories
    Commit(super::distill::Commit),
    /// Remove a chat and its recall records for good
    Delete {
        /// Its id or address
        chat: String,
        /// Refuse if the chat has changed since this revision
        #[arg(long)]
        revision: Option<String>,
    },
}

impl Command {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        match self {
            Self::Import { file } => {
                shell.show(&sessions::import_chat(&shell.engine, &shell.call, &file)?, |imported| {
                    imported.notice.iter().for_each(output::note);
                    format!("Imported {}", items::heading(&imported.chat))
                })
            }
            Self::Commit(commit) => commit.run(shell),
            Self::Delete { chat, revision } => {
                shell.confirm(&format!("Delete the chat {chat} for good?"))?;
                let deleted = sessions::delete_chat(
                    &shell.engine,
                    &shell.call,
                    &chat,
                    revision.as_deref().map(Revision::from).as_ref(),
                )?;
                shell.show(&deleted, |deleted| {
                    deleted.remains.iter().for_each(|place| output::note(format!("Still there: {place}")));
                    format!("Deleted {}", items::heading(&deleted.item))
                })
            }
        }
    }
}
