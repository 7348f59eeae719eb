//! One finished generation, and what can be looked up in it.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex},
};

use rusqlite::{Connection, OptionalExtension, Row, types::Type};
use tacit_disk::Stamp;
use tacit_model::{Anchor, Digest, Lines, RelPath, Result, Revision};

use super::{
    FileId, Generation, Key, Role, Stores, held,
    words::{Commit, Field, Segments},
};
use crate::database::Database;

const SYMBOL_COLUMNS: &str = "name, kind, first, last, line, signature, local, data, key, chunk, offsets";

/// A file that is indexed, or one that was skipped.
#[derive(Clone, Debug)]
pub struct CodeFile {
    pub(super) id: FileId,
    pub path: RelPath,
    pub stamp: Stamp,
    /// Why it is not indexed.
    pub skipped: Option<String>,
    /// Of its decoded text.
    pub digest: Option<Digest>,
    pub language: Option<String>,
    pub summary: String,
    pub lines: u32,
    pub symbols: u32,
    pub(super) generated: bool,
    pub(super) words: u32,
    pub(super) chunks: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeSymbol {
    /// Dotted, as in `Invoice.total`.
    pub name: String,
    pub kind: String,
    pub lines: Lines,
    /// Where its name is.
    pub line: u32,
    pub signature: String,
    /// Whether it is defined inside a function.
    pub local: bool,
    /// Whether it only holds a value, as a field or a constant does.
    pub data: bool,
    /// None in a file from which a secret was taken out, as the bytes then lie elsewhere.
    pub offsets: Option<Offsets>,
}

/// The rest of what the parser said of a symbol, in numbers that the index only keeps.
pub type Offsets = [u32; 6];

#[derive(Clone, Debug)]
pub struct Definition<'a> {
    pub file: &'a CodeFile,
    pub symbol: CodeSymbol,
    pub(super) chunk: Key,
}

pub(super) struct StoredChunk {
    pub line: u32,
    pub symbol: Option<String>,
    pub text: String,
}

pub struct Snapshot {
    pub(super) generation: Generation,
    pub(super) segments: Segments,
    stores: Arc<Mutex<Stores>>,
    /// Sorted by path.
    files: Vec<CodeFile>,
    places: HashMap<FileId, usize>,
}

impl CodeFile {
    pub fn role(&self) -> Role {
        if self.generated { Role::Generated } else { Role::of(&self.path, self.language.is_some()) }
    }

    pub fn revision(&self) -> Revision {
        self.digest.map(|digest| digest.short().as_str().into()).unwrap_or_default()
    }
}

impl CodeSymbol {
    /// `total` of `Invoice.total`.
    pub fn short_name(&self) -> &str {
        Anchor::short_name(&self.name)
    }
}

impl Snapshot {
    pub(super) fn load(commit: Commit, database: &mut Database, stores: Arc<Mutex<Stores>>) -> Option<Self> {
        let segments = commit.open().ok()?;
        let select = |db: &Connection| {
            let sql =
                "SELECT file, path, stamp, skipped, digest, language, summary, lines, symbols, generated, words, chunks
                FROM files WHERE +born <= ?1 AND (died IS NULL OR died > ?1)";
            db.prepare_cached(sql)?.query_map([commit.generation.number], file)?.collect()
        };
        let mut files: Vec<CodeFile> = database.read(select).ok()?;
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let places = files.iter().enumerate().map(|(place, file)| (file.id, place)).collect();
        Some(Self { generation: commit.generation, segments, stores, files, places })
    }

    /// Differs whenever any file does, so an answer may be kept under it.
    pub fn version(&self) -> String {
        format!("{}:{}", self.generation.epoch, self.generation.number)
    }

    /// Indexed and skipped alike, sorted by path.
    pub fn all_files(&self) -> &[CodeFile] {
        &self.files
    }

    /// The indexed files, sorted by path.
    pub fn files(&self) -> impl Iterator<Item = &CodeFile> {
        self.files.iter().filter(|file| file.skipped.is_none())
    }

    /// Indexed or skipped.
    pub fn file(&self, path: &RelPath) -> Option<&CodeFile> {
        self.files.binary_search_by(|file| file.path.cmp(path)).ok().map(|place| &self.files[place])
    }

    /// A file's symbols in the order of its text.
    pub fn symbols(&self, file: &CodeFile) -> Result<Vec<CodeSymbol>> {
        self.read(|db| symbols_of(db, file.id))
    }

    /// The symbols that have this name, or whose name ends with these parts, sorted by path and line.
    pub fn symbols_named(&self, name: &str) -> Result<Vec<Definition<'_>>> {
        let name = Anchor::dotted(name);
        let mut found = self.symbols_in_any_case(&name)?;
        found.retain(|found| ends_with_parts(&found.symbol.name, &name));
        Ok(found)
    }

    pub(super) fn symbols_in_any_case(&self, dotted: &str) -> Result<Vec<Definition<'_>>> {
        let sql = format!("SELECT {SYMBOL_COLUMNS} FROM symbols WHERE short = ?");
        let definition = |row: &Row<'_>| {
            let Some(file) = self.by_id(Key(row.get(8)?).file()) else { return Ok(None) };
            Ok(Some(Definition { file, symbol: symbol(row)?, chunk: Key(row.get(9)?) }))
        };
        let found: Vec<_> =
            self.read(|db| db.prepare_cached(&sql)?.query_map([Anchor::short_name(dotted)], definition)?.collect())?;
        let lower = dotted.to_lowercase();
        let mut found: Vec<_> = found
            .into_iter()
            .flatten()
            .filter(|found| ends_with_parts(&found.symbol.name.to_lowercase(), &lower))
            .collect();
        found.sort_by_key(|found| (&found.file.path, found.symbol.line));
        Ok(found)
    }

    /// The files that have every word of a name, sorted by path.
    pub fn files_with(&self, name: &str) -> Result<Vec<&CodeFile>> {
        let each = tacit_text::words(name).into_iter().map(|word| self.holders(Field::Text, &word));
        let all = each.collect::<Result<Vec<_>>>()?.into_iter().reduce(|all, next| &all & &next);
        Ok(all.into_iter().flatten().map(|place| &self.files[place]).collect())
    }

    /// The files that call or import exactly this short name, or use it as a type, sorted by path.
    pub fn files_using(&self, name: &str) -> Result<Vec<&CodeFile>> {
        Ok(self.holders(Field::References, name)?.into_iter().map(|place| &self.files[place]).collect())
    }

    fn holders(&self, field: Field, word: &str) -> Result<BTreeSet<usize>> {
        let postings = self.segments.postings(field, word)?;
        Ok(postings.iter().filter_map(|posting| self.places.get(&posting.key.file()).copied()).collect())
    }

    pub(super) fn by_id(&self, id: FileId) -> Option<&CodeFile> {
        self.places.get(&id).map(|place| &self.files[*place])
    }

    /// Those that a later update has not removed.
    pub(super) fn chunks(&self, keys: &[Key]) -> Result<HashMap<Key, StoredChunk>> {
        self.read(|db| {
            let mut select = db.prepare_cached("SELECT line, symbol, text FROM chunks WHERE key = ?")?;
            let chunk = |row: &Row<'_>| Ok(StoredChunk { line: row.get(0)?, symbol: row.get(1)?, text: row.get(2)? });
            let mut found = HashMap::new();
            for key in keys {
                found.extend(select.query_row([key.0], chunk).optional()?.map(|chunk| (*key, chunk)));
            }
            Ok(found)
        })
    }

    fn read<T>(&self, work: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        held(&self.stores).database.read(work)
    }
}

pub(super) fn ends_with_parts(name: &str, parts: &str) -> bool {
    name.strip_suffix(parts).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn file(row: &Row<'_>) -> rusqlite::Result<CodeFile> {
    let path = row.get_ref(1)?.as_str()?.parse();
    Ok(CodeFile {
        id: FileId(row.get(0)?),
        path: path.map_err(|cause| rusqlite::Error::FromSqlConversionFailure(1, Type::Text, Box::new(cause)))?,
        stamp: Stamp(row.get(2)?),
        skipped: row.get(3)?,
        digest: row.get::<_, Option<[u8; 16]>>(4)?.map(Digest),
        language: row.get(5)?,
        summary: row.get(6)?,
        lines: row.get(7)?,
        symbols: row.get(8)?,
        generated: row.get(9)?,
        words: row.get(10)?,
        chunks: row.get(11)?,
    })
}

pub(super) fn symbols_of(db: &Connection, file: FileId) -> rusqlite::Result<Vec<CodeSymbol>> {
    let sql = format!("SELECT {SYMBOL_COLUMNS} FROM symbols WHERE key BETWEEN ? AND ?");
    db.prepare_cached(&sql)?.query_map(file.keys(), symbol)?.collect()
}

fn symbol(row: &Row<'_>) -> rusqlite::Result<CodeSymbol> {
    Ok(CodeSymbol {
        name: row.get(0)?,
        kind: row.get(1)?,
        lines: Lines { first: row.get(2)?, last: row.get(3)? },
        line: row.get(4)?,
        signature: row.get(5)?,
        local: row.get(6)?,
        data: row.get(7)?,
        offsets: row
            .get::<_, Option<[u8; 24]>>(10)?
            .map(|it| std::array::from_fn(|n| u32::from_le_bytes(it.as_chunks().0[n]))),
    })
}
