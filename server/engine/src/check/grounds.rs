//! What a check's problems rest on, so that a server need not check the whole project again after each save.

use std::{collections::BTreeSet, path::Path};

use tacit_model::RelPath;

#[derive(Clone, Debug, Default)]
pub struct Grounds {
    /// Every file of the checkout at that time.
    pub files: BTreeSet<RelPath>,
    /// Those whose text showed that an anchor or a name still holds.
    pub(super) witnesses: BTreeSet<RelPath>,
    /// Whether some code was missed, which may come back in any file.
    pub(super) misses_code: bool,
}

impl Grounds {
    /// Whether the problems are as they were after a change at `place`, which holds no knowledge. Hints may differ.
    pub fn survive(&self, root: &Path, place: &RelPath) -> bool {
        let is_same_kind = match place.under(root).symlink_metadata() {
            Ok(found) => found.is_file() && self.files.contains(place),
            Err(_) => !self.files.iter().any(|file| file.is_within(place)),
        };
        is_same_kind && !self.misses_code && !self.witnesses.contains(place)
    }
}
