//! A repository's sync mode: how much agents may recall and save there. It is private, and only a person changes it.

mod spans;

use std::{fs, ops::Range, path::PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_model::{Code, Error, OrLog, Result, Scope};

use crate::{
    Call, Project, SyncMode, Workdir,
    mode::{Setting, deciding},
    settings,
};

pub use spans::{OffTimes, Span, note_for_chat, note_for_project};

/// A line for each record that was saved: when, and by which agent if by one.
const SAVES_FILE: &str = "saves.jsonl";

/// Past this size the older half of that log is dropped. It is some thousand saves.
const MOST_SAVES_BYTES: u64 = 128 * 1024;

const ASK_THE_USER: &str = "Only the user can change that, with `tacit sync full` or by typing context-start-sync.";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save {
    pub at: Timestamp,
    pub agent: Option<String>,
}

pub fn sync_mode(workdir: &Workdir) -> SyncMode {
    sync_setting(workdir).mode
}

/// Whether a person has chosen the mode since `then`, outside any chat.
pub fn is_sync_chosen_since(workdir: &Workdir, then: Timestamp) -> bool {
    sync_setting(workdir).chosen > Some(then)
}

pub fn close_last_save(workdir: &Workdir) {
    // If this fails, the last save ends by itself.
    keep_sync_setting(workdir, &Setting { last_save_until: None, ..sync_setting(workdir) })
        .or_log("close the last save");
}

/// Every read by an agent asks here.
pub(crate) fn require_sync_on(workdir: &Workdir, call: &Call) -> Result<()> {
    if call.viewer.is_person() || sync_setting(workdir).for_tools() != SyncMode::Off {
        return Ok(());
    }
    Err(Error::new(
        Code::Unavailable,
        "Tacit's sync is off in this repository: nothing is recalled or saved",
        ASK_THE_USER,
    ))
}

/// Every change asks here. The mode binds agents, never the person who chose it.
pub fn require_sync_to_write(workdir: &Workdir, call: &Call, scope: &Scope) -> Result<()> {
    match sync_setting(workdir).for_tools() {
        SyncMode::Readonly if !call.viewer.is_person() && !matches!(scope, Scope::Named(_)) => {
            let message = "Tacit is read-only in this repository: only a private scope can be changed";
            Err(Error::new(Code::ReadOnly, message, ASK_THE_USER))
        }
        _ => require_sync_on(workdir, call),
    }
}

/// Best effort: a write never fails for want of this note.
pub fn note_save(workdir: &Workdir, call: &Call) {
    let file = private_file(workdir, SAVES_FILE);
    let agent = if let tacit_model::Viewer::Agent { name } = &call.viewer { Some(name.clone()) } else { None };
    if let Ok(line) = serde_json::to_string(&Save { at: Timestamp::now(), agent }) {
        tacit_disk::append_bounded(&file, &line, MOST_SAVES_BYTES).or_log("note a save");
    }
}

pub fn last_save(workdir: &Workdir) -> Option<Save> {
    saves(workdir).pop()
}

pub fn saved_by_agents(workdir: &Workdir, during: Range<Timestamp>) -> usize {
    saves(workdir).iter().filter(|save| save.agent.is_some() && during.contains(&save.at)).count()
}

fn saves(workdir: &Workdir) -> Vec<Save> {
    let log = fs::read_to_string(private_file(workdir, SAVES_FILE)).unwrap_or_default();
    log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

pub fn sync_setting(workdir: &Workdir) -> Setting {
    deciding(&sync_folders(workdir)).map(|private| Setting::through(&workdir.mode, private)).unwrap_or_default()
}

/// The private folders whose mode bears on this project, its own first.
pub fn sync_folders(workdir: &Workdir) -> Vec<PathBuf> {
    workdir.project().map_or_else(|| vec![workdir.private.to_owned()], Project::privates)
}

pub fn keep_sync_setting(workdir: &Workdir, setting: &Setting) -> Result<()> {
    settings::refuse_newer_home(workdir)?;
    setting.keep(&workdir.private)
}

fn private_file(workdir: &Workdir, name: &str) -> PathBuf {
    workdir.private.join(name)
}
