//! Finds the project around a folder, and gives it an identity that survives moves and is shared by work trees.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use tacit_disk::{Git, Lock, write_atomic};
use tacit_model::{Digest, Error, Id, RelPath, Result};
use tacit_store::Shelf;

use crate::{Environment, anchors::Tracker};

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
    /// In `TACIT_CACHE`, for this work tree alone.
    pub cache: PathBuf,
    pub(crate) tracker: Arc<Tracker>,
}

impl Project {
    /// None for the home folder and file-system roots, which are never walked.
    pub(crate) fn around(environment: &Environment, folder: &Path) -> Option<Self> {
        let user_home = environment.user_home.as_deref().and_then(|home| tacit_disk::canonical(home).ok());
        let may_be_project = |folder: &&Path| folder.parent().is_some() && Some(*folder) != user_home.as_deref();
        let candidates = || folder.ancestors().take_while(may_be_project);
        let git = candidates().find_map(Git::at);
        let root = match &git {
            Some(git) => &git.work_tree,
            None => candidates().find(|folder| folder.join(OWN_FOLDER).is_dir()).or(candidates().next())?,
        };
        Some(Self::with_key(environment, root.to_owned(), key(environment, root, git.as_ref())))
    }

    pub(crate) fn with_key(environment: &Environment, root: PathBuf, key: Id) -> Self {
        let (git, cache) = (Git::at(&root), environment.cache.join("checkouts").join(path_digest(&root)));
        Self {
            tracker: Arc::new(Tracker::new(root.clone(), git.clone(), &cache)),
            git,
            private: environment.home.join("projects").join(key.as_str()),
            cache,
            root,
            key,
        }
    }

    /// Whether Tacit has ever been used in a repository. Opening one where it has not would leave a key there.
    pub(crate) fn is_known(git: &Git) -> bool {
        git.common_dir.join(KEY_FILE).exists()
    }

    /// Makes this checkout's key the one that it has here.
    pub(crate) fn claim_key(&self, environment: &Environment) -> Result<()> {
        let (in_git, mapped) = key_files(environment, &self.root, self.git.as_ref());
        write_atomic(&in_git.unwrap_or(mapped), format!("{}\n", self.key).as_bytes())
    }

    pub(crate) fn key_changed(&self, environment: &Environment) -> bool {
        key(environment, &self.root, self.git.as_ref()) != self.key
    }

    /// The checkout's folder name.
    pub fn checkout_name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The folder that the project is named after: the main work tree, also when this is another.
    pub(crate) fn main_root(&self) -> &Path {
        let common = self.git.as_ref().map(|git| &git.common_dir).filter(|common| common.ends_with(".git"));
        common.and_then(|common| common.parent()).unwrap_or(&self.root)
    }

    pub(crate) fn shelf(&self) -> Shelf {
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
    pub(crate) fn typed_path(&self, folder: &Path, typed: &str) -> Result<RelPath> {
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

fn path_digest(root: &Path) -> String {
    Digest::of(root.as_os_str().as_encoded_bytes()).short()
}

/// Where a checkout's key is kept: in git's common folder, else in the home's map of paths.
fn key_files(environment: &Environment, root: &Path, git: Option<&Git>) -> (Option<PathBuf>, PathBuf) {
    (git.map(|git| git.common_dir.join(KEY_FILE)), environment.home.join("paths").join(path_digest(root)))
}

fn key(environment: &Environment, root: &Path, git: Option<&Git>) -> Id {
    let read = |file: &Path| fs::read_to_string(file).ok()?.trim().parse::<Id>().ok();
    let (in_git, mapped) = key_files(environment, root, git);
    // A process that started on a full disk could not record its key, and may have kept notes under it since.
    let makeshift = || Id::derived(&path_digest(root));
    let in_use = || Some(makeshift()).filter(|key| environment.home.join("projects").join(key.as_str()).is_dir());
    let settle = |file: &Path| {
        read(file).or_else(|| {
            let _first = Lock::acquire(&file.with_extension("lock"), PATIENCE).ok()?;
            read(file).or_else(|| {
                // A folder that became a repository keeps its private data.
                let key = read(&mapped).or_else(in_use).or_else(|| Id::random().ok())?;
                write_atomic(file, format!("{key}\n").as_bytes()).ok()?;
                if file != mapped {
                    let _ = fs::remove_file(&mapped);
                }
                Some(key)
            })
        })
    };
    // With nowhere to write, as in a sandbox, reads still need some key.
    in_git.as_deref().and_then(settle).or_else(|| settle(&mapped)).unwrap_or_else(makeshift)
}
