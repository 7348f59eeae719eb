//! The sync mode as it is stored in a private folder.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    str::FromStr,
};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tacit_model::{Error, Result};

use crate::stamped::Stamped;

pub const MODE_FILE: &str = "sync.json";

/// The longest that a last save stays open, for a host that does not say when its turn ends.
pub const LAST_SAVE: SignedDuration = SignedDuration::from_mins(5);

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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Setting {
    pub mode: SyncMode,
    /// When it last came out of `off`.
    pub started: Option<Timestamp>,
    /// Since when it has been `off`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Timestamp>,
    /// When a person last chose it outside any chat, which is a choice for all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen: Option<Timestamp>,
    /// After a stop from inside a chat, agents may write until then.
    pub last_save_until: Option<Timestamp>,
}

/// For two projects that become one, given by their private folders: a mode that a person chose is never loosened.
pub fn keep_stricter_mode(from: &Path, to: &Path) -> Result<()> {
    let (setting, other) = (Setting::of(from), Setting::of(to));
    let is_stricter =
        setting.mode > other.mode || setting.stopped.zip(other.stopped).is_some_and(|(one, other)| one < other);
    if is_stricter { setting.keep(to) } else { Ok(()) }
}

/// Of a project's private folder and those of the repositories around it, the first in which a mode was chosen.
pub fn deciding(privates: &[PathBuf]) -> Option<&Path> {
    privates.iter().map(PathBuf::as_path).find(|private| private.join(MODE_FILE).exists())
}

pub fn mode_in(privates: &[PathBuf]) -> SyncMode {
    Setting::among(privates).mode
}

pub(crate) fn was_ever_off(private: &Path) -> bool {
    let setting = Setting::of(private);
    setting.mode == SyncMode::Off || setting.started.is_some()
}

impl Setting {
    /// A setting that is there but cannot be read may have said `off`, so that is what it means.
    pub fn of(private: &Path) -> Self {
        Self::through(&Stamped::default(), private)
    }

    pub(crate) fn through(known: &Stamped<Self>, private: &Path) -> Self {
        let file = private.join(MODE_FILE);
        if !file.exists() {
            return Self::default();
        }
        let read = known.get(&file, || serde_json::from_slice(&fs::read(&file).map_err(drop)?).map_err(drop));
        let setting: Self = read.unwrap_or(Self { mode: SyncMode::Off, ..Self::default() });
        // Without a time of its own, the file was last written at the stop, or at the end of the last save.
        let written = || Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?.checked_sub(LAST_SAVE).ok();
        let stopped = (setting.mode == SyncMode::Off).then(|| setting.stopped.or_else(written).unwrap_or_default());
        Self { stopped, ..setting }
    }

    pub fn among(privates: &[PathBuf]) -> Self {
        deciding(privates).map(Self::of).unwrap_or_default()
    }

    pub fn keep(&self, private: &Path) -> Result<()> {
        tacit_disk::write_atomic(&private.join(MODE_FILE), &serde_json::to_vec(self).map_err(Error::internal)?)
    }

    /// The mode that agents' tools are held to.
    pub(crate) fn for_tools(&self) -> SyncMode {
        if self.last_save_until.is_some_and(|until| Timestamp::now() < until) { SyncMode::Full } else { self.mode }
    }
}
