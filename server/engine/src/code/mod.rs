//! A checkout's code: kept indexed, searched, browsed and mapped.

mod coverage;
mod embed;
mod folder;
mod map;
mod outline;
mod power;
mod refresh;
mod search;
mod settings;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

pub use coverage::{Coverage, Skipped};
pub(crate) use folder::CodeFolder;
pub use map::{Map, Mapped};
pub(crate) use search::drop_files_read_as_knowledge;
pub use settings::ChangeIndexSettings;
pub use tacit_codemap::IndexSettings;
use tacit_index::code::{CodeIndex, CodeVectors, Snapshot};
use tacit_model::{Code, Error, Result};

use crate::{Call, Engine, Project, engine::locked};
use refresh::Need;

/// The `kind` of a file or a passage of code.
const KIND: &str = "code";

/// The open indexes, by their work tree's cache folder.
#[derive(Default)]
pub(crate) struct CodeIndexes(Mutex<HashMap<PathBuf, Arc<Indexes>>>);

struct Indexes {
    words: CodeIndex,
    /// The same index opened again, for as long as an update keeps the first connection busy.
    bypass: Mutex<Option<CodeIndex>>,
    /// With their embedding identity.
    vectors: Mutex<Option<(String, CodeVectors)>>,
}

impl Engine {
    /// Asks about a project's code as it is now, building or repairing the index first if need be.
    pub(crate) fn ask_code<T>(
        &self,
        call: &Call,
        project: &Project,
        question: impl Fn(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        let indexes = self.code_indexes(project)?;
        let known = if call.first_visit(project.cache.join(KIND)) { None } else { indexes.words.snapshot()? };
        let current = || self.update_code(call, project, Need::Answer);
        match known.map_or_else(current, Ok).and_then(|snapshot| question(&snapshot)) {
            Err(cause) if cause.code == Code::Damaged => indexes.words.discard().and_then(|()| question(&*current()?)),
            answer => answer,
        }
    }

    /// The current project's code as it was last indexed, if it ever was. It builds nothing and waits for no writer,
    /// so a hook or a hover may ask.
    pub fn code_as_indexed(&self) -> Option<Arc<Snapshot>> {
        let project = self.project()?;
        let indexes = self.code_indexes(project).ok()?;
        if !indexes.words.is_writing() {
            locked(&indexes.bypass).take();
            return indexes.words.snapshot().ok()?;
        }
        let mut bypass = locked(&indexes.bypass);
        let open = bypass.take().or_else(|| CodeIndex::open(&project.cache).ok())?;
        bypass.insert(open).snapshot().ok()?
    }

    /// Removes the code indexes of other versions and models that `is_unused`.
    pub(crate) fn collect_code_indexes(&self, is_unused: impl Fn(&Path) -> bool) {
        let indexes = self.project().and_then(|project| self.code_indexes(project).ok());
        let others =
            indexes.zip(self.embedding().ok()).map(|(indexes, embedding)| indexes.words.others(&embedding.identity));
        for other in others.into_iter().flatten().filter(|other| is_unused(other)) {
            if std::fs::remove_dir_all(&other).is_err() {
                tacit_index::database::delete(&other);
            }
        }
    }

    fn code_indexes(&self, project: &Project) -> Result<Arc<Indexes>> {
        let mut open = locked(&self.code.0);
        if let Some(indexes) = open.get(&project.cache) {
            return Ok(indexes.clone());
        }
        let indexes = Arc::new(Indexes {
            words: CodeIndex::open(&project.cache)?,
            bypass: Mutex::default(),
            vectors: Mutex::default(),
        });
        open.insert(project.cache.clone(), indexes.clone());
        Ok(indexes)
    }

    /// Damaged vectors are emptied, which is no reason to rebuild the words: `work` then runs again.
    fn with_code_vectors<T>(&self, project: &Project, work: impl Fn(&mut CodeVectors) -> Result<T>) -> Result<T> {
        let (indexes, embedding) = (self.code_indexes(project)?, self.embedding()?);
        let mut slot = locked(&indexes.vectors);
        let vectors = match slot.take().filter(|(identity, _)| *identity == embedding.identity) {
            Some((_, vectors)) => vectors,
            None => indexes.words.vectors(&embedding.identity, embedding.dimensions)?,
        };
        let (_, vectors) = slot.insert((embedding.identity, vectors));
        work(vectors).or_else(|cause: Error| if cause.code == Code::Damaged { work(vectors) } else { Err(cause) })
    }
}
