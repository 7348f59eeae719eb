//! Texts, slides and sheets, through anydoc, which gives their blocks but not where a slide or a sheet starts.

use std::sync::LazyLock;

use anydoc::{
    ConvertError, Format,
    model::{Block, Inline, inlines_to_plain_text},
};
use regex::Regex;
use tacit_model::Result;

use super::{Document, Section, damaged, hidden, locked, outline, package, render, too_large};

const SLIDE_RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide";
/// A title that we give each OpenDocument slide to find its start again.
const SLIDE_MARK: &str = "tacit-slide-starts-here";

static ODP_PAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<draw:page(\s[^>]*?)?(/?)>").expect("a valid pattern"));
/// A run of a Word text: all from its properties to its text, and the text.
static RUN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(<w:rPr>(?:\s*<[^<>]*/>)*\s*</w:rPr>\s*(?:<[^<>]*/>\s*)*<w:t(?:\s[^>]*)?>)([^<]*)")
        .expect("a valid pattern")
});
static SHEET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"<(?:sheet|table:table)\s[^>]*?\bname="([^"]*)"[^>]*>"#).expect("a valid pattern"));

pub(super) fn read(bytes: &[u8], format: Format) -> Result<Document> {
    // anydoc reads the file first, as it names what is wrong with one and bounds its nesting.
    let whole = parse(bytes, format)?;
    let shown = hidden::removed(bytes, format)?;
    let bytes = shown.as_deref().unwrap_or(bytes);
    let marked = match format {
        Format::Pptx => Some(with_slide_anchors(bytes)?),
        Format::Docx => with_powers(bytes)?,
        Format::Odp => Some(with_slide_titles(bytes)?),
        _ => None,
    };
    let parsed = marked.as_ref().or(shown.as_ref()).map_or(Ok(whole), |copy| parse(copy, format))?;
    let (title, mut sections) = match format {
        Format::Pptx | Format::Odp => slides(&parsed.blocks),
        Format::Excel | Format::Ods => (None, sheets(&parsed.blocks, || only_sheet(bytes))),
        _ => (outline::title(&parsed.blocks), outline::by_headings(&parsed.blocks)),
    };
    // A note on hidden text is hidden with it.
    let is_cited = |mark: &str| shown.is_none() || sections.iter().any(|section| section.text.contains(mark));
    let notes = parsed.notes.iter().map(|note| (format!("[^{}]", note.id), note)).filter(|(mark, _)| is_cited(mark));
    let notes: Vec<_> = notes.map(|(mark, note)| format!("{mark}: {}", render::blocks(&note.blocks))).collect();
    sections.push(Section { location: Some("notes".into()), text: notes.join("\n\n") });
    Ok(Document { format: format!("{format:?}").to_lowercase(), title, sections, ..Document::default() })
}

/// Values with commas, semicolons, tabs or bars between them.
pub(super) fn read_separated(text: &str) -> Result<Document> {
    // Excel reads a first line like `sep=;` as an instruction.
    let instruction = text.split_once('\n').filter(|(first, _)| first.len() == 5 && first.starts_with("sep="));
    let parsed = parse(instruction.map_or(text, |(_, rest)| rest).as_bytes(), Format::Csv)?;
    let mut sections = Vec::new();
    if let [Block::Table(table)] = &parsed.blocks[..] {
        let pieces = outline::table_pieces(table).into_iter();
        sections.extend(pieces.map(|(rows, text)| Section { location: Some(outline::span("row", rows)), text }));
    }
    Ok(Document { format: "csv".into(), sections, ..Document::default() })
}

fn parse(bytes: &[u8], format: Format) -> Result<anydoc::model::Document> {
    anydoc::to_document(bytes, format).map_err(|cause| match cause {
        ConvertError::Encrypted => locked(),
        ConvertError::ResourceLimit { detail, .. } => too_large(format!("is too large once unpacked: {detail}")),
        cause => damaged(cause),
    })
}

/// anydoc starts a slide with a numbered anchor if some slide links to it, so each is made to link to itself.
fn with_slide_anchors(bytes: &[u8]) -> Result<Vec<u8>> {
    let wanted = |name: &str| name.contains("slides/_rels/") && name.ends_with(".rels");
    package::edited(bytes, wanted, |name, relations| {
        let slide = name.rsplit('/').next().unwrap_or(name).trim_end_matches(".rels");
        let link = format!(r#"<Relationship Id="itself" Type="{SLIDE_RELATION}" Target="{slide}"/></Relationships>"#);
        relations.replacen("</Relationships>", &link, 1)
    })
}

fn with_slide_titles(bytes: &[u8]) -> Result<Vec<u8>> {
    let title = format!(
        "<draw:frame xmlns:presentation=\"urn:oasis:names:tc:opendocument:xmlns:presentation:1.0\" \
         presentation:class=\"title\"><draw:text-box><text:p>{SLIDE_MARK}</text:p></draw:text-box></draw:frame>"
    );
    let mark = |page: &regex::Captures| {
        let attributes = page.get(1).map_or("", |attributes| attributes.as_str());
        format!("<draw:page{attributes}>{title}{}", if page[2].is_empty() { "" } else { "</draw:page>" })
    };
    package::edited(bytes, |name| name == "content.xml", |_, content| ODP_PAGE.replace_all(content, mark).into_owned())
}

/// A Word text with its powers marked, which anydoc does not know of. None if it has none.
fn with_powers(bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    const PARTS: [&str; 3] = ["word/document.xml", "word/footnotes.xml", "word/endnotes.xml"];
    const RAISED: &str = "\"superscript\"";
    let shown = |_: &str, part: &str| {
        // Where the last raised text ended: a change of font cuts one exponent into several runs.
        let mut raised_until = None;
        let run = |run: &regex::Captures| match (&run[1], &run[2], run.get_match().range()) {
            (start, text, at) if start.contains(RAISED) => {
                let goes_on = raised_until.replace(at.end).is_some_and(|end| !part[end..at.start].contains("<w:t"));
                format!("{start}{}", if goes_on { text.to_owned() } else { render::raised(text) })
            }
            _ => run[0].to_owned(),
        };
        RUN.replace_all(part, run).into_owned()
    };
    let mut parts = PARTS.iter().filter_map(|name| package::part(bytes, name));
    let has_any = parts.any(|part| part.contains(RAISED));
    has_any.then(|| package::edited(bytes, |name| PARTS.contains(&name), shown)).transpose()
}

fn slides(blocks: &[Block]) -> (Option<String>, Vec<Section>) {
    let mut slides: Vec<(Option<usize>, Vec<Block>)> = vec![(None, Vec::new())];
    for block in blocks {
        let starts = match block {
            Block::Heading { content, .. } if inlines_to_plain_text(content) == SLIDE_MARK => Some(slides.len()),
            Block::Paragraph(inlines) => match &inlines[..] {
                [Inline::Anchor(name)] => name.strip_prefix("slide-").and_then(|number| number.parse().ok()),
                _ => None,
            },
            _ => None,
        };
        match slides.last_mut() {
            Some((_, content)) if starts.is_none() => content.push(block.clone()),
            _ => slides.push((starts, Vec::new())),
        }
    }
    let title = slides.iter().find(|(_, content)| !content.is_empty()).and_then(|(_, content)| outline::title(content));
    let section = |(number, content): (Option<usize>, Vec<Block>)| Section {
        location: number.map(|number| format!("slide {number}")),
        text: render::blocks(&content),
    };
    (title, slides.into_iter().map(section).collect())
}

/// anydoc heads each sheet with its name, unless there is only one.
fn sheets(blocks: &[Block], only_name: impl FnOnce() -> Option<String>) -> Vec<Section> {
    let mut name = if matches!(blocks.first(), Some(Block::Heading { .. })) { None } else { only_name() };
    let (mut sections, mut heading) = (Vec::new(), String::new());
    for block in blocks {
        let texts = match block {
            Block::Heading { content, .. } => {
                (name, heading) = (Some(inlines_to_plain_text(content)), render::block(block) + "\n\n");
                continue;
            }
            Block::Table(table) => outline::table_pieces(table).into_iter().map(|(_, text)| text).collect(),
            other => vec![render::block(other)],
        };
        for text in texts {
            let location = name.as_ref().map(|name| format!("sheet {name}"));
            sections.push(Section { location, text: std::mem::take(&mut heading) + &text });
        }
    }
    sections
}

fn only_sheet(bytes: &[u8]) -> Option<String> {
    let listing = package::part(bytes, "xl/workbook.xml").or_else(|| package::part(bytes, "content.xml"))?;
    let sheet = SHEET.captures_iter(&listing).find(|sheet| !sheet[0].to_lowercase().contains("hidden\""))?;
    // The name is XML text, whose escapes HTML shares.
    Some(dom_query::Document::fragment(&sheet[1]).text().to_string())
}
