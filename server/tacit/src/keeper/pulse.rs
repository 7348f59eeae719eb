//! The file through which the lease's holder tells the other servers what changed in the checkout.

use std::{collections::BTreeSet, fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use tacit_model::RelPath;

use super::watch::Change;

pub struct Pulse {
    pub file: PathBuf,
    /// Of the last beat that this process wrote or read.
    number: u64,
}

#[derive(Serialize, Deserialize)]
struct Beat {
    number: u64,
    places: BTreeSet<RelPath>,
}

impl Pulse {
    pub fn at(file: PathBuf) -> Self {
        let mut pulse = Self { file, number: 0 };
        pulse.read();
        pulse
    }

    pub fn write(&mut self, places: BTreeSet<RelPath>) {
        self.number = self.number.wrapping_add(1);
        let _ = serde_json::to_vec(&Beat { number: self.number, places }).map(|json| fs::write(&self.file, json));
    }

    /// What changed since the last read: everything, if a beat was missed or caught half written.
    pub fn read(&mut self) -> Change {
        let beat = fs::read(&self.file).ok().and_then(|json| serde_json::from_slice::<Beat>(&json).ok());
        let Some(Beat { number, places }) = beat else { return Change::everything() };
        let is_next = number == std::mem::replace(&mut self.number, number).wrapping_add(1);
        if is_next { Change { knowledge: false, code: places } } else { Change::everything() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missed_or_torn_beat_means_everything() {
        let scratch = tempfile::tempdir().unwrap();
        let [mut holder, mut other] = [(); 2].map(|()| Pulse::at(scratch.path().join("pulse")));
        let places = BTreeSet::from(["a.rs".parse().unwrap()]);
        for (beats, is_exact) in [(1, true), (2, false), (1, true)] {
            (0..beats).for_each(|_| holder.write(places.clone()));
            assert_eq!(other.read().code == places, is_exact);
        }
        fs::write(&holder.file, "{").unwrap();
        assert_eq!(other.read(), Change::everything());
    }
}
