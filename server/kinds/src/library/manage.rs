//! What is done with an item once it is in the library: look inside, import again, share, remove.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Serialize;
use tacit_index::knowledge::embedded_texts;
use tacit_knowledge::{
    Catalog,
    catalog::{Located, Reader, Store, StoreKind, not_found},
    records::{self, written_entry},
};
use tacit_model::{Code, Digest, Entry, Error, Item, Purpose, RelPath, Result, Revision};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_text::{FrontMatter, Value};

use super::{
    archive::{Archive, KeptRevision},
    import::{Import, Imported, Slot, embed_library, expect, import_one, write_snapshot},
    origin::{Origin, for_team},
    snapshot::Library,
};
use crate::purge::{self, Forgotten};

#[derive(Clone, Debug, Serialize)]
pub struct Sections {
    #[serde(flatten)]
    pub item: Item,
    pub sections: Vec<LocatedSection>,
    /// The file as it was imported, if that was on this machine. For a person only.
    pub original: Option<PathBuf>,
    /// Newest first. For a person only.
    pub revisions: Vec<KeptRevision>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LocatedSection {
    pub location: Option<String>,
    pub digest: Digest,
    pub text: String,
}

pub fn library_sections(catalog: &Catalog, call: &Call, reference: &str) -> Result<Sections> {
    let located = library_item(catalog, call, reference, None)?;
    let archive = Some(Archive::of(&located.store, &located.entry.id)).filter(|_| call.viewer.is_person());
    let section = |passage: &tacit_model::Passage| LocatedSection {
        location: passage.location.clone(),
        digest: Digest::of(&passage.text),
        text: passage.text.clone(),
    };
    Ok(Sections {
        item: judgement::item(catalog, call, &located),
        sections: located.entry.passages.iter().map(section).collect(),
        original: archive
            .as_ref()
            .and_then(|archive| archive.original(located.entry.details.document()?.original.as_ref()?)),
        revisions: archive.iter().flat_map(Archive::revisions).collect(),
    })
}

/// Imports an item again from where it came, or from `source` if it has moved.
pub fn refresh_library_item(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    source: Option<&str>,
    model: bool,
) -> Result<Imported> {
    let located = library_item(catalog, call, reference, None)?;
    let origin = match source {
        Some(source) => Origin::typed(catalog, call, source)?,
        None => recorded_origin(catalog, call, &located)?,
    };
    let store = located.store.clone();
    let slot = Slot {
        id: located.entry.id.clone(),
        store: store.clone(),
        folder: RelPath::default(),
        existing: Some(located),
    };
    let imported = import_one(catalog, call, slot, &origin, &Import { model, ..Import::default() })?;
    embed_library(catalog, call, &store);
    Ok(imported)
}

/// A snapshot in a checkout is untrusted: its origin may not lead outside it, or into a private network.
fn recorded_origin(catalog: &Catalog, call: &Call, located: &Located) -> Result<Origin> {
    let unknown = || {
        let hint = format!("Name it: `tacit library refresh {} FILE-OR-URL`.", located.entry.id);
        Error::new(
            Code::NotFound,
            format!("the source of {:?} is not known on this machine", located.entry.title),
            hint,
        )
    };
    let origin = located.entry.details.document().and_then(|document| document.origin.as_ref()).ok_or_else(unknown)?;
    let is_ours = located.store.kind != StoreKind::Checkout;
    if origin.contains("://") {
        let url = tacit_providers::web::address(origin)?;
        return Ok(Origin::Web { url: url.into(), public_only: !is_ours });
    }
    let path = match &located.store.project {
        _ if Path::new(origin).is_absolute() => Some(PathBuf::from(origin)).filter(|_| is_ours),
        Some(project) => origin.parse().ok().and_then(|path| tacit_disk::confined(&project.root, &path).ok()),
        None => None,
    };
    Origin::file(catalog, call, &path.filter(|path| path.is_file()).ok_or_else(unknown)?)
}

/// Moves the snapshot into `.tacit/library` for the team, or back out of it. The original stays private.
pub fn share_library_item(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    team: bool,
    revision: Option<&Revision>,
) -> Result<Item> {
    Ok(judgement::item(
        catalog,
        call,
        &move_snapshot(catalog, call, library_item(catalog, call, reference, revision)?, team)?,
    ))
}

pub(super) fn team_store(catalog: &Catalog, call: &Call, beside: &Store) -> Result<Arc<Store>> {
    call.require_person("change what the team's library holds")?;
    let site = catalog.site(&catalog.view(call, Purpose::Open)?, &beside.root).filter(|site| site.project.is_some());
    let site = site.ok_or_else(|| Error::invalid("only a project has a team", "Import it in a checkout."))?;
    records::permit_write(catalog, call, &site.team, &site.team.scope())?;
    Ok(site.team.clone())
}

pub(super) fn move_snapshot(catalog: &Catalog, call: &Call, located: Located, team: bool) -> Result<Located> {
    let team_store = self::team_store(catalog, call, &located.store)?;
    if team == (located.store.kind == StoreKind::Checkout) {
        return finish_move(catalog, call, &located).map(|()| located);
    }
    let private =
        || records::store_for(catalog, call, Some(&located.store.root.to_string()), tacit_model::Scope::Personal);
    let store = if team { team_store } else { private()?.0 };
    records::permit_write(catalog, call, &located.store, &located.store.scope())?;
    expect(&located.store, &located.file, Some(&located.entry.revision))?;
    let mut front = FrontMatter::parse(&super::snapshot::text(&located.store, &located.file)?);
    if let Some(origin) = front.str("origin").map(for_team) {
        front.set("origin", Value::text(origin));
    }
    let file = store.shelf.own(located.store.shelf.inner(&located.file).as_str())?;
    // Written before the old one is removed, so that a crash between the two loses nothing and can be repeated.
    let text = front.to_string();
    let left = super::snapshot::text(&store, &file).ok().filter(|left| *left == text).map(Revision::of);
    let moved = write_snapshot(catalog, call, &store, file, left.as_ref(), &text)?;
    remove_snapshot(catalog, call, &located).map(|()| moved)
}

/// Removes the snapshot, its earlier revisions, its originals and every trace in the cache.
pub fn remove_library_item(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    revision: Option<&Revision>,
) -> Result<Forgotten> {
    let located = library_item(catalog, call, reference, revision)?;
    call.require_person("remove a library item")?;
    records::permit_write(catalog, call, &located.store, &located.store.scope())?;
    // Nothing goes unless the snapshot looks sure to follow.
    located
        .store
        .shelf
        .writer()
        .and_then(|_writer| expect(&located.store, &located.file, Some(&located.entry.revision)))?;
    let archive = Archive::of(&located.store, &located.entry.id);
    let earlier = archive.revisions().into_iter().filter_map(|kept| {
        let front = FrontMatter::parse(&fs::read_to_string(kept.snapshot).ok()?);
        Some(Entry {
            title: front.str("title")?.to_owned(),
            passages: super::snapshot::passages(&front.body),
            ..located.entry.clone()
        })
    });
    let digests: Vec<Digest> = earlier.flat_map(|entry| embedded_texts(&entry)).map(Digest::of).collect();
    purge::scrub_cache(catalog, &located.store, &digests);
    archive.purge()?;
    finish_move(catalog, call, &located)?;
    let remains = purge::purge(catalog, call, &located, || remove_snapshot(catalog, call, &located))?;
    Ok(Forgotten { item: judgement::item(catalog, call, &located), purged: true, remains })
}

/// A move that was cut short leaves a team's snapshot in the private store too.
fn finish_move(catalog: &Catalog, call: &Call, shared: &Located) -> Result<()> {
    if shared.store.kind != StoreKind::Checkout {
        return Ok(());
    }
    let (store, _) =
        records::store_for(catalog, call, Some(&shared.store.root.to_string()), tacit_model::Scope::Personal)?;
    let file = store.shelf.own(shared.store.shelf.inner(&shared.file).as_str())?;
    match written_entry(&store, &Library, file, &shared.entry.id) {
        Ok(left) if left.entry.text == shared.entry.text => remove_snapshot(catalog, call, &left),
        _ => Ok(()),
    }
}

fn remove_snapshot(catalog: &Catalog, call: &Call, Located { store, file, entry, .. }: &Located) -> Result<()> {
    records::permit_write(catalog, call, store, &store.scope())?;
    {
        let writer = store.shelf.writer()?;
        expect(store, file, Some(&entry.revision))?;
        writer.remove(file)?;
    }
    catalog.reindex_file(store, &Library, file);
    Ok(())
}

fn library_item(catalog: &Catalog, call: &Call, reference: &str, revision: Option<&Revision>) -> Result<Located> {
    let located = catalog.locate(call, reference)?;
    if located.reader.name() != Library.name() {
        return Err(Error {
            hint: "It is not in the library. See `tacit list library`.".into(),
            ..not_found(reference)
        });
    }
    if let Some(expected) = revision.filter(|expected| **expected != located.entry.revision) {
        let message = format!("{} is at revision {}, not {expected}", located.entry.id, located.entry.revision);
        return Err(Error::new(Code::Conflict, message, "Look at it again, then repeat this."));
    }
    Ok(located)
}
