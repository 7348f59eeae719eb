//! Where in a file each commit with a reason left its work, also work that was later written over.
//!
//! It is blame for a whole file, read from one stream of patches. The newest come first, so a walk that is stopped has
//! found what matters most, and the next one goes on from there.

use std::{
    collections::{HashMap, HashSet},
    fmt::Write,
    sync::{Arc, OnceLock},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_model::{Lines, RelPath};

use super::{Gap, Hunk, Past, Said, Touched, hunks, message::Message, repository::Logged, touched::Listed};

/// Bounds the memory of one run of git.
const COMMITS_A_RUN: usize = 400;
/// Bounds what a hook has to read. Older commits are still found by `why` and by search.
const MOST_MARKS: usize = 600;
/// A longer file is data, or generated.
const MOST_LINES: usize = 30_000;

/// For each line of an older text, the number of the line that it is today. It is negative where the line is gone, and
/// then names what stands in its place.
type Places = Vec<i32>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Blame {
    pub head: String,
    pub head_seconds: i64,
    /// A digest of each line that `head` has, so that another text can be compared with no run of git.
    prints: String,
    marks: Vec<Mark>,
    /// The commits without a reason whose lines still stand. Their pull requests may give one.
    others: Vec<(Writer, Places)>,
    /// The commits, perhaps abbreviated, that a later one took back.
    reverted: Vec<String>,
    rest: Option<Rest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Mark {
    said: Arc<Said>,
    places: Places,
}

/// A commit that wrote lines which still stand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Writer {
    pub id: String,
    pub at: Timestamp,
    pub subject: String,
    /// Its message says nothing beyond its subject.
    pub is_silent: bool,
}

impl Writer {
    fn of(said: &Said) -> Self {
        let is_silent = !said.has_reason || said.reason().is_empty();
        Self { id: said.id.clone(), at: said.at, subject: said.subject.clone(), is_silent }
    }
}

/// Where a walk goes on.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Rest {
    commit: String,
    /// The oldest name first. Git needs both to see a rename.
    paths: Vec<RelPath>,
    /// The file in that commit, once git has named it.
    blob: Option<String>,
    places: Places,
}

/// One commit's work on some lines.
#[derive(Clone, Debug)]
pub struct Trace {
    pub said: Arc<Said>,
    /// The lines that it wrote. A cut counts for the line before it.
    pub kept: Vec<u32>,
    /// The lines that stand where it wrote others.
    pub lost: Vec<u32>,
    pub is_reverted: bool,
}

impl Blame {
    /// Whether it has come to the file's first commit, or has all that it keeps.
    pub fn is_whole(&self) -> bool {
        self.rest.is_none()
    }

    pub fn is_of(&self, text: &str) -> bool {
        self.prints == prints(text)
    }

    /// The commits that last wrote these lines of `text`, with or without a reason.
    pub fn writers(&self, text: &str, within: Lines) -> Vec<Writer> {
        let now = places_between(&self.prints, &prints(text), true);
        let wrote = |places: &Places| {
            places.iter().any(|place| u32::try_from(carried(*place, &now)).is_ok_and(|line| within.contains(line)))
        };
        let reasoned = self.marks.iter().filter(|mark| wrote(&mark.places)).map(|mark| Writer::of(&mark.said));
        reasoned
            .chain(self.others.iter().filter(|(_, places)| wrote(places)).map(|(writer, _)| writer.clone()))
            .collect()
    }

    fn forget(&mut self, commit: &str) {
        self.marks.retain(|mark| mark.said.id != commit);
        self.others.retain(|(writer, _)| writer.id != commit);
    }

    /// The commits that worked on these lines of `text`, which may have changes that are not committed.
    pub fn traces(&self, text: &str, within: Lines) -> Vec<Trace> {
        if self.marks.is_empty() {
            return Vec::new();
        }
        // An edit under way has not overruled anyone yet.
        let now = places_between(&self.prints, &prints(text), true);
        let trace = |mark: &Mark| {
            let places = mark.places.iter().map(|place| carried(*place, &now));
            let (kept, lost): (Places, Places) =
                places.filter(|place| within.contains(place.unsigned_abs())).partition(|place| *place > 0);
            let [kept, lost] = [kept, lost].map(|places| places.into_iter().map(i32::unsigned_abs).collect::<Vec<_>>());
            (!kept.is_empty() || !lost.is_empty()).then(|| {
                let is_reverted = self.reverted.iter().any(|id| mark.said.id.starts_with(id));
                Trace { said: mark.said.clone(), kept, lost, is_reverted }
            })
        };
        self.marks.iter().filter_map(trace).collect()
    }
}

impl Past<'_> {
    /// The blame of a file in the checked-out commit. It takes over from `known` whatever still holds, and walks back
    /// until it is stopped. None if git failed, or was stopped before `known` was brought up to date.
    pub fn blame_for_reasons(&self, path: &RelPath, known: Option<&Blame>, touched: &Touched) -> Option<Blame> {
        let head = self.head().and_then(|head| self.commits(&["--max-count=1", head.as_str(), "--"]).pop());
        let Some(head) = head else { return self.gap.get().is_none().then(Blame::default) };
        let (ignored, edge) = (self.ignored_revisions(), self.shallow_edge());
        let mut walk = Walk { past: self, touched, site: OnceLock::new(), ignored, edge };
        let mut blame = match known {
            Some(known) if known.head == head.id => known.clone(),
            _ => Some(walk.up_to(&head, path, known)).filter(|_| self.gap.get().is_none())?,
        };
        while let Some(rest) = blame.rest.take_if(|_| self.gap.get().is_none()) {
            blame.rest = walk.back(&mut blame, rest, None).filter(|_| blame.marks.len() < MOST_MARKS);
        }
        blame.marks.truncate(MOST_MARKS);
        blame.others.retain_mut(|(_, places)| {
            places.retain(|place| *place > 0);
            !places.is_empty()
        });
        blame.others.truncate(MOST_MARKS);
        matches!(self.gap.get(), None | Some(Gap::OutOfTime)).then_some(blame)
    }

    /// How many files each of these commits changed.
    pub fn files_changed(&self, ids: &[&str]) -> HashMap<String, usize> {
        self.sizes(ids)
    }
}

struct Walk<'a> {
    past: &'a Past<'a>,
    touched: &'a Touched,
    site: OnceLock<Option<String>>,
    ignored: Vec<String>,
    edge: HashSet<String>,
}

impl Walk<'_> {
    /// Reads only the commits since `known`, unless a rebase or a switch took away one that changed the file.
    fn up_to(&mut self, head: &Logged, path: &RelPath, known: Option<&Blame>) -> Blame {
        let mut blame = Blame { head: head.id.clone(), head_seconds: head.seconds, ..Blame::default() };
        let text = self.past.file(&head.id, path).filter(|text| text.lines().nth(MOST_LINES).is_none());
        let Some(text) = text else { return blame };
        blame.prints = prints(&text);
        let blob = self.past.text("rev-parse", &["--verify", "--quiet", &format!("{}:{path}", head.id)]);
        let start = Rest { commit: head.id.clone(), paths: vec![path.clone()], blob, places: unmoved(&blame.prints) };
        let still_holds = |known: &&Blame| {
            // It is no failure that git has thrown the old head away.
            let aside = Past { gap: &OnceLock::new(), ..*self.past };
            let dropped = ["--max-count=1", &format!("{}..{}", head.id, known.head), "--", path.as_str()];
            aside.text("rev-list", &dropped).is_some_and(|dropped| dropped.is_empty())
        };
        let Some(known) = known.filter(|known| !known.prints.is_empty()).filter(still_holds) else {
            if known.is_some() && (self.past.stop)() {
                self.past.gap.get_or_init(|| Gap::OutOfTime);
            }
            return Blame { rest: Some(start), ..blame };
        };
        if let Some(rest) = self.back(&mut blame, start, Some(&known.head)) {
            return Blame { rest: Some(rest), ..blame };
        }
        let now = places_between(&known.prints, &blame.prints, false);
        let moved = |places: &Places| -> Places { places.iter().map(|place| carried(*place, &now)).collect() };
        blame
            .marks
            .extend(known.marks.iter().map(|mark| Mark { said: mark.said.clone(), places: moved(&mark.places) }));
        blame.others.extend(known.others.iter().map(|(writer, places)| (writer.clone(), moved(places))));
        blame.reverted.extend(known.reverted.iter().cloned());
        blame.rest = known.rest.as_ref().map(|rest| Rest { places: moved(&rest.places), ..rest.clone() });
        blame
    }

    /// One run of git, which adds its marks. None once nothing older is left.
    fn back(&mut self, blame: &mut Blame, mut rest: Rest, until: Option<&str>) -> Option<Rest> {
        let site = self.site.get_or_init(|| self.past.forge_page()).as_deref();
        let range = until.map_or(rest.commit.clone(), |until| format!("{until}..{}", rest.commit));
        let most = format!("--max-count={COMMITS_A_RUN}");
        let listed = until.is_none().then(|| self.past.listed(self.touched, &rest.commit, &rest.paths, COMMITS_A_RUN));
        let log = |commits: Vec<&str>| {
            let paths = rest.paths.iter().map(RelPath::as_str).collect();
            self.past
                .log(&[vec!["--patch", "--unified=0", "--full-index", "-m", "-M"], commits, vec!["--"], paths].concat())
        };
        let by_list = listed.flatten().and_then(|Listed { ids, has_more }| {
            let logged = log(["--no-walk=unsorted"].into_iter().chain(ids.iter().map(String::as_str)).collect());
            // A list that ends early may have only one side of a merge.
            let is_lopsided = has_more && ids.len() < COMMITS_A_RUN && logged.iter().any(|it| it.parents.len() > 1);
            (!is_lopsided).then_some((has_more, logged))
        });
        let (has_more, logged) = by_list.unwrap_or_else(|| {
            let logged = log(vec![&most, &range]);
            (logged.len() >= COMMITS_A_RUN, logged)
        });
        // Branches fork and join, so a patch is placed by the text that it made.
        let mut texts: HashMap<&str, Places> = HashMap::new();
        let (from, mut main_line, mut made_by) = (rest.commit.clone(), rest.blob.clone(), None);
        for commit in &logged {
            let message = Message::read(&commit.message, site);
            let is_tidying = message.is_tidying() || self.ignored.iter().any(|id| commit.id.starts_with(id));
            blame.reverted.extend(message.reverted.clone());
            blame.forget(&commit.id);
            for change in changes(&commit.rest) {
                if texts.is_empty() && *main_line.get_or_insert_with(|| change.after.to_owned()) == change.after {
                    texts.insert(change.after, rest.places.clone());
                }
                let Some(after) = texts.get(change.after) else { continue };
                if main_line.as_deref() == Some(change.after) {
                    (rest.commit, rest.blob, rest.places) = (commit.id.clone(), main_line.take(), after.clone());
                    main_line = Some(change.before.to_owned());
                    made_by = (change.before.bytes().all(|digit| digit == b'0') && commit.parents.len() == 1)
                        .then_some(commit);
                }
                let edits: Vec<(Hunk, bool)> =
                    change.edits.iter().map(|(hunk, is_layout)| (*hunk, *is_layout || is_tidying)).collect();
                let (before, places) = undone(after, &edits);
                texts.entry(change.before).or_insert(before);
                let is_author = commit.parents.len() < 2 && !self.edge.contains(&commit.id) && !places.is_empty();
                match is_author.then(|| Said::of(commit, &message, site)).flatten() {
                    Some(said) if said.has_reason => blame.marks.push(Mark { said: Arc::new(said), places }),
                    Some(said) if !message.is_reshuffling() && places.iter().any(|place| *place > 0) => {
                        blame.others.push((Writer::of(&said), places));
                    }
                    _ => {}
                }
            }
        }
        if let Some(old) = made_by.and_then(|commit| self.renamed_from(&commit.id, &rest.paths[0])) {
            blame.forget(&rest.commit);
            // What was kept was the file under its new name.
            let blob = rest.blob.filter(|_| !rest.paths.contains(&old));
            return blob.map(|blob| Rest { paths: vec![old, rest.paths.swap_remove(0)], blob: Some(blob), ..rest });
        }
        (self.past.gap.get().is_some() || has_more && rest.commit != from).then_some(rest)
    }

    fn renamed_from(&self, commit: &str, path: &RelPath) -> Option<RelPath> {
        let arguments = ["-z", "-r", "-M", "--no-commit-id", "--name-status", "--diff-filter=R", commit];
        let fields = self.past.fields("diff-tree", &arguments)?;
        fields.chunks_exact(3).find(|fields| fields[2] == path.as_str())?[1].parse().ok()
    }
}

/// One file's part of a patch.
struct Change<'a> {
    before: &'a str,
    after: &'a str,
    /// Each with whether it changed only white space.
    edits: Vec<(Hunk, bool)>,
}

/// Reads a patch without context. No line of a file can pass for a header, since each has a sign before it.
fn changes(patch: &str) -> Vec<Change<'_>> {
    let side = |text: &str| {
        let (first, count) = text.get(1..)?.split_once(',').unwrap_or((text.get(1..)?, "1"));
        first.parse().ok().zip(count.parse().ok())
    };
    let edit = |text: &str| {
        let (head, lines) = text.split_once('\n')?;
        let mut sides = head.split(' ');
        let hunk = Hunk { before: side(sides.next()?)?, after: side(sides.next()?)? };
        let bare = |sign: char| {
            let signed = lines.split('\n').filter_map(move |line| line.strip_prefix(sign));
            signed.flat_map(str::bytes).filter(|byte| !byte.is_ascii_whitespace())
        };
        Some((hunk, bare('-').eq(bare('+'))))
    };
    let mut changes = Vec::new();
    for part in patch.split("\nindex ").skip(1) {
        let Some((before, after)) = part.split([' ', '\n']).next().and_then(|blobs| blobs.split_once("..")) else {
            continue;
        };
        changes.push(Change { before, after, edits: part.split("\n@@ ").skip(1).filter_map(edit).collect() });
    }
    changes
}

/// The places of the text before some edits, and those that the edits wrote. An edit that comes with `true` writes
/// nothing, and leaves its lines to their authors.
fn undone(after: &[i32], edits: &[(Hunk, bool)]) -> (Places, Places) {
    let (mut before, mut written, mut done) = (Places::with_capacity(after.len()), Places::new(), 0);
    for (Hunk { before: (_, removed), after: (first, added) }, is_seen_through) in edits.iter().copied() {
        let start = (first as usize).saturating_sub(usize::from(added > 0)).clamp(done, after.len());
        let end = start.saturating_add(added as usize).min(after.len());
        before.extend_from_slice(&after[done..start]);
        done = end;
        let beside = start.saturating_sub(1);
        let new = if start < end { &after[start..end] } else { after.get(beside..=beside).unwrap_or(&[-1]) };
        let removed = (removed as usize).min(MOST_LINES);
        let old = (0..removed).map(|line| new[line * new.len() / removed]);
        before.extend(old.map(|place| if is_seen_through && added > 0 { place } else { -place.abs() }));
        written.extend_from_slice(if is_seen_through { &[] } else { new });
    }
    before.extend_from_slice(&after[done..]);
    written.dedup();
    (before, written)
}

fn unmoved(prints: &str) -> Places {
    (1..).zip(prints.lines()).map(|(line, _)| line).collect()
}

fn places_between(old: &str, new: &str, is_seen_through: bool) -> Places {
    let edits = if old == new { Vec::new() } else { hunks(old, new) };
    undone(&unmoved(new), &edits.into_iter().map(|hunk| (hunk, is_seen_through)).collect::<Vec<_>>()).0
}

/// What is gone stays gone.
fn carried(place: i32, now: &[i32]) -> i32 {
    let moved = now.get((place.unsigned_abs() as usize).saturating_sub(1)).or(now.last()).copied().unwrap_or(-1);
    if place < 0 { -moved.abs() } else { moved }
}

/// FNV-1a of each line without its white space.
fn prints(text: &str) -> String {
    text.lines().fold(String::new(), |mut prints, line| {
        let bytes = line.bytes().filter(|byte| !byte.is_ascii_whitespace());
        let _ = writeln!(
            prints,
            "{:x}",
            bytes.fold(0x811c_9dc5_u32, |sum, byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193))
        );
        prints
    })
}

#[cfg(test)]
mod tests {
    use std::{
        fs,
        path::Path,
        sync::atomic::{AtomicUsize, Ordering},
    };

    use tacit_disk::Git;

    use super::*;
    use crate::scratch::{commit, git};

    const WHY: &str = "\n\nThe gateway forgets a payment after a minute, so longer waits charged twice.";

    /// Twenty numbered lines, some of them changed.
    fn text(changed: &[(usize, &str)]) -> String {
        let line = |n: usize| {
            changed.iter().find(|(at, _)| *at == n).map_or(format!("line_{n}()\n"), |(_, text)| (*text).to_owned())
        };
        (1..=20).map(line).collect()
    }

    fn started() -> tempfile::TempDir {
        let scratch = tempfile::tempdir().unwrap();
        git(scratch.path(), &["init", "-qb", "main"]);
        commit(scratch.path(), &[("a.py", &text(&[]))], "Start");
        commit(scratch.path(), &[("a.py", &text(&[(5, "cap()\n")]))], &format!("Cap{WHY}"));
        scratch
    }

    fn blame(folder: &Path, path: &str, known: Option<&Blame>, stop: &(dyn Fn() -> bool + Sync)) -> Option<Blame> {
        Past { git: &Git::at(folder).unwrap(), stop, gap: &OnceLock::new() }.blame_for_reasons(
            &path.parse().unwrap(),
            known,
            &Touched::default(),
        )
    }

    /// The same by git's own walk, and by a list of any length that was made now or at an earlier head.
    fn told(folder: &Path, path: &str, known: Option<&Blame>) -> Vec<String> {
        let past = Past { git: &Git::at(folder).unwrap(), stop: &|| false, gap: &OnceLock::new() };
        let saved = folder.join(".git/touched");
        let earlier = Touched(fs::read_to_string(&saved).unwrap_or_default());
        let now = past.touched(&earlier);
        assert!(now.is_done() && now.0 == past.touched(&Touched::default()).0);
        fs::write(saved, &now.0).unwrap();
        let by = |touched: &Touched| {
            traced(&past.blame_for_reasons(&path.parse().unwrap(), known, touched).unwrap(), &folder.join(path))
        };
        let by_walk = by(&Touched::default());
        let cut = [1, 2, 3].map(|lines| Touched(now.0.split_inclusive('\n').take(lines).collect()));
        for touched in cut.iter().chain([&earlier, &now]) {
            assert_eq!(by(touched), by_walk, "{touched:?}");
        }
        by_walk
    }

    fn traced(blame: &Blame, file: &Path) -> Vec<String> {
        let text = fs::read_to_string(file).unwrap();
        assert!(blame.is_whole());
        let traces = blame.traces(&text, Lines { first: 1, last: 99 }).into_iter();
        let mut told: Vec<_> = traces.map(|it| format!("{} {:?} {:?}", it.said.subject, it.kept, it.lost)).collect();
        told.sort();
        told
    }

    #[test]
    fn work_is_followed_through_layout_a_rename_and_unsaved_edits() {
        let scratch = started();
        let folder = scratch.path();
        commit(folder, &[("a.py", &text(&[(1, "a()\nb()\n"), (5, "cap( )\n")]))], "Add a call");
        git(folder, &["mv", "a.py", "b.py"]);
        commit(folder, &[], &format!("Move{WHY}"));
        assert_eq!(told(folder, "b.py", None), ["Cap [6] []"]);
        fs::write(folder.join("b.py"), text(&[(1, ""), (5, "cap(2)\n")])).unwrap();
        assert_eq!(told(folder, "b.py", None), ["Cap [4] []"]);
    }

    #[test]
    fn work_that_was_written_over_or_cut_keeps_its_place() {
        let scratch = started();
        let (folder, known) = (scratch.path(), blame(scratch.path(), "a.py", None, &|| false));
        for (line, wanted) in [("line_5()\n", "Cap [] [5]"), ("", "Cap [] [4]")] {
            commit(folder, &[("a.py", &text(&[(5, line)]))], "Simplify");
            assert_eq!(told(folder, "a.py", None), [wanted]);
            assert_eq!(told(folder, "a.py", known.as_ref()), [wanted]);
        }
    }

    #[test]
    fn both_sides_of_a_merge_count_and_a_rewritten_commit_does_not() {
        let scratch = started();
        let (folder, known) = (scratch.path(), blame(scratch.path(), "a.py", None, &|| false));
        assert_eq!(told(folder, "a.py", None), ["Cap [5] []"]);
        git(folder, &["commit", "-q", "--amend", "-m", &format!("Limit{WHY}")]);
        git(folder, &["checkout", "-qb", "side"]);
        commit(folder, &[("a.py", &text(&[(5, "cap()\n"), (18, "side()\n")]))], &format!("Side{WHY}"));
        git(folder, &["checkout", "-q", "main"]);
        commit(folder, &[("a.py", &text(&[(1, "a()\nb()\n"), (5, "cap()\n")]))], &format!("Main{WHY}"));
        git(folder, &["merge", "-q", "side", "-m", &format!("Merge{WHY}")]);
        assert_eq!(told(folder, "a.py", known.as_ref()), ["Limit [6] []", "Main [1, 2] []", "Side [19] []"]);
        assert_eq!(told(folder, "a.py", None), ["Limit [6] []", "Main [1, 2] []", "Side [19] []"]);
    }

    #[test]
    fn a_walk_that_is_stopped_anywhere_ends_the_same() {
        let scratch = started();
        let folder = scratch.path();
        git(folder, &["mv", "a.py", "b.py"]);
        commit(folder, &[("b.py", &text(&[(5, "cap()\n"), (9, "moved()\n")]))], &format!("Move{WHY}"));
        for patience in 0..10 {
            let asked = AtomicUsize::new(0);
            let part = blame(folder, "b.py", None, &|| asked.fetch_add(1, Ordering::Relaxed) >= patience);
            assert_eq!(told(folder, "b.py", part.as_ref()), ["Cap [5] []", "Move [9] []"], "{patience}");
        }
    }

    #[test]
    fn a_lines_last_writer_is_known_without_a_reason_and_after_later_commits() {
        let scratch = started();
        let folder = scratch.path();
        commit(folder, &[("a.py", &text(&[(5, "cap()\n"), (9, "nine()\n")]))], "Nine");
        let known = blame(folder, "a.py", None, &|| false);
        let now = text(&[(1, "a()\nb()\n"), (5, "cap()\n"), (9, "nine()\n")]);
        commit(folder, &[("a.py", &now)], "Top");
        let found = blame(folder, "a.py", known.as_ref(), &|| false).unwrap();
        let writers = |line| {
            let writers = found.writers(&now, Lines { first: line, last: line }).into_iter();
            writers.map(|it| format!("{} {}", it.subject, it.is_silent)).collect::<String>()
        };
        assert_eq!([2, 6, 10].map(writers), ["Top true", "Cap false", "Nine true"]);
    }
}
