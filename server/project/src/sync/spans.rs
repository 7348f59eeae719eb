//! The times in which the sync was off, for a project and for a chat. Nothing that was said in them is ever imported.

use std::{
    fs,
    path::{Path, PathBuf},
};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tacit_model::{Digest, Error, Result};

use crate::{Environment, mode::Setting};

/// In a project's private folder. As a log, it is joined with another's by a link or a restore.
const PROJECTS_FILE: &str = "off.jsonl";

/// In the home, as a chat can be imported into any project.
const CHATS_FOLDER: &str = "off-chats";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub from: Timestamp,
    pub until: Timestamp,
}

/// All such times that bear on one chat.
#[derive(Debug, Default)]
pub struct OffTimes {
    pub projects: Vec<Span>,
    pub chat: Vec<Span>,
}

impl OffTimes {
    /// For the chat with the host's id `chat`, and the projects with these private folders.
    pub fn of(environment: &Environment, privates: &[PathBuf], chat: &str) -> Result<Self> {
        let mut projects = Vec::new();
        for private in privates {
            projects.extend(read(&private.join(PROJECTS_FILE))?);
            projects.extend(Setting::of(private).stopped.map(|from| Span { from, until: Timestamp::MAX }));
        }
        Ok(Self { projects, chat: read(&chats_file(environment, chat))? })
    }

    /// Whether the sync was off at any moment of `said`. What has no time may lie in any of its chat's own spans.
    pub fn touch(&self, said: Option<Span>) -> bool {
        let Some(Span { from, until }) = said else { return !self.chat.is_empty() };
        // A time in whole seconds stands for all of that second.
        let rounding = SignedDuration::from_secs(i64::from(until.subsec_nanosecond() == 0));
        let until = until.checked_add(rounding).unwrap_or(until);
        self.projects.iter().chain(&self.chat).any(|off| off.from <= until && from <= off.until)
    }
}

pub fn note_for_project(private: &Path, span: Span) -> Result<()> {
    let file = private.join(PROJECTS_FILE);
    // A change of mode that was cut short has noted this one already.
    let spans = read(&file)?.into_iter().filter(|known| known.from != span.from).chain([span]);
    let lines = spans.map(|span| line(span).map(|line| line + "\n")).collect::<Result<String>>()?;
    tacit_disk::write_atomic(&file, lines.as_bytes())
}

pub fn note_for_chat(environment: &Environment, chat: &str, span: Span) -> Result<()> {
    tacit_disk::append_line(&chats_file(environment, chat), &line(span)?)
}

fn line(span: Span) -> Result<String> {
    serde_json::to_string(&span).map_err(Error::internal)
}

fn chats_file(environment: &Environment, chat: &str) -> PathBuf {
    environment.home.join(CHATS_FOLDER).join(format!("{}.jsonl", Digest::of(chat).short()))
}

fn read(file: &Path) -> Result<Vec<Span>> {
    if !file.exists() {
        return Ok(Vec::new());
    }
    let log = fs::read(file).map_err(|cause| Error::io("read", file, &cause))?;
    Ok(tacit_text::decode_utf8(&log).lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
}
