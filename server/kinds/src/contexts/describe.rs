//! What a context says of itself beside its text, and the limits on each part.

use serde::Deserialize;
use tacit_knowledge::records::body_of;
use tacit_model::{
    Code, Error, Result,
    details::{ContextType, Tier},
};
use tacit_text::{FrontMatter, Value, one_line};

/// Keys of the front matter.
pub(super) const TYPE: &str = "type";

pub(super) const TIER: &str = "tier";

pub(super) const TAXONOMY: &str = "taxonomy";

pub(super) const PARENT: &str = "parent";

pub(super) const BODY_CHARS: usize = 50_000;

pub(super) const TITLE_CHARS: usize = 100;

const DESCRIPTION_CHARS: usize = 500;

const TAXONOMY_CHARS: usize = 100;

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
