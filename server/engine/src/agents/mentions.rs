//! Finds the files and repositories that a prompt or a command names.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

/// Each costs a look at the disk, and a pasted log can name thousands.
const MOST_PATHS: usize = 20;

const MOST_WORDS: usize = 2000;

/// A prompt's words, without the quotes, `@` and line numbers that people put round a path.
fn words(prompt: &str) -> impl Iterator<Item = &str> {
    let words = prompt.split(|c: char| c.is_whitespace() || "`'\"()[]<>,;".contains(c)).take(MOST_WORDS);
    let is_after_path = |c: char| c.is_ascii_digit() || c == ':';
    words.filter_map(move |word| {
        let word = word.trim_start_matches('@').trim_end_matches(['.', '?', '!']).split('#').next()?;
        let numbered = word.find(':').filter(|at| word[*at..].chars().all(is_after_path));
        Some(&word[..numbered.unwrap_or(word.len())]).filter(|word| !word.is_empty())
    })
}

/// The files that the prompt names and that exist: below `folder`, or below exactly one of `repositories`.
pub(super) fn files(prompt: &str, folder: &Path, repositories: &[PathBuf]) -> Vec<PathBuf> {
    // A path on another machine is never opened: on Windows that would connect to it.
    let is_path = |word: &&str| word.contains(['/', '\\', '.']) && !word.replace('\\', "/").contains("//");
    let find = |word: &str| {
        let mut found = repositories.iter().map(|root| root.join(word)).filter(|path| path.exists());
        Some(folder.join(word)).filter(|path| path.exists()).or_else(|| found.next().filter(|_| found.next().is_none()))
    };
    words(prompt).filter(is_path).take(MOST_PATHS).filter_map(find).collect()
}

/// The real paths that a command's words lead to. One that ends in something new counts if its folder is there.
pub(super) fn places(command: &str, folder: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    let words = command.split(|c: char| c.is_whitespace() || "`'\"()<>,;&|=".contains(c));
    // A path with a space is in quotes.
    let quoted = ['"', '\''].into_iter().flat_map(|quote| command.split(quote).skip(1).step_by(2));
    let is_local = |word: &&str| !word.is_empty() && !word.replace('\\', "/").contains("//");
    let typed =
        words.take(MOST_WORDS).chain(quoted.take(MOST_WORDS)).filter(is_local).filter(|word| seen.insert(*word));
    let real = |word: &str| {
        let path = place(word, folder, home);
        let around = || tacit_disk::canonical(path.parent().filter(|_| word.contains(['/', '\\']))?).ok();
        tacit_disk::canonical(&path).ok().or_else(around)
    };
    typed.filter_map(real).collect()
}

/// Where a shell in `folder` would look for `typed`.
pub(super) fn place(typed: &str, folder: &Path, home: Option<&Path>) -> PathBuf {
    let in_home = ["~/", "$HOME/"].iter().find_map(|start| Some(home?.join(typed.strip_prefix(start)?)));
    in_home.unwrap_or_else(|| folder.join(typed))
}

/// The real path of a file that may not exist yet, nor its folders.
pub(super) fn resolved(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|there| {
        let (real, new) = (tacit_disk::canonical(there).ok()?, path.strip_prefix(there).ok()?);
        Some(real.components().chain(new.components()).collect())
    })
}

/// The repository that the prompt calls by its folder's name, if it calls only one.
pub(super) fn repository<'a>(prompt: &str, repositories: &'a [PathBuf]) -> Option<&'a PathBuf> {
    let mut named = repositories.iter().filter(|root| names(prompt, root));
    named.next().filter(|_| named.next().is_none())
}

pub(super) fn names(prompt: &str, repository: &Path) -> bool {
    repository.file_name().is_some_and(|name| words(prompt).any(|word| name.eq_ignore_ascii_case(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_freed_of_what_surrounds_it() {
        let found: Vec<&str> = words("see @src/a.rs:12:3, `b.py#send` or (c/d.ts)? api:").collect();
        assert_eq!(found, ["see", "src/a.rs", "b.py", "or", "c/d.ts", "api"]);
    }
}
