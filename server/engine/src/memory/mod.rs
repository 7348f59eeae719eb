//! Memories: facts, preferences, decisions, handoffs, entities and events.

mod claim;
mod edit;
mod forget;
mod history;
mod merge;
mod reader;
mod remember;
mod repeat;
mod review;
mod scopes;
mod wording;

pub(crate) use claim::Claim;
pub(crate) use edit::may_change;
pub use edit::{Edit, PROPOSAL};
pub use forget::Forgotten;
pub use history::{PastVersion, RecordHistory};
pub use merge::{Merge, Merged, MergedGroup};
pub(crate) use reader::Memories;
pub use remember::{Remember, Written};
pub(crate) use remember::{check_texts, clean_tags, clean_title};
pub use review::AddReview;
pub(crate) use scopes::refuse_mistaken_scope;
pub use scopes::{Isolate, Isolated, ScopeCount};
use tacit_model::{Error, Result, Revision};
pub(crate) use wording::Wording;

use crate::{Call, Engine, readers::Reader, records::OpenRecord};

impl Engine {
    pub(crate) fn open_memory(&self, call: &Call, reference: &str, expected: Option<&Revision>) -> Result<OpenRecord> {
        let located = self.locate(call, reference)?;
        if located.reader.name() != Memories.name() {
            let hint = match &located.entry.path {
                Some(path) => format!("Tacit reads it in place: change {path} instead."),
                None => format!("Use the commands for `{}`.", located.entry.standing.folder),
            };
            return Err(Error::invalid(format!("{reference} is not a memory record"), hint));
        }
        self.open_record(located, expected)
    }
}
