//! Says in one sentence what a source file is for.

use crate::{ParsedFile, tags::slice};

/// Enough to tell a file from its neighbours.
const NAMES_LISTED: usize = 5;
const MOST_CHARS: usize = 160;
/// An opening comment with one of these is meant for lawyers or tools.
const BOILERPLATE: [&str; 12] = [
    "copyright",
    "license",
    "licence",
    "spdx-",
    "-*-",
    "eslint-",
    "@ts-",
    "frozen_string_literal",
    "go:build",
    "noqa",
    "type: ignore",
    "<reference",
];

pub(crate) fn of(file: &ParsedFile) -> String {
    let sentence = opening_comments(file)
        .into_iter()
        .find(|comment| {
            let lower = comment.to_lowercase();
            comment.contains(char::is_alphabetic) && !BOILERPLATE.iter().any(|mark| lower.contains(mark))
        })
        .map_or_else(|| definitions(file), |comment| tacit_text::first_sentence(&comment));
    tacit_text::clip(&sentence, MOST_CHARS)
}

/// Each run of comments, or the docstring, before any code. One that describes the first symbol is left out.
fn opening_comments(file: &ParsedFile) -> Vec<String> {
    let Some(root) = file.tree().map(|tree| tree.root_node()) else { return Vec::new() };
    let first_lead = file.symbols().first().map_or(usize::MAX, |symbol| symbol.lead);
    let (mut comments, mut last_row) = (Vec::<String>::new(), None);
    for node in root.named_children(&mut root.walk()) {
        let text = slice(file.text(), node.byte_range());
        if node.kind() == "php_tag" || text.starts_with("#!") {
            continue;
        }
        let is_docstring = node.kind() == "expression_statement" && text.starts_with("\"\"\"");
        if !(is_docstring || node.kind().ends_with("comment"))
            || node.start_byte() >= first_lead && !text.starts_with("//!")
        {
            break;
        }
        let marks = |c: char| c.is_whitespace() || "/*#!\"=-~".contains(c);
        let prose: String = text.lines().flat_map(|line| [line.trim_matches(marks), "\n"]).collect();
        let row = node.start_position().row;
        match comments.last_mut() {
            Some(run) if !is_docstring && last_row.is_some_and(|last| last + 1 == row) => run.push_str(&prose),
            _ => comments.push(prose),
        }
        last_row = Some(row + text.trim_end().matches('\n').count());
    }
    comments
}

fn definitions(file: &ParsedFile) -> String {
    let top = || file.symbols().iter().filter(|symbol| !symbol.name.contains('.') && symbol.name != "tests");
    let mut symbols: Vec<_> = top().collect();
    symbols.sort_by_key(|symbol| (symbol.kind.is_data(), symbol.name.starts_with('_')));
    let mut names: Vec<&str> = symbols.iter().map(|symbol| symbol.name.as_str()).collect();
    names.dedup();
    match names.len() {
        0 => String::new(),
        1..=NAMES_LISTED => format!("Defines {}.", names.join(", ")),
        count => format!("Defines {} and {} more.", names[..NAMES_LISTED].join(", "), count - NAMES_LISTED),
    }
}

#[cfg(test)]
mod tests {
    use crate::ParsedFile;

    #[test]
    fn a_licence_or_a_functions_comment_is_no_summary() {
        let summary = |path: &str, text: &str| ParsedFile::parse(&path.parse().unwrap(), text).summary();
        assert_eq!(
            summary("a.py", "#!/bin/python\n# Copyright us.\n\"\"\"\nSends mail. Slowly.\n\"\"\"\n"),
            "Sends mail."
        );
        assert_eq!(summary("a.rs", "//! Sends\n//! mail.\nfn a() {}\n"), "Sends mail.");
        assert_eq!(summary("a.js", "// Adds.\nfunction add() {}\nclass Sum {}\n"), "Defines add, Sum.");
    }
}
