//! `tacit summarize`, `tacit extract` and `tacit session commit`: the commands that ask the chat model.

use tacit_editor::words;
use tacit_engine::distill::{self, Committed};
use tacit_model::Result;
use tacit_text::counted;

use super::{
    Outcome, Shell, items,
    output::{self, bold, dim, safe},
};

#[derive(clap::Args)]
pub struct Summarize {
    /// An item or a folder
    address: String,
}

impl Summarize {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        shell.show(&distill::summarize(&shell.engine, &shell.call, &self.address)?, |summary| {
            format!(
                "{}\n\n{}\n\n{}",
                bold(&summary.sentence),
                safe(&summary.overview),
                dim(words::summary_credit(summary))
            )
        })
    }
}

#[derive(clap::Args)]
pub struct Extract {
    /// A library item, or resources/PATH
    address: String,
}

impl Extract {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        shell.show(&distill::find_memories(&shell.engine, &shell.call, &self.address)?, |drafts| {
            words::left_out_of(drafts).iter().for_each(output::note);
            let next = if drafts.items.is_empty() { "" } else { " Read each, then run `tacit note trust ID`." };
            format!("{}Found {}.{next}", items::rows(&drafts.items), counted(drafts.items.len(), "draft"))
        })
    }
}

#[derive(clap::Args)]
pub struct Commit {
    /// Its id or address
    #[arg(required_unless_present = "queued")]
    chat: Option<String>,
    /// Commit the chats that were queued as they ended
    #[arg(long, conflicts_with = "chat")]
    queued: bool,
}

impl Commit {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        match self.chat {
            Some(chat) => shell.show(&distill::commit_chat(engine, call, &chat)?, committed),
            None => {
                let all = distill::commit_queued_chats(engine, call)?;
                let text = all.iter().map(committed).chain([format!("Committed {}.", counted(all.len(), "chat"))]);
                shell.show(&serde_json::json!({"items": all}), |_| text.collect::<Vec<_>>().join("\n\n"))
            }
        }
    }
}

fn committed(Committed { item, text, created, dropped }: &Committed) -> String {
    if !created {
        output::note("Nothing was said since this commit.");
    }
    if *dropped > 0 {
        output::note(format!("Dropped {} that lacked evidence or were known.", counted(*dropped, "suggestion")));
    }
    let is_waiting = item.details.operations().is_some_and(|operations| operations.waiting > 0);
    let next = format!("\n\nRun `tacit proposal apply {}`, perhaps with --operations 0,2, or dismiss it.", item.id);
    format!("{}\n\n{}{}", items::heading(item), safe(text), if is_waiting { dim(next) } else { String::new() })
}
