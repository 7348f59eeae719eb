//! A SQLite file that holds only what can be rebuilt, and so never stands in the way of an answer.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use rusqlite::{
    Connection, ErrorCode, OpenFlags, TransactionBehavior,
    backup::{Backup, StepResult},
    config::DbConfig,
    ffi,
};
use tacit_disk::{Lock, failpoint};
use tacit_model::{Code, Digest, Error, OrLog, Result};

/// Transactions are short, so a longer wait means that the other process is frozen.
const PATIENCE: Duration = Duration::from_secs(3);
/// Most transactions end sooner, and a hook can wait this long for each of its indexes and still answer.
const HURRIED_PATIENCE: Duration = Duration::from_millis(100);
/// How long a process works in memory before it tries the file again.
const OVERLAY_LIFE: Duration = Duration::from_secs(60);

static IS_HURRIED: AtomicBool = AtomicBool::new(false);

/// For a process whose every answer has a deadline: what it opens from now on waits only briefly for another writer.
pub fn hurry() {
    IS_HURRIED.store(true, Ordering::Relaxed);
}

fn patience() -> Duration {
    // Tests of a debug build shorten the wait, or prove that a hook never makes it.
    let tested = || std::env::var("TACIT_INDEX_PATIENCE_MS").ok()?.parse().ok().map(Duration::from_millis);
    match IS_HURRIED.load(Ordering::Relaxed) {
        true => HURRIED_PATIENCE,
        false => cfg!(debug_assertions).then(tested).flatten().unwrap_or(PATIENCE),
    }
}

pub struct Database {
    path: PathBuf,
    schema: String,
    connection: Connection,
    /// Since when this is a copy in memory, because the file cannot be written.
    overlaid: Option<Instant>,
}

impl Database {
    /// Creates the file with `schema` if it is missing, garbled or has another schema. Put a version in the file's
    /// name all the same, so that two builds do not keep replacing each other's.
    pub fn open(path: &Path, schema: &str) -> Result<Self> {
        set_up_sqlite();
        let (connection, overlaid) = match on_disk(path, schema) {
            Some(connection) => (connection, None),
            None => (in_memory(path, schema).map_err(Error::internal)?, Some(Instant::now())),
        };
        Ok(Self { path: path.to_owned(), schema: schema.to_owned(), connection, overlaid })
    }

    /// Goes back to the file if it was deleted, or may be writable again. What was only in memory is lost.
    pub fn revive(&mut self) -> Result<()> {
        if self.overlaid.map_or_else(|| !self.path.exists(), |since| since.elapsed() > OVERLAY_LIFE) {
            *self = Self::open(&self.path, &self.schema)?;
        }
        Ok(())
    }

    /// Goes on with a copy in memory, and leaves the file as it is.
    pub fn overlay(&mut self) -> Result<()> {
        if !self.is_overlaid() {
            self.connection = in_memory(&self.path, &self.schema).map_err(Error::internal)?;
            self.overlaid = Some(Instant::now());
        }
        Ok(())
    }

    pub fn is_overlaid(&self) -> bool {
        self.overlaid.is_some()
    }

    /// Runs `work` on one snapshot. After `Code::Damaged` the database is empty: fill it and ask again.
    pub fn read<T>(&mut self, work: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, &work)
    }

    /// Runs `work` in one transaction; if the file is locked, full or read-only, then on a copy in memory.
    pub fn write<T>(&mut self, work: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, &work)
    }

    /// Does now, beside other work, the waiting for the disk that closing would do.
    pub fn settle(&mut self) {
        let _ = move_log(&self.connection, Log::InUse);
    }

    /// Leaves no trace of deleted rows in the log. False if a reader kept it from finishing.
    pub fn scrub(&mut self) -> bool {
        move_log(&self.connection, Log::Done).unwrap_or(false) && !(self.is_overlaid() && self.path.exists())
    }

    /// Throws everything away.
    pub fn reset(&mut self) -> Result<()> {
        self.connection = Connection::open_in_memory().map_err(Error::internal)?;
        delete(&self.path);
        // Windows deletes no database that another process has open.
        let stays_full = cfg!(windows) && self.path.exists() && empty_in_place(&self.path, &self.schema).is_err();
        *self = Self::open(&self.path, &self.schema)?;
        if self.is_overlaid() || stays_full {
            self.connection = empty_in_memory(&self.schema).map_err(Error::internal)?;
            self.overlaid.get_or_insert_with(Instant::now);
        }
        Ok(())
    }

    fn transact<T>(
        &mut self,
        mode: TransactionBehavior,
        work: &dyn Fn(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let changes_file = matches!(mode, TransactionBehavior::Immediate) && !self.is_overlaid();
        let outcome = self.connection.transaction_with_behavior(mode).and_then(|transaction| {
            let value = work(&transaction)?;
            if changes_file && failpoint("index.commit", &self.path).is_err() {
                return Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_FULL), None));
            }
            transaction.commit().map(|()| value)
        });
        match outcome {
            Ok(value) => Ok(value),
            Err(cause) if is_obstacle(&cause) && !self.is_overlaid() => {
                self.overlay()?;
                self.transact(mode, work)
            }
            // Garbled pages surface as many kinds of error, and starting again cures them all.
            Err(cause) => {
                self.reset()?;
                let message = format!("the index {} cannot be read: {cause}", self.path.display());
                Err(Error::new(Code::Damaged, message, "Run `tacit index --rebuild`."))
            }
        }
    }
}

impl Drop for Database {
    /// An empty log stays for the next process. Removing it and making it again costs as much as a hook's queries.
    fn drop(&mut self) {
        if beside(&self.path, "-wal").metadata().is_ok_and(|log| log.len() == 0) {
            let _ = self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
        }
    }
}

/// Moves a database's log into its file, as far as readers allow. It has a connection of its own and holds nobody up.
pub(crate) fn checkpoint(path: &Path, log: Log) {
    let _ = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE).and_then(|connection| {
        connection.busy_timeout(Duration::ZERO)?;
        move_log(&connection, log)
    });
}

/// False if another connection stood in the way.
fn move_log(connection: &Connection, log: Log) -> rusqlite::Result<bool> {
    let pragma = match log {
        Log::InUse => "PRAGMA wal_checkpoint(PASSIVE)",
        Log::Done => "PRAGMA wal_checkpoint(TRUNCATE)",
    };
    connection.query_row(pragma, [], |row| Ok(row.get::<_, i64>(0)? == 0))
}

pub(crate) enum Log {
    InUse,
    /// Nothing writes to it now, so it is emptied too.
    Done,
}

/// Removes a database with its log.
pub fn delete(path: &Path) {
    for suffix in ["-wal", "-shm", ""] {
        fs::remove_file(beside(path, suffix)).or_log("remove an index");
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn is_obstacle(cause: &rusqlite::Error) -> bool {
    use ErrorCode::*;
    cause.sqlite_error_code().is_some_and(|code| {
        matches!(
            code,
            DatabaseBusy | DatabaseLocked | ReadOnly | DiskFull | CannotOpen | PermissionDenied | SystemIoFailure
        )
    })
}

fn on_disk(path: &Path, schema: &str) -> Option<Connection> {
    if let Ok(Some(connection)) = existing(path, schema) {
        return Some(connection);
    }
    // One process creates the file: switching to the write-ahead log does not wait for others.
    tacit_disk::create_private_folder(path.parent()?).ok()?;
    let _creating = Lock::acquire(&beside(path, ".lock"), patience()).ok()?;
    match existing(path, schema) {
        Ok(Some(connection)) => return Some(connection),
        Err(cause) if is_obstacle(&cause) => return None,
        Ok(None) | Err(_) => delete(path),
    }
    // It appears under its name only when it is whole, so that nobody opens one that is half made.
    let staged = beside(path, ".new");
    delete(&staged);
    let setup = format!(
        "PRAGMA synchronous = OFF; BEGIN; {schema}; PRAGMA user_version = {}; COMMIT; PRAGMA journal_mode = WAL",
        version_of(schema)
    );
    Connection::open(&staged).and_then(|connection| connection.execute_batch(&setup)).ok()?;
    failpoint("index.create", path).and_then(|()| tacit_disk::rename(&staged, path)).ok()?;
    existing(path, schema).ok()?
}

fn existing(path: &Path, schema: &str) -> rusqlite::Result<Option<Connection>> {
    if !path.exists() {
        return Ok(None);
    }
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(patience())?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")?;
    // Mapping spares a hook the copy of each page. A server outlives files, and must not die of one that is cut short.
    if IS_HURRIED.load(Ordering::Relaxed) {
        connection.pragma_update(None, "mmap_size", 1 << 30)?;
    }
    Ok(has_schema(&connection, schema)?.then_some(connection))
}

/// Never 0, which is the version of an empty file.
fn version_of(schema: &str) -> i32 {
    let [a, b, c, d, ..] = Digest::of(schema).0;
    i32::from_le_bytes([a, b, c, d]) | 1
}

fn has_schema(connection: &Connection, schema: &str) -> rusqlite::Result<bool> {
    connection.query_row("PRAGMA user_version", [], |row| Ok(row.get::<_, i32>(0)? == version_of(schema)))
}

fn in_memory(path: &Path, schema: &str) -> rusqlite::Result<Connection> {
    let copy = |immutable: u8| -> rusqlite::Result<Connection> {
        let name = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let source = Connection::open_with_flags(format!("file:{name}?immutable={immutable}"), flags)?;
        source.busy_timeout(patience())?;
        let mut copy = Connection::open_in_memory()?;
        Backup::new(&source, &mut copy)?.step(-1)?;
        has_schema(&copy, schema)?.then_some(copy).ok_or(rusqlite::Error::InvalidQuery)
    };
    // In a read-only folder SQLite cannot make its shared memory, and reads only a file that it may call immutable.
    copy(0).or_else(|_| copy(1)).or_else(|_| empty_in_memory(schema))
}

fn empty_in_memory(schema: &str) -> rusqlite::Result<Connection> {
    let connection = Connection::open_in_memory()?;
    connection.execute_batch(schema)?;
    Ok(connection)
}

/// Writes an empty database over every page, under SQLite's own locks.
fn empty_in_place(path: &Path, schema: &str) -> rusqlite::Result<()> {
    let (empty, mut file) = (empty_in_memory(schema)?, Connection::open(path)?);
    empty.pragma_update(None, "user_version", version_of(schema))?;
    file.busy_timeout(PATIENCE)?;
    let step = Backup::new(&empty, &mut file)?.step(-1)?;
    (step == StepResult::Done).then_some(()).ok_or(rusqlite::Error::InvalidQuery)
}

/// Must come before any other use of SQLite.
#[expect(unsafe_code, reason = "rusqlite wraps neither call")]
pub fn set_up_sqlite() {
    use rusqlite::auto_extension::{RawAutoExtension, register_auto_extension};
    static REGISTERED: Once = Once::new();
    // SAFETY: no thread uses SQLite before this has run, and the option takes one integer. sqlite-vec's function has
    // the signature of an extension's entry point; its Rust declaration omits the arguments.
    REGISTERED.call_once(|| unsafe {
        // Counting its memory takes a lock at each allocation.
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0);
        let entry = std::mem::transmute::<*const (), RawAutoExtension>(sqlite_vec::sqlite3_vec_init as *const ());
        // It fails only without memory, and then so does the first use of a vector table.
        let _ = register_auto_extension(entry);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCHEMA: &str = "CREATE TABLE notes(text)";

    fn count(database: &mut Database) -> i64 {
        database.read(|db| db.query_row("SELECT count(*) FROM notes", [], |row| row.get(0))).unwrap()
    }

    fn add(database: &mut Database) {
        database.write(|db| db.execute("INSERT INTO notes VALUES ('a')", [])).unwrap();
    }

    #[test]
    fn a_garbled_file_is_made_again() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("a.sqlite");
        fs::write(&path, [7; 9000]).unwrap();
        let mut database = Database::open(&path, SCHEMA).unwrap();
        add(&mut database);
        assert_eq!((count(&mut Database::open(&path, SCHEMA).unwrap()), database.is_overlaid()), (1, false));
    }

    #[test]
    fn a_file_with_another_schema_is_made_again() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("a.sqlite");
        add(&mut Database::open(&path, "CREATE TABLE notes(title)").unwrap());
        assert_eq!(in_memory(&path, SCHEMA).unwrap().execute("DELETE FROM notes", []), Ok(0));
        let mut database = Database::open(&path, SCHEMA).unwrap();
        assert_eq!((count(&mut database), database.is_overlaid()), (0, false));
    }

    #[test]
    fn a_file_that_is_open_elsewhere_can_be_emptied() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("a.sqlite");
        let mut elsewhere = Database::open(&path, SCHEMA).unwrap();
        add(&mut elsewhere);
        empty_in_place(&path, SCHEMA).unwrap();
        assert_eq!(count(&mut elsewhere), 0);
        add(&mut elsewhere);
        assert_eq!(count(&mut Database::open(&path, SCHEMA).unwrap()), 1);
    }

    #[test]
    fn a_folder_that_cannot_be_made_is_replaced_by_memory() {
        let scratch = tempfile::tempdir().unwrap();
        fs::write(scratch.path().join("file"), "").unwrap();
        let mut database = Database::open(&scratch.path().join("file/a.sqlite"), SCHEMA).unwrap();
        add(&mut database);
        assert_eq!((count(&mut database), database.is_overlaid()), (1, true));
    }

    #[test]
    fn a_frozen_writer_stops_nobody() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("a.sqlite");
        let mut database = Database::open(&path, SCHEMA).unwrap();
        add(&mut database);
        database.connection.busy_timeout(Duration::ZERO).unwrap();
        let frozen = Connection::open(&path).unwrap();
        frozen.execute_batch("BEGIN IMMEDIATE").unwrap();
        add(&mut database);
        assert_eq!((count(&mut database), database.is_overlaid()), (2, true));
    }
}
