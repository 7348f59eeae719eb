//! Keeps a chat from being told the commit messages that it wrote itself.

use jiff::Timestamp;
use tacit_model::{Entry, Folder};

const MARK: &str = "committed ";
/// A command may run the tests first. Git dates a commit before it runs its own hooks.
const COMMAND_SECONDS: i64 = 120;

/// What to note among the things that the chat holds, if the command makes a commit.
pub(super) fn mark_of(command: &str, now: Timestamp) -> Option<String> {
    let mut after_git = command.split_whitespace().skip_while(|word| *word != "git");
    after_git.any(|word| word == "commit").then(|| format!("{MARK}{}", now.as_second()))
}

pub(super) fn is_own(entry: &Entry, held: &[String]) -> bool {
    let made = entry.generated.at.filter(|_| entry.standing.folder == Folder::History);
    made.is_some_and(|made| was_committing(made, held))
}

fn was_committing(made: Timestamp, held: &[String]) -> bool {
    let mut times = held.iter().filter_map(|mark| mark.strip_prefix(MARK)?.parse::<i64>().ok());
    times.any(|announced| (0..=COMMAND_SECONDS).contains(&(made.as_second() - announced)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_commit_made_by_the_chats_command_is_its_own() {
        let at = |seconds| Timestamp::from_second(seconds).unwrap();
        let held = Vec::from_iter(mark_of("make test && git -C web commit -m 'Cap it'", at(1000)));
        assert_eq!([999, 1000, 1060, 2000].map(|made| was_committing(at(made), &held)), [false, true, true, false]);
        assert_eq!(["git push", "make commit"].map(|command| mark_of(command, at(1000))), [None, None]);
    }
}
