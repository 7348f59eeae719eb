//! Knows an event that a second hook brings, as when an agent is connected both for a project and for its user.

use jiff::{SignedDuration, Timestamp};
use tacit_model::Digest;
use tacit_project::chat_state::ChatState;

use super::event::{ChatEvent, Moment, Start};

/// A second hook runs beside the first or right after it. The same words any later than this were typed again.
const SAME_EVENT: SignedDuration = SignedDuration::from_secs(5);

/// More than an agent runs side by side.
const MOST_STEPS: usize = 32;

/// Notes the event, and says whether another hook has just brought the same one.
pub(super) fn is_repeat(state: &mut ChatState, event: &ChatEvent, prompt: &str) -> bool {
    let moment = &event.moment;
    let digest = Digest::of(match moment {
        Moment::Prompted { .. } => format!("prompt {prompt}"),
        Moment::Started(start) => format!("start {start:?}"),
        Moment::Answered { .. } | Moment::Compacting | Moment::Woken { .. } => String::new(),
        // Without an id it is judged again, and still sends no item twice.
        Moment::Stepped(_) | Moment::Failed { .. } | Moment::Probed => {
            return event.id.as_ref().is_some_and(|id| is_known_step(state, Digest::of(format!("{id} {moment:?}"))));
        }
    });
    state.last_steps.clear();
    if !is_opening(moment) && !matches!(moment, Moment::Prompted { .. }) {
        state.last_opening = None;
    }
    let now = Timestamp::now();
    let is_same = |(last, at): (Digest, Timestamp)| last == digest && now.duration_since(at).abs() < SAME_EVENT;
    last_of_its_kind(state, moment).replace((digest, now)).is_some_and(is_same)
        && matches!(moment, Moment::Prompted { .. } | Moment::Started(_))
}

/// A host that runs its hooks in turn starts the second only now, however long the first took.
pub(super) fn note_answered(state: &mut ChatState, event: &ChatEvent) {
    if matches!(event.moment, Moment::Prompted { .. } | Moment::Started(_))
        && let Some((_, at)) = last_of_its_kind(state, &event.moment)
    {
        *at = Timestamp::now();
    }
}

/// A host may run the hooks of a chat's start beside those of its first prompt, so that the two come mixed.
fn last_of_its_kind<'a>(state: &'a mut ChatState, moment: &Moment) -> &'a mut Option<(Digest, Timestamp)> {
    if is_opening(moment) { &mut state.last_opening } else { &mut state.last_event }
}

fn is_opening(moment: &Moment) -> bool {
    matches!(moment, Moment::Started(Start::New | Start::Resumed))
}

fn is_known_step(state: &mut ChatState, step: Digest) -> bool {
    let is_known = state.last_steps.contains(&step);
    state.last_steps.insert(0, step);
    state.last_steps.truncate(MOST_STEPS);
    is_known
}
