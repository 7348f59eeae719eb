//! Counts what Tacit put into each chat. The log holds ids and sizes, and no text.

use std::{fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use tacit_knowledge::{Catalog, catalog::Store};
use tacit_model::{Id, OrLog, details::Given};

use super::chat_id;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delivery {
    /// With the contexts attached to it.
    Brief,
    Reminder,
    Recall(Vec<Id>),
}

pub(super) fn folder(store: &Store) -> PathBuf {
    store.shelf.base().join("given")
}

pub(super) fn given_to(store: &Store, chat: &Id) -> Given {
    let log = fs::read_to_string(folder(store).join(chat.as_str())).unwrap_or_default();
    let mut given = Given::default();
    for (delivery, chars) in log.lines().filter_map(|line| serde_json::from_str::<(Delivery, usize)>(line).ok()) {
        given.chars = given.chars.saturating_add(chars);
        match delivery {
            Delivery::Brief => given.briefs += 1,
            Delivery::Reminder => given.reminders += 1,
            Delivery::Recall(mut items) => {
                given.recalls += 1;
                items.retain(|item| !given.items.contains(item));
                given.items.extend(items);
            }
        }
    }
    given
}

/// Best effort. A recall notes itself.
pub fn note_given(catalog: &Catalog, chat: &str, delivery: Delivery, chars: usize) {
    if let Ok(line) = serde_json::to_string(&(delivery, chars)) {
        tacit_disk::append_line(&folder(&catalog.own.private).join(chat_id(chat).as_str()), &line)
            .or_log("note what a chat was given");
    }
}
