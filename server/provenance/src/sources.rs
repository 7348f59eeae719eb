//! A record that was drawn from a document holds only while that document is there, unchanged and disclosed.

use tacit_knowledge::{
    Catalog,
    catalog::{Located, Store},
};
use tacit_model::{Digest, Folder, Id, Purpose, RelPath, Result};
use tacit_project::Call;
use tacit_text::{decode, is_binary};

/// As much as a resource may be.
const MOST_BYTES: u64 = 16 << 20;

/// Sources that are only named, such as a URL, have nothing to check.
pub fn sources_hold(catalog: &Catalog, call: &Call, located: &Located) -> bool {
    located.entry.sources.iter().all(|source| {
        let (Some(digest), Some((folder, rest))) = (&source.digest, source.resource.split_once('/')) else {
            return true;
        };
        let Ok(view) = &catalog.view(call, Purpose::Recall) else { return false };
        let is_it = |found: Digest| found.to_string() == *digest;
        match Folder::named(folder) {
            Some(Folder::Library) => {
                let Some(id) = rest.rsplit_once('~').and_then(|(_, id)| id.parse::<Id>().ok()) else {
                    return false;
                };
                let found = catalog.gather(call, view, &catalog.own_stores(), |index, filter| {
                    Ok(index.by_id(filter, &id)?.into_iter().collect())
                });
                let mut snapshots = found.iter().flatten().filter_map(|found| found.reread(view));
                // A quotation cites one section, and a lesson the whole text.
                snapshots.any(|Located { entry, .. }| {
                    entry
                        .passages
                        .iter()
                        .map(|section| &section.text)
                        .chain([&entry.text])
                        .any(|text| is_it(Digest::of(text)))
                })
            }
            Some(Folder::Resources) => {
                view.enters(catalog.own.origin, Folder::Resources)
                    && rest.parse().and_then(|path| file_digest(&catalog.own.team, &path)).is_ok_and(is_it)
            }
            _ => true,
        }
    })
}

/// The same in every checkout, whatever its line ends.
pub fn file_digest(checkout: &Store, path: &RelPath) -> Result<Digest> {
    let bytes = checkout.shelf.bytes(path, MOST_BYTES)?;
    Ok(if is_binary(&bytes) { Digest::of(bytes) } else { Digest::of(decode(&bytes)) })
}
