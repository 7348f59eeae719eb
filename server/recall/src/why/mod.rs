//! What is known about one place in the code: its records, its ADRs and the commits that explain it.

mod change;
mod chats;
mod hover;
mod question;
mod story;
mod title;

use serde::Serialize;
use std::cmp::Reverse;
use tacit_codemap::history::{Gap, History};
use tacit_knowledge::Catalog;
use tacit_model::{Error, Folder, Item, Origin, Purpose, Result, Status, View};
use tacit_project::{Call, tracker::Patience};
use tacit_provenance::{
    adr::Citing,
    links::{Basis, Link, Linked, Links},
};
use tacit_provenance::{
    adr::{self},
    anchors::{self, Placed},
    definitions::{self},
    gaps, judgement,
    subject::{self, Nearness, Subject},
};

pub use change::{Touched, base_of, why_changed};
pub use hover::{Hover, hover};
use question::Question;
pub use title::{after_title, past_sentence, past_title};

const GUESSED: &str = "The place is a guess from the question's words. Name a file or a symbol to choose it.";

/// An ADR that only names the file says little about one function, and a central file is named by many.
const MOST_DISTANT_ADRS: usize = 3;
/// One focused commit of the last four months reaches this.
const FAINTEST_TIE: f32 = 0.25;
/// For a question: of its line and of the code around that.
const MOST_COMMITS: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub struct Why {
    /// The place that the answer is about: for a use of a name, its definition. A question that leads to no place
    /// stands for itself.
    pub about: String,
    /// Records, ADRs, instructions, commits with their pull requests, chats, then documents.
    /// `location` says how one bears on the place, unless it is about just that.
    pub items: Vec<Item>,
    /// Why the history is short or missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

/// One viewer's look at the links.
struct Knowledge<'a> {
    call: &'a Call,
    view: View,
    links: Links<'a>,
}

/// An item that bears on a place.
struct Bearing {
    item: Item,
    nearness: Nearness,
    basis: Basis,
    is_adr: bool,
}

/// `target` is `PATH`, `PATH#Symbol`, `PATH:LINE`, `PATH:FIRST-LAST`, `PATH:LINE:COLUMN`, a symbol's name or a question.
pub fn why(catalog: &Catalog, call: &Call, target: &str) -> Result<Why> {
    explain(catalog, call, target, false)
}

/// As `why`, with every commit and review comment, the oldest first.
pub fn whole_story(catalog: &Catalog, call: &Call, target: &str) -> Result<Why> {
    explain(catalog, call, target, true)
}

fn explain(catalog: &Catalog, call: &Call, target: &str, is_whole: bool) -> Result<Why> {
    let (project, stop) = (catalog.require_project()?, call.stopper());
    let (checkout, view) = (project.tracker.checkout(&stop), catalog.view(call, Purpose::Search)?);
    let log = adr::decision_log(call, &catalog.own.team);
    let links = Links {
        records: anchors::place_all(catalog, call, &view, Patience::Full)?,
        citing: if log.all.is_empty() { Citing::default() } else { Citing::of(&project.tracker, call) },
        log,
        definitions: definitions::definitions(catalog, &checkout, true),
    };
    let known = Knowledge { call, view, links };
    // Asked first, so that a file outside a sparse checkout can be the subject.
    let sparse = gaps::sparse_gap(&checkout);
    let is_question = question::is_question(catalog, project, target);
    let question = is_question.then(|| Question::new(catalog, &known, target)).transpose()?;
    let named = match &question {
        Some(question) => question.named_place(catalog, project, &known),
        None => Some(subject::typed_subject(catalog, project, &known.links.definitions, target)?),
    };
    let guessing = question.as_ref().filter(|_| named.is_none());
    let guessed = guessing.map(|question| question.guessed_place(catalog, &known)).transpose()?.flatten();
    let (is_guessed, subject) = (guessed.is_some(), named.or(guessed));
    let (mut items, mut history) = (Vec::new(), History::default());
    if let Some(subject) = &subject {
        if known.view.enters(Origin::Own, Folder::Code) && known.view.enters(Origin::Own, Folder::History) {
            let of =
                |it: &Subject| if is_whole { it.story(&checkout) } else { it.history(&project.tracker, &checkout) };
            history = of(subject);
            if let Some(around) = subject.enclosing().filter(|_| history.commits.is_empty()) {
                history = of(&around);
            }
            if let Some(line) = question.as_ref().filter(|_| !is_whole).and_then(|it| it.line_in(subject)) {
                let closer = of(&line).commits;
                history.commits.retain(|commit| closer.iter().all(|other| other.id != commit.id));
                history.commits.splice(..0, closer);
                history.commits.sort_by_key(|commit| !commit.explains);
                history.commits.truncate(MOST_COMMITS);
            }
        }
        let [instructions, documents] = story::written(catalog, &known, subject, checkout.files())?;
        let told = story::told(catalog, &known, subject, &history.commits, is_whole)?;
        let chats = chats::told(catalog, &known, subject, is_whole)?;
        items = [recorded(catalog, &known, subject), instructions, told, chats, documents].concat();
    }
    if let Some(question) = question.as_ref().filter(|_| !is_whole || subject.is_none()) {
        question.answer(catalog, &known, subject.as_ref(), &mut items)?;
    }
    call.cancel.check()?;
    let notice = match project.git.is_none().then(|| gaps::damage(&project.root)) {
        Some(None) => Some("This folder is not a git repository, so it has no history.".to_owned()),
        damage => {
            let late = checkout.is_stopped().then_some(Gap::OutOfTime);
            let all = [damage.flatten(), history.gap, checkout.gap().cloned(), project.tracker.search_gap(), late];
            gaps::notice(all.into_iter().chain([sparse]).flatten())
        }
    };
    let by_words = |cause: Error| format!("Searched by words only: {}. {}", cause.message, cause.hint);
    let notice = notice.or_else(|| question?.fallback.map(by_words));
    let notice = notice.into_iter().chain(is_guessed.then(|| GUESSED.to_owned())).reduce(|a, b| format!("{a} {b}"));
    Ok(Why { about: subject.map_or(target.to_owned(), |subject| subject.to_string()), items, notice })
}

/// The records and ADRs on a place, and on the names that it uses.
fn recorded(catalog: &Catalog, known: &Knowledge, subject: &Subject) -> Vec<Item> {
    let mut found = known_about(catalog, known, subject);
    for used in subject.used(&known.links.definitions) {
        let about = known_about(catalog, known, &used).into_iter().filter(|it| it.nearness == Nearness::Here);
        let location = used.symbol().map(|symbol| format!("on {}, which is used here", symbol.name));
        let new: Vec<_> = about.filter(|it| found.iter().all(|known| known.item.id != it.item.id)).collect();
        let as_used = |it: Bearing| Bearing {
            item: Item { location: location.clone(), ..it.item },
            nearness: Nearness::Used,
            ..it
        };
        found.extend(new.into_iter().map(as_used));
    }
    found.sort_by_key(|it| (it.is_adr, it.nearness));
    found.into_iter().map(|it| it.item).collect()
}

/// The records and then the ADRs that bear on a place, the nearest of each first.
fn known_about(catalog: &Catalog, known: &Knowledge, subject: &Subject) -> Vec<Bearing> {
    let (mut records, mut adrs) = (Vec::new(), Vec::<Bearing>::new());
    for Link { item, nearness, basis } in known.links.at(subject) {
        let location = how_linked(nearness, &basis);
        match item {
            Linked::Record(placed) => {
                let Some(current) = placed.located.reread(&known.view) else { continue };
                let snippet = Some(current.entry.overview.clone());
                let located = if current.entry.anchors == placed.located.entry.anchors {
                    current
                } else {
                    placed.located.clone()
                };
                let judged =
                    judgement::judge_placed(catalog, known.call, &Placed { located, places: placed.places.clone() });
                records.push(Bearing {
                    item: Item { snippet, location, ..judged.in_place() },
                    nearness,
                    basis,
                    is_adr: false,
                });
            }
            Linked::Adr(_) if matches!(basis, Basis::CitedByCommits(ties) if ties.file < FAINTEST_TIE) => {}
            Linked::Adr(decision) => {
                let item = known.links.log.item(&catalog.own.team, &known.view, &decision);
                let Some(item) = item.filter(|item| adrs.iter().all(|other| other.item.id != item.id)) else {
                    continue;
                };
                let item = Item { snippet: Some(decision.adr.summary.clone()), location, ..item };
                adrs.push(Bearing { item, nearness, basis, is_adr: true });
            }
        }
    }
    records.sort_by_key(|it| (it.nearness, it.item.stale.is_some(), Reverse(it.item.updated)));
    adrs.sort_by_key(|it| {
        // Those that only commits tie to the file keep their order, which is by the strength of that tie.
        let stated = (!matches!(it.basis, Basis::CitedByCommits(_))).then(|| it.item.path.clone());
        (it.nearness, it.item.status != Some(Status::Stable), Reverse(stated))
    });
    adrs.truncate(adrs.iter().filter(|it| it.nearness < Nearness::File).count() + MOST_DISTANT_ADRS);
    records.into_iter().chain(adrs).collect()
}

/// None for an anchor on the very place.
fn how_linked(nearness: Nearness, basis: &Basis) -> Option<String> {
    Some(match basis {
        Basis::Anchor(_) if nearness == Nearness::Here => return None,
        Basis::Anchor(place) => format!("on {}", place.anchor()),
        Basis::Cited(line) => format!("cited on line {line}"),
        Basis::ReplacesCited(line) => format!("replaces the ADR cited on line {line}"),
        Basis::NamesSymbol(name) => format!("names {name}"),
        Basis::NamesFile(path) => format!("names {path}"),
        Basis::NamesFolder => "names code in this folder".to_owned(),
        Basis::CitedByCommits(_) => "cited by commits to this file".to_owned(),
    })
}
