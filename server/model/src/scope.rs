//! Whom a record is for.

use std::{fmt, str::FromStr};

use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, ts_rs::TS)]
#[ts(type = "string")]
pub enum Scope {
    /// The team's, in the checkout.
    #[default]
    Main,
    /// One person's, for one project.
    Personal,
    /// One person's, for every project and chat of the workspace.
    Shared,
    /// Private, and read only when it is named.
    Named(String),
}

impl FromStr for Scope {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        match text {
            "main" => Ok(Self::Main),
            "personal" => Ok(Self::Personal),
            "shared" => Ok(Self::Shared),
            _ if text.len() <= 64 && text.starts_with(plain) && text.chars().all(|c| plain(c) || "._-".contains(c)) => {
                Ok(Self::Named(text.to_owned()))
            }
            _ => Err(Error::invalid(
                format!("{text:?} is not a scope name"),
                "Use main, personal, shared, or up to 64 lower-case letters, digits, `.`, `_` and `-`.",
            )),
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Main => "main",
            Self::Personal => "personal",
            Self::Shared => "shared",
            Self::Named(name) => name,
        })
    }
}

serde_as_text!(Scope);
