//! Reads that are bounded and writes that survive a crash.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Read, Write},
    path::Path,
};

use tacit_model::{Code, Error, Result};

/// A regular file's bytes, refused without reading them if there are more than `limit`.
pub fn read_bounded(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let failed = |cause| Error::io("read", path, &cause);
    let too_large = || {
        let message = format!("{} is larger than {} KiB", path.display(), limit / 1024);
        Error::new(Code::TooLarge, message, "Split it, or keep only the part that matters.")
    };
    // Checked before opening, because opening a named pipe waits for a writer.
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        return Err(Error::invalid(format!("{} is not a file", path.display()), "Give the path of a regular file."));
    }
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path).and_then(|file| file.take(limit.saturating_add(1)).read_to_end(&mut bytes)).map_err(failed)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Replaces or creates `path` and its folders. A reader sees the old bytes or the new, and after `Ok` they are on disk.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomic_via(path.parent().unwrap_or(Path::new(".")), path, bytes)
}

/// As `write_atomic`, with the temporary file in `staging`, which is on the same file system.
pub fn write_atomic_via(staging: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        create_synced(folder)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(".tacit-").suffix(".tmp");
        // tempfile's own calls cannot replace a file that is being read on Windows, nor reach a long path there.
        let mut staged = builder.make_in(staging, |path| File::create_new(path))?;
        if let Ok(existing) = fs::metadata(path) {
            staged.as_file().set_permissions(existing.permissions())?;
        }
        staged.write_all(bytes)?;
        staged.as_file().sync_all()?;
        let mut staged = staged.into_temp_path();
        crate::rename(&staged, path)?;
        staged.disable_cleanup(true);
        sync_folder(folder)
    };
    write().map_err(|cause| Error::io("write", path, &cause))
}

/// Removes a file for good. One that is already gone is no error.
pub fn remove(path: &Path) -> Result<()> {
    match crate::in_use::remove_file(path).and_then(|()| path.parent().map_or(Ok(()), sync_folder)) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::io("remove", path, &cause)),
        _ => Ok(()),
    }
}

/// Adds a line to a log in one write, so that lines from several processes do not mix. It is not synced.
pub fn append_line(path: &Path, line: &str) -> Result<()> {
    let append = || -> io::Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        OpenOptions::new().create(true).append(true).open(path)?.write_all(format!("{line}\n").as_bytes())
    };
    append().map_err(|cause| Error::io("write", path, &cause))
}

/// Creates a folder that other users of the machine cannot enter.
pub fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|cause| Error::io("create", path, &cause))
}

/// A new folder lasts through a power cut only once its parent is synced.
fn create_synced(folder: &Path) -> io::Result<()> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    fs::create_dir_all(folder)?;
    missing.iter().filter_map(|folder| folder.parent()).try_for_each(sync_folder)
}

fn sync_folder(folder: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file, and its renames are journalled.
    if cfg!(windows) || folder.as_os_str().is_empty() { Ok(()) } else { File::open(folder)?.sync_all() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_makes_its_folders_and_leaves_nothing_else() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("a/b/note.md");
        write_atomic(&path, b"one").unwrap();
        write_atomic(&path, b"three").unwrap();
        assert_eq!(read_bounded(&path, 5).unwrap(), b"three");
        assert_eq!(read_bounded(&path, 4).unwrap_err().code, Code::TooLarge);
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    }
}
