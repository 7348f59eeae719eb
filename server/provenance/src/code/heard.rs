//! Spares a question the walk of the checkout, where a watcher can say what has changed.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use tacit_index::code::Snapshot;
use tacit_model::{RelPath, Result};
use tacit_project::{Call, Project, Workdir, locked};

use super::{
    code_indexes,
    refresh::{Need, update_code},
};

/// Some file systems report no change, and do not say so.
const WALK_EVERY: Duration = Duration::from_secs(30);

/// Every place that changed between its last answer and now. `None` if it cannot be sure.
type Changes = Box<dyn Fn() -> Option<Vec<RelPath>> + Send>;

#[derive(Default)]
struct Heard {
    changes: Option<Changes>,
    /// The start of the last walk, if every change since has reached the index.
    walked: Option<Instant>,
}

fn heard(project: &Project) -> Arc<Mutex<Heard>> {
    project.tracker.slots.get(Mutex::default)
}

/// For a server that watches the checkout.
pub fn hear_changes_from(project: &Project, changes: impl Fn() -> Option<Vec<RelPath>> + Send + 'static) {
    *locked(&heard(project)) = Heard { changes: Some(Box::new(changes)), walked: None };
}

pub(super) fn current_code(workdir: &Workdir, call: &Call, project: &Project) -> Result<Arc<Snapshot>> {
    let (slot, everything) = (heard(project), [RelPath::default()]);
    // Another question may have taken changes that it has not yet indexed.
    let Ok(mut heard) = slot.try_lock() else { return update_code(workdir, call, project, Need::Answer(&everything)) };
    let (now, places) = (Instant::now(), heard.changes.as_ref().and_then(|changes| changes()));
    let known = places.zip(heard.walked.take().filter(|walked| walked.elapsed() < WALK_EVERY));
    let (places, walked) = known.unwrap_or_else(|| (everything.to_vec(), now));
    let snapshot = update_code(workdir, call, project, Need::Answer(&places))?;
    // A copy in memory is dropped after a while, and with it what was heard.
    heard.walked = (!code_indexes(project)?.words.is_in_memory()).then_some(walked);
    Ok(snapshot)
}
