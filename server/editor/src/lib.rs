//! What editors show and do: nodes, cards and actions, described here and only rendered there.

mod action;
mod advice;
mod assist;
mod browse;
mod card;
mod diff;
mod drift;
mod features;
#[cfg(test)]
mod generated;
mod look;
pub mod meaning;
mod methods;
mod perform;
mod preview;
mod request;
mod requests;
mod scene;
#[cfg(test)]
mod tests;
pub mod why;
mod wire;
pub mod words;

pub use action::{Action, Applies, Asks, Needs, Runs};
pub use advice::without_terminal;
pub use browse::ui_children;
pub use card::ui_card;
pub use drift::{code_at, following_code};
pub use features::{actions, repair_button};
pub use methods::METHODS;
pub use perform::{ui_actions, ui_form, ui_page, ui_run};
pub use request::{Manner, Request, Work};
pub use requests::REQUESTS;
pub use scene::Scene;
pub use wire::*;
