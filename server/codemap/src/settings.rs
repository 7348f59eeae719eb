//! Which files a project wants indexed.

use std::fmt;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Deserializer, Serialize};
use tacit_model::{Error, RelPath, Result};

/// Hand-written source is smaller than this; what is larger is data or generated.
const DEFAULT_FILE_KIB: u64 = 1024;
/// A syntax tree takes some thirty times its text, and settings come from a checkout that may be hostile.
const MOST_FILE_KIB: u64 = 16 * 1024;

/// The `[index]` table of a project's settings. Patterns are written as in `.gitignore`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct IndexSettings {
    /// If there are any, only matching files are indexed.
    #[serde(deserialize_with = "one_or_more")]
    pub include: Vec<String>,
    #[serde(deserialize_with = "one_or_more")]
    pub exclude: Vec<String>,
    pub max_file_kib: u64,
}

impl Default for IndexSettings {
    fn default() -> Self {
        Self { include: Vec::new(), exclude: Vec::new(), max_file_kib: DEFAULT_FILE_KIB }
    }
}

impl IndexSettings {
    pub fn max_file_bytes(&self) -> u64 {
        self.max_file_kib.min(MOST_FILE_KIB) * 1024
    }

    pub fn check(&self) -> Result<()> {
        self.patterns().map(drop)
    }

    pub(crate) fn patterns(&self) -> Result<Patterns> {
        if !(1..=MOST_FILE_KIB).contains(&self.max_file_kib) {
            let message = format!("the index's size cap cannot be {} KiB", self.max_file_kib);
            return Err(Error::invalid(message, format!("Give a size from 1 to {MOST_FILE_KIB} KiB.")));
        }
        Ok(Patterns { include: compiled(&self.include)?, exclude: compiled(&self.exclude)? })
    }
}

/// "files up to 1024 KiB, except docs/ *.snap"
impl fmt::Display for IndexSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "files up to {} KiB", self.max_file_kib)?;
        let mut lists =
            [("only", &self.include), ("except", &self.exclude)].into_iter().filter(|(_, list)| !list.is_empty());
        lists.try_for_each(|(label, list)| write!(f, ", {label} {}", list.join(" ")))
    }
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a pattern or a list of patterns")]
    enum Given {
        One(String),
        More(Vec<String>),
    }
    Ok(match Given::deserialize(deserializer)? {
        Given::One(pattern) => vec![pattern],
        Given::More(patterns) => patterns,
    })
}

pub(crate) struct Patterns {
    include: Gitignore,
    exclude: Gitignore,
}

impl Patterns {
    pub(crate) fn excludes(&self, path: &RelPath, is_folder: bool) -> bool {
        let matches = |set: &Gitignore| set.matched_path_or_any_parents(path.as_str(), is_folder).is_ignore();
        matches(&self.exclude) || !is_folder && !self.include.is_empty() && !matches(&self.include)
    }
}

fn compiled(patterns: &[String]) -> Result<Gitignore> {
    let unusable = |cause: ignore::Error| {
        Error::invalid(
            format!("an index pattern cannot be used: {cause}"),
            "Write it as in .gitignore, such as `docs/` or `*.snap`.",
        )
    };
    let mut builder = GitignoreBuilder::new(".");
    for pattern in patterns {
        // People type `./src` and `src\gen`, which a .gitignore would never match.
        let pattern = pattern.trim().replace('\\', "/");
        builder
            .add_line(None, pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(&pattern))
            .map_err(unusable)?;
    }
    builder.build().map_err(unusable)
}
