//! The tantivy side: a document for each chunk, written already split into words and read as postings.

use std::{
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
};

use tacit_model::{Code, Error, OrLog, Result, joined};
use tantivy::{
    Directory, DocSet, Index, IndexSettings, IndexWriter, SegmentMeta, SegmentReader, TERMINATED, TantivyDocument,
    TantivyError, Term,
    columnar::Column,
    directory::MmapDirectory,
    indexer::IndexWriterOptions,
    merge_policy::LogMergePolicy,
    postings::Postings,
    schema::{self, FAST, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
};

use super::{FileId, Generation, Key, overlay::Overlay};

/// Django fits in one segment, and ten times that still stays far below the memory that the process may use.
const WRITER_BYTES: usize = 48 << 20;
/// Each save makes a tiny segment. These merge among themselves, without rewriting a large one.
const SMALLEST_LAYER_DOCS: u32 = 100;
const MOST_DELETED_SHARE: f32 = 0.3;

/// In the order of the schema.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Key,
    File,
    Text,
    /// The words in the names that a chunk defines.
    Names,
    /// The words of the path, on the file's own document.
    Path,
    /// The names that a file uses, exactly as written, on its own document.
    References,
}

impl From<Field> for schema::Field {
    fn from(field: Field) -> Self {
        Self::from_field_id(field as u32)
    }
}

fn schema() -> Schema {
    let mut schema = Schema::builder();
    schema.add_i64_field("key", FAST);
    schema.add_i64_field("file", INDEXED);
    for name in ["text", "names", "path", "references"] {
        let indexing =
            TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(IndexRecordOption::WithFreqs);
        schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
    }
    schema.build()
}

pub(super) struct Words {
    folder: PathBuf,
    overlay: Option<Overlay>,
}

pub(super) struct Commit {
    pub generation: Generation,
    index: Index,
    segments: Vec<SegmentMeta>,
}

impl Words {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder, overlay: None }
    }

    pub fn overlay(&mut self) {
        self.overlay.get_or_insert_with(|| Overlay::over(&self.folder));
    }

    pub fn is_overlaid(&self) -> bool {
        self.overlay.is_some()
    }

    /// Opened anew each time, because tantivy remembers a list of files that other processes change.
    fn directory(&self) -> tantivy::Result<Box<dyn Directory>> {
        Ok(match &self.overlay {
            Some(overlay) => Box::new(overlay.clone()),
            None => Box::new(MmapDirectory::open(&self.folder)?),
        })
    }

    pub fn last_commit(&self) -> Option<Commit> {
        let index = Index::open(self.directory().ok()?).ok()?;
        let meta = index.load_metas().ok().filter(|meta| meta.schema == schema())?;
        let (epoch, number) = meta.payload.as_ref()?.split_once(':')?;
        let generation = Generation { epoch: epoch.to_owned(), number: number.parse().ok()? };
        Some(Commit { generation, index, segments: meta.segments })
    }

    /// Leaves an empty index with no generation.
    pub fn clear(&mut self) -> Result<()> {
        match &mut self.overlay {
            Some(overlay) => *overlay = Overlay::default(),
            None => {
                fs::remove_dir_all(&self.folder).or_log("clear the index of words");
                tacit_disk::create_private_folder(&self.folder)?;
            }
        }
        let create = || Index::create(self.directory()?, schema(), IndexSettings::default());
        create().map(drop).map_err(failed)
    }

    pub fn writer(&self) -> Result<Writer> {
        let options = IndexWriterOptions::builder().memory_budget_per_thread(WRITER_BYTES).num_merge_threads(1).build();
        let writer = self.directory().and_then(Index::open).and_then(|index| index.writer_with_options(options));
        let writer: IndexWriter = writer.map_err(failed)?;
        // A killed commit may have left a file under the very name that the next one needs.
        writer.garbage_collect_files().wait().map_err(failed)?;
        let mut policy = LogMergePolicy::default();
        policy.set_min_layer_size(SMALLEST_LAYER_DOCS);
        policy.set_del_docs_ratio_before_merge(MOST_DELETED_SHARE);
        writer.set_merge_policy(Box::new(policy));
        Ok(Writer(writer))
    }
}

pub(super) struct Writer(IndexWriter);

impl Writer {
    /// Each text is words with spaces between them.
    pub fn add(&self, key: Key, texts: [(Field, &str); 2]) -> Result<()> {
        let mut document = TantivyDocument::with_capacity(texts.iter().map(|(_, text)| text.len() + 16).sum());
        document.add_i64(Field::Key.into(), key.0);
        document.add_i64(Field::File.into(), key.file().0);
        texts.iter().for_each(|(field, text)| document.add_text((*field).into(), text));
        self.0.add_document(document).map(drop).map_err(failed)
    }

    pub fn remove(&self, file: FileId) {
        self.0.delete_term(Term::from_field_i64(Field::File.into(), file.0));
    }

    /// `meanwhile` runs while the new segment is written. If it fails, nothing is committed.
    pub fn commit(mut self, generation: &Generation, meanwhile: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut commit = std::thread::scope(|scope| {
            let prepared = scope.spawn(|| self.0.prepare_commit().map_err(failed));
            meanwhile().and(joined(prepared))
        })?;
        commit.set_payload(&format!("{}:{}", generation.epoch, generation.number));
        commit.commit().map_err(failed)?;
        // A merge that fails leaves the commit as it is.
        self.0.wait_merging_threads().map_err(failed).or_log("merge the index of words");
        Ok(())
    }
}

/// One commit, opened without tantivy's reader, which takes a lock and needs a writable folder.
pub(super) struct Segments(Vec<(SegmentReader, Column<i64>)>);

pub(super) struct Posting {
    pub key: Key,
    pub count: u32,
    /// How many words the document has in this field, roughly.
    pub length: u32,
}

impl Commit {
    pub fn open(&self) -> Result<Segments> {
        let open = |meta: &SegmentMeta| {
            let reader = SegmentReader::open(&self.index.segment(meta.clone()))?;
            let keys = reader.fast_fields().i64("key")?;
            Ok((reader, keys))
        };
        guarded(|| self.segments.iter().map(open).collect()).map(Segments)
    }
}

impl Segments {
    /// The living documents that hold `word`.
    pub fn postings(&self, field: Field, word: &str) -> Result<Vec<Posting>> {
        guarded(|| {
            let (term, mut found) = (Term::from_field_text(field.into(), word), Vec::new());
            for (reader, keys) in &self.0 {
                let index = reader.inverted_index(field.into())?;
                let Some(mut postings) = index.read_postings(&term, IndexRecordOption::WithFreqs)? else { continue };
                let lengths = reader.get_fieldnorms_reader(field.into())?;
                while postings.doc() != TERMINATED {
                    let doc = postings.doc();
                    if let Some(key) = keys.first(doc).filter(|_| !reader.is_deleted(doc)) {
                        found.push(Posting {
                            key: Key(key),
                            count: postings.term_freq(),
                            length: lengths.fieldnorm(doc),
                        });
                    }
                    postings.advance();
                }
            }
            Ok(found)
        })
    }
}

/// Tantivy trusts its files, and panics on some garbled ones.
fn guarded<T>(read: impl FnOnce() -> tantivy::Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).map_err(|_| damaged("a file is garbled"))?.map_err(damaged)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Damaged, format!("the code index cannot be read: {cause}"), "Run `tacit index --rebuild`.")
}

fn failed(cause: TantivyError) -> Error {
    use TantivyError::*;
    match cause {
        IoError(_) | OpenWriteError(_) | OpenDirectoryError(_) | LockFailure(..) | ErrorInThread(_) => {
            let hint = "Check that the cache folder (TACIT_CACHE) is writable and that its disk has room.";
            Error::new(Code::Io, format!("cannot write the code index: {cause}"), hint)
        }
        cause => damaged(cause),
    }
}
