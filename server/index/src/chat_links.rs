//! What ties saved chats to code: digests of the lines that each turn wrote and of the names that it used.

use std::{collections::HashMap, path::Path};

use rusqlite::params;
use tacit_disk::Stamp;
use tacit_model::Result;

use crate::database::Database;

/// Raise its number when the schema or any digest changes.
const FILE: &str = "chat-links-1.sqlite";

/// A row has many digests and is scanned: a million are read in milliseconds, where an index would take seconds to fill.
const SCHEMA: &str = "
CREATE TABLE chats(chat TEXT PRIMARY KEY, stamp INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE traces(chat TEXT NOT NULL, turn INTEGER NOT NULL, at INTEGER, path TEXT, digests BLOB NOT NULL);
CREATE INDEX traces_by_chat ON traces(chat)";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    pub chat: String,
    /// From 1.
    pub turn: u32,
    /// In seconds.
    pub at: Option<i64>,
    /// The file that an edit was made in. None for names.
    pub path: Option<String>,
    pub digests: Vec<u64>,
}

/// One chat as it is now. `Stamp::MISSING` takes it out.
pub struct ChatTraces {
    pub chat: String,
    pub stamp: Stamp,
    pub traces: Vec<Trace>,
}

pub struct ChatLinkIndex(Database);

impl ChatLinkIndex {
    /// In a store's folder of the cache.
    pub fn open(folder: &Path) -> Result<Self> {
        Database::open(&folder.join(FILE), SCHEMA).map(Self)
    }

    pub fn exists(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    pub fn stamps(&mut self) -> Result<HashMap<String, Stamp>> {
        self.0.read(|db| {
            let mut select = db.prepare("SELECT chat, stamp FROM chats")?;
            select.query_map([], |row| Ok((row.get(0)?, Stamp(row.get(1)?))))?.collect()
        })
    }

    pub fn replace(&mut self, chats: &[ChatTraces]) -> Result<()> {
        self.0.write(|db| {
            let mut insert = db.prepare_cached("INSERT INTO traces VALUES (?, ?, ?, ?, ?)")?;
            for ChatTraces { chat, stamp, traces } in chats {
                db.execute("DELETE FROM traces WHERE chat = ?", [chat])?;
                match *stamp {
                    Stamp::MISSING => db.execute("DELETE FROM chats WHERE chat = ?", [chat])?,
                    stamp => db.execute("INSERT OR REPLACE INTO chats VALUES (?, ?)", params![chat, stamp.0])?,
                };
                for trace in traces {
                    let digests: Vec<u8> = trace.digests.iter().flat_map(|digest| digest.to_le_bytes()).collect();
                    insert.execute(params![chat, trace.turn, trace.at, trace.path, digests])?;
                }
            }
            Ok(())
        })
    }

    /// Those with any of `wanted`, which is sorted.
    pub fn holding(&mut self, wanted: &[u64]) -> Result<Vec<Trace>> {
        self.0.read(|db| {
            let (mut select, mut found) = (db.prepare("SELECT chat, turn, at, path, digests FROM traces")?, Vec::new());
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let digests = row.get_ref(4)?.as_blob()?.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes));
                if digests.clone().any(|digest| wanted.binary_search(&digest).is_ok()) {
                    let (chat, turn, at, path) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
                    found.push(Trace { chat, turn, at, path, digests: digests.collect() });
                }
            }
            Ok(found)
        })
    }

    /// False if what was removed may still be in the file.
    pub fn scrub(&mut self) -> bool {
        self.0.scrub()
    }
}
