//! Chooses the passage of an item that states its rule, whole.

use std::collections::HashSet;

use tacit_extract::adr::Adr;
use tacit_knowledge::matching::Hit;
use tacit_model::Folder;
use tacit_provenance::adr;
use tacit_text::{OVERVIEW_CHARS, chunks, key_words, sentences};

/// Of a longer text, whole paragraphs or sentences up to this length are sent.
const EXCERPT_CHARS: usize = 600;
/// The same for a text on a wide subject, most of which is about other things than the moment.
pub(super) const GLIMPSE_CHARS: usize = 300;

/// `words` are the moment's. `hit` has been read from its file again.
pub(crate) fn rule_of(hit: &Hit, words: &HashSet<&str>) -> String {
    let entry = &hit.located.entry;
    if adr::is_decision(&hit.located) {
        let adr = Adr::read(&hit.located.file, &entry.text);
        return Some(excerpt(&adr.decision(), words, GLIMPSE_CHARS))
            .filter(|text| !text.is_empty())
            .unwrap_or(adr.summary);
    }
    match entry.standing.folder {
        // A lesson was tested as a whole, from its start.
        Folder::Learning => entry.overview.clone(),
        _ if hit.passage.location.is_some() => hit.passage.text.clone(),
        _ if entry.text.chars().nth(OVERVIEW_CHARS).is_none() => entry.text.clone(),
        _ => excerpt(&hit.passage.text.split("\n\n").collect::<Vec<_>>(), words, EXCERPT_CHARS),
    }
}

/// The block with the most of `words`, else the first, and the blocks after it that still fit.
pub(super) fn excerpt(blocks: &[&str], words: &HashSet<&str>, most_chars: usize) -> String {
    let blocks: Vec<String> = blocks.iter().map(|block| unwrapped(block.trim())).collect();
    let pieces: Vec<&str> = blocks.iter().flat_map(|block| in_sentences(block, most_chars)).collect();
    let held: Vec<Vec<String>> = pieces.iter().map(|piece| key_words(piece)).collect();
    // A word that every block has is the item's subject, and points at none of them.
    let worth = |word: &String| 1.0 / held.iter().filter(|piece| piece.contains(word)).count() as f32;
    let score = |at: usize| {
        let shared: f32 = held[at].iter().filter(|word| words.contains(word.as_str())).map(worth).sum();
        // The first states the decision at large, and wins unless another is plainly more to the point.
        shared + if at == 0 { 1.0 } else { 0.0 }
    };
    let Some(best) = (0..pieces.len()).rev().max_by(|a, b| score(*a).total_cmp(&score(*b))) else {
        return String::new();
    };
    // A list item is read with the line that leads in to it.
    let lead = best.checked_sub(1).filter(|before| pieces[*before].ends_with(':'));
    let mut length = 0;
    let fitting = pieces.iter().enumerate().skip(lead.unwrap_or(best)).take_while(|(at, piece)| {
        length += piece.chars().count();
        *at <= best + usize::from(pieces[best].ends_with(':')) || length <= most_chars
    });
    fitting.map(|(_, piece)| *piece).collect::<Vec<_>>().join("\n")
}

/// Runs of whole sentences, of up to `most` characters unless one alone is longer.
fn in_sentences(block: &str, most: usize) -> Vec<&str> {
    let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
    for sentence in sentences(block).flat_map(|sentence| chunks(sentence, EXCERPT_CHARS)) {
        let start = sentence.as_ptr().addr() - block.as_ptr().addr();
        let end = start + sentence.len();
        match runs.last_mut().filter(|run| block[run.start..end].chars().count() <= most) {
            Some(run) => run.end = end,
            None => runs.push(start..end),
        }
    }
    runs.into_iter().map(|run| &block[run]).collect()
}

/// Joins the lines of hard-wrapped prose, so that it is cut between sentences. Code, tables and list items keep theirs.
fn unwrapped(block: &str) -> String {
    const SHORTEST_WRAPPED: usize = 50;
    let stands_apart = |line: &str| {
        let marker = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
        ["- ", "* ", ". ", ") ", "|", "#"].iter().any(|it| marker.starts_with(it))
    };
    if block.contains("```") {
        return block.to_owned();
    }
    let (mut text, mut is_wrapped) = (String::new(), false);
    for line in block.lines() {
        text.extend(if is_wrapped && !stands_apart(line) { [" ", line.trim_start()] } else { ["\n", line] });
        is_wrapped = line.len() >= SHORTEST_WRAPPED && !line.starts_with('|');
    }
    text.trim_start().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_part_that_bears_on_the_moment_is_chosen() {
        let filler = "Queues are named after their owner. ".repeat(15);
        let blocks = [
            "We use one broker for all queues.",
            &filler,
            "Retries:",
            "- A refund is never retried, since it would pay twice.",
        ];
        let about = |words: &[&'static str]| excerpt(&blocks, &words.iter().copied().collect(), EXCERPT_CHARS);
        assert_eq!(about(&["refund", "pay"]), "Retries:\n- A refund is never retried, since it would pay twice.");
        assert!(about(&["walrus"]).starts_with("We use one broker"));
    }

    #[test]
    fn wrapped_prose_is_cut_after_a_sentence() {
        let block = "The gateway closes a connection that has been idle for half\na minute. A retry on a new connection then \
                     charges the card of\nthe customer a second time.";
        let told = excerpt(&[block], &HashSet::new(), 145);
        assert_eq!(told, "The gateway closes a connection that has been idle for half a minute.");
    }
}
