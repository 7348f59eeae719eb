//! Writes, indexes and stored formats under faults.

mod crowd;
mod failpoints;
mod faults;
mod formats;
mod knowledge_index;
mod processes;
pub mod stored;
pub mod unwritable;
mod versions;
