//! What each chat has been sent, so that it is sent nothing twice.

use std::{collections::HashSet, fs, path::PathBuf};

use tacit_model::{Digest, Entry, Result};

use crate::Engine;

/// Names an entry's text without holding any of it. A corrected text is news, so it gets a new mark.
pub(crate) fn sent_mark(entry: &Entry) -> String {
    format!("{} {}", entry.id, Digest::of(&entry.overview).short())
}

impl Engine {
    fn sent_file(&self, chat: &str) -> PathBuf {
        self.own.private.shelf.base().join("sent").join(Digest::of(chat).short())
    }

    pub(crate) fn sent_to(&self, chat: &str) -> HashSet<String> {
        fs::read_to_string(self.sent_file(chat)).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    pub(crate) fn mark_sent(&self, chat: &str, marks: &[String]) -> Result<()> {
        if marks.is_empty() { Ok(()) } else { tacit_disk::append_line(&self.sent_file(chat), &marks.join("\n")) }
    }
}
