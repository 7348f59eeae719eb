//! The tokens of a string: its text counts to the last space, and its quotes, cuts and margin do not.

use std::ops::Range;

use tacit_model::Lines;
use tree_sitter::Node;

use super::{
    CLOSE, OPEN, Token, literal,
    syntax::{Place, Reader, Step},
};
use crate::tags::slice;

/// A string's text is whatever lies between the pieces of code in it.
enum Piece<'tree> {
    /// With the line that it starts on.
    Text(Range<usize>, u32),
    Code(Node<'tree>),
}

impl<'a> Reader<'a> {
    /// `None` if the node is no string.
    pub(super) fn string<'tree>(&self, place: Place<'tree>) -> Option<Vec<Step<'tree>>> {
        let (node, source) = (place.node, self.source(place.node));
        let is_block = source.trim_start_matches('$').starts_with("\"\"\"");
        match (self.language, node.kind()) {
            (_, "concatenated_string" | "chained_string") => Some(self.quoted(place, &self.children(node))),
            (_, "template_string") => Some(self.quoted(place, &[node])),
            _ if self.is_quoted(node) => Some(self.quoted(place, &[node])),
            (_, "binary_expression") => self.joined(place),
            ("ruby", "heredoc_body") | ("php", "heredoc" | "nowdoc") => self.block(place),
            ("java" | "csharp", "string_literal" | "raw_string_literal" | "interpolated_string_expression")
                if is_block =>
            {
                self.block(place)
            }
            (_, "raw_string_literal" | "verbatim_string_literal") => Some(vec![Step::Emit(place.token(source))]),
            _ => None,
        }
    }

    fn is_quoted(&self, node: Node<'_>) -> bool {
        node.is_named()
            && match (self.language, node.kind()) {
                (_, "string" | "encapsed_string" | "interpreted_string_literal") => true,
                ("c" | "cpp" | "java" | "csharp", "string_literal") => !self.source(node).starts_with("\"\"\""),
                _ => false,
            }
    }

    /// `x + "a" + "b"` is `x + "ab"`, but not in Python or Ruby, where `x` is often of a type with its own `+`.
    fn joined<'tree>(&self, place: Place<'tree>) -> Option<Vec<Step<'tree>>> {
        let sign = match self.language {
            "java" | "csharp" | "go" | "javascript" => "+",
            "php" => ".",
            _ => return None,
        };
        let (mut rest, mut parts, mut first_sign) = (place.node, Vec::new(), None);
        while rest.kind() == "binary_expression"
            && let [left, operator, right] = self.children(rest)[..]
            && self.source(operator) == sign
            && self.is_quoted(right)
        {
            parts.push(right);
            (rest, first_sign) = (left, Some(operator));
        }
        let is_all_text = self.is_quoted(rest);
        parts.extend(is_all_text.then_some(rest));
        parts.reverse();
        if parts.len() < 2 {
            return None;
        }
        let text = self.quoted(place, &parts);
        if is_all_text {
            return Some(text);
        }
        let before = [rest, first_sign?].map(|node| Step::Visit(Place { node, outer: place.node, ..place }));
        Some(place.around(OPEN, before.into_iter().chain(text).collect(), CLOSE))
    }

    /// Neighbouring strings are one, however they are quoted and cut. Code inside them is read as code.
    fn quoted<'tree>(&self, place: Place<'tree>, parts: &[Node<'tree>]) -> Vec<Step<'tree>> {
        let (Some(&first), Some(&last)) = (parts.first(), parts.last()) else { return Vec::new() };
        let [first, last] = [first, last].map(|node| Place { node, ..place });
        let (mut steps, mut content, mut openings) = (Vec::new(), String::new(), Vec::new());
        let mut line = first.token("").lines.first;
        for &part in parts {
            let (source, children) = (self.source(part), self.children(part));
            let (opening, closing) = match children[..] {
                // The grammar hides the opening of `b"..."`.
                [.., closing] if self.language == "php" => {
                    (source.split_inclusive(['"', '\'']).next().unwrap_or(source), closing)
                }
                [opening, .., closing] => (self.source(opening), closing),
                _ => {
                    content.push_str(source);
                    continue;
                }
            };
            openings.extend((self.language != "ruby").then_some(opening));
            for piece in self.pieces(part, part.start_byte() + opening.len()..closing.start_byte()) {
                match piece {
                    Piece::Text(bytes, _) => {
                        content.push_str(&literal::quoted(self.language, opening, slice(self.text, bytes)));
                    }
                    Piece::Code(node) => {
                        let inside = Place { node, outer: part, ..place };
                        let before = inside.token(std::mem::take(&mut content));
                        let lines = Lines { first: line, last: before.lines.first };
                        line = before.lines.last;
                        steps.push(Step::Emit(Token { lines, ..before }));
                        steps.extend(inside.around(OPEN, vec![Step::Visit(inside)], CLOSE));
                    }
                }
            }
        }
        let lines = Lines { first: line, last: last.token("").lines.last };
        let byte = if steps.is_empty() { first.node.start_byte() } else { last.node.end_byte() - 1 };
        let rest = |text: String| Step::Emit(Token { lines, byte, ..place.token(text) });
        // `{"a": 1}` is `{a: 1}`.
        let is_key = ["key", "name"].iter().any(|field| place.outer.child_by_field_name(field) == Some(first.node));
        match self.language {
            "javascript" if is_key => return vec![rest(content)],
            // With its quotes, a string is not taken for the class of that name.
            "java" | "csharp" | "go" => return vec![rest(format!("\"{content}\""))],
            _ => steps.push(rest(content)),
        }
        let open = first.opening(&format!("{}\"", literal::prefix(openings.into_iter())));
        [open].into_iter().chain(steps).chain([last.closing("\"")]).collect()
    }

    /// A heredoc or a text block, line by line and without the margin that its language takes off.
    fn block<'tree>(&self, place: Place<'tree>) -> Option<Vec<Step<'tree>>> {
        let (node, closing) = (place.node, *self.children(place.node).last()?);
        let start = node.start_byte() + self.source(node).find('\n')? + 1;
        let (opening, mut end, mut has_margin) = (node.start_byte()..start, closing.start_byte(), true);
        if self.language == "ruby" {
            // Where the closing word stands says nothing, and only `<<~` has a margin.
            end = slice(self.text, 0..end).trim_end_matches([' ', '\t']).len();
            let word = self.source(closing).trim();
            let mut marks = slice(self.text, 0..start).rsplit("<<");
            has_margin = marks
                .find(|mark| mark.trim_start_matches(['~', '-', '\'', '"', '`']).starts_with(word))
                .is_some_and(|mark| mark.starts_with('~'));
        }
        let pieces = self.pieces(node, start..end);
        let starts_line = |byte: usize| slice(self.text, 0..byte).ends_with('\n');
        let lines_of = |bytes: &Range<usize>| {
            let lines = slice(self.text, bytes.clone()).split_inclusive('\n');
            lines.scan(bytes.start, |at, line| Some((std::mem::replace(at, *at + line.len()), line)))
        };
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let mut margin = if has_margin { usize::MAX } else { 0 };
        for piece in &pieces {
            let Piece::Text(bytes, _) = piece else { continue };
            let is_blank = |line: &str| line.ends_with('\n') && line.trim().is_empty();
            let lines = lines_of(bytes).filter(|(byte, line)| starts_line(*byte) && !is_blank(line));
            margin = lines.map(|(_, line)| indent(line)).fold(margin, usize::min);
            // Code, or the closing quotes, at the very start of a line.
            if starts_line(bytes.end) && (bytes.end < end || self.language != "ruby") {
                margin = 0;
            }
        }
        let mut steps = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Text(bytes, first) => steps.extend((first..).zip(lines_of(&bytes)).map(|(at, (byte, line))| {
                    let text = &line[if starts_line(byte) { indent(line).min(margin) } else { 0 }..];
                    let lines = Lines { first: at, last: at };
                    Step::Emit(Token { byte, lines, ..place.token(text.replace("\r\n", "\n")) })
                })),
                Piece::Code(code) => {
                    let inside = Place { node: code, outer: node, ..place };
                    steps.extend(inside.around(OPEN, vec![Step::Visit(inside)], CLOSE));
                }
            }
        }
        let opening: String = slice(self.text, opening).split_whitespace().collect();
        Some(place.around(&opening, steps, self.source(closing).trim()))
    }

    /// Text and code by turns, within `bytes` of a string.
    fn pieces<'tree>(&self, string: Node<'tree>, bytes: Range<usize>) -> Vec<Piece<'tree>> {
        let line = |row: usize| row as u32 + 1;
        let skipped = slice(self.text, string.start_byte()..bytes.start).matches('\n').count();
        let (mut done, mut row, mut in_braces) = (bytes.start, string.start_position().row + skipped, false);
        let mut pieces = Vec::new();
        let holder = string.child_by_field_name("value").unwrap_or(string);
        for node in self.children(holder).into_iter().filter(|node| bytes.contains(&node.start_byte())) {
            let is_code = match (self.language, node.kind()) {
                ("php", kind) => !matches!(kind, "string_content" | "escape_sequence" | "nowdoc_string"),
                (_, kind) => matches!(kind, "interpolation" | "template_substitution"),
            };
            if is_code {
                pieces.extend((!in_braces).then_some(Piece::Text(done..node.start_byte(), line(row))));
                pieces.extend(node.is_named().then_some(Piece::Code(node)));
                // PHP's `"{$x}"` is `"$x"`.
                in_braces = node.kind() == "{" || in_braces && node.kind() != "}";
                (done, row) = (node.end_byte(), node.end_position().row);
            }
        }
        pieces.push(Piece::Text(done..bytes.end, line(row)));
        pieces
    }
}
