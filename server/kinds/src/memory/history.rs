//! A record's earlier versions, and bringing back one that was hidden, deprecated or lost.

use std::{collections::HashSet, sync::Arc};

use jiff::Timestamp;
use serde::Serialize;
use tacit_disk::Git;
use tacit_knowledge::{
    Catalog,
    catalog::{Located, Store, StoreKind, not_found},
    records::{self, expect_revision, record_entry, scope_of},
};
use tacit_model::{Actor, Code, Error, Folder, Id, Item, OrLog, Purpose, RelPath, Result, Revision, State, Status};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_store::{RecordFile, Version};
use tacit_text::{FrontMatter, Value, unified_diff};

use super::open_memory;
use crate::contexts::missing_journal;

/// Each costs a run of git.
const MOST_COMMITS: &str = "-30";

#[derive(Clone, Debug, Serialize)]
pub struct RecordHistory {
    #[serde(flatten)]
    pub item: Item,
    /// The newest first.
    pub versions: Vec<PastVersion>,
    /// Why committed versions may be missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PastVersion {
    pub revision: Revision,
    pub at: Timestamp,
    pub by: Actor,
    pub action: String,
    /// Unified, from the version before.
    pub diff: String,
}

/// What was written on this machine, and what git has.
pub fn record_history(catalog: &Catalog, call: &Call, reference: &str) -> Result<RecordHistory> {
    call.require_person("read a note's history")?;
    let located = catalog.locate(call, reference).or_else(|missing| lost(catalog, call, reference)?.ok_or(missing))?;
    let (all, failure) = versions(&located);
    let earlier = std::iter::once("").chain(all.iter().map(|version| version.text.as_str()));
    let past = all.iter().zip(earlier).map(|(version, before)| PastVersion {
        revision: version.revision.clone(),
        at: version.at,
        by: version.by.clone(),
        action: version.action.clone(),
        diff: unified_diff(before, &version.text, None),
    });
    let mut versions: Vec<PastVersion> = past.collect();
    versions.reverse();
    let notice = failure.map(|cause| format!("Committed versions may be missing: {}", cause.message));
    Ok(RecordHistory { item: judgement::item(catalog, call, &located), versions, notice })
}

/// With `version`, puts that revision's title and text back. Without, undoes what took the record out of use.
pub fn restore_memory(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    revision: Option<&Revision>,
    version: Option<&Revision>,
) -> Result<Item> {
    call.require_person("restore a note")?;
    let mut open = match open_memory(catalog, call, reference, revision) {
        Err(missing) if missing.code == Code::NotFound => {
            let lost = self::lost(catalog, call, reference)?.ok_or(missing)?;
            expect_revision(&lost.entry.id, &lost.entry.revision, revision)?;
            let earlier = version.map(|wanted| version_of(&lost, wanted)).transpose()?;
            let restored = restore_lost(catalog, call, lost)?;
            if earlier.is_none() {
                return Ok(judgement::item(catalog, call, &restored));
            }
            records::open_record(restored, None)?
        }
        open => open?,
    };
    if let Some(wanted) = version {
        let old = version_of(&open.located, wanted)?;
        // Reviews are only ever appended, so they stay.
        for key in ["title", "description", "generated"] {
            match old.front.get(key) {
                Some(_) if key == "generated" => tacit_store::sign(&mut open.front, &old.record.generated),
                Some(value) => open.front.set(key, value.clone()),
                None => open.front.remove(key),
            }
        }
        open.front.body = old.front.body;
    } else if open.record.forgotten.is_some() || open.record.status == Status::Deprecated {
        open.front.remove("forgotten");
        if open.record.status == Status::Deprecated {
            open.front.set("status", Value::text(Status::Stable));
        }
    } else {
        let hint = match open.record.state() {
            State::Live | State::Draft => "Name an earlier text with --version; `tacit note history` lists them.",
            _ => "A review took it out of use: `tacit note undo` takes that back.",
        };
        return Err(Error::invalid("it is not hidden, deprecated or lost", hint));
    }
    Ok(judgement::item(catalog, call, &records::save_record(catalog, call, open, "restored")?))
}

/// An entry brings back its journal, if that vanished too.
fn restore_lost(catalog: &Catalog, call: &Call, lost: Located) -> Result<Located> {
    let latest = lost.store.history.latest(&lost.entry.id).ok_or_else(|| not_found(lost.entry.id.as_str()))?;
    if let Some(head) = missing_journal(&lost.store, &lost.file, &latest.text)? {
        let is_head = |other: &Located| other.file == head && Arc::ptr_eq(&other.store, &lost.store);
        let heads = lost_memories(catalog, call)?.into_iter().filter(is_head);
        let journal = heads.max_by_key(|head| head.entry.generated.at).ok_or_else(|| {
            let hint = format!("Bring {head} back, or run `tacit context add {} --journal`.", head.parent().name());
            Error::new(Code::NotFound, "its journal was deleted", hint)
        })?;
        restore_lost(catalog, call, journal)?;
    }
    records::create_record(catalog, call, &lost.store, lost.reader, lost.file, &FrontMatter::parse(&latest.text))
}

pub(super) fn lost(catalog: &Catalog, call: &Call, reference: &str) -> Result<Option<Located>> {
    let id = reference.rsplit(['~', '/']).next().and_then(|id| id.parse::<Id>().ok());
    Ok(lost_memories(catalog, call)?.into_iter().find(|lost| Some(&lost.entry.id) == id.as_ref()))
}

/// Records that were written here, never committed, and vanished without being forgotten. `file` is where each was.
pub fn lost_memories(catalog: &Catalog, call: &Call) -> Result<Vec<Located>> {
    let view = catalog.view(call, Purpose::Open)?;
    let mut lost = Vec::new();
    for site in [&catalog.own, &catalog.shared].into_iter().filter(|_| call.viewer.is_person()) {
        let mut committed = None;
        for id in site.private.history.ids() {
            let present = catalog.gather(call, &view, &site.stores(), |index, filter| {
                Ok(index.by_id(filter, &id)?.into_iter().collect())
            })?;
            let Some(latest) = present.is_empty().then(|| site.private.history.latest(&id)).flatten() else {
                continue;
            };
            let store = if latest.path.parts().next() == Some(".tacit") { &site.team } else { &site.private };
            let is_there =
                [latest.base.as_path(), store.shelf.base()].iter().any(|base| latest.path.under(base).exists());
            if !is_there && !committed.get_or_insert_with(|| ever_committed(&site.team)).contains(latest.path.as_str())
            {
                lost.extend(as_it_was(store, latest));
            }
        }
    }
    Ok(lost)
}

/// How many of the checkout's record files differ from the last commit. None without git.
pub fn uncommitted_records(catalog: &Catalog) -> Result<Option<usize>> {
    let Some(git) = git_of(&catalog.own.team) else { return Ok(None) };
    let changes = git.text("status", ["--porcelain", "-z", "--no-renames", "-uall", "--", ".tacit"])?;
    Ok(Some(changes.split('\0').filter(|change| change.ends_with(".md") && !change[..2].contains('D')).count()))
}

fn version_of(located: &Located, wanted: &Revision) -> Result<RecordFile> {
    let (all, failure) = versions(located);
    let old = all.into_iter().find(|version| version.revision == *wanted);
    old.and_then(|old| RecordFile::parse(&old.path, &old.text).ok()).ok_or_else(|| {
        failure.unwrap_or_else(|| {
            Error::new(Code::NotFound, format!("it has no revision {wanted}"), "`tacit note history` lists them.")
        })
    })
}

fn as_it_was(store: &Arc<Store>, version: Version) -> Option<Located> {
    let record = RecordFile::parse(&version.path, &version.text).ok()?.record;
    let (kind, scope) = (record.kind.clone()?, scope_of(store, &version.path));
    let folder = version.path.parts().find_map(Folder::named)?;
    let reader = store.reader(match folder {
        Folder::Memories => "memories",
        Folder::Contexts => "contexts",
        Folder::Learning => "lessons",
        _ => return None,
    })?;
    let place = format!("{folder}/{}~{}", tacit_text::slug(&record.title), record.id).parse().ok()?;
    let entry = record_entry(&record, folder, scope, place, &kind);
    Some(Located { store: store.clone(), reader, file: version.path, entry })
}

fn git_of(store: &Store) -> Option<&Git> {
    store.project.as_ref().filter(|_| store.kind == StoreKind::Checkout)?.git.as_ref()
}

/// Empty if git fails, so that every vanished record can still be restored.
fn ever_committed(store: &Store) -> HashSet<String> {
    let paths = git_of(store).and_then(|git| {
        git.text("log", ["--all", "--format=", "--name-only", "--no-renames", "--", ".tacit"])
            .or_log("list the committed notes")
    });
    paths.unwrap_or_default().lines().map(str::to_owned).collect()
}

/// Oldest first, ending with the file as it is now. With them comes git's failure, if it withheld some.
fn versions(located: &Located) -> (Vec<Version>, Option<Error>) {
    let Located { store, file, entry, .. } = located;
    let version = |at, by, action: String, text: String| Version {
        revision: Revision::of(&text),
        at,
        by,
        action,
        base: store.shelf.base().to_owned(),
        path: file.clone(),
        text,
    };
    let mut all = store.history.versions(&entry.id);
    let mut failure = None;
    for found in git_of(store).map(|git| commits(git, file)).unwrap_or_default() {
        let Ok((at, by, commit, text)) = found.map_err(|cause| failure = Some(cause)) else { continue };
        let committed = version(at, by, format!("committed in {commit}"), text);
        match all.iter_mut().find(|known| known.revision == committed.revision) {
            Some(found) if found.action == "found" => *found = committed,
            Some(_) => {}
            None => all.push(committed),
        }
    }
    all.sort_by_key(|version| version.at);
    if let Ok(text) = store
        .shelf
        .text(file)
        .map_err(drop)
        .and_then(|text| if all.last().is_some_and(|last| last.text == text) { Err(()) } else { Ok(text) })
    {
        all.push(version(Timestamp::now(), Actor::Unknown, "as the file is now".to_owned(), text));
    }
    (all, failure)
}

fn commits(git: &Git, file: &RelPath) -> Vec<Result<(Timestamp, Actor, String, String)>> {
    let options = [MOST_COMMITS, "--reverse", "--no-renames", "--format=%h %aI %an", "--", file.as_str()];
    let log = match git.text("log", options) {
        Ok(log) => log,
        Err(_) if git.is_unborn() => String::new(),
        Err(cause) => return vec![Err(cause)],
    };
    let commit = |line: &str| {
        let (commit, rest) = line.split_once(' ')?;
        let (at, name) = rest.split_once(' ')?;
        let at = at.parse().ok()?;
        match git.run("cat-file", ["blob", &format!("{commit}:{file}")]) {
            Ok(bytes) => Some(Ok((at, Actor::Person(name.to_owned()), commit.to_owned(), tacit_text::decode(&bytes)))),
            // This commit deleted it.
            Err(_) if git.run("ls-tree", [commit, "--", file.as_str()]).is_ok_and(|listed| listed.is_empty()) => None,
            Err(cause) => Some(Err(cause)),
        }
    };
    log.lines().filter_map(commit).collect()
}
