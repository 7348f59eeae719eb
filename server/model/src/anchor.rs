//! A record's tie to code.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, RelPath, Result};

/// Names a symbol, a range of lines, a file or a folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[ts(optional_fields)]
pub struct Anchor {
    pub path: RelPath,
    /// Dotted, as in `Invoice.total`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// Beside a symbol, the line that picks one of its overloads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<Lines>,
    /// `<scheme>:<digest>` of the code when the anchor was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// The checkout's commit when the anchor was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

/// Counted from 1, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ts_rs::TS)]
#[ts(type = "string")]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum AnchorState {
    Intact,
    Moved,
    Changed,
    Gone,
}

impl Anchor {
    /// Separates a path as typed from what follows it in `PATH#Symbol[:LINE]`, `PATH:LINE` or `PATH:FIRST-LAST`.
    pub fn split(text: &str) -> (&str, Option<String>, Option<Lines>) {
        if let Some((path, symbol)) = text.rsplit_once('#').filter(|(_, symbol)| !symbol.contains('/')) {
            // `Class.#field` is a private member in JavaScript.
            let (path, symbol) =
                match path.rsplit_once('#').filter(|(_, class)| class.ends_with('.') && !class.contains('/')) {
                    Some((path, _)) => (path, &text[path.len() + 1..]),
                    None => (path, symbol),
                };
            let (symbol, lines) = split_lines(symbol);
            return (path, Some(Self::dotted(symbol)).filter(|symbol| !symbol.is_empty()), lines);
        }
        let (path, lines) = split_lines(text);
        (path, None, lines)
    }

    pub fn dotted(symbol: &str) -> String {
        symbol.trim().trim_end_matches("()").replace("::", ".")
    }

    /// `total` of `Invoice.total`.
    pub fn short_name(dotted: &str) -> &str {
        dotted.rsplit_once('.').map_or(dotted, |(_, last)| last)
    }
}

fn split_lines(text: &str) -> (&str, Option<Lines>) {
    text.rsplit_once(':').and_then(|(rest, lines)| Some((rest, Some(lines.parse().ok()?)))).unwrap_or((text, None))
}

impl FromStr for Anchor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (path, symbol, lines) = Self::split(text.trim());
        Ok(Self { path: path.parse()?, symbol, lines, ..Self::default() })
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, part) = match (&self.symbol, self.lines) {
            (Some(symbol), Some(lines)) => (&self.path, format!("#{symbol}:{lines}")),
            (Some(symbol), None) => (&self.path, format!("#{symbol}")),
            (None, Some(lines)) => (&self.path, format!(":{lines}")),
            (None, None) => (&self.path, String::new()),
        };
        // A slash keeps the end of a name such as `C#` from being read as a symbol, and a space from being trimmed.
        let is_misread = path.as_str().ends_with(char::is_whitespace)
            || path.name().contains(['#', ':']) && Self::split(&format!("{path}{part}")).0 != path.as_str();
        let before = if path.as_str().starts_with(char::is_whitespace) { "./" } else { "" };
        write!(f, "{before}{path}{}{part}", if is_misread { "/" } else { "" })
    }
}

impl Lines {
    pub fn contains(self, line: u32) -> bool {
        (self.first..=self.last).contains(&line)
    }
}

impl FromStr for Lines {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if 0 < first && first <= last => Ok(Self { first, last }),
            _ => Err(Error::invalid(format!("{text:?} is not a range of lines"), "Write it as 12 or 12-30.")),
        }
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last { write!(f, "{}", self.first) } else { write!(f, "{}-{}", self.first, self.last) }
    }
}

impl fmt::Display for AnchorState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

serde_as_text!(Lines);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_form_as_typed() {
        for (typed, shown) in [
            ("src/a.rs#Invoice::total()", "src/a.rs#Invoice.total"),
            ("A.java#A::of():12", "A.java#A.of:12"),
            ("./src/a.rs:3-9", "src/a.rs:3-9"),
            ("c#/a.cs", "c#/a.cs"),
            ("a.js#Cart.#items", "a.js#Cart.#items"),
            ("src/", "src"),
            ("./ a /", "./ a /"),
            ("samples/c#/", "samples/c#/"),
            ("c#/etc./#run", "c#/etc.#run"),
        ] {
            assert_eq!(typed.parse::<Anchor>().unwrap().to_string(), shown);
        }
        for (typed, path) in [("a.js#Cart.#items", "a.js"), ("c#/etc.#run", "c#/etc.")] {
            assert_eq!(typed.parse::<Anchor>().unwrap().path.as_str(), path);
        }
    }
}
