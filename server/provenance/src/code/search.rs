//! Turns the code index's hits into items that can share one list with knowledge.

use tacit_index::code::{CodeHit, CodeQuery, Snapshot};
use tacit_knowledge::{Catalog, catalog::Site, matching::Probe};
use tacit_model::{Id, Item, OrLog, RelPath, Result};
use tacit_project::Call;
use tacit_text::{clip, secrets};

use super::{KIND, ask_code, embed::embed_for_search, folder::Shown, with_code_vectors};

const SNIPPET_LINES: usize = 4;

const SNIPPET_LINE_CHARS: usize = 160;

/// Beside knowledge, each hit keeps this much of the share of the one before. Code always has many fair matches, and
/// ten of them must not bury the one note that answers the question.
const CROWDING: f32 = 0.92;

/// Word scores are relative to the best hit, however poor. Beside knowledge, this part of a score is earned by having
/// the query's words.
const EARNED_BY_WORDS: f32 = 0.35;

/// Searches the files at or below `within` that `only` takes.
pub fn search_files(
    catalog: &Catalog,
    call: &Call,
    site: &Site,
    within: &RelPath,
    only: fn(&RelPath) -> bool,
    probe: &Probe,
    limit: usize,
) -> Result<Vec<Item>> {
    let Some(mut shown) = Shown::of(site) else { return Ok(Vec::new()) };
    shown.only = only;
    ask_code(catalog, call, shown.project, |snapshot| {
        search_code(catalog, call, &shown, snapshot, Some(within), probe, limit)
    })
}

/// `within` is None if the search is over everything.
pub(super) fn search_code(
    catalog: &Catalog,
    call: &Call,
    shown: &Shown<'_>,
    snapshot: &Snapshot,
    within: Option<&RelPath>,
    probe: &Probe,
    limit: usize,
) -> Result<Vec<Item>> {
    let everywhere = RelPath::default();
    let query = CodeQuery {
        text: &probe.text,
        vector: probe.vector.as_deref(),
        fresh: &[],
        within: within.unwrap_or(&everywhere),
        only: shown.only,
        in_play: &probe.files,
        limit,
    };
    let hits = if query.vector.is_some() {
        // What stays without a vector is still found by its words.
        let fresh = embed_for_search(catalog, call, shown.project, snapshot, query).or_log("embed code for a search");
        let query = CodeQuery { fresh: fresh.as_deref().unwrap_or_default(), ..query };
        with_code_vectors(catalog, shown.project, |vectors| snapshot.search(query, Some(vectors)))?
    } else {
        snapshot.search(query, None)?
    };
    let item = |(hit, rank): (&CodeHit<'_>, i32)| {
        let beside_knowledge = CROWDING.powi(rank) * (1.0 - EARNED_BY_WORDS * (1.0 - hit.coverage));
        let file = shown.file(hit.file);
        let symbol = hit.symbol.as_ref();
        Item {
            id: Id::derived(&format!("{}:{}", file.address, hit.line)),
            title: symbol.map_or(file.title, |symbol| symbol.name.clone()),
            summary: symbol.map_or(file.summary, |symbol| secrets::redact(&symbol.signature).into_owned()),
            symbol: symbol.map(|symbol| symbol.name.clone()),
            line: Some(hit.line),
            score: Some(hit.score * if within.is_some() { 1.0 } else { beside_knowledge }),
            snippet: Some(snippet(hit)),
            ..file
        }
    };
    Ok(hits.iter().zip(0..).map(item).collect())
}

/// An ADR or an instruction file is found both as knowledge and as text. Only the first says what it is.
pub fn drop_files_read_as_knowledge(items: &mut Vec<Item>) {
    let known: Vec<RelPath> =
        items.iter().filter(|item| item.kind != KIND).filter_map(|item| item.path.clone()).collect();
    items.retain(|item| item.kind != KIND || item.path.as_ref().is_none_or(|path| !known.contains(path)));
}

/// The line that matched and the next few, without the indentation that they share.
fn snippet(hit: &CodeHit<'_>) -> String {
    let text = secrets::redact(&hit.text);
    let lines: Vec<&str> = text
        .lines()
        .skip(hit.line.saturating_sub(hit.text_line) as usize)
        .filter(|line| !line.trim().is_empty())
        .take(SNIPPET_LINES)
        .collect();
    let shared = lines.iter().map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    let shown = |line: &&str| {
        let code = line.trim_start_matches([' ', '\t']);
        format!("{}{}", &line[shared..line.len() - code.len()], clip(code, SNIPPET_LINE_CHARS))
    };
    lines.iter().map(shown).collect::<Vec<_>>().join("\n")
}
