//! Leads from a turn of a saved chat to how its thread came out, and on to a later chat that took the matter up again.

use std::{collections::HashSet, ops::Range, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use tacit_kinds::sessions::{
    self, Excerpt,
    outcome::{Conclusion, Outline, Topic, Voice},
    turn_of,
};
use tacit_knowledge::{
    Catalog,
    catalog::{Located, Store},
    matching::{self, Hit, Probe, Reach},
};
use tacit_model::{Folder, Id, Passage, RelPath, Result, View};
use tacit_project::Call;

/// Two conclusions are on one matter from this likeness on, or from the second if the later says that it amends.
const SAME_MATTER: f32 = 0.4;
const SAME_MATTER_AMENDED: f32 = 0.22;

/// A later piece is followed if it holds this share of a conclusion's words, or so many: an amendment may be short.
const LATER_COVERAGE: f32 = 0.15;
const LATER_WORDS: usize = 4;
const LATER_PIECES: usize = 12;
const LATER_THREADS: usize = 3;

pub(super) struct Thread {
    /// The piece that stands for it. That is the same whichever turn led here, so a chat is sent it once.
    pub located: Located,
    pub chat: Id,
    pub conclusion: Conclusion,
    /// By their numbers: the turns of its stretch, and those from its first quote to its last.
    pub stretch: Range<usize>,
    quoted: Range<usize>,
    pub at: Option<Timestamp>,
}

impl Thread {
    pub fn holds(&self, located: &Located) -> bool {
        turn_of(&located.entry).is_some_and(|(chat, turn)| chat == self.chat && self.stretch.contains(&turn))
    }

    /// Whether something was decided there, and not only asked and answered.
    pub fn is_settled(&self) -> bool {
        self.conclusion.has_recap || self.conclusion.rulings > 0 || self.conclusion.amends
    }

    /// What an agent is sent. `later` is a thread that came back to the matter.
    pub fn passage(&self, catalog: &Catalog, later: Option<&Thread>) -> Passage {
        let (mut conclusion, first, last) = (self.conclusion.clone(), self.quoted.start, self.quoted.end - 1);
        sessions::with_model_summary(catalog, &self.located.store, &self.chat, last, &mut conclusion);
        let warning = later.map(|later| {
            let day = later.at.map(|at| at.strftime(" on %Y-%m-%d").to_string()).unwrap_or_default();
            format!(
                "This was taken up again{day} (id {}). Where they differ, the later holds.\n",
                later.located.entry.id
            )
        });
        let location = if first == last { format!("turn {first}") } else { format!("turns {first}-{last}") };
        Passage { text: format!("{}{conclusion}", warning.unwrap_or_default()), location: Some(location) }
    }
}

pub(super) struct Threads<'a> {
    pub catalog: &'a Catalog,
    pub call: &'a Call,
    pub view: &'a View,
    /// The chat that asks, which never gets its own.
    pub asking: Option<Id>,
    /// The moment's. They choose the part of a long reply.
    pub words: HashSet<&'a str>,
}

impl Threads<'_> {
    /// None if it came to nothing, or the chat cannot be read: that costs only itself.
    pub fn at(&self, store: &Arc<Store>, chat: &Id, turn: usize) -> Option<Thread> {
        if self.asking.as_ref() == Some(chat) || self.call.check().is_err() {
            return None;
        }
        let excerpt = Excerpt::around(store, chat, turn).ok()?;
        let conclusion = Outline::of(&excerpt.turns).conclusion(excerpt.index_of(turn)?, &self.words)?;
        let numbers = |turns: Range<usize>| turns.start + excerpt.first..turns.end + excerpt.first;
        let mut quotes: Vec<_> = conclusion.quotes.iter().rev().collect();
        quotes.sort_by_key(|quote| quote.voice != Voice::Answered);
        let mut turns = quotes.iter().map(|quote| quote.turn + excerpt.first).chain([turn]);
        let located = turns.find_map(|number| self.piece(store, chat, number))?;
        Some(Thread {
            located,
            chat: chat.clone(),
            stretch: numbers(conclusion.stretch.clone()),
            quoted: numbers(conclusion.turns()),
            at: excerpt.time_of(&conclusion),
            conclusion,
        })
    }

    fn piece(&self, store: &Arc<Store>, chat: &Id, turn: usize) -> Option<Located> {
        let place: RelPath = format!("{}/{chat}/{turn}", Folder::Sessions).parse().ok()?;
        let found = self.catalog.gather(self.call, self.view, std::slice::from_ref(store), |index, filter| {
            Ok(Vec::from_iter(index.by_place(filter, &place)?))
        });
        found.ok()?.pop()
    }

    /// The threads of the first `most` stretches that `hits` lie in, each with the hit that led to it.
    pub fn of_hits<'h>(&self, hits: impl IntoIterator<Item = &'h Hit>, most: usize) -> Vec<(Thread, &'h Hit)> {
        let (mut found, mut tried) = (Vec::<(Thread, &Hit)>::new(), HashSet::new());
        for hit in hits {
            let Some((chat, turn)) = turn_of(&hit.located.entry) else { continue };
            if tried.len() == most {
                break;
            }
            if found.iter().all(|(known, _)| !known.holds(&hit.located)) && tried.insert((chat.clone(), turn)) {
                found.extend(self.at(&hit.located.store, &chat, turn).map(|thread| (thread, hit)));
            }
        }
        found
    }

    /// The last thread that settled the same matter anew. It is looked for by the conclusion's words, since an
    /// amendment speaks of the rule and seldom of the trouble that a prompt reports.
    pub fn later_than(&self, thread: &Thread) -> Result<Option<Thread>> {
        let Some(since) = thread.at.and_then(|at| at.checked_add(SignedDuration::from_secs(1)).ok()) else {
            return Ok(None);
        };
        let mut quotes: Vec<_> = thread.conclusion.quotes.iter().rev().collect();
        quotes.sort_by_key(|quote| quote.voice != Voice::Answered);
        let probe = Probe::new(&quotes.iter().map(|quote| quote.text.as_str()).collect::<Vec<_>>().join("\n"), None);
        let stores = vec![thread.located.store.clone()];
        let reach = Reach { folder: Some(Folder::Sessions), since: Some(since), ..Reach::of(stores) };
        let hits = matching::matching(self.catalog, self.call, self.view, &reach, &probe, LATER_PIECES)?;
        let is_near = |hit: &&Hit| hit.evidence.coverage >= LATER_COVERAGE || hit.evidence.words >= LATER_WORDS;
        let hits = hits.iter().filter(is_near).filter(|hit| !thread.holds(&hit.located));
        let topic: Topic = thread.conclusion.topic();
        let goes_on = |later: &Thread| {
            let bar = if later.conclusion.amends { SAME_MATTER_AMENDED } else { SAME_MATTER };
            later.is_settled()
                && later.located.entry.revision != thread.located.entry.revision
                && later.conclusion.topic().likeness(&topic) >= bar
        };
        let later = self.of_hits(hits, LATER_THREADS).into_iter().map(|(later, _)| later);
        Ok(later.filter(goes_on).max_by_key(|later| later.at))
    }
}
