//! Search, recall and the brief.

mod brief;
mod languages;
mod moments;
mod recall;
mod recall_folder;
