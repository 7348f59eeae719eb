//! How long work is stopped and watched.

use std::{
    panic::resume_unwind,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::ScopedJoinHandle,
};

use crate::{Code, Error, Result};

/// Waits for a thread. Its panic becomes the caller's.
pub fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// A flag that any clone can raise to stop the work.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            Err(Error::new(Code::Cancelled, "cancelled", "Run it again to finish."))
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count<'a> {
    /// Such as "Embedding records".
    pub title: &'a str,
    pub done: u64,
    pub total: u64,
    /// Whether the counts are bytes.
    pub bytes: bool,
}

/// Hears how far long work has come. A step with `done == total` ends that title.
pub trait Progress: Send + Sync {
    fn report(&self, step: Count<'_>);

    fn count(&self, title: &str, done: usize, total: usize) {
        self.report(Count { title, done: done as u64, total: total as u64, bytes: false });
    }
}

pub struct Silent;

impl Progress for Silent {
    fn report(&self, _: Count<'_>) {}
}
