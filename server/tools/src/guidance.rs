//! The tools for the brief, skills and journals.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tacit_engine::{Call, Engine, brief, contexts, guidance};
use tacit_model::Result;

use crate::{
    context::page,
    given,
    shown::{Shown, answer},
    tool::{Effect, Tool},
};

/// Get what to know before a task: the team's contexts, pinned notes, and what bears on a topic and files.
#[derive(Deserialize, JsonSchema)]
pub struct Brief {
    #[serde(default)]
    topic: String,
    #[serde(default)]
    files: Vec<String>,
    /// In characters. 0 is the user's setting.
    #[serde(default)]
    budget: usize,
    /// Also rewrite `.tacit-context.md`, which git ignores.
    #[serde(default)]
    write_file: bool,
}

impl Tool for Brief {
    const TITLE: &str = "Get the brief";
    const EFFECT: Effect = Effect::Writes;

    fn paths(&mut self) -> &mut [String] {
        &mut self.files
    }

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let max_chars = Some(self.budget).filter(|budget| *budget > 0);
        let request =
            tacit_engine::brief::Brief { topic: self.topic, files: self.files, max_chars, ..Default::default() };
        let written = self.write_file.then(|| brief::write_brief(engine, call, &request)).transpose()?;
        let wrote = written.map(|written| format!("\n\nWrote {}.", written.file.display())).unwrap_or_default();
        // The file's own text lacks the private records.
        let brief = brief::brief(engine, call, &request)?;
        Ok(given(&brief.text).unwrap_or_else(|| "There is nothing to brief you on within this budget.".to_owned())
            + &wrote)
    }
}

/// Read a skill: instructions for one kind of task. With no name, list the skills.
#[derive(Deserialize, JsonSchema)]
pub struct ReadSkill {
    #[serde(default)]
    name: String,
    /// Another file of the skill, by its path there.
    #[serde(default)]
    file: String,
    #[serde(default)]
    offset: usize,
}

impl Tool for ReadSkill {
    const TITLE: &str = "Read a skill";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        match given(&self.name) {
            Some(name) => guidance::read_skill(engine, call, &name, given(&self.file).as_deref())
                .and_then(|read| page(&read.item, &read.text, self.offset)),
            None => answer(json!({"items": Shown::all(&guidance::skills(engine, call)?)})),
        }
    }
}

/// Add an entry to a journal in `contexts`, such as a log of incidents.
#[derive(Deserialize, JsonSchema)]
pub struct AppendToJournal {
    /// The journal's.
    name: String,
    text: String,
    #[serde(default)]
    title: String,
    /// Any word, such as `incident`.
    #[serde(default, rename = "type")]
    entry_type: String,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    source: String,
    /// A ticket's number or a URL there.
    #[serde(default)]
    source_ref: String,
}

impl Tool for AppendToJournal {
    const TITLE: &str = "Append to a journal";
    const EFFECT: Effect = Effect::Writes;

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let [title, entry_type, source, source_ref] =
            [self.title, self.entry_type, self.source, self.source_ref].map(|text| given(&text));
        let Self { name, text, tags, .. } = self;
        let request = tacit_engine::contexts::AppendToJournal {
            name,
            text,
            title,
            entry_type,
            tags,
            source,
            source_ref,
            ..Default::default()
        };
        answer(
            json!({"outcome": "written", "item": Shown::brief(&contexts::append_to_journal(engine, call, request)?)}),
        )
    }
}
