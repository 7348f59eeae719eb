//! Opens a project, wires the kinds in, and runs what spans several.

pub mod agents;
pub mod arrange;
pub mod check;
pub mod distill;
mod facade;
pub mod findings;
pub mod inbox;
pub mod indexing;
pub mod migrate;
pub mod moving;
pub mod places;
pub mod routing;
pub mod scopes;
pub mod settings_faults;
pub mod status;
pub mod switching;
#[cfg(test)]
mod tests;
pub mod times;
pub mod tree;

pub use tacit_kinds::{contexts, guidance, learning, library, memory, proposals, purge, sessions};
pub use tacit_knowledge::{Catalog, catalog, meaning, models, summaries};
pub use tacit_project::{Call, Environment, Project, SyncMode, Workdir, homes, pages, repositories, sync};
pub use tacit_provenance::{adr, anchors, code, commits, history, judgement, pulls};
pub use tacit_recall::{brief, recall, search, why};

pub use facade::Engine;
