//! All that a machine stores outside the cache, to compare with and to go back to.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

use crate::harness::Checkout;

/// Written as best effort, or only there to get a write done.
const INCIDENTAL: [&str; 11] = [
    "seen",
    "told",
    "history",
    "snapshots",
    "tmp",
    "chat-state",
    "recall",
    "given",
    "usage",
    "saves.jsonl",
    "migrated",
];
/// What differs between two runs of one command: times, and the revisions and digests of texts that hold them.
static VARYING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"20\d\d-\d\d-\d\d(T[0-9:.]+Z)?|\b[0-9a-f]{16,}\b").unwrap());

#[derive(Clone)]
pub struct Stored {
    /// The scratch folder that holds them all.
    top: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
    folders: BTreeSet<PathBuf>,
}

impl Stored {
    pub fn of(shop: &Checkout) -> Self {
        let home = shop.scratch("home");
        let mut stored =
            Self { top: home.parent().unwrap().to_owned(), files: BTreeMap::new(), folders: BTreeSet::new() };
        for folder in [shop.root.clone(), shop.root.join(".git/tacit"), shop.root.join(".git/info"), home] {
            stored.take_in(&folder);
        }
        stored
    }

    fn take_in(&mut self, folder: &Path) {
        for path in fs::read_dir(folder).into_iter().flatten().map(|child| child.unwrap().path()) {
            if !path.is_dir() {
                self.files.insert(path.clone(), fs::read(path).unwrap());
            } else if !path.ends_with(".git") {
                self.take_in(&path);
                self.folders.insert(path);
            }
        }
    }

    /// Touches only what differs, and leaves temporary files for Tacit to clear.
    pub fn put_back(&self, shop: &Checkout) {
        let now = Self::of(shop);
        for file in now.files.keys().filter(|file| !self.files.contains_key(*file) && !is_temporary(file)) {
            fs::remove_file(file).unwrap();
        }
        for folder in now.folders.iter().rev().filter(|folder| !self.folders.contains(*folder)) {
            fs::remove_dir(folder).ok();
        }
        for (file, bytes) in self.files.iter().filter(|(file, bytes)| now.files.get(*file) != Some(bytes)) {
            fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, bytes)).unwrap();
        }
    }

    /// The files that count, by path, without the ids that were drawn since `earlier`.
    pub fn data_since(&self, earlier: &Self) -> BTreeMap<String, String> {
        let id = |file: &PathBuf| Some(file.file_stem()?.to_str()?.rsplit_once('~')?.1.to_owned());
        let old: BTreeSet<String> = earlier.files.keys().filter_map(id).collect();
        let drawn: Vec<String> = self.files.keys().filter_map(id).filter(|id| !old.contains(id)).collect();
        let steady = |text: &str| {
            let text = drawn.iter().fold(text.to_owned(), |text, id| text.replace(id, "NEW"));
            VARYING.replace_all(&text, "*").into_owned()
        };
        let mut data = BTreeMap::<String, String>::new();
        for (file, bytes) in &self.files {
            let path = file.strip_prefix(&self.top).unwrap();
            let is_incidental = path.iter().any(|part| INCIDENTAL.iter().any(|name| part == *name));
            if !(is_incidental || is_temporary(path) || path.extension().is_some_and(|ending| ending == "lock")) {
                // A record that was made twice shows as one that says all twice.
                *data.entry(steady(path.to_str().unwrap())).or_default() += &steady(&String::from_utf8_lossy(bytes));
            }
        }
        data
    }

    pub fn temporary_files(&self) -> Vec<&PathBuf> {
        self.files.keys().filter(|file| is_temporary(file)).collect()
    }

    pub fn holds(&self, text: &str) -> bool {
        self.files.values().any(|bytes| String::from_utf8_lossy(bytes).contains(text))
    }
}

fn is_temporary(path: &Path) -> bool {
    path.iter().filter_map(|part| part.to_str()).any(|part| part.starts_with(".tacit-") && part.ends_with(".tmp"))
}
