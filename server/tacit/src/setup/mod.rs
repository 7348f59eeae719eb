//! Connects agents to Tacit through their own settings files, in a way that can be undone.

mod change;
mod comments;
mod edit;
mod entries;
mod faults;
#[cfg(test)]
mod fuzz;
mod json;
mod machine;
mod plan;
mod program;
mod trial;

pub use entries::{next_step, team_hooks};
pub use faults::faults;
pub use machine::is_installed;
pub use plan::{Plan, Setup};
pub use trial::Trial;
