//! Searches chats apart from other knowledge, since they outnumber it, and scores a turn by when, who and its neighbours.

use std::collections::{HashMap, HashSet};

use jiff::{
    Timestamp,
    civil::{Date, Time},
    tz::TimeZone,
};
use tacit_extract::transcript::Role;
use tacit_knowledge::{
    Catalog,
    catalog::Store,
    matching::{self, Hit, Probe, Reach},
};
use tacit_model::{Entry, Folder, Id, Purpose, Result, View};
use tacit_project::{Call, Freshness};

use super::{
    cues::Cues,
    files::TOP,
    reader::{PROMPT, REPLY, chat_of, exchange_of, turn_of},
    remove::expire_chats,
};

/// How many pieces are scored again. A neighbour that is not among them adds nothing.
const CANDIDATES: usize = 60;

/// How much of a turn's score is that of the best turn beside it, or of the one after next.
const NEIGHBOUR_SHARES: [f32; 2] = [0.25, 0.15];

/// What is left of the score of a piece from another time, or from the other speaker, than the query names.
const OTHER_TIME: f32 = 0.6;

const OTHER_SPEAKER: f32 = 0.7;

/// Beside records, a chat is hearsay: nobody chose to keep it, and the next turn may have taken it back.
const BESIDE_RECORDS: f32 = 0.75;

/// So that one long reply does not fill the results.
const HITS_AN_EXCHANGE: usize = 2;

/// An agent gets pieces of a chat, and a large limit must not add them up to all of it.
const AGENTS_HITS_A_CHAT: usize = 6;

/// As `matching`, with pieces of chats if `reach` takes them in.
pub fn matching_with_chats(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    reach: &Reach,
    probe: &Probe,
    limit: usize,
) -> Result<Vec<Hit>> {
    let (mut hits, weight) = match reach.folder {
        Some(Folder::Sessions) => (Vec::new(), 1.0),
        Some(_) => return matching::matching(catalog, call, view, reach, probe, limit),
        None => (matching::matching(catalog, call, view, reach, probe, limit)?, BESIDE_RECORDS),
    };
    if call.freshness == Freshness::Thorough {
        reach.stores.iter().for_each(|store| expire_chats(catalog, call, store));
    }
    let pieces = chat_hits(catalog, call, view, reach, probe, limit)?;
    let with_pieces: HashSet<Id> = pieces.iter().filter_map(|hit| Some(turn_of(&hit.located.entry)?.0)).collect();
    let mut counts = HashMap::new();
    let is_shown = |hit: &Hit| match exchange_of(&hit.located.entry) {
        Some(exchange) => *counts.entry(exchange).and_modify(|count| *count += 1).or_insert(1) <= HITS_AN_EXCHANGE,
        // A chat stands for itself only where no piece says more.
        None => chat_of(&hit.located.entry).is_some_and(|chat| !with_pieces.contains(&chat)),
    };
    let mut of_chat = HashMap::new();
    let is_allowed = |hit: &Hit| {
        let count = of_chat.entry(chat_of(&hit.located.entry)).and_modify(|count| *count += 1).or_insert(1);
        view.viewer.is_person() || *count <= AGENTS_HITS_A_CHAT
    };
    hits.extend(
        pieces.into_iter().filter(is_shown).filter(is_allowed).map(|hit| Hit { score: weight * hit.score, ..hit }),
    );
    Ok(hits)
}

pub fn has_chats(store: &Store) -> bool {
    store.shelf.base().join(TOP).is_dir()
}

/// At least `limit` pieces of chats if there are as many, best first.
pub fn chat_hits(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    reach: &Reach,
    probe: &Probe,
    limit: usize,
) -> Result<Vec<Hit>> {
    if !reach.stores.iter().any(|store| has_chats(store)) {
        return Ok(Vec::new());
    }
    let zone = TimeZone::system();
    let cues = Cues::of(&probe.text, zone.to_datetime(Timestamp::now()).date());
    let midnight = |day: Date| zone.to_timestamp(day.to_datetime(Time::midnight())).ok();
    let during = cues.days.and_then(|days| Some(midnight(days.start)?..midnight(days.end)?));
    let topic = Probe::new(&cues.topic, probe.vector.clone());
    let find = |since: Option<Timestamp>, until| {
        let (stores, within, tags) = (reach.stores.clone(), reach.within.clone(), reach.tags.clone());
        let reach = Reach {
            folder: Some(Folder::Sessions),
            within,
            tags,
            since: since.max(reach.since),
            until,
            ..Reach::of(stores)
        };
        matching::matching(catalog, call, view, &reach, &topic, limit.max(CANDIDATES))
    };
    let mut hits = find(None, None)?;
    if let Some(during) = &during {
        // Its own search, since better matches from other times may have kept all of that time out.
        let seen: HashSet<Id> = hits.iter().map(|hit| hit.located.entry.id.clone()).collect();
        let floor = hits.last().map_or(f32::MAX, |hit| hit.score);
        let more =
            find(Some(during.start), Some(during.end))?.into_iter().filter(|hit| !seen.contains(&hit.located.entry.id));
        hits.extend(more.map(|hit| Hit { score: hit.score.min(floor), ..hit }));
    }

    let mut best = HashMap::new();
    for (turn, score) in hits.iter().filter_map(|hit| Some((turn_of(&hit.located.entry)?, hit.score))) {
        best.entry(turn).and_modify(|best: &mut f32| *best = best.max(score)).or_insert(score);
    }
    for hit in &mut hits {
        let entry = &hit.located.entry;
        let in_time = during.as_ref().is_none_or(|during| entry.generated.at.is_some_and(|at| during.contains(&at)));
        let by_speaker = cues.speaker.is_none_or(|role| entry.kind == if role == Role::User { PROMPT } else { REPLY });
        // Recall sends a piece without its neighbours, so there it must stand by itself.
        if view.purpose != Purpose::Recall {
            hit.score = (1.0 - NEIGHBOUR_SHARES[0]) * hit.score + from_neighbours(entry, &best);
        }
        hit.score *= if in_time { 1.0 } else { OTHER_TIME } * if by_speaker { 1.0 } else { OTHER_SPEAKER };
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(hits)
}

/// `best` is each matching turn's score.
fn from_neighbours(entry: &Entry, best: &HashMap<(Id, usize), f32>) -> f32 {
    let Some((chat, turn)) = turn_of(entry) else { return 0.0 };
    let around = (1..)
        .zip(NEIGHBOUR_SHARES)
        .flat_map(|(far, share)| [(turn.wrapping_sub(far), share), (turn.wrapping_add(far), share)]);
    around.filter_map(|(turn, share)| Some(share * best.get(&(chat.clone(), turn))?)).fold(0.0, f32::max)
}
