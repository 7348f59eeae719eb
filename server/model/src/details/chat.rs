//! What Tacit put into a chat.

use std::fmt;

use serde::Serialize;

use super::counted;
use crate::Id;

/// All that one chat was given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Given {
    pub briefs: usize,
    pub reminders: usize,
    /// Those that sent something.
    pub recalls: usize,
    /// Each once, in the order that they were first sent.
    pub items: Vec<Id>,
    pub chars: usize,
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [(self.items.len(), "recalled item"), (self.briefs, "brief"), (self.reminders, "reminder")];
        let counts = counts.into_iter().filter(|(count, _)| *count > 0);
        let counts: Vec<String> = counts.map(|(count, noun)| counted(count, noun)).collect();
        match counts.join(", ").as_str() {
            "" => f.write_str("nothing"),
            counts => write!(f, "{counts}: {} characters, about {} tokens", self.chars, tokens_in(self.chars)),
        }
    }
}

/// The usual estimate for English and code. Each model counts in its own way.
const CHARS_A_TOKEN: usize = 4;

pub fn tokens_in(chars: usize) -> usize {
    chars.div_ceil(CHARS_A_TOKEN)
}
