//! The rules for each moment of a chat: what the agent is sent, and what the person is told.

use std::path::PathBuf;

use jiff::Timestamp;
use tacit_extract::tools::with_paths;
use tacit_kinds::learning;
use tacit_model::{Result, Step};
use tacit_project::{
    Call, Project, SyncMode,
    chat_state::{ChatFiles, ChatState},
    sync,
};
use tacit_recall::recall::{self, Recall, Recalled};

use super::{
    event::{ChatEvent, Moment, Notice, Reply, Start},
    mentions::place,
    switch::{asked_mode, unheeded},
};
use crate::{Engine, distill, switching};

const REMINDER_EVERY: u32 = 10;

const LAST_SAVE: &str = "The user has stopped Tacit's sync. Its `write` tool works until the end of this turn, for a last save of \
    any choice, limit, trap, house rule or preference from this chat that is not kept yet. The user expects to hear how many were saved.";

pub(super) struct Turn<'a> {
    /// Of the repository that the event belongs to.
    pub engine: &'a Engine,
    pub call: &'a Call,
    pub event: &'a ChatEvent,
    pub files: Option<&'a ChatFiles>,
    pub state: ChatState,
    pub in_play: Vec<PathBuf>,
    /// Whether the event also involves another repository, whose sync is off.
    pub meets_private: bool,
    pub reply: Reply,
    /// For the person, beside the counts.
    pub notices: Vec<Notice>,
}

impl Turn<'_> {
    pub fn answer(&mut self, prompt: &str) -> Result<Reply> {
        self.note_whereabouts();
        let is_on = sync::sync_mode(self.engine) != SyncMode::Off;
        match &self.event.moment {
            Moment::Started(start) => self.start(*start),
            Moment::Compacting => self.forget_context(),
            Moment::Prompted { compacted_at, .. } => self.prompt(prompt, *compacted_at)?,
            Moment::Woken { .. } => self.wake(),
            Moment::Stepped(step) if is_on => {
                self.open_if_due();
                let step = self.with_full_paths(step);
                self.hold_edits(&step);
                self.add(recall::recall(self.engine, self.call, Recall { step, ..self.request("") })?);
            }
            Moment::Failed { command, output } if is_on => {
                self.open_if_due();
                let (step, error) = (Step { command: Some(command.clone()), ..Step::default() }, Some(output.clone()));
                self.add(recall::recall(self.engine, self.call, Recall { step, error, ..self.request("") })?);
            }
            Moment::Answered { text, ends_chat } => {
                self.end_turn();
                self.vet_transcript();
                if self.is_withheld() {
                    self.note_off_time();
                }
                // A chat's last save must be closed even if this fails.
                self.keep_state();
                self.save(text.as_deref())?;
                self.state.is_woken = false;
                if let Some(chat) = self.event.chat.as_deref().filter(|_| !self.is_subagent()) {
                    distill::queue_commit(self.engine, chat, *ends_chat);
                }
            }
            Moment::Stepped(_) | Moment::Failed { .. } | Moment::Probed => {}
        }
        Ok(std::mem::take(&mut self.reply))
    }

    pub fn keep_state(&self) {
        self.files.into_iter().for_each(|files| files.keep(&self.state));
    }

    /// Adds something for the person to the line, unless this chat has been told it.
    pub fn notify_once(&mut self, notice: String) {
        let has_line = matches!(self.event.moment, Moment::Prompted { .. } | Moment::Started(_)) && !self.is_subagent();
        if has_line && self.files.is_some_and(|files| files.first_time(&notice)) {
            self.notices.push(Notice::Other(notice));
        }
    }

    pub fn is_subagent(&self) -> bool {
        self.event.subagent.is_some()
    }

    fn start(&mut self, start: Start) {
        match start {
            Start::New => ChatFiles::prune(&self.engine.environment),
            Start::Emptied => self.forget_context(),
            Start::Resumed => {}
        }
        self.state.saved_until.get_or_insert_with(Timestamp::now);
        self.state.recalled = 0;
        self.reopen();
        // Kept now, so that the first prompt makes up for a start that runs out of time.
        self.keep_state();
        let mode = sync::sync_mode(self.engine);
        self.notices.extend((mode != SyncMode::Full).then_some(Notice::Mode(mode)));
        self.open_if_due();
        self.add_first_notices();
        self.tell(0);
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
        let repository = self.engine.project().map(Project::checkout_name).unwrap_or_default();
        let asked = asked_mode(prompt, &repository).filter(|_| !self.is_subagent());
        match asked {
            Some((mode, _)) => self.switch(mode),
            None => self.notices.extend(unheeded(prompt, sync::sync_mode(self.engine))),
        }
        self.begin_turn();
        if self.is_stopped() && sync::sync_mode(self.engine) != SyncMode::Off && asked.is_none() {
            self.notify_once("this chat is still not saved; send context-start-sync to change that".to_owned());
        }
        if sync::sync_mode(self.engine) != SyncMode::Off {
            self.hold_prompt(prompt);
            self.state.reminder_due |= self.state.prompts.is_multiple_of(REMINDER_EVERY);
            self.open_if_due();
            self.add(recall::recall(self.engine, self.call, self.request(asked.map_or(prompt, |(_, rest)| rest)))?);
            self.suggest_lesson(prompt);
        }
        self.add_first_notices();
        self.tell(saved);
        Ok(())
    }

    /// Each suggestion is made once a chat, and only where the agent could act on it.
    fn suggest_lesson(&mut self, prompt: &str) {
        let chat =
            self.event.context().filter(|_| sync::sync_mode(self.engine) == SyncMode::Full && !self.is_subagent());
        let suggestion = chat.and_then(|chat| learning::suggestion(prompt, self.state.prompts == 1, &chat));
        if let Some(suggestion) = suggestion.filter(|text| self.files.is_some_and(|files| files.first_time(text))) {
            self.reply.add_text(&suggestion);
        }
    }

    fn switch(&mut self, mode: SyncMode) {
        let was = sync::sync_mode(self.engine);
        let changed = switching::set_sync_from_chat(self.engine, self.call, mode);
        if mode == SyncMode::Off {
            // Also where the repository's mode could not be changed.
            self.state.stopped = Some(Timestamp::now());
        } else if changed.is_ok() {
            self.state.stopped = None;
        }
        let notice = match changed {
            Err(cause) => Notice::Other(format!("{}. {}", cause.message, cause.hint)),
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
                self.state.reminder_due = true;
                Notice::Switched(synced)
            }
        };
        self.notices.push(notice);
    }

    fn stopped(&self) -> Notice {
        Notice::Stopped { saved: self.state.saved }
    }

    fn close_last_save(&mut self) -> bool {
        let was_open = std::mem::take(&mut self.state.is_last_save);
        if was_open {
            sync::close_last_save(self.engine);
        }
        was_open
    }

    fn end_turn(&mut self) {
        let saved = self.count_saves();
        if self.close_last_save() && saved > 0 {
            self.reply = Reply { text: String::new(), line: vec![self.stopped()] };
        } else if saved > 0 {
            self.tell(saved);
        }
    }

    /// How many records agents have saved here since the person was last told.
    fn count_saves(&mut self) -> usize {
        let now = Timestamp::now();
        let saved =
            self.state.saved_until.replace(now).map_or(0, |since| sync::saved_by_agents(self.engine, since..now));
        self.state.saved += saved;
        saved
    }

    fn request(&self, prompt: &str) -> Recall {
        let files = self.in_play.iter().map(|file| file.to_string_lossy().into_owned()).collect();
        let rehearsal = self.is_withheld();
        Recall { prompt: prompt.to_owned(), chat: self.event.context(), files, rehearsal, ..Recall::default() }
    }

    /// The event's folder need not be the one that the project was opened in.
    fn with_full_paths(&self, step: &Step) -> Step {
        let home = self.engine.environment.user_home.as_deref();
        with_paths(step.clone(), |path| place(path, &self.event.folder, home).to_string_lossy().into_owned())
    }

    fn add(&mut self, recalled: Recalled) {
        self.reply.add_text(&recalled.text);
        self.state.recalled += recalled.items.len();
        recalled.notice.into_iter().for_each(|notice| self.notify_once(notice));
    }

    /// The one quiet line. With nothing to report there is none.
    fn tell(&mut self, saved: usize) {
        let (recalled, mode) = (self.state.recalled, sync::sync_mode(self.engine));
        let counts =
            (recalled + saved > 0 && mode != SyncMode::Off).then_some(Notice::Counts { recalled, saved, mode });
        let parts: Vec<Notice> = counts.into_iter().chain(self.notices.drain(..)).collect();
        if !parts.is_empty() && !self.is_subagent() {
            self.reply.line = parts;
        }
    }
}
