//! Catches a failed check, and finds a small input that fails in the same place.

use std::{
    cell::{Cell, RefCell},
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

const MOST_SHRINKING_TRIES: usize = 3000;
const SHOWN_CHARS: usize = 600;

#[derive(Default)]
pub struct Failure {
    /// The line of code that panicked.
    pub place: String,
    message: String,
}

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Failure> = RefCell::default();
}

/// Prints nothing for a panic in `work`. Other tests' panics are reported as ever.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match IS_CATCHING.get() {
            true => CAUGHT.set(Failure {
                place: panic.location().map(ToString::to_string).unwrap_or_default(),
                message: panic.payload_as_str().unwrap_or_default().to_owned(),
            }),
            false => usual(panic),
        }));
    });
    IS_CATCHING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(false);
    outcome.map_err(|_| CAUGHT.take())
}

impl Failure {
    /// Cuts ever smaller runs out of `input` while it fails here, and describes what is left.
    pub fn shrunk<T>(mut self, input: String, attempt: impl Fn(&str) -> Result<T, Failure>) -> String {
        let (mut letters, mut tries): (Vec<char>, _) = (input.chars().collect(), 0..MOST_SHRINKING_TRIES);
        let halves = std::iter::successors(Some(letters.len() / 2), |run| Some(run / 2).filter(|run| *run > 0));
        for run in halves.map(|run| run.max(1)).chain([3, 2, 1]) {
            let mut at = 0;
            while at < letters.len() && tries.next().is_some() {
                let shorter = [&letters[..at], &letters[letters.len().min(at + run)..]].concat();
                match attempt(&String::from_iter(&shorter)) {
                    Err(same) if same.place == self.place => (letters, self) = (shorter, same),
                    _ => at += run,
                }
            }
        }
        let input = format!("{:?}", String::from_iter(letters));
        format!("at {}\ninput: {input:.SHOWN_CHARS$}\n{:.SHOWN_CHARS$}", self.place, self.message)
    }
}
