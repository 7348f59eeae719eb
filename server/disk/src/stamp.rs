//! Tells from metadata alone that a file is as it was.

use std::{
    fs::Metadata,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
    time::{Duration, SystemTime},
};

/// A second write within one tick of the file system's clock keeps its time. Kernels tick every 10 ms or faster.
const TICK: Duration = Duration::from_millis(20);
/// A file system that gives whole seconds may round to two.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// A digest of a file's size, times and identity. Take it before reading the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp(pub i64);

impl Stamp {
    /// Of a file that changed too lately for its metadata to prove anything. It vouches for nothing.
    pub const UNSETTLED: Self = Self(0);
    /// Of a path where nothing is.
    pub const MISSING: Self = Self(2);
    /// Of a file that git has not decided to keep, whatever it holds.
    pub const CONTESTED: Self = Self(4);

    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        let mut hasher = DefaultHasher::new();
        (metadata.len(), modified).hash(&mut hasher);
        // The inode's change time catches an edit that keeps the size and puts the old time back.
        #[cfg(unix)]
        let modified = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
            SystemTime::UNIX_EPOCH + Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32)
        };
        let coarse = modified.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
        match modified.elapsed() {
            Ok(age) if age < if coarse { COARSE_TICK } else { TICK } => Self::UNSETTLED,
            _ => Self(hasher.finish() as i64 | 1),
        }
    }

    pub fn at(path: &Path) -> Self {
        path.metadata().map_or(Self::MISSING, |metadata| Self::of(&metadata))
    }

    /// One stamp for several, which changes when any of them does.
    pub fn of_all(stamps: impl IntoIterator<Item = Self>) -> Self {
        let mut hasher = DefaultHasher::new();
        for stamp in stamps {
            if stamp == Self::UNSETTLED {
                return stamp;
            }
            stamp.hash(&mut hasher);
        }
        Self(hasher.finish() as i64 | 1)
    }

    /// Whether the file is certain to be unchanged since `earlier`.
    pub fn vouches_for(self, earlier: Self) -> bool {
        self == earlier && self != Self::UNSETTLED
    }
}
