//! One work tree's code: words in tantivy, files and symbols in SQLite, and vectors beside them.
//!
//! Tantivy's commit is the only commit point. Its payload names a generation, and each row in SQLite says in which
//! generations it lives, so a reader never sees half an update and a killed one needs only its rows removed.

mod glance;
mod importance;
mod meaning;
mod overlay;
mod ranking;
mod role;
mod rows;
mod snapshot;
mod update;
mod words;

#[cfg(test)]
mod tests;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

pub use glance::Vocabulary;
pub use importance::Important;
pub use meaning::CodeVectors;
pub use ranking::{CodeHit, CodeQuery};
pub use role::Role;
use rusqlite::{Connection, OptionalExtension};
pub use snapshot::{CodeFile, CodeSymbol, Definition, Offsets, Snapshot};
use tacit_model::{OrLog, Result};
pub use update::{Source, SourceChunk, Update};

use crate::database::Database;
use words::Words;

/// Raise it when the schema, the tokenizer, a query under `grammars/` or the text of a chunk (so also what counts as a secret) changes.
const FOLDER: &str = "code-4";
/// These held the secrets in source files, so they are not left until they have long been unused.
const UNREDACTED: [&str; 2] = ["code-1", "code-2"];
const FILES: &str = "files.sqlite";
/// How long a process works in memory before it tries the cache again.
const OVERLAY_LIFE: Duration = Duration::from_secs(300);
/// A writer may remove the files of a generation between our reading its name and opening them.
const OPEN_ATTEMPTS: usize = 3;

const SCHEMA: &str = "
    CREATE TABLE state(epoch TEXT NOT NULL, staged INTEGER NOT NULL);
    INSERT INTO state VALUES (hex(randomblob(8)), 0);
    CREATE TABLE files(
        file INTEGER PRIMARY KEY AUTOINCREMENT, born INTEGER NOT NULL, died INTEGER, path TEXT NOT NULL,
        stamp INTEGER NOT NULL, skipped TEXT, digest BLOB, language TEXT, summary TEXT NOT NULL, generated INTEGER NOT NULL,
        lines INTEGER NOT NULL, words INTEGER NOT NULL, symbols INTEGER NOT NULL, chunks INTEGER NOT NULL);
    CREATE INDEX files_path ON files(path);
    CREATE INDEX files_born ON files(born);
    CREATE INDEX files_died ON files(died) WHERE died IS NOT NULL;
    CREATE TABLE symbols(
        key INTEGER PRIMARY KEY, short TEXT NOT NULL COLLATE NOCASE, name TEXT NOT NULL, kind TEXT NOT NULL,
        first INTEGER NOT NULL, last INTEGER NOT NULL, line INTEGER NOT NULL, signature TEXT NOT NULL,
        local INTEGER NOT NULL, data INTEGER NOT NULL, offsets BLOB, chunk INTEGER NOT NULL);
    CREATE INDEX symbols_short ON symbols(short);
    CREATE TABLE chunks(key INTEGER PRIMARY KEY, line INTEGER NOT NULL, symbol TEXT, text TEXT NOT NULL)";

/// Names one version of one file. It is never used again, so two stores cannot disagree on what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct FileId(i64);

/// A file's nth chunk or symbol. Chunk 0 stands for the file as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(i64);

impl FileId {
    /// More than the largest file has bytes.
    const ORDINAL_BITS: u32 = 25;

    fn key(self, ordinal: usize) -> Key {
        Key(self.0 << Self::ORDINAL_BITS | ordinal as i64)
    }

    /// The first and the last key, for `BETWEEN`.
    fn keys(self) -> [i64; 2] {
        [self.key(0).0, Self(self.0 + 1).key(0).0 - 1]
    }
}

impl Key {
    fn file(self) -> FileId {
        FileId(self.0 >> FileId::ORDINAL_BITS)
    }

    /// From 1 for a chunk. 0 stands for the file as a whole.
    pub fn ordinal(self) -> usize {
        (self.0 - self.file().key(0).0) as usize
    }
}

/// `epoch` tells this database from any that had its name before.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Generation {
    epoch: String,
    number: i64,
}

/// Shared by a process's threads: an update holds it only for one short transaction at a time.
pub struct CodeIndex {
    folder: PathBuf,
    stores: Arc<Mutex<Stores>>,
    latest: Mutex<Option<Arc<Snapshot>>>,
    /// The file lock does not order this process's own writers while it works in memory.
    writing: Mutex<()>,
}

struct Stores {
    database: Database,
    words: Words,
    opened: Instant,
}

impl CodeIndex {
    /// `cache` is this work tree's own folder. It need not exist or be writable.
    pub fn open(cache: &Path) -> Result<Self> {
        for earlier in UNREDACTED {
            std::fs::remove_dir_all(cache.join(earlier)).or_log("remove an index that may hold secrets");
        }
        let folder = cache.join(FOLDER);
        let stores = Arc::new(Mutex::new(Stores::open(&folder)?));
        Ok(Self { folder, stores, latest: Mutex::default(), writing: Mutex::default() })
    }

    /// The last finished generation. None if there is none that can be read: the next update then starts afresh.
    pub fn snapshot(&self) -> Result<Option<Arc<Snapshot>>> {
        let mut latest = held(&self.latest);
        let mut stores = held(&self.stores);
        if stores.is_outdated(&self.folder) {
            (*stores, *latest) = (Stores::open(&self.folder)?, None);
        }
        for _ in 0..OPEN_ATTEMPTS {
            let Some(commit) = stores.words.last_commit() else { break };
            if let Some(known) = latest.as_ref().filter(|known| known.generation == commit.generation) {
                return Ok(Some(known.clone()));
            }
            if !stores.holds(&commit.generation) {
                // Another process may have replaced the database under our connection.
                if stores.words.is_overlaid() {
                    break;
                }
                *stores = Stores::open(&self.folder)?;
            } else if let Some(snapshot) = Snapshot::load(commit, &mut stores.database, self.stores.clone()) {
                return Ok(Some(latest.insert(Arc::new(snapshot)).clone()));
            }
        }
        *latest = None;
        Ok(None)
    }

    /// Throws everything away, after `Code::Damaged`.
    pub fn discard(&self) -> Result<()> {
        *held(&self.latest) = None;
        held(&self.stores).database.reset()
    }

    /// For a while, writes go to memory, on top of what the cache holds. Refused during an update of our own.
    pub fn work_in_memory(&self) -> Result<()> {
        let _turn = self.turn(Duration::ZERO)?;
        held(&self.stores).overlay()
    }

    pub fn is_in_memory(&self) -> bool {
        held(&self.stores).words.is_overlaid()
    }

    /// The indexes of other versions, and the vectors of identities other than this one.
    pub fn others(&self, identity: &str) -> Vec<PathBuf> {
        let named = |folder: &Path, start: &'static str| {
            let children = folder.read_dir().into_iter().flatten().flatten();
            children
                .filter(move |child| child.file_name().to_string_lossy().starts_with(start))
                .map(|child| child.path())
        };
        let own_vectors = self.vectors_file(identity);
        let versions =
            self.folder.parent().into_iter().flat_map(|cache| named(cache, "code-")).filter(|it| *it != self.folder);
        let is_other =
            |file: &PathBuf| *file != own_vectors && file.extension().is_some_and(|ending| ending == "sqlite");
        versions.chain(named(&self.folder, "vectors-").filter(is_other)).collect()
    }

    fn vectors_file(&self, identity: &str) -> PathBuf {
        self.folder.join(format!("vectors-{identity}.sqlite"))
    }

    /// The vectors of one embedding identity, whose name is safe in a file name.
    pub fn vectors(&self, identity: &str, dimensions: usize) -> Result<CodeVectors> {
        CodeVectors::open(&self.vectors_file(identity), dimensions)
    }
}

impl Stores {
    fn open(folder: &Path) -> Result<Self> {
        let database = Database::open(&folder.join(FILES), SCHEMA)?;
        let mut stores = Self { database, words: Words::at(folder.join("words")), opened: Instant::now() };
        if stores.database.is_overlaid() {
            stores.words.overlay();
        }
        Ok(stores)
    }

    fn overlay(&mut self) -> Result<()> {
        self.words.overlay();
        self.opened = Instant::now();
        self.database.overlay()
    }

    fn is_outdated(&self, folder: &Path) -> bool {
        let in_memory = self.words.is_overlaid() || self.database.is_overlaid();
        if in_memory { self.opened.elapsed() > OVERLAY_LIFE } else { !folder.join(FILES).exists() }
    }

    /// Whether SQLite has all the rows of a generation that tantivy committed.
    fn holds(&mut self, generation: &Generation) -> bool {
        let check = |db: &Connection| {
            let sql = "SELECT 1 FROM state WHERE epoch = ? AND staged >= ?";
            db.query_row(sql, (&generation.epoch, generation.number), |_| Ok(())).optional()
        };
        self.database.read(check).is_ok_and(|found| found.is_some())
    }
}

/// A panic in another thread leaves at worst a cache to rebuild.
fn held<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
