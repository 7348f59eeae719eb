//! Keeps the index of `history` in line with the checked-out branch.

use std::{
    collections::HashSet,
    sync::{OnceLock, mpsc},
};

use rayon::prelude::*;
use tacit_codemap::history::{Gap, Past};
use tacit_disk::Stamp;
use tacit_index::knowledge::FileChange;
use tacit_knowledge::{
    Catalog,
    catalog::{Reader, Store},
    meaning::{self, UNASKED_COMMITS},
};
use tacit_model::{Entry, Result};
use tacit_project::Call;

use super::{Commits, entry, failure};

/// The commit that the index is whole for. It is empty while the index is being changed.
const HEAD: &str = "head";
const HEAD_STAMP: &str = "head-stamp";
/// Deepening a shallow clone adds commits below the same head.
const EDGE_STAMP: &str = "edge-stamp";
/// As many hashes as fit on any system's command line.
const COMMITS_A_RUN: usize = 500;
/// Hashes are random, so each transaction rewrites most pages of SQLite's indexes. No hook waits for this one.
const COMMITS_A_TRANSACTION: usize = 4000;
/// Any settled stamp: a commit never changes.
const LASTING: Stamp = Stamp(1);

/// Runs no git while the head's stamp is as it was. After that it reads only the commits that came and went.
pub(super) fn follow_head(catalog: &Catalog, call: &Call, store: &Store) -> Result<()> {
    let Some((project, git)) = store.project.as_ref().and_then(|it| Some((it, it.git.as_ref()?))) else {
        return Ok(());
    };
    let (stamp, edge) = (project.tracker.head_stamp(), Stamp::at(&git.common_dir.join("shallow")));
    catalog.with_index(store, |index| index.database().revive())?;
    let mark = |name| catalog.with_index(store, |index| index.mark(name));
    let vouches = |now: Stamp, then: Option<String>| {
        then.and_then(|it| it.parse().ok()).is_some_and(|it| now.vouches_for(Stamp(it)))
    };
    if vouches(stamp, mark(HEAD_STAMP)?) {
        return Ok(());
    }
    let is_same_depth = vouches(edge, mark(EDGE_STAMP)?);
    let old = mark(HEAD)?.filter(|old| !old.is_empty() && is_same_depth);
    let (gap, stop) = (OnceLock::new(), call.stopper());
    let past = Past { git, stop: &stop, gap: &gap };
    let sound = || call.check().and_then(|()| gap.get().map_or(Ok(()), |gap| Err(failure(gap))));
    let head = past.head();
    let (gone, new) = match head.as_deref().zip(old.as_deref()).and_then(|(head, old)| since(past, old, head)) {
        Some(difference) => difference,
        None => {
            let all = head.as_deref().map(|head| past.ids_up_to(head, None)).unwrap_or_default();
            let known = catalog.with_index(store, |index| index.stamps(Commits.name()))?;
            let mut known: HashSet<String> = known.into_keys().map(|id| id.to_string()).collect();
            let new: Vec<String> = all.into_iter().filter(|id| !known.remove(id)).collect();
            (known.into_iter().collect(), new)
        }
    };
    sound()?;
    let set = |head: &str, stamp: Stamp| {
        let marks = [(HEAD, head.to_owned()), (HEAD_STAMP, stamp.0.to_string()), (EDGE_STAMP, edge.0.to_string())];
        catalog.with_index(store, |index| index.set_marks(&marks))
    };
    if !gone.is_empty() || !new.is_empty() {
        set("", Stamp::UNSETTLED)?;
        let gone = gone.iter().map(|id| change(id, Stamp::MISSING, Vec::new())).collect::<Result<Vec<_>>>()?;
        catalog.with_index(store, |index| index.apply(&gone))?;
        add(catalog, call, store, past, &new)?;
        sound()?;
    }
    // If the head moved meanwhile, another process may have written too, and the next look compares everything.
    let is_still = project.tracker.head_stamp().vouches_for(stamp) || past.head() == head;
    if is_still { set(head.as_deref().unwrap_or(""), stamp) } else { set("", Stamp::UNSETTLED) }
}

/// The commits that went and those that came. None if git has thrown the old head away.
fn since(past: Past<'_>, old: &str, head: &str) -> Option<(Vec<String>, Vec<String>)> {
    if old == head {
        return Some(Default::default());
    }
    let gap = OnceLock::new();
    let aside = Past { gap: &gap, ..past };
    Some((aside.ids_up_to(old, Some(head)), aside.ids_up_to(head, Some(old)))).filter(|_| gap.get().is_none())
}

fn change(id: &str, stamp: Stamp, entries: Vec<Entry>) -> Result<FileChange> {
    Ok(FileChange { reader: Commits.name(), path: id.parse()?, stamp, entries, problems: Vec::new() })
}

/// Git reads the next commits while the last are written.
fn add(catalog: &Catalog, call: &Call, store: &Store, past: Past<'_>, ids: &[String]) -> Result<()> {
    let site = past.forge_page();
    let read = |ids: &[String]| -> Result<Vec<FileChange>> {
        let said: Vec<_> = ids.par_chunks(COMMITS_A_RUN).flat_map_iter(|ids| past.said(ids, site.as_deref())).collect();
        said.par_iter().map(|said| change(&said.id, LASTING, vec![entry(said)?])).collect()
    };
    let (sender, batches) = mpsc::sync_channel(1);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let whole = ids.chunks(COMMITS_A_TRANSACTION).map(read).take_while(|_| past.gap.get().is_none());
            whole.into_iter().all(|batch| sender.send(batch).is_ok())
        });
        for (batch, number) in batches.into_iter().zip(1..) {
            catalog.with_index(store, |index| index.apply(&batch?))?;
            if ids.len() > COMMITS_A_TRANSACTION {
                call.progress.count("Reading commits", ids.len().min(number * COMMITS_A_TRANSACTION), ids.len());
            }
        }
        Ok(())
    })
}

/// Indexes the branch's commits by their words.
pub fn index_commits(catalog: &Catalog, call: &Call, rebuild: bool) -> Result<()> {
    let Some(store) = &catalog.own.history else { return Ok(()) };
    if rebuild {
        catalog.with_index(store, |index| index.database().reset())?;
    }
    catalog.ask(call, store, |_| Ok(()))
}

/// Gives vectors to the commits that state a reason: to the newest few, or to all.
pub fn embed_commits(catalog: &Catalog, call: &Call, all: bool, threads: usize) -> Result<()> {
    let Some(store) = &catalog.own.history else { return Ok(()) };
    meaning::embed_newest(catalog, call, store, (!all).then_some(UNASKED_COMMITS), threads, None)
}

/// What a search of `history` could not reach.
pub fn search_notice(catalog: &Catalog, store: &Store) -> Option<String> {
    let is_shallow = store.project.as_ref()?.git.as_ref()?.common_dir.join("shallow").exists();
    let waiting = catalog.with_index(store, |index| index.waiting_among_newest(None)).ok()?.len();
    let by_words = format!(
        "Older commits were searched by words only: unasked, the newest {UNASKED_COMMITS} that give a reason get a vector \
         for their start. \
         `tacit index` does them all."
    );
    [is_shallow.then(|| Gap::Shallow.to_string()), (waiting > 0).then_some(by_words)]
        .into_iter()
        .flatten()
        .reduce(|a, b| format!("{a} {b}"))
}
