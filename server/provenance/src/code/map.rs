//! An outline of the symbols that matter most, within a budget of characters.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use tacit_index::code::{CodeSymbol, Important, Snapshot};
use tacit_knowledge::{Catalog, catalog::not_found};
use tacit_model::{Code, Error, Folder, Purpose, RelPath, Result};
use tacit_project::Call;

use super::{
    ask_code,
    outline::{line, outline},
};

/// About 1,500 tokens: room for the hundred or so names that a newcomer needs first.
const DEFAULT_CHARS: usize = 6000;

/// The closing note and one file must fit.
const FEWEST_CHARS: usize = 200;

/// Kept free for the note that the map is partial.
const NOTE_CHARS: usize = 100;

/// Each further symbol of a file keeps this much of its score, so that one large file does not fill the map.
const REPEAT_WEIGHT: f32 = 0.9;

/// Once this many have not fitted, the room that is left is not worth a search.
const MOST_MISSES: usize = 20;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Map {
    /// Files or folders, as typed. They and what they use come first.
    pub focus: Vec<String>,
    pub max_chars: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Mapped {
    pub text: String,
    /// Whether the budget left symbols out.
    pub partial: bool,
    pub files: usize,
    pub symbols: usize,
    pub total_files: usize,
    pub total_symbols: usize,
}

pub fn map(catalog: &Catalog, call: &Call, request: Map) -> Result<Mapped> {
    let project = catalog.require_project()?;
    if !catalog.view(call, Purpose::List)?.enters(catalog.own.origin, Folder::Code) {
        return Err(not_found("code"));
    }
    let budget = request.max_chars.unwrap_or(DEFAULT_CHARS);
    if budget < FEWEST_CHARS {
        return Err(Error::invalid(
            format!("no map fits in {budget} characters"),
            format!("Allow at least {FEWEST_CHARS}."),
        ));
    }
    let focus =
        request.focus.iter().map(|typed| project.typed_path(&catalog.folder, typed)).collect::<Result<Vec<_>>>()?;
    ask_code(catalog, call, project, |snapshot| {
        if let Some(place) = focus.iter().find(|place| !snapshot.files().any(|file| file.path.is_within(place))) {
            let hint = "Check the path. `tacit status` says which files are skipped.";
            return Err(Error::new(Code::NotFound, format!("no indexed file is at {place}"), hint));
        }
        Ok(draw(&ranked(snapshot, call, &focus)?, budget))
    })
}

fn ranked<'a>(snapshot: &'a Snapshot, call: &Call, focus: &[RelPath]) -> Result<Vec<Important<'a>>> {
    let mut symbols = snapshot.important(focus, &|| call.check())?;
    let mut weights: HashMap<&RelPath, f32> = HashMap::new();
    for it in symbols.iter_mut().filter(|it| !focus.contains(&it.file.path)) {
        let weight = weights.entry(&it.file.path).or_insert(1.0);
        it.score *= *weight;
        *weight *= REPEAT_WEIGHT;
    }
    symbols.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(symbols)
}

fn draw(ranked: &[Important<'_>], budget: usize) -> Mapped {
    let total_files = ranked.iter().map(|it| &it.file.path).collect::<HashSet<_>>().len();
    let count = |chosen: &Chosen<'_>| chosen.values().map(Vec::len).sum::<usize>();
    let mut chosen = choose(ranked, budget);
    let partial = count(&chosen) < ranked.len();
    if partial {
        chosen = choose(ranked, budget - NOTE_CHARS);
    }
    let (files, symbols, total_symbols) = (chosen.len(), count(&chosen), ranked.len());
    let mut text = String::new();
    for (path, mut symbols) in chosen {
        symbols.sort_by_key(|symbol| symbol.line);
        text += &format!("{path}\n{}", outline(&symbols));
    }
    if partial {
        text += &format!(
            "\nPartial: {symbols} of {total_symbols} symbols, in {files} of {total_files} files. Ranked by references.\n"
        );
    } else if ranked.is_empty() {
        text += "No symbols: this project has no source in a language that Tacit parses.\n";
    }
    Mapped { text, partial, files, symbols, total_files, total_symbols }
}

type Chosen<'a> = BTreeMap<&'a RelPath, Vec<&'a CodeSymbol>>;

/// Takes symbols in order while they fit, each with the types that hold it.
fn choose<'a>(ranked: &'a [Important<'a>], mut room: usize) -> Chosen<'a> {
    let by_name: HashMap<_, _> =
        ranked.iter().map(|it| ((&it.file.path, it.symbol.name.as_str()), &it.symbol)).collect();
    let (mut chosen, mut taken, mut misses) = (Chosen::new(), HashSet::new(), 0);
    for Important { file, symbol, .. } in ranked {
        let path = &file.path;
        let named = |name: &'a str| by_name.get(&(path, name)).copied();
        let owners = |symbol: &'a CodeSymbol| {
            symbol.name.match_indices('.').filter_map(move |(at, _)| named(&symbol.name[..at]))
        };
        let new: Vec<_> =
            owners(symbol).chain([symbol]).filter(|symbol| !taken.contains(&(path, &symbol.name))).collect();
        let chars = |symbol: &&'a CodeSymbol| {
            let absent_owner = super::outline::owner(symbol).filter(|owner| named(owner).is_none());
            line(symbol, owners(symbol).count(), absent_owner).to_string().chars().count()
        };
        let heading = if chosen.contains_key(path) { 0 } else { path.as_str().chars().count() + 1 };
        match room.checked_sub(heading + new.iter().map(chars).sum::<usize>()) {
            Some(left) => {
                room = left;
                taken.extend(new.iter().map(|symbol| (path, &symbol.name)));
                chosen.entry(path).or_default().extend(new);
            }
            None if misses < MOST_MISSES => misses += 1,
            None => break,
        }
    }
    chosen
}
