//! Atomic writes, locks, confined paths and running git.
