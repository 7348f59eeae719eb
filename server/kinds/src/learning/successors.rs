//! Which lessons another took the place of. Their own files say so too, unless git has put those back.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use tacit_disk::Stamp;
use tacit_model::{Id, RelPath, ReviewAction};
use tacit_store::{RecordFile, Shelf};

/// The id of each replaced lesson, with its successor's.
type Successors = BTreeMap<String, String>;

pub(super) fn files(shelf: &Shelf) -> Vec<(RelPath, Stamp)> {
    shelf.own("learning").iter().flat_map(|folder| shelf.files(folder, &["md"])).collect()
}

/// One stamp for all of a shelf's lessons.
pub(super) fn stamp(files: &[(RelPath, Stamp)]) -> Stamp {
    Stamp::of_all(files.iter().map(|(_, stamp)| *stamp))
}

pub(super) fn successor(shelf: &Shelf, id: &Id) -> Option<String> {
    // Each lesson asks, and must not read all the others again.
    static KNOWN: Mutex<BTreeMap<PathBuf, (Stamp, Successors)>> = Mutex::new(BTreeMap::new());
    let files = files(shelf);
    let now = stamp(&files);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let (then, successors) = known.entry(shelf.base().to_owned()).or_insert((Stamp::UNSETTLED, Successors::new()));
    if !now.vouches_for(*then) {
        (*then, *successors) = (now, files.iter().flat_map(|(file, _)| replaced_by(shelf, file)).collect());
    }
    successors.get(id.as_str()).cloned()
}

/// Replacing is for good, so it counts from the acceptance on, whatever has become of the successor since.
fn replaced_by(shelf: &Shelf, file: &RelPath) -> Vec<(String, String)> {
    let parsed = shelf.text(file).ok().and_then(|text| RecordFile::parse(file, &text).ok());
    let was_accepted =
        |parsed: &RecordFile| parsed.record.reviews.iter().any(|review| review.action == ReviewAction::Approve);
    let Some(RecordFile { record, front, .. }) = parsed.filter(was_accepted) else { return Vec::new() };
    let replaced = front.items("replaces").iter().filter_map(|old| old.as_str());
    replaced.filter(|old| *old != record.id.as_str()).map(|old| (old.to_owned(), record.id.to_string())).collect()
}
