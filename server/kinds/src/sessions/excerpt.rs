//! The turns of a saved chat around one of them: to find how its thread came out, and for an agent that wants more.

use std::{collections::HashSet, ops::Range};

use jiff::Timestamp;
use tacit_extract::transcript::Role;
use tacit_knowledge::{
    Catalog, Content,
    catalog::{Located, Reader, Store},
    summaries,
};
use tacit_model::{Folder, Id, Purpose, Result};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_text::clip;

use super::{
    files::{Part, Saved, Turn, joined, read},
    outcome::{Conclusion, Topic, Voice, shortened},
    reader::{Sessions, chat_entry, turn_of},
};
use crate::proposals::Proposal;

/// A thread is followed this many turns back and on. It ends later than it is found, more often than it began earlier.
const TURNS_BEFORE: usize = 14;
const TURNS_AFTER: usize = 24;

/// What an agent is shown on each side of a turn that it opens, in turns and in characters of each.
const OPENED_TURNS: usize = 3;
const OPENED_CHARS: usize = 6000;
const BESIDE_CHARS: usize = 1200;

/// A summary stands in for a reply if it is this much like the conclusion. One of a whole wandering chat is not.
const SUMMARY_LIKENESS: f32 = 0.25;

/// A run of one chat's turns.
pub struct Excerpt {
    pub chat: Id,
    /// The number of the first, from 1.
    pub first: usize,
    pub turns: Vec<Turn>,
}

impl Excerpt {
    /// Enough to follow the thread of turn `number`. Only the files that hold those turns are read.
    pub fn around(store: &Store, chat: &Id, number: usize) -> Result<Self> {
        Self::of(store, chat, number.saturating_sub(TURNS_BEFORE)..number.saturating_add(TURNS_AFTER))
    }

    /// It starts and ends with a prompt where the chat has one, so that no reply is parted from what was said to it.
    fn of(store: &Store, chat: &Id, numbers: Range<usize>) -> Result<Self> {
        let files = Saved { store, id: chat }.part_files()?;
        let starts: Vec<usize> = files.iter().map(|file| file.stem().parse().unwrap_or(0)).collect();
        let from = starts.iter().rposition(|start| *start <= numbers.start).unwrap_or(0);
        let wanted = files.iter().zip(&starts).skip(from).take_while(|(_, start)| **start <= numbers.end);
        let parts: Vec<Part> = wanted.map(|(file, _)| read(store, file)).collect::<Result<_>>()?;
        let (first, mut turns) = (parts.first().map_or(1, |part| part.first), joined(&parts));
        let is_reply = |at: usize| turns.get(at).is_some_and(|turn| turn.role == Role::Assistant);
        let (start, end) = (numbers.start.saturating_sub(first), numbers.end.saturating_sub(first));
        let (start, end) = (start.saturating_sub(is_reply(start).into()), end + usize::from(is_reply(end.max(1) - 1)));
        turns.truncate(end);
        turns.drain(..start.min(turns.len()));
        Ok(Self { chat: chat.clone(), first: first + start, turns })
    }

    /// Where turn `number` is among `turns`.
    pub fn index_of(&self, number: usize) -> Option<usize> {
        number.checked_sub(self.first).filter(|index| *index < self.turns.len())
    }

    /// The time of a conclusion's last quote.
    pub fn time_of(&self, conclusion: &Conclusion) -> Option<Timestamp> {
        self.turns.get(conclusion.turns())?.iter().rev().find_map(|turn| turn.at)
    }
}

/// Puts a chat model's summary in place of the closing reply, if one was written of this topic since. The person's own
/// words stay, and so does a recap. `through` is the number of the conclusion's last turn.
pub fn with_model_summary(catalog: &Catalog, store: &Store, chat: &Id, through: usize, conclusion: &mut Conclusion) {
    let Some(header) = Saved { store, id: chat }.header().ok().filter(|_| !conclusion.has_recap) else { return };
    let committed = (through..=header.turns).find_map(|turns| {
        let file =
            Proposal::file(&commit_id(chat, turns)).ok().filter(|file| file.under(store.shelf.base()).exists())?;
        Some(Proposal::read(store, &file).ok()?.0.summary)
    });
    let summarised = chat_entry(store, chat, &header)
        .ok()
        .and_then(|entry| summaries::kept(&summaries::summary_file(catalog, chat.as_str(), &entry.revision)));
    let (texts, topic) =
        (committed.into_iter().chain(summarised.map(|it| it.overview)).collect::<Vec<_>>(), conclusion.topic());
    let paragraphs = texts.iter().flat_map(|text| text.split("\n\n"));
    let best = paragraphs.map(|text| (Topic::of(text).likeness(&topic), text)).max_by(|a, b| a.0.total_cmp(&b.0));
    let reply = conclusion.quotes.iter_mut().find(|quote| quote.voice == Voice::Answered);
    if let Some((reply, (_, summary))) = reply.zip(best.filter(|(likeness, _)| *likeness >= SUMMARY_LIKENESS)) {
        (reply.voice, reply.text) = (Voice::Summarised, summary.to_owned());
    }
}

/// A commit is named after its chat and the number of turns that it covers, so no turn is paid for twice.
pub fn commit_id(chat: &Id, turns: usize) -> Id {
    Id::derived(&format!("commit {chat} {turns}"))
}

/// For an agent that names a piece which search or recall could have given it: that turn, with those beside it.
pub fn read_around(catalog: &Catalog, call: &Call, reference: &str) -> Result<Option<Content>> {
    let address = catalog.address(reference)?;
    let is_piece = |located: &Located| located.reader.name() == Sessions.name() && turn_of(&located.entry).is_some();
    let id = Some(address.place.as_str()).filter(|name| name.contains('-')).and_then(|name| name.parse::<Id>().ok());
    if call.viewer.is_person() || id.is_none() && address.folder() != Some(Folder::Sessions) {
        return Ok(None);
    }
    let view = catalog.view(call, Purpose::Search)?;
    let found = catalog.gather(call, &view, &catalog.own_stores(), |index, filter| {
        Ok(Vec::from_iter(match &id {
            Some(id) => index.by_id(filter, id)?,
            None => index.by_place(filter, &address.place)?,
        }))
    })?;
    let is_named = |located: &&Located| is_piece(located) && (id.is_some() || located.address() == address);
    let Some(piece) = found.iter().filter(is_named).find_map(|located| located.reread(&view)) else { return Ok(None) };
    let Some((chat, number)) = turn_of(&piece.entry) else { return Ok(None) };
    let excerpt = Excerpt::of(&piece.store, &chat, number.saturating_sub(OPENED_TURNS)..number + OPENED_TURNS + 1)?;
    let topic = Topic::of(&piece.entry.text);
    let shown = (excerpt.first..).zip(&excerpt.turns).map(|(n, turn)| {
        let most = if n == number { OPENED_CHARS } else { BESIDE_CHARS };
        let text = match turn.role {
            Role::Assistant if turn.text.chars().nth(most).is_some() => {
                format!("[shortened]\n{}", shortened(&turn.text, &topic, &HashSet::new(), most))
            }
            _ => clip(&turn.text, most),
        };
        format!("### {}\n\n{text}\n", turn.heading(n))
    });
    Ok(Some(Content::new(judgement::item(catalog, call, &piece), shown.collect::<Vec<_>>().join("\n"))))
}
