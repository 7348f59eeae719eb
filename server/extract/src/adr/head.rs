//! Finds where an ADR states its status and date: in front matter, a field, a table or a section, in any language.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use tacit_text::{FrontMatter, one_line, parse_time};

use super::{
    Reference, SUCCESSION, Section,
    markup::html_lines,
    status,
    words::{LABELS, OTHER_LABELS},
};
use crate::mentions::pattern;

/// No status takes more fields or paragraphs than this, and each may be read with all that follow it.
const MOST_STATEMENTS: usize = 64;
/// A status under any other heading than "Status" is among this many sections below the title.
const OPENING_SECTIONS: usize = 3;
/// What a label or a status in an unknown language may have.
const FEW_WORDS: usize = 2;
const FEW_CHARS: usize = 24;

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        concat!(
            r"^(?:(?:current|decision|adr|document|approval) status|status (?:of|and|history).*",
            r"|(?:{})(?: ?[(/&].*| der entscheidung| (?:de la|da|della) d[eé]cis.*)?)$"
        ),
        LABELS
    ))
});
static OTHER_LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^(?:{OTHER_LABELS})$")));
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[-+>*_ ]*(?<key>[^:：|]{1,40}?)[*_ ]*(?:[:：]| [-–—=] )[:*_ ]*(?<value>.*)"));
static BADGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"/badge/(?<key>[A-Za-z_]+)-(?<value>[A-Za-z0-9_%]+)-"));
static DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]{4}-[0-9]{2}-[0-9]{2}"));

/// What an ADR says of itself.
#[derive(Default)]
pub(super) struct Head {
    /// Its status, and notices of what it replaces or is replaced by.
    pub said: Vec<String>,
    /// The first thing that it gives as its status.
    pub stated: Option<String>,
    pub date: Option<Timestamp>,
}

fn name(label: &str) -> String {
    label.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().replace(['_', '-'], " ")
}

fn is_label(text: &str) -> bool {
    LABEL.is_match(&name(text))
}

/// "State of the art" may be a title, and "Statut" may not.
pub(super) fn is_bare_label(text: &str) -> bool {
    is_label(text) && is_few(text)
}

fn is_few(text: &str) -> bool {
    text.split_whitespace().count() <= FEW_WORDS && text.chars().count() <= FEW_CHARS
}

fn field(text: &str) -> Option<(String, String)> {
    FIELD.captures(text).map(|found| (name(&found["key"]), found["value"].trim().to_owned()))
}

/// A table has its labels down its first column, or along its first row.
fn table_fields(lines: &[&str]) -> Vec<(String, String)> {
    let is_rule = |line: &str| line.contains(['-', '=']) && !line.contains(char::is_alphanumeric);
    let rows = lines.iter().filter(|line| !is_rule(line)).take(MOST_STATEMENTS);
    let rows: Vec<Vec<&str>> = rows
        .map(|line| line.trim().strip_prefix('|').unwrap_or(line).trim_end_matches(['|', ' ']))
        .map(|line| line.split('|').map(str::trim).take(MOST_STATEMENTS).collect())
        .collect();
    let Some((top, below)) = rows.split_first() else { return Vec::new() };
    let is_key = |cell: &&str| is_label(cell) || OTHER_LABEL.is_match(&name(cell));
    let is_value = |cell: &&str| status::read([*cell]).is_some();
    let has_columns = !below.is_empty()
        && top.iter().any(|cell| is_label(cell))
        && !top.windows(2).any(|pair| is_label(pair[0]) && is_value(&pair[1]))
        && !below.iter().any(|row| row.first().is_some_and(is_key));
    let pair = |(key, value): (&&str, &&str)| (name(key), (*value).to_owned());
    if has_columns {
        return below.iter().flat_map(|row| top.iter().zip(row).map(pair)).collect();
    }
    let in_row = |row: &Vec<&str>| {
        let side_by_side =
            row.iter().zip(row.iter().skip(1)).filter(|(key, _)| field(key).is_none_or(|it| it.1.is_empty()));
        let within = row.iter().filter_map(|cell| field(cell)).filter(|(_, value)| !value.is_empty());
        side_by_side.map(pair).chain(within).collect::<Vec<_>>()
    };
    rows.iter().flat_map(in_row).collect()
}

fn fields_in(section: &Section) -> Vec<(String, String)> {
    let html = html_lines(&section.html);
    let lines: Vec<&str> =
        section.blocks.iter().flat_map(|block| block.lines()).chain(html.iter().map(String::as_str)).collect();
    let is_row = |line: &str| {
        line.trim_start().starts_with(['|', '+']) && line.matches(['|', '+']).count() > 1
            || line.starts_with('|')
            || line.contains('|') && field(line).is_none()
    };
    let (mut fields, mut at) = (Vec::new(), 0);
    for run in lines.chunk_by(|a, b| is_row(a) && is_row(b)) {
        at += run.len();
        let line = run[0];
        if is_row(line) {
            fields.extend(table_fields(run));
        } else if is_bare_label(line) && field(line).is_none_or(|(_, value)| value.is_empty()) {
            // A label on a line of its own, with its value on the next.
            let next = lines.get(at).filter(|next| field(next).is_none_or(|(key, _)| !OTHER_LABEL.is_match(&key)));
            fields.extend(next.map(|next| (name(line), next.trim_start_matches([':', ' ']).to_owned())));
        } else {
            // Several may share a line.
            let later = line.split(['|', '·', '•']).skip(1).filter_map(field);
            fields.extend(field(line).into_iter().chain(later));
        }
    }
    let written = section.blocks.iter().copied().chain([section.html.as_str()]);
    for badge in written.flat_map(|text| BADGE.captures_iter(text)).filter(|badge| is_label(&badge["key"])) {
        fields.push((name(&badge["key"]), badge["value"].replace("%20", " ").replace('_', " ")));
    }
    fields
}

/// A word or two under a short heading, where the usual template has its status. This needs no word of the language.
fn unlabelled<'a>(sections: &[Section<'a>], head: usize) -> Option<&'a str> {
    let is_english =
        sections.iter().any(|section| ["context", "decision"].iter().any(|it| section.name().contains(it)));
    let first_words = |(index, section): (usize, &Section<'a>)| {
        let [only] = section.blocks[..] else { return None };
        // "Status: rejected" under "Options" is an option's.
        if field(only).is_some_and(|(key, _)| LABEL.is_match(&key)) {
            return None;
        }
        let is_word = is_few(only.trim()) && !only.contains(|c: char| c.is_numeric() || ".。@`".contains(c));
        let is_foreign = index == 0 && (!is_english || !section.heading.is_ascii()) && sections.len() > head + 1;
        let is_other = OTHER_LABEL.is_match(&section.name());
        (is_few(&section.heading) && !is_other && (status::is_bare(only) || is_foreign && is_word))
            .then_some(only.trim())
    };
    sections.iter().skip(head).take(OPENING_SECTIONS).enumerate().find_map(first_words)
}

/// Only the first `head` sections hold fields.
pub(super) fn read(front: &FrontMatter, sections: &[Section], head: usize) -> Head {
    let mut fields: Vec<(String, String)> = Vec::new();
    for (key, value) in front.entries() {
        fields.extend(value.items().iter().filter_map(|item| item.as_str()).map(|value| (name(key), value.to_owned())));
    }
    let (mut in_section, mut notices) = (Vec::new(), Vec::new());
    for (index, section) in sections.iter().enumerate() {
        let is_opening = index < head + OPENING_SECTIONS;
        let is_status = section.name() == "status" || is_opening && index >= head && is_label(&section.heading);
        if index < head || is_status || ["metadata", "meta", "date"].contains(&section.name().as_str()) {
            fields.extend(fields_in(section));
        }
        fields.extend(field(&section.heading).filter(|(key, _)| is_opening || key == "status"));
        for block in section.blocks.iter().map(|block| one_line(&block.replace("\n>", "\n"))) {
            if is_status {
                in_section.push(block);
            } else if index < head && SUCCESSION.is_match(&block) && !is_own_field(&block) {
                // Above the first section, only a notice that it was superseded is a status.
                notices.push(block);
            }
        }
        if is_status {
            in_section.extend(html_lines(&section.html));
        }
    }
    let (mut date, mut stated, mut successions) = (None, Vec::new(), Vec::new());
    for (key, value) in &fields {
        // A bare number in a field is an ADR's.
        let named = if value.parse::<u32>().is_ok() { format!("ADR {value}") } else { value.clone() };
        match key.as_str() {
            "date" => date = date.or_else(|| parse_time(DATE.find(value)?.as_str()).ok()),
            key if is_succession(key) => {
                let names_one = !Reference::all_in(&named).is_empty() || named.contains("](");
                successions.extend(names_one.then(|| format!("{key} {named}")));
            }
            key if LABEL.is_match(key) => stated.push(value.clone()),
            _ => {}
        }
    }
    stated.reverse();
    stated.extend(in_section);
    let says_something = |text: &&String| {
        status::plain(text).contains(|c: char| !c.is_ascii() || c.is_alphabetic())
            && field(text).is_none_or(|(key, _)| !OTHER_LABEL.is_match(&key))
    };
    if !stated.iter().any(|text| says_something(&text)) {
        let in_title = sections.get(1).filter(|_| head > 1).and_then(|title| marked(&title.heading));
        let in_field = || fields.iter().map(|(_, value)| value.as_str()).find(|value| status::is_bare(value));
        stated.extend(in_title.or_else(|| unlabelled(sections, head)).or_else(in_field).map(str::to_owned));
    }
    let first = stated.iter().find(says_something).cloned();
    let said = stated.into_iter().chain(notices).chain(successions).take(MOST_STATEMENTS).collect();
    Head { said, stated: first, date }
}

/// The status in a title such as "[Rejected] Use floats".
fn marked(title: &str) -> Option<&str> {
    title
        .split(['[', '('])
        .skip(1)
        .filter_map(|rest| Some(rest.split_once([']', ')'])?.0))
        .find(|it| status::is_bare(it))
}

fn is_succession(key: &str) -> bool {
    ["superseded by", "superceded by", "replaced by", "supersedes", "supercedes", "replaces"].contains(&key)
}

fn is_own_field(block: &str) -> bool {
    let key = name(block.trim_start_matches(['|', ' ']).split([':', '|']).next().unwrap_or(block));
    key == "date" || is_succession(&key) || LABEL.is_match(&key)
}
