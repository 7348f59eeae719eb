//! Saves a chat's turn when it ends, so that no prompt waits for the disk.

use jiff::Timestamp;
use tacit_model::{Code, Result};
use tacit_text::secrets::redact;

use super::{Moment, turn::Turn};
use crate::{Engine, SaveChat, SyncMode, chat::ChatFiles, sessions::prompts_in};

/// More than a saved turn holds, so the cut that saving makes comes before this one, which could halve a secret.
const HELD_BYTES: usize = 512 * 1024;

impl Turn<'_> {
    /// A transcript has all of a chat. Once any of it could not be saved, or was said in another project, it is not used.
    pub fn note_whereabouts(&mut self) {
        let root = self.engine.root().to_string();
        let has_moved = self.state.project.replace(root.clone()).is_some_and(|before| before != root);
        if self.meets_private || self.engine.sync_mode() == SyncMode::Off {
            self.withhold();
        }
        self.state.is_piecemeal |= has_moved || self.is_withheld() || !self.engine.saves_chats();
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
        self.note_whereabouts();
    }

    /// Whether this turn has involved a repository whose sync is off.
    pub fn is_withheld(&self) -> bool {
        self.meets_private || self.chat_files().is_some_and(|files| files.is_withheld())
    }

    /// Keeps the turn out of every repository, and takes back the record of its prompt.
    fn withhold(&self) {
        let (Some(chat), Some(files)) = (&self.event.chat, self.chat_files()) else { return };
        let is_mid_turn = matches!(self.event.moment, Moment::Touched { .. } | Moment::Failed { .. });
        if files.withhold()
            && is_mid_turn
            && let Some((folder, since)) = files.state().prompted
            && let Ok(engine) = Engine::open(self.engine.environment.clone(), &folder)
        {
            drop(engine.forget_recalls_since(chat, since));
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
        if self.state.is_piecemeal && prompt.is_none() {
            return Ok(());
        }
        let transcript = self.event.transcript.clone().filter(|_| !self.state.is_piecemeal);
        self.engine.save_chat(self.call, SaveChat { chat, transcript, prompt, answer: answer.map(str::to_owned) })
    }

    /// Above several repositories, a turn that is about none of them has no mode that could allow it.
    fn is_saved(&self) -> bool {
        let is_deleted = self.event.chat.as_deref().is_some_and(|chat| self.engine.is_deleted_chat(chat));
        !(self.is_subagent() || is_deleted || self.is_withheld() || self.engine.is_above_several())
            && self.engine.saves_chats()
    }
}
