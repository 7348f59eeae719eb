//! HTTP, downloads, embedders and chat models.

mod api;
mod api_embedder;
mod bert;
pub mod chat;
mod download;
mod embedder;
mod http;
mod minilm;
mod onnx;
pub mod usage;
pub mod web;
mod wordpiece;

pub use api::ApiKey;
pub use api_embedder::ApiEmbedder;
pub use download::HUB;
pub use embedder::Embedder;
pub use http::is_local;
pub use minilm::MiniLm;
