//! Work that a server gives the model unasked, if the user's settings say so, within a small fixed budget.

use std::{collections::BTreeSet, fs, path::PathBuf, sync::Mutex, time::Duration};

use serde::Deserialize;
use tacit_kinds::sessions::{self, chat_id};
use tacit_knowledge::{Catalog, models};
use tacit_model::{Code, Folder, Id, OrLog, Result, Revision};
use tacit_project::{Call, locked};
use tacit_recall::search::{self, Search};

use super::{
    commit::{Committed, commit_chat},
    summary::summarize,
};
use crate::{Engine, tree};

const A_PASS: usize = 2;

const A_PROCESS: usize = 20;

/// Some hosts never say that a chat has ended. One that has been quiet this long has.
const QUIET: Duration = Duration::from_secs(30 * 60);

const ENDED: &[u8] = b"ended";

/// How many of the newest library items are looked at.
const CANDIDATES: usize = 200;

/// What this process has tried, with or without success. Nothing is tried twice.
static SUMMARIES: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

static COMMITS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// `[background]` in the user's settings.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Background {
    /// Summarise library items.
    pub summaries: bool,
    /// Queue a commit when a chat ends.
    pub commits: bool,
}

fn spend(budget: &Mutex<BTreeSet<String>>, id: &Id, revision: &Revision) -> bool {
    let mut tried = locked(budget);
    tried.len() < A_PROCESS && tried.insert(format!("{id} {revision}"))
}

/// One pass. It does nothing, and asks no model, unless a setting is on.
pub fn distill_in_background(engine: &Engine, call: &Call) -> Result<()> {
    let wanted: Background = engine.settings()?.section("background")?;
    if !wanted.summaries && !wanted.commits || models::chat_model(engine).is_err() {
        return Ok(());
    }
    let due = queued_chats(engine, call).into_iter().filter(|_| wanted.commits);
    for (chat, _) in due.filter(|(chat, revision)| spend(&COMMITS, chat, revision)).take(A_PASS) {
        commit_queued(engine, call, &chat)?;
    }
    if wanted.summaries {
        let newest = Search { within: Some(Folder::Library.to_string()), limit: Some(CANDIDATES), ..Search::default() };
        let bare =
            search::search(engine, call, newest)?.items.into_iter().filter(|item| item.details.abstract_by.is_none());
        for item in bare.filter(|item| spend(&SUMMARIES, &item.id, &item.revision)).take(A_PASS) {
            summarize(engine, call, &item.address.to_string())?;
        }
    }
    Ok(())
}

/// Commits every chat that is queued and has ended: for people who run no server.
pub fn commit_queued_chats(engine: &Engine, call: &Call) -> Result<Vec<Committed>> {
    call.require_person("commit a chat")?;
    queued_chats(engine, call).iter().map(|(chat, _)| commit_queued(engine, call, chat)).collect()
}

/// A hook only leaves a mark, since it has no time for a model. `chat` is the host's id.
pub(crate) fn queue_commit(catalog: &Catalog, chat: &str, has_ended: bool) {
    if sessions::saves_chats(catalog)
        && catalog
            .settings()
            .and_then(|settings| settings.section::<Background>("background"))
            .is_ok_and(|wanted| wanted.commits)
    {
        tacit_disk::write_atomic(
            &commit_queue(catalog).join(chat_id(chat).as_str()),
            if has_ended { ENDED } else { b"" },
        )
        .or_log("queue a chat for its commit");
    }
}

fn commit_queued(engine: &Engine, call: &Call, chat: &Id) -> Result<Committed> {
    let committed = commit_chat(engine, call, &format!("{}/{chat}", Folder::Sessions))?;
    tacit_disk::remove(&commit_queue(engine).join(chat.as_str())).map(|()| committed)
}

fn queued_chats(catalog: &Catalog, call: &Call) -> Vec<(Id, Revision)> {
    let due = fs::read_dir(commit_queue(catalog)).into_iter().flatten().flatten().filter_map(|mark| {
        let is_quiet = mark.metadata().ok()?.modified().ok()?.elapsed().is_ok_and(|age| age >= QUIET);
        let chat: Id = mark.file_name().to_str()?.parse().ok()?;
        if !is_quiet && fs::read(mark.path()).ok()? != ENDED {
            return None;
        }
        let read = tree::read(catalog, call, &format!("{}/{chat}", Folder::Sessions));
        if read.as_ref().is_err_and(|cause| cause.code == Code::NotFound) {
            fs::remove_file(mark.path()).or_log("take a chat off the queue");
        }
        Some((chat, read.ok()?.item.revision))
    });
    due.collect()
}

fn commit_queue(catalog: &Catalog) -> PathBuf {
    catalog.own.private.shelf.base().join("commit-queue")
}
