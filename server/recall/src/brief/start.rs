//! The team's unanchored notes that a chat begins with. No step of an agent leads to these by a link.

use std::{cmp::Reverse, collections::HashSet};

use tacit_index::knowledge::Filter;
use tacit_kinds::{guidance, memory::Memories};
use tacit_knowledge::{
    Catalog,
    catalog::{Located, Reader},
};
use tacit_model::{AuthorKind, Entry, Item, Result, View};
use tacit_project::{Call, chat_state::sent_mark, tracker::Patience};
use tacit_provenance::judgement;
use tacit_text::one_line;

use super::{
    Briefed,
    records::group_of,
    sheet::{Group, Sheet, indented},
};
use crate::recall::{self, says_title};

/// With the pinned notes and all else that Tacit says of itself at a start. Beyond this, notes are better recalled by the moment.
pub(super) const START_CHARS: usize = 3000;
/// Of those, the room for the reminder of when to write.
pub(super) const SAID_BESIDE: usize = 340;
/// Far more than fit.
const NEWEST: usize = 100;
const MOST_OFTEN_RELEVANT: usize = 40;

/// Adds them to the sheet until it has `most` characters: all if they fit, else the likeliest that a person stands behind.
pub(super) fn fill(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    held: &[String],
    sheet: &mut Sheet,
    most: usize,
    briefed: &mut Briefed,
) -> Result<()> {
    let (team, counts) = (std::slice::from_ref(&catalog.own.team), recall::relevance_counts(catalog));
    let mut often: Vec<_> = counts.keys().collect();
    often.sort_by_key(|id| (Reverse(counts[*id]), *id));
    let mut notes = catalog.gather(call, view, team, |index, filter: Filter<'_>| {
        let often = often.iter().take(MOST_OFTEN_RELEVANT).filter_map(|id| index.by_id(filter, id).transpose());
        Ok([often.collect::<Result<_>>()?, index.unanchored(filter, Memories.name(), NEWEST)?].concat())
    })?;
    let mut seen = HashSet::new();
    notes.retain(|Located { entry, reader, .. }| {
        reader.name() == Memories.name() && entry.anchors.is_empty() && !entry.pinned && seen.insert(entry.id.clone())
    });
    notes.retain(|note| !held.contains(&sent_mark(&note.entry)));
    notes.sort_by_key(|Located { entry, .. }| (!has_backing(entry), Reverse(counts.get(&entry.id)), group_of(entry)));

    let mut trial = sheet.clone();
    let all_fit = notes.len() < NEWEST
        && notes.iter().all(|note| {
            let (group, line) = line(&note.item(), &note.entry.overview);
            let slot = trial.slot(group);
            trial.fill(slot, &line, most)
        });
    if !all_fit {
        sheet.slot(Group::MoreNotes);
    }
    for note in notes.iter().filter(|note| all_fit || has_backing(&note.entry)) {
        if sheet.chars() + note.entry.overview.chars().count() > most {
            continue;
        }
        let mut current = Vec::from_iter(note.reread(view));
        recall::keep_current(catalog, call, Patience::None, &mut current)?;
        let Some(note) = current.pop().filter(|note| !guidance::host_says(catalog, call, &note.entry.text)) else {
            continue;
        };
        let item = judgement::item(catalog, call, &note);
        let (group, line) = line(&item, &note.entry.text);
        if sheet.add(group, &line, most) {
            briefed.marks.push(sent_mark(&note.entry));
            briefed.items.push(item);
        }
    }
    Ok(())
}

/// A note that was typed into a file has no author, and came in through a commit.
fn has_backing(entry: &Entry) -> bool {
    !matches!(entry.generated.by.kind(), AuthorKind::Agent | AuthorKind::Extraction) || !entry.reviewers.is_empty()
}

/// Notes are grouped by who stands behind them, which is then said once.
fn line(item: &Item, text: &str) -> (Group, String) {
    let group = Group::Notes(Item { updated: None, ..item.clone() }.byline());
    let day = item.updated.map(|at| at.strftime("%Y-%m-%d, ").to_string()).unwrap_or_default();
    let title = if says_title(text, &item.title) { String::new() } else { format!("{}\n", one_line(&item.title)) };
    (group, format!("- {} ({day}id {})\n", indented(&format!("{title}{text}")).trim(), item.id))
}
