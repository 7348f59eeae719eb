//! Removes chats for good: one that a person deletes, and those that are older than `keep_days`.

use std::{fs, path::Path, time::Duration};

use jiff::Timestamp;
use tacit_disk::Stamp;
use tacit_index::knowledge::{FileChange, embedded_texts};
use tacit_knowledge::{
    Catalog,
    catalog::{Reader, Store, not_found},
};
use tacit_model::{Code, Digest, Error, Folder, Id, Item, OrLog, Purpose, RelPath, Result, Revision};
use tacit_project::{Call, chat_state::ChatFiles, pages};

use super::{
    chat_keeping,
    files::Saved,
    links::forget_links,
    reader::{CHAT, Sessions, chat_entry},
    recall_log::forget_traces,
};
use crate::{
    contexts, proposals,
    purge::{self, Forgotten},
};

pub(super) const DAY_SECONDS: u64 = 24 * 60 * 60;

/// For what is left of a chat that was never saved.
const LEFTOVER_DAYS: u32 = 90;

/// A call with a deadline removes only this many expired chats. The next goes on.
const EXPIRED_IN_A_HURRY: usize = 3;

/// Removes a chat with its recall records and every trace in the cache. Hooks do not save it again.
pub fn delete_chat(catalog: &Catalog, call: &Call, reference: &str, expected: Option<&Revision>) -> Result<Forgotten> {
    call.require_person("delete a chat")?;
    // By its folder and not through the index, so that a damaged chat can be deleted too.
    let address = catalog.address(reference)?;
    let site = catalog.site(&catalog.view(call, Purpose::Open)?, &address).ok_or_else(|| not_found(reference))?;
    let id = match address.place.parts().collect::<Vec<_>>()[..] {
        [id] => id.parse::<Id>().ok(),
        [_, id] if address.folder() == Some(Folder::Sessions) => id.parse().ok(),
        _ => None,
    };
    let id = id.filter(|id| Saved::all(&site.private).contains(id)).ok_or_else(|| Error {
        hint: "`tacit list chats` shows the chats and their ids. A turn's id is its chat's, a dash and a number."
            .to_owned(),
        ..not_found(reference)
    })?;
    let saved = Saved { store: &site.private, id: &id };
    let header = saved.header().unwrap_or_default();
    let item: Item = chat_entry(saved.store, &id, &header)?.item(&site.root, Timestamp::now());
    if expected.is_some_and(|expected| *expected != item.revision) {
        return Err(Error::new(Code::Conflict, format!("the {CHAT} has changed since it was read"), "Read it again."));
    }
    catalog.settings()?.require_known_format()?;
    tacit_disk::write_atomic(&saved.tombstone(), b"")?;
    let scrubbed = purge_chats(catalog, saved.store, std::slice::from_ref(&id))?;
    let source = header.source.filter(|source| source.exists());
    let remains = [
        (!scrubbed).then(|| "the cache, which was in use or read-only: run `tacit index --rebuild`".to_owned()),
        source.map(|source| format!("the agent's own transcript, {}", source.display())),
    ];
    Ok(Forgotten { item, purged: true, remains: remains.into_iter().flatten().collect() })
}

/// Best effort. A chat's age is that of its last save.
pub(super) fn expire_chats(catalog: &Catalog, call: &Call, store: &Store) {
    let Ok(keep_days) = chat_keeping(catalog).map(|settings| settings.keep_days) else { return };
    let days = if keep_days > 0 { keep_days } else { LEFTOVER_DAYS };
    let is_old = |file: &Path| {
        let age = file.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok());
        age.is_some_and(|age| age > Duration::from_secs(u64::from(days) * DAY_SECONDS))
    };
    let all = Saved::all(store);
    let has_expired = |id: &&Id| {
        let saved = Saved { store, id };
        let on_disk = |path: Result<RelPath>| path.map(|path| path.under(store.shelf.base()));
        match on_disk(saved.header_file()).ok().filter(|header| header.exists()) {
            Some(header) => is_old(&header) && saved.header().is_ok_and(|header| !header.imported),
            // Its first save was cut short, and none followed.
            None => on_disk(saved.folder()).is_ok_and(|folder| is_old(&folder)),
        }
    };
    let most = if call.deadline.is_some() { EXPIRED_IN_A_HURRY } else { usize::MAX };
    let expired: Vec<Id> = all.iter().filter(|_| keep_days > 0).filter(has_expired).take(most).cloned().collect();
    if !expired.is_empty() {
        purge_chats(catalog, store, &expired).or_log("remove expired chats");
    }
    // The totals of chats that were never saved.
    for file in fs::read_dir(super::given::folder(store)).into_iter().flatten().flatten() {
        if is_old(&file.path()) && !all.iter().any(|id| file.file_name() == id.as_str()) {
            fs::remove_file(file.path()).or_log("remove an expired chat's file");
        }
    }
}

/// False if the cache may still hold some of their text.
fn purge_chats(catalog: &Catalog, store: &Store, chats: &[Id]) -> Result<bool> {
    // Their own folders go last, so that a removal that is cut short can be asked for again.
    forget_traces(store, chats)?;
    proposals::forget_commits(catalog, store, chats)?;
    let (mut digests, mut gone) = (Vec::new(), Vec::new());
    for id in chats {
        let saved = Saved { store, id };
        let name = saved.header().unwrap_or_default().name;
        contexts::end_attachments(store, &name)?;
        ChatFiles::of(&catalog.environment, &name).take_prompt();
        tacit_disk::remove(&super::given::folder(store).join(id.as_str()))?;
        let files = [saved.part_files()?, vec![saved.header_file()?]].concat();
        let entries = files.iter().flat_map(|file| Sessions.read(store, file).unwrap_or_default().entries);
        digests.extend(entries.flat_map(|entry| embedded_texts(&entry)).map(Digest::of));
        let folder = tacit_disk::confined(store.shelf.base(), &saved.folder()?)?;
        store.shelf.writer().and_then(|_writer| tacit_disk::remove_folder(&folder))?;
        gone.extend(files);
    }
    let change = |path| FileChange {
        reader: Sessions.name(),
        path,
        stamp: Stamp::MISSING,
        entries: Vec::new(),
        problems: Vec::new(),
    };
    // All at once, which lets the index choose the quicker way to wipe their words.
    let gone: Vec<FileChange> = gone.into_iter().map(change).collect();
    let is_unindexed = catalog.with_index(store, |index| index.apply(&gone)).is_ok();
    pages::purge_pages(catalog, chats);
    Ok(is_unindexed & forget_links(store, chats) & purge::scrub_cache(catalog, store, &digests))
}
