//! Who asks, and how long they will wait.

use std::{
    collections::HashSet,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use tacit_model::{Cancel, Code, Error, Progress, Result, Silent, Viewer, joined};

use crate::{locked, slots::Slots, tracker::Patience};

/// How hard a call looks for changes to files before it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// Checks every file: for commands.
    Thorough,
    /// Checks the folders and git's index, and every file only now and then: for prompts and keystrokes.
    Quick,
}

/// One request. It checks each store once, so make a new one for the next request.
pub struct Call {
    pub viewer: Viewer,
    pub freshness: Freshness,
    pub deadline: Option<Instant>,
    pub cancel: Cancel,
    pub progress: Arc<dyn Progress>,
    /// Whether it may wait for the model to be fetched.
    pub downloads: bool,
    /// Whether a watcher reports edits in place, so that a quick call need not look for them now and then.
    pub watched: bool,
    /// For work that nobody waits for: lowers the priority of the thread that calls it.
    lower: Option<fn()>,
    refreshed: Mutex<HashSet<PathBuf>>,
    /// What is worked out once for this call.
    pub slots: Slots,
}

impl Call {
    /// Thorough and silent, with no deadline and no download.
    pub fn new(viewer: Viewer) -> Self {
        Self {
            viewer,
            freshness: Freshness::Thorough,
            deadline: None,
            cancel: Cancel::default(),
            progress: Arc::new(Silent),
            downloads: false,
            watched: false,
            lower: None,
            refreshed: Mutex::default(),
            slots: Default::default(),
        }
    }

    /// For a step that must look at the stores anew. It ends when this call does, and is thorough and silent, with no download.
    pub fn afresh(&self) -> Self {
        Self { deadline: self.deadline, cancel: self.cancel.clone(), ..Self::new(self.viewer.clone()) }
    }

    /// As `afresh`, for a step that must see what the caller may not.
    pub fn afresh_as_person(&self) -> Self {
        Self { viewer: Viewer::Person, ..self.afresh() }
    }

    pub fn quick(self) -> Self {
        Self { freshness: Freshness::Quick, ..self }
    }

    pub fn until(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    pub fn cancelled_by(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    pub fn reporting_to(self, progress: Arc<dyn Progress>) -> Self {
        Self { progress, ..self }
    }

    pub fn downloading(self) -> Self {
        Self { downloads: true, ..self }
    }

    /// Its heavy steps run on threads of their own, which call `lower` first.
    pub fn in_background(self, lower: fn()) -> Self {
        Self { lower: Some(lower), ..self }
    }

    /// Runs a heavy step. It must take no lock: on a busy machine a lowered thread would hold it for seconds.
    pub fn at_low_priority<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let Some(lower) = self.lower else { return work() };
        let lowered = || {
            lower();
            work()
        };
        std::thread::scope(|scope| joined(scope.spawn(lowered)))
    }

    /// Fails once the call is cancelled or out of time.
    pub fn check(&self) -> Result<()> {
        self.cancel.check()?;
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => {
                Err(Error::new(Code::Timeout, "ran out of time", "Run `tacit index` once, so that less is left to do."))
            }
            _ => Ok(()),
        }
    }

    /// How long optional work may take: a third of the time left. None without a deadline.
    pub fn optional_time(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()) / 3)
    }

    /// When optional work must end: after `most`, or sooner if less can be spared.
    pub fn optional_deadline(&self, most: Duration) -> Instant {
        Instant::now() + self.optional_time().map_or(most, |time| time.min(most))
    }

    /// `what` completes "only a person can ...".
    pub fn require_person(&self, what: &str) -> Result<()> {
        if self.viewer.is_person() {
            return Ok(());
        }
        let hint = "Ask the user to do this, in their editor or their own terminal.";
        Err(Error::new(Code::Forbidden, format!("only a person can {what}"), hint))
    }

    /// True the first time that this call comes to a store.
    pub fn first_visit(&self, store: PathBuf) -> bool {
        locked(&self.refreshed).insert(store)
    }
}

/// Enough to ask git and to read the files that changed. What takes longer is left to `check`.
const SEARCH_TIME: Duration = Duration::from_millis(1500);

impl Call {
    /// For work that asks whether to stop.
    pub fn stopper(&self) -> impl Fn() -> bool + Sync {
        || self.check().is_err()
    }

    /// For an answer that is only better with anchors' states.
    pub fn patience(&self) -> Patience {
        Patience::Until(self.optional_deadline(SEARCH_TIME))
    }
}
