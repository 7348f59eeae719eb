//! A parsed file with its tokens, and a cache of them for a process that lives on.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
    thread,
    time::Instant,
};

use tacit_disk::Stamp;
use tacit_model::{Anchor, Digest, Lines, OrLog, RelPath};
use tacit_text::secrets::redact_keeping_lines;

use super::Location;
use crate::{Language, ParsedFile, Symbol, fingerprint::Tokens, read_source, word_in};

/// Larger files are data or generated, and are anchored by name.
pub(super) const LARGEST_FILE: u64 = 4 << 20;
/// A tree and its tokens take some fifty times their text, so this much text stays under 100 MB.
const MOST_KEPT_BYTES: usize = 2 << 20;
/// What stays between two pieces of work: about the files that an editor has open.
const RESTING_BYTES: usize = 768 << 10;

#[derive(Debug)]
pub struct Code {
    pub path: RelPath,
    pub file: ParsedFile,
    tokens: OnceLock<Tokens>,
}

impl Code {
    pub fn new(path: &RelPath, text: impl Into<String>) -> Self {
        Self::of(path, ParsedFile::parse(path, text))
    }

    fn of(path: &RelPath, file: ParsedFile) -> Self {
        Self { path: path.clone(), file, tokens: OnceLock::new() }
    }

    pub fn tokens(&self) -> &Tokens {
        self.tokens.get_or_init(|| Tokens::of(&self.path, &self.file))
    }

    /// The symbols with exactly this dotted name: several where it is overloaded.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Symbol> {
        self.file.symbols().iter().filter(move |symbol| symbol.name == name)
    }

    pub fn is_overloaded(&self, name: &str) -> bool {
        self.named(name).nth(1).is_some()
    }

    /// The symbols at a place in this file: one, or all the overloads of a name.
    pub fn symbols_at<'a>(&'a self, place: &'a Location) -> impl Iterator<Item = &'a Symbol> {
        let named = place.symbol.iter().flat_map(|name| self.named(name));
        named.filter(|symbol| !place.overload || place.lines == Some(symbol.lines))
    }

    pub fn all_lines(&self) -> Lines {
        Lines { first: 1, last: (self.file.text().lines().count() as u32).max(1) }
    }

    /// Each with its line end.
    pub fn text_of(&self, lines: Lines) -> String {
        let numbered = (1..).zip(self.file.text().lines());
        numbered.filter(|(number, _)| lines.contains(*number)).flat_map(|(_, line)| [line, "\n"]).collect()
    }

    /// The first line that has the last part of a dotted name as a whole word.
    pub fn line_with(&self, name: &str) -> Option<Lines> {
        let at = word_in(self.file.text(), Anchor::short_name(name))?;
        let line = self.file.text()[..at].matches('\n').count() as u32 + 1;
        Some(Lines { first: line, last: line })
    }
}

/// The files that were parsed lately, and copies of those that were anchored while no commit had their text.
#[derive(Debug, Default)]
pub struct Sources {
    kept: Mutex<HashMap<RelPath, Kept>>,
    copies: Option<PathBuf>,
}

#[derive(Debug)]
struct Kept {
    stamp: Stamp,
    version: Arc<Version>,
    used: Instant,
}

/// One text of a file. Threads that want it at once wait for the same parse.
#[derive(Debug)]
struct Version {
    text: String,
    code: OnceLock<Arc<Code>>,
}

impl Version {
    fn code(&self, path: &RelPath) -> Arc<Code> {
        self.code.get_or_init(|| Arc::new(Code::new(path, self.text.as_str()))).clone()
    }
}

impl Sources {
    pub fn with_copies_in(folder: PathBuf) -> Self {
        Self { copies: Some(folder), ..Self::default() }
    }

    fn copy_file(&self, anchor: &Anchor) -> Option<PathBuf> {
        let name = Digest::of(format!("{anchor} {}", anchor.fingerprint.as_ref()?));
        Some(self.copies.as_ref()?.join(name.short()))
    }

    /// Best effort: without it there is only no diff.
    pub(super) fn keep_copy(&self, anchor: &Anchor, code: &Code) {
        let Some((folder, file)) = self.copies.as_ref().zip(self.copy_file(anchor)) else { return };
        let text = redact_keeping_lines(code.file.text());
        fs::create_dir_all(folder).and_then(|()| fs::write(file, &*text)).or_log("keep a copy of anchored code");
    }

    pub(super) fn copy(&self, anchor: &Anchor) -> Option<Arc<Code>> {
        Some(Arc::new(Code::new(&anchor.path, fs::read_to_string(self.copy_file(anchor)?).ok()?)))
    }

    /// The file as it is saved. `None` if it is missing or is not source.
    pub fn saved(&self, root: &Path, path: &RelPath) -> Option<Arc<Code>> {
        let stamp = Stamp::at(&path.under(root));
        match self.kept(path) {
            Some((earlier, version)) if stamp.vouches_for(earlier) => Some(version.code(path)),
            _ => Some(self.keep(path, &read_source(root, path, LARGEST_FILE).ok()?, stamp).code(path)),
        }
    }

    /// Gets a saved file ready, with the symbols that `known` has for its text, or else by a parse on another thread.
    pub fn prepare(&self, root: &Path, path: &RelPath, known: impl FnOnce(&str) -> Option<Vec<Symbol>>) {
        let stamp = Stamp::at(&path.under(root));
        let Some(text) = Language::of(path).and_then(|_| read_source(root, path, LARGEST_FILE).ok()) else { return };
        let (version, path) = (self.keep(path, &text, stamp), path.clone());
        if version.code.get().is_some() {
            return;
        }
        match known(&text) {
            Some(symbols) => {
                _ = version.code.set(Arc::new(Code::of(&path, ParsedFile::with_symbols(&path, text, symbols))))
            }
            None => _ = thread::Builder::new().spawn(move || version.code(&path)).or_log("start a thread"),
        }
    }

    /// An editor's text of the file.
    pub fn unsaved(&self, path: &RelPath, text: &str) -> Arc<Code> {
        match self.kept(path) {
            Some((_, version)) if version.text == text => version.code(path),
            _ => self.keep(path, text, Stamp::UNSETTLED).code(path),
        }
    }

    /// Lets go of all but the files that were used last.
    pub fn shrink(&self) {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let mut all: Vec<_> = kept.drain().collect();
        all.sort_by_key(|(_, kept)| std::cmp::Reverse(kept.used));
        let mut bytes = 0;
        let fits = |(_, kept): &&(RelPath, Kept)| {
            let before = bytes;
            bytes += kept.version.text.len();
            before < RESTING_BYTES
        };
        let count = all.iter().take_while(fits).count();
        kept.extend(all.drain(..count));
        // Freeing the rest takes a while, and needs no lock.
        drop(kept);
    }

    fn kept(&self, path: &RelPath) -> Option<(Stamp, Arc<Version>)> {
        let mut all = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = all.get_mut(path)?;
        kept.used = Instant::now();
        Some((kept.stamp, kept.version.clone()))
    }

    fn keep(&self, path: &RelPath, text: &str, stamp: Stamp) -> Arc<Version> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let same = kept.get(path).map(|kept| kept.version.clone()).filter(|version| version.text == text);
        let version = same.unwrap_or_else(|| Arc::new(Version { text: text.to_owned(), code: OnceLock::new() }));
        if kept.values().map(|kept| kept.version.text.len()).sum::<usize>() > MOST_KEPT_BYTES {
            kept.clear();
        }
        kept.insert(path.clone(), Kept { stamp, version: version.clone(), used: Instant::now() });
        version
    }
}
