//! A root that holds knowledge: a project, Shared or Chats.

use std::{path::PathBuf, sync::Arc};

use tacit_model::{Address, Digest, Folder, Origin, RelPath, Root, View};
use tacit_project::{Environment, Project, workspace};
use tacit_store::{History, Shelf};

use super::{
    reader::Readers,
    store::{Store, StoreKind},
};

pub struct Site {
    pub root: Address,
    pub origin: Origin,
    pub project: Option<Project>,
    /// For a project, its checkout's. Otherwise the same as `private`.
    pub team: Arc<Store>,
    /// In `TACIT_HOME`.
    pub private: Arc<Store>,
    /// For a project in git. It is not among `stores`.
    pub history: Option<Arc<Store>>,
}

impl Site {
    pub fn of_project(
        environment: &Environment,
        readers: Readers,
        project: Project,
        root: Address,
        origin: Origin,
    ) -> Self {
        let private = private_store(
            environment,
            readers,
            StoreKind::Private,
            &root,
            origin,
            project.private.clone(),
            Some(&project),
        );
        let (shelf, history, cache) = (project.shelf(), private.history.clone(), project.cache.clone());
        let mut team =
            Store::new(StoreKind::Checkout, root.clone(), origin, shelf, history, cache, Some(project.clone()));
        team.readers = readers;
        let history = project.git.is_some().then(|| {
            let (shelf, history, cache) =
                (private.shelf.clone(), private.history.clone(), project.cache.join("history"));
            let mut store =
                Store::new(StoreKind::History, root.clone(), origin, shelf, history, cache, Some(project.clone()));
            store.readers = readers;
            Arc::new(store)
        });
        Self { root, origin, project: Some(project), team: Arc::new(team), private, history }
    }

    /// `root` is Shared or Chats.
    pub fn of_workspace(environment: &Environment, readers: Readers, root: Address, origin: Origin) -> Self {
        let kind = if root.root == Root::Shared { StoreKind::Shared } else { StoreKind::Chats };
        let folder = workspace::site_folder(environment, &root.workspace, &root.root);
        let private = private_store(environment, readers, kind, &root, origin, folder, None);
        Self { root, origin, project: None, team: private.clone(), private, history: None }
    }

    pub fn stores(&self) -> Vec<Arc<Store>> {
        self.project.iter().map(|_| &self.team).chain([&self.private]).cloned().collect()
    }

    /// Those that hold a folder, or without one all but `history`.
    pub fn stores_of(&self, folder: Option<Folder>) -> Vec<Arc<Store>> {
        if folder == Some(Folder::History) { self.history.iter().cloned().collect() } else { self.stores() }
    }
}

fn private_store(
    environment: &Environment,
    readers: Readers,
    kind: StoreKind,
    root: &Address,
    origin: Origin,
    folder: PathBuf,
    project: Option<&Project>,
) -> Arc<Store> {
    let cache = environment.cache.join("stores").join(Digest::of(folder.as_os_str().as_encoded_bytes()).short());
    let (history, shelf) = (History(folder.join("history")), Shelf::new(folder, RelPath::default()));
    let mut store = Store::new(kind, root.clone(), origin, shelf, history, cache, project.cloned());
    store.readers = readers;
    store.user_home = environment.user_home.clone().filter(|_| kind == StoreKind::Shared);
    Arc::new(store)
}

pub fn shows(view: &View, site: &Site, folder: Folder) -> bool {
    let holds = match site.root.root {
        _ if folder == Folder::History => site.history.is_some(),
        Root::Shared => {
            !matches!(folder, Folder::Code | Folder::Resources | Folder::Sessions | Folder::Commits | Folder::Recall)
        }
        Root::Chats => !matches!(folder, Folder::Code | Folder::Resources | Folder::Skills | Folder::Instructions),
        _ => true,
    };
    holds && view.enters(site.origin, folder)
}
