//! What a context says of itself beside its text, and the limits on each part.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use tacit_knowledge::records::body_of;
use tacit_model::{Code, Entry, Error, Result};
use tacit_text::{FrontMatter, Value, one_line};

/// Keys of the front matter, which are also those of an item's `details`.
pub(super) const TYPE: &str = "type";

pub(super) const TIER: &str = "tier";

pub(super) const TAXONOMY: &str = "taxonomy";

pub(super) const PARENT: &str = "parent";

pub(super) const BODY_CHARS: usize = 50_000;

pub(super) const TITLE_CHARS: usize = 100;

const DESCRIPTION_CHARS: usize = 500;

const TAXONOMY_CHARS: usize = 100;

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
        context.details.get(TIER).and_then(|tier| tier.parse().ok()).unwrap_or_default()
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
        context.details.get(TYPE).and_then(|name| name.parse().ok()).unwrap_or_default()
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

/// What is None stays as it is, and an empty text takes the value away.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Described {
    pub title: Option<String>,
    pub description: Option<String>,
    #[serde(rename = "type")]
    pub context_type: Option<ContextType>,
    pub tier: Option<Tier>,
    pub taxonomy: Option<String>,
    /// Another context's name.
    pub parent: Option<String>,
}

impl Described {
    /// Each text that was given, with its key and its limit.
    fn lines(&self) -> impl Iterator<Item = (&str, &str, usize)> {
        let all = [
            ("title", &self.title, TITLE_CHARS),
            ("description", &self.description, DESCRIPTION_CHARS),
            (TAXONOMY, &self.taxonomy, TAXONOMY_CHARS),
            (PARENT, &self.parent, usize::MAX),
        ];
        all.into_iter().filter_map(|(key, text, most)| Some((key, text.as_deref()?, most)))
    }

    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.lines().map(|(key, text, _)| (key, text))
    }

    pub fn apply(&self, front: &mut FrontMatter) -> Result<()> {
        for (key, text, most) in self.lines() {
            match line_within(key, text, most)? {
                Some(line) if front.str(key) != Some(&line) => front.set(key, Value::text(line)),
                None if front.get(key).is_some() => front.remove(key),
                _ => {}
            }
        }
        self.context_type.into_iter().for_each(|name| front.set(TYPE, Value::text(name)));
        self.tier.into_iter().for_each(|tier| front.set(TIER, Value::literal(tier)));
        Ok(())
    }
}

/// On one line; None if it is blank.
pub(super) fn line_within(what: &str, text: &str, most: usize) -> Result<Option<String>> {
    let line = one_line(text);
    within(what, &line, most, "Shorten it, and move the rest into the text.")?;
    Ok(Some(line).filter(|line| !line.is_empty()))
}

pub(super) fn context_body(text: &str) -> Result<String> {
    let hint = "Split it into several contexts under one parent, or import it into the library.";
    within("text", text.replace("\r\n", "\n").trim(), BODY_CHARS, hint)?;
    body_of(text)
}

fn within(what: &str, text: &str, most: usize, hint: &str) -> Result<()> {
    match text.chars().count() {
        count if count > most => {
            Err(Error::new(Code::TooLarge, format!("the {what} has {count} characters, and may have {most}"), hint))
        }
        _ => Ok(()),
    }
}
