//! OS file locks, which end with their process and so never go stale.

use std::{
    fs::{self, File, OpenOptions, TryLockError},
    io,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use tacit_model::{Code, Error, Result};

const POLL: Duration = Duration::from_millis(2);

/// Held until dropped.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Waits at most `patience`, then fails with `busy`.
    pub fn acquire(path: &Path, patience: Duration) -> Result<Self> {
        let failed = |cause| Error::io("lock", path, &cause);
        let file = open(path).map_err(failed)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::Error(cause)) => return Err(failed(cause)),
                Err(TryLockError::WouldBlock) if started.elapsed() < patience => thread::sleep(POLL),
                Err(TryLockError::WouldBlock) => {
                    let message = format!("another Tacit process holds {}", path.display());
                    return Err(Error::new(Code::Busy, message, "Try again in a moment."));
                }
            }
        }
    }

    /// Sleeps until the lock is free, however long that takes: only for a thread that nothing waits for.
    pub fn inherit(path: &Path) -> Result<Self> {
        let locked = open(path).and_then(|file| file.lock().map(|()| Self { _file: file }));
        locked.map_err(|cause| Error::io("lock", path, &cause))
    }
}

fn open(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    OpenOptions::new().create(true).truncate(false).write(true).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_holder_at_a_time() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("locks/write");
        let held = Lock::acquire(&path, Duration::ZERO).unwrap();
        assert_eq!(Lock::acquire(&path, Duration::ZERO).unwrap_err().code, Code::Busy);
        drop(held);
        Lock::acquire(&path, Duration::from_secs(5)).unwrap();
    }
}
