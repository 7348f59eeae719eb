//! Which records a brief draws on, best first.

use std::collections::HashSet;

use tacit_index::knowledge::Filter;
use tacit_knowledge::{
    Catalog,
    catalog::Located,
    matching::{self, Hit, Reach},
};
use tacit_model::{Entry, Folder, Kind, RelPath, Result, Standing, View};
use tacit_project::Call;

use super::{Brief, sheet::Group};

/// More than any usual budget holds, so that it is the budget that cuts a group short.
const CANDIDATES: usize = 60;

/// Someone who names a topic wants its surroundings too, so this is lower than recall's bar.
const RELATED: f32 = 0.33;

const WORDS_WEIGHT: f32 = 0.25;

/// Without a vector, the share of the topic's words that a record must hold.
const RELATED_BY_WORDS: f32 = 0.3;

/// What an agent most needs to know comes first.
const KINDS: [Kind; 6] = [Kind::Preference, Kind::Decision, Kind::Fact, Kind::Handoff, Kind::Entity, Kind::Event];

pub(super) fn group_of(entry: &Entry) -> Group {
    match (entry.standing.folder, KINDS.iter().position(|kind| kind.name() == entry.kind)) {
        (Folder::Memories, Some(n)) => Group::Records(n, KINDS[n].plural().to_owned()),
        _ => Group::Records(KINDS.len(), "lessons".to_owned()),
    }
}

fn is_record(standing: &Standing) -> bool {
    standing.recallable && matches!(standing.folder, Folder::Memories | Folder::Learning)
}

fn is_related(hit: &Hit) -> bool {
    let evidence = &hit.evidence;
    let by_meaning = |cosine: f32| cosine + WORDS_WEIGHT * evidence.coverage >= RELATED;
    evidence.anchor_named
        || evidence.file_in_play
        || evidence.cosine.map_or(evidence.coverage >= RELATED_BY_WORDS, by_meaning)
}

/// Pinned records, then those on the topic, then those tied to the files. With neither, and with `survey`, the
/// newest of each kind in turn.
pub(super) fn brief_records(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    request: &Brief,
    survey: bool,
) -> Result<Vec<Located>> {
    let stores = catalog.own_stores();
    let mut records = catalog.gather(call, view, &stores, |index, filter| index.pinned(filter))?;
    let topic = request.topic.trim();
    if !topic.is_empty() {
        let (probes, _) = matching::probes(catalog, call, &stores, &[topic], &request.files)?;
        let mut hits = Vec::new();
        for folder in [Folder::Memories, Folder::Learning] {
            let reach = Reach { folder: Some(folder), ..Reach::of(stores.clone()) };
            hits.extend(matching::matching(catalog, call, view, &reach, &probes[0], CANDIDATES)?);
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        records.extend(hits.into_iter().filter(is_related).map(|hit| hit.located));
    }
    if !request.files.is_empty() {
        let project = catalog.require_project()?;
        let files =
            request.files.iter().map(|typed| project.typed_path(&catalog.folder, typed)).collect::<Result<Vec<_>>>()?;
        let touches = |path: &RelPath| files.iter().any(|file| file.is_within(path) || path.is_within(file));
        let anchored = catalog.gather(call, view, &catalog.own.stores(), |index, filter| index.anchored(filter))?;
        records.extend(
            anchored.into_iter().filter(|found| found.entry.anchors.iter().any(|anchor| touches(&anchor.path))),
        );
    } else if topic.is_empty() && survey {
        records.extend(newest_in_turn(catalog, call, view)?);
    }
    let mut seen = HashSet::new();
    records.retain(|found| is_record(&found.entry.standing) && seen.insert(found.entry.id.clone()));
    Ok(records)
}

/// Each kind's first, then each kind's second. This project's come before Shared's.
fn newest_in_turn(catalog: &Catalog, call: &Call, view: &View) -> Result<Vec<Located>> {
    let folders = KINDS.iter().map(|kind| format!("{}/{}", Folder::Memories, kind.plural()));
    let mut turns = Vec::new();
    for folder in folders.chain([Folder::Learning.to_string()]) {
        let place: RelPath = folder.parse()?;
        let mut found = catalog.gather(call, view, &catalog.own_stores(), |index, filter| {
            index.newest(Filter { within: Some(&place), ..filter }, CANDIDATES)
        })?;
        found.sort_by_key(|found| (found.store.root != *catalog.root(), std::cmp::Reverse(found.entry.generated.at)));
        turns.extend(found.into_iter().enumerate());
    }
    turns.sort_by_key(|(turn, _)| *turn);
    Ok(turns.into_iter().map(|(_, found)| found).collect())
}
