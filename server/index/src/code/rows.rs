//! The SQLite side of an update: a file's rows, and taking them out.

use rusqlite::{Connection, params};

use super::{CodeFile, CodeSymbol, FileId};

pub(super) struct Staged {
    /// Its id is given when it is written.
    pub file: CodeFile,
    /// Each with the ordinal of the chunk that holds its name.
    pub symbols: Vec<(CodeSymbol, usize)>,
    pub chunks: Vec<StagedChunk>,
    pub references: String,
}

pub(super) struct StagedChunk {
    pub text: String,
    pub line: u32,
    pub symbol: Option<String>,
    pub words: String,
    pub names: String,
}

/// Deletes the files that `select` gives for generation `number`, and says how many.
pub(super) fn delete(db: &Connection, select: &str, number: i64) -> rusqlite::Result<usize> {
    let files: Vec<FileId> =
        db.prepare_cached(select)?.query_map([number], |row| row.get(0).map(FileId))?.collect::<Result<_, _>>()?;
    for file in &files {
        db.prepare_cached("DELETE FROM symbols WHERE key BETWEEN ? AND ?")?.execute(file.keys())?;
        db.prepare_cached("DELETE FROM chunks WHERE key BETWEEN ? AND ?")?.execute(file.keys())?;
        db.prepare_cached("DELETE FROM files WHERE file = ?")?.execute([file.0])?;
    }
    Ok(files.len())
}

/// Undoes what a killed update wrote after generation `number`, and gives the epoch.
pub(super) fn roll_back(db: &Connection, number: i64) -> rusqlite::Result<String> {
    delete(db, "SELECT file FROM files WHERE born > ?", number)?;
    db.execute("UPDATE files SET died = NULL WHERE died > ?", [number])?;
    db.execute("UPDATE state SET staged = ?1, epoch = iif(?1 = 0, hex(randomblob(8)), epoch)", [number])?;
    db.query_row("SELECT epoch FROM state", [], |row| row.get(0))
}

pub(super) fn insert(db: &Connection, born: i64, file: &CodeFile) -> rusqlite::Result<FileId> {
    let mut insert = db.prepare_cached("INSERT INTO files VALUES (NULL, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    Ok(FileId(insert.insert(params![
        born,
        file.path.as_str(),
        file.stamp.0,
        file.skipped,
        file.digest.map(|digest| digest.0),
        file.language,
        file.summary,
        file.generated,
        file.lines,
        file.words,
        file.symbols,
        file.chunks,
    ])?))
}

pub(super) fn insert_contents(
    db: &Connection,
    id: FileId,
    Staged { symbols, chunks, .. }: &Staged,
) -> rusqlite::Result<()> {
    let mut insert = db.prepare_cached("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for (ordinal, (symbol, chunk)) in symbols.iter().enumerate() {
        let CodeSymbol { name, kind, lines, line, signature, local, data, offsets } = symbol;
        let offsets = offsets.map(|offsets| offsets.map(u32::to_le_bytes).concat());
        let (key, short, chunk) = (id.key(ordinal).0, symbol.short_name(), id.key(*chunk).0);
        insert.execute((
            key,
            short,
            name,
            kind,
            lines.first,
            lines.last,
            line,
            signature,
            local,
            data,
            offsets,
            chunk,
        ))?;
    }
    let mut insert = db.prepare_cached("INSERT INTO chunks VALUES (?, ?, ?, ?)")?;
    for (chunk, ordinal) in chunks.iter().zip(1..) {
        insert.execute((id.key(ordinal).0, chunk.line, &chunk.symbol, &chunk.text))?;
    }
    Ok(())
}
