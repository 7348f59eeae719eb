//! The words that people use for folders. Addresses keep the names that files and scripts already hold.

use tacit_model::{Address, Folder, Kind, Result};
use tacit_project::Workdir;

/// A word and the place that it stands for. These are shown in place of the folder's own name.
const SHOWN: [(&str, &str); 4] = [
    ("notes", "memories"),
    ("chats", "sessions"),
    ("proposals", "commits"),
    ("learning/candidates", "learning/proposals"),
];

/// These are only understood, as is each kind's name.
const GUESSED: [(&str, &str); 5] = [
    ("records", "memories"),
    ("lessons", "learning"),
    ("adrs", "memories/decisions"),
    ("gotchas", "memories/facts"),
    ("rules", "memories/preferences"),
];

fn swapped(path: &str, from: &str, to: &str) -> Option<String> {
    path.strip_prefix(from).filter(|rest| rest.is_empty() || rest.starts_with('/')).map(|rest| format!("{to}{rest}"))
}

fn place_of(typed: &str) -> Option<String> {
    let of_kind = || Kind::ALL.iter().find_map(|it| swapped(typed, it.plural(), &format!("memories/{}", it.plural())));
    SHOWN.iter().chain(&GUESSED).find_map(|(word, place)| swapped(typed, word, place)).or_else(of_kind)
}

/// As `Workdir::address`, where a path may start with an everyday word such as `notes` or `decisions`.
pub fn typed_address(workdir: &Workdir, typed: &str) -> Result<Address> {
    workdir.address(place_of(typed.trim()).as_deref().unwrap_or(typed))
}

/// What a person types for a folder.
pub fn typed_name(place: &str) -> String {
    SHOWN.iter().find_map(|(word, own)| swapped(place, own, word)).unwrap_or_else(|| place.to_owned())
}

pub fn is_folder_name(word: &str) -> bool {
    Folder::named(word).is_some() || place_of(word).is_some()
}
