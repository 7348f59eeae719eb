//! Recall: the few things that an agent should know before a request, or nothing.

mod candidates;
mod chance;
mod change;
mod chats;
mod commits;
mod decisions;
mod deeds;
mod delivery;
mod failure;
mod feedback;
mod folder;
mod linked;
mod moment;
mod own_commits;
mod passage;
mod prompt;
mod render;
mod replay;
mod reviews;
mod second_opinion;
mod signals;
mod tally;
mod threads;
mod told;
mod trace;

use std::time::Instant;
use tacit_model::{RelPath, Step};

use serde::{Deserialize, Serialize};
use tacit_knowledge::{Catalog, catalog::unread_notice, meaning::Mode, models};
use tacit_model::{Address, Id, Item, Purpose, Result};
use tacit_project::{Call, SyncMode, Workdir, sync};

use moment::Moment;
use trace::keep_trace;

pub use chance::{Signal, Signals};
pub(crate) use change::rules_met;
pub(crate) use delivery::keep_current;
pub use feedback::{Feedback, Say, give_feedback, say_over};
pub use folder::{Considered, Explanation, RECALL, by_id, held_back, last_recall_address, list_turns, read_turns};
pub(crate) use passage::rule_of;
pub(crate) use render::says_title;
pub use replay::{Replay, Replayed, replay};
pub(crate) use tally::counts as relevance_counts;
pub use trace::{
    Candidate, Outcome, Stage, Trace, forget_recalls_since, last_good_recall, last_recall, recall_folder,
    record_abandoned_recall,
};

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
    /// What the agent reads, writes or runs now.
    #[serde(flatten)]
    pub step: Step,
    /// What its command printed when it failed.
    pub error: Option<String>,
    /// Stands in for the chat's last prompt, where that left no record.
    #[serde(skip)]
    pub topic: Option<String>,
    /// Fills `weighed`.
    pub explain: bool,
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
    /// On request: every candidate, the likeliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub weighed: Vec<Weighed>,
    /// For the agent's context. Empty when `items` is.
    pub text: String,
    pub mode: Mode,
    /// Why recall went by words only, or may have missed something.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LeftOut {
    pub address: Address,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Weighed {
    pub address: Address,
    pub id: Id,
    pub title: String,
    pub path: Option<RelPath>,
    /// That it bears on the moment, from 0 to 1.
    pub chance: f32,
    pub outcome: Outcome,
    pub reason: &'static str,
    /// What speaks for it, the strongest first.
    pub grounds: Vec<String>,
    pub signals: Signals,
}

/// Such as "62% likely to bear on this: it is anchored to the code that is edited".
pub fn chance_in_words(chance: f32, grounds: &[String]) -> String {
    let percent = if chance < 0.01 { "under 1%".to_owned() } else { format!("{:.0}%", (100.0 * chance).min(99.0)) };
    let grounds = if grounds.is_empty() { "nothing much ties it to this".to_owned() } else { grounds.join("; ") };
    format!("{percent} likely to bear on this: {grounds}")
}

impl Recalled {
    fn nothing() -> Self {
        Self {
            items: Vec::new(),
            left_out: Vec::new(),
            weighed: Vec::new(),
            text: String::new(),
            mode: Mode::Lexical,
            notice: None,
        }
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
    if sync::sync_mode(catalog) == SyncMode::Off {
        let notice = "Sync is off here, so nothing is recalled. `tacit sync full` starts it.";
        return Ok(Recalled { notice: Some(notice.to_owned()), ..Recalled::nothing() });
    }
    let (started, mut trace) = (Instant::now(), Trace::begin(call, &request));
    let recalled = judge_moment(catalog, call, &request, &mut trace);
    if let Err(cause) = &recalled {
        trace.fail(&cause.message);
    }
    trace.millis = started.elapsed().as_millis() as u64;
    // An agent takes hundreds of steps, and those that bring nothing leave no record.
    if !trace.is_step || request.error.is_some() || !recalled.as_ref().is_ok_and(|recalled| recalled.items.is_empty()) {
        keep_trace(catalog, &trace);
    }
    recalled
}

fn judge_moment(catalog: &Catalog, call: &Call, request: &Recall, trace: &mut Trace) -> Result<Recalled> {
    let stop = call.stopper();
    let checkout = catalog.project().map(|project| project.tracker.checkout(&stop));
    let moment = Moment::of(catalog, checkout.as_ref(), request);
    if moment.is_empty() {
        trace.stage = Stage::Prompt;
        return Ok(Recalled::nothing());
    }
    let view = catalog.view(call, Purpose::Recall)?;
    let mut gathered = candidates::gather(catalog, call, &view, checkout.as_ref(), &moment, request.chat.as_deref())?;
    let fallback = gathered.fallback.take();
    let mode = if fallback.is_none() { Mode::Hybrid } else { Mode::Lexical };
    let notice = fallback.as_ref().map(|cause| format!("Recalled by words only: {}. {}", cause.message, cause.hint));
    let gap = gathered.gap.take().map(|gap| gap.to_string());
    let notice = [notice, gap.clone(), unread_notice(call)]
        .into_iter()
        .flatten()
        .reduce(|first, second| format!("{first} {second}"));
    let actions = gathered.probes.iter().rev().take(moment.actions.len()).rev().map(|probe| &probe.text);
    let searches: Vec<&str> = moment.questions.iter().chain(actions).map(String::as_str).collect();
    trace.searched(&searches, mode, fallback.map(|cause| cause.message).or(gap));
    Ok(Recalled { mode, notice, ..delivery::deliver(catalog, call, &view, request, &moment.files, gathered, trace)? })
}
