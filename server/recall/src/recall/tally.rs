//! Counts in how many chats each of the team's notes was relevant, so that later chats can begin with the likeliest.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::PathBuf,
};

use tacit_knowledge::Catalog;
use tacit_model::{Digest, Entry, Folder, Id, OrLog};

/// Past this size the older half is dropped. It is some thousand lines, so the count follows the current work.
const MOST_BYTES: u64 = 96 << 10;

/// A line for each time: the note's id, and a digest of the chat's.
fn file(catalog: &Catalog) -> PathBuf {
    catalog.cache_folder().join("relevant")
}

/// Best effort.
pub(super) fn add(catalog: &Catalog, chat: &str, relevant: &[Entry]) {
    let notes = relevant.iter().filter(|entry| entry.standing.folder == Folder::Memories && entry.anchors.is_empty());
    let lines: Vec<String> = notes.map(|entry| format!("{} {}", entry.id, Digest::of(chat).short())).collect();
    if !lines.is_empty() {
        tacit_disk::append_bounded(&file(catalog), &lines.join("\n"), MOST_BYTES).or_log("count what recall sent");
    }
}

pub(crate) fn counts(catalog: &Catalog) -> HashMap<Id, usize> {
    let (log, mut counts) = (fs::read_to_string(file(catalog)).unwrap_or_default(), HashMap::new());
    let ids = log.lines().collect::<HashSet<_>>().into_iter().filter_map(|line| line.split(' ').next()?.parse().ok());
    ids.for_each(|id| *counts.entry(id).or_default() += 1);
    counts
}
