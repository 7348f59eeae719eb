//! The server's state, and the one way that a request reaches the engine.

use std::{
    ops::Deref,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
};

use tacit_engine::{Call, Environment};
use tacit_model::{Cancel, Error, RelPath, Result};
use tokio::runtime::Handle;
use tower_lsp_server::{Client, ls_types::Uri};

use super::{
    Project, Route,
    abilities::Abilities,
    diagnostics::Published,
    documents::{Document, Documents},
    locked,
    projects::Opened,
    switches::Switches,
    updates::Updates,
};
use crate::{environment, indexer::Activity};

#[derive(Clone)]
pub struct Server(pub(super) Arc<State>);

pub struct State {
    pub client: Client,
    pub environment: Environment,
    pub started_in: PathBuf,
    pub activity: Activity,
    pub abilities: OnceLock<Abilities>,
    pub switches: Mutex<Switches>,
    pub documents: Mutex<Documents>,
    /// The editor's workspace folders.
    pub folders: Mutex<Vec<PathBuf>>,
    pub opened: Mutex<Opened>,
    pub updates: Updates,
    pub published: Mutex<Published>,
    runtime: Handle,
}

impl Deref for Server {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

/// A cancelled request's future is dropped, and this tells the thread that works for it.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Server {
    pub fn new(client: Client, environment: Environment, started_in: PathBuf) -> Self {
        Self(Arc::new(State {
            client,
            environment,
            started_in,
            activity: Activity::default(),
            abilities: OnceLock::new(),
            switches: Mutex::default(),
            documents: Mutex::default(),
            folders: Mutex::default(),
            opened: Mutex::default(),
            updates: Updates::default(),
            published: Mutex::default(),
            runtime: Handle::current(),
        }))
    }

    pub fn abilities(&self) -> Abilities {
        self.abilities.get().copied().unwrap_or_default()
    }

    pub fn switches(&self) -> Switches {
        *locked(&self.switches)
    }

    pub fn document(&self, uri: &Uri) -> Option<Document> {
        locked(&self.documents).get(uri)
    }

    pub fn document_at(&self, path: &Path) -> Option<Document> {
        locked(&self.documents).at(path)
    }

    /// Runs engine work on a thread of its own. It is cancelled with the request, and a panic in it is one error.
    pub async fn run<T: Send + 'static>(
        &self,
        route: Route,
        work: impl FnOnce(&Project, &Call) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let cancel = CancelOnDrop(Cancel::default());
        let mut call = Call::new(route.agent.clone().unwrap_or_else(|| environment::viewer(&self.environment)))
            .cancelled_by(cancel.0.clone());
        call.slots.get(|| locked(&self.documents).unsaved());
        if let Some(token) = &route.progress {
            call = call.reporting_to(Arc::new(self.bar(token.clone())));
        }
        let (server, mut call) = (self.clone(), if route.is_quick { call.quick() } else { call });
        let answer = self.blocking(move || {
            let project = server.project_for(&route)?;
            call.watched = project.indexer.watches_everything();
            work(&project, &call)
        });
        answer.await?
    }

    /// As `run`, for an open file of a checkout. For any other file the answer is empty.
    pub async fn on_code<T: Default + Send + 'static>(
        &self,
        document: Option<Document>,
        work: impl FnOnce(&Project, &Call, &RelPath, &Document) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Some(document) = document else { return Ok(T::default()) };
        self.run(Route::file(&document.path).quick(), move |project, call| {
            let Some(place) = project.place_of(&document.path) else { return Ok(T::default()) };
            let mut call = Call::new(call.viewer.clone()).quick().cancelled_by(call.cancel.clone());
            // ADRs are read afresh for these answers.
            call.watched = project.indexer.watches_records();
            work(project, &call, &place, &document)
        })
        .await
    }

    pub async fn blocking<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.runtime.spawn_blocking(work).await.map_err(Error::internal)
    }

    /// As `spawn`, for work that the person asked for, and whose failure they must hear of.
    pub fn spawn_for_person<Work>(&self, work: impl FnOnce(Self) -> Work)
    where
        Work: Future<Output = Result<()>> + Send + 'static,
    {
        let (server, work) = (self.clone(), work(self.clone()));
        self.spawn(async move {
            if let Err(error) = work.await {
                server.complain(&error).await;
            }
        });
    }

    /// Starts work that no request waits for, from any thread. The server is not idle until it ends.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        let busy = self.activity.begin();
        self.runtime.spawn(async move {
            work.await;
            drop(busy);
        });
    }
}
