//! JSON as JavaScript programs write it, and as a terminal may be shown it.

use std::{borrow::Cow, fmt::Write};

use crate::inert::acts_on_a_terminal;

const ESCAPE_BYTES: usize = r"\ud83d".len();

/// JavaScript can cut a string inside a surrogate pair, which no JSON reader here accepts. Each half that stands alone
/// becomes a replacement character.
pub fn whole_characters(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE_BYTES)?.strip_prefix(r"\u")?, 16).ok();
    let (mut mended, mut copied, mut next) = (String::new(), 0, 0);
    for (at, _) in json.match_indices('\\') {
        if at < next {
            continue;
        }
        next = match unit(at) {
            Some(0xD800..=0xDBFF) if matches!(unit(at + ESCAPE_BYTES), Some(0xDC00..=0xDFFF)) => at + 2 * ESCAPE_BYTES,
            Some(0xD800..=0xDFFF) => {
                mended.extend([&json[copied..at], r"\ufffd"]);
                copied = at + ESCAPE_BYTES;
                copied
            }
            // The escaped character may be another backslash.
            _ => at + 2,
        };
    }
    if copied == 0 { Cow::Borrowed(json) } else { Cow::Owned(mended + &json[copied..]) }
}

/// The same value, with an escape for each character that a terminal would obey. JSON needs none above U+001F.
pub fn printable(json: &str) -> Cow<'_, str> {
    if !json.contains(acts_on_a_terminal) {
        return Cow::Borrowed(json);
    }
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        _ = if acts_on_a_terminal(c) { write!(escaped, r"\u{:04x}", u32::from(c)) } else { escaped.write_char(c) };
    }
    Cow::Owned(escaped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_half_that_stands_alone_is_replaced() {
        assert_eq!(whole_characters(r"\ud83d\ude00 \\ud83d \ud83d\n \ude00"), r"\ud83d\ude00 \\ud83d \ufffd\n \ufffd");
    }
}
