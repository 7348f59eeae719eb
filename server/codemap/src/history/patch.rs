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
}

impl Patch {
    pub fn read(text: &str) -> Self {
        let (mut patch, mut in_hunk) = (Self::default(), false);
        for line in text.split_inclusive('\n') {
            in_hunk = line.starts_with("@@") || in_hunk && !line.starts_with("diff ");
            match line.split_at_checked(1) {
                Some(("-", rest)) if in_hunk => patch.removed.push_str(rest),
                Some(("+", rest)) if in_hunk => patch.added.push_str(rest),
                _ => {}
            }
        }
        patch
    }

    /// Whether only what a formatter touches differs.
    pub fn is_layout(&self) -> bool {
        let is_kept = |c: &char| !c.is_whitespace() && !"\"',;(){}\\".contains(*c);
        self.removed.chars().filter(is_kept).eq(self.added.chars().filter(is_kept))
    }

    /// The share of the words that it brought in that `present` still has. `None` if it brought in none.
    pub fn share_left_in(&self, present: &HashSet<&str>) -> Option<f32> {
        let before: HashSet<&str> = words(&self.removed).collect();
        let new: HashSet<&str> = words(&self.added).filter(|word| !before.contains(word)).collect();
        (!new.is_empty()).then(|| new.intersection(present).count() as f32 / new.len() as f32)
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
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
