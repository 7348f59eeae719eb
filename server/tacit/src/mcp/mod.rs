//! `tacit mcp`: the Model Context Protocol server, on standard input and output. Every call has an agent's rights.

mod project;
mod server;

use std::path::Path;

use project::Project;
use rmcp::{ServiceExt, service::ServerInitializeError};
use server::Server;
use tacit_model::{Code, Error, Result};

use crate::{cli::Options, environment, incoming};

/// Returns when the client closes our input.
pub fn serve(options: &Options) -> Result<()> {
    let folder = options.folder.as_deref().unwrap_or(Path::new("."));
    let open = || Project::open(environment::read(options.profile.clone())?, folder);
    // A client shows a server that exits as broken, so a disabled one stays and offers nothing.
    let project = (!environment::is_on("TACIT_DISABLE")).then(open).transpose()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(Error::internal)?;
    let refusal = incoming::Refusal::default();
    let served = runtime.block_on(async {
        match Server::new(project).serve((incoming::lines(&refusal), tokio::io::stdout())).await {
            Ok(running) => running.waiting().await.map(drop).map_err(Error::internal),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(Error::new(
                Code::Malformed,
                format!("the client did not start a session: {cause}"),
                "An agent runs this command. `tacit setup` connects one.",
            )),
        }
    });
    // Work that is still running has nobody to answer to. Writes are atomic, so stopping loses nothing.
    runtime.shutdown_background();
    refusal.check().and(served)
}
