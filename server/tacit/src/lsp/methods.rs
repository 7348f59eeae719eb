//! Serves the tables of `tacit/*` requests, and `tacit/idle`.

use serde::Deserialize;
use serde_json::{Map, Value};
use tacit_editor::{METHODS, Manner, REQUESTS, Request};
use tower_lsp_server::{
    LspServiceBuilder,
    jsonrpc::{Error, Result},
    ls_types::{ProgressToken, Uri, notification::Notification},
};

use super::{Route, Server, failure, uri};

/// The author that notes name when the editor's model wrote them.
const EDITORS_MODEL: &str = "vscode/chat";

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
    REQUESTS.iter().chain(METHODS).fold(service.custom_method("tacit/idle", idle), |service, request| {
        service.custom_method(request.name, move |server: &Server, params| answer(server.clone(), request, params))
    })
}

async fn answer(server: Server, request: &Request, params: Params) -> Result<Value> {
    let (manner, given) = (request.manner, Value::Object(params.arguments));
    let (address, file) = request.place(&given);
    let route = Route {
        is_exact: params.uri.is_some(),
        is_quick: matches!(manner, Manner::QuickQuery | Manner::ChatPrompt),
        ..Route::new(address, params.uri.as_ref().map_or(file, uri::to_path).as_deref())
    };
    let model = matches!(manner, Manner::ChatTool | Manner::ChatPrompt).then_some(EDITORS_MODEL);
    let route = route.for_agent(model.or(params.agent.as_deref())).with_progress(params.work_done_token);
    let is_query = matches!(manner, Manner::Query | Manner::QuickQuery);
    let work = request
        .prepare(given)
        .map_err(|cause| if is_query { Error::invalid_params(cause.message) } else { failure(cause) })?;
    let answer = server.run(route, |project, call| work(project, call)).await;
    if manner == Manner::Action {
        server.changed();
    }
    let is_for_person = request.name.starts_with("tacit/ui/");
    answer.map_err(|mut cause| {
        if is_for_person {
            cause.hint = tacit_editor::without_terminal(&cause.hint);
        }
        failure(cause)
    })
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
