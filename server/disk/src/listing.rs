//! Looks at each entry of a folder, on several threads where there are many.

use std::{
    fs::{self, DirEntry},
    num::NonZero,
    path::Path,
    sync::{Mutex, PoisonError},
    thread,
};

use tacit_model::joined;

/// So many are looked at in a few times what it takes to start a thread.
const BATCH: usize = 256;
/// More only contend for the folder.
const MOST_THREADS: usize = 4;

/// What `look` adds for each entry, in the folder's own order. A folder that cannot be read is empty.
///
/// It starts threads of its own, as a shared pool may be busy with an index for seconds.
pub fn look_at_each<T: Send>(folder: &Path, look: impl Fn(&DirEntry, &mut Vec<T>) + Sync) -> Vec<T> {
    let look_at = |batch: Vec<DirEntry>| {
        let mut found = Vec::with_capacity(batch.len());
        batch.iter().for_each(|entry| look(entry, &mut found));
        found
    };
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let first = Vec::from_iter(entries.by_ref().take(BATCH));
    if first.len() < BATCH {
        return look_at(first);
    }
    let later = std::iter::from_fn(|| Some(Vec::from_iter(entries.by_ref().take(BATCH))).filter(|it| !it.is_empty()));
    let batches = Mutex::new(std::iter::once(first).chain(later).enumerate());
    let next = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || Vec::from_iter(std::iter::from_fn(next).map(|(number, batch)| (number, look_at(batch))));
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
    let mut done = thread::scope(|scope| {
        let helpers = Vec::from_iter((1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)));
        let mut done = work();
        done.extend(helpers.into_iter().flat_map(joined));
        done
    });
    done.sort_unstable_by_key(|(number, _)| *number);
    done.into_iter().flat_map(|(_, found)| found).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_of_any_size_comes_whole_and_in_its_own_order() {
        for count in [0, BATCH - 1, BATCH, 5 * BATCH + 1] {
            let folder = tempfile::tempdir().unwrap();
            (0..count).for_each(|n| fs::write(folder.path().join(n.to_string()), "").unwrap());
            let plain = Vec::from_iter(fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()));
            assert_eq!(look_at_each(folder.path(), |entry, names| names.push(entry.file_name())), plain);
        }
    }
}
