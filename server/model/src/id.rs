//! The id of a record or any other item.

use std::{fmt, str::FromStr};

use crate::{Digest, Error, Result};

/// Crockford's base 32: no letter that can be mistaken for a digit.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// How many of those are digits.
const DIGITS: u8 = 10;
/// 49 bits: a clash is unlikely below millions of records.
const LENGTH: usize = 10;
const LONGEST: usize = 64;

/// Lower-case, and safe as a file name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, ts_rs::TS)]
pub struct Id(String);

impl Id {
    /// It starts with a letter, so that YAML never takes it for a number and it needs no quotes.
    pub fn random() -> Result<Self> {
        let mut bytes = [0; LENGTH];
        getrandom::fill(&mut bytes).map_err(Error::internal)?;
        Ok(Self::lettered(bytes))
    }

    fn lettered(mut bytes: [u8; LENGTH]) -> Self {
        bytes[0] = DIGITS + bytes[0] % (ALPHABET.len() as u8 - DIGITS);
        Self::spelled(&bytes)
    }

    /// The same id for the same name on every machine, for items that state none.
    pub fn derived(name: &str) -> Self {
        Self::spelled(&Digest::of(name).0[..LENGTH])
    }

    fn spelled(bytes: &[u8]) -> Self {
        Self(bytes.iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let fits = text.len() <= LONGEST
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'));
        if fits {
            Ok(Self(text.to_ascii_lowercase()))
        } else {
            Err(Error::invalid(
                format!("{text:?} is not an id"),
                "An id has up to 64 letters, digits, `-`, `_` and `.`.",
            ))
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_text!(Id);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_id_starts_with_a_letter() {
        assert!((0..=u8::MAX).all(|byte| Id::lettered([byte; LENGTH]).0.starts_with(char::is_alphabetic)));
    }
}
