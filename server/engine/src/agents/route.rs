//! Takes in a chat's event: drops it if it is a host's notice or a repeat, and finds the repository that it belongs to.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    time::{Duration, Instant},
};

use jiff::{SignedDuration, Timestamp};
use tacit_model::{Digest, Result};

use super::{ChatEvent, Moment, Reply, mentions, turn::Turn, typed};
use crate::{
    Call, Engine, Search, SyncMode,
    chat::{ChatFiles, ChatState},
    project,
    repositories::owner,
    sync,
};

/// Two hooks for one event start together. The same words any later than this were typed again.
const SAME_EVENT: SignedDuration = SignedDuration::from_secs(5);

impl Engine {
    pub(super) fn take_turn(&self, call: &Call, event: &ChatEvent) -> Result<Reply> {
        let prompt = match &event.moment {
            Moment::Probed => return self.probe(call),
            Moment::Prompted { text, .. } | Moment::Woken { text } => typed(text),
            _ => String::new(),
        };
        if prompt.is_empty() && matches!(event.moment, Moment::Prompted { .. } | Moment::Woken { .. }) {
            return Ok(Reply::default());
        }
        // Held to the end, so that a second hook for the same event waits and then finds it answered.
        let patience =
            call.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        let files = event.context().map(|context| ChatFiles::of(&self.environment, &context));
        let _held = files.as_ref().map(|files| files.lock(patience)).transpose()?.flatten();
        let mut state = files.as_ref().map(ChatFiles::state).unwrap_or_default();
        if is_repeat(&mut state, &event.moment, &prompt) {
            return Ok(Reply::default());
        }

        let mut repositories = self.repositories();
        if event.roots.len() > 1 {
            repositories.extend(event.roots.iter().filter_map(|root| tacit_disk::canonical(root).ok()));
        }
        let in_play = self.files_in_play(event, &prompt, &repositories);
        let chosen = owner(&repositories, &in_play).or_else(|| mentions::repository(&prompt, &repositories));
        // A folder that only holds repositories has no notes of its own to stay with.
        let entered = tacit_disk::canonical(&event.folder).ok().filter(|_| !self.folder.join(".tacit").is_dir());
        let chosen = chosen.or_else(|| owner(&repositories, entered.as_slice()));
        state.repository = chosen.or(state.repository.as_ref().filter(|root| repositories.contains(root))).cloned();
        let elsewhere = state.repository.as_ref().filter(|root| self.project().is_none_or(|own| own.root != **root));
        let opened = elsewhere.map(|root| Engine::open(self.environment.clone(), root)).transpose()?;

        let engine = opened.as_ref().unwrap_or(self);
        let meets_private = engine.meets_private(event, &prompt, &in_play, &repositories);
        let mut turn = Turn {
            engine,
            call,
            event,
            files: files.as_ref(),
            state,
            in_play,
            meets_private,
            reply: Reply::default(),
            notices: Vec::new(),
        };
        let reply = turn.answer(&prompt)?;
        turn.keep_state();
        Ok(reply)
    }

    /// Whether an event involves a project other than this one, in which the sync is off.
    fn meets_private(&self, event: &ChatEvent, prompt: &str, in_play: &[PathBuf], repositories: &[PathBuf]) -> bool {
        let in_command = match &event.moment {
            Moment::Failed { command, .. } => mentions::files(command, &event.folder, repositories),
            _ => Vec::new(),
        };
        let reached = in_command.iter().chain([&event.folder]).filter_map(|file| tacit_disk::canonical(file).ok());
        let named = repositories.iter().filter(|root| mentions::names(prompt, root)).cloned();
        let paths = in_play.iter().cloned().chain(reached).chain(named);
        let roots: BTreeSet<PathBuf> =
            paths.filter_map(|path| project::locate(&self.environment, &path)).map(|(root, _)| root).collect();
        let mut others = roots.iter().filter(|root| self.project().is_none_or(|own| own.root != **root));
        others.any(|root| sync::mode_in(&project::privates_at(&self.environment, root)) == SyncMode::Off)
    }

    /// Absolute paths.
    fn files_in_play(&self, event: &ChatEvent, prompt: &str, repositories: &[PathBuf]) -> Vec<PathBuf> {
        let given: &[PathBuf] = match &event.moment {
            Moment::Prompted { files, .. } | Moment::Touched { files } => files,
            _ => &[],
        };
        let here = tacit_disk::canonical(&event.folder).unwrap_or_else(|_| self.folder.clone());
        let mut named = mentions::files(prompt, &self.folder, repositories);
        if here != self.folder {
            named.extend(mentions::files(prompt, &here, &[]));
        }
        let all = given.iter().map(|file| here.join(file)).chain(named);
        all.filter_map(|file| tacit_disk::canonical(&file).ok()).collect()
    }

    fn probe(&self, call: &Call) -> Result<Reply> {
        let mode = self.sync_mode();
        if mode != SyncMode::Off {
            let search =
                Search { query: "decisions".to_owned(), within: Some("memories".to_owned()), ..Search::default() };
            self.search(call, search)?;
        }
        Ok(Reply { text: format!("Tacit answers, and its sync mode is {mode}."), line: String::new() })
    }
}

/// Notes the event, and says whether another hook has just brought the same one.
fn is_repeat(state: &mut ChatState, moment: &Moment, prompt: &str) -> bool {
    let digest = Digest::of(match moment {
        Moment::Prompted { .. } => format!("prompt {prompt}"),
        Moment::Started(start) => format!("start {start:?}"),
        Moment::Answered { .. } | Moment::Compacting | Moment::Woken { .. } => String::new(),
        // What these send is sent once in any case.
        Moment::Touched { .. } | Moment::Failed { .. } | Moment::Probed => return false,
    });
    let now = Timestamp::now();
    let is_same = |(last, at): (Digest, Timestamp)| last == digest && now.duration_since(at).abs() < SAME_EVENT;
    state.last_event.replace((digest, now)).is_some_and(is_same)
        && matches!(moment, Moment::Prompted { .. } | Moment::Started(_))
}
