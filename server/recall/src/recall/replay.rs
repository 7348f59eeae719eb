//! Shows what recall would have sent to an earlier chat, from what is known today, and what that would have cost.

use std::{fmt, path::Path, time::Instant};

use serde::Serialize;
use tacit_extract::transcript::Role;
use tacit_kinds::sessions::{chat_name, read_transcript, tokens_in};
use tacit_knowledge::Catalog;
use tacit_model::{Id, Item, Result};
use tacit_project::{Call, chat_state::ChatFiles};
use tacit_text::counted;

use super::{Recall, recall, trace::query};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Replay {
    pub prompts: Vec<Replayed>,
    /// The totals.
    pub items: usize,
    pub chars: usize,
    /// An estimate.
    pub tokens: usize,
    pub millis: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Replayed {
    /// Its number in the chat, from 1.
    pub turn: usize,
    /// Its start, redacted.
    pub prompt: String,
    pub items: Vec<Item>,
    pub text: String,
    pub chars: usize,
    pub millis: u64,
}

/// The totals, as a sentence.
impl fmt::Display for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let served = self.prompts.iter().filter(|prompt| !prompt.items.is_empty()).count();
        let (prompts, items) = (counted(self.prompts.len(), "prompt"), counted(self.items, "item"));
        let Self { chars, tokens, millis, .. } = self;
        write!(
            f,
            "{served} of {prompts} would get {items} in all: {chars} characters, about {tokens} tokens, {millis} ms."
        )
    }
}

/// Keeps no record, and counts nothing as sent to the real chat.
pub fn replay(catalog: &Catalog, call: &Call, transcript: &Path) -> Result<Replay> {
    call.require_person("replay a chat")?;
    let transcript = read_transcript(&catalog.folder.join(transcript))?;
    // A context of its own, like a subagent's: it starts empty, and is offered no piece of its own chat.
    let context = format!("{}/replay-{}", chat_name(&transcript), Id::random()?);
    let prompts: Vec<_> = (1..).zip(transcript.turns).filter(|(_, turn)| turn.role == Role::User).collect();
    let mut replay = Replay::default();
    let played = prompts.iter().try_for_each(|(turn, said)| {
        call.progress.count("Replaying prompts", replay.prompts.len(), prompts.len());
        let started = Instant::now();
        let request =
            Recall { prompt: said.text.clone(), chat: Some(context.clone()), rehearsal: true, ..Recall::default() };
        let recalled = recall(catalog, call, request)?;
        let (chars, millis) = (recalled.text.chars().count(), started.elapsed().as_millis() as u64);
        replay.items += recalled.items.len();
        replay.chars += chars;
        replay.millis += millis;
        replay.notice = recalled.notice.or(replay.notice.take());
        let prompt = query(&said.text);
        replay.prompts.push(Replayed {
            turn: *turn,
            prompt,
            items: recalled.items,
            text: recalled.text,
            chars,
            millis,
        });
        Ok(())
    });
    call.progress.count("Replaying prompts", prompts.len(), prompts.len());
    ChatFiles::of(&catalog.environment, &context).forget_sent();
    played.map(|()| Replay { tokens: tokens_in(replay.chars), ..replay })
}
