//! A call, settings, projects, workspaces and the sync mode.

mod call;
pub mod chat_state;
mod environment;
pub mod homes;
pub mod ignored;
mod listing;
pub mod mode;
mod mutex;
pub mod pages;
pub mod project;
pub mod repositories;
pub mod settings;
pub mod slots;
mod stamped;
pub mod sync;
pub mod tracker;
mod visibility;
mod workdir;
pub mod workspace;

pub use call::{Call, Freshness};
pub use environment::Environment;
pub use listing::walk_only_projects;
pub use mode::SyncMode;
pub use mutex::locked;
pub use project::Project;
pub use workdir::Workdir;

#[cfg(test)]
extern crate self as tacit_project;
#[cfg(test)]
mod scratch;
#[cfg(test)]
mod tests;
