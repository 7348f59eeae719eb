//! The few commits that explain a piece of code.

mod blame;
mod branch;
mod changes;
mod follow;
#[cfg(test)]
mod fuzz;
mod gap;
mod message;
mod patch;
mod reason;
mod remains;
mod repository;
mod touched;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_model::{Lines, RelPath};

pub use blame::{Blame, Trace, Writer};
pub use branch::Said;
pub use changes::{Hunk, hunks, moved_folder};
pub use gap::Gap;
pub use message::{Link, Message};
use patch::Patch;
pub use patch::{corresponding, is_telling, likeness};
use remains::Remains;
use repository::Logged;
pub use repository::{Blamed, Past};
pub use touched::Touched;

/// More than these are not read.
const MOST_SHOWN: usize = 4;
/// Bounds the walk, and the length of git's command line.
const MOST_WEIGHED: &str = "--max-count=150";
/// For the whole story.
const MOST_TOLD: &str = "--max-count=1000";
const MOST_ELSEWHERE: usize = 150;
/// A commit that changes more files is about something other than any one function.
const BULK_FILES: usize = 50;

/// A commit that wrote this share of today's lines is shown, whatever else it did and however little it says.
const AUTHORS_SHARE: f32 = 0.25;
/// One that wrote this share, and more than a stray line or two, is shown if there is room.
const CO_AUTHORS_SHARE: f32 = 0.1;
const CO_AUTHORS_LINES: usize = 3;

/// What each kind of evidence adds to a commit's weight. A stated reason counts most, since that is the question.
mod weight {
    pub const REASON: f32 = 2.0;
    pub const REVERT: f32 = 2.0;
    pub const FIX: f32 = 0.75;
    pub const LINK: f32 = 0.75;
    pub const NAMES_IT: f32 = 1.5;
    /// Its message names a value or a name that it put there.
    pub const SPEAKS_OF_IT: f32 = 1.5;
    /// Times the square root of its share of today's code, so that a one-line fix still counts.
    pub const LINES: f32 = 3.0;
    /// Taken off for each doubling of the files that it changed.
    pub const SPREAD: f32 = 0.2;
    /// Taken off for each doubling of its lines elsewhere, beyond what a test and a change log take.
    pub const ELSEWHERE: f32 = 0.4;
    pub const USUAL_LINES_ELSEWHERE: f32 = 60.0;
    pub const RESHUFFLING: f32 = -2.5;
    /// Below this a commit is shown only when there is no other.
    pub const LEAST: f32 = 1.0;
}

/// Lines of a file as it is now, saved or not.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    /// The whole file.
    pub text: &'a str,
    pub lines: Lines,
    /// The symbol's own name, which a commit about it may use.
    pub name: Option<&'a str>,
    /// The lines that hold only comments or documentation. A commit that wrote only those does not explain the code.
    pub prose: &'a [u32],
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    pub author: String,
    pub at: Timestamp,
    pub subject: String,
    /// Only the part that explains.
    pub body: String,
    pub links: Vec<Link>,
    pub url: Option<String>,
    /// It gives a reason, takes something back or fixes a linked issue: more than its diff says.
    pub explains: bool,
    pub fate: Fate,
}

/// What a commit is to today's code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    #[default]
    Stands,
    /// What it wrote was taken out, by this commit if one did most of that.
    Removed(Option<String>),
    /// By this commit.
    Reverted(String),
    /// It brought the lines from this file.
    Moved(RelPath),
    /// It changed only their form.
    Tidied,
}

impl Fate {
    pub fn is_undone(&self) -> bool {
        matches!(self, Self::Removed(_) | Self::Reverted(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// The most telling first.
    pub commits: Vec<Commit>,
    /// Why there may be more.
    pub gap: Option<Gap>,
}

struct Candidate {
    logged: Logged,
    message: Message,
    /// `None` for a commit that wrote the code in another place, or one that touched a folder.
    patch: Option<Patch>,
    moved_from: Option<RelPath>,
    fate: Fate,
}

impl Candidate {
    fn new(logged: Logged, has_patch: bool, site: Option<&str>) -> Self {
        let patch = has_patch.then(|| Patch::read(&logged.rest));
        Self { message: Message::read(&logged.message, site), patch, logged, moved_from: None, fate: Fate::Stands }
    }

    fn is_formatting(&self) -> bool {
        // A bug can lie in indentation or parentheses alone.
        self.message.is_tidying()
            || self.patch.as_ref().is_some_and(|patch| message::only_pragmas_differ(&patch.removed, &patch.added))
            || self.patch.as_ref().is_some_and(Patch::is_layout)
                && (!self.message.is_fix() || self.moved_from.is_some())
    }

    /// Its reasons are then about the code's arrangement, not about what it does.
    fn is_reshuffling(&self) -> bool {
        self.message.is_reshuffling() || self.moved_from.is_some() && !self.message.is_fix()
    }

    fn explains(&self) -> bool {
        let message = &self.message;
        self.fate != Fate::Tidied
            && !matches!(self.fate, Fate::Moved(_))
            && (message.has_reason() && !self.is_reshuffling()
                || message.is_revert()
                || message.is_fix() && !message.links.is_empty())
    }
}

/// Marks each commit that a later one took back, unless that was itself taken back.
fn mark_reverted(candidates: &mut [Candidate]) {
    for index in 0..candidates.len() {
        let Candidate { logged, message, .. } = &candidates[index];
        let mut later = candidates[..index].iter().filter(|other| !matches!(other.fate, Fate::Reverted(_)));
        if let Some(by) = later.find(|other| other.message.reverts(&logged.id, &message.subject)) {
            candidates[index].fate = Fate::Reverted(by.logged.id.clone());
        }
    }
}

impl Past<'_> {
    /// The commits that explain `part` of a file, or without one the whole file or folder.
    pub fn history(&self, path: &RelPath, part: Option<Part<'_>>) -> History {
        self.told(path, part, MOST_WEIGHED, |mut candidates, remains, site| {
            candidates.retain(|candidate| !matches!(candidate.fate, Fate::Tidied | Fate::Moved(_)));
            let name = part.map_or(Some(path.stem()), |part| part.name);
            let mut chosen = self.most_telling(candidates, remains, name);
            for Candidate { logged, message, .. } in &mut chosen {
                // Where branches are merged whole, only the merge names the pull request.
                if message.links.is_empty()
                    && let Some(merge) = self.merge_of(&logged.id)
                {
                    message.links = Message::read(&merge, site).links;
                }
            }
            chosen.sort_by_key(|candidate| (!candidate.explains(), candidate.fate.is_undone()));
            chosen
        })
    }

    /// As `history`, but every commit, the oldest first.
    pub fn story(&self, path: &RelPath, part: Option<Part<'_>>) -> History {
        self.told(path, part, MOST_TOLD, |mut candidates, _, _| {
            candidates.reverse();
            candidates
        })
    }

    /// One commit, by its hash or any other name that git has for it.
    pub fn commit(&self, name: &str) -> Option<Commit> {
        let logged = self.commits(&["--no-walk", &self.commit_named(name)?, "--"]).pop()?;
        let site = self.forge_page();
        shown(Candidate::new(logged, false, site.as_deref()), site.as_deref())
    }

    /// `choose` gets the newest commit first, and the repository's web page.
    fn told(
        &self,
        path: &RelPath,
        part: Option<Part<'_>>,
        most: &str,
        choose: impl FnOnce(Vec<Candidate>, Option<&Remains>, Option<&str>) -> Vec<Candidate>,
    ) -> History {
        let failed = || History { commits: Vec::new(), gap: self.gap.get().cloned() };
        if self.head().is_none() {
            return failed();
        }
        let site = self.forge_page();
        let site = site.as_deref();
        let listed = self.ignored_revisions();
        let judge = |candidate: &mut Candidate, is_wrapping: bool| {
            if is_wrapping || candidate.is_formatting() || listed.iter().any(|id| candidate.logged.id.starts_with(id)) {
                candidate.fate = candidate.moved_from.clone().map_or(Fate::Tidied, Fate::Moved);
            }
        };
        let (mut candidates, remains) = match part.map(|part| self.of_part(path, part, most, site, &judge)) {
            Some(Some((candidates, remains))) => (candidates, Some(remains)),
            Some(None) => return failed(),
            None => {
                let mut candidates = self.of_whole(path, most, site);
                candidates.iter_mut().for_each(|candidate| judge(candidate, false));
                (candidates, None)
            }
        };
        let edge = self.shallow_edge();
        let shallow = candidates.iter().any(|candidate| edge.contains(&candidate.logged.id));
        mark_reverted(&mut candidates);
        candidates.retain(|Candidate { logged, .. }| !edge.contains(&logged.id) && logged.parents.len() < 2);
        let chosen = choose(candidates, remains.as_ref(), site);
        let commits = chosen.into_iter().filter_map(|candidate| shown(candidate, site)).collect();
        History { commits, gap: self.gap.get().cloned().or(shallow.then_some(Gap::Shallow)) }
    }

    fn of_whole(&self, path: &RelPath, most: &str, site: Option<&str>) -> Vec<Candidate> {
        let is_file = !path.under(&self.git.work_tree).is_dir();
        let walk = [most, "--no-merges", "HEAD", "--", if path.is_empty() { "." } else { path.as_str() }];
        if is_file {
            let logged = self.log(&[&["--follow", "--patch", "--unified=0"], &walk[..]].concat());
            // A partial clone has no old text to make patches of, but it knows which commits touched the file.
            if !matches!(self.gap.get(), Some(Gap::Partial(_))) {
                let candidate = |logged: Logged| {
                    let has_patch = !logged.rest.contains("\nBinary files ");
                    Candidate::new(logged, has_patch, site)
                };
                return logged.into_iter().map(candidate).collect();
            }
        }
        self.commits(&walk).into_iter().map(|logged| Candidate::new(logged, false, site)).collect()
    }

    /// The trail knows every commit that touched the lines; blame knows whose work is left, even from other files.
    fn of_part<'a>(
        &self,
        path: &RelPath,
        part: Part<'a>,
        most: &str,
        site: Option<&str>,
        judge: &dyn Fn(&mut Candidate, bool),
    ) -> Option<(Vec<Candidate>, Remains<'a>)> {
        let (path, committed) = self.file("HEAD", path).map(|text| (path.clone(), text)).or_else(|| {
            let (old, _) = self.renames_since("HEAD").into_iter().find(|(_, new)| new == path)?;
            self.file("HEAD", &old).map(|text| (old, text))
        })?;
        let lines = corresponding(part.text, part.lines, &committed)?;
        let mut candidates = self.follow(&path, lines, most, site);
        let mut remains = Remains::new(part, &candidates);
        for candidate in &mut candidates {
            let is_wrapping = candidate.patch.as_ref().is_some_and(|patch| patch.is_wrapping(&remains.near));
            judge(candidate, is_wrapping && !candidate.message.is_fix());
        }
        remains.count_lines(match candidates.iter().find(|one| one.fate == Fate::Stands) {
            // The trail of one line is its blame, and that is the slower half of the work.
            Some(last) if lines.first == lines.last && last.patch.as_ref().is_some_and(|it| !it.added.is_empty()) => {
                let text = committed.lines().nth(lines.first as usize - 1).unwrap_or_default().to_owned();
                vec![Blamed { commit: last.logged.id.clone(), line: lines.first, text }]
            }
            _ => {
                let noise = candidates.iter().filter(|one| one.fate == Fate::Tidied).map(|one| one.logged.id.as_str());
                self.blame(&path, lines, &noise.collect::<Vec<_>>())
            }
        });
        for index in 0..candidates.len() {
            if let Some(fate) = remains.removal(&candidates, index).filter(|_| candidates[index].fate == Fate::Stands) {
                candidates[index].fate = fate;
            }
        }

        let is_new = |id: &&str| candidates.iter().all(|candidate| candidate.logged.id != *id);
        let mut elsewhere: Vec<&str> = remains.last_writers().filter(is_new).collect();
        elsewhere.sort_unstable();
        elsewhere.truncate(MOST_ELSEWHERE);
        if !elsewhere.is_empty() {
            let logged = self.commits(&[&["--no-walk"], &elsewhere[..], &["--"]].concat());
            for mut candidate in logged.into_iter().map(|logged| Candidate::new(logged, false, site)) {
                judge(&mut candidate, false);
                let at = candidates.iter().position(|other| other.logged.seconds < candidate.logged.seconds);
                candidates.insert(at.unwrap_or(candidates.len()), candidate);
            }
        }
        Some((candidates, remains))
    }

    fn most_telling(
        &self,
        mut candidates: Vec<Candidate>,
        remains: Option<&Remains>,
        name: Option<&str>,
    ) -> Vec<Candidate> {
        candidates.retain(|candidate| match candidate.fate.is_undone() {
            true => candidate.message.has_reason() && !candidate.is_reshuffling(),
            false => candidate.message.is_revert() || remains.is_none_or(|remains| remains.stands(candidate)),
        });
        if candidates.is_empty() {
            return candidates;
        }
        let sizes = self.sizes(&candidates.iter().map(|candidate| candidate.logged.id.as_str()).collect::<Vec<_>>());
        let focused: Vec<&str> =
            sizes.iter().filter(|(_, files)| **files <= BULK_FILES).map(|(id, _)| id.as_str()).collect();
        let lines = self.lines_changed(&focused);
        let weigh = |candidate: Candidate| {
            let Candidate { message, logged, patch, .. } = &candidate;
            let speaks_of_it = remains.is_some_and(|remains| remains.is_spoken_of(&candidate));
            let files = sizes.get(&logged.id).map_or(1, |files| 1.max(*files));
            if files > BULK_FILES && !(speaks_of_it && candidate.explains()) {
                return None;
            }
            let left = match remains {
                Some(remains) => weight::LINES * remains.share(&candidate).sqrt(),
                // The commit that made a file says what it is for.
                None if patch.is_some() && logged.rest.contains("\nnew file mode ") => weight::LINES,
                None => 0.0,
            };
            let names_it = name.is_some_and(|name| name.len() > 3 && patch::words(&logged.message).any(|w| w == name));
            let evidence = [
                (message.has_reason(), weight::REASON),
                (message.is_revert(), weight::REVERT),
                (message.is_fix(), weight::FIX),
                (!message.links.is_empty(), weight::LINK),
                (names_it, weight::NAMES_IT),
                (speaks_of_it, weight::SPEAKS_OF_IT),
                (candidate.is_reshuffling(), weight::RESHUFFLING),
            ];
            let said: f32 = evidence.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum();
            let here = patch.as_ref().map_or(0, |patch| patch.added.lines().count() + patch.removed.lines().count());
            let elsewhere = lines.get(&logged.id).map_or(0, |lines| lines.saturating_sub(here)) as f32;
            let spread = weight::SPREAD * (files as f32).log2()
                + weight::ELSEWHERE * (elsewhere / weight::USUAL_LINES_ELSEWHERE).max(1.0).log2();
            Some((left + said - spread, candidate))
        };
        let mut weighed: Vec<(f32, Candidate)> = candidates.into_iter().filter_map(weigh).collect();
        weighed.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.logged.seconds.cmp(&a.1.logged.seconds)));
        let share = |candidate: &Candidate| remains.map_or(0.0, |remains| remains.line_share(candidate));
        let is_author = |candidate: &Candidate| !candidate.fate.is_undone() && share(candidate) >= AUTHORS_SHARE;
        let is_co_author = |candidate: &Candidate| {
            remains.is_some_and(|it| it.is_originator(candidate))
                || remains.is_some_and(|it| it.lines_of(candidate) >= CO_AUTHORS_LINES)
                    && share(candidate) >= CO_AUTHORS_SHARE
        };
        let authors = weighed.iter().filter(|(_, candidate)| is_author(candidate)).count();
        let (mut room, mut chosen) = (MOST_SHOWN.saturating_sub(authors), Vec::<Candidate>::new());
        for (weight, candidate) in weighed {
            let is_worth = weight >= weight::LEAST || is_co_author(&candidate);
            if candidate.fate.is_undone() {
                // One decision that no longer stands is a warning. More are the whole story.
                if is_worth && chosen.iter().all(|other| !other.fate.is_undone()) {
                    chosen.push(candidate);
                }
            } else if is_author(&candidate) {
                chosen.push(candidate);
            } else if room > 0 && (is_worth || authors == 0 && chosen.is_empty()) {
                room -= 1;
                chosen.push(candidate);
            }
        }
        chosen
    }
}

fn shown(candidate: Candidate, site: Option<&str>) -> Option<Commit> {
    let explains = candidate.explains();
    let Candidate { logged, message, fate, .. } = candidate;
    Some(Commit {
        explains,
        fate,
        url: site.map(|site| format!("{site}/commit/{}", logged.id)),
        at: Timestamp::from_second(logged.seconds).ok()?,
        id: logged.id,
        author: logged.author,
        subject: message.subject,
        body: message.reason,
        links: message.links,
    })
}

#[cfg(test)]
mod tests;
