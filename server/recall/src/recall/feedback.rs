//! "Not useful" and "Mute": one person's say over what recall sends. It is private, and changes no record.

use std::{
    collections::{BTreeSet, HashSet},
    fs,
};

use serde::{Deserialize, Serialize};
use tacit_kinds::sessions::chat_of;
use tacit_knowledge::{Catalog, catalog::Store, matching::Probe, meaning};
use tacit_model::{Address, Code, Digest, Entry, Error, Folder, Id, Item, RelPath, Result};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_text::key_words;

use super::trace::{Outcome, Trace, newest_first};

const FILE: &str = "feedback.json";

/// Two prompts ask the same if their vectors are this close, or they have this share of their words in common.
const ALIKE_COSINE: f32 = 0.7;

const ALIKE_WORDS: f32 = 0.5;

/// Each costs a vector when its item comes up, so an item's oldest go.
const VERDICTS_AN_ITEM: usize = 8;

/// Chats fill no more of a recall's slots than this: a topic that many chats touched would fill every slot with echoes.
const SLOTS_FOR_CHATS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Feedback {
    /// Holds the item back from prompts like that of a turn in `recall`: by default the last turn that sent it.
    NotUseful { turn: Option<String> },
    /// Holds it back from every prompt. A chat is muted with all of its pieces.
    Mute,
    /// Takes back both.
    Unmute,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Wishes {
    pub muted: BTreeSet<Id>,
    pub not_useful: Vec<Verdict>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Verdict {
    pub id: Id,
    /// Of the text that was judged. A corrected text gets another chance.
    text: Digest,
    /// Redacted. There are none if the item came up because its file was read.
    searches: Vec<String>,
}

impl Wishes {
    pub fn of(store: &Store) -> Result<Self> {
        let path = store.shelf.base().join(FILE);
        let Ok(bytes) = fs::read(&path) else { return Ok(Self::default()) };
        serde_json::from_str(&tacit_text::decode_utf8(&bytes)).map_err(|cause| {
            Error::new(
                Code::Malformed,
                format!("{} cannot be read: {cause}", path.display()),
                "Correct or delete that file.",
            )
        })
    }

    pub fn mutes(&self, entry: &Entry) -> bool {
        self.muted.contains(&entry.id) || chat_of(entry).is_some_and(|chat| self.muted.contains(&chat))
    }
}

/// What holds a relevant item back during one recall, beside the limits.
pub(super) struct Restraint<'a> {
    catalog: &'a Catalog,
    call: &'a Call,
    wishes: Wishes,
    chats: usize,
}

impl<'a> Restraint<'a> {
    pub fn new(catalog: &'a Catalog, call: &'a Call) -> Result<Self> {
        Ok(Self { catalog, call, wishes: Wishes::of(&catalog.own.private)?, chats: 0 })
    }

    /// Calls `send` unless something holds the entry back.
    pub fn admit(&mut self, entry: &Entry, probe: &Probe, send: impl FnOnce() -> Outcome) -> Outcome {
        let is_chat = chat_of(entry).is_some();
        let outcome = match () {
            () if self.wishes.mutes(entry) => Outcome::Muted,
            () if self.was_not_useful(entry, probe) => Outcome::NotUseful,
            () if is_chat && self.chats >= SLOTS_FOR_CHATS => Outcome::OverLimit,
            () => send(),
        };
        self.chats += usize::from(is_chat && outcome == Outcome::Sent);
        outcome
    }

    fn was_not_useful(&self, entry: &Entry, probe: &Probe) -> bool {
        let is_about_entry = |verdict: &&Verdict| verdict.id == entry.id && verdict.text == Digest::of(&entry.overview);
        self.wishes.not_useful.iter().filter(is_about_entry).any(|verdict| match verdict.searches.as_slice() {
            [] => probe.text.is_empty(),
            searches => searches.iter().any(|search| self.is_alike(search, probe)),
        })
    }

    fn is_alike(&self, search: &str, probe: &Probe) -> bool {
        let (then, now): (HashSet<_>, HashSet<_>) =
            (key_words(search).into_iter().collect(), probe.words.iter().cloned().collect());
        let cosine = || {
            let (now, then) =
                (probe.vector.as_ref()?, meaning::embedder(self.catalog, self.call).ok()?.embed(search).ok()?);
            Some(now.iter().zip(then).map(|(a, b)| a * b).sum::<f32>())
        };
        then.intersection(&now).count() as f32 >= ALIKE_WORDS * then.union(&now).count().max(1) as f32
            || cosine().is_some_and(|cosine| cosine >= ALIKE_COSINE)
    }
}

/// Changes what recall sends to this person's agents in this project. Search still finds the item.
pub fn give_feedback(catalog: &Catalog, call: &Call, reference: &str, feedback: Feedback) -> Result<Item> {
    call.require_person("judge what was recalled")?;
    let (located, store) = (catalog.locate(call, reference)?, &catalog.own.private);
    let id = &located.entry.id;
    let verdict = match &feedback {
        Feedback::NotUseful { turn } => {
            let searches = turn_that_sent(catalog, id, turn.as_deref())?.searches;
            Some(Verdict { id: id.clone(), text: Digest::of(&located.entry.overview), searches })
        }
        _ => None,
    };
    catalog.settings()?.require_known_format()?;
    let writer = store.shelf.writer()?;
    let mut wishes = Wishes::of(store)?;
    match feedback {
        Feedback::Mute => drop(wishes.muted.insert(id.clone())),
        Feedback::Unmute => {
            wishes.muted.retain(|muted| muted != id && Some(muted) != chat_of(&located.entry).as_ref());
            wishes.not_useful.retain(|verdict| verdict.id != *id);
        }
        Feedback::NotUseful { .. } => {
            wishes.not_useful.retain(|earlier| Some(earlier) != verdict.as_ref());
            wishes.not_useful.splice(..0, verdict);
            let mut counted = 1..;
            wishes.not_useful.retain(|verdict| verdict.id != *id || counted.next() <= Some(VERDICTS_AN_ITEM));
        }
    }
    writer.put(&FILE.parse::<RelPath>()?, &serde_json::to_vec_pretty(&wishes).map_err(Error::internal)?)?;
    Ok(judgement::item(catalog, call, &located))
}

/// Where one item stands with this person.
#[derive(Clone, Debug, Default)]
pub struct Say {
    /// The last turn that sent it, among the recent ones.
    pub turn: Option<Address>,
    /// From some prompts, or from all.
    pub is_held_back: bool,
    pub is_muted: bool,
}

pub fn say_over(catalog: &Catalog, id: &Id) -> Result<Say> {
    const RECENT_TURNS: usize = 50;
    let (store, wishes) = (&catalog.own.private, Wishes::of(&catalog.own.private)?);
    let turn = newest_first(store).take(RECENT_TURNS).find(|trace| trace.sent_ids().any(|sent| sent == id));
    let turn = turn.map(|turn| catalog.address(&format!("{}/{}", Folder::Recall, turn.name()))).transpose()?;
    let is_muted = wishes.muted.contains(id);
    Ok(Say { turn, is_muted, is_held_back: is_muted || wishes.not_useful.iter().any(|verdict| verdict.id == *id) })
}

fn turn_that_sent(catalog: &Catalog, id: &Id, turn: Option<&str>) -> Result<Trace> {
    let named = turn.map(|turn| turn.trim().rsplit('/').next().unwrap_or_default());
    let mut traces = newest_first(&catalog.own.private);
    let found =
        traces.find(|trace| named.is_none_or(|name| trace.name() == name) && trace.sent_ids().any(|sent| sent == id));
    found.ok_or_else(|| {
        let message = format!("{id} was not recalled {}", if turn.is_some() { "in that turn" } else { "lately" });
        Error::new(Code::NotFound, message, "`tacit list recall` shows the turns. To hold it back from all, mute it.")
    })
}
