//! Keeps the cache of what each chat wrote and named in line with the saved chats.

use std::time::{Duration, Instant};

use tacit_disk::Stamp;
use tacit_extract::{mentions::is_distinctive, transcript::Role};
use tacit_index::chat_links::{ChatLinkIndex, ChatTraces, Trace};
use tacit_knowledge::{Catalog, catalog::Store};
use tacit_model::{Id, OrLog, Result};
use tacit_project::{Call, Freshness};

use crate::sessions::{
    files::{Saved, Turn, joined},
    import::read_transcript,
    reader::Sessions,
    save::{Damage, change_chat, with_edits},
    written::{Digester, carry_edits, digest},
};

/// These mark the digest of a name, by who used it.
pub(super) const BY_PERSON: u64 = 1 << 62;
pub(super) const BY_AGENT: u64 = 1 << 61;

/// A turn with more is a tour of the code or a pasted log, and about none of them.
const MOST_NAMES: usize = 8;

/// What a hook or a hover spends on chats that changed. The next goes on.
const QUICK_TIME: Duration = Duration::from_millis(100);

const CHATS_A_TRANSACTION: usize = 32;

/// None if there is no chat.
pub(super) fn current(catalog: &Catalog, call: &Call) -> Result<Option<ChatLinkIndex>> {
    let store = &*catalog.own.private;
    let all = Saved::all(store);
    if all.is_empty() {
        return Ok(None);
    }
    let mut index = ChatLinkIndex::open(&store.cache)?;
    let (mut known, mut stale) = (index.stamps()?, Vec::new());
    for id in &all {
        let (saved, seen) = (Saved { store, id }, known.remove(id.as_str()));
        if !seen.is_some_and(|seen| stamp(saved).vouches_for(seen)) {
            stale.push(saved);
        }
    }
    if !known.is_empty() {
        index.replace(&known.into_keys().map(gone).collect::<Vec<_>>())?;
    }
    let is_quick = call.freshness == Freshness::Quick || call.deadline.is_some();
    let (end, mut read) = (is_quick.then(|| call.optional_deadline(QUICK_TIME)), Vec::new());
    let is_long = !is_quick && stale.len() > CHATS_A_TRANSACTION;
    for (done, saved) in stale.iter().enumerate() {
        let is_whole = !lacks_edits(*saved) || !is_quick && recover_edits(catalog, *saved);
        // Taken before the chat is read. Until it is whole, every call looks at it again.
        let stamp = if is_whole { stamp(*saved) } else { Stamp::UNSETTLED };
        let turns = saved.parts().map(|parts| joined(&parts)).unwrap_or_default();
        read.push(ChatTraces { chat: saved.id.to_string(), stamp, traces: traces(saved.id, &turns) });
        let is_last =
            done + 1 == stale.len() || call.cancel.is_cancelled() || end.is_some_and(|end| Instant::now() > end);
        if is_last || read.len() == CHATS_A_TRANSACTION {
            index.replace(&std::mem::take(&mut read))?;
        }
        if is_long {
            call.progress.count("Linking chats to code", if is_last { stale.len() } else { done }, stale.len());
        }
        if is_last {
            break;
        }
    }
    Ok(Some(index))
}

/// Every save renames a file into the chat's folder.
fn stamp(saved: Saved<'_>) -> Stamp {
    saved.folder().map_or(Stamp::MISSING, |folder| Stamp::at(&folder.under(saved.store.shelf.base())))
}

fn gone(chat: String) -> ChatTraces {
    ChatTraces { chat, stamp: Stamp::MISSING, traces: Vec::new() }
}

/// False if the cache may still hold some of them.
pub(in crate::sessions) fn forget_links(store: &Store, chats: &[Id]) -> bool {
    let chats: Vec<ChatTraces> = chats.iter().map(|chat| gone(chat.to_string())).collect();
    !ChatLinkIndex::exists(&store.cache)
        || ChatLinkIndex::open(&store.cache).is_ok_and(|mut index| index.replace(&chats).is_ok() && index.scrub())
}

fn lacks_edits(saved: Saved<'_>) -> bool {
    saved.header().is_ok_and(|header| !header.has_edits && header.source.is_some_and(|source| source.is_file()))
}

/// Gives the saved turns of an earlier release's chat their edits. It adds no turn, and leaves the header, by whose
/// time a chat expires. False if it is worth another try.
fn recover_edits(catalog: &Catalog, saved: Saved<'_>) -> bool {
    let source = saved.header().ok().and_then(|header| header.source);
    let Some(transcript) = source.and_then(|source| read_transcript(&source).ok()) else { return true };
    let (read, mut changed) = (with_edits(&transcript, &Digester::of(catalog)), Vec::new());
    let outcome = change_chat(catalog, saved, Damage::Stops, &mut |file| changed.push(file), |_, turns| {
        carry_edits(turns, &read)
    });
    changed.iter().for_each(|file| catalog.reindex_file(saved.store, &Sessions, file));
    let is_done = outcome.is_ok();
    outcome.map(drop).or_log("add its edits to a saved chat");
    is_done
}

fn traces(chat: &Id, turns: &[Turn]) -> Vec<Trace> {
    let mut traces = Vec::new();
    for (number, turn) in (1..).zip(turns) {
        let at = turn.at.map(|at| at.as_second());
        let trace = |path, digests| Trace { chat: chat.to_string(), turn: number, at, path, digests };
        traces.extend(turn.wrote.iter().map(|edit| trace(Some(edit.path.to_string()), edit.digests().collect())));
        let by = if turn.role == Role::User { BY_PERSON } else { BY_AGENT };
        let names = names_in(&turn.text);
        if (1..=MOST_NAMES).contains(&names.len()) {
            traces.push(trace(None, names.into_iter().filter_map(digest).map(|name| name | by).collect()));
        }
    }
    traces
}

/// The words outside listings that can only be names from code. It stops once they are too many.
fn names_in(text: &str) -> Vec<&str> {
    let words = text.split("```").step_by(2).flat_map(str::split_whitespace).filter(|word| !word.contains('/'));
    let mut names = Vec::new();
    for name in words.flat_map(|word| word.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')) {
        if names.len() <= MOST_NAMES && is_distinctive(name) && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
