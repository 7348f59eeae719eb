//! Whether an ADR is about a piece of code: it names the code, or a comment there cites it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tacit_codemap::{Symbol, locate::Code};
use tacit_extract::{
    adr::Reference,
    mentions::{Form, Mention, Named, is_distinctive, is_prose, spellings},
};
use tacit_knowledge::Catalog;
use tacit_model::{Anchor, Item, Lines, Purpose, RelPath, Result};
use tacit_project::Call;

use super::{Decision, Log, decision_log};
use crate::{
    anchors::named_code,
    definitions::{self, Definitions},
};

/// A card opens within this time, with the links found by then.
const LINKING_TIME: Duration = Duration::from_secs(2);

/// Each ADR that a file's comments cite, with the byte and the line of the citing.
pub fn citations(log: &Log, code: &Code) -> Vec<(Arc<Decision>, usize, u32)> {
    if log.all.is_empty() || log.at(&code.path).is_some() {
        return Vec::new();
    }
    cited_in(log, &code.path, code.file.text())
}

fn cited_in(log: &Log, from: &RelPath, text: &str) -> Vec<(Arc<Decision>, usize, u32)> {
    let (mut cited, mut start) = (Vec::new(), 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if line.contains("ADR") || line.contains("adr") || line.contains("decisions/") {
            let at = start + line.len() - line.trim_start().len();
            let meant = Reference::all_in(line).into_iter().filter_map(|reference| log.resolve(&reference, from));
            cited.extend(meant.map(|decision| (decision.clone(), at, number)));
        }
        start += line.len();
    }
    cited.dedup_by(|a, b| a.2 == b.2 && Arc::ptr_eq(&a.0, &b.0));
    cited
}

impl Decision {
    fn naming(&self) -> Naming<'_> {
        Naming { path: &self.path, mentions: self.mentions() }
    }

    pub fn names_file(&self, path: &RelPath) -> bool {
        self.naming().names_file(path)
    }

    /// Whether it names this folder or anything in it.
    pub fn names_within(&self, folder: &RelPath) -> bool {
        let is_within = |written: &str| written.parse::<RelPath>().is_ok_and(|path| path.is_within(folder));
        self.mentions().iter().any(|mention| matches!(&mention.named, Named::Path { path, .. } if is_within(path)))
    }

    pub fn names_symbol(&self, definitions: &Definitions, path: &RelPath, symbol: &Symbol) -> bool {
        self.naming().names_symbol(definitions, path, symbol)
    }
}

/// The names in a document, or in one passage of it.
pub(crate) struct Naming<'a> {
    pub path: &'a RelPath,
    pub mentions: &'a [Mention],
}

impl Naming<'_> {
    /// The file or folder that a mention means if it is `path` or holds it.
    fn covering(&self, written: &str, path: &RelPath) -> Option<RelPath> {
        // A hover asks this of every path in every ADR, and nearly all end here.
        written.trim_end_matches('/').rsplit('/').next().filter(|name| path.as_str().contains(name))?;
        let mut readings = [written.parse::<RelPath>(), self.path.parent().join(written)].into_iter().flatten();
        // A file's name alone, such as `main.go`, could be any of many.
        let is_tail =
            || written.contains('/') && path.as_str().strip_suffix(written).is_some_and(|rest| rest.ends_with('/'));
        readings.find(|named| !named.is_empty() && path.is_within(named)).or_else(|| is_tail().then(|| path.clone()))
    }

    fn paths_around(&self, path: &RelPath) -> impl Iterator<Item = (RelPath, Option<&str>)> {
        self.mentions.iter().filter_map(move |mention| match &mention.named {
            Named::Path { path: written, symbol } => Some((self.covering(written, path)?, symbol.as_deref())),
            Named::Symbol(_) => None,
        })
    }

    pub fn names_file(&self, path: &RelPath) -> bool {
        self.paths_around(path).any(|(named, _)| named == *path)
    }

    /// A plain word counts only beside its file's path. Any other name counts if nothing else has it.
    pub fn names_symbol(&self, definitions: &Definitions, path: &RelPath, symbol: &Symbol) -> bool {
        let own = symbol.short_name();
        self.mentions.iter().any(|mention| match &mention.named {
            Named::Path { path: written, symbol: Some(name) } => {
                symbol.answers_to(name) && self.covering(written, path).as_ref() == Some(path)
            }
            Named::Symbol(name) if !symbol.local => {
                let Some(name) = spellings(name).find(|name| name.ends_with(own)) else { return false };
                let module =
                    name.strip_suffix(&symbol.name).and_then(|rest| rest.strip_suffix('.')).map(Anchor::short_name);
                if module.is_some_and(|module| module == path.stem() || module == path.parent().name()) {
                    return true;
                }
                // A field's name is often a setting's or a column's too.
                let is_telling = match symbol.kind.is_data() {
                    true => name == symbol.name && is_distinctive(name),
                    false => is_distinctive(name) || mention.form == Form::Code && name.starts_with(char::is_uppercase),
                };
                let is_only_one = || {
                    definitions.of(name).map_or(is_distinctive(name), |found| {
                        found.iter().all(|(other, full)| other == path && *full == symbol.name)
                    })
                };
                symbol.answers_to(name)
                    && (mention.form == Form::Code && self.names_file(path) || is_telling && is_only_one())
            }
            _ => false,
        })
    }
}

/// What an ADR leads to.
#[derive(Default)]
pub struct Links {
    pub successors: Vec<Item>,
    /// A symbol comes with its lines.
    pub named: Vec<Anchor>,
    pub cited_at: Vec<Anchor>,
}

pub fn adr_links(catalog: &Catalog, call: &Call, path: &RelPath) -> Result<Links> {
    let (project, log) = (catalog.require_project()?, decision_log(call, &catalog.own.team));
    let Some(decision) = log.at(path) else { return Ok(Links::default()) };
    let (view, end) = (catalog.view(call, Purpose::Open)?, call.optional_deadline(LINKING_TIME));
    let stop = || call.cancel.is_cancelled() || Instant::now() > end;
    let checkout = project.tracker.checkout(&stop);
    let cites = |text: &str| cited_in(&log, path, text).iter().any(|(cited, ..)| cited.path == *path);
    let mut cited_at = Vec::new();
    for code in checkout.code_where(checkout.files().iter().filter(|path| !is_prose(path)), cites) {
        let lines = citations(&log, &code).into_iter().filter(|(cited, ..)| cited.path == *path);
        let at = |line: u32| Anchor {
            path: code.path.clone(),
            lines: Some(Lines { first: line, last: line }),
            ..Anchor::default()
        };
        cited_at.extend(lines.map(|(.., line)| at(line)));
    }
    let named = named_code(&definitions::definitions(catalog, &checkout, true), path, decision.mentions()).into_iter();
    let placed = |anchor: Anchor| Anchor { lines: checkout.locate_in_place(&anchor).and_then(|at| at.lines), ..anchor };
    Ok(Links {
        successors: log.successors(path).filter_map(|new| log.item(&catalog.own.team, &view, new)).collect(),
        named: named.filter(|anchor| !is_prose(&anchor.path)).map(placed).collect(),
        cited_at,
    })
}
