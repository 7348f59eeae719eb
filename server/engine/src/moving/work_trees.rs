//! A project's work trees, each of which has records of its own until they are committed.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tacit_disk::Git;
use tacit_model::{RelPath, Result, Revision};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct WorkTree {
    pub path: PathBuf,
    pub branch: Option<String>,
}

impl WorkTree {
    /// These folders and all other work trees of their repositories, each once, and in that order.
    pub fn around(folders: &[&Path]) -> Vec<Self> {
        let linked = folders.iter().filter_map(|folder| Git::at(folder)).flat_map(|git| git.linked_work_trees());
        let mut trees: Vec<Self> = Vec::new();
        for path in folders.iter().map(|folder| folder.to_path_buf()).chain(linked) {
            if path.is_dir() && trees.iter().all(|tree| tree.path != path) {
                trees.push(Self { branch: Git::at(&path).and_then(|git| git.branch()), path });
            }
        }
        trees
    }

    /// The one among `here` that is at this one's path, else the one on its branch.
    pub fn counterpart<'a>(&self, here: &'a [Self]) -> Option<&'a Self> {
        let on_branch = || here.iter().find(|tree| tree.branch.is_some() && tree.branch == self.branch);
        here.iter().find(|tree| tree.path == self.path).or_else(on_branch)
    }
}

/// Every version that git has of the files of `.tacit/`, on any branch.
#[derive(Default)]
pub(super) struct Committed {
    git: Option<Git>,
    blobs: HashMap<String, Vec<String>>,
}

impl Committed {
    pub fn of(git: Option<&Git>) -> Result<Self> {
        let options = ["--all", "--format=", "--raw", "-z", "--root", "--no-abbrev", "--no-renames", "--", ".tacit"];
        let log = git.map(|git| git.text("log", options)).transpose()?.unwrap_or_default();
        let (mut blobs, mut fields) = (HashMap::<String, Vec<String>>::new(), log.split('\0'));
        // `:MODE MODE OLD NEW STATUS`, then the path. A side that has no file is all zeros. Only OLD shows a merge's result.
        while let Some(change) = fields.find(|field| field.trim_start().starts_with(':')) {
            let sides = change.rsplit(' ').skip(1).take(2).filter(|blob| blob.contains(|digit| digit != '0'));
            blobs.entry(fields.next().unwrap_or_default().to_owned()).or_default().extend(sides.map(str::to_owned));
        }
        Ok(Self { git: git.cloned(), blobs })
    }

    pub fn has_path(&self, path: &RelPath) -> bool {
        self.blobs.contains_key(path.as_str())
    }

    /// Whatever its line ends. An error if a version that git cannot read may be it.
    pub fn has_text(&self, path: &RelPath, bytes: &[u8]) -> Result<bool> {
        let revision = |bytes: &[u8]| Revision::of(tacit_text::decode(bytes));
        let (Some(git), Some(blobs)) = (&self.git, self.blobs.get(path.as_str())) else { return Ok(false) };
        let mut answer = Ok(false);
        for blob in blobs {
            match git.run("cat-file", ["blob", blob.as_str()]) {
                Ok(kept) if revision(&kept) == revision(bytes) => return Ok(true),
                Ok(_) => {}
                Err(cause) => answer = Err(cause),
            }
        }
        answer
    }
}
