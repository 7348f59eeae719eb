//! Hidden and deleted text in RTF, where each run spells out what its style gives it.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// A control word with its number, an escaped byte, a control symbol, a brace, or text.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s-u)\\([a-zA-Z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+").expect("a valid pattern"));

pub(super) fn shown(bytes: &[u8]) -> Option<Vec<u8>> {
    let (mut shown, mut at) = (Vec::with_capacity(bytes.len()), 0);
    let (mut hidden, mut deleted, mut outer) = (false, false, Vec::new());
    while let Some(token) = TOKEN.captures_at(bytes, at) {
        let (whole, word) = (token.get_match(), token.get(1).map(|word| word.as_bytes()));
        let number = token.get(2).and_then(|number| str::from_utf8(number.as_bytes()).ok()?.parse::<usize>().ok());
        at = whole.end();
        match word.unwrap_or(whole.as_bytes()) {
            b"{" => outer.push((hidden, deleted)),
            b"}" => (hidden, deleted) = outer.pop().unwrap_or_default(),
            _ if word.is_none() => {}
            b"v" => hidden = number != Some(0),
            b"deleted" => deleted = number != Some(0),
            b"plain" => (hidden, deleted) = (false, false),
            b"bin" => at = at.saturating_add(number.unwrap_or(0)).min(bytes.len()),
            _ => {}
        }
        let is_text = word.map_or(!matches!(whole.as_bytes(), b"{" | b"}" | b"\\*"), |word| word == b"u");
        if !(is_text && (hidden || deleted)) {
            shown.extend(&bytes[whole.start()..at]);
        }
    }
    (shown.len() < bytes.len()).then_some(shown)
}
