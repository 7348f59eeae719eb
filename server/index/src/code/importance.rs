//! Ranks symbols by how much the rest of the code leans on them: PageRank over who uses whose names.

use std::collections::{BTreeMap, HashMap, HashSet};

use tacit_model::{RelPath, Result};

use super::{CodeFile, CodeSymbol, FileId, Role, Snapshot};

/// The share of a file's rank that passes on to what it uses. Below the usual 0.85, or the lowest layer takes all.
const PASSED_ON: f32 = 0.5;
/// Each round halves the error.
const ROUNDS: usize = 12;
/// A file that uses few names must not pour all of its rank into them.
const LEAST_USES: f32 = 4.0;
/// `get` or `push` is mostly some other type's method, unless the file names this type too.
const UNOWNED_MEMBER: f32 = 0.1;
/// One plain word is often a built-in or another library's.
const PLAIN_WORD: f32 = 0.2;
/// A name defined in more files than this points at none of them.
const MOST_DEFINERS: usize = 8;
/// A symbol that no other file uses still has this share of its file's rank, as an entry point does.
const OWN_SHARE: f32 = 0.02;
/// With a focus, how much a file outside it starts with in all, against 1 inside.
const OUTSIDE_FOCUS: f32 = 0.02;
/// Tests and examples show what matters, but less than the product's own use.
const MINOR_USER: f32 = 0.25;
/// The product seldom calls its own entry points, but tests and examples do. Each adds this share of what a source file
/// starts with, however many other names it uses.
const ENTRY_POINT: f32 = 0.1;
/// What Go does not export is no part of an API, though its whole package can use it.
const UNEXPORTED: f32 = 0.2;
/// A module that more files open is a namespace, which would take a line in each.
const MOST_OPENERS: usize = 2;
/// Every object or collection has these, so a use says nothing of whose it is.
const UNIVERSAL: &str = "to_s to_str to_a to_h to_hash inspect respond_to? include? key? empty? each map size length \
    toString hashCode equals ToString GetHashCode Equals __toString";

#[derive(Clone, Debug)]
pub struct Important<'a> {
    pub file: &'a CodeFile,
    pub symbol: CodeSymbol,
    pub score: f32,
}

struct Use {
    user: FileId,
    /// A place in the list of symbols.
    symbol: usize,
    weight: f32,
    /// How surely it is a test's or an example's use of this very symbol.
    from_outside: f32,
}

impl Snapshot {
    /// The symbols of the project's own source and of the focus, most important first. What is in `focus` or used
    /// from there leads. `check` is called often, and an error from it ends the work.
    pub fn important(&self, focus: &[RelPath], check: &dyn Fn() -> Result<()>) -> Result<Vec<Important<'_>>> {
        let is_focus = |file: &CodeFile| focus.iter().any(|place| file.path.is_within(place));
        let mut symbols = Vec::new();
        for file in self.files().filter(|file| file.symbols > 0 && (file.role() == Role::Source || is_focus(file))) {
            check()?;
            let is_shown =
                |it: &CodeSymbol| !it.local && it.kind != "field" && Role::Source.of_symbol(&it.name) == Role::Source;
            // Overloads and the two halves of a property share a name, and the first stands for them.
            let mut seen = HashSet::new();
            let shown = self.symbols(file)?.into_iter().filter(|it| is_shown(it) && seen.insert(it.name.clone()));
            symbols.extend(shown.map(|symbol| Important { file, symbol, score: 0.0 }));
        }
        let mut symbols = without_namespaces(symbols);
        let uses = self.uses(&symbols, check)?;

        let parsed: Vec<_> = self.files().filter(|file| file.language.is_some()).collect();
        let focused = parsed.iter().filter(|file| is_focus(file)).count().max(1);
        let start = |file: &CodeFile| match (is_focus(file), file.role()) {
            (true, _) => 1.0 / focused as f32,
            (false, Role::Source) => OUTSIDE_FOCUS / parsed.len() as f32,
            (false, _) => MINOR_USER * OUTSIDE_FOCUS / parsed.len() as f32,
        };
        let start: HashMap<FileId, f32> = parsed.iter().map(|file| (file.id, start(file))).collect();
        let mut outgoing: HashMap<FileId, f32> = HashMap::new();
        uses.iter().for_each(|it| *outgoing.entry(it.user).or_default() += it.weight);
        let flow = |rank: &HashMap<FileId, f32>, it: &Use| {
            PASSED_ON * rank.get(&it.user).unwrap_or(&0.0) * it.weight / outgoing[&it.user].max(LEAST_USES)
        };
        let mut rank = start.clone();
        for _ in 0..ROUNDS {
            let mut next = start.clone();
            uses.iter().for_each(|it| *next.entry(symbols[it.symbol].file.id).or_default() += flow(&rank, it));
            rank = next;
        }
        let vote = ENTRY_POINT * OUTSIDE_FOCUS / parsed.len() as f32;
        uses.iter().for_each(|it| symbols[it.symbol].score += flow(&rank, it) + vote * it.from_outside);
        for it in &mut symbols {
            let own = if is_focus(it.file) { 1.0 } else { OWN_SHARE } * start.get(&it.file.id).unwrap_or(&0.0);
            let is_minor = it.symbol.data || it.symbol.name.contains('.') || it.symbol.name.starts_with('_');
            it.score += own * if is_minor { PLAIN_WORD } else { 1.0 };
            if family(it.file) == Some("Go") && it.symbol.short_name().starts_with(char::is_lowercase) {
                it.score *= UNEXPORTED;
            }
        }
        symbols.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(symbols)
    }

    fn uses(&self, symbols: &[Important<'_>], check: &dyn Fn() -> Result<()>) -> Result<Vec<Use>> {
        let mut by_name: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (place, it) in symbols.iter().enumerate().filter(|(_, it)| is_reachable(it)) {
            by_name.entry(it.symbol.short_name()).or_default().push(place);
        }
        let mut owner_users: HashMap<&str, HashSet<FileId>> = HashMap::new();
        let mut uses = Vec::new();
        for (name, places) in by_name {
            check()?;
            let definers: HashSet<FileId> = places.iter().map(|place| symbols[*place].file.id).collect();
            if definers.len() > MOST_DEFINERS || UNIVERSAL.split(' ').any(|known| known == name) {
                continue;
            }
            let mut users = self.files_using(name)?;
            users.retain(|user| !definers.contains(&user.id));
            let is_plain = name.trim_end_matches(['?', '!']).chars().all(char::is_lowercase) || name.len() < 3;
            let share = 1.0 / places.len() as f32;
            for place in places.into_iter().filter(|_| !users.is_empty()) {
                let Important { file, symbol, .. } = &symbols[place];
                let owners: Vec<&str> = symbol.name.rsplit('.').skip(1).collect();
                for owner in &owners {
                    if !owner_users.contains_key(owner) {
                        owner_users.insert(owner, self.files_using(owner)?.iter().map(|file| file.id).collect());
                    }
                }
                for user in users.iter().filter(|user| family(user) == family(file)) {
                    let is_owned = owners.is_empty() || owners.iter().any(|it| owner_users[it].contains(&user.id));
                    let share = share * if is_owned { 1.0 } else { UNOWNED_MEMBER };
                    let is_outside = matches!(user.role(), Role::Test | Role::Example) && name.len() >= 3;
                    uses.push(Use {
                        user: user.id,
                        symbol: place,
                        weight: share * if is_plain { PLAIN_WORD } else { 1.0 },
                        from_outside: if is_outside && !symbol.data { share } else { 0.0 },
                    });
                }
            }
        }
        Ok(uses)
    }
}

fn without_namespaces(mut symbols: Vec<Important<'_>>) -> Vec<Important<'_>> {
    let is_opened = |it: &Important<'_>| it.symbol.kind == "module" && family(it.file) != Some("Rust");
    let mut openers: HashMap<String, usize> = HashMap::new();
    symbols.iter().filter(|it| is_opened(it)).for_each(|it| *openers.entry(it.symbol.name.clone()).or_default() += 1);
    symbols.retain(|it| !is_opened(it) || openers[&it.symbol.name] <= MOST_OPENERS);
    symbols
}

/// Whether another file can mean this symbol when it uses the name.
fn is_reachable(Important { file, symbol, .. }: &Important<'_>) -> bool {
    let (head, is_top) = (symbol.signature.as_str(), !symbol.name.contains('.'));
    match family(file) {
        // A use of its name means the class.
        _ if symbol.kind == "method" && symbol.name.rsplit('.').nth(1) == Some(symbol.short_name()) => false,
        Some("Rust") if symbol.kind == "module" => false,
        Some("Rust") if is_top => head.starts_with("pub") || symbol.kind == "macro",
        Some("C") if is_top => !head.starts_with("static ") || file.path.extension().starts_with('h'),
        _ => !head.starts_with("private "),
    }
}

/// Languages that can use each other's names.
fn family(file: &CodeFile) -> Option<&str> {
    file.language.as_deref().map(|language| match language {
        "TypeScript" | "TSX" => "JavaScript",
        "C++" => "C",
        other => other,
    })
}
