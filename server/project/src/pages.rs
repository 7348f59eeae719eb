//! The files that a front makes for an editor: pages that quote records, and drafts that people fill in.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tacit_model::{Digest, Error, Id, OrLog, Result};

use crate::{Environment, Workdir};

/// Starts the name of a file that may hold words which are kept nowhere else.
pub const DRAFT_PREFIX: &str = "draft-";

/// In a folder of pages or drafts: the path of the checkout that they are for.
pub const PROJECT_FILE: &str = ".project";

/// It has a folder for each checkout.
pub fn pages_folder(environment: &Environment) -> PathBuf {
    environment.cache.join("pages")
}

/// As `pages_folder`, but not in the cache, since a draft cannot be made again.
pub fn drafts_folder(environment: &Environment) -> PathBuf {
    environment.home.join("drafts")
}

/// Moves the drafts that an earlier release kept among the pages.
pub fn take_over_drafts(environment: &Environment) -> Result<()> {
    for folder in checkouts(&pages_folder(environment)) {
        let target = drafts_folder(environment).join(folder.file_name().unwrap_or_default());
        for file in children(&folder).iter().filter(|file| draft_of(file).is_some()) {
            if !file.is_symlink() {
                move_draft(file, &target)?;
            } else if !file.exists() {
                fs::remove_file(file).or_log("remove a page or a draft");
            }
        }
    }
    Ok(())
}

fn move_draft(file: &Path, folder: &Path) -> Result<()> {
    let bytes = fs::read(file).map_err(|cause| Error::io("read", file, &cause))?;
    if let Ok(project) = fs::read(file.with_file_name(PROJECT_FILE)) {
        tacit_disk::write_atomic(&folder.join(PROJECT_FILE), &project)?;
    }
    let mut target = folder.join(file.file_name().unwrap_or_default());
    // It was saved in both places, and either text may be the one that counts.
    if fs::read(&target).is_ok_and(|there| there != bytes) {
        let ending = file.extension().unwrap_or_default().to_string_lossy();
        target.set_extension(format!("{}.{ending}", Digest::of(&bytes).short()));
    }
    // Copied, since the cache may be on another file system.
    tacit_disk::write_atomic(&target, &bytes)?;
    tacit_disk::remove(file)?;
    // An editor may still have it open at its old path.
    #[cfg(unix)]
    let _ = std::os::unix::fs::symlink(tacit_disk::canonical(&target)?, file);
    Ok(())
}

/// Removes every page, since any may quote what was forgotten, and the drafts that are about it.
pub fn purge_pages(workdir: &Workdir, forgotten: &[Id]) {
    // First, while their folder still says which project they are for.
    take_over_drafts(&workdir.environment).or_log("move drafts out of the cache");
    let (drafts, pages) = (drafts_folder(&workdir.environment), pages_folder(&workdir.environment));
    [&drafts, &pages].into_iter().flat_map(|top| checkouts(top)).for_each(|folder| purge_drafts(&folder, forgotten));
    for page in checkouts(&pages).iter().flat_map(|folder| children(folder)) {
        if draft_of(&page).is_none() {
            fs::remove_file(page).or_log("remove a page or a draft");
        }
    }
}

fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path()).collect()
}

/// Without links, behind which nothing is ours to remove.
fn checkouts(top: &Path) -> Vec<PathBuf> {
    children(top).into_iter().filter(|folder| !folder.is_symlink()).collect()
}

/// A draft is its text and a file beside it that says what it is for. Both names start alike.
fn draft_of(file: &Path) -> Option<&str> {
    file.file_name()?.to_str()?.strip_prefix(DRAFT_PREFIX)?.split('.').next()
}

fn purge_drafts(folder: &Path, forgotten: &[Id]) {
    let files = children(folder);
    let names_one = |text: String| forgotten.iter().any(|id| text.contains(id.as_str()));
    let about: Vec<&str> = files
        .iter()
        .filter_map(|file| draft_of(file).filter(|_| fs::read_to_string(file).is_ok_and(names_one)))
        .collect();
    for file in files.iter().filter(|file| draft_of(file).is_some_and(|name| about.contains(&name))) {
        fs::remove_file(file).or_log("remove a page or a draft");
    }
}
