//! Writes all of a user's data to a folder.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tacit_knowledge::Catalog;
use tacit_model::{Code, Error, Problem, RelPath, Result};
use tacit_project::{Call, Project, chat_state::FOLDER, pages, workspace};

use super::{
    CHECKOUTS, ExportedProject, HOME, Staged, WORK_TREES, bytes_at, files_below, first_commit, keep_runnable, problem,
    template::stage_template, work_trees::WorkTree,
};

/// Folders of `TACIT_HOME` that mean something on this machine alone.
const MACHINES_OWN: [&str; 5] = ["paths", "told", "setup", "chat-command", FOLDER];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Export {
    /// A new or empty folder.
    pub path: PathBuf,
    /// Only this project's settings and skills, for a new project.
    pub template: bool,
    /// In a template: the headings of each of the team's contexts.
    pub scaffolds: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Exported {
    pub path: PathBuf,
    pub template: bool,
    pub files: usize,
    pub bytes: u64,
    pub projects: Vec<String>,
    /// What was left out or changed, and why.
    pub problems: Vec<Problem>,
}

/// Locks, and files that a writer has not finished. A scope or a skill may itself be named `tmp`.
fn is_passing(path: &RelPath) -> bool {
    let parts: Vec<&str> = path.parts().collect();
    let in_staging = matches!(
        parts[..],
        ["tmp", _] | [".tacit", "tmp", _] | ["projects", _, "tmp", _] | ["workspaces", _, _, "tmp", _]
    );
    in_staging || path.extension() == "lock" && !parts.contains(&"skills") || path.name().starts_with(".tacit-")
}

pub fn export(catalog: &Catalog, call: &Call, request: &Export) -> Result<Exported> {
    call.require_person("export")?;
    let mut staged = Staged::new(&catalog.folder.join(&request.path))?;
    let real = |folder: &Path| tacit_disk::canonical(folder).unwrap_or_else(|_| folder.to_owned());
    let home = real(&catalog.environment.home);
    if staged.target.starts_with(&home) || staged.target.components().any(|part| part.as_os_str() == ".tacit") {
        return Err(Error::invalid("an export cannot lie among the data that it holds", "Name a folder elsewhere."));
    }
    if request.template {
        stage_template(catalog, call, &mut staged, request.scaffolds)?;
        return staged.finish(true, Vec::new());
    }

    if let Err(cause) = pages::take_over_drafts(&catalog.environment) {
        let message = format!("holds drafts that are left out: {}", cause.message);
        staged.problems.push(problem(catalog.environment.cache.display(), message, cause.hint));
    }
    let rebuilt =
        [&catalog.environment.cache, &catalog.environment.models].map(|folder| RelPath::below(&home, &real(folder)));
    let is_data = |path: &RelPath| {
        !path.parts().next().is_some_and(|top| MACHINES_OWN.contains(&top))
            && !rebuilt.iter().flatten().any(|folder| !folder.is_empty() && path.is_within(folder))
    };
    let private = files_below(&home, &RelPath::default()).into_iter().filter(is_data);
    let mut wanted: Vec<(PathBuf, RelPath, String)> =
        private.map(|path| (home.clone(), path, HOME.to_owned())).collect();
    let mut projects = Vec::new();
    for member in workspace::all_members(&catalog.environment) {
        let own = catalog.project().filter(|own| own.key == member.key).cloned();
        let project =
            own.unwrap_or_else(|| Project::with_key(&catalog.environment, member.path.clone(), member.key.clone()));
        // Every one, since each may hold records that were never committed.
        let clones = project.other_checkouts(&catalog.environment);
        let mut folders: Vec<&Path> = vec![&member.path, project.main_root(), &project.root];
        folders.extend(clones.iter().map(PathBuf::as_path));
        let mut trees = WorkTree::around(&folders);
        if trees.is_empty() {
            staged.problems.push(problem(
                project.root.display(),
                "is gone, so only its private data is exported",
                "Its team's notes are in git.",
            ));
        }
        for (number, tree) in trees.iter().enumerate() {
            let top = match number.checked_sub(1) {
                None => format!("{CHECKOUTS}/{}", member.key),
                Some(other) => format!("{WORK_TREES}/{}/{other}", member.key),
            };
            let files = files_below(&tree.path, &project.shelf().own("")?).into_iter();
            wanted.extend(files.map(|path| (tree.path.clone(), path, top.clone())));
        }
        let work_trees = trees.split_off(trees.len().min(1));
        let first_commit = first_commit(&project).unwrap_or_else(|cause| {
            let message = format!("is exported without its first commit, which tells its clones: {}", cause.message);
            let hint = format!("In a clone of it, restore with `--project {}`.", member.alias);
            staged.problems.push(problem(project.root.display(), message, hint));
            None
        });
        projects.push(ExportedProject { first_commit, member, work_trees });
    }
    wanted.retain(|(_, path, _)| !is_passing(path));
    // It holds private records, and may have been put inside a checkout.
    tacit_disk::write_atomic(&staged.folder.path().join(".gitignore"), b"*\n")?;
    for (done, (base, path, top)) in wanted.iter().enumerate() {
        call.check()?;
        call.progress.count("Exporting", done + 1, wanted.len());
        match bytes_at(base, path) {
            Ok(bytes) => keep_runnable(&path.under(base), &staged.put(format!("{top}/{path}").parse()?, &bytes)?)?,
            Err(cause) if cause.code == Code::NotFound => {}
            Err(_) if path.under(base).is_symlink() => {
                let hint = "Back up what it leads to yourself.";
                staged.problems.push(problem(
                    path.under(base).display(),
                    "is a link to elsewhere, and is left out",
                    hint,
                ));
            }
            Err(cause) => staged.problems.push(problem(path.under(base).display(), cause.message, cause.hint)),
        }
    }
    staged.finish(false, projects)
}
