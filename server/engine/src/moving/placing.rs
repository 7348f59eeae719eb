//! Puts an export's files in place one by one, and says what became of each.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use tacit_knowledge::{
    catalog::Store,
    records::{keep_as_found, refuse_newer_format},
};
use tacit_model::{Code, Digest, Error, RelPath, Result};
use tacit_project::mode::MODE_FILE;
use tacit_store::Shelf;
use tacit_text::FrontMatter;

use super::{
    bytes_at, files_below, keep_runnable, problem,
    restore::{Restore, Restored},
    work_trees::Committed,
};

const RECORD_FOLDERS: [&str; 3] = ["memories", "contexts", "learning"];

/// A project, or the rest of `TACIT_HOME`, as it was before the restore.
pub(super) struct Owner {
    /// False for another project than the current one, whose files the person has not before them.
    may_be_replaced: bool,
    /// Where each record is, by its id.
    records: HashMap<String, PathBuf>,
}

impl Owner {
    pub fn of(folders: &[PathBuf], may_be_replaced: bool) -> Self {
        let records = folders.iter().flat_map(|folder| {
            let found = |path: RelPath| Some((id_of(&path, || bytes_at(folder, &path).ok())?, path.under(folder)));
            files_below(folder, &RelPath::default()).into_iter().filter_map(found)
        });
        Self { may_be_replaced, records: records.collect() }
    }
}

fn is_record(path: &RelPath) -> bool {
    path.extension() == "md" && path.parts().any(|part| RECORD_FOLDERS.contains(&part))
}

fn id_of(path: &RelPath, bytes: impl FnOnce() -> Option<Vec<u8>>) -> Option<String> {
    let text = tacit_text::decode(&is_record(path).then(bytes)??);
    FrontMatter::parse(&text).str("id").map(str::to_owned)
}

/// The work tree that takes an exported one's files.
pub(super) struct Tree<'a> {
    pub owner: Owner,
    pub shelf: Shelf,
    pub committed: &'a Committed,
    /// The exported work tree is not here, and this one only takes in what would be lost with it.
    pub is_borrowed: bool,
}

pub(super) struct Restoring<'a> {
    pub request: &'a Restore,
    /// The export's folder.
    pub from: PathBuf,
    /// Those whose history takes the text of a record that is replaced.
    pub stores: Vec<Arc<Store>>,
    pub report: Restored,
}

enum Fate {
    Unchanged,
    Added(Vec<u8>),
    Replaced { old: Vec<u8>, new: Vec<u8> },
}

impl Restoring<'_> {
    /// Puts the exported file `source` at `path` on a shelf.
    pub fn place(
        &mut self,
        source: &RelPath,
        expected: Option<&Digest>,
        owner: &Owner,
        shelf: &Shelf,
        path: &RelPath,
    ) -> Result<()> {
        let is_whole = |bytes: &Vec<u8>| expected.is_none_or(|digest| *digest == Digest::of(bytes));
        let Some(bytes) = bytes_at(&self.from, source).ok().filter(is_whole) else {
            let hint = "Export again if you can.";
            self.report.problems.push(problem(source, "is missing from the export, or damaged", hint));
            return Ok(());
        };
        let (writer, target) = ((!self.request.dry_run).then(|| shelf.writer()).transpose()?, path.under(shelf.base()));
        let new = match self.fate(bytes, owner, shelf.base(), path) {
            Ok(Fate::Added(new)) => new,
            Ok(Fate::Replaced { old, new }) => {
                if writer.is_some() && is_record(path) {
                    self.keep_in_history(&target, &old)?;
                }
                self.report.replaced.push(target.clone());
                new
            }
            Ok(Fate::Unchanged) => {
                self.report.unchanged += 1;
                return Ok(());
            }
            Err(cause) => {
                self.report.problems.push(problem(target.display(), cause.message, cause.hint));
                return Ok(());
            }
        };
        self.report.restored += 1;
        let Some(writer) = writer else { return Ok(()) };
        writer.put(path, &new).and_then(|()| keep_runnable(&source.under(&self.from), &target))
    }

    /// As `place`, but git's branches decide whether a file that was ever committed is there.
    pub fn place_in_tree(&mut self, source: &RelPath, digest: &Digest, tree: &Tree<'_>, path: &RelPath) -> Result<()> {
        let (base, target) = (tree.shelf.base(), path.under(tree.shelf.base()));
        let has_no_place = if target.exists() { tree.is_borrowed } else { tree.committed.has_path(path) };
        let exported = has_no_place.then(|| bytes_at(&self.from, source).ok()).flatten();
        let Some(bytes) = exported.filter(|bytes| Digest::of(bytes) == *digest) else {
            return self.place(source, Some(digest), &tree.owner, &tree.shelf, path);
        };
        let is_here = bytes_at(base, path).is_ok_and(|here| here == bytes);
        let differs = match if is_here { Ok(true) } else { tree.committed.has_text(path, &bytes) } {
            Ok(true) => {
                self.report.unchanged += 1;
                return Ok(());
            }
            Ok(false) => "has changes that git lacks".to_owned(),
            Err(cause) => format!("may have changes that git lacks ({})", cause.message),
        };
        if is_record(path) && !self.request.dry_run {
            self.keep_in_history(&target, &bytes)?;
        }
        let message = format!("{differs}, and {path} is another version here, or on another branch");
        let hint = "Check out the branch that it was on, then restore there with --overwrite.";
        self.report.problems.push(problem(source.under(&self.from).display(), message, hint));
        Ok(())
    }

    /// An error says why the file stays as it is.
    fn fate(&self, new: Vec<u8>, owner: &Owner, base: &Path, path: &RelPath) -> Result<Fate> {
        let kept = |hint| Err(Error::new(Code::Conflict, "differs from the export's, and is kept", hint));
        match bytes_at(base, path) {
            Err(cause) if cause.code == Code::NotFound => {
                // Two files with one id would both be withheld.
                match id_of(path, || Some(new.clone())).and_then(|id| owner.records.get(&id)) {
                    Some(moved) if std::fs::read(moved).is_ok_and(|here| here == new) => Ok(Fate::Unchanged),
                    Some(moved) => {
                        let message = format!("is now at {}, which differs and is kept", moved.display());
                        Err(Error::new(Code::Conflict, message, "To take the export's, remove that file first."))
                    }
                    None => Ok(Fate::Added(new)),
                }
            }
            Err(cause) => Err(cause),
            Ok(here) if here == new => Ok(Fate::Unchanged),
            Ok(here) if path.extension() == "jsonl" => Ok(joined(&here, &new).map_or(Fate::Unchanged, Fate::Added)),
            Ok(_) if path.as_str() == MODE_FILE => kept("Choose the mode with `tacit sync`."),
            Ok(_) if !owner.may_be_replaced => kept("To take the export's, restore with --overwrite in that project."),
            Ok(_) if !self.request.overwrite => kept("Add --overwrite to take the export's."),
            Ok(old) => refuse_newer_format(path, &tacit_text::decode(&old)).map(|()| Fate::Replaced { old, new }),
        }
    }

    fn keep_in_history(&self, file: &Path, bytes: &[u8]) -> Result<()> {
        let holding = self.stores.iter().filter_map(|store| Some((store, RelPath::below(store.shelf.base(), file)?)));
        // `TACIT_HOME` may lie in the checkout.
        let nearest = holding.min_by_key(|(_, path)| path.as_str().len());
        nearest.map_or(Ok(()), |(store, path)| keep_as_found(store, &path, &tacit_text::decode(bytes)))
    }
}

/// A log with the exported lines that it lacks before its own, or None if it lacks none.
fn joined(here: &[u8], exported: &[u8]) -> Option<Vec<u8>> {
    let has: HashSet<&[u8]> = here.split(|byte| *byte == b'\n').collect();
    let lacking = exported.split(|byte| *byte == b'\n').filter(|line| !line.is_empty() && !has.contains(line));
    let lacking: Vec<u8> = lacking.flat_map(|line| [line, b"\n"].concat()).collect();
    (!lacking.is_empty()).then(|| [&lacking, here].concat())
}
