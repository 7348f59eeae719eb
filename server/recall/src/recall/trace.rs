//! The private record of each recall. It holds ids and redacted queries, never a record's text or slug.

use std::{fs, path::PathBuf};
use tacit_model::{OrLog, Step};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tacit_kinds::sessions::{
    self, Delivery, chat_id, day_file, forget_traces_since, recall_log_days, recall_log_folder,
};
use tacit_knowledge::{Catalog, catalog::Store, matching::Evidence, meaning::Mode};
use tacit_model::{Id, Result, Viewer};
use tacit_project::{Call, SyncMode, sync};
use tacit_text::{clip, one_line, secrets::redact};

use super::Recall;

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

const QUERY_CHARS: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trace {
    pub at: Timestamp,
    pub chat: Option<String>,
    /// None when a person asked.
    pub agent: Option<String>,
    /// The start of the prompt, or what the step did.
    pub prompt: String,
    /// Whether a tool call asked, with no prompt.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_step: bool,
    pub stage: Stage,
    pub searches: Vec<String>,
    pub mode: Option<Mode>,
    /// What failed, or why words stood in for meaning.
    pub fallback: Option<String>,
    pub candidates: Vec<Candidate>,
    /// How much text was sent.
    pub chars: usize,
    pub millis: u64,
    #[serde(skip)]
    rehearsal: bool,
}

/// What decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// The prompt had no topic.
    Prompt,
    Gate,
    /// The gate, and then the decider.
    Decider,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub id: Id,
    pub score: f32,
    /// None in a record from before there was one.
    #[serde(default)]
    pub chance: Option<f32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grounds: Vec<String>,
    pub evidence: Evidence,
    /// The decider's score, if it was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decider: Option<f32>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Sent,
    Weak,
    Vetoed,
    AlreadySent,
    Duplicate,
    LoadedByHost,
    Inapplicable,
    Withdrawn,
    Expired,
    SourceChanged,
    CodeGone,
    Superseded,
    Replaced,
    OverLimit,
    OverBudget,
    Muted,
    NotUseful,
    /// Only in the records of earlier releases.
    SameReply,
    Undelivered,
}

impl Outcome {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Sent => "sent",
            Self::Weak => "not relevant enough",
            Self::SourceChanged => "its source has changed, is gone or is not disclosed",
            Self::Vetoed => "vetoed by the decider",
            Self::AlreadySent => "already sent to this chat",
            Self::Duplicate => "says the same as a better match",
            Self::LoadedByHost => "the agent's host loads it by itself",
            Self::Inapplicable => "a rule for other files, or a skill that another overrides",
            Self::Withdrawn => "removed, broken or hidden since it was indexed",
            Self::Expired => "past its stale_after date",
            Self::CodeGone => "the code that it is anchored to is gone",
            Self::Superseded => "superseded by a later ADR",
            Self::Replaced => "replaced by a later lesson",
            Self::OverLimit => "over the limit of items",
            Self::OverBudget => "over the limit of characters",
            Self::Muted => "you muted it",
            Self::NotUseful => "you found it not useful for a prompt like this",
            Self::SameReply => "two pieces of its reply were sent already",
            Self::Undelivered => "chosen, but the recall failed before it was sent",
        }
    }
}

/// Redacted before it is cut, so that no half of a secret is left.
pub(super) fn query(text: &str) -> String {
    clip(&one_line(&redact(&text[..text.floor_char_boundary(20 * QUERY_CHARS)])), QUERY_CHARS)
}

impl Trace {
    pub fn begin(call: &Call, request: &Recall) -> Self {
        Self {
            at: Timestamp::now(),
            chat: request.chat.clone(),
            agent: if let Viewer::Agent { name } = &call.viewer { Some(name.clone()) } else { None },
            prompt: query(&heading(request)),
            is_step: request.prompt.is_empty() && (!request.step.is_empty() || request.error.is_some()),
            stage: Stage::Gate,
            searches: Vec::new(),
            mode: None,
            fallback: None,
            candidates: Vec::new(),
            chars: 0,
            millis: 0,
            rehearsal: request.rehearsal,
        }
    }

    pub fn searched(&mut self, searches: &[&str], mode: Mode, fallback: Option<String>) {
        (self.searches, self.mode, self.fallback) =
            (searches.iter().map(|text| query(text)).collect(), Some(mode), fallback);
    }

    pub fn fail(&mut self, cause: &str) {
        (self.stage, self.fallback) = (Stage::Failed, Some(cause.to_owned()));
    }

    /// How many items reached the agent.
    pub fn sent(&self) -> usize {
        self.sent_ids().count()
    }

    pub(super) fn sent_ids(&self) -> impl Iterator<Item = &Id> {
        let is_sent = |candidate: &&Candidate| self.stage != Stage::Failed && candidate.outcome == Outcome::Sent;
        self.candidates.iter().filter(is_sent).map(|candidate| &candidate.id)
    }

    /// Its name in `recall`, which starts with its day.
    pub fn name(&self) -> String {
        format!("{}-{:06}", self.at.strftime("%Y-%m-%d-%H%M%S"), self.at.subsec_microsecond())
    }
}

/// The last first, each parsed only when it is asked for. A line that a kill cut short is passed over.
pub(super) fn of_day(store: &Store, day: &str) -> impl Iterator<Item = Trace> + use<> {
    let bytes = fs::read(day_file(store, day)).unwrap_or_default();
    let lines: Vec<Vec<u8>> = bytes.split(|byte| *byte == b'\n').map(<[u8]>::to_vec).collect();
    lines.into_iter().rev().filter_map(|line| serde_json::from_slice(&line).ok())
}

pub(super) fn newest_first(store: &Store) -> impl Iterator<Item = Trace> {
    recall_log_days(store).into_iter().flat_map(|day| of_day(store, &day))
}

/// Holds a file of JSON lines for each day.
pub fn recall_folder(catalog: &Catalog) -> PathBuf {
    recall_log_folder(&catalog.own.private)
}

/// For a front that stopped waiting for `recall`.
pub fn record_abandoned_recall(catalog: &Catalog, call: &Call, request: &Recall, cause: &str) {
    let mut trace = Trace::begin(call, request);
    trace.fail(cause);
    keep_trace(catalog, &trace);
}

pub fn forget_recalls_since(catalog: &Catalog, chat: &str, since: Timestamp) -> Result<()> {
    forget_traces_since(&catalog.own.private, &[chat_id(chat)], since)
}

/// The last one that gave an agent something.
pub fn last_good_recall(catalog: &Catalog) -> Option<Trace> {
    newest_first(&catalog.own.private).find(|trace| trace.agent.is_some() && trace.sent() > 0)
}

pub fn last_recall(catalog: &Catalog) -> Option<Trace> {
    newest_first(&catalog.own.private).next()
}

/// Best effort: a recall never fails for want of its record.
pub(super) fn keep_trace(catalog: &Catalog, trace: &Trace) {
    let is_deleted = trace.chat.as_deref().is_some_and(|chat| sessions::is_deleted_chat(catalog, chat));
    if trace.rehearsal || is_deleted || sync::sync_mode(catalog) == SyncMode::Off {
        return;
    }
    let (store, day) = (&catalog.own.private, |at: Timestamp| at.strftime("%Y-%m-%d").to_string());
    let today = day_file(store, &day(trace.at));
    if !today.exists() {
        let oldest = day(trace.at - KEPT_FOR);
        recall_log_days(store)
            .iter()
            .filter(|old| **old < oldest)
            .for_each(|old| _ = fs::remove_file(day_file(store, old)).or_log("remove old recall records"));
    }
    if let Ok(line) = serde_json::to_string(trace) {
        tacit_disk::append_line(&today, &line).or_log("record a recall");
    }
    if let Some(chat) = trace.chat.as_ref().filter(|_| trace.sent() > 0) {
        sessions::note_given(catalog, chat, Delivery::Recall(trace.sent_ids().cloned().collect()), trace.chars);
    }
}

fn heading(request: &Recall) -> String {
    let Step { edits, command, .. } = &request.step;
    let paths = || {
        request.step.paths().map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path)).collect::<Vec<_>>().join(", ")
    };
    match (command, &request.error) {
        _ if !request.prompt.is_empty() || request.step.is_empty() => request.prompt.clone(),
        (Some(command), Some(error)) => {
            super::failure::searches(command, error).pop().unwrap_or_else(|| format!("{command} fails"))
        }
        _ if !edits.is_empty() => format!("Edited {}", paths()),
        (Some(command), None) => format!("Ran {command}"),
        (None, _) => format!("Opened {}", paths()),
    }
}

/// What a chat is about: its last prompt that had a topic. Taken from these records, it is gone when they are.
pub(super) fn topic(catalog: &Catalog, chat: &str) -> Option<String> {
    let (store, quoted) = (&catalog.own.private, serde_json::to_string(chat).ok()?);
    let in_day = |day: &String| {
        let log = fs::read_to_string(sessions::day_file(store, day)).ok()?;
        let traces =
            log.lines().rev().filter(|line| line.contains(&quoted)).filter_map(|line| serde_json::from_str(line).ok());
        let mut asked = traces.filter(|trace: &Trace| trace.chat.as_deref() == Some(chat) && !trace.is_step);
        asked.find_map(|trace| Some(super::moment::topic_of(&trace.prompt, trace.searches.first()?)))
    };
    sessions::recall_log_days(store).iter().take(2).find_map(in_day)
}
