//! The library: documents and web pages, kept as snapshots that search and recall cite by location.

mod archive;
mod folder;
mod import;
mod manage;
mod origin;
mod parser;
mod reading;
mod snapshot;

pub use archive::KeptRevision;
pub use folder::{ImportedFolder, Refusal};
pub use import::{Change, Import, Imported, Imports};
pub use manage::{LocatedSection, Sections};
pub use parser::{PARSER_COMMAND, serve_parser};
pub(crate) use snapshot::Library;
