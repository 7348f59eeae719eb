//! `tacit anchor`.

use console::style;
use tacit_editor::words;
use tacit_engine::{
    anchors::{self, AnchorDetail},
    memory::{self, Reanchor},
};
use tacit_model::{AnchorState, Item, Result};

use super::{
    Outcome, Shell, items,
    memory::Target,
    output::{bold, dim, safe},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show where a note's code is now, and what changed in it
    Show {
        /// Its id or address
        id: String,
    },
    /// Say that a note still holds for its code as it is now
    Confirm(Target),
    /// Tie a note to other code
    Move {
        #[command(flatten)]
        target: Target,
        /// PATH, PATH#Symbol, PATH:FIRST-LAST, or PATH#Symbol:LINE for one overload
        to: String,
        /// The anchor to replace; by default the only one, or the only one that is gone
        #[arg(long, value_name = "ANCHOR")]
        from: Option<String>,
    },
    /// Tie a note to more code
    Add {
        #[command(flatten)]
        target: Target,
        /// PATH, PATH#Symbol, PATH:FIRST-LAST, or PATH#Symbol:LINE for one overload
        to: String,
    },
    /// Take an anchor off a note
    Remove {
        #[command(flatten)]
        target: Target,
        anchor: String,
    },
}

#[derive(serde::Serialize)]
struct Shown {
    anchors: Vec<AnchorDetail>,
}

impl Command {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        let reanchor = |target: Target, from, to, add| {
            // Adding an anchor overwrites nothing, so it needs no revision.
            let revision = if add {
                target.revision.as_deref().map(Into::into)
            } else {
                shell.revision(target.revision.as_deref())?
            };
            memory::reanchor(engine, call, Reanchor { id: target.id, revision, from, to, add })
        };
        let item = match self {
            Self::Show { id } => {
                return shell.show(&Shown { anchors: anchors::anchor_details(engine, call, &id)? }, details);
            }
            Self::Confirm(target) => {
                memory::confirm_anchors(engine, call, &target.id, shell.revision(target.revision.as_deref())?.as_ref())?
            }
            Self::Move { target, to, from } => reanchor(target, from, Some(to), false)?,
            Self::Add { target, to } => reanchor(target, None, Some(to), true)?,
            Self::Remove { target, anchor } => reanchor(target, Some(anchor), None, false)?,
        };
        shell.show(&item, |item: &Item| {
            let anchors: String = item.anchors.iter().map(|anchor| format!("\n    {}", dim(anchor))).collect();
            format!("Saved {}{anchors}", items::heading(item))
        })
    }
}

fn details(Shown { anchors }: &Shown) -> String {
    let detail = |detail: &AnchorDetail| {
        let note = match (&detail.diff, detail.now.state) {
            (None, AnchorState::Changed) => format!("{}\n", dim("No commit in this clone has the code as it was.")),
            (diff, _) => diff.iter().flat_map(|diff| diff.lines()).map(diff_line).collect(),
        };
        format!("{}: {}\n{note}", bold(&detail.anchor), safe(words::anchor_verdict(detail)))
    };
    if anchors.is_empty() { "It has no anchor.".to_owned() } else { anchors.iter().map(detail).collect() }
}

fn diff_line(line: &str) -> String {
    let shown = match line.chars().next() {
        Some('+') => style(safe(line)).green(),
        Some('-') => style(safe(line)).red(),
        _ => style(safe(line)),
    };
    format!("{shown}\n")
}
