//! Remembers where anchors are and what explains code, and asks git on a thread of its own when a caller cannot wait.

use std::{
    cell::RefCell,
    collections::{HashMap, VecDeque},
    fs,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tacit_codemap::{
    history::Gap,
    locate::{Checkout, Location, Sources},
};
use tacit_disk::{Git, Stamp};
use tacit_model::{Anchor, AnchorState, Digest, OrLog, RelPath};

use crate::{locked, slots::Slots};

/// Raise its number when fingerprints or the weighing of commits change.
const FOLDER: &str = "provenance-6";

/// Code that is gone may come back in any file, which no stamp would show.
const GONE_SECONDS: i64 = 60;

/// Older jobs are for files that nobody looks at any more.
const MOST_WAITING: usize = 200;

/// Where git is this slow, nothing is worked out before it is asked for.
const SLOW_JOB: Duration = Duration::from_secs(3);

type Job = Box<dyn FnOnce(&Tracker) + Send>;

/// Answers by key, in memory and as one small file each, so that a hook reads only those that it needs.
pub struct Kept<T> {
    pub folder: PathBuf,
    known: Mutex<HashMap<String, Option<Arc<T>>>>,
}

impl<T: Serialize + DeserializeOwned> Kept<T> {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, known: Mutex::default() }
    }

    pub fn get(&self, key: &str) -> Option<Arc<T>> {
        let read = || serde_json::from_slice(&fs::read(self.folder.join(Digest::of(key).short())).ok()?).ok();
        let known = locked(&self.known).get(key).cloned();
        known.unwrap_or_else(|| locked(&self.known).entry(key.to_owned()).or_insert_with(read).clone())
    }

    /// A torn or missing file only costs the work again, so nothing is synced and no failure is reported.
    pub fn put(&self, key: &str, answer: T) {
        if let (Ok(json), Ok(())) = (serde_json::to_vec(&answer), fs::create_dir_all(&self.folder)) {
            fs::write(self.folder.join(Digest::of(key).short()), json).or_log("cache where an anchor is");
        }
        self.hold(key, answer);
    }

    /// In memory only, for a caller that cannot wait for the next try.
    pub fn hold(&self, key: &str, answer: T) {
        locked(&self.known).insert(key.to_owned(), Some(Arc::new(answer)));
    }
}

#[derive(Serialize, Deserialize)]
struct Sighting {
    pub location: Location,
    /// Of the anchor's own file, and of the one that the code was found in.
    stamps: [i64; 2],
    searched: bool,
    pub at: i64,
}

#[derive(Default)]
struct Queue {
    /// Each with its key, and whether someone has asked for it.
    pub waiting: VecDeque<(String, bool, Job)>,
    has_worker: bool,
}

/// How long a caller waits for code that is not where its anchor says.
#[derive(Clone, Copy)]
pub enum Patience {
    /// It searches anew, to the end.
    Full,
    /// It takes an earlier search's answer, else searches until then.
    Until(Instant),
    /// It takes an earlier search's answer, else none. The search is made in the background.
    None,
}

/// One for each checkout that a process has open.
pub struct Tracker {
    root: PathBuf,
    pub git: Option<Git>,
    pub sources: Sources,
    sightings: Kept<Sighting>,
    /// In the cache.
    pub folder: PathBuf,
    /// What higher floors keep of this checkout between calls.
    pub slots: Slots,
    queue: Mutex<Queue>,
    search_gap: Mutex<Option<Gap>>,
}

impl std::fmt::Debug for Tracker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Tracker").field(&self.root).finish()
    }
}

impl Tracker {
    pub fn new(root: PathBuf, git: Option<Git>, cache: &std::path::Path) -> Self {
        let folder = cache.join(FOLDER);
        Self {
            root,
            git,
            sources: Sources::with_copies_in(cache.join("anchored-code")),
            sightings: Kept::new(folder.join("anchors")),
            folder,
            slots: Default::default(),
            queue: Mutex::default(),
            search_gap: Mutex::default(),
        }
    }

    pub fn checkout<'a>(&'a self, stop: &'a (dyn Fn() -> bool + Sync)) -> Checkout<'a> {
        Checkout::new(&self.root, self.git.as_ref(), &self.sources, stop)
    }

    /// Changes when a commit is made, checked out or fetched into a shallow clone. It does not run git.
    pub fn head_stamp(&self) -> Stamp {
        let Some(git) = &self.git else { return Stamp::MISSING };
        let files = git.head_files().into_iter().chain([self.root.join(".git-blame-ignore-revs")]);
        Stamp::of_all(files.map(|path| Stamp::at(&path)))
    }

    /// Where each anchor's code is in the saved files. `None` for one that was not found in time.
    pub fn locate(
        self: &Arc<Self>,
        anchors: &[&Anchor],
        patience: Patience,
        stop: &(dyn Fn() -> bool + Sync),
    ) -> Vec<Option<Location>> {
        let stop = || stop() || matches!(patience, Patience::Until(end) if Instant::now() > end);
        let checkout = self.checkout(&stop);
        // Many anchors share a file.
        let stamps: RefCell<HashMap<RelPath, Stamp>> = RefCell::default();
        let stamp = |path: &RelPath| {
            *stamps.borrow_mut().entry(path.clone()).or_insert_with(|| Stamp::at(&path.under(&self.root)))
        };
        let locate = |anchor: &&Anchor| {
            let key = format!("{anchor} {:?} {:?}", anchor.fingerprint, anchor.commit);
            let (own, earlier) = (stamp(&anchor.path), self.sightings.get(&key));
            let holds = |seen: &&Arc<Sighting>| {
                own.vouches_for(Stamp(seen.stamps[0])) && stamp(&seen.location.path).vouches_for(Stamp(seen.stamps[1]))
            };
            let is_due = |seen: &Sighting| match patience {
                Patience::Full => seen.searched,
                Patience::Until(_) => {
                    seen.location.state == AnchorState::Gone && Timestamp::now().as_second() - seen.at > GONE_SECONDS
                }
                Patience::None => false,
            };
            if let Some(seen) = earlier.as_ref().filter(holds).filter(|seen| !is_due(seen)) {
                return Some(seen.location.clone());
            }
            let in_place = checkout.locate_in_place(anchor);
            let searched = in_place.is_none();
            let found = match patience {
                Patience::None if searched => {
                    let (anchor, tracker) = ((*anchor).clone(), self.clone());
                    self.later(key.clone(), true, move |_| drop(tracker.locate(&[&anchor], Patience::Full, &|| false)));
                    None
                }
                _ => in_place.or_else(|| checkout.locate(anchor)),
            };
            let Some(location) = found else {
                return earlier.filter(|seen| seen.searched).map(|seen| seen.location.clone());
            };
            let is_unsure = checkout.gap().is_some() && (searched || own == Stamp::MISSING);
            // No stamp of the work tree shows a change to a file that a sparse checkout leaves out.
            let is_outside = location.state != AnchorState::Gone && stamp(&location.path) == Stamp::MISSING;
            let stamps = [own.0, stamp(&location.path).0];
            let seen = Sighting { location: location.clone(), stamps, searched, at: Timestamp::now().as_second() };
            if is_unsure || is_outside {
                self.sightings.hold(&key, Sighting { stamps: [Stamp::UNSETTLED.0; 2], searched: true, ..seen });
            } else {
                self.sightings.put(&key, seen);
            }
            Some(location)
        };
        let places = anchors.iter().map(locate).collect();
        if matches!(patience, Patience::Full) {
            *locked(&self.search_gap) = checkout.gap().cloned();
        }
        places
    }

    /// How git failed in the last full search for anchors, if it did.
    pub fn search_gap(&self) -> Option<Gap> {
        locked(&self.search_gap).clone()
    }

    /// Runs a job in the background, once however often it is asked for meanwhile. The thread ends when idle.
    pub fn later(self: &Arc<Self>, key: String, urgent: bool, job: impl FnOnce(&Self) + Send + 'static) {
        let mut queue = locked(&self.queue);
        queue.waiting.retain(|(waiting, ..)| *waiting != key);
        let place = if urgent { 0 } else { queue.waiting.len() };
        queue.waiting.insert(place, (key, urgent, Box::new(job)));
        queue.waiting.truncate(MOST_WAITING);
        if !queue.has_worker {
            let tracker = self.clone();
            queue.has_worker =
                std::thread::Builder::new().name("provenance".into()).spawn(move || tracker.work()).is_ok();
        }
    }

    pub fn work(&self) {
        let next = || {
            let mut queue = locked(&self.queue);
            let job = queue.waiting.pop_front();
            queue.has_worker = job.is_some();
            job
        };
        while let Some((.., job)) = next() {
            let started = Instant::now();
            // A panic costs one answer, not all that follow.
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| job(self)));
            if started.elapsed() > SLOW_JOB {
                locked(&self.queue).waiting.retain(|(_, urgent, _)| *urgent);
            }
        }
    }
}
