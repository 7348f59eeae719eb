//! The files that a front generates for an editor: pages that quote records, and drafts that people fill in.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tacit_model::Id;

use crate::Engine;

/// Starts the name of a file that may hold words which are kept nowhere else.
pub const DRAFT_PREFIX: &str = "draft-";

impl Engine {
    pub fn pages_folder(&self) -> PathBuf {
        self.environment.cache.join("pages")
    }

    /// Removes every page, since any may quote what was forgotten, and the drafts that are about it.
    pub(crate) fn purge_pages(&self, forgotten: &[Id]) {
        purge(&self.pages_folder(), forgotten);
    }
}

fn purge(folder: &Path, forgotten: &[Id]) {
    let children: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path()).collect();
    // A draft is its text and a file beside it that says what it is for. Both names start alike.
    let draft =
        |file: &Path| Some(file.file_name()?.to_str()?.strip_prefix(DRAFT_PREFIX)?.split('.').next()?.to_owned());
    let names_one = |text: String| forgotten.iter().any(|id| text.contains(id.as_str()));
    let about = children.iter().filter(|file| draft(file).is_some() && fs::read_to_string(file).is_ok_and(names_one));
    let about: Vec<String> = about.filter_map(|file| draft(file)).collect();
    for child in &children {
        if child.is_dir() && !child.is_symlink() {
            purge(child, forgotten);
        } else if draft(child).is_none_or(|name| about.contains(&name)) {
            let _ = fs::remove_file(child);
        }
    }
}
