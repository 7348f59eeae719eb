//! Declares public `tacit/*` requests as a table.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tacit_model::{Code, Error, Result};

/// Whether a method overwrites what its caller read. As in a script on the command line, it must then say what that was.
#[derive(Clone, Copy)]
pub(super) enum Revises {
    Always,
    Never,
    /// Only when it is given this parameter.
    With(&'static str),
}

/// For a method without arguments.
#[derive(serde::Deserialize)]
pub struct Nothing {}

pub(super) fn arguments<T: DeserializeOwned>(method: &str, revises: Revises, given: Map<String, Value>) -> Result<T> {
    let usage =
        |fault: String| Error::new(Code::Usage, format!("{method}: {fault}"), "docs/protocol.md lists its parameters.");
    let is_revised = match revises {
        Revises::Always => true,
        Revises::Never => false,
        Revises::With(parameter) => given.contains_key(parameter),
    };
    if is_revised && !given.get("revision").is_some_and(Value::is_string) {
        return Err(usage("`revision` is missing".to_owned()));
    }
    serde_json::from_value(Value::Object(given)).map_err(|cause| usage(cause.to_string()))
}

/// Each row is a method's name, whether it `Revises`, the type of its arguments and the engine's call.
macro_rules! table {
    ($($name:literal, $revises:expr, $arguments:ty, |$engine:ident, $call:ident, $given:pat_param| $work:expr;)*) => {
        type Service = tower_lsp_server::LspServiceBuilder<super::Server>;
        type Given = super::methods::Params<serde_json::Map<String, serde_json::Value>>;

        pub fn register(service: Service) -> Service {
            service $(.custom_method($name, {
                async fn answer(server: &super::Server, params: Given) -> tower_lsp_server::jsonrpc::Result<serde_json::Value> {
                    let route = params.route(None, &[]);
                    let $given = super::table::arguments::<$arguments>($name, $revises, params.arguments).map_err(super::failure)?;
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
