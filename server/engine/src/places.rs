//! Tells a watcher where, besides the checkout, changes matter.

use std::path::PathBuf;

use crate::{Engine, workspace};

/// Files and folders, which need not exist yet.
#[derive(Clone, Debug, Default)]
pub struct Places {
    pub knowledge: Vec<PathBuf>,
    /// What Tacit writes for itself. These may lie in the others, or in the checkout.
    pub noise: Vec<PathBuf>,
}

impl Engine {
    pub fn places(&self) -> Places {
        let environment = &self.environment;
        let mut knowledge =
            vec![environment.home.join("config.toml"), workspace::folder(environment, &self.root().workspace)];
        let mut noise = vec![environment.home.clone(), environment.cache.clone(), environment.models.clone()];
        if let Some(project) = self.project() {
            let own = project.root.join(".tacit");
            noise.push(own.join("tmp"));
            knowledge.extend([own, project.private.clone()]);
        }
        noise.extend(self.own_stores().iter().map(|store| store.history.0.clone()));
        Places { knowledge, noise }
    }
}
