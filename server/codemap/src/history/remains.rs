//! What is left today of each commit's work on some lines.

use std::collections::{HashMap, HashSet};

use super::{
    Blamed, Candidate, Fate, Part,
    patch::{is_telling, squeezed, tokens},
};

/// A commit whose lines were all rewritten still stands if this share of its words is left.
const LEAST_LEFT: f32 = 0.5;
const MOSTLY_THERE: f32 = 0.8;
/// Wrapping a statement spreads its words over at most this many lines each way.
const NEAR_LINES: u32 = 12;

pub(super) struct Remains<'a> {
    part: Part<'a>,
    /// How many of today's lines each commit wrote last.
    lines: HashMap<String, usize>,
    /// Today's words by the commit that first brought them. Rewriting a line around a word does not take it over.
    words: HashMap<String, Vec<&'a str>>,
    code: HashSet<&'a str>,
    /// With those of comments.
    present: HashSet<&'a str>,
    pub near: HashSet<&'a str>,
}

impl<'a> Remains<'a> {
    /// `trail` has the newest commit first.
    pub fn new(part: Part<'a>, trail: &[Candidate]) -> Self {
        let words_where = |is_wanted: &dyn Fn(u32) -> bool| -> HashSet<&'a str> {
            let lines = (1..).zip(part.text.lines()).filter(|(number, _)| is_wanted(*number));
            lines.flat_map(|(_, line)| tokens(line)).collect()
        };
        let present = words_where(&|line| part.lines.contains(line));
        let code = words_where(&|line| part.lines.contains(line) && !part.prose.contains(&line));
        let code = if code.is_empty() { present.clone() } else { code };
        let around = part.lines.first.saturating_sub(NEAR_LINES)..=part.lines.last.saturating_add(NEAR_LINES);
        let (mut unclaimed, mut words) = (code.clone(), HashMap::new());
        for step in trail.iter().rev() {
            let brought = step.patch.iter().flat_map(|patch| patch.brought());
            words.insert(step.logged.id.clone(), brought.filter_map(|word| unclaimed.take(word)).collect());
        }
        Self { part, lines: HashMap::new(), words, code, present, near: words_where(&|line| around.contains(&line)) }
    }

    pub fn count_lines(&mut self, blamed: Vec<Blamed>) {
        let Part { text, lines, prose, .. } = self.part;
        let has_code = (lines.first..=lines.last).zip(text.lines()).any(|(line, _)| !prose.contains(&line));
        let prose = (1..).zip(text.lines()).filter(|(number, _)| has_code && prose.contains(number));
        let prose: HashSet<&str> = prose.map(|(_, line)| line.trim()).collect();
        for Blamed { commit, text, .. } in blamed {
            if text.contains(char::is_alphanumeric) && !prose.contains(text.trim()) {
                *self.lines.entry(commit).or_default() += 1;
            }
        }
    }

    pub fn last_writers(&self) -> impl Iterator<Item = &str> {
        self.lines.keys().map(String::as_str)
    }

    pub fn lines_of(&self, candidate: &Candidate) -> usize {
        self.lines.get(&candidate.logged.id).copied().unwrap_or(0)
    }

    pub fn line_share(&self, candidate: &Candidate) -> f32 {
        self.lines_of(candidate) as f32 / self.lines.values().sum::<usize>().max(1) as f32
    }

    /// Whether it first brought most of today's words, whoever has retyped them since.
    pub fn is_originator(&self, candidate: &Candidate) -> bool {
        self.words.get(&candidate.logged.id).is_some_and(|own| 2 * own.len() > self.code.len())
    }

    /// Its part in today's code, half by lines and half by words.
    pub fn share(&self, candidate: &Candidate) -> f32 {
        let by_words = self.words.get(&candidate.logged.id).map(|own| own.len() as f32 / self.code.len().max(1) as f32);
        let by_lines = self.line_share(candidate);
        f32::midpoint(by_lines, by_words.unwrap_or(by_lines))
    }

    /// Whether its message names a number or a rare name that it brought and that is still there.
    pub fn is_spoken_of(&self, candidate: &Candidate) -> bool {
        const RARE_LETTERS: usize = 10;
        let is_rare = |word: &str| {
            word.len() >= RARE_LETTERS
                || word.len() > 1 && word.contains(|c: char| c.is_ascii_digit())
                || word.trim_matches('_').contains('_')
                || word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase)
        };
        let own = self.words.get(&candidate.logged.id).map_or(&[][..], Vec::as_slice);
        let message = &candidate.message;
        tokens(&message.subject).chain(tokens(&message.reason)).any(|word| own.contains(&word) && is_rare(word))
    }

    /// Whether today's code still shows what it did.
    pub fn stands(&self, candidate: &Candidate) -> bool {
        let has_words = self.words.get(&candidate.logged.id).is_some_and(|own| !own.is_empty());
        let Some(patch) = candidate.patch.as_ref().filter(|_| self.lines_of(candidate) == 0) else {
            return self.lines_of(candidate) > 0;
        };
        match patch.share_left_in(&self.present) {
            Some(left) if left >= LEAST_LEFT => has_words || patch.share_left_in(&self.code) >= Some(LEAST_LEFT),
            Some(_) => self.is_spoken_of(candidate),
            // It only took something out.
            None => !patch.removed.is_empty() && (candidate.message.is_fix() || candidate.message.has_reason()),
        }
    }

    /// If what the commit at `index` of the trail wrote is gone, and not just elsewhere in the file.
    pub fn removal(&self, trail: &[Candidate], index: usize) -> Option<Fate> {
        let patch = trail[index].patch.as_ref().filter(|_| !self.stands(&trail[index]))?;
        patch.share_left_in(&self.present).filter(|left| *left < LEAST_LEFT)?;
        // The rest of a statement that was wrapped.
        if patch.share_left_in(&self.near) >= Some(MOSTLY_THERE) {
            return None;
        }
        let written: HashSet<String> = patch.added.lines().filter(|line| is_telling(line)).map(squeezed).collect();
        let kept: HashSet<String> = self.part.text.lines().map(squeezed).filter(|it| written.contains(it)).collect();
        if 2 * kept.len() > written.len() {
            return None;
        }
        let gone: HashSet<&str> = patch.brought().difference(&self.present).copied().collect();
        let taken = |step: &Candidate| step.patch.as_ref().map_or(0, |it| it.dropped().intersection(&gone).count());
        let by = trail[..index].iter().filter(|step| taken(step) > 0).max_by_key(|step| taken(step));
        Some(Fate::Removed(by.map(|step| step.logged.id.clone())))
    }
}
