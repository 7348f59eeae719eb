//! Addresses, records, anchors and viewers: plain types and rules, no I/O.

/// Gives a type with `Display` and `FromStr` its text as its JSON form.
macro_rules! serde_as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

mod actor;
mod address;
mod anchor;
pub mod details;
mod digest;
mod entry;
mod error;
mod folder;
mod id;
mod item;
mod or_log;
mod path;
mod record;
mod scope;
mod step;
mod visibility;
mod work;

pub use actor::{Actor, AuthorKind};
pub use address::{Address, Root};
pub use anchor::{Anchor, AnchorState, Lines};
pub use details::Details;
pub use digest::{Digest, Revision};
pub use entry::{Entry, Passage};
pub use error::{Code, Error, Result};
pub use folder::Folder;
pub use id::Id;
pub use item::{Item, Problem, ReviewState};
pub use or_log::OrLog;
pub use path::RelPath;
pub use record::{Kind, Record, Review, ReviewAction, Signature, Source, Status};
pub use scope::Scope;
pub use step::{FileEdit, FileRead, Step};
pub use visibility::{Disclosure, Origin, Purpose, Standing, State, View, Viewer};
pub use work::{Cancel, Count, Progress, Silent, joined};
