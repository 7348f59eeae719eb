//! Record files: parse, write, revisions and history.
