//! Exports are plain folders: all of a user's data, or a template for a new project. `restore` reads either back.

mod export;
mod placing;
mod restore;
mod template;
mod work_trees;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_model::{Digest, Error, Problem, RelPath, Result};
use tacit_project::{Project, workspace::Membership};

use work_trees::WorkTree;

pub use export::{Export, Exported, export};
pub use restore::{Restore, Restored, restore};

const MANIFEST: &str = "tacit-export.json";

/// In a full export: `TACIT_HOME`, and each project's `.tacit/` under its key.
const HOME: &str = "home";

const CHECKOUTS: &str = "checkouts";

/// The `.tacit/` of a project's other work trees, under its key and their place in its `work_trees`.
const WORK_TREES: &str = "work-trees";

/// Far above a library original, the largest file that Tacit keeps.
const MOST_FILE_BYTES: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    at: Timestamp,
    #[serde(default)]
    template: bool,
    #[serde(default)]
    projects: Vec<ExportedProject>,
    /// Empty for a template, which people may edit.
    #[serde(default)]
    files: BTreeMap<RelPath, Digest>,
}

#[derive(Serialize, Deserialize)]
struct ExportedProject {
    #[serde(flatten)]
    member: Membership,
    /// Tells a clone of it on another machine.
    first_commit: Option<String>,
    /// Besides the one in `checkouts`.
    #[serde(default)]
    work_trees: Vec<WorkTree>,
}

fn first_commit(project: &Project) -> Result<Option<String>> {
    let Some(git) = project.git.as_ref().filter(|git| !git.is_unborn()) else { return Ok(None) };
    Ok(git.text("rev-list", ["--max-parents=0", "HEAD", "--"])?.lines().last().map(str::to_owned))
}

/// Every file at or below `folder` in `base`, from `base`. A link that leaves `base` is named too, and cannot be read.
fn files_below(base: &Path, folder: &RelPath) -> Vec<RelPath> {
    let Ok(top) = tacit_disk::confined(base, folder) else { return Vec::new() };
    let found = ignore::WalkBuilder::new(top).standard_filters(false).sort_by_file_path(Path::cmp).build().flatten();
    let paths = found.filter_map(|found| RelPath::below(base, found.path()));
    paths.filter(|path| tacit_disk::confined(base, path).map_or(true, |file| file.is_file())).collect()
}

fn bytes_at(base: &Path, path: &RelPath) -> Result<Vec<u8>> {
    tacit_disk::read_bounded(&tacit_disk::confined(base, path)?, MOST_FILE_BYTES)
}

/// A skill's scripts must still run.
fn keep_runnable(from: &Path, to: &Path) -> Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        if from.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0) {
            return fs::set_permissions(to, PermissionsExt::from_mode(0o755))
                .map_err(|cause| Error::io("write", to, &cause));
        }
    }
    #[cfg(not(unix))]
    let _ = (from, to);
    Ok(())
}

fn problem(path: impl ToString, message: impl Into<String>, hint: impl Into<String>) -> Problem {
    Problem { path: path.to_string(), line: None, message: message.into(), hint: hint.into() }
}

/// An export in the making. It takes its name only once it is whole.
struct Staged {
    folder: tacit_disk::StagedFolder,
    target: PathBuf,
    files: BTreeMap<RelPath, Digest>,
    bytes: u64,
    problems: Vec<Problem>,
}

impl Staged {
    fn new(target: &Path) -> Result<Self> {
        if target.exists() && !fs::read_dir(target).is_ok_and(|mut children| children.next().is_none()) {
            let message = format!("{} already holds something", target.display());
            return Err(Error::new(tacit_model::Code::Conflict, message, "Name a new or an empty folder."));
        }
        let (parent, name) = target
            .parent()
            .zip(target.file_name())
            .ok_or_else(|| Error::invalid("that is no folder's name", "Name a new folder."))?;
        fs::create_dir_all(parent).map_err(|cause| Error::io("create", parent, &cause))?;
        let parent = tacit_disk::canonical(parent)?;
        let folder = tacit_disk::StagedFolder::new(&parent)?;
        Ok(Self { folder, target: parent.join(name), files: BTreeMap::new(), bytes: 0, problems: Vec::new() })
    }

    /// Returns where the file is for now.
    fn put(&mut self, path: RelPath, bytes: &[u8]) -> Result<PathBuf> {
        let file = path.under(self.folder.path());
        tacit_disk::write_atomic(&file, bytes)?;
        self.bytes += bytes.len() as u64;
        self.files.insert(path, Digest::of(bytes));
        Ok(file)
    }

    fn finish(self, template: bool, projects: Vec<ExportedProject>) -> Result<Exported> {
        let Self { folder, target, files, bytes, problems } = self;
        let names = projects.iter().map(|project| project.member.alias.clone()).collect();
        let exported = Exported { path: target, template, files: files.len(), bytes, projects: names, problems };
        let files = if template { BTreeMap::new() } else { files };
        let manifest = Manifest { format: tacit_store::FORMAT, at: Timestamp::now(), template, projects, files };
        tacit_disk::write_atomic(
            &folder.path().join(MANIFEST),
            &serde_json::to_vec_pretty(&manifest).map_err(Error::internal)?,
        )?;
        let _ = fs::remove_dir(&exported.path);
        tacit_disk::move_into_place(folder.path(), &exported.path)?;
        Ok(exported)
    }
}
