//! The questions: search, why, recall and the brief.

pub mod brief;
pub mod recall;
pub mod search;
pub mod why;
