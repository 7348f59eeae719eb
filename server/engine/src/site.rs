//! A root that holds knowledge: a project, Shared or Chats.

use std::{path::PathBuf, sync::Arc};

use tacit_model::{Address, Digest, Origin, RelPath, Root};
use tacit_store::{History, Shelf};

use crate::{
    Environment, Project,
    store::{Store, StoreKind},
    workspace::{self, Membership},
};

pub(crate) struct Site {
    pub root: Address,
    pub origin: Origin,
    pub project: Option<Project>,
    /// For a project, its checkout's. Otherwise the same as `private`.
    pub team: Arc<Store>,
    /// In `TACIT_HOME`.
    pub private: Arc<Store>,
}

impl Site {
    pub fn of_project(environment: &Environment, project: Project, member: &Membership, origin: Origin) -> Self {
        let root = Address::new(&member.workspace, Root::Project(member.alias.clone()), RelPath::default());
        let private =
            private_store(environment, StoreKind::Private, &root, origin, project.private.clone(), Some(&project));
        let (shelf, history, cache) = (project.shelf(), private.history.clone(), project.cache.clone());
        let team = Store::new(StoreKind::Checkout, root.clone(), origin, shelf, history, cache, Some(project.clone()));
        Self { root, origin, project: Some(project), team: Arc::new(team), private }
    }

    /// `root` is Shared or Chats.
    pub fn of_workspace(environment: &Environment, root: Address, origin: Origin) -> Self {
        let (kind, name) =
            if root.root == Root::Shared { (StoreKind::Shared, "shared") } else { (StoreKind::Chats, "chats") };
        let folder = workspace::folder(environment, &root.workspace).join(name);
        let private = private_store(environment, kind, &root, origin, folder, None);
        Self { root, origin, project: None, team: private.clone(), private }
    }

    pub fn stores(&self) -> Vec<Arc<Store>> {
        self.project.iter().map(|_| &self.team).chain([&self.private]).cloned().collect()
    }
}

fn private_store(
    environment: &Environment,
    kind: StoreKind,
    root: &Address,
    origin: Origin,
    folder: PathBuf,
    project: Option<&Project>,
) -> Arc<Store> {
    let cache = environment.cache.join("stores").join(Digest::of(folder.as_os_str().as_encoded_bytes()).short());
    let (history, shelf) = (History(folder.join("history")), Shelf::new(folder, RelPath::default()));
    let mut store = Store::new(kind, root.clone(), origin, shelf, history, cache, project.cloned());
    store.user_home = environment.user_home.clone().filter(|_| kind == StoreKind::Shared);
    Arc::new(store)
}
