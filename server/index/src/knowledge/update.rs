//! Brings the index in line with files that changed, and adds vectors.

use std::{
    collections::HashMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use rusqlite::{Connection, OptionalExtension, params};
use tacit_disk::Stamp;
use tacit_model::{Entry, Problem, RelPath, Result};

use super::{
    Filter, KnowledgeIndex, numbers,
    passages::{Prepared, embedded_text, prepare, sameness},
    tag_list, unreadable,
};
use crate::vectors::{to_bits, to_bytes};

/// What one reader now makes of one file.
#[derive(Clone, Debug)]
pub struct FileChange {
    pub reader: &'static str,
    pub path: RelPath,
    /// `Stamp::MISSING` takes the file out.
    pub stamp: Stamp,
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
}

/// A passage that waits for its vector.
#[derive(Clone, Debug)]
pub struct Unembedded {
    pub passage: i64,
    pub text: String,
}

/// A digest of some files with their stamps, in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sum(u64);

impl Sum {
    pub fn with(self, path: &str, stamp: Stamp) -> Self {
        Self(self.0.wrapping_add(BuildHasherDefault::<DefaultHasher>::new().hash_one((path, stamp))))
    }
}

struct Row<'a> {
    entry: &'a Entry,
    json: String,
    passages: Vec<Prepared>,
}

/// What a transaction leaves for the word index.
#[derive(Default)]
struct Words<'a> {
    added: Vec<(i64, &'a str)>,
    removed: Vec<i64>,
}

/// Wiping one passage's words where they lie takes about as long as writing this many passages' anew.
const WIPING_COST: i64 = 100;

/// Fewer than these are wiped in no time.
const MANY_PASSAGES: usize = 64;

impl KnowledgeIndex {
    /// The files that a reader gave, as they were then.
    pub fn stamps(&mut self, reader: &str) -> Result<HashMap<RelPath, Stamp>> {
        self.0.read(|db| {
            let mut select = db.prepare_cached("SELECT path, stamp FROM files WHERE reader = ?")?;
            let path = |text: &str| text.parse().map_err(|cause| unreadable(0, cause));
            select.query_map([reader], |row| Ok((path(row.get_ref(0)?.as_str()?)?, Stamp(row.get(1)?))))?.collect()
        })
    }

    /// For each reader that gave any, what `stamps` would add up to. It is far quicker than reading them.
    pub fn sums(&mut self) -> Result<HashMap<String, Sum>> {
        self.0.read(|db| {
            let (mut select, mut sums) = (db.prepare_cached("SELECT reader, path, stamp FROM files")?, Vec::new());
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let reader = row.get_ref(0)?.as_str()?;
                let place = sums.iter().position(|(known, _)| known == reader).unwrap_or_else(|| {
                    sums.push((reader.to_owned(), Sum::default()));
                    sums.len() - 1
                });
                sums[place].1 = sums[place].1.with(row.get_ref(1)?.as_str()?, Stamp(row.get(2)?));
            }
            Ok(sums.into_iter().collect())
        })
    }

    /// As `stamps`, for the first few whose paths sort after `after`, in that order.
    pub fn stamps_after(&mut self, reader: &str, after: &str, most: u32) -> Result<Vec<(RelPath, Stamp)>> {
        self.0.read(|db| {
            let sql = "SELECT path, stamp FROM files WHERE reader = ? AND path > ? ORDER BY path LIMIT ?";
            let path = |text: &str| text.parse().map_err(|cause| unreadable(0, cause));
            db.prepare_cached(sql)?
                .query_map(params![reader, after, most], |row| {
                    Ok((path(row.get_ref(0)?.as_str()?)?, Stamp(row.get(1)?)))
                })?
                .collect()
        })
    }

    /// All of the changes, or none. Each is of another file.
    pub fn apply(&mut self, changes: &[FileChange]) -> Result<()> {
        // Tokenized before the transaction, so that other processes do not wait for it.
        let row = |entry| Row { entry, json: to_json(entry), passages: prepare(entry) };
        let rows: Vec<Vec<Row<'_>>> = changes.iter().map(|change| change.entries.iter().map(row).collect()).collect();
        self.0.write(|db| {
            let mut words = Words::default();
            changes.iter().zip(&rows).try_for_each(|(change, rows)| replace_file(db, change, rows, &mut words))?;
            // Last and together: FTS5 writes out what it holds whenever a statement with a trigger starts.
            words.removed.sort_unstable();
            remove_words(db, &words.removed)?;
            words.added.iter().try_for_each(|row| run(db, "INSERT INTO words(rowid, terms) VALUES (?, ?)", *row))
        })
    }

    /// A small value kept with the index, such as when it was last checked against its files.
    pub fn mark(&mut self, name: &str) -> Result<Option<String>> {
        self.0.read(|db| db.query_row("SELECT value FROM marks WHERE name = ?", [name], |row| row.get(0)).optional())
    }

    pub fn set_marks(&mut self, marks: &[(&str, String)]) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO marks VALUES (?, ?)";
        self.0.write(|db| marks.iter().try_for_each(|(name, value)| run(db, sql, (name, value))))
    }

    /// Every entry's first passage comes before any second one, and new entries before old.
    pub fn unembedded(&mut self, limit: usize, but_reader: Option<&str>) -> Result<Vec<Unembedded>> {
        self.0.read(|db| {
            let mut select = db.prepare_cached(
                "SELECT passage, heading, text FROM passages JOIN texts USING (passage)
                 JOIN entries USING (entry) JOIN files USING (file)
                 WHERE NOT embedded AND reader IS NOT ? ORDER BY ordinal, passage DESC LIMIT ?",
            )?;
            select.query_map((but_reader, limit as i64), unembedded)?.collect()
        })
    }

    /// The passages that wait among the newest entries that recall may offer, the newest first. With `most`, only the
    /// first passage of so many entries.
    pub fn waiting_among_newest(&mut self, most: Option<u32>) -> Result<Vec<i64>> {
        self.0.read(|db| {
            let classes = numbers(&Filter::seen_by(&|standing| standing.recallable).classes(db)?.0);
            // That index has every column asked for, so the entries themselves are not read.
            let sql = format!(
                "SELECT passage FROM (SELECT entry, rank FROM entries INDEXED BY entries_by_parent
                 WHERE class IN ({classes}) ORDER BY rank LIMIT ?1) JOIN passages USING (entry)
                 WHERE NOT embedded AND (?1 < 0 OR ordinal = 0) ORDER BY rank, ordinal"
            );
            db.prepare_cached(&sql)?.query_map([most.map_or(-1, i64::from)], |row| row.get(0))?.collect()
        })
    }

    /// Those of these passages that still wait.
    pub fn unembedded_of(&mut self, passages: &[i64]) -> Result<Vec<Unembedded>> {
        let sql = format!(
            "SELECT passage, heading, text FROM passages JOIN texts USING (passage) WHERE passage IN ({}) AND NOT embedded",
            numbers(passages)
        );
        self.0.read(|db| db.prepare(&sql)?.query_map([], unembedded)?.collect())
    }

    /// Skips a passage that changed or got its vector in the meantime.
    /// A passage that the model cannot read gets none, and waits no longer.
    pub fn put_vectors(&mut self, vectors: &[(Unembedded, Option<Vec<f32>>)]) -> Result<()> {
        self.0.write(|db| {
            let mut select = db.prepare_cached(
                "SELECT class, heading, text FROM passages JOIN texts USING (passage) WHERE passage = ? AND NOT embedded",
            )?;
            for (waiting, vector) in vectors {
                let current = select.query_row([waiting.passage], |row| {
                    Ok((row.get(0)?, embedded_text(row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str()?)))
                });
                if let Some((class, _)) = current.optional()?.filter(|(_, text)| *text == waiting.text) {
                    match vector {
                        Some(vector) => insert_vector(db, waiting.passage, class, vector)?,
                        None => run(db, "UPDATE passages SET embedded = 1 WHERE passage = ?", [waiting.passage])?,
                    }
                }
            }
            Ok(())
        })
    }
}

fn unembedded(row: &rusqlite::Row<'_>) -> rusqlite::Result<Unembedded> {
    Ok(Unembedded { passage: row.get(0)?, text: embedded_text(row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str()?) })
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("plain data with text keys")
}

fn run(db: &Connection, sql: &str, values: impl rusqlite::Params) -> rusqlite::Result<()> {
    db.prepare_cached(sql)?.execute(values).map(drop)
}

/// Either way no word of them stays in the file.
fn remove_words(db: &Connection, passages: &[i64]) -> rusqlite::Result<()> {
    let remove = || passages.iter().try_for_each(|passage| run(db, "DELETE FROM words WHERE rowid = ?", [passage]));
    let left = || db.query_row("SELECT coalesce(sum(passages), 0) FROM classes", [], |row| row.get::<_, i64>(0));
    if passages.len() < MANY_PASSAGES || passages.len() as i64 * WIPING_COST < left()? {
        return remove();
    }
    db.execute_batch("INSERT INTO words(words, rank) VALUES ('secure-delete', 0)")?;
    remove()?;
    db.execute_batch(
        "INSERT INTO words(words) VALUES ('optimize'); INSERT INTO words(words, rank) VALUES ('secure-delete', 1)",
    )
}

fn replace_file<'a>(
    db: &Connection,
    change: &FileChange,
    rows: &'a [Row<'_>],
    words: &mut Words<'a>,
) -> rusqlite::Result<()> {
    let problems = (!change.problems.is_empty()).then(|| to_json(&change.problems));
    let mut upsert = db.prepare_cached(
        "INSERT INTO files(reader, path, stamp, problems) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT DO UPDATE SET stamp = ?3, problems = ?4 RETURNING file",
    )?;
    let file: i64 =
        upsert.query_row(params![change.reader, change.path.as_str(), change.stamp.0, problems], |row| row.get(0))?;
    let mut select = db.prepare_cached("SELECT entry, id, json FROM entries WHERE file = ? ORDER BY entry")?;
    let old: Vec<(i64, String, String)> =
        select.query_map([file], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?.collect::<Result<_, _>>()?;
    if change.stamp == Stamp::MISSING {
        run(db, "DELETE FROM files WHERE file = ?", [file])?;
    }
    // An entry's JSON holds its revision, so a file that was only touched costs nothing more.
    if old.iter().map(|(_, _, json)| json).eq(rows.iter().map(|row| &row.json)) {
        return Ok(());
    }
    let mut vectors = HashMap::new();
    for (entry, _, _) in &old {
        remove_entry(db, *entry, &mut vectors, &mut words.removed)?;
    }
    for row in rows {
        insert_entry(db, file, row, &vectors, &mut words.added)?;
    }
    for id in old.iter().map(|(_, id, _)| id.as_str()).chain(rows.iter().map(|row| row.entry.id.as_str())) {
        let sql = "UPDATE entries SET twin = NOT twin WHERE id = ?1 AND twin != (SELECT count(*) > 1 FROM entries WHERE id = ?1)";
        run(db, sql, [id])?;
    }
    Ok(())
}

/// Leaves its vectors in `vectors` by their text, so that a review or a new tag does not lose them.
fn remove_entry(
    db: &Connection,
    entry: i64,
    vectors: &mut HashMap<String, Vec<f32>>,
    words: &mut Vec<i64>,
) -> rusqlite::Result<()> {
    let mut select = db.prepare_cached(
        "SELECT passage, heading, text, vector FROM passages JOIN texts USING (passage)
         LEFT JOIN vectors USING (passage) WHERE entry = ?",
    )?;
    let passages: Vec<(i64, String, String, Option<Vec<u8>>)> =
        select.query_map([entry], |row| row.try_into())?.collect::<Result<_, _>>()?;
    for (passage, heading, text, vector) in passages {
        if let Some(vector) = vector {
            vectors.insert(embedded_text(&heading, &text), crate::vectors::from_bytes(&vector));
            run(db, "DELETE FROM vectors WHERE passage = ?", [passage])?;
            run(db, "DELETE FROM bits WHERE rowid = ?", [passage])?;
        }
        words.push(passage);
        run(db, "DELETE FROM texts WHERE passage = ?", [passage])?;
    }
    run(db, "DELETE FROM passages WHERE entry = ?", [entry])?;
    run(db, "DELETE FROM anchors WHERE entry = ?", [entry])?;
    run(db, "DELETE FROM entries WHERE entry = ?", [entry])
}

fn insert_entry<'a>(
    db: &Connection,
    file: i64,
    row: &'a Row<'_>,
    vectors: &HashMap<String, Vec<f32>>,
    words: &mut Vec<(i64, &'a str)>,
) -> rusqlite::Result<()> {
    let entry = row.entry;
    let standing = to_json(&entry.standing);
    run(db, "INSERT OR IGNORE INTO classes(standing) VALUES (?)", [&standing])?;
    let class: i64 =
        db.prepare_cached("SELECT class FROM classes WHERE standing = ?")?.query_row([&standing], |row| row.get(0))?;
    let updated = entry.generated.at.map(|at| at.as_second());
    // Sorts pinned entries first, then the newest, then by title. Commits of one second tie, and keep git's order.
    let age = i64::from(u32::MAX) * 1000 - updated.unwrap_or(0);
    let name = entry.details.commit().is_none().then(|| format!("{}\n{}", entry.title.to_lowercase(), entry.id));
    let rank = format!("{}{age:014}{}", u8::from(!entry.pinned), name.unwrap_or_default());
    run(
        db,
        "INSERT INTO entries(file, class, id, place, parent, rank, updated, revision, sameness, tags, pinned, anchored, json)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            file,
            class,
            entry.id.as_str(),
            entry.place.as_str(),
            entry.place.parent().as_str(),
            rank,
            updated,
            entry.revision.as_str(),
            sameness(&entry.text).0,
            tag_list(&entry.tags),
            entry.pinned,
            !entry.anchors.is_empty(),
            row.json,
        ],
    )?;
    let key = db.last_insert_rowid();
    for (anchor, ordinal) in entry.anchors.iter().zip(0..) {
        run(db, "INSERT INTO anchors VALUES (?, ?, ?, ?)", params![key, ordinal, anchor.path.as_str(), anchor.symbol])?;
    }
    for (ordinal, prepared) in row.passages.iter().enumerate() {
        let Prepared { heading, passage, terms, word_count } = prepared;
        run(
            db,
            "INSERT INTO passages(entry, class, ordinal, words) VALUES (?, ?, ?, ?)",
            [key, class, ordinal as i64, *word_count],
        )?;
        let number = db.last_insert_rowid();
        run(db, "INSERT INTO texts VALUES (?, ?, ?, ?)", params![number, heading, passage.text, passage.location])?;
        words.push((number, terms));
        if let Some(vector) = vectors.get(&embedded_text(heading, &passage.text)) {
            insert_vector(db, number, class, vector)?;
        }
    }
    Ok(())
}

fn insert_vector(db: &Connection, passage: i64, class: i64, vector: &[f32]) -> rusqlite::Result<()> {
    run(db, "INSERT INTO vectors VALUES (?, ?)", params![passage, to_bytes(vector)])?;
    run(
        db,
        "INSERT INTO bits(rowid, vector, class) VALUES (?, vec_bit(?), ?)",
        params![passage, to_bits(vector), class],
    )?;
    run(db, "UPDATE passages SET embedded = 1 WHERE passage = ?", [passage])
}
