//! Removes a record of any kind for good, with every copy that Tacit holds.

use std::fs;

use serde::Serialize;
use tacit_index::knowledge::{Filter, embedded_texts, sameness};
use tacit_knowledge::{
    Catalog,
    catalog::{self, Located, Store, StoreKind, knowledge_files},
    meaning,
    records::{self, OpenRecord, record_entry},
    summaries,
};
use tacit_model::{Digest, Folder, Item, OrLog, Purpose, RelPath, Result, Scope};
use tacit_project::{Call, pages};
use tacit_provenance::judgement;
use tacit_store::RecordFile;

#[derive(Clone, Debug, Serialize)]
pub struct Forgotten {
    #[serde(flatten)]
    pub item: Item,
    /// False if it was only hidden, which a person can undo.
    pub purged: bool,
    /// Where copies may still be, out of Tacit's reach.
    pub remains: Vec<String>,
}

/// Removes a record of any kind, with its history and every trace in the cache.
pub(crate) fn purge_record(catalog: &Catalog, call: &Call, open: &OpenRecord) -> Result<Forgotten> {
    call.require_person("purge a note")?;
    let item = judgement::item(catalog, call, &open.located);
    let Located { store, file, entry, .. } = &open.located;
    // Nothing goes unless the file looks sure to follow.
    records::permit_write(catalog, call, store, &entry.standing.scope)?;
    store.shelf.writer()?.expect(file, Some(&open.record.revision))?;
    Ok(Forgotten {
        item,
        purged: true,
        remains: purge(catalog, call, &open.located, || records::remove_record(catalog, call, open))?,
    })
}

/// Removes the copies of an entry, given with its text, and has `remove` take its file. Says what remains.
///
/// The file goes last of all that is stored, so that a purge that is cut short can be asked for again.
pub(crate) fn purge(
    catalog: &Catalog,
    call: &Call,
    located: &Located,
    remove: impl FnOnce() -> Result<()>,
) -> Result<Vec<String>> {
    let Located { store, entry, file, .. } = located;
    let versions = store.history.versions(&entry.id);
    let earlier = versions.iter().filter_map(|version| RecordFile::parse(&version.path, &version.text).ok());
    let earlier = earlier.map(|file| record_entry(&file.record, Folder::Memories, Scope::Main, RelPath::default(), ""));
    let digests: Vec<Digest> = earlier
        .chain([entry.clone(), entry.clone().swapped()])
        .flat_map(|entry| embedded_texts(&entry))
        .map(Digest::of)
        .collect();
    // Now, while history still tells which they are, and again below for one that a server made meanwhile.
    meaning::with_vector_cache(catalog, |cache| cache.purge(&digests)).or_log("purge the vectors of a note");
    catalog.wiring.readers.iter().try_for_each(|reader| reader.purge_quotes(catalog, &entry.id))?;
    summaries::forget_summaries(catalog, &entry.id);
    store.history.purge(&entry.id)?;
    remove()?;
    pages::purge_pages(catalog, std::slice::from_ref(&entry.id));
    catalog::note_withdrawal(catalog, call, store);
    let scrubbed = scrub_cache(catalog, store, &digests);

    let mut remains = Vec::new();
    if !scrubbed {
        remains.push("the cache, which was in use or read-only: run `tacit index --rebuild`".to_owned());
    }
    if let Some(git) =
        store.project.as_ref().and_then(|project| project.git.as_ref()).filter(|_| store.kind == StoreKind::Checkout)
    {
        let has = |subcommand, arguments: &[&str]| git.text(subcommand, arguments).is_ok_and(|found| !found.is_empty());
        if has("log", &["--all", "-1", "--format=%h", "--", file.as_str()]) {
            remains.push(format!("git history, and teammates' clones: commit the removal of {file}"));
        } else if has("ls-files", &["--", file.as_str()]) {
            remains.push(format!("git's index: run `git rm --cached {file}`"));
        }
        let trees = git.text("worktree", ["list", "--porcelain"]).unwrap_or_default();
        let holding = trees
            .lines()
            .filter_map(|line| line.strip_prefix("worktree "))
            .filter(|tree| file.under(tree.as_ref()).exists());
        remains.extend(holding.map(|tree| format!("the work tree {tree}")));
    }
    if let Some(site) = catalog.site(&catalog.view(&call.afresh_as_person(), Purpose::Open)?, &store.root) {
        let same = sameness(&entry.text);
        let copies = catalog.ask(call, &site.private, |index| index.by_sameness(Filter::seen_by(&|_| true), same))?;
        remains.extend(
            copies.iter().map(|copy| format!("the scope {}: forget {} too", copy.entry.standing.scope, copy.entry.id)),
        );
    }
    let sessions = store.history.0.with_file_name(Folder::Sessions.to_string());
    if fs::read_dir(sessions).is_ok_and(|mut chats| chats.next().is_some()) {
        remains.push("any saved chat that quoted it: search `chats`".to_owned());
    }
    Ok(remains)
}

/// Clears what was just removed from a store out of the cache, with the vectors of `digests`. False if some may be left.
pub(crate) fn scrub_cache(catalog: &Catalog, store: &Store, digests: &[Digest]) -> bool {
    let current = catalog.index_file(store).ok();
    let others = knowledge_files(&store.cache).into_iter().filter(|other| Some(other) != current.as_ref());
    others.for_each(|other| tacit_index::database::delete(&other));
    catalog.with_index(store, |index| Ok(index.database().scrub())).unwrap_or(false)
        & meaning::with_vector_cache(catalog, |cache| cache.purge(digests)).unwrap_or(false)
}
