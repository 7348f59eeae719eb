//! What a hook asks of the index. It needs no snapshot, which lists every file.

use std::collections::HashSet;

use rusqlite::{Connection, OptionalExtension};
use tacit_model::{Digest, RelPath, Result};

use super::{
    CodeIndex, CodeSymbol, FileId, held,
    snapshot::symbols_of,
    words::{Field, Segments},
};

/// The words of the last finished generation.
pub struct Vocabulary {
    segments: Segments,
    /// How many are indexed.
    pub files: usize,
}

impl Vocabulary {
    /// How many files have a word, given as the tokenizer gives it.
    pub fn files_holding(&self, word: &str) -> Result<usize> {
        Ok(HashSet::<FileId>::from_iter(self.segments.postings(Field::Text, word)?.iter().map(|it| it.key.file()))
            .len())
    }
}

impl CodeIndex {
    pub fn vocabulary(&self) -> Option<Vocabulary> {
        let mut stores = held(&self.stores);
        let commit = stores.words.last_commit().filter(|commit| stores.holds(&commit.generation))?;
        let sql = "SELECT count(*) FROM files WHERE +born <= ?1 AND (died IS NULL OR died > ?1) AND skipped IS NULL";
        let count = |db: &Connection| db.query_row(sql, [commit.generation.number], |row| row.get::<_, u32>(0));
        Some(Vocabulary { segments: commit.open().ok()?, files: stores.database.read(count).ok()? as usize })
    }

    /// The symbols of one text of a file, if any generation has read it.
    pub fn symbols_in(&self, path: &RelPath, text: Digest) -> Option<Vec<CodeSymbol>> {
        let select = |db: &Connection| {
            let sql = "SELECT file, symbols FROM files WHERE path = ? AND digest = ?";
            let found = db.query_row(sql, (path.as_str(), text.0), |row| <(i64, u32)>::try_from(row)).optional()?;
            let Some((file, count)) = found else { return Ok(None) };
            // An update that is under way may have written only the file's own row.
            Ok(Some(symbols_of(db, FileId(file))?).filter(|symbols| symbols.len() == count as usize))
        };
        held(&self.stores).database.read(select).ok()?
    }
}
