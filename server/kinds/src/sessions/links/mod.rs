//! The links from code to chats: a chat's edit wrote the lines, or it names the symbol. Time and reads are no link.

mod lines;
mod traces;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use jiff::Timestamp;
use tacit_extract::mentions::is_distinctive;
use tacit_index::chat_links::Trace;
use tacit_knowledge::Catalog;
use tacit_model::{Folder, Id, Lines, Origin, RelPath, Result, Standing, State, View};
use tacit_project::Call;
use tacit_provenance::{definitions::Definitions, subject::Subject};

use super::{
    files::{Part, Saved, Turn, joined, read},
    written::digest,
};
use lines::FileLines;
use traces::{BY_AGENT, BY_PERSON};

pub(super) use traces::forget_links;

/// A name that agents used in more chats than these is everyday talk.
const MOST_NAMING_CHATS: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub enum ChatBasis {
    /// `count` of the place's lines, from the first to the last of `lines`, hold what the turn's edits wrote.
    /// `in_file` counts those of all the file.
    Wrote { lines: Lines, count: usize, in_file: usize },
    /// Only one symbol has this name.
    Names { symbol: String, by_person: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChatLink {
    pub chat: Id,
    /// From 1.
    pub turn: usize,
    pub at: Option<Timestamp>,
    pub basis: ChatBasis,
}

/// Enough of a chat to tell what was going on at a turn.
pub struct TurnsAround {
    pub agent: String,
    /// The number of the first of `turns`.
    pub first: usize,
    pub turns: Vec<Turn>,
}

/// It reads only the turn's part of the chat and the two beside it.
pub fn turns_around(catalog: &Catalog, link: &ChatLink) -> Option<TurnsAround> {
    let saved = Saved { store: &catalog.own.private, id: &link.chat };
    let files = saved.part_files().ok()?;
    let own = files.iter().rposition(|file| file.stem().parse().is_ok_and(|first: usize| first <= link.turn))?;
    let near = files[own.saturating_sub(1)..files.len().min(own + 2)].iter();
    let parts: Vec<Part> = near.map(|file| read(saved.store, file)).collect::<Result<_>>().ok()?;
    let agent = parts.first()?.agent.split('/').next()?.to_owned();
    Some(TurnsAround { agent, first: parts[0].first, turns: joined(&parts) })
}

/// Brings the links of all chats up to date, so that no hook or hover has to.
pub fn link_chats(catalog: &Catalog, call: &Call) -> Result<()> {
    traces::current(catalog, call).map(drop)
}

/// The turns that wrote the most of a place come first, then the newest. Those that only name it follow, one a chat.
pub fn chat_links(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    definitions: &Definitions,
    subject: &Subject,
) -> Result<Vec<ChatLink>> {
    let scope = catalog.own.private.scope();
    let standing = Standing { folder: Folder::Sessions, scope, state: State::Live, recallable: true };
    let Some(code) = subject.code.as_ref().filter(|_| view.sees(Origin::Own, &standing)) else {
        return Ok(Vec::new());
    };
    let Some(mut index) = traces::current(catalog, call)? else { return Ok(Vec::new()) };
    let file = FileLines::of(code.file.text());
    let symbol = subject.symbol().filter(|it| !it.local && is_distinctive(it.short_name()));
    let name = symbol.and_then(|symbol| digest(symbol.short_name()));
    let mut wanted = file.digests(|line| subject.lines.is_none_or(|lines| lines.contains(line)));
    wanted.extend(name.into_iter().flat_map(|name| [name | BY_PERSON, name | BY_AGENT]));
    wanted.sort_unstable();
    let (edits, mut naming): (Vec<Trace>, _) = index.holding(&wanted)?.into_iter().partition(|it| it.path.is_some());

    let mut links = wrote(edits, &file, definitions, subject);
    let Some((symbol, name)) = symbol.zip(name).filter(|_| !naming.is_empty()) else { return Ok(links) };
    let is_only_one =
        |found: Vec<(RelPath, String)>| found.iter().all(|it| it.0 == subject.path && it.1 == symbol.name);
    if definitions.of(symbol.short_name()).is_none_or(is_only_one) {
        let by_person = |trace: &Trace| trace.digests.contains(&(name | BY_PERSON));
        let is_rare = naming.iter().map(|trace| &trace.chat).collect::<BTreeSet<_>>().len() <= MOST_NAMING_CHATS;
        naming.retain(|trace| is_rare || by_person(trace));
        naming.sort_by_key(|trace| Reverse((by_person(trace), trace.at, trace.turn)));
        for trace in naming {
            let basis = ChatBasis::Names { symbol: symbol.name.clone(), by_person: by_person(&trace) };
            links.extend(link(&trace, basis).filter(|new| links.iter().all(|known| known.chat != new.chat)));
        }
    }
    Ok(links)
}

fn link(trace: &Trace, basis: ChatBasis) -> Option<ChatLink> {
    let at = trace.at.and_then(|at| Timestamp::from_second(at).ok());
    Some(ChatLink { chat: trace.chat.parse().ok()?, turn: trace.turn as usize, at, basis })
}

fn wrote(mut edits: Vec<Trace>, file: &FileLines, definitions: &Definitions, subject: &Subject) -> Vec<ChatLink> {
    let mut origins: HashMap<RelPath, FileLines> = HashMap::new();
    let mut turns: BTreeMap<(&str, u32), (&Trace, BTreeSet<u32>, usize)> = BTreeMap::new();
    // A chat that writes a file anew repeats its own lines, whose reason lies with the turn that first wrote them.
    let mut taken: BTreeSet<(&str, u32)> = BTreeSet::new();
    edits.sort_by_key(|edit| edit.turn);
    for edit in &edits {
        let Some(path) = edit.path.as_ref().and_then(|path| path.parse::<RelPath>().ok()) else { continue };
        let (held, checkout) = (file.holding(&edit.digests), definitions.checkout);
        // So it is with a folder that was moved up, and with a work tree inside the checkout that was removed.
        let is_same_file = || path.as_str().ends_with(&format!("/{}", subject.path)) && !checkout.has(&path);
        let read = |path: &RelPath| FileLines::of(&checkout.text(path).unwrap_or_default());
        if path == subject.path
            || is_same_file()
            || held.may_have_moved() && held.has_moved(origins.entry(path.clone()).or_insert_with_key(read))
        {
            let turn = turns.entry((&edit.chat, edit.turn)).or_insert((edit, BTreeSet::new(), 0));
            turn.2 += held.numbers.len();
            let here = held.numbers.into_iter().filter(|line| subject.lines.is_none_or(|lines| lines.contains(*line)));
            turn.1.extend(here.filter(|line| taken.insert((&edit.chat, *line))));
        }
    }
    let mut turns: Vec<_> = turns.into_values().collect();
    turns.sort_by_key(|(trace, lines, _)| Reverse((lines.len(), trace.at)));
    let linked = turns.into_iter().filter_map(|(trace, numbers, in_file)| {
        let lines = Lines { first: *numbers.first()?, last: *numbers.last()? };
        link(trace, ChatBasis::Wrote { lines, count: numbers.len(), in_file })
    });
    linked.collect()
}
