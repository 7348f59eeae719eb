//! What each chat has been sent and told. It is never synced: losing it costs only a repeat.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_disk::Lock;
use tacit_model::{Code, Digest, Entry, OrLog, Result};

use crate::{Environment, Workdir};

/// Outside any project, as one chat can visit several.
pub const FOLDER: &str = "chat-state";

const WITHHELD: &str = "withheld";

/// About as long as agents keep a chat that can be resumed.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// No turn lasts this long, so its chat was closed in the middle of it.
const PROMPT_KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// Names an entry's text without holding any of it. A corrected text is news, so it gets a new mark.
pub fn sent_mark(entry: &Entry) -> String {
    format!("{} {}", entry.id, Digest::of(&entry.overview).short())
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChatState {
    pub prompts: u32,
    /// To know the same event when a second hook brings it.
    pub last_event: Option<(Digest, Timestamp)>,
    /// The same for the chat's start or resumption.
    pub last_opening: Option<(Digest, Timestamp)>,
    /// The same for the latest steps, which may run side by side.
    pub last_steps: Vec<Digest>,
    /// The projects whose brief the context holds. None if its start was not seen, when it gets none.
    pub briefed: Option<Vec<String>>,
    pub reminder_due: bool,
    /// The address of the last event's project.
    pub project: Option<String>,
    /// Whether only some of the chat may be saved there.
    pub is_piecemeal: bool,
    /// Whether its transcript has been checked for turns from before the first prompt that a hook saw.
    pub is_vetted: bool,
    /// The folder that served the last prompt, and when.
    pub prompted: Option<(PathBuf, Timestamp)>,
    pub compacted_at: Option<u64>,
    /// In a folder above several, the one that the chat was last about.
    pub repository: Option<PathBuf>,
    /// Items sent in this turn.
    pub recalled: usize,
    /// Records saved in the whole chat, counted up to `saved_until`.
    pub saved: usize,
    pub saved_until: Option<Timestamp>,
    /// Whether this turn stopped the sync, and may still write.
    pub is_last_save: bool,
    /// When the stop was typed in this chat. A start in another chat does not undo it.
    pub stopped: Option<Timestamp>,
    /// Whether the host began this turn, so that its answer has no prompt.
    pub is_woken: bool,
}

pub struct ChatFiles(PathBuf);

impl ChatFiles {
    pub fn of(environment: &Environment, chat: &str) -> Self {
        Self(environment.home.join(FOLDER).join(Digest::of(chat).short()))
    }

    /// None if the home cannot be written, where a chat is served without a memory.
    pub fn lock(&self, patience: Duration) -> Result<Option<Lock>> {
        match Lock::acquire(&self.0.with_extension("lock"), patience) {
            Err(cause) if cause.code == Code::Busy => Err(cause),
            held => Ok(held.ok()),
        }
    }

    pub fn state(&self) -> ChatState {
        fs::read(self.0.with_extension("json"))
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default()
    }

    /// Call it under the lock.
    pub fn keep(&self, state: &ChatState) {
        if let Ok(json) = serde_json::to_vec(state) {
            fs::write(self.0.with_extension("json"), json).or_log("keep a chat's state");
        }
    }

    /// The folder in which the chat began.
    pub fn origin(&self) -> Option<PathBuf> {
        fs::read_to_string(self.0.with_extension("origin")).ok().map(PathBuf::from)
    }

    pub fn keep_origin(&self, folder: &Path) {
        if let Some((files, folder)) = self.0.parent().zip(folder.to_str()) {
            tacit_disk::create_private_folder(files).or_log("make the folder of chats' state");
            fs::write(self.0.with_extension("origin"), folder).or_log("note where a chat began");
        }
    }

    /// The only text here, until its turn ends. The prompt of an interrupted turn stays for the next.
    pub fn hold_prompt(&self, prompt: &str) {
        tacit_disk::append_line(&self.0.with_extension("prompt"), &format!("{prompt}\n"))
            .or_log("hold a prompt until its turn ends");
    }

    pub fn held_prompt(&self) -> Option<String> {
        fs::read_to_string(self.0.with_extension("prompt")).ok()
    }

    /// Holds the digests of this turn's edits until it is saved.
    pub fn edits_file(&self) -> PathBuf {
        self.0.with_extension("edits")
    }

    pub fn take_prompt(&self) -> Option<String> {
        fs::remove_file(self.edits_file()).or_log("remove a turn's held edits");
        let prompt = self.held_prompt();
        fs::remove_file(self.0.with_extension("prompt")).or_log("remove a held prompt");
        prompt
    }

    /// Marks this turn as one that is not saved, and says whether that is news. A subagent can, without the chat's lock.
    pub fn withhold(&self) -> bool {
        self.take_prompt();
        self.first_time(WITHHELD)
    }

    pub fn is_withheld(&self) -> bool {
        self.marker(WITHHELD).exists()
    }

    pub fn stop_withholding(&self) {
        fs::remove_file(self.marker(WITHHELD)).or_log("remove a chat's state");
    }

    fn marker(&self, matter: &str) -> PathBuf {
        self.0.with_extension(format!("said-{}", Digest::of(matter).short()))
    }

    pub fn forget_sent(&self) {
        fs::remove_file(self.0.with_extension("sent")).or_log("remove a chat's state");
    }

    /// True once for each `matter`. If that cannot be recorded it is never true, as silence is better than nagging.
    pub fn first_time(&self, matter: &str) -> bool {
        let marker = self.marker(matter);
        marker.parent().is_some_and(|folder| tacit_disk::create_private_folder(folder).is_ok())
            && fs::File::create_new(marker).is_ok()
    }

    /// Whether `matter` has had its first time.
    pub fn knows(&self, matter: &str) -> bool {
        self.marker(matter).exists()
    }

    /// Removes the files of chats that ended long ago.
    pub fn prune(environment: &Environment) {
        for file in fs::read_dir(environment.home.join(FOLDER)).into_iter().flatten().flatten() {
            // Its origin is written once, and is needed for as long as the chat goes on.
            let state = file.path().with_extension("json");
            let is_origin = file.path().extension().is_some_and(|ending| ending == "origin") && state.exists();
            let changed = if is_origin { state.metadata() } else { file.metadata() }.and_then(|file| file.modified());
            let age = changed.ok().and_then(|at| at.elapsed().ok());
            let is_prompt = file.path().extension().is_some_and(|ending| ending == "prompt");
            if age.is_some_and(|age| age > if is_prompt { PROMPT_KEPT_FOR } else { KEPT_FOR }) {
                fs::remove_file(file.path()).or_log("remove a chat's state");
            }
        }
    }
}

fn sent_file(workdir: &Workdir, chat: &str) -> PathBuf {
    ChatFiles::of(&workdir.environment, chat).0.with_extension("sent")
}

/// The oldest first.
pub fn sent_to(workdir: &Workdir, chat: &str) -> Vec<String> {
    fs::read_to_string(sent_file(workdir, chat)).unwrap_or_default().lines().map(str::to_owned).collect()
}

pub fn mark_sent(workdir: &Workdir, chat: &str, marks: &[String]) -> Result<()> {
    if marks.is_empty() { Ok(()) } else { tacit_disk::append_line(&sent_file(workdir, chat), &marks.join("\n")) }
}
