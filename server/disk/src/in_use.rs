//! Waits out programs that have a file open, which on Windows keeps it from being replaced or removed.

use std::{
    fs, io,
    path::Path,
    thread,
    time::{Duration, Instant},
};

/// A virus scanner or a search indexer looks at each new file for a moment.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);
/// Windows' codes for "access denied", "sharing violation" and "lock violation".
const IN_USE: [i32; 3] = [5, 32, 33];

/// Replaces `to`, if it exists, in one step.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| fs::rename(from, to))
}

pub(crate) fn remove_file(path: &Path) -> io::Result<()> {
    patiently(|| fs::remove_file(path))
}

fn patiently(attempt: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let is_in_use =
        |cause: &io::Error| cfg!(windows) && cause.raw_os_error().is_some_and(|code| IN_USE.contains(&code));
    let started = Instant::now();
    loop {
        match attempt() {
            Err(cause) if is_in_use(&cause) && started.elapsed() < PATIENCE => thread::sleep(POLL),
            outcome => return outcome,
        }
    }
}
