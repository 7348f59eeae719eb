//! What is known about one place in the code, for `why` and for hover.

use std::ops::Range;

use serde::Serialize;
use tacit_codemap::{ParsedFile, Symbol};
use tacit_model::{Anchor, Item, Purpose, RelPath, Result};

use crate::{Call, Engine, anchors};

#[derive(Clone, Debug, Serialize)]
pub struct Why {
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub struct Hover {
    /// The bytes of the text that it is about.
    pub range: Range<usize>,
    /// Never empty. Each has the text to show as its `snippet`.
    pub items: Vec<Item>,
}

impl Engine {
    /// `target` is `PATH`, `PATH:LINE` or `PATH#Symbol`.
    pub fn why(&self, call: &Call, target: &str) -> Result<Why> {
        let project = self.require_project()?;
        let target = self.make_anchors(&self.own.team, &[target.to_owned()])?.swap_remove(0);
        let file = anchors::parse(project, &target.path);
        let symbol = file.as_ref().and_then(|file| match (&target.symbol, target.lines) {
            (Some(name), _) => file.find(name).into_iter().next(),
            (None, lines) => file.symbol_on_line(lines?.first),
        });
        let applies = |anchor: &Anchor| {
            anchor.symbol.is_none()
                || file.as_ref().zip(symbol).is_none_or(|(file, symbol)| names(anchor, file, symbol))
        };
        Ok(Why { items: self.anchored_items(call, &target.path, applies)? })
    }

    /// What to show at byte `offset` of `text`, which is the file at `path` as the editor has it.
    pub fn hover(&self, call: &Call, path: &RelPath, text: &str, offset: usize) -> Result<Option<Hover>> {
        let file = ParsedFile::parse(path, text);
        let Some(symbol) = file.symbols().iter().find(|symbol| symbol.name_bytes.contains(&offset)) else {
            return Ok(None);
        };
        let items = self.anchored_items(call, path, |anchor| names(anchor, &file, symbol))?;
        Ok((!items.is_empty()).then(|| Hover { range: symbol.name_bytes.clone(), items }))
    }

    fn anchored_items(&self, call: &Call, path: &RelPath, applies: impl Fn(&Anchor) -> bool) -> Result<Vec<Item>> {
        let view = self.view(call, Purpose::Search)?;
        let anchored = self.gather(call, &view, &self.own.stores(), |index, filter| index.anchored(filter))?;
        let tied = anchored.iter().filter(|located| {
            located.entry.anchors.iter().any(|anchor| path.is_within(&anchor.path) && applies(anchor))
        });
        let current = tied.filter_map(|located| located.reread(&view));
        Ok(current
            .map(|located| Item { snippet: Some(located.entry.overview.clone()), ..self.item(&located) })
            .collect())
    }
}

fn names(anchor: &Anchor, file: &ParsedFile, symbol: &Symbol) -> bool {
    anchor.symbol.as_ref().is_some_and(|name| file.find(name).iter().any(|found| found.name_bytes == symbol.name_bytes))
}
