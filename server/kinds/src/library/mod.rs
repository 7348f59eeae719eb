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
pub use import::{Change, Import, Imported, Imports, import};
pub use manage::{
    LocatedSection, Sections, library_sections, refresh_library_item, remove_library_item, share_library_item,
};
pub(crate) use parser::extract_document;
pub use parser::{PARSER_COMMAND, serve_parser};
pub use snapshot::Library;
