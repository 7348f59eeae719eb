//! What is known about one place in the code: its records, its ADRs and the commits that explain it.

mod change;
mod excerpt;
mod hover;

use serde::Serialize;
use tacit_codemap::history::Gap;
use tacit_knowledge::Catalog;
use tacit_model::{Folder, Item, Origin, Purpose, Result, Status, View};
use tacit_project::{Call, tracker::Patience};
use tacit_provenance::{
    adr::{self, Log},
    anchors::{self, Placed},
    definitions::{self, Definitions},
    gaps, history, judgement,
    subject::{self, Nearness, Subject},
};

pub use change::{Touched, why_changed};
pub use excerpt::after_title;
pub use hover::{Hover, caption, hover};

/// An ADR that only names the file says little about one function, and a central file is named by many.
const MOST_DISTANT_ADRS: usize = 3;

#[derive(Clone, Debug, Serialize)]
pub struct Why {
    /// The place that the answer is about: for a use of a name, its definition.
    pub about: String,
    /// Records, then ADRs, then commits. `location` says how one bears on the place, unless it is about just that.
    pub items: Vec<Item>,
    /// Why the history is short or missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

/// What one call knows, gathered once for all the places that it asks about.
struct Knowledge<'a> {
    pub call: &'a Call,
    view: View,
    records: Vec<Placed>,
    pub log: std::sync::Arc<Log>,
    pub definitions: Definitions<'a>,
}

/// `target` is `PATH`, `PATH#Symbol`, `PATH:LINE`, `PATH:FIRST-LAST`, `PATH:LINE:COLUMN` or a symbol's name.
pub fn why(catalog: &Catalog, call: &Call, target: &str) -> Result<Why> {
    let (project, stop) = (catalog.require_project()?, call.stopper());
    let (checkout, view) = (project.tracker.checkout(&stop), catalog.view(call, Purpose::Search)?);
    let known = Knowledge {
        call,
        records: anchors::place_all(catalog, call, &view, Patience::Full)?,
        log: adr::decision_log(call, &catalog.own.team),
        definitions: definitions::definitions(catalog, &checkout, true),
        view,
    };
    // Asked first, so that a file outside a sparse checkout can be the subject.
    let sparse = gaps::sparse_gap(&checkout);
    let subject = subject::typed_subject(catalog, project, &known.definitions, target)?;
    let mut found = known_about(catalog, &known, &subject);
    for used in subject.used(&known.definitions) {
        let about = known_about(catalog, &known, &used).into_iter().filter(|(nearness, _)| *nearness == Nearness::Here);
        let location = used.symbol().map(|symbol| format!("on {}, which is used here", symbol.name));
        let new: Vec<_> = about.filter(|(_, item)| found.iter().all(|(_, known)| known.id != item.id)).collect();
        found.extend(new.into_iter().map(|(_, item)| (Nearness::Used, Item { location: location.clone(), ..item })));
    }
    found.sort_by_key(|(nearness, item)| (item.details.contains_key("adr"), *nearness));
    let mut items: Vec<Item> = found.into_iter().map(|(_, item)| item).collect();

    let mut history = Default::default();
    if known.view.enters(Origin::Own, Folder::Code) {
        history = subject.history(&project.tracker, &checkout);
        if let Some(around) = subject.enclosing().filter(|_| history.commits.is_empty()) {
            history = around.history(&project.tracker, &checkout);
        }
    }
    call.cancel.check()?;
    for commit in &history.commits {
        items.push(history::commit_item(catalog, project, &subject.path, commit)?);
    }
    let notice = match project.git.is_none().then(|| gaps::damage(&project.root)) {
        Some(None) => Some("This folder is not a git repository, so it has no history.".to_owned()),
        damage => {
            let late = checkout.is_stopped().then_some(Gap::OutOfTime);
            let all = [damage.flatten(), history.gap, checkout.gap().cloned(), project.tracker.search_gap(), late];
            gaps::notice(all.into_iter().chain([sparse]).flatten())
        }
    };
    Ok(Why { about: subject.to_string(), items, notice })
}

/// The records and then the ADRs that bear on a place, the nearest of each first.
fn known_about(catalog: &Catalog, known: &Knowledge, subject: &Subject) -> Vec<(Nearness, Item)> {
    let mut found = Vec::new();
    for placed in &known.records {
        let nearest =
            placed.pairs().filter_map(|(_, place)| Some((subject.nearness(place)?, place))).min_by_key(|near| near.0);
        let Some(((nearness, place), current)) =
            nearest.and_then(|near| Some((near, placed.located.reread(&known.view)?)))
        else {
            continue;
        };
        let location = (nearness != Nearness::Here).then(|| format!("on {}", place.anchor()));
        let snippet = Some(current.entry.overview.clone());
        let located =
            if current.entry.anchors == placed.located.entry.anchors { current } else { placed.located.clone() };
        let judged = judgement::judge_placed(catalog, known.call, &Placed { located, places: placed.places.clone() });
        found.push((nearness, Item { snippet, location, ..judged.in_place() }));
    }
    found.sort_by_key(|(nearness, item)| (*nearness, item.stale.is_some(), std::cmp::Reverse(item.updated)));

    let mut adrs = Vec::new();
    for (nearness, decision, reason) in subject.adrs(&known.log, &known.definitions) {
        let item = known.log.item(&catalog.own.team, &known.view, &decision);
        let is_new = |item: &Item| adrs.iter().all(|(_, other): &(Nearness, Item)| other.id != item.id);
        let shown =
            |item| (nearness, Item { snippet: Some(decision.adr.summary.clone()), location: Some(reason), ..item });
        adrs.extend(item.filter(is_new).map(shown));
    }
    adrs.sort_by_key(|(nearness, item)| {
        (*nearness, item.status != Some(Status::Stable), std::cmp::Reverse(item.path.clone()))
    });
    adrs.truncate(adrs.iter().filter(|(nearness, _)| *nearness < Nearness::File).count() + MOST_DISTANT_ADRS);
    found.into_iter().chain(adrs).collect()
}
