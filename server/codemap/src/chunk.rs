//! Cuts a file into the pieces that search ranks.

use std::ops::Range;

use tacit_model::Lines;

use crate::Symbol;

/// About the 256 tokens that the embedding model reads of a text.
const MOST_BYTES: usize = 1000;
/// A shorter piece says too little to be ranked alone, so it joins its neighbour.
const FEWEST_BYTES: usize = 250;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    pub bytes: Range<usize>,
    pub lines: Lines,
    /// The index of the symbol that most of it lies in.
    pub symbol: Option<usize>,
}

pub(crate) fn chunks(text: &str, symbols: &[Symbol]) -> Vec<Chunk> {
    let mut pieces: Vec<(Range<usize>, Option<usize>, usize)> = Vec::new();
    for (section, symbol) in sections(text, symbols) {
        for piece in split(text, section) {
            let size = piece.len();
            match pieces.last_mut() {
                Some((last, owner, most)) if last.len().min(size) < FEWEST_BYTES && last.len() + size <= MOST_BYTES => {
                    last.end = piece.end;
                    if symbol.is_some() && (owner.is_none() || size > *most) {
                        (*owner, *most) = (symbol, size);
                    }
                }
                _ => pieces.push((piece, symbol, size)),
            }
        }
    }
    let (mut counted, mut line) = (0, 1);
    let mut line_at = |byte: usize| {
        line += text.as_bytes()[counted..byte].iter().filter(|byte| **byte == b'\n').count() as u32;
        counted = byte;
        line
    };
    let chunk = |(piece, symbol, _): (Range<usize>, _, _)| {
        let content = &text[piece.clone()];
        let first = content.find(|c: char| !c.is_whitespace())?;
        let start = piece.start + content[..first].rfind('\n').map_or(0, |at| at + 1);
        let end = piece.start + content.trim_end().len();
        Some(Chunk { bytes: start..end, lines: Lines { first: line_at(start), last: line_at(end) }, symbol })
    };
    pieces.into_iter().filter_map(chunk).collect()
}

/// The whole text as runs of lines, each with the innermost symbol that it lies in.
fn sections(text: &str, symbols: &[Symbol]) -> Vec<(Range<usize>, Option<usize>)> {
    let line_start = |byte: usize| text.as_bytes()[..byte].iter().rposition(|it| *it == b'\n').map_or(0, |at| at + 1);
    let line_end = |byte: usize| {
        let rest = &text.as_bytes()[byte.saturating_sub(1)..];
        text.len() - rest.len() + rest.iter().position(|it| *it == b'\n').map_or(rest.len(), |at| at + 1)
    };
    let (mut sections, mut reached) = (Vec::new(), 0);
    let mut advance = |to: usize, owner: Option<usize>| {
        if to > reached {
            sections.push((reached..to, owner));
            reached = to;
        }
    };
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (index, symbol) in symbols.iter().enumerate() {
        let parent_is_whole = symbol.parent.is_some_and(|parent| symbols[parent].bytes.len() <= MOST_BYTES);
        if parent_is_whole || symbol.kind.is_data() && symbol.bytes.len() < FEWEST_BYTES {
            continue;
        }
        let start = line_start(symbol.lead);
        while let Some((owner, end)) = open.pop_if(|(_, end)| *end <= start) {
            advance(end, Some(owner));
        }
        advance(start, open.last().map(|(owner, _)| *owner));
        open.push((index, line_end(symbol.bytes.end)));
    }
    open.iter().rev().for_each(|(owner, end)| advance(*end, Some(*owner)));
    advance(text.len(), None);
    sections
}

/// Even pieces that fit, ended at a blank line, else a line end, else a space.
fn split(text: &str, Range { mut start, end }: Range<usize>) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    while end - start > MOST_BYTES {
        let even = (end - start).div_ceil((end - start).div_ceil(MOST_BYTES));
        let window = &text[start..text.floor_char_boundary(start + (even + FEWEST_BYTES / 2).min(MOST_BYTES))];
        let late = |mark: &&str| window.rfind(mark).map(|at| at + mark.len()).filter(|at| *at > window.len() * 2 / 3);
        let length = ["\n\n", "\n", " "].iter().find_map(late).unwrap_or(window.len());
        pieces.push(start..start + length);
        start += length;
    }
    pieces.push(start..end);
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::ParsedFile;

    #[test]
    fn a_long_class_is_cut_between_its_methods() {
        let method = |name| format!("    # About {name}.\n    def {name}(self):\n{}\n", "        step()\n".repeat(30));
        let text = format!("class Job:\n{}{}{}", method("start"), method("pause"), method("stop"));
        let file = ParsedFile::parse(&"a.py".parse().unwrap(), text.as_str());
        let chunks = file.chunks();
        let owners: Vec<_> = chunks.iter().map(|chunk| file.symbols()[chunk.symbol.unwrap()].name.as_str()).collect();
        assert_eq!(owners, ["Job.start", "Job.pause", "Job.stop"]);
        assert!(text[chunks[1].bytes.clone()].starts_with("    # About pause."));
        assert_eq!(chunks[1].lines, Lines { first: 35, last: 66 });
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn chunks_hold_all_the_text_once(
            text in r"(def f\(a\):\n|class C:|    |\n|é{1,600}|# 数据\n|x = \[|\]|'| ){0,120}",
            path in r"a\.(py|rs|txt)",
        ) {
            let chunks = ParsedFile::parse(&path.parse().unwrap(), text.as_str()).chunks();
            let inked = |text: &str| text.split_whitespace().collect::<String>();
            prop_assert_eq!(chunks.iter().map(|chunk| inked(&text[chunk.bytes.clone()])).collect::<String>(), inked(&text));
            for chunk in chunks {
                prop_assert!(chunk.bytes.len() <= MOST_BYTES);
                prop_assert_eq!(chunk.lines.first as usize, text[..chunk.bytes.start].matches('\n').count() + 1);
            }
        }
    }
}
