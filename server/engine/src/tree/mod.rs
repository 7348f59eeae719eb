//! The context tree: lists any folder and reads any item.

pub(crate) mod folders;
mod page;

use std::{collections::BTreeMap, path::PathBuf};

pub(crate) use folders::{Branch, branches};
pub use page::Page;
use serde::{Deserialize, Serialize};
use tacit_index::knowledge::Filter;
use tacit_model::{Address, Code, Item, Purpose, RelPath, Result, Root, Scope, View};

use crate::{Call, Engine, engine::not_found, site::Site, workspace};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct List {
    /// By default, the current project.
    pub address: Option<String>,
    pub cursor: Option<String>,
    pub scope: Scope,
    pub tags: Vec<String>,
    pub since: Option<jiff::Timestamp>,
    /// Also deprecated records, and those that an agent hid. For a person only.
    pub deprecated: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Document {
    #[serde(flatten)]
    pub item: Item,
    pub text: String,
    /// The file that it was read from.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    #[serde(flatten)]
    pub structure: Option<Structure>,
}

/// What some items have beside their text.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Structure {
    Chat(crate::Conversation),
    Recall(crate::Explanation),
}

impl Document {
    pub(crate) fn new(item: Item, text: String) -> Self {
        Self { item, text, file: None, structure: None }
    }
}

impl Engine {
    pub fn list(&self, call: &Call, request: List) -> Result<Page> {
        crate::memory::refuse_mistaken_scope(&self.own.private, &request.scope)?;
        let view =
            View { scope: request.scope.clone(), deprecated: request.deprecated, ..self.view(call, Purpose::List)? };
        let reference = request.address.as_deref().unwrap_or("");
        let mut address = self.address(reference)?;
        let cursor = request.cursor.as_deref();
        if matches!(address.root, Root::Workspace | Root::Projects) {
            return Page::of(self.roots(&view, &address).ok_or_else(|| not_found(reference))?, cursor);
        }
        if request.scope == Scope::Shared && address.root == self.root().root {
            address.root = Root::Shared;
        }
        let mut site = self.site(&view, &address).ok_or_else(|| not_found(reference))?;
        if let Some(branch) = branches(&view, &site).find(|branch| Some(branch.folder()) == address.folder()) {
            if !request.tags.is_empty() || request.since.is_some() {
                let message = format!("a list of {} cannot be narrowed by tag or time", branch.folder());
                return Err(tacit_model::Error::invalid(message, "Leave those out."));
            }
            return Page::of(branch.list(self, call, &site, &address)?, cursor);
        }
        let mut counts = self.counts(call, &view, &site, &request)?;
        if folders::describe(&view, &site, &address, &counts).is_none() {
            // An item lists what lies below it, such as a journal's entries.
            address = self.locate(call, reference)?.address();
            site = self.site(&view, &address).ok_or_else(|| not_found(reference))?;
            counts = self.counts(call, &view, &site, &request)?;
        }
        self.list_entries(call, &view, &site, &address, &counts, &request)
    }

    pub fn read(&self, call: &Call, reference: &str) -> Result<Document> {
        let view = self.view(call, Purpose::Open)?;
        let address = self.address(reference)?;
        let described = |item: Item| Document::new(item.clone(), item.summary);
        if matches!(address.root, Root::Workspace | Root::Projects) {
            let count = self.roots(&view, &address).ok_or_else(|| not_found(reference))?.len();
            return Ok(described(Item { count: Some(count), ..folders::root_item(&address, None) }));
        }
        let site = self.site(&view, &address).ok_or_else(|| not_found(reference))?;
        let branch = branches(&view, &site).find(|branch| Some(branch.folder()) == address.folder());
        if let Some(branch) = branch.filter(|_| address.place.parts().count() > 1) {
            return branch.read(self, call, &site, &address);
        }
        match self.locate(call, reference) {
            // Named by its id. Its folder knows how to read it whole.
            Ok(located) if located.entry.standing.folder == tacit_model::Folder::Sessions => {
                crate::sessions::SessionsFolder.read(self, call, &site, &located.address())
            }
            Ok(located) => {
                self.settle(call, [&located]);
                let file = located.reader.source(&located.store, &located.file);
                Ok(Document {
                    file,
                    ..Document::new(self.item(&located), self.whole_text(call, Purpose::List, &located)?)
                })
            }
            Err(missing) if missing.code == Code::NotFound => {
                let view = self.view(call, Purpose::List)?;
                let counts = self.counts(call, &view, &site, &List::default())?;
                folders::describe(&view, &site, &address, &counts).map(described).ok_or(missing)
            }
            Err(cause) => Err(cause),
        }
    }

    /// What lies directly in a workspace or in its Projects.
    fn roots(&self, view: &View, address: &Address) -> Option<Vec<Item>> {
        let known = address.workspace == self.root().workspace
            || (view.reaches(tacit_model::Origin::Elsewhere)
                && workspace::exists(&self.environment, &address.workspace));
        let sites = self.sites_within(view, address);
        let (projects, others): (Vec<_>, Vec<_>) = sites.iter().partition(|site| site.project.is_some());
        let items = |sites: Vec<&std::sync::Arc<Site>>| {
            sites.iter().map(|site| folders::root_item(&site.root, Some(site))).collect::<Vec<_>>()
        };
        (known && address.place.is_empty()).then(|| match address.root {
            Root::Projects => items(projects),
            _ => {
                let all = folders::root_item(&Address { root: Root::Projects, ..address.clone() }, None);
                [items(others), vec![Item { count: Some(projects.len()), ..all }]].concat()
            }
        })
    }

    /// How many visible entries lie directly in each folder of a site.
    fn counts(&self, call: &Call, view: &View, site: &Site, request: &List) -> Result<BTreeMap<String, usize>> {
        let mut counts = BTreeMap::new();
        for store in site.stores() {
            for (folder, count) in
                self.ask_visible(call, view, &store, |index, filter| index.counts(narrowed(filter, request)))?
            {
                *counts.entry(folder).or_default() += count;
            }
        }
        Ok(counts)
    }

    /// Folders first, then entries. Only the entries of the page asked for are read.
    fn list_entries(
        &self,
        call: &Call,
        view: &View,
        site: &Site,
        address: &Address,
        counts: &BTreeMap<String, usize>,
        request: &List,
    ) -> Result<Page> {
        let stores = site.stores();
        let mut rows = Vec::new();
        for (n, store) in stores.iter().enumerate() {
            let listing = self.ask_visible(call, view, store, |index, filter| {
                index.listing(narrowed(filter, request), &address.place)
            })?;
            rows.extend(listing.into_iter().map(|row| (row, n)));
        }
        rows.sort();
        let mut subfolders = Vec::new();
        for folder in folders::children(view, site, address, counts) {
            let place: &RelPath = &folder.address.place;
            if self
                .gather(call, view, &stores, |index, filter| Ok(index.by_place(filter, place)?.into_iter().collect()))?
                .is_empty()
            {
                subfolders.push(folder);
            }
        }

        let marks = subfolders.iter().map(|folder| folder.title.as_str());
        let marks = marks.chain(rows.iter().flat_map(|(row, _)| [row.rank.as_str(), row.revision.as_str()]));
        let (range, cursor) = page::span(subfolders.len() + rows.len(), marks, request.cursor.as_deref())?;
        let wanted = &rows[range.start.saturating_sub(subfolders.len())..range.end.saturating_sub(subfolders.len())];
        let mut items: Vec<Item> = subfolders.into_iter().take(range.end).skip(range.start).collect();
        for (row, n) in wanted {
            let found = self.gather(call, view, &stores[*n..=*n], |index, filter| {
                Ok(index.by_key(filter, row.key)?.into_iter().collect())
            })?;
            let count = |located: &crate::catalog::Located| counts.get(located.entry.place.as_str()).copied();
            items.extend(found.iter().map(|located| Item { count: count(located), ..self.item(located) }));
        }
        Ok(Page { items, cursor })
    }
}

fn narrowed<'a>(filter: Filter<'a>, request: &'a List) -> Filter<'a> {
    Filter { tags: &request.tags, since: request.since, ..filter }
}
