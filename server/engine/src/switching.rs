//! Changes a repository's sync mode, and says what follows from it.

use jiff::Timestamp;
use serde::Serialize;
use tacit_knowledge::{Catalog, catalog};
use tacit_model::{Error, Purpose, Result};
use tacit_project::{
    Call, SyncMode,
    mode::{LAST_SAVE, Setting},
    repositories, settings,
    sync::{self, Span},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Synced {
    pub mode: SyncMode,
    /// On a start: how many records agents can see.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records: Option<usize>,
    /// On a stop: how many records agents saved since the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<usize>,
}

pub fn set_sync(catalog: &Catalog, call: &Call, mode: SyncMode) -> Result<Synced> {
    call.require_person("change the sync mode")?;
    change_sync(catalog, call, mode, false)
}

/// For a phrase that the person typed. A stop leaves the agent one last save, unless it was read-only.
pub(crate) fn set_sync_from_chat(catalog: &Catalog, call: &Call, mode: SyncMode) -> Result<Synced> {
    change_sync(catalog, call, mode, true)
}

fn change_sync(catalog: &Catalog, call: &Call, mode: SyncMode, is_typed: bool) -> Result<Synced> {
    repositories::require_one_repository(catalog, "has its own sync mode")?;
    let (was, now) = (sync::sync_setting(catalog), Timestamp::now());
    let started = if was.mode == SyncMode::Off && mode != SyncMode::Off { Some(now) } else { was.started };
    let stopped = (mode == SyncMode::Off).then(|| was.stopped.unwrap_or(now));
    let chosen = if is_typed { was.chosen } else { Some(now) };
    let last_save_until = (is_typed && mode == SyncMode::Off && was.mode == SyncMode::Full).then(|| now + LAST_SAVE);
    if let (Some(from), None) = (was.stopped, stopped) {
        // First, so that the sync is never on while the time that it was off is forgotten.
        settings::refuse_newer_home(catalog)?;
        sync::note_for_project(&catalog.private, Span { from, until: now })?;
    }
    sync::keep_sync_setting(catalog, &Setting { mode, started, stopped, chosen, last_save_until })?;
    if (mode == SyncMode::Off) != (was.mode == SyncMode::Off) {
        catalog::note_withdrawal(catalog, call, &catalog.own.private);
    }
    if mode == SyncMode::Off {
        let saved = sync::saved_by_agents(catalog, started.unwrap_or(Timestamp::MIN)..now);
        return Ok(Synced { mode, records: None, saved: Some(saved) });
    }
    // After the change, so that a broken store never keeps a person from making it read-only.
    let records = records_for_agents(catalog, call).map_err(|cause| Error {
        message: format!("the sync mode is now {mode}, but the store does not answer: {}", cause.message),
        ..cause
    })?;
    Ok(Synced { mode, records: Some(records), saved: None })
}

fn records_for_agents(catalog: &Catalog, call: &Call) -> Result<usize> {
    let view = catalog.view(call, Purpose::Recall)?;
    catalog.own_stores().iter().map(|store| catalog.count_records(call, &view, store)).sum()
}
