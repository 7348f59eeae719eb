//! One typed API with a module for each use case.

pub mod ui;
