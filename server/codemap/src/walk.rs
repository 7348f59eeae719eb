//! Finds a checkout's files without opening them.

use std::{
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use ignore::{DirEntry, IncrementalIgnore, WalkBuilder, WalkState, gitignore::gitconfig_excludes_path};
use tacit_disk::{Git, Stamp};
use tacit_model::{Cancel, RelPath, Result};

use crate::{IndexSettings, Skip, settings::Patterns};

/// Never a project's own source, whether or not an ignore file says so.
const NEVER_ENTERED: [&str; 9] =
    [".git", ".tacit", ".hg", ".svn", ".jj", "node_modules", "__pycache__", ".venv", ".tox"];

/// Git's index is this long for some 2,000 files.
const SMALL_INDEX_BYTES: u64 = 200_000;

/// A file, or a folder that was not entered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub path: RelPath,
    pub stamp: Stamp,
    /// Set where the name, size or settings rule it out. `read_source` may rule out more.
    pub skip: Option<Skip>,
}

/// All that git would not ignore below `root`, sorted by path. Follows no link and enters no other repository.
pub fn walk(root: &Path, settings: &IndexSettings, cancel: &Cancel) -> Result<Vec<Found>> {
    walk_within(root, &[RelPath::default()], settings, cancel)
}

/// What `walk` would give at or below `places`, at the cost of reading only the folders that lead there.
pub fn walk_within(root: &Path, places: &[RelPath], settings: &IndexSettings, cancel: &Cancel) -> Result<Vec<Found>> {
    let patterns = settings.patterns()?;
    let found = Mutex::new(Vec::new());
    let visit = |entry: Result<DirEntry, ignore::Error>| {
        if cancel.is_cancelled() {
            return WalkState::Quit;
        }
        let (item, next) = match &entry {
            Ok(entry) if entry.depth() == 0 => (None, WalkState::Continue),
            Ok(entry) => judge(root, entry, places, &patterns, settings),
            Err(error) => (unreadable(root, error), WalkState::Continue),
        };
        if let Some(item) = item.filter(|item| places.iter().any(|place| item.path.is_within(place))) {
            found.lock().unwrap_or_else(PoisonError::into_inner).push(item);
        }
        next
    };
    // The walker's idle threads sleep a millisecond at a time, which is long for a few places or a small checkout.
    let is_small = !places.iter().any(RelPath::is_empty)
        || root.join(".git/index").metadata().is_ok_and(|index| index.len() < SMALL_INDEX_BYTES);
    walker(root).threads(usize::from(is_small)).build_parallel().run(|| Box::new(visit));
    cancel.check()?;
    let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    found.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    found.dedup_by(|a, b| a.path == b.path);
    Ok(found)
}

fn walker(root: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(root);
    // Ignore files above the project are not its own: a home folder kept in git often ignores `*`.
    walker.hidden(false).parents(false).require_git(root.join(".git").exists()).current_dir(root);
    walker
}

/// The ignore files that lie outside a work tree's folders: the repository's and the user's.
pub fn outer_ignore_files(root: &Path) -> impl Iterator<Item = PathBuf> {
    Git::at(root).map(|git| git.exclude_file()).into_iter().chain(gitconfig_excludes_path())
}

/// Says of single paths whether a walk would reach them. It reads each ignore file once: make a new one when they change.
pub struct Reach(Vec<IncrementalIgnore>);

impl Reach {
    pub fn of(root: &Path) -> Self {
        Self(walker(root).build_matchers())
    }

    pub fn includes(&mut self, path: &RelPath, is_folder: bool) -> bool {
        !path.parts().any(|part| NEVER_ENTERED.contains(&part))
            && !self.0.iter_mut().any(|rules| rules.matched(path.as_str(), is_folder).is_ignore())
    }
}

fn judge(
    root: &Path,
    entry: &DirEntry,
    places: &[RelPath],
    patterns: &Patterns,
    settings: &IndexSettings,
) -> (Option<Found>, WalkState) {
    let wanted = |path: &RelPath| {
        !NEVER_ENTERED.contains(&path.name())
            && places.iter().any(|place| path.is_within(place) || place.is_within(path))
    };
    // Comparing bytes is enough for a path that the walker has put together from `root`.
    let relative = |entry: &DirEntry| -> Option<RelPath> {
        let rest = entry.path().as_os_str().as_encoded_bytes().strip_prefix(root.as_os_str().as_encoded_bytes())?;
        let rest = str::from_utf8(rest).ok()?;
        rest.strip_prefix(std::path::is_separator).unwrap_or(rest).parse().ok()
    };
    let (Some(path), Some(kind)) = (relative(entry).filter(wanted), entry.file_type()) else {
        return (None, WalkState::Skip);
    };
    let mut stamp = Stamp::MISSING;
    let skip = if patterns.excludes(&path, kind.is_dir()) {
        Some(Skip::Excluded)
    } else if kind.is_symlink() {
        Some(Skip::Link)
    } else if kind.is_dir() {
        if !entry.path().join(".git").exists() {
            return (None, WalkState::Continue);
        }
        Some(Skip::NestedRepository)
    } else if let Some(metadata) = entry.metadata().ok().filter(|metadata| metadata.is_file()) {
        stamp = Stamp::of(&metadata);
        Skip::by_name(&path, metadata.len(), settings.max_file_bytes())
    } else {
        Some(Skip::Unreadable)
    };
    (Some(Found { path, stamp, skip }), WalkState::Skip)
}

fn unreadable(root: &Path, error: &ignore::Error) -> Option<Found> {
    match error {
        ignore::Error::WithDepth { err, .. } => unreadable(root, err),
        ignore::Error::WithPath { path, err } if err.is_io() => {
            Some(Found { path: RelPath::below(root, path)?, stamp: Stamp::MISSING, skip: Some(Skip::Unreadable) })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::read_source;

    fn checkout(files: &[(&str, &[u8])]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        root
    }

    fn verdicts(root: &Path, place: &str, settings: &IndexSettings) -> String {
        let verdict = |found: Found| {
            let skip = found.skip.or_else(|| read_source(root, &found.path, settings.max_file_bytes()).err());
            skip.map_or(found.path.to_string(), |skip| format!("{} ({skip})", found.path))
        };
        let found = walk_within(root, &[place.parse().unwrap()], settings, &Cancel::default()).unwrap();
        found.into_iter().map(verdict).collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn each_skipped_file_has_its_reason() {
        let root = checkout(&[
            (".gitignore", b"build/\n"),
            ("build/out.rs", b""),
            (".tacit/memories/facts/a.md", b""),
            ("node_modules/a/index.js", b""),
            ("inner/.git/HEAD", b""),
            ("inner/a.rs", b""),
            (".env.local", b"A=1"),
            (".env.example", b"A="),
            ("Secrets.YAML", b"a: 1"),
            ("secrets.rs", b"fn find() {}"),
            ("deploy", concat!("-----BEGIN OPENSSH ", "PRIVATE KEY-----\n").as_bytes()),
            ("blob", b"\x7fELF\0\0\0\x01\0\0\0\0\x02\x03"),
            ("bundle.js", "a=1;".repeat(400).as_bytes()),
            ("essay.md", "word ".repeat(400).as_bytes()),
            ("big.sql", "a\n".repeat(2000).as_bytes()),
            ("Cargo.lock", b""),
        ]);
        insta::assert_snapshot!(verdicts(root.path(), "", &IndexSettings { max_file_kib: 2, ..Default::default() }), @r"
        .env.example
        .env.local (credentials)
        .gitignore
        Cargo.lock (lock-file)
        Secrets.YAML (credentials)
        big.sql (oversized)
        blob (binary)
        bundle.js (minified)
        deploy (credentials)
        essay.md
        inner (nested-repository)
        secrets.rs
        ");
    }

    #[test]
    fn settings_and_ignore_files_hold_for_one_place_as_for_all() {
        let root = checkout(&[
            (".gitignore", b"*.log"),
            ("src/a.rs", b""),
            ("src/a.log", b""),
            ("src/gen/b.rs", b""),
            ("c.rs", b""),
        ]);
        let settings =
            IndexSettings { include: vec!["./src".into()], exclude: vec!["gen/".into()], ..Default::default() };
        assert_eq!(
            verdicts(root.path(), "", &settings),
            ".gitignore (excluded)\nc.rs (excluded)\nsrc/a.rs\nsrc/gen (excluded)"
        );
        assert_eq!(verdicts(root.path(), "src/a.rs", &settings), "src/a.rs");
        assert_eq!(verdicts(root.path(), "src/a.log", &settings), "");
        assert_eq!(verdicts(root.path(), "src/gen/b.rs", &settings), "");
        assert!(IndexSettings { exclude: vec!["{a".into()], ..Default::default() }.check().is_err());
    }

    #[cfg(unix)]
    #[test]
    fn links_are_not_followed() {
        let (root, outside) = (checkout(&[]), checkout(&[("diary.md", b"private")]));
        std::os::unix::fs::symlink(outside.path(), root.path().join("folder")).unwrap();
        std::os::unix::fs::symlink(outside.path().join("diary.md"), root.path().join("file.md")).unwrap();
        assert_eq!(verdicts(root.path(), "", &IndexSettings::default()), "file.md (link)\nfolder (link)");
        assert_eq!(read_source(root.path(), &"folder/diary.md".parse().unwrap(), 99), Err(Skip::Link));
    }
}
