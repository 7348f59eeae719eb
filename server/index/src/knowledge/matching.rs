//! Finds the passages that match a query, and measures each against counts pooled over all stores.

use std::collections::BTreeSet;

use rusqlite::{Connection, OptionalExtension, Row};
use tacit_model::{Passage, Result};

use super::{Filter, KnowledgeIndex, Stored, lookup, numbers};
use crate::{
    bits::{self, Among},
    rank, vectors,
};

/// Candidates by words, and by the bit index before their true cosine is taken. 200 keeps 98% of the top ten.
const BY_WORDS: usize = 100;
const BY_MEANING: usize = 200;
/// sqlite-vec's own limit.
const MOST_NEIGHBOURS: usize = 4096;
/// Words find candidates, the rarest first, until they have this many passages between them. Commoner ones cost time
/// and find little that the others miss. They still count in scores.
const SCANNED_BESIDE_MEANING: u64 = 2000;
const SCANNED_ALONE: u64 = 20_000;

/// How often a query's words occur.
#[derive(Clone, Debug, Default)]
pub struct WordCounts {
    pub passages: u64,
    pub words: u64,
    /// For each word of the query, how many passages hold it.
    pub holding: Vec<u64>,
}

impl WordCounts {
    pub fn pool(&mut self, other: &Self) {
        self.passages += other.passages;
        self.words += other.words;
        self.holding.resize(other.holding.len(), 0);
        self.holding.iter_mut().zip(&other.holding).for_each(|(sum, count)| *sum += count);
    }
}

#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// Distinct, from the one tokenizer.
    pub words: &'a [String],
    pub vector: Option<&'a [f32]>,
    pub counts: &'a WordCounts,
    /// How many entries the caller wants in the end.
    pub limit: usize,
}

#[derive(Clone, Debug)]
pub struct Match {
    pub passage: i64,
    pub entry: i64,
    pub ordinal: u32,
    pub cosine: Option<f32>,
    pub bm25: f32,
    /// The places in the query of the words that it holds.
    pub held: Vec<usize>,
}

impl KnowledgeIndex {
    pub fn word_counts(&mut self, words: &[String]) -> Result<WordCounts> {
        self.0.read(|db| {
            let sql = "SELECT coalesce(sum(passages), 0), coalesce(sum(words), 0) FROM classes";
            let (passages, total): (i64, i64) = db.prepare_cached(sql)?.query_row([], |row| row.try_into())?;
            // All at once, because the vocabulary compiles a statement each time that it is opened.
            let sql = "SELECT key, doc FROM json_each(?) CROSS JOIN vocabulary ON term = value";
            let mut holding = vec![0; words.len()];
            if passages > 0 {
                let mut select = db.prepare_cached(sql)?;
                for row in select.query_map([serde_json::json!(words).to_string()], |row| row.try_into())? {
                    let (place, count): (u32, u32) = row?;
                    holding[place as usize] = count.into();
                }
            }
            Ok(WordCounts { passages: passages as u64, words: total as u64, holding })
        })
    }

    /// Up to `most` indexed pairs of letters that hold `letter`, the commonest first.
    pub fn pairs_with(&mut self, letter: &str, most: u32) -> Result<Vec<String>> {
        self.0.read(|db| {
            // Every script without spaces comes after U+0E00.
            let sql = "SELECT term FROM vocabulary WHERE term >= char(3584) AND length(term) = 2 AND instr(term, ?)
                       ORDER BY doc DESC, term LIMIT ?";
            db.prepare_cached(sql)?.query_map(rusqlite::params![letter, most], |row| row.get(0))?.collect()
        })
    }

    /// The best passages by words. It needs no vector, so it can run while the query is embedded.
    pub fn by_words(&mut self, filter: Filter<'_>, query: Query<'_>, is_alone: bool) -> Result<Vec<i64>> {
        self.0.read(|db| match Visible::to(db, filter)? {
            Some(visible) => by_words(db, query, visible.among(), is_alone),
            None => Ok(Vec::new()),
        })
    }

    /// What `by_words` gave and the best passages by meaning, each measured both ways.
    pub fn matches(&mut self, filter: Filter<'_>, query: Query<'_>, by_words: &[i64]) -> Result<Vec<Match>> {
        self.0.read(|db| {
            let Some(visible) = Visible::to(db, filter)? else { return Ok(Vec::new()) };
            let mut passages: BTreeSet<i64> = by_words.iter().copied().collect();
            if let Some(vector) = query.vector {
                let count = query.limit.saturating_mul(4).clamp(BY_MEANING, MOST_NEIGHBOURS);
                passages.extend(bits::nearest(db, vector, count, visible.among())?);
            }
            // FTS5's own table of contents answers without starting a full-text cursor. The class is checked again
            // because the index may have changed since `by_words`.
            let mut select = db.prepare_cached(&format!(
                "SELECT entry, ordinal, passages.words, c0, vector FROM passages JOIN words_content ON id = passage
                 LEFT JOIN vectors USING (passage) WHERE passage = ? AND class IN ({})",
                visible.classes
            ))?;
            let measured = |passage| select.query_row([passage], |row| measure(query, passage, row)).optional();
            passages.into_iter().map(measured).filter_map(rusqlite::Result::transpose).collect()
        })
    }

    /// The entry and passage of a match, unless it is withheld or has just changed.
    pub fn matched(&mut self, found: &Match) -> Result<Option<(Stored, Passage)>> {
        self.0.read(|db| {
            let sql =
                format!("{} WHERE entry = (SELECT entry FROM passages WHERE passage = ?) AND NOT twin", lookup::STORED);
            let stored = db.prepare_cached(&sql)?.query_row([found.passage], lookup::stored).optional()?;
            let mut select = db.prepare_cached("SELECT text, location FROM texts WHERE passage = ?")?;
            let passage =
                select.query_row([found.passage], |row| Ok(Passage { text: row.get(0)?, location: row.get(1)? }));
            Ok(stored.zip(passage.optional()?))
        })
    }
}

/// The passages that a filter leaves, as SQL.
struct Visible {
    classes: String,
    is_every_class: bool,
    /// Where classes do not tell.
    rows: Option<String>,
}

impl Visible {
    fn to(db: &Connection, filter: Filter<'_>) -> rusqlite::Result<Option<Self>> {
        let (classes, is_every_class) = filter.classes(db)?;
        if classes.is_empty() {
            return Ok(None);
        }
        let rows = filter.is_narrow().then(|| filter.condition(db)).transpose()?;
        let rows = rows.map(|rows| format!("SELECT passage FROM entries JOIN passages USING (entry) WHERE {rows}"));
        Ok(Some(Self { classes: numbers(&classes), is_every_class, rows }))
    }

    fn among(&self) -> Among<'_> {
        match &self.rows {
            Some(rows) => Among::Rows(rows),
            None if self.is_every_class => Among::All,
            None => Among::Classes(&self.classes),
        }
    }
}

fn by_words(db: &Connection, query: Query<'_>, among: Among<'_>, is_alone: bool) -> rusqlite::Result<Vec<i64>> {
    let mut present: Vec<(&String, u64)> =
        query.words.iter().zip(query.counts.holding.iter().copied()).filter(|(_, holding)| *holding > 0).collect();
    if present.is_empty() {
        return Ok(Vec::new());
    }
    present.sort_by_key(|(_, holding)| *holding);
    // What a filter leaves may hold none of the rare words.
    let is_lean = !is_alone && !matches!(among, Among::Rows(_));
    let (most, mut scanned) = (if is_lean { SCANNED_BESIDE_MEANING } else { SCANNED_ALONE }, 0);
    let telling = present.iter().take_while(|(_, holding)| {
        scanned += holding;
        scanned == *holding || scanned <= most
    });
    let expression = telling.map(|(word, _)| format!("\"{}\"", word.replace('"', ""))).collect::<Vec<_>>().join(" OR ");
    let condition = match among {
        // The plus keeps SQLite from running the whole match once for each row of the list.
        Among::Rows(rows) => format!("AND +words.rowid IN ({rows})"),
        Among::Classes(classes) => {
            format!("AND (SELECT class FROM passages WHERE passage = words.rowid) IN ({classes})")
        }
        Among::All => String::new(),
    };
    // SQLite compiles a statement again whenever a limit is bound to it.
    let limit = BY_WORDS.max(query.limit.saturating_mul(4)).min(i32::MAX as usize);
    let sql = format!("SELECT rowid FROM words WHERE words MATCH ? {condition} ORDER BY bm25(words) LIMIT {limit}");
    db.prepare_cached(&sql)?.query_map([expression], |row| row.get(0))?.collect()
}

fn measure(query: Query<'_>, passage: i64, row: &Row<'_>) -> rusqlite::Result<Match> {
    let mut times = vec![0; query.words.len()];
    for term in row.get_ref(3)?.as_str()?.split(' ') {
        if let Some(place) = query.words.iter().position(|word| word == term) {
            times[place] += 1;
        }
    }
    let counts = query.counts;
    let relative_length = row.get::<_, i64>(2)? as f32 * counts.passages as f32 / counts.words.max(1) as f32;
    let held: Vec<usize> = (0..times.len()).filter(|place| times[*place] > 0).collect();
    let share =
        |&place: &usize| rank::bm25(rank::idf(counts.holding[place], counts.passages), times[place], relative_length);
    let cosine =
        query.vector.zip(row.get_ref(4)?.as_blob_or_null()?).map(|(query, stored)| vectors::cosine(query, stored));
    Ok(Match { passage, entry: row.get(0)?, ordinal: row.get(1)?, cosine, bm25: held.iter().map(share).sum(), held })
}
