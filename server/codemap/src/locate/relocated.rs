//! Finds a file that kept its name in another folder. A folder's rename moves many anchors at once, so this asks git
//! once for them all and reads one file for each, where a search would read every file that moved.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, PoisonError},
};

use tacit_model::{Anchor, AnchorState, RelPath};

use super::{Checkout, Location, fingerprint_of};

/// The last commit that had some files, against the work tree.
pub(super) struct Departure {
    commit: String,
    /// Its files that are no longer there.
    missing: HashSet<RelPath>,
    /// The files that it did not have, under each ending of their paths. `None` where several end so.
    arrivals: HashMap<String, Option<RelPath>>,
}

/// `a/b/c`, `b/c` and `c`.
fn endings(path: &RelPath) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path.as_str()), |rest| Some(rest.split_once('/')?.1))
}

impl Departure {
    fn new(commit: String, before: &[RelPath], now: &[RelPath]) -> Self {
        let mut missing: HashSet<RelPath> = before.iter().cloned().collect();
        let mut arrivals = HashMap::new();
        for path in now.iter().filter(|path| !missing.remove(*path)) {
            for ending in endings(path) {
                arrivals.entry(ending.to_owned()).and_modify(|only| *only = None).or_insert_with(|| Some(path.clone()));
            }
        }
        Self { commit, missing, arrivals }
    }

    /// The one new file whose path ends most like this.
    fn new_path(&self, old: &RelPath) -> Option<&RelPath> {
        endings(old).find_map(|ending| self.arrivals.get(ending))?.as_ref()
    }
}

impl Checkout<'_> {
    fn departure_of(&self, path: &RelPath) -> Option<Arc<Departure>> {
        let known = || self.departures.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(departure) = known().iter().find(|departure| departure.missing.contains(path)) {
            return Some(departure.clone());
        }
        let past = self.past()?;
        let has_it = |commit: &String| self.files_in(commit).contains(path);
        let parent_of_removal = || past.commit_named(&format!("{}^", past.versions(path, 1).first()?)).filter(has_it);
        let commit = Some("HEAD".to_owned()).filter(has_it).or_else(parent_of_removal)?;
        let departure = Arc::new(Departure::new(commit.clone(), &self.files_in(&commit), &self.all_files()));
        known().push(departure.clone());
        Some(departure)
    }

    /// `None` leaves the anchor to a search.
    pub(super) fn follow_relocated(&self, anchor: &Anchor) -> Option<Location> {
        let may_be_folder = anchor.symbol.is_none() && anchor.lines.is_none() && anchor.fingerprint.is_none();
        if may_be_folder || self.has(&anchor.path) {
            return None;
        }
        let (departure, wanted) = (self.departure_of(&anchor.path)?, fingerprint_of(anchor));
        let home = departure.new_path(&anchor.path)?;
        let shifted = || {
            let wanted = wanted.as_ref().filter(|_| anchor.symbol.is_none() && anchor.lines.is_some())?;
            let [only] = self.code(home)?.tokens().find_lines(wanted)[..] else { return None };
            Some(Location::at(AnchorState::Intact, home, Some(only)))
        };
        let found = self.locate_in_place(&Anchor { path: home.clone(), ..anchor.clone() }).or_else(shifted)?;
        // A name alone proves nothing: either the code is the same, or git takes it for the same file.
        let is_same = found.state == AnchorState::Intact;
        let is_renamed =
            || self.renames_since(&departure.commit).iter().any(|(old, new)| *old == anchor.path && new == home);
        (is_same && wanted.is_some() || is_renamed())
            .then_some(Location { state: if is_same { AnchorState::Moved } else { found.state }, ..found })
    }
}
