//! A repository's sync mode: how much agents may recall and save there. It is private, and only a person changes it.

mod spans;

use std::{
    fmt, fs,
    ops::Range,
    path::{Path, PathBuf},
    str::FromStr,
};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
pub(crate) use spans::{OffTimes, Span, note_for_chat};
use tacit_model::{Code, Error, Purpose, Result, Scope};

use crate::{Call, Engine};

pub(crate) const MODE_FILE: &str = "sync.json";
/// A line for each record that was saved: when, and by which agent if by one.
const SAVES_FILE: &str = "saves.jsonl";
/// Past this size the older half of that log is dropped. It is some thousand saves.
const MOST_SAVES_BYTES: u64 = 128 * 1024;
/// The longest that a last save stays open, for a host that does not say when its turn ends.
const LAST_SAVE: SignedDuration = SignedDuration::from_mins(5);
const ASK_THE_USER: &str = "Only the user can change that, with `tacit sync full` or by typing context-start-sync.";

/// Ordered by strictness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SyncMode {
    #[default]
    Full,
    /// Agents recall, and change nothing but a private scope.
    Readonly,
    /// Agents recall nothing and save nothing, and chats are not saved.
    Off,
}

impl SyncMode {
    pub const ALL: [Self; 3] = [Self::Full, Self::Readonly, Self::Off];

    /// As it reads in a sentence.
    pub fn label(self) -> &'static str {
        match self {
            Self::Full => "on",
            Self::Readonly => "read-only",
            Self::Off => "off",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Full => "agents recall and save, and chats are saved privately",
            Self::Readonly => "agents recall but cannot change what is kept, and chats are saved privately",
            Self::Off => "agents recall and save nothing, and chats are not saved",
        }
    }
}

impl fmt::Display for SyncMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for SyncMode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text.trim().replace('-', "").to_ascii_lowercase();
        let unknown = || Error::invalid(format!("{text:?} is not a sync mode"), "Use full, readonly or off.");
        Self::ALL.into_iter().find(|mode| mode.to_string() == plain).ok_or_else(unknown)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Synced {
    pub mode: SyncMode,
    /// On a start: how many records agents can see.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records: Option<usize>,
    /// On a stop: how many records agents saved since the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<usize>,
}

impl fmt::Display for Synced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sync is {}", self.mode.label())?;
        match (self.records, self.saved) {
            (Some(1), _) => f.write_str("; the store answers with 1 record"),
            (Some(records), _) => write!(f, "; the store answers with {records} records"),
            (_, Some(saved)) => write!(f, "; agents saved {saved} since it started"),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save {
    pub at: Timestamp,
    pub agent: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Setting {
    mode: SyncMode,
    /// When it last came out of `off`.
    started: Option<Timestamp>,
    /// Since when it has been `off`.
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<Timestamp>,
    /// When a person last chose it outside any chat, which is a choice for all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    chosen: Option<Timestamp>,
    /// After a stop from inside a chat, agents may write until then.
    last_save_until: Option<Timestamp>,
}

/// For two projects that become one, given by their private folders: a mode that a person chose is never loosened.
pub(crate) fn keep_stricter_mode(from: &Path, to: &Path) -> Result<()> {
    let (setting, other) = (Setting::of(from), Setting::of(to));
    let is_stricter =
        setting.mode > other.mode || setting.stopped.zip(other.stopped).is_some_and(|(one, other)| one < other);
    if is_stricter { setting.keep(to) } else { Ok(()) }
}

/// Of a project's private folder and those of the repositories around it, the first in which a mode was chosen.
pub(crate) fn deciding(privates: &[PathBuf]) -> Option<&Path> {
    privates.iter().map(PathBuf::as_path).find(|private| private.join(MODE_FILE).exists())
}

pub(crate) fn mode_in(privates: &[PathBuf]) -> SyncMode {
    Setting::among(privates).mode
}

pub(crate) fn was_ever_off(private: &Path) -> bool {
    let setting = Setting::of(private);
    setting.mode == SyncMode::Off || setting.started.is_some()
}

impl Setting {
    /// A setting that is there but cannot be read may have said `off`, so that is what it means.
    fn of(private: &Path) -> Self {
        let file = private.join(MODE_FILE);
        if !file.exists() {
            return Self::default();
        }
        let read = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let setting: Self = read.unwrap_or(Self { mode: SyncMode::Off, ..Self::default() });
        // Without a time of its own, the file was last written at the stop, or at the end of the last save.
        let written = || Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?.checked_sub(LAST_SAVE).ok();
        let stopped = (setting.mode == SyncMode::Off).then(|| setting.stopped.or_else(written).unwrap_or_default());
        Self { stopped, ..setting }
    }

    fn among(privates: &[PathBuf]) -> Self {
        deciding(privates).map(Self::of).unwrap_or_default()
    }

    fn keep(&self, private: &Path) -> Result<()> {
        tacit_disk::write_atomic(&private.join(MODE_FILE), &serde_json::to_vec(self).map_err(Error::internal)?)
    }

    /// The mode that agents' tools are held to.
    fn for_tools(&self) -> SyncMode {
        if self.last_save_until.is_some_and(|until| Timestamp::now() < until) { SyncMode::Full } else { self.mode }
    }
}

impl Engine {
    pub fn sync_mode(&self) -> SyncMode {
        self.sync_setting().mode
    }

    pub fn set_sync(&self, call: &Call, mode: SyncMode) -> Result<Synced> {
        call.require_person("change the sync mode")?;
        self.change_sync(call, mode, false)
    }

    /// For a phrase that the person typed. A stop leaves the agent one last save, unless it was read-only.
    pub(crate) fn set_sync_from_chat(&self, call: &Call, mode: SyncMode) -> Result<Synced> {
        self.change_sync(call, mode, true)
    }

    /// Whether a person has chosen the mode since `then`, outside any chat.
    pub(crate) fn is_sync_chosen_since(&self, then: Timestamp) -> bool {
        self.sync_setting().chosen > Some(then)
    }

    pub(crate) fn close_last_save(&self) {
        // If this fails, the last save ends by itself.
        drop(self.keep_sync_setting(&Setting { last_save_until: None, ..self.sync_setting() }));
    }

    fn change_sync(&self, call: &Call, mode: SyncMode, is_typed: bool) -> Result<Synced> {
        self.require_one_repository("has its own sync mode")?;
        let (was, now) = (self.sync_setting(), Timestamp::now());
        let started = if was.mode == SyncMode::Off && mode != SyncMode::Off { Some(now) } else { was.started };
        let stopped = (mode == SyncMode::Off).then(|| was.stopped.unwrap_or(now));
        let chosen = if is_typed { was.chosen } else { Some(now) };
        let last_save_until =
            (is_typed && mode == SyncMode::Off && was.mode == SyncMode::Full).then(|| now + LAST_SAVE);
        if let (Some(from), None) = (was.stopped, stopped) {
            // First, so that the sync is never on while the time that it was off is forgotten.
            self.refuse_newer_home()?;
            spans::note_for_project(self.own.private.shelf.base(), Span { from, until: now })?;
        }
        self.keep_sync_setting(&Setting { mode, started, stopped, chosen, last_save_until })?;
        if (mode == SyncMode::Off) != (was.mode == SyncMode::Off) {
            self.scrub_brief_files(call, &self.own.private);
        }
        if mode == SyncMode::Off {
            let saved = self.saved_by_agents(started.unwrap_or(Timestamp::MIN)..now);
            return Ok(Synced { mode, records: None, saved: Some(saved) });
        }
        // After the change, so that a broken store never keeps a person from making it read-only.
        let records = self.records_for_agents(call).map_err(|cause| Error {
            message: format!("sync is {}, but the store does not answer: {}", mode.label(), cause.message),
            ..cause
        })?;
        Ok(Synced { mode, records: Some(records), saved: None })
    }

    fn records_for_agents(&self, call: &Call) -> Result<usize> {
        let view = self.view(call, Purpose::Recall)?;
        self.own_stores().iter().map(|store| self.count_records(call, &view, store)).sum()
    }

    /// Every read by an agent asks here.
    pub(crate) fn require_sync_on(&self, call: &Call) -> Result<()> {
        if call.viewer.is_person() || self.sync_setting().for_tools() != SyncMode::Off {
            return Ok(());
        }
        Err(Error::new(
            Code::Unavailable,
            "Tacit's sync is off in this repository: nothing is recalled or saved",
            ASK_THE_USER,
        ))
    }

    /// Every change asks here. The mode binds agents, never the person who chose it.
    pub(crate) fn require_sync_to_write(&self, call: &Call, scope: &Scope) -> Result<()> {
        match self.sync_setting().for_tools() {
            SyncMode::Readonly if !call.viewer.is_person() && !matches!(scope, Scope::Named(_)) => {
                let message = "Tacit is read-only in this repository: only a private scope can be changed";
                Err(Error::new(Code::ReadOnly, message, ASK_THE_USER))
            }
            _ => self.require_sync_on(call),
        }
    }

    /// Best effort: a write never fails for want of this note.
    pub(crate) fn note_save(&self, call: &Call) {
        let file = self.private_file(SAVES_FILE);
        if file.metadata().is_ok_and(|log| log.len() > MOST_SAVES_BYTES) {
            let log = fs::read_to_string(&file).unwrap_or_default();
            let lines: Vec<&str> = log.split_inclusive('\n').collect();
            drop(fs::write(&file, lines[lines.len() / 2..].concat()));
        }
        let agent = if let tacit_model::Viewer::Agent { name } = &call.viewer { Some(name.clone()) } else { None };
        drop(
            serde_json::to_string(&Save { at: Timestamp::now(), agent })
                .map(|line| tacit_disk::append_line(&file, &line)),
        );
    }

    pub fn last_save(&self) -> Option<Save> {
        self.saves().pop()
    }

    pub(crate) fn saved_by_agents(&self, during: Range<Timestamp>) -> usize {
        self.saves().iter().filter(|save| save.agent.is_some() && during.contains(&save.at)).count()
    }

    fn saves(&self) -> Vec<Save> {
        let log = fs::read_to_string(self.private_file(SAVES_FILE)).unwrap_or_default();
        log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    fn sync_setting(&self) -> Setting {
        Setting::among(&self.sync_folders())
    }

    /// The private folders whose mode bears on this project, its own first.
    pub(crate) fn sync_folders(&self) -> Vec<PathBuf> {
        self.project().map_or_else(|| vec![self.own.private.shelf.base().to_owned()], crate::Project::privates)
    }

    fn keep_sync_setting(&self, setting: &Setting) -> Result<()> {
        self.refuse_newer_home()?;
        setting.keep(self.own.private.shelf.base())
    }

    fn private_file(&self, name: &str) -> PathBuf {
        self.own.private.shelf.base().join(name)
    }
}
