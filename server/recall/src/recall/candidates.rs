//! Gathers what may bear on a moment, by words, meaning and links, each with its signals.

use std::{
    cell::{LazyCell, RefCell},
    collections::HashMap,
};

use tacit_codemap::{history::Gap, locate::Checkout};
use tacit_knowledge::{
    Catalog,
    matching::{self, Evidence, Hit, Probe, Reach},
    meaning,
};
use tacit_model::{Error, Id, Passage, Result, View};
use tacit_project::Call;
use tacit_provenance::{adr, code};

use super::{
    chance::{self, Signal, Signals},
    chats::{self, chat_candidates},
    commits::Past,
    linked::{Linked, linked},
    moment::Moment,
    signals::{self, Likeness, Matches},
};

/// How many of each search's results are weighed.
const PER_SEARCH: usize = 24;
/// Each costs a look-up. The rest of a long edit is left to its vector.
const MOST_ACTION_WORDS: usize = 150;
/// How rare any word is taken to be until the code is indexed.
const UNKNOWN_RARITY: f32 = 0.6;

/// One item as one part of the moment sees it. An item may be a candidate several times, and its best chance counts.
pub(super) struct Candidate {
    pub hit: Hit,
    /// Which search it belongs to. None for a link that was followed without one.
    pub probe: Option<usize>,
    pub signals: Signals,
}

#[derive(Default)]
pub(super) struct Gathered {
    pub candidates: Vec<Candidate>,
    pub probes: Vec<Probe>,
    /// Why words stood in for meaning.
    pub fallback: Option<Error>,
    /// Why commits may be missing.
    pub gap: Option<Gap>,
}

pub(super) fn gather(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    checkout: Option<&Checkout>,
    moment: &Moment,
    chat: Option<&str>,
) -> Result<Gathered> {
    let mut gathered = from_all(catalog, call, view, checkout, moment, chat)?;
    let each = gathered.candidates.iter_mut().map(|it| (&it.hit.located.entry.id, &mut it.signals));
    chance::count_rivals(each.collect());
    Ok(gathered)
}

/// Git looks for the commits while the indexes are searched.
fn from_all(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    checkout: Option<&Checkout>,
    moment: &Moment,
    chat: Option<&str>,
) -> Result<Gathered> {
    let prepare_edited = || {
        let mut paths = Vec::from_iter(moment.places.iter().filter(|place| place.is_edit).map(|place| &place.path));
        paths.dedup();
        catalog.project().into_iter().for_each(|it| paths.iter().for_each(|path| code::prepare_symbols(it, path)));
    };
    let Some((checkout, past)) = checkout.and_then(|it| Some((it, Past::of(catalog, view, it, moment)?))) else {
        prepare_edited();
        return from_stores(catalog, call, view, checkout, moment, chat);
    };
    let (gathered, (gap, reviewed, commits)) = std::thread::scope(|scope| {
        let git = scope.spawn(|| {
            prepare_edited();
            let gap = past.bring_up(call);
            (gap, super::reviews::candidates(catalog, call, view, checkout, moment), past.by_words(checkout))
        });
        let gathered = from_stores(catalog, call, view, Some(checkout), moment, chat);
        (gathered, git.join().unwrap_or_default())
    });
    let mut gathered = Gathered { gap, ..gathered? };
    gathered.candidates.extend(reviewed);
    gathered.candidates.extend(past.candidates(catalog, call, view, commits, &gathered.probes));
    Ok(gathered)
}

fn from_stores(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    checkout: Option<&Checkout>,
    moment: &Moment,
    chat: Option<&str>,
) -> Result<Gathered> {
    let link = || checkout.map_or_else(|| Ok(Linked::default()), |it| linked(catalog, call, view, it, moment, chat));
    // An agent reads hundreds of files, and most have nothing to weigh.
    let of_reads = moment.actions.is_empty().then(link).transpose()?;
    let has_step = of_reads.as_ref().is_none_or(|linked| !linked.edited.is_empty() || !linked.read.is_empty());
    let topic = Some(&moment.topic).filter(|topic| has_step && !topic.is_empty());
    let actions = moment.actions.iter().map(|action| Probe {
        words: action
            .words
            .iter()
            .chain(&action.kept_words)
            .take(MOST_ACTION_WORDS)
            .chain(action.path_words.iter().filter(|it| !action.words.contains(it) && !action.kept_words.contains(it)))
            .cloned()
            .collect(),
        ..Probe::new(format!("{}\n{}", moment.topic, action.text).trim(), None)
    });
    let probes = moment.questions.iter().chain(topic).map(|text| Probe::new(text, None)).chain(actions);
    let probes: Vec<Probe> = probes.map(|probe| Probe { files: moment.files.clone(), ..probe }).collect();
    let reach = Reach::of(catalog.own_stores());
    let (probes, mut found, fallback) = search(catalog, call, view, &reach, probes)?;
    let linked = of_reads.map_or_else(link, Ok)?;

    let by_step = found.split_off(moment.questions.len());
    let mut candidates = Vec::new();
    for (probe, found) in found.into_iter().enumerate() {
        let asked = |hit: &Hit| {
            let mut signals = signals::asked(&hit.evidence);
            signals.set(Signal::StandsClear, found.clearance(hit));
            signals.set(Signal::AskedAdr, adr::is_decision(&hit.located));
            Candidate { signals, hit: hit.clone(), probe: Some(probe) }
        };
        candidates.extend(found.hits.iter().map(asked));
    }
    let questions = &probes[..moment.questions.len()];
    let pieces = chat_candidates(catalog, call, view, &reach, questions, chat, &candidates)?;
    candidates.extend(pieces);
    if let Some(checkout) = checkout {
        candidates.extend(chats::at_edits(catalog, call, view, checkout, moment, chat)?);
    }
    if has_step {
        let (by_topic, by_action) = by_step.split_at(usize::from(topic.is_some()));
        let step = Step { moment, by_topic: by_topic.first(), by_action, linked: &linked };
        candidates.extend(step.at_edits_and_commands(&rarity_in_code(catalog), moment.questions.len()));
        candidates.extend(step.at_reads());
    }
    Ok(Gathered { candidates, probes, fallback, gap: None })
}

/// Looks by words while the model embeds the probes.
fn search(
    catalog: &Catalog,
    call: &Call,
    view: &View,
    reach: &Reach,
    probes: Vec<Probe>,
) -> Result<(Vec<Probe>, Vec<Matches>, Option<Error>)> {
    if probes.is_empty() {
        return Ok((probes, Vec::new(), None));
    }
    let (mut by_words, expects_meaning) = (Vec::new(), meaning::has_model(catalog));
    let look = |probe: &Probe, is_alone| matching::by_words(catalog, call, view, reach, probe, PER_SEARCH, is_alone);
    let (probes, fallback) = matching::embed_meanwhile(catalog, call, &reach.stores, probes, |probe| {
        look(probe, !expects_meaning).map(|found| by_words.push(found))
    })?;
    // Words looked less far, counting on an embedder that then failed.
    if expects_meaning && fallback.is_some() {
        by_words = probes.iter().map(|probe| look(probe, true)).collect::<Result<_>>()?;
    }
    let found = probes.iter().zip(by_words).map(|(probe, by_words)| {
        Ok(Matches::new(matching::matching_after(catalog, call, view, reach, probe, by_words)?, probe.vector.is_some()))
    });
    let found = found.collect::<Result<_>>()?;
    Ok((probes, found, fallback))
}

/// From 0 for a word that every file has to 1 for one that none has.
fn rarity_in_code(catalog: &Catalog) -> impl Fn(&str) -> f32 {
    let (index, known) = (LazyCell::new(|| code::words_as_indexed(catalog)), RefCell::new(HashMap::new()));
    move |word| {
        *known.borrow_mut().entry(word.to_owned()).or_insert_with(|| {
            let counts = index.as_ref().and_then(|index| Some((index.files_holding(word).ok()?, index.files)));
            counts.map_or(UNKNOWN_RARITY, |(holding, all)| {
                ((all as f32 + 1.0) / (holding as f32 + 0.5)).ln() / (2.0 * (all as f32 + 1.0)).ln()
            })
        })
    }
}

/// What the searches and links of a step found.
struct Step<'a> {
    moment: &'a Moment,
    by_topic: Option<&'a Matches>,
    by_action: &'a [Matches],
    linked: &'a Linked,
}

fn hit_in<'a>(found: &'a Matches, id: &Id) -> Option<&'a Hit> {
    found.hits.iter().find(|hit| hit.located.entry.id == *id)
}

impl Step<'_> {
    fn on_topic(&self, id: &Id) -> Likeness {
        let hit = self.by_topic.and_then(|found| hit_in(found, id));
        Likeness {
            topic_margin: self.by_topic.and_then(|found| found.margin(hit)),
            topic_coverage: hit.map_or(0.0, |hit| hit.evidence.coverage),
            ..Likeness::default()
        }
    }

    /// `first_probe` is the number of the step's first search.
    fn at_edits_and_commands(&self, in_code: &dyn Fn(&str) -> f32, first_probe: usize) -> Vec<Candidate> {
        let matched = self.by_action.iter().chain(self.by_topic.filter(|_| !self.by_action.is_empty()));
        let mut items: Vec<Hit> = Vec::new();
        let by_links = self.linked.edited.iter().map(|(located, _)| unmatched(located));
        for hit in matched.flat_map(|found| found.hits.iter().cloned()).chain(by_links) {
            if items.iter().all(|known| known.located.entry.id != hit.located.entry.id) {
                items.push(hit);
            }
        }
        let among = items.iter().map(|hit| hit.evidence.among).max().unwrap_or(0);
        let weigh = |item: Hit| {
            let (located, on_topic) = (&item.located, self.on_topic(&item.located.entry.id));
            let with_action = self.moment.actions.iter().zip(self.by_action).enumerate().map(|(n, (action, found))| {
                let hit = hit_in(found, &located.entry.id);
                let likeness = Likeness { step_margin: found.margin(hit), ..on_topic };
                let probe = first_probe + usize::from(self.by_topic.is_some()) + n;
                (hit.map_or(likeness, |hit| likeness.with_words(action, hit, in_code)), hit, Some(probe))
            });
            let without = self.by_action.is_empty().then_some((on_topic, None, None));
            let each = with_action.chain(without).map(|(likeness, hit, probe)| {
                let hit = hit.unwrap_or(&item);
                let mut signals = match adr::is_decision(located) {
                    true => likeness.of_adr(),
                    false => likeness.of_note(hit.passage.text.chars().count(), among),
                };
                self.linked.add_to(located, &mut signals);
                Candidate { hit: hit.clone(), probe, signals }
            });
            each.max_by(|a, b| a.signals.chance().total_cmp(&b.signals.chance()))
        };
        items.into_iter().filter_map(weigh).collect()
    }

    fn at_reads(&self) -> impl Iterator<Item = Candidate> {
        self.linked.read.iter().map(|(located, focus)| {
            let mut signals = Signals::default();
            signals.set(Signal::Read, true);
            signals.set(Signal::ReadFocus, *focus);
            signals.set(Signal::ReadTopicMargin, self.on_topic(&located.entry.id).topic_margin.unwrap_or(0.0).max(0.0));
            Candidate { hit: unmatched(located), probe: None, signals }
        })
    }
}

/// An item that only a link brought.
fn unmatched(located: &tacit_knowledge::catalog::Located) -> Hit {
    let passage = Passage { text: located.entry.overview.clone(), location: None };
    let evidence = Evidence { file_in_play: true, ..Evidence::default() };
    Hit { located: located.clone(), passage, score: 0.0, evidence, held: Vec::new() }
}
