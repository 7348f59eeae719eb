//! Atomic writes, locks, confined paths and running git.

mod child;
mod confine;
mod file;
mod git;
mod in_use;
mod lock;
mod memory;
mod program;
mod stamp;

pub use child::{Finished, limit_memory, run_bounded};
pub use confine::{canonical, confined};
pub use file::{append_line, create_private_folder, read_bounded, remove, write_atomic, write_atomic_via};
pub use git::Git;
pub use in_use::rename;
pub use lock::Lock;
pub use memory::return_memory;
pub use program::{command, end, on_path};
pub use stamp::Stamp;
