//! Counts what Tacit put into each chat. The log holds ids and sizes, and no text.

use std::{fmt, fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use tacit_knowledge::{Catalog, catalog::Store};
use tacit_model::{Id, OrLog};
use tacit_text::counted;

use super::chat_id;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delivery {
    /// With the contexts attached to it.
    Brief,
    Reminder,
    Recall(Vec<Id>),
}

/// All that one chat was given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Given {
    pub briefs: usize,
    pub reminders: usize,
    /// Those that sent something.
    pub recalls: usize,
    /// Each once, in the order that they were first sent.
    pub items: Vec<Id>,
    pub chars: usize,
}

pub(super) fn folder(store: &Store) -> PathBuf {
    store.shelf.base().join("given")
}

impl Given {
    pub fn to(store: &Store, chat: &Id) -> Self {
        let log = fs::read_to_string(folder(store).join(chat.as_str())).unwrap_or_default();
        let mut given = Self::default();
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
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [(self.items.len(), "recalled item"), (self.briefs, "brief"), (self.reminders, "reminder")];
        let counts = counts.into_iter().filter(|(count, _)| *count > 0);
        let counts: Vec<String> = counts.map(|(count, noun)| counted(count, noun)).collect();
        match counts.join(", ").as_str() {
            "" => f.write_str("nothing"),
            counts => write!(f, "{counts}: {} characters, about {} tokens", self.chars, tokens_in(self.chars)),
        }
    }
}

/// Best effort. A recall notes itself.
pub fn note_given(catalog: &Catalog, chat: &str, delivery: Delivery, chars: usize) {
    if let Ok(line) = serde_json::to_string(&(delivery, chars)) {
        tacit_disk::append_line(&folder(&catalog.own.private).join(chat_id(chat).as_str()), &line)
            .or_log("note what a chat was given");
    }
}

/// The usual estimate for English and code. Each model counts in its own way.
const CHARS_A_TOKEN: usize = 4;

pub fn tokens_in(chars: usize) -> usize {
    chars.div_ceil(CHARS_A_TOKEN)
}
