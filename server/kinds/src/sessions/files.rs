//! A chat on disk: a header, and its turns in short parts, so that a new turn rewrites and reindexes only the last.

use std::{fs, path::PathBuf, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tacit_disk::Lock;
use tacit_extract::transcript::Role;
use tacit_knowledge::catalog::Store;
use tacit_model::{Code, Error, Id, RelPath, Result};

use super::{tail::Bookmark, written::Written};

pub(super) const TOP: &str = "sessions";

pub(super) const HEADER: &str = "chat.json";

/// A part ends at the first prompt after this many turns or bytes, so a prompt and its reply stay in one file.
const PART_TURNS: usize = 16;

const PART_BYTES: usize = 24 * 1024;

const MOST_FILE_BYTES: u64 = 64 << 20;

const PATIENCE: Duration = Duration::from_secs(5);

/// A prompt as it was typed, or a reply as it was shown, without secrets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub role: Role,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// Digests of what was edited in it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wrote: Vec<Written>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Header {
    /// The host's id for the chat.
    pub name: String,
    pub agent: String,
    pub title: String,
    /// The start of the first prompt.
    pub opening: String,
    pub turns: usize,
    /// The time of the last turn.
    pub updated: Option<Timestamp>,
    /// A person asked for it, so it never expires.
    pub imported: bool,
    /// The host's own transcript.
    pub source: Option<PathBuf>,
    pub bookmark: Option<Bookmark>,
    /// False for a chat that was begun before Tacit kept digests of edits.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_edits: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Part {
    pub agent: String,
    /// The number of its first turn, from 1.
    pub first: usize,
    pub turns: Vec<Turn>,
}

pub(super) fn parts(agent: &str, turns: &[Turn]) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    let is_full = |part: &Part| {
        part.turns.len() >= PART_TURNS || part.turns.iter().map(|turn| turn.text.len()).sum::<usize>() >= PART_BYTES
    };
    for (n, turn) in turns.iter().enumerate() {
        match parts.last_mut() {
            Some(open) if turn.role == Role::Assistant || !is_full(open) => open.turns.push(turn.clone()),
            _ => parts.push(Part { agent: agent.to_owned(), first: n + 1, turns: vec![turn.clone()] }),
        }
    }
    parts
}

pub(super) fn read<T: DeserializeOwned>(store: &Store, file: &RelPath) -> Result<T> {
    serde_json::from_str(&tacit_text::decode_utf8(&store.shelf.bytes(file, MOST_FILE_BYTES)?)).map_err(|cause| {
        let message = format!("{file} is not part of a saved chat: it breaks at line {}", cause.line());
        Error::new(Code::Malformed, message, "Import the chat again, or remove it with `tacit chat delete`.")
    })
}

/// The files of one chat, which may not exist yet.
#[derive(Clone, Copy)]
pub(super) struct Saved<'a> {
    pub store: &'a Store,
    pub id: &'a Id,
}

impl Saved<'_> {
    pub fn all(store: &Store) -> Vec<Id> {
        let folders = fs::read_dir(store.shelf.base().join(TOP)).into_iter().flatten().flatten();
        folders.filter_map(|folder| folder.file_name().to_str()?.parse().ok()).collect()
    }

    pub fn folder(self) -> Result<RelPath> {
        format!("{TOP}/{}", self.id).parse()
    }

    pub fn header_file(self) -> Result<RelPath> {
        self.folder()?.join(HEADER)
    }

    pub fn part_file(self, part: &Part) -> Result<RelPath> {
        self.folder()?.join(&format!("{:06}.json", part.first))
    }

    /// Left where a person deleted the chat, so that a hook does not save it again.
    pub fn tombstone(self) -> PathBuf {
        self.store.shelf.base().join("deleted-chats").join(self.id.as_str())
    }

    pub fn exists(self) -> bool {
        self.header_file().is_ok_and(|file| file.under(self.store.shelf.base()).exists())
    }

    /// Chats share a few locks, so that a hook seldom waits for a long import and no file is left for each chat.
    pub fn lock(self) -> Result<Lock> {
        let name = format!("tmp/chats-{}.lock", self.id.as_str().get(..1).unwrap_or_default());
        Lock::acquire(&self.store.shelf.base().join(name), PATIENCE)
    }

    pub fn header(self) -> Result<Header> {
        read(self.store, &self.header_file()?)
    }

    /// In order.
    pub fn part_files(self) -> Result<Vec<RelPath>> {
        let files = self.store.shelf.files(&self.folder()?, &["json"]).into_iter();
        let mut files: Vec<RelPath> = files.map(|(file, _)| file).filter(|file| file.name() != HEADER).collect();
        files.sort();
        Ok(files)
    }

    pub fn parts(self) -> Result<Vec<Part>> {
        self.part_files()?.iter().map(|file| read(self.store, file)).collect()
    }

    /// What was said, without the digests of edits.
    pub fn turns(self) -> Result<Vec<Turn>> {
        Ok(joined(&self.parts()?).into_iter().map(|turn| Turn { wrote: Vec::new(), ..turn }).collect())
    }
}

/// A save that moved the cuts between parts and was killed leaves old parts that overlap the new. The earlier one counts.
pub(super) fn joined(parts: &[Part]) -> Vec<Turn> {
    let (mut turns, mut next) = (Vec::new(), 1_usize);
    for part in parts {
        turns.extend(part.turns.iter().skip(next.saturating_sub(part.first)).cloned());
        next = next.max(part.first.saturating_add(part.turns.len()));
    }
    turns
}
