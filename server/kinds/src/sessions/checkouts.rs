//! The folders in which a project's chats are held: its checkout, its other work trees and its other clones.

use std::path::{Path, PathBuf};

use tacit_disk::{Git, canonical};
use tacit_model::RelPath;
use tacit_project::{Workdir, project::privates_ever_at};

pub(super) struct Checkouts<'a> {
    workdir: &'a Workdir,
    /// The longest first, as a work tree may lie inside another.
    pub roots: Vec<PathBuf>,
}

impl<'a> Checkouts<'a> {
    pub fn of(workdir: &'a Workdir) -> Self {
        let mut roots = Vec::new();
        if let Some(project) = workdir.project() {
            roots = [project.root.clone(), project.main_root().to_owned()].into();
            roots.extend(project.other_checkouts(&workdir.environment));
        }
        let repositories: Vec<Git> = roots.iter().filter_map(|root| Git::at(root)).collect();
        roots.extend(repositories.iter().flat_map(Git::linked_work_trees));
        roots.sort_by(|a, b| b.cmp(a));
        roots.dedup();
        Self { workdir, roots }
    }

    /// Whether a chat that was held in `folder` is this project's. One in a repository inside it is that one's.
    pub fn hold(&self, folder: &Path) -> bool {
        let Some(project) = self.workdir.project().filter(|_| folder.is_absolute()) else { return false };
        let real = resolved(folder);
        match self.roots.iter().find(|root| real.starts_with(root)) {
            Some(root) => {
                let is_project =
                    |it: &Path| it.join(".git").exists() || project.git.is_none() && it.join(".tacit").is_dir();
                !real.ancestors().take_while(|folder| folder != root).any(is_project)
            }
            // The checkout has moved.
            None => !real.exists() && privates_ever_at(&self.workdir.environment, &real).contains(&project.private),
        }
    }

    /// A file's path in whichever checkout it lies.
    pub fn relative(&self, file: &Path) -> Option<RelPath> {
        let below = |file: &Path| self.roots.iter().find_map(|root| RelPath::below(root, file));
        below(file).or_else(|| below(&resolved(file)))
    }
}

/// Without links, as far as it still exists.
fn resolved(path: &Path) -> PathBuf {
    let real = path.ancestors().find_map(|top| Some(canonical(top).ok()?.join(path.strip_prefix(top).ok()?)));
    real.map_or_else(|| path.to_owned(), |real| real.components().collect())
}
