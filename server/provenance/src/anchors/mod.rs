//! Makes anchors from what people type, and says where each one's code is now.

mod around;
mod suggest;
mod unsaved;

use serde::Serialize;
use tacit_codemap::{
    history::corresponding,
    locate::{Checkout, Location},
};
use tacit_knowledge::{
    Catalog,
    catalog::{Located, Store},
};
use tacit_model::{Anchor, AnchorState, Code, Error, Item, Purpose, RelPath, Result, View};
use tacit_project::{Call, Freshness, Project, tracker::Patience};

use crate::{definitions::definitions, judgement, subject::typed_subject};

pub use around::place_around;
pub(crate) use suggest::named_code;
pub use suggest::{anchors_used_at, suggest_anchors};
pub use unsaved::{Unsaved, checkout_as_edited, place_as_edited};

/// One anchor of a record, and its code today.
#[derive(Clone, Debug, Serialize)]
pub struct AnchorDetail {
    /// As the record has it.
    pub anchor: Anchor,
    #[serde(flatten)]
    pub now: Location,
    /// From the anchored code to today's, if that is different and the old is known here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// A record that is anchored in a file.
#[derive(Clone, Debug)]
pub struct Tie {
    pub item: Item,
    pub location: Location,
}

/// A record with the place of each of its anchors. `None` is an anchor that left its place and was not found in time.
pub struct Placed {
    pub located: Located,
    pub places: Vec<Option<Location>>,
}

impl Placed {
    pub fn pairs(&self) -> impl Iterator<Item = (&Anchor, &Location)> {
        self.located
            .entry
            .anchors
            .iter()
            .zip(&self.places)
            .filter_map(|(anchor, place)| Some((anchor, place.as_ref()?)))
    }

    pub fn is_all_gone(&self) -> bool {
        !self.places.is_empty()
            && self.places.iter().all(|place| place.as_ref().is_some_and(|place| place.state == AnchorState::Gone))
    }

    /// Says on the item why it may be out of date.
    pub fn label(&self, mut item: Item) -> Item {
        let reasons = self.located.entry.anchors.iter().zip(&self.places).filter_map(|(anchor, place)| match place {
            Some(place) if place.state == AnchorState::Changed => Some(format!("{} has changed", place.anchor())),
            Some(place) if place.state == AnchorState::Gone => Some(format!("{anchor} is gone")),
            _ => None,
        });
        let reasons: Vec<String> = item.stale.take().into_iter().chain(reasons).collect();
        Item { stale: (!reasons.is_empty()).then(|| reasons.join("; ")), ..item }
    }

    /// Each anchor where its code is now.
    pub fn anchors(&self) -> Vec<Anchor> {
        let now = |(anchor, place): (&Anchor, &Option<Location>)| match place {
            Some(place) if place.state != AnchorState::Gone => place.anchor(),
            _ => anchor.clone(),
        };
        self.located.entry.anchors.iter().zip(&self.places).map(now).collect()
    }
}

/// Anchors for a record of `store`, from `PATH`, `PATH#Symbol`, `PATH:FIRST-LAST` or a name that one symbol has.
pub fn make_anchors(catalog: &Catalog, store: &Store, typed: &[String]) -> Result<Vec<Anchor>> {
    let mut anchors: Vec<Anchor> = Vec::new();
    for typed in typed {
        let no_project =
            || Error::invalid("only a project's notes can have anchors", "Leave the anchor out, or use another scope.");
        let project = store.project.as_ref().ok_or_else(no_project)?;
        let checkout = project.tracker.checkout(&|| false);
        let may_be_name = !typed.contains(['/', '#']) && catalog.project().is_some_and(|own| own.root == project.root);
        let anchor = match checkout.pin_to_keep(&project.typed_anchor(&catalog.folder, typed)?) {
            Err(cause) if cause.code == Code::NotFound && may_be_name => {
                let named = typed_subject(catalog, project, &definitions(catalog, &checkout, true), typed.trim())?;
                checkout.pin_to_keep(&named.anchor())?
            }
            pinned => pinned?,
        };
        anchors.extend((!anchors.contains(&anchor)).then_some(anchor));
    }
    Ok(anchors)
}

/// Where one record's anchors are. Outside a project they are nowhere, and say nothing.
pub fn place(located: &Located, patience: Patience) -> Placed {
    let anchors: Vec<&Anchor> = located.entry.anchors.iter().collect();
    let places = located.store.project.as_ref().map(|project| project.tracker.locate(&anchors, patience, &|| false));
    Placed { located: located.clone(), places: places.unwrap_or_else(|| vec![None; anchors.len()]) }
}

/// Searches for the code that left its place, so that the items of these entries can say what became of it.
pub fn settle<'a>(call: &Call, entries: impl IntoIterator<Item = &'a Located>) {
    let patience = call.patience();
    entries
        .into_iter()
        .filter(|located| !located.entry.anchors.is_empty())
        .for_each(|located| drop(place(located, patience)));
}

/// As `settle`, for a list. An editor's is shown at once, and its server goes on searching.
pub fn settle_listed(call: &Call, entries: &[Located]) {
    if call.freshness == Freshness::Thorough {
        settle(call, entries);
    }
}

/// Every anchored record of this project that `view` sees.
pub fn place_all(catalog: &Catalog, call: &Call, view: &View, patience: Patience) -> Result<Vec<Placed>> {
    let project = catalog.require_project()?;
    let records = catalog.gather(call, view, &catalog.own.stores(), |index, filter| index.anchored(filter))?;
    let anchors: Vec<&Anchor> = records.iter().flat_map(|located| &located.entry.anchors).collect();
    let mut places = project.tracker.locate(&anchors, patience, &call.stopper()).into_iter();
    call.check()?;
    let place =
        |located: Located| Placed { places: places.by_ref().take(located.entry.anchors.len()).collect(), located };
    Ok(records.into_iter().map(place).collect())
}

/// As `place_all`, with the places in one file as an editor's unsaved text has them.
pub fn place_in_buffer(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    checkout: &Checkout,
    path: &RelPath,
    patience: Patience,
) -> Result<Vec<Placed>> {
    let mut all = place_all(catalog, call, view, patience)?;
    for Placed { located, places } in &mut all {
        for (anchor, place) in located.entry.anchors.iter().zip(places) {
            if anchor.path == *path || place.as_ref().is_some_and(|place| place.path == *path) {
                *place = in_buffer(catalog.require_project()?, checkout, path, anchor, place.take());
            }
        }
    }
    Ok(all)
}

fn in_buffer(
    project: &Project,
    checkout: &Checkout,
    path: &RelPath,
    anchor: &Anchor,
    saved: Option<Location>,
) -> Option<Location> {
    if let Some(place) = (anchor.path == *path).then(|| checkout.locate_in_place(anchor)).flatten() {
        return Some(place);
    }
    let saved = saved?;
    let (Some(lines), true) = (saved.lines, saved.path == *path) else { return Some(saved) };
    let lines = match &saved.symbol {
        Some(_) if !saved.overload => checkout.locate_in_place(&saved.anchor())?.lines?,
        _ => {
            let on_disk = project.tracker.checkout(&|| false).text(path)?;
            corresponding(&on_disk, lines, checkout.code(path)?.file.text())?
        }
    };
    Some(Location { lines: Some(lines), ..saved })
}

/// The records anchored in a file, for lenses and hints. `text` is the file as the editor has it. It never runs git.
pub fn tied_to(catalog: &Catalog, call: &Call, path: &RelPath, text: &str) -> Result<Vec<Tie>> {
    let (Some(project), stop) = (catalog.project(), call.stopper()) else { return Ok(Vec::new()) };
    let (view, checkout) =
        (catalog.view(call, Purpose::Search)?, project.tracker.checkout(&stop).with_buffer(path, text));
    let mut ties = Vec::new();
    for placed in place_in_buffer(catalog, call, &view, &checkout, path, Patience::None)? {
        let here = placed.pairs().filter(|(_, place)| place.path == *path && place.state != AnchorState::Gone);
        ties.extend(here.map(|(_, place)| Tie {
            item: judgement::judge_placed(catalog, call, &placed).in_place(),
            location: place.clone(),
        }));
    }
    ties.sort_by_key(|tie| tie.location.lines.map(|lines| lines.first));
    Ok(ties)
}

/// Each anchor of a record with its state, its place and its diff.
pub fn anchor_details(catalog: &Catalog, call: &Call, reference: &str) -> Result<Vec<AnchorDetail>> {
    let (located, stop) = (catalog.locate(call, reference)?, call.stopper());
    let Some(project) = &located.store.project else { return Ok(Vec::new()) };
    let placed = place_as_edited(call, &located, Patience::Full);
    let detail = |(anchor, now): (&Anchor, &Location)| {
        let diff = || checkout_as_edited(call, project, &now.path, &stop).diff(anchor, now);
        let diff = (now.state >= AnchorState::Changed).then(diff).flatten();
        AnchorDetail {
            anchor: anchor.clone(),
            now: now.clone(),
            diff: diff.map(|diff| tacit_text::secrets::redact(&diff).into_owned()),
        }
    };
    let details = placed.pairs().map(detail).collect();
    call.check().map(|()| details)
}
