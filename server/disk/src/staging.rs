//! Temporary files and folders, which their writer keeps locked so that the next one can clear those of a killed one.

use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Duration,
};

use tacit_model::{Error, OrLog, Result};
use tempfile::{Builder, NamedTempFile, TempDir};

const PREFIX: &str = ".tacit-";
const SUFFIX: &str = ".tmp";
/// Where no lock can tell, nothing that is this old is still being written.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// On Windows a lock would keep readers from the file once it has its real name.
const LOCKS_TELL: bool = cfg!(unix);

/// A private folder that is being filled, and is removed when dropped unless it was renamed.
pub struct StagedFolder {
    folder: TempDir,
    _claim: Option<File>,
}

impl StagedFolder {
    pub fn new(parent: &Path) -> Result<Self> {
        clear_abandoned(parent);
        loop {
            let folder = builder().tempdir_in(parent).map_err(|cause| Error::io("write in", parent, &cause))?;
            let handle = File::open(folder.path()).ok();
            if handle.as_ref().map_or(folder.path().exists(), |handle| claim(handle, folder.path())) {
                return Ok(Self { folder, _claim: handle });
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

pub(crate) fn staged_file(staging: &Path) -> io::Result<NamedTempFile> {
    // Once a process, or filling a folder would list it again for each file.
    static CLEARED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if CLEARED.lock().unwrap_or_else(PoisonError::into_inner).insert(staging.to_owned()) {
        clear_abandoned(staging);
    }
    loop {
        let staged = builder().make_in(staging, |path| File::create_new(path))?;
        if claim(staged.as_file(), staged.path()) {
            return Ok(staged);
        }
    }
}

/// Removes what killed writers left in `staging`.
pub fn clear_abandoned(staging: &Path) {
    for left in fs::read_dir(staging).into_iter().flatten().flatten() {
        let is_ours = left.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
        let metadata = is_ours.then(|| left.metadata().ok()).flatten();
        let Some(metadata) = metadata.filter(|metadata| metadata.is_file() || metadata.is_dir()) else { continue };
        // Held until it is gone, so that a writer that has only just made it notices.
        let handle = LOCKS_TELL.then(|| File::open(left.path()).ok()).flatten();
        let is_abandoned = match handle.as_ref().map(File::try_lock) {
            Some(Ok(())) => true,
            Some(Err(TryLockError::WouldBlock)) => false,
            _ => metadata.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)),
        };
        if is_abandoned {
            let removed =
                if metadata.is_dir() { fs::remove_dir_all(left.path()) } else { fs::remove_file(left.path()) };
            removed.or_log("remove an abandoned temporary file");
        }
    }
}

/// False if another process took it for abandoned before it was locked.
fn claim(handle: &File, path: &Path) -> bool {
    !(LOCKS_TELL && matches!(handle.try_lock(), Err(TryLockError::WouldBlock))) && path.exists()
}

fn builder() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(PREFIX).suffix(SUFFIX);
    // Only for folders: a file is made by our own call.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_what_no_writer_holds_is_cleared() {
        let scratch = tempfile::tempdir().unwrap();
        let (file, folder) = (staged_file(scratch.path()).unwrap(), StagedFolder::new(scratch.path()).unwrap());
        let [killed, killed_folder, other] =
            [".tacit-a.tmp", ".tacit-b.tmp", ".tacit-context.md"].map(|name| scratch.path().join(name));
        fs::create_dir_all(killed_folder.join("inner")).unwrap();
        [&killed, &other].into_iter().for_each(|file| fs::write(file, "").unwrap());
        clear_abandoned(scratch.path());
        assert_eq!([file.path(), folder.path(), &other].map(Path::exists), [true; 3]);
        assert_eq!([killed.exists(), killed_folder.exists()], [false; 2]);
    }
}
