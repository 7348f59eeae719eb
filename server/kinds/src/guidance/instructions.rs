//! Finds a checkout's files of instructions and what they import, without walking it.

use std::{collections::BTreeSet, fs};

use tacit_disk::{Stamp, confined};
use tacit_extract::guidance::{RULE_FOLDERS, governed, hosts_of, imports};
use tacit_knowledge::catalog::{Located, Reader, Reading, Store, StoreKind};
use tacit_model::{RelPath, Result, details};

use super::{MOST_BYTES, entry, names_of, text_at};

const KIND: &str = "instructions";

/// In `.tacit/` and in Shared. No host loads it, so recall offers it to every agent.
const OWN_FILE: &str = "instructions.md";

/// Looked into every time, so that a first file there is read before git knows of it.
const USUAL_FOLDERS: [&str; 3] = ["", ".claude", ".github"];

/// As many hops as Claude Code follows.
const IMPORT_HOPS: usize = 5;

pub struct Instructions;

impl Instructions {
    /// The files that some host loads, without what they import.
    pub fn loaded(store: &Store) -> BTreeSet<RelPath> {
        let Some(project) = store.project.as_ref().filter(|_| store.kind == StoreKind::Checkout) else {
            return BTreeSet::new();
        };
        let mut files = project.files_read_in_place();
        for folder in USUAL_FOLDERS.iter().filter_map(|folder| confined(&project.root, &folder.parse().ok()?).ok()) {
            let children = fs::read_dir(folder).into_iter().flatten().flatten();
            files.extend(children.filter_map(|child| RelPath::below(&project.root, &child.path())));
        }
        for folder in RULE_FOLDERS.iter().filter_map(|(folder, _)| folder.parse().ok()) {
            files.extend(store.shelf.files(&folder, &["md", "mdc"]).into_iter().map(|(file, _)| file));
        }
        files.retain(|file| hosts_of(file).is_some() && confined(&project.root, file).is_ok_and(|file| file.is_file()));
        files
    }

    /// What a file imports, at any depth and in order.
    pub(super) fn imported_by(store: &Store, file: &RelPath) -> Vec<RelPath> {
        if !hosts_of(file).is_some_and(|hosts| hosts.iter().any(|host| host.follows_imports())) {
            return Vec::new();
        }
        let (mut found, mut done) = (vec![file.clone()], 0);
        for _ in 0..IMPORT_HOPS {
            for from in std::mem::replace(&mut done, found.len())..found.len() {
                let (folder, text) = (found[from].parent(), Self::text(store, &found[from]).unwrap_or_default());
                for import in imports(&text).into_iter().filter_map(|typed| importable(store, &folder, typed)) {
                    if !found.contains(&import) {
                        found.push(import);
                    }
                }
            }
        }
        found.split_off(1)
    }

    pub fn text(store: &Store, file: &RelPath) -> Result<String> {
        text_at(&confined(store.shelf.base(), file)?)
    }
}

/// A text file of the checkout. Never one that holds credentials, git's data, or a record that may be hidden.
fn importable(store: &Store, folder: &RelPath, typed: &str) -> Option<RelPath> {
    let path = folder.join(typed).ok().filter(|_| !typed.starts_with(['/', '\\', '~']))?;
    let root = store.shelf.base();
    let real = RelPath::below(root, &tacit_disk::canonical(&confined(root, &path).ok()?).ok()?)?;
    let is_kept_apart =
        real.parts().any(|part| part.eq_ignore_ascii_case(".git") || part.to_lowercase().starts_with(".tacit"));
    let is_own = store.shelf.own(OWN_FILE).is_ok_and(|own| own == real);
    ((is_own || !is_kept_apart) && tacit_codemap::read_source(root, &real, MOST_BYTES).is_ok()).then_some(real)
}

impl Reader for Instructions {
    fn name(&self) -> &'static str {
        KIND
    }

    fn serves(&self, store: StoreKind) -> bool {
        matches!(store, StoreKind::Checkout | StoreKind::Shared)
    }

    fn files(&self, store: &Store) -> Vec<(RelPath, Stamp)> {
        let mut files = Self::loaded(store);
        files.extend(files.iter().flat_map(|file| Self::imported_by(store, file)).collect::<Vec<_>>());
        files.extend(store.shelf.own(OWN_FILE));
        let stamped = files.into_iter().map(|file| (store.shelf.stamp(&file), file));
        stamped.filter(|(stamp, _)| *stamp != Stamp::MISSING).map(|(stamp, file)| (file, stamp)).collect()
    }

    fn watched(&self, store: &Store) -> Vec<RelPath> {
        let usual = RULE_FOLDERS.iter().map(|(folder, _)| *folder).chain(["AGENTS.md", "CLAUDE.md", ".github"]);
        let usual = usual.filter(|_| store.kind == StoreKind::Checkout).filter_map(|path| path.parse().ok());
        usual.chain(store.shelf.own(OWN_FILE)).collect()
    }

    fn read(&self, store: &Store, file: &RelPath) -> Result<Reading> {
        // A link such as CLAUDE.md -> AGENTS.md is one text, listed under its own name. Another may not lead to a secret.
        let is_link = file.under(store.shelf.base()).is_symlink();
        let is_own = store.shelf.own(OWN_FILE)? == *file;
        let target = is_link.then(|| importable(store, &file.parent(), file.name()));
        if target.is_some_and(|target| target.is_none_or(|target| hosts_of(&target).is_some())) {
            return Ok(Reading::default());
        }
        let (text, hosts) = (Self::text(store, file)?, hosts_of(file));
        // One flat folder, so that a listing shows them all.
        let place = format!("{KIND}/{}", file.as_str().replace('/', "+")).parse()?;
        let (mut entry, guidance) = entry(store, file, place, KIND, &text);
        let folder = Some(governed(file)).filter(|folder| hosts.is_some() && !folder.is_empty());
        entry.details = details::Instructions {
            folder,
            globs: guidance.globs,
            imports: Self::imported_by(store, file).into_iter().collect(),
            loaded_by: names_of(hosts.unwrap_or_default()),
            is_import: hosts.is_none() && !is_own,
        }
        .into();
        Ok(Reading { entries: (!entry.text.is_empty()).then_some(entry).into_iter().collect(), problems: Vec::new() })
    }
}

/// A file of instructions as its host reads it: with each import after it.
pub(crate) fn with_imports(located: &Located) -> String {
    let Located { store, file, entry, .. } = located;
    let imported = Instructions::imported_by(store, file).into_iter().filter_map(|import| {
        Some(format!("\n\n---\nImported from {import}:\n\n{}", Instructions::text(store, &import).ok()?.trim()))
    });
    std::iter::once(entry.text.clone()).chain(imported).collect()
}
