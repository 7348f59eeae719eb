//! Imports one document: a new item, or a new revision of the item that came from the same place.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use tacit_extract::document::Document;
use tacit_knowledge::{
    Catalog,
    catalog::{Located, Reader, Store, StoreKind},
    meaning::{self, all_cores},
    models,
    records::{self, refuse_newer_format},
};
use tacit_model::{
    Actor, Code, Digest, Error, Folder, Id, Item, OrLog, Purpose, RelPath, Result, Revision, Scope, Signature,
    Standing, State, View, Viewer,
};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_store::signature_value;
use tacit_text::{FrontMatter, Value, secrets, slug};

use super::{
    archive::Archive,
    folder::{ImportedFolder, import_folder},
    manage::{move_snapshot, team_store},
    origin::{Fetched, Origin, unsigned},
    parser::extract_document,
    reading::read_with_model,
    snapshot::{FOLDER, Library},
};
use crate::fields::clean_title;

/// Enough for a few dozen pages. The rest wait for `index` or a server, and are found by words meanwhile.
const EMBEDDING_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Import {
    /// A file, a folder, an HTTPS address, or a file's address in `resources`.
    pub source: String,
    pub title: Option<String>,
    /// Keeps the snapshot in `.tacit/library`, for git to carry.
    pub team: bool,
    /// Keeps it in Shared, for every project of the workspace.
    pub shared: bool,
    /// Has the chat model read pictures, recordings and scanned pages.
    pub model: bool,
    /// A person's word that what looks like a secret is none. Otherwise it is redacted.
    pub allow_secret: bool,
    /// An address in the project, Shared or Chats to import into. By default, the current one.
    pub at: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Imports {
    One(Box<Imported>),
    Folder(ImportedFolder),
}

#[derive(Clone, Debug, Serialize)]
pub struct Imported {
    #[serde(flatten)]
    pub item: Item,
    pub change: Change,
    /// What the snapshot lacks.
    pub notices: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Created,
    Revised,
    Unchanged,
}

/// Where a document's snapshot goes.
pub(super) struct Slot {
    pub id: Id,
    /// The store and folder for an item that is new.
    pub store: Arc<Store>,
    pub folder: RelPath,
    pub existing: Option<Located>,
}

pub fn import(catalog: &Catalog, call: &Call, request: Import) -> Result<Imports> {
    let origin = Origin::typed(catalog, call, &request.source)?;
    let (store, _) = records::store_for(
        catalog,
        call,
        request.at.as_deref(),
        if request.shared { Scope::Shared } else { Scope::Personal },
    )?;
    if request.team {
        team_store(catalog, call, &store)?;
    }
    let imports = match &origin {
        Origin::File(path) if path.is_dir() => Imports::Folder(import_folder(catalog, call, &store, path, &request)?),
        _ => {
            let slot = self::slot(catalog, call, &store, &origin, RelPath::default())?;
            Imports::One(Box::new(import_one(catalog, call, slot, &origin, &request)?))
        }
    };
    embed_library(catalog, call, &store);
    Ok(imports)
}

pub(super) fn slot(
    catalog: &Catalog,
    call: &Call,
    store: &Arc<Store>,
    origin: &Origin,
    folder: RelPath,
) -> Result<Slot> {
    let id = origin.id(store);
    let view = View { viewer: Viewer::Person, ..catalog.view(call, Purpose::Open)? };
    let found = catalog.gather(call, &view, &stores_beside(catalog, &view, store), |index, filter| {
        Ok(index.by_id(filter, &id)?.into_iter().collect())
    })?;
    let existing =
        found.iter().filter(|found| found.reader.name() == Library.name()).find_map(|found| found.reread(&view));
    Ok(Slot { id, store: store.clone(), folder, existing })
}

fn stores_beside(catalog: &Catalog, view: &View, store: &Arc<Store>) -> Vec<Arc<Store>> {
    catalog.site(view, &store.root).map_or_else(|| vec![store.clone()], |site| site.stores())
}

/// The snapshots are safe by now, so nothing here may fail the call or wait for a download.
pub(super) fn embed_library(catalog: &Catalog, call: &Call, store: &Arc<Store>) {
    let stop = call.optional_deadline(EMBEDDING_TIME);
    let call = &call.afresh().quick();
    for store in catalog.view(call, Purpose::Open).map(|view| stores_beside(catalog, &view, store)).unwrap_or_default()
    {
        meaning::embed_store(catalog, call, &store, all_cores(), Some(stop)).or_log("embed an import");
    }
}

/// Nothing is written until the document has been read whole, so a refusal leaves the last revision serving.
pub(super) fn import_one(
    catalog: &Catalog,
    call: &Call,
    slot: Slot,
    origin: &Origin,
    request: &Import,
) -> Result<Imported> {
    let store = slot.existing.as_ref().map_or(&slot.store, |existing| &existing.store).clone();
    records::permit_write(catalog, call, &store, &store.scope())?;
    let view = catalog.view(call, Purpose::Open)?;
    let standing = slot.existing.as_ref().map(|existing| existing.entry.standing.clone()).unwrap_or_else(|| Standing {
        folder: Folder::Library,
        scope: store.scope(),
        state: State::Live,
        recallable: true,
    });
    if !view.sees(store.origin, &standing) {
        call.require_person("import into a library that the profile does not disclose")?;
    }
    if request.model {
        call.require_person("have the chat model read a file")?;
    }
    let fetched = origin.fetch(catalog, call)?;
    // A reading was paid for, and stands until the file changes or another model is asked.
    let asked = request.model.then(|| models::chat_model(catalog)).transpose()?;
    let is_read = |existing: &Located| {
        let Some(document) = existing.entry.details.document() else { return false };
        document.read_by.as_ref().is_some_and(|reader| asked.as_ref().is_none_or(|model| model.name() == reader))
            && document.original == Some(Digest::of(&fetched.bytes).to_string())
    };
    let (mut located, change) = match slot.existing.clone().filter(is_read) {
        Some(existing) => (existing, Change::Unchanged),
        None => {
            let read = match &asked {
                Some(model) => read_with_model(catalog, call, model, &fetched)?,
                None => {
                    (extract_document(catalog, call, &fetched.name, &fetched.bytes, fetched.charset.as_deref())?, None)
                }
            };
            keep_snapshot(catalog, call, slot, origin, &fetched, read, request)?
        }
    };
    if request.team {
        located = move_snapshot(catalog, call, located, true)?;
    }
    let document = located.entry.details.document().cloned().unwrap_or_default();
    let notices = [
        document.unread_pages.map(|pages| {
            format!("Left out, with no text layer: page {pages}. {}", tacit_extract::document::ASK_A_MODEL)
        }),
        document.redacted.map(|count| {
            format!("Redacted what looked like secrets: {count}. If they are none, a person can run `tacit import --allow-secret`.")
        }),
    ];
    Ok(Imported {
        item: judgement::item(catalog, call, &located),
        change,
        notices: notices.into_iter().flatten().collect(),
    })
}

fn keep_snapshot(
    catalog: &Catalog,
    call: &Call,
    slot: Slot,
    origin: &Origin,
    fetched: &Fetched,
    (mut document, read_by): (Document, Option<String>),
    request: &Import,
) -> Result<(Located, Change)> {
    let stem =
        fetched.name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(&fetched.name);
    let stem = secrets::redact(stem);
    let (store, file, earlier) = match &slot.existing {
        Some(Located { store, file, .. }) => (store.clone(), file.clone(), Some(super::snapshot::text(store, file)?)),
        None => {
            let file = slot.store.shelf.own(FOLDER)?.join(slot.folder.as_str())?.join(&format!(
                "{}~{}.md",
                slug(&stem),
                slot.id
            ))?;
            // A withheld snapshot, such as one with a merge conflict, is replaced.
            let earlier = super::snapshot::text(&slot.store, &file).ok();
            (slot.store.clone(), file, earlier)
        }
    };
    earlier.iter().try_for_each(|text| refuse_newer_format(&file, text))?;
    let before = earlier.as_deref().filter(|_| slot.existing.is_some()).map(FrontMatter::parse);
    let kept = |key: &str| before.as_ref().and_then(|before| before.str(key));
    let keeps_secrets = request.allow_secret && call.viewer.is_person();
    let redacted = if keeps_secrets { 0 } else { redact(&mut document) };
    let (body, digest) = (super::snapshot::body(&document.sections), Digest::of(&fetched.bytes).to_string());
    let title = clean_title(request.title.as_deref())?.map(|title| secrets::redact(&title).into_owned());
    // A title that someone gave outlives a new revision. The document's own follows the document.
    let earlier_title = kept("title_given").and(kept("title")).map(str::to_owned);
    let given = if call.viewer.is_person() { title.or(earlier_title) } else { earlier_title.or(title) };
    let title = given.clone().or(document.title).unwrap_or_else(|| stem.into_owned());

    let archive = Archive::of(&store, &slot.id);
    // A page's bytes change with every visit, so only its text counts.
    let is_web = matches!(origin, Origin::Web { .. });
    let is_same = before.as_ref().is_some_and(|before| before.body.trim() == body.trim())
        && kept("title") == Some(&title)
        && kept("origin") == Some(&origin.shown(&store))
        && (is_web || kept("original") == Some(&digest));
    if !is_same && store.kind == StoreKind::Checkout {
        call.require_person("revise a document that is kept for the team")?;
    }
    if !(is_same && is_web) && archive.original(&digest).is_none() {
        archive.keep_original(&fetched.name, &fetched.bytes)?;
    }
    if let Some(existing) = slot.existing.clone().filter(|_| is_same) {
        return Ok((existing, Change::Unchanged));
    }

    // Keys that a person added, such as tags, outlive a new revision.
    let mut front = before.clone().unwrap_or_else(|| FrontMatter::with_body(""));
    front.body = body;
    let Signature { by, at } = catalog.signature(call);
    let pages = document.unread_pages.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    for (key, value) in [
        ("type", Some(Value::text(if is_web { "web-page" } else { "document" }))),
        ("id", Some(Value::text(&slot.id))),
        ("title", Some(Value::text(&title))),
        ("title_given", given.map(|_| Value::literal(true))),
        // Whoever imports a document did not write it, and it must not carry their authority.
        ("generated", Some(signature_value(&Signature { by: Actor::Extraction("import".into()), at }))),
        ("imported_by", Some(Value::text(by))),
        ("origin", Some(Value::text(origin.shown(&store)))),
        ("final_url", fetched.final_url.as_deref().map(unsigned).map(Value::text)),
        ("media", Some(Value::text(&document.format))),
        ("read_by", read_by.map(Value::text)),
        ("original", Some(Value::text(&digest))),
        ("unread_pages", (!pages.is_empty()).then(|| Value::text(pages))),
        ("redacted", (redacted > 0).then(|| Value::literal(redacted))),
    ] {
        match value {
            Some(value) => front.set(key, value),
            None => front.remove(key),
        }
    }
    // A snapshot that was edited by hand, or came through git, is not among the kept revisions yet.
    let is_kept = |text: &&str| archive.revisions().iter().any(|kept| kept.revision == Revision::of(text));
    earlier.as_deref().filter(|text| !is_kept(text)).map_or(Ok(()), |text| archive.keep_snapshot(text))?;
    let expected = slot.existing.as_ref().map(|existing| existing.entry.revision.clone()).or(earlier.map(Revision::of));
    let located = write_snapshot(catalog, call, &store, file, expected.as_ref(), &front.to_string())?;
    Ok((located, if slot.existing.is_some() { Change::Revised } else { Change::Created }))
}

/// Fails with `conflict` unless the file is at `expected`, or is absent for `None`.
pub(super) fn write_snapshot(
    catalog: &Catalog,
    call: &Call,
    store: &Arc<Store>,
    file: RelPath,
    expected: Option<&Revision>,
    text: &str,
) -> Result<Located> {
    records::permit_write(catalog, call, store, &store.scope())?;
    {
        let writer = store.shelf.writer()?;
        expect(store, &file, expected)?;
        writer.put(&file, text.as_bytes())?;
    }
    catalog.reindex_file(store, &Library, &file);
    let entry = Library.read(store, &file)?.entries.pop().ok_or_else(|| changed(&file))?;
    // History is best effort, as it is for records.
    Archive::of(store, &entry.id).keep_snapshot(text).or_log("keep a document's earlier text");
    Ok(Located { store: store.clone(), reader: &Library, file, entry })
}

/// Call it under the shelf's lock. A snapshot in a newer format is refused too.
pub(super) fn expect(store: &Store, file: &RelPath, expected: Option<&Revision>) -> Result<()> {
    let current = match super::snapshot::text(store, file) {
        Err(cause) if cause.code == Code::NotFound => None,
        text => Some(text.and_then(|text| refuse_newer_format(file, &text).map(|()| Revision::of(text)))?),
    };
    if current.as_ref() == expected { Ok(()) } else { Err(changed(file)) }
}

fn changed(file: &RelPath) -> Error {
    Error::new(Code::Conflict, format!("{file} changed since it was read"), "Look at it again, then repeat this.")
}

/// A snapshot reaches agents and perhaps git, and a long document should not be refused for one example key.
fn redact(document: &mut Document) -> usize {
    let count = document.sections.iter().map(|section| secrets::find(&section.text).len()).sum();
    let sections =
        document.sections.iter_mut().flat_map(|section| [&mut section.text].into_iter().chain(&mut section.location));
    for text in sections.chain(&mut document.title) {
        *text = secrets::redact(text).into_owned();
    }
    count
}
