//! Ties a record's quotations to the documents that they are from.

use tacit_knowledge::{
    Catalog, Content,
    catalog::{self, Site},
    records::OpenRecord,
};
use tacit_model::{Digest, Error, Folder, Item, Purpose, RelPath, Result, Source};
use tacit_project::Call;
use tacit_provenance::{
    judgement,
    sources::{self, file_digest},
};
use tacit_store::set_sources;
use tacit_text::one_line;

use crate::{library, resources};

/// A document's passages, each with the source that cites it: a library item by the section, a resource whole.
pub fn citable(catalog: &Catalog, call: &Call, reference: &str) -> Result<(Item, Vec<(String, Source)>)> {
    let (view, address) = (catalog.view(call, Purpose::Open)?, catalog.address(reference)?);
    let is_resource = |site: &std::sync::Arc<Site>| {
        address.folder() == Some(Folder::Resources) && catalog::shows(&view, site, Folder::Resources)
    };
    let Content { item, text, .. } = match catalog.site(&view, &address).filter(is_resource) {
        Some(site) => resources::read_resources(catalog, call, &site, &address)?,
        None => judgement::content(catalog, call, &catalog.locate(call, reference)?, String::new()),
    };
    let cite = |title: String, digest: Digest| Source {
        resource: item.address.place.to_string(),
        title: Some(title),
        digest: Some(digest.to_string()),
        quote: None,
    };
    let file = item.path.as_ref().filter(|_| item.address.at(RelPath::default()) == *catalog.root());
    let passages = match (item.address.folder().filter(|_| !item.is_folder()), file) {
        (Some(Folder::Library), _) => {
            let sections = library::library_sections(catalog, call, reference)?.sections.into_iter();
            let title = |location: Option<String>| format!("{}, {}", item.title, location.unwrap_or_default());
            sections.map(|section| (section.text, cite(title(section.location), section.digest))).collect()
        }
        (Some(Folder::Resources), Some(path)) => {
            vec![(text, cite(path.to_string(), file_digest(&catalog.own.team, path)?))]
        }
        _ => {
            let hint = "Choose a library item or one of this project's resources. For a chat, run `tacit chat commit`.";
            return Err(Error::invalid(format!("{reference} is not a document"), hint));
        }
    };
    Ok((item, passages))
}

/// Ties a record's quotations to their documents as these are now, where the words are still there.
pub(crate) fn renew_quotations(catalog: &Catalog, call: &Call, open: &mut OpenRecord) {
    let renewed = |old: &Source| {
        let quote = old.quote.as_deref().filter(|_| old.digest.is_some())?;
        let (_, passages) = citable(catalog, call, &old.resource).ok()?;
        let (_, now) = passages.into_iter().find(|(text, _)| is_quoted(quote, text))?;
        Some(Source { quote: old.quote.clone(), ..now })
    };
    if !sources::sources_hold(catalog, call, &open.located) {
        let sources = open.record.sources.iter().map(|old| renewed(old).unwrap_or_else(|| old.clone()));
        set_sources(&mut open.front, &sources.collect::<Vec<_>>());
    }
}

/// A shorter quotation can be found in any text, and proves nothing.
const SHORTEST_QUOTE: usize = 12;

/// Whether `text` has these very words. Only white space may differ.
pub fn is_quoted(quote: &str, text: &str) -> bool {
    let quote = one_line(quote);
    quote.chars().count() >= SHORTEST_QUOTE && one_line(text).contains(&quote)
}
