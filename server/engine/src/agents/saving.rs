//! Saves a chat's turn when it ends, so that no prompt waits for the disk.

use tacit_model::Result;
use tacit_text::secrets::redact;

use super::turn::Turn;
use crate::{SaveChat, SyncMode, chat::ChatFiles};

/// More than a saved turn holds, so the cut that saving makes comes before this one, which could halve a secret.
const HELD_BYTES: usize = 512 * 1024;

impl Turn<'_> {
    /// A transcript has all of a chat. Once any of it was said with the sync off, or in another project, it is not used.
    pub fn note_whereabouts(&mut self) {
        let root = self.engine.root().to_string();
        let has_moved = self.state.project.replace(root.clone()).is_some_and(|before| before != root);
        self.state.is_piecemeal |= has_moved || self.engine.sync_mode() == SyncMode::Off;
    }

    /// For a turn whose transcript turns out to be of no use.
    pub fn hold_prompt(&self, prompt: &str) {
        if let Some(files) = self.files.filter(|_| self.is_saved()) {
            files.hold_prompt(&redact(&prompt[..prompt.floor_char_boundary(HELD_BYTES)]));
        }
    }

    pub fn save(&self, answer: Option<&str>) -> Result<()> {
        let prompt = self.files.and_then(ChatFiles::take_prompt);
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
        !self.is_subagent() && self.engine.saves_chats() && !self.engine.is_above_several()
    }
}
