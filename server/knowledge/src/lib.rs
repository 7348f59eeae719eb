//! Stores and their catalog, writing a record, embedding and matching.

pub mod catalog;
mod content;
pub mod matching;
pub mod meaning;
pub mod models;
pub mod records;
pub mod summaries;

pub use catalog::Catalog;
pub use content::Content;

#[cfg(test)]
extern crate self as tacit_knowledge;
#[cfg(test)]
mod scratch;
#[cfg(test)]
mod tests;
