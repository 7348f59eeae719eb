//! Looks for input on which a parser's time grows faster than the input does.

use std::time::{Duration, Instant};

pub const PROBES_A_ROUND: u64 = 5;
const SHORT_BYTES: usize = 4096;
const LONGER_BY: u32 = 8;
/// Linear time grows eightfold, and quadratic time 64-fold.
const SUSPECT_GROWTH: u32 = 28;
/// Less than this is noise, or harmless.
const SUSPECT_TIME: Duration = Duration::from_millis(150);
/// A busy machine slows some runs, and a fault slows them all.
const CONFIRMATIONS: usize = 5;

/// An input with a part that can be repeated.
#[derive(Debug)]
pub struct Pump {
    pub before: String,
    pub unit: String,
    /// Whether each repeat has its own number in place of any digit, so that they all differ.
    pub is_numbered: bool,
    pub after: String,
}

impl Pump {
    fn filled(&self, bytes: usize) -> String {
        let repeat = |n: usize| match self.is_numbered {
            true => self.unit.replace(|c: char| c.is_ascii_digit(), &(10_000 + n).to_string()),
            false => self.unit.clone(),
        };
        let repeats: String = (0..bytes.div_ceil(repeat(0).len().max(1))).map(repeat).collect();
        format!("{}{repeats}{}", self.before, self.after)
    }
}

/// Describes the growth, if it is suspect every time.
pub fn probe(pump: &Pump, parse: impl Fn(&str)) -> Option<String> {
    let inputs = [SHORT_BYTES, SHORT_BYTES * LONGER_BY as usize].map(|bytes| pump.filled(bytes));
    let mut least = [Duration::MAX; 2];
    let is_suspect = (0..CONFIRMATIONS).all(|_| {
        for (input, least) in inputs.iter().zip(&mut least) {
            let started = Instant::now();
            parse(input);
            *least = started.elapsed().min(*least);
        }
        least[1] > SUSPECT_TIME.max(least[0] * SUSPECT_GROWTH)
    });
    is_suspect.then(|| format!("{LONGER_BY} times the input takes {:?} in place of {:?}: {pump:?}", least[1], least[0]))
}
