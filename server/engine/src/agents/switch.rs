//! The phrases with which a person changes the sync mode from inside a chat.

use crate::SyncMode;

const PHRASES: [(&str, SyncMode); 3] = [
    ("context-start-sync", SyncMode::Full),
    ("context-start-sync-readonly", SyncMode::Readonly),
    ("context-stop-sync", SyncMode::Off),
];

/// The mode that a prompt asks for, and the rest of the prompt. The phrase must be its first word or its whole last
/// line, so that a question about a phrase, or a pasted page that has one, changes nothing.
pub(super) fn asked_mode(prompt: &str) -> Option<(SyncMode, &str)> {
    let mode = |word: &str| {
        let word = word.trim().trim_start_matches(['/', '$']).trim_end_matches(['.', ',', ':', '!']);
        PHRASES.iter().find(|(phrase, _)| phrase.eq_ignore_ascii_case(word)).map(|(_, mode)| *mode)
    };
    let (first, after) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    let (before, last) = prompt.rsplit_once('\n').unwrap_or(("", prompt));
    [(first, after), (last, before)].into_iter().find_map(|(word, rest)| Some((mode(word)?, rest.trim())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_phrase_that_is_given_as_a_command_counts() {
        assert_eq!(asked_mode("Context-Start-Sync-Readonly."), Some((SyncMode::Readonly, "")));
        assert_eq!(asked_mode("/context-start-sync and fix the cache"), Some((SyncMode::Full, "and fix the cache")));
        assert_eq!(asked_mode("That is all.\ncontext-stop-sync"), Some((SyncMode::Off, "That is all.")));
        for prompt in ["what does context-stop-sync do?", "never type context-start-sync", "a\ncontext-start-sync\nb"] {
            assert_eq!(asked_mode(prompt), None, "{prompt}");
        }
    }
}
