//! The short form of `why`, for a name under the pointer.

use super::Bearing;
use std::ops::Range;
use tacit_provenance::{
    adr::Citing,
    links::{Basis, Links},
};

use tacit_codemap::{history::History, locate::Location};
use tacit_knowledge::Catalog;
use tacit_model::{Folder, Item, Lines, Origin, Purpose, RelPath, Result, State, Status};
use tacit_project::{Call, tracker::Patience};
use tacit_provenance::{
    adr::{self, citations},
    anchors,
    definitions::{self, Definition, name_at},
    history::{self, COMMIT},
    pulls::link_of,
    subject::{Nearness, Subject},
};
use tacit_text::{markdown_text, one_line};

use super::{
    Knowledge,
    excerpt::{excerpt, with_code},
    known_about,
};

/// A hover shares its box with the language's own, and must not need scrolling.
const MOST_KNOWN: usize = 3;

const MOST_COMMITS: usize = 2;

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
    if let Some(index) = defined {
        let (subject, symbol) = (Subject::of_symbol(&code, index), &code.file.symbols()[index]);
        (range, found) = (symbol.name_bytes.clone(), known_about(catalog, &known, &subject));
        // What holds for a whole folder, or an ADR that only names the file, would be on every name in it.
        found.retain(|it| it.nearness < Nearness::File || it.nearness == Nearness::File && !it.is_adr);
        if project.git.is_some() && known.view.enters(Origin::Own, Folder::Code) {
            history = subject.history_so_far(&project.tracker);
        }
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
    let notice = history.gap.map(|gap| gap.to_string());
    Ok((!items.is_empty() || notice.is_some()).then_some(Hover { range, items, more, notice }))
}

impl Hover {
    /// `link` gives the URL that opens a record or an ADR in this editor. No text of theirs becomes markup.
    pub fn markdown(&self, link: &dyn Fn(&Item) -> Option<String>) -> String {
        let inert = |text: &str| markdown_text(&one_line(text));
        let linked = |text: &str, url: Option<String>| {
            let text = with_code(&one_line(text));
            url.map_or(text.clone(), |url| format!("[{text}](<{url}>)"))
        };
        let block = |item: &Item| {
            let commit = item.details.commit();
            let url = commit.map_or_else(|| link(item), |commit| commit.url.clone());
            let mut head = format!("**{}**  \n{}", linked(&item.title, url.clone()), inert(&caption(item)));
            for label in commit.iter().flat_map(|commit| &commit.links) {
                let source = item.sources.iter().find(|source| source.title.as_ref() == Some(label));
                head.push_str(&format!(" · {}", linked(label, source.map(|source| source.resource.clone()))));
            }
            if let Some(reason) = &item.stale {
                let diff = url.map(|url| format!(" · {}", linked("see what changed", Some(url)))).unwrap_or_default();
                head.push_str(&format!("  \n⚠ {}{diff}", inert(&format!("May be stale: {reason}"))));
            }
            let text = excerpt(item);
            if text.is_empty() { head } else { format!("{head}\n\n{text}") }
        };
        let more = (self.more > 0).then(|| format!("{} more in `tacit why`", self.more));
        let notice = self.notice.as_ref().map(|notice| format!("Tacit: {}", with_code(&one_line(notice))));
        self.items.iter().map(block).chain(more).chain(notice).collect::<Vec<_>>().join("\n\n---\n\n")
    }
}

/// What an item of `why` is, who stands behind it and how it bears on the place.
pub fn caption(item: &Item) -> String {
    let date = item.updated.map(|at| at.strftime("%Y-%m-%d").to_string());
    let parts = match item.details.adr() {
        Some(adr) => {
            let name = &adr.name;
            let status = match (adr.replacement(), item.status) {
                (Some(successor), _) => format!("superseded by {successor}"),
                (None, Some(Status::Draft)) => match &adr.unknown_status {
                    Some(written) => format!("unknown status \"{written}\""),
                    None => "proposed".to_owned(),
                },
                (None, Some(Status::Deprecated)) => "no longer in force".to_owned(),
                (None, _) => "accepted".to_owned(),
            };
            [Some(name.parse::<u32>().map_or("ADR".to_owned(), |number| format!("ADR {number}"))), Some(status), date]
        }
        None if item.details.chat_piece().is_some() => {
            [item.author.as_ref().map(|agent| format!("chat with {agent}")), Some("private".to_owned()), date]
        }
        None if item.kind == COMMIT => [Some(format!("commit {}", item.id)), item.author.clone(), date],
        None if link_of(&item.kind, &item.sources).is_some() => {
            let outside = if item.state == Some(State::Draft) { " (not shown to agents)" } else { "" };
            [Some(item.kind.replace('-', " ")), item.author.as_ref().map(|name| format!("{name}{outside}")), date]
        }
        // A passage of a file.
        None if item.author_kind.is_none() => [None, None, None],
        None => [
            Some(item.kind.clone()),
            (item.status == Some(Status::Draft)).then(|| "draft".to_owned()),
            Some(item.byline()),
        ],
    };
    parts.into_iter().chain([item.location.clone()]).flatten().collect::<Vec<_>>().join(" · ")
}
