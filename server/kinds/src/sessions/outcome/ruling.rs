//! Finds in a prompt the rule that outlasts its task. Most of what people tell an agent holds only for the moment.

use tacit_text::{is_identifier, sentences};

use super::{
    gist::{self, prose},
    speech::Wording,
    topic::Topic,
};

/// A note is read at a glance.
const LONGEST_RULE_CHARS: usize = 320;
const LONGEST_RECAP_CHARS: usize = 800;
const FEWEST_WORDS: usize = 3;

/// Each with its worth: it says that it holds for good, it lays something down, or it only forbids.
const FOR_GOOD: &str = "from now on|going forward|as a rule|our convention|our policy|our rule|the rule is|we always|we never|\
    should always|should never|must always|must never|don't ever|do not ever|always use|never use|always want|never want";
const LAYS_DOWN: &str = "must|has to|have to be|we don't use|we do not use|we use|we prefer|i prefer|we want|we don't want|\
    i don't want|we do not want|we don't need|don't use|do not use|should not|shouldn't|should only|we only|on purpose|\
    by design|intentional|we decided|should be|belongs in|we don't support";
const FORBIDS_AT_START: &str = "don't|do not|stop";

/// It points at something that a note would lack, holds for a while, or is not meant firmly.
const PASSING: &str = "this|these|those|that one|here|for now|yet|right now|today|option|line|image|screenshot|above|below|\
    step|phase|maybe|think|seem|seems|not sure|perhaps|probably|might|let's|if|wonder|guess|was|were|i'd like|try again|\
    should be able|should be ready|should be fine|should be good|should be working";
const PASSING_AT_START: &str = "it|that|it's|that's|they|shouldn't";

const GIVES_REASON: &str = "because|since|cause|so that|otherwise|that's why|that's what";
const EXPLAINS_AT_START: &str = "it|it's|its|they|they're|that|that's|the|a|an|our|we|use|prefer";
const SAID_BEFORE: &str = "i told you|i said|you were told|you keep|how many times";

/// Of the openings that sum up, those that say that a matter is closed.
const CLOSES_AT_START: &str =
    "final|settled|decided|decision|agreed|amended|amending|so the rule|the rule|going forward|from now on";

#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    /// In the person's words.
    pub text: String,
    /// From 1 for a bare "don't" to 6 for a rule for good, with a reason, that had to be said again.
    pub worth: u8,
}

pub fn ruling_in(prompt: &str) -> Option<Ruling> {
    let whole = Wording::of(prompt);
    let insistence = u8::from(whole.opens_with_objection()) + u8::from(whole.has(SAID_BEFORE));
    let typed = prose(prompt).filter(|line| line.starts_with(|c: char| c.is_alphabetic() || "`\"-*".contains(c)));
    let lines = typed.map(|line| sentences(line).collect::<Vec<_>>());
    let rulings = lines.flat_map(|line| {
        (0..line.len()).filter_map(move |at| {
            let (firmness, text) = (firmness(line[at])?, with_its_reason(&line[at..]));
            let worth = firmness + insistence + u8::from(Wording::of(&text).has(GIVES_REASON));
            Some(Ruling { text: without_opening(&text), worth })
        })
    });
    rulings.max_by_key(|ruling| (ruling.worth, ruling.text.len()))
}

/// The first sentence, and those after it that explain it or add a rule. The rest is about the task, or about people.
fn with_its_reason(line: &[&str]) -> String {
    let belongs = |sentence: &&&str| {
        let wording = Wording::of(sentence);
        stands_alone(sentence)
            && (wording.has(GIVES_REASON) || wording.opens_with(EXPLAINS_AT_START) || firmness(sentence).is_some())
    };
    let longer = |text: String, next: &&str| match text.chars().count() + next.chars().count() < LONGEST_RULE_CHARS {
        true => format!("{text} {next}"),
        false => text,
    };
    line[1..].iter().take_while(belongs).fold(line[0].to_owned(), longer)
}

fn firmness(sentence: &str) -> Option<u8> {
    let wording = Wording::of(&without_opening(sentence));
    let firmness = match () {
        () if wording.has(FOR_GOOD) || wording.opens_with("always|never") && !wording.opens_with("never mind") => 3,
        () if wording.has(LAYS_DOWN) => 2,
        () if wording.opens_with(FORBIDS_AT_START) => 1,
        () => return None,
    };
    let is_general = firmness == 3 && wording.has("this repo|this project|this codebase|this team");
    let is_passing = !is_general && wording.has(PASSING) || wording.opens_with(PASSING_AT_START);
    let fits = sentence.chars().count() <= LONGEST_RULE_CHARS && Topic::of(sentence).size() >= FEWEST_WORDS;
    (fits && !is_passing && stands_alone(sentence)).then_some(firmness)
}

/// It asks nothing, leads in to nothing, and names nothing that only this person's machine or this chat has.
fn stands_alone(text: &str) -> bool {
    let is_private = |token: &str| {
        let token = token.trim_start_matches(['`', '"', '\'', '(', '@']);
        token.starts_with(['/', '~']) && token.matches('/').count() > 1
            || token.contains(":\\")
            || token.contains("://")
            || token.strip_prefix('#').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    !text.contains(['?', '？'])
        && !text.ends_with(':')
        && !text.contains("[redacted")
        && !text.split_whitespace().any(is_private)
}

/// Without the "No, " or "OK... " that tied it to the turn before.
fn without_opening(text: &str) -> String {
    const OPENINGS: [&str; 13] =
        ["no", "nope", "yes", "yeah", "ok", "okay", "also", "and", "but", "so", "wait", "actually", "careful"];
    let mut rest = text.trim_start_matches(['-', '*', ' ']);
    while let Some((word, after)) = rest.split_once([',', '.', '!', '—', ':', '-'])
        && OPENINGS.contains(&word.trim().to_lowercase().as_str())
        && after.starts_with([' ', '.'])
    {
        rest = after.trim_start_matches(['.', ' ', '-', '—']);
    }
    let first = rest.split(' ').next().unwrap_or_default();
    let is_plain = first.chars().all(|c| c.is_ascii_lowercase() || c == '\'') && !is_identifier(first);
    let (start, rest) = rest.split_at(usize::from(is_plain && !first.is_empty()));
    start.to_uppercase() + rest
}

/// Whether a reply is nothing but a short statement of what was settled.
pub fn closes_a_matter(reply: &str) -> bool {
    let says_so = || {
        let wording = Wording::of(reply);
        wording.opens_with(CLOSES_AT_START) || wording.is_recap()
    };
    reply.chars().nth(LONGEST_RECAP_CHARS).is_none() && says_so() && gist::is_recap(reply) && stands_alone(reply)
}

/// Whether a prompt turns down or corrects the reply before it.
pub fn objects(prompt: &str) -> bool {
    Wording::of(prompt).objects()
}

/// Whether a prompt withdraws something that its author said.
pub fn takes_back(prompt: &str) -> bool {
    let wording = Wording::of(prompt);
    wording.amends()
        || wording.opens_with("actually|wait")
        || wording.has("never mind|on second thought|i was wrong|forget what i said")
}
