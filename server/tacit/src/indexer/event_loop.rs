//! The indexer's own thread, which sorts what it hears and only does what is quick.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::Ordering,
        mpsc::{Receiver, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use tacit_disk::Lock;
use tacit_engine::{Call, Engine, catalog, places, recall};
use tacit_model::{Cancel, Code, Error, OrLog, RelPath, Viewer};

use super::{
    Busy, Hint, Inbox, Listener, News, Watched,
    change_file::ChangeFile,
    markers::Markers,
    watch::{Change, Watch},
    workers::{self, Workers},
};

/// An editor's save is a burst of events; this much quiet ends it.
const QUIET: Duration = Duration::from_millis(30);
/// A long checkout or build is still followed this often.
const LONGEST_BURST: Duration = Duration::from_secs(1);
/// How often files are compared when the system gives no more watches.
const POLL: Duration = Duration::from_secs(30);

pub(super) struct EventLoop {
    engine: Arc<Engine>,
    listener: Arc<dyn Listener>,
    inbox: Inbox,
    stop: Cancel,
    watch: Watch,
    change_file: ChangeFile,
    /// Whether the holder has written that file since it was last read.
    has_unread_change: bool,
    /// What was read from that file and not yet acted on.
    relayed: Change,
    /// What the holder has heard of and not yet written there.
    unrelayed: Change,
    holding: Option<(Workers, Option<Lock>)>,
    /// Whether it holds the lease, and watches what there is of a checkout.
    has_checkout: bool,
    markers: Markers,
    /// The markers whose events keep the process busy until they arrive.
    awaited: HashMap<PathBuf, Busy>,
    /// The marker that the latest question waits for.
    question: Option<(PathBuf, Sender<Vec<RelPath>>)>,
    /// What no question has been told of yet.
    untold: Change,
    warned: bool,
}

impl EventLoop {
    pub fn new(engine: Arc<Engine>, listener: Arc<dyn Listener>, inbox: Inbox, stop: Cancel) -> Self {
        // Servers of every release meet at these paths.
        let (lease, shared) = (engine.cache_folder().join("lease"), engine.cache_folder().join("pulses"));
        fs::create_dir_all(&shared).or_log("make the folder that servers share");
        match Lock::acquire(&lease, Duration::ZERO) {
            Err(held) if held.code == Code::Busy => {
                let inbox = inbox.clone();
                thread::spawn(move || inbox.send(Hint::Lease(Lock::inherit(&lease).ok())));
            }
            lease => inbox.send(Hint::Lease(lease.ok())),
        }
        let mut places = places::places(&engine);
        places.knowledge.push(shared.clone());
        let events = inbox.clone();
        let watch = Watch::new(places, move |event| events.send(Hint::Event(event)));
        let change_file = ChangeFile::at(shared.join("pulse"));
        inbox.hear_questions(&engine);
        Self {
            engine,
            listener,
            inbox,
            stop,
            watch,
            change_file,
            has_unread_change: false,
            relayed: Change::default(),
            unrelayed: Change::default(),
            holding: None,
            has_checkout: false,
            markers: Markers::in_folder(shared),
            awaited: HashMap::new(),
            question: None,
            untold: Change::default(),
            warned: false,
        }
    }

    pub fn run(mut self, hints: &Receiver<(Hint, Busy)>, starting: Busy, watched: &Watched) {
        let mut burst = Some(Burst::new(Change { knowledge: true, ..Change::default() }, starting));
        let mut compared = Instant::now();
        while !self.stop.is_cancelled() {
            if let Some(Burst { change, busy, .. }) = burst.take_if(|burst| burst.wait().is_zero()) {
                self.act(change, busy);
                watched.stores.store(self.watch.gap.is_none(), Ordering::Relaxed);
                watched.checkout.store(self.watch.gap.is_none() && self.has_checkout, Ordering::Relaxed);
            }
            let poll = self.watch.gap.as_ref().map(|_| POLL.saturating_sub(compared.elapsed()));
            let (change, busy) = if poll.is_some_and(|poll| poll.is_zero()) {
                compared = Instant::now();
                (self.watch.rescan(), self.inbox.1.begin())
            } else {
                match hints.recv_timeout(burst.as_ref().map(Burst::wait).or(poll).unwrap_or(Duration::MAX)) {
                    Ok((hint, busy)) => (self.sort(hint), busy),
                    Err(_) => continue,
                }
            };
            // The stores hold the settings that say which files are indexed.
            self.untold.merge(if change.knowledge { Change::everything() } else { change.clone() });
            if self.holding.is_some() {
                self.unrelayed.merge(change.clone());
            }
            match &mut burst {
                _ if change.is_empty() && !self.has_unread_change => {}
                Some(burst) => burst.extend(change),
                None => burst = Some(Burst::new(change, busy)),
            }
        }
    }

    fn sort(&mut self, hint: Hint) -> Change {
        match hint {
            // A close is no news of a marker or a recall, whose writes were heard.
            Hint::Event(Ok(event)) if event.kind.is_access() => self.watch.sort(Ok(event)),
            Hint::Event(Ok(ref event))
                if self.has_checkout
                    && let Some(id) = self.markers.new_question(&event.paths) =>
            {
                let unheard = self.watch.unheard();
                self.unrelayed.merge(unheard.clone());
                self.write_change_file();
                if let Some(markers) = self.markers() {
                    markers.answer(id);
                }
                unheard
            }
            Hint::Event(Ok(event)) if event.paths.len() == 1 && self.is_message(&event.paths[0]) => Change::default(),
            Hint::Event(event) => {
                if !event.as_ref().is_ok_and(|event| !event.need_rescan()) {
                    self.awaited.clear();
                    self.question = None;
                }
                self.watch.sort(event)
            }
            Hint::CatchUp => {
                let Some(marker) = self.markers().and_then(Markers::mark) else { return Change::everything() };
                self.awaited.insert(marker, self.inbox.1.begin());
                Change::default()
            }
            Hint::Changes(asker) => {
                let write = if self.holding.is_some() { Markers::mark } else { Markers::ask_holder };
                self.question = self.markers().and_then(write).map(|marker| (marker, asker));
                self.watch.unheard()
            }
            // Without the lease no checkout is watched, but what our client shows depends on it all the same.
            Hint::Saved(path) if self.holding.is_none() => {
                let place = self.engine.project().and_then(|project| project.relative(&path));
                Change { knowledge: place.is_none(), code: place.into_iter().collect() }
            }
            Hint::Saved(path) => self.watch.sort_path(&path),
            Hint::Lease(lease) => {
                self.holding = Some((Workers::start(&self.engine, &self.listener, &self.stop), lease));
                self.has_checkout = self.engine.project().is_none_or(|project| !project.is_only_a_folder());
                if let Some(project) = self.engine.project().filter(|_| self.has_checkout) {
                    self.watch.add_checkout(&project.root);
                    self.inbox.hear_questions(&self.engine);
                }
                Change::everything()
            }
            Hint::Stop => Change::default(),
        }
    }

    /// None if events cannot be relied on.
    fn markers(&self) -> Option<&Markers> {
        self.watch.gap.is_none().then_some(&self.markers)
    }

    /// Deals with an event that no index depends on.
    fn is_message(&mut self, path: &Path) -> bool {
        if path.parent() == Some(&recall::recall_folder(&self.engine)) {
            // Clients show the last recall.
            self.listener.changed(News::Recall);
            return true;
        }
        if path.parent() != self.change_file.file.parent() {
            return false;
        }
        self.awaited.remove(path);
        if let Some((_, asker)) = self.question.take_if(|(marker, _)| marker == path) {
            self.read_change_file();
            let places = self.untold.code.iter().cloned().collect();
            // An answer that came too late is given again.
            if asker.send(places).is_ok() {
                self.untold = Change::default();
            }
        }
        self.has_unread_change |= path == self.change_file.file && self.holding.is_none();
        true
    }

    fn write_change_file(&mut self) {
        let places = std::mem::take(&mut self.unrelayed).code;
        if !places.is_empty() {
            self.change_file.write(places);
        }
    }

    fn read_change_file(&mut self) {
        if std::mem::take(&mut self.has_unread_change) {
            let change = self.change_file.read();
            self.untold.merge(change.clone());
            self.relayed.merge(change);
        }
    }

    fn act(&mut self, mut change: Change, busy: Busy) {
        self.read_change_file();
        change.merge(std::mem::take(&mut self.relayed));
        if let Some(gap) = self.watch.gap.as_ref().filter(|_| !self.warned) {
            self.warned = true;
            let message = format!(
                "not every folder can be watched ({gap}), so other programs' changes may show {} s late",
                POLL.as_secs()
            );
            self.listener.warn(&Error::new(Code::Unavailable, message, "On Linux, raise the fs.inotify limits."));
        }
        let places: Vec<RelPath> = change.code.iter().cloned().collect();
        // The checkout holds knowledge too, such as ADRs.
        let is_code = !change.knowledge && places::is_only_code(&self.engine, &places);
        if let Some((workers, _)) = &self.holding {
            workers.index(change.code.clone(), self.inbox.1.begin());
        }
        if !is_code {
            let call = Call::new(Viewer::Person).cancelled_by(self.stop.clone()).reporting_to(self.listener.progress());
            workers::attempt(&*self.listener, || catalog::refresh(&self.engine, &call));
        }
        let project = self.engine.project().filter(|_| is_code);
        self.listener.changed(project.map_or(News::Anything, |project| News::Code(&project.root, &places)));
        self.write_change_file();
        let Some((workers, _)) = &self.holding else { return crate::memory::shrink(&self.engine) };
        workers.distill(self.inbox.1.begin());
        if !is_code {
            workers.embed(change.knowledge, busy);
        }
    }
}

/// Changes that came close together.
struct Burst {
    change: Change,
    busy: Busy,
    first: Instant,
    last: Instant,
}

impl Burst {
    fn new(change: Change, busy: Busy) -> Self {
        Self { change, busy, first: Instant::now(), last: Instant::now() }
    }

    fn extend(&mut self, change: Change) {
        self.change.merge(change);
        self.last = Instant::now();
    }

    fn wait(&self) -> Duration {
        (self.last + QUIET).min(self.first + LONGEST_BURST).saturating_duration_since(Instant::now())
    }
}
