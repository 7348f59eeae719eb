//! Contexts: named texts that people write for agents, as one document or as a journal.

mod attach;
mod describe;
mod journal;
mod name;
mod reader;
mod write;

use std::sync::Arc;

pub use attach::{Attachment, AttachmentState, Attachments, Holder};
pub(crate) use attach::{Automation, end_attachments};
pub use describe::{ContextType, Described, Tier};
pub use journal::AppendToJournal;
pub use name::ContextName;
pub(crate) use reader::{Contexts, missing_journal};
use tacit_model::{Address, Error, Folder, Item, Purpose, RelPath, Result, View};
pub use write::{AddContext, EditContext};

use crate::{Call, Engine, catalog::Located, engine::not_found, store::Store};

/// The `kind` of each of the three sorts of item in `contexts`.
pub(crate) const DOCUMENT: &str = "context";
pub(crate) const JOURNAL: &str = "journal";
pub(crate) const JOURNAL_ENTRY: &str = "journal-entry";

impl Engine {
    /// Every context of the project and of Shared by name, without the entries of journals.
    pub fn contexts(&self, call: &Call) -> Result<Vec<Item>> {
        let view = self.view(call, Purpose::List)?;
        Ok(self.contexts_in(call, &view, &self.own_stores())?.iter().map(|located| self.item(located)).collect())
    }

    /// By name. Of two with one name, the one in the earlier store counts.
    pub(crate) fn contexts_in(&self, call: &Call, view: &View, stores: &[Arc<Store>]) -> Result<Vec<Located>> {
        let mut found = self.entries_in(call, view, stores, &Folder::Contexts.to_string().parse()?)?;
        found.sort_by(|a, b| a.entry.place.cmp(&b.entry.place));
        found.dedup_by(|later, earlier| later.entry.place == earlier.entry.place);
        Ok(found)
    }

    /// A context or a journal's entry, by name, id or address.
    pub(crate) fn locate_context(&self, call: &Call, reference: &str) -> Result<Located> {
        let by_name = reference.parse::<ContextName>().and_then(|name| self.locate(call, name.place().as_str()));
        match by_name.or_else(|_| self.locate(call, reference)) {
            Ok(located) if located.entry.standing.folder == Folder::Contexts => Ok(located),
            Err(cause) if cause.code != tacit_model::Code::NotFound => Err(cause),
            _ => {
                let names = [format!("{}/{reference}", Folder::Contexts), reference.to_owned()];
                let hint = "`tacit context list` shows the contexts.".to_owned();
                Err(names
                    .iter()
                    .find_map(|name| self.withheld(call, name))
                    .unwrap_or(Error { hint, ..not_found(reference) }))
            }
        }
    }

    /// The places of all contexts below the one at `address`, at any depth.
    pub(crate) fn contexts_below(
        &self,
        call: &Call,
        view: &View,
        stores: &[Arc<Store>],
        address: &Address,
    ) -> Result<Vec<RelPath>> {
        if address.folder() != Some(Folder::Contexts) || address.place.parts().count() != 2 {
            return Ok(Vec::new());
        }
        let mut rest = self.contexts_in(call, view, stores)?;
        // Each is taken once, so a loop of parents that a merge made still ends.
        let mut subtree = vec![address.place.clone()];
        let is_child = |located: &Located, subtree: &[RelPath]| {
            let parent = located.entry.details.get(describe::PARENT);
            parent.is_some_and(|parent| subtree.iter().any(|place| place.name() == parent))
        };
        while let Some(next) = rest.iter().position(|located| is_child(located, &subtree)) {
            subtree.push(rest.swap_remove(next).entry.place);
        }
        Ok(subtree.split_off(1))
    }
}

/// The name of a context's parent, if it has one.
pub fn parent_of(context: &Item) -> Option<&str> {
    context.details.get(describe::PARENT).map(String::as_str)
}
