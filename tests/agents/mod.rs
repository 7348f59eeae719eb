//! Hooks, MCP, ACP, set-up and the sync mode.

mod acp;
mod everywhere;
pub mod hooks;
mod logs;
mod mcp;
mod off;
mod setup;
mod sync;
