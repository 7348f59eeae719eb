//! What speaks for each ADR at a moment, wherever its code lies: its whole text, and the commits that cited it.

use std::{collections::HashMap, sync::Arc};

use tacit_model::RelPath;
use tacit_provenance::adr::{Citing, Decision, Log};
use tacit_text::key_words;

use super::{
    chance::{Signal, Signals},
    moment::Moment,
};

/// So many of the best are weighed though no passage and no link brought them.
const MOST_UNMATCHED: usize = 8;
const MOST_STEP_WORDS: usize = 150;

/// By each ADR's path.
#[derive(Default)]
pub(super) struct Bearings(HashMap<RelPath, Signals>);

impl Bearings {
    pub fn at_step(log: &Log, citing: &Citing, moment: &Moment) -> Self {
        let (mut bearings, topic) = (Self::default(), key_words(&moment.topic));
        bearings.add(Signal::AdrTopicWords, log.sharing(&topic));
        for action in &moment.actions {
            bearings.add(Signal::AdrStepWords, log.sharing(&action.words[..action.words.len().min(MOST_STEP_WORDS)]));
            bearings.add(Signal::AdrPathWords, log.sharing(&action.path_words));
        }
        bearings.add(Signal::CommitsOnTopic, citing.on_topic(log, &topic));
        bearings.add(Signal::CommitsLately, citing.lately(log).into_iter().map(|(path, sum)| (path, sum.ln_1p())));
        bearings
    }

    fn add(&mut self, signal: Signal, values: impl IntoIterator<Item = (RelPath, f32)>) {
        values.into_iter().for_each(|(path, value)| self.0.entry(path).or_default().set(signal, value));
    }

    pub fn add_to(&self, path: &RelPath, signals: &mut Signals) {
        self.0.get(path).into_iter().for_each(|own| signals.join(own));
    }

    pub fn best<'a>(&self, log: &'a Log) -> impl Iterator<Item = &'a Arc<Decision>> {
        let weighed =
            log.all.iter().filter_map(|it| Some((self.0.get(&it.path).filter(|it| !it.is_empty())?.chance(), it)));
        let mut weighed: Vec<_> = weighed.collect();
        weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
        weighed.into_iter().take(MOST_UNMATCHED).map(|(_, decision)| decision)
    }
}
