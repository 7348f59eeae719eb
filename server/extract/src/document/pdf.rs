//! A PDF's text, a section for each page.

use std::{collections::BTreeMap, sync::LazyLock};

use pdf_inspector::{
    PdfError, TextItem,
    extractor::{ItemType, extract_text_with_positions_mem, group_into_lines},
};
use regex::Regex;
use tacit_model::Result;
use tacit_text::first_heading;

use super::{Document, MAX_SECTIONS, Section, damaged, locked, pdf_strings::Strings, too_large};

/// Fewer letters on a scanned page are a stamp or a page number, not its text.
const STAMP_LETTERS: usize = 40;
/// Half an A4 page, in square points.
const SCAN_AREA: f32 = 250_000.0;

/// Bold, italics and underlining, which a change of font sets off in the middle of a phrase.
static DECORATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"</?(?:u|s)>|\*{1,3}([^\s*](?:[^*\n]*[^\s*])?)\*{1,3}").expect("a valid pattern"));

pub(super) fn read(bytes: &[u8]) -> Result<Document> {
    let refusal = |cause| if matches!(cause, PdfError::Encrypted) { locked() } else { damaged(cause) };
    let pages = pdf_inspector::classify_pdf_mem(bytes).map_err(refusal)?.page_count as usize;
    if pages == 0 {
        return Err(damaged("it has no pages"));
    }
    if pages > MAX_SECTIONS {
        return Err(too_large(format!("has {pages} pages, and the limit is {MAX_SECTIONS}")));
    }
    let pages = pdf_inspector::extract_pages_markdown_mem(bytes, None).map_err(refusal)?.pages;
    // The layout pass withholds a page that it doubts, even one with a good text layer over its scan.
    let mut items: BTreeMap<u32, Vec<TextItem>> = BTreeMap::new();
    if pages.iter().any(|page| page.needs_ocr || !is_legible(&page.markdown, STAMP_LETTERS)) {
        for item in extract_text_with_positions_mem(bytes).map_err(refusal)? {
            items.entry(item.page).or_default().push(item);
        }
    }
    let mut document = Document { format: "pdf".into(), ..Document::default() };
    let file = lopdf::Document::load_mem(bytes).unwrap_or_default();
    let (ids, mut strings) = (file.get_pages(), Strings::new(&file));
    for page in pages {
        let number = page.page + 1;
        let (items, id) = (items.remove(&number), ids.get(&number).copied());
        let is_blank = items.is_none() && page.ocr_reason.is_none();
        let is_scan =
            |item: &TextItem| matches!(item.item_type, ItemType::Image) && item.width * item.height > SCAN_AREA;
        let has_scan = items.iter().flatten().any(is_scan);
        let is_unusual = id.is_some_and(|id| strings.is_needed(id));
        let mut drawn = || Some(strings.page(id?));
        let text =
            is_unusual.then(&mut drawn).flatten().filter(|text| is_legible(text, 1)).or_else(|| match page.needs_ocr {
                false => Some(undecorated(&page.markdown)),
                true => {
                    let is_text = |text: &String| is_legible(text, STAMP_LETTERS);
                    items.map(lines).filter(is_text).or_else(|| drawn().filter(is_text))
                }
            });
        // The words stay, since they may be a slide's title on its backdrop.
        let letters = |text: &String| text.chars().filter(|letter| letter.is_alphanumeric()).count();
        if has_scan && text.as_ref().is_some_and(|text| letters(text) < STAMP_LETTERS) {
            document.unread_pages.push(number);
        }
        match text {
            Some(text) => document.sections.push(Section { location: Some(format!("page {number}")), text }),
            None if is_blank => {}
            None => document.unread_pages.push(number),
        }
    }
    let opening = document.sections.first().and_then(|section| section.text.trim_start().lines().next());
    document.title = opening.filter(|line| line.starts_with("# ")).and_then(first_heading);
    Ok(document)
}

fn undecorated(markdown: &str) -> String {
    let parts = markdown.split("```").enumerate();
    let parts =
        parts.map(|(index, part)| if index % 2 == 0 { DECORATION.replace_all(part, "$1") } else { part.into() });
    parts.collect::<Vec<_>>().join("```")
}

fn lines(mut items: Vec<TextItem>) -> String {
    items.retain(|item| matches!(item.item_type, ItemType::Text));
    group_into_lines(items).iter().map(|line| line.text()).collect::<Vec<_>>().join("\n")
}

/// A font with no usable map gives mostly signs and replacement characters.
fn is_legible(text: &str, fewest_letters: usize) -> bool {
    let letters = text.chars().filter(|letter| letter.is_alphanumeric()).count();
    let others = text.chars().filter(|letter| !letter.is_alphanumeric() && !letter.is_whitespace()).count();
    letters >= fewest_letters && letters > 2 * others
}
