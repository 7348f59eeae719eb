//! Reads that are bounded and writes that survive a crash.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::Path,
};

use tacit_model::{Code, Error, Result};

use crate::{Git, failpoint, staging::staged_file};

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

/// As `write_atomic`, for a path that may lie in a git work tree, where a kill must leave nothing for git to show.
pub fn write_in_work_tree(path: &Path, bytes: &[u8]) -> Result<()> {
    match path.ancestors().skip(1).find_map(Git::at) {
        // Git's folder may be read-only, as in a sandbox, or on another file system.
        Some(git) => write_atomic_via(&git.git_dir, path, bytes).or_else(|_| write_atomic(path, bytes)),
        None => write_atomic(path, bytes),
    }
}

/// As `write_atomic`, with the temporary file in `staging`, which is on the same file system.
pub fn write_atomic_via(staging: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    let failed = |cause| Error::io("write", path, &cause);
    let (folder, existing) = (path.parent().unwrap_or(Path::new(".")), fs::metadata(path).ok());
    let write = || -> io::Result<()> {
        create_synced(staging)?;
        let mut staged = staged_file(staging)?;
        if let Some(existing) = &existing {
            staged.as_file().set_permissions(existing.permissions())?;
        }
        staged.as_file_mut().write_all(bytes)?;
        staged.as_file().sync_all()?;
        create_synced(folder)?;
        failpoint("file.write", path)?;
        // tempfile's own call cannot replace a file that is being read on Windows, nor reach a long path there.
        crate::rename(staged.path(), path)?;
        staged.disable_cleanup(true);
        Ok(())
    };
    write().map_err(failed)?;
    let synced = failpoint("file.sync", path).and_then(|()| sync_folder(folder));
    synced.map_err(|cause| match existing.is_none() && fs::remove_file(path).is_ok() {
        // Taken back, so that trying again does not make a second one.
        true => failed(cause),
        false => unconfirmed("written", path, &cause),
    })
}

/// Removes a file for good. One that is already gone is no error.
pub fn remove(path: &Path) -> Result<()> {
    remove_with(path, crate::in_use::remove_file)
}

/// As `remove`, for a folder with all that it holds.
pub fn remove_folder(path: &Path) -> Result<()> {
    remove_with(path, |path| fs::remove_dir_all(path))
}

fn remove_with(path: &Path, remove: fn(&Path) -> io::Result<()>) -> Result<()> {
    if path.symlink_metadata().is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound) {
        return Ok(());
    }
    match failpoint("file.remove", path).and_then(|()| remove(path)) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::io("remove", path, &cause)),
        _ => failpoint("file.sync", path)
            .and_then(|()| path.parent().map_or(Ok(()), sync_folder))
            .map_err(|cause| unconfirmed("removed", path, &cause)),
    }
}

/// Renames a file or a folder for good, and makes the folders on the way.
pub fn move_into_place(from: &Path, to: &Path) -> Result<()> {
    let folder = to.parent().unwrap_or(Path::new("."));
    let renamed =
        create_synced(folder).and_then(|()| failpoint("file.rename", to)).and_then(|()| crate::rename(from, to));
    renamed.map_err(|cause| Error::io("write", to, &cause))?;
    failpoint("file.sync", to).and_then(|()| sync_folder(folder)).map_err(|cause| unconfirmed("written", to, &cause))
}

/// For a change that every reader sees by now, and that a power cut may still undo.
fn unconfirmed(done: &str, path: &Path, cause: &io::Error) -> Error {
    let message = format!("{} was {done}, but the disk did not confirm it: {cause}", path.display());
    Error::new(Code::Io, message, "Check the disk and its free space, then see whether the change is still there.")
}

/// Adds a line to a log in one write, so that lines from several processes do not mix. It is not synced.
pub fn append_line(path: &Path, line: &str) -> Result<()> {
    let append = || -> io::Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut log = OpenOptions::new().create(true).read(true).append(true).open(path)?;
        // A line that a full disk cut short must not take this one with it.
        let mut last = *b"\n";
        let _ = log.seek(SeekFrom::End(-1)).and_then(|_| log.read_exact(&mut last));
        let mending = if last == *b"\n" { "" } else { "\n" };
        failpoint("file.append", path)?;
        log.write_all(format!("{mending}{line}\n").as_bytes())
    };
    append().map_err(|cause| Error::io("write", path, &cause))
}

/// Makes a write beyond `ulimit -f` fail like one to a full disk. By default it would kill the process.
pub fn survive_size_limits() {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "std cannot ignore a signal")]
    // SAFETY: no handler is installed, so no code of ours runs on the signal.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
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
    use io::ErrorKind::{InvalidInput, Unsupported};
    // Windows cannot open a folder as a file, and its renames are journalled.
    if cfg!(windows) || folder.as_os_str().is_empty() {
        return Ok(());
    }
    match File::open(folder)?.sync_all() {
        // Some network and shared file systems have no such thing.
        Err(cause) if matches!(cause.kind(), InvalidInput | Unsupported) => Ok(()),
        synced => synced,
    }
}

/// As `append_line`, for a log that may forget: past `most_bytes`, it is first cut to its newest lines that fill half
/// of that. A reader sees it whole or cut. Nothing is synced, since a hook that logs a failure ends within moments.
pub fn append_bounded(path: &Path, line: &str, most_bytes: u64) -> Result<()> {
    let shorten = |length: u64| -> io::Result<()> {
        let mut log = BufReader::new(File::open(path)?);
        log.seek(SeekFrom::Start(length - most_bytes / 2))?;
        log.skip_until(b'\n')?;
        let mut staged = staged_file(path.parent().unwrap_or(Path::new(".")))?;
        io::copy(&mut log, &mut staged)?;
        crate::rename(staged.path(), path)?;
        staged.disable_cleanup(true);
        Ok(())
    };
    if let Some(length) = path.metadata().ok().map(|log| log.len()).filter(|length| *length > most_bytes) {
        shorten(length).map_err(|cause| Error::io("shorten", path, &cause))?;
    }
    append_line(path, line)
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

    #[test]
    fn a_torn_line_does_not_spoil_the_next() {
        let scratch = tempfile::tempdir().unwrap();
        let log = scratch.path().join("log");
        fs::write(&log, "one\ntw").unwrap();
        ["three", "four"].into_iter().for_each(|line| append_line(&log, line).unwrap());
        assert_eq!(fs::read_to_string(log).unwrap(), "one\ntw\nthree\nfour\n");
    }

    #[test]
    fn a_bounded_log_keeps_its_newest_lines_whole_and_an_open_reader_sees_no_cut() {
        let scratch = tempfile::tempdir().unwrap();
        let (log, full) = (scratch.path().join("log"), "first\nsecond\nthird\nfourth\n");
        fs::write(&log, full).unwrap();
        let reader = File::open(&log).unwrap();
        append_bounded(&log, "fifth", 20).unwrap();
        assert_eq!(fs::read_to_string(&log).unwrap(), "fourth\nfifth\n");
        assert_eq!(io::read_to_string(reader).unwrap(), full);
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
    }
}
