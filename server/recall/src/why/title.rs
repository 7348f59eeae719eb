//! What an item's text says beyond its title.

use tacit_model::Item;

/// What follows `title` in a text that starts with it, code marks, emphasis and line breaks aside.
pub fn past_title<'a>(text: &'a str, title: &str) -> Option<&'a str> {
    let counts = |c: char| !c.is_whitespace() && !matches!(c, '`' | '*');
    let mut rest = text.trim_start_matches(['#', ' ']);
    for wanted in title.trim_end_matches(['.', '…']).chars().filter(|c| counts(*c)) {
        rest = rest.trim_start_matches(|c| !counts(c)).strip_prefix(wanted)?;
    }
    Some(rest.trim_start_matches(['`', '*']))
}

/// The text after its first sentence, if the title is that sentence.
pub fn past_sentence<'a>(text: &'a str, title: &str) -> Option<&'a str> {
    let rest = past_title(text, title)?;
    let after = rest.strip_prefix('.').filter(|after| after.is_empty() || after.starts_with(char::is_whitespace));
    let is_over =
        rest.is_empty() || rest.starts_with(['\n', '\r']) || title.ends_with(['?', '!']) && rest.starts_with(' ');
    after.or(rest.strip_prefix('。')).or(is_over.then_some(rest)).map(str::trim_start)
}

/// An item's text, without the sentence that its title was taken from.
pub fn after_title(item: &Item) -> &str {
    let text = item.snippet.as_deref().unwrap_or("").trim();
    past_sentence(text, &item.title).unwrap_or(text)
}
