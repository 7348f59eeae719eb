//! Writes the next generation while readers go on with the last.

use std::{
    sync::{Arc, Mutex, MutexGuard, OnceLock, TryLockError},
    thread,
    time::{Duration, Instant},
};

use tacit_disk::{Lock, Stamp};
use tacit_model::{Code, Digest, Error, RelPath, Result};
use tacit_text::push_words;

use super::{
    CodeFile, CodeIndex, CodeSymbol, FILES, FileId, Generation, Snapshot, held, role,
    rows::{Staged, StagedChunk, delete, insert, insert_contents, roll_back},
    words::{Field, Writer},
};
use crate::database::{self, Log};

/// Rows are written once this much text waits: few enough transactions, each a few milliseconds long.
const BATCH_BYTES: usize = 256 << 10;
/// The chunks and symbols of so many batches wait for the end, when tantivy keeps only one core busy for as long.
const BATCHES_PUT_OFF: usize = 10;
/// Old rows go in transactions as short as those, with a pause between them for readers.
const FILES_A_PURGE: usize = 32;
/// SQLite's own bound is 1,000, and each time that the log reaches it every parser waits for two syncs of the disk.
const LOG_PAGES: i64 = 10_000;
const POLL: Duration = Duration::from_millis(2);

/// A file as the parser read it.
#[derive(Clone, Debug, Default)]
pub struct Source<'a> {
    pub text: &'a str,
    pub language: Option<&'a str>,
    pub summary: String,
    pub symbols: Vec<CodeSymbol>,
    pub chunks: Vec<SourceChunk<'a>>,
    pub references: Vec<&'a str>,
}

#[derive(Clone, Debug)]
pub struct SourceChunk<'a> {
    pub text: &'a str,
    /// Its first line.
    pub line: u32,
    /// The dotted name of the symbol that it lies in.
    pub symbol: Option<&'a str>,
}

/// The one writer of a work tree's index. Any thread may add to it. Dropping it changes nothing.
pub struct Update<'a> {
    index: &'a CodeIndex,
    base: Option<Arc<Snapshot>>,
    next: Generation,
    /// Started by the first change, because it costs threads and files.
    writer: OnceLock<Result<Writer>>,
    waiting: Mutex<Batch>,
    put_off: Mutex<Vec<Vec<(FileId, Staged)>>>,
    _lock: Option<Lock>,
    _turn: MutexGuard<'a, ()>,
}

#[derive(Default)]
struct Batch {
    added: Vec<Staged>,
    removed: Vec<FileId>,
    restamped: Vec<(FileId, Stamp)>,
    bytes: usize,
}

impl CodeIndex {
    pub(super) fn turn(&self, patience: Duration) -> Result<MutexGuard<'_, ()>> {
        let started = Instant::now();
        loop {
            match self.writing.try_lock() {
                Ok(turn) => return Ok(turn),
                Err(TryLockError::Poisoned(turn)) => return Ok(turn.into_inner()),
                Err(TryLockError::WouldBlock) if started.elapsed() < patience => thread::sleep(POLL),
                Err(TryLockError::WouldBlock) => {
                    return Err(Error::new(Code::Busy, "the code is being indexed", "Try again in a moment."));
                }
            }
        }
    }

    /// Whether one of this process's threads is in the middle of an update.
    pub fn is_writing(&self) -> bool {
        matches!(self.writing.try_lock(), Err(TryLockError::WouldBlock))
    }

    /// Waits at most `patience` for another writer, then fails with `busy`.
    pub fn update(&self, patience: Duration) -> Result<Update<'_>> {
        let started = Instant::now();
        let turn = self.turn(patience)?;
        let lock = || Lock::acquire(&self.folder.join("write.lock"), patience.saturating_sub(started.elapsed()));
        let mut lock = (!self.is_in_memory()).then(lock).transpose()?;
        let base = self.snapshot()?;
        if lock.is_none() && !self.is_in_memory() {
            // The snapshot went back to the cache, which we may not write without its lock.
            lock = Some(Lock::acquire(&self.folder.join("write.lock"), Duration::ZERO)?);
        }
        let mut stores = held(&self.stores);
        if base.is_none() {
            stores.words.clear()?;
        }
        let number = base.as_ref().map_or(0, |base| base.generation.number);
        let epoch = stores.database.write(|db| {
            db.pragma_update(None, "wal_autocheckpoint", LOG_PAGES)?;
            db.pragma_update(None, "journal_size_limit", BATCH_BYTES as i64)?;
            roll_back(db, number)
        })?;
        let next = Generation { epoch, number: number + 1 };
        Ok(Update {
            index: self,
            base,
            next,
            writer: OnceLock::new(),
            waiting: Mutex::default(),
            put_off: Mutex::default(),
            _lock: lock,
            _turn: turn,
        })
    }
}

impl CodeIndex {
    fn add_contents(&self, files: &[(FileId, Staged)]) -> Result<()> {
        held(&self.stores)
            .database
            .write(|db| files.iter().try_for_each(|(id, staged)| insert_contents(db, *id, staged)))
    }

    /// Notes that SQLite has all of a generation, which tantivy may then commit.
    fn close_rows(&self, next: &Generation) -> Result<()> {
        let mut stores = held(&self.stores);
        let sql = "UPDATE state SET staged = ? WHERE epoch = ?";
        let is_same = stores.database.write(|db| db.execute(sql, (next.number, &next.epoch)))? == 1;
        if !is_same || stores.database.is_overlaid() != stores.words.is_overlaid() {
            let message = "the code index was removed or became unwritable during an update";
            return Err(Error::new(if is_same { Code::Io } else { Code::Damaged }, message, "Run `tacit index`."));
        }
        if !stores.words.is_overlaid() {
            let folder = &self.folder;
            tacit_disk::failpoint("index.words", folder).map_err(|cause| Error::io("write", folder, &cause))?;
        }
        Ok(())
    }
}

impl Update<'_> {
    /// The generation that this one changes.
    pub fn base(&self) -> Option<&Snapshot> {
        self.base.as_deref()
    }

    /// Adds or replaces a file. `digest` is that of its text.
    pub fn put(&self, path: &RelPath, stamp: Stamp, digest: Digest, source: Source<'_>) -> Result<()> {
        let mut word_count = 0;
        let stage = |chunk: &SourceChunk<'_>| {
            let mut words = String::with_capacity(chunk.text.len());
            word_count += push_words(&mut words, chunk.text);
            let (text, symbol) = (chunk.text.to_owned(), chunk.symbol.map(str::to_owned));
            StagedChunk { text, line: chunk.line, symbol, words, names: String::new() }
        };
        let mut chunks: Vec<_> = source.chunks.iter().map(stage).collect();
        let place = |symbol: CodeSymbol| {
            let ordinal = chunks.partition_point(|chunk| chunk.line <= symbol.line);
            if let Some(chunk) = ordinal.checked_sub(1).map(|place| &mut chunks[place]) {
                push_words(&mut chunk.names, symbol.short_name());
            }
            (symbol, ordinal)
        };
        let symbols: Vec<_> = source.symbols.into_iter().map(place).collect();
        let file = CodeFile {
            digest: Some(digest),
            language: source.language.map(str::to_owned),
            summary: source.summary,
            lines: line_count(source.text),
            symbols: symbols.len() as u32,
            generated: role::says_generated(source.text),
            words: word_count as u32,
            chunks: chunks.len() as u32,
            ..blank(path, stamp)
        };
        self.stage(Staged { file, symbols, chunks, references: source.references.join(" ") }, source.text.len())
    }

    /// Records that a file is there and is not indexed.
    pub fn skip(&self, path: &RelPath, stamp: Stamp, reason: String) -> Result<()> {
        let file = CodeFile { skipped: Some(reason), ..blank(path, stamp) };
        self.stage(
            Staged { file, symbols: Vec::new(), chunks: Vec::new(), references: String::new() },
            path.as_str().len(),
        )
    }

    pub fn remove(&self, file: &CodeFile) {
        held(&self.waiting).removed.push(file.id);
    }

    /// Records that a file was touched and its text is as before.
    pub fn restamp(&self, file: &CodeFile, stamp: Stamp) {
        held(&self.waiting).restamped.push((file.id, stamp));
    }

    /// Whether there is a new generation.
    pub fn commit(mut self) -> Result<bool> {
        let batch = std::mem::take(&mut *held(&self.waiting));
        self.write(batch)?;
        if self.base.is_none() {
            self.writer()?;
        }
        let writer = self.writer.take().transpose()?;
        let changed = writer.is_some();
        if let Some(writer) = writer {
            let (index, next, is_first) = (self.index, &self.next, self.base.is_none());
            let put_off = std::mem::take(&mut *held(&self.put_off));
            writer.commit(next, || {
                thread::scope(|scope| {
                    if is_first {
                        scope.spawn(|| database::checkpoint(&index.folder.join(FILES), Log::InUse));
                    }
                    put_off.iter().try_for_each(|files| index.add_contents(files))
                })?;
                index.close_rows(next)?;
                if is_first {
                    database::checkpoint(&index.folder.join(FILES), Log::Done);
                }
                Ok(())
            })?;
        }
        // New stamps make no new generation, and must be read all the same.
        *held(&self.index.latest) = None;
        // The rows that this update replaced stay until the next, for a reader that is in the middle of a query.
        let dead = format!("SELECT file FROM files WHERE died < ? LIMIT {FILES_A_PURGE}");
        while held(&self.index.stores).database.write(|db| delete(db, &dead, self.next.number))? == FILES_A_PURGE {
            thread::sleep(POLL);
        }
        Ok(changed)
    }

    fn stage(&self, staged: Staged, bytes: usize) -> Result<()> {
        let mut waiting = held(&self.waiting);
        waiting.removed.extend(self.base().and_then(|base| base.file(&staged.file.path)).map(|old| old.id));
        waiting.added.push(staged);
        waiting.bytes += bytes;
        if waiting.bytes < BATCH_BYTES {
            return Ok(());
        }
        let batch = std::mem::take(&mut *waiting);
        drop(waiting);
        self.write(batch)
    }

    fn writer(&self) -> Result<&Writer> {
        self.writer.get_or_init(|| held(&self.index.stores).words.writer()).as_ref().map_err(Error::clone)
    }

    fn write(&self, batch: Batch) -> Result<()> {
        let ids = held(&self.index.stores).database.write(|db| {
            for (file, stamp) in &batch.restamped {
                db.prepare_cached("UPDATE files SET stamp = ? WHERE file = ?")?.execute([stamp.0, file.0])?;
            }
            for file in &batch.removed {
                db.prepare_cached("UPDATE files SET died = ? WHERE file = ?")?.execute([self.next.number, file.0])?;
            }
            batch
                .added
                .iter()
                .map(|staged| insert(db, self.next.number, &staged.file))
                .collect::<rusqlite::Result<Vec<_>>>()
        })?;
        for file in batch.removed {
            self.writer()?.remove(file);
        }
        let mut files = Vec::from_iter(ids.into_iter().zip(batch.added));
        for (id, staged) in &mut files {
            let writer = self.writer()?;
            if staged.file.skipped.is_none() {
                let mut path = String::new();
                push_words(&mut path, staged.file.path.as_str());
                writer.add(id.key(0), [(Field::Path, &path), (Field::References, &staged.references)])?;
            }
            for (chunk, ordinal) in staged.chunks.iter_mut().zip(1..) {
                let words = std::mem::take(&mut chunk.words);
                writer.add(id.key(ordinal), [(Field::Text, &words), (Field::Names, &chunk.names)])?;
            }
        }
        let mut put_off = held(&self.put_off);
        if put_off.len() < BATCHES_PUT_OFF {
            put_off.extend((!files.is_empty()).then_some(files));
            return Ok(());
        }
        drop(put_off);
        self.index.add_contents(&files)
    }
}

fn line_count(text: &str) -> u32 {
    text.bytes().map(|byte| u32::from(byte == b'\n')).sum::<u32>()
        + u32::from(!text.is_empty() && !text.ends_with('\n'))
}

fn blank(path: &RelPath, stamp: Stamp) -> CodeFile {
    CodeFile {
        id: FileId(0),
        path: path.clone(),
        stamp,
        skipped: None,
        digest: None,
        language: None,
        summary: String::new(),
        lines: 0,
        symbols: 0,
        generated: false,
        words: 0,
        chunks: 0,
    }
}
