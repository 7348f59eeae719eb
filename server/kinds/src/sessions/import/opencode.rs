//! Reads chats from OpenCode's database, of version 1 or 2, and leaves it as it is.

use std::path::Path;

use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde_json::Value;
use tacit_disk::Stamp;
use tacit_extract::transcript::{Format, OpenCodeMessage, Transcript};
use tacit_model::{Code, Error, Result};

use super::find::Found;

/// The tables of one version.
struct Tables {
    chats: &'static str,
    messages: &'static str,
    /// Gives a chat's messages in order: the id, the role if it is apart, and the JSON.
    select: &'static str,
    parts: (&'static str, &'static str),
}

/// The newer first: it takes over the chats of the older, whose tables stay.
const VERSIONS: [Tables; 2] = [
    Tables {
        chats: "session_v2",
        messages: "session_message",
        select: "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq",
        parts: ("session_part", "ordinal"),
    },
    Tables {
        chats: "session",
        messages: "message",
        select: "SELECT id, NULL, data FROM message WHERE session_id = ? ORDER BY time_created, id",
        parts: ("part", "id"),
    },
];

/// It has this title until a model has given it one.
const UNTITLED: &str = "New session - ";

pub(super) fn is_database(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "db") && path.is_file()
}

fn with_database<T>(file: &Path, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
    let file = tacit_disk::canonical(file)?;
    let mut url = url::Url::from_file_path(&file).map_err(|()| Error::internal("a path without a root"))?;
    // With no log there, nothing is writing, and SQLite would make one even to read.
    url.set_query((!file.with_extension("db-wal").exists()).then_some("immutable=1"));
    tacit_index::database::set_up_sqlite();
    let opened =
        Connection::open_with_flags(url.as_str(), OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI);
    opened.and_then(|db| work(&db)).map_err(|cause| {
        Error::new(Code::Malformed, format!("cannot be read as OpenCode's database: {cause}"), "Try again later.")
    })
}

fn versions(db: &Connection) -> rusqlite::Result<Vec<&'static Tables>> {
    let mut there = Vec::new();
    for tables in &VERSIONS {
        there.extend(db.table_exists(None::<&str>, tables.chats)?.then_some(tables));
    }
    // With none of them, the first question fails and says what is missing.
    Ok(if there.is_empty() { vec![&VERSIONS[1]] } else { there })
}

pub(super) fn chats(file: &Path) -> Result<Vec<Found>> {
    with_database(file, |db| {
        let mut found = std::collections::BTreeMap::new();
        for Tables { chats, messages, .. } in versions(db)? {
            let mut select = db.prepare(&format!(
                "SELECT id, directory, parent_id, time_updated + (SELECT count(*) FROM {messages} WHERE session_id = chat.id)
                 FROM {chats} AS chat"
            ))?;
            let rows = select.query_map([], |row| <(String, String, Option<String>, i64)>::try_from(row))?;
            for row in rows {
                let (id, folder, parent, changed) = row?;
                let (chat, folder, stamp) = (Some(id.clone()), Some(folder.into()), Stamp(changed << 1 | 1));
                found.entry(id).or_insert(Found {
                    file: file.to_owned(),
                    is_in_database: true,
                    chat,
                    folder,
                    parent,
                    stamp,
                });
            }
        }
        Ok(found.into_values().collect())
    })
}

/// The numbers in its `damaged` count messages.
pub(super) fn read(found: &Found) -> Result<Transcript> {
    with_database(&found.file, |db| {
        let mut transcript =
            Transcript { chat: found.chat.clone(), folder: found.folder.clone(), ..Transcript::new(Format::OpenCode) };
        for tables in versions(db)? {
            if transcript.turns.is_empty() {
                read_version(db, tables, &mut transcript)?;
            }
        }
        Ok(transcript)
    })
}

fn read_version(db: &Connection, tables: &Tables, transcript: &mut Transcript) -> rusqlite::Result<()> {
    let (chat, sql) = (transcript.chat.clone(), format!("SELECT title, revert FROM {} WHERE id = ?", tables.chats));
    let header = db.query_row(&sql, [&chat], |row| <(Option<String>, Option<String>)>::try_from(row)).optional()?;
    let Some((title, revert)) = header else { return Ok(()) };
    transcript.title = title.filter(|title| !title.starts_with(UNTITLED));
    // What an undo took back stays until the next prompt.
    let revert: Value = revert.and_then(|revert| serde_json::from_str(&revert).ok()).unwrap_or_default();
    let (table, order) = tables.parts;
    let sql = format!("SELECT data FROM {table} WHERE message_id = ? ORDER BY {order}");
    let mut parts = db.table_exists(None::<&str>, table)?.then(|| db.prepare(&sql)).transpose()?;
    let (mut select, mut is_rewound) = (db.prepare(tables.select)?, false);
    for (row, number) in select.query_map([&chat], |row| <(String, Option<String>, String)>::try_from(row))?.zip(1..) {
        let (id, role, data) = row?;
        is_rewound |= revert["messageID"] == id;
        let parts = match &mut parts {
            Some(select) => select.query_map([&id], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?,
            None => Vec::new(),
        };
        if !transcript.add_opencode(&OpenCodeMessage { role, data, parts, is_rewound }) {
            transcript.damaged.push(number);
        }
    }
    Ok(())
}
