//! A checkout's code: kept indexed, searched, browsed and mapped.

mod coverage;
mod embed;
mod folder;
mod heard;
mod map;
mod outline;
mod refresh;
mod search;
mod settings;
mod symbols;

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use tacit_index::code::{CodeIndex, CodeVectors, Snapshot, Vocabulary};
use tacit_knowledge::meaning;
use tacit_model::{Code, Error, Result};
use tacit_project::{Call, Project, Workdir, locked};

pub use tacit_codemap::IndexSettings;

pub use coverage::{Coverage, Skipped, coverage, unsaved_code_notice};
pub use embed::{embed_code, embed_code_unasked, unembedded_code_notice};
pub use folder::{list_code, read_code, search_code_folder};
pub use heard::hear_changes_from;
pub use map::{Map, Mapped, map};
pub use refresh::{index_code, refresh_code};
pub use search::{drop_files_read_as_knowledge, search_files};
pub use settings::{ChangeIndexSettings, change_index_settings};
pub use symbols::prepare_symbols;

/// The `kind` of a file or a passage of code.
const KIND: &str = "code";

struct Indexes {
    words: CodeIndex,
    /// The same index opened again, for as long as an update keeps the first connection busy.
    bypass: Mutex<Option<CodeIndex>>,
    /// With their embedding identity.
    vectors: Mutex<Option<(String, CodeVectors)>>,
}

/// Asks about a project's code as it is now, building or repairing the index first if need be.
pub fn ask_code<T>(
    workdir: &Workdir,
    call: &Call,
    project: &Project,
    question: impl Fn(&Snapshot) -> Result<T>,
) -> Result<T> {
    let indexes = code_indexes(project)?;
    let known = if call.first_visit(project.cache.join(KIND)) { None } else { indexes.words.snapshot()? };
    let current = || heard::current_code(workdir, call, project);
    match known.map_or_else(current, Ok).and_then(|snapshot| question(&snapshot)) {
        Err(cause) if cause.code == Code::Damaged => indexes.words.discard().and_then(|()| question(&*current()?)),
        answer => answer,
    }
}

/// The current project's code as it was last indexed, if it ever was. It builds nothing and waits for no writer,
/// so a hook or a hover may ask.
pub fn code_as_indexed(workdir: &Workdir) -> Option<Arc<Snapshot>> {
    as_indexed(workdir.project()?, |index| index.snapshot().ok()?)
}

/// As `code_as_indexed`, for its words alone.
pub fn words_as_indexed(workdir: &Workdir) -> Option<Vocabulary> {
    as_indexed(workdir.project()?, CodeIndex::vocabulary)
}

fn as_indexed<T>(project: &Project, question: impl FnOnce(&CodeIndex) -> Option<T>) -> Option<T> {
    let indexes = code_indexes(project).ok()?;
    if !indexes.words.is_writing() {
        locked(&indexes.bypass).take();
        return question(&indexes.words);
    }
    let mut bypass = locked(&indexes.bypass);
    let open = bypass.take().or_else(|| CodeIndex::open(&project.cache).ok())?;
    question(bypass.insert(open))
}

/// Removes the code indexes of other versions and models that `is_unused`.
pub fn collect_code_indexes(workdir: &Workdir, is_unused: impl Fn(&Path) -> bool) {
    let indexes = workdir.project().and_then(|project| code_indexes(project).ok());
    let others = indexes
        .zip(meaning::embedding(workdir).ok())
        .map(|(indexes, embedding)| indexes.words.others(&embedding.identity));
    for other in others.into_iter().flatten().filter(|other| is_unused(other)) {
        if std::fs::remove_dir_all(&other).is_err() {
            tacit_index::database::delete(&other);
        }
    }
}

fn code_indexes(project: &Project) -> Result<Arc<Indexes>> {
    let slot = project.tracker.slots.get(OpenIndexes::default);
    let mut open = locked(&slot);
    if let Some(indexes) = &*open {
        return Ok(indexes.clone());
    }
    let indexes = Arc::new(Indexes {
        words: CodeIndex::open(&project.cache)?,
        bypass: Mutex::default(),
        vectors: Mutex::default(),
    });
    Ok(open.insert(indexes).clone())
}

/// Damaged vectors are emptied, which is no reason to rebuild the words: `work` then runs again.
fn with_code_vectors<T>(
    workdir: &Workdir,
    project: &Project,
    work: impl Fn(&mut CodeVectors) -> Result<T>,
) -> Result<T> {
    let (indexes, embedding) = (code_indexes(project)?, meaning::embedding(workdir)?);
    let mut slot = locked(&indexes.vectors);
    let vectors = match slot.take().filter(|(identity, _)| *identity == embedding.identity) {
        Some((_, vectors)) => vectors,
        None => indexes.words.vectors(&embedding.identity, embedding.dimensions)?,
    };
    let (_, vectors) = slot.insert((embedding.identity, vectors));
    work(vectors).or_else(|cause: Error| if cause.code == Code::Damaged { work(vectors) } else { Err(cause) })
}

/// A checkout's indexes, once they are open.
type OpenIndexes = Mutex<Option<Arc<Indexes>>>;
