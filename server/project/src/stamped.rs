//! What a small file says, read again only once the file has changed.

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
};

use tacit_disk::Stamp;

use crate::locked;

/// It goes by the file's stamp and not by the call, so that even a running call sees what another process changed.
pub(crate) struct Stamped<T>(Mutex<Option<(PathBuf, Stamp, T)>>);

impl<T> Default for Stamped<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Stamped<T> {
    /// A failure may pass, so it is not kept.
    pub(crate) fn get<E>(&self, file: &Path, read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let stamp = Stamp::at(file);
        let mut known = locked(&self.0);
        match &*known {
            Some((path, seen, value)) if path == file && stamp.vouches_for(*seen) => Ok(value.clone()),
            _ => read().inspect(|value| *known = Some((file.to_owned(), stamp, value.clone()))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unchanged_file_is_read_once_and_a_failure_every_time() {
        let (file, stamped) = (Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/no such file")), Stamped::default());
        assert_eq!(stamped.get(file, || Err("busy")), Err("busy"));
        assert_eq!(stamped.get(file, || Ok::<_, &str>(1)), Ok(1));
        assert_eq!(stamped.get(file, || Ok::<_, &str>(2)), Ok(1));
        assert_eq!(stamped.get(&file.join("other"), || Ok::<_, &str>(3)), Ok(3));
    }
}
