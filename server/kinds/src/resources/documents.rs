//! The text of a checkout's PDF and office files. It is drawn out ahead of time and cached, so no prompt waits for it.

use std::{collections::BTreeMap, fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use tacit_disk::Stamp;
use tacit_extract::document::Document;
use tacit_knowledge::{
    Catalog,
    catalog::{self, Reader, Reading, Store, StoreKind},
};
use tacit_model::{Code, Digest, Entry, Folder, OrLog, Passage, RelPath, Result, Revision};
use tacit_project::{Call, Workdir};
use tacit_provenance::code;
use tacit_text::{first_sentence, overview, secrets::redact};

use super::{KIND, id_of, needs_parser, place_of};
use crate::library;

/// As much as the library takes.
const MOST_BYTES: u64 = 16 << 20;

/// An abstract and an overview are drawn from this much of the text.
const OPENING_BYTES: usize = 16 * 1024;

/// What a parser made of a file, or why it could not, so that it is not asked again until the file changes.
#[derive(Serialize, Deserialize)]
struct Parsed {
    digest: Digest,
    outcome: Result<Vec<Passage>>,
}

/// Each file that was parsed, with its stamp then and its abstract.
type Known = BTreeMap<RelPath, (i64, String)>;

fn folder(store: &Store) -> PathBuf {
    store.cache.join(Folder::Resources.to_string())
}

fn known_file(store: &Store) -> PathBuf {
    folder(store).join("known.json")
}

fn parsed_file(store: &Store, path: &RelPath) -> PathBuf {
    folder(store).join(format!("{}.json", Digest::of(path.as_str())))
}

fn read_json<T: serde::de::DeserializeOwned>(file: PathBuf) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// Best effort: without a writable cache a document is still read, though not found by search.
fn write_json(file: PathBuf, value: &impl Serialize) {
    if let Ok(json) = serde_json::to_vec(value) {
        tacit_disk::write_atomic(&file, &json).or_log("cache a parsed document");
    }
}

fn joined(passages: &[Passage]) -> String {
    passages.iter().map(|passage| passage.text.as_str()).collect::<Vec<_>>().join("\n\n")
}

fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(OPENING_BYTES)]
}

pub(super) fn abstract_of(store: &Store, path: &RelPath) -> Option<String> {
    read_json::<Known>(known_file(store))?.remove(path).map(|(_, summary)| summary)
}

pub struct Documents;

impl Reader for Documents {
    fn name(&self) -> &'static str {
        "documents"
    }

    fn serves(&self, store: StoreKind) -> bool {
        store == StoreKind::Checkout
    }

    /// One that changed since it was parsed is left out until it is parsed again.
    fn files(&self, store: &Store) -> Vec<(RelPath, Stamp)> {
        let known = read_json::<Known>(known_file(store)).unwrap_or_default().into_iter();
        known
            .map(|(path, (stamp, _))| (path, Stamp(stamp)))
            .filter(|(path, stamp)| store.shelf.stamp(path) == *stamp)
            .collect()
    }

    fn watched(&self, _: &Store) -> Vec<RelPath> {
        Vec::new()
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        let Some(Parsed { outcome: Ok(passages), .. }) = read_json(parsed_file(store, file)) else {
            return Ok(Reading::default());
        };
        let mut entry = Entry::new(Folder::Resources, store.scope(), id_of(file), place_of(file), KIND, file.name());
        entry.text = joined(&passages);
        (entry.summary, entry.overview) = (first_sentence(opening(&entry.text)), overview(opening(&entry.text)));
        (entry.revision, entry.path, entry.passages) = (Revision::of(&entry.text), Some(file.clone()), passages);
        Ok(Reading { entries: vec![entry], problems: Vec::new() })
    }
}

/// Makes the current project's new and changed documents searchable. It goes by the code index as it stands.
pub fn read_documents(catalog: &Catalog, call: &Call) -> Result<()> {
    let (store, Some(snapshot)) = (&catalog.own.team, code::code_as_indexed(catalog)) else { return Ok(()) };
    let paths: Vec<&RelPath> =
        snapshot.all_files().iter().filter(|file| needs_parser(file)).map(|file| &file.path).collect();
    let earlier = read_json::<Known>(known_file(store)).unwrap_or_default();
    let mut known = Known::new();
    for (done, path) in paths.iter().copied().enumerate() {
        let stamp = store.shelf.stamp(path);
        let summary = match earlier.get(path).filter(|(seen, _)| stamp.vouches_for(Stamp(*seen))) {
            Some((_, summary)) => summary.clone(),
            None => {
                call.check()?;
                call.progress.count("Reading documents", done, paths.len());
                let text = document_text(catalog, call, store, path);
                call.progress.count("Reading documents", done + 1, paths.len());
                match text {
                    Ok(text) => first_sentence(opening(&text)),
                    Err(cause) if is_passing(cause.code) => continue,
                    Err(cause) => format!("Not read: {}.", cause.message),
                }
            }
        };
        known.insert(path.clone(), (stamp.0, summary));
    }
    if known != earlier {
        earlier
            .keys()
            .filter(|path| !known.contains_key(*path))
            .for_each(|gone| _ = fs::remove_file(parsed_file(store, gone)).or_log("remove a parsed document"));
        write_json(known_file(store), &known);
        catalog::refresh(catalog, call)?;
    }
    Ok(())
}

pub(super) fn document_text(workdir: &Workdir, call: &Call, store: &Store, path: &RelPath) -> Result<String> {
    let bytes = store.shelf.bytes(path, MOST_BYTES)?;
    let (digest, file) = (Digest::of(&bytes), parsed_file(store, path));
    if let Some(parsed) = read_json::<Parsed>(file.clone()).filter(|parsed| parsed.digest == digest) {
        return parsed.outcome.map(|passages| joined(&passages));
    }
    let passages = |document: Document| {
        let sections = document.sections.into_iter();
        sections
            .map(|section| Passage { text: redact(&section.text).into_owned(), location: section.location })
            .collect()
    };
    let parsed =
        Parsed { digest, outcome: library::extract_document(workdir, call, path.name(), &bytes, None).map(passages) };
    if !parsed.outcome.as_ref().is_err_and(|cause| is_passing(cause.code)) {
        write_json(file, &parsed);
    }
    parsed.outcome.map(|passages| joined(&passages))
}

/// A failure that says nothing about the file.
fn is_passing(code: Code) -> bool {
    matches!(code, Code::Cancelled | Code::Unavailable | Code::Io)
}
