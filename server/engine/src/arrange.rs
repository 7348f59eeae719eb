//! Arranges projects in workspaces, and chooses a profile. Only a person does these.

use std::{fs, path::Path};

use serde::Serialize;
use tacit_knowledge::Catalog;
use tacit_model::{Address, Code, Error, Id, RelPath, Result, Root};
use tacit_project::{
    Call, Environment, Project, Workdir, mode, settings,
    workspace::{self, Membership, NONE},
};
use tacit_recall::brief;

use crate::Engine;

#[derive(Clone, Debug, Serialize)]
pub struct WorkspaceInfo {
    pub name: String,
    pub address: Address,
    /// Whether new projects, and chats outside any project, use it.
    pub current: bool,
    pub projects: Vec<ProjectInfo>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ProjectInfo {
    pub name: String,
    pub address: Address,
    pub key: Id,
    pub path: std::path::PathBuf,
}

#[derive(Clone, Debug, Serialize)]
pub struct Profiles {
    pub active: Option<String>,
    pub profiles: Vec<String>,
}

impl From<Membership> for ProjectInfo {
    fn from(member: Membership) -> Self {
        let address = Address::new(&member.workspace, Root::Project(member.alias.clone()), RelPath::default());
        Self { name: member.alias, address, key: member.key, path: member.path }
    }
}

fn checked_name(name: &str) -> Result<&str> {
    let hint = "Use up to 64 lower-case letters, digits, `.`, `_` and `-`.";
    let fits = name.parse::<Id>().is_ok_and(|id| id.as_str() == name);
    fits.then_some(name).ok_or_else(|| Error::invalid(format!("{name:?} cannot be a name"), hint))
}

pub fn workspaces(workdir: &Workdir, call: &Call) -> Result<Vec<WorkspaceInfo>> {
    call.require_person("see other projects and workspaces")?;
    Ok(workspace::names(&workdir.environment).iter().map(|name| workspace_info(workdir, name)).collect())
}

fn workspace_info(workdir: &Workdir, name: &str) -> WorkspaceInfo {
    WorkspaceInfo {
        name: name.to_owned(),
        address: Address::new(name, Root::Workspace, RelPath::default()),
        current: workspace::current(&workdir.environment) == name,
        projects: workspace::members(&workdir.environment, name).into_iter().map(ProjectInfo::from).collect(),
    }
}

fn require_workspace(workdir: &Workdir, name: &str) -> Result<()> {
    let missing =
        || Error::new(Code::NotFound, format!("there is no workspace {name:?}"), "`tacit workspace create` makes one.");
    workspace::exists(&workdir.environment, name).then_some(()).ok_or_else(missing)
}

pub fn create_workspace(workdir: &Workdir, call: &Call, name: &str) -> Result<WorkspaceInfo> {
    call.require_person("make a workspace")?;
    settings::refuse_newer_home(workdir)?;
    if workspace::exists(&workdir.environment, checked_name(name)?) {
        return Err(Error::new(
            Code::Conflict,
            format!("the workspace {name} exists"),
            "`tacit workspace switch` goes to it.",
        ));
    }
    tacit_disk::create_private_folder(&workspace::folder(&workdir.environment, name))?;
    Ok(workspace_info(workdir, name))
}

/// Projects stay in the workspace that they joined.
pub fn switch_workspace(workdir: &Workdir, call: &Call, name: &str) -> Result<WorkspaceInfo> {
    call.require_person("switch workspaces")?;
    settings::refuse_newer_home(workdir)?;
    require_workspace(workdir, name)?;
    workspace::set_current(&workdir.environment, name)?;
    Ok(workspace_info(workdir, name))
}

/// Puts the project around `folder` in a workspace, the current one by default. It also moves or renames one.
pub fn add_project(
    workdir: &Workdir,
    call: &Call,
    folder: &Path,
    into: Option<&str>,
    name: Option<&str>,
) -> Result<ProjectInfo> {
    call.require_person("register a project")?;
    settings::refuse_newer_home(workdir)?;
    let environment = &workdir.environment;
    let into = into.map_or_else(|| workspace::current(environment), str::to_owned);
    require_workspace(workdir, &into)?;
    let folder = tacit_disk::canonical(&workdir.folder.join(folder))?;
    let refused = || Error::invalid(format!("{} cannot be a project", folder.display()), "Name a checkout's folder.");
    let project = Project::around(environment, &folder).filter(|_| folder.is_dir()).ok_or_else(refused)?;
    let member = workspace::membership(environment, &project);
    let _arranging = workspace::lock(environment)?;
    let alias = workspace::free_alias(
        environment,
        &into,
        name.map(checked_name).transpose()?.unwrap_or(&member.alias),
        &member.key,
    );
    if let Some(name) = name.filter(|name| *name != alias) {
        return Err(Error::new(
            Code::Conflict,
            format!("{into} already has a project named {name}"),
            "Choose another name.",
        ));
    }
    let member = Membership { workspace: into, alias, ..member };
    workspace::save(environment, &member)?;
    Ok(member.into())
}

/// Takes a project off the list. Its checkout and private data stay, and using Tacit in it brings it back.
pub fn remove_project(workdir: &Workdir, call: &Call, reference: &str) -> Result<ProjectInfo> {
    call.require_person("remove a project")?;
    settings::refuse_newer_home(workdir)?;
    let member = self::member(workdir, reference)?;
    require_workspace(workdir, &member.workspace).map_err(|cause| Error {
        message: format!("{reference} was removed already"),
        hint: "`tacit project list` shows the rest.".to_owned(),
        ..cause
    })?;
    workspace::save(&workdir.environment, &Membership { workspace: NONE.to_owned(), ..member.clone() })?;
    Ok(member.into())
}

/// Makes this checkout part of an existing project, and moves the private data that it has gathered there.
pub fn link_project(workdir: &Workdir, call: &Call, reference: &str) -> Result<ProjectInfo> {
    call.require_person("link a project")?;
    settings::refuse_newer_home(workdir)?;
    let (project, old) = (workdir.require_project()?, member(workdir, reference)?);
    let joined = Project::with_key(&workdir.environment, project.root.clone(), old.key.clone());
    if old.key != project.key {
        let clones = project.other_checkouts(&workdir.environment);
        move_private_data(&workdir.environment, project, &joined)?;
        for root in clones {
            Project::with_key(&workdir.environment, root, old.key.clone()).claim_key(&workdir.environment)?;
        }
        joined.claim_key(&workdir.environment)?;
        let linked = Engine::open(workdir.environment.clone(), &workdir.folder)?;
        brief::scrub_every_brief_file(&linked);
    }
    Ok(workspace::membership(&workdir.environment, &joined).into())
}

/// By address, key or name. A name is looked for in this workspace first.
fn member(workdir: &Workdir, reference: &str) -> Result<Membership> {
    let (within, name) = match reference.parse::<Address>() {
        Ok(Address { workspace, root: Root::Project(alias), .. }) => (Some(workspace), alias),
        _ => (None, reference.to_owned()),
    };
    let mut found = workspace::all_members(&workdir.environment);
    found.retain(|member| {
        (member.alias == name || member.key.as_str() == name)
            && within.as_ref().is_none_or(|within| member.workspace == *within)
    });
    found.sort_by_key(|member| (member.workspace != workdir.root().workspace, member.workspace == NONE));
    let missing =
        || Error::new(Code::NotFound, format!("there is no project {reference:?}"), "`tacit project list` shows them.");
    found.into_iter().next().ok_or_else(missing)
}

/// Whether the project was moved, renamed or linked since this engine was opened, so that a server should open another.
pub fn is_outdated(workdir: &Workdir) -> bool {
    match workdir.project() {
        Some(project) => {
            workspace::recorded(project)
                .is_some_and(|member| member.workspace != NONE && ProjectInfo::from(member).address != *workdir.root())
                || !project.root.is_dir()
                || project.key_changed(&workdir.environment)
        }
        None => workspace::current(&workdir.environment) != workdir.root().workspace,
    }
}

pub fn profiles(workdir: &Workdir) -> Result<Profiles> {
    let settings = workdir.settings()?;
    Ok(Profiles { active: settings.profile().map(str::to_owned), profiles: settings.profiles() })
}

/// Chooses the profile that applies unless `--profile` or `TACIT_PROFILE` names another.
pub fn use_profile(catalog: &Catalog, call: &Call, name: Option<&str>) -> Result<Profiles> {
    settings::edit_settings(catalog, call, |settings| {
        match name {
            None => settings.remove("profile"),
            Some(name) if settings.get("profiles").and_then(|profiles| profiles.get(name)).is_some() => {
                settings.insert("profile", toml_edit::value(name))
            }
            Some(name) => {
                let hint = format!("Add [profiles.{name}] to your config.toml.");
                return Err(Error::new(Code::NotFound, format!("there is no profile {name:?}"), hint));
            }
        };
        Ok(())
    })?;
    brief::scrub_every_brief_file(catalog);
    self::profiles(catalog)
}

/// Ends `from` as a project of its own.
pub(crate) fn move_private_data(environment: &Environment, from: &Project, to: &Project) -> Result<()> {
    let _arranging = workspace::lock(environment)?;
    mode::keep_stricter_mode(&from.private, &to.private)?;
    workspace::leave(from)?;
    move_files(&from.private, &to.private)
}

/// Moves all of `from` into `to`. Logs with one name are joined; any other file that is in both stays where it was.
fn move_files(from: &Path, to: &Path) -> Result<()> {
    for child in fs::read_dir(from).into_iter().flatten().flatten() {
        let (source, target) = (child.path(), to.join(child.file_name()));
        let failed = |cause| Error::io("move", &source, &cause);
        if !target.exists() {
            tacit_disk::move_into_place(&source, &target)?;
        } else if source.is_dir() {
            move_files(&source, &target)?;
        } else if source.extension().is_some_and(|extension| extension == "jsonl") {
            tacit_disk::append_line(&target, fs::read_to_string(&source).map_err(failed)?.trim_end())?;
            tacit_disk::remove(&source)?;
        }
    }
    Ok(())
}
