//! What a context starts with: the brief of each repository that it comes to, and the reminder of when to write.

use tacit_kinds::sessions::{self, Delivery};
use tacit_project::{
    SyncMode,
    chat_state::{ChatFiles, sent_to},
    sync,
};
use tacit_recall::{
    brief::{self, Brief},
    recall,
};

use super::{
    event::{Moment, Start},
    turn::Turn,
};

const REMINDER: &str = "Tacit keeps this project's memory, and its `write` tool adds to it: one fact a write, with the reason.\n\
    Worth keeping: a choice with its rejected alternatives, a hard limit, a trap, a house rule, a stated preference.\n\
    Most turns save nothing: no passing state, general knowledge, what the code shows, personal data or secrets.";

/// Claude Code and Codex move a hook's text past about 10,000 characters into a file. This leaves the reminder room.
const MOST_CHARS: usize = 9500;

impl Turn<'_> {
    pub fn forget_context(&mut self) {
        self.files.into_iter().for_each(ChatFiles::forget_sent);
        self.reopen();
    }

    pub fn reopen(&mut self) {
        (self.state.briefed, self.state.reminder_due) = (Some(Vec::new()), true);
    }

    /// Sends what is due, at the first event that can carry text.
    pub fn open_if_due(&mut self) {
        let (mode, root) = (sync::sync_mode(self.engine), self.engine.root().to_string());
        if mode == SyncMode::Off {
            return;
        }
        if let Some(briefed) = self.state.briefed.as_mut().filter(|briefed| !briefed.contains(&root)) {
            briefed.push(root);
            self.brief();
        }
        // A subagent reports to its chat, which decides what to keep.
        if std::mem::take(&mut self.state.reminder_due) && mode == SyncMode::Full && !self.is_subagent() {
            self.give(Delivery::Reminder, REMINDER);
        }
    }

    /// A brief that fails costs the chat nothing else.
    fn brief(&mut self) {
        let recall_follows = !matches!(self.event.moment, Moment::Started(_));
        let for_recall =
            if recall_follows { recall::recall_settings(self.engine).unwrap_or_default().max_chars } else { 0 };
        // A host that runs both hooks at once may bring the first prompt before the start.
        let chat = self.event.context();
        let is_new = self.event.moment == Moment::Started(Start::New);
        let held = chat.as_deref().filter(|_| is_new).map(|chat| sent_to(self.engine, chat)).unwrap_or_default();
        let briefed = brief::brief_chars(self.engine).and_then(|chosen| {
            let max_chars = Some(chosen.min(MOST_CHARS.saturating_sub(for_recall).max(MOST_CHARS / 2)));
            brief::opening_brief(self.engine, self.call, &Brief { chat, max_chars, held, ..Brief::default() })
        });
        match briefed {
            Ok(briefed) => {
                self.give(Delivery::Brief, &briefed.text);
                briefed.notices.into_iter().for_each(|notice| self.notify_once(notice));
            }
            Err(cause) => self.notify_once(format!("no brief: {}. {}", cause.message, cause.hint)),
        }
    }

    fn give(&mut self, delivery: Delivery, text: &str) {
        self.reply.add_text(text);
        if let Some(context) = self.event.context().filter(|_| !text.is_empty()) {
            sessions::note_given(self.engine, &context, delivery, text.chars().count());
        }
    }
}
