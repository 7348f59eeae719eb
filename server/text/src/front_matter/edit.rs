//! Changes one key of a head. Every other value stays, and so does every comment.

use std::{collections::HashSet, ops::Range};

use super::{FrontMatter, is_filler, starts_with_a_key};
use crate::yaml::{self, Value, same_key};

/// From Unicode's private use area: YAML takes it as any other letter.
const MARK: char = '\u{e000}';

/// A line of a head.
#[derive(Clone)]
struct Line {
    text: String,
    /// With the space before it.
    comment: Option<String>,
}

impl FrontMatter {
    pub fn set(&mut self, key: &str, value: Value) {
        self.edit(key, Some(&value), |file, old| {
            let end = file.lines.len();
            let block = file.block(key).map_or(end..end, |block| with_all_its_text(block, old));
            let mut lines = written(key, &value);
            if let Some((first, below)) = old[block.clone()].split_first() {
                lines[0].push_str(first.comment.as_deref().unwrap_or(""));
                let relisted = (lines.len() > 1).then(|| relisted(below, file.items(key), value.items())).flatten();
                match relisted {
                    Some(items) => drop(lines.splice(1.., items)),
                    None => drop(lines.splice(1..1, comments(below, "  "))),
                }
            }
            file.lines.splice(block, lines);
        });
    }

    /// Adds one line to the list under `key`.
    pub fn append(&mut self, key: &str, item: Value) {
        let listed = self.block(key).and_then(|block| {
            let indent = list_indent(self.lines[block.clone()].iter().skip(1))?;
            Some((block.clone(), format!("{indent}- {}", item.written(true))))
        });
        let list = Value::List([self.items(key), &[item]].concat());
        match listed {
            Some((block, line)) => {
                self.edit(key, Some(&list), |file, old| file.lines.insert(with_all_its_text(block, old).end, line))
            }
            None => self.set(key, list),
        }
    }

    /// The key's comments stay in its place.
    pub fn remove(&mut self, key: &str) {
        self.edit(key, None, |file, old| {
            for block in file.blocks_of(key).into_iter().rev().map(|block| with_all_its_text(block, old)) {
                file.lines.splice(block.clone(), comments(&old[block], ""));
            }
        });
    }

    /// Gives `key` a value, or none, by a change to its own lines. In some layouts that would not take, or would alter
    /// another key, as with an alias or an indented head. Such a head is written out afresh, comments first.
    fn edit(&mut self, key: &str, value: Option<&Value>, change_lines: impl FnOnce(&mut Self, &[Line])) {
        let (before, was_sound) = (self.commented_lines(), self.faults.is_empty());
        let is_key = |(name, _): &(String, Value)| same_key(name, key);
        let place = self.entries().iter().position(is_key);
        let mut wanted: Vec<(String, Value)> = self.entries().iter().filter(|entry| !is_key(entry)).cloned().collect();
        if let Some(value) = value {
            wanted.insert(place.unwrap_or(wanted.len()), (key.to_owned(), value.clone()));
        }
        change_lines(self, &before);
        self.has_head |= !self.lines.is_empty();
        self.read();
        let as_read = as_read(&Value::Map(wanted.clone()));
        let took = |file: &Self| file.faults.is_empty() && file.values == as_read && starts_with_a_key(&file.lines);
        if !was_sound || took(self) {
            return;
        }
        let by_line: Vec<String> = wanted.iter().flat_map(|(key, value)| written(key, value)).collect();
        // Only braces hold every key: one that starts a line has 1,024 characters at most.
        for keys in [by_line, vec![Value::Map(wanted).written(false)]] {
            self.lines = comments(&before, "").map(|comment| comment.replace('\0', "")).chain(keys).collect();
            self.read();
            if took(self) {
                return;
            }
        }
    }

    /// Only the parser knows where a text ends. So each `#` that may start a comment is numbered, the head is read, and
    /// a number that is in no value starts one.
    fn commented_lines(&self) -> Vec<Line> {
        let numbered = |(n, line): (usize, &String)| {
            let (mut numbered, mut done) = (String::new(), 0);
            for at in hashes(line) {
                numbered += &format!("{}{MARK}{n}.{at}{MARK}", &line[done..=at]);
                done = at + 1;
            }
            numbered + &line[done..]
        };
        let mut probe = Self { lines: self.lines.iter().enumerate().map(numbered).collect(), ..Self::with_body("") };
        if probe.lines != self.lines {
            probe.read();
        }
        let values = probe.values.written(false);
        let in_values: HashSet<&str> = values.split(MARK).collect();
        let line = |(n, text): (usize, &String)| {
            let start = hashes(text).find(|at| !in_values.contains(format!("{n}.{at}").as_str()));
            Line { text: text.clone(), comment: start.map(|at| text[text[..at].trim_end().len()..].to_owned()) }
        };
        self.lines.iter().enumerate().map(line).collect()
    }
}

/// Where a `#` starts the line or follows a space.
fn hashes(line: &str) -> impl Iterator<Item = usize> {
    line.match_indices('#').map(|(at, _)| at).filter(|at| *at == 0 || line[..*at].ends_with([' ', '\t']))
}

/// Each on a line of its own.
fn comments(lines: &[Line], indent: &str) -> impl Iterator<Item = String> {
    lines.iter().filter_map(move |line| Some(format!("{indent}{}", line.comment.as_ref()?.trim())))
}

/// A block scalar may end in lines that only look like comments.
fn with_all_its_text(block: Range<usize>, lines: &[Line]) -> Range<usize> {
    let below = lines[block.end..].iter().take_while(|line| is_filler(&line.text) && line.comment.is_none());
    let last = below.enumerate().filter(|(_, line)| !line.text.trim().is_empty()).last();
    block.start..block.end + last.map_or(0, |(n, _)| n + 1)
}

/// What stands before the dash of each item, if the lines are a list.
fn list_indent<'a>(mut lines: impl Iterator<Item = &'a String>) -> Option<&'a str> {
    let first = lines.find(|line| !is_filler(line))?;
    first.split_once("- ").map(|(indent, _)| indent).filter(|indent| indent.trim().is_empty())
}

/// The lines of a list after a change. An item that stays keeps its lines, and one that changes keeps its comments.
fn relisted(lines: &[Line], old: &[Value], new: &[Value]) -> Option<Vec<String>> {
    let indent = list_indent(lines.iter().map(|line| &line.text))?;
    let dash = format!("{indent}- ");
    let is_above = |line: &&Line| is_filler(&line.text) && line.comment.is_some();
    let starts = (0..lines.len()).filter(|n| lines[*n].text.starts_with(&dash));
    let starts = starts.map(|n| n - lines[..n].iter().rev().take_while(is_above).count());
    let bounds: Vec<usize> = [0].into_iter().chain(starts.skip(1)).chain([lines.len()]).collect();
    let mut typed: Vec<Option<&[Line]>> = bounds.windows(2).map(|pair| Some(&lines[pair[0]..pair[1]])).collect();
    if typed.len() != old.len() {
        return None;
    }
    let mut same = |item: &Value| {
        let item = as_read(item);
        typed.iter_mut().zip(old).filter(|(_, old)| **old == item).find_map(|(lines, _)| lines.take())
    };
    let kept: Vec<Option<&[Line]>> = new.iter().map(&mut same).collect();
    let (mut listed, mut replaced) = (Vec::new(), typed.into_iter().flatten());
    for (item, kept) in new.iter().zip(kept) {
        match kept {
            Some(lines) => listed.extend(lines.iter().map(|line| line.text.clone())),
            None => {
                listed.extend(comments(replaced.next().unwrap_or_default(), indent));
                listed.push(format!("{dash}{}", item.written(true)));
            }
        }
    }
    listed.extend(replaced.flat_map(|lines| comments(lines, "")));
    Some(listed)
}

fn as_read(value: &Value) -> Value {
    value.with_texts(&str::to_owned)
}

/// A list of maps takes a line for each, so that git merges it well. All else takes one line.
fn written(key: &str, value: &Value) -> Vec<String> {
    let key = yaml::scalar(key, true);
    match value {
        Value::List(items) if items.iter().any(|item| matches!(item, Value::Map(_))) => {
            std::iter::once(format!("{key}:"))
                .chain(items.iter().map(|item| format!("  - {}", item.written(true))))
                .collect()
        }
        _ => vec![format!("{key}: {}", value.written(false))],
    }
}
