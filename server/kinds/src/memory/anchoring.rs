//! Confirms that a record still holds for its code, or ties it to other code.

use serde::Deserialize;
use tacit_codemap::locate::Location;
use tacit_knowledge::{
    Catalog,
    records::{self, OpenRecord},
};
use tacit_model::{Anchor, AnchorState, Code, Error, Item, Result, Revision};
use tacit_project::{Call, Project, Workdir, tracker::Patience};
use tacit_provenance::{
    anchors::{self, Placed},
    judgement,
};
use tacit_store::set_anchors;

use super::{edit::may_change, open_memory};

/// With only `to`, it takes the place of the record's one anchor that is gone, else of its only anchor.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Reanchor {
    /// An id or an address.
    pub id: String,
    pub revision: Option<Revision>,
    /// The anchor to replace or remove, as the record has it or where its code is now.
    pub from: Option<String>,
    /// As typed. None removes `from`.
    pub to: Option<String>,
    /// Keeps every anchor that the record has.
    pub add: bool,
}

/// Each anchor pinned to its code as it is now. One whose code is gone stays as it is.
pub(crate) fn pinned_anew(project: &Project, anchors: &[Anchor]) -> Result<Vec<Anchor>> {
    let places = project.tracker.locate(&anchors.iter().collect::<Vec<_>>(), Patience::Full, &|| false);
    pinned_at(anchors, &places, |now| project.tracker.checkout(&|| false).pin_to_keep(now))
}

fn pinned_at(
    anchors: &[Anchor],
    places: &[Option<Location>],
    pin: impl Fn(&Anchor) -> Result<Anchor>,
) -> Result<Vec<Anchor>> {
    let pinned = |(anchor, place): (&Anchor, &Option<Location>)| match place {
        Some(place) if anchor.fingerprint.is_some() && place.state == AnchorState::Intact => Ok(anchor.clone()),
        Some(place) if place.state != AnchorState::Gone => pin(&place.anchor()),
        _ => Ok(anchor.clone()),
    };
    anchors.iter().zip(places).map(pinned).collect()
}

/// Pins each anchor that changed or moved to its code as it is now.
pub fn confirm_anchors(catalog: &Catalog, call: &Call, reference: &str, revision: Option<&Revision>) -> Result<Item> {
    let (open, placed) = open_anchored(catalog, call, reference, revision)?;
    if placed.places.is_empty() || placed.is_all_gone() {
        let hint = format!("Tie it to code with `tacit anchor move {} PATH#Symbol`.", open.record.id);
        return Err(Error::new(
            Code::NotFound,
            format!("{} has no code to be confirmed against", open.record.id),
            hint,
        ));
    }
    let Some(project) = &open.located.store.project else { return Ok(judgement::item(catalog, call, &open.located)) };
    let pin = |now: &Anchor| anchors::checkout_as_edited(call, project, &now.path, &|| false).pin_to_keep(now);
    let anchors = pinned_at(&open.record.anchors, &placed.places, pin)?;
    save_anchors(catalog, call, open, anchors, "confirmed")
}

pub fn reanchor(catalog: &Catalog, call: &Call, request: Reanchor) -> Result<Item> {
    let (open, placed) = open_anchored(catalog, call, &request.id, request.revision.as_ref())?;
    let new = anchors::make_anchors(catalog, &open.located.store, request.to.as_slice())?;
    let mut anchors = open.record.anchors.clone();
    let replaced = if request.add || anchors.is_empty() && !new.is_empty() {
        None
    } else {
        Some(meant(catalog, &placed, request.from.as_deref())?)
    };
    let at = replaced.map_or(anchors.len()..anchors.len(), |index| index..index + 1);
    let mut others: Vec<Anchor> = anchors.split_off(at.end);
    anchors.truncate(at.start);
    for kept in [&mut anchors, &mut others] {
        kept.retain(|kept| new.iter().all(|new| new.to_string() != kept.to_string()));
    }
    save_anchors(catalog, call, open, [anchors, new, others].concat(), "re-anchored")
}

/// The index of the anchor that is to go.
fn meant(workdir: &Workdir, placed: &Placed, from: Option<&str>) -> Result<usize> {
    let anchors = &placed.located.entry.anchors;
    let typed = from
        .zip(placed.located.store.project.as_ref())
        .map(|(from, project)| project.typed_anchor(&workdir.folder, from));
    let typed = typed.transpose()?.map(|anchor| anchor.to_string());
    let is_meant = |index: &usize| match (&typed, &placed.places[*index]) {
        (Some(typed), place) => place
            .iter()
            .map(Location::anchor)
            .chain([anchors[*index].clone()])
            .any(|anchor| anchor.to_string() == *typed),
        (None, place) => anchors.len() == 1 || place.as_ref().is_some_and(|place| place.state == AnchorState::Gone),
    };
    match (0..anchors.len()).filter(is_meant).collect::<Vec<_>>()[..] {
        [index] => Ok(index),
        _ if anchors.is_empty() => Err(Error::invalid("the note has no anchor", "Add one with `tacit anchor add`.")),
        _ => {
            let all: Vec<String> = anchors.iter().map(ToString::to_string).collect();
            Err(Error::invalid("it is not clear which anchor is meant", format!("Name one of: {}.", all.join(", "))))
        }
    }
}

fn open_anchored(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    revision: Option<&Revision>,
) -> Result<(OpenRecord, Placed)> {
    let open = match catalog.locate(call, reference)? {
        located if located.entry.anchors.is_empty() => open_memory(catalog, call, reference, revision)?,
        located => records::open_record(located, revision)?,
    };
    if !may_change(call, &open.located.entry, records::writes_drafts(catalog, call)?) {
        call.require_person("change the anchors of what a person wrote, reviewed or trusted")?;
    }
    let placed = anchors::place_as_edited(call, &open.located, Patience::Full);
    call.check().map(|()| (open, placed))
}

fn save_anchors(
    catalog: &Catalog,
    call: &Call,
    mut open: OpenRecord,
    anchors: Vec<Anchor>,
    action: &str,
) -> Result<Item> {
    let as_edited = |located: &_| judgement::item_as_edited(catalog, call, located, Patience::None);
    if anchors == open.record.anchors {
        return Ok(as_edited(&open.located));
    }
    set_anchors(&mut open.front, &anchors);
    let saved = records::save_record(catalog, call, open, action)?;
    Ok(as_edited(&saved))
}
