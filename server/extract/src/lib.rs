//! Turns documents, ADRs, guidance files and transcripts into located text.

pub mod adr;
pub mod document;
pub mod guidance;
pub mod mentions;
pub mod transcript;
