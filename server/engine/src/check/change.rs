//! Tells what a change broke from what was broken before it, so that a project with old faults can check each change.

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use tacit_codemap::{
    fingerprint::Fingerprint,
    history::Gap,
    locate::{Checkout, Code, Location},
};
use tacit_extract::adr::Adr;
use tacit_knowledge::catalog::Located;
use tacit_model::{Anchor, AnchorState, Error, RelPath, Result, Status};
use tacit_provenance::adr::Decision;
use tacit_recall::why::base_of;

use super::rot::Document;

/// The work tree beside the commit where it left its base.
pub(super) struct Change<'a> {
    pub checkout: &'a Checkout<'a>,
    pub base: String,
    /// Added, edited or deleted.
    pub files: BTreeSet<RelPath>,
    versions: OnceLock<Vec<[Option<Arc<Code>>; 2]>>,
}

impl<'a> Change<'a> {
    pub fn since(checkout: &'a Checkout<'a>, base: Option<&str>) -> Result<Self> {
        let no_git = || Error::invalid("this folder is not a git repository", "Run `tacit check` on all of it.");
        let past = checkout.past().ok_or_else(no_git)?;
        let base = base_of(past, base)?;
        let mut change = Self { checkout, base, files: BTreeSet::new(), versions: OnceLock::new() };
        if !past.shallow_edge().is_empty() && !past.leads_to_head(&change.base) {
            let hint = "Fetch the whole history with `git fetch --unshallow`.";
            let message = "this clone is too shallow to show where the change began";
            return Err(Error::new(tacit_model::Code::Unavailable, message, hint));
        }
        let files = past.changed_since(&change.base);
        change.files.extend(files.ok_or_else(|| unread(checkout.gap().unwrap_or(&Gap::OutOfTime)))?);
        Ok(change)
    }

    /// A file's path and text at the base, also if the change renamed it.
    fn before(&self, path: &RelPath) -> Option<(RelPath, String)> {
        if !self.files.contains(path) {
            return Some((path.clone(), self.checkout.text(path)?));
        }
        let renames = self.checkout.renames_since(&self.base);
        let old = renames.iter().find(|(_, to)| to == path).map_or(path, |(from, _)| from);
        Some((old.clone(), self.checkout.past()?.file(&self.base, old)?))
    }

    /// The document at the base, if agents obeyed it then.
    pub fn document_before(&self, now: &Document) -> Option<Document> {
        let (path, text) = self.before(&now.path)?;
        let markdown = match now.is_adr {
            true => Some(Adr::read(&path, &text)).filter(|adr| adr.status == Status::Stable)?.markdown,
            false => text,
        };
        Some(Document { path, markdown, is_adr: now.is_adr })
    }

    pub fn has_file(&self, path: &str) -> bool {
        path.parse().is_ok_and(|path: RelPath| self.files.contains(&path))
    }

    pub fn wrote_status(&self, decision: &Decision) -> bool {
        let before = self.before(&decision.path).and_then(|(path, text)| Adr::read(&path, &text).unknown_status);
        before != decision.adr.unknown_status
    }

    /// Whether it wrote the anchor, or some file holds more or less of the anchored code than it did.
    pub fn broke_anchor(&self, note: &Located, anchor: &Anchor, now: &Location) -> bool {
        let marks = [Some(anchor.path.as_str()), anchor.symbol.as_deref(), anchor.fingerprint.as_deref()];
        let lacks_it = |(_, text): (RelPath, String)| marks.iter().flatten().any(|mark| !text.contains(mark));
        let file = note.entry.path.as_ref().filter(|file| self.files.contains(file));
        let is_new = file.is_some_and(|file| self.before(file).is_none_or(lacks_it));
        let is_touched = self.files.iter().any(|file| file.is_within(&anchor.path));
        let lost_its_file = anchor.symbol.is_none() && now.state == AnchorState::Gone && is_touched;
        let state = |code: &Option<Arc<Code>>| state_in(code.as_ref()?, anchor, now);
        let both = |path| [self.checkout.committed(&self.base, path), self.checkout.code(path)];
        let versions = || self.versions.get_or_init(|| self.files.iter().map(both).collect());
        is_new || lost_its_file || versions().iter().any(|[before, after]| state(before) != state(after))
    }
}

pub(super) fn unread(gap: &Gap) -> Error {
    Error::new(tacit_model::Code::Unavailable, gap.to_string(), "The change cannot be checked until git can read it.")
}

/// What one file alone tells of an anchor, whose code may have moved there before the change.
fn state_in(code: &Code, anchor: &Anchor, now: &Location) -> Option<AnchorState> {
    let (tokens, wanted) = (code.tokens(), anchor.fingerprint.as_deref().and_then(Fingerprint::read));
    let has_the_same = wanted.is_some_and(|wanted| match (&anchor.symbol, anchor.lines) {
        (Some(_), _) => code.file.symbols().iter().any(|symbol| tokens.of_symbol(symbol) == wanted.code()),
        (None, Some(_)) => !tokens.find_lines(&wanted).is_empty(),
        (None, None) => tokens.of_file() == wanted,
    });
    let is_its_file = code.path.name() == anchor.path.name() || code.path == now.path;
    match &anchor.symbol {
        _ if has_the_same => Some(AnchorState::Intact),
        Some(_) if is_its_file => code.find_symbol(anchor).map(|place| place.state),
        _ => None,
    }
}
