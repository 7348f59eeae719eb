//! Ties pull requests to their commits, and review threads to the lines that they were made on.

use std::{collections::BTreeMap, fs, path::PathBuf, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_codemap::{
    history::{is_telling, likeness},
    locate::Checkout,
};
use tacit_knowledge::{
    Catalog,
    catalog::{Located, Reader, Store},
};
use tacit_model::{Digest, Entry, Error, Id, Lines, OrLog, RelPath, Result, View};
use tacit_project::Call;

use super::{Pull, PullRequests, Thread, folder};
use crate::subject::Subject;

/// A look-up reads one of so many files, so that its cost hardly grows with the repository's age.
const SHARDS: u8 = 64;
/// Written last, with the edition that was linked.
const WHOLE: &str = "whole";
/// A call with a deadline links no more files than these.
const FEW_FILES: usize = 300;
/// GitHub cuts a long subject.
const SUBJECT_CHARS: usize = 40;
/// A line is often changed in answer to the comment on it.
const LEAST_LIKENESS: f32 = 0.5;
/// How many of a file's pull requests are read for a question about all of it.
const MOST_FOR_A_FILE: usize = 20;

/// A commit as a pull request knows it. Merging by rebase changes its id, but not its date and subject.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Landed {
    id: String,
    at: Timestamp,
    subject: String,
}

impl Landed {
    pub fn new(id: &str, at: Timestamp, subject: &str) -> Self {
        Self { id: id.to_owned(), at, subject: subject.chars().take(SUBJECT_CHARS).collect() }
    }

    fn keys(&self) -> [String; 2] {
        [format!("commit {}", self.id), format!("authored {} {}", self.at.as_second(), self.subject)]
    }
}

#[derive(Serialize, Deserialize)]
struct Pointer {
    number: u64,
    file: RelPath,
    /// The line that a thread was made on.
    line: Option<String>,
}

type Shard = BTreeMap<String, Vec<Pointer>>;

/// Work trees share the files, and each has its own cache.
fn cache(store: &Store) -> PathBuf {
    store.cache.join("pull-requests-1")
}

/// Changes whenever a pull request is saved.
fn edition(store: &Store) -> PathBuf {
    folder().under(store.shelf.base()).join("edition")
}

fn is_whole(store: &Store) -> bool {
    fs::read(cache(store).join(WHOLE)).is_ok_and(|linked| linked == fs::read(edition(store)).unwrap_or_default())
}

fn shard_of(key: &str) -> u8 {
    Digest::of(key).0[0] % SHARDS
}

fn path_key(path: &RelPath) -> String {
    format!("path {path}")
}

/// Has every work tree link the files anew: after a change, and also before it, in case of a kill.
pub(super) fn outdating(store: &Store, change: impl FnOnce() -> Result<()>) -> Result<()> {
    let file = edition(store);
    let outdate = || fs::write(&file, Id::random()?.as_str()).map_err(|cause| Error::io("write", &file, &cause));
    tacit_disk::create_private_folder(&folder().under(store.shelf.base()))?;
    outdate().and_then(|()| change()).and_then(|()| outdate())
}

/// Without a writable cache, search still finds everything.
pub(super) fn relink(store: &Store) {
    let edition = fs::read(edition(store)).unwrap_or_default();
    let mut shards: Vec<Shard> = (0..SHARDS).map(|_| Shard::new()).collect();
    for (file, _) in PullRequests.files(store) {
        let Ok(pull) = Pull::read(store, &file) else { continue };
        let commits = pull.commits.iter().flat_map(Landed::keys).map(|key| (key, None));
        let threads = pull.threads.iter().map(|thread| (path_key(&thread.path), thread.code.last().cloned()));
        for (key, line) in commits.chain(threads) {
            let pointer = Pointer { number: pull.number, file: file.clone(), line };
            shards[usize::from(shard_of(&key))].entry(key).or_default().push(pointer);
        }
    }
    let write = || -> std::io::Result<()> {
        fs::create_dir_all(cache(store))?;
        for (number, shard) in shards.iter().enumerate() {
            fs::write(cache(store).join(number.to_string()), serde_json::to_vec(shard)?)?;
        }
        fs::write(cache(store).join(WHOLE), &edition)
    };
    write().or_log("link pull requests");
}

impl Thread {
    /// The lines of `text` that it was made on, and how alike the last one still is. Between equals no guess is made.
    fn place_in(&self, text: &str) -> Option<(Lines, f32)> {
        let lines: Vec<(u32, &str)> =
            (1..).zip(text.lines()).filter(|(_, it)| it.contains(char::is_alphanumeric)).collect();
        let (last, before) = self.code.split_last()?;
        let scored = lines.iter().enumerate().filter_map(|(index, (number, line))| {
            let own = Some(likeness(last, line)).filter(|own| *own >= LEAST_LIKENESS)?;
            let context = before.iter().rev().zip(lines[..index].iter().rev());
            Some((2.0 * own + context.map(|(then, (_, now))| likeness(then, now)).sum::<f32>(), own, *number))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (_, own, last) = scored.pop().filter(|best| scored.last().is_none_or(|next| next.0 < best.0))?;
        Some((Lines { first: last.saturating_sub(self.span.saturating_sub(1)).max(1), last }, own))
    }
}

/// One viewer's look at a project's pull requests.
pub struct Reviews<'a> {
    store: &'a Arc<Store>,
    view: &'a View,
}

impl<'a> Reviews<'a> {
    /// None if none was ever imported.
    pub fn of(catalog: &'a Catalog, call: &Call, view: &'a View) -> Option<Self> {
        let store = catalog.own.history.as_ref()?;
        let saved = fs::read_dir(folder().under(store.shelf.base())).ok()?;
        if !is_whole(store) && (call.deadline.is_none() || saved.count() <= FEW_FILES) {
            relink(store);
        }
        Some(Self { store, view })
    }

    /// The newest first.
    fn pointers(&self, key: &str) -> Vec<Pointer> {
        let shard = fs::read(cache(self.store).join(shard_of(key).to_string())).ok();
        let shard = shard.and_then(|bytes| serde_json::from_slice::<Shard>(&bytes).ok());
        if shard.is_none() {
            let _ = fs::remove_file(cache(self.store).join(WHOLE));
        }
        let mut found = shard.and_then(|mut shard| shard.remove(key)).unwrap_or_default();
        found.sort_by_key(|pointer| std::cmp::Reverse(pointer.number));
        found
    }

    /// The first that had it: later ones only carry it to other branches.
    fn file_of(&self, commit: &Landed) -> Option<RelPath> {
        commit.keys().iter().find_map(|key| self.pointers(key).pop()).map(|pointer| pointer.file)
    }

    fn visible(&self, file: &RelPath, entry: Entry) -> Option<Located> {
        let is_seen = self.view.sees(self.store.origin, &entry.standing);
        is_seen.then(|| Located { store: self.store.clone(), reader: &PullRequests, file: file.clone(), entry })
    }

    /// The description of the pull request that brought a commit, if it gives a reason.
    pub fn description(&self, commit: &Landed) -> Option<Located> {
        let file = self.file_of(commit)?;
        self.visible(&file, Pull::read(self.store, &file).ok()?.described().filter(|entry| entry.standing.recallable)?)
    }

    pub fn by_id(&self, catalog: &Catalog, call: &Call, id: &Id) -> Option<Located> {
        let stores = std::slice::from_ref(self.store);
        let found =
            catalog.gather(call, self.view, stores, |index, filter| Ok(index.by_id(filter, id)?.into_iter().collect()));
        found.or_log("look up a review comment")?.pop()?.reread(self.view)
    }

    /// What the URL of a pull request or of any of its comments leads to. `#12` will do for a pull request.
    pub fn at_link(&self, link: &str) -> Option<Located> {
        let (_, rest) =
            link.split_once("/pull/").or_else(|| link.split_once('#').filter(|(before, _)| before.is_empty()))?;
        let ending = format!("-{}.json", rest.split(['/', '#', '?']).next()?);
        // The page of a pull request's files names a comment `#r1`, and its conversation `#discussion_r1`.
        let comment =
            rest.split_once('#').map(|(_, name)| format!("#discussion_{}", name.trim_start_matches("discussion_")));
        PullRequests.files(self.store).iter().filter(|(file, _)| file.as_str().ends_with(&ending)).find_map(
            |(file, _)| {
                let is_meant =
                    |pull: &Pull| link.starts_with('#') || link.to_lowercase().starts_with(&pull.url.to_lowercase());
                let pull = Pull::read(self.store, file).ok().filter(is_meant)?;
                let Some(name) = &comment else { return self.visible(file, pull.described()?) };
                let mut comments =
                    pull.threads.iter().flat_map(|thread| thread.comments.iter().map(move |it| (thread, it)));
                let (thread, comment) = comments.find(|(_, comment)| comment.url.ends_with(name))?;
                self.visible(file, pull.entry_of(thread, comment.is_teams)?)
            },
        )
    }

    /// The threads on a place, the newest first, each with its lines. `commits` are those that wrote the place.
    pub fn threads(&self, subject: &Subject, commits: &[Landed]) -> Vec<(Located, Option<Lines>)> {
        let Some(code) = &subject.code else { return Vec::new() };
        let asked = subject.lines.map(|lines| code.text_of(lines));
        let has = |line: &str, least: f32| asked.iter().flat_map(|it| it.lines()).any(|it| likeness(it, line) >= least);
        let own: Vec<RelPath> = commits.iter().filter_map(|commit| self.file_of(commit)).collect();
        let mut on_path = self.pointers(&path_key(&subject.path));
        on_path.retain(|pointer| asked.is_none() || pointer.line.as_ref().is_some_and(|line| has(line, 1.0)));
        let mut files: Vec<RelPath> = on_path.into_iter().map(|pointer| pointer.file).collect();
        files.dedup();
        files.truncate(MOST_FOR_A_FILE);
        files.extend(own.iter().cloned());
        files.sort();
        files.dedup();

        let mut found = Vec::new();
        for (file, pull) in files.iter().filter_map(|file| Some((file, Pull::read(self.store, file).ok()?))) {
            for thread in &pull.threads {
                let (is_here, wrote_it) = (thread.path == subject.path, own.contains(file));
                let is_near = |line: &&String| asked.is_none() && is_here || has(line, LEAST_LIKENESS);
                let place = thread.code.last().filter(is_near).and_then(|line| {
                    let (lines, alike) = thread.place_in(code.file.text())?;
                    // The file may have been renamed, or another pull request may have discussed the line.
                    (is_here && wrote_it || alike >= 1.0 && is_telling(line)).then_some(lines)
                });
                let bears = match subject.lines {
                    Some(asked) => place.is_some_and(|lines| lines.first <= asked.last && asked.first <= lines.last),
                    None => is_here && (place.is_some() || thread.code.is_empty()),
                };
                let entries = bears.then(|| pull.entries_of(thread)).into_iter().flatten();
                found.extend(entries.filter_map(|entry| Some((self.visible(file, entry)?, place))));
            }
        }
        found.sort_by_key(|(located, _)| std::cmp::Reverse(located.entry.generated.at));
        found
    }
}

/// What a description or a thread is about: the commits of its pull request, and a thread's file with its lines today.
pub fn code_of(located: &Located, checkout: &Checkout) -> (Vec<String>, Option<(RelPath, Option<Lines>)>) {
    let Ok(pull) = Pull::read(&located.store, &located.file) else { return Default::default() };
    let is_it = |thread: &&Thread| pull.entries_of(thread).iter().any(|entry| entry.id == located.entry.id);
    let place = pull.threads.iter().find(is_it).and_then(|thread| {
        Some((thread.path.clone(), thread.place_in(&checkout.text(&thread.path)?).map(|(lines, _)| lines)))
    });
    (pull.commits.into_iter().map(|commit| commit.id).collect(), place)
}
