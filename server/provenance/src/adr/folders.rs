//! Finds a checkout's ADRs without walking it for every command.

use std::{collections::BTreeSet, fs, path::PathBuf, sync::Mutex};

use serde::{Deserialize, Serialize};
use tacit_disk::{Stamp, confined};
use tacit_extract::adr::is_adr;
use tacit_model::{OrLog, RelPath};
use tacit_project::{Project, locked};

/// Larger than a record may be, since some hold their diagrams inline.
pub(super) const LARGEST_ADR: u64 = 4 << 20;

/// As deep as `docs/architecture/decisions/billing`.
const DEEPEST: usize = 4;

/// The file in which adr-tools keeps its folder's path.
const SETTING: &str = ".adr-dir";

/// The folders that had ADRs when every file was last listed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Listed {
    folders: BTreeSet<RelPath>,
}

pub(super) struct Folders {
    cache: PathBuf,
    listed: Mutex<Option<Listed>>,
}

impl Folders {
    pub fn new(cache: PathBuf) -> Self {
        Self { cache, listed: Mutex::default() }
    }

    fn file(&self) -> PathBuf {
        self.cache.join("adr-folders.json")
    }

    fn listed(&self) -> Listed {
        let read =
            || fs::read(self.file()).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        locked(&self.listed).get_or_insert_with(read).clone()
    }

    pub fn known(&self) -> Vec<RelPath> {
        self.listed().folders.into_iter().collect()
    }

    pub fn files(&self, project: &Project) -> Vec<(RelPath, Stamp)> {
        let (earlier, root) = (self.listed(), &project.root);
        let listed = project.files_read_in_place();
        let folders = listed.iter().filter(|path| is_adr(path)).map(RelPath::parent).chain(earlier.folders.clone());
        let setting =
            SETTING.parse().ok().and_then(|path| tacit_disk::read_bounded(&confined(root, &path).ok()?, 1024).ok());
        let chosen = setting.and_then(|bytes| tacit_text::decode(&bytes).trim().parse::<RelPath>().ok());
        let counts = |path: &RelPath| {
            let as_usual = || format!("adr/{}", path.name()).parse().is_ok_and(|path| is_adr(&path));
            is_adr(path)
                || chosen.as_ref() == Some(&path.parent())
                    && path.name().starts_with(|c: char| c.is_ascii_digit())
                    && as_usual()
        };

        // The usual places are looked at every time, so that a first ADR is read before git knows of it.
        let mut waiting: BTreeSet<RelPath> = folders.chain(chosen.clone()).chain([RelPath::default()]).collect();
        let mut files = Vec::new();
        while let Some(folder) = waiting.pop_first() {
            let entries = confined(root, &folder).ok().and_then(|folder| fs::read_dir(folder).ok());
            for entry in entries.into_iter().flatten().flatten() {
                let (Some(path), Ok(kind)) = (RelPath::below(root, &entry.path()), entry.file_type()) else { continue };
                if kind.is_file() && counts(&path) {
                    files.extend(entry.metadata().ok().map(|metadata| (path, Stamp::of(&metadata))));
                } else if kind.is_dir() && path.parts().count() <= DEEPEST && is_usual(&path) {
                    waiting.insert(path);
                }
            }
        }
        let listed = Listed { folders: files.iter().map(|(path, _)| path.parent()).collect() };
        if listed != earlier {
            if let (Ok(json), Ok(())) = (serde_json::to_vec(&listed), fs::create_dir_all(&self.cache)) {
                fs::write(self.file(), json).or_log("cache the folders of ADRs");
            }
            *locked(&self.listed) = Some(listed);
        }
        files.sort_by(|a, b| a.0.cmp(&b.0));
        files
    }
}

fn is_usual(folder: &RelPath) -> bool {
    let name = folder.name().to_ascii_lowercase();
    ["doc", "docs", "documentation", "architecture", "design"].contains(&name.as_str())
        || folder.join("1.md").is_ok_and(|path| is_adr(&path))
}
