//! `tacit why`.

use console::style;
use tacit_editor::why::{caption, touched_markdown};
use tacit_engine::{
    pulls::link_of,
    why::{self, after_title},
};
use tacit_model::{Item, Result};
use tacit_text::{clip, one_line};

use super::{
    Outcome, Shell,
    output::{self, bold, dim, safe},
};

/// Enough for the reason. The whole text is one command away.
const TEXT_CHARS: usize = 600;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("question").required(true))]
pub struct Why {
    /// PATH, PATH#Symbol, PATH:LINE, PATH:FIRST-LAST, PATH:LINE:COLUMN, a symbol's name, or a plain question
    #[arg(group = "question")]
    target: Vec<String>,
    /// Tell the whole story: every commit and review comment, the oldest first
    #[arg(long, conflicts_with = "diff")]
    all: bool,
    /// List, as Markdown, the decisions touched by the changes since BASE (by default, the main branch)
    #[arg(long, value_name = "BASE", group = "question")]
    diff: Option<Option<String>>,
}

impl Why {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        if self.target.is_empty() {
            return shell.show(
                &why::why_changed(&shell.engine, &shell.call, self.diff.flatten().as_deref())?,
                |touched| {
                    touched.notice.iter().for_each(output::note);
                    if touched.items.is_empty() {
                        output::note(format!("The changes since {:.10} touch no recorded decision.", touched.base));
                    }
                    touched_markdown(touched)
                },
            );
        }
        let (ask, target) = (if self.all { why::whole_story } else { why::why }, self.target.join(" "));
        shell.show(&ask(&shell.engine, &shell.call, &target)?, |why| {
            why.notice.iter().for_each(output::note);
            if why.items.is_empty() {
                let known = if why.notice.is_some() { "was found" } else { "is known" };
                let advice = match why.about == target && target.contains(' ') {
                    true => "Name a file or a symbol in the question, or try `tacit search`.".to_owned(),
                    false => format!("To keep why it is there: tacit remember --anchor {} TEXT", why.about),
                };
                let about = if why.about.contains(' ') { format!("“{}”", why.about) } else { why.about.clone() };
                let end = if why.about.ends_with(['?', '？', '.', '!']) { "" } else { "." };
                return format!("Nothing {known} about {}{end}\n{}", safe(&about), dim(advice));
            }
            [dim(&why.about)].into_iter().chain(why.items.iter().map(block)).collect::<Vec<_>>().join("\n\n")
        })
    }
}

pub(super) fn block(item: &Item) -> String {
    let link = link_of(&item.kind, &item.sources);
    let handle = match (item.details.adr().is_some(), item.scope.is_some()) {
        _ if link.is_some() => link.map(str::to_owned),
        (true, _) => item.path.as_ref().map(ToString::to_string),
        (false, true) if item.details.commit().is_none() => Some(item.id.to_string()),
        (false, _) => item.details.commit().map(|commit| commit.links.join(", ")).filter(|links| !links.is_empty()),
    };
    let mut lines = vec![dim([caption(item)].into_iter().chain(handle).collect::<Vec<_>>().join(" · "))];
    if let Some(reason) = &item.stale {
        let command = if item.sources.iter().any(|source| source.digest.is_some()) { "read" } else { "anchor show" };
        lines.push(
            style(safe(format!("May be stale: {reason}. See `tacit {command} {}`.", item.id))).yellow().to_string(),
        );
    }
    lines.extend(clip(after_title(item), TEXT_CHARS).lines().filter(|line| !line.trim().is_empty()).map(safe));
    format!("{}\n    {}", bold(one_line(&item.title)), lines.join("\n    "))
}
