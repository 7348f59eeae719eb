//! Shows long work on standard error: a bar on a terminal, and one line elsewhere.

use std::{
    collections::HashSet,
    io::{IsTerminal, Write},
    sync::{Mutex, PoisonError},
};

use indicatif::{ProgressBar, ProgressStyle};
use tacit_model::{Count, Progress};

use super::output::safe;

#[derive(Default)]
pub struct Bars {
    shown: Mutex<Option<ProgressBar>>,
    /// Two steps may run side by side, and a log needs each line once.
    said: Mutex<HashSet<String>>,
}

impl Progress for Bars {
    fn report(&self, step: Count<'_>) {
        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        let finished = step.done >= step.total;
        if let Some(bar) = shown.take_if(|bar| finished || bar.prefix() != safe(step.title)) {
            bar.finish_and_clear();
        }
        if !finished {
            let bar = shown.get_or_insert_with(|| {
                let is_new = self.said.lock().unwrap_or_else(PoisonError::into_inner).insert(step.title.to_owned());
                if is_new && !std::io::stderr().is_terminal() {
                    let _ = writeln!(std::io::stderr(), "{}...", safe(step.title));
                }
                start(step)
            });
            bar.set_length(step.total);
            bar.set_position(step.done);
        }
    }
}

impl Drop for Bars {
    fn drop(&mut self) {
        self.count("", 0, 0);
    }
}

fn start(step: Count<'_>) -> ProgressBar {
    let counts = if step.bytes { "{bytes}/{total_bytes}" } else { "{human_pos}/{human_len}" };
    let style = ProgressStyle::with_template(&format!("{{prefix}} {{bar:30.cyan/dim}} {counts}, {{eta}} left"));
    ProgressBar::new(step.total)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_prefix(safe(step.title))
}
