//! The lease holder's long work. Each kind has its own thread, so that a saved file never waits for embedding.

use std::{
    collections::BTreeSet,
    num::NonZero,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Sender},
    },
    thread,
};

use tacit_engine::{Call, Engine};
use tacit_model::{Cancel, Code, Error, RelPath, Result, Viewer};
use thread_priority::ThreadPriority;

use super::{Busy, Listener};

pub struct Chores {
    indexing: Sender<(BTreeSet<RelPath>, Busy)>,
    embedding: Sender<((), Busy)>,
    distilling: Sender<((), Busy)>,
    /// Stops the embedding that is under way.
    interrupt: Arc<Mutex<Cancel>>,
}

impl Chores {
    pub fn start(engine: &Arc<Engine>, listener: &Arc<dyn Listener>, stop: &Cancel) -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let interrupt = Arc::new(Mutex::new(Cancel::default()));
        let embedding = {
            let (engine, listener, stop, interrupt) =
                (engine.clone(), listener.clone(), stop.clone(), interrupt.clone());
            let threads = (cores / 2).max(1);
            worker(threads, Some(ThreadPriority::Min), move |_, _| {
                let cancel = Cancel::default();
                *interrupt.lock().unwrap_or_else(PoisonError::into_inner) = cancel.clone();
                let call =
                    Call::new(Viewer::Person).cancelled_by(cancel).reporting_to(listener.progress()).downloading();
                let embed = |()| engine.embed(&call, threads).and_then(|()| engine.embed_code_unasked(&call, threads));
                attempt(&*listener, || stop.check().and_then(embed));
            })
        };
        let distilling = {
            let (engine, listener, stop) = (engine.clone(), listener.clone(), stop.clone());
            worker(1, Some(ThreadPriority::Min), move |_, _| {
                let call = Call::new(Viewer::Person).cancelled_by(stop.clone());
                attempt(&*listener, || engine.distill_in_background(&call));
            })
        };
        let (engine, listener, stop, next) = (engine.clone(), listener.clone(), stop.clone(), embedding.clone());
        let indexing = worker(cores, None, move |places: Vec<BTreeSet<RelPath>>, busy| {
            let places: Vec<RelPath> = places.into_iter().flatten().collect::<BTreeSet<_>>().into_iter().collect();
            let call = Call::new(Viewer::Person).cancelled_by(stop.clone()).reporting_to(listener.progress());
            attempt(&*listener, || engine.refresh_code(&call, &places));
            let _ = next.send(((), busy));
        });
        Self { indexing, embedding, distilling, interrupt }
    }

    pub fn index(&self, places: BTreeSet<RelPath>, busy: Busy) {
        if !places.is_empty() {
            let _ = self.indexing.send((places, busy));
        }
    }

    /// New knowledge goes before the rest of the code.
    pub fn embed(&self, is_urgent: bool, busy: Busy) {
        if is_urgent {
            self.interrupt();
        }
        let _ = self.embedding.send(((), busy));
    }

    pub fn distill(&self, busy: Busy) {
        let _ = self.distilling.send(((), busy));
    }

    fn interrupt(&self) {
        self.interrupt.lock().unwrap_or_else(PoisonError::into_inner).cancel();
    }
}

impl Drop for Chores {
    fn drop(&mut self) {
        self.interrupt();
    }
}

/// A failure costs one round. The next change tries again, and a request that needs the same work reports it.
pub fn attempt(listener: &dyn Listener, work: impl FnOnce() -> Result<()>) {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => {}
        Ok(Err(cause)) if matches!(cause.code, Code::Cancelled | Code::Unavailable | Code::Busy) => {}
        Ok(Err(cause)) => eprintln!("tacit: {}", tacit_text::printable(&cause.message)),
        Err(_) => listener.warn(&Error::internal("indexing ended in a panic")),
    }
}

/// A thread that takes all waiting jobs at once. Its parallel work has a pool of its own, so no request queues behind it.
fn worker<Job: Send + 'static>(
    threads: usize,
    priority: Option<ThreadPriority>,
    work: impl Fn(Vec<Job>, Busy) + Send + Sync + 'static,
) -> Sender<(Job, Busy)> {
    let (sender, jobs) = mpsc::channel();
    thread::spawn(move || {
        // A system that refuses only makes us less polite.
        let lower = move |_| _ = priority.map(ThreadPriority::set_for_current);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(lower).build();
        while let Ok((first, busy)) = jobs.recv() {
            let all = [first].into_iter().chain(jobs.try_iter().map(|(job, _)| job)).collect();
            match &pool {
                Ok(pool) => pool.install(|| work(all, busy)),
                Err(_) => work(all, busy),
            }
        }
    });
    sender
}
