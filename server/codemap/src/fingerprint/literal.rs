//! One spelling for each number and for the text of each string.

/// Without the case, the separators, the zeros and the sign of the exponent that formatters disagree on.
pub(super) fn number(text: &str, has_integers: bool) -> String {
    let text = text.to_ascii_lowercase().replace(['_', '\''], "");
    let Some((whole, rest)) = text.split_once('.').filter(|_| !text.starts_with("0x")) else {
        return text.replace("e+", "e");
    };
    let (fraction, suffix) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    let fraction = fraction.trim_end_matches('0');
    let point = if fraction.is_empty() && !has_integers { "" } else { "." };
    format!("{}{point}{fraction}{}", if whole.is_empty() { "0" } else { whole }, suffix.replace("e+", "e"))
}

/// As `content`, where the opening quote decides which backslashes start an escape. Any other is written twice.
pub(super) fn quoted(language: &str, opening: &str, text: &str) -> String {
    let (escapes, guarded) = match language {
        "php" | "ruby" if opening.ends_with('\'') && !opening.starts_with('%') => ("\\", "'"),
        "ruby" if opening.starts_with("%q") => ("\\", &opening[2..]),
        "php" => ("\\nrtvef01234567xu", "\"$"),
        _ => return content(text),
    };
    let (mut spelled, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()).flatten() {
            Some(next) if guarded.contains(next) => spelled.push(next),
            Some(next) if escapes.contains(next) => spelled.extend([c, next]),
            Some(next) => spelled.extend([c, c, next]),
            None => spelled.push(c),
        }
    }
    content(&spelled)
}

/// Without the escapes that depend on the choice of quotes or on where a line is broken.
pub(super) fn content(text: &str) -> String {
    let (mut content, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        content.push_str(before);
        let digits = match after.chars().next() {
            Some('x') => 2,
            Some('u') => 4,
            Some('U') => 8,
            _ => 0,
        };
        let (escape, after) = after.split_at(after.ceil_char_boundary(1));
        let digits = after.bytes().take(digits).take_while(u8::is_ascii_hexdigit).count();
        rest = &after[digits..];
        match escape {
            "\"" | "'" => content.push_str(escape),
            "\n" => rest = rest.trim_start(),
            _ => content.push_str(&format!("\\{escape}{}", after[..digits].to_ascii_lowercase())),
        }
    }
    content + rest
}

/// The letters before Python's opening quotes, such as `rb`, that bear on the value.
pub(super) fn prefix<'a>(openings: impl Iterator<Item = &'a str>) -> String {
    let letters = openings.flat_map(str::chars).map(|c| c.to_ascii_lowercase());
    let mut letters: Vec<char> = letters.filter(|c| c.is_alphabetic() && *c != 'u').collect();
    letters.sort_unstable();
    letters.dedup();
    letters.into_iter().collect()
}
