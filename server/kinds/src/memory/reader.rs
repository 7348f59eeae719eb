//! Where memory files are, and the entries that they give.

use std::fs;

use tacit_knowledge::{
    catalog::{Reader, Reading, Store, StoreKind},
    records::{read_record, record_entry, scope_of},
};
use tacit_model::{Folder, Id, Kind, RelPath, Result, Scope};
use tacit_text::slug;

pub struct Memories;

impl Memories {
    /// Where a new memory goes.
    pub fn file(store: &Store, scope: &Scope, kind: Kind, title: &str, id: &Id) -> Result<RelPath> {
        Self::folder(store, scope, kind)?.join(&format!("{}~{id}.md", slug(title)))
    }

    pub fn folder(store: &Store, scope: &Scope, kind: Kind) -> Result<RelPath> {
        let top = if *scope == store.scope() { String::new() } else { format!("scopes/{scope}/") };
        store.shelf.own(&format!("{top}memories/{}", kind.plural()))
    }

    /// The `memories` folder of each scope that a store holds.
    pub fn folders(store: &Store) -> Vec<RelPath> {
        let scopes =
            (store.kind != StoreKind::Checkout).then(|| fs::read_dir(store.shelf.base().join("scopes")).ok()).flatten();
        let scopes = scopes
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|folder| folder.file_name().to_str()?.parse::<Scope>().ok());
        let folders =
            std::iter::once("memories".to_owned()).chain(scopes.map(|scope| format!("scopes/{scope}/memories")));
        folders.filter_map(|folder| store.shelf.own(&folder).ok()).collect()
    }
}

impl Reader for Memories {
    fn name(&self) -> &'static str {
        "memories"
    }

    fn serves(&self, store: StoreKind) -> bool {
        store != StoreKind::History
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "markdown"]
    }

    fn tops(&self, store: &Store) -> Vec<RelPath> {
        Self::folders(store)
    }

    fn watched(&self, store: &Store) -> Vec<RelPath> {
        let folders = Self::folders(store);
        let kinds = folders.iter().flat_map(|folder| Kind::ALL.map(|kind| folder.join(kind.plural()))).flatten();
        kinds.chain(folders.iter().cloned()).collect()
    }

    fn subfolders(&self, store: &Store) -> Vec<RelPath> {
        let watched = self.watched(store);
        let all = Self::folders(store).into_iter().flat_map(|folder| store.shelf.folders(&folder));
        all.filter(|folder| !watched.contains(folder)).collect()
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        read_record(store, file, |parsed| {
            let record = &parsed.record;
            let by_folder = file.parts().skip_while(|part| *part != "memories").find(|part| *part != "memories");
            let kind = record.kind.as_deref().into_iter().chain(by_folder).find_map(|name| name.parse::<Kind>().ok());
            let kind = kind.unwrap_or_default();
            let name = slug(file.stem().rsplit_once('~').map_or(file.stem(), |(name, _)| name));
            let place = format!("memories/{}/{name}~{}", kind.plural(), record.id).parse()?;
            let mut entry = record_entry(record, Folder::Memories, scope_of(store, file), place, &kind.to_string());
            entry.path = store.checkout_path(file);
            Ok(entry)
        })
    }
}
