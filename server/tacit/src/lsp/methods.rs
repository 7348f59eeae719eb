//! Serves the table of public `tacit/*` requests, and `tacit/idle`.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};
use tacit_editor::{Manner, REQUESTS, Request};
use tower_lsp_server::{
    LspServiceBuilder,
    jsonrpc::{Error, Result},
    ls_types::{ProgressToken, Uri, notification::Notification},
};

use super::{Route, Server, failure, uri};

/// A command's arguments, and what every method takes beside them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    /// A file or folder of the project that is meant.
    uri: Option<Uri>,
    /// Set by a model's tool, which then has an agent's view.
    agent: Option<String>,
    work_done_token: Option<ProgressToken>,
    #[serde(flatten)]
    arguments: Map<String, Value>,
}

enum Flush {}

impl Notification for Flush {
    type Params = ();
    const METHOD: &str = "$/flush";
}

pub fn register(service: LspServiceBuilder<Server>) -> LspServiceBuilder<Server> {
    REQUESTS.iter().fold(service.custom_method("tacit/idle", idle), |service, request| {
        service.custom_method(request.name, move |server: &Server, params| answer(server.clone(), request, params))
    })
}

async fn answer(server: Server, request: &Request, params: Params) -> Result<Value> {
    let is_query = matches!(request.manner, Manner::Query | Manner::QuickQuery);
    let argument = |name: &str| params.arguments.get(name).filter(|_| is_query);
    let address = ["address", "in"].into_iter().find_map(|name| argument(name)?.as_str()?.parse().ok());
    let in_play = || {
        let files = argument("files")?.as_array()?.iter().filter_map(Value::as_str);
        files.map(Path::new).find(|file| file.is_absolute()).map(Path::to_owned)
    };
    let route = Route {
        is_exact: params.uri.is_some(),
        is_quick: request.manner == Manner::QuickQuery,
        ..Route::new(address, params.uri.as_ref().map_or_else(in_play, uri::to_path).as_deref())
    };
    let route = route.for_agent(params.agent.as_deref()).with_progress(params.work_done_token);
    let work = request
        .prepare(params.arguments)
        .map_err(|cause| if is_query { Error::invalid_params(cause.message) } else { failure(cause) })?;
    server.run(route, |project, call| work(project, call)).await.map_err(failure)
}

/// Answers once every message and every change on disk before it has been dealt with, and the results are sent.
async fn idle(server: &Server, _: Value) -> Result<()> {
    let worker = server.clone();
    let asked = server.blocking(move || worker.projects().iter().for_each(|project| project.indexer.catch_up()));
    asked.await.map_err(failure)?;
    server.activity.idle().await;
    // The transport may let an answer overtake the last notification, so let that be one without meaning.
    server.client.send_notification::<Flush>(()).await;
    Ok(())
}
