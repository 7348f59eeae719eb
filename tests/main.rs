//! End-to-end tests of the real binary, by area.

mod agents;
mod code;
mod editors;
mod guards;
mod kinds;
mod models;
mod projects;
mod provenance;
mod questions;
mod storage;
mod support;
mod terminal;

use support::{harness, loopback, lsp_client, mcp_client, scripted_model, struck};
