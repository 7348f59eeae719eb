//! The private record of each recall. It holds ids and redacted queries, never a record's text or slug.

use std::{fs, path::PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tacit_model::{Id, Viewer};
use tacit_text::{clip, one_line, secrets::redact};

use super::Recall;
use crate::{Call, Engine, Mode, search::Evidence};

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
    Withdrawn,
    Expired,
    OverLimit,
    OverBudget,
}

impl Outcome {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Sent => "sent",
            Self::Weak => "not relevant enough",
            Self::Vetoed => "vetoed by the decider",
            Self::AlreadySent => "already sent to this chat",
            Self::Duplicate => "says the same as a better match",
            Self::Withdrawn => "removed, broken or hidden since it was indexed",
            Self::Expired => "past its stale_after date",
            Self::OverLimit => "over the limit of items",
            Self::OverBudget => "over the limit of characters",
        }
    }
}

/// Redacted before it is cut, so that no half of a secret is left.
fn query(text: &str) -> String {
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
        self.candidates
            .iter()
            .filter(|candidate| self.stage != Stage::Failed && candidate.outcome == Outcome::Sent)
            .count()
    }
}

impl Engine {
    /// Holds a file of JSON lines for each day.
    pub fn recall_folder(&self) -> PathBuf {
        self.own.private.shelf.base().join("recall")
    }

    /// For a front that stopped waiting for `recall`.
    pub fn record_abandoned_recall(&self, call: &Call, request: &Recall, cause: &str) {
        let mut trace = Trace::begin(call, request);
        trace.fail(cause);
        self.keep_trace(&trace);
    }

    /// The last one that gave an agent something.
    pub fn last_good_recall(&self) -> Option<Trace> {
        self.trace_files().iter().rev().find_map(|file| {
            let text = fs::read_to_string(file).ok()?;
            let mut traces = text.lines().rev().filter_map(|line| serde_json::from_str::<Trace>(line).ok());
            traces.find(|trace| trace.agent.is_some() && trace.sent() > 0)
        })
    }

    pub fn last_recall(&self) -> Option<Trace> {
        let text = fs::read_to_string(self.trace_files().pop()?).ok()?;
        text.lines().rev().find_map(|line| serde_json::from_str(line).ok())
    }

    /// Best effort: a recall never fails for want of its record.
    pub(super) fn keep_trace(&self, trace: &Trace) {
        let file_for = |at: Timestamp| self.recall_folder().join(at.strftime("%Y-%m-%d.jsonl").to_string());
        let file = file_for(trace.at);
        if !file.exists() {
            let oldest = file_for(trace.at - KEPT_FOR);
            self.trace_files().iter().filter(|old| **old < oldest).for_each(|old| drop(fs::remove_file(old)));
        }
        if let Ok(line) = serde_json::to_string(trace) {
            let _ = tacit_disk::append_line(&file, &line);
        }
    }

    /// Oldest first.
    fn trace_files(&self) -> Vec<PathBuf> {
        let mut files: Vec<PathBuf> =
            fs::read_dir(self.recall_folder()).into_iter().flatten().flatten().map(|file| file.path()).collect();
        files.sort();
        files
    }
}
