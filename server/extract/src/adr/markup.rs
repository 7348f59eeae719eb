//! Rewrites reStructuredText and AsciiDoc as Markdown, line for line, so that one reader serves all three.

use std::sync::LazyLock;

use regex::Regex;

use crate::mentions::pattern;

static RST_LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?::[a-z]+:)?`([^`<]*?) *<([^`>]+)>`_{0,2}"));
static RST_ROLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?::[a-z]+)+:`[~!]?"));
static RST_FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^:([A-Za-z -]+): +"));
static ADOC_LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:(?:link|xref):([^ \[]+)|(https?://[^ \[]+))\[([^\]]*)\]"));

static HTML_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?(?:-->|$)|<(?<name>/?[a-zA-Z]+)[^<>]*>"));

/// The lines that HTML shows, with a table's rows as Markdown has them.
pub(super) fn html_lines(html: &str) -> Vec<String> {
    let html = html.replace(['\r', '\n'], " ");
    let shown = HTML_TAG.replace_all(&html, |tag: &regex::Captures| {
        match tag.name("name").map(|name| name.as_str().to_ascii_lowercase()).as_deref() {
            Some("td" | "th") => "|",
            Some("tr" | "/tr" | "br" | "/p" | "/div" | "/li" | "/dt" | "/dd" | "/summary") => "\n",
            _ => "",
        }
    });
    shown.lines().map(tacit_text::one_line).filter(|line| !line.is_empty()).collect()
}

pub(super) fn as_markdown(text: &str, extension: &str) -> String {
    match extension {
        "rst" => from_rst(text),
        "adoc" | "asciidoc" => from_asciidoc(text),
        _ => text.to_owned(),
    }
}

/// The character of a line that repeats one mark.
fn rule(line: &str) -> Option<char> {
    let line = line.trim_end();
    line.chars()
        .next()
        .filter(|mark| "=-~^#*+\"'`._".contains(*mark) && line.len() >= 3 && line.chars().all(|c| c == *mark))
}

fn from_rst(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let mut levels: Vec<(char, bool)> = Vec::new();
    let (mut markdown, mut in_literal) = (String::new(), false);
    for (index, line) in lines.iter().enumerate() {
        let underline = lines.get(index + 1).and_then(|next| rule(next));
        let is_blank = line.trim().is_empty();
        in_literal &= is_blank || line.starts_with([' ', '\t']);
        if in_literal && !is_blank {
            markdown.push_str("    ");
            markdown.push_str(line);
        } else if is_blank || rule(line).is_some() {
        } else if let Some(directive) = line.strip_prefix(".. ") {
            in_literal = directive.starts_with("code");
        } else if let Some(mark) = underline {
            // A style's level is its order of first use.
            let style = (mark, index > 0 && rule(lines[index - 1]).is_some());
            let level = levels.iter().position(|known| *known == style).unwrap_or_else(|| {
                levels.push(style);
                levels.len() - 1
            });
            markdown.push_str(&format!("{} {}", "#".repeat(level.min(5) + 1), line.trim().replace("``", "`")));
        } else {
            in_literal = line.trim_end().ends_with("::");
            let line = RST_LINK.replace_all(line.trim_start(), "[$1]($2)");
            let line = RST_ROLE.replace_all(&line, "`");
            markdown.push_str(&RST_FIELD.replace(&line, "- $1: "));
        }
        markdown.push('\n');
    }
    markdown
}

fn from_asciidoc(text: &str) -> String {
    let (mut markdown, mut in_listing) = (String::new(), false);
    for line in text.lines() {
        let title = line.trim_start_matches('=');
        if matches!(line.trim_end(), "----" | "....") {
            in_listing = !in_listing;
            markdown.push_str("```");
        } else if in_listing {
            markdown.push_str(line);
        } else if title.len() < line.len() && title.starts_with(' ') {
            markdown.push_str(&format!("{}{title}", "#".repeat(line.len() - title.len())));
        } else if let Some(field) = line.strip_prefix(':') {
            if ["status:", "date:", "revdate:"].iter().any(|key| field.to_ascii_lowercase().starts_with(key)) {
                markdown.push_str(&format!("- {}", field.trim_start_matches("rev")));
            }
        } else if !(line.starts_with("//") || line.starts_with("|===") || line.starts_with('[') && line.ends_with(']'))
        {
            markdown.push_str(&ADOC_LINK.replace_all(line, "[$3]($1$2)"));
        }
        markdown.push('\n');
    }
    markdown
}
