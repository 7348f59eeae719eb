//! Sends a request that was made above several repositories to one of them.

use std::path::PathBuf;

use tacit_model::{Code, Error, Result};
use tacit_project::{
    Workdir,
    repositories::{self, owner},
};

use crate::Engine;

/// A request's repository.
pub struct Routed {
    pub engine: Engine,
    /// The request's paths or anchors, as that engine takes them.
    pub paths: Vec<String>,
}

/// Where a tool's request goes: to the repository named `project`, else to the one that owns `paths`, which may
/// be anchors. None means this engine, which refuses a write that could belong to several.
pub fn route(workdir: &Workdir, project: Option<&str>, paths: &[String]) -> Result<Option<Routed>> {
    let repositories = repositories::repositories(workdir);
    let absolute: Vec<PathBuf> = paths.iter().map(|path| workdir.folder.join(path)).collect();
    let root = match project.map(str::trim).filter(|name| !name.is_empty()) {
        Some(name) if workdir.project().is_some_and(|own| own.root.ends_with(name)) => return Ok(None),
        Some(name) => repository_named(workdir, name, &repositories)?,
        None => {
            let Some(root) = owner(&repositories, &absolute) else { return Ok(None) };
            if !absolute.iter().all(|path| path.starts_with(root)) {
                return Err(Error::invalid("these paths are in different repositories", "Make one request for each."));
            }
            root
        }
    };
    let rebased = |(typed, path): (&String, &PathBuf)| match path.strip_prefix(root) {
        Ok(inside) => inside.to_string_lossy().into_owned(),
        Err(_) => typed.clone(),
    };
    let paths = paths.iter().zip(&absolute).map(rebased).collect();
    Ok(Some(Routed { engine: Engine::open(workdir.environment.clone(), root)?, paths }))
}

fn repository_named<'a>(workdir: &Workdir, name: &str, repositories: &'a [PathBuf]) -> Result<&'a PathBuf> {
    let exact = repositories.iter().find(|root| **root == workdir.folder.join(name));
    let mut by_name = repositories.iter().filter(|root| root.ends_with(name));
    exact.or_else(|| by_name.next().filter(|_| by_name.next().is_none())).ok_or_else(|| {
        let hint = match repositories {
            [] => "Leave the project out: there is only this one.".to_owned(),
            _ => format!("Give one of: {}.", repositories::names_of(workdir, repositories)),
        };
        Error::new(Code::NotFound, format!("no single project here is called {name:?}"), hint)
    })
}
