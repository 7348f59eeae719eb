//! `tacit import` and `tacit library`.

use std::{io, path::Path};

use tacit_engine::{
    library::{self, Change, Imported, ImportedFolder, Imports, Sections},
    tree,
};
use tacit_model::{Error, Result};
use tacit_text::counted;

use super::{
    Outcome, Shell, items,
    memory::Target,
    output::{self, bold, dim, safe},
};

#[derive(clap::Args)]
pub struct Import {
    /// A document, a folder of them, an https:// address, or resources/PATH
    #[arg(value_name = "FILE-OR-URL", required_unless_present = "pull_requests")]
    source: Option<String>,
    /// Fetch the descriptions and review threads of this repository's merged pull requests, through gh
    #[arg(long, conflicts_with_all = ["source", "title", "team", "shared", "model", "allow_secret"])]
    pull_requests: bool,
    /// By default, taken from the document
    #[arg(long)]
    title: Option<String>,
    /// Keep the snapshot in .tacit/library, for git to carry to the team
    #[arg(long)]
    team: bool,
    /// Keep it in Shared, for every project of the workspace
    #[arg(long, conflicts_with = "team")]
    shared: bool,
    /// Have the chat model read pictures, recordings and scanned pages
    #[arg(long)]
    model: bool,
    /// Keep what seems to be a secret, which is otherwise redacted
    #[arg(long)]
    allow_secret: bool,
}

impl Import {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let Self { source: Some(source), pull_requests: false, title, team, shared, model, allow_secret } = self else {
            return shell.show(&tacit_engine::pulls::import_pull_requests(&shell.engine, &shell.call)?, |fetched| {
                safe(tacit_editor::words::fetched(fetched))
            });
        };
        let request = tacit_engine::library::Import { source, title, team, shared, model, allow_secret, at: None };
        let imports = library::import(&shell.engine, &shell.call, request)?;
        shell.show(&imports, |imports| match imports {
            Imports::One(one) => imported(one),
            Imports::Folder(folder) => imported_folder(folder),
        })?;
        Ok(if matches!(imports, Imports::Folder(folder) if !folder.refused.is_empty()) {
            Outcome::Failure
        } else {
            Outcome::Success
        })
    }
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print an item section by section, with where each came from
    Show { id: String },
    /// List an item's revisions, with each one's original and snapshot
    History { id: String },
    /// Import an item again from where it came, as a new revision
    Refresh {
        id: String,
        /// Where it is now, if it has moved
        #[arg(value_name = "FILE-OR-URL")]
        source: Option<String>,
        /// Have the chat model read pictures, recordings and scanned pages
        #[arg(long)]
        model: bool,
    },
    /// Move an item's snapshot into .tacit/library, for the team
    Share(Target),
    /// Move an item's snapshot back out of the checkout
    Unshare(Target),
    /// Remove an item with its originals, its revisions and every trace in the cache
    Remove(Target),
}

impl Command {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        let share = |target: Target, team| {
            let item = library::share_library_item(
                engine,
                call,
                &target.id,
                team,
                shell.revision(target.revision.as_deref())?.as_ref(),
            )?;
            shell.show(&item, |item| match &item.path {
                Some(path) => {
                    format!("Marked for the team: {}\nCommit {} to share it.", items::heading(item), safe(path))
                }
                None => format!("Now private: {}", items::heading(item)),
            })
        };
        match self {
            Self::Show { id } => shell.show(&library::library_sections(engine, call, &id)?, sections),
            Self::History { id } => shell.show(&library::library_sections(engine, call, &id)?, history),
            Self::Refresh { id, source, model } => {
                shell.show(&library::refresh_library_item(engine, call, &id, source.as_deref(), model)?, imported)
            }
            Self::Share(target) => share(target, true),
            Self::Unshare(target) => share(target, false),
            Self::Remove(target) => {
                let revision = shell.revision(target.revision.as_deref())?;
                if revision.is_none() {
                    shell.confirm(&format!(
                        "Remove \"{}\" and its revisions for good?",
                        tree::read(engine, call, &target.id)?.item.title
                    ))?;
                }
                shell.show(&library::remove_library_item(engine, call, &target.id, revision.as_ref())?, |removed| {
                    let remains = removed.remains.iter().map(|place| format!("\nA copy may remain in {}", safe(place)));
                    format!("Removed {}{}", items::heading(&removed.item), remains.collect::<String>())
                })
            }
        }
    }
}

/// The child process in which the engine runs a document's parser.
#[derive(clap::Args)]
pub struct ParseDocument {
    name: String,
    charset: Option<String>,
}

impl ParseDocument {
    pub fn run(self) -> Result<Outcome> {
        let served =
            tacit_engine::library::serve_parser(&self.name, self.charset.as_deref(), io::stdin(), io::stdout());
        served.map(|()| Outcome::Success).map_err(|cause| Error::io("parse", Path::new(&self.name), &cause))
    }
}

fn imported(Imported { item, change, notices }: &Imported) -> String {
    notices.iter().for_each(|notice| output::note(format!("{}: {notice}", item.title)));
    let done = match change {
        Change::Created => "Imported",
        Change::Revised => "New revision of",
        Change::Unchanged => "Unchanged:",
    };
    let count = item.details.document().map_or(0, |document| document.sections);
    let place = item.path.as_ref().map_or("private".to_owned(), |path| format!("for the team in {path}"));
    format!("{done} {}\n    {}\n", items::heading(item), dim(format!("{}, {place}", counted(count, "section"))))
}

fn imported_folder(folder: &ImportedFolder) -> String {
    let changed: Vec<_> = folder.items.iter().filter(|one| one.change != Change::Unchanged).map(imported).collect();
    for refusal in &folder.refused {
        output::note(format!("Refused {}: {}. {}", refusal.path, refusal.error.message, refusal.error.hint));
    }
    let (unchanged, refused) = (folder.items.len() - changed.len(), folder.refused.len());
    let others = counted(folder.passed_over, "other file");
    format!(
        "{}{} imported, {unchanged} unchanged, {refused} refused; {others} passed over.",
        changed.concat(),
        changed.len()
    )
}

fn sections(shown: &Sections) -> String {
    let sections = shown.sections.iter().map(|section| {
        let location = section.location.as_deref().unwrap_or_default();
        format!("\n{}  {}\n{}\n", bold(format!("[{location}]")), dim(section.digest.short()), safe(&section.text))
    });
    format!("{}\n{}", items::heading(&shown.item), sections.collect::<String>())
}

fn history(shown: &Sections) -> String {
    let revisions = shown.revisions.iter().map(|kept| {
        let original = kept.original.iter().map(|original| format!("    original  {}\n", dim(original.display())));
        let (revision, at, snapshot) =
            (bold(&kept.revision), kept.at.strftime("%Y-%m-%d %H:%M UTC"), dim(kept.snapshot.display()));
        format!("{revision}  {at}\n{}    snapshot  {snapshot}\n", original.collect::<String>())
    });
    let none = if shown.revisions.is_empty() { "No revision of it was imported on this machine." } else { "" };
    format!("{}\n{}{none}", items::heading(&shown.item), revisions.collect::<String>())
}
