//! The part of an item's text that is shown under its title, as Markdown that stays text.

use tacit_engine::why::{past_sentence, past_title};
use tacit_model::Item;
use tacit_text::{clip, markdown_text, one_line, printable};

const TEXT_CHARS: usize = 320;

const MOST_LINES: usize = 6;

/// A title that was taken from a sentence may stop at one of these.
const REASONS: [&str; 6] = [" because ", ": ", "; ", " — ", ", since ", ", so "];

/// A line for each paragraph, heading and list item. Listings and stack traces are unreadable in a hover.
fn prose(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    let (mut in_fence, mut in_trace, mut in_item, mut is_open) = (false, false, false, false);
    for line in text.lines() {
        let words = line.trim();
        let is_indented = line.starts_with([' ', '\t']);
        let (mark, rest) = words.split_once(' ').unwrap_or((words, ""));
        let is_number = mark.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
        let is_bullet = matches!(mark, "-" | "*" | "+");
        let was_open = std::mem::take(&mut is_open);
        if words.starts_with("```") || words.starts_with("~~~") {
            in_fence = !in_fence;
        } else if in_fence || words.is_empty() {
            in_trace = false;
        } else if words.starts_with("Traceback (most recent") || words.starts_with("File \"") {
            in_trace = true;
        } else if in_trace {
            // The error's own line is the last.
            in_trace = is_indented;
        } else if is_bullet || is_number {
            lines.push(format!("{} {}", if is_bullet { "•" } else { mark }, one_line(rest)));
            (in_item, is_open) = (true, true);
        } else if mark.chars().all(|c| c == '#') {
            lines.push(one_line(rest));
        } else if in_item && was_open
            || !(line.starts_with("    ") || line.starts_with('\t') || is_indented && mark == "at")
        {
            match lines.last_mut().filter(|_| was_open) {
                Some(last) => *last = format!("{last} {}", one_line(words)),
                None => lines.push(one_line(words)),
            }
            (in_item, is_open) = (in_item && was_open, true);
        }
    }
    lines.join("\n")
}

/// Empty if the title says it all.
pub(super) fn excerpt(item: &Item) -> String {
    let (text, title) = (prose(item.snippet.as_deref().unwrap_or("")), item.title.as_str());
    // A cut inside a code span would turn the rest inside out.
    let goes_on = |rest: &&str| {
        (title.ends_with('…') || REASONS.iter().any(|mark| rest.starts_with(mark)))
            && text[..text.len() - rest.len()].matches('`').count().is_multiple_of(2)
    };
    let shown = match (past_sentence(&text, title), past_title(&text, title).filter(goes_on)) {
        (Some(rest), _) => rest.to_owned(),
        (None, Some(rest)) => format!("…{}", rest.trim_start_matches([' ', ',', ':', ';', '—'])),
        (None, None) => text.clone(),
    };
    let shown = clip(&shown, TEXT_CHARS);
    let more = shown.lines().nth(MOST_LINES).map(|_| "…".to_owned());
    shown.lines().take(MOST_LINES).map(with_code).chain(more).collect::<Vec<_>>().join("  \n")
}

/// One line of Markdown in which only code spans keep their meaning. A backtick that closes nothing is dropped.
pub(super) fn with_code(line: &str) -> String {
    let (mut shown, mut rest) = (String::new(), line);
    while let Some(start) = rest.find('`') {
        shown.push_str(&markdown_text(&rest[..start]));
        let inside = rest[start..].trim_start_matches('`');
        let marks = &rest[start..rest.len() - inside.len()];
        rest = match inside.split_once(marks).filter(|(code, after)| !code.contains('`') && !after.starts_with('`')) {
            Some((code, after)) => {
                shown.push_str(&format!("`{}`", printable(code)));
                after
            }
            None => inside,
        };
    }
    shown + &markdown_text(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_closed_code_spans_stay_markup() {
        assert_eq!(with_code("Use `a_b<T>` or [x](y) `<i>"), r"Use `a_b<T>` or \[x\](y) \<i\>");
        assert_eq!(with_code("``a`` and ``<i>"), r"`a` and \<i\>");
    }
}
