//! HTTP, downloads, embedders and chat models.
