//! Gives code its vectors: all of it on request, and within limits unasked.

use std::time::{Duration, Instant};

use starship_battery::{Manager, State};
use tacit_index::code::{CodeQuery, Key, Snapshot};
use tacit_knowledge::{
    Catalog,
    meaning::{self, all_cores},
};
use tacit_model::{Item, Result};
use tacit_project::{Call, Freshness, Project, Workdir};

use super::{KIND, ask_code, code_as_indexed, with_code_vectors};

/// Several minutes of one core. More than that is the user's decision.
const MOST_UNASKED: usize = 20_000;

/// What a few saved files leave to do. Most of it is in the cache, since their other chunks did not change.
const SMALL_BACKLOG: usize = 300;

/// How long a search spends on embedding before it answers.
const QUICK_CATCH_UP: Duration = Duration::from_millis(120);

const THOROUGH_CATCH_UP: Duration = Duration::from_secs(2);

/// A search that would wait for the model also waits, once, for so many files to get a vector each: some seconds a thousand.
const MOST_FILES_AWAITED: usize = 2500;

/// While most chunks lack a vector, a search embeds this many of its best hits, and ranks again. More gained nothing.
const LEADERS: usize = 12;

/// Vectors are saved this often, so a kill loses little.
const CHUNKS_A_BATCH: usize = 64;

struct Pace<'a> {
    threads: usize,
    stop: Option<Instant>,
    /// Asked before each batch.
    goes_on: &'a dyn Fn() -> bool,
}

impl Pace<'_> {
    fn full() -> Self {
        Self { threads: all_cores(), stop: None, goes_on: &|| true }
    }
}

/// Embeds code in the background: files before their chunks, up to a cap, and nothing on battery.
pub fn embed_code_unasked(catalog: &Catalog, call: &Call, threads: usize) -> Result<()> {
    let (Some(project), Some(snapshot)) = (catalog.project(), code_as_indexed(catalog)) else { return Ok(()) };
    let (have, mut missing) = missing_vectors(catalog, project, &snapshot)?;
    missing.truncate(unasked_share(have, missing.len()));
    embed_keys(catalog, call, project, &snapshot, &missing, Pace { threads, stop: None, goes_on: &|| !on_battery() })
}

/// False where the system does not say.
fn on_battery() -> bool {
    let batteries = Manager::new().and_then(|manager| manager.batteries());
    batteries.into_iter().flatten().flatten().any(|battery| battery.state() == State::Discharging)
}

/// Embeds all code that has no vector yet.
pub fn embed_code(catalog: &Catalog, call: &Call) -> Result<()> {
    let Some(project) = catalog.project() else { return Ok(()) };
    ask_code(catalog, call, project, |snapshot| {
        let (_, missing) = missing_vectors(catalog, project, snapshot)?;
        embed_keys(catalog, call, project, snapshot, &missing, Pace::full())
    })
}

/// Embeds a small backlog, so that a file saved a moment ago is found by meaning too. Of a large one it embeds each file
/// if the caller can wait, and returns the vectors of the query's best hits.
pub(super) fn embed_for_search(
    catalog: &Catalog,
    call: &Call,
    project: &Project,
    snapshot: &Snapshot,
    query: CodeQuery<'_>,
) -> Result<Vec<(Key, Vec<f32>)>> {
    let (_, missing) = with_code_vectors(catalog, project, |vectors| vectors.missing(snapshot))?;
    if missing.is_empty() {
        return Ok(Vec::new());
    }
    let time = if call.freshness == Freshness::Quick { QUICK_CATCH_UP } else { THOROUGH_CATCH_UP };
    if missing.len() <= SMALL_BACKLOG {
        let stop = call.optional_deadline(time);
        let pace = Pace { threads: all_cores(), stop: Some(stop), goes_on: &|| Instant::now() < stop };
        embed_keys(catalog, call, project, snapshot, &missing, pace)?;
        return with_code_vectors(catalog, project, |vectors| vectors.prune(snapshot)).map(|()| Vec::new());
    }
    let files = whole_files(&missing);
    if call.downloads && call.deadline.is_none() && files.len() <= MOST_FILES_AWAITED {
        embed_keys(catalog, call, project, snapshot, files, Pace::full())?;
    }
    let query = CodeQuery { limit: LEADERS, ..query };
    let leaders = with_code_vectors(catalog, project, |vectors| snapshot.unembedded_leaders(query, vectors))?;
    vectors_of(catalog, call, snapshot, &leaders, all_cores(), Some(call.optional_deadline(time)))
}

/// Says so if `found` has code, and many of the current project's files still lack their vectors.
pub fn unembedded_code_notice(workdir: &Workdir, found: &[Item]) -> Option<String> {
    found.iter().find(|item| item.kind == KIND)?;
    let (project, snapshot) = (workdir.project()?, code_as_indexed(workdir)?);
    let (_, missing) = with_code_vectors(workdir, project, |vectors| vectors.missing(&snapshot)).ok()?;
    let percent = (100 * whole_files(&missing).len()).div_ceil(snapshot.files().count().max(1));
    (missing.len() > SMALL_BACKLOG && percent > 0)
        .then(|| format!("{percent}% of the code was searched by words only. `tacit index` embeds the rest."))
}

fn whole_files(missing: &[Key]) -> &[Key] {
    &missing[..missing.partition_point(|key| key.ordinal() == 0)]
}

fn missing_vectors(workdir: &Workdir, project: &Project, snapshot: &Snapshot) -> Result<(usize, Vec<Key>)> {
    with_code_vectors(workdir, project, |vectors| vectors.prune(snapshot).and_then(|()| vectors.missing(snapshot)))
}

fn embed_keys(
    catalog: &Catalog,
    call: &Call,
    project: &Project,
    snapshot: &Snapshot,
    keys: &[Key],
    pace: Pace<'_>,
) -> Result<()> {
    let report = |done: usize| {
        if keys.len() > CHUNKS_A_BATCH {
            call.progress.count("Embedding code", done, keys.len());
        }
    };
    let batches = (0..).step_by(CHUNKS_A_BATCH).zip(keys.chunks(CHUNKS_A_BATCH));
    let outcome = batches.take_while(|_| (pace.goes_on)()).try_for_each(|(done, batch)| {
        report(done);
        let _turn = pace.stop.is_none().then(|| meaning::embedding_turn(catalog));
        let made = vectors_of(catalog, call, snapshot, batch, pace.threads, pace.stop)?;
        with_code_vectors(catalog, project, |vectors| vectors.put(snapshot, &made))?;
        call.cancel.check()
    });
    report(keys.len());
    outcome
}

/// Those that were made by `stop`. They stay in the cache of texts, so none is made twice.
fn vectors_of(
    catalog: &Catalog,
    call: &Call,
    snapshot: &Snapshot,
    keys: &[Key],
    threads: usize,
    stop: Option<Instant>,
) -> Result<Vec<(Key, Vec<f32>)>> {
    let waiting = snapshot.embedded_texts(keys)?;
    let texts: Vec<&str> = waiting.iter().map(|(_, text)| text.as_str()).collect();
    let vectors = meaning::embed_texts(catalog, call, &texts, threads, stop)?;
    Ok(waiting.iter().zip(vectors).filter_map(|((key, _), vector)| Some((*key, vector?))).collect())
}

/// How many of the missing vectors to make. An index that the user completed beyond the cap is still kept whole.
fn unasked_share(have: usize, missing: usize) -> usize {
    if missing <= SMALL_BACKLOG { missing } else { missing.min(MOST_UNASKED.saturating_sub(have)) }
}

#[cfg(test)]
mod tests {
    use super::unasked_share;

    #[test]
    fn the_cap_stops_new_work_and_not_upkeep() {
        let shares = [(0, 5_000), (0, 90_000), (19_000, 71_000), (20_000, 70_000), (89_960, 40)];
        assert_eq!(shares.map(|(have, missing)| unasked_share(have, missing)), [5_000, 20_000, 1_000, 0, 40]);
    }
}
