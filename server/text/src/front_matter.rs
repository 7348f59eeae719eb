//! A Markdown file's front matter: read leniently, and edited so that other keys and comments stay as they are.

use std::{fmt, ops::Range};

use crate::yaml::{self, Value, same_key};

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
        // Without a key first, the dashes are a rule above ordinary text.
        let first = head.iter().map(|line| line.trim()).find(|line| !is_filler(line));
        if first.is_some_and(|line| key_of(line).is_none() && !line.starts_with('{')) {
            return file;
        }
        if !closed {
            file.faults
                .push(Fault { line: first_line as u32 - 1, message: "the front matter has no closing `---`".into() });
            return file;
        }
        file = Self { lines: head, first_line, body: lines.collect(), ..file };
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

    pub fn set(&mut self, key: &str, value: Value) {
        self.make_editable();
        let mut lines = written(key, &value);
        let block = self.block(key).unwrap_or(self.lines.len()..self.lines.len());
        let mut comments = self.lines[block.clone()].iter().map(|line| comment_of(line));
        lines[0].push_str(comments.next().flatten().unwrap_or(""));
        let inner: Vec<String> = comments.flatten().map(|comment| format!("  {}", comment.trim_start())).collect();
        lines.splice(1..1, inner);
        self.lines.splice(block, lines);
        self.read();
    }

    /// Adds one line to the list under `key`.
    pub fn append(&mut self, key: &str, item: Value) {
        self.make_editable();
        let listed = self.block(key).and_then(|block| {
            let first = self.lines[block.clone()].iter().skip(1).find(|line| !is_filler(line))?;
            let indent = first.split_once("- ").map(|(indent, _)| indent).filter(|indent| indent.trim().is_empty())?;
            Some((block.end, format!("{indent}- {}", item.written(true))))
        });
        match listed {
            Some((end, line)) => {
                self.lines.insert(end, line);
                self.read();
            }
            None => self.set(key, Value::List([self.items(key), &[item]].concat())),
        }
    }

    pub fn remove(&mut self, key: &str) {
        self.make_editable();
        while let Some(block) = self.block(key) {
            self.lines.drain(block);
        }
        self.read();
    }

    fn read(&mut self) {
        self.faults.clear();
        self.values = match yaml::parse(&self.lines.join("\n")) {
            Ok(map @ Value::Map(_)) => map,
            _ => Value::Map(self.read_key_by_key()),
        };
        let entries = self.entries();
        // The comparison is quadratic, and no real file has more keys than this.
        let twice = entries.iter().enumerate().take(256).find(|(n, (key, value))| {
            entries[..*n].iter().any(|(earlier, other)| same_key(earlier, key) && other != value)
        });
        if let Some((_, (key, _))) = twice {
            let fault =
                Fault { line: self.line_of(key).unwrap_or(1), message: format!("`{key}` has two different values") };
            self.faults.push(fault);
        }
    }

    /// For what is not YAML as a whole, such as `title: Fix: the queue` or `globs: *.ts`.
    fn read_key_by_key(&mut self) -> Vec<(String, Value)> {
        let mut entries = Vec::new();
        for block in self.blocks() {
            let line = (block.start + self.first_line) as u32;
            let Some((key, rest)) = key_of(&self.lines[block.start]) else {
                self.faults.push(Fault { line, message: "this line is not `key: value`".to_owned() });
                continue;
            };
            let below: Vec<String> = self.lines[block].iter().skip(1).map(|line| line.replace('\t', "  ")).collect();
            let unclosed = |open, close| rest.starts_with(open) && !rest.contains(close);
            let is_prose = !rest.is_empty() && !rest.starts_with('{') && !unclosed('[', ']');
            let value = match yaml::parse(&format!("key: {rest}\n{}", below.join("\n"))) {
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

    fn block(&self, key: &str) -> Option<Range<usize>> {
        self.blocks()
            .into_iter()
            .find(|block| key_of(&self.lines[block.start]).is_some_and(|(name, _)| same_key(name, key)))
    }

    /// Lines can be edited only where each key starts one. Any other layout is written out afresh, comments first.
    fn make_editable(&mut self) {
        let blocks = self.blocks();
        let starts_line = |block: &Range<usize>| key_of(&self.lines[block.start]).is_some();
        if self.faults.is_empty() && (blocks.len() != self.entries().len() || !blocks.iter().all(starts_line)) {
            let comments = self.lines.iter().filter_map(|line| Some(comment_of(line)?.trim().to_owned()));
            self.lines = comments.chain(self.entries().iter().flat_map(|(key, value)| written(key, value))).collect();
        }
    }
}

impl fmt::Display for FrontMatter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.lines.is_empty() {
            write!(f, "---\n{}\n---\n", self.lines.join("\n"))?;
        }
        f.write_str(&self.body)
    }
}

/// A list of maps takes a line for each, so that git merges it well. All else takes one line.
fn written(key: &str, value: &Value) -> Vec<String> {
    match value {
        Value::List(items) if items.iter().any(|item| matches!(item, Value::Map(_))) => {
            std::iter::once(format!("{key}:"))
                .chain(items.iter().map(|item| format!("  - {}", item.written(true))))
                .collect()
        }
        _ => vec![format!("{key}: {}", value.written(false))],
    }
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

/// A line's comment with the space before it.
fn comment_of(line: &str) -> Option<&str> {
    let mut quote = None;
    let mut before = ' ';
    for (at, c) in line.char_indices() {
        match quote {
            Some(open) if c == open && before != '\\' => quote = None,
            None if matches!(c, '"' | '\'') && " [{,".contains(before) => quote = Some(c),
            None if c == '#' && before.is_whitespace() => return Some(&line[line[..at].trim_end().len()..]),
            _ => {}
        }
        before = c;
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn an_edit_keeps_other_keys_and_comments() {
        let text =
            "---\n# ours\nStatus: draft   # or stable\nteam: { a: 1 }\nreviews:\n- { by: a }\n\nlast: x\n---\nBody\n";
        let mut file = FrontMatter::parse(text);
        file.set("status", Value::text("stable"));
        file.append("reviews", Value::map([("by", Some(Value::text("human:b")))]));
        file.remove("last");
        let expected = "---\n# ours\nstatus: stable   # or stable\nteam: { a: 1 }\nreviews:\n- { by: a }\n\
            - { by: \"human:b\" }\n\n---\nBody\n";
        assert_eq!(file.to_string(), expected);
    }

    #[test]
    fn reads_what_people_type() {
        let file = FrontMatter::parse(
            "\n--- \nTitle: Fix: the queue\nglobs: *.ts\nid:0123e4\nStale-After: x\ntags:\n\t- a\n---\nB",
        );
        assert_eq!(file.faults, []);
        let read = ["title", "globs", "id", "stale_after"].map(|key| file.str(key).unwrap());
        assert_eq!(read, ["Fix: the queue", "*.ts", "0123e4", "x"]);
        assert_eq!((file.get("tags").unwrap().strings(), file.body.as_str()), (vec!["a".to_owned()], "B"));
        assert_eq!(FrontMatter::parse("---\nJust a rule.\n---\nB").body, "---\nJust a rule.\n---\nB");
    }

    #[test]
    fn names_the_line_that_is_broken() {
        for (text, line) in [("---\na: 1\ntags: [x\n---\n", 3), ("---\na: 1\nB", 1), ("---\na: 1\nA: 2\n---\n", 2)] {
            assert_eq!(FrontMatter::parse(text).faults[0].line, line, "{text}");
        }
    }

    #[test]
    fn aliases_cannot_blow_up() {
        let levels = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1));
        let file = FrontMatter::parse(&format!("---\nk0: &k0 x\n{}---\n", levels.collect::<String>()));
        assert!(file.items("k29").len() <= 1);
    }

    #[test]
    fn an_indented_head_is_edited_whole() {
        let mut file = FrontMatter::parse("---\n  a: one\n  b: two\n---\n");
        file.set("b", Value::text("three"));
        assert_eq!(file.to_string(), "---\na: one\nb: three\n---\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_is_read_back_as_written(text in "(\\PC|[\n\t:#'\" -]){0,30}") {
            let mut file = FrontMatter::with_body("---\nBody");
            let list = Value::List(vec![Value::map([("x", Some(Value::text(&text)))])]);
            file.set("title", Value::text(&text));
            file.set("list", list.clone());
            let read = FrontMatter::parse(&file.to_string());
            prop_assert_eq!((read.get("title"), read.get("list")), (Some(&Value::text(&text)), Some(&list)));
            prop_assert_eq!(read.body, "---\nBody");
        }

        #[test]
        fn an_edit_of_any_readable_head_takes_effect(head in "([ab]: ?|[ \n#\\[\\]{}\"&*|,-]|x){0,14}") {
            let mut file = FrontMatter::parse(&format!("---\n{head}\n---\n"));
            if file.faults.is_empty() {
                file.set("id", Value::text("new"));
                let read = FrontMatter::parse(&file.to_string());
                prop_assert_eq!(read.str("id"), Some("new"));
            }
        }
    }
}
