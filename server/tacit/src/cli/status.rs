//! `tacit index` and `tacit status`.

use tacit_editor::meaning::Meaning;
use tacit_engine::{
    indexing,
    meaning::Mode,
    status::{self, Overview},
};
use tacit_model::Result;
use tacit_text::counted;

use super::{Outcome, Shell, code, output};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Index {
    #[command(subcommand)]
    command: Option<code::IndexCommand>,
    /// Stop before embedding: words and symbols only
    #[arg(long)]
    lexical: bool,
    /// Do all but the vectors of code and documents, which take longest
    #[arg(long, conflicts_with = "lexical")]
    knowledge: bool,
    /// Throw the indexes away first
    #[arg(long)]
    rebuild: bool,
}

impl Index {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        if let Some(command) = self.command {
            return command.run(shell);
        }
        let indexed = indexing::index(
            &shell.engine,
            &shell.call,
            tacit_engine::indexing::Index { lexical: self.lexical, knowledge: self.knowledge, rebuild: self.rebuild },
        )?;
        shell.show(&indexed, |indexed| {
            indexed.notice.iter().for_each(output::note);
            let (files, symbols) = (counted(indexed.files, "file"), counted(indexed.symbols, "symbol"));
            format!("Indexed {files}, {symbols} and {}.", counted(indexed.records, "note"))
        })
    }
}

#[derive(clap::Args)]
pub struct Status;

impl Status {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        shell.show(&status::status(&shell.engine, &shell.call)?, |status| {
            let row = |(label, value): (&str, String)| {
                format!("{} {}\n", output::bold(format!("{label:<12}")), output::safe(value))
            };
            rows(status).into_iter().map(row).collect()
        })
    }
}

fn rows(status: &Overview) -> Vec<(&'static str, String)> {
    let branch = status.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
    let project = status.root.as_ref().map(|root| format!("{}{branch}", root.display()));
    let mut rows = vec![
        ("Project", project.unwrap_or_else(|| "none: notes are kept for work outside any project".to_owned())),
        ("Address", status.address.to_string()),
    ];
    rows.extend(status.profile.clone().map(|profile| ("Profile", profile)));
    let uncommitted = status.uncommitted.filter(|count| *count > 0).map(|count| format!(", {count} not committed"));
    rows.push(("Sync", format!("{}: {}", status.sync, status.sync.meaning())));
    rows.push(("Notes", format!("{}{}", status.records, uncommitted.unwrap_or_default())));
    rows.extend(status.git_failure.as_deref().map(|failure| ("Git", tacit_text::one_line(failure))));
    if status.lost > 0 {
        rows.push(("Vanished", format!("{} before a commit: see `tacit inbox`", status.lost)));
    }
    if status.problems > 0 {
        rows.push(("Problems", format!("{}: run `tacit check`", status.problems)));
    }
    rows.extend(status.code.iter().flat_map(|coverage| code::status_rows(coverage, status.mode)));
    let search = match (status.mode, status.unembedded) {
        (Mode::Lexical, _) => "by words only: `tacit index` fetches the model".to_owned(),
        (Mode::Hybrid, 0) => format!("by words and meaning ({})", status.embedding),
        (Mode::Hybrid, waiting) => {
            format!("by words and meaning; {waiting} of {} passages await `tacit index`", status.passages)
        }
    };
    rows.push(("Search", search));
    rows.extend(status.last_recall.as_ref().map(|last| {
        let at = last.at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string();
        let fallback = last.fallback.as_ref().map(|cause| format!(" ({cause})")).unwrap_or_default();
        ("Last recall", format!("{} at {at}{fallback}", counted(last.items, "item")))
    }));
    rows.push(("Private data", status.home.display().to_string()));
    rows.extend(status.notice.clone().map(|notice| ("Earlier data", notice)));
    rows
}
