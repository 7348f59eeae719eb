//! What differs between a commit and the work tree, and what a commit held.

use std::collections::{BTreeMap, HashSet};

use tacit_model::{Lines, RelPath};

use super::{Past, repository::checked};

fn paths(fields: Vec<String>) -> Vec<RelPath> {
    fields.iter().filter_map(|field| field.trim_start_matches('\n').parse().ok()).collect()
}

/// The lines that a change took out of a file and put into it. An empty side is the line before the gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub before: (u32, u32),
    pub after: (u32, u32),
}

impl Hunk {
    /// Whether it changed any of these lines of the new file. A cut just outside them does not.
    pub fn touches(self, lines: Lines) -> bool {
        match self.after {
            (line, 0) => lines.first <= line && line < lines.last,
            (first, count) => first <= lines.last && lines.first < first.saturating_add(count),
        }
    }
}

impl Past<'_> {
    /// The files that were added, edited or deleted since a commit, with those that git does not track yet.
    pub fn changed_since(&self, commit: &str) -> Option<Vec<RelPath>> {
        let commit = self.commit_named(checked(commit)?)?;
        // `diff-index` would list every file that was only touched or copied.
        let mut changed = self.fields("diff", &["-z", "--name-only", "--no-renames", &commit, "--"])?;
        changed.extend(self.fields("ls-files", &["-z", "--others", "--exclude-standard"])?);
        Some(paths(changed))
    }

    /// The files that a commit added or edited.
    pub fn files_changed_by(&self, commit: &str) -> Vec<RelPath> {
        let options = ["-z", "-r", "--root", "--no-commit-id", "--name-only", "--no-renames", "--diff-filter=AM"];
        checked(commit)
            .and_then(|it| self.fields("diff-tree", &[&options[..], &[it]].concat()))
            .map(paths)
            .unwrap_or_default()
    }

    /// Every file in the work tree that git tracks or would track. One that was just deleted may be among them.
    pub fn files(&self) -> Option<Vec<RelPath>> {
        self.fields("ls-files", &["-z", "--cached", "--others", "--exclude-standard"]).map(paths)
    }

    /// The files in git's index, which takes no walk. One in a conflict is there once for each side.
    pub fn tracked_files(&self) -> Option<Vec<RelPath>> {
        self.fields("ls-files", &["-z", "--cached"]).map(paths)
    }

    /// The tracked files that a sparse checkout may leave out of the work tree.
    pub fn skipped_files(&self) -> Vec<RelPath> {
        if !self.git.git_dir.join("info/sparse-checkout").exists() {
            return Vec::new();
        }
        let tagged = self.fields("ls-files", &["-z", "-t", "--cached"]).unwrap_or_default();
        tagged.iter().filter_map(|field| field.strip_prefix("S ")?.parse().ok()).collect()
    }

    /// The files that one side of an unfinished merge deleted and the other edited. No marker in them says so.
    pub fn contested_files(&self) -> Vec<RelPath> {
        let mut stages: BTreeMap<String, String> = BTreeMap::new();
        for field in self.fields("ls-files", &["-z", "--unmerged"]).unwrap_or_default() {
            if let Some((entry, path)) = field.split_once('\t') {
                stages.entry(path.to_owned()).or_default().extend(entry.chars().last());
            }
        }
        // Stage 1 is the common ancestor, 2 is ours and 3 is theirs.
        paths(stages.into_iter().filter(|(_, stages)| stages == "12" || stages == "13").map(|(path, _)| path).collect())
    }

    pub fn files_in(&self, commit: &str) -> Option<Vec<RelPath>> {
        self.fields("ls-tree", &["-z", "-r", "--name-only", &self.commit_named(checked(commit)?)?]).map(paths)
    }

    /// The last commits that changed a file or folder, the newest first.
    pub fn versions(&self, path: &RelPath, most: usize) -> Vec<String> {
        let place = if path.is_empty() { "." } else { path.as_str() };
        let ids = self.text("rev-list", &[&format!("--max-count={most}"), "--ignore-missing", "HEAD", "--", place]);
        ids.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Where `HEAD` and a revision parted.
    pub fn fork_point(&self, revision: &str) -> Option<String> {
        let commit = self.commit_named(revision)?;
        self.text("merge-base", &["HEAD", &commit]).or(Some(commit))
    }

    pub fn is_on_its_only_branch(&self) -> bool {
        self.text("for-each-ref", &["--count=2", "--format=%(HEAD)x", "refs/heads"]).is_some_and(|marks| marks == "*x")
    }

    pub fn leads_to_head(&self, commit: &str) -> bool {
        checked(commit).and_then(|commit| self.ask("merge-base", &["--is-ancestor", commit, "HEAD"])).is_some()
    }

    /// The files of a commit that have `word` as a whole word.
    pub fn files_with(&self, commit: &str, word: &str) -> Vec<RelPath> {
        let Some(commit) = checked(commit).and_then(|commit| self.commit_named(commit)) else { return Vec::new() };
        let found = self.fields("grep", &["-z", "-l", "-I", "-w", "-F", "-e", word, &commit, "--"]);
        found.unwrap_or_default().iter().filter_map(|field| field.split_once(':')?.1.parse().ok()).collect()
    }

    /// Whether git would ignore a file or folder there, as it does what a build makes.
    pub fn ignores(&self, path: &RelPath) -> bool {
        let paths = [format!("./{path}"), format!("./{path}/")];
        // Git refuses a path beyond a link, which is no failure of the repository.
        let aside = Past { gap: &std::sync::OnceLock::new(), ..*self };
        aside.ask("check-ignore", &["--no-index", "--", &paths[0], &paths[1]]).is_some()
    }
}

/// The edits that turn `before` into `after`, indentation aside.
pub fn hunks(before: &str, after: &str) -> Vec<Hunk> {
    let side = |range: std::ops::Range<usize>| (range.start as u32 + u32::from(!range.is_empty()), range.len() as u32);
    let edits = super::patch::operations(before, after).into_iter().filter(|(tag, ..)| *tag != similar::DiffTag::Equal);
    edits.map(|(_, old, new)| Hunk { before: side(old), after: side(new) }).collect()
}

/// Where most of the files that `folder` had lie now, under the same names. `None` if they are scattered or gone.
pub fn moved_folder(folder: &RelPath, before: &[RelPath], now: &[RelPath]) -> Option<RelPath> {
    let old: HashSet<&RelPath> = before.iter().collect();
    let inside: HashSet<&str> = before
        .iter()
        .filter(|path| path.is_within(folder))
        .map(|path| &path.as_str()[folder.as_str().len()..])
        .collect();
    let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
    for path in now.iter().filter(|path| !old.contains(path)).map(RelPath::as_str) {
        for (at, _) in path.match_indices('/').filter(|(at, _)| inside.contains(&path[*at..])) {
            *votes.entry(&path[..at]).or_default() += 1;
        }
    }
    let most: Vec<&str> =
        votes.into_iter().filter(|(_, votes)| votes * 2 > inside.len()).map(|(path, _)| path).collect();
    if let [only] = most[..] { only.parse().ok() } else { None }
}
