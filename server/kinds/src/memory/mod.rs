//! Memories: facts, preferences, decisions, handoffs, entities and events.

mod anchoring;
mod claim;
mod clash;
mod edit;
mod forget;
mod history;
mod keep;
mod merge;
mod reader;
mod remember;
mod repeat;
mod review;
mod rivals;
mod wording;

use tacit_knowledge::{
    Catalog,
    catalog::Reader,
    records::{self, OpenRecord},
};
use tacit_model::{Error, Result, Revision};
use tacit_project::Call;

pub(crate) use anchoring::pinned_anew;
pub use anchoring::{Reanchor, confirm_anchors, reanchor};
pub use claim::Claim;
pub(crate) use edit::rewrite;
pub use edit::{Edit, edit_memory, edit_memory_in};
pub use forget::forget_memory;
pub use history::{PastVersion, RecordHistory, lost_memories, record_history, restore_memory, uncommitted_records};
pub use keep::remember_source;
pub use merge::{Merge, Merged, MergedGroup, merge_memories};
pub use reader::Memories;
pub use remember::{Remember, Written, remember, remember_as};
pub(crate) use remember::{check_texts, embed_written, remember_under};
pub use review::{AddReview, join_review_conflicts, pin_memory, review_memory, trust_memory};
pub use rivals::contradicted_by;
pub use wording::Wording;

pub fn open_memory(catalog: &Catalog, call: &Call, reference: &str, expected: Option<&Revision>) -> Result<OpenRecord> {
    let located = catalog.locate(call, reference)?;
    if located.reader.name() != Memories.name() {
        let hint = match &located.entry.path {
            Some(path) => format!("Tacit reads it in place: change {path} instead."),
            None if located.entry.standing.folder == tacit_model::Folder::Commits => {
                "It is a proposal. Keep it with `tacit proposal apply`, then edit its note.".to_owned()
            }
            None => format!("Use the commands for `{}`.", located.entry.standing.folder),
        };
        return Err(Error::invalid(format!("{reference} is not a note"), hint));
    }
    records::open_record(located, expected)
}
