//! A Markdown file's front matter: read leniently, and edited so that other keys and comments stay as they are.

mod edit;

use std::{collections::HashMap, fmt, ops::Range};

use crate::{
    secrets,
    yaml::{self, Value, key_letters, same_key},
};

/// Something in the front matter that could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// In the file, from 1.
    pub line: u32,
    pub message: String,
}

/// A whole file. `to_string` gives it back with any edits.
#[derive(Clone, Debug)]
pub struct FrontMatter {
    lines: Vec<String>,
    /// An empty head keeps its dashes, or a body that starts with some would be taken for the head.
    has_head: bool,
    /// The file's line that `lines` starts on.
    first_line: usize,
    values: Value,
    pub body: String,
    /// What could be read is there in spite of these.
    pub faults: Vec<Fault>,
}

impl FrontMatter {
    /// A file with no keys yet.
    pub fn with_body(body: &str) -> Self {
        Self {
            lines: Vec::new(),
            has_head: false,
            first_line: 2,
            values: Value::Map(Vec::new()),
            body: body.to_owned(),
            faults: Vec::new(),
        }
    }

    /// `text` is decoded. A text without front matter is all body.
    pub fn parse(text: &str) -> Self {
        let mut file = Self::with_body(text);
        let start = text.trim_start();
        let mut lines = start.split_inclusive('\n');
        if lines.next().map(str::trim_end) != Some("---") {
            return file;
        }
        let first_line = text[..text.len() - start.len()].matches('\n').count() + 2;
        let mut head: Vec<String> = Vec::new();
        let closed = lines.by_ref().any(|line| {
            let closes = matches!(line.trim_end(), "---" | "...");
            head.extend((!closes).then(|| line.trim_end_matches('\n').to_owned()));
            closes
        });
        if !starts_with_a_key(&head) {
            return file;
        }
        if !closed {
            file.faults
                .push(Fault { line: first_line as u32 - 1, message: "the front matter has no closing `---`".into() });
            return file;
        }
        file = Self { lines: head, has_head: true, first_line, body: lines.collect(), ..file };
        file.read();
        file
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key)
    }

    pub fn str(&self, key: &str) -> Option<&str> {
        self.values.str(key)
    }

    /// The items under `key`; none if it is absent.
    pub fn items(&self, key: &str) -> &[Value] {
        self.get(key).map_or(&[], Value::items)
    }

    pub fn entries(&self) -> &[(String, Value)] {
        if let Value::Map(entries) = &self.values { entries } else { &[] }
    }

    /// The file's line where `key` is, from 1.
    pub fn line_of(&self, key: &str) -> Option<u32> {
        self.block(key).map(|block| (block.start + self.first_line) as u32)
    }

    /// With the secrets in its values and its body redacted, if it has any. It is for showing, never for saving.
    pub fn redacted(&self) -> Option<Self> {
        let redact = |text: &str| secrets::redact(text).into_owned();
        // An id is a name, and must stay one.
        let shown = |(key, value): &(String, Value)| {
            (key.clone(), if same_key(key, "id") { value.clone() } else { value.with_texts(&redact) })
        };
        let (values, body) = (Value::Map(self.entries().iter().map(shown).collect()), redact(&self.body));
        (values != self.values || body != self.body).then(|| Self { values, body, ..self.clone() })
    }

    fn read(&mut self) {
        self.faults.clear();
        self.values = match yaml::parse(&self.lines.join("\n"), &mut { yaml::MOST_COPIED }) {
            Ok(map @ Value::Map(_)) => map,
            _ => Value::Map(self.read_key_by_key()),
        };
        let mut seen: HashMap<String, &Value> = HashMap::new();
        let twice = self
            .entries()
            .iter()
            .find(|(key, value)| *seen.entry(key_letters(key).collect()).or_insert(value) != value);
        if let Some((key, _)) = twice {
            let fault =
                Fault { line: self.line_of(key).unwrap_or(1), message: format!("`{key}` has two different values") };
            self.faults.push(fault);
        }
    }

    /// For what is not YAML as a whole, such as `title: Fix: the queue` or `globs: *.ts`.
    fn read_key_by_key(&mut self) -> Vec<(String, Value)> {
        let (mut entries, mut may_copy) = (Vec::new(), yaml::MOST_COPIED);
        for block in self.blocks() {
            let line = (block.start + self.first_line) as u32;
            let Some((key, rest)) = key_of(&self.lines[block.start]) else {
                self.faults.push(Fault { line, message: "this line is not `key: value`".to_owned() });
                continue;
            };
            let below: Vec<String> = self.lines[block].iter().skip(1).map(|line| line.replace('\t', "  ")).collect();
            let unclosed = |open, close| rest.starts_with(open) && !rest.contains(close);
            let is_prose = !rest.is_empty() && !rest.starts_with('{') && !unclosed('[', ']');
            let value = match yaml::parse(&format!("key: {rest}\n{}", below.join("\n")), &mut may_copy) {
                Ok(map) => map.get("key").cloned(),
                Err(_) if is_prose => Some(Value::text(crate::one_line(&format!("{rest} {}", below.join(" "))))),
                Err(cause) => {
                    self.faults.push(Fault { line, message: format!("`{key}` cannot be read: {cause}") });
                    None
                }
            };
            entries.extend(value.map(|value| (key.to_owned(), value)));
        }
        entries
    }

    /// Each unindented line with the lines that belong to it.
    fn blocks(&self) -> Vec<Range<usize>> {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for (n, line) in self.lines.iter().enumerate().filter(|(_, line)| !is_filler(line)) {
            match blocks.last_mut() {
                Some(block) if line.starts_with([' ', '\t', '-', ']', '}']) => block.end = n + 1,
                _ => blocks.push(n..n + 1),
            }
        }
        blocks
    }

    fn blocks_of(&self, key: &str) -> Vec<Range<usize>> {
        let mut blocks = self.blocks();
        blocks.retain(|block| key_of(&self.lines[block.start]).is_some_and(|(name, _)| same_key(name, key)));
        blocks
    }

    fn block(&self, key: &str) -> Option<Range<usize>> {
        self.blocks_of(key).into_iter().next()
    }
}

impl fmt::Display for FrontMatter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.has_head {
            f.write_str("---\n")?;
            self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))?;
            f.write_str("---\n")?;
        }
        f.write_str(&self.body)
    }
}

/// Without a key first, the dashes are a rule above ordinary text.
fn starts_with_a_key(head: &[String]) -> bool {
    let first = head.iter().map(|line| line.trim()).find(|line| !is_filler(line));
    first.is_none_or(|line| key_of(line).is_some() || line.starts_with('{'))
}

fn is_filler(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

fn key_of(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_key = key.starts_with(|c: char| c.is_alphanumeric() || "_$".contains(c))
        && key.split(' ').count() <= 3
        && key.chars().all(|c| c.is_alphanumeric() || " _-.$/".contains(c));
    is_key.then(|| (key, rest.trim()))
}

#[cfg(test)]
mod tests;
