//! Which workspace each project belongs to, and under what name.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tacit_disk::Lock;
use tacit_model::{Error, Id, Result};

use crate::{Environment, Project};

const DEFAULT: &str = "default";
const MEMBERSHIP_FILE: &str = "project.json";
const PATIENCE: Duration = Duration::from_secs(2);

/// A project's place in a workspace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Membership {
    pub key: Id,
    pub workspace: String,
    /// Its name in addresses.
    pub alias: String,
    /// The checkout that other projects browse.
    pub path: PathBuf,
}

pub(crate) fn folder(environment: &Environment, workspace: &str) -> PathBuf {
    environment.home.join("workspaces").join(workspace)
}

pub(crate) fn exists(environment: &Environment, workspace: &str) -> bool {
    workspace == DEFAULT || (workspace.parse::<Id>().is_ok() && folder(environment, workspace).is_dir())
}

/// The workspace that new projects join.
pub(crate) fn current(environment: &Environment) -> String {
    let chosen = fs::read_to_string(environment.home.join("workspace")).unwrap_or_default();
    if exists(environment, chosen.trim()) { chosen.trim() } else { DEFAULT }.to_owned()
}

/// By alias.
pub(crate) fn members(environment: &Environment, workspace: &str) -> Vec<Membership> {
    let folders = fs::read_dir(environment.home.join("projects")).into_iter().flatten().flatten();
    let mut members: Vec<Membership> =
        folders.filter_map(|folder| read(&folder.path())).filter(|member| member.workspace == workspace).collect();
    members.sort_by(|a, b| a.alias.cmp(&b.alias));
    members
}

/// The project's membership, made on its first use. If the home cannot be written, it lasts for this process.
pub(crate) fn membership(environment: &Environment, project: &Project) -> Membership {
    let known = || read(&project.private);
    if let Some(member) = known().filter(|member| member.path.is_dir()) {
        return member;
    }
    let _joining = Lock::acquire(&environment.home.join("projects.lock"), PATIENCE);
    let path = project.main_root().to_owned();
    let member = match known() {
        Some(moved) => Membership { path, ..moved },
        None => {
            let workspace = current(environment);
            let name = tacit_text::slug(&path.file_name().unwrap_or_default().to_string_lossy());
            Membership { key: project.key.clone(), alias: free_alias(environment, &workspace, &name), workspace, path }
        }
    };
    let _ = save(project, &member);
    member
}

fn free_alias(environment: &Environment, workspace: &str, name: &str) -> String {
    let taken = members(environment, workspace);
    let mut aliases = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}")));
    aliases.find(|alias| taken.iter().all(|member| member.alias != *alias)).unwrap_or_default()
}

fn read(private: &Path) -> Option<Membership> {
    serde_json::from_slice(&fs::read(private.join(MEMBERSHIP_FILE)).ok()?).ok()
}

fn save(project: &Project, member: &Membership) -> Result<()> {
    let json = serde_json::to_vec_pretty(member).map_err(Error::internal)?;
    tacit_disk::write_atomic(&project.private.join(MEMBERSHIP_FILE), &json)
}
