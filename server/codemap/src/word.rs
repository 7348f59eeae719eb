//! Finds a name in text that is not parsed.

/// Where `word` first stands in `text` with no letter, digit or `_` on either side.
pub fn word_in(text: &str, word: &str) -> Option<usize> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut places = text.match_indices(word).map(|(at, _)| at).take_while(|_| !word.is_empty());
    places.find(|at| !text[..*at].ends_with(is_name) && !text[at + word.len()..].starts_with(is_name))
}
