//! Finds entries by id, place and property.

use std::{cmp::Reverse, collections::BTreeMap};

use rusqlite::{Connection, Params, Row};
use tacit_model::{Digest, Entry, Id, Problem, RelPath, Result};

use super::{Filter, KnowledgeIndex, json, unreadable};

/// An entry, without its text, and the file that it came from.
#[derive(Clone, Debug)]
pub struct Stored {
    pub entry: Entry,
    pub reader: String,
    pub file: RelPath,
}

/// Enough of an entry to order a folder and to notice that it changed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listing {
    pub rank: String,
    /// Among equal ranks, the last indexed comes first.
    pub key: Reverse<i64>,
    pub revision: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub passages: usize,
    pub unembedded: usize,
}

pub(super) const STORED: &str = "SELECT json, reader, path FROM entries JOIN files USING (file)";

pub(super) fn stored(row: &Row<'_>) -> rusqlite::Result<Stored> {
    let file = row.get_ref(2)?.as_str()?.parse().map_err(|cause| unreadable(2, cause))?;
    Ok(Stored { entry: json(row, 0)?, reader: row.get(1)?, file })
}

fn select(db: &Connection, filter: Filter<'_>, rest: &str, values: impl Params) -> rusqlite::Result<Vec<Stored>> {
    db.prepare_cached(&format!("{STORED} WHERE {} {rest}", filter.condition(db)?))?.query_map(values, stored)?.collect()
}

impl KnowledgeIndex {
    pub fn by_id(&mut self, filter: Filter<'_>, id: &Id) -> Result<Option<Stored>> {
        self.0.read(|db| Ok(select(db, filter, "AND id = ?", [id.as_str()])?.pop()))
    }

    pub fn by_place(&mut self, filter: Filter<'_>, place: &RelPath) -> Result<Option<Stored>> {
        self.0.read(|db| Ok(select(db, filter, "AND place = ?", [place.as_str()])?.pop()))
    }

    /// None unless exactly one place starts so.
    pub fn by_start_of_place(&mut self, filter: Filter<'_>, start: &str) -> Result<Option<Stored>> {
        let past = format!("{start}{}", char::MAX);
        let mut found = self.0.read(|db| select(db, filter, "AND place >= ? AND place < ? LIMIT 2", [start, &past]))?;
        Ok(found.pop().filter(|_| found.is_empty()))
    }

    /// Entries whose text has this `sameness`.
    pub fn by_sameness(&mut self, filter: Filter<'_>, sameness: Digest) -> Result<Vec<Stored>> {
        self.0.read(|db| select(db, filter, "AND sameness = ?", [sameness.0]))
    }

    /// An entry of a `listing`, if it is still there.
    pub fn by_key(&mut self, filter: Filter<'_>, Reverse(key): Reverse<i64>) -> Result<Option<Stored>> {
        self.0.read(|db| Ok(select(db, filter, "AND entry = ?", [key])?.pop()))
    }

    pub fn anchored(&mut self, filter: Filter<'_>) -> Result<Vec<Stored>> {
        self.0.read(|db| select(db, filter, "AND anchored", []))
    }

    /// As `anchored`, for the entries with an anchor whose path and symbol are `wanted`. It reads no other entry.
    pub fn anchored_where(
        &mut self,
        filter: Filter<'_>,
        wanted: impl Fn(&RelPath, Option<&str>) -> bool,
    ) -> Result<Vec<Stored>> {
        self.0.read(|db| {
            let (mut all, mut entries) = (db.prepare_cached("SELECT entry, path, symbol FROM anchors")?, Vec::new());
            let mut rows = all.query([])?;
            while let Some(row) = rows.next()? {
                let path = row.get_ref(1)?.as_str()?.parse().map_err(|cause| unreadable(1, cause))?;
                if wanted(&path, row.get_ref(2)?.as_str_or_null()?) {
                    entries.push(row.get::<_, i64>(0)?);
                }
            }
            match entries.is_empty() {
                true => Ok(Vec::new()),
                false => select(
                    db,
                    filter,
                    "AND entry IN (SELECT value FROM json_each(?))",
                    [serde_json::json!(entries).to_string()],
                ),
            }
        })
    }

    /// Those of one reader, the last written first.
    pub fn unanchored(&mut self, filter: Filter<'_>, reader: &str, limit: usize) -> Result<Vec<Stored>> {
        let rest = format!("AND NOT anchored AND reader = ? ORDER BY updated DESC, entry DESC LIMIT {limit}");
        self.0.read(|db| select(db, filter, &rest, [reader]))
    }

    pub fn pinned(&mut self, filter: Filter<'_>) -> Result<Vec<Stored>> {
        self.0.read(|db| select(db, filter, "AND pinned", []))
    }

    /// The last written first.
    pub fn newest(&mut self, filter: Filter<'_>, limit: usize) -> Result<Vec<Stored>> {
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        self.0.read(|db| select(db, filter, "ORDER BY updated DESC, entry DESC LIMIT ?", [limit]))
    }

    /// The entries directly in a folder, in no order.
    pub fn listing(&mut self, filter: Filter<'_>, parent: &RelPath) -> Result<Vec<Listing>> {
        self.0.read(|db| {
            let sql =
                format!("SELECT rank, revision, entry FROM entries WHERE parent = ? AND {}", filter.condition(db)?);
            let listing =
                |row: &Row<'_>| Ok(Listing { rank: row.get(0)?, revision: row.get(1)?, key: Reverse(row.get(2)?) });
            db.prepare_cached(&sql)?.query_map([parent.as_str()], listing)?.collect()
        })
    }

    /// How many entries lie directly in each folder that has any.
    pub fn counts(&mut self, filter: Filter<'_>) -> Result<BTreeMap<String, usize>> {
        self.0.read(|db| {
            let sql = format!("SELECT parent, count(*) FROM entries WHERE {} GROUP BY parent", filter.condition(db)?);
            db.prepare_cached(&sql)?.query_map([], |row| Ok((row.get(0)?, row.get::<_, i64>(1)? as usize)))?.collect()
        })
    }

    /// How many passages the standings that `filter` sees hold.
    pub fn passages(&mut self, filter: Filter<'_>) -> Result<u64> {
        self.0.read(|db| {
            let classes = super::numbers(&filter.classes(db)?.0);
            let sql = format!("SELECT coalesce(sum(passages), 0) FROM classes WHERE class IN ({classes})");
            db.prepare_cached(&sql)?.query_row([], |row| row.get::<_, i64>(0)).map(|count| count as u64)
        })
    }

    pub fn totals(&mut self) -> Result<Totals> {
        let sql = "SELECT (SELECT coalesce(sum(passages), 0) FROM classes), (SELECT count(*) FROM passages WHERE NOT embedded)";
        let count = |row: &Row<'_>, column| row.get::<_, i64>(column).map(|count| count as usize);
        self.0.read(|db| {
            db.prepare_cached(sql)?
                .query_row([], |row| Ok(Totals { passages: count(row, 0)?, unembedded: count(row, 1)? }))
        })
    }

    /// What readers found wrong with their files.
    pub fn problems(&mut self) -> Result<Vec<Problem>> {
        self.0.read(|db| {
            let mut select = db.prepare_cached("SELECT problems FROM files WHERE problems IS NOT NULL")?;
            let lists: Vec<Vec<Problem>> = select.query_map([], |row| json(row, 0))?.collect::<Result<_, _>>()?;
            Ok(lists.concat())
        })
    }

    /// The entries that are withheld because they share an id.
    pub fn twins(&mut self) -> Result<Vec<Stored>> {
        self.0.read(|db| db.prepare_cached(&format!("{STORED} WHERE twin"))?.query_map([], stored)?.collect())
    }
}
