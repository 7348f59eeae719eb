//! The engine for one folder: its own site, and the way to every other.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use jiff::Timestamp;
use tacit_disk::{Git, Stamp};
use tacit_model::{
    Actor, Address, Code, Error, Origin, Purpose, RelPath, Result, Root, Scope, Signature, View, Viewer,
};

use crate::{Call, Environment, Project, Settings, meaning::Meaning, site::Site, store::Store, workspace};

/// Cheap to open, and safe to share between threads. Any number of processes may open the same folder.
pub struct Engine {
    pub environment: Environment,
    /// Where it was opened. Typed paths start here.
    pub(crate) folder: PathBuf,
    /// The project around that folder, else Chats.
    pub(crate) own: Arc<Site>,
    pub(crate) shared: Arc<Site>,
    others: Mutex<HashMap<Address, Arc<Site>>>,
    pub(crate) settings: Mutex<Option<(Stamp, Settings)>>,
    pub(crate) meaning: Meaning,
    pub(crate) code: crate::code::CodeIndexes,
    person: OnceLock<String>,
}

/// A panic in one request must not take the others with it, and what these locks guard can be rebuilt.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Engine {
    pub fn open(environment: Environment, folder: &Path) -> Result<Self> {
        let folder = tacit_disk::canonical(folder)?;
        // Reads go on without them, and a write says what failed.
        for private in [&environment.home, &environment.cache] {
            let _ = tacit_disk::create_private_folder(private);
        }
        let root = |workspace: &str, root| Address::new(workspace, root, RelPath::default());
        let own = match Project::around(&environment, &folder) {
            Some(project) => {
                let member = workspace::membership(&environment, &project);
                project.note_sighting(&environment, crate::project::Look::Quick);
                Site::of_project(&environment, project, &member, Origin::Own)
            }
            None => Site::of_workspace(&environment, root(&workspace::current(&environment), Root::Chats), Origin::Own),
        };
        let shared = Site::of_workspace(&environment, root(&own.root.workspace, Root::Shared), Origin::Shared);
        Ok(Self {
            environment,
            folder,
            own: Arc::new(own),
            shared: Arc::new(shared),
            others: Mutex::default(),
            settings: Mutex::default(),
            meaning: Meaning::default(),
            code: Default::default(),
            person: OnceLock::new(),
        })
    }

    /// Records what a new clone is known by, where opening had no time to. For callers without a deadline.
    pub fn note_checkout(&self) {
        self.project().inspect(|project| project.note_sighting(&self.environment, crate::project::Look::Thorough));
    }

    /// None outside any project.
    pub fn project(&self) -> Option<&Project> {
        self.own.project.as_ref()
    }

    /// The address of the current project, or of Chats.
    pub fn root(&self) -> &Address {
        &self.own.root
    }

    /// This work tree's folder in the cache, for leases and other disposable files.
    pub fn cache_folder(&self) -> &Path {
        &self.own.team.cache
    }

    pub(crate) fn require_project(&self) -> Result<&Project> {
        self.project().ok_or_else(|| {
            Error::invalid(
                "this needs a project",
                "Run it in a checkout, or name one with -C. The home folder is never one.",
            )
        })
    }

    /// What a project or chat reads by default: its own stores, then Shared.
    pub(crate) fn own_stores(&self) -> Vec<Arc<Store>> {
        [self.own.stores(), self.shared.stores()].concat()
    }

    pub(crate) fn view(&self, call: &Call, purpose: Purpose) -> Result<View> {
        self.require_sync_on(call)?;
        Ok(View {
            viewer: call.viewer.clone(),
            purpose,
            disclosure: self.disclosure()?,
            scope: Scope::Main,
            deprecated: false,
        })
    }

    /// The site that an address lies in, if there is one and `view` reaches it.
    pub(crate) fn site(&self, view: &View, address: &Address) -> Option<Arc<Site>> {
        let root = address.at(RelPath::default());
        if let Some(site) = [&self.own, &self.shared].into_iter().find(|site| site.root == root) {
            return Some(site.clone());
        }
        if !view.reaches(Origin::Elsewhere) || !workspace::exists(&self.environment, &root.workspace) {
            return None;
        }
        let site = match &root.root {
            Root::Workspace | Root::Projects => return None,
            Root::Shared | Root::Chats => Site::of_workspace(&self.environment, root.clone(), Origin::Elsewhere),
            Root::Project(alias) => {
                let members = workspace::members(&self.environment, &root.workspace);
                let member = members.into_iter().find(|member| member.alias == *alias)?;
                let project = Project::with_key(&self.environment, member.path.clone(), member.key.clone());
                Site::of_project(&self.environment, project, &member, Origin::Elsewhere)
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
    pub(crate) fn sites_within(&self, view: &View, address: &Address) -> Vec<Arc<Site>> {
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

    /// A full address, or a path relative to the current project such as `memories/facts`.
    pub fn address(&self, text: &str) -> Result<Address> {
        if text.trim_start().starts_with("tacit:") { text.parse() } else { Ok(self.root().at(text.trim().parse()?)) }
    }

    /// Who is calling, and now.
    pub(crate) fn signature(&self, call: &Call) -> Signature {
        let by = match &call.viewer {
            Viewer::Agent { name } => Actor::Agent(name.clone()),
            Viewer::Person => Actor::Person(self.person.get_or_init(|| self.person_name()).clone()),
        };
        Signature { by, at: Timestamp::from_second(Timestamp::now().as_second()).ok() }
    }

    fn person_name(&self) -> String {
        let chosen = self.settings().and_then(|settings| settings.section::<Option<String>>("name")).ok().flatten();
        let chosen = chosen.filter(|name| !name.trim().is_empty());
        let login =
            || ["USER", "USERNAME"].into_iter().find_map(|name| self.environment.variable(name)).map(str::to_owned);
        tacit_text::one_line(
            &chosen.or_else(|| Git::user_name(&self.folder)).or_else(login).unwrap_or_else(|| "unnamed".to_owned()),
        )
    }
}

/// The one answer for what is missing and for what is hidden.
pub(crate) fn not_found(reference: &str) -> Error {
    let hint = "Find it with `tacit search` or `tacit list`. `tacit check` names files that are withheld.";
    Error::new(Code::NotFound, format!("nothing is at {reference}"), hint)
}
