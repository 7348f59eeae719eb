//! Marks the words that changed in a diff.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use crate::{Block, DiffLine};

/// After this, for one diff, coarser marks will do.
const PATIENCE: Duration = Duration::from_millis(200);

impl Block {
    pub fn diff(old: &str, new: &str) -> Self {
        Self::unified(tacit_text::unified_diff(old, new, None))
    }

    /// From the unified diff of one file.
    pub fn unified(text: String) -> Self {
        let hunks = text.lines().skip_while(|line| !line.starts_with("@@")).skip(1);
        let signed = hunks.filter(|line| !line.starts_with('\\')).map(|line| match line.chars().next() {
            Some('@') => ('@', ""),
            Some(sign @ ('+' | '-' | ' ')) => (sign, &line[1..]),
            _ => (' ', line),
        });
        let (signed, deadline) = (signed.collect::<Vec<_>>(), Instant::now() + PATIENCE);
        let runs = signed.chunk_by(|a, b| matches!((a.0, b.0), ('-', '-' | '+') | ('+', '+')));
        let lines = runs.flat_map(|run| marked(run, deadline)).collect();
        Self::Diff { text, lines }
    }
}

/// `run` is removed lines and those that took their place. Lines that share little are not marked at all.
fn marked(run: &[(char, &str)], deadline: Instant) -> Vec<DiffLine> {
    let (removed, added) = run.split_at(run.partition_point(|(sign, _)| *sign == '-'));
    let [old, new] = [removed, added].map(|lines| lines.iter().flat_map(|(_, line)| words(line)).collect::<Vec<_>>());
    let (mut changed, mut shared) = (vec![true; old.len() + new.len()], 0);
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline)) {
        let DiffOp::Equal { old_index, new_index, len } = operation else { continue };
        let count = old[old_index..][..len].iter().filter(|word| !word.trim().is_empty()).count();
        // A space between two changed words belongs to the change.
        if count > 0 {
            changed[old_index..][..len].fill(false);
            changed[old.len() + new_index..][..len].fill(false);
            shared += count;
        }
    }
    let is_related = shared > 0 && 6 * shared >= old.len().min(new.len());
    let mut changed = changed.into_iter().map(|changed| changed && is_related);
    let line = |(sign, line): &(char, &str)| {
        let mut pieces = vec![String::new()];
        for (word, is_changed) in words(line).zip(changed.by_ref()) {
            if is_changed != pieces.len().is_multiple_of(2) {
                pieces.push(String::new());
            }
            pieces.last_mut().into_iter().for_each(|piece| piece.push_str(word));
        }
        DiffLine { sign: *sign, pieces }
    };
    run.iter().map(line).collect()
}

/// Each run of letters and digits, and each other character. From U+2E80 on, scripts put no space between words.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let joins = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
    let mut rest = line;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let end = if joins(first) { rest.find(|c| !joins(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        let word;
        (word, rest) = rest.split_at(end);
        Some(word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(old: &str, new: &str) -> Vec<String> {
        let Block::Diff { lines, .. } = Block::diff(old, new) else { unreachable!() };
        lines.iter().map(|line| format!("{}{}", line.sign, line.pieces.join("|"))).collect()
    }

    #[test]
    fn only_the_words_that_changed_are_marked() {
        assert_eq!(
            shown("Kept.\nRetry for three days, then stop.", "Kept.\nRetry for one week, then stop."),
            [" Kept.", "-Retry for |three days|, then stop.", "+Retry for |one week|, then stop."]
        );
        assert_eq!(shown("每天备份", "每周备份"), ["-每|天|备份", "+每|周|备份"]);
        assert_eq!(shown("-- a flag", "++ a flag"), ["-|--| a flag", "+|++| a flag"]);
    }

    #[test]
    fn unrelated_lines_have_no_marks() {
        assert_eq!(shown("Amounts are cents", "Ship on Tuesday"), ["-Amounts are cents", "+Ship on Tuesday"]);
        assert_eq!(shown("", "New."), ["+New."]);
    }
}
