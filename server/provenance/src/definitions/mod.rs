//! Finds where a name is defined, and which definition a use of it means.

mod locals;
mod receiver;

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::HashMap,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use tacit_codemap::{
    Language, Symbol,
    locate::{Checkout, Code},
    word_in,
};
use tacit_extract::mentions::{is_distinctive, symbol_name};
use tacit_index::code::Snapshot;
use tacit_knowledge::Catalog;
use tacit_model::{Anchor, RelPath};

use crate::code;
use receiver::{imported_as, is_instance, is_name, last_name};

/// Reading a file costs about as much as parsing this many bytes.
const BYTES_A_READ: usize = 150;

/// A file, and a dotted name in it.
pub type Definition = (RelPath, String);

/// Look-ups by name for the length of one call.
pub struct Definitions<'a> {
    pub checkout: &'a Checkout<'a>,
    pub catalog: &'a Catalog,
    /// Opened by the first look-up, which most hovers never make.
    pub index: OnceCell<Option<Arc<Snapshot>>>,
    may_read_all: bool,
    /// How many more bytes may be parsed for names that the index lacks.
    allowance: Cell<usize>,
    pub known: RefCell<HashMap<String, Option<Vec<Definition>>>>,
}

/// Where there is no code index, `may_read_all` has the files read instead. This never builds the index.
pub fn definitions<'a>(catalog: &'a Catalog, checkout: &'a Checkout<'a>, may_read_all: bool) -> Definitions<'a> {
    let allowance = Cell::new(usize::MAX);
    Definitions { checkout, catalog, index: OnceCell::new(), may_read_all, allowance, known: RefCell::default() }
}

impl Definitions<'_> {
    /// Bounds the work, and not the time, so that a busy machine gives the same answer.
    pub fn within(self, most_parsed_bytes: usize) -> Self {
        Self { allowance: Cell::new(most_parsed_bytes), ..self }
    }

    /// The source files that have a word. `None` if that is beyond the allowance.
    fn sources_with(&self, word: &str) -> Option<Vec<Arc<Code>>> {
        let sources: Vec<&RelPath> = self.checkout.files().iter().filter(|path| Language::of(path).is_some()).collect();
        let (left, spent) = (self.allowance.get().checked_sub(sources.len() * BYTES_A_READ)?, AtomicUsize::new(0));
        let found = self.checkout.code_where(sources, |text| {
            word_in(text, word).is_some() && spent.fetch_add(text.len(), Ordering::Relaxed) + text.len() <= left
        });
        let left = left.checked_sub(spent.into_inner());
        self.allowance.set(left.unwrap_or(0));
        left.map(|_| found)
    }

    /// Those with this name, or whose name ends with these parts. A class stands for its constructors. `None` if there
    /// is no way to know in time.
    pub fn of(&self, name: &str) -> Option<Vec<Definition>> {
        self.with_constructors(name).map(without_constructors)
    }

    /// As `of`, for a name that may start with its namespace, package or module.
    pub fn called(&self, dotted: &str) -> Vec<Definition> {
        let within = |(at, _): (usize, &str)| {
            let (space, name) = (&dotted[..at], &dotted[at + 1..]);
            let mut found = self.of(name).unwrap_or_default();
            found.retain(|(path, full)| full == name && self.is_in_namespace(path, space));
            Some(found).filter(|found| !found.is_empty())
        };
        let exact = self.of(dotted).filter(|found| !found.is_empty());
        exact.or_else(|| dotted.match_indices('.').find_map(within)).unwrap_or_default()
    }

    /// Whether a file declares this namespace or package, or its path ends so.
    fn is_in_namespace(&self, path: &RelPath, space: &str) -> bool {
        let folder = format!(".{}", path.parent()).replace('/', ".");
        let declares = |line: &str| {
            let mut words = line.split([' ', ';', '{']);
            matches!(words.next(), Some("namespace" | "package"))
                && words.next().and_then(symbol_name).is_some_and(|declared| declared == space)
        };
        [format!("{folder}.{}", path.stem()), folder].iter().any(|module| module.ends_with(&format!(".{space}")))
            || self.checkout.text(path).is_some_and(|text| text.lines().any(declares))
    }

    fn with_constructors(&self, name: &str) -> Option<Vec<Definition>> {
        self.known.borrow_mut().entry(name.to_owned()).or_insert_with(|| self.look_up(name)).clone()
    }

    fn look_up(&self, name: &str) -> Option<Vec<Definition>> {
        let index = self.index.get_or_init(|| code::code_as_indexed(self.catalog));
        let indexed = index.as_ref().and_then(|index| index.symbols_named(name).ok()).map(|found| {
            let found = found.into_iter().filter(|found| !found.symbol.local);
            found.map(|found| (found.file.path.clone(), found.symbol.name)).collect::<Vec<_>>()
        });
        // The index may be older than the files.
        let is_there =
            |(path, name): &Definition| self.checkout.code(path).is_some_and(|code| code.named(name).next().is_some());
        let mut found = match indexed {
            Some(found) if !self.may_read_all || !found.is_empty() && found.iter().all(is_there) => found,
            _ if !self.may_read_all => return None,
            _ => {
                let own = Anchor::short_name(name);
                let mut found = Vec::new();
                for code in self.sources_with(own)? {
                    let symbols = code.file.symbols().iter().filter(|symbol| !symbol.local && symbol.answers_to(name));
                    found.extend(symbols.map(|symbol| (code.path.clone(), symbol.name.clone())));
                }
                Some(found).filter(|_| !self.checkout.is_stopped())?
            }
        };
        found.dedup();
        Some(found)
    }

    /// The definition that the name at `range` uses. `fallback` stands in where definitions cannot be listed.
    /// Types are not inferred, so where the text leaves two meanings, the answer is none.
    pub fn used_at(&self, code: &Code, range: Range<usize>, fallback: &[Definition]) -> Option<Definition> {
        let (text, name) = (code.file.text(), &code.file.text()[range.clone()]);
        let before = text[..range.start].trim_end();
        let receiver =
            ["::", "->", "."].iter().find_map(|mark| before.strip_suffix(mark)).filter(|rest| !rest.ends_with('.'));
        // In a signature `->` leads to the result's type.
        let receiver = receiver.filter(|_| !before.ends_with("->") || before.len() == range.start);
        if receiver.is_none() && locals::is_local(code, &range) {
            return None;
        }
        let qualifier = receiver.map(|rest| last_name(rest.trim_end()));
        let qualifier = qualifier.map(|written| imported_as(code, written).unwrap_or(written));
        let original = imported_as(code, name).filter(|_| receiver.is_none());
        let name = original.unwrap_or(name);
        let around = code.file.symbol_at(range.start).map_or("", |symbol| symbol.name.as_str());
        let is_called = text[range.end..].starts_with(['(', '<', '!']);
        let is_code_name =
            is_called || original.is_some() || is_distinctive(name) || name.starts_with(char::is_uppercase);

        let own = code.file.symbols().iter().filter(|symbol| original.is_none() && symbol.short_name() == name);
        let mut all: Vec<Definition> = own.map(|symbol| (code.path.clone(), symbol.name.clone())).collect();
        let others = self.with_constructors(name).unwrap_or_else(|| fallback.to_vec());
        all.extend(others.into_iter().filter(|(path, full)| *path != code.path && Anchor::short_name(full) == name));
        all.dedup();
        let all = if receiver.is_none() { without_constructors(all) } else { all };
        let is_only = all.len() == 1;
        let evidence = |(path, full): &Definition| {
            let (is_here, owner) = (*path == code.path, full.rsplit_once('.').map(|(owner, _)| owner));
            let is_around = owner.is_some_and(|owner| {
                around.strip_prefix(owner).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            });
            let owner = owner.map(Anchor::short_name);
            let is_module = |word: &str| word == path.stem() || word == path.parent().name();
            let is_near = is_here || word_in(text, path.stem()).is_some();
            match (qualifier, owner) {
                (Some("self" | "this" | "Self" | "cls"), _) if is_around => 5,
                (Some(_), Some(owner)) if receiver.is_some_and(|rest| is_instance(code, rest.len(), owner)) => {
                    4 + u8::from(is_near)
                }
                (Some(qualifier), Some(owner))
                    if qualifier.replace('_', "").eq_ignore_ascii_case(owner)
                        && (is_near || is_distinctive(name) || word_in(text, owner).is_some()) =>
                {
                    3 + u8::from(is_near)
                }
                (Some(qualifier), None) if is_module(qualifier) => 4,
                // A package may hand on what one of its modules defines.
                (Some(qualifier), None) if is_only && is_distinctive(name) => {
                    let is_package = |part: &str| qualifier == part || qualifier.rsplit('_').next() == Some(part);
                    u8::from(matches!(qualifier, "crate" | "super") || path.parts().any(is_package))
                }
                (Some(_), _) => 0,
                (None, _) if original.is_some() && !is_near => 0,
                (None, _) if !is_code_name && !code.file.references().contains(&name) => 0,
                (None, None) if is_here => 5,
                (None, Some(_)) if is_here && is_around => 4,
                (None, Some(_)) if !name.starts_with(char::is_uppercase) => 0,
                (None, _) if is_near => 3,
                (None, _) if path.parent() == code.path.parent() => 2,
                (None, _) => {
                    u8::from(is_only && (is_distinctive(name) || word_in(text, path.parent().name()).is_some()))
                }
            }
        };
        let is_kin = |path: &RelPath| tacit_codemap::locate::family(path) == tacit_codemap::locate::family(&code.path);
        let mut weighed: Vec<(u8, Definition)> =
            all.iter().filter(|(path, _)| is_kin(path)).map(|one| (evidence(one), one.clone())).collect();
        weighed.sort();
        let (best, definition) = weighed.pop()?;
        (best > weighed.last().map_or(0, |(next, _)| *next)).then_some(definition)
    }
}

fn without_constructors(all: Vec<Definition>) -> Vec<Definition> {
    let is_constructor =
        |(path, name): &Definition| all.iter().any(|(other, class)| other == path && Symbol::constructs(name, class));
    all.iter().filter(|one| !is_constructor(one)).cloned().collect()
}

/// The name in code that holds a byte. A word in a comment or a string is none.
pub fn name_at(code: &Code, byte: usize) -> Option<Range<usize>> {
    let node = code.file.tree()?.root_node().descendant_for_byte_range(byte, byte + 1)?;
    let is_name = node.kind().ends_with("identifier") || matches!(node.kind(), "name" | "constant");
    Some(node.byte_range())
        .filter(|range| is_name && node.child_count() == 0 && code.file.text().get(range.clone()).is_some())
}

/// Each name in code within these bytes.
pub(crate) fn names_in(code: &Code, bytes: Range<usize>) -> Vec<Range<usize>> {
    let text = code.file.text();
    let starts = text[bytes.clone()].char_indices().map(|(at, c)| (bytes.start + at, c));
    starts
        .filter(|(at, c)| is_name(*c) && !text[..*at].ends_with(is_name))
        .filter_map(|(at, _)| name_at(code, at))
        .collect()
}
