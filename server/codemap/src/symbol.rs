//! A named definition in a file.

use std::{fmt, ops::Range};

use serde::{Deserialize, Serialize};
use tacit_model::{Anchor, Lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SymbolKind {
    Function,
    Method,
    Class,
    Struct,
    Enum,
    /// Also a trait or a concept.
    Interface,
    Type,
    Module,
    Macro,
    Constant,
    Variable,
    /// Also a property or a member of an enum.
    Field,
}

impl SymbolKind {
    const NAMES: [(Self, &str); 12] = [
        (Self::Function, "function"),
        (Self::Method, "method"),
        (Self::Class, "class"),
        (Self::Struct, "struct"),
        (Self::Enum, "enum"),
        (Self::Interface, "interface"),
        (Self::Type, "type"),
        (Self::Module, "module"),
        (Self::Macro, "macro"),
        (Self::Constant, "constant"),
        (Self::Variable, "variable"),
        (Self::Field, "field"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, known)| *known == name).map(|(kind, _)| *kind)
    }

    pub fn as_str(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method)
    }

    /// Whether it only holds a value.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Constant | Self::Variable | Self::Field)
    }
}

impl fmt::Display for SymbolKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Byte ranges are in the file's decoded text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Dotted, as in `Invoice.total`. Overloads share one.
    pub name: String,
    pub kind: SymbolKind,
    /// The whole definition, with what wraps it (`export`, Python's decorators, `template`) and its heredocs.
    pub bytes: Range<usize>,
    pub lines: Lines,
    /// Where the comments and attributes directly above it start; `bytes.start` if it has none.
    pub lead: usize,
    /// The last part of the name, where it is written.
    pub name_bytes: Range<usize>,
    pub name_line: u32,
    /// Its head on one line, without the body.
    pub signature: String,
    /// The index of the symbol whose text holds this one. A method in a Rust `impl` or in Go has none.
    pub parent: Option<usize>,
    /// Whether it is defined inside a function, and so cannot be used from another file.
    pub local: bool,
}

impl Symbol {
    pub fn short_name(&self) -> &str {
        Anchor::short_name(&self.name)
    }

    /// Whether `name` is that of a constructor of `class`, as in `Card.Card`.
    pub fn constructs(name: &str, class: &str) -> bool {
        name.rsplit_once('.').is_some_and(|(owner, own)| owner == class && Anchor::short_name(owner) == own)
    }

    /// Whether `dotted` is its name, or its name's last parts.
    pub fn answers_to(&self, dotted: &str) -> bool {
        self.name.strip_suffix(dotted).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }
}
