//! Declares public `tacit/*` requests as a table.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tacit_model::{Code, Error, Result};

/// The last parts of the names of the methods that overwrite what their caller read.
const REVISED: [&str; 15] = [
    "edit",
    "forget",
    "review",
    "trust",
    "pin",
    "unpin",
    "apply",
    "dismiss",
    "revert",
    "validate",
    "accept",
    "reject",
    "approve",
    "deprecate",
    "delete",
];

/// For a method without arguments.
#[derive(serde::Deserialize)]
pub struct Nothing {}

/// As in a script on the command line, a change must say which revision it means.
pub(super) fn arguments<T: DeserializeOwned>(method: &str, given: Map<String, Value>) -> Result<T> {
    let usage =
        |fault: String| Error::new(Code::Usage, format!("{method}: {fault}"), "docs/protocol.md lists its parameters.");
    let is_revised =
        REVISED.iter().any(|verb| method.rsplit('/').next() == Some(verb)) || given.contains_key("version");
    if is_revised && !given.get("revision").is_some_and(Value::is_string) {
        return Err(usage("`revision` is missing".to_owned()));
    }
    serde_json::from_value(Value::Object(given)).map_err(|cause| usage(cause.to_string()))
}

/// Each row is a method's name, the type of its arguments and the engine's call.
macro_rules! table {
    ($($name:literal, $arguments:ty, |$engine:ident, $call:ident, $given:pat_param| $work:expr;)*) => {
        type Service = tower_lsp_server::LspServiceBuilder<super::Server>;
        type Given = super::methods::Params<serde_json::Map<String, serde_json::Value>>;

        pub fn register(service: Service) -> Service {
            service $(.custom_method($name, {
                async fn answer(server: &super::Server, params: Given) -> tower_lsp_server::jsonrpc::Result<serde_json::Value> {
                    let route = params.route(None, &[]);
                    let $given = super::table::arguments::<$arguments>($name, params.arguments).map_err(super::failure)?;
                    let answered = server.run(route, move |$engine, $call| {
                        serde_json::to_value($work).map_err(tacit_model::Error::internal)
                    });
                    answered.await.map_err(super::failure)
                }
                answer
            }))*
        }
    };
}

pub(super) use table;
