//! The permanent name of a context.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use tacit_model::{Error, Folder, RelPath, Result};

const LONGEST: usize = 63;

/// Matches `^[a-z0-9][a-z0-9-]{0,62}$`, so it is the same file name on every system.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ContextName(String);

impl ContextName {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// For a name that someone typed into a file, or gave to one: `Deploy Notes` is `deploy-notes`.
    pub fn loosely(text: &str) -> Result<Self> {
        text.parse().or_else(|_| tacit_text::slug(text).parse())
    }

    pub fn place(&self) -> RelPath {
        format!("{}/{self}", Folder::Contexts).parse().unwrap_or_default()
    }
}

impl FromStr for ContextName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        if text.len() <= LONGEST && text.starts_with(plain) && text.chars().all(|c| plain(c) || c == '-') {
            return Ok(Self(text.to_owned()));
        }
        let hint = format!("Use up to {LONGEST} lower-case letters, digits and `-`, such as `release-rules`.");
        Err(Error::invalid(format!("{text:?} is not a context's name"), hint))
    }
}

impl TryFrom<String> for ContextName {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for ContextName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_plain_file_name_and_a_typed_one_is_made_so() {
        for bad in ["", "-a", "Deploy", "a/b", "..", "é", &"a".repeat(LONGEST + 1)] {
            assert!(bad.parse::<ContextName>().is_err(), "{bad}");
        }
        assert!("a".repeat(LONGEST).parse::<ContextName>().is_ok());
        assert_eq!(ContextName::loosely("Deploy Notes").unwrap().place().as_str(), "contexts/deploy-notes");
    }
}
