//! The page that an item, or an action's report, opens as.

use std::path::PathBuf;

use serde::Serialize;
use tacit_model::Address;
use ts_rs::TS;

use super::{
    form::{Button, Invocation},
    node::{Badge, Tone},
};

/// Shown in the order of its fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Card {
    /// A report has none.
    pub address: Option<Address>,
    /// What draws a report again. One that tells of a past event, such as an import, has none.
    pub redraw: Option<Invocation>,
    /// The folders above it, outermost first.
    pub crumbs: Vec<Crumb>,
    pub icon: String,
    pub title: String,
    /// The parts of the status line: kind or item count, trust, scope.
    pub status: Vec<String>,
    pub badges: Vec<Badge>,
    pub buttons: Vec<Button>,
    /// What the reader must know first, such as why it is stale.
    pub notices: Vec<Span>,
    pub body: Option<Body>,
    pub sections: Vec<Section>,
    /// Details & provenance, which start folded.
    pub details: Vec<Field>,
}

impl Card {
    /// What an action found, such as a history or a check's problems.
    pub fn report(title: impl Into<String>, sections: Vec<Section>) -> Self {
        Self { icon: "output".to_owned(), title: title.into(), sections, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Crumb {
    pub title: String,
    pub address: Address,
}

/// A text, for Preview and for Source.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Body {
    /// Sanitised: it runs no script, loads nothing, and links only to the web and to addresses.
    pub html: String,
    pub source: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Section {
    /// May be empty.
    pub title: String,
    pub blocks: Vec<Block>,
    /// Whether it starts closed.
    pub folded: bool,
}

impl Section {
    pub fn new(title: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self { title: title.into(), blocks, folded: false }
    }

    pub fn folded(self) -> Self {
        Self { folded: true, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Block {
    Text {
        span: Span,
    },
    Markdown {
        body: Body,
    },
    /// Evidence, word for word.
    Quote {
        text: String,
        from: Option<Span>,
    },
    /// Shown in a fixed-width font.
    Code {
        text: String,
    },
    Diff {
        /// Unified.
        text: String,
        lines: Vec<DiffLine>,
    },
    Table {
        columns: Vec<String>,
        rows: Vec<Vec<Span>>,
    },
    Fields {
        fields: Vec<Field>,
    },
    /// Things that each have a title, and perhaps content and buttons: changes, revisions, turns, a folder's items.
    List {
        rows: Vec<Row>,
    },
    /// A list in order of time.
    Timeline {
        rows: Vec<Row>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct DiffLine {
    /// `+`, `-`, a space, or `@` where lines are left out.
    pub sign: char,
    /// The line in pieces, of which every second one is words that changed.
    pub pieces: Vec<String>,
}

impl Block {
    pub fn text(span: impl Into<Span>) -> Self {
        Self::Text { span: span.into() }
    }

    pub fn code(text: impl Into<String>) -> Self {
        Self::Code { text: text.into() }
    }

    pub fn table(columns: &[&str], rows: Vec<Vec<Span>>) -> Self {
        Self::Table { columns: columns.iter().map(|column| (*column).to_owned()).collect(), rows }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Row {
    /// Shown before the title, as the number of a change is.
    pub number: Option<usize>,
    /// A codicon's name.
    pub icon: Option<String>,
    pub title: Span,
    /// A few dim words after the title.
    pub description: String,
    pub badges: Vec<Badge>,
    pub blocks: Vec<Block>,
    pub buttons: Vec<Button>,
}

impl Row {
    pub fn new(title: impl Into<Span>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Field {
    pub name: String,
    /// One a line.
    pub values: Vec<Span>,
}

impl Field {
    pub fn new(name: impl Into<String>, value: impl Into<Span>) -> Self {
        Self { name: name.into(), values: vec![value.into()] }
    }
}

/// Plain text that may be coloured and may lead somewhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Span {
    pub text: String,
    pub tone: Tone,
    pub link: Option<Link>,
}

impl Span {
    pub fn toned(text: impl Into<String>, tone: Tone) -> Self {
        Self { text: text.into(), tone, link: None }
    }

    pub fn linked(text: impl Into<String>, link: Link) -> Self {
        Self { text: text.into(), tone: Tone::Plain, link: Some(link) }
    }
}

impl From<String> for Span {
    fn from(text: String) -> Self {
        Self::toned(text, Tone::Plain)
    }
}

impl From<&str> for Span {
    fn from(text: &str) -> Self {
        Self::toned(text, Tone::Plain)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Link {
    /// Another card.
    Item { address: Address },
    /// `path` is absolute, and `line` counts from 1.
    File { path: PathBuf, line: Option<u32> },
    /// Editors open only `http` and `https`.
    Web { url: String },
}
