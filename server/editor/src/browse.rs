//! The rows of the tree, and of a search.

use std::path::PathBuf;

use tacit_engine::{
    Call, Catalog, arrange,
    search::{self, Search},
    tree::{self, List},
};
use tacit_model::{Address, Item, RelPath, Result, Root, State};

use crate::{Children, ChildrenParams, Empty, Found, Node, SearchParams, Weight, features::is_project, look, perform};

/// About a side bar's height.
const RESULTS: usize = 30;

/// How many items are looked through for those that an action applies to.
const CANDIDATES: usize = 500;

pub fn ui_children(catalog: &Catalog, call: &Call, params: &ChildrenParams) -> Result<Children> {
    let top = Address::new(&catalog.root().workspace, Root::Workspace, RelPath::default());
    let address = params.address.as_ref().unwrap_or(&top).to_string();
    let page = tree::list(
        catalog,
        call,
        List { address: Some(address.clone()), cursor: params.cursor.clone(), ..List::default() },
    )?;
    let folders = params.folders.iter().flatten().filter(|_| page.items.iter().any(is_project));
    let open =
        projects_of(catalog, call, &folders.flat_map(|folder| tacit_disk::canonical(folder)).collect::<Vec<_>>())?;
    let is_current = |item: &Item| {
        item.address == *catalog.root() || item.address.root == Root::Projects || open.contains(&item.address)
    };
    let nodes: Vec<_> = page.items.iter().map(|item| Node { current: is_current(item), ..item.into() }).collect();
    let mut empty = None;
    if nodes.is_empty() && params.cursor.is_none() {
        let folder = tree::read(catalog, call, &address)?.item;
        let button = perform::buttons_on(&folder).into_iter().find(|button| button.weight == Weight::Primary);
        let text = if folder.summary.is_empty() { "Nothing is here yet.".to_owned() } else { folder.summary };
        empty = Some(Empty { text, button });
    }
    Ok(Children { nodes, cursor: page.cursor, empty })
}

fn projects_of(catalog: &Catalog, call: &Call, folders: &[PathBuf]) -> Result<Vec<Address>> {
    let workspaces = if folders.is_empty() { Vec::new() } else { arrange::workspaces(catalog, call)? };
    let projects = workspaces.into_iter().flat_map(|workspace| workspace.projects);
    let is_open = |top: &PathBuf| folders.iter().any(|folder| folder.starts_with(top) || top.starts_with(folder));
    Ok(projects.filter(|project| is_open(&project.path)).map(|project| project.address).collect())
}

pub fn ui_search(catalog: &Catalog, call: &Call, params: &SearchParams) -> Result<Found> {
    let folder = folder_around(catalog, call, params.within.address.as_ref().unwrap_or(catalog.root()))?;
    let mut found = Found { nodes: Vec::new(), within: folder.title, note: None };
    let action = params.action.as_deref().map(perform::action).transpose()?;
    if action.is_none() && params.query.trim().is_empty() {
        return Ok(found);
    }
    // With no address, Shared is searched too.
    let within = params.within.address.as_ref().map(|_| folder.address.to_string());
    let limit = Some(if action.is_some() { CANDIDATES } else { RESULTS });
    // Some actions are for just those notes that are out of use.
    let deprecated = action.is_some() && call.viewer.is_person();
    let request = Search { query: params.query.clone(), within, limit, deprecated, ..Search::default() };
    let searched = search::search(catalog, call, request)?;
    let mut items = searched.items;
    if let Some(action) = action {
        items.retain(action.applies);
        items.sort_by_key(|item| matches!(item.state, Some(State::Deprecated | State::Retired | State::Forgotten)));
        if items.is_empty() {
            items = near_the_top(catalog, call, &folder.address);
            items.retain(|item| {
                (action.applies)(item) && item.title.to_lowercase().contains(&params.query.to_lowercase())
            });
        }
    }
    found.nodes = items.iter().take(RESULTS).map(Node::from).collect();
    found.note = searched.notice.map(|_| "By words only.".to_owned());
    Ok(found)
}

/// The folder at `address`, or the nearest above it.
fn folder_around(catalog: &Catalog, call: &Call, address: &Address) -> Result<Item> {
    let read = tree::read(catalog, call, &address.to_string()).map(|document| document.item);
    match (read, address.parent()) {
        (Ok(item), _) if look::is_expandable(&item) => Ok(item),
        (_, Some(parent)) => folder_around(catalog, call, &parent),
        (read, None) => read,
    }
}

/// What no search returns: a root, its folders and what lies directly in them.
fn near_the_top(catalog: &Catalog, call: &Call, root: &Address) -> Vec<Item> {
    let list = |address: &Address| {
        let page = tree::list(catalog, call, List { address: Some(address.to_string()), ..List::default() });
        page.map(|page| page.items).unwrap_or_default()
    };
    let folders = list(root);
    let below: Vec<_> = folders.iter().flat_map(|folder| list(&folder.address)).collect();
    [root.parent().as_ref().map(list).unwrap_or_default(), folders, below].concat()
}
