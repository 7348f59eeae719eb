//! Keeps a work tree's indexes warm for as long as a server runs. No answer depends on it.
//!
//! One process holds the work tree's lease: it watches the checkout, indexes code and embeds. The others watch only the
//! stores and the file in which the holder names its changes, and one of them takes over when the holder ends.
//!
//! Events arrive in order, so whoever sees a marker file's event has heard of every change before it. Another server's
//! marker asks the holder, which names its changes and then answers with a marker of its own.

mod activity;
mod change_file;
mod watch;
mod workers;

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::{Duration, Instant},
};

pub use activity::{Activity, Busy};
use change_file::ChangeFile;
use tacit_disk::Lock;
use tacit_engine::{Call, Engine, catalog, code, places, recall};
use tacit_model::{Cancel, Code, Error, Id, OrLog, Progress, RelPath, Viewer};
use watch::{Change, Watch};
use workers::Workers;

/// An editor's save is a burst of events; this much quiet ends it.
const QUIET: Duration = Duration::from_millis(30);
/// A long checkout or build is still followed this often.
const LONGEST_BURST: Duration = Duration::from_secs(1);
/// How often files are compared when the system gives no more watches.
const POLL: Duration = Duration::from_secs(30);

/// A question waits this long for the watcher to catch up, and then walks the checkout itself.
const ANSWER_TIME: Duration = Duration::from_millis(50);

/// How the names of a marker to the holder and of its answer begin. They end alike.
const ASK: &str = "ask-";
const ANSWER: &str = "answer-";

/// Why something that a client shows may be out of date.
#[derive(Clone, Copy)]
pub enum News<'a> {
    Anything,
    /// Only code changed, at these places of the checkout.
    Code(&'a Path, &'a [RelPath]),
    /// A prompt left its record in `recall`.
    Recall,
}

/// Hears from the indexer's threads.
pub trait Listener: Send + Sync + 'static {
    fn changed(&self, news: News<'_>);
    /// For one piece of work, which has ended when this is dropped.
    fn progress(&self) -> Arc<dyn Progress>;
    fn warn(&self, trouble: &Error);
}

/// Its threads end when it is dropped.
pub struct Indexer {
    inbox: Inbox,
    stop: Cancel,
    watched: Arc<Watched>,
}

/// The places whose files have been read, and every edit since is heard of.
#[derive(Default)]
struct Watched {
    stores: AtomicBool,
    checkout: AtomicBool,
}

#[derive(Clone)]
struct Inbox(Sender<(Hint, Busy)>, Activity);

enum Hint {
    Event(notify::Result<notify::Event>),
    Saved(PathBuf),
    CatchUp,
    /// Asks where the checkout has changed since this was last asked.
    Changes(Sender<Vec<RelPath>>),
    /// The lease is ours. Where the cache cannot be written there is none, and each process keeps its own indexes.
    Lease(Option<Lock>),
    Stop,
}

impl Indexer {
    pub fn start(engine: Arc<Engine>, listener: Arc<dyn Listener>, activity: &Activity) -> Self {
        let (sender, hints) = mpsc::channel();
        let (inbox, watched) = (Inbox(sender, activity.clone()), Arc::<Watched>::default());
        let indexer = Self { inbox, stop: Cancel::default(), watched: watched.clone() };
        let (inbox, stop, starting) = (indexer.inbox.clone(), indexer.stop.clone(), activity.begin());
        thread::spawn(move || EventLoop::new(engine, listener, inbox, stop).run(&hints, starting, &watched));
        indexer
    }

    /// Whether every edit to a record is heard of.
    pub fn watches_records(&self) -> bool {
        self.watched.stores.load(Ordering::Relaxed)
    }

    /// Whether every edit to an ADR or to instructions is too. Without the lease, that would depend on the holder.
    pub fn watches_everything(&self) -> bool {
        self.watched.checkout.load(Ordering::Relaxed)
    }

    /// The editor's word on a file, which counts where watching fails.
    pub fn saved(&self, path: PathBuf) {
        self.inbox.send(Hint::Saved(path));
    }

    /// Keeps the process busy until every change made so far has been heard of and dealt with.
    pub fn catch_up(&self) {
        self.inbox.send(Hint::CatchUp);
    }
}

impl Drop for Indexer {
    fn drop(&mut self) {
        self.stop.cancel();
        self.inbox.send(Hint::Stop);
    }
}

impl Inbox {
    /// Once the indexer has stopped, the hint is dropped, and with it a lease that came too late.
    fn send(&self, hint: Hint) {
        let _ = self.0.send((hint, self.1.begin()));
    }

    /// From now on, a question about code asks here where the checkout has changed.
    fn hear_questions(&self, engine: &Engine) {
        let Some(project) = engine.project().filter(|project| !project.is_only_a_folder()) else { return };
        let inbox = self.clone();
        code::hear_changes_from(project, move || {
            let (asker, answer) = mpsc::channel();
            inbox.send(Hint::Changes(asker));
            answer.recv_timeout(ANSWER_TIME).ok()
        });
    }
}

/// The indexer's own thread, which only does what is quick.
struct EventLoop {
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
    /// Files that we wrote to see their events arrive, after all earlier ones.
    markers: HashMap<PathBuf, Busy>,
    /// The marker that the latest question waits for.
    question: Option<(PathBuf, Sender<Vec<RelPath>>)>,
    /// What no question has been told of yet.
    untold: Change,
    warned: bool,
}

impl EventLoop {
    fn new(engine: Arc<Engine>, listener: Arc<dyn Listener>, inbox: Inbox, stop: Cancel) -> Self {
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
        let (change_file, markers) = (ChangeFile::at(shared.join("pulse")), HashMap::new());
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
            markers,
            question: None,
            untold: Change::default(),
            warned: false,
        }
    }

    fn run(mut self, hints: &Receiver<(Hint, Busy)>, starting: Busy, watched: &Watched) {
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
            Hint::Event(Ok(ref event))
                if self.has_checkout
                    && let Some(id) = self.asked_by(&event.paths) =>
            {
                let unheard = self.watch.unheard();
                self.unrelayed.merge(unheard.clone());
                self.write_change_file();
                self.write_marker(ANSWER, id);
                unheard
            }
            Hint::Event(Ok(event)) if event.paths.len() == 1 && self.is_message(&event.paths[0]) => Change::default(),
            Hint::Event(event) => {
                if !event.as_ref().is_ok_and(|event| !event.need_rescan()) {
                    self.markers.clear();
                    self.question = None;
                }
                self.watch.sort(event)
            }
            Hint::CatchUp => {
                let Some(id) = self.write_new_marker("") else { return Change::everything() };
                self.markers.insert(self.marker("", id.as_str()), self.inbox.1.begin());
                Change::default()
            }
            Hint::Changes(asker) => {
                let (written, awaited) = if self.holding.is_some() { ("", "") } else { (ASK, ANSWER) };
                self.question = self.write_new_marker(written).map(|id| (self.marker(awaited, id.as_str()), asker));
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

    fn marker(&self, kind: &str, id: &str) -> PathBuf {
        self.change_file.file.with_file_name(format!("{kind}{id}"))
    }

    /// False if events cannot be relied on.
    fn write_marker(&self, kind: &str, id: &str) -> bool {
        let marker = self.marker(kind, id);
        let is_written = self.watch.gap.is_none() && fs::write(&marker, "").is_ok();
        let _ = fs::remove_file(&marker);
        is_written
    }

    fn write_new_marker(&self, kind: &str) -> Option<Id> {
        Id::random().ok().filter(|id| self.write_marker(kind, id.as_str()))
    }

    /// The id in another server's marker, if that is the one path of an event.
    fn asked_by<'a>(&self, paths: &'a [PathBuf]) -> Option<&'a str> {
        let [path] = paths else { return None };
        path.file_name()?.to_str()?.strip_prefix(ASK).filter(|id| self.marker(ASK, id) == *path)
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
        self.markers.remove(path);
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
