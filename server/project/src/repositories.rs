//! A folder above several repositories. Each keeps its own store and mode, and a request goes to one of them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tacit_disk::Git;
use tacit_model::{Error, Result};

use crate::Workdir;

/// Finds `api/` and `services/api/`.
const DEPTH: usize = 2;

/// A prompt waits for this look, so it is bounded.
const MOST_FOLDERS: usize = 400;

/// The repository that holds the most of `files`, or the earliest file where they tie.
pub fn owner<'a>(repositories: &'a [PathBuf], files: &[PathBuf]) -> Option<&'a PathBuf> {
    let owners: Vec<&PathBuf> =
        files.iter().filter_map(|file| repositories.iter().find(|root| file.starts_with(root))).collect();
    owners.iter().rev().max_by_key(|root| owners.iter().filter(|other| other == root).count()).copied()
}

/// The repositories below this folder, sorted. There are none inside a repository or in the home folder.
pub fn repositories(workdir: &Workdir) -> Vec<PathBuf> {
    let Some(project) = workdir.project().filter(|project| project.git.is_none()) else { return Vec::new() };
    let (mut found, mut level) = (Vec::new(), vec![project.root.clone()]);
    for _ in 0..DEPTH {
        let below = level.iter().flat_map(|folder| subfolders(folder)).take(MOST_FOLDERS);
        let (repositories, plain): (Vec<_>, Vec<_>) = below.partition(|folder| Git::at(folder).is_some());
        found.extend(repositories);
        level = plain;
    }
    found.sort();
    found
}

/// Whether this folder only holds repositories. With a `.tacit/` of its own it is a project too.
pub fn is_above_several(workdir: &Workdir) -> bool {
    repositories(workdir).len() > 1
        && !workdir.project().map_or(&workdir.private, |project| &project.root).join(".tacit").is_dir()
}

/// Refuses what could be meant for any of several repositories. `what` completes "each ...".
pub fn require_one_repository(workdir: &Workdir, what: &str) -> Result<()> {
    if !is_above_several(workdir) {
        return Ok(());
    }
    let repositories = self::repositories(workdir);
    let hint = format!("Name the project, or give -C: {}.", names_of(workdir, &repositories));
    Err(Error::invalid(
        format!("the project is ambiguous: this folder is above several repositories, and each {what}"),
        hint,
    ))
}

pub fn names_of(workdir: &Workdir, repositories: &[PathBuf]) -> String {
    let name = |root: &PathBuf| root.strip_prefix(&workdir.folder).unwrap_or(root).display().to_string();
    repositories.iter().map(name).collect::<Vec<_>>().join(", ")
}

/// Without links and hidden folders.
fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_FOLDERS);
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    shown.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}
