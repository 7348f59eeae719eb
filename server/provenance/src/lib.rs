//! Code, anchors, ADRs, history, and the judgement of an entry.

pub mod adr;
pub mod anchors;
pub mod code;
pub mod commits;
pub mod definitions;
pub mod draft;
pub mod gaps;
pub mod history;
pub mod judgement;
pub mod links;
pub mod passages;
pub mod pulls;
pub mod sources;
pub mod subject;
