//! The rows of the tree, and of a search.

use tacit_model::{Address, Item, RelPath, Result, Root};

use super::{Children, ChildrenParams, Empty, Found, Node, SearchParams, Weight, look, perform};
use crate::{Call, Engine, List, Search};

/// About a side bar's height.
const RESULTS: usize = 30;
/// How many items are looked through for those that an action applies to.
const CANDIDATES: usize = 500;

impl Engine {
    pub fn ui_children(&self, call: &Call, params: &ChildrenParams) -> Result<Children> {
        let top = Address::new(&self.root().workspace, Root::Workspace, RelPath::default());
        let address = params.address.as_ref().unwrap_or(&top).to_string();
        let page =
            self.list(call, List { address: Some(address.clone()), cursor: params.cursor.clone(), ..List::default() })?;
        let is_current = |item: &Item| item.address == *self.root() || item.address.root == Root::Projects;
        let nodes: Vec<_> = page.items.iter().map(|item| Node { current: is_current(item), ..item.into() }).collect();
        let mut empty = None;
        if nodes.is_empty() && params.cursor.is_none() {
            let folder = self.read(call, &address)?.item;
            let button = perform::buttons_on(&folder).into_iter().find(|button| button.weight == Weight::Primary);
            let text = if folder.summary.is_empty() { "Nothing is here yet.".to_owned() } else { folder.summary };
            empty = Some(Empty { text, button });
        }
        Ok(Children { nodes, cursor: page.cursor, empty })
    }

    pub fn ui_search(&self, call: &Call, params: &SearchParams) -> Result<Found> {
        let folder = self.folder_around(call, params.within.address.as_ref().unwrap_or(self.root()))?;
        let mut found = Found { nodes: Vec::new(), within: folder.title, note: None };
        let action = params.action.as_deref().map(perform::action).transpose()?;
        if action.is_none() && params.query.trim().is_empty() {
            return Ok(found);
        }
        // With no address, Shared is searched too.
        let within = params.within.address.as_ref().map(|_| folder.address.to_string());
        let limit = Some(if action.is_some() { CANDIDATES } else { RESULTS });
        let searched = self.search(call, Search { query: params.query.clone(), within, limit, ..Search::default() })?;
        let mut items = searched.items;
        if let Some(action) = action {
            items.retain(action.applies);
            if items.is_empty() {
                items = self.near_the_top(call, &folder.address);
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
    fn folder_around(&self, call: &Call, address: &Address) -> Result<Item> {
        let read = self.read(call, &address.to_string()).map(|document| document.item);
        match (read, address.parent()) {
            (Ok(item), _) if look::is_expandable(&item) => Ok(item),
            (_, Some(parent)) => self.folder_around(call, &parent),
            (read, None) => read,
        }
    }

    /// What no search returns: a root, its folders and what lies directly in them.
    fn near_the_top(&self, call: &Call, root: &Address) -> Vec<Item> {
        let list = |address: &Address| {
            let page = self.list(call, List { address: Some(address.to_string()), ..List::default() });
            page.map(|page| page.items).unwrap_or_default()
        };
        let folders = list(root);
        let below: Vec<_> = folders.iter().flat_map(|folder| list(&folder.address)).collect();
        [root.parent().as_ref().map(list).unwrap_or_default(), folders, below].concat()
    }
}
