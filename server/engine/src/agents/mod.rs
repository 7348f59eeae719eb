//! What Tacit does at each moment of an agent's chat. Hooks and the ACP proxy only translate to this.

mod attend;
mod event;
mod failure;
mod mentions;
mod notices;
mod opening;
mod origin;
mod route;
mod saving;
mod switch;
mod turn;

pub use attend::{attend, record_unheard};
pub use event::{ChatEvent, Moment, Reply, Start};
pub use notices::tell_of_saved_chats;
pub use tacit_extract::transcript::{injected, typed};

/// The built-in skill that teaches an agent what to keep, as a `SKILL.md`.
pub const SKILL: &str = include_str!("skill.md");
