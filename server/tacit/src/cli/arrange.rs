//! `tacit workspace`, `tacit project`, `tacit profile` and `tacit scope`.

use std::path::PathBuf;

use serde_json::json;
use tacit_engine::{
    arrange::{self, ProjectInfo, WorkspaceInfo},
    scopes::{self, Isolate},
};
use tacit_model::{Result, Scope};
use tacit_text::counted;

use super::{
    Outcome, Shell, items,
    output::{bold, dim, safe},
};

#[derive(clap::Subcommand)]
pub enum Workspace {
    /// Show every workspace with its projects
    List,
    /// Make an empty one
    Create { name: String },
    /// Choose the one that new projects join and that chats outside a project use
    Switch { name: String },
}

impl Workspace {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        match self {
            Self::List => list(shell),
            Self::Create { name } => shell.show(&arrange::create_workspace(engine, call, &name)?, |made| {
                format!("Made {0}. `tacit workspace switch {0}` sends new projects there.", safe(&made.name))
            }),
            Self::Switch { name } => shell.show(&arrange::switch_workspace(engine, call, &name)?, |current| {
                format!("New projects join {}. `tacit project add` moves one that is in another.", safe(&current.name))
            }),
        }
    }
}

fn list(shell: &Shell) -> Result<Outcome> {
    let workspaces = arrange::workspaces(&shell.engine, &shell.call)?;
    let described = |workspace: &WorkspaceInfo| {
        let projects: String =
            workspace.projects.iter().map(|project| format!("  {}\n", project_line(project))).collect();
        format!("{}{}\n{projects}", bold(&workspace.name), if workspace.current { " (current)" } else { "" })
    };
    shell.show(&json!({ "workspaces": workspaces }), |_| workspaces.iter().map(described).collect())
}

fn project_line(project: &ProjectInfo) -> String {
    format!("{}  {}", safe(&project.name), dim(project.path.display()))
}

#[derive(clap::Subcommand)]
pub enum Project {
    /// Show every workspace with its projects
    List,
    /// Register a checkout, or move or rename a project
    Add {
        #[arg(default_value = ".")]
        checkout: PathBuf,
        /// By default, the current one
        #[arg(long)]
        workspace: Option<String>,
        /// Its name in addresses
        #[arg(long)]
        name: Option<String>,
    },
    /// Take a project off the list. Nothing is deleted
    Remove {
        /// Its name or address
        project: String,
    },
    /// Make this clone part of an existing project, to share its private notes and chats
    Link {
        /// Its name or address
        project: String,
    },
}

impl Project {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let (engine, call) = (&shell.engine, &shell.call);
        let (done, project) = match self {
            Self::List => return list(shell),
            Self::Add { checkout, workspace, name } => {
                ("Added to", arrange::add_project(engine, call, &checkout, workspace.as_deref(), name.as_deref())?)
            }
            Self::Remove { project } => ("Removed from", arrange::remove_project(engine, call, &project)?),
            Self::Link { project } => ("Linked, in", arrange::link_project(engine, call, &project)?),
        };
        shell
            .show(&project, |project| format!("{done} {}: {}", safe(&project.address.workspace), project_line(project)))
    }
}

#[derive(clap::Subcommand)]
pub enum Profile {
    /// Show the profiles in your settings
    List,
    /// Choose the one that applies unless --profile names another; no name for none
    Use { name: Option<String> },
}

impl Profile {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        let profiles = match self {
            Self::List => arrange::profiles(&shell.engine)?,
            Self::Use { name } => arrange::use_profile(&shell.engine, &shell.call, name.as_deref())?,
        };
        shell.show(&profiles, |profiles| {
            let line = |name: &String| {
                format!("{}{}\n", safe(name), if profiles.active.as_ref() == Some(name) { " (in use)" } else { "" })
            };
            if profiles.profiles.is_empty() {
                "Your config.toml has no [profiles.NAME] table.".to_owned()
            } else {
                profiles.profiles.iter().map(line).collect()
            }
        })
    }
}

#[derive(clap::Subcommand)]
pub enum Scopes {
    /// Show each scope with its notes and tags
    List,
    /// Open a private scope, which is read only when it is named
    Create {
        name: Scope,
        /// Copy notes from this scope
        #[arg(long, value_name = "SCOPE")]
        seed_from: Option<Scope>,
        /// Those that match this best; by default the newest
        #[arg(long, requires = "seed_from")]
        query: Option<String>,
        /// At most this many [default: 10]
        #[arg(long, value_name = "N", requires = "seed_from")]
        limit: Option<usize>,
        /// Only those with this tag
        #[arg(long = "tag", value_name = "TAG", requires = "seed_from")]
        tags: Vec<String>,
    },
}

impl Scopes {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        match self {
            Self::List => {
                let scopes = scopes::scopes(&shell.engine, &shell.call)?;
                let lines = scopes.iter().map(|count| {
                    let tags: Vec<String> = count.tags.iter().map(|(tag, times)| format!("{tag} ({times})")).collect();
                    format!(
                        "{} {}  {}\n",
                        bold(format!("{:<12}", count.scope)),
                        counted(count.memories, "note"),
                        dim(tags.join(", "))
                    )
                });
                shell.show(&json!({ "scopes": scopes }), |_| lines.collect())
            }
            Self::Create { name, seed_from, query, limit, tags } => {
                let request = Isolate { scope: name, seed_from, query: query.unwrap_or_default(), limit, tags };
                shell.show(&scopes::isolate(&shell.engine, &shell.call, request)?, |opened| {
                    format!(
                        "Opened {0}, which is private and never recalled. Use it with --scope {0}.\n{1}",
                        opened.scope,
                        items::rows(&opened.items)
                    )
                })
            }
        }
    }
}
