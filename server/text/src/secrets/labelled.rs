//! The value that follows a label: in settings, code, flags, headers, Markdown and sentences.

use std::ops::Range;

use super::{
    Found,
    labels::{Class, Label},
    value::{is_chosen_words, is_literal_password, is_password, is_placeholder, is_random, is_scrambled},
};

/// How far a value may reach from its label.
const REACH: usize = 2048;
/// How many words of a sentence may stand between them.
const WORDS_BETWEEN: usize = 7;
const QUOTES: [char; 11] = ['"', '\'', '`', '“', '”', '‘', '’', '«', '»', '「', '」'];
const BLANKS: [char; 4] = [' ', '\t', '\u{a0}', '\u{3000}'];
/// A name with one of these after the label holds something about the secret.
const ABOUT: &str = "id ids name file path dir url uri hash digest sha type length len ref field label policy \
    handle arn endpoint version header prefix pattern regex count fingerprint";
/// "Is", after which even a password that a person chose stands out.
const COPULAS: &str = "is ist lautet est es é è är er jest je - – — = это 是 为 為 は 는 은";

pub(super) fn value_of(text: &str, label: &Label) -> Option<Found> {
    let after = &text[label.range.end..text.floor_char_boundary(label.range.end + REACH)];
    let name = &text[label.name_start..label.range.end];
    let (ending, rest) =
        after.split_at(after.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"_-".contains(b)).count());
    let ending = ending.trim_end_matches('_').to_ascii_lowercase();
    if !ending.is_empty() && ABOUT.split(' ').any(|about| ending.trim_end_matches(char::is_numeric).ends_with(about)) {
        return None;
    }
    let is_variable = name.len() > label.range.len() && !name.contains(|c: char| c.is_ascii_lowercase());
    let is_flag = name.starts_with('-');
    // Only a label that can mean nothing else vouches for a value that reads as words.
    let is_plain =
        label.class == Class::Password && ending.is_empty() && (is_variable && !name.contains('.') || !label.is_vague);
    let is_chosen_secret =
        label.class == Class::Key && name.to_ascii_lowercase().contains("secret") && ending.is_empty();
    let is_secret = |value: &str, is_quoted: bool, is_last: bool| match label.class {
        _ if is_random(value) => true,
        Class::Password if is_plain => {
            let least = if is_variable || is_quoted { 8 } else { 12 };
            let is_lower = !value.contains(|c: char| c.is_ascii_uppercase());
            let is_phrase = name.to_ascii_lowercase().ends_with("phrase") && value.split(' ').count() >= 3;
            is_password(value) && !value.contains(' ')
                || is_quoted && (is_literal_password(value) || is_phrase && is_lower && !is_placeholder(value))
                || (is_quoted || is_last) && (is_lower || is_variable) && is_chosen_words(value, least)
                || is_generated(value)
        }
        Class::Password => is_password(value) && is_mixed(value) && !value.contains(' '),
        _ if is_chosen_secret => is_quoted && is_literal_password(value) && !is_name(value) || is_generated(value),
        Class::Token | Class::Key => !label.is_vague && value.len() >= 12 && is_generated(value),
        Class::AnyKey => false,
    };
    let rest = rest.trim_start_matches(|c| QUOTES.contains(&c) || "*]\\".contains(c));
    let is_closed = rest.len() + ending.len() < after.len();
    let found = match assigned(rest, is_closed) {
        Some(start) => {
            let (value, is_quoted) = first_value(start, text[..label.name_start].ends_with(['?', '&']));
            let beyond = &text[place(text, value).end..];
            let is_last = beyond.trim_start_matches([' ', '\r', '*']).chars().next().is_none_or(|c| "\n#<".contains(c));
            is_secret(value, is_quoted, is_last || is_variable && rest.starts_with('=')).then_some(value)
        }
        None if (is_flag || is_variable) && rest.starts_with(' ') => {
            let (value, is_quoted) = first_value(rest.trim_start_matches(' '), false);
            (!value.starts_with('-') && is_secret(value, is_quoted, false)).then_some(value)
        }
        None => None,
    };
    let is_prose = ending.is_empty() && !label.is_vague && label.class != Class::AnyKey;
    let found = found.or_else(|| in_sentence(rest, label.class).filter(|_| is_prose));
    // Scripts without spaces put a value right against its label.
    let joined = || Some(first_value(after, false).0).filter(|value| !name.is_ascii() && is_generated(value));
    found.or_else(joined).map(|value| (place(text, value), label.kind()))
}

/// Where `part`, a slice of `text`, lies in it.
pub(super) fn place(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

pub(super) fn is_mixed(value: &str) -> bool {
    [char::is_ascii_lowercase, char::is_ascii_uppercase, char::is_ascii_digit]
        .iter()
        .all(|class| value.chars().any(|c| class(&c)))
}

/// Such as `tls-cert-v2`.
fn is_name(value: &str) -> bool {
    value.contains(['-', '_', '/', '.']) && value.chars().all(|c| c.is_ascii_alphanumeric() || "-_/.:".contains(c))
}

/// Too short to be told random by itself, and yet no word or name.
pub(super) fn is_generated(value: &str) -> bool {
    let is_code = value.contains(['(', '[', '<', '.', '=', ' ']) || value.contains("::");
    let is_marked = value.len() >= 12 || value.contains(|c: char| c.is_ascii_digit());
    value.len() >= 8 && value.is_ascii() && !is_code && is_marked && is_scrambled(value) && !is_placeholder(value)
}

/// What follows the sign that gives a label its value. `is_closed` says that the label was in quotes or bold.
fn assigned(rest: &str, is_closed: bool) -> Option<&str> {
    let next = rest.trim_start_matches(BLANKS);
    // A remark, as in `Password (staging):`, or a type, as in `password: str =`.
    let remark = next.strip_prefix('(').filter(|_| next.len() < rest.len()).and_then(|open| open.split_once(')'));
    let next = remark.map_or(next, |(_, beyond)| beyond.trim_start_matches(['*', ' ']));
    let next =
        [": str ", ": &str ", ": string ", ": String "].iter().find_map(|it| next.strip_prefix(it)).unwrap_or(next);
    let paired = next.trim_start_matches([',', ' ', '\r', '\n']).trim_start_matches('"');
    let paired = ["value=", "value:", "value\":", "Value\":"].iter().find_map(|sign| paired.strip_prefix(sign));
    let is_literal = |start: &&str| start.trim_start_matches(' ').starts_with(['"', '\'']);
    let start = paired
        .or_else(|| {
            ["=>", ":=", "?=", "=", ":", "：", "＝", "→", "-> "].iter().find_map(|sign| next.strip_prefix(sign))
        })
        .or_else(|| rest.strip_prefix('>').filter(|inner| !inner.starts_with(' ')))
        .or_else(|| rest.strip_prefix('(').filter(is_literal))
        .or_else(|| {
            rest.strip_prefix(',').filter(|start| {
                is_closed && is_literal(start) && is_generated(first_value(start.trim_start(), false).0)
            })
        })?;
    let start = start.trim_start_matches('=');
    let start =
        ["** ", "__ ", "* ", "_ ", "</b>", "</strong>"].iter().find_map(|end| start.strip_prefix(end)).unwrap_or(start);
    let start = start.trim_start_matches(BLANKS);
    // On a line of its own, perhaps in a fence or a block of YAML, only what is plainly generated counts.
    let below = start.trim_start_matches(['|', '>', '-', '\r']).strip_prefix('\n');
    let Some(below) = below.map(|below| below.trim_start_matches(['\r', '\n', ' ', '\t', '`'])) else {
        return Some(start);
    };
    let line = below.lines().next()?.trim_matches([' ', '`', '"', ',']);
    (!line.contains([':', '(']) && !line.trim_end_matches('=').contains('=') && (is_generated(line) || is_random(line)))
        .then_some(line)
}

/// With whether it is in quotes.
fn first_value(start: &str, in_query: bool) -> (&str, bool) {
    let start = start.strip_prefix("**").filter(|bold| !bold.starts_with('*')).unwrap_or(start);
    let open = start.strip_prefix(['\\', 'b']).filter(|open| open.starts_with(['"', '\''])).unwrap_or(start);
    if let Some(inner) = open.strip_prefix(QUOTES) {
        let is_end =
            |c: char| if open.starts_with(['"', '\'', '`']) { open.starts_with(c) } else { QUOTES.contains(&c) };
        if let Some((value, _)) = inner.lines().next().and_then(|line| line.split_once(is_end)) {
            return (value.trim_end_matches('\\'), true);
        }
    }
    let open = open.trim_start_matches(QUOTES);
    let is_end = |c: char| c.is_whitespace() || QUOTES.contains(&c) || is_unspaced(c) || in_query && "&#".contains(c);
    let word = open.split(is_end).next().unwrap_or(open);
    let word = ["</", "\\n", ";"].iter().fold(word, |word, end| word.split_once(end).map_or(word, |(value, _)| value));
    (word.trim_end_matches(['.', ',', ':', ')', '}', '*', '\\']), false)
}

/// Of a script that puts no spaces around a foreign word: Thai, Chinese, Japanese and Korean.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{e7f}' | '\u{3000}'..='\u{d7af}' | '\u{ff00}'..='\u{ffef}')
}

/// Whatever the language, a generated word soon after a label is its value.
fn in_sentence(rest: &str, class: Class) -> Option<&str> {
    if !rest.starts_with(|c: char| c == ' ' || !c.is_ascii()) {
        return None;
    }
    let (mut rest, mut is_announced) = (rest, false);
    for count in 0..=WORDS_BETWEEN {
        rest = rest.trim_start_matches(BLANKS);
        if rest.is_empty() || rest.starts_with(['\n', '\r', '[', '。', '|']) {
            break;
        }
        let unspaced = rest.find(|c| !is_unspaced(c) || c == '。').unwrap_or(rest.len());
        let length = if unspaced > 0 {
            unspaced
        } else {
            rest.find(|c: char| c.is_whitespace() || is_unspaced(c)).unwrap_or(rest.len())
        };
        let (word, value) = (&rest[..length], first_value(rest, false).0);
        let is_secret = match class {
            Class::Password => {
                let has_sign = value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '&']);
                let is_marked =
                    count == 0 && value.len() >= 8 && has_sign && value.contains(|c: char| c.is_ascii_digit());
                is_generated(value) || (is_announced || is_marked) && !value.contains(' ') && is_password(value)
            }
            // Unannounced, plain hexadecimal may be a commit, and what has slashes a path.
            _ => {
                is_random(value)
                    && (is_announced || count == 0 && !value.contains('/') || is_generated(value) && !is_name(value))
            }
        };
        if is_secret {
            return Some(value);
        }
        if word.ends_with(['.', ';', ',']) {
            break;
        }
        let says_is = |copula: &str| {
            word.trim_end_matches(':') == copula || unspaced > 0 && word.trim_end_matches('：').ends_with(copula)
        };
        is_announced = COPULAS.split(' ').any(says_is)
            || count < 4 && word.ends_with([':', '：']) && is_mixed(first_value(rest[length..].trim_start(), false).0);
        rest = &rest[length.max(rest.ceil_char_boundary(1))..];
    }
    None
}
