//! Search, recall and the brief.

mod brief;
mod languages;
mod recall;
mod recall_folder;
