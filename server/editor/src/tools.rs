//! The tools that an editor's own agent can call. They act with an agent's rights.
//!
//! A tool's type holds its input, and that type's doc comments are what the model reads. After a change, run
//! `scripts/generate`.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tacit_engine::{Call, Catalog, memory, recall, search, tree, why};
use tacit_model::{Code, Error, FileEdit, FileRead, Item, Kind, Result, Step};
use tacit_text::{clip, one_line};

use crate::ToolParams;

/// More of one item would crowd out the task.
const LONGEST_TEXT: usize = 20_000;

pub(crate) const TOOLS: &[Listed] = &[
    Listed::of::<Recall>("tacit_recall", "Recall what the team knows"),
    Listed::of::<Search>("tacit_search", "Search the project's knowledge"),
    Listed::of::<Open>("tacit_open", "Read a Tacit item"),
    Listed::of::<Why>("tacit_why", "Ask why code is as it is"),
    Listed::of::<Remember>("tacit_remember", "Remember for later"),
];

trait Tool: DeserializeOwned + JsonSchema {
    fn run(self, catalog: &Catalog, call: &Call) -> Result<String>;
}

#[cfg_attr(not(test), expect(dead_code, reason = "only the manifest needs the title and the schema"))]
pub(crate) struct Listed {
    pub name: &'static str,
    pub title: &'static str,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
    run: fn(&Catalog, &Call, &Value) -> Result<String>,
}

impl Listed {
    const fn of<T: Tool>(name: &'static str, title: &'static str) -> Self {
        Self { name, title, schema: T::json_schema, run: |catalog, call, input| read::<T>(input)?.run(catalog, call) }
    }
}

pub fn ui_tool(catalog: &Catalog, call: &Call, ToolParams { name, input, .. }: &ToolParams) -> Result<String> {
    let unknown = || Error::new(Code::NotFound, format!("there is no tool {name}"), "Update Tacit and its extension.");
    (TOOLS.iter().find(|tool| tool.name == name).ok_or_else(unknown)?.run)(catalog, call, input)
}

fn read<T: DeserializeOwned>(input: &Value) -> Result<T> {
    T::deserialize(input).map_err(|cause| Error::invalid(cause.to_string(), "Follow the tool's input schema."))
}

/// Returns the few decisions, traps and lessons that this project's team has recorded and that bear on a task, or
/// nothing. Call it before you plan a change, and again with the edits or the command that you are about to make or run.
#[derive(Deserialize, JsonSchema)]
struct Recall {
    /// The task, in the user's words.
    #[serde(default)]
    #[schemars(!default)]
    prompt: String,
    /// Changes that you are about to make. Without old, new is the whole file.
    #[serde(default)]
    #[schemars(schema_with = "edits")]
    edits: Vec<FileEdit>,
    /// Files that you have read, with lines such as 10-20 for a part.
    #[serde(default)]
    #[schemars(schema_with = "reads")]
    reads: Vec<FileRead>,
    /// A shell command that you are about to run, or that failed.
    command: Option<String>,
    /// What the failed command printed.
    error: Option<String>,
}

fn edits(_: &mut SchemaGenerator) -> Schema {
    files_with(&["old", "new"])
}

fn reads(_: &mut SchemaGenerator) -> Schema {
    files_with(&["lines"])
}

fn files_with(optional: &[&str]) -> Schema {
    let fields: Value = ["path"].iter().chain(optional).map(|name| (*name, json!({ "type": "string" }))).collect();
    json_schema!({ "type": "array", "items": { "type": "object", "properties": fields, "required": ["path"] } })
}

impl Tool for Recall {
    fn run(self, catalog: &Catalog, call: &Call) -> Result<String> {
        let Self { prompt, edits, reads, command, error } = self;
        let request = recall::Recall { prompt, step: Step { reads, edits, command }, error, ..Default::default() };
        let text = recall::recall(catalog, call, request)?.text;
        Ok(if text.is_empty() { listed(&[]) } else { text })
    }
}

/// Searches the project's decisions, notes, documents and code by words and by meaning. Each result has an address for
/// tacit_open.
#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Words, a symbol or a question.
    query: String,
    /// Optional folder: memories, contexts, library or code.
    #[serde(rename = "in")]
    within: Option<String>,
}

impl Tool for Search {
    fn run(self, catalog: &Catalog, call: &Call) -> Result<String> {
        let request = search::Search { query: self.query, within: self.within, ..Default::default() };
        Ok(listed(&search::search(catalog, call, request)?.items))
    }
}

/// Returns the whole text of one item that another Tacit tool named.
#[derive(Deserialize, JsonSchema)]
struct Open {
    /// A tacit:// address or a record's id.
    address: String,
}

impl Tool for Open {
    fn run(self, catalog: &Catalog, call: &Call) -> Result<String> {
        let document = tree::read(catalog, call, &self.address)?;
        Ok(format!("{}\n\n{}", heading(&document.item), clip(&document.text, LONGEST_TEXT)))
    }
}

/// Returns the decisions and commits that explain a file or a symbol. Call it before you change code that looks wrong
/// or needless.
#[derive(Deserialize, JsonSchema)]
struct Why {
    /// PATH, PATH:LINE or PATH#Symbol, from the top of the project.
    target: String,
}

impl Tool for Why {
    fn run(self, catalog: &Catalog, call: &Call) -> Result<String> {
        Ok(listed(&why::why(catalog, call, &self.target)?.items))
    }
}

/// Saves one lasting fact for the team, labelled as an agent's: a choice with what was rejected, a hard limit, a trap or
/// a house rule. Most turns save nothing. Never save a secret, passing state or what the code shows.
#[derive(Deserialize, JsonSchema)]
struct Remember {
    /// One fact, with its reason.
    text: String,
    #[serde(default)]
    #[schemars(schema_with = "kinds")]
    kind: Option<Kind>,
    /// Each PATH or PATH#Symbol that it is about.
    #[serde(default)]
    anchors: Vec<String>,
}

fn kinds(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "string", "enum": Kind::ALL })
}

impl Tool for Remember {
    fn run(self, catalog: &Catalog, call: &Call) -> Result<String> {
        let Self { text, kind, anchors } = self;
        let written = memory::remember(catalog, call, memory::Remember { text, kind, anchors, ..Default::default() })?;
        let others = match written.contradicts.as_slice() {
            [] => String::new(),
            others => format!("\nIt may contradict:\n{}", listed(others)),
        };
        if written.is_held() {
            return Ok(format!("Not kept yet: it waits for the user as a proposal. Tell them of both.{others}"));
        }
        let done = match written.item.details.proposal.is_some() {
            true => "Already known, and the change is proposed to the user",
            false if written.created => "Remembered",
            false => "Already known",
        };
        let twin = written.twin.map(|twin| format!("\nAn earlier note says nearly the same: {}", heading(&twin)));
        Ok(format!("{done}: {}{}{others}", heading(&written.item), twin.unwrap_or_default()))
    }
}

fn heading(item: &Item) -> String {
    let place = item.path.as_ref().zip(item.line).map(|(path, line)| format!("{path}:{line}"));
    let stale = item.stale.as_ref().map(|reason| format!("may be stale: {reason}"));
    let notes = [place, Some(item.byline()), stale, Some(item.address.to_string())];
    let notes: Vec<_> = notes.into_iter().flatten().filter(|note| !note.is_empty()).collect();
    one_line(&format!("{}: {} ({})", item.kind, item.title, notes.join("; ")))
}

fn listed(items: &[Item]) -> String {
    if items.is_empty() {
        return "Nothing is known about this.".to_owned();
    }
    let entry =
        |item: &Item| format!("- {}\n  {}\n", heading(item), one_line(item.snippet.as_ref().unwrap_or(&item.summary)));
    items.iter().map(entry).collect()
}
