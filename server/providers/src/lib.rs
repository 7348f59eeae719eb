//! HTTP, downloads, embedders and chat models.

mod api;
mod api_embedder;
mod bert;
mod centred;
pub mod chat;
mod cross_encoder;
mod download;
mod embedder;
mod http;
mod literacy;
mod minilm;
#[cfg(feature = "fastembed")]
mod runtime;
pub mod usage;
pub mod web;
mod wordpiece;

pub use api::ApiKey;
pub use api_embedder::ApiEmbedder;
pub use centred::Centred;
pub use cross_encoder::CrossEncoder;
pub use download::{HUB, fetch_repository};
pub use embedder::Embedder;
pub use http::is_local;
pub use literacy::can_read;
pub use minilm::MiniLm;
#[cfg(feature = "fastembed")]
pub use runtime::FastEmbed;
