//! Embedders and chat models.

mod choosing;
mod downloads;
pub mod embedding;
