//! Finds credentials in text, so that they are refused or redacted and never stored.
//!
//! One pass finds every cue: a token's prefix, a label, or a word that a shape needs. Only what is cued does any work,
//! because hooks run this on each prompt and the code index on each file.

mod issued;
mod labelled;
mod labels;
mod shapes;
mod tables;
mod value;

#[cfg(test)]
mod tests;

use std::{
    borrow::Cow,
    ops::Range,
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use self::labels::{Class, Label};

/// How what stands for a secret starts.
const MARK: &str = "[redacted ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// Such as "GitHub token".
    pub kind: &'static str,
    pub range: Range<usize>,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

/// A secret's place and kind.
type Found = (Range<usize>, &'static str);

#[derive(Clone, Copy)]
enum Cue {
    Prefix(&'static issued::Format, &'static str),
    Label(Class),
    /// By its place in the table.
    Shape(usize),
}

type Cues = (AhoCorasick, Vec<Cue>);

/// For a process that is about to read `bytes` more. The table that reads fastest is too slow to build for a hook.
fn cues(bytes: usize) -> &'static Cues {
    const WORTH_BUILDING: usize = 512 << 10;
    static READ: AtomicUsize = AtomicUsize::new(0);
    static SMALL: LazyLock<Cues> = LazyLock::new(|| table(AhoCorasickKind::NoncontiguousNFA));
    static FAST: LazyLock<Cues> = LazyLock::new(|| table(AhoCorasickKind::DFA));
    if READ.fetch_add(bytes, Ordering::Relaxed) + bytes < WORTH_BUILDING { &SMALL } else { &FAST }
}

fn table(kind: AhoCorasickKind) -> Cues {
    let prefixes = issued::prefixes().map(|(format, prefix)| (Cow::from(prefix), Cue::Prefix(format, prefix)));
    let labels = labels::spellings().map(|(word, class)| (word, Cue::Label(class)));
    let shapes = shapes::cues().map(|(word, shape)| (Cow::from(word), Cue::Shape(shape)));
    let (words, cues): (Vec<_>, Vec<_>) = prefixes.chain(labels).chain(shapes).unzip();
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).prefilter(false).kind(Some(kind)).dense_depth(1);
    (builder.build(words.iter().map(|word| word.as_bytes())).expect("a few hundred short words"), cues)
}

/// In order of position, without overlaps.
pub fn find(text: &str) -> Vec<Secret> {
    let (mut found, mut labels, mut cued) = (Vec::<Found>::new(), Vec::new(), [false; shapes::COUNT]);
    let (table, cues) = cues(text.len());
    for hit in table.find_overlapping_iter(text) {
        match cues[hit.pattern().as_usize()] {
            Cue::Prefix(..) if found.last().is_some_and(|(last, _)| hit.end() <= last.end) => {}
            Cue::Prefix(format, prefix) => found.extend(format.token_at(text, hit.start(), prefix)),
            Cue::Label(class) => labels.extend(Label::at(text, hit.range(), class)),
            Cue::Shape(shape) => cued[shape] = true,
        }
    }
    (0..shapes::COUNT).filter(|shape| cued[*shape]).for_each(|shape| shapes::find(shape, text, &mut found));
    found.extend(labels.iter().filter_map(|label| labelled::value_of(text, label)));
    tables::find(text, &labels, &mut found);
    found.sort_by_key(|(range, _)| range.start);
    let mut secrets: Vec<Secret> = Vec::new();
    for (range, kind) in found {
        let (from, mut line, mut column) = match secrets.last_mut() {
            Some(last) if range.start < last.range.end => {
                last.range.end = last.range.end.max(range.end);
                continue;
            }
            Some(last) => (last.range.start, last.line, last.column),
            None => (0, 1, 1),
        };
        for c in text[from..range.start].chars() {
            (line, column) = if c == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        secrets.push(Secret { kind, range, line, column });
    }
    secrets
}

/// With each secret replaced by `[redacted <kind>]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    replaced(text, |_| 0)
}

/// As `redact`, and every line keeps its number: for source code.
pub fn redact_keeping_lines(text: &str) -> Cow<'_, str> {
    replaced(text, |secret| secret.matches('\n').count())
}

fn replaced(text: &str, line_ends: fn(&str) -> usize) -> Cow<'_, str> {
    let (mut redacted, mut from) = (String::new(), 0);
    for Secret { kind, range, .. } in find(text) {
        redacted.extend([&text[from..range.start], MARK, kind, "]", &"\n".repeat(line_ends(&text[range.clone()]))]);
        from = range.end;
    }
    if from == 0 { Cow::Borrowed(text) } else { Cow::Owned(redacted + &text[from..]) }
}

/// How many of `redact`'s marks a text has.
pub fn redactions(text: &str) -> usize {
    text.split(MARK).skip(1).filter(|rest| kind_at(rest).is_some()).count()
}

/// The kind that the rest of a mark names.
fn kind_at(rest: &str) -> Option<&'static str> {
    let mut kinds = issued::kinds().chain(shapes::kinds()).chain(labels::KINDS);
    kinds.find(|kind| rest.strip_prefix(kind).is_some_and(|rest| rest.starts_with(']')))
}

/// A mark's own words, such as "GitHub token", label nothing.
fn is_in_mark(text: &str, at: usize) -> bool {
    const LONGEST_MARK: usize = 64;
    let near = text.floor_char_boundary(at.saturating_sub(LONGEST_MARK));
    let start = text[near..at].rfind('[').map(|bracket| near + bracket);
    start.is_some_and(|start| {
        text[start..].strip_prefix(MARK).and_then(kind_at).is_some_and(|kind| at < start + MARK.len() + kind.len())
    })
}
