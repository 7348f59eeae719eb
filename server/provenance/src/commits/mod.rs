//! The branch's commits as entries of `history`, and as links to the lines that they wrote.

mod ahead;
mod blame;
mod sync;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock},
};

use tacit_codemap::history::{Gap, Past, Said};
use tacit_disk::Stamp;
use tacit_knowledge::{
    Catalog,
    catalog::{Located, Reader, Reading, Store, StoreKind, not_found},
};
use tacit_model::{Actor, Code, Entry, Error, Folder, Id, RelPath, Result, Scope, Signature, Source, details};
use tacit_project::{Call, locked};
use tacit_text::{OVERVIEW_CHARS, clip, first_sentence};

pub use ahead::{blame_ahead, blame_later};
pub use blame::{Blames, Effort};
pub use sync::{embed_commits, index_commits, search_notice};

use crate::history::COMMIT;

/// Git's own choice for the largest repositories. With ten, a million commits would hold two that are alike.
pub(crate) const ID_DIGITS: usize = 12;
const MOST_AT_HAND: usize = 200;

/// Its files are the commits' hashes.
pub struct Commits;

/// Commits that recall has just met. A commit never changes, so reading it again needs no run of git.
#[derive(Default)]
struct AtHand(Mutex<HashMap<String, Arc<Said>>>);

fn at_hand(store: &Store) -> Option<Arc<AtHand>> {
    Some(store.project.as_ref()?.tracker.slots.get(AtHand::default))
}

impl Reader for Commits {
    fn name(&self) -> &'static str {
        "commits"
    }

    fn serves(&self, store: StoreKind) -> bool {
        store == StoreKind::History
    }

    fn files(&self, _: &Store) -> Vec<(RelPath, Stamp)> {
        Vec::new()
    }

    fn watched(&self, _: &Store) -> Vec<RelPath> {
        Vec::new()
    }

    fn source(&self, _: &Store, _: &RelPath) -> Option<PathBuf> {
        None
    }

    fn refresh(&self, catalog: &Catalog, call: &Call, store: &Store) -> Option<Result<()>> {
        Some(sync::follow_head(catalog, call, store))
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        let known = at_hand(store).and_then(|known| locked(&known.0).get(file.as_str()).cloned());
        let asked = || {
            let git = store.project.as_ref()?.git.as_ref()?;
            let past = Past { git, stop: &|| false, gap: &OnceLock::new() };
            past.said(&[file.to_string()], past.forge_page().as_deref()).pop().map(Arc::new)
        };
        let said = known.or_else(asked).ok_or_else(|| not_found(file.as_str()))?;
        Ok(Reading { entries: vec![entry(&said)?], problems: Vec::new() })
    }
}

fn entry(said: &Said) -> Result<Entry> {
    let short = said.id.get(..ID_DIGITS).unwrap_or(&said.id);
    let place = format!("{}/{}", Folder::History, said.id).parse()?;
    let title = if said.subject.is_empty() { "(no message)" } else { &said.subject };
    let mut entry = Entry::new(Folder::History, Scope::Main, short.parse()?, place, COMMIT, title);
    entry.standing.recallable = said.has_reason;
    entry.text = format!("{title}\n\n{}", said.body).trim_end().to_owned();
    entry.summary = if said.body.is_empty() { title.to_owned() } else { first_sentence(&said.body) };
    entry.overview = clip(&entry.text, OVERVIEW_CHARS);
    entry.revision = short.into();
    let by = if said.is_by_bot { Actor::Extraction(said.author.clone()) } else { Actor::Person(said.author.clone()) };
    entry.generated = Signature { by, at: Some(said.at) };
    let links: Vec<String> = said.links.iter().map(|link| link.label.clone()).collect();
    // A trailer is left out of the text, and its issue or advisory must still find the commit.
    let unsaid: Vec<&str> = links.iter().map(String::as_str).filter(|label| !entry.text.contains(label)).collect();
    if !unsaid.is_empty() {
        entry.text = format!("{}\n\n{}", entry.text, unsaid.join(", "));
    }
    let source = |link: &tacit_codemap::history::Link| {
        Some(Source { resource: link.url.clone()?, title: Some(link.label.clone()), ..Source::default() })
    };
    entry.sources = said.links.iter().filter_map(source).collect();
    entry.details = details::Commit { id: said.id.clone(), url: said.url.clone(), links }.into();
    Ok(entry)
}

/// A commit that a link led to. The index of `history` is not opened.
pub fn located(catalog: &Catalog, said: &Arc<Said>) -> Option<Located> {
    let store = catalog.own.history.clone()?;
    let known = at_hand(&store)?;
    let mut known = locked(&known.0);
    if known.len() >= MOST_AT_HAND {
        known.clear();
    }
    known.insert(said.id.clone(), said.clone());
    Some(Located { store, reader: &Commits, file: said.id.parse().ok()?, entry: entry(said).ok()? })
}

/// The commit that a record of a recall names, straight from git.
pub fn by_id(catalog: &Catalog, id: &Id) -> Option<Located> {
    let store = catalog.own.history.clone().filter(|_| id.as_str().len() == ID_DIGITS)?;
    let file: RelPath = id.as_str().parse().ok()?;
    let entry = Commits.read(&store, &file).ok()?.entries.pop()?;
    Some(Located { store, reader: &Commits, file, entry })
}

fn failure(gap: &Gap) -> Error {
    Error::new(Code::Io, gap.to_string(), "Check the repository with `git log -1` and `git fsck`.")
}
