//! Finds the paths and symbols that a document names and that no longer exist.
//!
//! Most missing names are examples, build products or other projects' files. So a name is rot only on evidence: git
//! shows that it was here, or it is stated plainly and would lie among files like it.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::LazyLock,
};

use rayon::prelude::*;
use regex::Regex;
use tacit_codemap::{
    Language,
    history::{Past, moved_folder},
    locate::Checkout,
};
use tacit_extract::mentions::{
    Form, Hedge, Mention, Named, has_extension, is_distinctive, is_prose, mentions, spellings,
};
use tacit_model::{Anchor, AnchorState, RelPath};

use super::change::Change;

/// Each file that had a lost name is parsed until one defines it, those that are named after it first.
const MOST_DEFINING_FILES: usize = 200;

/// The search for names ends with the round in which the last is found.
const FILES_A_ROUND: usize = 500;

/// Larger files are data.
const LARGEST_SEARCHED: u64 = 512 << 10;

/// On a line, usually in a comment, this keeps its names from being checked.
const EXCUSE: &str = "tacit-ignore";

/// An ADR's other sections tell how things were or might have been.
const DECIDING_SECTIONS: [&str; 3] = ["decision", "outcome", "what"];

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"(^|[/_.-])(?i:foo|bar|baz|my|your|some|examples?|sample|name|path|file|new|feature|local|x+|n+|y{4})([A-Z/_.-]|$)";
    Regex::new(&format!("(?-u){words}")).expect("a constant pattern")
});

static DONE_AWAY: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"\b(been|was|were|is|are|we|have|has) (\w+ )?(removed|deleted|dropped|retired|renamed)\b|\bno longer exists?\b";
    Regex::new(&format!("(?i-u){words}")).expect("a constant pattern")
});

/// A file that agents obey.
pub(super) struct Document {
    pub path: RelPath,
    pub markdown: String,
    /// An ADR also names what is planned and what it does away with.
    pub is_adr: bool,
}

pub(super) struct Rot {
    pub path: RelPath,
    pub line: u32,
    /// As the document has it.
    pub name: String,
    pub is_symbol: bool,
    /// What it is called now, if that is certain.
    pub now: Option<String>,
}

/// With it come the files whose text showed that a name still exists.
pub(super) fn rot(
    checkout: &Checkout,
    documents: &[Document],
    change: Option<&Change>,
) -> (Vec<Rot>, BTreeSet<RelPath>) {
    let claims: Vec<Vec<Mention>> = documents.iter().map(claims).collect();
    let named_file = |mention: &Mention| match &mention.named {
        Named::Path { path, symbol: Some(_) } => path.parse().ok(),
        _ => None,
    };
    let mut witnesses = claims.iter().flatten().filter_map(named_file).collect();
    let lost = lost_words(checkout, claims.iter().flatten().filter_map(symbol_of).collect(), &mut witnesses);
    let taken = change.map(|change| taken_by(change, &lost)).unwrap_or_default();
    let of_document = |(document, claims): (&Document, &Vec<Mention>)| {
        let is_missing = |mention: &&Mention| match &mention.named {
            Named::Path { path, symbol: None } => !exists(checkout, &document.path, path),
            Named::Path { path, symbol: Some(_) } => {
                !exists(checkout, &document.path, path) || lacks(checkout, mention)
            }
            Named::Symbol(_) => symbol_of(mention).is_some_and(|word| lost.contains(word)),
        };
        let missing = claims.iter().filter(is_missing).collect();
        // Judging takes git's blame, so old faults are dropped first.
        judge(
            checkout,
            document,
            match change {
                Some(change) => broken_by(change, document, missing, &taken),
                None => missing,
            },
        )
    };
    (documents.par_iter().zip(&claims).flat_map_iter(of_document).collect(), witnesses)
}

/// The names that a document says exist.
fn claims(document: &Document) -> Vec<Mention> {
    let is_claim = |mention: &Mention| match document.is_adr {
        true => mention.hedge == Hedge::None && DECIDING_SECTIONS.iter().any(|name| mention.section.contains(name)),
        false => mention.hedge != Hedge::Past,
    };
    let lines: Vec<&str> = document.markdown.lines().collect();
    let is_excused = |mention: &Mention| lines.get(mention.line as usize - 1).is_some_and(|line| line.contains(EXCUSE));
    // An ADR is amended with a note, and its first text is left standing. The sentence may wrap.
    let tells_of_removal = |mention: &&Mention| {
        let near = lines.iter().skip((mention.line as usize).saturating_sub(2)).take(3);
        mention.hedge == Hedge::Past && DONE_AWAY.is_match(&near.map(|line| line.trim()).collect::<Vec<_>>().join(" "))
    };
    let all = mentions(&document.markdown);
    let removed: Vec<&Named> =
        all.iter().filter(|_| document.is_adr).filter(tells_of_removal).map(|mention| &mention.named).collect();
    let stands = |mention: &&Mention| is_claim(mention) && !is_excused(mention) && !removed.contains(&&mention.named);
    all.iter().filter(stands).cloned().collect()
}

/// Those of the `missing` names that the document did not claim before a change, or that existed then.
fn broken_by<'a>(
    change: &Change,
    document: &Document,
    missing: Vec<&'a Mention>,
    taken: &HashSet<&str>,
) -> Vec<&'a Mention> {
    let Some(before) = (!missing.is_empty()).then(|| change.document_before(document)).flatten() else {
        return missing;
    };
    let (claimed, files) = (claims(&before), change.checkout.files_in(&change.base));
    let existed = |mention: &Mention| match &mention.named {
        Named::Path { path, symbol: Some(symbol) } if exists(change.checkout, &document.path, path) => {
            let code = path.parse().ok().and_then(|path| change.checkout.committed(&change.base, &path));
            code.is_some_and(|code| spellings(symbol).any(|name| code.line_with(name).is_some()))
        }
        Named::Path { path, .. } => {
            let readings = readings(&before.path, path);
            is_among(&files, &readings, path) || files.iter().any(|file| readings.iter().any(|it| file.is_within(it)))
        }
        Named::Symbol(_) => symbol_of(mention).is_some_and(|word| taken.contains(word)),
    };
    missing.into_iter().filter(|it| existed(it) || claimed.iter().all(|old| old.named != it.named)).collect()
}

/// Those of the `lost` words that a change took out of the code.
fn taken_by<'a>(change: &Change, lost: &HashSet<&'a str>) -> HashSet<&'a str> {
    let (mut taken, past) = (HashSet::new(), change.checkout.past().filter(|_| !lost.is_empty()));
    for text in change.files.iter().filter(|path| !is_prose(path)).filter_map(|path| past?.file(&change.base, path)) {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        taken
            .extend(words.filter(|_| text.len() as u64 <= LARGEST_SEARCHED).filter_map(|word| lost.get(word).copied()));
    }
    taken
}

fn judge(checkout: &Checkout, document: &Document, missing: Vec<&Mention>) -> Vec<Rot> {
    let past = checkout.past().filter(|_| !missing.is_empty());
    let blamed = past.map(|past| past.blame_in_file(&document.path)).unwrap_or_default();
    let saved = past.and_then(|_| checkout.text(&document.path)).unwrap_or_default();
    let mut found: Vec<Rot> = Vec::new();
    for mention in missing {
        // The commit that wrote the line, when the name was presumably right.
        let line = saved.lines().nth(mention.line as usize - 1).unwrap_or_default().trim();
        let written =
            blamed.iter().filter(|blamed| blamed.text.trim() == line).min_by_key(|it| it.line.abs_diff(mention.line));
        let then = past.map(|past| (past, written.map_or("HEAD", |blamed| blamed.commit.as_str())));
        let (name, is_symbol, verdict) = match &mention.named {
            Named::Path { path, symbol: Some(symbol) } if exists(checkout, &document.path, path) => {
                let renamed = then.and_then(|then| lost_symbol(checkout, then, symbol));
                (
                    Anchor::short_name(symbol),
                    true,
                    renamed.or((!document.is_adr && mention.hedge == Hedge::None).then_some(None)),
                )
            }
            Named::Path { path, .. } => {
                let is_ignored =
                    || past.is_some_and(|past| readings(&document.path, path).iter().any(|path| past.ignores(path)));
                (path.as_str(), false, lost_path(checkout, document, mention, path, then).filter(|_| !is_ignored()))
            }
            Named::Symbol(symbol) => {
                (Anchor::short_name(symbol), true, then.and_then(|then| lost_symbol(checkout, then, symbol)))
            }
        };
        if let Some(now) = verdict.filter(|_| !found.iter().any(|rot| rot.line == mention.line && rot.name == name)) {
            found.push(Rot { path: document.path.clone(), line: mention.line, name: name.to_owned(), is_symbol, now });
        }
    }
    found
}

fn symbol_of(mention: &Mention) -> Option<&str> {
    let Named::Symbol(symbol) = &mention.named else { return None };
    spellings(Anchor::short_name(symbol)).last().filter(|name| mention.form == Form::Code && is_distinctive(name))
}

/// Those of `words` that no file has, documents aside. For each of the others, one file that has it joins `witnesses`.
fn lost_words<'a>(
    checkout: &Checkout,
    mut words: HashSet<&'a str>,
    witnesses: &mut BTreeSet<RelPath>,
) -> HashSet<&'a str> {
    if words.is_empty() || checkout.past().is_none() {
        return HashSet::new();
    }
    let code = checkout.files().iter().filter(|path| !is_prose(path));
    // Nearly every name is in the source, and the rest of a repository may be mostly data.
    let (source, rest): (Vec<&RelPath>, Vec<&RelPath>) = code.partition(|path| Language::of(path).is_some());
    for files in source.chunks(FILES_A_ROUND).chain(rest.chunks(FILES_A_ROUND)) {
        let Ok(any) = Regex::new(&format!(r"(?-u)\b(?:{})\b", Vec::from_iter(words.iter().copied()).join("|"))) else {
            return HashSet::new();
        };
        let in_file = |path: &&RelPath| {
            let text = checkout.text_within(path, LARGEST_SEARCHED).unwrap_or_default();
            let found = any.find_iter(&text).filter_map(|word| words.get(word.as_str()).copied());
            found.collect::<HashSet<&str>>().into_iter().map(|word| (word, (*path).clone())).collect::<Vec<_>>()
        };
        let present: HashMap<&str, RelPath> = files.par_iter().flat_map_iter(in_file).collect();
        words.retain(|word| !present.contains_key(word));
        witnesses.extend(present.into_values());
        if words.is_empty() {
            break;
        }
    }
    words
}

/// Whether the file of `path#Symbol` does not even have the word.
fn lacks(checkout: &Checkout, mention: &Mention) -> bool {
    let Named::Path { path, symbol: Some(symbol) } = &mention.named else { return false };
    let code = path.parse().ok().and_then(|path| checkout.code(&path));
    code.is_some_and(|code| {
        code.file.language().is_some() && spellings(symbol).all(|name| code.line_with(name).is_none())
    })
}

/// `Some` if the project defined the symbol then, with its new name if it was only renamed.
fn lost_symbol(checkout: &Checkout, (past, commit): (Past, &str), dotted: &str) -> Option<Option<String>> {
    let name = Anchor::short_name(dotted);
    let word = spellings(name).last()?;
    let lives_outside = checkout.left_out_with(word).iter().any(|path| !is_prose(path));
    if lives_outside || !checkout.left_out().is_empty() && checkout.gap().is_some() {
        return None;
    }
    let mut files = past.files_with(commit, word);
    files.sort_by_key(|path| !dotted.split('.').any(|part| part.eq_ignore_ascii_case(path.stem())));
    let mut sources = files.iter().filter(|path| Language::of(path).is_some()).take(MOST_DEFINING_FILES);
    let anchor = sources.find_map(|path| {
        let code = checkout.committed(commit, path)?;
        let symbol = spellings(name).flat_map(|name| code.file.find(name)).find(|symbol| !symbol.local)?;
        let fingerprint = Some(code.tokens().of_symbols(code.named(&symbol.name)).to_string());
        Some(Anchor {
            path: path.clone(),
            symbol: Some(symbol.name.clone()),
            lines: None,
            fingerprint,
            commit: Some(commit.into()),
        })
    })?;
    let moved = checkout.locate(&anchor).filter(|location| location.state == AnchorState::Moved);
    // A macro's `!` is written after its new name too.
    let mark = name.strip_prefix(Anchor::short_name(anchor.symbol.as_ref()?)).unwrap_or_default();
    Some(
        moved
            .and_then(|location| location.symbol)
            .map(|now| Anchor::short_name(&now).to_owned() + mark)
            .filter(|now| now != name),
    )
}

/// The path from the top of the project, and from the document's own folder.
fn readings(document: &RelPath, written: &str) -> Vec<RelPath> {
    let mut readings: Vec<RelPath> = [written.parse(), document.parent().join(written)].into_iter().flatten().collect();
    readings.dedup();
    readings
}

/// The files or folders that `written` may mean: any whose path ends so, with or without its extension.
fn meant(files: &[RelPath], written: &str) -> Vec<RelPath> {
    let tail = written.trim_start_matches("./").trim_end_matches('/');
    let ends_in = |file: &RelPath| {
        let path = file.as_str();
        let starts_part = |at: &usize| *at == 0 || path[..*at].ends_with('/');
        let ends = path.match_indices(tail).map(|(at, _)| at).filter(starts_part).map(|at| at + tail.len());
        ends.into_iter().find_map(|end| match &path[end..] {
            rest if rest.is_empty() || rest.starts_with('/') => path[..end].parse().ok(),
            rest if rest.starts_with('.') && !rest.contains('/') => Some(file.clone()),
            _ => None,
        })
    };
    let mut meant: Vec<RelPath> = files.iter().filter_map(ends_in).collect();
    meant.dedup();
    meant
}

fn exists(checkout: &Checkout, document: &RelPath, written: &str) -> bool {
    let readings = readings(document, written);
    readings.iter().any(|path| checkout.has(path)) || is_among(&checkout.all_files(), &readings, written)
}

fn is_among(files: &[RelPath], readings: &[RelPath], written: &str) -> bool {
    // Git lists a submodule as it does a file, and what is in it may not be checked out.
    let in_submodule = |path: &RelPath| files.iter().any(|file| path.is_within(file));
    // TypeScript imports name the file that it compiles to.
    let source = written.strip_suffix(".js").map(|stem| format!("{stem}.ts"));
    readings.is_empty()
        || readings.iter().any(in_submodule)
        || [Some(written), source.as_deref()].into_iter().flatten().any(|path| !meant(files, path).is_empty())
}

/// `Some` if a missing path is rot, with its new path if it was only renamed.
fn lost_path(
    checkout: &Checkout,
    document: &Document,
    mention: &Mention,
    written: &str,
    then: Option<(Past, &str)>,
) -> Option<Option<String>> {
    let readings = readings(&document.path, written);
    let is_plain = !document.is_adr && mention.hedge == Hedge::None;
    if let Some((past, commit)) = then {
        let before = checkout.files_in(commit);
        let old = readings.iter().find(|path| before.iter().any(|file| file.is_within(path))).cloned();
        let by_tail = || {
            Some(meant(&before, written))
                .filter(|meant| meant.len() == 1 && mention.form != Form::Bare && mention.hedge == Hedge::None)?
                .pop()
        };
        if let Some(old) = old.or_else(by_tail) {
            let renamed =
                checkout.renames_since(commit).iter().find(|(from, _)| *from == old).map(|(_, to)| to.clone());
            let new = renamed.or_else(|| moved_folder(&old, &before, &checkout.all_files()));
            let is_from_top = written.parse().is_ok_and(|path: RelPath| path == old) || !readings.contains(&old);
            let from = if is_from_top { RelPath::default() } else { document.path.parent() };
            return Some(new.map(|new| respelled(&new, &from, written)));
        }
        if is_plain && written.contains('/') && readings.iter().any(|path| !past.versions(path, 1).is_empty()) {
            return Some(None);
        }
    }
    let is_among_its_like = |path: &RelPath| {
        checkout.files().iter().any(|file| file.parent() == path.parent() && file.extension() == path.extension())
    };
    // A tool's hidden folder has files that each user may or may not make.
    let is_tools = written.split('/').any(|part| part.starts_with('.') && !matches!(part, "." | ".."));
    let is_set_off = mention.form == Form::Link || mention.form == Form::Code && written.contains('/') && !is_tools;
    (is_plain
        && is_set_off
        && has_extension(written)
        && !PLACEHOLDER.is_match(written)
        && readings.iter().any(is_among_its_like))
    .then_some(None)
}

/// `new` from `folder`, in the manner of `written`.
fn respelled(new: &RelPath, folder: &RelPath, written: &str) -> String {
    let shared = new.parts().zip(folder.parts()).take_while(|(ours, theirs)| ours == theirs).count();
    let parts: Vec<&str> = folder.parts().skip(shared).map(|_| "..").chain(new.parts().skip(shared)).collect();
    let start = if written.starts_with("./") && parts.first() != Some(&"..") { "./" } else { "" };
    format!("{start}{}{}", parts.join("/"), if written.ends_with('/') { "/" } else { "" })
}
