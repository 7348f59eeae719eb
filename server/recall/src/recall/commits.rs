//! The commits that explain the lines that a step changes, or a function that the prompt names.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use tacit_codemap::{
    Language, Symbol,
    history::{Gap, Said},
    locate::Checkout,
    word_in,
};
use tacit_extract::mentions::is_distinctive;
use tacit_index::knowledge::embedded_texts;
use tacit_knowledge::{
    Catalog,
    matching::{Evidence, Hit, Probe},
    meaning,
};
use tacit_model::{Anchor, Folder, Origin, Passage, RelPath, View};
use tacit_project::Call;
use tacit_provenance::{
    commits::{self, Blames, Effort},
    definitions,
    links::Wrote,
    subject::Subject,
};
use tacit_text::{is_english, key_words};

use super::{
    candidates::Candidate,
    chance::{BAR, Signal, Signals},
    moment::Moment,
    passage::{GLIMPSE_CHARS, excerpt},
};

/// What a prompt or a read waits for git, once for each file.
const GLANCE: Duration = Duration::from_millis(120);
/// What an edit waits where nobody set a deadline.
const UNHURRIED: Duration = Duration::from_secs(5);
const MOST_NAMES: usize = 6;
const MOST_FUNCTIONS: usize = 2;
/// So many of the likeliest are weighed in full. Each may cost a run of the model.
const MOST_WEIGHED: usize = 4;
/// Words and meaning do not lift a commit further than this.
const WITHIN_REACH: f32 = BAR / 8.0;
const EMBEDDING: Duration = Duration::from_millis(60);
/// Any two texts about one piece of code are this near.
const ANY_COSINE: f32 = 0.3;
/// A commit that changes more files is about none of them.
const BULK_FILES: usize = 50;
/// All of a message is about this code if its commit changed no more files than these: code, test and changelog.
const FOCUSED_FILES: usize = 3;
/// Such a reason is sent whole up to this length.
const WHOLE_CHARS: usize = 1300;

/// The names in a prompt that could only be from code.
pub(super) fn names_in(prompt: &str) -> Vec<String> {
    let words = prompt.split(|c: char| !(c.is_alphanumeric() || "_.:(`".contains(c)));
    let name = |word: &str| {
        let (name, is_called) =
            word.trim_start_matches('(').split_once('(').map_or((word, false), |(name, _)| (name, true));
        let is_marked = is_called || name.contains('`');
        let name = name.trim_matches(['`', '.', ':', '(']);
        (name.len() > 2 && (is_marked || is_distinctive(name))).then(|| Anchor::dotted(name))
    };
    let mut seen = HashSet::new();
    words.filter_map(name).filter(|name| seen.insert(name.clone())).take(MOST_NAMES).collect()
}

/// The places of one moment whose commits count.
pub(super) struct Past<'a> {
    blames: Blames<'a>,
    moment: &'a Moment,
    named: Vec<Subject>,
    topic_words: Vec<String>,
    step_words: Vec<String>,
}

/// A commit as one place sees it.
pub(super) struct Found {
    said: Arc<Said>,
    signals: Signals,
    location: String,
    is_edit: bool,
}

impl<'a> Past<'a> {
    /// None if the moment has no such place, or the viewer no `history`.
    pub fn of(catalog: &'a Catalog, view: &View, checkout: &Checkout, moment: &'a Moment) -> Option<Self> {
        let project = catalog.project().filter(|it| it.git.is_some() && view.enters(Origin::Own, Folder::History))?;
        let definitions = definitions::definitions(catalog, checkout, false);
        // A name with several definitions points at none.
        let only = |name: &String| Some(definitions.called(name)).filter(|found| found.len() == 1)?.pop();
        let named = moment.names.iter().filter_map(only).filter_map(|it| Subject::of_definition(&definitions, &it));
        // Beside its file's name, a plain word is enough.
        let files = moment.files.iter().filter(|_| !moment.words.is_empty()).take(MOST_FUNCTIONS);
        let in_files = files.filter_map(|path| checkout.code(path)).flat_map(|code| {
            let is_named = |(_, symbol): &(usize, &Symbol)| !symbol.local && moment.words.contains(symbol.short_name());
            let symbols = code.file.symbols().iter().enumerate().filter(is_named);
            symbols.map(|(index, _)| Subject::of_name(&code, index)).collect::<Vec<_>>()
        });
        let named: Vec<Subject> = named.chain(in_files).take(MOST_FUNCTIONS).collect();
        (!named.is_empty() || !moment.places.is_empty()).then(|| Self {
            blames: Blames::of(&project.tracker),
            moment,
            named,
            topic_words: key_words(&moment.topic),
            step_words: moment.actions.iter().flat_map(|action| action.words.iter().cloned()).collect(),
        })
    }

    /// Asks git for what the cache lacks. A read gets the newest commits ready for the edit that may follow.
    pub fn bring_up(&self, call: &Call) -> Option<Gap> {
        let places = self.moment.places.iter();
        let edited = places.clone().filter(|place| place.is_edit && place.lines.is_some()).map(|place| &place.path);
        let read =
            places.filter(|place| !place.is_edit && Language::of(&place.path).is_some()).map(|place| &place.path);
        let glanced = self.named.iter().map(|subject| &subject.path).chain(read);
        // It runs beside the searches, so it can have half of the time.
        let at_edit = call.optional_time().map_or(UNHURRIED, |third| third * 3 / 2);
        let each = |mut paths: Vec<&RelPath>, effort, end: Instant| {
            paths.dedup();
            let gaps = paths.iter().enumerate().filter_map(|(done, path)| {
                let end = Instant::now() + end.saturating_duration_since(Instant::now()) / (paths.len() - done) as u32;
                self.blames.bring_up(path, effort, &|| call.check().is_err() || Instant::now() > end).err()
            });
            gaps.last()
        };
        let gap = each(edited.collect(), Effort::Edit, Instant::now() + at_edit);
        gap.or(each(glanced.collect(), Effort::Glance, call.optional_deadline(GLANCE)))
    }

    /// The commits that are worth a closer look. It needs no vector, so it can run while the model does.
    pub fn by_words(&self, checkout: &Checkout) -> Vec<Found> {
        let mut found = self.found(checkout);
        for Found { said, signals, .. } in &mut found {
            let own: HashSet<String> = key_words(&format!("{}\n{}", said.subject, said.reason())).into_iter().collect();
            // A few words say less than their share.
            let share = |words: &[String], more| {
                words.iter().filter(|it| own.contains(*it)).count() as f32 / (words.len() + more) as f32
            };
            signals.set(Signal::CommitTopicWords, share(&self.topic_words, 2));
            signals.set(Signal::CommitStepWords, share(&self.step_words, 3));
        }
        found.sort_by(|a, b| b.signals.chance().total_cmp(&a.signals.chance()));
        let mut seen = HashSet::new();
        found.retain(|it| it.signals.chance() >= WITHIN_REACH && seen.insert(it.said.id.clone()));
        found.truncate(2 * MOST_WEIGHED);
        found
    }

    /// The likeliest few of what `by_words` found.
    pub fn candidates(
        &self,
        catalog: &Catalog,
        call: &Call,
        view: &View,
        found: Vec<Found>,
        probes: &[Probe],
    ) -> Vec<Candidate> {
        let end = call.optional_deadline(UNHURRIED);
        let ids: Vec<&str> = found.iter().map(|it| it.said.id.as_str()).collect();
        let sizes = self.blames.sizes(&ids, &|| Instant::now() > end);
        let words: HashSet<&str> = self.topic_words.iter().chain(&self.step_words).map(String::as_str).collect();
        let candidate = |(mut found, files): (Found, Option<usize>)| {
            let files = Some(files.unwrap_or(1)).filter(|files| *files <= BULK_FILES)?;
            found.signals.set(Signal::CommitSize, (files.max(FOCUSED_FILES) as f32 / FOCUSED_FILES as f32).ln());
            let located =
                commits::located(catalog, &found.said).filter(|it| view.sees(Origin::Own, &it.entry.standing))?;
            let passage = Passage { text: reason_of(&found.said, files, &words), location: Some(found.location) };
            let evidence = Evidence { file_in_play: found.is_edit, ..Evidence::default() };
            let probe = if found.is_edit { probes.len().checked_sub(1) } else { (!probes.is_empty()).then_some(0) };
            Some(Candidate {
                hit: Hit { located, passage, score: 0.0, evidence, held: Vec::new() },
                probe,
                signals: found.signals,
            })
        };
        let mut candidates: Vec<Candidate> =
            found.into_iter().zip(sizes).filter_map(candidate).take(MOST_WEIGHED).collect();
        self.add_meaning(catalog, call, probes, &mut candidates);
        candidates
    }

    fn found(&self, checkout: &Checkout) -> Vec<Found> {
        let edited = self.moment.places.iter().filter(|place| place.is_edit).filter_map(|place| {
            let lines = place.lines?;
            let in_code = checkout.code(&place.path).map(|code| Subject::of_lines(&code, lines));
            let mut subject = in_code.unwrap_or_else(|| Subject::of_file(&place.path, None));
            subject.lines = Some(lines);
            Some((subject, true))
        });
        let mut found = Vec::new();
        for (subject, is_edit) in edited.chain(self.named.iter().map(|subject| (subject.clone(), false))) {
            let Some(text) = checkout.text(&subject.path) else { continue };
            let name = subject.symbol().map(|symbol| symbol.short_name()).filter(|name| is_distinctive(name));
            for (said, wrote) in self.blames.at(&subject, &text) {
                let Some(mut signals) = (if is_edit { Some(at_edit(&wrote)) } else { at_name(&wrote) }) else {
                    continue;
                };
                let says = |name: &str| word_in(&said.subject, name).or(word_in(said.reason(), name)).is_some();
                signals.set(Signal::CommitNamesCode, name.is_some_and(says));
                add_own(&mut signals, &said, &wrote);
                found.push(Found { location: location(&subject.path, &wrote), said, signals, is_edit });
            }
        }
        found
    }

    /// A vector that is not there in time counts for nothing either way.
    fn add_meaning(&self, catalog: &Catalog, call: &Call, probes: &[Probe], candidates: &mut [Candidate]) {
        let (by_topic, by_step) = probes.split_at(probes.len().saturating_sub(self.moment.actions.len()));
        if candidates.is_empty() || probes.iter().all(|probe| probe.vector.is_none()) {
            return;
        }
        let texts: Vec<String> =
            candidates.iter().map(|it| embedded_texts(&it.hit.located.entry).swap_remove(0)).collect();
        let (read, texts): (Vec<_>, Vec<&str>) =
            candidates.iter_mut().zip(texts.iter().map(String::as_str)).filter(|(_, text)| is_english(text)).unzip();
        let stop = call.deadline.map(|_| call.optional_deadline(EMBEDDING));
        let vectors = meaning::embed_texts(catalog, call, &texts, 1, stop).unwrap_or_default();
        for (candidate, vector) in read.into_iter().zip(vectors) {
            for (signal, probes) in [(Signal::CommitTopicMeaning, by_topic), (Signal::CommitStepMeaning, by_step)] {
                for (theirs, ours) in probes.iter().filter_map(|probe| probe.vector.as_ref().zip(vector.as_ref())) {
                    candidate
                        .signals
                        .set(signal, theirs.iter().zip(ours).map(|(a, b)| a * b).sum::<f32>() - ANY_COSINE);
                }
            }
        }
    }
}

fn at_edit(wrote: &Wrote) -> Signals {
    let mut signals = Signals::default();
    signals.set(Signal::Commit, true);
    signals.set(Signal::CommitHere, wrote.kept > 0.0);
    signals.set(Signal::CommitLostHere, wrote.lost > 0.0);
    signals.set(Signal::CommitLastWord, wrote.kept == 0.0 && wrote.is_last_word);
    signals.set(Signal::CommitClose, wrote.closeness);
    signals.set(Signal::CommitInFunction, wrote.in_function == Some(true));
    signals.set(Signal::CommitNextDoor, wrote.in_function == Some(false));
    signals
}

fn at_name(wrote: &Wrote) -> Option<Signals> {
    let mut signals = Signals::default();
    signals.set(Signal::CommitAsked, true);
    signals.set(Signal::CommitShare, (wrote.kept + wrote.lost / 2.0).min(1.0).sqrt());
    signals.has(Signal::CommitShare).then_some(signals)
}

pub(super) fn length_of_reason(reason: &str) -> f32 {
    /// In characters, which count alike in scripts without spaces: a short sentence, and a paragraph.
    const REASON_CHARS: [f32; 2] = [36.0, 360.0];
    let [least, most] = REASON_CHARS;
    ((reason.chars().count() as f32).clamp(least, most) / least).ln()
}

/// What holds of a commit however it was met.
fn add_own(signals: &mut Signals, said: &Said, wrote: &Wrote) {
    signals.set(Signal::CommitReason, length_of_reason(said.reason()));
    signals.set(Signal::CommitAge, wrote.days.ln_1p());
    signals.set(Signal::CommitGone, wrote.is_gone);
    signals.set(Signal::CommitReverted, wrote.is_reverted);
}

fn location(path: &RelPath, wrote: &Wrote) -> String {
    let fate = match () {
        () if wrote.is_reverted => ", later reverted",
        () if wrote.is_gone => ", later rewritten",
        () if wrote.lost > 0.0 => ", later rewritten in part",
        () => "",
    };
    format!("{path}:{}{fate}", wrote.line)
}

/// Without its subject, which stands above it, unless that is all that it says.
fn reason_of(said: &Said, files: usize, words: &HashSet<&str>) -> String {
    let reason = said.reason();
    match reason.chars().count() {
        0 => said.subject.clone(),
        1..=WHOLE_CHARS if files <= FOCUSED_FILES => reason.to_owned(),
        _ => excerpt(&reason.split("\n\n").collect::<Vec<_>>(), words, GLIMPSE_CHARS),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_be_code_is_a_name() {
        let prompt = "Make retry_delay() and `label` agree with Jobs::next, then pluralize('x'). Fix it (soon).";
        assert_eq!(names_in(prompt), ["retry_delay", "label", "Jobs.next", "pluralize"]);
    }

    #[test]
    fn a_reason_for_these_very_lines_outlasts_one_beside_them() {
        let is_sent = |wrote: Wrote, years: f32| {
            let mut signals = at_edit(&wrote);
            signals.set(Signal::CommitReason, 1.5);
            signals.set(Signal::CommitGone, wrote.is_gone);
            signals.set(Signal::CommitAge, (365.0 * years).ln_1p());
            signals.chance() >= BAR
        };
        let inside = Wrote { in_function: Some(true), ..Wrote::default() };
        assert!(is_sent(Wrote { kept: 1.0, closeness: 1.0, ..inside }, 5.0));
        assert!(is_sent(Wrote { lost: 1.0, is_gone: true, is_last_word: true, ..inside }, 0.5));
        assert!(!is_sent(Wrote { closeness: 0.3, ..inside }, 5.0));
        assert!(!is_sent(Wrote { closeness: 0.8, in_function: Some(false), ..inside }, 0.1));
    }
}
