//! Shortens a turn to the part that says something, in its own words.

use std::collections::HashSet;

use tacit_text::{chunks, clip, one_line, sentences};

use super::{
    speech::{Wording, is_question},
    topic::Topic,
};
use crate::sessions::substance::is_plea;

/// A long reply concludes within this much of its end.
const LOOKED_AT_BYTES: usize = 12 << 10;

/// In words of the topic: what it is worth that a passage opens by summing up.
const RECAP_WORTH: f32 = 6.0;

/// What is left of a passage's worth at the very start of a reply, where the agent has not found out yet.
const EARLY_WORTH: f32 = 0.6;

/// A text's lines outside its blocks of code.
pub(super) fn prose(text: &str) -> impl Iterator<Item = &str> {
    let mut is_fenced = false;
    text.lines().map(str::trim).filter(move |line| {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        is_fenced ^= is_fence && line.matches("```").count() < 2;
        !is_fenced && !is_fence && line.contains(char::is_alphanumeric)
    })
}

/// A prompt on one line, without what was pasted as code. Of a long one, the objection is kept before all else.
pub(super) fn of_prompt(text: &str, most: usize) -> String {
    let text = &text[..text.floor_char_boundary(LOOKED_AT_BYTES)];
    let said = one_line(&prose(text).collect::<Vec<_>>().join(" "));
    let start = clip(if said.is_empty() { text } else { &said }, most);
    let objection = sentences(&said).find(|sentence| Wording::of(sentence).objects());
    match objection.and_then(|sentence| said.find(sentence)).filter(|_| !Wording::of(&start).objects()) {
        Some(at) => format!("…{}", clip(&said[at..], most - 1)),
        None => one_line(&start),
    }
}

/// What a reply asked or proposed, for the prompt that answers it.
pub(super) fn of_proposal(reply: &str, answer: &Topic, most: usize) -> String {
    let said: Vec<&str> = prose(reply).flat_map(sentences).filter(|sentence| !is_plea(sentence)).collect();
    let whole = said.join(" ");
    if whole.chars().count() <= most {
        return whole;
    }
    let worth = |(at, sentence): &(usize, &&str)| {
        let is_asked = at + 1 == said.len() && is_question(sentence);
        Topic::of(sentence).words().filter(|word| answer.has(word)).count() + 2 * usize::from(is_asked)
    };
    said.iter().enumerate().max_by_key(worth).map(|(_, sentence)| clip(sentence, most)).unwrap_or_default()
}

/// The item of a reply's numbered list.
pub(super) fn of_option(reply: &str, number: u8, most: usize) -> Option<String> {
    let is_it = |line: &&str| {
        let line = line.trim_start_matches(['#', '*', '-', ' ']).trim_start_matches("Option ");
        line.strip_prefix(&number.to_string()).is_some_and(|rest| rest.starts_with(['.', ')', ':', ' ']))
    };
    reply.lines().find(is_it).map(|line| clip(line.trim(), most))
}

/// Whether a reply restates what was settled, and asks nothing more.
pub(super) fn is_recap(reply: &str) -> bool {
    !is_question(reply) && prose(reply).any(opens_recap)
}

/// "Understood." before a plan is only polite, and a heading says nothing by itself.
fn opens_recap(line: &str) -> bool {
    const FEWEST_WORDS: usize = 5;
    let first = sentences(line).next().unwrap_or_default();
    let wording = Wording::of(first);
    wording.sums_up() && !wording.has("i'll|i will|let me") && Topic::of(first).size() >= FEWEST_WORDS
}

/// A short reply whole. Of a long one, the lines that say most about `topic` and hold most of `words`.
pub fn of_reply(reply: &str, topic: &Topic, words: &HashSet<&str>, most: usize) -> String {
    let is_told = |sentence: &&str| !is_plea(sentence);
    if reply.chars().nth(most).is_none() && sentences(reply).all(|sentence| is_told(&sentence)) {
        return reply.trim().to_owned();
    }
    let mut lines: Vec<&str> = prose(reply).collect();
    let mut left: usize = lines.iter().map(|line| line.len()).sum();
    lines.retain(|line| {
        left -= line.len();
        left < LOOKED_AT_BYTES
    });
    let told = |line: &&str| {
        let kept = sentences(line).filter(is_told).filter(|sentence| !Wording::of(sentence).narrates());
        kept.collect::<Vec<_>>().join(" ")
    };
    let lines: Vec<String> = lines.iter().map(told).collect();
    let lines: Vec<&str> = lines.iter().flat_map(|line| chunks(line, most)).collect();
    let topics: Vec<Topic> = lines.iter().map(|line| Topic::of(line)).collect();
    let end_from = |start: usize| {
        let mut length = 0;
        let fits = |line: &&&str| {
            length += line.chars().count() + 1;
            length <= most + 1
        };
        start + lines[start..].iter().take_while(fits).count()
    };
    let worth = |start: usize| {
        let held: HashSet<&str> = topics[start..end_from(start)].iter().flat_map(Topic::words).collect();
        let shared: usize =
            held.iter().map(|word| usize::from(topic.has(word)) + usize::from(words.contains(word))).sum();
        let lateness = end_from(start) as f32 / lines.len() as f32;
        (1.0 + shared as f32 + if opens_recap(lines[start]) { RECAP_WORTH } else { 0.0 })
            * (EARLY_WORTH + (1.0 - EARLY_WORTH) * lateness)
    };
    let best = (0..lines.len()).rev().map(|start| (start, worth(start))).max_by(|a, b| a.1.total_cmp(&b.1));
    best.map(|(start, _)| lines[start..end_from(start)].join("\n")).unwrap_or_default()
}
