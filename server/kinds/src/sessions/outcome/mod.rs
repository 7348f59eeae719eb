//! What a chat came to. People decide at the end of a topic, and its middle is full of ideas that they turned down.
//!
//! All here is a function of the turns alone, and needs no model.

mod conclusion;
mod gist;
mod ruling;
mod speech;
mod stretch;
#[cfg(test)]
mod tests;
mod topic;

pub use conclusion::{Conclusion, Quote, Voice};
pub(super) use gist::of_reply as shortened;
pub(super) use ruling::{closes_a_matter, objects, ruling_in, takes_back};
pub use stretch::Outline;
pub use topic::Topic;
