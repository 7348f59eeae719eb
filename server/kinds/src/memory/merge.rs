//! Merges memories: several into one summary, or near-duplicates into the newest.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tacit_index::{knowledge::embedded_texts, vectors::to_bits};
use tacit_knowledge::{
    Catalog,
    catalog::{self, Located, Reader},
    meaning::{self, Mode, all_cores},
    records::{self, OpenRecord},
};
use tacit_model::{Entry, Error, Item, Purpose, Result, Scope, State, Status, View};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_store::signature_value;
use tacit_text::{Value, key_words, title_from};

use super::{
    edit::may_change,
    open_memory,
    reader::Memories,
    remember::{Remember, remember},
    repeat::add_to,
    wording::Wording,
};
use crate::proposals::{self, Change};

/// Bits may differ by chance this much more than the threshold's angle says: five standard deviations.
const BIT_SLACK: f32 = 0.1;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Merge {
    /// Where the summary goes, or where to look for near-duplicates. By default `main`, but see `summary_scope`.
    pub scope: Option<Scope>,
    pub ids: Vec<String>,
    pub summary: String,
    /// The cosine from which two records are compared word for word; without one, their share of common words.
    pub threshold: f32,
    /// Only say what would be merged.
    pub dry_run: bool,
}

impl Default for Merge {
    fn default() -> Self {
        Self { scope: None, ids: Vec::new(), summary: String::new(), threshold: 0.92, dry_run: false }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Merged {
    pub groups: Vec<MergedGroup>,
    /// Set if nothing was changed, because the merge waits for a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Item>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MergedGroup {
    pub kept: Item,
    /// Out of use now. `restore` brings one back.
    pub retired: Vec<Item>,
}

/// The most private scope of the records, so that a merge publishes nothing unasked. What an agent makes of its own
/// notes in a named scope, which is its workbench, is meant for `main`.
fn summary_scope(call: &Call, records: &[OpenRecord]) -> Scope {
    let privacy = |entry: &&Entry| match entry.standing.scope {
        Scope::Named(_) if call.viewer.is_person() || !may_change(call, entry, false) => Some(3),
        Scope::Personal => Some(2),
        Scope::Shared => Some(1),
        Scope::Main | Scope::Named(_) => None,
    };
    let entries = || records.iter().map(|open| &open.located.entry);
    match entries().filter(|entry| privacy(entry).is_some()).max_by_key(privacy).map(|entry| &entry.standing.scope) {
        // What is this project's must not reach every other.
        Some(Scope::Shared) if entries().any(|entry| entry.standing.scope != Scope::Shared) => Scope::Personal,
        scope => scope.cloned().unwrap_or_default(),
    }
}

/// A record's title, if it was given one of its own, and its text.
type Claim = (Option<Wording>, Wording);

fn claim_of(entry: &Entry) -> Claim {
    let is_given = entry.title != title_from(&entry.text) && !entry.text.contains(entry.title.trim_end_matches('…'));
    (is_given.then(|| Wording::of(&entry.title)), Wording::of(&entry.text))
}

/// Whether nothing is lost if only `kept` stays. The same text under "Staging" and "Production" is two facts.
fn repeats(kept: &Claim, other: &Claim) -> bool {
    kept.1.holds(&other.1) && other.0.as_ref().is_none_or(|title| kept.0.as_ref().is_some_and(|own| own.holds(title)))
}

pub fn merge_memories(catalog: &Catalog, call: &Call, request: Merge) -> Result<Merged> {
    let (store, scope) = records::store_for(catalog, call, None, request.scope.clone().unwrap_or_default())?;
    records::refuse_mistaken_scope(&store, &scope)?;
    let drafts = records::writes_drafts(catalog, call)?;
    if !request.dry_run {
        records::permit_write(catalog, call, &store, &scope)?;
    }
    match (request.ids.is_empty(), request.summary.trim().is_empty()) {
        (false, false) if !request.dry_run => catalog::in_a_batch(catalog, call, || summarise(catalog, call, request)),
        (true, true) if (0.5..=1.0).contains(&request.threshold) => {
            let view = View { scope: scope.clone(), ..catalog.view(call, Purpose::List)? };
            let mut all = catalog.gather(call, &view, &[store], |index, filter| index.newest(filter, usize::MAX))?;
            all.retain(|located| {
                let entry = &located.entry;
                let in_use = entry.standing.state == State::Live && entry.standing.scope == scope;
                located.reader.name() == Memories.name() && in_use && may_change(call, entry, drafts)
            });
            let all = all.iter().filter_map(|located| located.reread(&view)).collect();
            catalog::in_a_batch(catalog, call, || merge_alike(catalog, call, all, &request))
        }
        (true, true) => Err(Error::invalid("the threshold must be from 0.5 to 1", "The default is 0.92.")),
        _ => Err(Error::invalid("ids and a summary go together", "Give both, or neither to merge near-duplicates.")),
    }
}

fn summarise(catalog: &Catalog, call: &Call, request: Merge) -> Result<Merged> {
    let mut opened = request.ids.iter().map(|id| open_memory(catalog, call, id, None)).collect::<Result<Vec<_>>>()?;
    let mut seen = BTreeSet::new();
    opened.retain(|open| seen.insert(open.record.id.clone()));
    let entries = || opened.iter().map(|open| &open.located.entry);
    let summary = Remember {
        text: request.summary,
        kind: Some(opened[0].located.entry.kind.parse()?),
        tags: entries().flat_map(|entry| entry.tags.clone()).collect(),
        sources: entries().flat_map(|entry| entry.sources.clone()).collect(),
        scope: request.scope.unwrap_or_else(|| summary_scope(call, &opened)),
        ..Remember::default()
    };
    let drafts = records::writes_drafts(catalog, call)?;
    if entries().any(|entry| !may_change(call, entry, drafts)) {
        let anchors = entries().flat_map(|entry| &entry.anchors).map(ToString::to_string).collect();
        let changes =
            [Change::Add(Remember { anchors, ..summary })].into_iter().chain(opened.iter().map(Change::retire));
        return Ok(Merged {
            proposal: Some(proposals::propose_changes(catalog, call, &opened, changes.collect())?),
            ..Merged::default()
        });
    }
    for open in &opened {
        records::permit_write(catalog, call, &open.located.store, &open.located.entry.standing.scope)?;
    }
    let written = remember(catalog, call, summary)?;
    if written.is_held() {
        let message = format!("nothing was merged, as the summary may contradict {}", written.item.id);
        return Err(Error::new(tacit_model::Code::Conflict, message, "It waits for the user as a proposal."));
    }
    let written = written.item;
    // A summary that is still a draft would leave agents with nothing.
    opened.retain(|open| open.record.id != written.id && written.state == Some(State::Live));
    let groups = match catalog.locate(call, &written.address.to_string()) {
        Ok(kept) => vec![absorb(catalog, call, kept, opened)?],
        Err(_) => vec![MergedGroup { kept: written, retired: Vec::new() }],
    };
    Ok(Merged { groups, ..Merged::default() })
}

/// `all` is the newest first.
fn merge_alike(catalog: &Catalog, call: &Call, all: Vec<Located>, request: &Merge) -> Result<Merged> {
    let vectors = whole_vectors(catalog, call, &all).ok();
    let words: Vec<BTreeSet<String>> =
        all.iter().map(|located| key_words(&located.entry.text).into_iter().collect()).collect();
    let bits: Vec<Vec<u8>> = vectors.iter().flatten().map(|vector| to_bits(vector)).collect();
    let differing_share = request.threshold.acos() / std::f32::consts::PI + BIT_SLACK;
    let embedder = vectors.as_ref().and_then(|_| meaning::embedder(catalog, call).ok());
    let is_read: Vec<bool> =
        all.iter().map(|located| embedder.as_ref().is_some_and(|model| model.reads(&located.entry.text))).collect();
    let alike = |a: usize, b: usize| match vectors.as_ref().filter(|_| is_read[a] && is_read[b]) {
        Some(vectors) => {
            let differing: u32 = bits[a].iter().zip(&bits[b]).map(|(a, b)| (a ^ b).count_ones()).sum();
            let cosine = || vectors[a].iter().zip(&vectors[b]).map(|(a, b)| a * b).sum::<f32>();
            differing as f32 <= differing_share * vectors[a].len() as f32 && cosine() + 1e-5 >= request.threshold
        }
        None => {
            words[a].intersection(&words[b]).count() as f32
                >= request.threshold * words[a].union(&words[b]).count().max(1) as f32
        }
    };
    let claims: Vec<_> = all.iter().map(|located| claim_of(&located.entry)).collect();
    // What a person reviewed or pinned is never merged away.
    let mut mergeable: Vec<bool> =
        all.iter().map(|located| located.entry.reviewers.is_empty() && !located.entry.pinned).collect();
    let mut gone = vec![false; all.len()];
    let mut groups = Vec::new();
    for newest in 0..all.len() {
        call.check()?;
        let older: Vec<usize> = (newest + 1..all.len())
            .filter(|n| !gone[newest] && mergeable[*n] && repeats(&claims[newest], &claims[*n]) && alike(newest, *n))
            .collect();
        older.iter().for_each(|n| (mergeable[*n], gone[*n]) = (false, true));
        if older.is_empty() {
            continue;
        }
        groups.push(if request.dry_run {
            MergedGroup {
                kept: judgement::item(catalog, call, &all[newest]),
                retired: older.iter().map(|n| judgement::item(catalog, call, &all[*n])).collect(),
            }
        } else {
            let opened = older.iter().map(|n| records::open_record(all[*n].clone(), None)).collect::<Result<_>>()?;
            absorb(catalog, call, all[newest].clone(), opened)?
        });
    }
    Ok(Merged { groups, proposal: None, mode: Some(if vectors.is_some() { Mode::Hybrid } else { Mode::Lexical }) })
}

/// The mean of each record's passages, so that long records must agree throughout.
fn whole_vectors(catalog: &Catalog, call: &Call, all: &[Located]) -> Result<Vec<Vec<f32>>> {
    let texts: Vec<Vec<String>> = all.iter().map(|located| embedded_texts(&located.entry)).collect();
    let flat: Vec<&str> = texts.iter().flatten().map(String::as_str).collect();
    let mut vectors = meaning::embed_texts(catalog, call, &flat, all_cores(), None)?.into_iter().flatten();
    call.check()?;
    let mean = |passages: &Vec<String>| {
        let add = |sum: Vec<f32>, next: Vec<f32>| sum.iter().zip(next).map(|(a, b)| a + b).collect();
        let sum = vectors.by_ref().take(passages.len()).reduce(add).unwrap_or_default();
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
        sum.iter().map(|value| value / length).collect()
    };
    Ok(texts.iter().map(mean).collect())
}

/// Gives `kept` the others' tags and anchors, and only then takes them out of use.
fn absorb(catalog: &Catalog, call: &Call, kept: Located, others: Vec<OpenRecord>) -> Result<MergedGroup> {
    let same_project = others.iter().filter(|open| open.located.store.root == kept.store.root);
    let anchors = same_project.flat_map(|open| open.record.anchors.clone()).collect();
    let tags: Vec<String> = others.iter().flat_map(|open| open.record.tags.clone()).collect();
    let kept = judgement::item(catalog, call, &add_to(catalog, call, kept, anchors, &tags)?);
    let retire = |mut open: OpenRecord| {
        match call.viewer.is_person() {
            true => open.front.set("status", Value::text(Status::Deprecated)),
            false => open.front.set("forgotten", signature_value(&catalog.signature(call))),
        }
        Ok(judgement::item(
            catalog,
            call,
            &records::save_record(catalog, call, open, &format!("merged into {}", kept.id))?,
        ))
    };
    let retired = others.into_iter().map(retire).collect::<Result<_>>()?;
    Ok(MergedGroup { kept, retired })
}
