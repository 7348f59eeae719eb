//! What editors show and do: nodes, cards and actions, described here and only rendered there.

mod action;
mod assist;
mod browse;
mod card;
mod drift;
mod features;
#[cfg(test)]
mod generated;
mod look;
mod perform;
mod preview;
mod scene;
mod tools;
mod wire;

pub use action::{Action, Needs};
pub use features::actions;
pub use scene::Scene;
pub use wire::*;
