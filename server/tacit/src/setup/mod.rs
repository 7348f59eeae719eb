//! Connects agents to Tacit through their own settings files, in a way that can be undone.

mod change;
mod comments;
mod edit;
mod entries;
mod faults;
#[cfg(test)]
mod fuzz;
mod json;
mod lasting;
mod machine;
mod opencode;
mod plan;
mod program;
mod trial;

pub use entries::{next_step, team_hooks};
pub use faults::faults;
pub use lasting::renew_copy;
pub use machine::is_installed;
pub use plan::{Plan, Reach, Setup};
pub use trial::Trial;
