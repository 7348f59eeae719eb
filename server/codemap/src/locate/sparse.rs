//! The files that a sparse checkout leaves out. They are not gone: they are as `HEAD` has them.

use std::{borrow::Cow, collections::BTreeSet};

use tacit_model::RelPath;

use super::Checkout;

impl Checkout<'_> {
    /// Once this has asked git, `has` and `code` know these files too. Until then they never wait for git.
    pub fn left_out(&self) -> &BTreeSet<RelPath> {
        self.left_out.get_or_init(|| {
            let skipped = self.past().map(|past| past.skipped_files()).unwrap_or_default();
            skipped.into_iter().filter(|path| !path.under(self.root).exists()).collect()
        })
    }

    /// Whether it is such a file, or a folder of them.
    pub(super) fn is_left_out(&self, path: &RelPath) -> bool {
        self.left_out.get().is_some_and(|files| {
            let alike = files.range(path.clone()..).take_while(|file| file.as_str().starts_with(path.as_str()));
            alike.into_iter().any(|file| file.is_within(path))
        })
    }

    /// Those of them that have `word` as a whole word.
    pub fn left_out_with(&self, word: &str) -> Vec<RelPath> {
        let past = self.past().filter(|_| !self.left_out().is_empty());
        let found = past.map(|past| past.files_with("HEAD", word)).unwrap_or_default();
        found.into_iter().filter(|path| self.left_out().contains(path)).collect()
    }

    /// `files`, with those that are left out.
    pub fn all_files(&self) -> Cow<'_, [RelPath]> {
        match self.left_out() {
            none if none.is_empty() => Cow::Borrowed(&self.files()[..]),
            outside => self.files().iter().chain(outside).cloned().collect(),
        }
    }
}
