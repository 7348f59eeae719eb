//! YAML values with every scalar kept as typed, so that an id such as `0123e4` never turns into a number.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle};

const DEEPEST: usize = 16;
/// Aliases can multiply a small text. This bounds the bytes that they may copy.
pub(crate) const MOST_COPIED: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// Any scalar that was read; a null is empty.
    Text(String),
    /// A number, boolean or time, to be written without quotes.
    Literal(String),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

impl Value {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn literal(text: impl ToString) -> Self {
        Self::Literal(text.to_string())
    }

    pub fn texts(items: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::List(items.into_iter().map(Self::text).collect())
    }

    /// A map of the entries that have a value.
    pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Option<Value>)>) -> Self {
        Self::Map(entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
    }

    /// A scalar that is not blank.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Literal(text) => Some(text.trim()).filter(|text| !text.is_empty()),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.as_str()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "y" | "on" | "1" => Some(true),
            "false" | "no" | "n" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// A list's items; anything else is a list of itself, and a blank is empty.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            Self::Text(text) if text.trim().is_empty() => &[],
            other => std::slice::from_ref(other),
        }
    }

    /// A list of words, written as a list or as one text with commas or semicolons.
    pub fn strings(&self) -> Vec<String> {
        let pieces: Vec<&str> = match self.as_str() {
            Some(text) => text.split([',', ';']).collect(),
            None => self.items().iter().filter_map(Self::as_str).collect(),
        };
        pieces.into_iter().map(str::trim).filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
    }

    /// A map's value, whatever the key's letter case and separators.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(name, _)| same_key(name, key)).map(|(_, value)| value)
    }

    pub fn str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// On one line. `nested` is whether it stands inside brackets.
    pub(crate) fn written(&self, nested: bool) -> String {
        match self {
            Self::Literal(text) => text.clone(),
            Self::Text(text) => scalar(text, nested),
            Self::List(items) => {
                format!("[{}]", items.iter().map(|item| item.written(true)).collect::<Vec<_>>().join(", "))
            }
            Self::Map(entries) => {
                let entries =
                    entries.iter().map(|(key, value)| format!("{}: {}", scalar(key, true), value.written(true)));
                format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// With each scalar's text passed through `change`. It is then all `Text`, as it is when it is read.
    pub(crate) fn with_texts(&self, change: &impl Fn(&str) -> String) -> Self {
        match self {
            Self::Text(text) | Self::Literal(text) => Self::Text(change(text)),
            Self::List(items) => Self::List(items.iter().map(|item| item.with_texts(change)).collect()),
            Self::Map(entries) => {
                Self::Map(entries.iter().map(|(key, value)| (key.clone(), value.with_texts(change))).collect())
            }
        }
    }

    fn depth(&self) -> usize {
        match self {
            Self::Text(_) | Self::Literal(_) => 0,
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Self::Map(entries) => 1 + entries.iter().map(|(_, value)| value.depth()).max().unwrap_or(0),
        }
    }

    fn weight(&self) -> usize {
        8 + match self {
            Self::Text(text) | Self::Literal(text) => text.len(),
            Self::List(items) => items.iter().map(Self::weight).sum(),
            Self::Map(entries) => entries.iter().map(|(key, value)| key.len() + value.weight()).sum(),
        }
    }
}

/// What counts of a key: not its letter case, nor its separators.
pub(crate) fn key_letters(key: &str) -> impl Iterator<Item = char> {
    key.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).map(|c| c.to_ascii_lowercase())
}

pub fn same_key(a: &str, b: &str) -> bool {
    key_letters(a).eq(key_letters(b))
}

/// Plain where every YAML reader takes it as this text, else quoted.
pub(crate) fn scalar(text: &str, nested: bool) -> String {
    let reserved =
        ["true", "false", "yes", "no", "y", "n", "on", "off", "null"].contains(&text.to_lowercase().as_str());
    let numeric = text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_hexdigit() || "xo._-+".contains(c));
    let safe = |c: char| c.is_alphanumeric() || " _-./()+".contains(c) || (!nested && ",'?!;=<>\"".contains(c));
    if text.starts_with(char::is_alphanumeric)
        && !text.ends_with(' ')
        && text.chars().all(safe)
        && !reserved
        && !numeric
    {
        return text.to_owned();
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') => {
                quoted.push_str(&format!("\\u{:04x}", u32::from(c)));
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// The one document in `yaml`, or what is wrong with it. Aliases use up `may_copy`, which a whole file shares.
pub(crate) fn parse(yaml: &str, may_copy: &mut usize) -> Result<Value, String> {
    // The parser would take it for the end, and drop all that follows.
    if yaml.contains('\0') {
        return Err("it holds binary data".to_owned());
    }
    let too_deep = || Err("it is nested too deeply".to_owned());
    let mut open: Vec<(usize, bool, Vec<Value>)> = Vec::new();
    let mut named: HashMap<usize, Value> = HashMap::new();
    let mut document = None;
    for event in Parser::new_from_str(yaml) {
        let (anchor, value) = match event.map_err(|error| error.info().to_owned())?.0 {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == DEEPEST => return too_deep(),
            Event::DocumentStart(_) if document.is_some() => return Err("a second document starts in it".to_owned()),
            Event::SequenceStart(anchor, _) => {
                open.push((anchor, false, Vec::new()));
                continue;
            }
            Event::MappingStart(anchor, _) => {
                open.push((anchor, true, Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => match open.pop() {
                Some((anchor, true, items)) => (anchor, paired(items)),
                Some((anchor, false, items)) => (anchor, Value::List(items)),
                None => continue,
            },
            Event::Scalar(text, ScalarStyle::Plain, anchor, _) if matches!(&*text, "~" | "null") => {
                (anchor, Value::text(""))
            }
            Event::Scalar(text, _, anchor, _) => (anchor, Value::Text(text.into_owned())),
            Event::Alias(anchor) => {
                let value = named.get(&anchor).ok_or("an alias names nothing")?;
                *may_copy = may_copy.saturating_sub(value.weight());
                if *may_copy == 0 {
                    return Err("its aliases copy too much".to_owned());
                }
                if open.len() + value.depth() > DEEPEST {
                    return too_deep();
                }
                (0, value.clone())
            }
            _ => continue,
        };
        if anchor != 0 {
            named.insert(anchor, value.clone());
        }
        match open.last_mut() {
            Some((_, _, items)) => items.push(value),
            None => drop(document.get_or_insert(value)),
        }
    }
    Ok(document.unwrap_or(Value::Map(Vec::new())))
}

fn paired(items: Vec<Value>) -> Value {
    let mut items = items.into_iter();
    Value::Map(std::iter::from_fn(|| Some((items.next()?.as_str().unwrap_or("").to_owned(), items.next()?))).collect())
}
