//! Vectors for queries and passages. Without a model everything goes on with words, and says so.

use std::{
    fs,
    num::NonZero,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use tacit_disk::Lock;
use tacit_index::{
    knowledge::{KnowledgeIndex, Unembedded},
    vectors::VectorCache,
};
use tacit_model::{Code, Digest, Error, OrLog, Result};
use tacit_project::{Call, Workdir, locked};
use tacit_providers::{Embedder, MiniLm};
use tacit_text::is_english;

use crate::{
    Catalog,
    catalog::{Store, StoreKind},
    models::{self, Decider, EmbedderKind, Hurried, within},
};

/// After a failed download, searches go on with words for this long before they try again. `index` always tries.
const DOWNLOAD_PAUSE: Duration = Duration::from_secs(600);

const FAILED_DOWNLOAD_FILE: &str = "download-failed";

/// Vectors are saved this often, so a kill loses little.
const PASSAGES_A_BATCH: usize = 64;

/// So many of the newest commits that give a reason get a vector unasked, for their first passage. It takes a core some seconds.
pub const UNASKED_COMMITS: u32 = 200;

/// A batch takes a core about three seconds, so a process that keeps the turn this long is frozen or starved.
const TURN_PATIENCE: Duration = Duration::from_secs(10);

/// What produced an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Words and meaning.
    Hybrid,
    Lexical,
}

/// Names a space of vectors. Each has its own indexes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Embedding {
    pub identity: String,
    pub dimensions: usize,
}

#[derive(Default)]
pub struct Meaning {
    embedder: Mutex<Option<Arc<dyn Embedder>>>,
    pub decider: Decider,
    cache: Mutex<Option<(String, VectorCache)>>,
    /// The last wait for a turn was in vain, so there is none until a turn has been seen free again.
    turn_is_stuck: AtomicBool,
}

pub fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Known without loading anything.
pub fn embedding(workdir: &Workdir) -> Result<Embedding> {
    models::embedding_settings(workdir)?.space()
}

/// Goes by the sizes of its files alone.
pub fn has_model(workdir: &Workdir) -> bool {
    !embeds_with_builtin(workdir) || MiniLm::is_present(&workdir.environment.models)
}

/// As `has_model`, and its files have their digests.
pub fn has_whole_model(workdir: &Workdir) -> bool {
    !embeds_with_builtin(workdir) || MiniLm::is_whole(&workdir.environment.models)
}

fn embeds_with_builtin(workdir: &Workdir) -> bool {
    models::embedding_settings(workdir).is_ok_and(|settings| settings.provider == EmbedderKind::Builtin)
}

/// Downloads the model unless a whole copy is there. Any other embedder is only started.
pub fn fetch_model(catalog: &Catalog, call: &Call) -> Result<()> {
    if !embeds_with_builtin(catalog) {
        return embedder(catalog, call).map(drop);
    }
    let models = &catalog.environment.models;
    if catalog.environment.offline {
        let unavailable = |cause: Error| {
            Error::new(
                Code::Unavailable,
                format!("{}, and TACIT_OFFLINE is set", cause.message),
                "Unset it and run `tacit index`.",
            )
        };
        return MiniLm::load(models).map(drop).map_err(unavailable);
    }
    let fetched = MiniLm::fetch_from(models::hub(catalog), models, &*call.progress, &call.cancel);
    let marker = catalog.environment.cache.join(FAILED_DOWNLOAD_FILE);
    let marked = if fetched.is_ok() { fs::remove_file(marker) } else { fs::write(marker, "") };
    marked.or_log("note how a download ended");
    fetched
}

/// Loads the model once, fetching it first if the call allows that.
pub fn embedder(catalog: &Catalog, call: &Call) -> Result<Arc<dyn Embedder>> {
    let settings = models::embedding_settings(catalog)?;
    let identity = settings.space()?.identity;
    let load = || {
        let mut slot = locked(&catalog.meaning.embedder);
        let embedder = match slot.take().filter(|embedder| embedder.identity() == identity) {
            Some(embedder) => embedder,
            None => models::start_embedder(catalog, &settings)?,
        };
        Ok(slot.insert(embedder).clone())
    };
    if settings.provider != EmbedderKind::Builtin {
        let inner: Result<Arc<dyn Embedder>> = load();
        let Some(deadline) = call.deadline else { return inner };
        let until = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        return Ok(Arc::new(Hurried { inner: inner?, until }));
    }
    let failed_lately = || {
        let failed =
            catalog.environment.cache.join(FAILED_DOWNLOAD_FILE).metadata().and_then(|marker| marker.modified());
        failed.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < DOWNLOAD_PAUSE))
    };
    load().or_else(|cause: Error| {
        if call.downloads && !failed_lately() { fetch_model(catalog, call).and_then(|()| load()) } else { Err(cause) }
    })
}

pub fn with_vector_cache<T>(catalog: &Catalog, work: impl FnOnce(&mut VectorCache) -> Result<T>) -> Result<T> {
    let identity = embedding(catalog)?.identity;
    let mut slot = locked(&catalog.meaning.cache);
    let open = match slot.take().filter(|(open, _)| *open == identity) {
        Some(open) => open,
        None => (
            identity.clone(),
            VectorCache::open(&catalog.environment.cache.join(format!("vectors-1-{identity}.sqlite")))?,
        ),
    };
    work(&mut slot.insert(open).1)
}

/// Held for one batch of a long job. All of a project's work trees have much the same texts in the same order, so
/// processes that take turns find each other's vectors in the cache, where they would else all make the same ones.
pub fn embedding_turn(catalog: &Catalog) -> Option<Lock> {
    let file = catalog.environment.cache.join("turns").join(catalog.project()?.key.as_str());
    let is_stuck = &catalog.meaning.turn_is_stuck;
    let turn = Lock::acquire(&file, Duration::ZERO).or_else(|cause| match cause.code {
        Code::Busy if !is_stuck.load(Ordering::Relaxed) => {
            within(Instant::now() + TURN_PATIENCE, "another process", move || Lock::inherit(&file))
        }
        _ => Err(cause),
    });
    is_stuck.store(turn.is_err(), Ordering::Relaxed);
    turn.ok()
}

/// A vector for each text, from the cache where it has one. Those not reached by `stop` or a cancel are None.
///
/// The model runs on `threads` threads. What they made before a failure is kept.
pub fn embed_texts(
    catalog: &Catalog,
    call: &Call,
    texts: &[&str],
    threads: usize,
    stop: Option<Instant>,
) -> Result<Vec<Option<Vec<f32>>>> {
    let digests: Vec<Digest> = texts.iter().map(Digest::of).collect();
    let mut vectors = with_vector_cache(catalog, |cache| cache.get(&digests)).unwrap_or_default();
    let mut seen = std::collections::HashSet::new();
    let missing: Vec<(Digest, &str)> = digests.iter().copied().zip(texts.iter().copied()).collect();
    let missing: Vec<_> =
        missing.into_iter().filter(|(digest, _)| !vectors.contains_key(digest) && seen.insert(*digest)).collect();
    if !missing.is_empty() {
        let embedder = self::embedder(catalog, call)?;
        let helpers = threads.clamp(1, missing.len()) - 1;
        let queue = Mutex::new(missing.into_iter());
        let in_time = || !call.cancel.is_cancelled() && stop.is_none_or(|stop| Instant::now() < stop);
        let next = || in_time().then(|| locked(&queue).next()).flatten();
        let made = Mutex::new(Vec::new());
        let work = || {
            let embed = |(digest, text)| embedder.embed(text).map(|vector| locked(&made).push((digest, vector)));
            call.at_low_priority(|| std::iter::from_fn(next).try_for_each(embed))
        };
        let outcome = std::thread::scope(|scope| {
            let helpers: Vec<_> = (0..helpers).map(|_| scope.spawn(work)).collect();
            let own = work();
            let theirs = helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|_| Err(Error::internal("the embedder panicked"))));
            theirs.fold(own, Result::and)
        });
        let made = std::mem::take(&mut *locked(&made));
        if !made.is_empty() {
            with_vector_cache(catalog, |cache| cache.put(&made)).or_log("cache vectors");
        }
        outcome?;
        vectors.extend(made);
    }
    Ok(digests.iter().map(|digest| vectors.get(digest).cloned()).collect())
}

/// Gives a store's waiting passages their vectors, until none is left or `stop` comes.
pub fn embed_store(catalog: &Catalog, call: &Call, store: &Store, threads: usize, stop: Option<Instant>) -> Result<()> {
    match store.kind {
        StoreKind::History => embed_newest(catalog, call, store, Some(UNASKED_COMMITS), threads, stop),
        _ => embed_store_but(catalog, call, store, None, threads, stop),
    }
}

/// As `embed_store`, for the entries that recall may offer, or for the start of so many of the newest.
pub fn embed_newest(
    catalog: &Catalog,
    call: &Call,
    store: &Store,
    most: Option<u32>,
    threads: usize,
    stop: Option<Instant>,
) -> Result<()> {
    let waiting = catalog.ask(call, store, |index| index.waiting_among_newest(most))?;
    let batch = |index: &mut KnowledgeIndex, done: usize| {
        index.unembedded_of(&waiting[done..waiting.len().min(done + PASSAGES_A_BATCH)])
    };
    embed_batches(catalog, call, store, waiting.len(), batch, threads, stop)
}

/// As `embed_store`, without the passages of one reader.
pub fn embed_store_but(
    catalog: &Catalog,
    call: &Call,
    store: &Store,
    reader: Option<&str>,
    threads: usize,
    stop: Option<Instant>,
) -> Result<()> {
    let total = catalog.ask(call, store, |index| index.totals())?.unembedded;
    embed_batches(catalog, call, store, total, |index, _| index.unembedded(PASSAGES_A_BATCH, reader), threads, stop)
}

/// `batch` gives the next passages, after so many of `total` are done.
fn embed_batches(
    catalog: &Catalog,
    call: &Call,
    store: &Store,
    total: usize,
    batch: impl Fn(&mut KnowledgeIndex, usize) -> Result<Vec<Unembedded>>,
    threads: usize,
    stop: Option<Instant>,
) -> Result<()> {
    let report = |done: usize| {
        if total > PASSAGES_A_BATCH {
            call.progress.count("Embedding notes", done.min(total), total);
        }
    };
    let mut done = 0;
    let mut work = || {
        while done < total && stop.is_none_or(|stop| Instant::now() < stop) {
            call.cancel.check()?;
            report(done);
            let _turn = stop.is_none().then(|| embedding_turn(catalog));
            let waiting = catalog.with_index(store, |index| batch(index, done))?;
            done += PASSAGES_A_BATCH;
            if waiting.is_empty() {
                continue;
            }
            // English needs no look at the model, whose vectors may all be in the cache.
            let is_read =
                |text: &str| is_english(text) || embedder(catalog, call).map_or(true, |model| model.reads(text));
            let (waiting, unread): (Vec<_>, Vec<_>) = waiting.into_iter().partition(|passage| is_read(&passage.text));
            let texts: Vec<&str> = waiting.iter().map(|passage| passage.text.as_str()).collect();
            let vectors = embed_texts(catalog, call, &texts, threads, stop)?;
            let made = waiting.into_iter().zip(vectors).filter(|(_, vector)| vector.is_some());
            let made: Vec<_> = made.chain(unread.into_iter().map(|passage| (passage, None))).collect();
            catalog.with_index(store, |index| index.put_vectors(&made))?;
        }
        Ok(())
    };
    let outcome = work();
    report(total);
    outcome
}
