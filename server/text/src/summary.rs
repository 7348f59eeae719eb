//! Titles, abstracts and overviews, taken from a text without a model.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::{
    clip, one_line, word_count,
    words::{folded, is_unspaced},
};

pub const OVERVIEW_CHARS: usize = 1200;
const SENTENCE_CHARS: usize = 240;
const TITLE_CHARS: usize = 80;
const SLUG_BYTES: usize = 48;
/// Fewer words than this is a label such as "Date: 2026-03-01" or "Accepted", not a sentence.
const SENTENCE_WORDS: usize = 4;
const ABBREVIATIONS: [&str; 8] = ["e.g", "i.e", "etc", "vs", "cf", "approx", "mr", "dr"];
/// Sections that state a long text's point.
const KEY_HEADINGS: &str = "decision|decision outcome|summary|abstract|tl;dr|overview|entscheidung|zusammenfassung|décision\
    |résumé|decisión|resumen|decisão|resumo|decisione|besluit|decyzja|решение|рішення|итог|决策|决定|摘要|決定|概要|결정|요약";

struct Block {
    heading: bool,
    start: usize,
    text: String,
}

/// Headings, paragraphs and list items in order, without their markup.
fn blocks(markdown: &str) -> impl Iterator<Item = Block> {
    let mut events = Parser::new(markdown).into_offset_iter();
    std::iter::from_fn(move || {
        let mut open: Option<Block> = None;
        for (event, range) in events.by_ref() {
            match (event, &mut open) {
                (Event::Start(tag @ (Tag::Heading { .. } | Tag::Paragraph | Tag::Item)), None) => {
                    let heading = matches!(tag, Tag::Heading { .. });
                    open = Some(Block { heading, start: range.start, text: String::new() });
                }
                // Emphasis marks are kept where they are part of a name, as in `__init__`.
                (Event::Start(Tag::Strong) | Event::End(TagEnd::Strong), Some(block))
                    if markdown[range.clone()].starts_with("__") && !markdown[range.clone()].contains(' ') =>
                {
                    block.text.push_str("__");
                }
                (Event::Text(text) | Event::Code(text) | Event::InlineHtml(text), Some(block)) => {
                    block.text.push_str(&text)
                }
                (Event::SoftBreak | Event::HardBreak, Some(block)) => block.text.push(' '),
                (
                    Event::End(TagEnd::Heading(_) | TagEnd::Paragraph | TagEnd::Item) | Event::Start(Tag::List(_)),
                    Some(_),
                ) => {
                    break;
                }
                _ => {}
            }
        }
        open.map(|block| Block { text: one_line(&block.text), ..block })
    })
}

pub fn first_heading(markdown: &str) -> Option<String> {
    blocks(markdown).find(|block| block.heading && !block.text.is_empty()).map(|block| block.text)
}

/// The first sentence of the first real paragraph, on one line.
pub fn first_sentence(markdown: &str) -> String {
    let mut short = None;
    for block in blocks(markdown).filter(|block| !block.heading && !block.text.is_empty()) {
        let is_long = block.text.split(' ').count() >= SENTENCE_WORDS
            || block.text.contains(is_unspaced) && word_count(&block.text) > SENTENCE_WORDS as f32 + 1.0;
        if is_long || block.text.ends_with(['.', '。', '।']) {
            return clip(sentence(&block.text), SENTENCE_CHARS);
        }
        short.get_or_insert(block.text);
    }
    clip(&short.or_else(|| first_heading(markdown)).unwrap_or_else(|| one_line(markdown)), SENTENCE_CHARS)
}

/// Each line's sentences, with their closing marks.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let (first, after) = rest.trim_start().split_at(sentence(rest.trim_start()).len());
            rest = after;
            Some(first.trim_end()).filter(|first| !first.is_empty())
        })
    })
}

fn sentence(text: &str) -> &str {
    let ends = text.char_indices().filter(|(at, c)| match c {
        '。' | '！' | '？' | '।' | '؟' => true,
        '.' | '!' | '?' if text[at + 1..].starts_with(' ') => {
            let word = text[..*at].rsplit([' ', '(']).next().unwrap_or("").to_lowercase();
            !ABBREVIATIONS.contains(&word.as_str()) && text[..*at].contains(' ')
        }
        _ => false,
    });
    ends.map(|(at, c)| &text[..at + c.len_utf8()]).next().unwrap_or(text)
}

/// A title for a text that was given none: its opening heading, else the claim that its first sentence makes.
pub fn title_from(markdown: &str) -> String {
    if let Some(block) = blocks(markdown).next().filter(|block| block.heading && !block.text.is_empty()) {
        return clip(&block.text, TITLE_CHARS);
    }
    let sentence = first_sentence(markdown);
    let is_claim = |at: &usize| sentence[..*at].split(' ').count() >= SENTENCE_WORDS;
    let reason = [" because ", ": ", "; ", " — ", ", since ", ", so "].iter().filter_map(|mark| sentence.find(mark));
    let claim = &sentence[..reason.filter(is_claim).min().unwrap_or(sentence.len())];
    clip(claim.trim_end_matches(['.', '。', ',']), TITLE_CHARS)
}

/// A short text whole. Of a long one, its decision or summary if it has one, else its start.
pub fn overview(markdown: &str) -> String {
    let is_long = markdown.trim().chars().nth(OVERVIEW_CHARS).is_some();
    let is_key = |block: &Block| block.heading && KEY_HEADINGS.split('|').any(|key| key == block.text.to_lowercase());
    let start = if is_long { blocks(markdown).find(is_key).map_or(0, |block| block.start) } else { 0 };
    clip(&markdown[start..], OVERVIEW_CHARS)
}

/// A title as part of a file name: lower-case words joined by `-`, never empty.
pub fn slug(title: &str) -> String {
    let mut slug = String::new();
    for word in folded(title).split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.is_empty() {
            slug.push_str(&word[..word.floor_char_boundary(SLUG_BYTES)]);
        } else if slug.len() + word.len() < SLUG_BYTES {
            slug = format!("{slug}-{word}");
        } else {
            break;
        }
    }
    if slug.is_empty() { "note".to_owned() } else { slug }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_the_claim_without_its_reason() {
        assert_eq!(title_from("Amounts are integer cents because floats drift. More."), "Amounts are integer cents");
        assert_eq!(
            title_from("Note: use `Vec<u8>`, e.g. in __init__. Then more."),
            "Note: use Vec<u8>, e.g. in __init__"
        );
        assert_eq!(title_from("# Café port\n\nIt is 6543."), "Café port");
    }

    #[test]
    fn an_abstract_skips_labels() {
        let text = "# T\n\nDate: 2026-03-01\n\n## Status\n\nAccepted\n\nWe keep **one** queue\nfor all. Two failed.";
        assert_eq!(first_sentence(text), "We keep one queue for all.");
        assert_eq!(first_sentence("连接池不能超过二十。否则超时。"), "连接池不能超过二十。");
    }

    #[test]
    fn a_long_texts_overview_is_its_decision() {
        let text = format!("## Context\n\n{}\n\n## Decision\n\nUse one queue.", "Much talk. ".repeat(200));
        assert_eq!(overview(&text), "## Decision\n\nUse one queue.");
    }

    #[test]
    fn slugs_are_safe_file_names() {
        assert_eq!(slug("Café: a/b \\ ../c?"), "cafe-a-b-c");
        assert_eq!(slug("???"), "note");
        assert!(slug(&"连".repeat(100)).len() <= SLUG_BYTES);
    }
}
