//! A folder above several repositories. Each keeps its own store and mode, and a request goes to one of them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tacit_disk::Git;
use tacit_model::{Code, Error, Result};

use crate::Engine;

/// Finds `api/` and `services/api/`.
const DEPTH: usize = 2;
/// A prompt waits for this look, so it is bounded.
const MOST_FOLDERS: usize = 400;

/// A request's repository.
pub struct Routed {
    pub engine: Engine,
    /// The request's paths or anchors, as that engine takes them.
    pub paths: Vec<String>,
}

/// The repository that holds the most of `files`, or the earliest file where they tie.
pub(crate) fn owner<'a>(repositories: &'a [PathBuf], files: &[PathBuf]) -> Option<&'a PathBuf> {
    let owners: Vec<&PathBuf> =
        files.iter().filter_map(|file| repositories.iter().find(|root| file.starts_with(root))).collect();
    owners.iter().rev().max_by_key(|root| owners.iter().filter(|other| other == root).count()).copied()
}

impl Engine {
    /// The repositories below this folder, sorted. There are none inside a repository or in the home folder.
    pub fn repositories(&self) -> Vec<PathBuf> {
        let Some(project) = self.project().filter(|project| project.git.is_none()) else { return Vec::new() };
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

    /// Where a tool's request goes: to the repository named `project`, else to the one that owns `paths`, which may
    /// be anchors. None means this engine, which refuses a write that could belong to several.
    pub fn route(&self, project: Option<&str>, paths: &[String]) -> Result<Option<Routed>> {
        let repositories = self.repositories();
        let absolute: Vec<PathBuf> = paths.iter().map(|path| self.folder.join(path)).collect();
        let root = match project.map(str::trim).filter(|name| !name.is_empty()) {
            Some(name) if self.project().is_some_and(|own| own.root.ends_with(name)) => return Ok(None),
            Some(name) => self.repository_named(name, &repositories)?,
            None => {
                let Some(root) = owner(&repositories, &absolute) else { return Ok(None) };
                if !absolute.iter().all(|path| path.starts_with(root)) {
                    return Err(Error::invalid(
                        "these paths are in different repositories",
                        "Make one request for each.",
                    ));
                }
                root
            }
        };
        let rebased = |(typed, path): (&String, &PathBuf)| match path.strip_prefix(root) {
            Ok(inside) => inside.to_string_lossy().into_owned(),
            Err(_) => typed.clone(),
        };
        let paths = paths.iter().zip(&absolute).map(rebased).collect();
        Ok(Some(Routed { engine: Engine::open(self.environment.clone(), root)?, paths }))
    }

    fn repository_named<'a>(&self, name: &str, repositories: &'a [PathBuf]) -> Result<&'a PathBuf> {
        let exact = repositories.iter().find(|root| **root == self.folder.join(name));
        let mut by_name = repositories.iter().filter(|root| root.ends_with(name));
        exact.or_else(|| by_name.next().filter(|_| by_name.next().is_none())).ok_or_else(|| {
            let hint = match repositories {
                [] => "Leave the project out: there is only this one.".to_owned(),
                _ => format!("Give one of: {}.", self.names_of(repositories)),
            };
            Error::new(Code::NotFound, format!("no single project here is called {name:?}"), hint)
        })
    }

    /// Whether this folder only holds repositories. With a `.tacit/` of its own it is a project too.
    pub fn is_above_several(&self) -> bool {
        self.repositories().len() > 1 && !self.own.team.shelf.base().join(".tacit").is_dir()
    }

    /// Refuses what could be meant for any of several repositories. `what` completes "each ...".
    pub(crate) fn require_one_repository(&self, what: &str) -> Result<()> {
        if !self.is_above_several() {
            return Ok(());
        }
        let repositories = self.repositories();
        let hint = format!("Name the project, or give -C: {}.", self.names_of(&repositories));
        Err(Error::invalid(
            format!("the project is ambiguous: this folder is above several repositories, and each {what}"),
            hint,
        ))
    }

    fn names_of(&self, repositories: &[PathBuf]) -> String {
        let name = |root: &PathBuf| root.strip_prefix(&self.folder).unwrap_or(root).display().to_string();
        repositories.iter().map(name).collect::<Vec<_>>().join(", ")
    }
}

/// Without links and hidden folders.
fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_FOLDERS);
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    shown.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}
