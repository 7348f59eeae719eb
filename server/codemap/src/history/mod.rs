//! The few commits that explain a piece of code.

mod changes;
#[cfg(test)]
mod fuzz;
mod gap;
mod message;
mod patch;
mod repository;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_model::{Lines, RelPath};

pub use changes::{Hunk, hunks, moved_folder};
pub use gap::Gap;
pub use message::Link;
use message::Message;
use patch::Patch;
pub use patch::corresponding;
use repository::Logged;
pub use repository::{Blamed, Past};

/// More than these are not read.
const MOST_SHOWN: usize = 4;
/// Bounds the walk, and the length of git's command line.
const MOST_WEIGHED: &str = "--max-count=150";
const MOST_ELSEWHERE: usize = 150;
/// A commit that changes more files is about something other than any one function.
const BULK_FILES: usize = 50;
/// A commit whose lines were all rewritten still counts if this share of its words is left.
const LEAST_LEFT: f32 = 0.6;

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
    /// Times the square root of its share of today's lines, so that a one-line fix still counts.
    pub const LINES: f32 = 3.0;
    /// Taken off for each doubling of the files that it changed.
    pub const SPREAD: f32 = 0.2;
    /// Taken off for each doubling of its lines elsewhere, beyond what a test and a change log take.
    pub const ELSEWHERE: f32 = 0.4;
    pub const USUAL_LINES_ELSEWHERE: f32 = 60.0;
    pub const RESHUFFLING: f32 = -2.5;
    /// Taken off when none of its lines is left as it wrote them.
    pub const REWRITTEN: f32 = 1.0;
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
    pub body: String,
    pub links: Vec<Link>,
    pub url: Option<String>,
    /// It gives a reason, takes something back or fixes a linked issue: more than its diff says.
    pub explains: bool,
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
}

impl Candidate {
    fn new(logged: Logged, has_patch: bool, site: Option<&str>) -> Self {
        let patch = has_patch.then(|| Patch::read(&logged.rest));
        Self { message: Message::read(&logged.message, site), patch, logged }
    }

    fn is_formatting(&self) -> bool {
        // A bug can lie in indentation or parentheses alone.
        self.message.is_tidying()
            || self.patch.as_ref().is_some_and(|patch| message::only_pragmas_differ(&patch.removed, &patch.added))
            || self.patch.as_ref().is_some_and(Patch::is_layout) && !self.message.is_fix()
    }
}

/// What is left today of each commit's work on a part.
struct Remains<'a> {
    lines: HashMap<String, usize>,
    words: HashSet<&'a str>,
}

impl Remains<'_> {
    fn share(&self, candidate: &Candidate) -> Option<f32> {
        Some(*self.lines.get(&candidate.logged.id)? as f32 / self.lines.values().sum::<usize>() as f32)
    }

    fn is_co_author(&self, candidate: &Candidate) -> bool {
        self.lines.get(&candidate.logged.id).is_some_and(|lines| *lines >= CO_AUTHORS_LINES)
            && self.share(candidate).is_some_and(|share| share >= CO_AUTHORS_SHARE)
    }

    /// `None` if the commit has no bearing on today's code.
    fn weight(&self, candidate: &Candidate) -> Option<f32> {
        if let Some(share) = self.share(candidate) {
            return Some(weight::LINES * share.sqrt());
        }
        // One that only added lines and owns none of them moved the code here, or wrote comments.
        let patch = candidate.patch.as_ref().filter(|patch| !patch.removed.is_empty())?;
        let bears = match patch.share_left_in(&self.words) {
            Some(share) => share >= LEAST_LEFT,
            None => candidate.message.is_fix(),
        };
        (bears || candidate.message.is_revert()).then_some(-weight::REWRITTEN)
    }
}

impl Past<'_> {
    /// The commits that explain `part` of a file, or without one the whole file or folder.
    pub fn history(&self, path: &RelPath, part: Option<Part<'_>>) -> History {
        let failed = || History { commits: Vec::new(), gap: self.gap.get().cloned() };
        if self.head().is_none() {
            return failed();
        }
        let site = self.text("config", &["--get", "remote.origin.url"]).and_then(|url| message::web_page(&url));
        let site = site.as_deref();
        let listed = self.ignored_revisions();
        let is_noise = |candidate: &Candidate| {
            candidate.is_formatting() || listed.iter().any(|id| candidate.logged.id.starts_with(id))
        };
        let (mut candidates, remains) = match part {
            Some(part) => match self.of_part(path, part, site, &is_noise) {
                Some((candidates, remains)) => (candidates, Some(remains)),
                None => return failed(),
            },
            None => (self.of_whole(path, site), None),
        };
        let edge = self.shallow_edge();
        let shallow = candidates.iter().any(|candidate| edge.contains(&candidate.logged.id));
        let reverted: Vec<String> = candidates.iter().filter_map(|other| other.message.reverted.clone()).collect();
        candidates.retain(|candidate| {
            let Logged { id, parents, .. } = &candidate.logged;
            let was_reverted = reverted.iter().any(|reverted| id.starts_with(reverted));
            !is_noise(candidate) && !edge.contains(id) && parents.len() < 2 && !was_reverted
        });
        let name = part.map_or(Some(path.stem()), |part| part.name);
        let chosen = self.most_telling(candidates, remains.as_ref(), name);
        let mut commits: Vec<Commit> = chosen.into_iter().filter_map(|candidate| self.shown(candidate, site)).collect();
        commits.sort_by_key(|commit| !commit.explains);
        History { commits, gap: self.gap.get().cloned().or(shallow.then_some(Gap::Shallow)) }
    }

    fn of_whole(&self, path: &RelPath, site: Option<&str>) -> Vec<Candidate> {
        let is_file = !path.under(&self.git.work_tree).is_dir();
        let walk = [MOST_WEIGHED, "--no-merges", "HEAD", "--", if path.is_empty() { "." } else { path.as_str() }];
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

    /// `git log -L` knows every commit that touched the lines; blame knows whose work is left, even from other files.
    fn of_part<'a>(
        &self,
        path: &RelPath,
        part: Part<'a>,
        site: Option<&str>,
        is_noise: &dyn Fn(&Candidate) -> bool,
    ) -> Option<(Vec<Candidate>, Remains<'a>)> {
        let (path, committed) = self.file("HEAD", path).map(|text| (path.clone(), text)).or_else(|| {
            let (old, _) = self.renames_since("HEAD").into_iter().find(|(_, new)| new == path)?;
            self.file("HEAD", &old).map(|text| (old, text))
        })?;
        let lines = corresponding(part.text, part.lines, &committed)?;
        let logged = self.log(&[MOST_WEIGHED, &format!("-L{},{}:{path}", lines.first, lines.last), "HEAD"]);
        let mut candidates: Vec<_> = logged.into_iter().map(|logged| Candidate::new(logged, true, site)).collect();

        let numbered = (1..).zip(part.text.lines()).filter(|(number, _)| part.lines.contains(*number));
        let (prose, code): (Vec<_>, Vec<_>) = numbered.partition(|(number, _)| part.prose.contains(number));
        let (prose, code) = if code.is_empty() { (code, prose) } else { (prose, code) };
        let prose: HashSet<&str> = prose.into_iter().map(|(_, line)| line.trim()).collect();
        let words = code.into_iter().flat_map(|(_, line)| patch::words(line)).collect();
        let mut remains = Remains { lines: HashMap::new(), words };
        let noise: Vec<&str> =
            candidates.iter().filter(|one| is_noise(one)).map(|one| one.logged.id.as_str()).collect();
        for Blamed { commit, text, .. } in self.blame(&path, lines, &noise) {
            if text.contains(char::is_alphanumeric) && !prose.contains(text.trim()) {
                *remains.lines.entry(commit).or_default() += 1;
            }
        }

        let is_new = |id: &&str| candidates.iter().all(|candidate| candidate.logged.id != *id);
        let mut elsewhere: Vec<&str> = remains.lines.keys().map(String::as_str).filter(is_new).collect();
        elsewhere.sort_unstable();
        elsewhere.truncate(MOST_ELSEWHERE);
        if !elsewhere.is_empty() {
            let logged = self.commits(&[&["--no-walk"], &elsewhere[..], &["--"]].concat());
            candidates.extend(logged.into_iter().map(|logged| Candidate::new(logged, false, site)));
        }
        Some((candidates, remains))
    }

    fn most_telling(
        &self,
        candidates: Vec<Candidate>,
        remains: Option<&Remains>,
        name: Option<&str>,
    ) -> Vec<Candidate> {
        if candidates.is_empty() {
            return candidates;
        }
        let sizes = self.sizes(&candidates.iter().map(|candidate| candidate.logged.id.as_str()).collect::<Vec<_>>());
        let focused: Vec<&str> =
            sizes.iter().filter(|(_, files)| **files <= BULK_FILES).map(|(id, _)| id.as_str()).collect();
        let lines = self.lines_changed(&focused);
        let weigh = |candidate: Candidate| {
            let Candidate { message, logged, patch } = &candidate;
            let files =
                Some(sizes.get(&logged.id).map_or(1, |files| 1.max(*files))).filter(|files| *files <= BULK_FILES)?;
            let left = match remains {
                Some(remains) => remains.weight(&candidate)?,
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
                (message.is_reshuffling(), weight::RESHUFFLING),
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
        let is_author = |candidate: &Candidate| {
            remains.and_then(|remains| remains.share(candidate)).is_some_and(|share| share >= AUTHORS_SHARE)
        };
        let authors = weighed.iter().filter(|(_, candidate)| is_author(candidate)).count();
        let (mut room, mut chosen) = (MOST_SHOWN.saturating_sub(authors), Vec::new());
        for (weight, candidate) in weighed {
            let is_worth = weight >= weight::LEAST || remains.is_some_and(|remains| remains.is_co_author(&candidate));
            if is_author(&candidate) {
                chosen.push(candidate);
            } else if room > 0 && (is_worth || authors == 0 && chosen.is_empty()) {
                room -= 1;
                chosen.push(candidate);
            }
        }
        chosen
    }

    fn shown(&self, Candidate { logged, mut message, .. }: Candidate, site: Option<&str>) -> Option<Commit> {
        // Where branches are merged whole, only the merge names the pull request.
        if message.links.is_empty()
            && let Some(merge) = self.merge_of(&logged.id)
        {
            message.links = Message::read(&merge, site).links;
        }
        Some(Commit {
            explains: message.has_reason() && !message.is_reshuffling()
                || message.is_revert()
                || message.is_fix() && !message.links.is_empty(),
            url: site.map(|site| format!("{site}/commit/{}", logged.id)),
            at: Timestamp::from_second(logged.seconds).ok()?,
            id: logged.id,
            author: logged.author,
            subject: message.subject,
            body: message.body,
            links: message.links,
        })
    }
}

#[cfg(test)]
mod tests;
