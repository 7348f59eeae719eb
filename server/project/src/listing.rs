//! The files of a checkout that are read in place, listed once for all readers and not again for every command.

use std::{
    collections::BTreeSet,
    fs,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_codemap::Found;
use tacit_disk::Stamp;
use tacit_extract::{adr::is_adr, guidance::hosts_of};
use tacit_model::{OrLog, RelPath};

use crate::Project;

/// Without git's index to say that files came or went, the checkout is walked this often.
const WALK_SECONDS: i64 = 60;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Listed {
    /// The stamp of git's index, else the period of time.
    version: i64,
    tracked: BTreeSet<RelPath>,
    /// From the last walk for the code index, which also sees files that git has not been told of.
    walked: BTreeSet<RelPath>,
    #[serde(default)]
    contested: BTreeSet<RelPath>,
}

fn is_read_in_place(path: &&RelPath) -> bool {
    is_adr(path) || hosts_of(path).is_some()
}

static SERVES_AN_AGENT: AtomicBool = AtomicBool::new(false);

/// For a process that an agent started. One that is connected for every project starts anywhere, also in `Downloads`.
pub fn walk_only_projects() {
    SERVES_AN_AGENT.store(true, Ordering::Relaxed);
}

impl Project {
    /// Whether this is only a folder that an agent was started in, which is not walked. Git makes a project of it, as
    /// do a `.tacit/` and a person's command that read it.
    pub fn is_only_a_folder(&self) -> bool {
        self.git.is_none()
            && SERVES_AN_AGENT.load(Ordering::Relaxed)
            && !self.root.join(".tacit").is_dir()
            && !self.listing_file().exists()
    }

    /// ADRs and files of instructions. Some may be gone, and a new one that git does not track may be missing.
    pub fn files_read_in_place(&self) -> BTreeSet<RelPath> {
        let listed = self.listed_now();
        &listed.tracked | &listed.walked
    }

    /// The files that one side of an unfinished merge deleted and the other edited.
    pub fn contested(&self) -> BTreeSet<RelPath> {
        self.git.as_ref().map(|_| self.listed_now().contested).unwrap_or_default()
    }

    fn listed_now(&self) -> Listed {
        let mut listed = self.listed();
        let period = Timestamp::now().as_second() / WALK_SECONDS;
        let version = match &self.git {
            Some(git) => Stamp::at(&git.git_dir.join("index")).0,
            None => period,
        };
        if !Stamp(version).vouches_for(Stamp(listed.version)) && !self.is_only_a_folder() {
            let checkout = self.tracker.checkout(&|| false);
            // While git fails it is asked each time, and a walk stands in as it does without git.
            let (version, files) = match checkout.past().and_then(|past| past.tracked_files()) {
                Some(files) if checkout.gap().is_none() => (version, files),
                _ if listed.version == period => return listed,
                _ => (period, checkout.files().to_vec()),
            };
            let in_conflict = checkout.past().filter(|_| files.windows(2).any(|pair| pair[0] == pair[1]));
            let contested = in_conflict.into_iter().flat_map(|past| past.contested_files()).collect();
            listed = Listed {
                version,
                contested,
                tracked: files.iter().filter(is_read_in_place).cloned().collect(),
                ..listed
            };
            self.keep_listed(&listed);
        }
        listed
    }

    /// `found` is all that lies at or below `places`.
    pub fn note_walk(&self, places: &[RelPath], found: &[Found]) {
        let earlier = self.listed();
        let elsewhere = earlier.walked.iter().filter(|path| !places.iter().any(|place| path.is_within(place)));
        let walked = found.iter().map(|found| &found.path).filter(is_read_in_place).chain(elsewhere).cloned().collect();
        if walked != earlier.walked {
            self.keep_listed(&Listed { walked, ..earlier });
        }
    }

    fn listing_file(&self) -> PathBuf {
        self.cache.join("listing.json")
    }

    fn listed(&self) -> Listed {
        fs::read(self.listing_file()).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    /// Best effort: a list that is torn or missing is made again.
    fn keep_listed(&self, listed: &Listed) {
        if let (Ok(json), Ok(())) = (serde_json::to_vec(listed), fs::create_dir_all(&self.cache)) {
            fs::write(self.listing_file(), json).or_log("cache the checkout's listing");
        }
    }
}
