//! Turns a chat's files into entries: one for the chat, and one for each piece of each turn.

use tacit_extract::transcript::Role;
use tacit_knowledge::catalog::{Reader, Reading, Store, StoreKind};
use tacit_model::{Actor, Entry, Error, Folder, Id, Passage, RelPath, Result, Revision, Signature, details};
use tacit_text::{chunks, clip, counted, first_sentence, one_line};

use super::{
    files::{HEADER, Header, Part, TOP, read},
    outcome::{closes_a_matter, ruling_in, takes_back},
    substance::has_substance,
};

/// The kinds of entry.
pub const CHAT: &str = "chat";

pub(super) const PROMPT: &str = "chat-prompt";

pub const REPLY: &str = "chat-reply";

/// Tags a piece that lays down a rule or closes a matter, so that no chat must be read to find those.
pub(super) const RULING: &str = "ruling";

/// With its title, a piece is about what the model reads.
const PIECE_CHARS: usize = 800;

/// A reply's title is its prompt, so it is found by the question that it answers and shown with it.
const TITLE_CHARS: usize = 200;

pub struct Sessions;

impl Reader for Sessions {
    fn name(&self) -> &'static str {
        TOP
    }

    fn serves(&self, store: StoreKind) -> bool {
        matches!(store, StoreKind::Private | StoreKind::Chats)
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json"]
    }

    /// A save tells the index of what it changed, so only a chat that comes or goes needs a look.
    fn watched(&self, store: &Store) -> Vec<RelPath> {
        store.shelf.own(TOP).into_iter().collect()
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        let chat: Id = file.parent().name().parse()?;
        let entries = match file.name() {
            HEADER => vec![chat_entry(store, &chat, &read(store, file)?)?],
            _ => pieces(store, &chat, &read(store, file)?)?,
        };
        Ok(Reading { entries, problems: Vec::new() })
    }
}

pub(super) fn chat_entry(store: &Store, id: &Id, header: &Header) -> Result<Entry> {
    let place = format!("{TOP}/{id}").parse()?;
    let mut entry = Entry::new(Folder::Sessions, store.scope(), id.clone(), place, CHAT, &header.title);
    let agent = header.agent.split('/').next().unwrap_or_default();
    let day = header.updated.map(|at| at.strftime(", the last on %Y-%m-%d").to_string()).unwrap_or_default();
    let summary = format!("{} with {agent}{day}.", counted(header.turns, "turn"));
    (entry.summary, entry.overview) = (summary, header.opening.clone());
    entry.text.clone_from(&header.title);
    entry.revision = Revision::of(serde_json::to_vec(header).map_err(Error::internal)?);
    entry.generated = Signature { by: Actor::Agent(header.agent.clone()), at: header.updated };
    entry.details = details::Chat { turns: header.turns, ..Default::default() }.into();
    Ok(entry)
}

fn pieces(store: &Store, chat: &Id, part: &Part) -> Result<Vec<Entry>> {
    let (mut entries, mut prompt) = (Vec::new(), None);
    for (n, turn) in part.turns.iter().enumerate() {
        let number = part.first.saturating_add(n);
        let start = || clip(&one_line(&turn.text), TITLE_CHARS);
        if turn.role == Role::User {
            prompt = Some((number, start()));
        }
        let (exchange, title) = prompt.clone().unwrap_or_else(|| (number, start()));
        let reply = part.turns.get(n + 1).filter(|next| next.role == Role::Assistant);
        let is_answered = || reply.is_some_and(|reply| has_substance(&reply.text, &title));
        // A bare question helps nobody, and a short prompt is recalled as the title of its reply.
        let (kind, by, recallable) = match turn.role {
            Role::User => (PROMPT, Actor::Person("the user".to_owned()), title.ends_with('…') && is_answered()),
            Role::Assistant => (
                REPLY,
                Actor::Agent(part.agent.clone()),
                has_substance(&turn.text, if prompt.is_some() { &title } else { "" }),
            ),
        };
        for (piece, text) in chunks(&turn.text, PIECE_CHARS).into_iter().enumerate() {
            let name = if piece == 0 { number.to_string() } else { format!("{number}.{}", piece + 1) };
            let (id, place) = (format!("{chat}-{name}").parse()?, format!("{TOP}/{chat}/{name}").parse()?);
            let mut entry = Entry::new(Folder::Sessions, store.scope(), id, place, kind, &title);
            (entry.summary, entry.overview, entry.text) = (first_sentence(text), text.to_owned(), text.to_owned());
            entry.passages = vec![Passage { text: text.to_owned(), location: Some(format!("turn {number}")) }];
            entry.revision = Revision::of(text);
            let is_ruling = match turn.role {
                // A longer prompt is a brief or a paste, and seldom in the person's own words.
                Role::User => turn.text.len() <= 2 * PIECE_CHARS && ruling_in(text).is_some(),
                Role::Assistant => piece == 0 && closes_a_matter(&turn.text),
            };
            entry.tags.extend(is_ruling.then(|| RULING.to_owned()));
            // An amendment must be found even if its reply is only "Done."
            let may_amend = turn.role == Role::User && piece == 0 && takes_back(text);
            entry.standing.recallable = recallable || is_ruling || may_amend;
            entry.generated = Signature { by: by.clone(), at: turn.at };
            entry.details = details::ChatPiece { turn: number, exchange }.into();
            entries.push(entry);
        }
    }
    Ok(entries)
}

/// The chat that an entry is, or is a piece of.
pub fn chat_of(entry: &Entry) -> Option<Id> {
    entry.place.parts().nth(1).filter(|_| entry.standing.folder == Folder::Sessions)?.parse().ok()
}

/// The chat of a piece, and the number of its turn.
pub fn turn_of(entry: &Entry) -> Option<(Id, usize)> {
    Some((chat_of(entry)?, entry.details.chat_piece()?.turn))
}

/// The same for all pieces of one prompt and its reply.
pub(super) fn exchange_of(entry: &Entry) -> Option<(Id, usize)> {
    Some((chat_of(entry)?, entry.details.chat_piece()?.exchange))
}
