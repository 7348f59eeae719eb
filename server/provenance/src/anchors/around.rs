//! The records that are anchored in a few files, at little cost for each record that is anchored elsewhere.

use std::{
    cell::{LazyCell, RefCell},
    collections::{BTreeSet, HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use tacit_codemap::word_in;
use tacit_disk::Stamp;
use tacit_knowledge::Catalog;
use tacit_model::{Anchor, RelPath, Result, View};
use tacit_project::{Call, tracker::Kept};

use super::{Placed, place};

/// Digests of a file's stamp with a name that was seen in it.
const SEEN: &str = "names";

/// As `place_all`, for the records that have an anchor in one of these files or in a folder above it.
pub fn place_around(catalog: &Catalog, call: &Call, view: &View, files: &[RelPath]) -> Result<Vec<Placed>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let (project, patience) = (catalog.require_project()?, call.patience());
    let (checkout, kept) =
        (project.tracker.checkout(&|| false), Kept::<BTreeSet<u64>>::new(project.tracker.folder.clone()));
    let covers = |path: &RelPath| files.iter().any(|file| file.is_within(path));

    let here = LazyCell::new(|| Vec::from_iter(files.iter().filter_map(|file| checkout.text(file))).join("\n"));
    let words = LazyCell::new(|| HashSet::<&str>::from_iter(words_of(&here)));
    let is_here = |name: &str| words_of(name).all(|word| words.contains(word)) && word_in(&here, name).is_some();

    let (earlier, seen, texts) =
        (kept.get(SEEN).unwrap_or_default(), RefCell::new(BTreeSet::new()), RefCell::new(HashMap::new()));
    let is_at_home = |path: &RelPath, name: &str| {
        let stamp = Stamp::at(&path.under(&project.root));
        let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one((stamp, name));
        let mut texts = texts.borrow_mut();
        let is_there = earlier.contains(&digest)
            || texts
                .entry(path.clone())
                .or_insert_with(|| checkout.text(path))
                .as_ref()
                .is_some_and(|text| word_in(text, name).is_some());
        seen.borrow_mut().extend((is_there && ![Stamp::UNSETTLED, Stamp::MISSING].contains(&stamp)).then_some(digest));
        is_there
    };
    // Placing an anchor parses its file, so only those that may have moved are followed to where their code is now.
    let may_have_moved = |path: &RelPath, symbol: Option<&str>| match symbol.map(Anchor::short_name) {
        Some(name) => !is_at_home(path, name) || is_here(name),
        None => !path.under(&project.root).exists(),
    };
    let records = catalog.gather(call, view, &catalog.own.stores(), |index, filter| {
        index.anchored_where(filter, |path, symbol| covers(path) || may_have_moved(path, symbol))
    })?;
    if !seen.borrow().is_subset(&earlier) {
        kept.put(SEEN, seen.take());
    }
    let placed = records.iter().map(|located| place(located, patience));
    Ok(placed.filter(|placed| placed.pairs().any(|(_, place)| covers(&place.path))).collect())
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_')).filter(|word| !word.is_empty())
}
