//! `tacit brief`.

use serde::Serialize;
use tacit_engine::brief::{self, BriefFile, GitHook};
use tacit_model::Result;
use tacit_text::counted;

use super::{Outcome, Shell, output};

#[derive(clap::Args)]
pub struct Brief {
    /// What the work is about. Without it, the newest notes of each kind
    topic: Vec<String>,
    /// A file or folder that the work is about
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<String>,
    /// At most this many characters [default: 8000]
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
    /// With the contexts that are attached to this chat
    #[arg(long, value_name = "ID")]
    chat: Option<String>,
    /// With this automation's contexts [default: $TACIT_AUTOMATION]
    #[arg(long, value_name = "NAME")]
    automation: Option<String>,
    /// Keep it in .tacit-context.md, which git ignores, for agents that only read files
    #[arg(long)]
    write: bool,
    /// Write that file again, for the topic and files that it had
    #[arg(long, conflicts_with_all = ["topic", "files", "max_chars", "chat", "automation", "write"])]
    refresh: bool,
    /// Write that file, and refresh it after every git checkout
    #[arg(long)]
    install_hook: bool,
    /// Take that out of git's hook again
    #[arg(long, conflicts_with_all = ["topic", "files", "max_chars", "chat", "automation", "install_hook", "write", "refresh"])]
    remove_hook: bool,
}

#[derive(Serialize)]
struct Kept {
    #[serde(flatten)]
    written: BriefFile,
    #[serde(flatten)]
    hook: Option<GitHook>,
}

impl Brief {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        if self.remove_hook {
            return shell.show(&brief::remove_brief_hook(engine, call)?, |removed| match removed.changed {
                true => "A checkout no longer refreshes the brief.".to_owned(),
                false => "No hook refreshes the brief.".to_owned(),
            });
        }
        let Self { topic, files, max_chars, chat, automation, write, refresh, install_hook, .. } = self;
        let request =
            tacit_engine::brief::Brief { topic: topic.join(" "), files, max_chars, chat, automation, held: Vec::new() };
        if !(write || refresh || install_hook) {
            return shell.show(&brief::brief(engine, call, &request)?, |briefed| {
                briefed.notices.iter().for_each(output::note);
                match (briefed.text.is_empty(), briefed.more.is_empty()) {
                    (true, true) => output::note("Nothing to brief on: no approved context, and no note that fits."),
                    (true, false) => output::note("Nothing fits in so few characters."),
                    (false, _) => {}
                }
                briefed.text.clone()
            });
        }
        let is_as_before = !write && request == tacit_engine::brief::Brief::default();
        let written = if is_as_before {
            brief::refresh_brief(engine, call)?
        } else {
            brief::write_brief(engine, call, &request)?
        };
        let hook = install_hook.then(|| brief::install_brief_hook(engine, call)).transpose()?;
        shell.show(&Kept { written, hook }, |Kept { written, hook }| {
            written.brief.notices.iter().for_each(output::note);
            let items = counted(written.brief.items.len(), "item");
            let lines = [
                Some(format!("Wrote {} with {items}.", written.file.display())),
                hook.as_ref().map(|hook| format!("{} refreshes it after a checkout.", hook.hook.display())),
                (!refresh).then(|| written.advice.to_owned()),
            ];
            output::safe(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
        })
    }
}
