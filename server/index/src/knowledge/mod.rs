//! One store's knowledge: its entries, their words in FTS5 and their vectors in sqlite-vec, changed together.

mod lookup;
mod matching;
mod passages;
mod update;

use std::path::Path;

use jiff::Timestamp;
use rusqlite::{Connection, Row, types::Type};
use serde::de::DeserializeOwned;
use tacit_model::{RelPath, Result, Standing};

pub use lookup::{Listing, Stored, Totals};
pub use matching::{Match, Query, WordCounts};
pub use passages::{embedded_texts, sameness};
pub use update::{FileChange, Sum, Unembedded};

use crate::database::Database;

/// Part of the file's name. Raise it when the schema, the tokenizer or any reader's entries change.
pub const VERSION: u32 = 6;

/// A class is one distinct `Standing`. `twin` marks entries that share an id, which are all withheld.
const SCHEMA: &str = "
CREATE TABLE marks(name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE files(
    file INTEGER PRIMARY KEY, reader TEXT NOT NULL, path TEXT NOT NULL, stamp INTEGER NOT NULL, problems TEXT,
    UNIQUE (reader, path));
CREATE INDEX files_with_problems ON files(file) WHERE problems IS NOT NULL;
CREATE TABLE classes(
    class INTEGER PRIMARY KEY, standing TEXT NOT NULL UNIQUE,
    passages INTEGER NOT NULL DEFAULT 0, words INTEGER NOT NULL DEFAULT 0);
CREATE TABLE entries(
    entry INTEGER PRIMARY KEY, file INTEGER NOT NULL, class INTEGER NOT NULL, twin INTEGER NOT NULL DEFAULT 0,
    id TEXT NOT NULL, place TEXT NOT NULL, parent TEXT NOT NULL, rank TEXT NOT NULL, updated INTEGER,
    revision TEXT NOT NULL, sameness BLOB NOT NULL, tags TEXT NOT NULL, pinned INTEGER NOT NULL,
    anchored INTEGER NOT NULL, json TEXT NOT NULL);
CREATE INDEX entries_by_file ON entries(file);
CREATE INDEX entries_by_id ON entries(id);
CREATE INDEX entries_by_place ON entries(place);
CREATE INDEX entries_by_parent ON entries(parent, twin, class, rank, revision);
CREATE INDEX entries_by_sameness ON entries(sameness);
CREATE INDEX entries_pinned ON entries(entry) WHERE pinned;
CREATE INDEX entries_anchored ON entries(entry) WHERE anchored;
CREATE INDEX entries_twinned ON entries(entry) WHERE twin;
CREATE TABLE anchors(
    entry INTEGER, ordinal INTEGER, path TEXT NOT NULL, symbol TEXT, PRIMARY KEY (entry, ordinal)) WITHOUT ROWID;
CREATE TABLE passages(
    passage INTEGER PRIMARY KEY AUTOINCREMENT, entry INTEGER NOT NULL, class INTEGER NOT NULL,
    ordinal INTEGER NOT NULL, words INTEGER NOT NULL, embedded INTEGER NOT NULL DEFAULT 0);
CREATE INDEX passages_by_entry ON passages(entry, ordinal);
CREATE INDEX passages_waiting ON passages(ordinal, passage DESC) WHERE NOT embedded;
CREATE TABLE texts(passage INTEGER PRIMARY KEY, heading TEXT NOT NULL, text TEXT NOT NULL, location TEXT);
CREATE TABLE vectors(passage INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE VIRTUAL TABLE words USING fts5(terms, tokenize = ascii);
INSERT INTO words(words, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    UPDATE classes SET passages = passages + 1, words = words + new.words WHERE class = new.class;
END;
CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    UPDATE classes SET passages = passages - 1, words = words - old.words WHERE class = old.class;
END";

/// SQLite reads the bit index past its cache, with a system call for each page.
const PAGE_BYTES: usize = 16 << 10;
/// A query reads some thousand scattered pages, which SQLite's own 2 MB cannot keep for the next.
const CACHE_KIB: i64 = 24 << 10;

pub struct KnowledgeIndex(Database);

impl KnowledgeIndex {
    /// `path` belongs to one embedding identity, whose vectors have `dimensions`.
    pub fn open(path: &Path, dimensions: usize) -> Result<Self> {
        let bits = dimensions.next_multiple_of(8);
        let schema = format!(
            "PRAGMA page_size = {PAGE_BYTES}; {SCHEMA}; CREATE VIRTUAL TABLE bits USING vec0(vector bit[{bits}], class integer)"
        );
        let mut database = Database::open(path, &schema)?;
        // After a failure the database is empty and ready, and only slower without this.
        let _ = database.read(|db| db.pragma_update(None, "cache_size", -CACHE_KIB));
        Ok(Self(database))
    }

    pub fn database(&mut self) -> &mut Database {
        &mut self.0
    }
}

/// Which entries a look-up may return. It applies before any limit does.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    pub sees: &'a (dyn Fn(&Standing) -> bool + Sync),
    /// At or below this place in the tree.
    pub within: Option<&'a RelPath>,
    /// Further places that count as lying within it.
    pub beside: &'a [RelPath],
    /// With every one of these, in any letter case.
    pub tags: &'a [String],
    pub since: Option<Timestamp>,
    /// Last written before this.
    pub until: Option<Timestamp>,
}

impl<'a> Filter<'a> {
    pub fn seen_by(sees: &'a (dyn Fn(&Standing) -> bool + Sync)) -> Self {
        Self { sees, within: None, beside: &[], tags: &[], since: None, until: None }
    }

    /// Whether it asks more of an entry than its class can tell.
    fn is_narrow(&self) -> bool {
        self.within.is_some() || !self.tags.is_empty() || self.since.is_some() || self.until.is_some()
    }

    /// The visible classes that hold anything, and whether that is all of them.
    fn classes(&self, db: &Connection) -> rusqlite::Result<(Vec<i64>, bool)> {
        let mut select = db.prepare_cached("SELECT class, standing FROM classes WHERE passages > 0")?;
        let all: Vec<(i64, Standing)> =
            select.query_map([], |row| Ok((row.get(0)?, json(row, 1)?)))?.collect::<Result<_, _>>()?;
        let seen: Vec<i64> =
            all.iter().filter(|(_, standing)| (self.sees)(standing)).map(|(class, _)| *class).collect();
        let is_all = seen.len() == all.len();
        Ok((seen, is_all))
    }

    /// A condition on `entries`. Users' text enters it only as hex digits.
    fn condition(&self, db: &Connection) -> rusqlite::Result<String> {
        let mut condition = format!("entries.twin = 0 AND entries.class IN ({})", numbers(&self.classes(db)?.0));
        if let Some(place) = self.within {
            let places = serde_json::json!([place].into_iter().chain(self.beside).collect::<Vec<_>>());
            let lies_in = |place: &str| format!("instr(entries.place || '/', {place} || '/') = 1");
            condition += &match self.beside {
                [] => format!(" AND {}", lies_in(&literal(place.as_str()))),
                _ => format!(
                    " AND EXISTS (SELECT 1 FROM json_each({}) WHERE {})",
                    literal(&places.to_string()),
                    lies_in("value")
                ),
            };
        }
        for tag in self.tags {
            condition += &format!(" AND instr(entries.tags, {})", literal(&tag_list(std::slice::from_ref(tag))));
        }
        if let Some(since) = self.since {
            condition += &format!(" AND entries.updated >= {}", since.as_second());
        }
        if let Some(until) = self.until {
            condition += &format!(" AND entries.updated < {}", until.as_second());
        }
        Ok(condition)
    }
}

fn tag_list(tags: &[String]) -> String {
    format!("\n{}\n", tags.join("\n").to_lowercase())
}

fn numbers(values: &[i64]) -> String {
    values.iter().map(i64::to_string).collect::<Vec<_>>().join(", ")
}

fn literal(text: &str) -> String {
    format!("CAST(x'{}' AS TEXT)", text.bytes().map(|byte| format!("{byte:02x}")).collect::<String>())
}

fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|cause| unreadable(column, cause))
}

fn unreadable(column: usize, cause: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(cause))
}
