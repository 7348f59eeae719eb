//! Brings every index up to date on request, and clears the cache of what nothing uses.

use std::{fs, path::Path, sync::Arc, time::Duration};

use serde::Serialize;
use tacit_kinds::resources::{self, Documents};
use tacit_knowledge::{
    Catalog,
    catalog::{Reader, Store, StoreKind, children, knowledge_files},
    meaning::{self, Mode, all_cores},
};
use tacit_model::{Code, OrLog, Purpose, Result, joined};
use tacit_project::Call;
use tacit_provenance::{code, commits};

/// Indexes of other versions and models may belong to a binary that is still in use, so they get this long.
const UNUSED_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// How long a run works on the blame of busy files. The next run goes on from there.
const BRIEF_BLAME: Duration = Duration::from_secs(8);
const LONG_BLAME: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, Default)]
pub struct Index {
    /// Stop before embedding.
    pub lexical: bool,
    /// Leave out the vectors of code and of the checkout's documents, and of all but the newest commits.
    pub knowledge: bool,
    /// Throw the indexes away first. Vectors are reused.
    pub rebuild: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Indexed {
    pub files: usize,
    pub symbols: usize,
    pub records: usize,
    pub mode: Mode,
    /// Why nothing was embedded, if that was wanted, or why the index will not last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

/// Waits until all is indexed and embedded.
pub fn index(catalog: &Catalog, call: &Call, request: Index) -> Result<Indexed> {
    let stores = catalog.own_stores();
    if request.rebuild {
        stores.iter().try_for_each(|store| catalog.with_index(store, |index| index.database().reset()))?;
    }
    let view = catalog.view(call, Purpose::List)?;
    let (walked, apart): (Vec<_>, Vec<_>) = stores.iter().partition(|store| store.kind == StoreKind::Checkout);
    let count = |stores: &[&Arc<Store>]| -> Result<usize> {
        stores.iter().map(|store| catalog.count_records(call, &view, store)).sum()
    };
    let settle = |store: &Arc<Store>| {
        catalog.with_index(store, |index| {
            index.database().settle();
            Ok(())
        })
    };
    let (counted, history, records) = std::thread::scope(|scope| {
        let history = scope.spawn(|| {
            commits::index_commits(catalog, call, request.rebuild)?;
            catalog.own.history.iter().try_for_each(settle)
        });
        // Only the checkout's store needs what the walk for the code finds.
        let apart = scope.spawn(|| -> Result<usize> {
            walked.iter().try_for_each(|store| catalog.with_index(store, |_| Ok(())))?;
            let records = count(&apart)?;
            apart.iter().copied().try_for_each(settle).map(|()| records)
        });
        let counted = code::index_code(catalog, call, request.rebuild);
        (counted, joined(history), joined(apart))
    });
    let ((files, symbols), records) = (counted?, records?);
    call.cancel.check()?;
    resources::read_documents(catalog, call)?;
    tacit_provenance::adr::prepare_links(catalog, call);
    tacit_kinds::sessions::link_chats(catalog, call).or_log("link chats to code");
    let mut indexed = Indexed { files, symbols, records: records + count(&walked)?, mode: Mode::Lexical, notice: None };
    if !request.lexical {
        match meaning::fetch_model(catalog, call)
            .and_then(|()| {
                stores.iter().try_for_each(|store| {
                    meaning::embed_store_but(
                        catalog,
                        call,
                        store,
                        request.knowledge.then(|| Documents.name()),
                        all_cores(),
                        None,
                    )
                })
            })
            .and_then(|()| match history {
                Ok(()) => commits::embed_commits(catalog, call, !request.knowledge, all_cores()),
                Err(_) => Ok(()),
            })
            .and_then(|()| if request.knowledge { Ok(()) } else { code::embed_code(catalog, call) })
        {
            Ok(()) => indexed.mode = Mode::Hybrid,
            Err(cause) if cause.code == Code::Cancelled => return Err(cause),
            Err(cause) => indexed.notice = Some(format!("Indexed by words only: {}. {}", cause.message, cause.hint)),
        }
        commits::blame_ahead(catalog, call, if request.knowledge { BRIEF_BLAME } else { LONG_BLAME });
        collect_unused(catalog);
    }
    let notices = [
        indexed.notice.take(),
        history.err().map(|cause| cause.message),
        unsaved_notice(catalog).or_else(|| code::unsaved_code_notice(catalog)),
    ];
    indexed.notice = notices.into_iter().flatten().reduce(|first, second| format!("{first} {second}"));
    Ok(indexed)
}

fn unsaved_notice(catalog: &Catalog) -> Option<String> {
    let is_unsaved =
        |store: &Arc<Store>| catalog.with_index(store, |index| Ok(index.database().is_overlaid())) == Ok(true);
    let store = catalog.own_stores().into_iter().find(is_unsaved)?;
    Some(format!("The index is not saved: {} is locked, full or read-only.", store.cache.display()))
}

/// Embeds all knowledge that has no vector yet.
pub fn embed(catalog: &Catalog, call: &Call, threads: usize) -> Result<()> {
    resources::read_documents(catalog, call)?;
    catalog.own_stores().iter().try_for_each(|store| meaning::embed_store(catalog, call, store, threads, None))
}

/// For a server, which has time: reads the new commits, the ADRs that they cite, and the blame that edits will need.
pub fn follow_history(catalog: &Catalog, call: &Call, threads: usize) -> Result<()> {
    tacit_provenance::adr::prepare_links(catalog, call);
    tacit_kinds::sessions::link_chats(catalog, call).or_log("link chats to code");
    call.at_low_priority(|| commits::blame_ahead(catalog, call, LONG_BLAME));
    commits::embed_commits(catalog, call, false, threads)
}

fn collect_unused(catalog: &Catalog) {
    code::collect_code_indexes(catalog, is_unused);
    let stores = [catalog.own_stores(), catalog.own.history.iter().cloned().collect()].concat();
    let in_use: Vec<_> = stores.iter().map(|store| store.cache.clone()).collect();
    let current: Vec<_> = stores.iter().filter_map(|store| catalog.index_file(store).ok()).collect();
    for folder in ["checkouts", "stores"].into_iter().flat_map(|group| children(&catalog.environment.cache.join(group)))
    {
        if !in_use.contains(&folder) && is_unused(&folder) && children(&folder).iter().all(|child| is_unused(child)) {
            fs::remove_dir_all(&folder).or_log("remove an unused index");
        }
    }
    for file in in_use.iter().flat_map(|folder| knowledge_files(folder)) {
        if !current.contains(&file) && is_unused(&file) {
            tacit_index::database::delete(&file);
        }
    }
}

fn is_unused(path: &Path) -> bool {
    path.metadata()
        .and_then(|metadata| metadata.modified())
        .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > UNUSED_FOR))
}
