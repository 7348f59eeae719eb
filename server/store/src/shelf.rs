//! A folder of record files, and the only way to change one.

use std::{
    fs::{self, DirEntry},
    path::{Path, PathBuf},
    time::Duration,
};

use tacit_disk::{Lock, Stamp, confined};
use tacit_model::{Code, Error, RelPath, Result, Revision};

use crate::MOST_RECORD_BYTES;

/// The newest format of stored data that this build understands.
pub const FORMAT: u32 = 1;
/// Where a store's files are written before they get their names.
pub const STAGING: &str = "tmp";
/// A write holds the lock for one sync, so this outlasts a long queue on a slow disk.
const PATIENCE: Duration = Duration::from_secs(15);
/// Links may stay inside the checkout, so folders can form a loop.
const DEEPEST: usize = 8;

type Known<'a> = &'a (dyn Fn(&RelPath) -> Option<Stamp> + Sync);

#[derive(Clone, Debug)]
pub struct Shelf {
    /// Nothing outside it is read or written. All paths are relative to it.
    base: PathBuf,
    /// Where Tacit's own files are: `.tacit` in a checkout.
    own: RelPath,
}

impl Shelf {
    pub fn new(base: PathBuf, own: RelPath) -> Self {
        Self { base, own }
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    /// The path of one of Tacit's own files or folders, such as `memories/facts`.
    pub fn own(&self, rest: &str) -> Result<RelPath> {
        self.own.join(rest)
    }

    /// A path without the `.tacit/` before it, if it has one.
    pub fn inner(&self, path: &RelPath) -> RelPath {
        RelPath::below(Path::new(self.own.as_str()), Path::new(path.as_str())).unwrap_or_else(|| path.clone())
    }

    /// Every file below `folder` with one of `extensions`, passing over hidden names and links that leave the base.
    pub fn files(&self, folder: &RelPath, extensions: &[&str]) -> Vec<(RelPath, Stamp)> {
        self.files_but_for(folder, extensions, &|_| None)
    }

    /// As `files`, without asking the system about those whose stamp `known` gives.
    pub fn files_but_for(&self, folder: &RelPath, extensions: &[&str], known: Known<'_>) -> Vec<(RelPath, Stamp)> {
        let mut files = confined(&self.base, folder).map_or(Vec::new(), |place| self.walk(folder, &place, 0, known));
        files.retain(|(path, _)| extensions.contains(&path.extension().as_str()));
        files
    }

    /// `place` is where `folder` lies, inside the base.
    fn walk(&self, folder: &RelPath, place: &Path, depth: usize, known: Known<'_>) -> Vec<(RelPath, Stamp)> {
        let look = |found: &DirEntry, files: &mut Vec<(RelPath, Stamp)>| {
            let path = folder.join(found.file_name().to_str().filter(|name| !name.starts_with('.'))?).ok()?;
            if let Some(stamp) = known(&path) {
                files.push((path, stamp));
                return Some(());
            }
            let metadata = match found.metadata().ok()? {
                link if link.is_symlink() => confined(&self.base, &path).ok()?.metadata().ok()?,
                metadata => metadata,
            };
            if metadata.is_file() {
                files.push((path, Stamp::of(&metadata)));
            } else if metadata.is_dir() && depth < DEEPEST {
                files.extend(self.walk(&path, &found.path(), depth + 1, known));
            }
            Some(())
        };
        tacit_disk::look_at_each(place, |found, files| _ = look(found, files))
    }

    /// Every folder below `top` that `files` looks into, but for links.
    pub fn folders(&self, top: &RelPath) -> Vec<RelPath> {
        let entries = confined(&self.base, top).ok().and_then(|place| fs::read_dir(place).ok());
        let folders = entries.into_iter().flatten().flatten().filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
        let named = |found: DirEntry| top.join(found.file_name().to_str().filter(|name| !name.starts_with('.'))?).ok();
        folders.filter_map(named).flat_map(|folder| [self.folders(&folder), vec![folder]].concat()).collect()
    }

    pub fn stamp(&self, path: &RelPath) -> Stamp {
        confined(&self.base, path).map_or(Stamp::MISSING, |path| Stamp::at(&path))
    }

    pub fn bytes(&self, path: &RelPath, limit: u64) -> Result<Vec<u8>> {
        tacit_disk::read_bounded(&confined(&self.base, path)?, limit)
    }

    /// A record file's decoded text.
    pub fn text(&self, path: &RelPath) -> Result<String> {
        self.record_bytes(path).and_then(|bytes| record_text(&bytes))
    }

    fn record_bytes(&self, path: &RelPath) -> Result<Vec<u8>> {
        // UTF-16 and CRLF make a file longer than its text.
        self.bytes(path, 4 * MOST_RECORD_BYTES as u64).map_err(|cause| match cause.code {
            Code::TooLarge => too_large(),
            _ => cause,
        })
    }

    /// What a checkout gains must open on every teammate's system. What it already has can still be changed.
    fn check_name(&self, path: &RelPath) -> Result<()> {
        let matters = cfg!(windows) || !self.own.is_empty();
        match path.parts().find(|part| !tacit_text::is_portable_name(part)) {
            Some(name) if matters && !path.under(&self.base).is_file() => Err(Error::invalid(
                format!("{name:?} cannot be the name of a file on Windows"),
                "Choose another name, so that the project can be checked out there.",
            )),
            _ => Ok(()),
        }
    }

    /// Takes the shelf's lock. Keep it briefly: parse and embed before or after.
    pub fn writer(&self) -> Result<Writer<'_>> {
        let staging = confined(&self.base, &self.own(STAGING)?)?;
        fs::create_dir_all(&staging).map_err(|cause| Error::io("write in", &self.base, &cause))?;
        let ignore = confined(&self.base, &self.own("tmp/.gitignore")?)?;
        if !tacit_disk::read_bounded(&ignore, 2).is_ok_and(|rule| rule == b"*\n") {
            tacit_disk::write_in_work_tree(&ignore, b"*\n")?;
        }
        let lock = Lock::acquire(&confined(&self.base, &self.own("tmp/write.lock")?)?, PATIENCE)?;
        tacit_disk::clear_abandoned(&staging);
        Ok(Writer { shelf: self, staging, _lock: lock })
    }
}

pub struct Writer<'a> {
    shelf: &'a Shelf,
    staging: PathBuf,
    _lock: Lock,
}

impl Writer<'_> {
    /// Fails with `conflict` unless the record file is at `expected`, or is absent for `None`.
    pub fn expect(&self, path: &RelPath, expected: Option<&Revision>) -> Result<()> {
        self.bytes_at(path, expected).map(drop)
    }

    /// Writes a record file that is as `expect` demands. It keeps CRLF, or git would warn in an `autocrlf` clone.
    pub fn replace(&self, path: &RelPath, expected: Option<&Revision>, text: &str) -> Result<()> {
        let old = self.bytes_at(path, expected)?;
        let is_crlf = old.split_inclusive(|byte| *byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r\n"));
        if is_crlf && !text.contains('\r') {
            return self.put(path, text.replace('\n', "\r\n").as_bytes());
        }
        self.put(path, text.as_bytes())
    }

    fn bytes_at(&self, path: &RelPath, expected: Option<&Revision>) -> Result<Vec<u8>> {
        let bytes = match self.shelf.record_bytes(path) {
            Err(cause) if cause.code == Code::NotFound => None,
            other => Some(other?),
        };
        let current = bytes.as_deref().map(record_text).transpose()?.map(Revision::of);
        if current.as_ref() == expected {
            return Ok(bytes.unwrap_or_default());
        }
        let message = match current {
            Some(current) => format!("{path} changed since it was read; it is now at revision {current}"),
            None => format!("{path} was removed since it was read"),
        };
        Err(Error::new(Code::Conflict, message, "Read it again, and redo your change on what it says now."))
    }

    pub fn put(&self, path: &RelPath, bytes: &[u8]) -> Result<()> {
        self.shelf.check_name(path)?;
        tacit_disk::write_atomic_via(&self.staging, &confined(&self.shelf.base, path)?, bytes)
    }

    pub fn remove(&self, path: &RelPath) -> Result<()> {
        tacit_disk::remove(&confined(&self.shelf.base, path)?)
    }
}

fn record_text(bytes: &[u8]) -> Result<String> {
    if tacit_text::is_binary(bytes) {
        return Err(Error::new(Code::Malformed, "is not a text file", "Save it as UTF-8 text."));
    }
    Some(tacit_text::decode(bytes)).filter(|text| text.len() <= MOST_RECORD_BYTES).ok_or_else(too_large)
}

fn too_large() -> Error {
    Error::new(
        Code::TooLarge,
        "is larger than the 256 KiB that a note may hold",
        "Split it, or import it into the library.",
    )
}
