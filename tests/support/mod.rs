//! What the tests share: a scratch machine, clients and servers.

pub mod harness;
pub mod loopback;
pub mod lsp_client;
pub mod mcp_client;
pub mod scripted_model;
pub mod struck;
