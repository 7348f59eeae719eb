//! The `tacit memory` commands that only a person runs, `tacit proposal` and `tacit inbox`.

use console::style;
use tacit_editor::words;
use tacit_engine::{
    inbox,
    memory::{self, AddReview, Merge},
    proposals::{self, Decide},
};
use tacit_model::{Item, Result, ReviewAction, Revision, Scope};

use super::{Outcome, Shell, input, items, memory::Target, output};

#[derive(clap::Args)]
pub struct Reasoned {
    #[command(flatten)]
    target: Target,
    /// What you checked, or what is wrong. It goes into the note's file with your name
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say that you checked this text
    Review(Reasoned),
    /// Say that it is wrong: agents do not see it until that is undone
    Dispute(Reasoned),
    /// Put a reviewed note of the same project in its place
    Replace {
        #[command(flatten)]
        review: Reasoned,
        /// The successor's id or address
        #[arg(long, value_name = "ID")]
        with: String,
    },
    /// Take back the latest review, dispute or replacement
    Undo(Reasoned),
    /// Make a draft visible to agents
    Trust(Target),
    /// Always put it in the brief
    Pin(Target),
    /// Put it in the brief only when it is relevant
    Unpin(Target),
    /// Show each version with its diff
    History {
        /// Its id or address
        id: String,
    },
    /// Bring back one that was hidden, deprecated or lost, or an earlier text
    Restore {
        #[command(flatten)]
        target: Target,
        /// The revision in its history whose text you want back
        #[arg(long, value_name = "R")]
        version: Option<String>,
    },
    /// Merge near-duplicates into the newest, or the given notes into a summary
    Merge {
        #[arg(requires = "summary")]
        ids: Vec<String>,
        /// The text that takes their place, or - for standard input
        #[arg(long, value_name = "TEXT", requires = "ids")]
        summary: Option<String>,
        /// Where to look, by default main; or where the summary goes, by default the notes' most private scope
        #[arg(long)]
        scope: Option<Scope>,
        /// How alike they must be, from 0.5 to 1
        #[arg(long, default_value_t = Merge::default().threshold, conflicts_with = "summary")]
        threshold: f32,
        /// Only show what would be merged
        #[arg(long, conflicts_with = "summary")]
        dry_run: bool,
    },
}

impl Command {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        let revision = |target: &Target| shell.revision(target.revision.as_deref());
        let review = |Reasoned { target, reason }, action, successor| {
            memory::review_memory(
                engine,
                call,
                AddReview { revision: revision(&target)?, id: target.id, action, reason, successor },
            )
        };
        let (done, item) = match self {
            Self::Review(reasoned) => ("Reviewed", review(reasoned, ReviewAction::Approve, None)?),
            Self::Dispute(reasoned) => ("Disputed", review(reasoned, ReviewAction::Dispute, None)?),
            Self::Replace { review: reasoned, with } => {
                ("Replaced", review(reasoned, ReviewAction::Replace, Some(with))?)
            }
            Self::Undo(reasoned) => ("Undid the latest review of", review(reasoned, ReviewAction::Undo, None)?),
            Self::Trust(target) => {
                ("Trusted", memory::trust_memory(engine, call, &target.id, revision(&target)?.as_ref())?)
            }
            Self::Pin(target) => {
                ("Pinned", memory::pin_memory(engine, call, &target.id, revision(&target)?.as_ref(), true)?)
            }
            Self::Unpin(target) => {
                ("Unpinned", memory::pin_memory(engine, call, &target.id, revision(&target)?.as_ref(), false)?)
            }
            Self::Restore { target, version } => {
                // A lost record has no revision to give, and restoring overwrites no text unless a version is named.
                let expected =
                    if version.is_some() { revision(&target)? } else { target.revision.as_deref().map(Revision::from) };
                (
                    "Restored",
                    memory::restore_memory(
                        engine,
                        call,
                        &target.id,
                        expected.as_ref(),
                        version.as_deref().map(Revision::from).as_ref(),
                    )?,
                )
            }
            Self::History { id } => return history(shell, &id),
            Self::Merge { ids, summary, scope, threshold, dry_run } => {
                let summary = summary.map(input::text).transpose()?.unwrap_or_default();
                return merge(shell, Merge { scope, ids, summary, threshold, dry_run });
            }
        };
        shell.show(&item, |item| format!("{done} {}", items::heading(item)))
    }
}

pub fn history(shell: &Shell, id: &str) -> Result<Outcome> {
    shell.show(&memory::record_history(&shell.engine, &shell.call, id)?, |history| {
        let versions = history.versions.iter().map(|version| {
            let (by, at) = (version.by.name().unwrap_or("unknown"), version.at.strftime("%Y-%m-%d %H:%M UTC"));
            let lines = version.diff.lines().map(|line| match line.chars().next() {
                Some('+') => format!("{}\n", style(output::safe(line)).green()),
                Some('-') => format!("{}\n", style(output::safe(line)).red()),
                _ => format!("{}\n", output::dim(line)),
            });
            format!(
                "\n{} {}\n{}",
                output::bold(&version.revision),
                output::safe(format!("{}, {by}, {at}", version.action)),
                lines.collect::<String>()
            )
        });
        let notice = history.notice.as_ref().map(|notice| format!("{}\n", output::safe(notice))).unwrap_or_default();
        format!("{}\n{notice}{}", items::heading(&history.item), versions.collect::<String>())
    })
}

fn merge(shell: &Shell, request: Merge) -> Result<Outcome> {
    let verb = if request.dry_run { "would take the place of" } else { "takes the place of" };
    shell.show(&memory::merge_memories(&shell.engine, &shell.call, request)?, |merged| {
        let groups = merged.groups.iter().map(|group| {
            let retired = group.retired.iter().map(|item| format!("    {}\n", items::heading(item)));
            format!("{} {verb}\n{}", items::heading(&group.kept), retired.collect::<String>())
        });
        match &merged.proposal {
            Some(proposal) => format!("It waits for a person as {}", items::heading(proposal)),
            None if merged.groups.is_empty() => "No near-duplicates.".to_owned(),
            None => groups.collect(),
        }
    })
}

#[derive(clap::Args)]
pub struct Chosen {
    /// Its id or address
    id: String,
    /// The revision that you read; optional on a terminal
    #[arg(long, value_name = "R")]
    revision: Option<String>,
    /// Only these, by their numbers, as in 0,2
    #[arg(long, value_delimiter = ',', value_name = "N")]
    operations: Option<Vec<usize>>,
}

#[derive(clap::Subcommand)]
pub enum Proposal {
    /// Make the proposed changes: all that you chose, or none
    Apply(Chosen),
    /// Turn them down
    Dismiss(Chosen),
    /// Put the notes back as they were before
    Revert(Chosen),
}

impl Proposal {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        let request = |Chosen { id, revision, operations }| {
            shell.revision(revision.as_deref()).map(|revision| Decide { id, revision, operations })
        };
        let item: Item = match self {
            Self::Apply(chosen) => proposals::apply_proposal(engine, call, request(chosen)?)?,
            Self::Dismiss(chosen) => proposals::dismiss_proposal(engine, call, request(chosen)?)?,
            Self::Revert(chosen) => proposals::revert_proposal(engine, call, request(chosen)?)?,
        };
        shell.show(&item, |item| items::rows(std::slice::from_ref(item)))
    }
}

#[derive(clap::Args)]
pub struct Inbox;

impl Inbox {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        shell.show(&inbox::inbox(&shell.engine, &shell.call)?, |inbox| {
            let groups = inbox.items.chunk_by(|a, b| a.awaits == b.awaits).map(|group| {
                let rows: String =
                    group.iter().map(|waiting| format!("  {}\n", items::heading(&waiting.item))).collect();
                format!(
                    "{} {}\n{rows}",
                    output::bold(words::inbox_heading(group[0].awaits)),
                    output::dim(format!("({})", next_step(group[0].awaits)))
                )
            });
            let problems = inbox
                .problems
                .iter()
                .map(|problem| format!("  {}\n", output::safe(format!("{}: {}", problem.path, problem.message))));
            let problems = (!inbox.problems.is_empty())
                .then(|| format!("{}\n{}", output::bold("Files to mend"), problems.collect::<String>()));
            Some(groups.chain(problems).collect::<Vec<_>>().join("\n"))
                .filter(|text| !text.is_empty())
                .unwrap_or("Nothing awaits you.".to_owned())
        })
    }
}

fn next_step(awaits: tacit_engine::inbox::Awaits) -> &'static str {
    use tacit_engine::inbox::Awaits::*;
    match awaits {
        Lost | Hidden => "tacit note restore, or forget",
        Proposal => "tacit read, then tacit proposal apply or dismiss",
        Draft => "tacit note trust, context approve or learning validate",
        Dispute => "tacit edit and undo, or forget",
        Stale => "tacit check for its code, tacit note review for its source",
        Review => "tacit note review",
    }
}
