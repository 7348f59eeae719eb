//! The one tokenizer behind every word index and query.

use std::{borrow::Cow, cell::RefCell, sync::LazyLock};

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::language::{Writing, is_foreign_grammar, is_other_latin, letters_a_word};

/// Longer runs are hashes and encoded data, which nobody searches for.
const LONGEST_TOKEN: usize = 96;
/// Bounds each thread's memory of tokens.
const REMEMBERED_TOKENS: usize = 50_000;
/// Words that say nothing of a query's topic.
const STOP_WORDS: &str = "a about again all also am an and any are as at be been being but by can could d did do does \
    doing don for from had has have he her here him his how i if in into is it its just let ll m me my no not now of on \
    onto or our please re s she should so some t than that the their them then there these they this those to too us ve \
    very was we were what when where which who whom why will with would you your";

thread_local! {
    /// Splitting and stemming cost far more than a look-up, and most tokens repeat. A space ends each word. Short
    /// texts lie in the table itself, which spares a look-up two reads from cold memory.
    static KNOWN: RefCell<HashMap<CompactString, CompactString>> = RefCell::default();
    /// New identifiers are mostly made of known parts.
    static STEMS: RefCell<HashMap<CompactString, CompactString>> = RefCell::default();
}

/// Lower-case stems in order. An identifier gives its joined form and then its parts; CJK text gives bigrams.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for_each_word(text, |word| words.push(word.to_owned()));
    words
}

/// As `words`, without allocating. `visit` must not call this again.
pub fn for_each_word(text: &str, mut visit: impl FnMut(&str)) {
    for_each_token(tokens(text), |words| words.split_ascii_whitespace().for_each(&mut visit));
}

/// Adds the words of a text, each with a space after it, and says how many they are.
pub fn push_words(spaced: &mut String, text: &str) -> usize {
    let start = spaced.len();
    for_each_token(tokens(text), |words| spaced.push_str(words));
    spaced.as_bytes()[start..].iter().filter(|byte| **byte == b' ').count()
}

fn for_each_token<'a>(tokens: impl Iterator<Item = &'a str>, mut visit: impl FnMut(&str)) {
    KNOWN.with_borrow_mut(|known| {
        if known.len() > REMEMBERED_TOKENS {
            known.clear();
        }
        for token in tokens {
            if let Some(words) = known.get(token) {
                visit(words);
                continue;
            }
            let words: CompactString = token_words(token).iter().flat_map(|word| [word, " "]).collect();
            visit(&words);
            if token.len() <= LONGEST_TOKEN {
                known.insert(token.into(), words);
            }
        }
    });
}

/// The distinct words of a query that bear on its topic, in order. Empty if it has only stop words.
pub fn key_words(query: &str) -> Vec<String> {
    let (mut spaced, mut seen, is_foreign) = (String::new(), HashSet::default(), is_other_latin(query));
    for_each_token(tokens(query).filter(|token| !is_stop_word(token, is_foreign)), |words| spaced.push_str(words));
    spaced.split_ascii_whitespace().filter(|word| seen.insert(*word)).map(str::to_owned).collect()
}

pub(crate) fn is_stop_word(token: &str, is_other_latin: bool) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    ALL.contains(&*lower_case(token)) || is_foreign_grammar(token, is_other_latin)
}

/// Most words are that already.
pub(crate) fn lower_case(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) { word.into() } else { word.to_lowercase().into() }
}

/// Whether a query is one name from code, such as `refreshToken`, `get_user` or `Invoice::total`.
pub fn is_identifier(query: &str) -> bool {
    let name = query.trim().trim_matches('`').trim_end_matches("()").trim_end_matches('.');
    name.starts_with(|c: char| c.is_alphabetic() || matches!(c, '_' | '$'))
        && name.chars().all(|c| (c.is_alphanumeric() && !is_unspaced(c)) || "_$.:".contains(c))
        && (name.contains(['_', '.']) || name.contains("::") || parts(name).len() > 1)
}

pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    fn joins(c: char) -> bool {
        if c.is_ascii() { c.is_ascii_alphanumeric() || c == '_' } else { c.is_alphanumeric() || is_combining_mark(c) }
    }
    /// Where the first character lies that joins, or that does not.
    fn first<const JOINS: bool>(text: &str) -> Option<usize> {
        let at = text.bytes().position(|byte| !byte.is_ascii() || joins(byte.into()) == JOINS)?;
        if text.as_bytes()[at].is_ascii() { Some(at) } else { Some(at + text[at..].find(|c| joins(c) == JOINS)?) }
    }
    let mut rest = text;
    std::iter::from_fn(move || {
        let token;
        rest = &rest[first::<true>(rest)?..];
        (token, rest) = rest.split_at(first::<false>(rest).unwrap_or(rest.len()));
        Some(token)
    })
}

pub(crate) fn token_words(token: &str) -> Vec<String> {
    let letters: Vec<char> = if token.is_ascii() { token.chars().collect() } else { token.nfkc().collect() };
    let mut words = Vec::new();
    for run in letters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
        if is_unspaced(run[0]) {
            words.extend(run.windows(run.len().min(2)).map(String::from_iter));
        } else if run.len() <= LONGEST_TOKEN {
            let run = String::from_iter(run);
            let parts: Vec<String> = parts(&run).into_iter().map(str::to_lowercase).collect();
            let joined = (parts.len() > 1).then(|| stem(&parts.concat()));
            words.extend(joined.into_iter().chain(parts.into_iter().map(known_stem)).filter(|stem| !stem.is_empty()));
        }
    }
    words
}

fn known_stem(word: String) -> String {
    STEMS.with_borrow_mut(|stems| {
        if stems.len() > REMEMBERED_TOKENS {
            stems.clear();
        }
        stems.entry(word.into()).or_insert_with_key(|word| stem(word).into()).to_string()
    })
}

/// `word` is in lower case. Its script chooses the rules, since one word does not show its language.
fn stem(word: &str) -> String {
    const SHORTEST_STEM: usize = 3;
    let snowball = |algorithm, word: &str| Stemmer::create(algorithm).stem(word).into_owned();
    let without = |word: &str, is_ending: fn(char) -> bool| {
        let least = word.char_indices().nth(SHORTEST_STEM).map_or(word.len(), |(at, _)| at);
        word[..word.trim_end_matches(is_ending).len().max(least)].to_owned()
    };
    match word.chars().next().map(Writing::of) {
        Some(Writing::Cyrillic) => folded(&snowball(Algorithm::Russian, &word.replace('ё', "е"))),
        Some(Writing::Arabic) => snowball(Algorithm::Arabic, word),
        Some(Writing::Greek) => without(&folded(word), |c| "αεηιουωνςσ".contains(c)),
        Some(Writing::Devanagari) => without(word, is_combining_mark),
        _ => snowball(Algorithm::English, &folded(word)),
    }
}

/// Splits at `_` and at changes of case: `parseHTTPHeader` has three parts, and `URLs` one.
fn parts(identifier: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in identifier.split('_').filter(|piece| !piece.is_empty()) {
        let letters: Vec<(usize, char)> = piece.char_indices().collect();
        let mut start = 0;
        for (n, &(at, c)) in letters.iter().enumerate().skip(1) {
            let lower_follows =
                letters.get(n + 1).is_some_and(|(at, next)| next.is_lowercase() && &piece[*at..] != "s");
            if c.is_uppercase() && (letters[n - 1].1.is_lowercase() || lower_follows) {
                parts.push(&piece[start..at]);
                start = at;
            }
        }
        parts.push(&piece[start..]);
    }
    parts
}

/// In lower case, without the accents of Latin, Greek and Cyrillic letters.
pub(crate) fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.to_lowercase().nfd().filter(|c| !matches!(c, '\u{300}'..='\u{36f}')).nfc().collect()
}

/// Scripts that put no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    !c.is_ascii() && letters_a_word(c).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_give_their_whole_and_their_parts() {
        assert_eq!(words("parseHTTPHeaders"), ["parsehttphead", "pars", "http", "header"]);
        assert_eq!(words("parse_http_headers"), words("parseHTTPHeaders"));
        assert_eq!(words("URLs __init__ utf8"), ["url", "init", "utf8"]);
    }

    #[test]
    fn accents_widths_and_cjk() {
        assert_eq!(words("Café cafe\u{301} ＡＰＩ"), ["cafe", "cafe", "api"]);
        assert_eq!(words("用redis连接池"), ["用", "redi", "连接", "接池"]);
    }

    #[test]
    fn other_languages_lose_their_endings_and_grammar() {
        for (one, other) in
            [("миграция", "миграции"), ("πληρωμή", "πληρωμές"), ("الفاتورة", "فاتورة"), ("फ़ाइल", "फ़ाइलें")]
        {
            assert_eq!(words(one), words(other));
        }
        assert_eq!(key_words("Почему это не кэш?"), words("кэш"));
        assert_eq!(key_words("Wie ist der Port?"), ["port"]);
        assert_eq!(key_words("parse der"), ["pars", "der"]);
    }

    #[test]
    fn a_query_keeps_its_topic() {
        assert_eq!(key_words("Why are the invoices rounded? Invoice!"), ["invoic", "round"]);
        assert!(["Invoice::total", "get_user()", "refreshToken"].into_iter().all(is_identifier));
        assert!(!["money rounding", "Money", "done."].into_iter().any(is_identifier));
    }
}
