//! Reads only what a transcript gained since the last save, since a long chat's is hundreds of megabytes.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use serde::{Deserialize, Serialize};
use tacit_extract::transcript::{Format, Role, Transcript};
use tacit_model::{Code, Digest, Error, Result};
use tacit_text::decode_utf8;

/// What a hook can parse in its time. Of a longer chat that is met late, the start is left to `session import`.
const MOST_BYTES: u64 = 16 << 20;

/// A line that looks like a prompt may be a subagent's. After this many such lines the old bookmark stays.
const BOOKMARK_TRIES: usize = 3;

/// The line of the last prompt that was saved. Its reply may still grow, so reading starts there again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Bookmark {
    offset: u64,
    /// Tells a file that was rewritten.
    line: Digest,
}

pub(super) struct Tail {
    pub transcript: Transcript,
    /// Whether it starts where the file does.
    pub is_whole: bool,
    pub bookmark: Option<Bookmark>,
}

pub(super) fn read(path: &Path, bookmark: Option<Bookmark>) -> Result<Tail> {
    let from = |offset| bytes_from(path, offset).map_err(|cause| Error::io("read", path, &cause));
    let (mut offset, mut bytes) = from(bookmark.map_or(0, |bookmark| bookmark.offset))?;
    let holds =
        |bookmark: &Bookmark| offset > bookmark.offset || lines(&bytes).next().map(Digest::of) == Some(bookmark.line);
    let kept = bookmark.filter(holds);
    if kept != bookmark {
        (offset, bytes) = from(0)?;
    }
    let mut parsed = Transcript::parse(&decode_utf8(&bytes));
    // What a rewind took back, and where the chat goes on from, may lie before the bookmark.
    let is_rewound = |read: &Transcript| read.reaches_back || !read.rewound.is_empty();
    if kept.is_some() && parsed.as_ref().map_or_else(|cause| cause.code == Code::NoText, is_rewound) {
        (offset, bytes) = from(0)?;
        parsed = Transcript::parse(&decode_utf8(&bytes));
    }
    let transcript = parsed.and_then(followed)?;
    let bookmark = last_prompt(&bytes, &transcript).map(|found| Bookmark { offset: offset + found.offset, ..found });
    Ok(Tail { transcript, is_whole: offset == 0, bookmark: bookmark.or(kept) })
}

/// How many prompts a hook would find in a transcript. None if it would pass the file over.
pub fn prompts_in(path: &Path) -> Option<usize> {
    let transcript = Transcript::parse(&decode_utf8(&bytes_from(path, 0).ok()?.1)).and_then(followed).ok()?;
    // A reply at the very start stands for the prompt that was cut off.
    Some(transcript.turns.iter().enumerate().filter(|(n, turn)| *n == 0 || turn.role == Role::User).count())
}

/// The others write their logs late or without times, so their hooks' own word counts.
fn followed(transcript: Transcript) -> Result<Transcript> {
    match transcript.format {
        Format::Claude | Format::Codex | Format::Gemini => Ok(transcript),
        _ => Err(Error::new(Code::Malformed, "hooks do not follow this kind of transcript", "Import it.")),
    }
}

fn lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split(|byte| *byte == b'\n')
}

/// The bytes from `offset` on, or from the first line that is near enough to the end, and where they start.
fn bytes_from(path: &Path, offset: u64) -> io::Result<(u64, Vec<u8>)> {
    // Opening a pipe would wait for its writer.
    let length = Some(path.metadata()?).filter(|file| file.is_file()).ok_or(io::ErrorKind::InvalidInput)?.len();
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    let mut start = offset.max(length.saturating_sub(MOST_BYTES));
    file.seek(SeekFrom::Start(start))?;
    file.take(MOST_BYTES).read_to_end(&mut bytes)?;
    if start > offset {
        let cut = bytes.iter().position(|byte| *byte == b'\n').map_or(bytes.len(), |end| end + 1);
        bytes.drain(..cut);
        start += cut as u64;
    }
    // The host may be in the middle of a character, and half of one would make all of it look like another encoding.
    if let Some(torn) = std::str::from_utf8(&bytes).err().filter(|fault| fault.error_len().is_none()) {
        bytes.truncate(torn.valid_up_to());
    }
    Ok((start, bytes))
}

/// Proven by reading from there: that must give the transcript's own last turns.
fn last_prompt(bytes: &[u8], whole: &Transcript) -> Option<Bookmark> {
    // Gemini CLI's later lines change its earlier ones.
    if whole.format == Format::Gemini {
        return None;
    }
    let turns = |bytes: &[u8]| Transcript::parse(&decode_utf8(bytes)).map(|read| read.turns).unwrap_or_default();
    let starts = lines(bytes).rev().scan(bytes.len() + 1, |end, line| {
        *end -= line.len() + 1;
        Some((*end, line))
    });
    let prompts = starts.filter(|(_, line)| turns(line).first().is_some_and(|turn| turn.role == Role::User));
    let (start, line) =
        prompts.take(BOOKMARK_TRIES).find(|(start, _)| whole.turns.ends_with(&turns(&bytes[*start..])))?;
    Some(Bookmark { offset: start as u64, line: Digest::of(line) })
}
