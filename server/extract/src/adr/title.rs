//! An ADR's title, without its prefix and number.

use std::sync::LazyLock;

use regex::Regex;
use tacit_model::RelPath;
use tacit_text::one_line;

use super::words::lettered;
use crate::mentions::pattern;

/// What is a numbering whatever the file is called.
static TITLE_PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^(?:",
        r"(?:[^:]{1,40} [-–—] )?[\[(]?(?:[a-z]+-)?(?:m?adr|(?:architectur(?:e|al) )?decision record|decision)",
        r"[ _#:-]*(?:[a-z]+-)?[0-9]+(?:-[0-9]+)*[\])]?(?:[.:]| ?[-–—|])? +",
        r"|(?:m?adr|architectur(?:e|al) decision record)(?::| [-–—]) +",
        r"|[0-9]{4}-[0-9]{2}-[0-9]{2}(?::| [-–—])? +",
        r"|#?[0-9]+(?:[.:)]| [-–—]) +|0[0-9]+[a-z]?[ .:)-]* |0[0-9]+-+|\[[0-9]+\] +",
        r")"
    ))
});
/// A number with at most a word before it, and any punctuation around it.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    lettered(r"^[^\pL0-9]*(?<word>\pL+[^\pL0-9]{0,3})?(?<number>[0-9]{1,5})(?<mark>[^\pL0-9`\x22'“«]+)")
});
/// Punctuation that stands alone, unlike that of `.NET` or `--force`.
static LEFT_OVER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[-–—―:：.|·•/)\]>=~_]+ +)+"));

pub(super) fn read(heading: Option<&str>, path: &RelPath) -> String {
    let from_name = || path.stem().trim_start_matches(|c: char| !c.is_alphabetic()).replace(['-', '_'], " ");
    let written = heading.map(one_line).filter(|heading| !heading.is_empty()).unwrap_or_else(from_name);
    let written: String = written.chars().map(narrow_digit).collect();
    let start = TITLE_PREFIX.find(&written).map(|found| found.end()).or_else(|| numbering(&written, path));
    let bare = start.map_or(written.as_str().into(), |start| LEFT_OVER.replace(&written[start..], ""));
    if bare.is_empty() { path.stem().to_owned() } else { bare.into_owned() }
}

/// Chinese and Japanese keyboards type digits in full width.
fn narrow_digit(letter: char) -> char {
    u32::from(letter).checked_sub(u32::from('０')).and_then(|digit| char::from_digit(digit, 10)).unwrap_or(letter)
}

/// Where the title starts, if the number before it is the ADR's and not the title's, as that of "12-factor apps" is.
fn numbering(written: &str, path: &RelPath) -> Option<usize> {
    let found = NUMBERED.captures(written)?;
    let (digits, mark, word) = (&found["number"], found.name("mark")?, found.name("word").map(|word| word.as_str()));
    let number: u32 = digits.parse().ok()?;
    let in_name = path.stem().split(|c: char| !c.is_ascii_digit()).filter(|part| part.parse() == Ok(number)).count();
    let is_own = super::number(path) == Some(number) && in_name == 1;
    let is_padded = digits.len() > 2 && digits.starts_with('0');
    let is_set_off = !mark.as_str().trim().is_empty();
    let is_numbering = match word {
        Some(word) => word.to_lowercase().starts_with("adr") || is_padded || is_own && is_set_off,
        None => is_padded || is_own || is_set_off && mark.as_str().starts_with(' ') && mark.as_str().ends_with(' '),
    };
    let is_decimal = mark.len() == 1 && mark.as_str() != " " && written[mark.end()..].starts_with(char::is_numeric);
    // After a space, punctuation belongs to the title's first word.
    let start = mark.as_str().rfind(' ').map_or(mark.end(), |space| mark.start() + space + 1);
    (is_numbering && !is_decimal).then_some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn title(name: &str, heading: &str) -> String {
        read(Some(heading), &format!("docs/adr/{name}").parse().unwrap())
    }

    #[test]
    fn the_number_goes_however_it_is_punctuated() {
        let prefixes = "7. ¦7.¦7 ¦7) ¦(7) ¦[7]¦#7 ¦7: ¦7：¦7、¦7 | ¦7 · ¦7—¦0007 — ¦0007a — ¦0007—¦0007 | ¦0007_¦0007 -- ¦0007 : ¦ADR7:¦\
                        ADR 7 : ¦ADR-0007—¦ADR-007 / ¦ADR #7 – ¦[ADR-7]¦【ADR-7】¦ADR 9：¦DR-007 ¦Решение 7: ¦№7. ¦７．";
        for prefix in prefixes.split('¦') {
            for own in ["Keep cents", "`cents` are kept"] {
                assert_eq!(title("0007-keep-cents.md", &format!("{prefix}{own}")), own, "{prefix}");
            }
        }
        assert_eq!(title("0007-net.md", "7 | .NET only"), ".NET only");
    }

    #[test]
    fn a_titles_own_number_stays() {
        for (name, heading) in [
            ("0012-12-factor.md", "12-factor apps"),
            ("0002-logins.md", "2FA for all"),
            ("0003-model.md", "3.5 is the default"),
            ("0003-python-3.md", "Python 3: drop the rest"),
            ("0002-use.md", "Use 2 queues"),
            ("0009-merge.md", "3-way merges"),
        ] {
            assert_eq!(title(name, heading), heading);
        }
    }
}
