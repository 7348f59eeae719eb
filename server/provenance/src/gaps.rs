//! What keeps git, or this kind of checkout, from giving a whole answer.

use std::path::Path;

use tacit_codemap::{history::Gap, locate::Checkout};
use tacit_disk::Git;
use tacit_extract::{adr::is_adr, guidance::hosts_of};
use tacit_model::RelPath;

/// `Some` if a sparse checkout leaves out files that hold knowledge.
pub fn sparse_gap(checkout: &Checkout) -> Option<Gap> {
    let is_knowledge =
        |path: &RelPath| path.as_str().starts_with(".tacit/") || is_adr(path) || hosts_of(path).is_some();
    checkout.left_out().iter().any(is_knowledge).then_some(Gap::Sparse)
}

/// `Some` if the folder has a `.git` that is no repository.
pub fn damage(root: &Path) -> Option<Gap> {
    Git::damage_at(root).map(|said| Gap::failed("rev-parse", &said))
}

/// For the checkout as a whole. Git reads its index and its last commit, so a failure shows without any anchor.
pub fn gaps(checkout: &Checkout, root: &Path) -> Vec<Gap> {
    let Some(past) = checkout.past() else { return Vec::from_iter(damage(root)) };
    past.read_head();
    past.tracked_files();
    let (shallow, sparse) = ((!past.shallow_edge().is_empty()).then_some(Gap::Shallow), sparse_gap(checkout));
    [checkout.gap().cloned(), shallow, sparse].into_iter().flatten().collect()
}

/// The gaps in words, one of each kind.
pub fn notice(gaps: impl IntoIterator<Item = Gap>) -> Option<String> {
    let mut kinds = std::collections::HashSet::new();
    let first = gaps.into_iter().filter(|gap| kinds.insert(std::mem::discriminant(gap)));
    first.map(|gap| gap.to_string()).reduce(|all, next| format!("{all}\n{next}"))
}
