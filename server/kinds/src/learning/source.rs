//! Ties a lesson to what it rests on, in the form that recall checks for every record.

use tacit_knowledge::{Catalog, catalog::StoreKind, records::OpenRecord};
use tacit_model::{Code, Digest, Error, Folder, Result, Source};
use tacit_project::{Call, Project};
use tacit_provenance::sources::{self, file_digest};

/// Refuses a lesson that recall would hold back, here or for every teammate.
pub(super) fn require_usable_sources(catalog: &Catalog, call: &Call, open: &OpenRecord) -> Result<()> {
    let id = &open.record.id;
    if !sources::sources_hold(catalog, call, &open.located) {
        let hint = format!("Check the advice, then tie it anew with `tacit learning edit {id} --source SOURCE`.");
        return Err(Error::new(Code::NotProven, "the lesson's source has changed, is gone or is not disclosed", hint));
    }
    let is_for_team = open.located.store.project.is_some() && open.located.store.kind != StoreKind::Shared;
    if is_for_team { require_shared_sources(catalog, call, &open.record.sources) } else { Ok(()) }
}

/// Even the name of a private document must not reach the checkout.
pub(super) fn require_shared_sources(catalog: &Catalog, call: &Call, sources: &[Source]) -> Result<()> {
    for source in sources {
        if let Some(remedy) = how_to_share(catalog, call, &source.resource) {
            let message = format!("the lesson goes to the team, and only you have its source {}", source.resource);
            return Err(Error::invalid(message, format!("{remedy}, or give the lesson another source.")));
        }
    }
    Ok(())
}

/// None for a source that git carries.
fn how_to_share(catalog: &Catalog, call: &Call, resource: &str) -> Option<String> {
    let (folder, path) = resource.split_once('/')?;
    match Folder::named(folder)? {
        Folder::Library => {
            let document = catalog.locate(call, resource).ok().filter(|it| it.store.kind != StoreKind::Checkout)?;
            Some(format!("Run `tacit library share {}`", document.entry.id))
        }
        _ => {
            let ignored = catalog.project()?.git.as_ref()?.run("check-ignore", ["--", path]).ok()?;
            (!ignored.is_empty()).then(|| "Stop git from ignoring it".to_owned())
        }
    }
}

/// A file of the checkout or a library item, as it is now.
pub(super) fn bind_source(catalog: &Catalog, call: &Call, typed: &str) -> Result<Source> {
    let in_checkout = |project: &Project| {
        project.typed_path(&catalog.folder, typed).ok().filter(|path| path.under(&project.root).is_file())
    };
    let (resource, digest) = match catalog.project().and_then(in_checkout) {
        Some(path) => (format!("{}/{path}", Folder::Resources), file_digest(&catalog.own.team, &path)?),
        None => match catalog.locate(call, typed)?.entry {
            entry if entry.standing.folder == Folder::Library => (entry.place.to_string(), Digest::of(&entry.text)),
            _ => {
                return Err(Error::invalid(
                    format!("{typed} is not a document"),
                    "Name a file of the checkout or a library item.",
                ));
            }
        },
    };
    Ok(Source { resource, digest: Some(digest.to_string()), ..Source::default() })
}
