//! Cuts running text into sections: at headings, and where there are none, by rows or lines.

use std::{cmp::Reverse, mem, ops::RangeInclusive};

use anydoc::model::{Block, Table};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use tacit_text::FrontMatter;

use super::{Document, MAX_SECTIONS, Section, render};

/// About a screenful, so that a citation is easy to find.
const PIECE_BYTES: usize = 2000;
/// How far down a table its header is looked for.
const HEADER_ROWS: usize = 6;
/// A location names the innermost headings. The outer ones add little but length.
const HEADINGS_NAMED: usize = 3;

/// The headings that a place in a text lies under.
#[derive(Default)]
struct Trail(Vec<(u8, String)>);

impl Trail {
    fn enter(&mut self, level: u8, heading: String) {
        self.0.retain(|(outer, _)| *outer < level);
        self.0.extend((!heading.trim().is_empty()).then_some((level, heading)));
    }

    fn section(&self, text: String) -> Section {
        let named = self.0[self.0.len().saturating_sub(HEADINGS_NAMED)..].iter().map(|(_, heading)| heading.trim());
        Section { location: Some(named.collect::<Vec<_>>().join(" > ")), text }
    }
}

/// A heading that the document opens with.
pub(super) fn title(blocks: &[Block]) -> Option<String> {
    match blocks.iter().find(|block| !render::block(block).is_empty())? {
        Block::Heading { content, .. } => Some(render::heading_text(content)),
        _ => None,
    }
}

/// A heading with nothing under it stays with the section that follows.
pub(super) fn by_headings(blocks: &[Block]) -> Vec<Section> {
    let (mut sections, mut trail, mut texts, mut has_body) =
        (Vec::new(), Trail::default(), Vec::<String>::new(), false);
    for (block, text) in blocks.iter().map(|block| (block, render::block(block))).filter(|(_, text)| !text.is_empty()) {
        if let Block::Heading { level, content, .. } = block {
            if mem::take(&mut has_body) {
                sections.push(trail.section(mem::take(&mut texts).join("\n\n")));
            }
            trail.enter(*level, render::heading_text(content));
        } else {
            has_body = true;
        }
        texts.push(text);
    }
    sections.push(trail.section(texts.join("\n\n")));
    sections
}

/// The text stays as it was written.
pub(super) fn markdown(source: &str) -> Document {
    let front = FrontMatter::parse(source);
    let mut title = front.str("title").map(str::to_owned);
    let (mut sections, mut trail, mut start, mut has_body) = (Vec::new(), Trail::default(), 0, false);
    let (mut heading, mut depth) = (None::<String>, 0);
    // The parser's own search for front matter starts anew at every rule, and takes time by the square.
    let source = front.body.as_str();
    for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) if depth == 0 => {
                if mem::take(&mut has_body) {
                    sections.push(trail.section(source[mem::replace(&mut start, range.start)..range.start].to_owned()));
                }
                heading = Some(String::new());
            }
            Event::End(TagEnd::Heading(level)) if heading.is_some() => {
                let heading = heading.take().unwrap_or_default();
                title = title.or_else(|| sections.is_empty().then(|| heading.clone()));
                trail.enter(level as u8, heading);
            }
            Event::Start(_) => (has_body, depth) = (has_body || heading.is_none(), depth + 1),
            Event::End(_) => depth -= 1,
            Event::Text(words) | Event::Code(words) => heading.iter_mut().for_each(|heading| heading.push_str(&words)),
            _ => {}
        }
    }
    sections.push(trail.section(source[start..].to_owned()));
    Document { format: "markdown".into(), title, sections, ..Document::default() }
}

/// Cut at empty lines where it can be.
pub(super) fn plain(text: &str) -> Document {
    let room = piece_bytes(text.len());
    let (mut sections, mut piece, mut first) = (Vec::new(), String::new(), 1);
    let mut lines = (1..).zip(text.lines()).peekable();
    while let Some((number, line)) = lines.next() {
        piece.extend([line, "\n"]);
        if piece.len() >= if line.trim().is_empty() { room } else { 2 * room } || lines.peek().is_none() {
            let location = Some(span("line", mem::replace(&mut first, number + 1)..=number));
            sections.push(Section { location, text: mem::take(&mut piece) });
        }
    }
    Document { format: "text".into(), sections, ..Document::default() }
}

/// Runs of rows, each under the table's header, so that a piece can be read alone.
pub(super) fn table_pieces(table: &Table) -> Vec<(RangeInclusive<usize>, String)> {
    let rows = render::rows(table);
    let room = piece_bytes(rows.iter().map(|(_, row)| row.len()).sum());
    // People put a title and remarks above the header, and those fill fewer cells.
    let filled = |row: &&String| Reverse(row.split('|').filter(|cell| !cell.trim().is_empty()).count());
    let header = rows.iter().take(HEADER_ROWS).map(|(_, row)| row).min_by_key(filled).cloned().unwrap_or_default();
    let mut rows = rows.into_iter().peekable();
    let Some((mut first, mut head)) = rows.next() else { return Vec::new() };
    let mut pieces = Vec::new();
    loop {
        let (mut body, mut bytes, mut last) = (Vec::new(), 0, first);
        while let Some((number, row)) = rows.next_if(|_| bytes < room) {
            (bytes, last) = (bytes + row.len(), number);
            body.push(row);
        }
        pieces.push((first..=last, render::headed(table, &head, &body)));
        let Some((next, _)) = rows.peek() else { return pieces };
        (first, head) = (*next, header.clone());
    }
}

/// Pieces grow with the text, so that length alone never brings it over the limit on sections.
fn piece_bytes(total: usize) -> usize {
    PIECE_BYTES.max(total / (MAX_SECTIONS / 2))
}

/// Such as "line 4" or "rows 2-40".
pub(super) fn span(unit: &str, range: RangeInclusive<usize>) -> String {
    let (first, last) = range.into_inner();
    if first == last { format!("{unit} {first}") } else { format!("{unit}s {first}-{last}") }
}
