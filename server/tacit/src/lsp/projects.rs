//! The projects behind the editor's folders, and which of them a request is for.

use std::{
    ops::Deref,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
};

use tacit_disk::Git;
use tacit_engine::{
    Engine,
    pages::{drafts_folder, pages_folder},
};
use tacit_model::{Address, Code, Error, OrLog, Progress, RelPath, Result, Viewer};
use tower_lsp_server::ls_types::{MessageType, ProgressToken};

use super::{Server, diagnostics::LastCheck, locked, pages, server::State, uri};
use crate::indexer::{Indexer, Listener, News};

/// Which project a request is for, and on whose behalf. By default the first project, for the person.
#[derive(Clone, Default)]
pub struct Route {
    pub(super) address: Option<Address>,
    pub(super) file: Option<PathBuf>,
    pub(super) agent: Option<Viewer>,
    pub(super) progress: Option<Option<ProgressToken>>,
    pub(super) is_quick: bool,
    /// The client named the project, so no other may stand in for it.
    pub(super) is_exact: bool,
}

impl Route {
    /// The address decides if an open project has it, else the file.
    pub fn new(address: Option<Address>, file: Option<&Path>) -> Self {
        Self { address, file: file.map(Path::to_owned), ..Self::default() }
    }

    pub fn file(path: &Path) -> Self {
        Self::new(None, Some(path))
    }

    pub fn for_agent(self, name: Option<&str>) -> Self {
        Self { agent: name.map(Viewer::agent), ..self }
    }

    /// For keystrokes and prompts, which do not look at every file for changes.
    pub fn quick(self) -> Self {
        Self { is_quick: true, ..self }
    }

    /// Shows the call's steps, under the client's token if it gave one.
    pub fn with_progress(self, token: Option<ProgressToken>) -> Self {
        Self { progress: Some(token), ..self }
    }
}

/// An engine with its indexer.
pub struct Project {
    engine: Arc<Engine>,
    /// The top of its checkout, or the folder that it was opened in.
    pub top: PathBuf,
    pub indexer: Indexer,
    /// The folders of its pages and of its drafts.
    pub pages: PathBuf,
    pub drafts: PathBuf,
    pub shown: pages::Shown,
    pub last_check: Mutex<LastCheck>,
}

impl Deref for Project {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl Project {
    /// Nothing for a file outside the checkout.
    pub fn place_of(&self, path: &Path) -> Option<RelPath> {
        RelPath::below(&self.project()?.root, path)
    }
}

/// Each open project with a folder of the editor that keeps it open. Several folders may share one.
pub type Opened = Vec<(PathBuf, Arc<Project>)>;

impl Server {
    /// Opens what the editor's folders lack and closes what they have left. It blocks.
    pub(super) fn projects(&self) -> Vec<Arc<Project>> {
        let mut opened = locked(&self.opened);
        let folders = self.folders();
        // A write to a checkout that was moved or removed would make its folder again.
        opened.retain(|(folder, project)| folders.contains(folder) && project.top.is_dir());
        for folder in &folders {
            // One that is missing now may come back, as a network drive does.
            if !opened.iter().any(|(known, _)| known == folder) {
                self.open(&mut opened, folder, &self.start_of(folder)).or_log("open a folder");
            }
        }
        let mut projects: Vec<Arc<Project>> = Vec::new();
        for (_, project) in opened.iter() {
            if !projects.iter().any(|known| Arc::ptr_eq(known, project)) {
                projects.push(project.clone());
            }
        }
        projects
    }

    /// It blocks.
    pub(super) fn project_for(&self, route: &Route) -> Result<Arc<Project>> {
        let projects = self.projects();
        let by_file = route.file.as_deref().and_then(|file| self.project_around(&projects, &uri::real(file)));
        let has_address = |project: &&Arc<Project>| {
            route.address.as_ref().is_some_and(|address| address.at(RelPath::default()) == *project.root())
        };
        // Work trees of one project share its addresses, so the file's own comes first.
        let found = by_file.iter().chain(&projects).find(has_address).or(by_file.as_ref());
        if found.is_none() && route.is_exact {
            let hint = "Add its folder to the workspace, or leave `uri` out for the first folder's project.";
            return Err(Error::new(Code::NotFound, "`uri` lies in no open project", hint));
        }
        found
            .or(projects.first())
            .cloned()
            .ok_or_else(|| Error::new(Code::NotFound, "the editor's folders do not exist", "Open a folder."))
    }

    /// Closes projects that have been renamed, moved to another workspace or made a repository, so that they open anew.
    pub(super) fn drop_outdated_projects(&self) {
        let got_git = |it: &Project| it.project().is_some_and(|it| it.git.is_none()) && Git::at(&it.top).is_some();
        locked(&self.opened).retain(|(_, project)| !tacit_engine::arrange::is_outdated(project) && !got_git(project));
    }

    /// A repository inside a folder is a project of its own. It opens when one of its files does, as a page's does.
    fn project_around(&self, projects: &[Arc<Project>], file: &Path) -> Option<Arc<Project>> {
        if let Some(owner) = projects.iter().find(|project| project.has_page(file)) {
            return Some(owner.clone());
        }
        if let Some(top) = pages::project_of(&self.environment, file) {
            let mut opened = locked(&self.opened);
            let (folder, _) = opened.first()?.clone();
            return self.open(&mut opened, &folder, &top).ok();
        }
        let around = projects.iter().filter(|project| file.starts_with(&project.top));
        let outer = around.max_by_key(|project| project.top.as_os_str().len());
        let mut below = file.ancestors().take_while(|folder| outer.is_some_and(|outer| *folder != outer.top));
        let Some(nested) = below.find_map(Git::at) else { return outer.cloned() };
        let mut opened = locked(&self.opened);
        let (folder, _) = opened.iter().find(|(_, open)| outer.is_some_and(|outer| Arc::ptr_eq(open, outer)))?.clone();
        self.open(&mut opened, &folder, &nested.work_tree).ok()
    }

    /// Never empty: with no folder open, the one that we were started in stands in.
    fn folders(&self) -> Vec<PathBuf> {
        let folders = locked(&self.folders).clone();
        if folders.is_empty() { vec![self.started_in.clone()] } else { folders }
    }

    /// A stray file's folder, or the one that an editor happened to start in, is not made a project and indexed.
    fn start_of(&self, folder: &Path) -> PathBuf {
        if let Some(top) = pages::project_of(&self.environment, folder) {
            return top;
        }
        let is_chosen = folder.is_dir() && locked(&self.folders).iter().any(|chosen| chosen == folder);
        let is_project = |folder: &&Path| Git::at(folder).is_some() || folder.join(".tacit").is_dir();
        let around = || folder.ancestors().find(is_project).or(folder.ancestors().last());
        if is_chosen || !folder.exists() { folder } else { around().unwrap_or(folder) }.to_owned()
    }

    fn open(&self, opened: &mut Opened, folder: &Path, start: &Path) -> Result<Arc<Project>> {
        let engine = Arc::new(Engine::open(self.environment.clone(), start)?);
        tacit_engine::brief::mend_brief_file(&engine);
        let top = engine.project().map_or(start, |project| &project.root).to_owned();
        let known = opened.iter().map(|(_, project)| project).find(|project| project.top == top).cloned();
        let project = known.unwrap_or_else(|| {
            let indexer = Indexer::start(engine.clone(), Arc::new(Relay(Arc::downgrade(&self.0))), &self.activity);
            let [pages, drafts] = [pages_folder(&self.environment), drafts_folder(&self.environment)]
                .map(|top| uri::real(&top).join(engine.cache_folder().file_name().unwrap_or_default()));
            let project = Arc::new(Project {
                engine,
                top,
                indexer,
                pages,
                drafts,
                shown: pages::Shown::default(),
                last_check: Mutex::default(),
            });
            // Drafts that were taken over may have lost the file that names their project.
            if project.drafts.is_dir() {
                project.ready_drafts().or_log("prepare the folder of drafts");
            }
            project
        });
        opened.push((folder.to_owned(), project.clone()));
        Ok(project)
    }
}

/// Passes an indexer's news to the server that owns it.
struct Relay(Weak<State>);

impl Relay {
    fn server(&self) -> Option<Server> {
        self.0.upgrade().map(Server)
    }
}

impl Listener for Relay {
    fn changed(&self, news: News<'_>) {
        self.server().inspect(|server| server.hear(news));
    }

    fn progress(&self) -> Arc<dyn Progress> {
        match self.server() {
            Some(server) => Arc::new(server.bar(None)),
            None => Arc::new(tacit_model::Silent),
        }
    }

    fn warn(&self, trouble: &Error) {
        let message = format!("Tacit: {trouble}. {}", tacit_editor::without_terminal(&trouble.hint));
        if let Some(server) = self.server() {
            server.clone().spawn(async move { server.say(MessageType::WARNING, &message).await });
        }
    }
}
