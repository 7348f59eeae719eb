//! Brings the code index in line with the work tree, reading only the files that may have changed.

use std::{
    cell::Cell,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use rayon::prelude::*;
use tacit_codemap::{Found, IndexSettings, ParsedFile, read_source, walk_within};
use tacit_disk::Stamp;
use tacit_index::code::{CodeFile, CodeIndex, Snapshot, Source, SourceChunk, Update};
use tacit_model::{Code, Digest, Error, RelPath, Result, joined};
use tacit_project::{Call, Project, Workdir};
use tacit_text::secrets::redact_keeping_lines;

use super::{KIND, code_indexes, symbols};

/// One wait for the writer's lock. The call is checked between waits.
const TURN: Duration = Duration::from_millis(100);

/// Another writer's small update takes a fraction of this.
const SHORT_WAIT: Duration = Duration::from_secs(2);

/// About twice what a changed file costs. Past that, doing the work again in memory is the quicker way.
const WAIT_A_FILE: Duration = Duration::from_millis(1);

/// Long enough for another process to build a large index.
const LONG_WAIT: Duration = Duration::from_secs(60);

/// Up to this many changes need no progress bar.
const FEW_FILES: usize = 100;

/// Beyond this many places, one walk of everything is quicker than telling each path whether it is wanted.
const MOST_PLACES: usize = 64;

/// A change to one of these may change which other files are indexed.
const RULE_FILES: [&str; 5] = [".gitignore", ".ignore", "config.toml", "exclude", ".git"];

const PROSE_ENDINGS: [&str; 4] = ["md", "mdx", "markdown", "txt"];

const SUMMARY_CHARS: usize = 160;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need<'a> {
    /// Something to answer from, if only these places changed. A copy in memory will do when the writer seems frozen.
    Answer(&'a [RelPath]),
    /// What is at or below these places is current.
    Current(&'a [RelPath]),
    /// Every file is read again.
    Rebuilt,
}

impl<'a> Need<'a> {
    /// None if everything must be walked, whatever the index holds.
    fn few_places(self) -> Option<&'a [RelPath]> {
        let is_all = |path: &RelPath| path.is_empty() || RULE_FILES.contains(&path.name());
        match self {
            Self::Current([]) | Self::Rebuilt => None,
            Self::Answer(paths) | Self::Current(paths) => {
                (paths.len() <= MOST_PLACES && !paths.iter().any(is_all)).then_some(paths)
            }
        }
    }
}

/// Indexes the changes at or below `paths`, which may be gone: for a watcher. With none, checks every file.
pub fn refresh_code(workdir: &Workdir, call: &Call, paths: &[RelPath]) -> Result<()> {
    let Some(project) = workdir.project() else { return Ok(()) };
    update_code(workdir, call, project, Need::Current(paths)).map(drop)
}

/// How many files and symbols there are, once all are searchable by words.
pub fn index_code(workdir: &Workdir, call: &Call, rebuild: bool) -> Result<(usize, usize)> {
    let Some(project) = workdir.project() else { return Ok((0, 0)) };
    let need = if rebuild { Need::Rebuilt } else { Need::Current(&[]) };
    let snapshot = update_code(workdir, call, project, need)?;
    call.first_visit(project.cache.join(KIND));
    Ok((snapshot.files().count(), snapshot.files().map(|file| file.symbols as usize).sum()))
}

pub(super) fn update_code(workdir: &Workdir, call: &Call, project: &Project, need: Need<'_>) -> Result<Arc<Snapshot>> {
    let settings = project.index_settings()?;
    // Someone may keep Tacit's own folders in the checkout, and private data is no code.
    let own = [&workdir.environment.home, &workdir.environment.cache, &workdir.environment.models];
    let own: Vec<RelPath> =
        own.iter().filter_map(|folder| project.relative(folder)).filter(|it| !it.is_empty()).collect();
    let walk = |places: &[RelPath]| {
        if project.is_only_a_folder() {
            return Ok(Vec::new());
        }
        let mut found = walk_within(&project.root, places, &settings, &call.cancel)?;
        found.retain(|found| !own.iter().any(|folder| found.path.is_within(folder)));
        project.note_walk(places, &found);
        Ok(found)
    };
    thread::scope(|scope| {
        // It takes as long as opening and reading the index.
        let ahead = Cell::new(need.few_places().is_none().then(|| scope.spawn(|| walk(&[RelPath::default()]))));
        let walk = |places: &[RelPath]| ahead.take().map_or_else(|| walk(places), joined);
        let index = &code_indexes(project)?.words;
        let attempt =
            || attempt(index, call, &walk, need, &|update, changes| apply(update, call, project, &settings, changes));
        let repaired = attempt().or_else(|cause| match cause.code {
            Code::Damaged => index.discard().and_then(|()| attempt()),
            _ => Err(cause),
        });
        repaired.or_else(|cause| match cause.code {
            Code::Io | Code::NotFound | Code::Damaged => index.work_in_memory().and_then(|()| attempt()),
            _ => Err(cause),
        })
    })
}

fn attempt(
    index: &CodeIndex,
    call: &Call,
    walk: &dyn Fn(&[RelPath]) -> Result<Vec<Found>>,
    need: Need<'_>,
    apply: &dyn Fn(&Update<'_>, &Changes<'_>) -> Result<()>,
) -> Result<Arc<Snapshot>> {
    let (everything, known) = ([RelPath::default()], index.snapshot()?);
    let places = match (need.few_places(), &known) {
        (Some([]), Some(known)) => return Ok(known.clone()),
        (Some(places), Some(_)) => places,
        _ => &everything,
    };
    let found = walk(places)?;
    let changes = Changes::between(known.as_deref(), &found, places, need).count();
    if let Some(known) = known.as_ref().filter(|_| changes == 0) {
        return Ok(known.clone());
    }

    let started = Instant::now();
    let patience = known.as_ref().map_or(LONG_WAIT, |_| SHORT_WAIT + WAIT_A_FILE * changes as u32).min(LONG_WAIT);
    let update = loop {
        call.check()?;
        let busy = match index.update(TURN) {
            Err(busy) if busy.code == Code::Busy => busy,
            update => break update?,
        };
        // That is refused while the writer is a thread of our own.
        let is_aside =
            matches!(need, Need::Answer(_)) && started.elapsed() >= patience && index.work_in_memory().is_ok();
        if !is_aside && started.elapsed() > LONG_WAIT {
            return Err(busy);
        }
    };
    // The wait may have been long, and what was indexed meanwhile may be newer than what we saw.
    let is_same = update.base().map(Snapshot::version) == known.as_deref().map(Snapshot::version);
    let places = if update.base().is_some() { places } else { &everything };
    let found = if is_same { found } else { walk(places)? };
    apply(&update, &Changes::between(update.base(), &found, places, need))?;
    update.commit()?;
    let lost = || Error::new(Code::Damaged, "the code index cannot be read back", "Run `tacit index --rebuild`.");
    index.snapshot()?.ok_or_else(lost)
}

struct Changes<'a> {
    /// Each with the version that it replaces, if the text of that one could be kept.
    touched: Vec<(&'a Found, Option<&'a CodeFile>)>,
    gone: Vec<&'a CodeFile>,
}

impl<'a> Changes<'a> {
    fn between(known: Option<&'a Snapshot>, found: &'a [Found], places: &[RelPath], need: Need<'_>) -> Self {
        let is_unchanged = |found: &Found, old: &CodeFile| match found.skip {
            Some(skip) => old.stamp == Stamp::MISSING && old.skipped == Some(skip.to_string()),
            None => found.stamp.vouches_for(old.stamp),
        };
        // Both are sorted by path.
        let mut known = known.into_iter().flat_map(Snapshot::all_files).peekable();
        let (mut touched, mut gone) = (Vec::new(), Vec::new());
        for found in found {
            gone.extend(std::iter::from_fn(|| known.next_if(|file| file.path < found.path)));
            let old = known.next_if(|file| file.path == found.path).filter(|_| need != Need::Rebuilt);
            touched.extend((!old.is_some_and(|old| is_unchanged(found, old))).then_some((found, old)));
        }
        gone.extend(known);
        gone.retain(|file| places.iter().any(|place| file.path.is_within(place)));
        Self { touched, gone }
    }

    fn count(&self) -> usize {
        self.touched.len() + self.gone.len()
    }
}

fn apply(
    update: &Update<'_>,
    call: &Call,
    project: &Project,
    settings: &IndexSettings,
    changes: &Changes<'_>,
) -> Result<()> {
    changes.gone.iter().for_each(|file| update.remove(file));
    let (done, total) = (AtomicUsize::new(0), changes.touched.len());
    let report = |done: usize| {
        if total > FEW_FILES {
            call.progress.count("Indexing code", done, total);
        }
    };
    let outcome = changes.touched.par_iter().with_max_len(1).try_for_each(|&(found, old)| {
        call.check()?;
        report(done.fetch_add(1, Ordering::Relaxed));
        // No stamp vouches for a file that only a setting ruled out, so it is read once the setting allows that.
        if let Some(skip) = found.skip {
            return update.skip(&found.path, Stamp::MISSING, skip.to_string());
        }
        let text = match read_source(&project.root, &found.path, settings.max_file_bytes()) {
            Ok(text) => text,
            Err(skip) => return update.skip(&found.path, found.stamp, skip.to_string()),
        };
        let digest = Digest::of(&text);
        match old.filter(|old| old.digest == Some(digest)) {
            Some(old) => update.restamp(old, found.stamp),
            None => {
                let file = ParsedFile::parse(&found.path, redact_keeping_lines(&text));
                update.put(&found.path, found.stamp, digest, source(&found.path, &file, file.text() == text))?;
            }
        }
        Ok(())
    });
    report(total);
    outcome
}

fn source<'a>(path: &RelPath, file: &'a ParsedFile, is_as_saved: bool) -> Source<'a> {
    let symbols = file.symbols().iter().map(|symbol| symbols::stored(symbol, is_as_saved));
    let chunks = file.chunks().into_iter().map(|chunk| SourceChunk {
        text: &file.text()[chunk.bytes],
        line: chunk.lines.first,
        symbol: chunk.symbol.map(|place| file.symbols()[place].name.as_str()),
    });
    let summary = match PROSE_ENDINGS.contains(&path.extension().as_str()) {
        true => tacit_text::clip(
            &tacit_text::first_sentence(&tacit_text::FrontMatter::parse(file.text()).body),
            SUMMARY_CHARS,
        ),
        false => file.summary(),
    };
    Source {
        text: file.text(),
        language: file.language().map(|language| language.name),
        summary,
        symbols: symbols.collect(),
        chunks: chunks.collect(),
        references: file.references(),
    }
}
