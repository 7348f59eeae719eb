//! The public `tacit/*` requests, which answer with the same JSON as the commands.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use tacit_engine::{
    recall::{self, Recall, Recalled},
    search::{self, Found, Search},
    tree::{self, Document, List, Page},
};
use tower_lsp_server::{
    jsonrpc::Result,
    ls_types::{ProgressToken, Uri, notification::Notification},
};

use super::{Route, Server, failure, uri};

/// A command's arguments, and what every method takes beside them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params<Arguments> {
    /// A file or folder of the project that is meant.
    uri: Option<Uri>,
    /// Set by a model's tool, which then has an agent's view.
    agent: Option<String>,
    work_done_token: Option<ProgressToken>,
    #[serde(flatten)]
    pub(super) arguments: Arguments,
}

#[derive(Deserialize)]
pub struct Read {
    address: String,
}

enum Flush {}

impl Notification for Flush {
    type Params = ();
    const METHOD: &str = "$/flush";
}

impl<Arguments> Params<Arguments> {
    pub(super) fn route(&self, address: Option<&str>, files: &[String]) -> Route {
        let in_play = || files.iter().map(PathBuf::from).find(|file| Path::is_absolute(file));
        let file = self.uri.as_ref().map_or_else(in_play, uri::to_path);
        let route = Route::new(address.and_then(|address| address.parse().ok()), file.as_deref());
        let route = Route { is_exact: self.uri.is_some(), ..route };
        route.for_agent(self.agent.as_deref()).with_progress(self.work_done_token.clone())
    }
}

impl Server {
    pub async fn list(&self, params: Params<List>) -> Result<Page> {
        let route = params.route(params.arguments.address.as_deref(), &[]);
        self.run(route, |engine, call| tree::list(engine, call, params.arguments)).await.map_err(failure)
    }

    pub async fn read(&self, params: Params<Read>) -> Result<Document> {
        let route = params.route(Some(&params.arguments.address), &[]);
        self.run(route, move |engine, call| tree::read(engine, call, &params.arguments.address)).await.map_err(failure)
    }

    pub async fn search(&self, params: Params<Search>) -> Result<Found> {
        let route = params.route(params.arguments.within.as_deref(), &params.arguments.files).quick();
        self.run(route, |engine, call| search::search(engine, call, params.arguments)).await.map_err(failure)
    }

    pub async fn recall(&self, params: Params<Recall>) -> Result<Recalled> {
        let route = params.route(None, &params.arguments.files).quick();
        self.run(route, |engine, call| recall::recall(engine, call, params.arguments)).await.map_err(failure)
    }

    /// Answers once every message and every change on disk before it has been dealt with, and the results are sent.
    pub async fn idle(&self, _: serde_json::Value) -> Result<()> {
        let server = self.clone();
        let asked = self.blocking(move || server.projects().iter().for_each(|project| project.indexer.catch_up()));
        asked.await.map_err(failure)?;
        self.activity.idle().await;
        // The transport may let an answer overtake the last notification, so let that be one without meaning.
        self.client.send_notification::<Flush>(()).await;
        Ok(())
    }
}
