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

use tacit_engine::{Call, Engine, catalog, code, distill, indexing, places};
use tacit_model::{Cancel, Error, OrLog, RelPath, Result, Viewer};
use thread_priority::{ThreadPriority, ThreadPriorityValue};

use super::{Busy, Listener};
use crate::memory;

/// Of 99, where 50 is normal. A search may be waiting for the index, so a busy machine must not starve its build.
const BUILD_PRIORITY: u8 = 25;

pub struct Workers {
    indexing: Sender<(BTreeSet<RelPath>, Busy)>,
    embedding: Sender<((), Busy)>,
    distilling: Sender<((), Busy)>,
    /// Stops the embedding that is under way.
    interrupt: Arc<Mutex<Cancel>>,
}

impl Workers {
    pub fn start(engine: &Arc<Engine>, listener: &Arc<dyn Listener>, stop: &Cancel) -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let interrupt = Arc::new(Mutex::new(Cancel::default()));
        let embedding = {
            let (engine, listener, stop, interrupt) =
                (engine.clone(), listener.clone(), stop.clone(), interrupt.clone());
            let threads = (cores / 2).max(1);
            worker("embedding", move |_, _busy| {
                let cancel = Cancel::default();
                *interrupt.lock().unwrap_or_else(PoisonError::into_inner) = cancel.clone();
                let call = Call::new(Viewer::Person).cancelled_by(cancel).reporting_to(listener.progress());
                // Every job comes after a look at the files.
                let mut call = call.quick().downloading().in_background(|| lower(ThreadPriority::Min));
                call.watched = true;
                // Each goes on if the one before it failed: blame needs no model, and code no git.
                attempt(&*listener, || stop.check().and_then(|()| indexing::embed(&engine, &call, threads)));
                attempt(&*listener, || stop.check().and_then(|()| indexing::follow_history(&engine, &call, threads)));
                attempt(&*listener, || stop.check().and_then(|()| code::embed_code_unasked(&engine, &call, threads)));
                memory::shrink(&engine);
            })
        };
        let distilling = {
            let (engine, listener, stop) = (engine.clone(), listener.clone(), stop.clone());
            worker("distilling", move |_, _busy| {
                let call = Call::new(Viewer::Person).cancelled_by(stop.clone());
                attempt(&*listener, || distill::distill_in_background(&engine, &call));
            })
        };
        let (engine, listener, stop, next) = (engine.clone(), listener.clone(), stop.clone(), embedding.clone());
        let indexing = worker("indexing", move |places: Vec<BTreeSet<RelPath>>, busy| {
            let places: Vec<RelPath> = places.into_iter().flatten().collect::<BTreeSet<_>>().into_iter().collect();
            let call = Call::new(Viewer::Person).cancelled_by(stop.clone()).reporting_to(listener.progress());
            attempt(&*listener, || index(&engine, &call, &places));
            // The walk is what finds an ADR or instructions that git has not been told of.
            if !places::is_only_code(&engine, &places) {
                attempt(&*listener, || catalog::refresh(&engine, &call));
            }
            if places.contains(&RelPath::default()) {
                // Embedding would do so too, but may take long.
                memory::shrink(&engine);
            }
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

impl Drop for Workers {
    fn drop(&mut self) {
        self.interrupt();
    }
}

/// A failure costs one round. The next change tries again, and a request that needs the same work reports it.
pub fn attempt(listener: &dyn Listener, work: impl FnOnce() -> Result<()>) {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(done) => _ = done.or_log("finish work in the background"),
        Err(_) => listener.warn(&Error::internal("indexing ended in a panic")),
    }
}

/// In a pool of its own, so that no request queues behind it. A whole checkout gives way to the editor; a save does not.
fn index(engine: &Engine, call: &Call, places: &[RelPath]) -> Result<()> {
    let priority = ThreadPriorityValue::try_from(BUILD_PRIORITY).ok().filter(|_| places.contains(&RelPath::default()));
    let prepare = move |_| priority.map(ThreadPriority::Crossplatform).into_iter().for_each(lower);
    let pool = rayon::ThreadPoolBuilder::new().start_handler(prepare).build().map_err(Error::internal)?;
    pool.install(|| code::refresh_code(engine, call, places))
}

/// A system that refuses only makes us less polite.
fn lower(priority: ThreadPriority) {
    let _ = priority.set_for_current();
}

/// A thread that takes all waiting jobs at once.
fn worker<Job: Send + 'static>(name: &str, work: impl Fn(Vec<Job>, Busy) + Send + 'static) -> Sender<(Job, Busy)> {
    let (sender, jobs) = mpsc::channel();
    thread::Builder::new()
        .name(name.to_owned())
        .spawn(move || {
            while let Ok((first, busy)) = jobs.recv() {
                work([first].into_iter().chain(jobs.try_iter().map(|(job, _)| job)).collect(), busy);
            }
        })
        .or_log("start a thread");
    sender
}
