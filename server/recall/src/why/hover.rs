//! The short form of `why`, for a name under the pointer.

use std::ops::Range;

use tacit_codemap::{history::History, locate::Location};
use tacit_knowledge::Catalog;
use tacit_model::{Folder, Item, Lines, Origin, Purpose, RelPath, Result};
use tacit_project::{Call, tracker::Patience};
use tacit_provenance::{
    adr::{self, Citing, citations},
    anchors,
    definitions::{self, Definition, name_at},
    history::{self, COMMIT},
    links::{Basis, Links},
    subject::{Nearness, Subject},
};

use super::{Bearing, Knowledge, known_about, story};

/// A hover shares its box with the language's own, and must not need scrolling.
const MOST_KNOWN: usize = 3;

const MOST_COMMITS: usize = 2;

/// A pull request and a passage come only while there are fewer.
const MOST_ITEMS: usize = 4;

#[derive(Clone, Debug)]
pub struct Hover {
    /// The bytes of the text that it is about.
    pub range: Range<usize>,
    /// Empty only beside a notice. One that is about this very place has the text to show as its `snippet`.
    pub items: Vec<Item>,
    /// How many more records and ADRs `why` has.
    pub more: usize,
    /// Why the history is short or missing.
    pub notice: Option<String>,
}

/// What to show at byte `offset` of `text`, which is the file at `path` as the editor has it. It never waits for git.
pub fn hover(catalog: &Catalog, call: &Call, path: &RelPath, text: &str, offset: usize) -> Result<Option<Hover>> {
    let (Some(project), stop) = (catalog.project(), call.stopper()) else { return Ok(None) };
    let (checkout, view) =
        (project.tracker.checkout(&stop).with_buffer(path, text), catalog.view(call, Purpose::Search)?);
    let (Some(code), Some(before)) = (checkout.code(path), text.get(..offset)) else { return Ok(None) };
    let links = Links {
        citing: Citing::default(),
        records: anchors::place_in_buffer(catalog, call, &view, &checkout, path, Patience::None)?,
        log: adr::decision_log(call, &catalog.own.team),
        definitions: definitions::definitions(catalog, &checkout, false),
    };
    let known = Knowledge { call, view, links };
    let defined = code.file.symbols().iter().position(|symbol| symbol.name_bytes.contains(&offset));
    let (mut range, mut found, mut history) = (offset..offset, Vec::new(), History::default());
    let (mut review, mut passage) = (None, None);
    if let Some(index) = defined {
        let (subject, symbol) = (Subject::of_symbol(&code, index), &code.file.symbols()[index]);
        (range, found) = (symbol.name_bytes.clone(), known_about(catalog, &known, &subject));
        // What holds for a whole folder, or an ADR that only names the file, would be on every name in it.
        found.retain(|it| it.nearness < Nearness::File || it.nearness == Nearness::File && !it.is_adr);
        if project.git.is_some() && known.view.enters(Origin::Own, Folder::Code) {
            history = subject.history_so_far(&project.tracker);
            let told = story::told(catalog, &known, &subject, &history.commits, false)?;
            review = told.into_iter().find(|item| item.kind != COMMIT);
        }
        let documents = subject.likely_documents(&known.links.definitions);
        passage = story::written(catalog, &known, &subject, &documents)?.into_iter().flatten().next();
    } else if let Some(name) = name_at(&code, offset) {
        let anchored = known.links.records.iter().flat_map(|placed| placed.pairs());
        let anchored: Vec<Definition> =
            anchored.filter_map(|(_, place)| Some((place.path.clone(), place.symbol.clone()?))).collect();
        let used = (!anchored.is_empty() || !known.links.log.all.is_empty())
            .then(|| known.links.definitions.used_at(&code, name.clone(), &anchored));
        let used = used.flatten().and_then(|definition| Subject::of_definition(&known.links.definitions, &definition));
        (range, found) = (name, used.map(|subject| known_about(catalog, &known, &subject)).unwrap_or_default());
        found.retain(|it| it.nearness == Nearness::Here);
    }
    let line = before.matches('\n').count() as u32 + 1;
    let has_range = |(_, place): (_, &Location)| {
        place.path == *path && place.symbol.is_none() && place.lines.is_some_and(|lines| lines.contains(line))
    };
    let is_cited = || citations(&known.links.log, &code).iter().any(|(.., cited)| *cited == line);
    if defined.is_none() && (known.links.records.iter().flat_map(|placed| placed.pairs()).any(has_range) || is_cited())
    {
        let is_on_line = |it: &Bearing| match &it.basis {
            Basis::Anchor(place) => place.symbol.is_none() && place.lines.is_some_and(|lines| lines.contains(line)),
            Basis::Cited(cited) | Basis::ReplacesCited(cited) => *cited == line,
            _ => false,
        };
        let on_line =
            known_about(catalog, &known, &Subject::of_lines(&code, Lines { first: line, last: line })).into_iter();
        let new: Vec<_> =
            on_line.filter(|it| is_on_line(it) && found.iter().all(|other| other.item.id != it.item.id)).collect();
        found.extend(new.into_iter().map(|it| Bearing { nearness: Nearness::Here, ..it }));
    }

    found.sort_by_key(|it| it.nearness);
    let more = found.len().saturating_sub(MOST_KNOWN);
    let shorten =
        |Bearing { nearness, item, .. }| Item { snippet: item.snippet.filter(|_| nearness == Nearness::Here), ..item };
    let mut items: Vec<Item> = found.into_iter().take(MOST_KNOWN).map(shorten).collect();
    let room = if items.is_empty() { MOST_COMMITS } else { 1 };
    for commit in history.commits.iter().filter(|commit| commit.explains).take(room) {
        items.push(history::commit_item(catalog, commit)?);
    }
    let hovered = match defined {
        Some(index) => Some(Subject::of_symbol(&code, index)),
        None => text[offset..]
            .starts_with(char::is_alphanumeric)
            .then(|| Subject::of_lines(&code, Lines { first: line, last: line })),
    };
    items.extend(hovered.and_then(|subject| super::chats::hovered(catalog, &known, &subject, defined.is_some())));
    items.extend(review.into_iter().chain(passage).take(MOST_ITEMS.saturating_sub(items.len())));
    let notice = history.gap.map(|gap| gap.to_string());
    Ok((!items.is_empty() || notice.is_some()).then_some(Hover { range, items, more, notice }))
}
