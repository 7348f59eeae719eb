//! Keeps users' text from acting as anything but text.

use std::borrow::Cow;

pub(crate) fn acts_on_a_terminal(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// For a terminal: control characters and direction overrides become visible marks.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(acts_on_a_terminal) {
        return Cow::Borrowed(text);
    }
    let picture = |c: char| char::from_u32(0x2400 + u32::from(c)).filter(|_| c < ' ').unwrap_or('\u{fffd}');
    text.chars().map(|c| if acts_on_a_terminal(c) { picture(c) } else { c }).collect()
}

/// With every run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// For Markdown: escapes whatever could make a link, an image, markup, a heading or a table.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut line_start = true;
    for c in printable(text).chars() {
        if "\\`*_[]<>|~&$".contains(c) || (line_start && "#=-+".contains(c)) {
            escaped.push('\\');
        }
        line_start = c == '\n' || (line_start && c.is_whitespace());
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser, Tag, TagEnd};

    use super::*;

    #[test]
    fn terminal_escapes_are_shown_not_obeyed() {
        assert_eq!(printable("a\u{1b}[2J\u{9b}b\r\n"), "a␛[2J\u{fffd}b␍\n");
    }

    #[test]
    fn markdown_stays_text() {
        let text = "# [run](command:x) ![i](http://h/i) <a href=x> <command:y> `c` *b* &amp;";
        let mut shown = String::new();
        for event in Parser::new(&markdown_text(text)) {
            match event {
                Event::Text(piece) => shown.push_str(&piece),
                Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                other => panic!("markup: {other:?}"),
            }
        }
        assert_eq!(shown, text);
    }
}
