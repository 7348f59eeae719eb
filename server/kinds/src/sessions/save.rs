//! Saves a chat: turn by turn from a hook, and whatever an import has read of it.

use std::path::PathBuf;

use jiff::Timestamp;
use tacit_extract::transcript::{self, Role, Transcript, typed};
use tacit_knowledge::Catalog;
use tacit_model::{Code, Error, RelPath, Result, Viewer};
use tacit_project::Call;
use tacit_text::{OVERVIEW_CHARS, clip, one_line, secrets::redact};

use super::{
    chat_id,
    files::{Header, Part, Saved, Turn, joined},
    reader::Sessions,
    remove::expire_chats,
    rewind::take_back,
    saves_chats,
    written::{Digester, add_edits, carry_edits, held_edits},
};

/// Some twenty pages. What goes beyond is a pasted log, which would only crowd the index.
const TURN_CHARS: usize = 64_000;

const TITLE_CHARS: usize = 80;

/// What a hook knows of a chat. Any part may be missing, and none is kept twice.
#[derive(Clone, Debug, Default)]
pub struct SaveChat {
    /// The host's id for it.
    pub chat: String,
    /// Passed over if it cannot be read or its format is not known.
    pub transcript: Option<PathBuf>,
    pub prompt: Option<String>,
    pub answer: Option<String>,
}

/// What becomes of saved turns that cannot be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Damage {
    Stops,
    IsReplaced,
}

/// For hooks. Its cost follows what is new, not the length of the chat.
pub fn save_chat(catalog: &Catalog, call: &Call, request: SaveChat) -> Result<()> {
    let id = chat_id(&request.chat);
    let saved = Saved { store: &catalog.own.private, id: &id };
    if !saves_chats(catalog) || saved.tombstone().exists() {
        return Ok(());
    }
    let known = saved.header().ok();
    let bookmark = known.as_ref().filter(|known| known.source == request.transcript).and_then(|known| known.bookmark);
    let tail = request.transcript.as_deref().and_then(|path| super::tail::read(path, bookmark).ok());
    let read = tail.as_ref().map(|tail| with_edits(&tail.transcript, &Digester::of(catalog))).unwrap_or_default();
    // A transcript knows which of the chat's own edits failed, and lacks those of its subagents.
    let held = held_edits(&catalog.environment, &request.chat, tail.is_none());
    let mut changed = Vec::new();
    // A transcript has the prompt already, and perhaps in other words, as for a slash command.
    let prompt = request.prompt.filter(|_| tail.is_none());
    let said = [(Role::User, prompt.as_deref().map(typed)), (Role::Assistant, request.answer)];
    let said = said.into_iter().filter_map(|(role, text)| Some(clean(role, &text?, Some(Timestamp::now()))));
    let said: Vec<Turn> = said.filter(|turn| !turn.text.is_empty()).collect();
    let outcome = change_chat(catalog, saved, Damage::Stops, &mut |file| changed.push(file), |header, turns| {
        header.name = request.chat;
        header.has_edits |= header.turns == 0;
        if let Viewer::Agent { name } = &call.viewer {
            header.agent.clone_from(name);
        }
        if let Some(tail) = &tail {
            take_back(header, turns, &cleaned(&tail.transcript.rewound));
            merge(turns, read, tail.is_whole);
            header.bookmark = tail.bookmark;
            retitle(header, &tail.transcript);
        }
        header.source = request.transcript.or(header.source.take());
        append(turns, said);
        add_edits(turns, held);
    });
    changed.iter().for_each(|file| catalog.reindex_file(saved.store, &Sessions, file));
    outcome?;
    if known.is_none() {
        expire_chats(catalog, call, saved.store);
    }
    Ok(())
}

/// Writes only the files that `change` makes a difference to, and hands each to `changed`, which is to index it.
pub(super) fn change_chat(
    catalog: &Catalog,
    saved: Saved<'_>,
    damage: Damage,
    changed: &mut dyn FnMut(RelPath),
    change: impl FnOnce(&mut Header, &mut Vec<Turn>),
) -> Result<Header> {
    catalog.settings()?.require_known_format()?;
    let store = saved.store;
    let _lock = saved.lock()?;
    let (mut header, stored) = match saved.parts() {
        Err(cause) if cause.code == Code::Malformed && damage == Damage::IsReplaced => Default::default(),
        parts => (saved.header().unwrap_or_default(), parts?),
    };
    let mut turns = joined(&stored);
    let before = (header.clone(), stored);
    change(&mut header, &mut turns);
    let Some(first) = turns.iter().find(|turn| turn.role == Role::User).or(turns.first()) else {
        return Ok(header);
    };
    header.opening = clip(&first.text, OVERVIEW_CHARS);
    if header.title.is_empty() {
        header.title = clip(&one_line(&header.opening), TITLE_CHARS);
    }
    header.turns = turns.len();
    header.updated = turns.iter().filter_map(|turn| turn.at).max().or(header.updated).or(Some(Timestamp::now()));

    let parts = super::files::parts(&header.agent, &turns);
    let names = parts.iter().map(|part| saved.part_file(part)).collect::<Result<Vec<_>>>()?;
    let write = |file: RelPath, json: serde_json::Result<Vec<u8>>| {
        store.shelf.writer()?.put(&file, &json.map_err(Error::internal)?).map(|()| file)
    };
    let is_new = |part: &Part| {
        !before.1.binary_search_by_key(&part.first, |old| old.first).is_ok_and(|place| before.1[place] == *part)
    };
    let removed: Vec<RelPath> = saved.part_files()?.into_iter().filter(|file| !names.contains(file)).collect();
    for (name, part) in names.into_iter().zip(&parts).filter(|(_, part)| is_new(part)) {
        changed(write(name, serde_json::to_vec_pretty(part))?);
    }
    // Last, so that a save that is cut short is read again from the old bookmark.
    if header != before.0 {
        changed(write(saved.header_file()?, serde_json::to_vec_pretty(&header))?);
    }
    for file in removed {
        store.shelf.writer()?.remove(&file)?;
        changed(file);
    }
    Ok(header)
}

/// Redacted before it is cut, so that no half of a secret is left.
fn clean(role: Role, text: &str, at: Option<Timestamp>) -> Turn {
    Turn { role, text: clip(&redact(&text.replace("\r\n", "\n")), TURN_CHARS), at, wrote: Vec::new() }
}

pub(super) fn cleaned(turns: &[transcript::Turn]) -> Vec<Turn> {
    turns.iter().map(|turn| clean(turn.role, &turn.text, turn.at)).collect()
}

/// Its turns as they are kept.
pub(super) fn with_edits(transcript: &Transcript, digester: &Digester) -> Vec<Turn> {
    let wrote = digester.of_turns(transcript);
    cleaned(&transcript.turns).into_iter().zip(wrote).map(|(turn, wrote)| Turn { wrote, ..turn }).collect()
}

pub(super) fn retitle(header: &mut Header, transcript: &Transcript) {
    if let Some(title) = &transcript.title {
        header.title = clip(&one_line(&redact(title)), TITLE_CHARS);
    }
}

/// Lays turns from a transcript over the saved ones, from where they meet. Saved turns that it lacks stay.
pub(super) fn merge(saved: &mut Vec<Turn>, read: Vec<Turn>, is_whole: bool) {
    let same = |a: &Turn, b: &Turn| a.role == b.role && a.text == b.text;
    let find = |wanted: &dyn Fn(&Turn) -> bool| {
        if is_whole { saved.iter().position(wanted) } else { saved.iter().rposition(wanted) }
    };
    let Some(first) = read.first() else { return };
    // Hooks that began late saved only the end of a chat, so the two may meet further on.
    let is_saved_start = || saved.first().is_some_and(|start| read.iter().any(|turn| same(turn, start)));
    let start = find(&|turn| same(turn, first) && turn.at == first.at).or_else(|| find(&|turn| same(turn, first)));
    let start = start.or_else(|| (is_whole && is_saved_start()).then_some(0)).unwrap_or(saved.len());
    let overlap = &saved[start..];
    let is_behind = read.len() <= overlap.len()
        && read.iter().zip(overlap).all(|(new, old)| new.role == old.role && old.text.starts_with(&new.text));
    if is_behind {
        carry_edits(&mut saved[start..], &read);
    } else {
        // An old copy of a transcript lacks the exchanges that came after it.
        let end = read.iter().filter_map(|turn| turn.at).max();
        // A hook stamps an exchange when it ends, which is after the transcript's own time for it.
        let last_prompt = read.iter().rfind(|turn| turn.role == Role::User);
        let is_last_read = |place: usize| {
            let count = |turns: &[Turn]| turns.iter().filter(|turn| same(turn, &overlap[place])).count();
            last_prompt.is_some_and(|last| same(last, &overlap[place])) && count(&overlap[..=place]) <= count(&read)
        };
        let is_later = |place: &usize| {
            let turn = &overlap[*place];
            turn.role == Role::User && end.is_some() && turn.at > end && !is_last_read(*place)
        };
        let later = (0..overlap.len()).find(is_later).map_or(saved.len(), |place| start + place);
        let replaced: Vec<Turn> = saved.splice(start..later, read).collect();
        carry_edits(&mut saved[start..], &replaced);
    }
}

/// Adds what a hook was told, unless the transcript or another hook has brought it already.
fn append(saved: &mut Vec<Turn>, said: Vec<Turn>) {
    let holds = |known: &Turn, turn: &Turn| match turn.role {
        _ if known.role != turn.role => false,
        Role::User => known.text == turn.text,
        // A hook is told only the last message of a reply.
        Role::Assistant => one_line(&known.text).ends_with(&one_line(&turn.text)),
    };
    let ends_with = |start: &[Turn]| {
        start.len() <= saved.len() && saved.iter().rev().zip(start.iter().rev()).all(|(known, turn)| holds(known, turn))
    };
    let known = (1..=said.len()).rev().find(|count| ends_with(&said[..*count])).unwrap_or(0);
    for turn in said.into_iter().skip(known) {
        match saved.last_mut() {
            Some(last) if last.role == Role::Assistant && turn.role == last.role => {
                last.text = clip(&format!("{}\n\n{}", last.text, turn.text), TURN_CHARS);
            }
            _ => saved.push(turn),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Turns that alternate, the user first.
    fn turns(texts: &str) -> Vec<Turn> {
        let roles = [Role::User, Role::Assistant].into_iter().cycle();
        texts.split_whitespace().zip(roles).map(|(text, role)| clean(role, text, None)).collect()
    }

    #[test]
    fn a_transcript_is_laid_over_what_was_saved() {
        for (saved, read, is_whole, merged) in [
            ("", "q1 a1", true, "q1 a1"),
            ("q1 a1 q2 a", "q2 a2 q3 a3", false, "q1 a1 q2 a2 q3 a3"),
            ("go a1 go a2", "go a2 q3 a3", false, "go a1 go a2 q3 a3"),
            ("go a1 go a2", "go a1 go a2 q3", true, "go a1 go a2 q3"),
            ("q1 a1 q2 a2", "q1 a1", true, "q1 a1 q2 a2"),
            ("q1 a1", "q2 a2", true, "q1 a1 q2 a2"),
            ("q2 a2", "q1 a1 q2 a2", true, "q1 a1 q2 a2"),
        ] {
            let mut found = turns(saved);
            merge(&mut found, turns(read), is_whole);
            assert_eq!(found, turns(merged), "{saved} + {read}");
        }
    }

    #[test]
    fn an_old_copy_of_a_transcript_leaves_later_turns() {
        let timed = |texts| {
            let at = |turn: &Turn| Timestamp::from_second(turn.text[1..].parse().unwrap()).ok();
            turns(texts).into_iter().map(|turn| Turn { at: at(&turn), ..turn }).collect::<Vec<_>>()
        };
        for (read, merged) in [("q1 a1 q2 a2", "q1 a1 q2 a2 q3 a3"), ("q1 a1 q4 a4", "q1 a1 q4 a4")] {
            let mut found = timed("q1 a1 q3 a3");
            merge(&mut found, timed(read), true);
            assert_eq!(found, timed(merged), "{read}");
        }
    }

    #[test]
    fn what_a_hook_was_told_is_kept_once() {
        for (saved, said, appended) in [
            ("q1 a1", "q1 a1", "q1 a1"),
            ("q1", "q1 a1", "q1 a1"),
            ("q1", "q1", "q1"),
            ("go a1", "go", "go a1 go"),
            ("go a1", "go a2", "go a1 go a2"),
        ] {
            let mut found = turns(saved);
            append(&mut found, turns(said));
            assert_eq!(found, turns(appended), "{saved} + {said}");
        }
    }
}
