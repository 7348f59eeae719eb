//! What Tacit does at each moment of an agent's chat. Hooks and the ACP proxy only translate to this.

mod deadline;
mod event;
mod health;
mod mentions;
mod notices;
mod opening;
mod origin;
mod repeats;
mod route;
mod saving;
mod switch;
mod turn;

pub use tacit_extract::{
    tools,
    transcript::{injected, typed},
};
pub use tacit_project::walk_only_projects;

pub use deadline::{answer_event, record_unheard};
pub use event::{ChatEvent, Moment, Notice, Reply, Start, Timing};
pub use health::{Unsaved, last_call, unsaved_chats};
pub use notices::tell_of_saved_chats;
