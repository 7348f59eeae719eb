//! Which workspace each project belongs to, and under what name.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tacit_disk::Lock;
use tacit_model::{Error, Id, OrLog, Result};

use crate::{Environment, Project, project};

const DEFAULT: &str = "default";

/// The workspace of a project that was removed from its own.
pub const NONE: &str = "";

pub const MEMBERSHIP_FILE: &str = "project.json";

const CURRENT_FILE: &str = "workspace";

const PATIENCE: Duration = Duration::from_secs(2);

/// A project's place in a workspace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Membership {
    pub key: Id,
    pub workspace: String,
    /// Its name in addresses.
    pub alias: String,
    /// The checkout that other projects browse.
    pub path: PathBuf,
}

pub fn folder(environment: &Environment, workspace: &str) -> PathBuf {
    environment.home.join("workspaces").join(workspace)
}

pub fn exists(environment: &Environment, workspace: &str) -> bool {
    workspace == DEFAULT || (workspace.parse::<Id>().is_ok() && folder(environment, workspace).is_dir())
}

pub fn names(environment: &Environment) -> BTreeSet<String> {
    let folders = fs::read_dir(environment.home.join("workspaces")).into_iter().flatten().flatten();
    let names = folders.filter_map(|folder| folder.file_name().into_string().ok()).chain([DEFAULT.to_owned()]);
    names.filter(|name| exists(environment, name)).collect()
}

/// The workspace that new projects join.
pub fn current(environment: &Environment) -> String {
    let chosen = fs::read_to_string(environment.home.join(CURRENT_FILE)).unwrap_or_default();
    if exists(environment, chosen.trim()) { chosen.trim() } else { DEFAULT }.to_owned()
}

pub fn set_current(environment: &Environment, workspace: &str) -> Result<()> {
    tacit_disk::write_atomic(&environment.home.join(CURRENT_FILE), format!("{workspace}\n").as_bytes())
}

/// By alias.
pub fn all_members(environment: &Environment) -> Vec<Membership> {
    let folders = fs::read_dir(environment.home.join("projects")).into_iter().flatten().flatten();
    let mut members: Vec<Membership> = folders.filter_map(|folder| read(&folder.path())).collect();
    members.sort_by(|a, b| a.alias.cmp(&b.alias));
    members
}

pub fn members(environment: &Environment, workspace: &str) -> Vec<Membership> {
    all_members(environment).into_iter().filter(|member| member.workspace == workspace).collect()
}

pub fn recorded(project: &Project) -> Option<Membership> {
    read(&project.private)
}

/// The project's membership, made on its first use. If the home cannot be written, it lasts for this process.
pub fn membership(environment: &Environment, project: &Project) -> Membership {
    let known = || recorded(project).filter(|member| exists(environment, &member.workspace));
    // Another project may have taken the place of the checkout that is on the list.
    let is_there = |path: &Path| {
        path == project.main_root()
            || path.is_dir() && project::key_at(environment, path).as_ref() == Some(&project.key)
    };
    if let Some(member) = known().filter(|member| is_there(&member.path)) {
        return member;
    }
    let _joining = lock(environment);
    let (key, path) = (project.key.clone(), project.main_root().to_owned());
    let member = match known() {
        Some(moved) => Membership { path, ..moved },
        None => {
            let workspace = current(environment);
            let name = tacit_text::slug(&path.file_name().unwrap_or_default().to_string_lossy());
            Membership { alias: free_alias(environment, &workspace, &name, &key), key, workspace, path }
        }
    };
    save(environment, &member).or_log("save a project's workspace");
    member
}

/// Held while an alias is chosen and saved.
pub fn lock(environment: &Environment) -> Result<Lock> {
    Lock::acquire(&environment.home.join("projects.lock"), PATIENCE)
}

/// `name`, with a number after it if another project than `key` has that name.
pub fn free_alias(environment: &Environment, workspace: &str, name: &str, key: &Id) -> String {
    let taken = members(environment, workspace);
    let mut aliases = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}")));
    aliases.find(|alias| taken.iter().all(|member| member.alias != *alias || member.key == *key)).unwrap_or_default()
}

fn read(private: &Path) -> Option<Membership> {
    serde_json::from_slice(&fs::read(private.join(MEMBERSHIP_FILE)).ok()?).ok()
}

pub fn save(environment: &Environment, member: &Membership) -> Result<()> {
    let json = serde_json::to_vec_pretty(member).map_err(Error::internal)?;
    tacit_disk::write_atomic(&environment.home.join("projects").join(member.key.as_str()).join(MEMBERSHIP_FILE), &json)
}

/// Ends a project as one of its own, when it is linked to another.
pub fn leave(project: &Project) -> Result<()> {
    tacit_disk::remove(&project.private.join(MEMBERSHIP_FILE))
}

/// Where a workspace keeps Shared or Chats.
pub fn site_folder(environment: &Environment, workspace: &str, root: &tacit_model::Root) -> PathBuf {
    folder(environment, workspace).join(if *root == tacit_model::Root::Shared { "shared" } else { "chats" })
}
