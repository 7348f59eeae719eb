//! Keeps paths that came from a checkout inside it.

use std::path::{Path, PathBuf};

use tacit_model::{Error, RelPath, Result};

/// The real path, with every link followed, and without Windows' `\\?\` prefix.
pub fn canonical(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).map_err(|cause| Error::io("open", path, &cause))
}

/// `path` below `root`, refused if a link on the way leads out of `root`. The file need not exist yet.
pub fn confined(root: &Path, path: &RelPath) -> Result<PathBuf> {
    let mut reached = root.to_owned();
    for part in path.parts() {
        reached.push(part);
        if reached.is_symlink() && !dunce::canonicalize(&reached).is_ok_and(|real| is_inside(root, &real)) {
            return Err(Error::invalid(
                format!("{path} is behind a link that leaves the project"),
                "Replace the link with the file or folder itself.",
            ));
        }
    }
    Ok(reached)
}

fn is_inside(root: &Path, real: &Path) -> bool {
    dunce::canonicalize(root).is_ok_and(|root| real.starts_with(root))
}

#[cfg(all(test, unix))]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;

    #[test]
    fn only_links_that_stay_inside_are_followed() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().join("root");
        fs::create_dir_all(root.join("real")).unwrap();
        symlink(root.join("real"), root.join("inner")).unwrap();
        symlink(scratch.path(), root.join("outer")).unwrap();
        symlink(scratch.path().join("missing"), root.join("dangling")).unwrap();
        let allowed = |path: &str| confined(&root, &path.parse().unwrap()).is_ok();
        assert!(allowed("inner/new/file.md"));
        assert!(!allowed("outer/new/file.md"));
        assert!(!allowed("dangling"));
    }
}
