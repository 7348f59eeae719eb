//! Tells a secret from the words, names and placeholders that stand in the same places.

use super::labels;

/// Ways to keep a password, whose digits make them look like one.
const METHODS: &str =
    "argon2 pbkdf2 sha1 sha2 sha3 sha5 sha- md5 base64 utf- utf8 aes- aes2 oauth2 scram- ntlm 1password";
/// What a schema, a form or a sample says in a password's place.
const STAND_INS: &str = "changeme changeit change-me change_me string optional mandatory unknown none null true false \
    postgres mysql root admin test user username dummy default boolean varchar external internal environment \
    sensitive plaintext cleartext interactive keychain anonymous whatever argument parameter property x-oauth-basic";
const WORD_ENDINGS: [&str; 10] = ["ed", "ing", "ion", "ions", "able", "ly", "ment", "ity", "less", "ive"];

fn has(value: &str, class: fn(&u8) -> bool) -> bool {
    value.as_bytes().iter().any(class)
}

/// Stands for a secret: a variable, a template's hole, a mask or the word itself.
pub(super) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_variable = value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_reference = value.strip_prefix('$').is_some_and(|name| {
        let is_capitals = name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        name.starts_with(['{', '(']) || is_capitals || name.chars().all(|c| c.is_ascii_alphabetic() || "_:".contains(c))
    });
    is_variable
        || is_reference
        || value.starts_with(['<', '{', '[', '…'])
        || value.starts_with('%')
            && (value.len() < 4 || value.ends_with('%') || value[1..].starts_with(['(', '{', '.']))
        || value.contains("...")
        || value.chars().all(|c| "*xX.•-".contains(c))
        || labels::is_label(&lower)
        || lower == "changeme"
        || ["your", "example", "placeholder", "redacted", "xxxxx", "****", "${", "#{", "{{"]
            .iter()
            .any(|word| lower.contains(word))
}

fn is_method(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    METHODS.split(' ').any(|method| lower.starts_with(method))
}

/// Has the digits or symbols that set a password apart from the rest of a sentence, and is not code or a path.
pub(super) fn is_password(value: &str) -> bool {
    let inner = value.trim_start_matches(['&', '*', '!', '@', '#']).trim_end_matches(['?', '*']);
    let marked = inner.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+".contains(c));
    if !(marked
        || value.len() >= 10 && value.bytes().all(|byte| byte.is_ascii_alphabetic()) && has_many_capitals(value))
        || value.len() < 6
    {
        return false;
    }
    let is_code = value.contains(['(', '[', '<']) || ["://", "::", "->", "?."].iter().any(|sign| value.contains(sign));
    let is_path =
        value.starts_with(['/', '~', '.', '\\']) || value.contains('/') && !has(value, u8::is_ascii_uppercase);
    let is_phrase = value.rsplit_once('-').is_some_and(|(_, last)| last.ends_with("ed") || last == "bit");
    let is_member = value.contains('.') && value.starts_with(|c: char| c.is_ascii_lowercase()) && !is_scrambled(value);
    let is_figure =
        !value.contains(char::is_alphabetic) && (value.starts_with('#') || value.contains(['.', '-', ':', '%']));
    let is_sentence = value.chars().filter(|c| !c.is_ascii()).count() > value.chars().filter(char::is_ascii).count()
        && !value.ends_with(|c: char| c.is_ascii());
    !(is_code
        || is_path
        || is_phrase
        || is_member
        || is_figure
        || is_sentence
        || is_method(value)
        || is_placeholder(value))
}

/// For all of a quoted value, which is no code whatever signs it has, but may be a label or a name.
pub(super) fn is_literal_password(value: &str) -> bool {
    let capitals = value.bytes().filter(u8::is_ascii_uppercase).count();
    let is_mixed = has(value, u8::is_ascii_lowercase) && (has(value, u8::is_ascii_digit) || capitals > 3);
    let is_name = value.to_ascii_lowercase().contains("passw") || value.starts_with(['/', '~', '.', '#']);
    let is_one_word = value.len() >= 8 && !value.contains(char::is_whitespace) && !value.contains("://");
    is_mixed && is_one_word && !(is_name || is_placeholder(value) || is_method(value))
}

/// Only letters, or words with hyphens, as a person would choose. For where nothing but a password can stand.
pub(super) fn is_chosen_words(value: &str, least: usize) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_ordinary = STAND_INS.split(' ').any(|word| word == lower)
        || WORD_ENDINGS.iter().any(|ending| lower.ends_with(ending))
        || ["passw", "secret", "token", "credential"].iter().any(|word| lower.contains(word));
    let is_words = value.bytes().all(|byte| byte.is_ascii_alphabetic())
        || value.matches('-').count() >= 2 && value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    value.len() >= least && is_words && !value.starts_with('-') && !is_ordinary && !is_placeholder(value)
}

/// Made by a generator, as no name or path is.
pub(super) fn is_random(value: &str) -> bool {
    let is_uuid =
        value.len() == 36 && value.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && is_hex(&value.replace('-', ""));
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_.~-%:|".contains(&byte));
    value.len() >= 16
        && is_plain
        && !value.contains("://")
        && (is_uuid || has_random_run(value) || is_scrambled(value))
        && is_varied(value)
        && !is_placeholder(value)
}

fn is_hex(run: &str) -> bool {
    run.bytes().all(|byte| byte.is_ascii_hexdigit())
        && has(run, u8::is_ascii_digit)
        && has(run, u8::is_ascii_alphabetic)
}

/// Has one long run in which letters and digits take turns.
fn has_random_run(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| run.len() >= 12).any(|run| {
        let turns =
            run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
        let vowels = run.bytes().filter(|byte| b"aeiouAEIOU".contains(byte)).count();
        let is_unspeakable = run.len() >= 20 && vowels * 4 < run.len() && has(run, u8::is_ascii_alphabetic);
        is_hex(run) || turns >= 5 && turns * 8 >= run.len() || is_unspeakable || is_scrambled(run)
    })
}

/// More than a name has, among small letters.
fn has_many_capitals(value: &str) -> bool {
    let capitals = value.bytes().filter(u8::is_ascii_uppercase).count();
    capitals > 3 && capitals * 4 > value.len() && has(value, u8::is_ascii_lowercase)
}

/// Enough to tell a token from a name once its prefix has been seen.
pub(super) fn is_unlike_words(value: &str) -> bool {
    let is_long = |run: &str| run.len() >= 20 && has(run, u8::is_ascii_digit);
    has_many_capitals(value)
        || value.split(|c: char| !c.is_ascii_alphanumeric()).any(is_long)
        || has_random_run(value)
        || is_scrambled(value)
}

/// Has both cases, and little of it reads as words.
pub(super) fn is_scrambled(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let runs = || value.as_bytes().chunk_by(|a, b| class(a) == class(b)).filter(|run| run[0].is_ascii_alphanumeric());
    let is_word = |run: &&[u8]| {
        let least = if run[0].is_ascii_lowercase() { 3 } else { 4 };
        run.len() >= least && run.iter().any(|byte| b"aeiouyAEIOUY".contains(byte))
    };
    let (all, in_words): (usize, usize) =
        (runs().map(<[u8]>::len).sum(), runs().filter(is_word).map(<[u8]>::len).sum());
    let has_cases = has(value, u8::is_ascii_lowercase) && has(value, u8::is_ascii_uppercase);
    // Names have short words too, but few capitals and no digit.
    let is_name =
        !has(value, u8::is_ascii_digit) && value.bytes().filter(u8::is_ascii_uppercase).count() * 10 < all * 3;
    has_cases && !is_name && runs().count() >= 6 && runs().count() * 5 >= all * 2 && in_words * 2 < all
}

/// Not a mask such as `ghp_xxxxxxxx`.
pub(super) fn is_varied(value: &str) -> bool {
    value.bytes().fold(0u128, |seen, byte| seen | 1 << (byte & 0x7f)).count_ones() >= 8
}
