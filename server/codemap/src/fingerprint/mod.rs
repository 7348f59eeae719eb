//! Digests of code that a formatter cannot change and a real edit does.

mod literal;
mod plain;
mod strings;
mod syntax;

use std::{collections::HashMap, fmt, ops::Range};

use tacit_model::{Digest, Lines, RelPath};

use crate::{ParsedFile, Symbol, SymbolKind};

/// Raise this with any change to the tokens. Anchors of another scheme are then resolved by name.
const SCHEME: &str = "1:";
const DIGEST_DIGITS: usize = 16;
const HEAD_DIGITS: usize = 8;
/// An odd multiplier for the rolling hash with which a range of lines is found again in one pass.
const ROLL: u64 = 0x9e37_79b9_7f4a_7c15;
/// Stand for nesting that the text shows by precedence or indentation.
const OPEN: &str = "\u{1}";
const CLOSE: &str = "\u{2}";
const OWN_NAME: &str = "\u{3}";
/// Starts a token for what the code means and does not spell out.
const IMPLIED: &str = "\u{4}";

/// `<scheme>:<digest>`. The digest of a range of lines ends with its number of tokens, and that of one overload
/// with a digest of its head.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(String);

impl Fingerprint {
    /// `None` for another scheme, with which nothing can be compared.
    pub fn read(text: &str) -> Option<Self> {
        let digest = text.trim().strip_prefix(SCHEME)?;
        let is_digest = digest.len() >= DIGEST_DIGITS && digest.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_digest.then(|| Self(digest.to_ascii_lowercase()))
    }

    /// For a file that is not text.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Digest::of(bytes).short())
    }

    /// How many tokens a range of lines had.
    pub fn length(&self) -> usize {
        usize::from_str_radix(&self.0[DIGEST_DIGITS..], 16).unwrap_or(0)
    }

    /// With what tells an overload from the others once its code is edited.
    pub fn with_head(&self, head: &str) -> Self {
        Self(format!("{}{}", self.code().0, &Digest::of(head).short()[..HEAD_DIGITS]))
    }

    /// Of a symbol's code alone.
    pub fn code(&self) -> Self {
        Self(self.0[..DIGEST_DIGITS].to_owned())
    }

    /// Whether a symbol's fingerprint is that of one overload among several.
    pub fn has_head(&self) -> bool {
        self.0.len() > DIGEST_DIGITS
    }

    fn of_words(words: &[&str]) -> Self {
        Self::of_bytes(words.join("\0").as_bytes())
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}", self.0)
    }
}

#[derive(Clone, Debug)]
struct Token {
    text: String,
    byte: usize,
    lines: Lines,
    /// Part of an import, which formatters put in order.
    imported: bool,
}

impl Token {
    fn is_nesting(&self) -> bool {
        self.text == OPEN || self.text == CLOSE
    }

    /// FNV-1a, which unlike the standard hasher is the same in every release.
    fn hash(&self) -> u64 {
        self.text
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    }
}

/// A file's code without what formatters change.
#[derive(Clone, Debug)]
pub struct Tokens {
    tokens: Vec<Token>,
    /// Whether a method calls itself by its bare name, as in Java.
    implicit_self: bool,
}

impl Tokens {
    pub fn of(path: &RelPath, file: &ParsedFile) -> Self {
        let Some((language, tree)) = file.language().zip(file.tree()) else {
            return Self { tokens: plain::tokens(&path.extension(), file.text()), implicit_self: false };
        };
        let implicit_self = matches!(language.id, "java" | "csharp" | "cpp" | "ruby");
        Self { tokens: syntax::tokens(language.id, tree.root_node(), file.text()), implicit_self }
    }

    pub fn of_file(&self) -> Fingerprint {
        Fingerprint::of_words(&in_order(&self.tokens, |_, token| Some(&token.text)))
    }

    pub fn of_symbol(&self, symbol: &Symbol) -> Fingerprint {
        Fingerprint::of_words(&self.words_of(symbol))
    }

    /// Of all the overloads of a name, in any order.
    pub fn of_symbols<'a>(&self, symbols: impl IntoIterator<Item = &'a Symbol>) -> Fingerprint {
        let mut each: Vec<String> = symbols.into_iter().map(|symbol| self.of_symbol(symbol).0).collect();
        each.sort_unstable();
        if each.len() == 1 { Fingerprint(each.remove(0)) } else { Fingerprint::of_bytes(each.concat().as_bytes()) }
    }

    /// A symbol's tokens without its own name and its parent's.
    pub fn words_of(&self, symbol: &Symbol) -> Vec<&str> {
        let tokens = self.within(symbol.lead..symbol.bytes.end);
        let (name, owners) = (symbol.short_name(), || symbol.name.rsplit('.').skip(1));
        let text_at = |index: Option<usize>| index.and_then(|index| tokens.get(index)).map_or("", |token| &token.text);
        let names_itself = |index: usize| {
            let is_use = !symbol.kind.is_data() && (!symbol.kind.is_callable() || text_at(Some(index + 1)) == "(");
            is_use
                && match text_at(index.checked_sub(1)) {
                    "." | "::" | "->" => matches!(text_at(index.checked_sub(2)), "self" | "Self" | "this" | "cls"),
                    _ => symbol.kind != SymbolKind::Method || self.implicit_self,
                }
        };
        // Ruby's `attr_reader :a, :b` declares each name apart.
        let is_attribute =
            symbol.kind == SymbolKind::Field && text_at(Some(0)).starts_with("attr_") && text_at(Some(1)) == OPEN;
        in_order(tokens, |index, token| {
            // Go's receiver and C++'s `Invoice::` stand before the name.
            let is_owner = |text: &str| token.byte < symbol.name_bytes.start && owners().any(|owner| owner == text);
            if token.text.starts_with(IMPLIED) {
                Some(&token.text)
            } else if is_attribute && (token.text.starts_with(':') || token.text == ",") {
                None
            } else if symbol.name_bytes.contains(&token.byte) || token.text == name && names_itself(index) {
                Some(OWN_NAME)
            } else if is_owner(&token.text) || token.text == "::" && is_owner(text_at(index.checked_sub(1))) {
                None
            } else {
                Some(&token.text)
            }
        })
    }

    /// `None` if the lines hold no code.
    pub fn of_lines(&self, lines: Lines) -> Option<Fingerprint> {
        let start = self.tokens.iter().position(|token| token.lines.last >= lines.first)?;
        let count = self.tokens[start..].iter().take_while(|token| token.lines.first <= lines.last).count();
        let tokens = trimmed(&self.tokens[start..start + count]);
        let hash = tokens.iter().fold(0u64, |hash, token| hash.wrapping_mul(ROLL).wrapping_add(token.hash()));
        (!tokens.is_empty()).then(|| Fingerprint(format!("{hash:016x}{:x}", tokens.len())))
    }

    /// Each place that has the code of which `of_lines` gave this fingerprint.
    pub fn find_lines(&self, Fingerprint(digest): &Fingerprint) -> Vec<Lines> {
        let (wanted, count) = digest.split_at(DIGEST_DIGITS);
        let (Ok(wanted), Ok(count @ 1..)) = (u64::from_str_radix(wanted, 16), u32::from_str_radix(count, 16)) else {
            return Vec::new();
        };
        let (oldest, count) = (ROLL.wrapping_pow(count), count as usize);
        let (mut hash, mut found) = (0u64, Vec::new());
        for (index, token) in self.tokens.iter().enumerate() {
            hash = hash.wrapping_mul(ROLL).wrapping_add(token.hash());
            if let Some(left) = index.checked_sub(count) {
                hash = hash.wrapping_sub(self.tokens[left].hash().wrapping_mul(oldest));
            }
            if hash == wanted && index + 1 >= count {
                found.push(Lines { first: self.tokens[index + 1 - count].lines.first, last: token.lines.last });
            }
        }
        found
    }

    /// Those of `lines` that hold no code, but at most a comment or a docstring.
    pub fn prose_lines(&self, lines: Lines) -> Vec<u32> {
        let code: Vec<Lines> =
            self.tokens.iter().filter(|token| !token.is_nesting()).map(|token| token.lines).collect();
        let has_code =
            |line: u32| code.get(code.partition_point(|code| code.last < line)).is_some_and(|code| code.contains(line));
        (lines.first..=lines.last).filter(|line| !has_code(*line)).collect()
    }

    fn within(&self, bytes: Range<usize>) -> &[Token] {
        let index = |byte| self.tokens.partition_point(|token| token.byte < byte);
        trimmed(self.tokens.get(index(bytes.start)..index(bytes.end)).unwrap_or_default())
    }
}

/// Nesting at the edges belongs to the code around.
fn trimmed(tokens: &[Token]) -> &[Token] {
    let start = tokens.iter().take_while(|token| token.is_nesting()).count();
    &tokens[start..tokens.iter().rposition(|token| !token.is_nesting()).map_or(start, |last| last + 1)]
}

/// The word for each token, with each run of imports sorted.
fn in_order<'a>(tokens: &'a [Token], word: impl Fn(usize, &'a Token) -> Option<&'a str>) -> Vec<&'a str> {
    let words = tokens.iter().enumerate().filter_map(|(index, token)| Some((token.imported, word(index, token)?)));
    let mut words: Vec<(bool, &str)> = words.collect();
    words.chunk_by_mut(|a, b| a.0 && b.0).for_each(<[_]>::sort_unstable);
    words.into_iter().map(|(_, word)| word).collect()
}

/// From 0 to 1: the share of pairs of neighbouring words that two pieces of code have in common.
pub fn likeness<A: AsRef<str>, B: AsRef<str>>(one: &[A], other: &[B]) -> f32 {
    let mut pairs: HashMap<(&str, &str), usize> = HashMap::new();
    one.windows(2).for_each(|pair| *pairs.entry((pair[0].as_ref(), pair[1].as_ref())).or_default() += 1);
    let mut shared = 0;
    for pair in other.windows(2) {
        if let Some(left @ 1..) = pairs.get_mut(&(pair[0].as_ref(), pair[1].as_ref())) {
            *left -= 1;
            shared += 2;
        }
    }
    shared as f32 / (one.len() + other.len()).saturating_sub(2).max(1) as f32
}

#[cfg(test)]
mod tests;
