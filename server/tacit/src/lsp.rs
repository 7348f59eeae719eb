//! `tacit lsp`: the language server, on standard input and output.

mod abilities;
mod actions;
mod code_action;
mod commands;
mod definition;
mod diagnostics;
mod dispatch;
mod documents;
mod guard;
mod hover;
mod lifecycle;
mod marks;
mod methods;
mod pages;
mod position;
mod progress;
mod projects;
mod server;
mod switches;
mod symbols;
mod sync;
mod updates;
mod uri;

use std::{
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use guard::{Guard, Input};
use projects::{Project, Route};
use server::Server;
use tacit_model::{Code, Error, OrLog, Result};
use tokio::sync::oneshot;
use tower_lsp_server::{LspService, jsonrpc};

use crate::{cli::Options, environment, incoming};

/// Slow requests and open questions must not keep a hover waiting for its turn.
const REQUESTS_AT_ONCE: usize = 256;
/// How long answers that are under way get once the client has gone. Writes are atomic, so stopping loses nothing.
const FAREWELL: Duration = Duration::from_secs(1);
/// LSP's code for a request that was understood and failed.
const REQUEST_FAILED: i64 = -32803;

/// Returns when the client says `exit` or closes our input.
pub fn serve(options: &Options) -> Result<()> {
    let environment = environment::read(options.profile.clone())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(Error::internal)?;
    let folder = tacit_disk::canonical(options.folder.as_deref().unwrap_or(Path::new(".")))?;
    // A draft that cannot be moved still works where it is.
    tacit_engine::pages::take_over_drafts(&environment).or_log("move drafts out of the cache");
    let refusal = incoming::Refusal::default();
    runtime.block_on(async {
        let service = LspService::build(|client| Server::new(client, environment, folder));
        let (service, socket) = methods::register(service).finish();
        let (ended, end) = oneshot::channel();
        let input = Input { reader: incoming::framed(&refusal), ended: Some(ended) };
        let transport = tower_lsp_server::Server::new(input, tokio::io::stdout(), socket);
        let farewell = async {
            let _ = end.await;
            tokio::time::sleep(FAREWELL).await;
        };
        tokio::select! {
            () = transport.concurrency_level(REQUESTS_AT_ONCE).serve(Guard(service)) => {}
            () = farewell => {}
        }
    });
    runtime.shutdown_background();
    refusal.check()
}

/// The error's code, message and hint are its `data`.
fn failure(error: Error) -> jsonrpc::Error {
    let code = match error.code {
        Code::Cancelled => jsonrpc::ErrorCode::RequestCancelled,
        Code::Internal => jsonrpc::ErrorCode::InternalError,
        _ => jsonrpc::ErrorCode::ServerError(REQUEST_FAILED),
    };
    jsonrpc::Error { code, data: serde_json::to_value(&error).ok(), message: error.message.into() }
}

/// A panic costs one request, not every later one that needs the same lock.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
