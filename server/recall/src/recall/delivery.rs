//! Sends the candidates that clear the bar, after the checks that no chance can overrule.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use tacit_index::knowledge::sameness;
use tacit_kinds::{guidance, sessions::chat_of};
use tacit_knowledge::{
    Catalog,
    catalog::Located,
    matching::{Hit, Probe},
};
use tacit_model::{Entry, Folder, Item, OrLog, RelPath, Result, View};
use tacit_project::{
    Call,
    chat_state::{self, sent_mark},
    tracker::Patience,
};
use tacit_provenance::judgement::{self, Lapse};

use super::{
    LeftOut, Recall, Recalled, Weighed,
    candidates::{Candidate, Gathered},
    chance::BAR,
    feedback::{Restraint, Wishes},
    own_commits,
    passage::rule_of,
    recall_settings,
    render::Text,
    second_opinion::second_opinion,
    tally, told,
    trace::{self, Outcome, Trace},
};
use crate::search;

/// A step or a failure gets fewer items than a prompt, as nobody asked a question.
const UNASKED_ITEMS: usize = 3;
/// Of those below the bar, only the nearest misses are recorded and named.
const MOST_MISSES: usize = 12;

/// A candidate with its chance, and whether that clears the bar.
pub(super) struct Ranked {
    pub candidate: Candidate,
    pub chance: f32,
    pub passes: bool,
}

/// Each item once, the likeliest first. Nobody chose to keep a chat, so its pieces come after all else that passes.
pub(super) fn ranked(candidates: Vec<Candidate>) -> Vec<Ranked> {
    let rank = |candidate: Candidate| {
        let chance = candidate.signals.chance();
        Ranked { candidate, chance, passes: chance >= BAR }
    };
    let mut ranked: Vec<Ranked> = candidates.into_iter().map(rank).collect();
    let order = |it: &Ranked| (!it.passes, it.passes && chat_of(&it.candidate.hit.located.entry).is_some());
    ranked.sort_by(|a, b| order(a).cmp(&order(b)).then(b.chance.total_cmp(&a.chance)));
    let mut seen = HashSet::new();
    ranked.retain(|it| seen.insert(it.candidate.hit.located.entry.id.clone()));
    ranked
}

pub(super) fn deliver(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    request: &Recall,
    files: &[RelPath],
    Gathered { mut candidates, probes, .. }: Gathered,
    trace: &mut Trace,
) -> Result<Recalled> {
    let sent = request.chat.as_deref().map(|chat| chat_state::sent_to(catalog, chat)).unwrap_or_default();
    let mut marks = Vec::from_iter(told::restart(&sent).filter(|_| !request.prompt.is_empty()));
    if request.prompt.is_empty() {
        told::weigh(&sent, &mut candidates);
    }
    let (mut ranked, settings, nothing) = (ranked(candidates), recall_settings(catalog)?, Probe::new("", None));
    let probe_of = |candidate: &Candidate| candidate.probe.map_or(&nothing, |probe| &probes[probe]);
    let opinions: HashMap<_, _> = second_opinion(catalog, call, &mut ranked, &probes, trace)?;
    let most = if request.prompt.is_empty() { settings.max_items.min(UNASKED_ITEMS) } else { settings.max_items };
    let mut text = Text::new(request.limit.unwrap_or(most), request.max_chars.unwrap_or(settings.max_chars));
    let mut restraint = Restraint::new(catalog, call)?;
    let words: HashSet<&str> = probes.iter().flat_map(|probe| &probe.words).map(String::as_str).collect();
    let (mut recalled, mut said, mut relevant) = (Recalled::nothing(), HashSet::new(), Vec::new());
    let passing = ranked.iter().filter(|it| it.passes).map(|it| &it.candidate.hit.located.entry);
    let notes = passing.filter(|entry| entry.standing.folder == Folder::Memories);
    let sources: Vec<String> = notes.flat_map(|note| &note.sources).map(|source| source.resource.clone()).collect();
    let is_kept_as_a_note =
        |entry: &Entry| entry.details.commit().is_some() && sources.iter().any(|it| it.contains(entry.id.as_str()));
    let (patience, shown) = (call.patience(), ranked.iter().filter(|it| it.passes).count() + MOST_MISSES);
    for (place, Ranked { mut candidate, chance, passes }) in ranked.into_iter().enumerate() {
        let probe = probe_of(&candidate);
        let opinion = opinions.get(&candidate.hit.located.entry.id);
        let vetted = match () {
            () if opinion.is_some_and(|opinion| opinion.vetoed) => Err(Outcome::Vetoed),
            () if !passes => Err(Outcome::Weak),
            () => vet(catalog, call, patience, view, files, &mut candidate.hit),
        };
        let (hit, entry) = (&candidate.hit, &candidate.hit.located.entry);
        let outcome = vetted.map_or_else(
            |outcome| outcome,
            |item| {
                let (item, is_new) = (
                    Item { score: Some(chance), ..search::with_match(item, hit, probe) },
                    said.insert(sameness(&entry.overview)),
                );
                let outcome = match () {
                    () if sent.contains(&sent_mark(entry)) || own_commits::is_own(entry, &sent) => Outcome::AlreadySent,
                    () if !is_new || is_kept_as_a_note(entry) => Outcome::Duplicate,
                    () => restraint.admit(entry, probe, || text.add(&item, &rule_of(hit, &words), &entry.text)),
                };
                relevant.extend(matches!(outcome, Outcome::Sent | Outcome::AlreadySent).then(|| entry.clone()));
                if outcome == Outcome::Sent {
                    marks.push(sent_mark(entry));
                    marks.extend(told::mark_of(&item));
                    recalled.items.push(item);
                }
                outcome
            },
        );
        let (id, grounds) = (entry.id.clone(), candidate.signals.grounds());
        if request.explain {
            let (title, signals) = (entry.title.clone(), candidate.signals.clone());
            let (address, path, reason) = (hit.located.address(), entry.path.clone(), outcome.reason());
            let grounds = grounds.clone();
            recalled.weighed.push(Weighed {
                address,
                id: id.clone(),
                title,
                path,
                chance,
                outcome,
                reason,
                grounds,
                signals,
            });
        }
        if place < shown {
            if outcome != Outcome::Sent {
                recalled.left_out.push(LeftOut { address: hit.located.address(), reason: outcome.reason().to_owned() });
            }
            let (score, decider, evidence) = (hit.score, opinion.map(|opinion| opinion.score), hit.evidence.clone());
            trace.candidates.push(trace::Candidate {
                id,
                score,
                chance: Some(chance),
                grounds,
                evidence,
                decider,
                outcome,
            });
        }
    }
    recalled.text = text.finish();
    // An answer that comes too late is never delivered, and must not count as sent.
    call.check()?;
    if let Some(chat) = &request.chat {
        marks.extend(request.step.command.as_deref().and_then(|it| own_commits::mark_of(it, Timestamp::now())));
        // Without a writable home a repeat is better than silence.
        chat_state::mark_sent(catalog, chat, &marks).or_log("note what a chat was sent");
        if !request.rehearsal {
            tally::add(catalog, chat, &relevant);
        }
    }
    trace.chars = recalled.text.chars().count();
    Ok(recalled)
}

/// Reads a relevant entry again, since the index may lag, and gives its item if it may still be sent.
pub(super) fn vet(
    catalog: &Catalog,
    call: &Call,
    patience: Patience,
    view: &View,
    in_play: &[RelPath],
    hit: &mut Hit,
) -> Result<Item, Outcome> {
    let current = hit.located.reread(view).ok_or(Outcome::Withdrawn)?;
    let indexed = std::mem::replace(&mut hit.located, current);
    if hit.located.entry.revision != indexed.entry.revision {
        catalog.reindex_file(&indexed.store, indexed.reader, &indexed.file);
        hit.passage.text.clone_from(&hit.located.entry.overview);
    }
    let judgement = judgement::judge(catalog, call, &hit.located, patience);
    match judgement.lapse {
        Some(Lapse::Expired) => Err(Outcome::Expired),
        Some(Lapse::CodeGone) => Err(Outcome::CodeGone),
        Some(Lapse::Superseded) => Err(Outcome::Superseded),
        Some(Lapse::SourceChanged) => Err(Outcome::SourceChanged),
        None if !guidance::applies(catalog, &hit.located, in_play) => Err(Outcome::Inapplicable),
        None if guidance::host_loads(catalog, call, &hit.located, &hit.passage.text) => Err(Outcome::LoadedByHost),
        None => Ok(judgement.in_place()),
    }
}

/// Takes out what recall would hold back however relevant it was: for the brief.
pub(crate) fn keep_current(catalog: &Catalog, call: &Call, patience: Patience, found: &mut Vec<Located>) -> Result<()> {
    let wishes = Wishes::of(&catalog.own.private)?;
    found.retain(|it| !wishes.mutes(&it.entry) && judgement::judge(catalog, call, it, patience).lapse.is_none());
    Ok(())
}
