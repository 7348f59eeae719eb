//! Cuts a chat into stretches, where its words change and the prompt stands by itself.

use std::{cell::OnceCell, ops::Range};

use jiff::SignedDuration;
use tacit_extract::transcript::Role;

use super::{
    speech::{Wording, is_question},
    topic::Topic,
};
use crate::sessions::files::Turn;

/// So many turns on each side of a prompt are compared.
const WINDOW: usize = 4;

/// Below this likeness a prompt starts a new stretch. It is low, since a cut too many parts a proposal from its fate.
const SAME_TOPIC: f32 = 0.16;

/// The same for a prompt that says that it moves on, or comes after a long pause.
const SAME_TOPIC_AFTER_A_BREAK: f32 = 0.45;

const PAUSE: SignedDuration = SignedDuration::from_hours(3);

/// A prompt with fewer words of substance brings no topic.
const FEWEST_WORDS: usize = 4;

/// A run of a chat's turns, cut by topic. Every position is an index into those turns.
pub struct Outline<'a> {
    pub(super) turns: &'a [Turn],
    pub(super) topics: Vec<Topic>,
    /// Whether each reply has substance, once that was asked.
    pub(super) is_telling: Vec<OnceCell<bool>>,
    stretches: Vec<Range<usize>>,
}

impl<'a> Outline<'a> {
    pub fn of(turns: &'a [Turn]) -> Self {
        let topics = turns.iter().map(|turn| Topic::of(&turn.text)).collect();
        let is_telling = vec![OnceCell::new(); turns.len()];
        let (mut outline, mut start) = (Self { turns, topics, is_telling, stretches: Vec::new() }, 0);
        for at in 1..=turns.len() {
            if at == turns.len() || outline.starts_anew(start, at) {
                outline.stretches.push(std::mem::replace(&mut start, at)..at);
            }
        }
        outline
    }

    /// In order, and together all of the turns.
    pub fn stretches(&self) -> &[Range<usize>] {
        &self.stretches
    }

    pub fn stretch_of(&self, turn: usize) -> Option<Range<usize>> {
        self.stretches.iter().find(|stretch| stretch.contains(&turn)).cloned()
    }

    pub fn topic_of(&self, turns: Range<usize>) -> Topic {
        Topic::joined(self.topics.get(turns).unwrap_or_default())
    }

    pub(super) fn is_prompt(&self, at: usize) -> bool {
        self.turns.get(at).is_some_and(|turn| turn.role == Role::User)
    }

    fn starts_anew(&self, start: usize, at: usize) -> bool {
        // A prompt that nothing answered is the last word on what came before.
        if !self.is_prompt(at) || self.is_prompt(at + 1) || at + 1 == self.turns.len() {
            return false;
        }
        let (before, prompt) = (&self.turns[at - 1], &self.turns[at]);
        let wording = Wording::of(&prompt.text);
        if wording.opens_with_objection() || self.topics[at].size() < FEWEST_WORDS {
            return false;
        }
        let has_paused = prompt.at.zip(before.at).is_some_and(|(now, then)| now.duration_since(then) >= PAUSE);
        let bar = match () {
            () if wording.moves_on() => SAME_TOPIC_AFTER_A_BREAK,
            () if wording.leans() => return false,
            () if before.role == Role::Assistant && is_question(&before.text) => SAME_TOPIC / 2.0,
            () if wording.objects() => SAME_TOPIC / 2.0,
            () if has_paused => SAME_TOPIC_AFTER_A_BREAK,
            () => SAME_TOPIC,
        };
        // The topic may change again within the window, so each length of it has its say.
        let earlier = self.topic_of(start.max(at.saturating_sub(WINDOW))..at);
        (at + 1..=self.turns.len().min(at + WINDOW)).all(|end| earlier.likeness(&self.topic_of(at..end)) < bar)
    }
}
