//! Search by words, meaning and symbol, over knowledge and code together.

use std::collections::HashSet;
use tacit_knowledge::matching::Evidence;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_kinds::{contexts, guidance, resources, sessions};
use tacit_knowledge::{
    Catalog,
    catalog::{self, not_found},
    matching::{self, Hit, Probe, Reach},
    meaning::Mode,
    records,
};
use tacit_model::{Error, Folder, Item, Purpose, Result, Scope, View};
use tacit_project::Call;
use tacit_provenance::{adr, anchors, code, commits, judgement};
use tacit_text::{one_line, words};

const DEFAULT_LIMIT: usize = 10;

const MOST_RESULTS: usize = 1000;

const SNIPPET_CHARS: usize = 240;

/// Below this, a cosine with the support of the query's words is noise even for a person who is browsing.
const NOISE: f32 = 0.2;
/// One word is far from any sentence, also from one on its subject.
const NOISE_FOR_ONE_WORD: f32 = 0.13;
/// Below this, a match must be at least half as near as the best.
const FAINT: f32 = 0.3;
const WORDS_WEIGHT: f32 = 0.3;

const NO_PROJECT: &str =
    "This folder is no project, so its files were not searched. The user can run `tacit index` in it.";

const UNREAD: &str = "Searched by words only: the embedding model cannot read this language. Try other words, or choose a \
    multilingual model with `tacit model embedder`.";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Search {
    /// If it is blank, the newest entries are returned.
    pub query: String,
    /// An address, or a folder such as `memories`. By default, the current project and Shared.
    #[serde(rename = "in")]
    pub within: Option<String>,
    pub limit: Option<usize>,
    pub scope: Scope,
    pub tags: Vec<String>,
    pub since: Option<Timestamp>,
    /// Also deprecated records, and those that an agent hid. For a person only.
    pub deprecated: bool,
    /// Files in play, as typed. What is tied to them ranks higher.
    pub files: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Found {
    pub mode: Mode,
    pub items: Vec<Item>,
    /// Why the search went by words only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

pub fn search(catalog: &Catalog, call: &Call, request: Search) -> Result<Found> {
    records::refuse_mistaken_scope(&catalog.own.private, &request.scope)?;
    let view =
        View { scope: request.scope.clone(), deprecated: request.deprecated, ..catalog.view(call, Purpose::Search)? };
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT).min(MOST_RESULTS);
    let within = request.within.as_deref().unwrap_or("");
    let address = tacit_knowledge::catalog::typed_address(catalog, within)?;
    let sites = match within.trim_start().starts_with("tacit:") {
        true => catalog.sites_within(&view, &address),
        false => vec![catalog.own.clone(), catalog.shared.clone()],
    };
    let folder = address.folder();
    if !address.place.is_empty() && folder.is_none() {
        let folders = Folder::ALL.map(|folder| tacit_knowledge::catalog::typed_name(&folder.to_string())).join(", ");
        return Err(Error { hint: format!("Search in one of: {folders}."), ..not_found(within) });
    }
    if sites.is_empty() && address.root != tacit_model::Root::Projects {
        return Err(not_found(within));
    }
    if let (Some(Folder::Resources), Some(project)) = (folder, catalog.project()) {
        code::ask_code(catalog, call, project, |_| Ok(())).and_then(|()| resources::read_documents(catalog, call))?;
    }
    let stores: Vec<_> = sites.iter().flat_map(|site| site.stores_of(folder)).collect();
    let reach = Reach {
        beside: contexts::contexts_below(catalog, call, &view, &stores, &address)?,
        stores,
        folder,
        within: (address.place.parts().count() > 1).then(|| address.place.clone()),
        tags: request.tags.clone(),
        since: request.since,
        until: None,
    };
    if request.query.trim().is_empty() {
        return Ok(Found { mode: Mode::Lexical, items: newest(catalog, call, &view, &reach, limit)?, notice: None });
    }

    let (mut probes, fallback) =
        matching::probes(catalog, call, &reach.stores, &[request.query.as_str()], &request.files)?;
    let probe = probes.swap_remove(0);
    let hits = sessions::matching_with_chats(catalog, call, &view, &reach, &probe, limit)?;
    anchors::settle(call, hits.iter().map(|hit| &hit.located));
    let hits = hits.iter().filter(|hit| is_related(hit, &hits, &probe));
    let hits = hits.filter(|hit| !hit.located.is_hidden_as_superseded(call, &view));
    let mut items: Vec<Item> = hits
        .map(|hit| whole_if_closed(&view, hit, with_match(judgement::item(catalog, call, &hit.located), hit, &probe)))
        .map(adr::ranked)
        .collect();
    // Only records have tags, dates and scopes.
    if request.tags.is_empty() && request.since.is_none() && request.scope == Scope::Main {
        for site in &sites {
            let is_searched =
                |wanted| folder.is_none_or(|folder| folder == wanted) && catalog::shows(&view, site, wanted);
            if is_searched(Folder::Resources) {
                items.extend(resources::search_resources(catalog, call, site, &address.place, &probe, limit)?);
            }
            if is_searched(Folder::Code) {
                items.extend(code::search_code_folder(catalog, call, site, &address.place, &probe, limit)?);
            }
        }
    }
    code::drop_files_read_as_knowledge(&mut items);
    items.retain(|item| folder.is_some() || !guidance::is_built_in(item));
    items.sort_by(|a, b| b.score.unwrap_or(0.0).total_cmp(&a.score.unwrap_or(0.0)));
    items.truncate(limit);
    let mode = if fallback.is_none() { Mode::Hybrid } else { Mode::Lexical };
    let notice = fallback.map(|cause| format!("Searched by words only: {}. {}", cause.message, cause.hint));
    let mut of_history = reach.stores.iter().filter(|_| folder == Some(Folder::History));
    let notice = notice.or_else(|| of_history.find_map(|store| commits::search_notice(catalog, store)));
    let is_unread = matches!(folder, None | Some(Folder::Code | Folder::Resources))
        && catalog.project().is_some_and(|project| project.is_only_a_folder());
    let notice = is_unread.then(|| NO_PROJECT.to_owned()).or(notice);
    let notice = notice.or_else(|| code::unembedded_code_notice(catalog, &items));
    let notice = notice.or_else(|| (probe.vector.is_none() && items.is_empty()).then(|| UNREAD.to_owned()));
    Ok(Found { mode, items, notice })
}

fn newest(catalog: &Catalog, call: &Call, view: &View, reach: &Reach, limit: usize) -> Result<Vec<Item>> {
    let mut found = catalog.gather(call, view, &reach.stores, |index, filter| {
        reach.narrowed(filter, |filter| index.newest(filter, limit))
    })?;
    found.sort_by_key(|located| std::cmp::Reverse(located.entry.generated.at));
    let items = found.iter().map(|located| judgement::item(catalog, call, located));
    Ok(items.filter(|item| reach.folder.is_some() || !guidance::is_built_in(item)).take(limit).collect())
}

/// An item with the passage of it that matched.
pub(crate) fn with_match(item: Item, hit: &Hit, probe: &Probe) -> Item {
    let snippet = Some(snippet(&hit.passage.text, &probe.words));
    Item { score: Some(hit.score), snippet, location: hit.passage.location.clone(), ..item }
}

/// A match's cosine with the support of the query's words. None where something else vouches for it, or no cosine counts.
fn nearness(evidence: &Evidence) -> Option<f32> {
    let cosine = evidence.cosine.filter(|_| !evidence.anchor_named && !evidence.identifier)?;
    Some(cosine + WORDS_WEIGHT * evidence.coverage)
}

/// Whether a match is more than the best of a bad lot, and than a faint echo of a far better one.
fn is_related(hit: &Hit, all: &[Hit], probe: &Probe) -> bool {
    let Some(own) = nearness(&hit.evidence) else {
        return hit.evidence.words > 0 || hit.evidence.anchor_named || hit.evidence.identifier;
    };
    let best = all.iter().filter_map(|other| nearness(&other.evidence)).fold(0.0, f32::max);
    own >= if probe.words.len() == 1 { NOISE_FOR_ONE_WORD } else { NOISE } && own >= FAINT.min(best / 2.0)
}

/// A viewer who cannot open the item gets all of the passage that matched.
fn whole_if_closed(view: &View, hit: &Hit, item: Item) -> Item {
    let opens =
        View { purpose: Purpose::Open, ..view.clone() }.sees(hit.located.store.origin, &hit.located.entry.standing);
    if opens { item } else { Item { snippet: Some(hit.passage.text.clone()), ..item } }
}

/// The part of a passage with the most of the query's words, on one line.
fn snippet(passage: &str, wanted: &[String]) -> String {
    let passage = one_line(passage);
    let pieces = tacit_text::chunks(&passage, SNIPPET_CHARS);
    let held = |piece: &&&str| words(piece).iter().filter(|word| wanted.contains(word)).collect::<HashSet<_>>().len();
    pieces.iter().rev().max_by_key(held).map_or_else(String::new, |piece| (*piece).to_owned())
}
