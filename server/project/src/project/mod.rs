//! Finds the project around a folder, and gives it an identity that survives moves and is shared by its checkouts.

mod remote;
mod sighting;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use tacit_disk::{Git, Lock, write_atomic};
use tacit_model::{Anchor, Digest, Error, Id, OrLog, RelPath, Result};
use tacit_store::Shelf;

use crate::{
    Environment, mode,
    tracker::Tracker,
    workspace::{self, NONE},
};
use sighting::{all, forget, had_history, is_replaced, is_unrelated, note, recognise};

pub use sighting::Look;

const OWN_FOLDER: &str = ".tacit";

const KEY_FILE: &str = "tacit/project";

const PATIENCE: Duration = Duration::from_secs(2);

/// One checkout of a project.
#[derive(Clone, Debug)]
pub struct Project {
    pub key: Id,
    /// The checkout's top folder, with links resolved.
    pub root: PathBuf,
    pub git: Option<Git>,
    /// In `TACIT_HOME`, and shared by all of the project's work trees.
    pub private: PathBuf,
    /// The private folders of the repositories that it lies in, as a submodule does. The nearest is first.
    pub enclosing: Vec<PathBuf>,
    /// In `TACIT_CACHE`, for this work tree alone.
    pub cache: PathBuf,
    pub tracker: Arc<Tracker>,
}

impl Project {
    /// None for the home folder and file-system roots, which are never walked.
    pub fn around(environment: &Environment, folder: &Path) -> Option<Self> {
        let (root, git) = locate(environment, folder)?;
        let key = key(environment, &root, git.as_ref());
        Some(Self::with_key(environment, root, key))
    }

    pub fn with_key(environment: &Environment, root: PathBuf, key: Id) -> Self {
        let (git, cache) = (Git::at(&root), environment.cache.join("checkouts").join(path_digest(&root)));
        Self {
            tracker: Arc::new(Tracker::new(root.clone(), git.clone(), &cache)),
            git,
            private: private_folder(environment, &key),
            enclosing: root.parent().map(|parent| known_repositories(environment, parent)).unwrap_or_default(),
            cache,
            root,
            key,
        }
    }

    /// Remembers what a new clone, or this folder after a move, is known by.
    pub(crate) fn note_sighting(&self, environment: &Environment, look: Look) {
        note(environment, self.main_root(), self.git.as_ref(), &self.key, look);
    }

    /// The other checkouts that have this one's key.
    pub fn other_checkouts(&self, environment: &Environment) -> Vec<PathBuf> {
        checkouts(environment, &self.key).into_iter().filter(|path| path != self.main_root()).collect()
    }

    /// Its own private folder, then those whose sync mode holds here until it has one of its own.
    pub fn privates(&self) -> Vec<PathBuf> {
        [std::slice::from_ref(&self.private), &self.enclosing].concat()
    }

    /// Makes this checkout's key the one that it has here.
    pub fn claim_key(&self, environment: &Environment) -> Result<()> {
        let (in_git, mapped) = key_files(environment, &self.root, self.git.as_ref());
        forget(environment, self.main_root(), &self.key);
        write_atomic(&in_git.unwrap_or(mapped), format!("{}\n", self.key).as_bytes())
    }

    pub fn key_changed(&self, environment: &Environment) -> bool {
        key(environment, &self.root, self.git.as_ref()) != self.key
    }

    /// The checkout's folder name.
    pub fn checkout_name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The folder that the project is named after: the main work tree, also when this is another.
    pub fn main_root(&self) -> &Path {
        main_root(&self.root, self.git.as_ref())
    }

    pub fn shelf(&self) -> Shelf {
        Shelf::new(self.root.clone(), OWN_FOLDER.parse().unwrap_or_default())
    }

    /// A file of the checkout by its absolute path, which may go through a link or name a file that is gone.
    pub fn relative(&self, path: &Path) -> Option<RelPath> {
        RelPath::below(&self.root, path).or_else(|| {
            let (real, rest) = path
                .ancestors()
                .find_map(|top| Some((tacit_disk::canonical(top).ok()?, path.strip_prefix(top).ok()?)))?;
            RelPath::below(&self.root, &real.join(rest))
        })
    }

    /// A path as someone typed it in `folder`: absolute, from that folder, or from the top of the checkout.
    pub fn typed_path(&self, folder: &Path, typed: &str) -> Result<RelPath> {
        let nearby = folder.join(typed);
        if !(Path::new(typed).is_absolute() || nearby.exists()) {
            return typed.parse().map(|path| self.as_spelled(path));
        }
        self.relative(&nearby).map(|path| self.as_spelled(path)).ok_or_else(|| {
            Error::invalid(
                format!("{typed:?} is outside the project"),
                format!("Give a path inside {}.", self.root.display()),
            )
        })
    }

    /// Windows and macOS open a file in any case, but git, the index and a teammate's Linux know only its own.
    fn as_spelled(&self, typed: RelPath) -> RelPath {
        let real = cfg!(any(windows, target_os = "macos")).then(|| tacit_disk::canonical(&typed.under(&self.root)));
        let real = real.and_then(|real| RelPath::below(&self.root, &real.ok()?));
        real.filter(|real| real.as_str().to_lowercase() == typed.as_str().to_lowercase()).unwrap_or(typed)
    }
}

/// The top folder of the project around `folder`, with its repository. It reads no key, and leaves none.
pub fn locate(environment: &Environment, folder: &Path) -> Option<(PathBuf, Option<Git>)> {
    let candidates = candidates(environment, folder);
    if let Some(git) = candidates.iter().copied().find_map(Git::at) {
        return Some((git.work_tree.clone(), Some(git)));
    }
    let root = candidates.iter().find(|folder| folder.join(OWN_FOLDER).is_dir()).or(candidates.first())?;
    Some((root.to_path_buf(), None))
}

/// `folder` and those above it that could be a project.
fn candidates<'a>(environment: &Environment, folder: &'a Path) -> Vec<&'a Path> {
    let user_home = environment.user_home.as_deref().and_then(|home| tacit_disk::canonical(home).ok());
    folder.ancestors().take_while(|folder| folder.parent().is_some() && Some(*folder) != user_home.as_deref()).collect()
}

fn main_root<'a>(root: &'a Path, git: Option<&'a Git>) -> &'a Path {
    let common = git.map(|git| &git.common_dir).filter(|common| common.ends_with(".git"));
    common.and_then(|common| common.parent()).unwrap_or(root)
}

fn private_folder(environment: &Environment, key: &Id) -> PathBuf {
    environment.home.join("projects").join(key.as_str())
}

/// Every clone of the project with `key` that has been opened and is still there.
pub fn checkouts(environment: &Environment, key: &Id) -> Vec<PathBuf> {
    let paths = all(environment).into_iter().filter(|seen| seen.key == *key).map(|seen| seen.path);
    let mut paths: Vec<PathBuf> = paths.filter(|path| key_at(environment, path).as_ref() == Some(key)).collect();
    paths.sort();
    paths
}

/// The private folders of the repositories at and above `folder` in which Tacit has been used, the nearest first.
fn known_repositories(environment: &Environment, folder: &Path) -> Vec<PathBuf> {
    let repositories = candidates(environment, folder).into_iter().filter_map(Git::at);
    let keys = repositories.filter_map(|git| stored_key(environment, &git.work_tree, Some(&git)));
    keys.map(|key| private_folder(environment, &key)).collect()
}

/// The private folders whose sync mode bears on `path`, the nearest first. It leaves no key there.
pub fn privates_at(environment: &Environment, path: &Path) -> Vec<PathBuf> {
    let Some((root, Some(git))) = locate(environment, path) else {
        let keys = candidates(environment, path).into_iter().filter_map(|folder| stored_key(environment, folder, None));
        return keys.map(|key| private_folder(environment, &key)).collect();
    };
    // A clone that was never opened matters only if the sync was ever off in its project, so git is rarely asked.
    let unopened = stored_key(environment, &root, Some(&git)).is_none().then(|| {
        let mut seen = all(environment);
        seen.retain(|seen| mode::was_ever_off(&private_folder(environment, &seen.key)));
        recognise(environment, seen, main_root(&root, Some(&git)), Some(&git))
    });
    let unopened = unopened.flatten().map(|key| private_folder(environment, &key));
    unopened.into_iter().chain(known_repositories(environment, &root)).collect()
}

/// As `privates_at`, for a folder of the past: the project that was there may have moved or gone.
pub fn privates_ever_at(environment: &Environment, folder: &Path) -> Vec<PathBuf> {
    let real = tacit_disk::canonical(folder).unwrap_or_else(|_| folder.to_owned());
    let mut seen = all(environment);
    seen.retain(|seen| real.starts_with(&seen.path));
    let nearest = seen.iter().map(|seen| seen.path.clone()).max();
    let were_there = seen.iter().filter(|seen| Some(&seen.path) == nearest.as_ref());
    let now = mode::deciding(&privates_at(environment, &real)).map(Path::to_owned);
    were_there.map(|seen| private_folder(environment, &seen.key)).chain(now).collect()
}

/// How to get back the private data of a project that this one may be, though nothing proves it.
pub fn earlier_data_hint(environment: &Environment, project: &Project) -> Option<String> {
    let root = project.main_root();
    let may_be_this = |path: &Path| path == root || path.file_name() == root.file_name() && !path.exists();
    let earlier = workspace::all_members(environment).into_iter().find(|member| {
        let held = || fs::read_dir(private_folder(environment, &member.key)).into_iter().flatten().count();
        member.key != project.key && member.workspace != NONE && may_be_this(&member.path) && held() > 1
    })?;
    Some(format!(
        "the private notes and chats of the project that was at {} are not used here. If this is that project, run \
         `tacit project link {key}`; if not, `tacit project remove {key}` ends this notice",
        earlier.path.display(),
        key = earlier.key,
    ))
}

pub(crate) fn path_digest(root: &Path) -> String {
    Digest::of(root.as_os_str().as_encoded_bytes()).short()
}

/// Where a checkout's key is kept: in git's common folder, else in the home's map of paths.
fn key_files(environment: &Environment, root: &Path, git: Option<&Git>) -> (Option<PathBuf>, PathBuf) {
    (git.map(|git| git.common_dir.join(KEY_FILE)), environment.home.join("paths").join(path_digest(root)))
}

fn read_key(file: &Path) -> Option<Id> {
    fs::read_to_string(file).ok()?.trim().parse().ok()
}

/// The key that a checkout has been given, if any. One in the map of paths ends with the folder that it was for.
fn stored_key(environment: &Environment, root: &Path, git: Option<&Git>) -> Option<Id> {
    let (in_git, mapped) = key_files(environment, root, git);
    let by_path = || read_key(&mapped).filter(|key| !is_replaced(environment, main_root(root, git), key));
    in_git.as_deref().and_then(read_key).or_else(by_path)
}

pub(crate) fn key_at(environment: &Environment, root: &Path) -> Option<Id> {
    stored_key(environment, root, Git::at(root).as_ref())
}

fn key(environment: &Environment, root: &Path, git: Option<&Git>) -> Id {
    let (in_git, mapped) = key_files(environment, root, git);
    let main_root = main_root(root, git);
    let is_current = |key: &Id| !is_replaced(environment, main_root, key);
    let read = |file: &Path| read_key(file).filter(|key| file != mapped || is_current(key));
    // A process that started on a full disk could not record its key, and may have kept notes under it since.
    let makeshift = || Id::derived(&path_digest(root));
    let in_use = || Some(makeshift()).filter(|key| private_folder(environment, key).is_dir() && is_current(key));
    let recognised = || {
        let mut seen = all(environment);
        // Clones that were once projects of their own may differ in their mode.
        seen.sort_by_cached_key(|seen| std::cmp::Reverse(mode::mode_in(&[private_folder(environment, &seen.key)])));
        recognise(environment, seen, main_root, git)
    };
    // A folder that became a repository keeps its private data. One that had another history is judged by that.
    let by_path = || read(&mapped).filter(|key| git.is_none() || !had_history(environment, main_root, key));
    let settle = |file: &Path| {
        read(file).or_else(|| {
            let _first = Lock::acquire(&file.with_extension("lock"), PATIENCE).ok()?;
            read(file).or_else(|| {
                let key =
                    by_path().or_else(in_use).or_else(recognised).or_else(|| new_key(environment, main_root, git))?;
                write_atomic(file, format!("{key}\n").as_bytes()).ok()?;
                if file != mapped {
                    fs::remove_file(&mapped).or_log("remove a project's old key");
                }
                Some(key)
            })
        })
    };
    // With nowhere to write, as in a sandbox, reads still need some key.
    in_git.as_deref().and_then(settle).or_else(|| settle(&mapped)).or_else(recognised).unwrap_or_else(makeshift)
}

/// A project that may be the one that was at its path gets none of that one's data, but is never less private.
fn new_key(environment: &Environment, root: &Path, git: Option<&Git>) -> Option<Id> {
    let key = Id::random().ok()?;
    for earlier in workspace::all_members(environment) {
        if earlier.path == root && !is_unrelated(environment, root, git, &earlier.key) {
            mode::keep_stricter_mode(&private_folder(environment, &earlier.key), &private_folder(environment, &key))
                .or_log("carry over a sync mode");
        }
    }
    Some(key)
}

impl Project {
    /// `PATH`, `PATH#Symbol`, `PATH:LINE` or `PATH:FIRST-LAST`, as typed in `folder`.
    pub fn typed_anchor(&self, folder: &std::path::Path, typed: &str) -> Result<Anchor> {
        let (path, symbol, lines) =
            if folder.join(typed).exists() { (typed, None, None) } else { Anchor::split(typed.trim()) };
        Ok(Anchor { path: self.typed_path(folder, path)?, symbol, lines, ..Anchor::default() })
    }
}
