//! Atomic writes, locks, confined paths and running git.

mod child;
mod confine;
mod failpoint;
mod file;
mod git;
mod in_use;
mod listing;
mod lock;
mod program;
mod staging;
mod stamp;
mod tether;

pub use child::{Finished, limit_memory, run_bounded};
pub use confine::{canonical, confined};
pub use failpoint::failpoint;
pub use file::{
    append_bounded, append_line, create_private_folder, move_into_place, read_bounded, remove, remove_folder,
    survive_size_limits, write_atomic, write_atomic_via, write_in_work_tree,
};
pub use git::Git;
pub use in_use::rename;
pub use listing::look_at_each;
pub use lock::Lock;
pub use program::{Running, command, on_path};
pub use staging::{StagedFolder, clear_abandoned};
pub use stamp::Stamp;
#[cfg(unix)]
pub use tether::await_end;
