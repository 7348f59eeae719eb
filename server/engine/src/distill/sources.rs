//! A record that was drawn from a document holds only while that document is there, unchanged and disclosed.

use tacit_model::{Digest, Error, Folder, Id, Item, Purpose, RelPath, Result, Source};
use tacit_store::set_sources;
use tacit_text::{decode, is_binary};

use super::is_quoted;
use crate::{Call, Engine, catalog::Located, records::OpenRecord, store::Store};

/// As much as a resource may be.
const MOST_BYTES: u64 = 16 << 20;

impl Engine {
    /// A document's passages, each with the source that cites it: a library item by the section, a resource whole.
    pub(super) fn citable(&self, call: &Call, reference: &str) -> Result<(Item, Vec<(String, Source)>)> {
        let crate::Document { item, text, .. } = self.read(call, reference)?;
        let cite = |title: String, digest: Digest| Source {
            resource: item.address.place.to_string(),
            title: Some(title),
            digest: Some(digest.to_string()),
            quote: None,
        };
        let file = item.path.as_ref().filter(|_| item.address.at(RelPath::default()) == *self.root());
        let passages = match (item.address.folder().filter(|_| !item.is_folder()), file) {
            (Some(Folder::Library), _) => {
                let sections = self.library_sections(call, reference)?.sections.into_iter();
                let title = |location: Option<String>| format!("{}, {}", item.title, location.unwrap_or_default());
                sections.map(|section| (section.text, cite(title(section.location), section.digest))).collect()
            }
            (Some(Folder::Resources), Some(path)) => {
                vec![(text, cite(path.to_string(), file_digest(&self.own.team, path)?))]
            }
            _ => {
                let hint =
                    "Choose a library item or one of this project's resources. For a chat, run `tacit session commit`.";
                return Err(Error::invalid(format!("{reference} is not a document"), hint));
            }
        };
        Ok((item, passages))
    }

    /// Ties a record's quotations to their documents as these are now, where the words are still there.
    pub(crate) fn renew_quotations(&self, call: &Call, open: &mut OpenRecord) {
        let renewed = |old: &Source| {
            let quote = old.quote.as_deref().filter(|_| old.digest.is_some())?;
            let (_, passages) = self.citable(call, &old.resource).ok()?;
            let (_, now) = passages.into_iter().find(|(text, _)| is_quoted(quote, text))?;
            Some(Source { quote: old.quote.clone(), ..now })
        };
        if !self.sources_hold(call, &open.located) {
            let sources = open.record.sources.iter().map(|old| renewed(old).unwrap_or_else(|| old.clone()));
            set_sources(&mut open.front, &sources.collect::<Vec<_>>());
        }
    }

    /// Sources that are only named, such as a URL, have nothing to check.
    pub(crate) fn sources_hold(&self, call: &Call, located: &Located) -> bool {
        located.entry.sources.iter().all(|source| {
            let (Some(digest), Some((folder, rest))) = (&source.digest, source.resource.split_once('/')) else {
                return true;
            };
            let Ok(view) = &self.view(call, Purpose::Recall) else { return false };
            let is_it = |found: Digest| found.to_string() == *digest;
            match Folder::named(folder) {
                Some(Folder::Library) => {
                    let Some(id) = rest.rsplit_once('~').and_then(|(_, id)| id.parse::<Id>().ok()) else {
                        return false;
                    };
                    let found = self.gather(call, view, &self.own_stores(), |index, filter| {
                        Ok(index.by_id(filter, &id)?.into_iter().collect())
                    });
                    let mut snapshots = found.iter().flatten().filter_map(|found| found.reread(view));
                    // A quotation cites one section, and a lesson the whole text.
                    snapshots.any(|Located { entry, .. }| {
                        entry
                            .passages
                            .iter()
                            .map(|section| &section.text)
                            .chain([&entry.text])
                            .any(|text| is_it(Digest::of(text)))
                    })
                }
                Some(Folder::Resources) => {
                    view.enters(self.own.origin, Folder::Resources)
                        && rest.parse().and_then(|path| file_digest(&self.own.team, &path)).is_ok_and(is_it)
                }
                _ => true,
            }
        })
    }
}

/// The same in every checkout, whatever its line ends.
pub(crate) fn file_digest(checkout: &Store, path: &RelPath) -> Result<Digest> {
    let bytes = checkout.shelf.bytes(path, MOST_BYTES)?;
    Ok(if is_binary(&bytes) { Digest::of(bytes) } else { Digest::of(decode(&bytes)) })
}
