//! The context tree: lists any folder and reads any item.

mod folders;
mod page;

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use tacit_index::knowledge::Filter;
use tacit_kinds::{
    contexts::{self, Holder},
    resources,
    sessions::{self, Conversation},
};
use tacit_knowledge::{
    Catalog, Content,
    catalog::{Located, Site, not_found, shows, typed_address},
    records,
};
use tacit_model::{Address, Code, Folder, Item, Purpose, RelPath, Result, Root, Scope, View};
use tacit_project::{Call, workspace};
use tacit_provenance::{anchors, code, judgement};
use tacit_recall::recall::{self, Explanation};

use folders::{children, describe, root_item};
use page::span;

pub use page::Page;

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
    Chat(Conversation),
    Recall(Explanation),
}

impl Document {
    fn of(Content { item, text, file }: Content, structure: Option<Structure>) -> Self {
        Self { item, text, file, structure }
    }
}

pub fn list(catalog: &Catalog, call: &Call, request: List) -> Result<Page> {
    records::refuse_mistaken_scope(&catalog.own.private, &request.scope)?;
    let view =
        View { scope: request.scope.clone(), deprecated: request.deprecated, ..catalog.view(call, Purpose::List)? };
    let reference = request.address.as_deref().unwrap_or("");
    let mut address = typed_address(catalog, reference)?;
    let cursor = request.cursor.as_deref();
    if matches!(address.root, Root::Workspace | Root::Projects) {
        return Page::of(roots(catalog, &view, &address).ok_or_else(|| not_found(reference))?, cursor);
    }
    if request.scope == Scope::Shared && address.root == catalog.root().root {
        address.root = Root::Shared;
    }
    let mut site = catalog.site(&view, &address).ok_or_else(|| not_found(reference))?;
    match address.folder().filter(|folder| shows(&view, &site, *folder)) {
        Some(folder @ (Folder::Sessions | Folder::Recall | Folder::Resources | Folder::Code))
            if !request.tags.is_empty() || request.since.is_some() =>
        {
            return Err(tacit_model::Error::invalid(
                format!("a list of {folder} cannot be narrowed by tag or time"),
                "Leave those out.",
            ));
        }
        Some(Folder::Sessions) => return Page::of(sessions::list_chats(catalog, call, &site, &address)?, cursor),
        Some(Folder::Recall) => return Page::of(recall::list_turns(catalog, call, &site, &address)?, cursor),
        Some(Folder::Resources) => return Page::of(resources::list_resources(catalog, call, &site, &address)?, cursor),
        Some(Folder::Code) => return Page::of(code::list_code(catalog, call, &site, &address)?, cursor),
        _ => {}
    }
    let mut counts = self::counts(catalog, call, &view, &site, &address, &request)?;
    if describe(&view, &site, &address, &counts).is_none() {
        // An item lists what lies below it, such as a journal's entries.
        address = catalog.locate(call, reference)?.address();
        site = catalog.site(&view, &address).ok_or_else(|| not_found(reference))?;
        counts = self::counts(catalog, call, &view, &site, &address, &request)?;
    }
    list_entries(catalog, call, &view, &site, &address, &counts, &request)
}

pub fn read(catalog: &Catalog, call: &Call, reference: &str) -> Result<Document> {
    let view = catalog.view(call, Purpose::Open)?;
    let address = typed_address(catalog, reference)?;
    let described = |item: Item| Document::of(Content::new(item.clone(), item.summary), None);
    if matches!(address.root, Root::Workspace | Root::Projects) {
        let count = roots(catalog, &view, &address).ok_or_else(|| not_found(reference))?.len();
        return Ok(described(Item { count: Some(count), ..root_item(&address, None) }));
    }
    let site = catalog.site(&view, &address).ok_or_else(|| not_found(reference))?;
    if let Some(turns) = sessions::read_around(catalog, call, reference)? {
        return Ok(Document::of(turns, None));
    }
    let chat = |address: &Address| {
        sessions::read_chats(catalog, call, &site, address)
            .map(|(content, chat)| Document::of(content, chat.map(Structure::Chat)))
    };
    match address.folder().filter(|folder| shows(&view, &site, *folder) && address.place.parts().count() > 1) {
        Some(Folder::Sessions) => return chat(&address),
        Some(Folder::Recall) => {
            let (content, turn) = recall::read_turns(catalog, call, &site, &address)?;
            return Ok(Document::of(content, turn.map(Structure::Recall)));
        }
        Some(Folder::Resources) => {
            return Ok(Document::of(resources::read_resources(catalog, call, &site, &address)?, None));
        }
        Some(Folder::Code) => return Ok(Document::of(code::read_code(catalog, call, &site, &address)?, None)),
        _ => {}
    }
    match catalog.locate(call, reference) {
        // Named by its id. Its folder knows how to read it whole.
        Ok(located) if located.entry.standing.folder == tacit_model::Folder::Sessions => chat(&located.address()),
        Ok(located) => Ok(Document::of(
            judgement::content(catalog, call, &located, contexts::whole_text(catalog, call, Purpose::List, &located)?),
            None,
        )),
        Err(missing) if missing.code == Code::NotFound => {
            let view = catalog.view(call, Purpose::List)?;
            let counts = self::counts(catalog, call, &view, &site, &address, &List::default())?;
            describe(&view, &site, &address, &counts).map(described).ok_or(missing)
        }
        Err(cause) => Err(cause),
    }
}

/// What lies directly in a workspace or in its Projects.
fn roots(catalog: &Catalog, view: &View, address: &Address) -> Option<Vec<Item>> {
    let known = address.workspace == catalog.root().workspace
        || (view.reaches(tacit_model::Origin::Elsewhere)
            && workspace::exists(&catalog.environment, &address.workspace));
    let sites = catalog.sites_within(view, address);
    let (projects, others): (Vec<_>, Vec<_>) = sites.iter().partition(|site| site.project.is_some());
    let items = |sites: Vec<&std::sync::Arc<Site>>| {
        sites.iter().map(|site| root_item(&site.root, Some(site))).collect::<Vec<_>>()
    };
    (known && address.place.is_empty()).then(|| match address.root {
        Root::Projects => items(projects),
        _ => {
            let all = root_item(&Address { root: Root::Projects, ..address.clone() }, None);
            [items(others), vec![Item { count: Some(projects.len()), ..all }]].concat()
        }
    })
}

/// How many visible entries lie directly in each folder of a site.
fn counts(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    site: &Site,
    address: &Address,
    request: &List,
) -> Result<BTreeMap<String, usize>> {
    let mut counts = BTreeMap::new();
    for store in site.stores_of(address.folder().filter(|folder| shows(view, site, *folder))) {
        for (folder, count) in
            catalog.ask_visible(call, view, &store, |index, filter| index.counts(narrowed(filter, request)))?
        {
            *counts.entry(folder).or_default() += count;
        }
    }
    Ok(counts)
}

/// Folders first, then entries. Only the entries of the page asked for are read.
fn list_entries(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    site: &Site,
    address: &Address,
    counts: &BTreeMap<String, usize>,
    request: &List,
) -> Result<Page> {
    let stores = site.stores_of(address.folder());
    let mut rows = Vec::new();
    for (n, store) in stores.iter().enumerate() {
        let listing = catalog
            .ask_visible(call, view, store, |index, filter| index.listing(narrowed(filter, request), &address.place))?;
        rows.extend(listing.into_iter().map(|row| (row, n)));
    }
    rows.sort();
    let mut subfolders = Vec::new();
    for folder in children(view, site, address, counts) {
        let place: &RelPath = &folder.address.place;
        if catalog
            .gather(call, view, &stores, |index, filter| Ok(index.by_place(filter, place)?.into_iter().collect()))?
            .is_empty()
        {
            subfolders.push(folder);
        }
    }

    let marks = subfolders.iter().map(|folder| folder.title.as_str());
    let marks = marks.chain(rows.iter().flat_map(|(row, _)| [row.rank.as_str(), row.revision.as_str()]));
    let (range, cursor) = span(subfolders.len() + rows.len(), marks, request.cursor.as_deref())?;
    let wanted = &rows[range.start.saturating_sub(subfolders.len())..range.end.saturating_sub(subfolders.len())];
    let mut items: Vec<Item> = subfolders.into_iter().take(range.end).skip(range.start).collect();
    let mut found = Vec::new();
    for (row, n) in wanted {
        found.extend(catalog.gather(call, view, &stores[*n..=*n], |index, filter| {
            Ok(index.by_key(filter, row.key)?.into_iter().collect())
        })?);
    }
    anchors::settle_listed(call, &found);
    let count = |located: &Located| counts.get(located.entry.place.as_str()).copied();
    items.extend(found.iter().map(|located| Item { count: count(located), ..judgement::item(catalog, call, located) }));
    Ok(Page { items, cursor })
}

fn narrowed<'a>(filter: Filter<'a>, request: &'a List) -> Filter<'a> {
    Filter { tags: &request.tags, since: request.since, ..filter }
}

/// A person may name a chat by its id in `sessions`.
pub fn holder_for_chat(catalog: &Catalog, call: &Call, reference: &str) -> Holder {
    Holder::Chat(match self::read(catalog, call, reference).map(|read| read.structure) {
        Ok(Some(Structure::Chat(saved))) => saved.chat,
        _ => reference.to_owned(),
    })
}
