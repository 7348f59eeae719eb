//! The tables through which a feature reaches every editor. After a change to actions, run `scripts/generate`.

mod anchor;
mod brief;
mod chats;
mod code;
mod contexts;
mod distill;
mod inbox;
mod learning;
mod library;
mod memory;
mod models;
mod moving;
mod proposals;
mod recall;
mod review;
mod sync;
mod upkeep;
mod why;
mod workspaces;

use tacit_model::Result;

use crate::{Card, action::Action, scene::Scene};
use chats::card;
use contexts::card_part;
use review::reviews;

pub use anchor::repair_button;
pub(crate) use upkeep::is_project;

/// Buttons of equal weight come in this order.
const ACTIONS: &[&[Action]] = &[
    memory::ACTIONS,
    contexts::ACTIONS,
    brief::ACTIONS,
    moving::ACTIONS,
    library::ACTIONS,
    distill::ACTIONS,
    models::ACTIONS,
    review::ACTIONS,
    inbox::ACTIONS,
    proposals::ACTIONS,
    learning::ACTIONS,
    chats::ACTIONS,
    recall::ACTIONS,
    anchor::ACTIONS,
    why::ACTIONS,
    sync::ACTIONS,
    upkeep::ACTIONS,
    workspaces::ACTIONS,
    code::ACTIONS,
    // One feature a line.
];

/// Adds to the card of `scene.item()`, or leaves a card that is not its own alone.
pub(crate) type CardPart = fn(&Scene, &mut Card) -> Result<()>;

pub(crate) const CARD_PARTS: &[CardPart] = &[
    card_part,
    library::card_part,
    distill::card_part,
    proposals::card,
    reviews,
    learning::card_part,
    card,
    recall::card,
    recall::say_over_item,
    code::card_part,
    anchor::card,
    why::card,
    // One feature a line.
];

pub fn actions() -> impl Iterator<Item = &'static Action> {
    ACTIONS.iter().copied().flatten()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn ids_and_titles_are_distinct_and_fit_a_menu() {
        let (mut ids, mut titles) = (HashSet::new(), HashSet::new());
        for Action { id, title, .. } in actions() {
            assert!(id.contains('.') && id.chars().all(|c| c.is_ascii_lowercase() || ".-".contains(c)), "{id}");
            assert!(title.starts_with(char::is_uppercase) && !title.ends_with(['.', '…']), "{title}");
            assert!(ids.insert(id) && titles.insert(title), "{id} repeats another's id or title");
        }
    }
}
