//! Reads an architecture decision record in any of the usual styles.

mod head;
mod markup;
mod reference;
mod status;
mod title;
mod words;

use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

use jiff::Timestamp;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use tacit_model::{RelPath, Status};
use tacit_text::{FrontMatter, clip, first_sentence, one_line};

use crate::mentions::{Mention, mentions, pattern};
pub use reference::{Reference, is_adr, number};

/// Sections that say what was decided, the most direct first.
const DECIDING: [&str; 6] = ["decision outcome", "decision", "decisions", "summary", "what", "abstract"];

/// A shorter sentence rarely states a decision.
const TELLING_CHARS: usize = 32;
const SUMMARY_CHARS: usize = 240;
const STATUS_CHARS: usize = 60;

static SUCCESSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?<by>(?:super[sc]eded|replaced|obsoleted)[ -]by|in favou?r of)|^[^a-z]*(?:accepted[^a-z]+)?(?:super[sc]edes|replaces)",
    )
});

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adr {
    /// Without its prefix and number.
    pub title: String,
    pub status: Status,
    /// The status as written, if it is not understood. The ADR is then a draft.
    pub unknown_status: Option<String>,
    pub date: Option<Timestamp>,
    /// What was decided, in one sentence.
    pub summary: String,
    pub superseded_by: Vec<Reference>,
    /// The ADRs that it says it replaces whole.
    pub supersedes: Vec<Reference>,
    /// The text as Markdown, with each line where the file has it. Front matter is left blank.
    #[serde(skip)]
    pub markdown: String,
}

/// A heading and the paragraphs, list items and table rows below it, as written.
#[derive(Default)]
struct Section<'a> {
    heading: String,
    level: usize,
    start: usize,
    blocks: Vec<&'a str>,
    /// Its blocks of HTML, as written.
    html: String,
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
        let is_part = |section: &Section| section.name() == "context" || head::is_bare_label(&section.heading);
        let titled = sections.get(1).filter(|section| !is_part(section));
        let head::Head { said, stated, date } = head::read(&front, &sections, 1 + usize::from(titled.is_some()));
        let known = status::read(said.iter().map(String::as_str));
        let unknown_status = stated.filter(|_| known.is_none()).map(|written| clip(&one_line(&written), STATUS_CHARS));
        let status = known.unwrap_or(if unknown_status.is_some() { Status::Draft } else { Status::Stable });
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
        let summary = summary(&markdown[deciding(&sections).map_or(0, |section| section.start)..]);
        let heading = titled.map(|section| section.heading.as_str());
        // Under a title in front matter, the first heading may be a section's.
        let heading = heading.filter(|_| front.str("title").is_none() || markdown.trim_start().starts_with("# "));
        let title = title::read(heading.or(front.str("title")), path);
        Self { title, status, unknown_status, date, summary, superseded_by, supersedes, markdown }
    }

    /// The paragraphs and list items of the section that says what was decided, with those of its subsections.
    pub fn decision(&self) -> Vec<&str> {
        let sections = sections(&self.markdown);
        let Some(first) = deciding(&sections) else { return Vec::new() };
        let below = sections.iter().skip_while(|section| section.start <= first.start);
        let below = below.take_while(|section| section.level > first.level && !is_aside(section));
        [first].into_iter().chain(below).flat_map(|section| section.blocks.iter().copied()).collect()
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

/// The first section is what comes before any heading.
fn sections(markdown: &str) -> Vec<Section<'_>> {
    let (mut sections, mut current) = (Vec::new(), Section::default());
    let (mut in_heading, mut covered) = (false, 0);
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                sections.push(std::mem::replace(
                    &mut current,
                    Section { level: level as usize, start: range.end, ..Section::default() },
                ));
                in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(text) | Event::Code(text) if in_heading => current.heading.push_str(&text),
            Event::Html(html) => current.html.push_str(&html),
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

fn deciding<'a, 'text>(sections: &'a [Section<'text>]) -> Option<&'a Section<'text>> {
    let named = DECIDING.iter().find_map(|name| sections.iter().find(|section| section.name() == *name));
    named.or_else(|| {
        sections.iter().skip(2).find(|section| !["status", "changelog", "date"].contains(&section.name().as_str()))
    })
}

/// A part of a decision's section that tells what was not decided.
fn is_aside(section: &Section) -> bool {
    ["alternative", "rejected", "considered", "non-goal"].iter().any(|word| section.name().contains(word))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn read(name: &str, text: &str) -> Adr {
        Adr::read(&format!("docs/adr/{name}").parse().unwrap(), text)
    }

    #[test]
    fn a_status_in_html_or_on_a_badge_is_read() {
        for (head, status) in [
            ("![s](https://img.shields.io/badge/status-rejected-red)", Status::Deprecated),
            ("<img src=\"https://img.shields.io/badge/Status-Under%20review-blue\">", Status::Draft),
            ("![s](https://img.shields.io/badge/build-failed-red)", Status::Stable),
            ("<table><tr><th>Status</th><td>Rejected</td></tr></table>", Status::Deprecated),
            ("<table>\n<tr>\n<th>Status</th>\n<th>Date</th>\n</tr>\n<tr><td>Parked</td><td>-</td></tr>", Status::Draft),
            ("<p><strong>Status:</strong> Proposed</p>", Status::Draft),
            ("## Status\n\n<div>Rejected</div>", Status::Deprecated),
            ("<!-- Status: rejected -->", Status::Stable),
        ] {
            let text = format!("# Keep cents\n\n{head}\n\n## Context\n\nFloats round.\n");
            assert_eq!(read("3.md", &text).status, status, "{head}");
        }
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
    fn a_status_is_found_wherever_it_stands() {
        for layout in [
            "| Status | Date | Author |\n|---|---|---|\n| @ | 2026-02-03 | Ana |\n\n## Context\n\nSlow.\n",
            "# Mail\n\n| Date | **Status** |\n|-|-|\n| 2026-02-03 | @ |\n",
            "# Mail\n\nDate | Status\n-|-\n2026-02-03 | @\n",
            "# Mail\n\n| Status |\n|-|\n| @ |\n",
            "# Mail\n\n| Status | @ |\n|-|-|\n| Date | 2026-02-03 |\n",
            "# Mail\n\n| Field | Value |\n|-|-|\n| Estado | @ |\n",
            "# Mail\n\nDate: 2026-02-03 | Status: @\n",
            "# Mail\n\n**Status**\n\n@\n",
            "# Mail\n\nStatus - @\n",
            "# Mail\n\n- 状态：@\n",
            "---\nstatut: @\n---\n# Mail\n",
            "# Mail\n\n## Current status\n\n@\n",
            "# Mail\n\n## Status: @\n",
            "# Почта\n\n## Статус\n\n@\n\n## Контекст\n\nМедленно.\n",
            "# Barua\n\n## Hali\n\n@\n\n## Muktadha\n\nNi polepole.\n",
        ] {
            for (written, status, is_known) in [
                ("Accepted", Status::Stable, true),
                ("Aceptada", Status::Stable, true),
                ("Proposed", Status::Draft, true),
                ("Abgelehnt", Status::Deprecated, true),
                ("Parked", Status::Draft, false),
            ] {
                let text = layout.replace('@', written);
                let adr = read("1.md", &text);
                assert_eq!(
                    (adr.status, adr.unknown_status.as_deref()),
                    (status, (!is_known).then_some(written)),
                    "{text}"
                );
            }
        }
        assert_eq!(read("1.md", "# [Rejected] Mail\n").status, Status::Deprecated);
    }

    #[test]
    fn one_without_a_status_is_current() {
        for text in [
            "# Mail\n\n## Status\n\n<!-- Fill in -->\n\n## Context\n\nSlow.\n",
            "# Mail\n\n## Status\n\nDate: 2026-02-03\n",
            "# Mail\n\n## Team\n\nPayments\n\n## Context\n\nSlow.\n",
            "# State of the queue\n\nIt is kept on disk.\n\n## Current state\n\nIn memory\n\n## Decision\n\nDisk.\n",
            "# Post\n\n## Kontext\n\nDie Post ist langsam.\n\n## Entscheidung\n\nWir warten.\n",
        ] {
            assert_eq!(read("1.md", text).status, Status::Stable, "{text}");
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
