//! Paths inside a checkout or store.

use std::{
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result};

/// A relative path with `/` between its parts, which cannot climb out of its folder. The empty path is the folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, ts_rs::TS)]
pub struct RelPath(String);

impl RelPath {
    /// The part of `path` below `root`, if it is there and is valid Unicode.
    pub fn below(root: &Path, path: &Path) -> Option<Self> {
        path.strip_prefix(root).ok()?.to_str()?.parse().ok()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/').filter(|part| !part.is_empty())
    }

    /// Follows no link and checks none: `tacit_disk::confined` does.
    pub fn under(&self, root: &Path) -> PathBuf {
        let mut path = root.to_owned();
        path.extend(self.parts());
        path
    }

    pub fn join(&self, rest: &str) -> Result<Self> {
        let joined = [self.as_str(), if self.is_empty() { "" } else { "/" }, rest].concat();
        if is_plain(rest) { Ok(Self(joined)) } else { joined.parse() }
    }

    pub fn parent(&self) -> Self {
        Self(self.0.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned())
    }

    pub fn name(&self) -> &str {
        &self.0[self.0.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
    }

    pub fn stem(&self) -> &str {
        let name = self.name();
        name.bytes().rposition(|byte| byte == b'.').filter(|dot| *dot > 0).map_or(name, |dot| &name[..dot])
    }

    /// In lower case; empty if there is none.
    pub fn extension(&self) -> String {
        self.name()[self.stem().len()..].trim_start_matches('.').to_ascii_lowercase()
    }

    /// Whether this is `folder` or lies below it.
    pub fn is_within(&self, folder: &Self) -> bool {
        folder.is_empty() || self.0.strip_prefix(&folder.0).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl FromStr for RelPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if is_plain(text) {
            return Ok(Self(text.to_owned()));
        }
        let outside =
            || Error::invalid(format!("{text:?} is outside the project"), "Give a path from the project's top folder.");
        if text.starts_with(['/', '\\']) || text.contains('\0') {
            return Err(outside());
        }
        let mut parts = Vec::new();
        for part in text.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop().ok_or_else(outside)?),
                // Windows starts afresh at a drive, wherever in a path it stands.
                _ if is_drive(part) && (parts.is_empty() || cfg!(windows)) => return Err(outside()),
                _ => parts.push(part),
            }
        }
        let path = parts.join("/");
        // macOS opens a name with its accents composed or apart, and lists either. Git gives teammates the first.
        Ok(Self(if cfg!(target_os = "macos") { path.nfc().collect() } else { path }))
    }
}

/// Whether there is nothing to tidy or refuse, as with nearly every path that a walk or an index gives.
fn is_plain(text: &str) -> bool {
    let is_usual = |byte: &u8| byte.is_ascii() && !matches!(byte, b'\\' | b':' | 0);
    let mut parts = text.as_bytes().split(|byte| *byte == b'/');
    parts.all(|part| !matches!(part, b"" | b"." | b"..") && part.iter().all(is_usual))
}

fn is_drive(part: &str) -> bool {
    matches!(part.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_text!(RelPath);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_path_agree() {
        for text in ["src/a.rs", "./src//a.rs", "src\\a.rs", "src/b/../a.rs"] {
            assert_eq!(text.parse::<RelPath>().unwrap().as_str(), "src/a.rs");
        }
    }

    #[test]
    fn no_path_leaves_its_folder() {
        for text in ["../a", "a/../../b", "/etc/passwd", "./C:/a", "a/../C:a", "C:\\a", "\\\\host\\share", "a\0b"] {
            assert!(text.parse::<RelPath>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_folder_holds_only_whole_parts() {
        let path = |text: &str| text.parse::<RelPath>().unwrap();
        assert!(path("src/a.rs").is_within(&path("src")));
        assert!(!path("src2/a.rs").is_within(&path("src")));
        assert_eq!((path("a/.env").stem(), path("a/B.MD").extension().as_str()), (".env", "md"));
    }
}
