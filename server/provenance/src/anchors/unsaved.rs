//! Judges an opened record by the text that its reader has in the editor, as a hover does.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use tacit_codemap::locate::Checkout;
use tacit_knowledge::catalog::Located;
use tacit_model::RelPath;
use tacit_project::{Call, Project, tracker::Patience};

use super::{Placed, in_buffer, place};

/// The files with edits that are not saved, by absolute path. An editor's server puts this in a call's slots.
#[derive(Default)]
pub struct Unsaved(pub HashMap<PathBuf, Arc<str>>);

fn unsaved(call: &Call, project: &Project, path: &RelPath) -> Option<Arc<str>> {
    call.slots.get(Unsaved::default).0.get(&path.under(&project.root)).cloned()
}

/// With `path` as the caller's editor has it.
pub fn checkout_as_edited<'a>(
    call: &Call,
    project: &'a Project,
    path: &RelPath,
    stop: &'a (dyn Fn() -> bool + Sync),
) -> Checkout<'a> {
    let checkout = project.tracker.checkout(stop);
    match unsaved(call, project, path) {
        Some(text) => checkout.with_buffer(path, &text),
        None => checkout,
    }
}

/// As `place`. Code that an unsaved text has lost keeps its saved place, since it may be on its way elsewhere.
pub fn place_as_edited(call: &Call, located: &Located, patience: Patience) -> Placed {
    let mut placed = place(located, patience);
    let Some(project) = &located.store.project else { return placed };
    for (anchor, place) in located.entry.anchors.iter().zip(&mut placed.places) {
        let path = place.as_ref().map_or(&anchor.path, |place| &place.path).clone();
        if unsaved(call, project, &path).is_some() {
            let checkout = checkout_as_edited(call, project, &path, &|| false);
            *place = in_buffer(project, &checkout, &path, anchor, place.clone()).or(place.take());
        }
    }
    placed
}
