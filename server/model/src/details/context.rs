//! A context's tier and type.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Entry, Error, Result};

/// When an approved context reaches an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub enum Tier {
    Always = 1,
    #[default]
    WhenRelevant = 2,
    BySearch = 3,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::Always, Self::WhenRelevant, Self::BySearch];

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Always => "always in the brief",
            Self::WhenRelevant => "recalled when relevant",
            Self::BySearch => "found by search alone",
        }
    }

    pub fn of(context: &Entry) -> Self {
        context.details.context().map(|context| context.tier).unwrap_or_default()
    }
}

impl From<Tier> for u8 {
    fn from(tier: Tier) -> Self {
        tier as Self
    }
}

impl TryFrom<u8> for Tier {
    type Error = Error;

    fn try_from(number: u8) -> Result<Self> {
        number.to_string().parse()
    }
}

impl FromStr for Tier {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.to_lowercase();
        let number = lower.trim_start_matches("tier").trim_matches([' ', '-']);
        Self::ALL.into_iter().find(|tier| tier.to_string() == number).ok_or_else(|| {
            let tiers = Self::ALL.map(|tier| format!("{tier} ({})", tier.meaning()));
            Error::invalid(format!("{text:?} is not a tier"), format!("Use {}.", tiers.join(", ")))
        })
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        u8::from(*self).fmt(f)
    }
}

/// In the order that the brief gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ContextType {
    System,
    #[default]
    Reference,
    Memory,
}

impl ContextType {
    pub const ALL: [Self; 3] = [Self::System, Self::Reference, Self::Memory];

    pub fn meaning(self) -> &'static str {
        match self {
            Self::System => "how agents should work here",
            Self::Reference => "facts to look up",
            Self::Memory => "what has happened",
        }
    }

    pub fn of(context: &Entry) -> Self {
        context.details.context().map(|context| context.context_type).unwrap_or_default()
    }
}

impl FromStr for ContextType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|known| known.to_string().eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
            Error::invalid(format!("{text:?} is not a type of context"), "Use system, reference or memory.")
        })
    }
}

impl fmt::Display for ContextType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
