//! Saves a chat's turn when it ends, so that no prompt waits for the disk.

use jiff::{SignedDuration, Timestamp};
use tacit_kinds::sessions::{self, SaveChat, prompts_in};
use tacit_model::{Code, OrLog, Result, Step};
use tacit_project::{
    SyncMode,
    chat_state::ChatFiles,
    repositories,
    sync::{self, Span},
};
use tacit_recall::recall;
use tacit_text::secrets::redact;

use super::{event::Moment, health, turn::Turn};
use crate::Engine;

/// More than a saved turn holds, so the cut that saving makes comes before this one, which could halve a secret.
const HELD_BYTES: usize = 512 * 1024;

/// Some hosts log a prompt only after its hooks have run.
const LOGGING: SignedDuration = SignedDuration::from_secs(2);

impl Turn<'_> {
    /// A transcript has all of a chat. Once any of it could not be saved, or was said in another project, it is not used.
    pub fn note_whereabouts(&mut self) {
        let root = self.engine.root().to_string();
        let has_moved = self.state.project.replace(root.clone()).is_some_and(|before| before != root);
        if self.meets_private || self.is_stopped() || sync::sync_mode(self.engine) == SyncMode::Off {
            self.withhold();
        }
        self.state.is_piecemeal |= has_moved || self.is_withheld() || !sessions::saves_chats(self.engine);
        if self.state.is_piecemeal {
            // Now, as the rest of the event may fail.
            self.keep_state();
        }
    }

    /// Each prompt is judged afresh, in the mode that it has just set.
    pub fn begin_turn(&mut self) {
        if let Some(files) = self.files.filter(|_| !self.is_subagent()) {
            files.stop_withholding();
        }
        self.state.prompted = Some((self.engine.folder.clone(), Timestamp::now()));
        self.state.is_woken = false;
        self.note_whereabouts();
    }

    /// The transcript may show a machine's prompt as typed, so it is no longer used. The answer is still saved.
    pub fn wake(&mut self) {
        (self.state.is_piecemeal, self.state.is_woken) = (true, true);
    }

    /// Whether a stop that was typed in this chat still holds.
    pub fn is_stopped(&self) -> bool {
        self.state.stopped.is_some_and(|at| !sync::is_sync_chosen_since(self.engine, at))
    }

    /// Keeps this turn, so far, out of any later import. Best effort: the project's own times are kept with its mode.
    pub fn note_off_time(&self) {
        let (Some(chat), Some(files)) = (&self.event.chat, self.chat_files()) else { return };
        let now = Timestamp::now();
        let (prompted, until) = match self.event.moment {
            Moment::Started(_) | Moment::Compacting => return,
            Moment::Prompted { .. } | Moment::Woken { .. } => (None, now + LOGGING),
            _ => (files.state().prompted, now),
        };
        let from = prompted.map_or(now, |(_, at)| at);
        sync::note_for_chat(&self.engine.environment, chat, Span { from, until })
            .or_log("note a chat's time with sync off");
    }

    /// Whether this turn has involved a repository whose sync is off.
    pub fn is_withheld(&self) -> bool {
        self.meets_private || self.chat_files().is_some_and(|files| files.is_withheld())
    }

    /// Keeps the turn out of every repository, and takes back the record of its prompt.
    fn withhold(&self) {
        let (Some(chat), Some(files)) = (&self.event.chat, self.chat_files()) else { return };
        let is_mid_turn = matches!(self.event.moment, Moment::Stepped(_) | Moment::Failed { .. });
        if !files.withhold() {
            return;
        }
        self.note_off_time();
        if is_mid_turn
            && let Some((folder, since)) = files.state().prompted
            && let Ok(engine) = Engine::open(self.engine.environment.clone(), &folder)
        {
            recall::forget_recalls_since(&engine, chat, since).or_log("forget a private turn's recalls");
        }
    }

    /// Those of the chat itself, also for a subagent, whose work is part of the chat's turn.
    fn chat_files(&self) -> Option<ChatFiles> {
        self.event.chat.as_deref().map(|chat| ChatFiles::of(&self.engine.environment, chat))
    }

    /// A forked or resumed chat starts with turns that were said under another id, in a mode that is not known.
    pub fn vet_transcript(&mut self) {
        if self.state.is_vetted || self.state.is_piecemeal || !self.is_saved() {
            return;
        }
        if let Some(prompts) = self.event.transcript.as_deref().and_then(prompts_in) {
            self.state.is_vetted = true;
            self.state.is_piecemeal = prompts != 1 || self.state.prompts == 0;
        }
    }

    /// For a turn whose transcript turns out to be of no use.
    pub fn hold_prompt(&self, prompt: &str) {
        if let Some(files) = self.files.filter(|_| self.is_saved()) {
            files.hold_prompt(&redact(&prompt[..prompt.floor_char_boundary(HELD_BYTES)]));
        }
    }

    /// For the link from a line to its chat. A subagent's edits are part of its chat's turn.
    pub fn hold_edits(&self, step: &Step) {
        let is_kept = |chat: &&str| {
            !(step.edits.is_empty() || self.is_withheld() || sessions::is_deleted_chat(self.engine, chat))
                && sessions::saves_chats(self.engine)
        };
        if let Some(chat) = self.event.chat.as_deref().filter(is_kept) {
            sessions::hold_edits(self.engine, chat, &step.edits, self.is_subagent());
        }
    }

    pub fn save(&self, answer: Option<&str>) -> Result<()> {
        let saved = self.save_with(self.files.and_then(ChatFiles::held_prompt), answer);
        // After a fault that may pass, the prompt goes with the next turn, like that of an interrupted one.
        if !saved.as_ref().is_err_and(|cause| matches!(cause.code, Code::Io | Code::Busy)) {
            self.files.and_then(ChatFiles::take_prompt);
        }
        saved
    }

    fn save_with(&self, prompt: Option<String>, answer: Option<&str>) -> Result<()> {
        let Some(chat) = self.event.chat.clone().filter(|_| self.is_saved()) else { return Ok(()) };
        // With no prompt held, the turn began while the sync was off, or has been saved by another hook.
        if self.state.is_piecemeal && prompt.is_none() && !self.state.is_woken {
            return Ok(());
        }
        let transcript = self.event.transcript.clone().filter(|_| !self.state.is_piecemeal);
        let has_news = prompt.is_some() || answer.is_some();
        let request = SaveChat { chat: chat.clone(), transcript, prompt, answer: answer.map(str::to_owned) };
        let save = || sessions::save_chat(self.engine, self.call, request);
        if has_news { health::watch_save(self.engine, self.call, &chat, save) } else { save() }
    }

    /// Above several repositories, a turn that is about none of them has no mode that could allow it.
    fn is_saved(&self) -> bool {
        let is_deleted = self.event.chat.as_deref().is_some_and(|chat| sessions::is_deleted_chat(self.engine, chat));
        !(self.is_subagent() || is_deleted || self.is_withheld() || repositories::is_above_several(self.engine))
            && sessions::saves_chats(self.engine)
    }
}
