//! A seeded mutation fuzzer for the tests of Tacit's parsers. `scripts/fuzz` runs it for longer.

mod failure;
mod growth;
mod mutation;

use std::collections::BTreeMap;

use fastrand::Rng;
use mutation::Mutator;

const FIXED_SEED: u64 = 1;
/// Inputs that were accepted are mutated further, which reaches shapes that no sample has.
const POOL: usize = 256;
const LONGEST_KEPT: usize = 2000;

/// One parser's fuzz test. Its name must hold `fuzz`, by which `scripts/fuzz` finds it.
pub struct Fuzzer<'a> {
    pub name: &'a str,
    /// Good inputs. One whose lines are JSON is also mutated value by value.
    pub samples: &'a [&'a str],
    /// What means something in this format, with `¦` between the pieces.
    pub pieces: &'a str,
    /// In an ordinary test run.
    pub cases: usize,
}

impl Fuzzer<'_> {
    /// `check` asserts what must hold of an input and its reading, and says whether the parser accepted it. Fails with
    /// the smallest input for each distinct failure.
    pub fn run<T>(&self, parse: impl Fn(&str) -> T, check: impl Fn(&str, T) -> bool) {
        let (seed, rounds) = (setting("TACIT_FUZZ_SEED").unwrap_or(FIXED_SEED), setting("TACIT_FUZZ_ROUNDS"));
        let mut mutator = Mutator::new(Rng::with_seed(seed), self.samples, self.pieces);
        let attempt = |input: &str| failure::caught(|| check(input, parse(input)));
        let mut pool: Vec<String> = self.samples.iter().map(|sample| (*sample).to_owned()).collect();
        let (cases, mut accepted, mut failures) = (self.cases * rounds.unwrap_or(1) as usize, 0, BTreeMap::new());
        for case in 0..cases {
            let input = self.samples.get(case).map_or_else(|| mutator.mutated(&pool), |sample| (*sample).to_owned());
            match attempt(&input) {
                Ok(true) => {
                    accepted += 1;
                    if input.len() <= LONGEST_KEPT {
                        pool.truncate(self.samples.len() + (accepted % POOL));
                        pool.push(input);
                    }
                }
                Ok(false) => {}
                Err(failure) => {
                    failures.entry(failure.place.clone()).or_insert_with(|| failure.shrunk(input, attempt));
                }
            }
        }
        let mut report: Vec<String> = failures.into_values().collect();
        // Only a long run looks at the clock.
        let probes = rounds.filter(|_| report.is_empty()).map_or(0, |rounds| rounds * growth::PROBES_A_ROUND);
        report.extend((0..probes).find_map(|_| growth::probe(&mutator.pump(), |input| drop(parse(input)))));
        eprintln!("{}: {cases} inputs, {accepted} accepted, {probes} probes of growth", self.name);
        assert!(report.is_empty(), "{} fails with seed {seed}:\n\n{}", self.name, report.join("\n\n"));
        assert!(accepted * 20 > cases, "{} accepts too few inputs for its checks to mean much", self.name);
    }
}

fn setting(variable: &str) -> Option<u64> {
    Some(std::env::var(variable).ok()?.parse().unwrap_or_else(|_| panic!("{variable} must be a number")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "input: \"[]\"")]
    fn a_planted_fault_is_found_and_shrunk() {
        let target = Fuzzer { name: "planted", samples: &["a = [1, 2]\nb = [3]\n"], pieces: "[¦]", cases: 500 };
        target.run(|text| assert!(!text.contains("[]")), |_, ()| true);
    }
}
