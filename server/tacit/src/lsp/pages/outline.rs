//! Gathers the part of the tree that one page shows.

use tacit_editor::{Children, ChildrenParams, Node};
use tacit_engine::{Call, Engine};
use tacit_model::{Address, Folder, Result, Root};

/// The tree page stays a quick overview; a folder's own page has the rest.
const MOST_IN_TREE: usize = 15;
/// A page longer than this is searched, not read.
const MOST_IN_FOLDER: usize = 1_000;
/// Deep enough for `memories/decisions`.
const FOLDER_LEVELS: usize = 2;

pub struct Outline {
    pub node: Node,
    pub contents: Contents,
}

/// All empty for an item, and for a folder that is left closed.
#[derive(Default)]
pub struct Contents {
    pub children: Vec<Outline>,
    /// Whether the folder holds more than `children`.
    pub cut: bool,
    /// Whether it was opened and holds nothing.
    pub is_empty: bool,
}

/// The projects first, since that is where people are working, and then the other roots.
pub fn tree(engine: &Engine, call: &Call) -> Result<Contents> {
    let mut roots = listed(engine, call, None, MOST_IN_TREE)?;
    if let Some(at) = roots.children.iter().position(|root| root.node.address.root == Root::Projects) {
        let projects = folder(engine, call, &roots.children[at].node.address)?.children;
        let (open, others): (Vec<_>, Vec<_>) = projects.into_iter().partition(|project| project.node.current);
        if others.is_empty() {
            roots.children.remove(at);
        }
        roots.children.splice(..0, open);
    }
    expand(engine, call, &mut roots)?;
    Ok(roots)
}

pub fn folder(engine: &Engine, call: &Call, address: &Address) -> Result<Contents> {
    listed(engine, call, Some(address), MOST_IN_FOLDER)
}

fn expand(engine: &Engine, call: &Call, contents: &mut Contents) -> Result<()> {
    for Outline { node, contents } in &mut contents.children {
        let address = &node.address;
        let is_wanted = match address.root {
            Root::Project(_) if address.place.is_empty() => node.current,
            _ => {
                address.place.parts().count() <= FOLDER_LEVELS
                    && !matches!(address.folder(), Some(Folder::Code | Folder::History))
            }
        };
        if node.expandable && is_wanted {
            // A folder that cannot be listed stays a link, and its own page says why.
            *contents = listed(engine, call, Some(address), MOST_IN_TREE).unwrap_or_default();
            if address.root != Root::Projects {
                expand(engine, call, contents)?;
            }
            // Only the top folders are worth naming while they are empty.
            if !address.place.is_empty() && !contents.children.is_empty() {
                contents.children.retain(|child| !child.contents.is_empty);
                contents.is_empty = contents.children.is_empty();
            }
        }
    }
    call.cancel.check()
}

fn listed(engine: &Engine, call: &Call, address: Option<&Address>, most: usize) -> Result<Contents> {
    let mut params = ChildrenParams { address: address.cloned(), cursor: None, folders: None };
    let mut contents = Contents::default();
    loop {
        let Children { nodes, cursor, .. } = tacit_editor::ui_children(engine, call, &params)?;
        contents.children.extend(nodes.into_iter().map(|node| Outline { node, contents: Contents::default() }));
        if cursor.is_none() || contents.children.len() >= most {
            contents.cut = cursor.is_some() || contents.children.len() > most;
            contents.children.truncate(most);
            contents.is_empty = contents.children.is_empty();
            return Ok(contents);
        }
        params.cursor = cursor;
    }
}
