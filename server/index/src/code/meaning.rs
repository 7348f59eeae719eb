//! The vectors of one embedding identity: which are missing, the text behind each, and the nearest to a query.

use std::{collections::HashMap, path::Path};

use rusqlite::{Connection, OptionalExtension};
use tacit_model::Result;
use tacit_text::{clip, secrets};

use super::{CodeFile, FileId, Key, Role, Snapshot};
use crate::{
    bits::{self, Among},
    database::Database,
    vectors,
};

/// Up to here, comparing the query with every vector takes a few milliseconds and misses nothing.
const EXACT_SCAN_VECTORS: usize = 4000;
/// How many the bit index proposes before their true cosine is taken.
const NEIGHBOURS: usize = 600;
/// More than the model reads.
const CARD_CHARS: usize = 1500;

pub struct CodeVectors(Database);

impl CodeVectors {
    pub(super) fn open(path: &Path, dimensions: usize) -> Result<Self> {
        // A file is embedded in order, so one count says what it lacks without a scan of the wide table.
        let schema = format!(
            "CREATE TABLE state(epoch TEXT NOT NULL); INSERT INTO state VALUES ('');
             CREATE TABLE files(file INTEGER PRIMARY KEY, embedded INTEGER NOT NULL);
             CREATE TABLE vectors(key INTEGER PRIMARY KEY, vector BLOB NOT NULL);
             CREATE VIRTUAL TABLE bits USING vec0(vector bit[{}])",
            dimensions.next_multiple_of(8)
        );
        Database::open(path, &schema).map(Self)
    }

    /// How many vectors the snapshot has, and the keys that lack one in the order to embed them: every file as a whole,
    /// then the chunks, and within each the project's own source first.
    pub fn missing(&mut self, snapshot: &Snapshot) -> Result<(usize, Vec<Key>)> {
        self.0.revive()?;
        let embedded = self.0.read(|db| counts(db, snapshot))?;
        let mut files: Vec<&CodeFile> = snapshot.files().filter(|file| file.chunks > 0).collect();
        let done = |file: &CodeFile| embedded.get(&file.id).copied().unwrap_or(0);
        let have = files.iter().map(|file| done(file)).sum();
        files.retain(|file| done(file) <= file.chunks as usize);
        files.sort_by_cached_key(|file| file.role() as u8);
        let wholes = files.iter().filter(|file| done(file) == 0).map(|file| file.id.key(0));
        let chunks = files.iter().flat_map(|file| (done(file).max(1)..=file.chunks as usize).map(|n| file.id.key(n)));
        Ok((have, wholes.chain(chunks).collect()))
    }

    /// Takes them in the order of `missing`.
    pub fn put(&mut self, snapshot: &Snapshot, embedded: &[(Key, Vec<f32>)]) -> Result<()> {
        self.0.write(|db| {
            if !is_current(db, snapshot)? {
                db.execute_batch("DELETE FROM files; DELETE FROM vectors; DELETE FROM bits")?;
                db.execute("UPDATE state SET epoch = ?", [&snapshot.generation.epoch])?;
            }
            for (key, vector) in embedded {
                db.prepare_cached("INSERT OR IGNORE INTO files VALUES (?, 0)")?.execute([key.file().0])?;
                let mut advance =
                    db.prepare_cached("UPDATE files SET embedded = embedded + 1 WHERE file = ? AND embedded = ?")?;
                // Another process may have got there first.
                if advance.execute([key.file().0, key.ordinal() as i64])? == 1 {
                    db.prepare_cached("INSERT INTO vectors VALUES (?, ?)")?
                        .execute((key.0, vectors::to_bytes(vector)))?;
                    let mut insert = db.prepare_cached("INSERT INTO bits(rowid, vector) VALUES (?, vec_bit(?))")?;
                    insert.execute((key.0, vectors::to_bits(vector)))?;
                }
            }
            Ok(())
        })
    }

    /// Removes the vectors of files that changed or went before this snapshot.
    pub fn prune(&mut self, snapshot: &Snapshot) -> Result<()> {
        let newest = snapshot.all_files().iter().map(|file| file.id).max();
        let is_dead = |file: &FileId| snapshot.by_id(*file).is_none() && newest.is_none_or(|newest| *file < newest);
        let mut dead = self.0.read(|db| counts(db, snapshot))?;
        dead.retain(|file, _| is_dead(file));
        if dead.is_empty() {
            return Ok(());
        }
        self.0.write(|db| {
            for (file, embedded) in &dead {
                db.prepare_cached("DELETE FROM files WHERE file = ?")?.execute([file.0])?;
                db.prepare_cached("DELETE FROM vectors WHERE key BETWEEN ? AND ?")?.execute(file.keys())?;
                for ordinal in 0..*embedded {
                    db.prepare_cached("DELETE FROM bits WHERE rowid = ?")?.execute([file.key(ordinal).0])?;
                }
            }
            Ok(())
        })
    }

    /// The cosine of what is near `query` among `files`, of `also`, and of the whole file of each of those.
    pub(super) fn cosines(
        &mut self,
        snapshot: &Snapshot,
        files: &[&CodeFile],
        query: &[f32],
        also: &[Key],
    ) -> Result<HashMap<Key, f32>> {
        let everything = || files.iter().flat_map(|file| (0..=file.chunks as usize).map(|n| file.id.key(n)));
        self.0.read(|db| {
            if !is_current(db, snapshot)? {
                return Ok(HashMap::new());
            }
            let mut keys: Vec<Key> = everything().take(EXACT_SCAN_VECTORS + 1).collect();
            if keys.len() > EXACT_SCAN_VECTORS {
                let is_narrow = files.len() < snapshot.files().count();
                let list = is_narrow.then(|| {
                    let keys: Vec<String> = everything().map(|key| key.0.to_string()).collect();
                    format!("SELECT value FROM json_each('[{}]')", keys.join(","))
                });
                let among = list.as_deref().map_or(Among::All, Among::Rows);
                keys = bits::nearest(db, query, NEIGHBOURS, among)?.into_iter().map(Key).collect();
                keys.retain(|key| snapshot.by_id(key.file()).is_some());
                keys.extend(also);
                keys = keys.into_iter().flat_map(|key| [key, key.file().key(0)]).collect();
                keys.sort_unstable();
                keys.dedup();
            }
            let mut select = db.prepare_cached("SELECT vector FROM vectors WHERE key = ?")?;
            let mut cosines = HashMap::new();
            for key in keys {
                let cosine = select.query_row([key.0], |row| Ok(vectors::cosine(query, row.get_ref(0)?.as_blob()?)));
                cosines.extend(cosine.optional()?.map(|cosine| (key, cosine)));
            }
            Ok(cosines)
        })
    }
}

fn is_current(db: &Connection, snapshot: &Snapshot) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT epoch = ? FROM state")?.query_row([&snapshot.generation.epoch], |row| row.get(0))
}

fn counts(db: &Connection, snapshot: &Snapshot) -> rusqlite::Result<HashMap<FileId, usize>> {
    let mut select = db.prepare_cached("SELECT file, embedded FROM files, state WHERE epoch = ?")?;
    select
        .query_map([&snapshot.generation.epoch], |row| Ok((FileId(row.get(0)?), row.get::<_, u32>(1)? as usize)))?
        .collect()
}

impl Snapshot {
    /// What the model is to read for each key, with secrets left out, because the model may be a hosted one.
    pub fn embedded_texts(&self, keys: &[Key]) -> Result<Vec<(Key, String)>> {
        let read: Vec<Key> = keys.iter().map(|key| key.file().key(key.ordinal().max(1))).collect();
        let chunks = self.chunks(&read)?;
        let mut texts = Vec::new();
        for (key, read) in keys.iter().zip(read) {
            let Some((file, chunk)) = self.by_id(key.file()).zip(chunks.get(&read)) else { continue };
            let body = match key.ordinal() {
                0 if file.symbols > 0 => self.card(file)?,
                _ => format!("{} {}", chunk.symbol.as_deref().unwrap_or(""), chunk.text),
            };
            let path = file.path.parent().join(file.path.stem()).unwrap_or_else(|_| file.path.clone());
            texts.push((*key, format!("{}: {}", spoken(path.as_str()), spoken(&secrets::redact(&body)))));
        }
        Ok(texts)
    }

    /// A file in short: what it says it is for, and its names from the outermost in.
    fn card(&self, file: &CodeFile) -> Result<String> {
        let mut symbols = self.symbols(file)?;
        symbols.retain(|symbol| !symbol.local && Role::Source.of_symbol(&symbol.name) == Role::Source);
        symbols.sort_by_key(|symbol| (symbol.data, symbol.name.matches('.').count()));
        let mut seen = std::collections::HashSet::new();
        let names: Vec<_> =
            symbols.iter().map(|symbol| symbol.short_name()).filter(|name| seen.insert(*name)).collect();
        Ok(clip(&format!("{} {}", file.summary, names.join(", ")), CARD_CHARS))
    }
}

/// Code as words. The model was trained on prose: it cannot split `camelCase`, and each bracket costs it a token.
fn spoken(code: &str) -> String {
    let mut words = String::with_capacity(code.len());
    let (mut letters, mut last) = (code.chars().peekable(), ' ');
    while let Some(c) = letters.next() {
        let next = letters.peek().copied().unwrap_or(' ');
        let starts_part =
            c.is_uppercase() && (last.is_lowercase() || last.is_uppercase() && next.is_lowercase() && next != 's');
        if c.is_alphanumeric() {
            if !words.is_empty() && (starts_part || !last.is_alphanumeric()) {
                words.push(' ');
            }
            words.push(c);
        } else if c == '.' && last.is_alphabetic() && next.is_whitespace() {
            words.push(c);
        }
        last = c;
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn code_is_spoken_as_words() {
        let code = "// Parses URLs.\nfn parseHTTPHeader(raw_text: &str) { self.x }";
        assert_eq!(super::spoken(code), "Parses URLs. fn parse HTTP Header raw text str self x");
    }
}
