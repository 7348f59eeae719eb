//! The moment that recall judges: what was asked, and what the agent reads, changes or runs next.

use std::{borrow::Cow, collections::HashSet};

use tacit_codemap::{history::hunks, locate::Checkout};
use tacit_extract::tools;
use tacit_knowledge::Catalog;
use tacit_model::{FileEdit, Lines, RelPath, Step};
use tacit_text::{clip, key_words, secrets::redact};

use super::{Recall, commits, deeds, failure, prompt, trace};

/// Each costs a run of the model, and a hook waits for them all.
const MOST_ACTIONS: usize = 3;
const MOST_FILES: usize = 12;
const MOST_HUNKS: usize = 8;
/// With the topic, about what the model reads.
const ACTION_CHARS: usize = 600;
/// How much of a long edit or command is looked at for its words.
const WORDS_BYTES: usize = 16 << 10;
const TOPIC_CHARS: usize = 300;

#[derive(Default)]
pub(super) struct Moment {
    /// Searches for what the person asked, or for how a command failed.
    pub questions: Vec<String>,
    /// What the chat is about, for a step: its latest prompt that had a topic.
    pub topic: String,
    /// What the prompt calls by names that could only be from code.
    pub names: Vec<String>,
    /// All of its words, any of which may be a function of a file that it names.
    pub words: HashSet<String>,
    pub actions: Vec<Action>,
    pub places: Vec<Place>,
    /// Every file that the moment involves.
    pub files: Vec<RelPath>,
}

/// What a step writes to one file, or runs.
pub(super) struct Action {
    /// Its start, redacted.
    pub text: String,
    /// Those that it brings in or takes out.
    pub words: Vec<String>,
    /// Those that stay on the lines that it changes.
    pub kept_words: Vec<String>,
    /// Empty for a command.
    pub path: String,
    pub path_words: Vec<String>,
}

/// Code that is read or changed, as the file on disk has it.
pub(super) struct Place {
    pub path: RelPath,
    /// None for the whole file.
    pub lines: Option<Lines>,
    pub is_edit: bool,
}

impl Moment {
    pub fn of(catalog: &Catalog, checkout: Option<&Checkout>, request: &Recall) -> Self {
        let mut moment = Self { questions: prompt::questions(&request.prompt), ..Self::default() };
        moment.topic = match moment.questions.first() {
            Some(question) => {
                topic_of(&redact(&request.prompt[..request.prompt.floor_char_boundary(WORDS_BYTES)]), question)
            }
            None if request.step.is_empty() => String::new(),
            None => {
                request.topic.clone().or_else(|| trace::topic(catalog, request.chat.as_deref()?)).unwrap_or_default()
            }
        };
        let typed = &request.prompt[..request.prompt.floor_char_boundary(WORDS_BYTES)];
        moment.names = commits::names_in(typed);
        moment.words =
            typed.split_whitespace().map(|word| word.trim_matches(['.', ',', '?', '!', ':']).into()).collect();
        let step = whole_step(&request.step);
        match (&request.step.command, &request.error) {
            (command, Some(error)) => {
                moment.questions.extend(failure::searches(command.as_deref().unwrap_or(""), error))
            }
            (_, None) => moment.actions.extend(step.command.as_deref().and_then(Action::of_command)),
        }
        let Some((project, checkout)) = catalog.project().zip(checkout) else { return moment };
        let in_project = |typed: &str| project.typed_path(&catalog.folder, typed).ok();
        let edited = step.edits.iter().filter_map(|edit| Some((in_project(&edit.path)?, edit)));
        let edited: Vec<(RelPath, &FileEdit)> = edited.collect();
        let mut seen = HashSet::new();
        for path in edited.iter().map(|(path, _)| path).filter(|path| seen.insert(*path)).take(MOST_FILES) {
            let text = checkout.text(path);
            let by_command = step.command.as_deref().zip(text.as_deref());
            let edits = edited.iter().filter(|(other, _)| other == path);
            moment.add_changes(
                path,
                text.is_none(),
                edits.map(|(_, edit)| Change::of(text.as_deref().map_or("", |text| text), edit)),
            );
            // An edit that cannot be placed, as one by `sed -i`, is as much about the file as reading all of it.
            if text.is_some() && moment.places.last().is_some_and(|place| place.lines.is_none()) {
                let quoted = by_command.map(|(command, text)| lines_quoted(command, text)).unwrap_or_default();
                let edit = |lines| Place { path: path.clone(), lines: Some(lines), is_edit: true };
                moment.places.extend(quoted.into_iter().map(edit));
                moment.places.push(Place { path: path.clone(), lines: None, is_edit: false });
            }
        }
        let read = step.reads.iter().filter_map(|read| Some((in_project(&read.path)?, read.lines)));
        moment.places.extend(read.take(MOST_FILES).map(|(path, lines)| Place { path, lines, is_edit: false }));
        moment.actions.truncate(MOST_ACTIONS);
        moment.files = request.files.iter().filter_map(|typed| in_project(typed)).collect();
        moment.files.extend(moment.places.iter().map(|place| place.path.clone()));
        moment.files.dedup();
        moment
    }

    /// Only what an edit writes, wherever that is.
    pub fn of_text(edit: &FileEdit) -> Self {
        let Change { added, removed, .. } = Change::of("", edit);
        Self { actions: Vec::from_iter(Action::of(&added, &removed, &edit.path)), ..Self::default() }
    }

    fn add_changes(&mut self, path: &RelPath, is_new: bool, changes: impl Iterator<Item = Change>) {
        let (mut added, mut removed, mut places) = (String::new(), String::new(), Vec::new());
        for change in changes {
            added += &change.added;
            removed += &change.removed;
            places.extend(change.lines.into_iter().map(Some));
        }
        places.truncate(MOST_HUNKS);
        places.extend(places.is_empty().then_some(None));
        self.places.extend(places.into_iter().map(|lines| Place { path: path.clone(), lines, is_edit: true }));
        self.actions
            .extend(Action::of(&added, &removed, path.as_str()).map(|it| it.doing(deeds::of_file(path, is_new))));
    }

    pub fn is_empty(&self) -> bool {
        self.questions.is_empty() && self.actions.is_empty() && self.places.is_empty()
    }
}

/// The lines that a command's `s/old/new/` would change, where `old` is plain text and on few lines.
fn lines_quoted(command: &str, text: &str) -> Vec<Lines> {
    let substitution = |(at, _): (usize, &str)| {
        let mut rest = command[at + 1..].chars();
        let mark = rest.next().filter(|mark| "/|#,@".contains(*mark))?;
        let is_start = command[..at].ends_with([' ', '\'', '"', ';']);
        let old = rest.as_str().split_once(mark).filter(|(_, new)| is_start && new.contains(mark))?.0;
        Some(old.trim_matches(['^', '$']).replace("\\b", "").replace('\\', "")).filter(|old| !old.trim().is_empty())
    };
    let olds: Vec<String> = command.match_indices('s').filter_map(substitution).take(MOST_HUNKS).collect();
    let changed = (1..).zip(text.lines()).filter(|(_, line)| olds.iter().any(|old| line.contains(old)));
    let lines: Vec<Lines> = changed.map(|(line, _)| Lines { first: line, last: line }).take(MOST_HUNKS + 1).collect();
    if lines.len() > MOST_HUNKS { Vec::new() } else { lines }
}

/// A bare command is read as a hook reads it, for the files that it shows or writes and whether it does more than look.
fn whole_step(step: &Step) -> Cow<'_, Step> {
    match step.command.as_deref().filter(|_| step.paths().next().is_none()) {
        Some(command) => Cow::Owned(tools::shell_step(command)),
        None => Cow::Borrowed(step),
    }
}

/// A short prompt whole, and of a long one what it asks.
pub(super) fn topic_of(prompt: &str, question: &str) -> String {
    clip(&redact(if prompt.chars().count() < TOPIC_CHARS { prompt.trim() } else { question }), TOPIC_CHARS)
}

impl Action {
    fn of_command(command: &str) -> Option<Self> {
        Some(Self::of(command, "", "")?.doing(deeds::of_command(command)))
    }

    fn doing(mut self, deed: Option<&str>) -> Self {
        let Some(deed) = deed else { return self };
        let new: Vec<String> = key_words(deed).into_iter().filter(|word| !self.words.contains(word)).collect();
        self.words.splice(..0, new);
        Self { text: format!("{deed}: {}", self.text), ..self }
    }

    fn of(added: &str, removed: &str, path: &str) -> Option<Self> {
        let [added, removed] = [added, removed].map(|text| redact(&text[..text.floor_char_boundary(WORDS_BYTES)]));
        let (new, old) = (key_words(&added), key_words(&removed));
        let only = |these: &[String], those: &[String]| -> Vec<String> {
            let those: HashSet<&String> = those.iter().collect();
            these.iter().filter(|word| !those.contains(word)).cloned().collect()
        };
        let text = clip(if added.trim().is_empty() { removed.trim() } else { added.trim() }, ACTION_CHARS);
        let words = [only(&new, &old), only(&old, &new)].concat();
        let (kept_words, path_words) = (only(&new, &words), key_words(path));
        (!new.is_empty() || !old.is_empty()).then(|| Self {
            text,
            words,
            kept_words,
            path: path.to_owned(),
            path_words,
        })
    }
}

/// Two texts without most of the lines that both start and end with, and how many were cut from the start.
fn without_common_lines(texts: [&str; 2]) -> ([&str; 2], u32) {
    /// A diff finds its bearings in them.
    const KEPT: usize = 40;
    let [old, new] = texts.map(|text| text.split_inclusive('\n'));
    let common = |pairs: &mut dyn Iterator<Item = (&str, &str)>| -> Vec<usize> {
        pairs.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).collect()
    };
    let mut head = common(&mut old.zip(new));
    let [old, new] = texts.map(|text| text[head.iter().sum()..].split_inclusive('\n'));
    let mut tail = common(&mut old.rev().zip(new.rev()));
    [&mut head, &mut tail].into_iter().for_each(|lines| lines.truncate(lines.len().saturating_sub(KEPT)));
    (texts.map(|text| &text[head.iter().sum()..text.len() - tail.iter().sum::<usize>()]), head.len() as u32)
}

/// The lines that one edit really changes, without those that it only quotes to find its place.
#[derive(Debug, PartialEq)]
struct Change {
    /// Each line trimmed.
    added: String,
    removed: String,
    /// In the file as it is. Empty if the edit's place is not found there.
    lines: Vec<Lines>,
}

impl Change {
    /// `file` is the text on disk, from before the edit or from after it.
    fn of(file: &str, edit: &FileEdit) -> Self {
        let [file, old, new] = [file, &edit.old, &edit.new].map(|text| text.replace("\r\n", "\n"));
        let is_done = !new.is_empty() && file.contains(&new) && (new.contains(&old) || !file.contains(&old));
        let (before, after, is_placed) = match (old.is_empty(), is_done) {
            (true, _) if new.is_empty() || new == file => (String::new(), new, false),
            (true, _) => (file.clone(), new, !file.is_empty()),
            (false, true) => (file.replacen(&new, &old, 1), file, true),
            (false, false) if file.contains(&old) => (file.clone(), file.replacen(&old, &new, 1), true),
            (false, false) => (old.clone(), new, false),
        };
        // An edit is a small part of a long file, and a diff weighs every line that it is given.
        let ([before, after], skipped) = without_common_lines([&before, &after]);
        let part = |text: &str, (first, count): (u32, u32)| -> String {
            let lines = text.lines().skip(first.saturating_sub(1) as usize).take(count as usize);
            lines.map(|line| format!("{}\n", line.trim())).collect()
        };
        let mut change = Self { added: String::new(), removed: String::new(), lines: Vec::new() };
        for hunk in hunks(before, after).into_iter().take(8 * MOST_HUNKS) {
            change.added += &part(after, hunk.after);
            change.removed += &part(before, hunk.before);
            let (first, count) = if is_done && !old.is_empty() { hunk.after } else { hunk.before };
            // For lines that are only added, this is the line that they follow.
            let first = (first + skipped).max(1);
            change.lines.extend(is_placed.then_some(Lines { first, last: first + count.saturating_sub(1) }));
        }
        change
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "def a():\n    return 1\n\ndef b():\n    x = 2\n    return x\n";

    fn change(file: &str, old: &str, new: &str) -> (String, String, Vec<(u32, u32)>) {
        let change = Change::of(file, &FileEdit { path: String::new(), old: old.into(), new: new.into() });
        (change.added, change.removed, change.lines.iter().map(|lines| (lines.first, lines.last)).collect())
    }

    #[test]
    fn an_edit_is_the_same_before_and_after_it_is_made() {
        let (old, new) = ("def b():\n    x = 2\n", "def b():\n    x = 3\n");
        let wanted = ("x = 3\n".to_owned(), "x = 2\n".to_owned(), vec![(5, 5)]);
        assert_eq!(change(FILE, old, new), wanted);
        assert_eq!(change(&FILE.replace(old, new), old, new), wanted);
        assert_eq!(change(&FILE.replace('\n', "\r\n"), old, new), wanted);
        assert_eq!(change(FILE, "", &FILE.replace(old, new)), wanted, "a whole file that is written again");
    }

    #[test]
    fn lines_keep_their_numbers_in_a_long_file() {
        let long = |changed| (1..=300).map(|n| format!("x{n} = {}\n", u8::from(n == changed))).collect::<String>();
        for line in [1, 40, 41, 42, 150, 300] {
            let (added, removed) = (format!("x{line} = 1\n"), format!("x{line} = 0\n"));
            assert_eq!(change(&long(0), "", &long(line)), (added.clone(), removed.clone(), vec![(line, line)]));
            assert_eq!(change(&long(0), &removed, &format!("{removed}y\n")).2, [(line, line)]);
        }
    }

    #[test]
    fn new_lines_and_new_files() {
        assert_eq!(
            change(FILE, "    x = 2\n", "    x = 2\n    y = 4\n"),
            ("y = 4\n".into(), String::new(), vec![(5, 5)])
        );
        assert_eq!(change("", "", "import os\n"), ("import os\n".into(), String::new(), vec![]));
        assert_eq!(change(FILE, "not there", "nor this"), ("nor this\n".into(), "not there\n".into(), vec![]));
    }

    #[test]
    fn a_substitution_is_placed_by_the_text_that_it_replaces() {
        let at = |command| lines_quoted(command, FILE).iter().map(|lines| lines.first).collect::<Vec<_>>();
        assert_eq!(at("sed -i 's/x = 2/x = 3/' src/a.py"), [5]);
        assert_eq!(at(r#"perl -pi -e "s|^def a\(|def c(|; s/\breturn x$/pass/" a.py"#), [1, 6]);
        assert_eq!(at("sed -i 3d tests/x/a.py"), [0; 0]);
    }

    #[test]
    fn an_action_has_the_words_that_differ() {
        let action = Action::of("return orjson.loads(s)", "return json.loads(s)", "web/app.py").unwrap();
        assert_eq!((action.words, action.path_words.len()), (vec!["orjson".to_owned(), "json".to_owned()], 3));
        assert!(Action::of("  }\n", "", "a.rs").is_none());
    }
}
