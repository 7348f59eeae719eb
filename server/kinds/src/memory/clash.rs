//! Whether two notes may say opposite things, judged by their wording. The model barely sees numbers or negations.
//!
//! One clause denies or bans what another affirms, they pick different sides of a well-known choice, or they are alike
//! but for a number, one word, or the order of two. Only the last needs to know no word of the language.

use std::collections::{HashMap, HashSet};

use tacit_text::{clip, key_words, word_count, words};

/// Each denies the rest of its clause.
const NEGATIONS: &str = "no not never cannot without avoid instead rather nicht nie niemals kein keine keinen ohne \
    statt pas jamais sans nunca sin não sem non mai niet nooit geen inte aldrig ikke ei eikä не нельзя никогда без \
    вместо ні không tidak δεν μην لا לא 不 勿 禁 没";
/// Each denies what stands before it, and may be part of a word.
const CLOSING_NEGATIONS: [&str; 6] = ["ない", "ません", "않", "없", "değil", "नहीं"];
const CLOSING: &str = "¬";
/// What follows these is a claim of its own.
const CONJUNCTIONS: &str = "because since so but which weil denn porque parce потому чтобы";
const PUNCTUATION: &str = ",;:()—.!?，。、；";
const ARTICLES: &str = "a an the";
/// They go with any claim.
const LIGHT_WORDS: &str = "use uses used using need needs must always";
/// Each brings in what follows it, so "use orjson" and "do not add orjson" are about the same.
const ADOPTING: &str = "use uses used using add adds added adding install installed installing import imported \
    importing introduce adopt adopted prefer choose chose pick switch switched depend depends rely relies pull bring allow \
    allowed";
/// These do too, once the clause has a subject.
const MEANS: &str = "with via through";
/// They narrow no rule.
const UNSPECIFIC: &str = "dependency dependencies library package project repo repository codebase new anywhere \
    everywhere make store stored keep kept represent represented treat treated";
/// Each with the plainer words that it is read as.
const PARAPHRASES: [(&str, &str); 8] = [
    (" on by default", " enabled"),
    (" off by default", " disabled"),
    (" turned on", " enabled"),
    (" turned off", " disabled"),
    (" banned", " not allowed"),
    (" forbidden", " not allowed"),
    (" prohibited", " not allowed"),
    ("stop using", "not use"),
];
/// Choices whose sides, between bars, exclude each other. No wording shows that, and the model finds them alike.
const CHOICES: [&str; 18] = [
    "float floats floating|integer integers int ints cents|decimal decimals|string strings",
    "sync synchronous synchronously blocking|async asynchronous asynchronously",
    "utc|local",
    "ascending|descending",
    "tabs|spaces",
    "soft|hard",
    "mutable|immutable",
    "required mandatory|optional",
    "inclusive|exclusive",
    "enabled|disabled",
    "lazy lazily|eager eagerly",
    "uppercase|lowercase",
    "public|private",
    "sensitive|insensitive",
    "seconds|milliseconds",
    "manual manually|automatic automatically",
    "snake_case|camelcase|kebab",
    "relative|absolute",
];
/// A note's claims are at its start.
const MOST_CHARS: usize = 1500;
/// How many words after a negation say what it denies.
const DENIED_WORDS: f32 = 3.0;
const MOST: f32 = 0.66;

#[derive(Clone, PartialEq)]
struct Word {
    key: String,
    /// Nothing for grammar, and a part for one letter of a script without spaces.
    weight: f32,
    /// A number or a comparison.
    is_value: bool,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Plain,
    Adopting,
    Means,
    Unspecific,
    /// Which of `CHOICES`, and which of its sides.
    Side(usize, usize),
}

impl Role {
    fn of(token: &str) -> Self {
        let lists = [(ADOPTING, Self::Adopting), (MEANS, Self::Means), (UNSPECIFIC, Self::Unspecific)];
        let side = |(choice, sides): (usize, &&str)| {
            Some(Self::Side(choice, sides.split('|').position(|side| is_listed(side, token))?))
        };
        let listed = lists.into_iter().find(|(list, _)| is_listed(list, token)).map(|(_, role)| role);
        listed.or_else(|| CHOICES.iter().enumerate().find_map(side)).unwrap_or(Self::Plain)
    }
}

/// The words that say what a rule is about.
fn matter(words: &[Word]) -> Vec<&Word> {
    words.iter().filter(|word| word.weight > 0.0 && matches!(word.role, Role::Plain | Role::Side(..))).collect()
}

/// Whether one is about all that the other is, so that no case is left to tell them apart.
fn one_covers(ours: &[&Word], theirs: &[&Word]) -> bool {
    let covers = |wide: &[&Word], narrow: &[&Word]| wide.iter().all(|word| narrow.iter().any(|it| it.key == word.key));
    covers(ours, theirs) || covers(theirs, ours)
}

#[derive(Default)]
struct Clause {
    words: Vec<Word>,
    /// Where the words start that are denied.
    denied_from: Option<usize>,
    /// Whether the negation stood after them.
    is_denied_backwards: bool,
}

pub struct Claims {
    clauses: Vec<Clause>,
    /// Each key with the place where it is first affirmed.
    affirmed: HashMap<String, usize>,
    denied: HashSet<String>,
}

fn is_listed(list: &str, token: &str) -> bool {
    list.split(' ').any(|listed| listed == token)
}

fn is_unspaced(c: char) -> bool {
    c.is_alphabetic() && matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{d7ff}')
}

fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let goes_on = |(at, c): &(usize, char)| {
            let next = text[at + c.len_utf8()..].chars().next();
            match first {
                _ if is_unspaced(first) => false,
                '<' | '>' => *c == '=',
                '0'..='9' => c.is_ascii_digit() || ".,".contains(*c) && next.is_some_and(|next| next.is_ascii_digit()),
                _ => first.is_alphanumeric() && (c.is_alphanumeric() && !is_unspaced(*c) || *c == '_'),
            }
        };
        let end = text.char_indices().skip(1).find(|letter| !goes_on(letter)).map_or(text.len(), |(at, _)| at);
        let (token, rest) = text.split_at(end);
        text = rest;
        // The dot in a name ends no clause.
        Some(if token == "." && rest.starts_with(|c: char| c.is_ascii_alphanumeric()) { " " } else { token })
    })
}

/// Each word counts once.
fn weight<'a>(words: impl IntoIterator<Item = &'a Word>) -> f32 {
    let mut seen = HashSet::new();
    words.into_iter().filter(|word| seen.insert(word.key.as_str())).map(|word| word.weight).sum()
}

impl Claims {
    pub fn of(text: &str) -> Self {
        // Lines are wrapped at will.
        let text =
            clip(text, MOST_CHARS).replace("\r\n", "\n").replace("\n\n", ";").replace("\n-", ";").replace('\n', " ");
        let text = text.to_lowercase().replace('’', "'").replace("n't", " not");
        let text = CLOSING_NEGATIONS.iter().fold(text, |text, negation| text.replace(negation, CLOSING));
        let text = PARAPHRASES.iter().fold(text, |text, (said, plain)| text.replace(said, plain));
        let topical = key_words(&text);
        let (mut clauses, mut clause) = (Vec::new(), Clause::default());
        for token in tokens(&text).chain(["."]) {
            let is_value = token.starts_with(|c: char| c.is_ascii_digit() || "<>".contains(c));
            if PUNCTUATION.contains(token) || is_listed(CONJUNCTIONS, token) {
                clauses.extend(std::mem::take(&mut clause).ended());
            } else if token == CLOSING || is_listed(NEGATIONS, token) {
                clause.denied_from.get_or_insert(clause.words.len());
                clause.is_denied_backwards |= token == CLOSING;
            } else if is_value || token.starts_with(is_unspaced) {
                let weight = if is_value { 1.0 } else { word_count(token) };
                clause.words.push(Word { key: token.to_owned(), weight, is_value, role: Role::Plain });
            } else if let Some(key) = words(token).into_iter().next().filter(|_| !is_listed(ARTICLES, token)) {
                let weight = if topical.contains(&key) && !is_listed(LIGHT_WORDS, token) { 1.0 } else { 0.0 };
                clause.words.push(Word { key, weight, is_value, role: Role::of(token) });
            }
        }
        let (mut affirmed, mut denied) = (HashMap::new(), HashSet::new());
        for clause in &clauses {
            let (stated, negated) = clause.parts();
            for word in stated {
                let place = affirmed.len();
                affirmed.entry(word.key.clone()).or_insert(place);
            }
            denied.extend(negated.iter().map(|word| word.key.clone()));
        }
        Self { clauses, affirmed, denied }
    }

    /// `code` has the words of the code's name, if both notes are anchored to the same.
    pub fn clash_with(&self, other: &Self, code: Option<&[String]>) -> bool {
        self.goes_against(other, code) || other.goes_against(self, code)
    }

    fn goes_against(&self, other: &Self, code: Option<&[String]>) -> bool {
        self.clauses.iter().enumerate().any(|(place, ours)| {
            let before = place.checked_sub(1).map_or(&[][..], |before| &self.clauses[before].words);
            other.clauses.iter().any(|theirs| {
                let pair = Pair { ours, theirs, our_note: self, their_note: other, code };
                pair.is_denial(before)
                    || pair.is_ban(place == 0)
                    || pair.is_other_side()
                    || ours.denied_from.is_some() == theirs.denied_from.is_some() && pair.is_variant()
            })
        })
    }

    fn takes(&self, side: Role) -> bool {
        self.clauses.iter().flat_map(|clause| clause.parts().0).any(|word| word.role == side)
    }

    fn lacks(&self, word: &Word) -> bool {
        word.weight > 0.0 && !self.affirmed.contains_key(&word.key) && !self.denied.contains(&word.key)
    }
}

impl Clause {
    fn ended(mut self) -> Option<Self> {
        if self.denied_from.is_some() && (self.is_denied_backwards || weight(self.parts().1) <= 0.0) {
            (self.denied_from, self.is_denied_backwards) = (Some(0), true);
        }
        (!self.words.is_empty()).then_some(self)
    }

    /// What is affirmed, and what is denied.
    fn parts(&self) -> (&[Word], &[Word]) {
        self.words.split_at(self.denied_from.unwrap_or(self.words.len()))
    }

    /// What it says is to be used.
    fn adopted(&self) -> Option<&Word> {
        let stated = self.parts().0;
        let leads = |at: &usize| match stated[*at].role {
            Role::Means => !matter(&stated[..*at]).is_empty(),
            role => role == Role::Adopting,
        };
        matter(&stated[(0..stated.len()).find(leads)?..]).first().copied()
    }

    /// The side of a choice that it takes, and for what. A quantity's unit is no choice.
    fn side(&self) -> Option<(Role, Vec<&Word>)> {
        let stated = self.parts().0;
        let at = stated.iter().position(|word| matches!(word.role, Role::Side(..)))?;
        let subjects = [&stated[..at], &stated[at..]]
            .map(|words| matter(words).into_iter().filter(|word| word.role == Role::Plain).collect::<Vec<_>>());
        let subject = subjects.into_iter().find(|words| !words.is_empty()).unwrap_or_default();
        stated.iter().all(|word| !word.is_value).then_some((stated[at].role, subject))
    }

    fn has(&self, word: &Word) -> bool {
        self.words.iter().any(|own| own.key == word.key)
    }

    fn topic(&self) -> impl Iterator<Item = &Word> {
        self.words.iter().filter(|word| word.weight > 0.0 && !word.is_value)
    }
}

struct Pair<'a> {
    ours: &'a Clause,
    theirs: &'a Clause,
    our_note: &'a Claims,
    their_note: &'a Claims,
    code: Option<&'a [String]>,
}

impl Pair<'_> {
    /// Whether theirs affirms what ours denies. `before` is our clause before, on which a bare "not 302" leans.
    fn is_denial(&self, before: &[Word]) -> bool {
        let (stated, negated) = self.ours.parts();
        let before = if weight(stated) > 0.0 { &[][..] } else { before };
        let is_new = |word: &&Word| word.weight > 0.0 && !before.iter().chain(stated).any(|said| said.key == word.key);
        let mut negated: Vec<&Word> = negated.iter().filter(is_new).collect();
        if self.ours.is_denied_backwards {
            negated.reverse();
        }
        let is_enough = |count: &usize| weight(negated[..*count].iter().copied()) >= DENIED_WORDS;
        let denied = &negated[..(1..negated.len()).find(is_enough).unwrap_or(negated.len())];
        let Some(first) = denied.first() else { return false };
        let affirms = |word: &Word| self.theirs.has(word) && !self.their_note.denied.contains(&word.key);
        let affirmed = weight(denied.iter().copied().filter(|word| affirms(word)));
        if !(self.ours.is_denied_backwards || affirms(first)) || affirmed < MOST * weight(denied.iter().copied()) {
            return false;
        }
        // A note that names our choice first, and then what we reject, gives a reason for it.
        let place = |word: &Word| self.their_note.affirmed.get(&word.key).copied().unwrap_or(usize::MAX);
        if before.iter().rfind(|word| word.weight > 0.0).is_some_and(|chosen| place(chosen) < place(first)) {
            return false;
        }
        let all = || before.iter().chain(&self.ours.words);
        let (shared, ours, theirs) =
            (weight(all().filter(|word| self.theirs.has(word))), weight(all()), weight(&self.theirs.words));
        match self.code {
            Some(_) => first.is_value || shared >= 2.0,
            None => {
                shared >= 2.0
                    && shared >= 0.5 * ours.min(theirs)
                    && (shared >= 3.0 || shared >= MOST * ours.max(theirs))
            }
        }
    }

    /// Whether ours does nothing but ban what theirs brings in. Later in a note, a bare "not X" is only a contrast.
    fn is_ban(&self, opens_note: bool) -> bool {
        let ((stated, negated), ours) = (self.ours.parts(), matter(&self.ours.words));
        let has_verb = negated.iter().any(|word| word.role == Role::Adopting);
        let is_ban = matter(stated).is_empty() && (has_verb || opens_note) || matter(negated).is_empty() && has_verb;
        let is_it = |(banned, adopted): (&&Word, &Word)| {
            banned.key == adopted.key && !self.their_note.denied.contains(&adopted.key)
        };
        self.ours.denied_from.is_some()
            && is_ban
            && ours.first().zip(self.theirs.adopted()).is_some_and(is_it)
            && one_covers(&ours, &matter(self.theirs.parts().0))
    }

    /// Whether they settle one choice differently for the same thing. On the same code, one need not name the thing.
    fn is_other_side(&self) -> bool {
        let Some(((ours, our_subject), (theirs, their_subject))) = self.ours.side().zip(self.theirs.side()) else {
            return false;
        };
        let is_named = |subject: &[&Word]| !subject.is_empty() || self.code.is_some();
        matches!((ours, theirs), (Role::Side(a, x), Role::Side(b, y)) if a == b && x != y)
            && !self.our_note.takes(theirs)
            && !self.their_note.takes(ours)
            && is_named(&our_subject)
            && is_named(&their_subject)
            && one_covers(&our_subject, &their_subject)
    }

    /// Whether they are alike but for a value, one word, or the order of two.
    fn is_variant(&self) -> bool {
        let (ours, theirs) = (&self.ours.words, &self.theirs.words);
        let common = || self.ours.topic().filter(|word| self.theirs.has(word));
        let (shared, our_size, their_size) = (weight(common()), weight(self.ours.topic()), weight(self.theirs.topic()));
        if shared < 1.0 {
            return false;
        }
        let our_own: Vec<usize> = (0..ours.len()).filter(|at| self.their_note.lacks(&ours[*at])).collect();
        let their_own: Vec<usize> = (0..theirs.len()).filter(|at| self.our_note.lacks(&theirs[*at])).collect();
        let is_one_subject = [(ours, &our_own), (theirs, &their_own)]
            .iter()
            .any(|(words, own)| own.first() != Some(&0) || words[0].is_value);

        let values_differ =
            our_own.iter().any(|at| ours[*at].is_value) && their_own.iter().any(|at| theirs[*at].is_value);
        let is_one_matter = match self.code {
            Some(_) => shared >= 0.5 * our_size.min(their_size),
            None => is_one_subject && shared >= 2.0 && shared >= 0.5 * our_size.max(their_size),
        };

        // Every note on a symbol may start with its name.
        let is_only_named = self.code.is_some_and(|name| common().all(|word| name.contains(&word.key)));
        let follows_the_same = |at: &usize| {
            *at > 0 && their_own.iter().any(|other| *other > 0 && theirs[other - 1].key == ours[at - 1].key)
        };
        let has_another_word = weight(our_own.iter().map(|at| &ours[*at])) <= 1.0
            && our_own.first().is_some_and(follows_the_same)
            && shared >= 2.0
            && shared >= MOST * our_size
            && is_one_subject
            && !is_only_named;

        let different: Vec<(&Word, &Word)> = ours.iter().zip(theirs).filter(|(a, b)| a.key != b.key).collect();
        let is_swapped = matches!(different[..], [(a, b), (c, d)] if a == d && b == c) && ours.len() == theirs.len();

        values_differ && is_one_matter || has_another_word || is_swapped && shared >= 3.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of the pairs in a set with a label: how many clash, and how many there are.
    fn found(set: &str, label: &str) -> (usize, usize) {
        let rows = include_str!("pairs.tsv").lines().map(|line| line.split('\t').collect::<Vec<_>>());
        let clashes: Vec<bool> = rows
            .filter(|row| row.starts_with(&[set, label]))
            .map(|row| Claims::of(row[3]).clash_with(&Claims::of(row[4]), (row[2] == "code").then_some(&[][..])))
            .collect();
        let found = clashes.iter().filter(|clash| **clash).count();
        println!("{set}, {label}: {found} of {}", clashes.len());
        (found, clashes.len())
    }

    #[test]
    fn most_contradictions_are_found_and_hardly_a_further_note() {
        for (set, least_share) in [("tune", 0.8), ("test", 0.6), ("choice", 0.8)] {
            let ((clashes, all), (mistaken, _)) = (found(set, "clash"), found(set, "fine"));
            assert!(
                clashes as f32 >= least_share * all as f32 && mistaken <= 1,
                "{set}: {clashes} of {all}, {mistaken}"
            );
        }
    }

    #[test]
    fn a_ban_and_another_side_of_a_choice_need_few_words() {
        assert!(Claims::of("Use orjson").clash_with(&Claims::of("Do not add orjson"), None));
        let [cents, floats] = ["integer cents", "amounts are floats"].map(Claims::of);
        assert!(cents.clash_with(&floats, Some(&[])) && !cents.clash_with(&floats, None));
    }

    #[test]
    fn a_symbols_name_is_no_common_claim() {
        let [rounded, cached] = ["The invoice total is rounded.", "The invoice total is cached."].map(Claims::of);
        assert!(!rounded.clash_with(&cached, Some(&key_words("Invoice.total"))));
    }
}
