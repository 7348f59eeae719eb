//! `tacit session`: imports, commits and deletes chats.

use std::path::PathBuf;

use tacit_engine::sessions::{self, ImportedChats};
use tacit_model::{Result, Revision};

use super::{Outcome, Shell, items, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Keep past chats with agents, privately
    Import {
        /// Transcripts, or folders that hold them
        #[arg(required_unless_present = "all", value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Find this project's chats with Claude Code, Codex, Gemini CLI, Copilot CLI, Cursor and OpenCode
        #[arg(long, conflicts_with = "files")]
        all: bool,
    },
    /// Have the chat model summarise a chat and propose changes to notes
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
            Self::Import { all: true, .. } => {
                shell.show(&sessions::import_all_chats(&shell.engine, &shell.call)?, report)
            }
            Self::Import { files, .. } => match &files[..] {
                [file] if sessions::is_one_transcript(&shell.engine.folder.join(file)) => {
                    shell.show(&sessions::import_chat(&shell.engine, &shell.call, file)?, |imported| {
                        imported.notice.iter().for_each(output::note);
                        format!("Imported {}", items::heading(&imported.chat))
                    })
                }
                files => shell.show(&sessions::import_chats(&shell.engine, &shell.call, files)?, report),
            },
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

pub(super) fn report(done: &ImportedChats) -> String {
    for problem in &done.problems {
        let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
        output::note(format!("{}{line}: {}. {}", problem.path, problem.message, problem.hint));
    }
    done.notice.iter().for_each(output::note);
    done.to_string()
}
