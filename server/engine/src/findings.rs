//! What a checkout had to tell before anyone wrote a note: for the end of a set-up.

use serde::Serialize;
use tacit_index::knowledge::Filter;
use tacit_kinds::sessions;
use tacit_knowledge::{Catalog, catalog::Store};
use tacit_model::{Folder, Item, Kind, Purpose, RelPath, Result, Standing};
use tacit_project::Call;
use tacit_provenance::commits;
use tacit_recall::why;

/// The example is one of the files that these commits changed.
const LATEST_COMMITS: usize = 100;
/// Each costs a blame.
const MOST_TRIES: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub struct Findings {
    /// ADRs and records that hold.
    pub decisions: usize,
    /// Commits of this branch that give a reason.
    pub explained_commits: usize,
    pub chats: usize,
    pub why: Option<Example>,
}

/// The first answer of `tacit why` for a file.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub path: RelPath,
    pub item: Item,
}

pub fn findings(catalog: &Catalog, call: &Call) -> Result<Findings> {
    let (project, view) = (catalog.require_project()?, catalog.view(call, Purpose::List)?);
    let (own, mut decisions) = (&catalog.own, 0);
    let folder = format!("{}/{}", Folder::Memories, Kind::Decision.plural());
    for store in [&own.team, &own.private] {
        let counts = catalog.ask_visible(call, &view, store, |index, filter| index.counts(filter))?;
        decisions += counts.get(&folder).copied().unwrap_or(0);
    }
    commits::index_commits(catalog, call, false)?;
    let explained = |store: &Store| -> Result<usize> {
        let gives_reason = |standing: &Standing| standing.recallable;
        Ok(catalog.ask(call, store, |index| index.counts(Filter::seen_by(&gives_reason)))?.values().sum())
    };
    let stop = call.stopper();
    let checkout = project.tracker.checkout(&stop);
    let mut changed = checkout.past().map(|past| past.changed_lately(LATEST_COMMITS)).unwrap_or_default();
    let mut seen = std::collections::HashSet::new();
    changed.retain(|path| seen.insert(path.clone()) && path.under(&project.root).is_file());
    changed.sort_by_key(|path| (tacit_codemap::Language::of(path).is_none(), path.as_str().contains("test")));
    let example = |path: RelPath| {
        let items = why::why(catalog, call, &path.under(&project.root).to_string_lossy()).ok()?.items;
        // A document that names the file seldom says why it is as it is.
        let is_reason = |item: &Item| matches!(item.address.folder(), Some(Folder::Memories | Folder::History));
        let item = items.into_iter().filter(is_reason).find(|item| !why::after_title(item).trim().is_empty())?;
        Some(Example { path, item })
    };
    Ok(Findings {
        decisions,
        explained_commits: own.history.as_deref().map_or(Ok(0), explained)?,
        chats: sessions::list_chats(catalog, call, own, &catalog.address(&Folder::Sessions.to_string())?)?.len(),
        why: changed.into_iter().take(MOST_TRIES).find_map(example),
    })
}
