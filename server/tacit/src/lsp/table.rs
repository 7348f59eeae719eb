//! Declares public `tacit/*` requests as a table.

/// For a method without arguments.
#[derive(serde::Deserialize)]
pub struct Nothing {}

/// Each row is a method's name, the type of its arguments and the engine's call.
macro_rules! table {
    ($($name:literal, $arguments:ty, |$engine:ident, $call:ident, $given:pat_param| $work:expr;)*) => {
        pub fn register(service: tower_lsp_server::LspServiceBuilder<super::Server>) -> tower_lsp_server::LspServiceBuilder<super::Server> {
            service $(.custom_method($name, {
                async fn answer(server: &super::Server, params: super::methods::Params<$arguments>) -> tower_lsp_server::jsonrpc::Result<serde_json::Value> {
                    let (route, $given) = (params.route(None, &[]), params.arguments);
                    let answered = server.run(route, move |$engine, $call| serde_json::to_value($work).map_err(tacit_model::Error::internal));
                    answered.await.map_err(super::failure)
                }
                answer
            }))*
        }
    };
}

pub(super) use table;
