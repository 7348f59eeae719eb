//! Keeps a commit or a review comment as a note.

use tacit_knowledge::Catalog;
use tacit_model::{Kind, Lines, RelPath, Result, Scope};
use tacit_project::Call;
use tacit_provenance::draft::draft_note;

use super::{Remember, Written, remember};

/// `source` gives the text, and all else that `request` leaves open. `place` is the code that the person was asking about.
pub fn remember_source(
    catalog: &Catalog,
    call: &Call,
    source: &str,
    place: Option<(RelPath, Lines)>,
    request: Remember,
) -> Result<Written> {
    let draft = draft_note(catalog, call, source, place)?;
    let takes_anchors = request.anchors.is_empty() && request.scope != Scope::Shared;
    let request = Remember {
        text: draft.text,
        kind: request.kind.or(Some(Kind::Decision)),
        title: request.title.or(draft.title),
        anchors: if takes_anchors { draft.anchors } else { request.anchors },
        sources: [draft.sources, request.sources].concat(),
        ..request
    };
    remember(catalog, call, request)
}
