//! Follows the links of the code that a step reads or changes.

use std::collections::HashMap;

use tacit_codemap::locate::Checkout;
use tacit_knowledge::{Catalog, catalog::Located};
use tacit_model::{Id, Lines, RelPath, Result, View};
use tacit_project::{
    Call,
    chat_state::{self, sent_mark},
};
use tacit_provenance::{
    adr::{self, Citing},
    anchors, definitions,
    links::{self, Basis, Link, Links},
    subject::{Nearness, Subject},
};

use super::{
    chance::{Signal, Signals},
    decisions::Bearings,
    moment::{Moment, Place},
    signals::focus,
};

/// A comment this far above an edit is about it.
const COMMENT_LINES: u32 = 8;
/// The weights were fitted on projects with more.
const MANY_ADRS: f32 = 40.0;

#[derive(Default)]
pub(super) struct Linked {
    /// Each with the signals of its links.
    pub edited: Vec<(Located, Vec<(Signal, f32)>)>,
    /// Each with how much the read was about it. Only what the chat has not been sent.
    pub read: Vec<(Located, f32)>,
    bearings: Bearings,
}

impl Linked {
    /// For an item at an edit or a command.
    pub fn add_to(&self, located: &Located, signals: &mut Signals) {
        let links = self.edited.iter().find(|(linked, _)| linked.entry.id == located.entry.id).map(|(_, links)| links);
        links.into_iter().flatten().for_each(|(signal, value)| signals.set(*signal, *value));
        let is_here =
            [Signal::EditedCode, Signal::EditedArea, Signal::EditedFile].into_iter().any(|it| signals.has(it));
        signals.set(Signal::Elsewhere, !located.entry.anchors.is_empty() && !is_here);
        if adr::is_decision(located) {
            self.bearings.add_to(&located.file, signals);
        }
    }
}

pub(super) fn linked(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    checkout: &Checkout,
    moment: &Moment,
    chat: Option<&str>,
) -> Result<Linked> {
    let Some(project) = catalog.project().filter(|_| !moment.places.is_empty() || !moment.actions.is_empty()) else {
        return Ok(Linked::default());
    };
    let log = adr::decision_log(call, &catalog.own.team);
    let citing = if log.all.is_empty() || moment.actions.is_empty() {
        Citing::default()
    } else {
        Citing::of(&project.tracker, call)
    };
    let paths: Vec<RelPath> = moment.places.iter().map(|place| place.path.clone()).collect();
    let records = anchors::place_around(catalog, call, view, &paths)?;
    let links = Links { records, log, citing, definitions: definitions::definitions(catalog, checkout, false) };
    let is_weighed = !links.log.all.is_empty() && !moment.actions.is_empty();
    let bearings = if is_weighed { Bearings::at_step(&links.log, &links.citing, moment) } else { Bearings::default() };
    let located = |item: &links::Linked<'_>| match item {
        links::Linked::Record(placed) => Some(placed.located.clone()),
        links::Linked::Adr(decision) => decision
            .located(&catalog.own.team)
            .filter(|it| links.log.is_current(decision) && view.sees(it.store.origin, &it.entry.standing)),
    };
    let (mut edited, mut read) = (HashMap::<Id, (Located, Vec<(Signal, f32)>)>::new(), Vec::<(Located, f32)>::new());
    for located in bearings.best(&links.log).filter_map(|it| located(&links::Linked::Adr(it.clone()))) {
        edited.insert(located.entry.id.clone(), (located, Vec::new()));
    }
    // Links need the file's symbols, and most files have no link.
    for place in moment.places.iter().filter(|_| !links.records.is_empty() || !links.log.all.is_empty()) {
        if place.is_edit {
            for (item, signal, value) in at_edit(&links, checkout, place) {
                let Some(located) = located(&item) else { continue };
                edited.entry(located.entry.id.clone()).or_insert((located, Vec::new())).1.push((signal, value));
            }
        } else {
            read.extend(
                at_read(&links, checkout, place).iter().filter_map(|(item, focus)| Some((located(item)?, *focus))),
            );
        }
    }
    let sent = chat.filter(|_| !read.is_empty()).map(|chat| chat_state::sent_to(catalog, chat)).unwrap_or_default();
    read.retain(|(located, _)| !sent.contains(&sent_mark(&located.entry)));
    let mut edited: Vec<_> = edited.into_values().collect();
    edited.sort_by(|(a, _), (b, _)| a.entry.id.cmp(&b.entry.id));
    Ok(Linked { edited, read, bearings })
}

fn at_edit<'a>(links: &'a Links<'_>, checkout: &Checkout, place: &Place) -> Vec<(links::Linked<'a>, Signal, f32)> {
    let code = checkout.code(&place.path);
    let in_file = links.at(&Subject::of_file(&place.path, code.clone()));
    // Where a file has many links of one kind, each says less.
    let share = |is_alike: fn(&Basis) -> bool| {
        1.0 / (in_file.iter().filter(|link| is_alike(&link.basis)).count() as f32).sqrt()
    };
    let is_citation = |basis: &Basis| matches!(basis, Basis::Cited(_) | Basis::ReplacesCited(_));
    let is_naming = |basis: &Basis| matches!(basis, Basis::NamesFile(_) | Basis::NamesSymbol(_));
    let mut found = Vec::new();
    for Link { item, basis, .. } in &in_file {
        let signals = match basis {
            Basis::Anchor(anchor) if anchor.lines.is_none() && anchor.symbol.is_none() => {
                vec![(Signal::EditedArea, 1.0)]
            }
            Basis::Anchor(_) => vec![(Signal::EditedFile, 1.0)],
            Basis::Cited(line) | Basis::ReplacesCited(line) => {
                let is_above = |lines: Lines| (lines.first.saturating_sub(COMMENT_LINES)..=lines.last).contains(line);
                vec![
                    (Signal::CitedInFile, share(is_citation)),
                    (Signal::CitedHere, place.lines.is_some_and(is_above).into()),
                ]
            }
            Basis::NamesFile(_) | Basis::NamesSymbol(_) => {
                let fewness = (1.0 - links.log.all.len() as f32 / MANY_ADRS).max(0.0);
                vec![(Signal::NamesFile, share(is_naming)), (Signal::NamesFileAmongFew, share(is_naming) * fewness)]
            }
            Basis::NamesFolder => Vec::new(),
            Basis::CitedByCommits(ties) => {
                vec![(Signal::CommitsInFile, ties.file.ln_1p()), (Signal::CommitsInFolder, ties.folder.ln_1p())]
            }
        };
        found.extend(signals.into_iter().map(|(signal, value)| (item.clone(), signal, value)));
    }
    let Some((code, lines)) = code.zip(place.lines) else { return found };
    for Link { item, nearness, basis } in links.at(&Subject::of_lines(&code, lines)) {
        let signal = match basis {
            Basis::Anchor(_) if nearness <= Nearness::Around => Signal::EditedCode,
            Basis::Cited(_) | Basis::ReplacesCited(_) if nearness == Nearness::Here => Signal::CitedHere,
            Basis::NamesSymbol(_) => Signal::NamesCode,
            _ => continue,
        };
        found.push((item, signal, 1.0));
    }
    found
}

/// What a person tied to the lines that were read, with how much the read was about it.
fn at_read<'a>(links: &'a Links<'_>, checkout: &Checkout, place: &Place) -> Vec<(links::Linked<'a>, f32)> {
    let code = checkout.code(&place.path);
    let length = code.as_ref().map_or(1, |code| code.file.text().lines().count().max(1) as u32);
    let read =
        place.lines.map_or(Lines { first: 1, last: length }, |lines| Lines { last: lines.last.min(length), ..lines });
    let focused = |Link { item, basis, .. }: Link<'a>| match basis {
        Basis::Anchor(anchor) => match anchor.lines {
            Some(lines) => (lines.first <= read.last && read.first <= lines.last).then(|| (item, focus(read))),
            None => Some((item, 1.0)),
        },
        // An ADR is long, and one citation rarely makes a read about it.
        Basis::Cited(line) | Basis::ReplacesCited(line) => read.contains(line).then(|| (item, focus(read) / 2.0)),
        _ => None,
    };
    links.at(&Subject::of_file(&place.path, code)).into_iter().filter_map(focused).collect()
}
