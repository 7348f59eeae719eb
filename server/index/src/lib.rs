//! The disposable indexes of knowledge and code, and their ranking.

pub mod database;
pub mod knowledge;
pub mod rank;
pub mod vectors;
