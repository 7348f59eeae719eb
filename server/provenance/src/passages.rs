//! The passages of a project's instructions and documents that name a piece of code.

use rayon::prelude::*;
use tacit_codemap::word_in;
use tacit_extract::{
    guidance::hosts_of,
    mentions::{is_prose, mentions},
};
use tacit_model::RelPath;
use tacit_text::{OVERVIEW_CHARS, clip, secrets::redact};

use crate::{
    adr::{Log, Naming},
    code,
    definitions::Definitions,
    subject::Subject,
};

/// Of instructions, and again of documents. A central class is named on every page.
const MOST_OF_A_KIND: usize = 2;
/// Fewer words than these point at the code and say nothing of it.
const FEWEST_WORDS: f32 = 3.0;
const MOST_LIKELY: usize = 8;
const MOST_BYTES: u64 = 512 << 10;
/// These tell what the commits tell, or are not the project's own.
const NOT_DOCUMENTS: [&str; 9] = [
    "changelog",
    "changes",
    "release-notes",
    "release_notes",
    "releasenotes",
    "news",
    "history",
    "vendor",
    "node_modules",
];

pub struct Passage {
    pub path: RelPath,
    pub line: u32,
    pub heading: Option<String>,
    pub text: String,
    /// Its file is one that agents follow, such as `AGENTS.md`.
    pub is_instruction: bool,
}

/// A paragraph, list item or table row, with the heading above it.
struct Block<'a> {
    line: u32,
    heading: Option<&'a str>,
    /// Nothing stands between it and its heading.
    is_first: bool,
    text: String,
}

fn blocks(document: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut heading, mut is_first) = (Vec::<Block>::new(), None, false);
    let (mut in_fence, mut is_open) = (false, false);
    for (number, line) in (1..).zip(document.lines()) {
        let words = line.trim();
        let (mark, rest) = words.split_once(' ').unwrap_or((words, ""));
        let was_open = std::mem::take(&mut is_open);
        let is_item =
            matches!(mark, "-" | "*" | "+") || mark.strip_suffix('.').is_some_and(|n| n.parse::<u16>().is_ok());
        if words.starts_with("```") || words.starts_with("~~~") {
            in_fence = !in_fence;
        } else if in_fence || !words.contains(char::is_alphanumeric) {
            continue;
        } else if mark.chars().all(|c| c == '#') {
            (heading, is_first) = (Some(rest), true);
        } else {
            is_open = true;
            match blocks.last_mut().filter(|_| was_open && !is_item && !words.starts_with('|')) {
                Some(block) => block.text = format!("{}\n{words}", block.text),
                None => {
                    let text = (if is_item { rest } else { words }).to_owned();
                    blocks.push(Block { line: number, heading, is_first: std::mem::take(&mut is_first), text });
                }
            }
        }
    }
    blocks
}

fn is_document(path: &RelPath) -> bool {
    let is_apart = |part: &str| {
        let part = part.to_lowercase();
        part.starts_with(".tacit") || NOT_DOCUMENTS.contains(&part.split('.').next().unwrap_or(""))
    };
    hosts_of(path).is_some() || is_prose(path) && path.extension() != "txt" && !path.parts().any(is_apart)
}

impl Subject {
    /// A few documents that the index says may name this symbol, instructions first: for a caller that cannot wait for
    /// all to be read.
    pub fn likely_documents(&self, definitions: &Definitions) -> Vec<RelPath> {
        let index = definitions.index.get_or_init(|| code::code_as_indexed(definitions.catalog)).as_ref();
        let found = index.zip(self.symbol()).and_then(|(index, it)| index.files_with(it.short_name()).ok());
        let mut paths: Vec<RelPath> =
            found.into_iter().flatten().map(|file| &file.path).filter(|path| is_document(path)).cloned().collect();
        paths.sort_by_key(|path| (hosts_of(path).is_none(), path.parts().count()));
        paths.truncate(MOST_LIKELY);
        paths
    }

    /// The best of each of `files` that names this symbol or, for a whole file, its path. ADRs have links of their own.
    pub fn passages(&self, log: &Log, definitions: &Definitions, files: &[RelPath]) -> Vec<Passage> {
        let is_file = self.code.is_some() && self.lines.is_none();
        let Some(word) = self.symbol().map(|it| it.short_name()).or(is_file.then(|| self.path.stem())) else {
            return Vec::new();
        };
        let checkout = definitions.checkout;
        let files = files.iter().filter(|it| is_document(it) && log.at(it).is_none() && **it != self.path);
        let holding = files.collect::<Vec<_>>().into_par_iter().filter_map(|path| {
            Some((path, checkout.text_within(path, MOST_BYTES).filter(|text| word_in(text, word).is_some())?))
        });
        let mut found = Vec::new();
        for (path, document) in holding.collect::<Vec<_>>() {
            let names_it = |text: &str| {
                let mentions = word_in(text, word).map(|_| mentions(text)).unwrap_or_default();
                let naming = Naming { path, mentions: &mentions };
                self.symbol().map_or_else(
                    || naming.names_file(&self.path),
                    |it| naming.names_symbol(definitions, &self.path, it),
                )
            };
            let telling = blocks(&document).into_iter().filter(|it| tacit_text::word_count(&it.text) > FEWEST_WORDS);
            let about = telling.map(|block| (block.is_first && block.heading.is_some_and(names_it), block));
            let about: Vec<_> = about.filter(|(is_headed, block)| *is_headed || names_it(&block.text)).collect();
            let times = about.len();
            let best = about.into_iter().max_by_key(|(is_headed, block)| (*is_headed, block.text.len()));
            found.extend(best.map(|(is_headed, Block { line, heading, text, .. })| {
                let (heading, text) = (heading.map(|it| redact(it).into_owned()), clip(&redact(&text), OVERVIEW_CHARS));
                let passage =
                    Passage { path: path.clone(), line, heading, text, is_instruction: hosts_of(path).is_some() };
                (std::cmp::Reverse((passage.is_instruction, is_headed, times)), passage)
            }));
        }
        found.sort_by_key(|(rank, _)| *rank);
        let mut kept: Vec<Passage> = Vec::new();
        for (_, passage) in found {
            let alike = kept.iter().filter(|other| other.is_instruction == passage.is_instruction).count();
            // CLAUDE.md is often a copy of AGENTS.md, or a link to it.
            if alike < MOST_OF_A_KIND && kept.iter().all(|other| other.text != passage.text) {
                kept.push(passage);
            }
        }
        kept
    }
}
