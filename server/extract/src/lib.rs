//! Turns documents, ADRs, guidance files, transcripts and tool calls into located text.

pub mod adr;
pub mod document;
pub mod guidance;
pub mod mentions;
pub mod tools;
pub mod transcript;
