//! Fuzzes the parsers that crates make public. Private ones are fuzzed beside their code.

mod documents;
mod names;
mod prose;
mod records;
mod transcripts;
