//! What editors show and do: nodes, cards and actions, described here and only rendered there.

#[cfg(test)]
mod generated;
mod wire;

pub use wire::*;
