//! An action's inputs as a document to fill in, since LSP has no input box.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tacit_editor::{Control, Input, Invocation, Value};
use tacit_model::{Code, Error, Id, Result, Revision};
use tacit_text::{one_line, printable, slug};

use super::ask::labelled;

const PREFIX: &str = tacit_engine::pages::DRAFT_PREFIX;

/// What a draft asks. It is kept in a file beside the draft, because editors restart their servers at will.
#[derive(Serialize, Deserialize)]
pub struct Draft {
    title: String,
    invocation: Invocation,
    /// The file that it is about as it was then, since its lines may move before the draft is submitted.
    pub code: Option<String>,
    opening: String,
    slots: Vec<Slot>,
}

#[derive(Serialize, Deserialize)]
struct Slot {
    name: String,
    label: String,
    /// The line that the answer is written under.
    marker: String,
    required: bool,
    shape: Shape,
}

#[derive(Serialize, Deserialize)]
enum Shape {
    Line,
    Text,
    Path,
    /// Boxes to tick: each one's label and value.
    Boxes {
        options: Vec<(String, String)>,
        many: bool,
    },
    Consent {
        verb: String,
    },
}

impl Draft {
    /// With the text to show.
    pub fn new(title: &str, invocation: Invocation, inputs: &[&Input]) -> (Self, String) {
        let opening = comment(&format!("{}: fill this in and save it.", title.trim_end_matches(['.', '…'])));
        let answers: Vec<(Shape, String)> = inputs.iter().map(|input| blank(input)).collect();
        let mut taken: String = answers.iter().map(|(_, answer)| answer.as_str()).collect();
        let mut text = format!("{opening}\n");
        let mut slots = Vec::new();
        for (input, (shape, answer)) in inputs.iter().zip(answers) {
            let mut question =
                [input.label.as_str(), shape.advice(), if input.required { "" } else { "(optional)" }].join(" ");
            if !input.hint.is_empty() {
                question = format!("{question} · {}", input.hint);
            }
            // A text that is being edited may hold anything, our marker included.
            while taken.contains(&comment(&question)) {
                question.push('.');
            }
            let marker = comment(&question);
            taken.push_str(&marker);
            text.push_str(&format!("\n{marker}\n{}\n", answer.trim_end()));
            slots.push(Slot {
                name: input.name.clone(),
                label: input.label.clone(),
                marker,
                required: input.required,
                shape,
            });
        }
        (Self { title: title.to_owned(), invocation, code: None, opening, slots }, text)
    }

    /// Picks the path for its text.
    pub fn keep(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(format!("{PREFIX}{}-{}.md", slug(&self.title), Id::random()?));
        self.write(&path).map(|()| path)
    }

    /// Makes it about its item as that is now, once the person has been told of a change.
    pub fn catch_up(path: &Path, revision: Option<Revision>) -> Result<()> {
        let mut draft = Self::at(path)?;
        draft.invocation.target.revision = revision;
        draft.write(path)
    }

    fn write(&self, path: &Path) -> Result<()> {
        tacit_disk::write_atomic(&beside(path), &serde_json::to_vec(self).map_err(Error::internal)?)
    }

    pub fn is_at(path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(PREFIX) && name.ends_with(".md") && !name.contains('~')
    }

    pub fn at(path: &Path) -> Result<Self> {
        let kept = fs::read(beside(path)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        kept.ok_or_else(|| {
            Error::new(Code::NotFound, "this draft was already submitted or discarded", "Run the action again.")
        })
    }

    pub fn remove(path: &Path) -> Result<()> {
        // The path may come from the client, and only a draft is ours to remove.
        Self::at(path)?;
        tacit_disk::remove(&beside(path))?;
        tacit_disk::remove(path)
    }

    /// The invocation with the answers in `text`. Relative paths start at `root`.
    pub fn answered(&self, text: &str, root: &Path) -> Result<Invocation> {
        let mut answers: Vec<Option<Vec<&str>>> = vec![None; self.slots.len()];
        // What is above every marker belongs to the first question, so that nothing typed is dropped.
        let mut current = 0;
        for line in text.lines().filter(|line| line.trim() != self.opening) {
            let marked = self.slots.iter().position(|slot| slot.marker == line.trim());
            current = marked.unwrap_or(current);
            if let Some(lines) = answers.get_mut(current) {
                lines.get_or_insert_default().extend(marked.is_none().then_some(line));
            }
        }
        let mut invocation = self.invocation.clone();
        for (slot, lines) in self.slots.iter().zip(answers) {
            let lines = lines.or_else(|| (self.slots.len() == 1).then(Vec::new)).ok_or_else(|| {
                Error::invalid(
                    format!("the line for {:?} is gone", slot.label),
                    format!("Put this back: {}", slot.marker),
                )
            })?;
            invocation = invocation.with(&slot.name, slot.read(&lines, root)?);
        }
        Ok(invocation)
    }
}

impl Shape {
    fn advice(&self) -> &'static str {
        match self {
            Self::Line | Self::Text => "",
            Self::Path => "(a path)",
            Self::Boxes { many: true, .. } => "(mark any with x)",
            Self::Boxes { .. } => "(mark one with x)",
            Self::Consent { .. } => "(mark with x to agree)",
        }
    }
}

impl Slot {
    fn read(&self, lines: &[&str], root: &Path) -> Result<Value> {
        let refused =
            |why: &str| Error::invalid(format!("{:?} {why}", self.label), "Change the draft and save it again.");
        let is_ticked = |label: &str| lines.iter().any(|line| marked(line) == Some((true, label)));
        let labels: Vec<&String> = match &self.shape {
            Shape::Boxes { options, .. } => options.iter().map(|(label, _)| label).collect(),
            Shape::Consent { verb } => vec![verb],
            Shape::Line | Shape::Text | Shape::Path => Vec::new(),
        };
        let is_box = |line: &&str| marked(line).is_some_and(|(_, label)| labels.iter().any(|known| *known == label));
        if !labels.is_empty() && !lines.iter().all(|line| line.trim().is_empty() || is_box(line)) {
            let hint = "Move that text under the question that it answers, and save again.";
            return Err(Error::invalid(format!("{:?} has a line that is none of its boxes", self.label), hint));
        }
        let first = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or(lines.len());
        let text = lines[first..].join("\n");
        let value = match &self.shape {
            Shape::Line => Value::Text(one_line(&text)),
            Shape::Text => Value::Text(text.trim_end().to_owned()),
            Shape::Path if text.is_empty() => Value::Text(text),
            Shape::Path => Value::Text(typed_path(&text, root).to_string_lossy().into_owned()),
            Shape::Consent { verb } if is_ticked(verb) => Value::Yes(true),
            Shape::Consent { .. } => return Err(refused("is not marked")),
            Shape::Boxes { options, many } => {
                let chosen = options.iter().filter(|(label, _)| is_ticked(label));
                let mut values: Vec<String> = chosen.map(|(_, value)| value.clone()).collect();
                match many {
                    true => Value::Many(values),
                    false if values.len() > 1 => return Err(refused("takes only one mark")),
                    false => Value::Text(values.pop().unwrap_or_default()),
                }
            }
        };
        let is_blank = matches!(&value, Value::Text(text) if text.is_empty()) || value == Value::Many(Vec::new());
        if self.required && is_blank { Err(refused("needs an answer")) } else { Ok(value) }
    }
}

/// An input's shape, and its answer before the person has typed.
fn blank(input: &Input) -> (Shape, String) {
    let defaults = match &input.default {
        Some(Value::Text(text)) => std::slice::from_ref(text),
        Some(Value::Many(texts)) => texts,
        _ => &[],
    };
    match &input.control {
        Control::Text => (Shape::Line, defaults.concat()),
        Control::LongText { .. } => (Shape::Text, defaults.concat()),
        Control::File { .. } => (Shape::Path, defaults.concat()),
        Control::Confirm { verb } => (Shape::Consent { verb: verb.clone() }, format!("- [ ] {verb}")),
        Control::Choice { options, many } => {
            let options = labelled(options);
            let tick = |value| if defaults.contains(value) { 'x' } else { ' ' };
            let boxes = options.iter().map(|(label, value)| format!("- [{}] {label}\n", tick(value))).collect();
            (Shape::Boxes { options, many: *many }, boxes)
        }
    }
}

/// Whether a line such as `- [x] label` is ticked, and its label.
fn marked(line: &str) -> Option<(bool, &str)> {
    let (mark, label) = line.trim_start_matches([' ', '\t', '-', '*']).strip_prefix('[')?.split_once(']')?;
    Some((mark.trim().eq_ignore_ascii_case("x"), label.trim()))
}

fn typed_path(text: &str, root: &Path) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    let in_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| root.join(text))
}

fn comment(text: &str) -> String {
    format!("<!-- {} -->", printable(&one_line(text)).replace('>', "›"))
}

fn beside(path: &Path) -> PathBuf {
    path.with_extension("json")
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tacit_editor::{Choice, Pick, Target};

    use super::*;

    fn draft(inputs: &[Input]) -> (Draft, String) {
        Draft::new("Try…", Invocation::new("try", Target::default()), &inputs.iter().collect::<Vec<_>>())
    }

    fn answers(draft: &Draft, text: &str) -> serde_json::Value {
        draft.answered(text, Path::new("shop")).map_or_else(|error| json!(error.message), |done| json!(done.values))
    }

    #[test]
    fn every_kind_of_input_is_asked_and_read() {
        let colours = || ["red", "green"].map(|colour| Choice::new(colour, "Colour", ""));
        let (draft, text) = draft(&[
            Input::text("title", "Title").optional().hint("A few words"),
            Input::long_text("text", "Text", "md").default("  indented\n\n<!-- Source (a path) -->"),
            Input::file("source", "Source", Pick::File, &[]).default("\"a b.pdf\""),
            Input::choice("one", "One", colours()).default("red"),
            Input::choices("any", "Any", colours()).optional(),
            Input::confirm("Sure?", "Do it"),
        ]);
        assert_eq!(answers(&draft, &text), "\"Sure?\" is not marked");
        assert_eq!(answers(&draft, &text.replace("[ ]", "[x]")), "\"One\" takes only one mark");
        let typed = text.replace("- [ ] Do it", "* [X ]  Do it").replace("words -->\n", "words -->\nTwo\nlines");
        let expected = json!({
            "title": "Two lines", "text": "  indented\n\n<!-- Source (a path) -->", "source": Path::new("shop").join("a b.pdf"),
            "one": "red", "any": [], "confirm": true,
        });
        assert_eq!(answers(&draft, &typed), expected);
        assert_eq!(answers(&draft, &typed.replace('\n', "\r\n")), expected);
        assert_eq!(answers(&draft, &format!("{typed}And a reason.")), "\"Sure?\" has a line that is none of its boxes");
        assert_eq!(answers(&draft, &typed.replace("<!-- Text -->", "")), "the line for \"Text\" is gone");
    }

    #[test]
    fn a_single_answer_needs_no_marker() {
        let (draft, text) = draft(&[Input::long_text("text", "Text", "md")]);
        assert_eq!(answers(&draft, &text), "\"Text\" needs an answer");
        assert_eq!(answers(&draft, ""), "\"Text\" needs an answer");
        assert_eq!(answers(&draft, "All of it.\n"), json!({"text": "All of it."}));
        assert_eq!(answers(&draft, &format!("Above.{}", text.replacen('<', "\n<", 1))), json!({"text": "Above."}));
    }
}
