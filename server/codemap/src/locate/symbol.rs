//! Finds a symbol again: in its place, under another name or parent, or in another file.

use std::sync::Arc;

use tacit_model::{Anchor, AnchorState, Error, Lines, Result};

use super::{Checkout, Code, DISTINCT_TOKENS, Location, Since, fingerprint_of, word_in};
use crate::{
    Symbol,
    fingerprint::{Fingerprint, likeness},
};

/// How alike edited code must be to count as the same symbol. Boilerplate such as `Config.default` reaches a half.
const ALIKE_WITH_SAME_NAME: f32 = 0.6;
const ALIKE_WITH_NEW_NAME: f32 = 0.75;
/// With fewer names and literals than these, two unrelated functions or values can be alike by chance.
const DISTINCT_TERMS: usize = 12;
/// A literal as long as a URL or a message is not written twice by chance.
const DISTINCT_LITERAL: usize = 20;
/// Shorter names lie within others by chance.
const SHORTEST_STEM: usize = 4;
const MOST_LISTED: usize = 6;

/// Of overloads, the implementation is longer than its declarations.
fn longest<'a>(symbols: impl IntoIterator<Item = &'a Symbol>) -> Option<&'a Symbol> {
    symbols.into_iter().max_by_key(|symbol| symbol.bytes.len())
}

/// Names, keywords and literals: the punctuation between them is much the same in all code.
fn terms<'a>(words: &[&'a str]) -> Vec<&'a str> {
    words.iter().copied().filter(|word| word.contains(char::is_alphanumeric)).collect()
}

/// The symbol that a person means by `name`. `None` in a language without a grammar, if the file has the word.
pub(super) fn chosen<'a>(code: &'a Code, name: &str, near: Option<Lines>) -> Result<Option<&'a Symbol>> {
    let (path, found) = (&code.path, code.file.find(name));
    let listed = |symbols: &[&Symbol]| {
        symbols.iter().take(MOST_LISTED).map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ")
    };
    if let Some(symbol) = found.iter().find(|symbol| near.is_some_and(|near| symbol.lines.contains(near.first))) {
        return Ok(Some(symbol));
    }
    if found.iter().any(|symbol| symbol.name != found[0].name) {
        return Err(Error::invalid(
            format!("{path} has several symbols called {name}"),
            format!("Name one: {}.", listed(&found)),
        ));
    }
    if !found.is_empty() || code.file.language().is_none() && code.line_with(name).is_some() {
        return Ok(longest(found));
    }
    let wanted: Vec<char> = name.rsplit('.').next().unwrap_or(name).to_lowercase().chars().collect();
    let is_near = |symbol: &&Symbol| {
        let own: Vec<char> = symbol.short_name().to_lowercase().chars().collect();
        let edits = similar::capture_diff_slices(similar::Algorithm::Myers, &wanted, &own);
        similar::get_diff_ratio(&edits, wanted.len(), own.len()) > ALIKE_WITH_NEW_NAME
    };
    let hint = match code.file.symbols().iter().filter(is_near).collect::<Vec<_>>().as_slice() {
        [] => format!("Name a symbol that the file defines, or give lines as {path}:FIRST-LAST."),
        near => format!("Did you mean {}?", listed(near)),
    };
    Err(Error::new(tacit_model::Code::NotFound, format!("{path} defines no {name}"), hint))
}

pub(super) fn in_place(code: &Code, name: &str, wanted: Option<&Fingerprint>) -> Option<Location> {
    let Some(wanted) = wanted else {
        let by_word = || Location {
            symbol: Some(name.to_owned()),
            ..Location::at(AnchorState::Intact, &code.path, code.line_with(name))
        };
        let found = code.file.find(name);
        return match longest(found.iter().copied()) {
            Some(symbol) if found.iter().all(|other| other.name == symbol.name) => {
                Some(Location::of(AnchorState::Intact, &code.path, symbol))
            }
            None if code.file.language().is_some() => None,
            _ => Some(by_word()).filter(|location| location.lines.is_some()),
        };
    };
    match code.named(name).find(|symbol| code.tokens().of_symbol(symbol) == *wanted) {
        Some(symbol) => Some(Location::of(AnchorState::Intact, &code.path, symbol)),
        None => longest(code.named(name)).map(|symbol| Location::of(AnchorState::Changed, &code.path, symbol)),
    }
}

/// One symbol that left its place.
struct Search<'a> {
    anchor: &'a Anchor,
    name: &'a str,
    own_name: &'a str,
    since: Since<'a>,
    /// Its tokens when it was anchored, if a commit has them.
    words: Option<Vec<&'a str>>,
}

impl Checkout<'_> {
    pub(super) fn follow_symbol(&self, anchor: &Anchor, name: &str) -> Option<Location> {
        let original = self.original(anchor);
        let words = original.as_ref().and_then(|original| {
            let symbol = original.code.file.find(name).into_iter().find(|symbol| symbol.lines == original.lines)?;
            Some(original.code.tokens().words_of(symbol))
        });
        let own_name = name.rsplit('.').next().unwrap_or(name);
        let search = Search { anchor, name, own_name, since: self.since(anchor, original.as_ref()), words };
        let home = search.since.home(&anchor.path);
        let others = search.since.files_like(&anchor.path).skip(1);
        let mut near = self.code_where(others, |text| word_in(text, own_name).is_some());
        near.extend(self.code(home));
        let Some(wanted) = fingerprint_of(anchor) else { return search.by_name(&near) };
        let is_namesake = |symbol: &Symbol| symbol.short_name() == own_name;
        search
            .same_code(&near, &wanted, |_, symbol| symbol.name == name)
            .or_else(|| search.same_code(&near, &wanted, |_, symbol| is_namesake(symbol)))
            .or_else(|| {
                // Only a file that has the code's longest word can have the code.
                let is_word = |word: &&&str| word.chars().all(|c| c.is_alphanumeric() || c == '_');
                let rare = search.words.iter().flatten().filter(is_word).max_by_key(|word| word.len());
                let has_word = |text: &str| rare.is_none_or(|word| text.to_lowercase().contains(&word.to_lowercase()));
                let files = self.code_where(search.since.files_like(&anchor.path), has_word);
                search.same_code(&files, &wanted, |code, symbol| {
                    let words = code.tokens().words_of(symbol);
                    let is_telling = !symbol.kind.is_data()
                        || terms(&words).len() >= DISTINCT_TERMS
                        || words.iter().any(|word| word.len() >= DISTINCT_LITERAL)
                        || search.is_renamed_to(code, symbol);
                    is_telling
                        && (code.path == *home && search.since.commit.is_some() || words.len() >= DISTINCT_TOKENS)
                })
            })
            .or_else(|| search.edited(&near))
            .or_else(|| {
                // While it is being typed, a symbol may not parse.
                let code =
                    self.code(home).filter(|code| code.file.tree().is_some_and(|tree| tree.root_node().has_error()))?;
                let lines = Some(code.line_with(name)?);
                Some(Location { symbol: anchor.symbol.clone(), ..Location::at(AnchorState::Changed, home, lines) })
            })
    }
}

impl Search<'_> {
    /// The symbols that pass a test, but for those that were already there beside the anchored one.
    fn new_where(
        &self,
        files: &[Arc<Code>],
        state: AnchorState,
        test: impl Fn(&Code, &Symbol) -> bool,
    ) -> Option<Location> {
        let mut found: Vec<Location> = Vec::new();
        for code in files {
            let is_itself =
                |symbol: &Symbol| symbol.name == self.name && code.path == *self.since.home(&self.anchor.path);
            let is_new = |symbol: &Symbol| {
                is_itself(symbol)
                    || self.since.earlier(&code.path).is_none_or(|then| then.named(&symbol.name).next().is_none())
            };
            let passing = code.file.symbols().iter().filter(|symbol| test(code, symbol) && is_new(symbol));
            found.extend(passing.map(|symbol| Location::of(state, &code.path, symbol)));
        }
        found.dedup_by(|a, b| (&a.path, &a.symbol) == (&b.path, &b.symbol));
        Location::only(self.anchor, found)
    }

    fn same_code(
        &self,
        files: &[Arc<Code>],
        wanted: &Fingerprint,
        test: impl Fn(&Code, &Symbol) -> bool,
    ) -> Option<Location> {
        self.new_where(files, AnchorState::Moved, |code, symbol| {
            test(code, symbol) && code.tokens().of_symbol(symbol) == *wanted
        })
    }

    fn by_name(&self, files: &[Arc<Code>]) -> Option<Location> {
        let home = self.since.home(&self.anchor.path);
        let plain = files.iter().find(|code| code.path == *home).and_then(|code| in_place(code, self.name, None));
        plain.map(|location| Location { state: AnchorState::Moved, ..location }).or_else(|| {
            self.new_where(files, AnchorState::Moved, |_, symbol| symbol.answers_to(self.name) && self.is_telling())
        })
    }

    /// Without a commit to compare with, another file's `main` or `run` proves nothing.
    fn is_telling(&self) -> bool {
        self.since.commit.is_some()
            || self.name.contains(['.', '_'])
            || self.name.chars().skip(1).any(char::is_uppercase)
    }

    /// Evidence apart from the code itself: one name holds the other, or a line that used the old one uses the new.
    fn is_renamed_to(&self, code: &Code, symbol: &Symbol) -> bool {
        let [old, new] = [self.own_name, symbol.short_name()].map(|name| name.replace('_', "").to_lowercase());
        let has_taken_over = || {
            let Some(then) = self.since.earlier(&code.path) else { return false };
            let is_own = |line: u32| then.named(self.name).any(|own| own.lines.contains(line));
            let mut uses = (1..).zip(then.file.text().lines()).filter(|(number, _)| !is_own(*number));
            uses.any(|(_, line)| {
                let renamed = line.replace(self.own_name, symbol.short_name());
                word_in(line, self.own_name).is_some()
                    && code.file.text().lines().any(|now| now.trim() == renamed.trim())
            })
        };
        old.len().min(new.len()) >= SHORTEST_STEM && (old.contains(&new) || new.contains(&old)) || has_taken_over()
    }

    /// Whether code of a like shape under another name also says the same things.
    fn has_same_terms(&self, code: &Code, symbol: &Symbol) -> bool {
        let (old, new) = (terms(self.words.as_deref().unwrap_or_default()), terms(&code.tokens().words_of(symbol)));
        old.len() >= DISTINCT_TERMS && likeness(&old, &new) >= ALIKE_WITH_NEW_NAME || self.is_renamed_to(code, symbol)
    }

    /// The symbol after both a move and an edit.
    fn edited(&self, files: &[Arc<Code>]) -> Option<Location> {
        let home = self.since.home(&self.anchor.path);
        let is_alike = |code: &Code, symbol: &Symbol, least: f32| {
            self.words.as_ref().map(|words| likeness(words, &code.tokens().words_of(symbol)) >= least)
        };
        let is_distinct = self.words.as_ref().is_some_and(|words| words.len() >= DISTINCT_TOKENS);
        let changed = |test: &dyn Fn(&Code, &Symbol) -> bool| self.new_where(files, AnchorState::Changed, test);
        changed(&|code, symbol| {
            symbol.name == self.name
                && (code.path == *home || is_alike(code, symbol, ALIKE_WITH_SAME_NAME).unwrap_or(self.is_telling()))
        })
        .or_else(|| {
            changed(&|code, symbol| {
                is_distinct
                    && symbol.short_name() == self.own_name
                    && is_alike(code, symbol, ALIKE_WITH_SAME_NAME) == Some(true)
            })
        })
        .or_else(|| {
            changed(&|code, symbol| {
                is_distinct
                    && code.path == *home
                    && is_alike(code, symbol, ALIKE_WITH_NEW_NAME) == Some(true)
                    && self.has_same_terms(code, symbol)
            })
        })
    }
}
