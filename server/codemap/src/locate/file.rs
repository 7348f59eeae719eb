//! Finds a file or a folder again after it left its path.

use tacit_model::{Anchor, AnchorState, RelPath};

use super::{Checkout, LARGEST_FILE, Location, fingerprint_of};
use crate::{Skip, fingerprint::Fingerprint, history::moved_folder, read_source};

impl Checkout<'_> {
    /// `None` for a folder, and for a file that is too large or may hold a secret that a digest would give away.
    pub(super) fn file_fingerprint(&self, path: &RelPath) -> Option<Fingerprint> {
        if let Some(code) = self.code(path) {
            return Some(code.tokens().of_file());
        }
        let is_binary = read_source(self.root, path, LARGEST_FILE) == Err(Skip::Binary);
        let file = tacit_disk::confined(self.root, path).ok().filter(|_| is_binary)?;
        Some(Fingerprint::of_bytes(&tacit_disk::read_bounded(&file, LARGEST_FILE).ok()?))
    }

    pub(super) fn follow_file(&self, anchor: &Anchor) -> Option<Location> {
        let (wanted, original) = (fingerprint_of(anchor), self.original(anchor));
        let since = self.since(anchor, original.as_ref());
        let is_same = |path: &RelPath| wanted.is_some() && self.file_fingerprint(path) == wanted;
        let is_new = |path: &&RelPath| self.has(path) && !(self.stop)() && since.earlier(path).is_none();
        let same = |named_alike: bool| {
            let files =
                since.files_like(&anchor.path).filter(|path| (path.name() == anchor.path.name()) == named_alike);
            let files =
                files.filter(|path| is_same(path)).filter(|path| *path == since.home(&anchor.path) || is_new(path));
            // All empty files are alike.
            let files = files.filter(|path| self.text(path).is_none_or(|text| !text.trim().is_empty()));
            Location::only(anchor, files.map(|path| Location::at(AnchorState::Moved, path, None)).collect())
        };
        same(true).or_else(|| same(false)).or_else(|| {
            let namesakes = || since.files.iter().filter(|path| path.name() == anchor.path.name()).filter(is_new);
            let home = match since.home(&anchor.path) {
                // Git sees a rename only once it is staged.
                home if *home == anchor.path => {
                    let (before, only) = (original?.code, namesakes().next().filter(|_| namesakes().count() == 1)?);
                    let now = self.text(only)?;
                    Some(only).filter(|_| similar::TextDiff::from_lines(before.file.text(), &now).ratio() > 0.5)?
                }
                home => home,
            };
            let state = if wanted.is_none() || is_same(home) { AnchorState::Moved } else { AnchorState::Changed };
            Some(Location::at(state, home, None))
        })
    }

    pub(super) fn follow_folder(&self, anchor: &Anchor) -> Option<Location> {
        let past = self.past()?;
        let in_commit = |commit: &String| {
            Some(self.files_in(commit)).filter(|files| files.iter().any(|file| file.is_within(&anchor.path)))
        };
        let before = anchor
            .commit
            .as_ref()
            .and_then(in_commit)
            .or_else(|| past.versions(&anchor.path, 2).iter().find_map(in_commit))?;
        Some(Location::at(AnchorState::Moved, &moved_folder(&anchor.path, &before, &self.all_files())?, None))
    }
}
