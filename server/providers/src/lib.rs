//! HTTP, downloads, embedders and chat models.

mod bert;
mod download;
mod embedder;
mod http;
mod minilm;
mod onnx;
mod wordpiece;

pub use download::HUB;
pub use embedder::Embedder;
pub use minilm::MiniLm;
