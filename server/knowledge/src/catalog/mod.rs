//! The stores that a folder reaches: its own site, and the way to every other.

mod lookup;
mod names;
mod reader;
mod site;
mod store;
mod sweep;
mod wiring;
mod withheld;

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, Mutex},
};

use tacit_model::{Address, Code, Error, Origin, RelPath, Result, Root, View};
use tacit_project::{Environment, Project, Workdir, locked, workspace};

use crate::meaning::Meaning;

pub use lookup::Located;
pub use names::{is_folder_name, typed_address, typed_name};
pub use reader::{Reader, Readers, Reading, passages_by_heading};
pub use site::{Site, shows};
pub use store::{Store, StoreKind, children, knowledge_files, refresh};
pub use sweep::unread_notice;
pub use wiring::{Wiring, in_a_batch, note_withdrawal};
pub use withheld::{file_problems, withheld};

/// The stores that one folder reaches, with their indexes. Cheap to open, and safe to share between threads.
pub struct Catalog {
    workdir: Workdir,
    pub wiring: &'static Wiring,
    /// The project around the folder, else Chats.
    pub own: Arc<Site>,
    pub shared: Arc<Site>,
    pub others: Mutex<HashMap<Address, Arc<Site>>>,
    pub meaning: Meaning,
}

impl Catalog {
    pub fn new(workdir: Workdir, wiring: &'static Wiring) -> Self {
        let (environment, root) = (&workdir.environment, workdir.root().clone());
        let shared = Address { root: Root::Shared, ..root.clone() };
        let own = match workdir.project() {
            Some(project) => Site::of_project(environment, wiring.readers, project.clone(), root, Origin::Own),
            None => Site::of_workspace(environment, wiring.readers, root, Origin::Own),
        };
        let shared = Arc::new(Site::of_workspace(environment, wiring.readers, shared, Origin::Shared));
        Self { workdir, wiring, own: Arc::new(own), shared, others: Mutex::default(), meaning: Meaning::default() }
    }

    /// Another folder's, with the same kinds of knowledge.
    pub fn reopen(&self, environment: Environment, folder: &Path) -> Result<Self> {
        Ok(Self::new(Workdir::open(environment, folder)?, self.wiring))
    }
}

impl std::ops::Deref for Catalog {
    type Target = Workdir;

    fn deref(&self) -> &Workdir {
        &self.workdir
    }
}

impl Catalog {
    /// This work tree's folder in the cache, for leases and other disposable files.
    pub fn cache_folder(&self) -> &Path {
        &self.own.team.cache
    }

    /// What a project or chat reads by default: its own stores, then Shared.
    pub fn own_stores(&self) -> Vec<Arc<Store>> {
        [self.own.stores(), self.shared.stores()].concat()
    }

    /// The site that an address lies in, if there is one and `view` reaches it.
    pub fn site(&self, view: &View, address: &Address) -> Option<Arc<Site>> {
        let root = address.at(RelPath::default());
        if let Some(site) = [&self.own, &self.shared].into_iter().find(|site| site.root == root) {
            return Some(site.clone());
        }
        if !view.reaches(Origin::Elsewhere) || !workspace::exists(&self.environment, &root.workspace) {
            return None;
        }
        let site = match &root.root {
            Root::Workspace | Root::Projects => return None,
            Root::Shared | Root::Chats => {
                Site::of_workspace(&self.environment, self.wiring.readers, root.clone(), Origin::Elsewhere)
            }
            Root::Project(alias) => {
                let members = workspace::members(&self.environment, &root.workspace);
                let member = members.into_iter().find(|member| member.alias == *alias)?;
                let project = Project::with_key(&self.environment, member.path.clone(), member.key.clone());
                Site::of_project(&self.environment, self.wiring.readers, project, root.clone(), Origin::Elsewhere)
            }
        };
        let mut others = locked(&self.others);
        let known = others.get(&root).filter(|known| {
            known.stores().iter().map(|store| &store.cache).eq(site.stores().iter().map(|store| &store.cache))
        });
        let site = known.cloned().unwrap_or_else(|| Arc::new(site));
        others.insert(root, site.clone());
        Some(site)
    }

    /// The sites at or below an address that `view` reaches.
    pub fn sites_within(&self, view: &View, address: &Address) -> Vec<Arc<Site>> {
        let projects = || {
            let members = workspace::members(&self.environment, &address.workspace);
            let mut roots: Vec<Root> = members.into_iter().map(|member| Root::Project(member.alias)).collect();
            // Without a writable home, the current project is on no list.
            if self.project().is_some()
                && self.root().workspace == address.workspace
                && !roots.contains(&self.root().root)
            {
                roots.push(self.root().root.clone());
            }
            roots
        };
        let roots = match &address.root {
            Root::Workspace => [vec![Root::Shared, Root::Chats], projects()].concat(),
            Root::Projects => projects(),
            root => vec![root.clone()],
        };
        roots.into_iter().filter_map(|root| self.site(view, &Address { root, ..address.clone() })).collect()
    }
}

/// The one answer for what is missing and for what is hidden.
pub fn not_found(reference: &str) -> Error {
    let hint = "Find it with `tacit search` or `tacit list`. `tacit check` names files that are withheld.";
    Error::new(Code::NotFound, format!("nothing is at {reference}"), hint)
}
