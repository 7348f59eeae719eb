//! What the home remembers of each checkout, to know its project again when the key in git's folder is gone.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use tacit_disk::Git;
use tacit_model::{Cancel, Code, Digest, Id, OrLog, Result};

use super::{
    path_digest, private_folder,
    remote::{has_same_path, of},
    stored_key,
};
use crate::{Environment, workspace::MEMBERSHIP_FILE};

/// A long history takes seconds to walk, which a hook does not have. A command finishes the job.
const GLANCE: Duration = Duration::from_millis(250);

const LONG_LOOK: Duration = Duration::from_secs(30);

const MOST_OUTPUT_BYTES: u64 = 4096;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Sighting {
    pub key: Id,
    pub path: PathBuf,
    folder: Option<FolderMark>,
    remote: Option<String>,
    first_commit: Option<String>,
    /// Of the files that change with those two. While it holds, git is not asked again.
    stamp: String,
    /// Whether git answered all that it was asked.
    is_whole: bool,
}

/// Stays with a folder that is renamed. The inode alone would not do, as the next new folder gets it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct FolderMark {
    made: SystemTime,
    inode: u64,
}

impl FolderMark {
    /// None on a file system that keeps no time of creation.
    fn of(folder: &Path) -> Option<Self> {
        let metadata = folder.metadata().ok()?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Some(Self { made: metadata.created().ok()?, inode })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    Quick,
    Thorough,
}

fn folder(environment: &Environment) -> PathBuf {
    environment.home.join("paths").join("seen")
}

fn file(environment: &Environment, root: &Path, key: &Id) -> PathBuf {
    folder(environment).join(format!("{}-{key}", path_digest(root)))
}

fn read(file: &Path) -> Option<Sighting> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// Those of projects that still exist, the latest first.
pub(super) fn all(environment: &Environment) -> Vec<Sighting> {
    let mut files: Vec<_> = fs::read_dir(folder(environment)).into_iter().flatten().flatten().collect();
    files.sort_by_cached_key(|file| std::cmp::Reverse(file.metadata().and_then(|file| file.modified()).ok()));
    let exists = |seen: &Sighting| private_folder(environment, &seen.key).join(MEMBERSHIP_FILE).exists();
    files.iter().filter_map(|file| read(&file.path())).filter(exists).collect()
}

/// Whether the folder at `root` is another than the one that had `key` there.
pub(super) fn is_replaced(environment: &Environment, root: &Path, key: &Id) -> bool {
    let was = read(&file(environment, root, key)).and_then(|seen| seen.folder);
    // Some mounts number their files afresh each time, so the inode does not count here.
    was.zip(FolderMark::of(root)).is_some_and(|(was, is)| was.made != is.made)
}

/// For a checkout that a person says is the project with `key`, whatever was at its path before.
pub(super) fn forget(environment: &Environment, root: &Path, key: &Id) {
    fs::remove_file(file(environment, root, key)).or_log("forget where a project was");
}

/// Best effort. Git runs only the first time, and after its settings have changed.
pub(super) fn note(environment: &Environment, root: &Path, git: Option<&Git>, key: &Id, look: Look) {
    let (file, folder) = (file(environment, root, key), FolderMark::of(root));
    let known = read(&file);
    let is_fresh = |seen: &Sighting| {
        seen.folder.map(|mark| mark.made) == folder.map(|mark| mark.made)
            && seen.stamp == stamp(git, seen.first_commit.is_some())
            && (seen.is_whole || look == Look::Quick)
    };
    // In a home that cannot be written, git would be asked each time for nothing.
    if known.as_ref().is_some_and(is_fresh) || !private_folder(environment, key).is_dir() {
        return;
    }
    // A folder that has lost its `.git` keeps what was known of it.
    let (mut remote, mut first_commit) = known.map(|seen| (seen.remote, seen.first_commit)).unwrap_or_default();
    let (stamps, mut is_whole) = ([stamp(git, false), stamp(git, true)], true);
    if let Some(git) = git {
        is_whole &= of(git).map(|found| remote = found).is_ok();
        if first_commit.is_none() {
            let patience = if look == Look::Quick { GLANCE } else { LONG_LOOK };
            is_whole &= first_commit_of(git, patience).map(|found| first_commit = found).is_ok();
        }
    }
    let stamp = stamps[usize::from(first_commit.is_some())].clone();
    let seen = Sighting { key: key.clone(), path: root.to_owned(), folder, remote, first_commit, stamp, is_whole };
    if let Ok(json) = serde_json::to_vec(&seen) {
        tacit_disk::write_atomic(&file, &json).or_log("note where a project is");
    }
}

fn stamp(git: Option<&Git>, has_commit: bool) -> String {
    let Some(git) = git else { return String::new() };
    // A first commit shows in one of the last three, however branches are stored.
    let names: &[&str] = if has_commit { &["config"] } else { &["config", "refs/heads", "logs/HEAD", "reftable"] };
    let of = |name: &&str| git.common_dir.join(name).metadata().ok().map(|file| (file.len(), file.modified().ok()));
    Digest::of(format!("{:?}", names.iter().map(of).collect::<Vec<_>>())).short()
}

fn first_commit_of(git: &Git, patience: Duration) -> Result<Option<String>> {
    let mut command = git.command("rev-list");
    command.args(["--first-parent", "--max-parents=0", "--ignore-missing", "HEAD", "--"]);
    let found = tacit_disk::run_bounded(command, Vec::new(), patience, MOST_OUTPUT_BYTES, &Cancel::default())?;
    if !found.status.success() {
        return Err(tacit_model::Error::new(
            Code::Io,
            "git rev-list failed",
            "Check the repository with `git status`.",
        ));
    }
    Ok(String::from_utf8_lossy(&found.stdout).lines().next().map(str::to_owned))
}

/// The project among `seen` that a checkout without a key belongs to. One that was at the same path comes first.
pub(super) fn recognise(
    environment: &Environment,
    mut seen: Vec<Sighting>,
    root: &Path,
    git: Option<&Git>,
) -> Option<Id> {
    seen.sort_by_key(|seen| seen.path != root);
    let folder = FolderMark::of(root);
    let is_same_folder = |seen: &Sighting| match seen.folder.zip(folder) {
        Some((was, is)) if seen.path == root => was.made == is.made,
        Some((was, is)) => was == is && FolderMark::of(&seen.path) != folder,
        None => false,
    };
    let Some(git) = git else { return seen.into_iter().find(is_same_folder).map(|seen| seen.key) };
    let own = seen.iter().any(|seen| seen.remote.is_some()).then(|| of(git).ok()).flatten().flatten();
    let has_history = |seen: &Sighting| {
        seen.first_commit.as_ref().is_some_and(|first| git.run("cat-file", ["-e", "--end-of-options", first]).is_ok())
    };
    let has_remote = |seen: &Sighting| {
        let Some((own, theirs)) = own.as_ref().zip(seen.remote.as_ref()) else { return false };
        // A copy of a template may have been given its own remote since it was last opened.
        let is_outdated = || {
            let there = Git::at(&seen.path)
                .filter(|there| stored_key(environment, &seen.path, Some(there)).as_ref() == Some(&seen.key));
            there.is_some_and(|there| of(&there).is_ok_and(|now| now.as_ref() != Some(theirs)))
        };
        (own == theirs || has_same_path(own, theirs) && has_history(seen)) && !is_outdated()
    };
    let is_it = |seen: &Sighting| {
        seen.path == root && has_history(seen) || has_remote(seen) || !seen.had_history() && is_same_folder(seen)
    };
    seen.into_iter().find(is_it).map(|seen| seen.key)
}

/// Whether the checkout at `root` is known to be another project than the one with `key` that was there.
pub(super) fn is_unrelated(environment: &Environment, root: &Path, git: Option<&Git>, key: &Id) -> bool {
    git.is_some() && is_replaced(environment, root, key) && had_history(environment, root, key)
}

/// Whether the checkout that had `key` at `root` had a commit or a remote.
pub(super) fn had_history(environment: &Environment, root: &Path, key: &Id) -> bool {
    read(&file(environment, root, key)).is_some_and(|seen| seen.had_history())
}

impl Sighting {
    fn had_history(&self) -> bool {
        self.first_commit.is_some() || self.remote.is_some()
    }
}
