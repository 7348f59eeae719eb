//! The rules for each moment of a chat: what the agent is sent, and what the person is told.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use jiff::{SignedDuration, Timestamp};
use tacit_model::{Digest, Result};

use super::{ChatEvent, Moment, Reply, Start, failure, mentions, switch, typed};
use crate::{
    Call, Engine, Recall, Recalled, Search, SyncMode,
    chat::{ChatFiles, ChatState},
    repositories::owner,
};

const REMINDER: &str = "Tacit keeps this project's memory, and its `write` tool adds to it: one fact a write, with the reason.\n\
    Worth keeping: a choice with its rejected alternatives, a hard limit, a trap, a house rule, a stated preference.\n\
    Most turns save nothing: no passing state, general knowledge, what the code shows, personal data or secrets.";
const REMINDER_EVERY: u32 = 10;
const LAST_SAVE: &str = "The user has stopped Tacit's sync. Its `write` tool works until the end of this turn, for a last save of \
    any choice, limit, trap, house rule or preference from this chat that is not kept yet. The user expects to hear how many were saved.";
/// Two hooks for one event start together. The same words any later than this were typed again.
const SAME_EVENT: SignedDuration = SignedDuration::from_secs(5);
/// A failed command gets fewer items than a prompt, as nobody asked a question.
const GOTCHAS: usize = 3;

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
        let held = files.as_ref().map(|files| files.lock(patience)).transpose()?.flatten();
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
        let mut turn =
            Turn { engine, call, event, files: files.as_ref(), state, in_play, reply: Reply::default(), notice: None };
        let reply = turn.answer(&prompt)?;
        if let (Some(files), Some(_)) = (&files, held) {
            files.keep(&turn.state);
        }
        Ok(reply)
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

struct Turn<'a> {
    /// Of the repository that the event belongs to.
    engine: &'a Engine,
    call: &'a Call,
    event: &'a ChatEvent,
    files: Option<&'a ChatFiles>,
    state: ChatState,
    in_play: Vec<PathBuf>,
    reply: Reply,
    /// Something for the person beside the counts.
    notice: Option<String>,
}

impl Turn<'_> {
    fn answer(&mut self, prompt: &str) -> Result<Reply> {
        let is_on = self.engine.sync_mode() != SyncMode::Off;
        match &self.event.moment {
            Moment::Started(start) => self.start(*start)?,
            Moment::Compacting => self.forget_context(),
            Moment::Prompted { compacted_at, .. } => self.prompt(prompt, *compacted_at)?,
            Moment::Touched { .. } if is_on => {
                self.open_if_due()?;
                self.add(self.engine.recall_anchored(self.call, self.request(""))?);
            }
            Moment::Failed { command, output } if is_on => {
                self.open_if_due()?;
                let searches = failure::searches(command, output);
                if let Some(shown) = searches.last() {
                    let request = Recall { limit: Some(GOTCHAS), ..self.request(shown) };
                    self.add(self.engine.recall_by(self.call, request, searches)?);
                }
            }
            Moment::Answered { .. } => self.end_turn(),
            Moment::Touched { .. } | Moment::Failed { .. } | Moment::Probed => {}
        }
        Ok(std::mem::take(&mut self.reply))
    }

    fn is_subagent(&self) -> bool {
        self.event.subagent.is_some()
    }

    fn start(&mut self, start: Start) -> Result<()> {
        match start {
            Start::New => ChatFiles::prune(&self.engine.environment),
            Start::Emptied => self.forget_context(),
            Start::Resumed => {}
        }
        self.state.opening_due = true;
        self.open_if_due()?;
        self.state.saved_until.get_or_insert_with(Timestamp::now);
        match self.engine.sync_mode() {
            _ if self.is_subagent() => {}
            SyncMode::Full => {}
            mode => self.reply.line = Reply::saying(mode.label()).line,
        }
        Ok(())
    }

    fn forget_context(&mut self) {
        self.files.into_iter().for_each(ChatFiles::forget_sent);
        self.state.opening_due = true;
    }

    /// Sends what a context starts with, at the first event after its start that can carry text.
    fn open_if_due(&mut self) -> Result<()> {
        if self.engine.sync_mode() != SyncMode::Off && std::mem::take(&mut self.state.opening_due) {
            self.remind();
        }
        Ok(())
    }

    /// A subagent reports to its chat, which decides what to keep.
    fn remind(&mut self) {
        if self.engine.sync_mode() == SyncMode::Full && !self.is_subagent() && !self.reply.text.contains(REMINDER) {
            self.reply.add_text(REMINDER);
        }
    }

    fn prompt(&mut self, prompt: &str, compacted_at: Option<u64>) -> Result<()> {
        if compacted_at > self.state.compacted_at {
            self.state.compacted_at = compacted_at;
            self.forget_context();
        }
        // An interrupted turn has no end of its own.
        self.close_last_save();
        self.state.recalled = 0;
        self.state.prompts += 1;
        let saved = self.count_saves();
        // A subagent's prompt was written by an agent.
        let asked = switch::asked_mode(prompt).filter(|_| !self.is_subagent());
        if let Some((mode, _)) = asked {
            self.switch(mode);
        }
        if self.engine.sync_mode() != SyncMode::Off {
            self.open_if_due()?;
            if self.state.prompts.is_multiple_of(REMINDER_EVERY) {
                self.remind();
            }
            self.add(self.engine.recall(self.call, self.request(asked.map_or(prompt, |(_, rest)| rest)))?);
        }
        self.tell(saved);
        Ok(())
    }

    fn switch(&mut self, mode: SyncMode) {
        let was = self.engine.sync_mode();
        self.notice = Some(match self.engine.set_sync_from_chat(self.call, mode) {
            Err(cause) => format!("{}. {}", cause.message, cause.hint),
            Ok(_) if mode == SyncMode::Off => {
                self.state.is_last_save = was == SyncMode::Full;
                self.reply.add_text(if self.state.is_last_save {
                    LAST_SAVE
                } else {
                    "The user has stopped Tacit's sync."
                });
                self.stopped()
            }
            Ok(synced) => {
                self.reply.add_text(&format!("The user has set Tacit's sync mode to {mode}, and its store answers."));
                self.state.opening_due = true;
                synced.to_string()
            }
        });
    }

    fn stopped(&self) -> String {
        format!("sync is off; {} saved in this chat", self.state.saved)
    }

    fn close_last_save(&mut self) -> bool {
        let was_open = std::mem::take(&mut self.state.is_last_save);
        if was_open {
            self.engine.close_last_save();
        }
        was_open
    }

    fn end_turn(&mut self) {
        let saved = self.count_saves();
        if self.close_last_save() && saved > 0 {
            self.reply = Reply::saying(&self.stopped());
        } else if saved > 0 {
            self.tell(saved);
        }
    }

    /// How many records agents have saved here since the person was last told.
    fn count_saves(&mut self) -> usize {
        let now = Timestamp::now();
        let saved = self.state.saved_until.replace(now).map_or(0, |since| self.engine.saved_by_agents(since..now));
        self.state.saved += saved;
        saved
    }

    fn request(&self, prompt: &str) -> Recall {
        let files = self.in_play.iter().map(|file| file.to_string_lossy().into_owned()).collect();
        Recall { prompt: prompt.to_owned(), chat: self.event.context(), files, ..Recall::default() }
    }

    fn add(&mut self, recalled: Recalled) {
        self.reply.add_text(&recalled.text);
        self.state.recalled += recalled.items.len();
        let can_tell = self.notice.is_none() && matches!(self.event.moment, Moment::Prompted { .. });
        if let Some(notice) =
            recalled.notice.filter(|notice| can_tell && self.files.is_some_and(|files| files.first_time(notice)))
        {
            self.notice = Some(notice);
        }
    }

    /// The one quiet line. With nothing to report there is none.
    fn tell(&mut self, saved: usize) {
        let count = |count: usize, verb: &str| (count > 0).then(|| format!("{count} {verb}"));
        let counts: Vec<String> =
            [count(self.state.recalled, "recalled"), count(saved, "saved")].into_iter().flatten().collect();
        let mode = self.engine.sync_mode();
        let mark = if mode == SyncMode::Readonly { format!(" ({})", mode.label()) } else { String::new() };
        let counts = (!counts.is_empty() && mode != SyncMode::Off).then(|| format!("{}{mark}", counts.join(", ")));
        let parts: Vec<String> = counts.into_iter().chain(self.notice.take()).collect();
        if !parts.is_empty() && !self.is_subagent() {
            self.reply.line = Reply::saying(&parts.join("; ")).line;
        }
    }
}
