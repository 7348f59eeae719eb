//! Record files: parse, write, revisions and history.

mod conflict;
mod fields;
mod history;
mod record_file;
mod shelf;

pub use conflict::join_reviews;
pub use fields::{anchor_value, review_value, signature_value, source_value};
pub use history::{History, Version};
pub use record_file::{Flaw, MOST_RECORD_BYTES, RecordFile};
pub use shelf::{FORMAT, STAGING, Shelf, Writer};
