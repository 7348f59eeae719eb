//! The disposable indexes of knowledge and code, and their ranking.

mod bits;
pub mod chat_links;
pub mod code;
pub mod database;
pub mod knowledge;
pub mod rank;
pub mod vectors;
