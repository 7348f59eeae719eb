//! The providers against the real embedding model and against scripted servers.

mod api_embedder;
mod chat;
#[path = "../../../../tests/support/loopback.rs"]
mod loopback;
mod minilm;
#[path = "../../../../tests/support/scripted_model.rs"]
mod scripted_model;
mod web;
