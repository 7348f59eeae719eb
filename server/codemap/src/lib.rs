//! Walks a checkout and reads its symbols, fingerprints and git history.

mod chunk;
pub mod fingerprint;
pub mod history;
mod language;
pub mod locate;
mod parse;
mod query;
#[cfg(test)]
mod scratch;
mod settings;
mod skip;
mod summary;
mod symbol;
mod tags;
mod walk;
mod word;

pub use chunk::Chunk;
pub use language::Language;
pub use parse::ParsedFile;
pub use settings::IndexSettings;
pub use skip::{Skip, read_source};
pub use symbol::{Symbol, SymbolKind};
pub use tree_sitter;
pub use walk::{Found, Reach, outer_ignore_files, walk, walk_within};
pub use word::word_in;
