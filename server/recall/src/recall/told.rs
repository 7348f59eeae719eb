//! Counts the ADRs that a chat got since its last prompt. A long task brushes against many, and few of them govern it.

use super::{candidates::Candidate, chance::Signal};

/// These two stand among the marks of what a chat was sent.
pub(super) const ADR: &str = "adr";
const PROMPT: &str = "prompt";

fn since_the_prompt(marks: &[String]) -> usize {
    marks.iter().rev().take_while(|mark| *mark != PROMPT).filter(|mark| *mark == ADR).count()
}

/// What a prompt adds to `marks`, so that the count starts again.
pub(super) fn restart(marks: &[String]) -> Option<String> {
    (since_the_prompt(marks) > 0).then(|| PROMPT.to_owned())
}

pub(super) fn weigh(marks: &[String], candidates: &mut [Candidate]) {
    let told = (since_the_prompt(marks) as f32 + 1.0).log2();
    for candidate in candidates.iter_mut().filter(|it| it.signals.has(Signal::Adr)) {
        candidate.signals.set(Signal::AdrsTold, told);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_prompt_starts_the_count_again() {
        let mut marks = ["a1 5f", ADR, "b2 6e", ADR].map(str::to_owned).to_vec();
        assert_eq!(since_the_prompt(&marks), 2);
        marks.extend(restart(&marks));
        assert_eq!((since_the_prompt(&marks), restart(&marks)), (0, None));
    }
}
