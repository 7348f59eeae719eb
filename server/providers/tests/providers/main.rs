//! The providers against the real embedding model and against scripted servers.

#[path = "../../../../tests/loopback.rs"]
mod loopback;
mod minilm;
