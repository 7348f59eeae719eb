//! Record files: parse, write, revisions and history.

mod conflict;
mod fields;
mod history;
mod record_file;
mod revise;
mod shelf;

pub use conflict::join_reviews;
pub use fields::{anchor_value, deadline_value, review_value, signature_value, source_value};
pub use history::{History, Version};
pub use record_file::{Flaw, MOST_RECORD_BYTES, RecordFile};
pub use revise::{set_anchors, set_list, set_sources, sign};
pub use shelf::{FORMAT, STAGING, Shelf, Writer};
