//! The one judgement of an entry: whether it still holds, and where its code is now. Every front shows this.

use jiff::Timestamp;
use tacit_knowledge::{Catalog, Content, catalog::Located, summaries};
use tacit_model::{Folder, Item, Origin};
use tacit_project::{Call, tracker::Patience};

use crate::{
    anchors::{self, Placed},
    sources,
};

const SOURCE_CHANGED: &str = "its source has changed, is gone or is not disclosed";

/// Why an entry is no longer handed to an agent unasked. One whose code only changed still is, marked as stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lapse {
    Expired,
    CodeGone,
    Superseded,
    SourceChanged,
}

pub struct Judgement {
    pub lapse: Option<Lapse>,
    /// With its anchors as the record has them, and every reason why it may be out of date.
    pub item: Item,
    anchors_now: Vec<tacit_model::Anchor>,
}

impl Judgement {
    /// The item with its anchors where their code is now.
    pub fn in_place(self) -> Item {
        Item { anchors: self.anchors_now, ..self.item }
    }
}

/// For an entry whose anchors have been placed, on disk or in an editor's text.
pub fn judge_placed(catalog: &Catalog, call: &Call, placed: &Placed) -> Judgement {
    let located = &placed.located;
    let is_drawn = matches!(located.entry.standing.folder, Folder::Memories | Folder::Learning)
        && located.store.origin != Origin::Elsewhere;
    let source_changed = is_drawn && !sources::sources_hold(catalog, call, located);
    let lapse = match () {
        () if located.entry.is_expired(Timestamp::now()) => Some(Lapse::Expired),
        () if placed.is_all_gone() => Some(Lapse::CodeGone),
        () if located.reader.is_superseded(call, located) => Some(Lapse::Superseded),
        () => source_changed.then_some(Lapse::SourceChanged),
    };
    let mut item =
        placed.label(located.reader.complete(catalog, call, located, summaries::with_summary(catalog, located.item())));
    item.stale = item.stale.or_else(|| source_changed.then(|| SOURCE_CHANGED.to_owned()));
    Judgement { lapse, item, anchors_now: placed.anchors() }
}

pub fn judge(catalog: &Catalog, call: &Call, located: &Located, patience: Patience) -> Judgement {
    judge_placed(catalog, call, &anchors::place(located, patience))
}

/// The judged item, with no wait for git.
pub fn item(catalog: &Catalog, call: &Call, located: &Located) -> Item {
    judge(catalog, call, located, Patience::None).item
}

/// The judged item of an entry that is opened, with `text`.
pub fn content(catalog: &Catalog, call: &Call, located: &Located, text: String) -> Content {
    let file = located.reader.source(&located.store, &located.file);
    Content { item: item_as_edited(catalog, call, located, call.patience()), text, file }
}

/// Judged against the editor's unsaved text, where the call brings any.
pub fn item_as_edited(catalog: &Catalog, call: &Call, located: &Located, patience: Patience) -> Item {
    judge_placed(catalog, call, &anchors::place_as_edited(call, located, patience)).item
}

#[cfg(test)]
mod tests;
