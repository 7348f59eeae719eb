//! Finds the files and repositories that a prompt names.

use std::path::{Path, PathBuf};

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
