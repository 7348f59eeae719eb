//! Keeps a model's summaries in the cache until their source changes.

use std::{fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use tacit_model::{Id, Item, OrLog, Revision};
use tacit_project::Workdir;

/// Overviews of folders quote many items, so they lie together and go whenever any item is forgotten.
pub const FOLDERS: &str = "folders";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    #[serde(rename = "abstract")]
    pub sentence: String,
    pub overview: String,
    pub model: String,
    /// The source was too long, and only pieces spread over it were read.
    pub partial: bool,
    /// It was already there, and nothing was spent.
    pub cached: bool,
}

/// Puts a model's abstract in place of the extracted one, and says so.
pub fn with_summary(workdir: &Workdir, mut item: Item) -> Item {
    if let Some(summary) = kept(&summary_file(workdir, item.id.as_str(), &item.revision)) {
        item.summary = summary.sentence;
        item.details.abstract_by = Some(summary.model);
    }
    item
}

pub fn forget_summaries(workdir: &Workdir, id: &Id) {
    for place in [id.as_str(), FOLDERS] {
        fs::remove_dir_all(summaries(workdir).join(place)).or_log("remove a note's summaries");
    }
}

pub fn summaries(workdir: &Workdir) -> PathBuf {
    workdir.environment.cache.join("summaries")
}

pub fn summary_file(workdir: &Workdir, place: &str, source: &Revision) -> PathBuf {
    summaries(workdir).join(place).join(format!("{source}.json"))
}

pub fn kept(file: &PathBuf) -> Option<Summary> {
    serde_json::from_slice(&fs::read(file).ok()?).ok().map(|summary| Summary { cached: true, ..summary })
}
