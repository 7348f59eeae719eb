//! Which files each commit changed. Git would otherwise open every commit of the branch to find the few of one file.

use std::collections::{HashMap, HashSet};

use tacit_model::RelPath;
use tacit_text::decode_utf8;

use super::Past;

/// Bounds what a hook has to read, at about 200 bytes a commit. Git finds older ones by itself.
const MOST_COMMITS: usize = 50_000;
/// Bounds the output of one run of git, and the work that a stop throws away.
const COMMITS_A_RUN: usize = 1000;
/// Stands last if the list reaches the branch's first commit.
const WHOLE: &str = "\n";

/// A line for each commit, children before their parents: its id, then each path after a NUL and before another.
#[derive(Debug, Default)]
pub struct Touched(pub String);

impl Touched {
    fn head(&self) -> Option<&str> {
        self.0.lines().next().map(id_in)
    }

    /// Whether a later run has nothing to add at its old end.
    pub fn is_done(&self) -> bool {
        self.is_whole() || self.0.lines().nth(MOST_COMMITS - 1).is_some()
    }

    fn is_whole(&self) -> bool {
        self.0.strip_suffix(WHOLE).is_some_and(|rest| rest.ends_with('\n'))
    }

    /// None if the commit is not listed.
    fn from(&self, commit: &str) -> Option<impl Iterator<Item = &str>> {
        let mut lines = self.0.lines().skip_while(move |line| id_in(line) != commit).peekable();
        lines.peek().is_some().then_some(lines)
    }
}

fn id_in(line: &str) -> &str {
    line.split('\0').next().unwrap_or(line)
}

/// Commits that changed a file, the newest first. A few may lie on other branches.
pub(super) struct Listed {
    pub ids: Vec<String>,
    /// Whether older ones may exist.
    pub has_more: bool,
}

impl Past<'_> {
    /// The list for the checked-out commit, with what `known` has. It is cut where git was stopped.
    pub fn touched(&self, known: &Touched) -> Touched {
        let most = format!("--max-count={}", MOST_COMMITS + 1);
        let ids = self.text("rev-list", &["--date-order", "--ignore-missing", &most, "HEAD", "--"]).unwrap_or_default();
        let ids: Vec<&str> = ids.lines().collect();
        let known: HashMap<&str, &str> = known.0.lines().map(|line| (id_in(line), line)).collect();
        let mut list = String::new();
        for ids in ids[..ids.len().min(MOST_COMMITS)].chunks(COMMITS_A_RUN) {
            let new = self.lines_of(&ids.iter().copied().filter(|id| !known.contains_key(id)).collect::<Vec<_>>());
            for id in ids {
                let Some(line) = known.get(id).copied().or(new.get(*id).map(String::as_str)) else {
                    return Touched(list);
                };
                list.extend([line, "\n"]);
            }
        }
        Touched(if ids.len() <= MOST_COMMITS && self.gap.get().is_none() { list + WHOLE } else { list })
    }

    /// A merge has the files that differ from all of its parents.
    fn lines_of(&self, ids: &[&str]) -> HashMap<String, String> {
        let arguments = ["--stdin", "--always", "--root", "-r", "-c", "-z", "--no-renames", "--name-only"];
        let output = if ids.is_empty() { None } else { self.ask_about("diff-tree", &arguments, ids) };
        let (output, asked) = (decode_utf8(&output.unwrap_or_default()), ids.iter().collect::<HashSet<_>>());
        let mut lines: Vec<String> = Vec::new();
        for field in output.split_terminator('\0') {
            match lines.last_mut().filter(|_| !asked.contains(&field)) {
                Some(line) => line.extend([&field.replace(['\n', '\r'], "?"), "\0"]),
                None => lines.push(format!("{field}\0")),
            }
        }
        if lines.len() < ids.len() || self.gap.get().is_some() {
            lines.pop();
        }
        lines.into_iter().map(|line| (id_in(&line).to_owned(), line)).collect()
    }

    /// How many commits lie between the list's head and the checked-out one. None if git no longer has the first.
    pub fn distance_from(&self, touched: &Touched) -> Option<usize> {
        let range = format!("{}...HEAD", super::repository::checked(touched.head()?)?);
        Past { gap: &Default::default(), ..*self }.text("rev-list", &["--count", &range, "--"])?.parse().ok()
    }

    /// At most `most`, from `commit` on. None if the list is of no help.
    pub(super) fn listed(&self, touched: &Touched, commit: &str, paths: &[RelPath], most: usize) -> Option<Listed> {
        let (mut ids, mut start) = (Vec::new(), commit.to_owned());
        if touched.from(commit).is_none() {
            let aside = Past { gap: &Default::default(), ..*self };
            start = aside.text("merge-base", &[commit, super::repository::checked(touched.head()?)?])?;
            let range = format!("{start}..{commit}");
            let arguments = [&range, "--"].into_iter().chain(paths.iter().map(RelPath::as_str));
            let newer = aside.text("rev-list", &arguments.collect::<Vec<_>>()).filter(|_| aside.gap.get().is_none())?;
            ids.extend(newer.lines().map(str::to_owned));
        }
        let fields: Vec<String> = paths.iter().map(|path| format!("\0{path}\0")).collect();
        let changed = touched.from(&start)?.filter(|line| fields.iter().any(|field| line.contains(field)));
        ids.extend(changed.take(most).map(|line| id_in(line).to_owned()));
        let has_more = ids.len() >= most || !touched.is_whole();
        ids.truncate(most);
        (ids.len() > usize::from(has_more)).then_some(Listed { ids, has_more })
    }
}
