//! The place that a question is about, and how near to it a record or an ADR is.

use crate::links::Basis;
use std::{fmt, sync::Arc};

use tacit_codemap::{
    Symbol,
    locate::{Code, Location},
};
use tacit_extract::mentions::{has_extension, symbol_name};
use tacit_model::{Anchor, AnchorState, Error, Lines, RelPath, Result, Status};
use tacit_project::{Project, Workdir};

use crate::{
    adr::{Decision, Log, citations},
    definitions::{Definition, Definitions, name_at, names_in},
};

/// A question about more lines than these is not about the names that they use.
const MOST_LINES_OF_USES: u32 = 5;

/// In a file without symbols, a comment this near the top speaks for all of it.
const HEAD_LINES: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    Here,
    /// On the definition of a name that the place uses.
    Used,
    /// On a part of the place, such as a method of the class.
    Inside,
    /// On the class or function that holds the place.
    Around,
    File,
    Folder,
}

/// A folder, a file, a symbol or some lines.
#[derive(Clone)]
pub struct Subject {
    pub path: RelPath,
    pub code: Option<Arc<Code>>,
    /// Its index in the file. With other `lines` than its own, it is the symbol that holds them.
    pub symbol: Option<usize>,
    pub lines: Option<Lines>,
    /// Whether the symbol stands for all the overloads of its name.
    pub(crate) is_name: bool,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.anchor().fmt(f)
    }
}

fn holds(outer: Lines, inner: Lines) -> bool {
    outer.first <= inner.first && inner.last <= outer.last
}

impl Subject {
    pub fn of_symbol(code: &Arc<Code>, index: usize) -> Self {
        Self {
            path: code.path.clone(),
            code: Some(code.clone()),
            symbol: Some(index),
            lines: Some(code.file.symbols()[index].lines),
            is_name: false,
        }
    }

    pub fn of_name(code: &Arc<Code>, index: usize) -> Self {
        Self { is_name: true, ..Self::of_symbol(code, index) }
    }

    pub fn of_file(path: &RelPath, code: Option<Arc<Code>>) -> Self {
        Self { path: path.clone(), code, symbol: None, lines: None, is_name: false }
    }

    pub fn of_lines(code: &Arc<Code>, lines: Lines) -> Self {
        let symbols = code.file.symbols();
        match symbols.iter().position(|symbol| lines.first == lines.last && symbol.name_line == lines.first) {
            Some(index) => Self::of_symbol(code, index),
            None => {
                let symbol = symbols.iter().rposition(|symbol| holds(symbol.lines, lines));
                Self { symbol, lines: Some(lines), ..Self::of_file(&code.path, Some(code.clone())) }
            }
        }
    }

    pub fn of_definition(definitions: &Definitions, (path, name): &Definition) -> Option<Self> {
        let code = definitions.checkout.code(path)?;
        let overloads = code.file.symbols().iter().enumerate().filter(|(_, symbol)| symbol.name == *name);
        Some(Self::of_name(&code, overloads.max_by_key(|(_, symbol)| symbol.bytes.len())?.0))
    }

    /// Not yet pinned.
    pub fn anchor(&self) -> Anchor {
        match self.symbol().zip(self.code.as_ref()).filter(|_| self.is_symbol()) {
            Some((symbol, code)) if !self.is_name => Location::of_one(AnchorState::Intact, code, symbol).anchor(),
            Some((symbol, _)) => Location::of(AnchorState::Intact, &self.path, symbol).anchor(),
            None => Anchor { path: self.path.clone(), lines: self.lines, ..Anchor::default() },
        }
    }

    pub fn symbol(&self) -> Option<&Symbol> {
        self.code.as_ref()?.file.symbols().get(self.symbol?)
    }

    fn is_symbol(&self) -> bool {
        self.symbol().is_some_and(|symbol| Some(symbol.lines) == self.lines)
    }

    /// For some lines, the symbol that holds them.
    pub fn enclosing(&self) -> Option<Self> {
        Some(Self::of_symbol(self.code.as_ref()?, self.symbol.filter(|_| !self.is_symbol())?))
    }

    /// For a few lines, the definitions of the names that they use.
    pub fn used(&self, definitions: &Definitions) -> Vec<Self> {
        let is_few = |lines: &Lines| {
            lines.last - lines.first < MOST_LINES_OF_USES && (!self.is_symbol() || lines.first == lines.last)
        };
        let Some((code, lines)) = self.code.as_ref().zip(self.lines.filter(is_few)) else { return Vec::new() };
        let mut names = names_in(code, line_start(code, lines.first)..line_start(code, lines.last + 1));
        names.retain(|name| code.file.symbols().iter().all(|defined| defined.name_bytes != *name));
        let mut used: Vec<Definition> =
            names.into_iter().filter_map(|name| definitions.used_at(code, name, &[])).collect();
        used.sort();
        used.dedup();
        used.iter().filter_map(|definition| Self::of_definition(definitions, definition)).collect()
    }

    pub fn nearness(&self, place: &Location) -> Option<Nearness> {
        if place.state == AnchorState::Gone {
            return None;
        }
        if place.path != self.path {
            let inside = place.path.is_within(&self.path).then_some(Nearness::Inside);
            return self.path.is_within(&place.path).then_some(Nearness::Folder).or(inside);
        }
        let (ours, theirs) = match (self.lines, place.lines) {
            (None, None) => return Some(Nearness::Here),
            (None, Some(_)) => return Some(Nearness::Inside),
            (Some(_), None) => return Some(Nearness::File),
            (Some(ours), Some(theirs)) => (ours, theirs),
        };
        let overlap = ours.first <= theirs.last && theirs.first <= ours.last;
        let own = self.symbol().map_or("", |symbol| symbol.name.as_str());
        let is_part = |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'));
        match place.symbol.as_deref() {
            Some(name) if name == own => (overlap || self.is_name || !place.overload).then_some(Nearness::Here),
            // By name, since a method in Rust or Go lies outside its type.
            Some(name) if is_part(own, name) => Some(Nearness::Around),
            Some(name) if self.is_symbol() => is_part(name, own).then_some(Nearness::Inside),
            None if self.is_symbol() && !holds(theirs, ours) => overlap.then_some(Nearness::Inside),
            _ => overlap.then_some(Nearness::Here),
        }
    }

    /// The ADRs that bear on it, each with how, and the nearest first. One may come more than once.
    pub fn adrs(&self, log: &Log, definitions: &Definitions) -> Vec<(Nearness, Arc<Decision>, Basis)> {
        let mut found = Vec::new();
        for (decision, at, line) in self.code.iter().flat_map(|code| citations(log, code)) {
            let Some(nearness) = self.nearness_of_comment(at, line) else { continue };
            let successors =
                log.successors(&decision.path).map(|new| (nearness, new.clone(), Basis::ReplacesCited(line)));
            found.extend(successors);
            found.push((nearness, decision.clone(), Basis::Cited(line)));
        }
        // One that no longer holds matters only where a comment still cites it.
        let standing = log
            .all
            .iter()
            .filter(|one| one.adr.status != Status::Deprecated && log.successors(&one.path).next().is_none());
        for decision in standing {
            let names = |symbol: &&Symbol| decision.names_symbol(definitions, &self.path, symbol);
            let named = |nearness, symbol: &Symbol| (nearness, Basis::NamesSymbol(symbol.name.clone()));
            let all = || self.code.iter().flat_map(|code| code.file.symbols());
            let file =
                |nearness| decision.names_file(&self.path).then(|| (nearness, Basis::NamesFile(self.path.clone())));
            let link = match (self.symbol().filter(names), self.lines) {
                (Some(symbol), _) => Some(named(Nearness::Here, symbol)),
                // An ADR that says which parts of the file it is about is not about the others.
                (None, Some(_)) => file(Nearness::File).filter(|_| !all().any(|symbol| names(&symbol))),
                (None, None) => file(Nearness::Here)
                    .or_else(|| all().find(names).map(|symbol| named(Nearness::Inside, symbol)))
                    .or_else(|| decision.names_within(&self.path).then_some((Nearness::Inside, Basis::NamesFolder))),
            };
            found.extend(link.map(|(nearness, reason)| (nearness, decision.clone(), reason)));
        }
        found.sort_by_key(|(nearness, ..)| *nearness);
        found
    }

    fn nearness_of_comment(&self, byte: usize, line: u32) -> Option<Nearness> {
        let (Some(code), Some(lines)) = (&self.code, self.lines) else { return Some(Nearness::Here) };
        match code.file.symbol_at(byte) {
            _ if lines.contains(line) && !self.is_symbol() => Some(Nearness::Here),
            Some(symbol) => self.nearness(&Location::of(AnchorState::Intact, &self.path, symbol)),
            None if line + 1 == lines.first => Some(Nearness::Here),
            // A comment above all definitions speaks for the file.
            None => code
                .file
                .symbols()
                .first()
                .map_or(line <= HEAD_LINES, |first| byte < first.lead)
                .then_some(Nearness::File),
        }
    }
}

fn line_start(code: &Code, line: u32) -> usize {
    code.file.text().split_inclusive('\n').take(line as usize - 1).map(str::len).sum()
}

pub fn typed_subject(workdir: &Workdir, project: &Project, definitions: &Definitions, typed: &str) -> Result<Subject> {
    let checkout = definitions.checkout;
    let with_column = typed.rsplit_once(':').filter(|(rest, _)| Anchor::split(rest).2.is_some());
    let (typed, column) = with_column
        .and_then(|(rest, column)| Some((rest, column.parse::<usize>().ok()?)))
        .map_or((typed, None), |(rest, column)| (rest, Some(column)));
    // PHP's `\App\Card` is no absolute path.
    let typed = if symbol_name(typed).is_some() { typed.trim_start_matches('\\') } else { typed };
    let target = project.typed_anchor(&workdir.folder, typed)?;
    let code = checkout.code(&target.path);
    let defined = |definition: Definition| Subject::of_definition(definitions, &definition);
    let pinned = match checkout.pin(&target) {
        Ok(pinned) => pinned,
        // The file may only use the symbol, or the symbol may be named without a file.
        Err(cause) if cause.code == tacit_model::Code::NotFound => {
            let found = match (&code, &target.symbol) {
                (Some(code), Some(name)) => {
                    let uses = names_in(code, 0..code.file.text().len()).into_iter();
                    let mut uses = uses.filter(|range| Anchor::short_name(name) == &code.file.text()[range.clone()]);
                    Vec::from_iter(uses.find_map(|range| definitions.used_at(code, range, &[])))
                }
                _ if typed.contains('/') || target.symbol.is_some() && has_extension(target.path.as_str()) => {
                    Vec::new()
                }
                _ => definitions.called(&symbol_name(typed).unwrap_or_else(|| Anchor::dotted(typed))),
            };
            if found.len() > 1 {
                let places: Vec<String> = found.iter().take(6).map(|(path, name)| format!("{path}#{name}")).collect();
                return Err(Error::invalid(
                    format!("several symbols are called {typed}"),
                    format!("Name one: {}.", places.join(", ")),
                ));
            }
            return found.into_iter().find_map(defined).ok_or(cause);
        }
        Err(cause) => return Err(cause),
    };
    let Some(code) = code else { return Ok(Subject::of_file(&target.path, None)) };
    let at_column = pinned.lines.zip(column).and_then(|(lines, column)| {
        let start = line_start(&code, lines.first);
        let (at, _) = code.file.text()[start..].lines().next()?.char_indices().nth(column.checked_sub(1)?)?;
        defined(definitions.used_at(&code, name_at(&code, start + at)?, &[])?)
    });
    let symbol = pinned.symbol.as_ref().and_then(|name| {
        let is_picked = |it: &Symbol| it.name == *name && pinned.lines.is_some_and(|at| at.first == it.lines.first);
        let picked = code.file.symbols().iter().position(is_picked).map(|index| Subject::of_symbol(&code, index));
        picked.or_else(|| defined((code.path.clone(), name.clone())))
    });
    let lines = pinned.lines.or_else(|| code.line_with(pinned.symbol.as_ref()?));
    let rest = || {
        lines.map_or_else(|| Subject::of_file(&code.path, Some(code.clone())), |lines| Subject::of_lines(&code, lines))
    };
    Ok(at_column.or(symbol).unwrap_or_else(rest))
}
