//! What only one kind of item has, such as a context's tier.
//!
//! To add a detail, add a field to its kind in `kinds.rs` and a line to that kind's `rows`.

mod chat;
mod context;
mod kinds;
mod lesson;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};

use crate::Id;

pub use chat::{Given, tokens_in};
pub use context::{ContextType, Tier};
pub use kinds::*;
pub use lesson::{LessonKind, Passes, Stage, Trials};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    own: Option<Box<Own>>,
    /// The model that wrote its abstract.
    #[serde(skip)]
    pub abstract_by: Option<String>,
    /// The proposal that a change to it became.
    #[serde(skip)]
    pub proposal: Option<Id>,
}

/// Each name that users see, with its value if there is one.
type Rows = Vec<(&'static str, Option<String>)>;

/// Gives each kind its `details.kind()`, `details.kind_mut()` and `Details::from(kind)`.
macro_rules! kinds {
    ($($kind:ident: $get:ident $($get_mut:ident)?,)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[allow(clippy::large_enum_variant, reason = "it is boxed whole")]
        enum Own {
            $($kind($kind),)*
        }

        impl Own {
            fn rows(&self) -> Rows {
                match self {
                    $(Self::$kind(own) => own.rows(),)*
                }
            }
        }

        impl Details {$(
            pub fn $get(&self) -> Option<&$kind> {
                if let Own::$kind(own) = self.own.as_deref()? { Some(own) } else { None }
            }

            $(pub fn $get_mut(&mut self) -> Option<&mut $kind> {
                if let Own::$kind(own) = self.own.as_deref_mut()? { Some(own) } else { None }
            })?
        )*}

        $(impl From<$kind> for Details {
            fn from(own: $kind) -> Self {
                Self { own: Some(Box::new(Own::$kind(own))), ..Self::default() }
            }
        })*
    };
}

kinds! {
    Adr: adr adr_mut,
    Chat: chat chat_mut,
    ChatPiece: chat_piece,
    Code: code code_mut,
    Commit: commit commit_mut,
    Context: context,
    Document: document,
    Instructions: instructions,
    JournalEntry: journal_entry,
    Lesson: lesson,
    Operations: operations,
    Recall: recall,
    Skill: skill skill_mut,
}

impl Details {
    /// As users see them in JSON, on cards and in the terminal. Scripts depend on the names: add, never rename.
    pub fn rows(&self) -> BTreeMap<&'static str, String> {
        let any = [("abstract_by", self.abstract_by.clone()), ("proposal", text(&self.proposal))];
        let all = self.own.iter().flat_map(|own| own.rows()).chain(any);
        all.filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// For a front that shows a file's outline in a place of its own, or not at all.
    pub fn rows_without_outline(&self) -> BTreeMap<&'static str, String> {
        let mut rest = self.clone();
        rest.code_mut().into_iter().for_each(|code| code.outline.clear());
        rest.rows()
    }

    pub fn is_empty(&self) -> bool {
        self.rows().is_empty()
    }

    pub(crate) fn serialize_rows<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rows().serialize(serializer)
    }
}

fn text(value: &Option<impl ToString>) -> Option<String> {
    value.as_ref().map(ToString::to_string)
}

fn listed(values: &[impl ToString]) -> Option<String> {
    (!values.is_empty()).then(|| values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(details: impl Into<Details>) -> Vec<String> {
        details.into().rows().into_iter().map(|(name, value)| format!("{name}: {value}")).collect()
    }

    #[test]
    fn rows_are_in_the_order_of_their_names_and_leave_out_what_is_absent() {
        let mut details = Details::from(Context { tier: Tier::Always, ..Context::default() });
        details.abstract_by = Some("a model".into());
        assert_eq!(shown(details), ["abstract_by: a model", "tier: 1", "type: reference"]);
        assert!(Details::from(Code::default()).is_empty());
    }

    #[test]
    fn the_titles_of_successors_take_the_place_of_what_an_adr_says() {
        let mut adr = Adr { name: "7".into(), superseded_by: vec!["ADR 8".into(), "ADR 9".into()], ..Adr::default() };
        assert_eq!(shown(adr.clone()), ["adr: 7", "superseded by: ADR 8, ADR 9"]);
        adr.successors = vec!["Queues, at last".into(), "No cron".into()];
        assert_eq!(shown(adr), ["adr: 7", "superseded by: Queues, at last; No cron"]);
    }

    #[test]
    fn only_the_first_of_namesakes_overrides() {
        let namesakes = vec![SkillHome::Folder(".tacit/skills".into()), SkillHome::Shared, SkillHome::BuiltIn];
        let skill = |rank: usize| Skill {
            from: namesakes[rank].clone(),
            loaded_by: Vec::new(),
            namesakes: namesakes.clone(),
            files: Vec::new(),
        };
        assert_eq!(shown(skill(0)), ["from: .tacit/skills", "overrides: Shared, built-in", "precedence: 1 of 3"]);
        assert_eq!(shown(skill(2)), ["from: built-in", "overridden by: .tacit/skills", "precedence: 3 of 3"]);
    }
}
