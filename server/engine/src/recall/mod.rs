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

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_index::knowledge::sameness;
use tacit_model::{Address, Id, Item, Purpose, Result, View};
use trace::{Candidate, Stage};
pub use {
    feedback::Feedback,
    folder::{Considered, Explanation},
    replay::{Replay, Replayed},
    trace::Trace,
};
pub(crate) use {
    folder::{RECALL, RecallFolder},
    replay::tokens_in,
    trace::{Outcome, forget_traces},
};

use crate::{
    Call, Engine, Mode, SyncMode,
    anchors::Patience,
    catalog::Located,
    chat::sent_mark,
    search::{Hit, Probe, Reach},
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

impl Engine {
    pub fn recall_settings(&self) -> Result<RecallSettings> {
        let mut settings: RecallSettings = self.settings()?.section("recall")?;
        if !self.settings()?.states("recall", "deadline_ms") && self.decider_settings()?.is_some() {
            settings.deadline_ms = DEADLINE_WITH_DECIDER_MS;
        }
        Ok(settings)
    }

    pub fn recall(&self, call: &Call, request: Recall) -> Result<Recalled> {
        let questions = prompt::questions(&request.prompt);
        self.recall_by(call, request, questions)
    }

    /// As `recall`, with the searches already chosen.
    pub(crate) fn recall_by(&self, call: &Call, request: Recall, questions: Vec<String>) -> Result<Recalled> {
        if self.sync_mode() == SyncMode::Off {
            let notice = "Sync is off here, so nothing is recalled. `tacit sync full` starts it.";
            return Ok(Recalled { notice: Some(notice.to_owned()), ..Recalled::nothing() });
        }
        let started = Instant::now();
        let mut trace = Trace::begin(call, &request);
        let recalled = self.decide(call, &request, &questions, &mut trace);
        if let Err(cause) = &recalled {
            trace.fail(&cause.message);
        }
        trace.millis = started.elapsed().as_millis() as u64;
        self.keep_trace(&trace);
        recalled
    }

    fn decide(&self, call: &Call, request: &Recall, questions: &[String], trace: &mut Trace) -> Result<Recalled> {
        let mut recalled = Recalled::nothing();
        if questions.is_empty() {
            trace.stage = Stage::Prompt;
            return Ok(recalled);
        }
        let (view, reach) = (self.view(call, Purpose::Recall)?, Reach::of(self.own_stores()));
        let questions: Vec<&str> = questions.iter().map(String::as_str).collect();
        let (mut by_words, expects_meaning) = (Vec::new(), self.has_model());
        let (probes, fallback) = self.probes_meanwhile(call, &reach.stores, &questions, &request.files, |probe| {
            self.by_words(call, &view, &reach, probe, CANDIDATES, !expects_meaning).map(|found| by_words.push(found))
        })?;
        // Words looked less far, counting on an embedder that then failed.
        if expects_meaning && fallback.is_some() {
            let alone = |probe| self.by_words(call, &view, &reach, probe, CANDIDATES, true);
            by_words = probes.iter().map(alone).collect::<Result<_>>()?;
        }
        recalled.mode = if fallback.is_none() { Mode::Hybrid } else { Mode::Lexical };
        recalled.notice =
            fallback.as_ref().map(|cause| format!("Recalled by words only: {}. {}", cause.message, cause.hint));
        trace.searched(&questions, recalled.mode, fallback.map(|cause| cause.message));

        let mut hits = Vec::new();
        for (probe, by_words) in probes.iter().zip(by_words) {
            hits.extend(
                self.matching_after(call, &view, &reach, probe, by_words)?
                    .into_iter()
                    .map(|hit| (gate::passes(&hit), hit, probe)),
            );
        }
        // Of an entry that several searches found, the best passing match counts.
        hits.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.score.total_cmp(&a.1.score)));
        let mut seen = HashSet::new();
        hits.retain(|(_, hit, _)| seen.insert(hit.located.entry.id.clone()));
        let pieces = self.chat_candidates(call, &view, &reach, &probes, request, &hits)?;
        hits.extend(pieces);
        hits.sort_by_key(|(passes, ..)| !passes);

        let opinions = self.second_opinion(call, &mut hits, trace)?;
        self.deliver(call, request, hits, &opinions, recalled, trace)
    }

    /// Fills `recalled` from `hits`, best first, each with whether it is relevant and the search that found it.
    fn deliver(
        &self,
        call: &Call,
        request: &Recall,
        hits: Vec<(bool, Hit, &Probe)>,
        opinions: &HashMap<Id, second_opinion::Opinion>,
        mut recalled: Recalled,
        trace: &mut Trace,
    ) -> Result<Recalled> {
        let (view, settings) = (self.view(call, Purpose::Recall)?, self.recall_settings()?);
        let mut text = render::Text::new(
            request.limit.unwrap_or(settings.max_items),
            request.max_chars.unwrap_or(settings.max_chars),
        );
        let mut restraint = feedback::Restraint::new(self, call)?;
        let sent = request.chat.as_deref().map(|chat| self.sent_to(chat)).unwrap_or_default();
        let (mut marks, mut said) = (Vec::new(), HashSet::new());
        let patience = call.patience();
        for (passes, mut hit, probe) in hits {
            let mut outcome = if passes { self.vet(call, patience, &view, &mut hit) } else { Outcome::Weak };
            if outcome == Outcome::Sent {
                outcome = self.vet_guidance(call, &hit, &probe.files);
            }
            let entry = &hit.located.entry;
            let opinion = opinions.get(&entry.id);
            if opinion.is_some_and(|opinion| opinion.vetoed) {
                outcome = Outcome::Vetoed;
            }
            if outcome == Outcome::Sent {
                let anchors = self.place(&hit.located, Patience::None).anchors();
                let item = Item { anchors, ..self.hit_item(&hit, probe) };
                let is_new = said.insert(sameness(&entry.overview));
                outcome = match () {
                    () if sent.contains(&sent_mark(entry)) => Outcome::AlreadySent,
                    () if !is_new => Outcome::Duplicate,
                    () => restraint.admit(entry, probe, || text.add(&item, &render::overview(&hit), &entry.text)),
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
            let _ = self.mark_sent(chat, &marks);
        }
        trace.chars = recalled.text.chars().count();
        Ok(recalled)
    }

    fn vet_guidance(&self, call: &Call, hit: &Hit, in_play: &[tacit_model::RelPath]) -> Outcome {
        match () {
            () if !self.applies(&hit.located, in_play) => Outcome::Inapplicable,
            () if self.host_loads(call, hit) => Outcome::LoadedByHost,
            () => Outcome::Sent,
        }
    }

    /// Reads a relevant entry again, since the index may lag, and says whether it may still be sent.
    fn vet(&self, call: &Call, patience: Patience, view: &View, hit: &mut Hit) -> Outcome {
        let Some(current) = hit.located.reread(view) else { return Outcome::Withdrawn };
        let indexed = std::mem::replace(&mut hit.located, current);
        let entry = &hit.located.entry;
        if entry.revision != indexed.entry.revision {
            self.reindex_file(&indexed.store, indexed.reader, &indexed.file);
            hit.passage.text.clone_from(&entry.overview);
        }
        self.validity(call, patience, &hit.located)
    }

    /// Takes out what recall would hold back however relevant it was: for the brief.
    pub(crate) fn keep_current(&self, call: &Call, patience: Patience, found: &mut Vec<Located>) -> Result<()> {
        let wishes = feedback::Wishes::of(&self.own.private)?;
        found
            .retain(|located| !wishes.mutes(&located.entry) && self.validity(call, patience, located) == Outcome::Sent);
        Ok(())
    }

    fn validity(&self, call: &Call, patience: Patience, located: &Located) -> Outcome {
        match () {
            () if located.entry.is_expired(Timestamp::now()) => Outcome::Expired,
            () if self.place(located, patience).is_all_gone() => Outcome::CodeGone,
            () if self.is_superseded_adr(call, located) => Outcome::Superseded,
            () if !self.sources_hold(call, located) => Outcome::SourceChanged,
            () => Outcome::Sent,
        }
    }
}
