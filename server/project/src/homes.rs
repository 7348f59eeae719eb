//! Lets a server find the home that its agent's hooks use. Some agents start a server without the user's variables.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tacit_model::OrLog;

use crate::{Environment, project};

/// The variables that move the home, the cache and the models.
const HOME: [&str; 2] = ["TACIT_HOME", "XDG_DATA_HOME"];

const CACHE: [&str; 2] = ["TACIT_CACHE", "XDG_CACHE_HOME"];

const MODELS: [&str; 2] = ["TACIT_MODELS", "XDG_CACHE_HOME"];

/// Below the user's folder, which every agent passes on. A checkout is no place for it, as a home's settings are trusted.
const SIGNPOSTS: &str = ".local/state/tacit";

#[derive(Serialize, Deserialize)]
struct Signpost {
    home: PathBuf,
    cache: PathBuf,
    models: PathBuf,
}

fn is_set(environment: &Environment, names: [&str; 2]) -> bool {
    names.iter().any(|name| environment.variable(name).is_some())
}

fn file(environment: &Environment, folder: &Path) -> Option<PathBuf> {
    let folder = tacit_disk::canonical(folder).ok()?;
    let root = project::locate(environment, &folder).map_or(folder, |(root, _)| root);
    Some(environment.user_home.as_ref()?.join(SIGNPOSTS).join(project::path_digest(&root)))
}

/// Says which home serves the project around `folder`. Best effort, and nothing is left for the default home.
pub fn announce_home(environment: &Environment, folder: &Path) {
    let Some(file) = file(environment, folder) else { return };
    let Environment { home, cache, models, .. } = environment;
    let signpost = Signpost { home: home.clone(), cache: cache.clone(), models: models.clone() };
    if !is_set(environment, HOME) {
        tacit_disk::remove(&file).or_log("withdraw the announced home");
    } else if let Ok(json) = serde_json::to_vec(&signpost)
        && fs::read(&file).ok().as_ref() != Some(&json)
    {
        tacit_disk::write_atomic(&file, &json).or_log("announce the home");
    }
}

/// `environment` with the folders that were announced for `folder`, where no variable of its own chooses them.
pub fn with_announced_home(mut environment: Environment, folder: &Path) -> Environment {
    let read = || serde_json::from_slice::<Signpost>(&fs::read(file(&environment, folder)?).ok()?).ok();
    let signpost = (!is_set(&environment, HOME)).then(read).flatten();
    if let Some(Signpost { home, cache, models }) = signpost.filter(|signpost| signpost.home.is_dir()) {
        environment.home = home;
        if !is_set(&environment, CACHE) {
            environment.cache = cache;
        }
        if !is_set(&environment, MODELS) {
            environment.models = models;
        }
    }
    environment
}
