//! Turns the paths and symbols that a text names into places in the code.

use tacit_codemap::locate::Checkout;
use tacit_extract::mentions::{Form, Mention, Named, is_distinctive, mentions, spellings};
use tacit_knowledge::Catalog;
use tacit_model::{Anchor, Lines, RelPath};
use tacit_project::{Call, Project};

use crate::{
    definitions::{self, Definitions},
    subject::Subject,
};

/// Nobody is kept waiting for advice: beyond this much parsing, only names that the index knows are found.
const MOST_PARSED_BYTES: usize = 2 << 20;

const MOST_SUGGESTED: usize = 5;

/// The one file or folder that a path in the document `from` means.
fn named_path(checkout: &Checkout, from: &RelPath, written: &str) -> Option<RelPath> {
    let direct = [written.parse(), from.parent().join(written)].into_iter().flatten().find(|path| checkout.has(path));
    direct.filter(|path| !path.is_empty()).or_else(|| {
        let tail = format!("/{written}");
        let mut files = checkout.files().iter().filter(|file| file.as_str().ends_with(&tail));
        files.next().filter(|_| files.next().is_none()).cloned()
    })
}

/// Symbols first, then the files and folders in which no symbol is named. A name with several meanings is left out.
pub(crate) fn named_code(definitions: &Definitions, from: &RelPath, mentions: &[Mention]) -> Vec<Anchor> {
    let checkout = definitions.checkout;
    let (mut paths, mut anchors) = (Vec::<RelPath>::new(), Vec::<Anchor>::new());
    let mut symbols: Vec<(&str, Option<RelPath>)> = Vec::new();
    for mention in mentions {
        match &mention.named {
            Named::Path { path, symbol } => {
                let Some(path) = named_path(checkout, from, path) else { continue };
                symbols.extend(symbol.as_deref().map(|symbol| (symbol, Some(path.clone()))));
                paths.extend((!paths.contains(&path)).then_some(path));
            }
            Named::Symbol(name) if mention.form == Form::Code || is_distinctive(name) => symbols.push((name, None)),
            Named::Symbol(_) => {}
        }
    }
    for (name, file) in symbols {
        let files = file.as_ref().map_or(&paths[..], std::slice::from_ref);
        let mut found: Vec<(RelPath, String)> = Vec::new();
        for name in spellings(name) {
            for code in files.iter().filter_map(|path| checkout.code(path)) {
                found.extend(code.file.find(name).iter().map(|symbol| (code.path.clone(), symbol.name.clone())));
            }
            if found.is_empty() && (is_distinctive(name) || name.starts_with(char::is_uppercase)) {
                found = definitions.called(name);
            }
            if !found.is_empty() {
                break;
            }
        }
        found.dedup();
        if let [(path, symbol)] = &found[..] {
            let anchor = Anchor { path: path.clone(), symbol: Some(symbol.clone()), ..Anchor::default() };
            anchors.extend((!anchors.contains(&anchor)).then_some(anchor));
        }
    }
    paths.retain(|path| anchors.iter().all(|anchor| !anchor.path.is_within(path)));
    anchors.into_iter().chain(paths.into_iter().map(|path| Anchor { path, ..Anchor::default() })).collect()
}

/// Anchors, as they would be typed, for the code that a record's text names.
pub fn suggest_anchors(catalog: &Catalog, call: &Call, project: &Project, text: &str) -> Vec<String> {
    let stop = call.stopper();
    let checkout = project.tracker.checkout(&stop);
    let definitions = definitions::definitions(catalog, &checkout, true).within(MOST_PARSED_BYTES);
    let named = named_code(&definitions, &RelPath::default(), &mentions(text));
    named.iter().take(MOST_SUGGESTED).map(ToString::to_string).collect()
}

/// The definitions of the names that a few lines use, such as the function that they call.
pub fn anchors_used_at(catalog: &Catalog, call: &Call, path: &RelPath, lines: Lines) -> Vec<Anchor> {
    let (Some(project), stop) = (catalog.project(), call.stopper()) else { return Vec::new() };
    let checkout = project.tracker.checkout(&stop);
    let definitions = definitions::definitions(catalog, &checkout, true).within(MOST_PARSED_BYTES);
    let used = checkout.code(path).map(|code| Subject::of_lines(&code, lines).used(&definitions));
    used.iter().flatten().take(MOST_SUGGESTED).map(Subject::anchor).collect()
}
