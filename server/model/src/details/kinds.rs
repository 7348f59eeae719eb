//! The details of each kind of item, and the rows that users see of them.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{ContextType, Given, LessonKind, Rows, Stage, Tier, Trials, listed, text};
use crate::{Id, RelPath};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Adr {
    /// Its number, or else its file's name.
    pub name: String,
    /// The ADRs that it says replace it, as it names them.
    pub superseded_by: Vec<String>,
    /// The titles of those that were found to replace it.
    pub successors: Vec<String>,
    /// Its status as written, if that is none that Tacit knows.
    pub unknown_status: Option<String>,
}

impl Adr {
    /// What took its place, if anything did.
    pub fn replacement(&self) -> Option<String> {
        if self.successors.is_empty() { listed(&self.superseded_by) } else { Some(self.successors.join("; ")) }
    }

    pub(super) fn rows(&self) -> Rows {
        vec![
            ("adr", Some(self.name.clone())),
            ("superseded by", self.replacement()),
            ("unknown status", self.unknown_status.clone()),
        ]
    }
}

/// A listing knows only the turns. The rest is set when the chat is read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chat {
    pub turns: usize,
    #[serde(skip)]
    pub kept: Option<Kept>,
    #[serde(skip)]
    pub given: Option<Given>,
    /// The agent's own transcript, while that exists.
    #[serde(skip)]
    pub source: Option<PathBuf>,
    /// What was distilled from it.
    #[serde(skip)]
    pub notes: Option<Operations>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kept {
    /// After its last turn.
    Days(u32),
    UntilDeleted,
}

impl Chat {
    pub(super) fn rows(&self) -> Rows {
        let kept = self.kept.map(|kept| match kept {
            Kept::Days(days) => format!("for {days} days after its last turn"),
            Kept::UntilDeleted => "until it is deleted".to_owned(),
        });
        vec![
            ("turns", Some(self.turns.to_string())),
            ("kept", kept),
            ("given by Tacit", text(&self.given)),
            ("source", self.source.as_ref().map(|source| source.display().to_string())),
            ("notes", self.notes.as_ref().map(|notes| format!("{} saved, {} waiting", notes.applied, notes.waiting))),
        ]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChatPiece {
    pub turn: usize,
    /// The number of the prompt that it is, or answers.
    pub exchange: usize,
}

impl ChatPiece {
    pub(super) fn rows(&self) -> Rows {
        vec![("turn", Some(self.turn.to_string())), ("exchange", Some(self.exchange.to_string()))]
    }
}

/// A source file or a symbol.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub language: Option<String>,
    /// Such as `function`.
    pub symbol_kind: Option<String>,
    /// Set when a file is read.
    pub outline: Vec<OutlineRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutlineRow {
    pub line: u32,
    pub depth: usize,
    /// The signature, after its owner in brackets if the outline lacks that.
    pub head: String,
}

impl fmt::Display for OutlineRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>5}  {}{}", self.line, "  ".repeat(self.depth), self.head)
    }
}

impl Code {
    pub(super) fn rows(&self) -> Rows {
        vec![
            ("language", self.language.clone()),
            ("symbol", self.symbol_kind.clone()),
            ("outline", (!self.outline.is_empty()).then(|| self.outline.iter().map(ToString::to_string).collect())),
        ]
    }
}

/// A commit in git.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    pub url: Option<String>,
    /// The issues and pull requests that it names, such as `#12`.
    pub links: Vec<String>,
}

impl Commit {
    pub(super) fn rows(&self) -> Rows {
        vec![("commit", Some(self.id.clone())), ("url", self.url.clone()), ("links", listed(&self.links))]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Context {
    pub tier: Tier,
    pub context_type: ContextType,
    pub taxonomy: Option<String>,
    /// Another context's name.
    pub parent: Option<String>,
}

impl Context {
    pub(super) fn rows(&self) -> Rows {
        vec![
            ("tier", Some(self.tier.to_string())),
            ("type", Some(self.context_type.to_string())),
            ("taxonomy", self.taxonomy.clone()),
            ("parent", self.parent.clone()),
        ]
    }
}

/// A library item. All but `sections` is as its front matter has it, which a person may have edited.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub sections: usize,
    /// A path or a URL.
    pub origin: Option<String>,
    pub final_url: Option<String>,
    pub imported_by: Option<String>,
    pub media: Option<String>,
    /// The digest of the bytes that were imported.
    pub original: Option<String>,
    pub unread_pages: Option<String>,
    /// How many secrets were left out.
    pub redacted: Option<String>,
    /// The model that read what had no text.
    pub read_by: Option<String>,
}

impl Document {
    pub(super) fn rows(&self) -> Rows {
        vec![
            ("sections", Some(self.sections.to_string())),
            ("origin", self.origin.clone()),
            ("final_url", self.final_url.clone()),
            ("imported_by", self.imported_by.clone()),
            ("media", self.media.clone()),
            ("original", self.original.clone()),
            ("unread_pages", self.unread_pages.clone()),
            ("redacted", self.redacted.clone()),
            ("read_by", self.read_by.clone()),
        ]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instructions {
    /// The folder that it governs, unless that is the whole checkout.
    pub folder: Option<RelPath>,
    pub globs: Vec<String>,
    pub imports: Vec<RelPath>,
    /// The hosts that load it by themselves.
    pub loaded_by: Vec<String>,
    /// It is here only because another file imports it.
    pub is_import: bool,
}

impl Instructions {
    /// The files that it is for, unless it is for all.
    pub fn applies_to(&self) -> Option<String> {
        match (&self.folder, listed(&self.globs).filter(|globs| !globs.is_empty())) {
            (Some(folder), None) => Some(format!("{folder}/")),
            (Some(folder), Some(globs)) => Some(format!("{globs} in {folder}/")),
            (None, globs) => globs,
        }
    }

    pub(super) fn rows(&self) -> Rows {
        vec![
            ("applies to", self.applies_to()),
            ("imports", listed(&self.imports)),
            ("loaded by", if self.is_import { Some("an import".to_owned()) } else { listed(&self.loaded_by) }),
        ]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JournalEntry {
    /// Its journal's name.
    pub journal: String,
    pub entry_type: Option<String>,
    pub source: Option<String>,
    pub source_ref: Option<String>,
}

impl JournalEntry {
    pub(super) fn rows(&self) -> Rows {
        vec![
            ("journal", Some(self.journal.clone())),
            ("type", self.entry_type.clone()),
            ("source", self.source.clone()),
            ("source_ref", self.source_ref.clone()),
        ]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub kind: LessonKind,
    pub stage: Stage,
    pub proof: Option<Trials>,
    /// The lesson whose place it took when it was accepted.
    pub replaces: Option<String>,
    pub chat: Option<String>,
    pub branch: Option<String>,
}

impl Lesson {
    pub(super) fn rows(&self) -> Rows {
        vec![
            ("lesson", Some(self.kind.to_string())),
            ("stage", Some(self.stage.name().to_owned())),
            ("proof", text(&self.proof)),
            ("replaces", self.replaces.clone()),
            ("chat", self.chat.clone()),
            ("branch", self.branch.clone()),
        ]
    }
}

/// What has become of the operations of a proposal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Operations {
    pub waiting: usize,
    pub applied: usize,
    /// The chat that they were distilled from.
    pub session: Option<Id>,
}

impl Operations {
    pub(super) fn rows(&self) -> Rows {
        vec![
            ("waiting", Some(self.waiting.to_string())),
            ("applied", Some(self.applied.to_string())),
            ("session", text(&self.session)),
        ]
    }
}

/// A past recall.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recall {
    pub chat: Option<String>,
    /// None if a person asked.
    pub agent: Option<String>,
}

impl Recall {
    pub(super) fn rows(&self) -> Rows {
        vec![("chat", self.chat.clone()), ("asked by", Some(self.agent.as_deref().unwrap_or("you").to_owned()))]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    pub from: SkillHome,
    /// The hosts that load it by themselves.
    pub loaded_by: Vec<String>,
    /// The homes that have a skill of its name, its own too, with the one in force first.
    #[serde(skip)]
    pub namesakes: Vec<SkillHome>,
    /// The other files of its folder. Set when it is read.
    #[serde(skip)]
    pub files: Vec<RelPath>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SkillHome {
    /// In the checkout, or with `~/` in the user's home folder.
    Folder(String),
    Shared,
    BuiltIn,
}

impl fmt::Display for SkillHome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Folder(folder) => folder,
            Self::Shared => "Shared",
            Self::BuiltIn => "built-in",
        })
    }
}

impl Skill {
    /// Its place among its namesakes, from 0. None if it has none.
    fn rank(&self) -> Option<usize> {
        self.namesakes.iter().position(|home| *home == self.from).filter(|_| self.namesakes.len() > 1)
    }

    pub fn overrides(&self) -> &[SkillHome] {
        if self.rank() == Some(0) { &self.namesakes[1..] } else { &[] }
    }

    pub fn overridden_by(&self) -> Option<&SkillHome> {
        self.namesakes.first().filter(|_| self.rank().is_some_and(|rank| rank > 0))
    }

    pub(super) fn rows(&self) -> Rows {
        vec![
            ("from", Some(self.from.to_string())),
            ("loaded by", listed(&self.loaded_by)),
            ("overrides", listed(self.overrides())),
            ("overridden by", text(&self.overridden_by())),
            ("precedence", self.rank().map(|rank| format!("{} of {}", rank + 1, self.namesakes.len()))),
            ("files", listed(&self.files)),
        ]
    }
}
