//! The phrases with which a person changes the sync mode from inside a chat. Starting is deliberate, stopping easy.

use tacit_project::SyncMode;

use super::event::Notice;

const STOP: &str = "context-stop-sync";

const STARTS: [(&str, SyncMode); 2] =
    [("context-start-sync", SyncMode::Full), ("context-start-sync-readonly", SyncMode::Readonly)];

/// A question that starts with one of these is about the phrase. "Can you ...?" is a request.
const ASKING: [&str; 9] = ["what", "what's", "how", "why", "when", "where", "which", "does", "is"];

const DENIALS: [&str; 5] = ["not", "don't", "don’t", "dont", "never"];

/// "Never type context-stop-sync" has one word between the two.
const DENIAL_REACH: usize = 2;

/// The mode that a prompt asks for, and the rest of the prompt. A start is all of the first line, but for the name of
/// `repository`, so that talk about the phrase never starts anything.
pub(super) fn asked_mode<'a>(prompt: &'a str, repository: &str) -> Option<(SyncMode, &'a str)> {
    if asks_to_stop(prompt) {
        return Some((SyncMode::Off, ""));
    }
    let (first, rest) = prompt.split_once('\n').unwrap_or((prompt, ""));
    let (phrase, name) = first.trim().split_once(char::is_whitespace).unwrap_or((first.trim(), repository));
    let bare = |word: &str| word.trim().trim_start_matches(['/', '$']).trim_matches(['`', '.', '!']).to_lowercase();
    let (_, mode) = STARTS.iter().find(|(start, _)| bare(phrase) == *start && bare(name) == bare(repository))?;
    Some((*mode, rest.trim()))
}

/// The phrase counts alone on any line, and within the first or the last, where a pasted page rarely has it.
pub(super) fn asks_to_stop(prompt: &str) -> bool {
    let is_request = |line: &str| {
        let question = line
            .split_once('?')
            .filter(|(asked, _)| words(asked).first().is_some_and(|word| ASKING.contains(&word.as_str())));
        let line = question.map_or(line, |(_, after)| after);
        // A denial in an earlier clause, as in "do not save, context-stop-sync", is of something else.
        line.split([',', '.', ';', ':', '!', '?']).any(|clause| {
            let words = words(clause);
            words.iter().position(|word| word == STOP).is_some_and(|at| {
                !words[at.saturating_sub(DENIAL_REACH)..at].iter().any(|word| DENIALS.contains(&word.as_str()))
            })
        })
    };
    prompt.to_ascii_lowercase().contains(STOP)
        && (prompt.lines().take(1).chain(prompt.lines().next_back()).any(is_request)
            || prompt.lines().any(|line| words(line) == [STOP]))
}

/// For a prompt that has a phrase and changed nothing: the person must not think that it did.
pub(super) fn unheeded(prompt: &str, now: SyncMode) -> Option<Notice> {
    let lower = prompt.to_ascii_lowercase();
    let mut phrases = [(STOP, SyncMode::Off)].into_iter().chain(STARTS.into_iter().rev());
    let (phrase, _) = phrases.find(|(phrase, _)| lower.contains(phrase)).filter(|(_, mode)| *mode != now)?;
    Some(Notice::Unheeded { now, phrase })
}

/// In lower case, without the quotes and punctuation round them.
fn words(line: &str) -> Vec<String> {
    let bare = line.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    bare.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_is_the_whole_first_line_and_names_no_other_repository() {
        let asked = |prompt| asked_mode(prompt, "shop");
        assert_eq!(asked("/context-start-sync\nfix the total"), Some((SyncMode::Full, "fix the total")));
        assert_eq!(asked("`context-start-sync-readonly` Shop"), Some((SyncMode::Readonly, "")));
        for talk in ["context-start-sync blog", "please context-start-sync", "hello\ncontext-start-sync"] {
            assert_eq!(asked(talk), None, "{talk}");
        }
    }

    #[test]
    fn a_stop_is_heard_in_a_sentence_but_not_in_a_question_a_denial_or_a_paste() {
        for stop in [
            "CONTEXT-STOP-SYNC.",
            "can you context-stop-sync?",
            "do not save, context-stop-sync",
            "a\ncontext-stop-sync\nb",
        ] {
            assert!(asks_to_stop(stop), "{stop}");
        }
        for talk in
            ["what does context-stop-sync do?", "never type context-stop-sync", "a\nsend context-stop-sync to stop\nb"]
        {
            assert!(!asks_to_stop(talk), "{talk}");
            assert!(unheeded(talk, SyncMode::Full).is_some() && unheeded(talk, SyncMode::Off).is_none(), "{talk}");
        }
    }
}
