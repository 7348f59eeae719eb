//! An item with all of its text.

use std::path::PathBuf;

use serde::Serialize;
use tacit_model::Item;

#[derive(Clone, Debug, Serialize)]
pub struct Content {
    #[serde(flatten)]
    pub item: Item,
    pub text: String,
    /// The file that it was read from.
    #[serde(skip)]
    pub file: Option<PathBuf>,
}

impl Content {
    pub fn new(item: Item, text: String) -> Self {
        Self { item, text, file: None }
    }
}
