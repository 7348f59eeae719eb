//! Pieces of other chats in recall. Nobody chose to keep them, so they need more evidence and come after every record.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use tacit_kinds::sessions::{self, REPLY, chat_id, chat_of, may_be_ignorance};
use tacit_knowledge::{
    Catalog,
    matching::{Hit, Probe, Reach},
};
use tacit_model::{Folder, Result, View};
use tacit_project::Call;
use tacit_text::word_count;

use super::{
    candidates::Candidate,
    chance::{BAR, Signal},
    signals,
};

/// "Run the tests" matches every chat that ran them, and none of those has anything to add.
const FEWEST_WORDS: usize = 3;

/// How many pieces come before the limits, and are shown in the recall's record.
const CANDIDATES: usize = 8;

/// The best pieces of chats other than the one that asks. `records` are the other candidates.
pub(super) fn chat_candidates(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    reach: &Reach,
    probes: &[Probe],
    chat: Option<&str>,
    records: &[Candidate],
) -> Result<Vec<Candidate>> {
    let asking = chat.map(chat_id);
    let kept = records.iter().filter(|it| it.signals.chance() >= BAR).map(|it| &it.hit.located.entry);
    let last_kept =
        kept.filter(|entry| entry.standing.folder == Folder::Memories).filter_map(|entry| entry.generated.at).max();
    let mut found = Vec::new();
    for (number, probe) in probes.iter().enumerate() {
        let words = if probe.is_english { probe.words.len() } else { word_count(&probe.text).round() as usize };
        if words < FEWEST_WORDS {
            continue;
        }
        let hits = sessions::chat_hits(catalog, call, view, reach, probe, CANDIDATES)?;
        let (own, others): (Vec<Hit>, Vec<Hit>) =
            hits.into_iter().partition(|hit| chat_of(&hit.located.entry) == asking);
        // A resumed or forked chat repeats the turns of the one before it.
        let known: HashSet<_> = own.iter().map(|hit| &hit.located.entry.revision).collect();
        let others = others
            .into_iter()
            .filter(|hit| !known.contains(&hit.located.entry.revision) && !is_overtaken(hit, last_kept));
        found.extend(others.take(CANDIDATES).map(|hit| {
            let mut signals = signals::asked(&hit.evidence);
            signals.set(Signal::Chat, true);
            Candidate { hit, probe: Some(number), signals }
        }));
    }
    Ok(found)
}

/// A bare reply from before the topic had its record adds nothing to that record, and may well deny that there is one.
fn is_overtaken(hit: &Hit, last_kept: Option<Timestamp>) -> bool {
    let entry = &hit.located.entry;
    // A record's time is in whole seconds.
    let is_older = |(said, kept): (Timestamp, Timestamp)| said.duration_since(kept) < SignedDuration::from_secs(1);
    let opens_a_reply = entry.kind == REPLY && !entry.place.name().contains('.');
    opens_a_reply
        && entry.generated.at.zip(last_kept).is_some_and(is_older)
        && may_be_ignorance(&hit.passage.text, &entry.title)
}
