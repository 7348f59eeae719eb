//! Ties a lesson to what it rests on, in the form that recall checks for every record.

use tacit_model::{Code, Digest, Error, Folder, Result, Source};

use crate::{Call, Engine, catalog::Located, distill::file_digest, records::OpenRecord, store::StoreKind};

impl Engine {
    /// Refuses a lesson that recall would hold back, here or for every teammate.
    pub(super) fn require_usable_sources(&self, call: &Call, open: &OpenRecord) -> Result<()> {
        let id = &open.record.id;
        if !self.sources_hold(call, &open.located) {
            let hint = format!("Check the advice, then tie it anew with `tacit learning edit {id} --source SOURCE`.");
            return Err(Error::new(
                Code::NotProven,
                "the lesson's source has changed, is gone or is not disclosed",
                hint,
            ));
        }
        let is_for_team = open.located.store.project.is_some() && open.located.store.kind != StoreKind::Shared;
        let sources =
            open.record.sources.iter().filter(|source| is_for_team && source.resource.starts_with("library/"));
        let mut documents = sources.filter_map(|source| self.locate(call, &source.resource).ok());
        match documents.find(|document| document.store.kind != StoreKind::Checkout) {
            Some(Located { entry, .. }) => Err(Error::invalid(
                format!("the lesson goes to the team, and rests on your private document {:?}", entry.title),
                format!("Run `tacit library share {}`, or give the lesson another source.", entry.id),
            )),
            None => Ok(()),
        }
    }

    /// A file of the checkout or a library item, as it is now.
    pub(super) fn bind_source(&self, call: &Call, typed: &str) -> Result<Source> {
        let in_checkout = |project: &crate::Project| {
            project.typed_path(&self.folder, typed).ok().filter(|path| path.under(&project.root).is_file())
        };
        let (resource, digest) = match self.project().and_then(in_checkout) {
            Some(path) => (format!("{}/{path}", Folder::Resources), file_digest(&self.own.team, &path)?),
            None => match self.locate(call, typed)?.entry {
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
}
