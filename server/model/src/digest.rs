//! Content digests, and the revision of a file.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::Error;

/// The first 128 bits of a SHA-256, shown as 32 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Digest(pub [u8; 16]);

impl Digest {
    pub fn of(content: impl AsRef<[u8]>) -> Self {
        let full = Sha256::digest(content.as_ref());
        Self(std::array::from_fn(|n| full[n]))
    }

    /// The first 16 hex digits, for names and lines that people see.
    pub fn short(&self) -> String {
        format!("{:016x}", u128::from_be_bytes(self.0) >> 64)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32);
        number
            .map(|number| Self(number.to_be_bytes()))
            .ok_or_else(|| Error::invalid(format!("{text:?} is not a digest"), "A digest has 32 hex digits."))
    }
}

serde_as_text!(Digest);

/// Names one version of an item's content. A write gives the revision that it expects to replace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ts_rs::TS)]
pub struct Revision(String);

impl Revision {
    /// `text` is decoded, with no BOM and with `\n` line ends, so that every checkout agrees.
    pub fn of(text: impl AsRef<[u8]>) -> Self {
        Self(Digest::of(text).short())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Revision {
    fn from(text: &str) -> Self {
        Self(text.trim().to_owned())
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
