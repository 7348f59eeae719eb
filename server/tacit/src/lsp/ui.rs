//! The `tacit/ui/*` requests, which are private to our own extension.

use tacit_editor::{
    Button, Card, CardParams, Children, ChildrenParams, Form, Found, Invocation, Method, Outcome, RecallParams,
    Recalled, RunParams, SearchParams, Status, Target, ToolParams, methods,
};
use tower_lsp_server::{LspServiceBuilder, jsonrpc::Result, ls_types::ProgressToken};

use super::{Route, Server, failure};

/// The author that records name when the editor's model wrote them.
const AGENT: &str = "vscode/chat";

pub fn register(service: LspServiceBuilder<Server>) -> LspServiceBuilder<Server> {
    service
        .custom_method(methods::ListChildren::NAME, children)
        .custom_method(methods::ShowCard::NAME, card)
        .custom_method(methods::Search::NAME, search)
        .custom_method(methods::ListActions::NAME, actions)
        .custom_method(methods::Ask::NAME, form)
        .custom_method(methods::Run::NAME, run)
        .custom_method(methods::ShowStatus::NAME, status)
        .custom_method(methods::Recall::NAME, recall)
        .custom_method(methods::UseTool::NAME, tool)
}

async fn children(server: &Server, params: ChildrenParams) -> Result<Children> {
    let (route, everywhere) = (Route::new(params.address.clone(), None), server.clone());
    let listed = server.run(route, move |engine, call| {
        let mut children = tacit_editor::ui_children(engine, call, &params)?;
        let open = everywhere.projects();
        for node in &mut children.nodes {
            node.current |= open.iter().any(|project| *project.root() == node.address);
        }
        Ok(children)
    });
    listed.await.map_err(failure)
}

async fn card(server: &Server, params: CardParams) -> Result<Card> {
    let route = Route::new(params.address.parse().ok(), params.file.as_deref());
    server.run(route, move |engine, call| tacit_editor::ui_card(engine, call, &params.address)).await.map_err(failure)
}

async fn search(server: &Server, params: SearchParams) -> Result<Found> {
    let route = Route::from(&params.within).quick();
    server.run(route, move |engine, call| tacit_editor::ui_search(engine, call, &params)).await.map_err(failure)
}

async fn actions(server: &Server, target: Target) -> Result<Vec<Button>> {
    server
        .run(Route::from(&target).quick(), move |engine, call| tacit_editor::ui_actions(engine, call, &target))
        .await
        .map_err(failure)
}

async fn form(server: &Server, invocation: Invocation) -> Result<Form> {
    let route = Route::from(&invocation.target);
    server.run(route, move |engine, call| tacit_editor::ui_form(engine, call, &invocation)).await.map_err(failure)
}

async fn run(server: &Server, RunParams { invocation, work_done_token }: RunParams) -> Result<Outcome> {
    let route = Route::from(&invocation.target).with_progress(work_done_token.map(ProgressToken::String));
    let outcome = server.run(route, move |engine, call| tacit_editor::ui_run(engine, call, &invocation)).await;
    server.changed();
    outcome.map_err(failure)
}

async fn status(server: &Server, target: Target) -> Result<Status> {
    server
        .run(Route::from(&target).quick(), |engine, call| tacit_editor::ui_status(engine, call))
        .await
        .map_err(failure)
}

async fn recall(server: &Server, params: RecallParams) -> Result<Recalled> {
    let route = Route::new(None, params.files.first().map(AsRef::as_ref)).for_agent(Some(AGENT)).quick();
    server.run(route, move |engine, call| tacit_editor::ui_recall(engine, call, &params)).await.map_err(failure)
}

async fn tool(server: &Server, params: ToolParams) -> Result<String> {
    let route = Route::new(None, params.file.as_deref()).for_agent(Some(AGENT));
    server.run(route, move |engine, call| tacit_editor::ui_tool(engine, call, &params)).await.map_err(failure)
}
