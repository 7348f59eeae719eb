//! Memories: facts, preferences, decisions, handoffs, entities and events.

mod edit;
mod forget;
mod reader;
mod remember;

pub use edit::Edit;
pub use forget::Forgotten;
pub(crate) use reader::Memories;
pub(crate) use remember::clean_title;
pub use remember::{Remember, Written};
use tacit_model::{Error, Result, Revision};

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
