//! Finds the entries that match a query, each with its score and its evidence: for search and for recall.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_index::{
    knowledge::{Filter, Match, Query, WordCounts},
    rank::{self, Ranker, Signals},
};
use tacit_model::{Entry, Error, Folder, OrLog, Origin, Passage, RelPath, Result, Standing, View};
use tacit_project::{Call, Freshness};
use tacit_text::{Overlap, clip, is_english, key_words, words};

use crate::{
    Catalog,
    catalog::{Located, Store},
    meaning::{self, all_cores},
};

/// A longer query is cut: the model reads no more, and each word costs a look-up.
const QUERY_CHARS: usize = 2000;

const MOST_WORDS: usize = 48;

/// Text without spaces has a word for each letter, and no vector may make up for those that are cut.
const MOST_FOREIGN_WORDS: usize = 160;

/// In words. Three Chinese characters reach it.
const SHORTEST_PHRASE: f32 = 1.4;

/// How long a query spends on vectors for new passages before it answers.
const QUICK_CATCH_UP: Duration = Duration::from_millis(120);

const THOROUGH_CATCH_UP: Duration = Duration::from_secs(3);

/// A small store cannot tell rare from common, so its counts are read as if it were this large.
const SMALLEST_SAMPLE: u64 = 200;

/// A query, ready for any index.
pub struct Probe {
    pub text: String,
    pub words: Vec<String>,
    /// None without an embedder, or if it cannot read the text.
    pub vector: Option<Vec<f32>>,
    pub is_english: bool,
    pub files: Vec<RelPath>,
}

impl Probe {
    pub fn new(text: &str, vector: Option<Vec<f32>>) -> Self {
        let text = clip(text, QUERY_CHARS);
        let mut topical = key_words(&text);
        if topical.is_empty() {
            topical = words(&text).into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
        }
        let is_english = is_english(&text);
        topical.truncate(if is_english { MOST_WORDS } else { MOST_FOREIGN_WORDS });
        Self { text, words: topical, vector, is_english, files: Vec::new() }
    }

    /// Whether the query spells out a symbol or file that the entry is anchored to.
    fn names_anchor_of(&self, entry: &Entry) -> bool {
        let names = || {
            self.text
                .split(|c: char| !(c.is_alphanumeric() || "_./:$-".contains(c)))
                .map(|name| name.trim_end_matches(['.', ':']))
        };
        entry.anchors.iter().any(|anchor| {
            names().any(|name| match &anchor.symbol {
                // A plain word such as `total` is too weak, unless it is all of the query.
                Some(symbol) if name == self.text || tacit_text::is_identifier(name) => {
                    let name = tacit_model::Anchor::dotted(name);
                    // `subprocess.run` is not our `run`, but `billing.run` is.
                    let is_plain = !tacit_text::is_identifier(symbol);
                    let own = if is_plain { &format!("{}.{symbol}", anchor.path.stem()) } else { symbol };
                    *symbol == name
                        || symbol.ends_with(&format!(".{name}"))
                        || format!(".{name}").ends_with(&format!(".{own}"))
                }
                Some(_) => false,
                None => {
                    name.contains(['.', '/'])
                        && format!("/{}", anchor.path).ends_with(&format!("/{}", name.trim_matches('/')))
                }
            })
        })
    }

    fn has_file_of(&self, entry: &Entry) -> bool {
        entry.anchors.iter().any(|anchor| self.files.iter().any(|file| file.is_within(&anchor.path)))
    }
}

/// Where a query looks.
pub struct Reach {
    pub stores: Vec<Arc<Store>>,
    pub folder: Option<Folder>,
    /// A place below `folder`.
    pub within: Option<RelPath>,
    /// Further places that count as lying within it.
    pub beside: Vec<RelPath>,
    pub tags: Vec<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Reach {
    pub fn of(stores: Vec<Arc<Store>>) -> Self {
        Self { stores, folder: None, within: None, beside: Vec::new(), tags: Vec::new(), since: None, until: None }
    }

    pub fn narrowed<T>(&self, filter: Filter<'_>, work: impl FnOnce(Filter<'_>) -> T) -> T {
        // Chats are searched apart, so that they never crowd out a record.
        let takes_in = |found: Folder| self.folder.map_or(found != Folder::Sessions, |folder| folder == found);
        let sees = |standing: &Standing| takes_in(standing.folder) && (filter.sees)(standing);
        work(Filter {
            sees: &sees,
            within: self.within.as_ref(),
            beside: &self.beside,
            tags: &self.tags,
            since: self.since,
            until: self.until,
        })
    }
}

/// What ties an entry to a query, in absolute terms: none of it depends on the other results.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub cosine: Option<f32>,
    /// The share of the query's words that the passage holds, each weighted by its rarity.
    pub coverage: f32,
    /// How many of the query's words it holds, and how many of those are rare in the store.
    pub words: usize,
    pub rare_words: usize,
    /// It holds an identifier that the query spells out.
    pub identifier: bool,
    /// The query names the symbol or file that it is anchored to.
    pub anchor_named: bool,
    pub file_in_play: bool,
    /// How many passages the match was found among.
    pub among: u64,
    /// Stands in for the cosine where the query or the passage is not English. The counts of words above are then of
    /// pairs of letters and of grammar too.
    #[serde(skip)]
    pub overlap: Option<Overlap>,
}

impl Evidence {
    /// Whether a passage that is judged by its words holds the whole query, word for word. One word is no phrase.
    pub fn holds_the_phrase(&self) -> bool {
        self.overlap.is_some_and(|overlap| overlap.is_verbatim && overlap.phrase >= SHORTEST_PHRASE)
    }
}

/// What a probe's words found.
pub struct ByWords {
    counts: WordCounts,
    /// For each store of the reach.
    passages: Vec<Vec<i64>>,
    pub limit: usize,
}

#[derive(Clone)]
pub struct Hit {
    /// The words of the probe that it holds, each with its rarity in the store, from 0 to 1.
    pub held: Vec<(String, f32)>,
    pub located: Located,
    pub passage: Passage,
    pub score: f32,
    pub evidence: Evidence,
}

/// Readies queries and `stores` for `matching`. With the probes comes the reason why they have no vectors.
pub fn probes(
    catalog: &Catalog,
    call: &Call,
    stores: &[Arc<Store>],
    queries: &[&str],
    files: &[String],
) -> Result<(Vec<Probe>, Option<Error>)> {
    let in_play = |typed: &String| catalog.project()?.typed_path(&catalog.folder, typed).ok();
    let files: Vec<RelPath> = files.iter().filter_map(in_play).collect();
    let probes = queries.iter().map(|query| Probe { files: files.clone(), ..Probe::new(query, None) }).collect();
    let (mut probes, fallback) = embed_meanwhile(catalog, call, stores, probes, |_| Ok(()))?;
    probes.iter_mut().try_for_each(|probe| add_pairs(catalog, call, stores, probe))?;
    Ok((probes, fallback))
}

/// Text without spaces is indexed in pairs of letters, so a query of lone letters asks for the pairs that hold them.
fn add_pairs(catalog: &Catalog, call: &Call, stores: &[Arc<Store>], probe: &mut Probe) -> Result<()> {
    const MOST_PAIRS: u32 = 200;
    if !probe.words.iter().all(|word| word.parse().is_ok_and(tacit_text::is_unspaced)) {
        return Ok(());
    }
    let mut pairs = std::collections::BTreeSet::new();
    for (letter, store) in probe.words.iter().flat_map(|letter| stores.iter().map(move |store| (letter, store))) {
        pairs.extend(catalog.ask(call, store, |index| index.pairs_with(letter, MOST_PAIRS))?);
    }
    probe.words.extend(pairs);
    Ok(())
}

/// Gives probes their vectors. While the model works, `meanwhile` gets each probe without its vector, and the stores are current.
pub fn embed_meanwhile(
    catalog: &Catalog,
    call: &Call,
    stores: &[Arc<Store>],
    mut probes: Vec<Probe>,
    meanwhile: impl FnMut(&Probe) -> Result<()>,
) -> Result<(Vec<Probe>, Option<Error>)> {
    let (vectors, looked) = std::thread::scope(|scope| {
        let vectors = scope.spawn(|| {
            let embedder = meaning::embedder(catalog, call)?;
            let embed = |query: &str| embedder.reads(query).then(|| embedder.embed_query(query)).transpose();
            probes.iter().map(|probe| embed(&probe.text)).collect::<Result<Vec<_>>>()
        });
        let refreshed = stores.iter().try_for_each(|store| catalog.ask(call, store, |_| Ok(())));
        let looked = refreshed.and_then(|()| probes.iter().try_for_each(meanwhile));
        (vectors.join().unwrap_or_else(|_| Err(Error::internal("the embedder panicked"))), looked)
    });
    looked?;
    call.cancel.check()?;
    if vectors.is_ok() {
        let quick = call.freshness == Freshness::Quick;
        let stop: Instant = call.optional_deadline(if quick { QUICK_CATCH_UP } else { THOROUGH_CATCH_UP });
        // What stays without a vector is still found by its words.
        stores
            .iter()
            .try_for_each(|store| meaning::embed_store(catalog, call, store, all_cores(), Some(stop)))
            .or_log("embed before a search");
    }
    for (probe, vector) in probes.iter_mut().zip(vectors.iter().flatten()) {
        probe.vector.clone_from(vector);
    }
    Ok((probes, vectors.err()))
}

/// The first half of `matching`. `is_alone` says that meaning will add no candidates.
pub fn by_words(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    reach: &Reach,
    probe: &Probe,
    limit: usize,
    is_alone: bool,
) -> Result<ByWords> {
    let (mut counts, is_alone) = (WordCounts::default(), is_alone || !probe.is_english);
    for store in &reach.stores {
        counts.pool(&catalog.ask(call, store, |index| index.word_counts(&probe.words))?);
    }
    let query = Query { words: &probe.words, vector: None, counts: &counts, limit };
    let in_store = |store: &Arc<Store>| {
        catalog.ask_visible(call, view, store, |index, filter| {
            reach.narrowed(filter, |filter| index.by_words(filter, query, is_alone))
        })
    };
    let passages = reach.stores.iter().map(in_store).collect::<Result<_>>()?;
    Ok(ByWords { counts, passages, limit })
}

/// The best entries, each with its best passage, best first.
pub fn matching(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    reach: &Reach,
    probe: &Probe,
    limit: usize,
) -> Result<Vec<Hit>> {
    let by_words = self::by_words(catalog, call, view, reach, probe, limit, probe.vector.is_none())?;
    matching_after(catalog, call, view, reach, probe, by_words)
}

/// The second half of `matching`.
pub fn matching_after(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    reach: &Reach,
    probe: &Probe,
    ByWords { counts, passages, limit }: ByWords,
) -> Result<Vec<Hit>> {
    let query = Query { words: &probe.words, vector: probe.vector.as_deref(), counts: &counts, limit };
    let mut matches: Vec<(&Arc<Store>, Match)> = Vec::new();
    for (store, by_words) in reach.stores.iter().zip(&passages) {
        let found = catalog.ask_visible(call, view, store, |index, filter| {
            reach.narrowed(filter, |filter| index.matches(filter, query, by_words))
        })?;
        matches.extend(found.into_iter().map(|found| (store, found)));
    }
    let ranker = Ranker::new(
        &probe.text,
        probe.vector.is_some(),
        matches.iter().map(|(_, found)| found.bm25).fold(0.0, f32::max),
    );
    let score = |store: &Store, found: &Match, exact_symbol: bool| {
        let boost = if store.origin == Origin::Own { rank::CURRENT_PROJECT_BOOST } else { 1.0 };
        boost * ranker.score(Signals { cosine: found.cosine, bm25: found.bm25, exact_symbol })
    };
    matches.sort_by(|(a, first), (b, second)| score(b, second, false).total_cmp(&score(a, first, false)));

    // Anchors can still lift an entry, so more are read than are wanted.
    let mut seen = HashSet::new();
    let best = matches.iter().filter(|(store, found)| seen.insert((&store.cache, found.entry))).take(2 * limit + 10);
    let (mut hits, among) = (Vec::new(), searched_among(catalog, call, reach, counts.passages)?);
    for (store, found) in best {
        let Some((stored, passage)) = catalog.ask(call, store, |index| index.matched(found))? else { continue };
        let Some(located) = Located::new(store, stored) else { continue };
        let evidence = Evidence { among, ..evidence(probe, &counts, found, &located.entry, &passage) };
        let boost = if evidence.file_in_play { rank::FILE_IN_PLAY_BOOST } else { 1.0 };
        let is_exact = evidence.anchor_named || evidence.holds_the_phrase();
        let held = found.held.iter().map(|place| (probe.words[*place].clone(), rarity(&counts, *place))).collect();
        hits.push(Hit { held, score: boost * score(store, found, is_exact), located, passage, evidence });
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.located.entry.id.cmp(&b.located.entry.id)));
    hits.truncate(limit);
    Ok(hits)
}

fn evidence(probe: &Probe, counts: &WordCounts, found: &Match, entry: &Entry, passage: &Passage) -> Evidence {
    const RARE_SHARE: u64 = 50;
    let total = counts.passages.max(SMALLEST_SAMPLE);
    let weight = |place: usize| rank::idf(counts.holding[place].max(1), total);
    let all: f32 = (0..probe.words.len()).map(weight).sum();
    let mut identifiers = probe
        .text
        .split(|c: char| !(c.is_alphanumeric() || c == '_'))
        .filter(|name| name.len() > 5 && tacit_text::is_identifier(name));
    let rarity =
        |word: &str| probe.words.iter().position(|known| known == word).map_or(1.0, |place| rarity(counts, place));
    let is_foreign = || !(probe.is_english && is_english(&passage.text));
    let overlap = (found.cosine.is_none() && is_foreign())
        .then(|| Overlap::of(&probe.text, &format!("{}\n{}", entry.title, passage.text), rarity));
    let coverage = found.held.iter().copied().map(weight).sum::<f32>() / all.max(f32::MIN_POSITIVE);
    Evidence {
        cosine: found.cosine,
        coverage: overlap.map_or(coverage, |overlap| overlap.share()),
        overlap,
        words: found.held.len(),
        rare_words: found.held.iter().filter(|place| counts.holding[**place] * RARE_SHARE <= total).count(),
        identifier: identifiers.any(|name| passage.text.contains(name)),
        anchor_named: probe.names_anchor_of(entry),
        file_in_play: probe.has_file_of(entry),
        among: counts.passages,
    }
}

/// How many of `all` passages a search of `reach` looks among. Saving chats must not raise the bar for records.
fn searched_among(catalog: &Catalog, call: &Call, reach: &Reach, all: u64) -> Result<u64> {
    let is_chat = |standing: &Standing| standing.folder == Folder::Sessions;
    let count = |counts: &(dyn Fn(&Standing) -> bool + Sync)| -> Result<u64> {
        reach.stores.iter().map(|store| catalog.ask(call, store, |index| index.passages(Filter::seen_by(counts)))).sum()
    };
    // Nor may a checkout's PDFs, which recall never offers, raise its bar.
    match reach.folder {
        Some(Folder::Sessions) => count(&is_chat),
        _ => Ok(all.saturating_sub(count(&|standing| is_chat(standing) || standing.folder == Folder::Resources)?)),
    }
}

fn rarity(counts: &WordCounts, place: usize) -> f32 {
    let total = counts.passages.max(SMALLEST_SAMPLE);
    rank::idf(counts.holding[place].max(1), total) / rank::idf(1, total)
}
