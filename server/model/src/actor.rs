//! Who wrote or reviewed something, in Open Knowledge Format's spelling.

use std::{convert::Infallible, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Actor {
    /// `human:<name>`
    Person(String),
    /// `<agent>/<version>`
    Agent(String),
    /// `process:<name>`: drawn from a source by a program or model.
    Extraction(String),
    /// Nobody is named, or a name that does not say what it is.
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum AuthorKind {
    Person,
    Agent,
    Extraction,
    Unknown,
}

impl Actor {
    pub fn kind(&self) -> AuthorKind {
        match self {
            Self::Person(_) => AuthorKind::Person,
            Self::Agent(_) => AuthorKind::Agent,
            Self::Extraction(_) => AuthorKind::Extraction,
            Self::Unknown => AuthorKind::Unknown,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Person(name) | Self::Agent(name) | Self::Extraction(name) => Some(name),
            Self::Unknown => None,
        }
    }

    pub fn read(text: &str) -> Self {
        let text = text.trim();
        match text.split_once(':') {
            Some((kind, name)) if kind.eq_ignore_ascii_case("human") => Self::Person(name.trim().to_owned()),
            Some((kind, name)) if kind.eq_ignore_ascii_case("process") => Self::Extraction(name.trim().to_owned()),
            _ if text.contains('/') => Self::Agent(text.to_owned()),
            _ => Self::Unknown,
        }
    }
}

impl FromStr for Actor {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::read(text))
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Person(name) => write!(f, "human:{name}"),
            Self::Agent(name) if name.contains('/') => f.write_str(name),
            Self::Agent(name) => write!(f, "{name}/unknown"),
            Self::Extraction(name) => write!(f, "process:{name}"),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

impl fmt::Display for AuthorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

serde_as_text!(Actor);
