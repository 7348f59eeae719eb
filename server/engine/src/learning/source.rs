//! Ties a lesson to what it rests on, in the form that recall checks for every record.

use tacit_model::{Digest, Error, Folder, Result, Source};

use crate::{Call, Engine, distill::file_digest};

impl Engine {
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
