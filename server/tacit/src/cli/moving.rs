//! `tacit migrate`, `tacit export` and `tacit restore`.

use std::path::PathBuf;

use tacit_editor::words;
use tacit_engine::{
    migrate::{self, SourceFormat},
    moving,
};
use tacit_model::{Problem, Result, Scope};
use tacit_text::counted;

use super::{Outcome, Shell, output};

#[derive(clap::Args)]
pub struct Migrate {
    /// A folder or one file. By default, this project's .fornix or .serena/memories
    path: Option<PathBuf>,
    /// fornix, okf or notes. By default, told from the files
    #[arg(long, value_name = "FORMAT")]
    from: Option<SourceFormat>,
    /// By default where they went before, else main for files that git would commit, and personal for the rest
    #[arg(long)]
    scope: Option<Scope>,
    /// Keep them from agents until a person trusts each
    #[arg(long)]
    draft: bool,
    /// Say what would be done, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Migrate {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Self { path, from, scope, draft, dry_run } = self;
        let migrated = migrate::migrate(
            &shell.engine,
            &shell.call,
            tacit_engine::migrate::Migrate { path, from, scope, draft, dry_run },
        )?;
        shell.show(&migrated, |done| {
            let (verb, added) = (if dry_run { "Would add" } else { "Added" }, counted(done.added, "note"));
            let source = format!("{} ({})", done.path.display(), done.from);
            let summary = format!(
                "{verb} {added} from {source} to {}; {} updated, {} unchanged.",
                words::destination(done),
                done.updated,
                done.unchanged
            );
            report(&summary, &done.problems)
        })
    }
}

#[derive(clap::Args)]
pub struct Export {
    /// A new or empty folder [default: tacit-export-DATE, or tacit-template]
    path: Option<PathBuf>,
    /// Only this project's settings and skills, for a new project
    #[arg(long)]
    template: bool,
    /// With the headings of the team's contexts, as drafts
    #[arg(long, requires = "template")]
    scaffolds: bool,
}

impl Export {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Self { path, template, scaffolds } = self;
        let dated = || jiff::Timestamp::now().strftime("tacit-export-%Y-%m-%d").to_string();
        let path = path.unwrap_or_else(|| if template { "tacit-template".into() } else { dated().into() });
        shell.show(
            &moving::export(&shell.engine, &shell.call, &tacit_engine::moving::Export { path, template, scaffolds })?,
            |done| {
                let next = match template {
                    true => "Apply it in a new project with `tacit restore`.",
                    false => "It holds your private notes and chats. `tacit restore` reads it back.",
                };
                let (files, size) = (counted(done.files, "file"), done.bytes.div_ceil(1024));
                report(&format!("Wrote {files} ({size} KiB) to {}.\n{next}", done.path.display()), &done.problems)
            },
        )
    }
}

#[derive(clap::Args)]
pub struct Restore {
    /// The folder that `tacit export` wrote
    path: PathBuf,
    /// The exported project that this checkout is, where git cannot tell
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Replace files that differ from the export's
    #[arg(long)]
    overwrite: bool,
    /// Say what would be done, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Restore {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Self { path, project, overwrite, dry_run } = self;
        shell.show(
            &moving::restore(
                &shell.engine,
                &shell.call,
                &tacit_engine::moving::Restore { path, project, overwrite, dry_run },
            )?,
            |done| {
                let verb = if dry_run { "Would restore" } else { "Restored" };
                let replacing = if dry_run { "Would replace" } else { "Replaced" };
                let replaced = done
                    .replaced
                    .iter()
                    .map(|file| format!("\n{replacing} {}", output::safe(file.display().to_string())));
                let counts = format!("{verb} {}; {} unchanged.", counted(done.restored, "file"), done.unchanged);
                report(&(counts + &replaced.collect::<String>()), &done.problems)
            },
        )
    }
}

fn report(summary: &str, problems: &[Problem]) -> String {
    let line = |problem: &Problem| {
        let number = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!(
            "{} {}\n",
            output::safe(format!("{}{number}: {}.", problem.path, problem.message)),
            output::dim(&problem.hint)
        )
    };
    problems.iter().map(line).chain([output::safe(summary)]).collect()
}
