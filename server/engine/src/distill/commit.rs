//! A session commit: a chat's summary, and the changes to memories that it supports, for a person to decide.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tacit_kinds::{
    memory::{self, Edit, Remember},
    proposals::{self, Change, Fate, Operation, Proposal, Proposals, Target, proposals},
    quotations::is_quoted,
};
use tacit_knowledge::{
    Catalog, models,
    records::{body_of, written_entry},
};
use tacit_model::{Actor, Error, Folder, Id, Item, RelPath, Result};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_recall::search::{self, Search};
use tacit_text::{OVERVIEW_CHARS, clip, one_line, secrets};

use super::{PIECES, ask, kinds, list_of, novelty::Known, object, packed, text_of};
use crate::{
    Engine,
    tree::{self, Structure},
};

const PER_PIECE: usize = 5;

/// A longer turn is cut into parts, each with its speaker.
const TURN_CHARS: usize = 4000;

/// How many related memories are shown with each piece, and how much of each.
const RELATED: usize = 6;

const MEMORY_CHARS: usize = 400;

const TASK: &str = "You keep a software team's notes. Read the chat. `summary` says in a few sentences what was done \
    and decided. `changes` lists only what will still matter in six months. `add` makes a new note. `correct` gives \
    the whole new `text` of the kept note with that `id`. `retire` drops the kept note with that `id`. `evidence` is \
    one passage copied from the chat letter for letter. Do not add what a kept note says. No changes is a good answer.";

#[derive(Clone, Debug, Serialize)]
pub struct Committed {
    #[serde(flatten)]
    pub item: Item,
    pub text: String,
    /// False if the chat has no turn since its last commit, which is then what this is.
    pub created: bool,
    /// Suggestions without real evidence, or that were known.
    pub dropped: usize,
}

#[derive(Deserialize)]
struct Answer {
    pub summary: String,
    #[serde(default)]
    changes: Vec<Suggestion>,
}

#[derive(Deserialize)]
struct Suggestion {
    evidence: Option<String>,
    action: Option<String>,
    pub id: Option<String>,
    kind: Option<String>,
    pub text: Option<String>,
}

impl Suggestion {
    /// It may only touch a memory that it was shown.
    fn change(&self, shown: &BTreeMap<Id, Target>) -> Option<Change> {
        let text = || {
            self.text
                .as_deref()
                .filter(|text| body_of(text).is_ok() && secrets::find(text).is_empty())
                .map(|text| text.trim().to_owned())
        };
        let target = || shown.get(&self.id.as_ref()?.parse().ok()?).cloned();
        let kind = self.kind.as_ref().and_then(|kind| kind.parse().ok()).unwrap_or_default();
        let add = || Some(Change::Add(Remember { text: text()?, kind: Some(kind), ..Remember::default() }));
        match self.action.as_deref()? {
            "add" => add(),
            // It saw only the start of a long one, and would lose the rest.
            "correct" if one_line(&target()?.text).chars().count() > MEMORY_CHARS => add(),
            "correct" => {
                let target = target()?;
                Some(Change::Correct {
                    edit: Edit { id: target.id.to_string(), text: Some(text()?), ..Edit::default() },
                    target,
                })
            }
            "retire" => Some(Change::Retire { target: target()? }),
            _ => None,
        }
    }
}

fn commit_of(chat: &Id, turns: usize) -> Result<(Id, RelPath)> {
    let id = tacit_kinds::sessions::commit_id(chat, turns);
    Ok((id.clone(), Proposal::file(&id)?))
}

pub fn commit_chat(engine: &Engine, call: &Call, reference: &str) -> Result<Committed> {
    call.require_person("commit a chat")?;
    let document = tree::read(engine, call, reference)?;
    let is_here = document.item.address.at(RelPath::default()) == *engine.root();
    let Some(Structure::Chat(chat)) = document.structure.filter(|_| is_here) else {
        return Err(Error::invalid(format!("{reference} is not a chat of this project"), "See `tacit list chats`."));
    };
    let (store, session) = (&engine.own.private, document.item.id);
    let is_committed =
        |turns: &usize| commit_of(&session, *turns).is_ok_and(|(_, file)| file.under(store.shelf.base()).exists());
    let covered = (1..=chat.turns.len()).rev().find(is_committed).unwrap_or(0);
    let (id, file) = commit_of(&session, chat.turns.len())?;
    if covered == chat.turns.len() {
        let kept = written_entry(store, &Proposals, file, &id)?;
        return Ok(Committed {
            item: judgement::item(engine, call, &kept),
            text: kept.entry.text,
            created: false,
            dropped: 0,
        });
    }

    let (model, turns) = (models::chat_model(engine)?, &chat.turns[covered..]);
    let parts = turns.iter().flat_map(|turn| {
        tacit_text::chunks(&turn.text, TURN_CHARS).into_iter().map(|part| format!("{}: {part}", turn.speaker()))
    });
    let mut pieces = packed(parts);
    // What a chat settles, it settles near its end.
    let unread = pieces.drain(..pieces.len().saturating_sub(PIECES)).count();
    let mut known = Known::default();
    let earlier = proposals(store).into_iter().flat_map(|(_, proposal)| proposal.operations);
    earlier.filter(|operation| !operation.fate.is_applied()).for_each(|operation| known.add(&operation.change));
    for recalled in chat.given.items.iter().filter_map(|id| engine.locate(call, id.as_str()).ok()) {
        known.add_text(&recalled.entry.overview);
    }
    let (mut summaries, mut operations, mut dropped) = (Vec::new(), Vec::<Operation>::new(), 0);
    summaries.extend((unread > 0).then(|| "The start of this long chat was not read.".to_owned()));
    for (done, piece) in pieces.iter().enumerate() {
        call.progress.count("Reading the chat", done, pieces.len());
        let shown = related_memories(engine, call, piece, &chat.given.items)?;
        let notes = shown
            .values()
            .map(|note| format!("Kept note {}: {}\n", note.id, clip(&one_line(&note.text), MEMORY_CHARS)));
        let material = format!("{}\n{piece}", notes.collect::<String>());
        let action = json!({"enum": ["add", "correct", "retire"]});
        let change = object([
            ("evidence", text_of(300)),
            ("action", action),
            ("id", text_of(40)),
            ("kind", kinds()),
            ("text", text_of(500)),
        ]);
        let schema = object([("summary", text_of(600)), ("changes", list_of(PER_PIECE, change))]);
        let answer: Answer = ask(&model, call, "session-commit", TASK, material.trim(), schema)?;
        summaries.push(clip(&secrets::redact(&answer.summary), OVERVIEW_CHARS));
        shown.values().for_each(|note| known.add_text(&note.text));
        for suggestion in answer.changes.iter().take(2 * PER_PIECE) {
            let evidence =
                suggestion.evidence.as_deref().filter(|quote| turns.iter().any(|turn| is_quoted(quote, &turn.text)));
            // Two changes to one record could not both be applied.
            let is_free = |change: &Change| {
                let mut taken = operations.iter().filter_map(|operation| operation.change.target());
                change.target().is_none_or(|target| taken.all(|taken| taken.id != target.id))
            };
            match evidence
                .zip(suggestion.change(&shown))
                .filter(|(_, change)| is_free(change) && !known.has(engine, call, change))
            {
                Some((evidence, change)) => {
                    known.add(&change);
                    operations.push(Operation { change, evidence: Some(one_line(evidence)), fate: Fate::Waiting });
                }
                None => dropped += 1,
            }
        }
    }
    call.progress.count("Reading the chat", pieces.len(), pieces.len());
    // While the model worked, the chat may have been deleted, or committed and decided by another process.
    tree::read(engine, call, reference)?;
    if is_committed(&chat.turns.len()) {
        return commit_chat(engine, call, reference);
    }
    let (by, summary) = (Actor::Extraction(model.name().to_owned()), summaries.join("\n\n"));
    let proposal = Proposal {
        id,
        title: document.item.title,
        summary,
        by,
        at: Timestamp::now(),
        session: Some(session),
        operations,
    };
    let kept = proposals::keep_proposal(engine, store, &proposal)?;
    Ok(Committed { item: judgement::item(engine, call, &kept), text: kept.entry.text, created: true, dropped })
}

/// Those that were recalled into the chat most lately, and those that a search for this piece of it finds.
fn related_memories(catalog: &Catalog, call: &Call, piece: &str, recalled: &[Id]) -> Result<BTreeMap<Id, Target>> {
    let search = Search {
        query: piece.to_owned(),
        within: Some(Folder::Memories.to_string()),
        limit: Some(RELATED),
        ..Search::default()
    };
    let found = search::search(catalog, call, search)?.items.into_iter().map(|item| item.id);
    let ids = recalled.iter().rev().take(RELATED).cloned().chain(found);
    let open = ids.filter_map(|id| memory::open_memory(catalog, call, id.as_str(), None).ok());
    Ok(open.map(|open| (open.record.id.clone(), Target::of(&open))).collect())
}
