//! Finds a symbol again: in its place, under another name or parent, or in another file.

use std::{cmp::Reverse, sync::Arc};

use tacit_model::{Anchor, AnchorState, Error, Lines, Result};

use super::{Checkout, Code, DISTINCT_TOKENS, Location, MOST_VERSIONS, Since, fingerprint_of, overload, unparsed};
use crate::{
    Symbol,
    fingerprint::{Fingerprint, likeness},
    word_in,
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
/// Of edited code's longest words, a file that holds it lacks at most one.
const TELLING_WORDS: usize = 3;
const MOST_LISTED: usize = 6;

/// The one that stands for all the overloads of a name: an implementation is longer than its declarations.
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
    if let Some(near) = near.filter(|_| found.len() > 1) {
        let lines: Vec<String> = found.iter().map(|symbol| symbol.name_line.to_string()).collect();
        return Err(Error::invalid(
            format!("line {} of {path} is in no {name}", near.first),
            format!("Give one of the lines {}, or none for all of them.", lines.join(", ")),
        ));
    }
    if !found.is_empty() || code.file.language().is_none() && code.line_with(name).is_some() {
        return Ok(longest(found));
    }
    let wanted: Vec<char> = Anchor::short_name(name).to_lowercase().chars().collect();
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

impl Code {
    /// Where this file has the symbol of an anchor, under the same name.
    pub fn find_symbol(&self, anchor: &Anchor) -> Option<Location> {
        let name = anchor.symbol.as_deref()?;
        let Some(wanted) = fingerprint_of(anchor) else { return by_name(self, name, anchor.lines) };
        let is_same = |symbol: &&Symbol| self.tokens().of_symbol(symbol) == wanted.code();
        let has_head = |symbol: &&Symbol| overload::has_head(self, symbol, &wanted);
        let one = |state, symbol| Location::of_one(state, self, symbol);
        let all = |state| longest(self.named(name)).map(|symbol| Location::of(state, &self.path, symbol));
        let same = self.named(name).filter(is_same).max_by_key(|symbol| wanted.has_head() && has_head(symbol));
        match same {
            Some(symbol) => Some(one(AnchorState::Intact, symbol)),
            None if wanted.has_head() => self.named(name).find(has_head).map(|it| one(AnchorState::Changed, it)),
            None if self.tokens().of_symbols(self.named(name)) == wanted => all(AnchorState::Intact),
            None => all(AnchorState::Changed),
        }
    }
}

fn by_name(code: &Code, name: &str, near: Option<Lines>) -> Option<Location> {
    let found = code.file.find(name);
    if let Some(symbol) = found.iter().find(|symbol| near.is_some_and(|near| symbol.lines.contains(near.first))) {
        return Some(Location::of_one(AnchorState::Intact, code, symbol));
    }
    match longest(found.iter().copied()) {
        Some(symbol) if found.iter().all(|other| other.name == symbol.name) => {
            Some(Location::of(AnchorState::Intact, &code.path, symbol))
        }
        None if code.file.language().is_some() => None,
        _ => {
            let place = Location::at(AnchorState::Intact, &code.path, Some(code.line_with(name)?));
            Some(Location { symbol: Some(name.to_owned()), ..place })
        }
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
    /// Whether it is one overload, and not all that has its name.
    is_overload: bool,
}

impl Checkout<'_> {
    pub(super) fn follow_symbol(&self, anchor: &Anchor, name: &str) -> Option<Location> {
        let original = self.original(anchor);
        let words =
            original.as_ref().and_then(|original| original.symbol(name).map(|it| original.code.tokens().words_of(it)));
        let own_name = Anchor::short_name(name);
        let is_overload = fingerprint_of(anchor).is_some_and(|wanted| wanted.has_head());
        let search =
            Search { anchor, name, own_name, since: self.since(anchor, original.as_ref()), words, is_overload };
        let home = search.since.home(&anchor.path);
        let others = search.since.files_like(&anchor.path).skip(1);
        let mut near = self.code_where(others, |text| word_in(text, own_name).is_some());
        let outside = self.left_out_with(own_name).into_iter();
        let outside = outside.filter(|path| search.since.files_like(&anchor.path).skip(1).any(|other| other == path));
        near.extend(outside.filter_map(|path| self.code(&path)));
        near.extend(self.code(home));
        let Some(wanted) = fingerprint_of(anchor) else { return search.by_name(&near) };
        let is_namesake = |symbol: &Symbol| symbol.short_name() == own_name;
        search
            .same_code(&near, &wanted, |_, symbol| symbol.name == name)
            .or_else(|| search.same_code(&near, &wanted, |_, symbol| is_namesake(symbol)))
            .or_else(|| {
                // Only a file that has the code's longest word can have the code.
                let rare = search.longest_words().into_iter().next();
                let has_word = |text: &str| rare.as_ref().is_none_or(|word| text.to_lowercase().contains(word));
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
            .or_else(|| search.with_new_head(&*self.code(home).filter(|_| is_overload)?, &wanted))
            .or_else(|| search.edited(&near))
            .or_else(|| {
                let (state, lines) = unparsed::find(&*self.code(home)?, name, original.as_ref())?;
                let state =
                    if state == AnchorState::Intact && *home != anchor.path { AnchorState::Moved } else { state };
                Some(Location { symbol: anchor.symbol.clone(), ..Location::at(state, home, Some(lines)) })
            })
            .or_else(|| search.renamed_moved_and_edited(&wanted))
    }
}

impl Search<'_> {
    /// In lower case, the longest first.
    fn longest_words(&self) -> Vec<String> {
        let is_word = |word: &&&str| word.chars().all(|c| c.is_alphanumeric() || c == '_');
        let mut words: Vec<String> = self.words.iter().flatten().filter(is_word).map(|it| it.to_lowercase()).collect();
        words.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
        words.dedup();
        words.truncate(TELLING_WORDS);
        words
    }

    /// With neither its name nor its file left, only a commit can show that a symbol like it is new.
    fn renamed_moved_and_edited(&self, wanted: &Fingerprint) -> Option<Location> {
        let words =
            self.words.as_ref().filter(|words| words.len() >= DISTINCT_TOKENS && self.since.commit.is_some())?;
        let (checkout, longest) = (self.since.checkout, self.longest_words());
        let may_hold_it = |text: &str| {
            let text = text.to_lowercase();
            longest.iter().filter(|word| !text.contains(*word)).count() <= 1
        };
        let files = checkout.code_where(self.since.files_like(&self.anchor.path).skip(1), may_hold_it);
        self.new_where(&files, AnchorState::Changed, |code, symbol| {
            let was_the_same = || {
                let commits = checkout.past().map(|past| past.versions(&code.path, MOST_VERSIONS)).unwrap_or_default();
                let mut earlier = commits.iter().filter_map(|commit| checkout.committed(commit, &code.path));
                earlier.any(|then| then.named(&symbol.name).any(|it| then.tokens().of_symbol(it) == wanted.code()))
            };
            let has_its_users = || {
                let has_name = |text: &str| word_in(text, symbol.short_name()).is_some();
                let users = checkout.code_where(self.since.files_like(&self.anchor.path), has_name);
                users.iter().any(|user| self.is_renamed_to(user, symbol))
            };
            likeness(words, &code.tokens().words_of(symbol)) >= ALIKE_WITH_NEW_NAME
                && (self.has_same_terms(code, symbol) || was_the_same() || has_its_users())
        })
    }

    /// The places that `find` gives, but for symbols that were already there beside the anchored one.
    fn new_places(&self, files: &[Arc<Code>], find: impl Fn(&Code, &Symbol) -> Option<Location>) -> Option<Location> {
        let mut found: Vec<Location> = Vec::new();
        for code in files {
            let is_itself =
                |symbol: &Symbol| symbol.name == self.name && code.path == *self.since.home(&self.anchor.path);
            let is_new = |symbol: &Symbol| {
                is_itself(symbol)
                    || self.since.earlier(&code.path).is_none_or(|then| then.named(&symbol.name).next().is_none())
            };
            found.extend(code.file.symbols().iter().filter_map(|symbol| find(code, symbol).filter(|_| is_new(symbol))));
        }
        found.dedup_by(|a, b| (&a.path, &a.symbol) == (&b.path, &b.symbol));
        Location::only(self.anchor, found)
    }

    fn new_where(
        &self,
        files: &[Arc<Code>],
        state: AnchorState,
        test: impl Fn(&Code, &Symbol) -> bool,
    ) -> Option<Location> {
        let home = self.since.home(&self.anchor.path);
        self.new_places(files, |code, symbol| {
            let is_other_overload = self.is_overload && symbol.name == self.name && code.path == *home;
            if is_other_overload || !test(code, symbol) {
                return None;
            }
            Some(match self.is_overload {
                true => Location::of_one(state, code, self.likest(code, code.named(&symbol.name))?),
                false => Location::of(state, &code.path, longest(code.named(&symbol.name))?),
            })
        })
    }

    fn same_code(
        &self,
        files: &[Arc<Code>],
        wanted: &Fingerprint,
        test: impl Fn(&Code, &Symbol) -> bool,
    ) -> Option<Location> {
        self.new_places(files, |code, symbol| {
            let is_all = || {
                code.is_overloaded(&symbol.name)
                    && longest(code.named(&symbol.name)) == Some(symbol)
                    && code.tokens().of_symbols(code.named(&symbol.name)) == *wanted
            };
            if !test(code, symbol) {
                None
            } else if code.tokens().of_symbol(symbol) == wanted.code() {
                Some(Location::of_one(AnchorState::Moved, code, symbol))
            } else {
                is_all().then(|| Location::of(AnchorState::Moved, &code.path, symbol))
            }
        })
    }

    /// An overload whose parameters were edited, or whose file was renamed as well.
    fn with_new_head(&self, home: &Code, wanted: &Fingerprint) -> Option<Location> {
        let then = self.since.earlier(&home.path);
        let is_new =
            |symbol: &&Symbol| then.as_ref().is_none_or(|then| !overload::was_beside(then, wanted, home, symbol));
        Some(Location::of_one(AnchorState::Changed, home, self.likest(home, home.named(self.name).filter(is_new))?))
    }

    /// The overload that is most like the anchored code, else the nearest to its line.
    fn likest<'c>(&self, code: &Code, overloads: impl Iterator<Item = &'c Symbol>) -> Option<&'c Symbol> {
        let (words, line) = (self.words.as_deref().unwrap_or_default(), self.anchor.lines.map_or(0, |it| it.first));
        let weighed = overloads.map(|symbol| (likeness(words, &code.tokens().words_of(symbol)), symbol));
        let distance = |symbol: &Symbol| symbol.lines.first.abs_diff(line);
        weighed.max_by(|a, b| a.0.total_cmp(&b.0).then(distance(b.1).cmp(&distance(a.1)))).map(|(_, symbol)| symbol)
    }

    fn by_name(&self, files: &[Arc<Code>]) -> Option<Location> {
        let home = self.since.home(&self.anchor.path);
        let plain = files.iter().find(|code| code.path == *home).and_then(|code| by_name(code, self.name, None));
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
