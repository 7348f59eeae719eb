//! The private record of each recall. It holds ids and redacted queries, never a record's text or slug.

use std::{fs, path::PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tacit_model::{Id, Result, Viewer};
use tacit_text::{clip, one_line, secrets::redact};

use super::Recall;
use crate::{Call, Engine, Gift, Mode, SyncMode, search::Evidence, sessions::chat_id, store::Store};

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const QUERY_CHARS: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trace {
    pub at: Timestamp,
    pub chat: Option<String>,
    /// None when a person asked.
    pub agent: Option<String>,
    /// The start of the prompt.
    pub prompt: String,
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
    pub(super) fn begin(call: &Call, request: &Recall) -> Self {
        Self {
            at: Timestamp::now(),
            chat: request.chat.clone(),
            agent: if let Viewer::Agent { name } = &call.viewer { Some(name.clone()) } else { None },
            prompt: query(&request.prompt),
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

    pub(super) fn searched(&mut self, searches: &[&str], mode: Mode, fallback: Option<String>) {
        (self.searches, self.mode, self.fallback) =
            (searches.iter().map(|text| query(text)).collect(), Some(mode), fallback);
    }

    pub(super) fn fail(&mut self, cause: &str) {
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
    pub(super) fn name(&self) -> String {
        format!("{}-{:06}", self.at.strftime("%Y-%m-%d-%H%M%S"), self.at.subsec_microsecond())
    }
}

fn folder(store: &Store) -> PathBuf {
    store.shelf.base().join("recall")
}

fn file(store: &Store, day: &str) -> PathBuf {
    folder(store).join(format!("{day}.jsonl"))
}

/// The days that have records, the last first.
pub(super) fn days(store: &Store) -> Vec<String> {
    let files = fs::read_dir(folder(store)).into_iter().flatten().flatten();
    let mut days: Vec<String> =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".jsonl")?.to_owned())).collect();
    days.sort_by(|a, b| b.cmp(a));
    days
}

/// The last first, each parsed only when it is asked for. A line that a kill cut short is passed over.
pub(super) fn of_day(store: &Store, day: &str) -> impl Iterator<Item = Trace> + use<> {
    let bytes = fs::read(file(store, day)).unwrap_or_default();
    let lines: Vec<Vec<u8>> = bytes.split(|byte| *byte == b'\n').map(<[u8]>::to_vec).collect();
    lines.into_iter().rev().filter_map(|line| serde_json::from_slice(&line).ok())
}

pub(super) fn newest_first(store: &Store) -> impl Iterator<Item = Trace> {
    days(store).into_iter().flat_map(|day| of_day(store, &day))
}

/// Removes the records of `chats`, which quote their prompts.
pub(crate) fn forget_traces(store: &Store, chats: &[Id]) -> Result<()> {
    forget_since(store, chats, Timestamp::MIN)
}

fn forget_since(store: &Store, chats: &[Id], since: Timestamp) -> Result<()> {
    #[derive(Deserialize)]
    struct Asker {
        chat: String,
        at: Timestamp,
    }
    let stays = |line: &&[u8]| {
        !serde_json::from_slice::<Asker>(line)
            .is_ok_and(|asker| asker.at >= since && chats.contains(&chat_id(&asker.chat)))
    };
    for file in days(store).iter().map(|day| file(store, day)) {
        let all = fs::read(&file).unwrap_or_default();
        match all.split_inclusive(|byte| *byte == b'\n').filter(stays).collect::<Vec<_>>().concat() {
            kept if kept.len() == all.len() => {}
            kept if kept.is_empty() => tacit_disk::remove(&file)?,
            kept => tacit_disk::write_atomic(&file, &kept)?,
        }
    }
    Ok(())
}

impl Engine {
    /// Holds a file of JSON lines for each day.
    pub fn recall_folder(&self) -> PathBuf {
        folder(&self.own.private)
    }

    /// For a front that stopped waiting for `recall`.
    pub fn record_abandoned_recall(&self, call: &Call, request: &Recall, cause: &str) {
        let mut trace = Trace::begin(call, request);
        trace.fail(cause);
        self.keep_trace(&trace);
    }

    pub(crate) fn forget_recalls_since(&self, chat: &str, since: Timestamp) -> Result<()> {
        forget_since(&self.own.private, &[chat_id(chat)], since)
    }

    /// The last one that gave an agent something.
    pub fn last_good_recall(&self) -> Option<Trace> {
        newest_first(&self.own.private).find(|trace| trace.agent.is_some() && trace.sent() > 0)
    }

    pub fn last_recall(&self) -> Option<Trace> {
        newest_first(&self.own.private).next()
    }

    /// Best effort: a recall never fails for want of its record.
    pub(super) fn keep_trace(&self, trace: &Trace) {
        let is_deleted = trace.chat.as_deref().is_some_and(|chat| self.is_deleted_chat(chat));
        if trace.rehearsal || is_deleted || self.sync_mode() == SyncMode::Off {
            return;
        }
        let (store, day) = (&self.own.private, |at: Timestamp| at.strftime("%Y-%m-%d").to_string());
        let today = file(store, &day(trace.at));
        if !today.exists() {
            let oldest = day(trace.at - KEPT_FOR);
            days(store).iter().filter(|old| **old < oldest).for_each(|old| drop(fs::remove_file(file(store, old))));
        }
        if let Ok(line) = serde_json::to_string(trace) {
            let _ = tacit_disk::append_line(&today, &line);
        }
        if let Some(chat) = trace.chat.as_ref().filter(|_| trace.sent() > 0) {
            self.note_given(chat, Gift::Recall(trace.sent_ids().cloned().collect()), trace.chars);
        }
    }
}
