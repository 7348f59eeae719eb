//! Forgets a record: a person purges it, and an agent only hides it.

use std::fs;

use serde::Serialize;
use tacit_index::knowledge::{Filter, embedded_texts, sameness};
use tacit_model::{Code, Digest, Folder, Item, Purpose, RelPath, Result, Revision, Scope, Viewer};
use tacit_store::{RecordFile, signature_value};

use super::edit::may_change;
use crate::{
    Call, Engine,
    catalog::Located,
    indexing::knowledge_files,
    proposals::Change,
    records::{OpenRecord, expect_revision, record_entry},
    store::{Store, StoreKind},
};

#[derive(Clone, Debug, Serialize)]
pub struct Forgotten {
    #[serde(flatten)]
    pub item: Item,
    /// False if it was only hidden, which a person can undo.
    pub purged: bool,
    /// Where copies may still be, out of Tacit's reach.
    pub remains: Vec<String>,
}

impl Engine {
    pub fn forget_memory(&self, call: &Call, reference: &str, revision: Option<&Revision>) -> Result<Forgotten> {
        let mut open = match self.open_memory(call, reference, revision) {
            Err(missing) if missing.code == Code::NotFound => {
                let lost = self.lost(call, reference)?.ok_or(missing)?;
                expect_revision(&lost.entry.id, &lost.entry.revision, revision)?;
                let item = self.item(&lost);
                return Ok(Forgotten { item, purged: true, remains: self.purge(call, &lost, || Ok(()))? });
            }
            open => open?,
        };
        if call.viewer.is_person() {
            return self.purge_record(call, &open);
        }
        if !may_change(call, &open.located.entry, self.writes_drafts(call)?) {
            let change = Change::retire(&open);
            return Ok(Forgotten {
                item: self.propose_instead(call, open, change)?,
                purged: false,
                remains: Vec::new(),
            });
        }
        open.front.set("forgotten", signature_value(&self.signature(call)));
        let hidden = self.save_record(call, open, "hidden")?;
        Ok(Forgotten { item: self.item(&hidden), purged: false, remains: Vec::new() })
    }

    /// Removes a record of any kind, with its history and every trace in the cache.
    pub(crate) fn purge_record(&self, call: &Call, open: &OpenRecord) -> Result<Forgotten> {
        call.require_person("purge a record")?;
        let item = self.item(&open.located);
        let Located { store, file, entry, .. } = &open.located;
        // Nothing goes unless the file looks sure to follow.
        self.permit_write(call, store, &entry.standing.scope)?;
        store.shelf.writer()?.expect(file, Some(&open.record.revision))?;
        Ok(Forgotten {
            item,
            purged: true,
            remains: self.purge(call, &open.located, || self.remove_record(call, open))?,
        })
    }

    /// Removes the copies of an entry, given with its text, and has `remove` take its file. Says what remains.
    ///
    /// The file goes last of all that is stored, so that a purge that is cut short can be asked for again.
    pub(crate) fn purge(
        &self,
        call: &Call,
        located: &Located,
        remove: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<String>> {
        let Located { store, entry, file, .. } = located;
        let versions = store.history.versions(&entry.id);
        let earlier = versions.iter().filter_map(|version| RecordFile::parse(&version.path, &version.text).ok());
        let earlier =
            earlier.map(|file| record_entry(&file.record, Folder::Memories, Scope::Main, RelPath::default(), ""));
        let digests: Vec<Digest> = earlier
            .chain([entry.clone(), entry.clone().swapped()])
            .flat_map(|entry| embedded_texts(&entry))
            .map(Digest::of)
            .collect();
        // Now, while history still tells which they are, and again below for one that a server made meanwhile.
        let _ = self.with_vector_cache(|cache| cache.purge(&digests));
        self.purge_from_proposals(&entry.id)?;
        self.forget_summaries(&entry.id);
        store.history.purge(&entry.id)?;
        remove()?;
        self.purge_pages(std::slice::from_ref(&entry.id));
        self.scrub_brief_files(call, store);
        let scrubbed = self.scrub_cache(store, &digests);

        let mut remains = Vec::new();
        if !scrubbed {
            remains.push("the cache, which was in use or read-only: run `tacit index --rebuild`".to_owned());
        }
        if let Some(git) = store
            .project
            .as_ref()
            .and_then(|project| project.git.as_ref())
            .filter(|_| store.kind == StoreKind::Checkout)
        {
            let has =
                |subcommand, arguments: &[&str]| git.text(subcommand, arguments).is_ok_and(|found| !found.is_empty());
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
        if let Some(site) = self.site(&self.view(&Call::new(Viewer::Person), Purpose::Open)?, &store.root) {
            let same = sameness(&entry.text);
            let copies = self.ask(call, &site.private, |index| index.by_sameness(Filter::seen_by(&|_| true), same))?;
            remains.extend(
                copies
                    .iter()
                    .map(|copy| format!("the scope {}: forget {} too", copy.entry.standing.scope, copy.entry.id)),
            );
        }
        let sessions = store.history.0.with_file_name(Folder::Sessions.to_string());
        if fs::read_dir(sessions).is_ok_and(|mut chats| chats.next().is_some()) {
            remains.push("any saved chat that quoted it: search `sessions`".to_owned());
        }
        Ok(remains)
    }

    /// Clears what was just removed from a store out of the cache, with the vectors of `digests`. False if some may be left.
    pub(crate) fn scrub_cache(&self, store: &Store, digests: &[Digest]) -> bool {
        let current = self.index_file(store).ok();
        let others = knowledge_files(&store.cache).into_iter().filter(|other| Some(other) != current.as_ref());
        others.for_each(|other| tacit_index::database::delete(&other));
        self.with_index(store, |index| Ok(index.database().scrub())).unwrap_or(false)
            & self.with_vector_cache(|cache| cache.purge(digests)).unwrap_or(false)
    }
}
