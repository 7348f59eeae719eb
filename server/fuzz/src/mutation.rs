//! Changes an input along its structure: by token, by line, and in JSON by value.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::growth::Pump;

/// Awkward in any format: line ends, controls, letters whose case changes their length, and numbers at the edges.
const AWKWARD: &str = "\n¦\n\n¦ ¦  ¦\t¦\r¦\r\n¦\0¦\u{1b}[2J¦\u{85}¦\u{a0}¦\u{2028}¦\u{202e}¦\u{feff}¦é¦e\u{301}¦İ¦ß¦ﬃ¦连¦。¦😀\
    ¦\"¦'¦\\¦/¦.¦..¦:¦#¦-¦0¦-1¦4294967296¦99999999999999999999";
const NESTINGS: [(&str, &str); 6] = [("[", "]"), ("{\"a\":", "}"), ("(", ")"), ("> ", ""), ("- ", ""), ("*", "*")];
/// Enough to overflow the stack of a parser that recurses without a limit.
const DEEP: usize = 3000;

pub struct Mutator<'a> {
    random: Rng,
    samples: &'a [&'a str],
    pieces: Vec<&'a str>,
}

impl<'a> Mutator<'a> {
    pub fn new(random: Rng, samples: &'a [&'a str], pieces: &'a str) -> Self {
        Self { random, samples, pieces: pieces.split('¦').collect() }
    }

    /// A sample, or one of `pool`, after a few changes.
    pub fn mutated(&mut self, pool: &[String]) -> String {
        let mut text = if self.random.bool() { self.sample().to_owned() } else { self.one_of(pool).clone() };
        for _ in 0..self.random.usize(1..4) {
            let by_value = (self.random.u8(..4) > 0).then(|| self.by_value(&text)).flatten();
            text = by_value.unwrap_or_else(|| self.by_part(&text));
        }
        text
    }

    pub fn pump(&mut self) -> Pump {
        let sample = self.sample();
        let parts = self.parts(sample);
        let start = self.random.usize(..=parts.len());
        let unit = match parts[start..].iter().take(self.random.usize(1..8)).copied().collect::<String>() {
            unit if unit.is_empty() || self.random.bool() => {
                (0..self.random.usize(1..4)).map(|_| self.piece()).collect()
            }
            unit => unit,
        };
        Pump { before: parts[..start].concat(), unit, is_numbered: self.random.bool(), after: parts[start..].concat() }
    }

    fn by_part(&mut self, text: &str) -> String {
        let mut parts = self.parts(text);
        let start = self.random.usize(..=parts.len());
        let end = parts.len().min(start + self.random.usize(1..4));
        let (old, other) = (parts[start..end].concat(), self.sample());
        let new = match self.random.u8(..12) {
            0 | 1 => String::new(),
            2..=4 => format!("{}{old}", self.piece()),
            5 => self.piece().to_owned(),
            6 => old.repeat(self.random.usize(2..5)),
            7 => format!("{}{old}{}", self.piece(), self.piece()),
            8 | 9 => {
                let theirs = self.parts(other);
                format!("{}{old}", self.one_of(&theirs))
            }
            10 => {
                let (open, close) = *self.one_of(&NESTINGS);
                let depth = if self.random.u8(..20) == 0 { DEEP } else { self.random.usize(1..20) };
                format!("{}{old}{}", open.repeat(depth), close.repeat(depth))
            }
            _ => return parts[..start].concat(),
        };
        parts.splice(start..end, [new.as_str()]);
        parts.concat()
    }

    /// Changes one value of a line that is JSON, and leaves it JSON.
    fn by_value(&mut self, text: &str) -> Option<String> {
        let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
        let chosen = self.random.usize(..lines.len());
        let mut whole: Value = serde_json::from_str(&lines[chosen]).ok().filter(Value::is_object)?;
        let others: Vec<&str> = self.sample().lines().collect();
        let mut other: Value = serde_json::from_str(self.random.choice(others)?).unwrap_or_default();
        let value = self.within(&mut whole);
        match (self.random.u8(..4), value) {
            (0, value) => {
                *value = self
                    .one_of(&[json!(null), json!(true), json!(-1), json!(1e300), json!(""), json!([]), json!({})])
                    .clone();
            }
            (1, value) => *value = self.within(&mut other).take(),
            (_, Value::String(text)) => *text = self.by_part(text),
            (_, Value::Object(fields)) => fields.retain(|_, _| self.random.u8(..4) > 0),
            (_, value) => *value = json!([value.clone(), value.clone()]),
        }
        lines[chosen] = whole.to_string();
        Some(lines.join("\n"))
    }

    /// Any value inside `value`, or itself.
    fn within<'v>(&mut self, value: &'v mut Value) -> &'v mut Value {
        let children = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
        if children == 0 || self.random.u8(..6) == 0 {
            return value;
        }
        let chosen = self.random.usize(..children);
        let child = match value {
            Value::Object(fields) => fields.values_mut().nth(chosen),
            list => list.get_mut(chosen),
        };
        self.within(child.expect("it is below their count"))
    }

    /// The text's lines, or else its words and the single characters between them. Never empty.
    fn parts<'t>(&mut self, text: &'t str) -> Vec<&'t str> {
        let mut parts: Vec<&str> = match self.random.u8(..3) {
            0 if text.contains('\n') => text.split_inclusive('\n').collect(),
            _ => {
                let word_and_mark =
                    |part: &'t str| part.split_at(part.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
                text.split_inclusive(|c: char| !c.is_alphanumeric())
                    .map(word_and_mark)
                    .flat_map(<[&str; 2]>::from)
                    .collect()
            }
        };
        parts.retain(|part| !part.is_empty());
        if parts.is_empty() { vec![""] } else { parts }
    }

    fn piece(&mut self) -> &'a str {
        match self.random.u8(..3) {
            0 => self.random.choice(AWKWARD.split('¦').collect::<Vec<_>>()).unwrap_or_default(),
            _ => self.pieces[self.random.usize(..self.pieces.len())],
        }
    }

    fn sample(&mut self) -> &'a str {
        self.samples[self.random.usize(..self.samples.len())]
    }

    fn one_of<'i, T>(&mut self, items: &'i [T]) -> &'i T {
        &items[self.random.usize(..items.len())]
    }
}
