//! What was said in pull requests about the lines that a step changes.

use jiff::Timestamp;
use tacit_codemap::locate::Checkout;
use tacit_knowledge::{
    Catalog,
    catalog::Located,
    matching::{Evidence, Hit},
};
use tacit_model::{Passage, View};
use tacit_project::Call;
use tacit_provenance::{
    commits::Blames,
    pulls::{Landed, Reviews},
    subject::Subject,
};

use super::{
    candidates::Candidate,
    chance::{Signal, Signals},
    commits::length_of_reason,
    moment::Moment,
};

const MOST_PLACES: usize = 4;

/// The threads on the edited lines, and the description behind each of their commits that gives no reason. Each is
/// weighed as a commit that wrote those lines. It reads the files' blame, so that is brought up first.
pub(super) fn candidates(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    checkout: &Checkout,
    moment: &Moment,
) -> Vec<Candidate> {
    let edited = moment.places.iter().filter(|place| place.is_edit).filter_map(|it| Some((&it.path, it.lines?)));
    let edited: Vec<_> = edited.take(MOST_PLACES).collect();
    let reviews = (!edited.is_empty()).then(|| Reviews::of(catalog, call, view)).flatten();
    let Some((reviews, project)) = reviews.zip(catalog.project()) else { return Vec::new() };
    let (blames, mut found) = (Blames::of(&project.tracker), Vec::new());
    for (path, lines) in edited {
        let Some(code) = checkout.code(path) else { continue };
        let commits = blames.writers(path, code.file.text(), lines);
        let landed: Vec<Landed> = commits.iter().map(|it| Landed::new(&it.id, it.at, &it.subject)).collect();
        let mut subject = Subject::of_lines(&code, lines);
        subject.lines = Some(lines);
        let threads = reviews.threads(&subject, &landed).into_iter().map(|(thread, on)| (thread, on.unwrap_or(lines)));
        let silent = commits.iter().zip(&landed).filter(|(commit, _)| commit.is_silent);
        let descriptions = silent.filter_map(|(_, commit)| Some((reviews.description(commit)?, lines)));
        found.extend(
            threads.chain(descriptions).map(|(located, on)| candidate(located, format!("{path}:{}", on.first))),
        );
    }
    found.sort_by(|a, b| b.signals.chance().total_cmp(&a.signals.chance()));
    for (likelier, candidate) in found.iter_mut().enumerate() {
        candidate.signals.set(Signal::CommitOutranked, (likelier as f32 + 1.0).log2());
    }
    found
}

fn candidate(located: Located, location: String) -> Candidate {
    const DAY: f32 = 86_400.0;
    let (entry, mut signals) = (&located.entry, Signals::default());
    for signal in [Signal::Commit, Signal::CommitHere, Signal::CommitClose] {
        signals.set(signal, true);
    }
    let seconds = entry.generated.at.map_or(0, |at| Timestamp::now().as_second() - at.as_second()).max(0);
    signals.set(Signal::CommitAge, (seconds as f32 / DAY).ln_1p());
    signals.set(Signal::CommitReason, length_of_reason(&entry.overview));
    let passage = Passage { text: entry.overview.clone(), location: Some(location) };
    let evidence = Evidence { file_in_play: true, ..Evidence::default() };
    Candidate { hit: Hit { located, passage, score: 0.0, evidence, held: Vec::new() }, probe: None, signals }
}
