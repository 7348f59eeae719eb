//! Turns documents, ADRs, guidance files and transcripts into located text.
