//! Model files whose digests are known: fetching them, and telling cheaply that they are still whole.

use std::{fs, path::Path, time::Duration};

use sha2::{Digest, Sha256};
use tacit_disk::{Lock, StagedFolder, Stamp, read_bounded, write_atomic};
use tacit_model::{Cancel, Code, Count, Error, OrLog, Progress, Result};

use crate::http::{self, Client};

pub const HUB: &str = "https://huggingface.co";

/// A transfer that brings nothing for this long is dead. A slow one may take as long as it needs.
const STALL: Duration = Duration::from_secs(60);
/// Another process may be downloading over a slow line.
const LOCK_PATIENCE: Duration = Duration::from_secs(15 * 60);
/// A broken transfer is often a passing fault.
const ATTEMPTS: usize = 2;

/// The most that one ONNX file can hold.
pub(crate) const MODEL_LIMIT: u64 = 2 << 30;

/// A file with exactly one right content.
#[derive(Clone, Copy)]
pub(crate) struct Pinned {
    pub name: &'static str,
    pub size: u64,
    pub sha256: &'static str,
}

impl Pinned {
    pub fn matches(&self, bytes: &[u8]) -> bool {
        Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>() == self.sha256
    }

    pub fn has_its_size(&self, folder: &Path) -> bool {
        fs::metadata(folder.join(self.name)).is_ok_and(|found| found.len() == self.size)
    }

    /// The file's bytes, if they are the right ones.
    pub fn read(&self, folder: &Path) -> Option<Vec<u8>> {
        read_bounded(&folder.join(self.name), self.size).ok().filter(|bytes| self.matches(bytes))
    }

    /// Hashing costs more than loading the model, so a file is hashed again only when its metadata changes.
    pub fn is_whole(&self, folder: &Path) -> bool {
        let stamp = Stamp::at(&folder.join(self.name));
        let receipt = folder.join(format!("{}.checked", self.name));
        let line = format!("{} {}\n", self.sha256, stamp.0);
        let settled = stamp != Stamp::UNSETTLED;
        if settled && fs::read(&receipt).is_ok_and(|kept| kept == line.as_bytes()) {
            return true;
        }
        let whole = self.read(folder).is_some();
        if whole && settled {
            // A lost or torn receipt only means hashing again, as does a folder that cannot be written.
            fs::write(receipt, line).or_log("keep a download's receipt");
        }
        whole
    }

    pub fn write(&self, folder: &Path, bytes: &[u8]) -> Result<()> {
        if !self.matches(bytes) {
            return Err(Error::internal(format!("{} was prepared wrongly", self.name)));
        }
        write_atomic(&folder.join(self.name), bytes)
    }

    /// The right bytes from `url`, or an error.
    pub fn download(&self, url: &str, title: &str, progress: &dyn Progress, cancel: &Cancel) -> Result<Vec<u8>> {
        let client = client(url);
        let report = |done| progress.report(Count { title, done, total: self.size, bytes: true });
        let wrong = || {
            let message = format!("{url} did not give the expected file");
            Error::new(Code::Unavailable, message, "A proxy or a sign-in page may be in the way. Try again.")
        };
        let attempt = || {
            let response = client
                .exchange(http::get(url)?, self.size, cancel, &|done| report(done.min(self.size - 1)))
                .map_err(|error| if error.code == Code::TooLarge { wrong() } else { error })?;
            if response.status != 200 {
                let message = format!("{url} answered with status {}", response.status);
                return Err(Error::new(Code::Unavailable, message, "Try again later."));
            }
            if self.matches(&response.body) { Ok(response.body) } else { Err(wrong()) }
        };
        report(0);
        let mut outcome = attempt();
        for _ in 1..ATTEMPTS {
            if outcome.as_ref().is_err_and(|error| error.code == Code::Unavailable) {
                outcome = attempt();
            }
        }
        // Also after a failure, so that no progress bar is left open.
        report(self.size);
        outcome
    }
}

fn client(url: &str) -> Client {
    let settings = http::settings_for(url).timeout_per_read(Some(STALL)).timeout_per_write(Some(STALL)).build();
    Client::new(move || settings.new_agent())
}

/// Downloads `files` of a repository that the user named, such as `owner/name`. No digest is known for them, so
/// they replace what `folder` holds only once `check` has passed them.
pub fn fetch_repository(
    hub: &str,
    repository: &str,
    files: &[&str],
    folder: &Path,
    check: impl FnOnce(&Path) -> Result<()>,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<()> {
    let _turn = take_turn(folder, cancel)?;
    let staged = StagedFolder::new(folder)?;
    for (done, file) in files.iter().enumerate() {
        progress.count("Downloading the model's files", done, files.len());
        let url = format!("{}/{repository}/resolve/main/{file}", hub.trim_end_matches('/'));
        let response = client(&url).exchange(http::get(&url)?, MODEL_LIMIT, cancel, &|_| ())?;
        if response.status != 200 {
            let message = format!("{url} answered with status {}", response.status);
            return Err(Error::new(
                Code::Unavailable,
                message,
                "Check the name, and that the repository has an ONNX export.",
            ));
        }
        write_atomic(&staged.path().join(file), &response.body)?;
    }
    progress.count("Downloading the model's files", files.len(), files.len());
    check(staged.path()).map_err(|cause| Error {
        message: format!("{repository} did not arrive as a usable model: {}", cause.message),
        ..cause
    })?;
    files.iter().try_for_each(|file| tacit_disk::move_into_place(&staged.path().join(file), &folder.join(file)))
}

/// Lets one process at a time fill `folder`, and clears what a killed one left.
pub(crate) fn take_turn(folder: &Path, cancel: &Cancel) -> Result<Lock> {
    let started = std::time::Instant::now();
    let lock = loop {
        cancel.check()?;
        match Lock::acquire(&folder.join("fetch.lock"), http::POLL) {
            Err(busy) if busy.code == Code::Busy && started.elapsed() < LOCK_PATIENCE => {}
            outcome => break outcome?,
        }
    };
    tacit_disk::clear_abandoned(folder);
    Ok(lock)
}
