//! Takes out of a transcript what was said while the sync was off. Every import goes through here.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use tacit_extract::transcript::{Format, Role, Transcript, Turn};
use tacit_model::Result;
use tacit_project::{
    Environment, project,
    sync::{OffTimes, Span},
};

use super::chat_name;

/// A host logs a prompt before its hook stops the sync. Without an answer, nothing else shows that it lasted until then.
const UNANSWERED: SignedDuration = SignedDuration::from_secs(10);

/// For each turn, whether it was said while the sync was off: in the chat itself, in the project where it was held, or
/// in a project with one of the private folders `into`. A prompt and its answer count as one.
pub(super) fn said_while_off(
    environment: &Environment,
    into: &[PathBuf],
    transcript: &Transcript,
    file: &Path,
) -> Result<Vec<bool>> {
    let held_in = transcript.folder.iter().flat_map(|folder| project::privates_ever_at(environment, folder));
    let privates: Vec<PathBuf> = into.iter().cloned().chain(held_in).collect();
    let off = OffTimes::of(environment, &privates, &chat_name(transcript))?;
    let exchanges = transcript.turns.chunk_by(|_, next| next.role == Role::Assistant);
    let span = |exchange: &[Turn]| match (transcript.format, span_of(exchange)) {
        // Cursor tells only the minute of a prompt, and its older versions no time at all.
        (Format::Cursor, Some(span)) => {
            Some(Span { until: span.until.checked_add(SignedDuration::from_mins(1)).unwrap_or(span.until), ..span })
        }
        (Format::Cursor, None) => Some(life_of(file)),
        (_, span) => span,
    };
    Ok(exchanges.flat_map(|exchange| vec![off.touch(span(exchange)); exchange.len()]).collect())
}

/// A file may be a copy, or have been written anew, so only its last change says anything.
fn life_of(file: &Path) -> Span {
    let changed = file.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.try_into().ok());
    Span { from: Timestamp::MIN, until: changed.unwrap_or(Timestamp::MAX) }
}

fn span_of(exchange: &[Turn]) -> Option<Span> {
    let times = || exchange.iter().filter_map(|turn| turn.at);
    let (from, until) = (times().min()?, times().max()?);
    let is_answered = exchange.iter().any(|turn| turn.role == Role::Assistant && turn.at.is_some());
    Some(Span { from, until: if is_answered { until } else { until.checked_add(UNANSWERED).unwrap_or(until) } })
}

/// `read` without the turns that `is_off` marks, and how many prompts that lost. Where hooks saved such an exchange,
/// as at the very edge of a span, what they saved takes its place.
pub(super) fn without(
    read: Vec<super::files::Turn>,
    is_off: &[bool],
    saved: &[super::files::Turn],
) -> (Vec<super::files::Turn>, usize) {
    let is_answer = |_: &super::files::Turn, next: &super::files::Turn| next.role == Role::Assistant;
    let mut saved: Vec<&[super::files::Turn]> = saved.chunk_by(is_answer).collect();
    let (mut kept, mut lost, mut place) = (Vec::new(), 0, 0);
    for exchange in read.chunk_by(is_answer) {
        let known = saved.iter().position(|known| known[0].text == exchange[0].text).map(|at| saved.remove(at));
        match (is_off[place], known) {
            (false, _) => kept.extend_from_slice(exchange),
            (true, Some(known)) => kept.extend_from_slice(known),
            (true, None) => lost += 1,
        }
        place += exchange.len();
    }
    (kept, lost)
}
