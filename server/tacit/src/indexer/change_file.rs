//! The file through which the lease's holder tells the other servers what changed in the checkout.

use std::{collections::BTreeSet, fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use tacit_model::{OrLog, RelPath};

use super::watch::Change;

pub struct ChangeFile {
    pub file: PathBuf,
    /// Of the last notice that this process wrote or read.
    number: u64,
}

#[derive(Serialize, Deserialize)]
struct Notice {
    number: u64,
    places: BTreeSet<RelPath>,
}

impl ChangeFile {
    pub fn at(file: PathBuf) -> Self {
        let mut change_file = Self { file, number: 0 };
        change_file.read();
        change_file
    }

    pub fn write(&mut self, places: BTreeSet<RelPath>) {
        self.number = self.number.wrapping_add(1);
        if let Ok(json) = serde_json::to_vec(&Notice { number: self.number, places }) {
            fs::write(&self.file, json).or_log("tell other servers of a change");
        }
    }

    /// What changed since the last read: everything, if a notice was missed or caught half written.
    pub fn read(&mut self) -> Change {
        let notice = fs::read(&self.file).ok().and_then(|json| serde_json::from_slice::<Notice>(&json).ok());
        let Some(Notice { number, places }) = notice else { return Change::everything() };
        let is_next = number == std::mem::replace(&mut self.number, number).wrapping_add(1);
        if is_next { Change { knowledge: false, code: places } } else { Change::everything() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missed_or_torn_notice_means_everything() {
        let scratch = tempfile::tempdir().unwrap();
        let [mut holder, mut other] = [(); 2].map(|()| ChangeFile::at(scratch.path().join("change_file")));
        let places = BTreeSet::from(["a.rs".parse().unwrap()]);
        for (notices, is_exact) in [(1, true), (2, false), (1, true)] {
            (0..notices).for_each(|_| holder.write(places.clone()));
            assert_eq!(other.read().code == places, is_exact);
        }
        fs::write(&holder.file, "{").unwrap();
        assert_eq!(other.read(), Change::everything());
    }
}
