//! Whether a text says why. Its shape decides, so that it works in any language; a word such as "because" only adds.

use std::sync::LazyLock;

use regex::Regex;

use super::message::pattern;

/// Fewer words than this in a body restate the subject or point elsewhere.
const FEWEST_IN_A_BODY: usize = 6;
/// A shorter paragraph is a label, or the subject of a squashed commit.
const FEWEST_IN_A_PARAGRAPH: usize = 4;
/// A subject needs about ten words to say what was done. One that goes on says why.
const FEWEST_IN_A_LINE: usize = 11;
/// The same for a list item, which is often the long subject of a squashed commit.
const FEWEST_IN_AN_ITEM: usize = 18;
/// For either, if it has two clauses.
const FEWEST_IN_TWO_CLAUSES: usize = 9;
const FEWEST_IN_A_CLAUSE: usize = 4;

static BECAUSE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(^|[ ,(])(because|since|so that|otherwise|due to|in order to|to (avoid|prevent|stop|fix|work around)",
        r"|weil|damit|sonst|wegen|parce qu|afin d|sinon|pour éviter|porque|ya que|para evitar|perché|altrimenti|omdat",
        r"|ponieważ|потому что|чтобы|иначе|из-за|çünkü)[^ ]{0,8} [^ ]+ ?[^ ]",
        r"|因为|因為|由于|避免|防止|否则|ため|ので|때문|위해"
    ))
});
static ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[ \t]*([-*+•]|[0-9]{1,2}[.)])[ \t]+"));
static KIND: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^ ]+: |\(#[0-9]+\)$|https?://[^ ]+"));

/// Where words are not set apart, about two letters make one.
fn length(text: &str) -> usize {
    let is_unspaced = |c: &char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    let spaced = |word: &&str| word.chars().any(|c| c.is_alphanumeric() && !is_unspaced(&c)) && !word.contains("://");
    text.split_whitespace().filter(spaced).count() + text.chars().filter(is_unspaced).count() / 2
}

/// As in "perf, format, fix".
fn is_enumeration(text: &str) -> bool {
    let parts = text.split([',', ';', '、', '\n']).filter(|part| length(part) > 0).count();
    parts >= 3 && length(text) <= 5 * parts / 2
}

pub(super) fn line_gives_reason(subject: &str) -> bool {
    goes_on(subject, FEWEST_IN_A_LINE)
}

fn goes_on(line: &str, fewest: usize) -> bool {
    let line = KIND.replace_all(line.trim(), "");
    let breaks = [", ", "; ", ": ", ". ", " - ", " — ", " – ", "，", "；", "："];
    let has_two_clauses = breaks
        .iter()
        .filter_map(|mark| line.split_once(mark))
        .any(|(first, second)| length(first).min(length(second)) >= FEWEST_IN_A_CLAUSE && !second.contains([',', ';']));
    let fewest = if has_two_clauses { FEWEST_IN_TWO_CLAUSES } else { fewest };
    BECAUSE.is_match(&line) || length(&line) >= fewest && !is_enumeration(&line) && line.matches(", ").count() < 2
}

/// The part of a body that explains, without lists of what was done. Empty if there is none.
pub(super) fn explanation(subject: &str, body: &str) -> String {
    let bare = |text: &str| KIND.replace_all(text.trim(), "").trim().trim_end_matches('.').to_lowercase();
    let (mut kept, mut words, mut is_led) = (Vec::new(), 0, false);
    for paragraph in body.split("\n\n") {
        let mut blocks: Vec<String> = Vec::new();
        for line in paragraph.lines() {
            match blocks.last_mut().filter(|_| !ITEM.is_match(line)) {
                Some(block) => *block = format!("{block}\n{line}"),
                None => blocks.push(line.to_owned()),
            }
        }
        blocks.retain(|block| {
            let text = ITEM.replace(block, "");
            let is_item = text.len() < block.len();
            let explains = bare(&text) != bare(subject)
                && match is_item {
                    true => goes_on(&text.replace('\n', " "), FEWEST_IN_AN_ITEM),
                    false => length(&text) >= FEWEST_IN_A_PARAGRAPH && !is_enumeration(&text),
                };
            let leads = !is_item && text.trim_end().ends_with([':', '：']);
            words += match explains {
                true if BECAUSE.is_match(&text) => FEWEST_IN_A_BODY,
                true if !leads => length(&text),
                true => length(&text).saturating_sub(FEWEST_IN_A_PARAGRAPH),
                false => 0,
            };
            // A list that a sentence leads to is part of that sentence.
            let follows = is_led;
            is_led = leads || is_led && is_item;
            explains || follows || leads
        });
        kept.extend((!blocks.is_empty()).then(|| blocks.join("\n")));
    }
    if words >= FEWEST_IN_A_BODY { kept.join("\n\n") } else { String::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_explains_in_any_language_and_a_list_of_deeds_in_none() {
        for body in [
            "respecting HTTP method, and use 308 for HTTPS redirects",
            "Yhdyskäytävä katkaisee yhteyden minuutin jälkeen ja veloittaa kortin kahdesti.",
            "网关会在一分钟后关闭连接，重试会重复扣款。",
            "- wait at most half a minute, since the gateway hangs up",
        ] {
            assert_eq!(explanation("Cap it", body), body);
        }
        for body in [
            "* perf\n\n* format\n\n* fix",
            "- add the model\n- add the view\n- address review comments\n- fix the tests",
            "* Modell ergänzt\n* Tests repariert\n* Anmerkungen aus dem Review eingearbeitet",
            "* Refactor the multipart parser's logic to support limiting max fields and files\n\n* Add tests",
            "perf, format, fix, lint, more tests, docs, wip",
            "wip\n\nfix tests\n\naddress review comments\n\nlint",
            "This PR has these changes:\n- perf\n- format",
            "Add a cart to the shop's front page.",
        ] {
            assert_eq!(explanation("Add a cart to the shop's front page (#3)", body), "", "{body}");
        }
        let squashed = "* perf\n\n* Cap it\n\nThe gateway hangs up after half a minute.\n\n* format";
        assert_eq!(explanation("Retry", squashed), "The gateway hangs up after half a minute.");
    }

    #[test]
    fn a_subject_may_give_the_reason() {
        for subject in [
            "Cap retries because the gateway hangs up",
            "fix: pass usedforsecurity to hashlib.md5 to fix error on FIPS-enabled systems (#1366)",
            "Ogranicz czas oczekiwania do 30 s, bramka zrywa potem połączenie",
            "限制重试间隔，避免重复扣款",
        ] {
            assert!(line_gives_reason(subject), "{subject}");
        }
        for subject in ["Simplify jobs", "feat(cart): add a cart to the front page (#12)", "perf, format, fix"] {
            assert!(!line_gives_reason(subject), "{subject}");
        }
    }
}
