//! Reads an architecture decision record in any of the usual styles.

mod markup;
mod reference;
mod status;

use std::sync::LazyLock;

use jiff::Timestamp;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use tacit_model::{RelPath, Status};
use tacit_text::{FrontMatter, clip, first_sentence, one_line, parse_time};

use crate::mentions::{Mention, mentions, pattern};
pub use reference::{Reference, is_adr, number};

/// Sections that say what was decided, the most direct first.
const DECIDING: [&str; 6] = ["decision outcome", "decision", "decisions", "summary", "what", "abstract"];

/// A shorter sentence rarely states a decision.
const TELLING_CHARS: usize = 32;
const SUMMARY_CHARS: usize = 240;
/// No status takes more fields or paragraphs than this, and each may be read with all that follow it.
const MOST_STATEMENTS: usize = 64;

static TITLE_PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^(?:",
        r"(?:[^:]{1,40} [-–—] )?[\[(]?(?:[a-z]+-)?(?:m?adr|(?:architectur(?:e|al) )?decision record|decision)",
        r"[ _#:-]*(?:[a-z]+-)?[0-9]+(?:-[0-9]+)*[\])]?(?:[.:]| ?[-–—|])? +",
        r"|(?:m?adr|architectur(?:e|al) decision record)(?::| [-–—]) +",
        r"|[0-9]{4}-[0-9]{2}-[0-9]{2}(?::| [-–—])? +",
        r"|#?[0-9]+(?:[.:)]| [-–—]) +|0[0-9]+[ -]+|\[[0-9]+\] +",
        r")"
    ))
});
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^[-+>|*_ ]*(status|state|date|super[sc]eded[ -]by|replaced[ -]by|super[sc]edes|replaces)[*_ ]*[:|][:|*_ ]*(.*)",
    )
});
static SUCCESSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?<by>(?:super[sc]eded|replaced|obsoleted)[ -]by|in favou?r of)|^[^a-z]*(?:accepted[^a-z]+)?(?:super[sc]edes|replaces)",
    )
});
static DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]{4}-[0-9]{2}-[0-9]{2}"));

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adr {
    /// Without its prefix and number.
    pub title: String,
    pub status: Status,
    pub date: Option<Timestamp>,
    /// What was decided, in one sentence.
    pub summary: String,
    pub superseded_by: Vec<Reference>,
    /// The ADRs that it says it replaces whole.
    pub supersedes: Vec<Reference>,
    /// The text as Markdown, with each line where the file has it. Front matter is left blank.
    pub markdown: String,
}

/// A heading and the paragraphs, list items and table rows below it, as written.
#[derive(Default)]
struct Section<'a> {
    heading: String,
    start: usize,
    blocks: Vec<&'a str>,
}

impl Section<'_> {
    fn name(&self) -> String {
        self.heading.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase()
    }
}

impl Adr {
    /// Any text is read: what it does not say has a default.
    pub fn read(path: &RelPath, text: &str) -> Self {
        let front = FrontMatter::parse(text);
        let blank = "\n".repeat(text.matches('\n').count().saturating_sub(front.body.matches('\n').count()));
        let markdown = blank + &markup::as_markdown(&front.body.replace('\u{a0}', " "), &path.extension());
        let sections = sections(&markdown);
        let is_part = |section: &Section| ["status", "context"].contains(&section.name().as_str());
        let titled = sections.get(1).filter(|section| !is_part(section));
        let (said, date) = statements(&front, &sections, 1 + usize::from(titled.is_some()));
        let status = status::read(said.iter().map(String::as_str)).unwrap_or_default();
        let (mut superseded_by, mut supersedes) = (Vec::new(), Vec::new());
        for (index, statement) in said.iter().enumerate() {
            let Some(found) = SUCCESSION.captures(statement).filter(|_| !status::is_partial(statement)) else {
                continue;
            };
            let rest = &statement[found.get_match().end()..];
            // A list of them may follow.
            let rest = if rest.trim() == ":" { said[index + 1..].join(" ") } else { rest.to_owned() };
            match found.name("by") {
                Some(_) if status == Status::Deprecated => superseded_by.extend(Reference::all_in(&rest)),
                None if is_only_references(&rest) => supersedes.extend(Reference::all_in(&rest)),
                _ => {}
            }
        }
        let deciding = DECIDING.iter().find_map(|name| sections.iter().find(|section| section.name() == *name));
        let deciding = deciding.or_else(|| {
            sections.iter().skip(2).find(|section| !["status", "changelog", "date"].contains(&section.name().as_str()))
        });
        let summary = summary(&markdown[deciding.map_or(0, |section| section.start)..]);
        let heading = titled.map(|section| section.heading.as_str());
        // Under a title in front matter, the first heading may be a section's.
        let heading = heading.filter(|_| front.str("title").is_none() || markdown.trim_start().starts_with("# "));
        let title = title(heading.or(front.str("title")), path);
        Self { title, status, date, summary, superseded_by, supersedes, markdown }
    }

    pub fn mentions(&self) -> Vec<Mention> {
        mentions(&self.markdown)
    }
}

/// "Supersedes the cache of ADR 3" leaves the rest of ADR 3 standing.
fn is_only_references(text: &str) -> bool {
    let start = text.trim_start_matches([' ', ':', '*']).to_lowercase();
    (start.starts_with('[') || start.starts_with("adr") || start.starts_with(|c: char| c.is_ascii_digit()))
        && !["'s", "’s", " for ", "section", "part", " only"].iter().any(|limit| start.contains(limit))
}

/// "Adopt option C." says nothing by itself, so a short first sentence comes with what follows it.
fn summary(markdown: &str) -> String {
    let first = first_sentence(markdown);
    if first.chars().count() >= TELLING_CHARS && !first.ends_with("because") && !first.ends_with(':') {
        return first;
    }
    let (mut text, mut is_skipped) = (String::new(), false);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) if !text.trim().is_empty() => break,
            Event::Start(Tag::Heading { .. } | Tag::CodeBlock(_)) => is_skipped = true,
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock) => is_skipped = false,
            Event::Text(words) | Event::Code(words) if !is_skipped => text.push_str(&words),
            Event::SoftBreak | Event::Start(Tag::Item | Tag::Paragraph) => text.push(' '),
            _ => {}
        }
    }
    Some(clip(&one_line(&text), SUMMARY_CHARS)).filter(|text| text.starts_with(&first)).unwrap_or(first)
}

fn title(heading: Option<&str>, path: &RelPath) -> String {
    let from_name = || path.stem().trim_start_matches(|c: char| !c.is_alphabetic()).replace(['-', '_'], " ");
    let written = heading.map(one_line).filter(|heading| !heading.is_empty()).unwrap_or_else(from_name);
    let bare = TITLE_PREFIX.replace(&written, "");
    if bare.is_empty() { path.stem().to_owned() } else { bare.into_owned() }
}

/// What the ADR says of its own status, and its date. Only the first `head` sections hold fields.
fn statements(front: &FrontMatter, sections: &[Section], head: usize) -> (Vec<String>, Option<Timestamp>) {
    let mut fields: Vec<(String, String)> = Vec::new();
    for (key, value) in front.entries() {
        let values = value.items().iter().filter_map(|item| item.as_str());
        fields.extend(values.map(|value| (key.to_lowercase().replace(['_', '-'], " "), value.to_owned())));
    }
    let mut said = Vec::new();
    for (index, section) in sections.iter().enumerate() {
        let is_status = section.name() == "status";
        let is_head = index < head || is_status || ["metadata", "meta", "date"].contains(&section.name().as_str());
        let lines = section.blocks.iter().filter(|_| is_head).flat_map(|block| block.lines());
        for found in lines.chain([section.heading.as_str()]).filter_map(|line| FIELD.captures(line)) {
            fields.push((found[1].to_lowercase().replace('-', " "), found[2].trim_end_matches(['|', ' ']).to_owned()));
        }
        for block in section.blocks.iter().map(|block| one_line(&block.replace("\n>", "\n"))) {
            // Above the first section, only a notice that it was superseded is a status.
            if is_status || index < head && !FIELD.is_match(&block) && SUCCESSION.is_match(&block) {
                said.push(block);
            }
        }
    }
    let (mut date, mut stated) = (None, Vec::new());
    for (key, value) in fields {
        // A bare number in a field is an ADR's.
        let named = if value.parse::<u32>().is_ok() { format!("ADR {value}") } else { value.clone() };
        match key.as_str() {
            "date" => date = date.or_else(|| parse_time(DATE.find(&value)?.as_str()).ok()),
            "status" | "state" => stated.push(value),
            "superseded by" | "superceded by" | "replaced by" | "supersedes" | "supercedes" | "replaces" => {
                let names_one = !Reference::all_in(&named).is_empty() || named.contains("](");
                said.extend(names_one.then(|| format!("{key} {named}")));
            }
            _ => {}
        }
    }
    (stated.into_iter().rev().chain(said).take(MOST_STATEMENTS).collect(), date)
}

/// The first section is what comes before any heading.
fn sections(markdown: &str) -> Vec<Section<'_>> {
    let (mut sections, mut current) = (Vec::new(), Section::default());
    let (mut in_heading, mut covered) = (false, 0);
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                sections.push(std::mem::replace(&mut current, Section { start: range.end, ..Section::default() }));
                in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(text) | Event::Code(text) if in_heading => current.heading.push_str(&text),
            Event::SoftBreak if in_heading => current.heading.push(' '),
            Event::Start(Tag::Paragraph | Tag::Item | Tag::TableHead | Tag::TableRow) if range.start >= covered => {
                covered = range.end;
                current.blocks.push(&markdown[range]);
            }
            _ => {}
        }
    }
    sections.push(current);
    sections
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn read(name: &str, text: &str) -> Adr {
        Adr::read(&format!("docs/adr/{name}").parse().unwrap(), text)
    }

    #[test]
    fn every_style_reads_alike() {
        for (name, text) in [
            (
                "3.md",
                "# 3. Keep cents\n\nDate: 2026-03-01\n\n## Status\n\nSuperseded by [9. X](0009-x.md)\n\n## Decision\n\n",
            ),
            (
                "3.md",
                "---\nstatus: superseded by 0009-x.md\ndate: 2026-03-01\n---\n# Keep cents\n\n## Decision Outcome\n\n",
            ),
            (
                "3.md",
                "# Keep cents\n\n- **Status:** superseded by [x](0009-x.md)\n- Date: 2026-03-01\n\n## Decision\n\n",
            ),
            (
                "3.md",
                "# Shop - S-ADR-0003 - Keep cents\n\n| | |\n|-|-|\n| Date | 2026-03-01\n| Status | Accepted |\n\
                 | Superseded by: | 0009-x.md |\n\n## What\n\n",
            ),
            (
                "3.rst",
                "####\n0003 Keep cents\n####\n\n:Date: 2026-03-01\n\nStatus\n****\n\nReplaced by `X <0009-x.rst>`_\n\n\
                 Decision\n****\n\n",
            ),
            (
                "3.adoc",
                "= ADR-3: Keep cents\n:revdate: 2026-03-01\n\n== Status\n\nSuperseded by:\n\n* link:0009-x.adoc[X]\n\n\
                 == Decision\n\n",
            ),
        ] {
            let adr = read(name, &format!("{text}All of `pay/sum.py` counts in cents. Floats drift.\n"));
            assert_eq!((adr.title.as_str(), adr.status), ("Keep cents", Status::Deprecated), "{text}");
            assert_eq!(adr.superseded_by, [Reference::Stem("0009-x".into())], "{text}");
            assert_eq!(adr.date, "2026-03-01T00:00:00Z".parse().ok(), "{text}");
            assert_eq!(adr.summary, "All of pay/sum.py counts in cents.", "{text}");
            assert_eq!(adr.mentions().last().unwrap().line as usize, text.lines().count() + 1, "{text}");
        }
    }

    #[test]
    fn a_status_that_is_only_talked_about_is_not_its_own() {
        let text = "#\u{a0}2 ways to show status\n\nSuperseded by: N/A\n\n## Options\n\nStatus: rejected\n\n```\n## Status\nDraft\n```\n";
        let adr = read("1.md", text);
        assert_eq!((adr.title.as_str(), adr.status), ("2 ways to show status", Status::Stable));
        assert_eq!(read("0004-use-queues.md", "").title, "use queues");
    }

    #[test]
    fn a_summary_that_only_picks_an_option_goes_on() {
        let adr = read(
            "1.md",
            "# Queues\n\n## Decision\n\nAdopt option C.\n\n- One queue a tenant.\n\n## Consequences\n\nMore.\n",
        );
        assert_eq!(adr.summary, "Adopt option C. One queue a tenant.");
    }

    #[test]
    fn only_a_whole_adr_is_superseded() {
        let supersedes =
            |line: &str| read("9.md", &format!("# Queues\n\n## Status\n\nAccepted\n\n{line}\n")).supersedes;
        assert_eq!(supersedes("Supersedes ADR-3"), [Reference::Number(3)]);
        assert_eq!(supersedes("Supersedes the cache of ADR-3"), []);
        assert_eq!(supersedes("Partly supersedes ADR-3"), []);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_is_read(
            text in "(---|===|# |\n|\n\n|`|é|Status|: |superseded by|\\[|\\]\\(|\\)|a/b.rs|\\||\\. ){0,30}",
            name in "1\\.(md|rst|adoc)",
        ) {
            let adr = read(&name, &text);
            prop_assert!(!adr.title.is_empty());
            prop_assert!(adr.mentions().iter().all(|mention| mention.line as usize <= text.lines().count()));
        }
    }
}
