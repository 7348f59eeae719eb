//! Walks a checkout and reads its symbols, fingerprints and git history.
