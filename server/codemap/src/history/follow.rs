//! Follows lines back through their edits, and on from the place that a commit moved them out of.

use std::collections::{HashMap, HashSet};

use tacit_model::{Lines, RelPath};

use super::{
    Candidate, Past,
    patch::{Patch, is_telling, likeness, squeezed},
};

/// Each costs a diff of one commit and a new walk.
const MOST_MOVES: usize = 4;
/// So few lines are also recognised if the move edited them.
const FEW_LINES: usize = 3;
const LEAST_LIKENESS: f32 = 0.6;
/// Enough for a line that stood in the very same place.
const FAINT_LIKENESS: f32 = 0.25;
/// Lines that were moved together lay at most this much further apart than they do now.
const SLACK_LINES: u32 = 10;

/// A line that a commit took out of a file.
struct Cut<'a> {
    path: &'a str,
    line: u32,
    text: &'a str,
}

/// Where lines were before a move.
struct Origin {
    path: RelPath,
    lines: Lines,
    text: String,
}

impl Past<'_> {
    /// The commits that touched these lines of `HEAD`, the newest first. `most` bounds each walk.
    pub(super) fn follow(&self, path: &RelPath, lines: Lines, most: &str, site: Option<&str>) -> Vec<Candidate> {
        let (mut trail, mut from) = (Vec::<Candidate>::new(), ("HEAD".to_owned(), path.clone(), lines));
        for _ in 0..=MOST_MOVES {
            let (commit, path, lines) = &from;
            let logged = self.log(&[most, &format!("-L{},{}:{path}", lines.first, lines.last), commit]);
            let mut steps: Vec<_> = logged.into_iter().map(|logged| Candidate::new(logged, true, site)).collect();
            // A merge has no patch, and is never shown.
            steps.retain(|step| step.logged.parents.len() < 2);
            if lines.first == lines.last {
                keep_to_one_line(&mut steps);
            }
            let brings_most = |step: &Candidate| step.patch.as_ref().is_some_and(Patch::brings_most);
            let mut arrivals = Vec::from_iter(steps.iter().position(brings_most));
            arrivals.extend(steps.iter().rposition(brings_most).filter(|last| !arrivals.contains(last)));
            let moved = arrivals.into_iter().find_map(|at| Some((at, self.origin(&steps[at])?)));
            let next = moved.map(|(at, Origin { path, lines, text })| {
                let step = &mut steps[at];
                let (parent, patch) = (step.logged.parents[0].clone(), step.patch.get_or_insert_default());
                let is_whole = patch.unchanged == 0;
                (patch.removed, step.moved_from) = (text, Some(path.clone()));
                // What stood in their place before is other code.
                if is_whole {
                    steps.truncate(at + 1);
                }
                (parent, path, lines)
            });
            steps.retain(|step| trail.iter().all(|known| known.logged.id != step.logged.id));
            trail.append(&mut steps);
            let Some(next) = next else { break };
            from = next;
        }
        trail
    }

    fn origin(&self, step: &Candidate) -> Option<Origin> {
        let ([parent], Some(patch)) = (&step.logged.parents[..], &step.patch) else { return None };
        let arguments = ["-r", "--patch", "--unified=0", "--no-renames", "--diff-filter=MD", parent, &step.logged.id];
        origin_in(&self.text("diff-tree", &arguments)?, &patch.added)
    }
}

/// Git widens one line to all that a commit replaced around it. This narrows each patch back to the line's ancestor.
fn keep_to_one_line(steps: &mut Vec<Candidate>) {
    /// A rewrite of so few lines is of this one, however unlike they are.
    const REWRITTEN_LINES: usize = 2;
    let (mut followed, mut is_born) = (None::<Vec<String>>, false);
    steps.retain_mut(|step| {
        let Some(patch) = step.patch.as_mut().filter(|_| !is_born) else { return false };
        let is_ours = |line: &&str| followed.as_ref().is_none_or(|followed| followed.contains(&squeezed(line)));
        let added: Vec<&str> = patch.added.lines().filter(is_ours).collect();
        if added.is_empty() {
            return false;
        }
        let ours = added.join("\n") + "\n";
        let mut before: Vec<&str> = patch.removed.lines().filter(|line| !squeezed(line).is_empty()).collect();
        // Lines that were joined into it, or else the one that is most like it.
        let is_part = |line: &&str| line.contains(char::is_alphanumeric) && squeezed(&ours).contains(&squeezed(line));
        let parts: Vec<&str> = before.iter().copied().filter(is_part).collect();
        if 2 * squeezed(&parts.concat()).len() > squeezed(&ours).len() {
            before = parts;
        } else if before.len() > REWRITTEN_LINES {
            let alike = before.iter().map(|line| (likeness(line, &ours), *line));
            let best = alike.filter(|(likeness, _)| *likeness >= FAINT_LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0));
            before = Vec::from_iter(best.map(|(_, line)| line));
        }
        let mut next = followed.take().unwrap_or_default();
        next.retain(|line| added.iter().all(|it| squeezed(it) != *line));
        let unchanged = next.len();
        next.extend(before.iter().map(|line| squeezed(line)));
        (is_born, followed) = (next.is_empty(), Some(next));
        *patch = Patch { removed: before.iter().flat_map(|line| [*line, "\n"]).collect(), added: ours, unchanged };
        true
    });
}

fn cuts(diff: &str) -> Vec<Cut<'_>> {
    let (mut cuts, mut path, mut next) = (Vec::new(), None, None);
    for line in diff.split('\n') {
        if line.starts_with("diff ") {
            (path, next) = (None, None);
        } else if let Some(header) = line.strip_prefix("@@ -") {
            next = header.split([',', ' ']).next().and_then(|first| first.parse::<u32>().ok());
        } else if let (Some(path), Some(number), Some(text)) = (path, &mut next, line.strip_prefix('-')) {
            cuts.push(Cut { path, line: *number, text });
            *number += 1;
        } else if next.is_none() {
            path = line.strip_prefix("--- a/").map(|name| name.trim_end_matches('\t')).or(path);
        }
    }
    cuts
}

/// The stretch of a commit's removed lines that holds most of `added`, if one holds half.
fn origin_in(diff: &str, added: &str) -> Option<Origin> {
    let wanted: HashMap<String, &str> =
        added.lines().filter(|line| is_telling(line)).map(|line| (squeezed(line), line)).collect();
    let cuts = cuts(diff);
    let resembled = |cut: &Cut| {
        let alike = wanted.values().map(|line| (*line, likeness(line, cut.text)));
        alike.filter(|(_, likeness)| *likeness >= LEAST_LIKENESS).max_by(|a, b| a.1.total_cmp(&b.1))
    };
    let matched = |cut: &Cut| match wanted.get(&squeezed(cut.text)) {
        Some(line) => Some((*line, 1.0)),
        None if wanted.len() <= FEW_LINES => resembled(cut),
        None => None,
    };
    let found: Vec<(&Cut, (&str, f32))> = cuts.iter().filter_map(|cut| Some((cut, matched(cut)?))).collect();
    let reach = if wanted.len() == 1 { 0 } else { added.lines().count() as u32 + SLACK_LINES };
    let stretches = found.chunk_by(|(a, _), (b, _)| a.path == b.path && b.line.saturating_sub(a.line) <= reach);
    let scored = stretches.map(|stretch| {
        let lines = stretch.iter().map(|(_, (line, _))| *line).collect::<HashSet<_>>().len();
        (lines, stretch.iter().map(|(_, (_, likeness))| likeness).sum::<f32>() / stretch.len() as f32, stretch)
    });
    let (count, _, best) = scored.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
    let ((first, _), (last, _)) = best.first().zip(best.last()).filter(|_| 2 * count >= wanted.len())?;
    let lines = Lines { first: first.line, last: last.line };
    let within = cuts.iter().filter(|cut| cut.path == first.path && lines.contains(cut.line));
    Some(Origin { path: first.path.parse().ok()?, lines, text: within.flat_map(|cut| [cut.text, "\n"]).collect() })
}
