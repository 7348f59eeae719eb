//! Keeps a work tree's indexes warm for as long as a server runs. No answer depends on it.
//!
//! One process holds the work tree's lease: it watches the checkout, indexes code and embeds. The others watch only the
//! stores and the file in which the holder names its changes, and one of them takes over when the holder ends.

mod activity;
mod change_file;
mod event_loop;
mod markers;
mod watch;
mod workers;

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Sender},
    },
    thread,
    time::Duration,
};

pub use activity::{Activity, Busy};
use event_loop::EventLoop;
use tacit_disk::Lock;
use tacit_engine::{Engine, code};
use tacit_model::{Cancel, Error, Progress, RelPath};

/// A question waits this long for the watcher to catch up, and then walks the checkout itself.
const ANSWER_TIME: Duration = Duration::from_millis(50);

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
