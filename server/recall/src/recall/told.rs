//! Counts the ADRs and commits that a chat got since its last prompt. A long task brushes against many, and few govern it.

use tacit_model::Item;

use super::{candidates::Candidate, chance::Signal};

/// These stand among the marks of what a chat was sent.
const ADR: &str = "adr";
const COMMIT: &str = "commit";
const PROMPT: &str = "prompt";

pub(super) fn mark_of(item: &Item) -> Option<String> {
    item.details.adr().map(|_| ADR).or(item.details.commit().map(|_| COMMIT)).map(str::to_owned)
}

fn since_the_prompt(marks: &[String], kind: &str) -> usize {
    marks.iter().rev().take_while(|mark| *mark != PROMPT).filter(|mark| *mark == kind).count()
}

/// What a prompt adds to `marks`, so that the counts start again.
pub(super) fn restart(marks: &[String]) -> Option<String> {
    (since_the_prompt(marks, ADR) + since_the_prompt(marks, COMMIT) > 0).then(|| PROMPT.to_owned())
}

pub(super) fn weigh(marks: &[String], candidates: &mut [Candidate]) {
    let [adrs, commits] = [ADR, COMMIT].map(|kind| (since_the_prompt(marks, kind) as f32 + 1.0).log2());
    for Candidate { signals, .. } in candidates {
        // A small commit that wrote these very lines is their rule, however late the task reaches them.
        let is_their_rule = (signals.has(Signal::CommitHere) || signals.has(Signal::CommitLostHere))
            && !signals.has(Signal::CommitSize);
        if signals.has(Signal::Adr) {
            signals.set(Signal::AdrsTold, adrs);
        } else if signals.has(Signal::Commit) && !is_their_rule {
            signals.set(Signal::CommitsTold, commits);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_prompt_starts_the_count_again() {
        let mut marks = ["a1 5f", ADR, COMMIT, "b2 6e", ADR].map(str::to_owned).to_vec();
        assert_eq!(since_the_prompt(&marks, ADR), 2);
        marks.extend(restart(&marks));
        assert_eq!((since_the_prompt(&marks, ADR), restart(&marks)), (0, None));
    }
}
