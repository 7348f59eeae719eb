//! Pins an anchor to code, and finds that code again in the work tree.

mod code;
mod file;
mod lines;
mod overload;
mod relocated;
mod sparse;
mod symbol;
mod unparsed;

use std::{
    collections::{BTreeSet, HashMap},
    hash::Hash,
    path::Path,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tacit_disk::Git;
use tacit_model::{Anchor, AnchorState, Cancel, Error, Lines, RelPath, Result};

use crate::{
    IndexSettings, Symbol,
    fingerprint::Fingerprint,
    history::{Gap, Past},
    read_source, walk,
};
use code::LARGEST_FILE;
pub use code::{Code, Sources};

/// How far back a file is searched for the anchored code, when the anchor's own commit does not have it.
const MOST_VERSIONS: usize = 12;
/// Code with fewer tokens, such as `return None`, is written alike by chance.
const DISTINCT_TOKENS: usize = 14;

/// Where an anchor's code is now. If it is gone, where it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub state: AnchorState,
    pub path: RelPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// `None` for a file or a folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<Lines>,
    /// Whether it is only the symbol on those lines, of several with that name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overload: bool,
    /// The places that have the same code, where there are several and none can be told to be the one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub twins: Vec<Anchor>,
}

impl Location {
    fn at(state: AnchorState, path: &RelPath, lines: Option<Lines>) -> Self {
        Self { state, path: path.clone(), symbol: None, lines, overload: false, twins: Vec::new() }
    }

    /// With the other overloads of its name, if it has any.
    pub fn of(state: AnchorState, path: &RelPath, symbol: &Symbol) -> Self {
        Self { symbol: Some(symbol.name.clone()), ..Self::at(state, path, Some(symbol.lines)) }
    }

    /// Without the other overloads of its name.
    pub fn of_one(state: AnchorState, code: &Code, symbol: &Symbol) -> Self {
        Self { overload: code.is_overloaded(&symbol.name), ..Self::of(state, &code.path, symbol) }
    }

    fn gone(anchor: &Anchor) -> Self {
        Self { symbol: anchor.symbol.clone(), ..Self::at(AnchorState::Gone, &anchor.path, None) }
    }

    /// The only one of `found`. With several, the anchor is gone and they are its twins.
    fn only(anchor: &Anchor, mut found: Vec<Self>) -> Option<Self> {
        if found.len() < 2 {
            return found.pop();
        }
        Some(Self { twins: found.iter().map(Self::anchor).collect(), ..Self::gone(anchor) })
    }

    /// An anchor to this place as people type it, not yet pinned. A symbol needs a line only to pick an overload.
    pub fn anchor(&self) -> Anchor {
        let lines = match self.symbol {
            Some(_) => self.lines.filter(|_| self.overload).map(|lines| Lines { last: lines.first, ..lines }),
            None => self.lines,
        };
        Anchor { path: self.path.clone(), symbol: self.symbol.clone(), lines, ..Anchor::default() }
    }
}

/// The code as it was anchored.
struct Original {
    /// `None` for the copy of code that no commit has.
    commit: Option<String>,
    code: Arc<Code>,
    lines: Lines,
    text: String,
}

impl Original {
    fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.code.file.find(name).into_iter().find(|symbol| symbol.lines == self.lines)
    }
}

/// Answers that are worked out once for all the anchors of a call.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(work_out).clone()
    }
}

/// A work tree for the length of one call.
pub struct Checkout<'a> {
    root: &'a Path,
    git: Option<&'a Git>,
    sources: &'a Sources,
    stop: &'a (dyn Fn() -> bool + Sync),
    buffer: Option<Arc<Code>>,
    files: OnceLock<Arc<[RelPath]>>,
    changed: Memo<String, Option<Arc<[RelPath]>>>,
    renames: Memo<String, Arc<[(RelPath, RelPath)]>>,
    listed: Memo<String, Arc<[RelPath]>>,
    committed: Memo<(String, RelPath), Option<Arc<Code>>>,
    departures: Mutex<Vec<Arc<relocated::Departure>>>,
    left_out: OnceLock<BTreeSet<RelPath>>,
    gap: OnceLock<Gap>,
}

impl<'a> Checkout<'a> {
    /// `stop` is asked during long work, and true ends it.
    pub fn new(
        root: &'a Path,
        git: Option<&'a Git>,
        sources: &'a Sources,
        stop: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        Self {
            root,
            git,
            sources,
            stop,
            buffer: None,
            files: OnceLock::new(),
            changed: Memo::new(),
            renames: Memo::new(),
            listed: Memo::new(),
            committed: Memo::new(),
            departures: Mutex::default(),
            left_out: OnceLock::new(),
            gap: OnceLock::new(),
        }
    }

    /// With an editor's text in place of one saved file.
    pub fn with_buffer(self, path: &RelPath, text: &str) -> Self {
        Self { buffer: Some(self.sources.unsaved(path, text)), ..self }
    }

    pub fn past(&self) -> Option<Past<'_>> {
        Some(Past { git: self.git?, stop: self.stop, gap: &self.gap })
    }

    /// The first failure of git in this call. What was worked out since may be wrong, and must not be kept.
    pub fn gap(&self) -> Option<&Gap> {
        self.gap.get()
    }

    pub fn code(&self, path: &RelPath) -> Option<Arc<Code>> {
        let buffer = self.buffer.clone().filter(|buffer| buffer.path == *path);
        let outside = || self.is_left_out(path).then(|| self.committed("HEAD", path))?;
        buffer.or_else(|| self.sources.saved(self.root, path)).or_else(outside)
    }

    /// A file's text, without parsing it.
    pub fn text(&self, path: &RelPath) -> Option<String> {
        self.text_within(path, LARGEST_FILE)
    }

    pub fn text_within(&self, path: &RelPath, most_bytes: u64) -> Option<String> {
        match self.buffer.as_ref().filter(|buffer| buffer.path == *path) {
            Some(buffer) => Some(buffer.file.text().to_owned()),
            None => read_source(self.root, path, most_bytes).ok(),
        }
    }

    /// Whether the caller no longer waits, so that answers may be partial.
    pub fn is_stopped(&self) -> bool {
        (self.stop)()
    }

    pub fn has(&self, path: &RelPath) -> bool {
        tacit_disk::confined(self.root, path).is_ok_and(|path| path.exists()) || self.is_left_out(path)
    }

    /// Every file that is not ignored.
    pub fn files(&self) -> &Arc<[RelPath]> {
        self.files.get_or_init(|| match self.past().and_then(|past| past.files()) {
            Some(files) => files.into_iter().filter(|path| path.under(self.root).exists()).collect(),
            None => {
                let found = walk(self.root, &IndexSettings::default(), &Cancel::default());
                found.unwrap_or_default().into_iter().map(|found| found.path).collect()
            }
        })
    }

    /// Those of `paths` whose text passes a test, parsed.
    pub fn code_where<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p RelPath>,
        test: impl Fn(&str) -> bool + Sync,
    ) -> Vec<Arc<Code>> {
        let paths: Vec<&RelPath> = paths.into_iter().collect();
        let passes = |path: &&RelPath| !(self.stop)() && self.text(path).is_some_and(|text| test(&text));
        paths.into_par_iter().filter(passes).filter_map(|path| self.code(path)).collect()
    }

    /// The files of a commit.
    pub fn files_in(&self, commit: &str) -> Arc<[RelPath]> {
        self.listed
            .get(commit.to_owned(), || self.past().and_then(|past| past.files_in(commit)).unwrap_or_default().into())
    }

    /// Old and new path of each file that was renamed since a commit.
    pub fn renames_since(&self, commit: &str) -> Arc<[(RelPath, RelPath)]> {
        self.renames
            .get(commit.to_owned(), || self.past().map(|past| past.renames_since(commit)).unwrap_or_default().into())
    }

    /// A file as a commit has it.
    pub fn committed(&self, commit: &str, path: &RelPath) -> Option<Arc<Code>> {
        let read = || Some(Arc::new(Code::new(path, self.past()?.file(commit, path)?)));
        self.committed.get((commit.to_owned(), path.clone()), read)
    }

    /// The anchor with its symbol's full name, and with the fingerprint and the commit of today.
    pub fn pin(&self, anchor: &Anchor) -> Result<Anchor> {
        let path = &anchor.path;
        self.left_out();
        if !self.has(path) && self.code(path).is_none() {
            let hint = "Give a file or folder of the project, as PATH, PATH#Symbol or PATH:FIRST-LAST.";
            return Err(Error::new(tacit_model::Code::NotFound, format!("there is no {path} in this project"), hint));
        }
        let source = || {
            let unread = || Error::invalid(format!("{path} is not a source file"), "Anchor it by its path alone.");
            self.code(path).ok_or_else(unread)
        };
        let (symbol, lines, fingerprint) = match (&anchor.symbol, anchor.lines) {
            (Some(name), near) => {
                let code = source()?;
                match symbol::chosen(&code, name, near)? {
                    Some(symbol) if near.is_some() && code.is_overloaded(&symbol.name) => {
                        let line = Lines { last: symbol.lines.first, ..symbol.lines };
                        (Some(symbol.name.clone()), Some(line), Some(overload::fingerprint(&code, symbol)))
                    }
                    Some(Symbol { name, .. }) => {
                        (Some(name.clone()), None, Some(code.tokens().of_symbols(code.named(name))))
                    }
                    None => (Some(name.clone()), None, None),
                }
            }
            (None, Some(wanted)) => (None, Some(wanted), lines::fingerprint(&*source()?, wanted)?),
            (None, None) => (None, None, self.file_fingerprint(path)),
        };
        let commit = self.past().and_then(|past| past.head()).map(|id| id.chars().take(12).collect());
        Ok(Anchor { path: path.clone(), symbol, lines, fingerprint: fingerprint.map(|it| it.to_string()), commit })
    }

    /// As `pin`, for an anchor that is to be stored. Code that is not committed is copied, for a later diff.
    pub fn pin_to_keep(&self, anchor: &Anchor) -> Result<Anchor> {
        let pinned = self.pin(anchor)?;
        if let Some(code) = self.code(&pinned.path) {
            let committed = pinned.commit.as_ref().and_then(|commit| self.past()?.file(commit, &pinned.path));
            if committed.is_none_or(|text| text != code.file.text()) {
                self.sources.keep_copy(&pinned, &code);
            }
        }
        Ok(pinned)
    }

    /// `None` if the search was stopped or could not see all files, since only a whole one shows that code is gone.
    pub fn locate(&self, anchor: &Anchor) -> Option<Location> {
        let is_sparse = !self.left_out().is_empty();
        if let Some(location) = self.locate_in_place(anchor) {
            return Some(location);
        }
        let found = self.follow_relocated(anchor).or_else(|| match (&anchor.symbol, anchor.lines) {
            (Some(name), _) => self.follow_symbol(anchor, name),
            (None, Some(_)) => self.follow_lines(anchor),
            (None, None) if anchor.fingerprint.is_none() => {
                self.follow_folder(anchor).or_else(|| self.follow_file(anchor))
            }
            (None, None) => self.follow_file(anchor).or_else(|| self.follow_folder(anchor)),
        });
        let is_blind = found.is_none() && is_sparse && self.gap().is_some();
        (!(self.stop)() && !is_blind).then(|| found.unwrap_or_else(|| Location::gone(anchor)))
    }

    /// What the anchor's own file tells, without git and without a search.
    pub fn locate_in_place(&self, anchor: &Anchor) -> Option<Location> {
        let (path, wanted) = (&anchor.path, fingerprint_of(anchor));
        match (&anchor.symbol, anchor.lines) {
            (Some(_), _) => self.code(path)?.find_symbol(anchor),
            (None, Some(lines)) => lines::in_place(&*self.code(path)?, lines, wanted.as_ref()),
            (None, None) => self.has(path).then(|| {
                let differs = wanted.is_some_and(|wanted| self.file_fingerprint(path).is_some_and(|now| now != wanted));
                Location::at(if differs { AnchorState::Changed } else { AnchorState::Intact }, path, None)
            }),
        }
    }

    /// A unified diff from the anchored code to the code at `now`. `None` if the anchored code is not known here.
    pub fn diff(&self, anchor: &Anchor, now: &Location) -> Option<String> {
        self.left_out();
        let original = self.original(anchor)?;
        let code = self.code(&now.path).filter(|_| now.state != AnchorState::Gone);
        let after = code.map(|code| text_at(&code, now)).unwrap_or_default();
        let then = original.commit.map_or("as anchored".to_owned(), |commit| format!("at {commit:.8}"));
        let names = (format!("{anchor} {then}"), format!("{} now", now.anchor()));
        // The header shows a rename, which is no change to the code.
        let before = match [&anchor.symbol, &now.symbol].map(|name| name.as_deref().map(Anchor::short_name)) {
            [Some(old), Some(new)] if old != new => renamed(&original.text, old, new),
            _ => original.text,
        };
        Some(tacit_text::unified_diff(&before, &after, Some([&names.0, &names.1])))
    }

    /// The code may have been committed only after it was anchored, or the anchor's commit squashed away.
    fn original(&self, anchor: &Anchor) -> Option<Original> {
        let wanted = fingerprint_of(anchor);
        let within = |code: Arc<Code>, commit: Option<String>| {
            let lines = match (&anchor.symbol, anchor.lines) {
                (Some(_), _) => {
                    let place = code.find_symbol(anchor).filter(is_intact)?;
                    let text = text_at(&code, &place);
                    return Some(Original { commit, code, lines: place.lines?, text });
                }
                (None, Some(lines)) => match code.tokens().find_lines(wanted.as_ref()?)[..] {
                    [only] => only,
                    _ => lines::in_place(&code, lines, wanted.as_ref())?.lines?,
                },
                (None, None) if wanted.as_ref().is_none_or(|wanted| code.tokens().of_file() == *wanted) => {
                    code.all_lines()
                }
                (None, None) => return None,
            };
            Some(Original { commit, text: code.text_of(lines), code, lines })
        };
        let in_commit = |commit: &String| within(self.committed(commit, &anchor.path)?, Some(commit.clone()));
        let later = || self.past()?.versions(&anchor.path, MOST_VERSIONS).iter().find_map(in_commit);
        anchor.commit.as_ref().and_then(in_commit).or_else(later).or_else(|| within(self.sources.copy(anchor)?, None))
    }

    fn since(&self, anchor: &Anchor, original: Option<&Original>) -> Since<'_> {
        let commit = original.and_then(|original| original.commit.clone()).or_else(|| anchor.commit.clone());
        let changed = commit.clone().zip(self.past()).and_then(|(commit, past)| {
            self.changed.get(commit.clone(), || past.changed_since(&commit).map(Into::into))
        });
        let commit = commit.filter(|_| changed.is_some());
        let renames = commit.as_ref().map(|commit| self.renames_since(commit));
        let files = changed.unwrap_or_else(|| self.files().clone());
        let copy = original.filter(|original| original.commit.is_none()).map(|original| original.code.clone());
        Since { checkout: self, commit, copy, files, renames: renames.unwrap_or_default() }
    }
}

/// The work tree against a commit from before the code left its place. Without one, every file may be new.
struct Since<'a> {
    checkout: &'a Checkout<'a>,
    commit: Option<String>,
    /// The anchor's own file as it was then, where that commit has another text.
    copy: Option<Arc<Code>>,
    /// The only files that the code can have moved to.
    files: Arc<[RelPath]>,
    renames: Arc<[(RelPath, RelPath)]>,
}

impl Since<'_> {
    /// What a file is called now.
    fn home<'p>(&'p self, path: &'p RelPath) -> &'p RelPath {
        self.renames.iter().find(|(old, _)| old == path).map_or(path, |(_, new)| new)
    }

    /// What a file of today held then.
    fn earlier(&self, path: &RelPath) -> Option<Arc<Code>> {
        let path = self.renames.iter().find(|(_, new)| new == path).map_or(path, |(old, _)| old);
        let copy = self.copy.clone().filter(|copy| copy.path == *path);
        copy.or_else(|| self.checkout.committed(self.commit.as_ref()?, path))
    }

    /// The anchor's own file, and the others in its language.
    fn files_like<'p>(&'p self, path: &'p RelPath) -> impl Iterator<Item = &'p RelPath> {
        let (home, wanted) = (self.home(path), family(path));
        let is_like =
            move |other: &&RelPath| *other != home && family(other) == wanted && !other.as_str().starts_with(".tacit/");
        std::iter::once(home).chain(self.files.iter().filter(is_like))
    }
}

/// The same for files between which code can move.
pub fn family(path: &RelPath) -> String {
    match crate::Language::of(path).map(|language| language.id) {
        Some("typescript" | "tsx") => "javascript".to_owned(),
        Some("c") => "cpp".to_owned(),
        id => id.map_or_else(|| path.extension(), str::to_owned),
    }
}

fn fingerprint_of(anchor: &Anchor) -> Option<Fingerprint> {
    Fingerprint::read(anchor.fingerprint.as_ref()?)
}

fn text_at(code: &Code, place: &Location) -> String {
    let symbols: String = code.symbols_at(place).map(|symbol| code.text_of(symbol.lines)).collect();
    if symbols.is_empty() { code.text_of(place.lines.unwrap_or_else(|| code.all_lines())) } else { symbols }
}

/// With `new` for each whole word `old`.
fn renamed(mut text: &str, old: &str, new: &str) -> String {
    let mut done = String::new();
    while let Some(at) = crate::word_in(text, old) {
        done.extend([&text[..at], new]);
        text = &text[at + old.len()..];
    }
    done + text
}

fn is_intact(location: &Location) -> bool {
    location.state == AnchorState::Intact
}

#[cfg(test)]
mod tests;
