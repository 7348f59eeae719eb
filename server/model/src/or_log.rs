//! Logs a failure that the work goes on after.

use std::{io, panic::Location};

use crate::{Code, Error};

pub trait OrLog<T> {
    /// `attempt` completes "could not ...". It is fixed text, so that it holds nothing of the user's.
    #[track_caller]
    fn or_log(self, attempt: &'static str) -> Option<T>;
}

impl<T> OrLog<T> for Result<T, Error> {
    fn or_log(self, attempt: &'static str) -> Option<T> {
        let at = Location::caller();
        self.inspect_err(|cause| {
            let is_usual = matches!(cause.code, Code::NotFound | Code::Cancelled | Code::Unavailable | Code::Busy);
            // A message may quote a note, or name a file after one. Only the hint tells one failure of a disk from another.
            let kind = if cause.code == Code::Io { format!("io. {}", cause.hint) } else { cause.code.to_string() };
            log(attempt, at, is_usual, &kind, &cause.message);
        })
        .ok()
    }
}

impl<T> OrLog<T> for io::Result<T> {
    fn or_log(self, attempt: &'static str) -> Option<T> {
        let at = Location::caller();
        let is_usual = |cause: &io::Error| cause.kind() == io::ErrorKind::NotFound;
        self.inspect_err(|cause| log(attempt, at, is_usual(cause), &cause.kind().to_string(), &cause.to_string())).ok()
    }
}

fn log(attempt: &str, at: &Location<'_>, is_usual: bool, kind: &str, message: &str) {
    if is_usual {
        tracing::info!(%at, "could not {attempt}: {kind}");
    } else {
        tracing::warn!(%at, "could not {attempt}: {kind}");
    }
    tracing::debug!(%at, cause = message);
}
