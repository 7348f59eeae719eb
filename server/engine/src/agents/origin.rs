//! Keeps a chat with the project where it began, wherever the agent's shell goes.

use std::path::{Path, PathBuf};

use tacit_project::{Environment, chat_state::ChatFiles, project::locate};

use super::event::{ChatEvent, Moment, Start};

/// The folder whose project serves an event.
pub(super) fn folder_for(environment: &Environment, event: &ChatEvent) -> PathBuf {
    let files = event.chat.as_deref().map(|chat| ChatFiles::of(environment, chat));
    let is_new = event.moment == Moment::Started(Start::New) && event.subagent.is_none();
    let here = tacit_disk::canonical(&event.folder).ok();
    let began = files.as_ref().filter(|_| !is_new).and_then(ChatFiles::origin).filter(|folder| folder.is_dir());
    let began = began.or_else(|| {
        // An agent inherits this from one that started it, so it counts only around the agent's own folder.
        let stated = event.began_in.as_deref().and_then(|folder| tacit_disk::canonical(folder).ok());
        let began =
            stated.filter(|stated| here.as_ref().is_none_or(|here| here.starts_with(stated))).or(here.clone())?;
        files.iter().for_each(|files| files.keep_origin(&began));
        Some(began)
    });
    match (began, here) {
        (Some(began), Some(here)) if is_one_project(environment, &began, &here) => here,
        (began, _) => began.unwrap_or_else(|| event.folder.clone()),
    }
}

/// Work trees of one repository are one project, and each has its own code.
fn is_one_project(environment: &Environment, one: &Path, other: &Path) -> bool {
    let project = |folder| locate(environment, folder).map(|(root, git)| git.map_or(root, |git| git.common_dir));
    one == other || project(one) == project(other)
}
