//! `tacit why`.

use tacit_model::Result;

use super::{Outcome, Shell, items};

#[derive(clap::Args)]
pub struct Why {
    /// PATH, PATH:LINE or PATH#Symbol
    target: String,
}

impl Why {
    pub fn run(self, shell: &Shell) -> Result<Outcome> {
        shell.show(&shell.engine.why(&shell.call, &self.target)?, |why| {
            if why.items.is_empty() { "Nothing is known about this yet.".to_owned() } else { items::rows(&why.items) }
        })
    }
}
