//! Takes in a chat's event: drops it if it is a host's notice or a repeat, and finds the repository that it belongs to.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    time::{Duration, Instant},
};

use jiff::{SignedDuration, Timestamp};
use tacit_disk::Git;
use tacit_model::{Digest, Result};

use super::{ChatEvent, Moment, Reply, mentions, turn::Turn, typed};
use crate::{
    Call, Engine, Project, Search, SyncMode,
    chat::{ChatFiles, ChatState},
    repositories::owner,
};

/// Two hooks for one event start together. The same words any later than this were typed again.
const SAME_EVENT: SignedDuration = SignedDuration::from_secs(5);

impl Engine {
    pub(super) fn take_turn(&self, call: &Call, event: &ChatEvent) -> Result<Reply> {
        let prompt = match &event.moment {
            Moment::Probed => return self.probe(call),
            Moment::Prompted { text, .. } => typed(text),
            _ => String::new(),
        };
        if prompt.is_empty() && matches!(event.moment, Moment::Prompted { .. }) {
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

    /// Whether an event involves a repository other than this one, in which the sync is off.
    fn meets_private(&self, event: &ChatEvent, prompt: &str, in_play: &[PathBuf], repositories: &[PathBuf]) -> bool {
        let in_command = match &event.moment {
            Moment::Failed { command, .. } => mentions::files(command, &event.folder, repositories),
            _ => Vec::new(),
        };
        let in_command: Vec<PathBuf> = in_command.iter().filter_map(|file| tacit_disk::canonical(file).ok()).collect();
        let around = in_play.iter().chain(&in_command).filter_map(|file| file.ancestors().find_map(Git::at));
        let named = repositories.iter().filter(|root| mentions::names(prompt, root)).cloned();
        let roots: BTreeSet<PathBuf> = around.filter(Project::is_known).map(|git| git.work_tree).chain(named).collect();
        roots.iter().filter(|root| self.project().is_none_or(|own| own.root != **root)).any(|root| {
            Engine::open(self.environment.clone(), root).is_ok_and(|other| other.sync_mode() == SyncMode::Off)
        })
    }

    /// Absolute paths.
    fn files_in_play(&self, event: &ChatEvent, prompt: &str, repositories: &[PathBuf]) -> Vec<PathBuf> {
        let given: &[PathBuf] = match &event.moment {
            Moment::Prompted { files, .. } | Moment::Touched { files } => files,
            _ => &[],
        };
        let all =
            given.iter().map(|file| self.folder.join(file)).chain(mentions::files(prompt, &self.folder, repositories));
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
        Moment::Answered { .. } | Moment::Compacting => String::new(),
        // What these send is sent once in any case.
        Moment::Touched { .. } | Moment::Failed { .. } | Moment::Probed => return false,
    });
    let now = Timestamp::now();
    let is_same = |(last, at): (Digest, Timestamp)| last == digest && now.duration_since(at).abs() < SAME_EVENT;
    state.last_event.replace((digest, now)).is_some_and(is_same)
        && matches!(moment, Moment::Prompted { .. } | Moment::Started(_))
}
