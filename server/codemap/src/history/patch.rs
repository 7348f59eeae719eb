//! What one commit did to the lines in question, and where edited lines were before.

use std::{collections::HashSet, ops::Range, time::Duration};

use similar::{Algorithm, DiffOp, DiffTag, TextDiff};
use tacit_model::Lines;

/// After this a diff settles for a coarser answer.
const DIFF_TIME: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Patch {
    pub removed: String,
    pub added: String,
    /// How many of the lines it left alone.
    pub unchanged: usize,
}

impl Patch {
    pub fn read(text: &str) -> Self {
        let (mut patch, mut in_hunk) = (Self::default(), false);
        for line in text.split_inclusive('\n') {
            in_hunk = line.starts_with("@@") || in_hunk && !line.starts_with("diff ");
            match line.split_at_checked(1) {
                Some(("-", rest)) if in_hunk => patch.removed.push_str(rest),
                Some(("+", rest)) if in_hunk => patch.added.push_str(rest),
                Some((" ", rest)) if in_hunk && rest.contains(char::is_alphanumeric) => patch.unchanged += 1,
                _ => {}
            }
        }
        patch
    }

    /// Whether only what a formatter touches differs.
    pub fn is_layout(&self) -> bool {
        squeezed(&self.removed) == squeezed(&self.added)
    }

    /// Whether it only cut a statement into several lines, so that the rest of its words are `near`.
    pub fn is_wrapping(&self, near: &HashSet<&str>) -> bool {
        let (added, dropped) = (squeezed(&self.added), self.dropped());
        let is_part = !added.is_empty() && self.unchanged == 0 && squeezed(&self.removed).contains(&added);
        is_part && dropped.len() > 2 && 2 * dropped.intersection(near).count() > dropped.len()
    }

    /// The words and operators that it brought in.
    pub fn brought(&self) -> HashSet<&str> {
        &tokens(&self.added).collect::<HashSet<_>>() - &tokens(&self.removed).collect::<HashSet<_>>()
    }

    pub fn dropped(&self) -> HashSet<&str> {
        &tokens(&self.removed).collect::<HashSet<_>>() - &tokens(&self.added).collect::<HashSet<_>>()
    }

    /// Whether most of the lines are new here, and no edit of those before.
    pub fn brings_most(&self) -> bool {
        self.added.lines().count() > self.unchanged
            && 2 * self.brought().len() > tokens(&self.added).collect::<HashSet<_>>().len()
    }

    /// The share of what it brought in that `present` still has. `None` if it brought in nothing.
    pub fn share_left_in(&self, present: &HashSet<&str>) -> Option<f32> {
        let new = self.brought();
        (!new.is_empty()).then(|| new.intersection(present).count() as f32 / new.len() as f32)
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

/// Words, and operators but for the `=` that nearly every line has.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let operators = text.split(|c| !"<>=!&|+-*/%^~".contains(c));
    words(text).chain(operators.filter(|operator| !matches!(*operator, "" | "=")))
}

/// Without what a formatter touches.
pub(super) fn squeezed(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && !"\"',;(){}\\".contains(*c)).collect()
}

/// Whether a line is unlikely to be written twice by chance, as `return None` is.
pub fn is_telling(line: &str) -> bool {
    const FEWEST_LETTERS: usize = 14;
    words(line).map(str::len).sum::<usize>() >= FEWEST_LETTERS || words(line).any(|word| word.contains('_'))
}

/// The share of their words that two lines have in common.
pub fn likeness(one: &str, other: &str) -> f32 {
    let [one, other] = [one, other].map(|line| tokens(line).collect::<HashSet<_>>());
    one.intersection(&other).count() as f32 / one.union(&other).count().max(1) as f32
}

pub(super) fn operations(from: &str, to: &str) -> Vec<(DiffTag, Range<usize>, Range<usize>)> {
    let [from, to] = [from, to].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let diff = TextDiff::configure().algorithm(Algorithm::Patience).timeout(DIFF_TIME).diff_slices(&from, &to);
    diff.ops().iter().map(DiffOp::as_tag_tuple).collect()
}

/// The lines of `to` that correspond to `lines` of `from`. `None` if `to` has nothing in their place.
pub fn corresponding(from: &str, lines: Lines, to: &str) -> Option<Lines> {
    let wanted = (lines.first as usize).saturating_sub(1)..lines.last as usize;
    let mut found: Option<(usize, usize)> = None;
    for (tag, old, new) in operations(from, to) {
        let (start, end) = (old.start.max(wanted.start), old.end.min(wanted.end));
        let (start, end) = match tag {
            DiffTag::Equal if start < end => (new.start + start - old.start, new.start + end - old.start),
            DiffTag::Replace if start < end => (new.start, new.end),
            _ => continue,
        };
        found = Some((found.map_or(start, |(first, _)| first), end));
    }
    found.map(|(start, end)| Lines { first: start as u32 + 1, last: end as u32 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_followed_through_an_edit() {
        let follow = |range: &str| corresponding("new\na\nb2\nc\n", range.parse().unwrap(), "a\nb\nc\nd\n");
        assert_eq!(follow("2-4"), "1-3".parse().ok());
        assert_eq!(follow("3"), "2".parse().ok());
        assert_eq!(follow("1"), None);
    }
}
