//! An action on the wire: where it runs, what it asks, the answers, and what came of it.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use tacit_model::{Address, Error, Lines, Result, Revision};
use ts_rs::TS;

use super::card::{Card, Link};

/// What the person had in front of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields = nullable)]
pub struct Target {
    pub address: Option<Address>,
    /// The revision that they saw. A write to a newer one is a `conflict`.
    pub revision: Option<Revision>,
    /// The absolute path of the file or folder in focus. It picks the project when there is no address.
    pub file: Option<PathBuf>,
    /// The cursor's line, or the selected lines, in `file`.
    pub lines: Option<Lines>,
    /// A digest of what else they were shown, for an action that depends on more than its item.
    pub seen: Option<String>,
}

/// An action, its target, and the answers that are known so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Invocation {
    /// The action's id.
    pub action: String,
    pub target: Target,
    pub values: Values,
}

impl Invocation {
    pub fn new(action: &str, target: Target) -> Self {
        Self { action: action.to_owned(), target, values: Values::default() }
    }

    /// Answers an input beforehand, so that it is not asked.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.values.0.insert(name.to_owned(), value.into());
        self
    }

    /// Fills an input in, for the person to change.
    pub fn suggesting(self, name: &str, value: impl Into<Value>) -> Self {
        self.with(&format!("suggested {name}"), value)
    }

    pub(crate) fn suggestion(&self, name: &str) -> Option<&Value> {
        self.values.0.get(&format!("suggested {name}"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Button {
    pub label: String,
    /// A codicon's name.
    pub icon: Option<String>,
    pub weight: Weight,
    pub invocation: Invocation,
}

/// How much a button stands out, in the order that a card shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Weight {
    /// What the item is waiting for, or what fills the folder.
    Primary,
    Normal,
    /// Kept under "More".
    Rare,
    /// Removes something. Kept under "More", last.
    Destructive,
}

/// What to ask before an action runs.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Form {
    pub title: String,
    /// Add the answers to this and send it back. It holds the revision that the defaults came from.
    pub invocation: Invocation,
    /// Ask in this order. Those with an answer already are left out.
    pub inputs: Vec<Input>,
    /// Set for work that takes a while: show this with its progress and a way to cancel.
    pub working: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Input {
    pub name: String,
    /// The question.
    pub label: String,
    /// An example, or for a confirmation what will happen. May be empty.
    pub hint: String,
    pub required: bool,
    pub default: Option<Value>,
    pub control: Control,
}

/// The closed set of inputs. Each editor must be able to ask every one.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Control {
    /// One line.
    Text,
    /// Edited as a document. `extension` is such as `md` or `json`.
    LongText { extension: String },
    /// The answer is an option's value, or with `many` a list of them.
    Choice { options: Vec<Choice>, many: bool },
    /// The answer is an absolute path. No `extensions` means any.
    File { pick: Pick, extensions: Vec<String> },
    /// Yes, or the action does not run. `verb` is the button's label.
    Confirm { verb: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Pick {
    File,
    Folder,
    /// A file to write.
    NewFile,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Choice {
    pub value: String,
    pub label: String,
    pub description: String,
}

impl Choice {
    pub fn new(value: impl ToString, label: impl Into<String>, description: impl Into<String>) -> Self {
        Self { value: value.to_string(), label: label.into(), description: description.into() }
    }
}

impl Input {
    fn new(name: &str, label: impl Into<String>, control: Control) -> Self {
        Self { name: name.to_owned(), label: label.into(), hint: String::new(), required: true, default: None, control }
    }

    pub fn text(name: &str, label: impl Into<String>) -> Self {
        Self::new(name, label, Control::Text)
    }

    pub fn long_text(name: &str, label: impl Into<String>, extension: &str) -> Self {
        Self::new(name, label, Control::LongText { extension: extension.to_owned() })
    }

    pub fn choice(name: &str, label: impl Into<String>, options: impl IntoIterator<Item = Choice>) -> Self {
        Self::new(name, label, Control::Choice { options: options.into_iter().collect(), many: false })
    }

    pub fn choices(name: &str, label: impl Into<String>, options: impl IntoIterator<Item = Choice>) -> Self {
        Self::new(name, label, Control::Choice { options: options.into_iter().collect(), many: true })
    }

    pub fn file(name: &str, label: impl Into<String>, pick: Pick, extensions: &[&str]) -> Self {
        let extensions = extensions.iter().map(|extension| (*extension).to_owned()).collect();
        Self::new(name, label, Control::File { pick, extensions })
    }

    pub fn confirm(question: impl Into<String>, verb: &str) -> Self {
        Self::new("confirm", question, Control::Confirm { verb: verb.to_owned() })
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn default(self, value: impl Into<Value>) -> Self {
        Self { default: Some(value.into()), ..self }
    }

    pub fn optional(self) -> Self {
        Self { required: false, ..self }
    }
}

/// The answer to one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(untagged)]
pub enum Value {
    Yes(bool),
    Text(String),
    Many(Vec<String>),
}

impl From<bool> for Value {
    fn from(yes: bool) -> Self {
        Self::Yes(yes)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Vec<String>> for Value {
    fn from(values: Vec<String>) -> Self {
        Self::Many(values)
    }
}

/// Answers by the name of their input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Values(pub BTreeMap<String, Value>);

impl Values {
    /// A text, a choice or a path, unless it was left blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        match self.0.get(name) {
            Some(Value::Text(text)) if !text.trim().is_empty() => Some(text),
            _ => None,
        }
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| Error::invalid(format!("no {name} was given"), "Run it again and fill that in."))
    }

    pub fn many(&self, name: &str) -> &[String] {
        match self.0.get(name) {
            Some(Value::Many(values)) => values,
            Some(Value::Text(value)) => std::slice::from_ref(value),
            _ => &[],
        }
    }
}

/// What the editor does after an action. It reloads what it shows in any case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Outcome {
    /// One short sentence on what happened. May be empty.
    pub message: String,
    /// Whether the message must stay until it is read. Otherwise it shows for a moment.
    pub important: bool,
    /// Offered beside the message, such as Undo.
    pub buttons: Vec<Button>,
    pub open: Option<Link>,
    pub report: Option<Box<Card>>,
    /// The next step of an action whose questions depend on an earlier answer.
    pub next: Option<Invocation>,
}

impl Outcome {
    pub fn said(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn report(card: Card) -> Self {
        Self { report: Some(Box::new(card)), ..Self::default() }
    }

    pub fn then(next: Invocation) -> Self {
        Self { next: Some(next), ..Self::default() }
    }

    pub fn important(self) -> Self {
        Self { important: true, ..self }
    }

    pub fn offering(mut self, button: Button) -> Self {
        self.buttons.push(button);
        self
    }

    pub fn opening(self, address: Address) -> Self {
        Self { open: Some(Link::Item { address }), ..self }
    }
}
