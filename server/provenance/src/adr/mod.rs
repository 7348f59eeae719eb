//! ADRs, read where they are and listed among the decisions.

mod cited;
mod folders;
mod links;
mod wording;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};
use tacit_project::tracker::Kept;

use tacit_disk::Stamp;
use tacit_extract::{
    adr::{Adr, Reference},
    mentions::Mention,
};
use tacit_knowledge::{
    Catalog,
    catalog::{Located, Reader, Reading, Store, StoreKind},
};
use tacit_model::{
    Entry, Folder, Id, Item, Kind, Passage, RelPath, Result, Revision, Scope, Standing, State, Status, View, details,
};
use tacit_project::{Call, Freshness, Project, locked};
use tacit_text::{overview, slug};

use folders::{Folders, LARGEST_ADR};
use wording::Wording;

pub use cited::{Citing, Ties};
pub(crate) use links::Naming;
pub use links::{adr_links, citations};

/// An edit in place leaves its folder's time alone, so a hover looks at each file this often.
const RECHECK: Duration = Duration::from_secs(2);

/// So many new ADRs are read whatever the time.
const FEW: usize = 16;

const LOG: &str = "adr-log-2";

/// An ADR that was replaced often has more of a query's words than its successor, which is the better answer.
const SUPERSEDED_SCORE: f32 = 0.5;

pub struct Adrs;

impl Reader for Adrs {
    fn name(&self) -> &'static str {
        "adrs"
    }

    fn serves(&self, store: StoreKind) -> bool {
        store == StoreKind::Checkout
    }

    fn files(&self, store: &Store) -> Vec<(RelPath, Stamp)> {
        store.project.as_ref().map(|project| Decisions::of(project).folders.files(project)).unwrap_or_default()
    }

    fn is_superseded(&self, call: &Call, located: &Located) -> bool {
        decision_log(call, &located.store).successors(&located.file).next().is_some()
    }

    fn complete(&self, _: &Catalog, call: &Call, located: &Located, item: Item) -> Item {
        decision_log(call, &located.store).with_successors(&located.file, item)
    }

    fn watched(&self, store: &Store) -> Vec<RelPath> {
        store.project.as_ref().map(|project| Decisions::of(project).folders.known()).unwrap_or_default()
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        let entry = Decision::read(store, file, Stamp::UNSETTLED)?.map(|decision| decision.entry);
        Ok(Reading { entries: Vec::from_iter(entry), problems: Vec::new() })
    }
}

/// One ADR. In the log it has no text, only what links it to code and to other ADRs.
#[derive(Serialize, Deserialize)]
pub struct Decision {
    pub path: RelPath,
    pub adr: Adr,
    pub entry: Entry,
    stamp: i64,
    mentions: Vec<Mention>,
    wording: Wording,
    /// Where a status that is not understood stands.
    pub status_line: Option<u32>,
}

impl Decision {
    /// None for a file that nobody has written in yet.
    fn read(store: &Store, file: &RelPath, stamp: Stamp) -> Result<Option<Self>> {
        let text = tacit_text::decode(&store.shelf.bytes(file, LARGEST_ADR)?);
        (!text.trim().is_empty()).then(|| Self::of_text(file, text, stamp)).transpose()
    }

    pub fn of_text(file: &RelPath, text: String, stamp: Stamp) -> Result<Self> {
        let (revision, text) = (Revision::of(&text), tacit_text::secrets::redact(&text).into_owned());
        let (adr, id) = (Adr::read(file, &text), Id::derived(file.as_str()));
        let place = format!("memories/{}/{}~{id}", Kind::Decision.plural(), slug(file.stem())).parse()?;
        let mut entry = Entry::new(Folder::Memories, Scope::Main, id, place, &Kind::Decision.to_string(), &adr.title);
        entry.summary.clone_from(&adr.summary);
        entry.overview = overview(adr.markdown.trim());
        entry.revision = revision;
        entry.status = Some(adr.status);
        entry.standing.recallable = true;
        entry.standing.state = match adr.status {
            Status::Stable => State::Live,
            Status::Draft => State::Draft,
            Status::Deprecated => State::Retired,
        };
        entry.generated.at = adr.date;
        entry.path = Some(file.clone());
        let number = tacit_extract::adr::number(file);
        entry.details = details::Adr {
            name: number.map_or_else(|| file.stem().to_owned(), |number| number.to_string()),
            superseded_by: adr.superseded_by.iter().map(ToString::to_string).collect(),
            successors: Vec::new(),
            unknown_status: adr.unknown_status.clone(),
        }
        .into();
        entry.passages = vec![Passage { text: adr.markdown.clone(), location: None }];
        let written = adr.unknown_status.as_deref().map(|written| written.trim_end_matches('…'));
        let status_line = written
            .and_then(|written| (1..).zip(text.lines()).find(|(_, line)| line.contains(written)))
            .map(|(n, _)| n);
        entry.text = text;
        let (mentions, wording) = Default::default();
        Ok(Self { path: file.clone(), adr, entry, stamp: stamp.0, mentions, wording, status_line })
    }

    pub fn mentions(&self) -> &[Mention] {
        &self.mentions
    }

    /// With what it names found, and its text let go.
    fn for_the_log(mut self) -> Self {
        (self.mentions, self.wording) = (self.adr.mentions(), Wording::of(&self.entry.text));
        (self.adr.markdown, self.entry.text, self.entry.passages) = Default::default();
        self
    }

    pub fn located(&self, store: &Arc<Store>) -> Option<Located> {
        let reader = store.reader(Adrs.name())?;
        Some(Located { store: store.clone(), reader, file: self.path.clone(), entry: self.entry.clone() })
    }
}

/// All of a checkout's ADRs at one time.
#[derive(Default)]
pub struct Log {
    pub all: Vec<Arc<Decision>>,
    /// Each ADR that another took the place of, with that other, whichever of the two says so.
    successions: Vec<(RelPath, Arc<Decision>)>,
}

impl Log {
    fn new(all: Vec<Arc<Decision>>) -> Self {
        let mut log = Self { all, successions: Vec::new() };
        let mut successions: Vec<(RelPath, Arc<Decision>)> = Vec::new();
        for one in &log.all {
            let meant =
                |reference: &Reference| log.resolve(reference, &one.path).filter(|other| other.path != one.path);
            successions
                .extend(one.adr.superseded_by.iter().filter_map(meant).map(|new| (one.path.clone(), new.clone())));
            // A proposal has replaced nothing yet.
            let replaced = one.adr.supersedes.iter().filter(|_| one.adr.status == Status::Stable).filter_map(meant);
            successions.extend(replaced.map(|old| (old.path.clone(), one.clone())));
        }
        successions.sort_by(|a, b| (&a.0, &a.1.path).cmp(&(&b.0, &b.1.path)));
        successions.dedup_by(|a, b| (&a.0, &a.1.path) == (&b.0, &b.1.path));
        log.successions = successions;
        log
    }

    pub fn at(&self, path: &RelPath) -> Option<&Arc<Decision>> {
        self.all.iter().find(|decision| decision.path == *path)
    }

    pub fn resolve(&self, reference: &Reference, from: &RelPath) -> Option<&Arc<Decision>> {
        self.at(reference.resolve(from, self.all.iter().map(|decision| &decision.path))?)
    }

    pub fn successors<'a>(&'a self, path: &'a RelPath) -> impl Iterator<Item = &'a Arc<Decision>> {
        self.successions.iter().filter(move |(old, _)| old == path).map(|(_, new)| new)
    }

    /// How well each ADR has these words, from 0 to 1.
    pub fn sharing(&self, words: &[String]) -> impl Iterator<Item = (RelPath, f32)> + use<'_> {
        let shares = wording::shares(&self.all.iter().map(|decision| &decision.wording).collect::<Vec<_>>(), words);
        self.all.iter().map(|decision| decision.path.clone()).zip(shares)
    }

    /// Whether it is accepted and nothing took its place.
    pub fn is_current(&self, decision: &Decision) -> bool {
        decision.adr.status == Status::Stable && self.successors(&decision.path).next().is_none()
    }

    /// `None` if `view` may not see it.
    pub fn item(&self, store: &Store, view: &View, decision: &Decision) -> Option<Item> {
        let item = self.with_successors(&decision.path, decision.entry.item(&store.root, jiff::Timestamp::now()));
        let standing = &decision.entry.standing;
        let standing = Standing { state: item.state.unwrap_or(standing.state), ..standing.clone() };
        view.sees(store.origin, &standing).then_some(item)
    }

    fn with_successors(&self, path: &RelPath, mut item: Item) -> Item {
        let successors: Vec<String> = self.successors(path).map(|new| new.adr.title.clone()).collect();
        if !successors.is_empty() {
            (item.state, item.status) = (Some(State::Retired), Some(Status::Deprecated));
            item.details.adr_mut().into_iter().for_each(|adr| adr.successors.clone_from(&successors));
        }
        item
    }
}

/// A search result's score, lowered if it is an ADR that was replaced.
pub fn ranked(item: Item) -> Item {
    let factor = if item.details.adr().and_then(details::Adr::replacement).is_some() { SUPERSEDED_SCORE } else { 1.0 };
    Item { score: item.score.map(|score| score * factor), ..item }
}

/// A checkout's ADRs as this process last read them.
pub struct Decisions {
    folders: Folders,
    kept: Kept<Vec<Arc<Decision>>>,
    read: Mutex<Option<(Stamp, Instant, Arc<Log>)>>,
}

impl Decisions {
    fn of(project: &Project) -> Arc<Self> {
        let folders = || Folders::new(project.tracker.folder.clone());
        project.tracker.slots.get(|| Self {
            folders: folders(),
            kept: Kept::new(project.tracker.folder.clone()),
            read: Mutex::default(),
        })
    }
}

pub fn decision_log(call: &Call, store: &Store) -> Arc<Log> {
    let Some(decisions) = store.project.as_ref().map(Decisions::of) else { return Arc::default() };
    let Decisions { folders, read, kept } = &*decisions;
    let is_thorough = call.freshness == Freshness::Thorough && call.first_visit(store.cache.join(Adrs.name()));
    let stamp = Stamp::of_all(folders.known().iter().map(|folder| store.shelf.stamp(folder)));
    let earlier = match locked(read).clone() {
        Some((seen, at, log)) if !is_thorough && stamp.vouches_for(seen) && at.elapsed() < RECHECK => {
            return log;
        }
        earlier => earlier.map(|(.., log)| log.all.clone()),
    };
    // Reading hundreds of ADRs takes longer than a hook has, so each is read once for all processes.
    let earlier = earlier.or_else(|| kept.get(LOG).map(|kept| kept.to_vec())).unwrap_or_default();
    let earlier: HashMap<&RelPath, &Arc<Decision>> = earlier.iter().map(|known| (&known.path, known)).collect();
    let unchanged =
        |(path, stamp): &(RelPath, Stamp)| earlier.get(path).filter(|known| stamp.vouches_for(Stamp(known.stamp)));
    let files = Adrs.files(store);
    let unread = files.iter().filter(|file| unchanged(file).is_none()).count();
    // The first hook in a checkout keeps what it had time for, and the next goes on.
    let end = call.optional_time().filter(|_| unread > FEW).map(|time| Instant::now() + time);
    let current = |file: &(RelPath, Stamp)| {
        let read = || Some(Arc::new(Decision::read(store, &file.0, file.1).ok()??.for_the_log()));
        let in_time = || end.is_none_or(|end| Instant::now() < end);
        unchanged(file).map(|known| Arc::clone(known)).or_else(|| in_time().then(read)?)
    };
    let is_same = unread == 0;
    let all: Vec<_> = if is_same {
        files.iter().filter_map(current).collect()
    } else {
        files.par_iter().filter_map(current).collect()
    };
    if !is_same || all.len() != earlier.len() {
        kept.put(LOG, all.clone());
    }
    let log = Arc::new(Log::new(all));
    *locked(read) = Some((stamp, Instant::now(), log.clone()));
    log
}

pub fn is_decision(located: &Located) -> bool {
    located.reader.name() == Adrs.name()
}

/// Works out the ADRs' links ahead, so that no hook has to.
pub fn prepare_links(catalog: &Catalog, call: &Call) {
    if let Some(project) = catalog.project().filter(|_| !decision_log(call, &catalog.own.team).all.is_empty()) {
        Citing::of(&project.tracker, call);
    }
}
