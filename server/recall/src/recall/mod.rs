//! Recall: the few things that an agent should know before a request, or nothing.

mod anchored;
mod chats;
mod feedback;
mod folder;
mod gate;
mod prompt;
mod render;
mod replay;
mod second_opinion;
mod trace;

use std::{
    collections::{HashMap, HashSet},
    time::Instant,
};

use serde::{Deserialize, Serialize};
use tacit_index::knowledge::sameness;
use tacit_kinds::guidance;
use tacit_knowledge::{
    Catalog,
    catalog::Located,
    matching::{self, Hit, Probe, Reach},
    meaning::{self, Mode},
    models,
};
use tacit_model::{Address, Id, Item, Purpose, Result, View};
use tacit_project::{
    Call, SyncMode, Workdir,
    chat_state::{self, sent_mark},
    sync,
    tracker::Patience,
};
use tacit_provenance::{
    anchors,
    judgement::{self, Lapse},
};

use crate::search;
use chats::chat_candidates;
use feedback::{Restraint, Wishes};
use render::{Text, overview};
use second_opinion::{Opinion, second_opinion};
use trace::keep_trace;

pub use anchored::recall_anchored;
pub use feedback::{Feedback, give_feedback};
pub use folder::{Considered, Explanation, RECALL, by_id, held_back, last_recall_address, list_turns, read_turns};
pub use replay::{Replay, Replayed, replay};
pub use trace::{
    Candidate, Outcome, Stage, Trace, forget_recalls_since, last_good_recall, last_recall, recall_folder,
    record_abandoned_recall,
};

/// How many of each search's results come before the gate.
const CANDIDATES: usize = 20;

/// Whoever turns the decider on has chosen to wait for it.
const DEADLINE_WITH_DECIDER_MS: u64 = 5000;

/// `[recall]` in the user's settings.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct RecallSettings {
    pub max_items: usize,
    pub max_chars: usize,
    /// When a hook gives up.
    pub deadline_ms: u64,
}

impl Default for RecallSettings {
    fn default() -> Self {
        Self { max_items: 6, max_chars: 4000, deadline_ms: 1000 }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Recall {
    pub prompt: String,
    /// A chat is sent each item once.
    pub chat: Option<String>,
    /// Files in play, as typed.
    pub files: Vec<String>,
    pub limit: Option<usize>,
    pub max_chars: Option<usize>,
    /// Leaves no record in `recall`.
    #[serde(skip)]
    pub rehearsal: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Recalled {
    pub items: Vec<Item>,
    pub left_out: Vec<LeftOut>,
    /// For the agent's context. Empty when `items` is.
    pub text: String,
    pub mode: Mode,
    /// Why recall went by words only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LeftOut {
    pub address: Address,
    pub reason: String,
}

impl Recalled {
    fn nothing() -> Self {
        Self { items: Vec::new(), left_out: Vec::new(), text: String::new(), mode: Mode::Lexical, notice: None }
    }
}

pub fn recall_settings(workdir: &Workdir) -> Result<RecallSettings> {
    let mut settings: RecallSettings = workdir.settings()?.section("recall")?;
    if !workdir.settings()?.states("recall", "deadline_ms") && models::decider_settings(workdir)?.is_some() {
        settings.deadline_ms = DEADLINE_WITH_DECIDER_MS;
    }
    Ok(settings)
}

pub fn recall(catalog: &Catalog, call: &Call, request: Recall) -> Result<Recalled> {
    let questions = prompt::questions(&request.prompt);
    recall_by(catalog, call, request, questions)
}

/// As `recall`, with the searches already chosen.
pub fn recall_by(catalog: &Catalog, call: &Call, request: Recall, questions: Vec<String>) -> Result<Recalled> {
    if sync::sync_mode(catalog) == SyncMode::Off {
        let notice = "Sync is off here, so nothing is recalled. `tacit sync full` starts it.";
        return Ok(Recalled { notice: Some(notice.to_owned()), ..Recalled::nothing() });
    }
    let started = Instant::now();
    let mut trace = Trace::begin(call, &request);
    let recalled = decide(catalog, call, &request, &questions, &mut trace);
    if let Err(cause) = &recalled {
        trace.fail(&cause.message);
    }
    trace.millis = started.elapsed().as_millis() as u64;
    keep_trace(catalog, &trace);
    recalled
}

fn decide(
    catalog: &Catalog,
    call: &Call,
    request: &Recall,
    questions: &[String],
    trace: &mut Trace,
) -> Result<Recalled> {
    let mut recalled = Recalled::nothing();
    if questions.is_empty() {
        trace.stage = Stage::Prompt;
        return Ok(recalled);
    }
    let (view, reach) = (catalog.view(call, Purpose::Recall)?, Reach::of(catalog.own_stores()));
    let questions: Vec<&str> = questions.iter().map(String::as_str).collect();
    let (mut by_words, expects_meaning) = (Vec::new(), meaning::has_model(catalog));
    let (probes, fallback) =
        matching::probes_meanwhile(catalog, call, &reach.stores, &questions, &request.files, |probe| {
            matching::by_words(catalog, call, &view, &reach, probe, CANDIDATES, !expects_meaning)
                .map(|found| by_words.push(found))
        })?;
    // Words looked less far, counting on an embedder that then failed.
    if expects_meaning && fallback.is_some() {
        let alone = |probe| matching::by_words(catalog, call, &view, &reach, probe, CANDIDATES, true);
        by_words = probes.iter().map(alone).collect::<Result<_>>()?;
    }
    recalled.mode = if fallback.is_none() { Mode::Hybrid } else { Mode::Lexical };
    recalled.notice =
        fallback.as_ref().map(|cause| format!("Recalled by words only: {}. {}", cause.message, cause.hint));
    trace.searched(&questions, recalled.mode, fallback.map(|cause| cause.message));

    let mut hits = Vec::new();
    for (probe, by_words) in probes.iter().zip(by_words) {
        hits.extend(
            matching::matching_after(catalog, call, &view, &reach, probe, by_words)?
                .into_iter()
                .map(|hit| (gate::passes(&hit), hit, probe)),
        );
    }
    // Of an entry that several searches found, the best passing match counts.
    hits.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.score.total_cmp(&a.1.score)));
    let mut seen = HashSet::new();
    hits.retain(|(_, hit, _)| seen.insert(hit.located.entry.id.clone()));
    let pieces = chat_candidates(catalog, call, &view, &reach, &probes, request, &hits)?;
    hits.extend(pieces);
    hits.sort_by_key(|(passes, ..)| !passes);

    let opinions = second_opinion(catalog, call, &mut hits, trace)?;
    deliver(catalog, call, request, hits, &opinions, recalled, trace)
}

/// Fills `recalled` from `hits`, best first, each with whether it is relevant and the search that found it.
fn deliver(
    catalog: &Catalog,
    call: &Call,
    request: &Recall,
    hits: Vec<(bool, Hit, &Probe)>,
    opinions: &HashMap<Id, Opinion>,
    mut recalled: Recalled,
    trace: &mut Trace,
) -> Result<Recalled> {
    let (view, settings) = (catalog.view(call, Purpose::Recall)?, recall_settings(catalog)?);
    let mut text =
        Text::new(request.limit.unwrap_or(settings.max_items), request.max_chars.unwrap_or(settings.max_chars));
    let mut restraint = Restraint::new(catalog, call)?;
    let sent = request.chat.as_deref().map(|chat| chat_state::sent_to(catalog, chat)).unwrap_or_default();
    let (mut marks, mut said) = (Vec::new(), HashSet::new());
    let patience = call.patience();
    for (passes, mut hit, probe) in hits {
        let mut outcome = if passes { vet(catalog, call, patience, &view, &mut hit) } else { Outcome::Weak };
        if outcome == Outcome::Sent {
            outcome = vet_guidance(catalog, call, &hit, &probe.files);
        }
        let entry = &hit.located.entry;
        let opinion = opinions.get(&entry.id);
        if opinion.is_some_and(|opinion| opinion.vetoed) {
            outcome = Outcome::Vetoed;
        }
        if outcome == Outcome::Sent {
            let anchors = anchors::place(&hit.located, Patience::None).anchors();
            let item = Item { anchors, ..search::hit_item(catalog, call, &hit, probe) };
            let is_new = said.insert(sameness(&entry.overview));
            outcome = match () {
                () if sent.contains(&sent_mark(entry)) => Outcome::AlreadySent,
                () if !is_new => Outcome::Duplicate,
                () => restraint.admit(entry, probe, || text.add(&item, &overview(&hit), &entry.text)),
            };
            if outcome == Outcome::Sent {
                marks.push(sent_mark(entry));
                recalled.items.push(item);
            }
        }
        if outcome != Outcome::Sent {
            recalled.left_out.push(LeftOut { address: hit.located.address(), reason: outcome.reason().to_owned() });
        }
        trace.candidates.push(Candidate {
            id: entry.id.clone(),
            score: hit.score,
            evidence: hit.evidence,
            decider: opinion.map(|opinion| opinion.score),
            outcome,
        });
    }
    recalled.text = text.finish();
    // An answer that comes too late is never delivered, and must not count as sent.
    call.check()?;
    if let Some(chat) = &request.chat {
        // Without a writable home a repeat is better than silence.
        let _ = chat_state::mark_sent(catalog, chat, &marks);
    }
    trace.chars = recalled.text.chars().count();
    Ok(recalled)
}

fn vet_guidance(catalog: &Catalog, call: &Call, hit: &Hit, in_play: &[tacit_model::RelPath]) -> Outcome {
    match () {
        () if !guidance::applies(catalog, &hit.located, in_play) => Outcome::Inapplicable,
        () if guidance::host_loads(catalog, call, hit) => Outcome::LoadedByHost,
        () => Outcome::Sent,
    }
}

/// Reads a relevant entry again, since the index may lag, and says whether it may still be sent.
fn vet(catalog: &Catalog, call: &Call, patience: Patience, view: &View, hit: &mut Hit) -> Outcome {
    let Some(current) = hit.located.reread(view) else { return Outcome::Withdrawn };
    let indexed = std::mem::replace(&mut hit.located, current);
    let entry = &hit.located.entry;
    if entry.revision != indexed.entry.revision {
        catalog.reindex_file(&indexed.store, indexed.reader, &indexed.file);
        hit.passage.text.clone_from(&entry.overview);
    }
    validity(catalog, call, patience, &hit.located)
}

/// Takes out what recall would hold back however relevant it was: for the brief.
pub(crate) fn keep_current(catalog: &Catalog, call: &Call, patience: Patience, found: &mut Vec<Located>) -> Result<()> {
    let wishes = Wishes::of(&catalog.own.private)?;
    found
        .retain(|located| !wishes.mutes(&located.entry) && validity(catalog, call, patience, located) == Outcome::Sent);
    Ok(())
}

fn validity(catalog: &Catalog, call: &Call, patience: Patience, located: &Located) -> Outcome {
    match judgement::judge(catalog, call, located, patience).lapse {
        None => Outcome::Sent,
        Some(Lapse::Expired) => Outcome::Expired,
        Some(Lapse::CodeGone) => Outcome::CodeGone,
        Some(Lapse::Superseded) => Outcome::Superseded,
        Some(Lapse::SourceChanged) => Outcome::SourceChanged,
    }
}
