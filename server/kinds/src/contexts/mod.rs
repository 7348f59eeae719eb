//! Contexts: named texts that people write for agents, as one document or as a journal.

mod attach;
mod describe;
mod journal;
mod name;
mod reader;
mod write;

use std::sync::Arc;

use tacit_knowledge::{
    Catalog,
    catalog::{self, Located, Store, not_found},
};
use tacit_model::{Address, Error, Folder, Item, Purpose, RelPath, Result, View};
use tacit_project::Call;
use tacit_provenance::judgement;

pub(crate) use attach::end_attachments;
pub use attach::{
    Attachment, AttachmentState, Attachments, Automation, Holder, all_attachments, attach_contexts, attachments,
    detach_contexts, renew_attachments,
};
pub use describe::Described;
pub use journal::{AppendToJournal, append_to_journal, journal_entries, whole_text};
pub use name::ContextName;
pub use reader::Contexts;
pub(crate) use reader::missing_journal;
pub use tacit_model::details::{ContextType, Tier};
pub use write::{
    AddContext, EditContext, add_context, approve_context, context_text, delete_context, deprecate_context,
    edit_context,
};

/// The `kind` of each of the three sorts of item in `contexts`.
pub const DOCUMENT: &str = "context";

pub const JOURNAL: &str = "journal";

pub const JOURNAL_ENTRY: &str = "journal-entry";

/// Every context of the project and of Shared by name, without the entries of journals.
pub fn contexts(catalog: &Catalog, call: &Call) -> Result<Vec<Item>> {
    let view = catalog.view(call, Purpose::List)?;
    Ok(contexts_in(catalog, call, &view, &catalog.own_stores())?
        .iter()
        .map(|located| judgement::item(catalog, call, located))
        .collect())
}

/// By name. Of two with one name, the one in the earlier store counts.
pub fn contexts_in(catalog: &Catalog, call: &Call, view: &View, stores: &[Arc<Store>]) -> Result<Vec<Located>> {
    let mut found = catalog.entries_in(call, view, stores, &Folder::Contexts.to_string().parse()?)?;
    found.sort_by(|a, b| a.entry.place.cmp(&b.entry.place));
    found.dedup_by(|later, earlier| later.entry.place == earlier.entry.place);
    Ok(found)
}

/// A context or a journal's entry, by name, id or address.
fn locate_context(catalog: &Catalog, call: &Call, reference: &str) -> Result<Located> {
    let by_name = reference.parse::<ContextName>().and_then(|name| catalog.locate(call, name.place().as_str()));
    match by_name.or_else(|_| catalog.locate(call, reference)) {
        Ok(located) if located.entry.standing.folder == Folder::Contexts => Ok(located),
        Err(cause) if cause.code != tacit_model::Code::NotFound => Err(cause),
        _ => {
            let names = [format!("{}/{reference}", Folder::Contexts), reference.to_owned()];
            let hint = "`tacit context list` shows the contexts.".to_owned();
            Err(names
                .iter()
                .find_map(|name| catalog::withheld(catalog, call, name))
                .unwrap_or(Error { hint, ..not_found(reference) }))
        }
    }
}

/// The places of all contexts below the one at `address`, at any depth.
pub fn contexts_below(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    stores: &[Arc<Store>],
    address: &Address,
) -> Result<Vec<RelPath>> {
    if address.folder() != Some(Folder::Contexts) || address.place.parts().count() != 2 {
        return Ok(Vec::new());
    }
    let mut rest = contexts_in(catalog, call, view, stores)?;
    // Each is taken once, so a loop of parents that a merge made still ends.
    let mut subtree = vec![address.place.clone()];
    let is_child = |located: &Located, subtree: &[RelPath]| {
        let parent = located.entry.details.context().and_then(|context| context.parent.as_ref());
        parent.is_some_and(|parent| subtree.iter().any(|place| place.name() == parent))
    };
    while let Some(next) = rest.iter().position(|located| is_child(located, &subtree)) {
        subtree.push(rest.swap_remove(next).entry.place);
    }
    Ok(subtree.split_off(1))
}

/// The name of a context's parent, if it has one.
pub fn parent_of(context: &Item) -> Option<&str> {
    context.details.context()?.parent.as_deref()
}
