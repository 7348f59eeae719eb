//! The commands behind lenses and code actions, and `workspace/executeCommand`.
//!
//! Our own extension runs its commands itself. For other editors we do, after answering, since a person may take
//! minutes over a question and editors give up on a request long before that.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tacit_editor::Invocation;
use tacit_model::{Address, Error, Result};
use tower_lsp_server::ls_types::{Command, ExecuteCommandParams};

use super::{
    Route, Server,
    abilities::Abilities,
    actions::{Draft, Submit},
    pages::Subject,
};

/// Takes an address, or none for the tree, and a file of the project.
const SHOW: &str = "tacit.show";
/// Takes an invocation and a file of the project.
const RUN: &str = "tacit.run";
/// These take a draft's path.
pub const SUBMIT: &str = "tacit.submit";
pub const DISCARD: &str = "tacit.discard";
pub const ALL: [&str; 4] = [SHOW, RUN, SUBMIT, DISCARD];

pub fn command(title: String, name: &str, arguments: Vec<Value>) -> Command {
    Command::new(title, name.to_owned(), Some(arguments))
}

/// Only our own extension can be given several addresses.
pub fn show(abilities: Abilities, title: String, addresses: &[&Address], from: &Path) -> Command {
    match abilities.cards {
        true => command(title, "tacit.open", addresses.iter().map(|address| json!(address)).collect()),
        false => command(title, SHOW, vec![json!(addresses.first()), json!(from.to_str())]),
    }
}

pub fn run(abilities: Abilities, title: String, invocation: &Invocation, from: &Path) -> Command {
    match abilities.cards {
        true => command(title, "tacit.invoke", vec![json!(invocation)]),
        false => command(title, RUN, vec![json!(invocation), json!(from.to_str())]),
    }
}

pub fn execute(server: &Server, params: ExecuteCommandParams) {
    server.spawn_for_person(|server| async move {
        let route = |address: Option<Address>| -> Result<Route> {
            Ok(Route::new(address, argument::<Option<PathBuf>>(&params, 1)?.as_deref()))
        };
        match params.command.as_str() {
            SHOW => {
                let address: Option<Address> = argument(&params, 0)?;
                server.show_page(&route(address.clone())?, address.map_or(Subject::Tree, Subject::Item)).await
            }
            RUN => {
                let invocation: Invocation = argument(&params, 0)?;
                server.pursue(&route(invocation.target.address.clone())?, invocation).await
            }
            SUBMIT => server.submit(argument(&params, 0)?, Submit::Chosen).await,
            DISCARD => Draft::remove(&argument::<PathBuf>(&params, 0)?),
            other => Err(Error::invalid(format!("{other:?} is not a command"), format!("Use {}.", ALL.join(", ")))),
        }
    });
}

fn argument<T: DeserializeOwned>(params: &ExecuteCommandParams, index: usize) -> Result<T> {
    serde_json::from_value(params.arguments.get(index).cloned().unwrap_or_default()).map_err(|cause| {
        let message = format!("argument {} of {} cannot be read: {cause}", index + 1, params.command);
        Error::invalid(message, "Run it from a code action.")
    })
}
