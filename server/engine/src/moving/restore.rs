//! Reads an export back. It adds what is missing, and replaces nothing unless it is told to.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tacit_knowledge::Catalog;
use tacit_model::{Code, Error, Id, Problem, RelPath, Result};
use tacit_project::{
    Call, Project, Workdir,
    settings::{Settings, newer_format},
    workspace::{self, MEMBERSHIP_FILE, Membership, NONE},
};
use tacit_store::{FORMAT, Shelf};

use super::{
    CHECKOUTS, ExportedProject, HOME, MANIFEST, Manifest, WORK_TREES, bytes_at, files_below, first_commit,
    placing::{Owner, Restoring, Tree},
    problem,
    template::may_hold,
    work_trees::{Committed, WorkTree},
};
use crate::arrange::move_private_data;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Restore {
    pub path: PathBuf,
    /// The name of the exported project that the current one is, where git cannot tell.
    pub project: Option<String>,
    /// Replace files that differ, except those of other projects than the current one.
    pub overwrite: bool,
    pub dry_run: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Restored {
    pub template: bool,
    pub dry_run: bool,
    pub restored: usize,
    /// Already here, or known to the checkout's git.
    pub unchanged: usize,
    /// Those of the restored files that took the place of another.
    pub replaced: Vec<PathBuf>,
    /// What was passed over, and why.
    pub problems: Vec<Problem>,
}

/// An exported project's checkout on this machine.
struct Found {
    project: Project,
    committed: Committed,
    /// Its work trees here.
    trees: Vec<WorkTree>,
}

impl Found {
    /// Where the files of an exported work tree go: `other` of its `work_trees`, or the first.
    fn tree_for(&self, exported: &ExportedProject, other: Option<&str>, current: Option<&Project>) -> Tree<'_> {
        let (root, is_borrowed) = match other {
            None => (self.trees.iter().find(|tree| tree.path == exported.member.path), false),
            Some(number) => {
                let theirs = number.parse().ok().and_then(|number: usize| exported.work_trees.get(number));
                let ours = theirs.and_then(|theirs| theirs.counterpart(&self.trees));
                (ours, ours.is_none())
            }
        };
        let root = root.map_or(&self.project.root, |tree| &tree.path);
        let may_be_replaced = current.is_some_and(|current| current.root == *root);
        Tree {
            owner: Owner::of(&[root.join(".tacit"), self.project.private.clone()], may_be_replaced),
            shelf: Shelf::new(root.clone(), ".tacit".parse().unwrap_or_default()),
            committed: &self.committed,
            is_borrowed,
        }
    }
}

fn manifest(folder: &Path) -> Result<Manifest> {
    let hint = "Name a folder that `tacit export` wrote. Other tools' notes come in with `tacit migrate`.";
    let unreadable =
        |why: String| Error::new(Code::Malformed, format!("{} is not an export: {why}", folder.display()), hint);
    let bytes = bytes_at(folder, &MANIFEST.parse()?).map_err(|cause| match cause.code {
        Code::TooLarge => cause,
        _ => unreadable(format!("it has no {MANIFEST}")),
    })?;
    let json: serde_json::Value =
        serde_json::from_str(&tacit_text::decode_utf8(&bytes)).map_err(|cause| unreadable(cause.to_string()))?;
    if json["format"].as_u64().is_some_and(|format| format > u64::from(FORMAT)) {
        return Err(Error { hint: "Upgrade Tacit to restore it.".to_owned(), ..newer_format("the export") });
    }
    Manifest::deserialize(json).map_err(|cause| unreadable(cause.to_string()))
}

pub fn restore(catalog: &Catalog, call: &Call, request: &Restore) -> Result<Restored> {
    call.require_person("restore an export")?;
    let from = tacit_disk::canonical(&catalog.folder.join(&request.path))?;
    let manifest = manifest(&from)?;
    let report = Restored { template: manifest.template, dry_run: request.dry_run, ..Restored::default() };
    let mut restoring = Restoring { request, from, stores: catalog.own_stores(), report };
    if manifest.template {
        let project = catalog.require_project()?;
        project.settings()?.require_known_format()?;
        let owner = Owner::of(&[project.root.join(".tacit")], true);
        for path in files_below(&restoring.from, &RelPath::default()).iter().filter(|path| may_hold(path)) {
            restoring.place(path, None, &owner, &project.shelf(), path)?;
        }
    } else {
        catalog.settings()?.require_known_format()?;
        restore_all(catalog, call, &manifest, &mut restoring)?;
    }
    Ok(restoring.report)
}

fn restore_all(workdir: &Workdir, call: &Call, manifest: &Manifest, restoring: &mut Restoring<'_>) -> Result<()> {
    let named = restoring.request.project.as_deref();
    let is_named = |exported: &ExportedProject| {
        named.is_some_and(|name| exported.member.alias == name || exported.member.key.as_str() == name)
    };
    if let Some(name) = named.filter(|_| !manifest.projects.iter().any(is_named)) {
        let names: Vec<&str> = manifest.projects.iter().map(|exported| exported.member.alias.as_str()).collect();
        return Err(Error::new(
            Code::NotFound,
            format!("the export has no project {name:?}"),
            format!("It has: {}.", names.join(", ")),
        ));
    }
    let mut found = HashMap::<&str, Found>::new();
    for exported in &manifest.projects {
        let (project, failure) = if is_named(exported) {
            (Some(workdir.require_project()?.clone()), None)
        } else {
            checkout_of(workdir, exported, manifest, named.is_none())
        };
        // Settings that cannot be read may be what the restore is to mend.
        let settings = project.as_ref().and_then(|project| project.settings().ok());
        settings.iter().try_for_each(Settings::require_known_format)?;
        if !restoring.request.dry_run {
            enrol(workdir, &exported.member, project.as_ref())?;
        }
        let Some(project) = project else {
            let Membership { alias, path, .. } = &exported.member;
            let hint = format!(
                "In a clone of it, restore again with `--project {alias}`, for notes that were never committed."
            );
            let why = failure.map_or("is not here".to_owned(), |cause| format!("was not found ({})", cause.message));
            restoring.report.problems.push(problem(
                path.display(),
                format!("{why}, so only {alias}'s private data is restored"),
                hint,
            ));
            continue;
        };
        let committed = Committed::of(project.git.as_ref()).unwrap_or_else(|cause| {
            let message = format!("may get back notes that its team deleted: {}", cause.message);
            restoring.report.problems.push(problem(project.root.display(), message, cause.hint));
            Committed::default()
        });
        let trees = WorkTree::around(&[&project.root, project.main_root()]);
        found.insert(exported.member.key.as_str(), Found { project, committed, trees });
    }

    let home = Shelf::new(workdir.environment.home.clone(), RelPath::default());
    let private_of = |key: &str| {
        let key = found.get(key).map_or(key, |found| found.project.key.as_str());
        Ok::<_, Error>(home.base().join("projects").join(key.parse::<Id>()?.as_str()))
    };
    let owner_of = |key: &str| {
        let checkout = found.get(key).map(|found| &found.project);
        let is_current = checkout.zip(workdir.project()).is_some_and(|(found, own)| found.root == own.root);
        let folders = checkout.map(|project| project.root.join(".tacit")).into_iter().chain(private_of(key).ok());
        Owner::of(&folders.collect::<Vec<_>>(), is_current)
    };
    let (mut owners, rest_of_home) = (HashMap::new(), Owner::of(&[home.base().join("workspaces")], true));
    let mut trees = HashMap::new();
    for (done, (source, digest)) in manifest.files.iter().enumerate() {
        call.check()?;
        call.progress.count("Restoring", done + 1, manifest.files.len());
        let parts: Vec<&str> = source.parts().collect();
        match parts[..] {
            [HOME, "projects", _, MEMBERSHIP_FILE] => {}
            [HOME, "projects", key, ref rest @ ..] => {
                let shelf = Shelf::new(private_of(key)?, RelPath::default());
                let owner = owners.entry(key).or_insert_with(|| owner_of(key));
                restoring.place(source, Some(digest), owner, &shelf, &rest.join("/").parse()?)?;
            }
            [HOME, ref rest @ ..] => {
                restoring.place(source, Some(digest), &rest_of_home, &home, &rest.join("/").parse()?)?;
            }
            [CHECKOUTS, key, ".tacit", ..] | [WORK_TREES, key, _, ".tacit", ..] => {
                let exported = manifest.projects.iter().find(|exported| exported.member.key.as_str() == key);
                let Some((found, exported)) = found.get(key).zip(exported) else { continue };
                let other = (parts[0] == WORK_TREES).then_some(parts[2]);
                let path: RelPath = parts[2 + usize::from(other.is_some())..].join("/").parse()?;
                // Made at its first file, so that it knows the records of the work trees before it.
                let tree =
                    trees.entry((key, other)).or_insert_with(|| found.tree_for(exported, other, workdir.project()));
                restoring.place_in_tree(source, digest, tree, &path)?;
            }
            _ => restoring.report.problems.push(problem(
                source,
                "is nothing that an export holds",
                "It was passed over.",
            )),
        }
    }
    Ok(())
}

/// The current checkout or the one at the exported path, if it has the project's key or its history.
fn checkout_of(
    workdir: &Workdir,
    exported: &ExportedProject,
    manifest: &Manifest,
    may_be_current: bool,
) -> (Option<Project>, Option<Error>) {
    let ExportedProject { member, first_commit: first, .. } = exported;
    // Forks and copies share a first commit, so it tells one project only if no other in the export has it.
    let is_unique =
        first.is_some() && manifest.projects.iter().filter(|other| other.first_commit == *first).count() == 1;
    let mut failure = None;
    let is_it = |project: &Project| {
        project.key == member.key
            || (is_unique || project.root == member.path)
                && first_commit(project).map_err(|cause| failure = Some(cause)).is_ok_and(|found| found == *first)
    };
    let at_path = || Project::around(&workdir.environment, &member.path).filter(|project| project.root == member.path);
    let is_current = |project: &Project| workdir.project().is_some_and(|own| own.key == project.key);
    let candidates = workdir.project().cloned().into_iter().chain(member.path.is_dir().then(at_path).flatten());
    let found = candidates.filter(|project| may_be_current || !is_current(project)).find(is_it);
    (found, failure)
}

/// Gives a project its exported workspace and name, unless it has been at work here under others.
fn enrol(workdir: &Workdir, exported: &Membership, checkout: Option<&Project>) -> Result<()> {
    let absent = Project::with_key(&workdir.environment, exported.path.clone(), exported.key.clone());
    let project = checkout.unwrap_or(&absent);
    let holds_data = files_below(&project.private, &RelPath::default()).len() > 1;
    // An earlier restore, before this checkout was here, made the project under its exported key.
    let has_no_checkout = |member: Membership| !member.path.is_dir() || member.path == project.root;
    if project.key != absent.key && workspace::recorded(&absent).is_some_and(has_no_checkout) {
        move_private_data(&workdir.environment, &absent, project)?;
    }
    if workspace::recorded(project).is_some() && holds_data {
        return Ok(());
    }
    if exported.workspace != NONE {
        tacit_disk::create_private_folder(&workspace::folder(
            &workdir.environment,
            exported.workspace.parse::<Id>()?.as_str(),
        ))?;
    }
    let _arranging = workspace::lock(&workdir.environment)?;
    let alias = workspace::free_alias(&workdir.environment, &exported.workspace, &exported.alias, &project.key);
    let (key, path) = (project.key.clone(), project.main_root().to_owned());
    workspace::save(&workdir.environment, &Membership { key, alias, path, workspace: exported.workspace.clone() })
}
