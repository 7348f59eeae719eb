//! Which of a checkout's files are one person's own, because git is told to pass over them.

use std::{collections::HashSet, path::Path};

use tacit_disk::Git;
use tacit_model::{RelPath, Result};

/// Files, and nested repositories as a whole.
pub struct Ignored(HashSet<RelPath>);

impl Ignored {
    /// At or below `place`. A folder that is no repository yet is judged by its `.gitignore` files.
    pub fn at(root: &Path, git: Option<&Git>, place: &RelPath) -> Result<Self> {
        let Some(git) = git else { return Ok(Self(&files(root, place, false) - &files(root, place, true))) };
        let place = if place.is_empty() { "." } else { place.as_str() };
        let listed = git.text("ls-files", ["-z", "--others", "--ignored", "--exclude-standard", "--", place])?;
        Ok(Self(listed.split_terminator('\0').filter_map(|path| RelPath::below(root, &root.join(path))).collect()))
    }

    pub fn holds(&self, path: &RelPath) -> bool {
        let mut around = std::iter::successors(Some(path.clone()), |path| (!path.is_empty()).then(|| path.parent()));
        around.any(|path| self.0.contains(&path))
    }
}

/// The walk starts at the root, since a rule may name a folder above `place`.
fn files(root: &Path, place: &RelPath, obeys_rules: bool) -> HashSet<RelPath> {
    let place = place.under(root);
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .git_ignore(obeys_rules)
        .require_git(false)
        .filter_entry(move |found| found.path().starts_with(&place) || place.starts_with(found.path()))
        .build();
    walk.flatten().filter_map(|found| RelPath::below(root, found.path())).collect()
}
