//! What a chat's edits wrote, kept as a digest of each line. No text of the code is kept.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use serde::{Deserialize, Serialize};
use tacit_extract::transcript::{Role, Transcript};
use tacit_model::{Digest, FileEdit, OrLog, RelPath};
use tacit_project::{Environment, Workdir, chat_state::ChatFiles};
use tacit_text::{one_line, secrets::redact_keeping_lines};

use super::{checkouts::Checkouts, files::Turn};

/// Marks the digest of a line that stood beside an edit, and that it left as it was.
pub(super) const BESIDE: u64 = 1 << 63;

/// What goes beyond is generated, and has no reason line by line.
const MOST_LINES_AN_EDIT: usize = 3000;
const MOST_EDITS_A_TURN: usize = 400;
const MOST_FILE_BYTES: u64 = 1 << 20;

/// Of unchanged lines on each side. They tell one `return None` from another.
const CONTEXT_LINES: usize = 2;

/// A shorter text could be found in a file by chance.
const FINDABLE_WEIGHT: usize = 6;

/// A line of only these says nothing of who wrote it.
const COMMON_WORDS: &str = "and as async await break case catch class const continue def default defer do done elif else \
    end err error except export false fi finally fn for func function if in is let new nil none not null ok or pass \
    private pub public raise result return self some static then this throw true try undefined value var void while";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Written {
    /// In the checkout, at the time.
    pub path: RelPath,
    /// Twelve hex digits for each line, in order, after a `~` for one that only stood beside the edit.
    lines: String,
}

impl Written {
    pub(super) fn of(path: RelPath, old: &str, new: &str) -> Option<Self> {
        let mut before: HashMap<u64, usize> = HashMap::new();
        old.lines().filter_map(digest).for_each(|line| *before.entry(line).or_default() += 1);
        // A short secret could be guessed from its digest.
        let (mut lines, new) = (Vec::new(), redact_keeping_lines(new));
        for line in new.lines().filter(|line| !line.contains("[redacted ")).filter_map(digest) {
            let unchanged = before.get_mut(&line).filter(|left| **left > 0).map(|left| *left -= 1);
            lines.push((line, unchanged.is_none()));
        }
        let is_near = |place: &usize| {
            lines[place.saturating_sub(CONTEXT_LINES)..lines.len().min(place + CONTEXT_LINES + 1)].iter().any(|it| it.1)
        };
        let kept = (0..lines.len()).filter(is_near).take(MOST_LINES_AN_EDIT).map(|place| lines[place]);
        let kept: Vec<String> =
            kept.map(|(it, is_new)| format!("{}{it:012x}", if is_new { "" } else { "~" })).collect();
        (!kept.is_empty()).then(|| Self { path, lines: kept.join(" ") })
    }

    pub(super) fn digests(&self) -> impl Iterator<Item = u64> {
        self.lines.split(' ').filter_map(|line| match line.strip_prefix('~') {
            Some(line) => Some(u64::from_str_radix(line, 16).ok()? | BESIDE),
            None => u64::from_str_radix(line, 16).ok(),
        })
    }
}

/// It is the same after a formatter has changed spaces, quotes or the mark at the end. None for a line of only marks.
pub(super) fn digest(line: &str) -> Option<u64> {
    let letters = line.trim_end().trim_end_matches([',', ';']).chars().filter(|letter| !letter.is_whitespace());
    let plain: String = letters.map(|letter| if letter == '\'' { '"' } else { letter }).collect();
    plain.contains(char::is_alphanumeric).then(|| (u128::from_be_bytes(Digest::of(plain).0) >> 80) as u64)
}

/// How much of a text is its own: the letters of its words, but for those that all code has.
pub(super) fn weight(text: &str) -> usize {
    static COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| COMMON_WORDS.split(' ').collect());
    let text = text.to_ascii_lowercase();
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !COMMON.contains(*word)).map(str::len).sum()
}

/// An edit may name only part of a line. If `found` stands once in `file`, this is the edit with the lines around it.
fn widened(edit: &FileEdit, file: &str, found: &str) -> Option<(String, String)> {
    let (before, after) = file.split_once(found).filter(|(_, after)| !after.contains(found))?;
    let start = before.rmatch_indices('\n').nth(CONTEXT_LINES).map_or(0, |(at, _)| at + 1);
    let end = after.match_indices('\n').nth(CONTEXT_LINES).map_or(after.len(), |(at, _)| at);
    let around = |text: &str| [&before[start..], text, &after[..end]].concat();
    Some((around(&edit.old), around(&edit.new)))
}

pub(super) struct Digester<'a> {
    pub checkouts: Checkouts<'a>,
    workdir: &'a Workdir,
}

impl<'a> Digester<'a> {
    pub fn of(workdir: &'a Workdir) -> Self {
        Self { checkouts: Checkouts::of(workdir), workdir }
    }

    /// For each turn. Edits outside the project are left out.
    pub fn of_turns(&self, transcript: &Transcript) -> Vec<Vec<Written>> {
        let folder = transcript.folder.as_deref().unwrap_or(&self.workdir.folder);
        // The checkout was elsewhere then, or on another machine.
        let old_root =
            Some(folder).filter(|it| self.workdir.project().is_some() && self.checkouts.relative(it).is_none());
        let mut files: HashMap<PathBuf, Option<(RelPath, String)>> = HashMap::new();
        let mut written = |edit: &FileEdit| {
            let file = files.entry(folder.join(&edit.path)).or_insert_with_key(|file| {
                let path = self.checkouts.relative(file).or_else(|| RelPath::below(old_root?, file))?;
                Some((path.clone(), self.text(&path)))
            });
            let (path, text) = file.as_ref()?;
            after_the_edit(path.clone(), edit, text)
        };
        let turns = transcript.turns.iter().map(|turn| {
            let edits = turn.steps.iter().flat_map(|step| &step.edits).filter(|edit| !edit.new.is_empty());
            edits.filter_map(&mut written).take(MOST_EDITS_A_TURN).collect()
        });
        turns.collect()
    }

    /// A hook may run before the edit or after it.
    fn of_live(&self, edit: &FileEdit) -> Option<Written> {
        let path = self.checkouts.relative(Path::new(&edit.path)).filter(|_| !edit.new.is_empty())?;
        let text = self.text(&path);
        match (text.contains(&edit.new), edit.old.is_empty()) {
            (false, true) => Written::of(path, &text, &edit.new),
            (false, false) => match widened(edit, &text, &edit.old) {
                Some((old, new)) => Written::of(path, &old, &new),
                None => Written::of(path, &edit.old, &edit.new),
            },
            (true, _) => after_the_edit(path, edit, &text),
        }
    }

    /// Empty for a file that is gone.
    fn text(&self, path: &RelPath) -> String {
        let file = self.workdir.project().and_then(|project| tacit_disk::confined(&project.root, path).ok());
        let bytes = file.and_then(|file| tacit_disk::read_bounded(&file, MOST_FILE_BYTES).ok());
        tacit_text::decode(&bytes.unwrap_or_default())
    }
}

fn after_the_edit(path: RelPath, edit: &FileEdit, file: &str) -> Option<Written> {
    let is_findable = !edit.old.is_empty() && edit.new.lines().any(|line| weight(line) >= FINDABLE_WEIGHT);
    match is_findable.then(|| widened(edit, file, &edit.new)).flatten() {
        Some((old, new)) => Written::of(path, &old, &new),
        None => Written::of(path, &edit.old, &edit.new),
    }
}

/// For hooks: notes edits, whose paths are absolute, until their turn is saved. Best effort.
pub fn hold_edits(workdir: &Workdir, chat: &str, edits: &[FileEdit], is_subagents: bool) {
    let digester = Digester::of(workdir);
    let written: Vec<Written> = edits.iter().filter_map(|edit| digester.of_live(edit)).collect();
    if let Some(line) = serde_json::to_string(&(is_subagents, &written)).ok().filter(|_| !written.is_empty()) {
        tacit_disk::append_line(&ChatFiles::of(&workdir.environment, chat).edits_file(), &line)
            .or_log("hold an edit until its turn ends");
    }
}

/// Those of the chat's subagents, and with `with_own` its own too.
pub(super) fn held_edits(environment: &Environment, chat: &str, with_own: bool) -> Vec<Written> {
    let held = fs::read_to_string(ChatFiles::of(environment, chat).edits_file()).unwrap_or_default();
    let held = held.lines().filter_map(|line| serde_json::from_str::<(bool, Vec<Written>)>(line).ok());
    held.filter(|(is_subagents, _)| with_own || *is_subagents).flat_map(|(_, written)| written).collect()
}

/// Gives the last exchange of `turns` those that it lacks.
pub(super) fn add_edits(turns: &mut [Turn], edits: impl IntoIterator<Item = Written>) {
    let Some((last, before)) = turns.split_last_mut() else { return };
    let on_prompt = before.last().filter(|_| last.role == Role::Assistant).map_or(&[][..], |prompt| &prompt.wrote);
    for edit in edits {
        if last.wrote.len() < MOST_EDITS_A_TURN && !last.wrote.contains(&edit) && !on_prompt.contains(&edit) {
            last.wrote.push(edit);
        }
    }
}

/// Gives each exchange of `turns` the edits that the same exchange has in `other`, another copy of the chat.
pub(super) fn carry_edits(turns: &mut [Turn], other: &[Turn]) {
    let is_reply = |_: &Turn, next: &Turn| next.role == Role::Assistant;
    let mut theirs: HashMap<&str, Vec<&[Turn]>> = HashMap::new();
    other.chunk_by(is_reply).for_each(|exchange| theirs.entry(&exchange[0].text).or_default().push(exchange));
    for ours in turns.chunk_by_mut(is_reply) {
        let Some(alike) = theirs.get_mut(ours[0].text.as_str()) else { continue };
        // A prompt such as "go on" is typed many times, and a hook may have saved only the end of its answer.
        let is_answered_alike = |exchange: &&[Turn]| match (ours.get(1), exchange.get(1)) {
            (Some(a), Some(b)) => {
                let (a, b) = (one_line(&a.text), one_line(&b.text));
                a.contains(&b) || b.contains(&a)
            }
            _ => alike.len() == 1,
        };
        let at_same_time = alike.iter().position(|exchange| ours[0].at.is_some() && exchange[0].at == ours[0].at);
        if let Some(place) = at_same_time.or_else(|| alike.iter().position(is_answered_alike)) {
            add_edits(ours, alike.remove(place).iter().flat_map(|turn| turn.wrote.clone()));
        }
    }
}
