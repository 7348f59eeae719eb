//! What hooks leave for `doctor`: that an agent called, and that a chat was not saved.
//!
//! It is kept in the cache, since the home may be what cannot be written.

use std::{
    fs,
    path::{Path, PathBuf},
};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use tacit_knowledge::catalog::children;
use tacit_model::{Digest, OrLog, Result, Viewer};
use tacit_project::{Call, Workdir};

const CALLS: &str = "calls";
const UNSAVED: &str = "unsaved-chats";
/// Touched when a chat is saved after another was not.
const RECOVERED: &str = "saved-again";
/// After this the agent has dropped its transcript, and nothing can be done.
const REPORTED_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const STOPPED: &str = "the hook ran out of time or was stopped";

/// A chat whose last turn is not in `sessions`.
#[derive(Clone, Debug, Serialize)]
pub struct Unsaved {
    pub agent: String,
    pub at: Timestamp,
    pub cause: String,
    /// Whether another chat has been saved since.
    pub is_past: bool,
}

fn folder(workdir: &Workdir) -> &Path {
    workdir.project().map_or(&workdir.environment.cache, |project| &project.cache)
}

fn agent_of(call: &Call) -> &str {
    match &call.viewer {
        Viewer::Agent { name } => name.split('/').next().unwrap_or(name),
        Viewer::Person => "you",
    }
}

fn call_file(folder: &Path, agent: &str) -> PathBuf {
    folder.join(CALLS).join(Digest::of(agent).short())
}

fn write(file: &Path, text: &str) {
    let made = file.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(file, text)).or_log("leave a note for doctor");
}

fn written_at(file: &Path) -> Option<Timestamp> {
    file.metadata().ok()?.modified().ok()?.try_into().ok()
}

pub(super) fn note_call(workdir: &Workdir, call: &Call) {
    for folder in [folder(workdir), &workdir.environment.cache] {
        write(&call_file(folder, agent_of(call)), agent_of(call));
    }
}

/// When one of the agent's chats last began or was prompted, in this checkout or else anywhere.
pub fn last_call(workdir: &Workdir, agent: &str, anywhere: bool) -> Option<Timestamp> {
    written_at(&call_file(if anywhere { &workdir.environment.cache } else { folder(workdir) }, agent))
}

/// Runs `save`. The failure is noted first, as a hook that stalls ends without another word.
pub(super) fn watch_save(workdir: &Workdir, call: &Call, chat: &str, save: impl FnOnce() -> Result<()>) -> Result<()> {
    let unsaved = folder(workdir).join(UNSAVED);
    let file = unsaved.join(Digest::of(chat).short());
    let note = |cause: &str| write(&file, &format!("{}\n{cause}", agent_of(call)));
    note(STOPPED);
    save().inspect_err(|cause| note(&cause.message))?;
    fs::remove_file(&file).or_log("note that a chat is saved");
    if !children(&unsaved).is_empty() {
        write(&folder(workdir).join(RECOVERED), agent_of(call));
    }
    Ok(())
}

/// The newest first.
pub fn unsaved_chats(workdir: &Workdir) -> Vec<Unsaved> {
    let recovered = written_at(&folder(workdir).join(RECOVERED));
    let read = |file: PathBuf| {
        let at = written_at(&file).filter(|at| Timestamp::now().duration_since(*at) < REPORTED_FOR)?;
        let text = fs::read_to_string(file).ok()?;
        let (agent, cause) = text.split_once('\n')?;
        Some(Unsaved { agent: agent.to_owned(), at, cause: cause.to_owned(), is_past: recovered >= Some(at) })
    };
    let mut unsaved: Vec<Unsaved> = children(&folder(workdir).join(UNSAVED)).into_iter().filter_map(read).collect();
    unsaved.sort_by_key(|chat| std::cmp::Reverse(chat.at));
    unsaved
}
