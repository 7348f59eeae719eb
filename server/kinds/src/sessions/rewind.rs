//! Takes out of a saved chat the turns that the person has since rewound.

use tacit_extract::transcript::Role;
use tacit_text::one_line;

use super::files::{Header, Turn};

/// A prompt such as "go on" is typed many times, so its time or its answer must match too.
pub(super) fn take_back(header: &mut Header, saved: &mut Vec<Turn>, rewound: &[Turn]) {
    fn answer(turns: &[Turn], prompt: usize) -> Option<&Turn> {
        turns.get(prompt + 1).filter(|next| next.role == Role::Assistant)
    }
    for (n, prompt) in rewound.iter().enumerate().filter(|(_, turn)| turn.role == Role::User) {
        let is_it = |place: &usize| {
            let known = &saved[*place];
            // A hook may have saved only a part of the answer.
            let is_answered_alike = || match (answer(saved, *place), answer(rewound, n)) {
                (Some(ours), Some(theirs)) => one_line(&theirs.text).contains(&one_line(&ours.text)),
                (ours, _) => ours.is_none(),
            };
            known.role == Role::User
                && known.text == prompt.text
                && (known.at.is_some() && known.at == prompt.at || is_answered_alike())
        };
        let Some(place) = (0..saved.len()).rfind(is_it) else { continue };
        if place == 0 && one_line(&prompt.text).starts_with(header.title.trim_end_matches('…')) {
            header.title.clear();
        }
        let end = place + usize::from(answer(saved, place).is_some());
        saved.drain(place..=end);
    }
}
