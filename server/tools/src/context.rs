//! The tools that browse, search and add to the context tree.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tacit_engine::{
    Call, Engine,
    library::{self, Import, Imported, Imports},
    recall::{self, Recall},
    search,
    tree::{self},
    why,
};
use tacit_model::{Anchor, Error, FileEdit, Result, Step};

use crate::{
    MOST_RESULTS, default_count, given, noting_cap,
    shown::{Shown, answer},
    tool::{Effect, Tool},
};

/// Hosts cut a longer answer themselves, and say nothing of how to get the rest.
const PAGE_CHARS: usize = 20_000;

/// List a folder of the context tree: notes, contexts, code, skills, instructions, resources, library.
#[derive(Deserialize, JsonSchema)]
pub struct List {
    /// An address, or a path such as `notes/decisions`. Empty is the project.
    #[serde(default)]
    address: String,
    /// From the page before.
    #[serde(default)]
    cursor: String,
}

impl Tool for List {
    const TITLE: &str = "List a folder";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let page = tree::list(
            engine,
            call,
            tacit_engine::tree::List {
                address: given(&self.address),
                cursor: given(&self.cursor),
                ..Default::default()
            },
        )?;
        answer(json!({"items": Shown::all(&page.items), "cursor": page.cursor}))
    }
}

/// Read one item whole.
#[derive(Deserialize, JsonSchema)]
pub struct Open {
    /// An address or an id.
    address: String,
    /// Where to go on in a long text.
    #[serde(default)]
    offset: usize,
}

impl Tool for Open {
    const TITLE: &str = "Read an item";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        tree::read(engine, call, &self.address).and_then(|read| page(&read.item, &read.text, self.offset))
    }
}

/// A line of JSON on the item, then its text as it is, from the character `offset`.
pub fn page(item: &tacit_model::Item, text: &str, offset: usize) -> Result<String> {
    let (total, end) = (text.chars().count(), offset.saturating_add(PAGE_CHARS));
    if offset > total {
        return Err(Error::invalid(
            format!("the text has only {total} characters"),
            "Use the `next_offset` of the page before.",
        ));
    }
    let heading = answer(json!({"item": Shown::with_text(item, ""), "next_offset": (end < total).then_some(end)}))?;
    Ok(format!("{heading}\n\n{}", text.chars().skip(offset).take(PAGE_CHARS).collect::<String>()))
}

/// Search all that is known here by meaning, words or symbol: notes, ADRs, documents, code and pieces of earlier
/// chats. Gives the passages that match.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    query: String,
    /// Only in this folder or address, such as `code`, `library` or `sessions`. Commits are found only in `history`.
    #[serde(default)]
    within: String,
    #[serde(default = "default_count")]
    k: usize,
}

impl Tool for Search {
    const TITLE: &str = "Search everything";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let (within, limit) = (given(&self.within), Some(self.k.min(MOST_RESULTS)));
        let found = search::search(
            engine,
            call,
            tacit_engine::search::Search { query: self.query, within, limit, ..Default::default() },
        )?;
        let notice = noting_cap(self.k, found.items.len(), found.notice);
        answer(json!({"items": Shown::all(&found.items), "mode": found.mode, "notice": notice}))
    }
}

/// Put a document in the user's library, to be searched and recalled.
#[derive(Deserialize, JsonSchema)]
pub struct Ingest {
    /// A file or folder of this checkout, or a public HTTPS page.
    path: String,
    #[serde(default)]
    title: String,
}

impl Tool for Ingest {
    const TITLE: &str = "Import a document";
    const EFFECT: Effect = Effect::Fetches;

    fn paths(&mut self) -> &mut [String] {
        std::slice::from_mut(&mut self.path)
    }

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let (imported, refused) = match library::import(
            engine,
            call,
            Import { source: self.path, title: given(&self.title), ..Import::default() },
        )? {
            Imports::One(imported) => (vec![*imported], Vec::new()),
            Imports::Folder(folder) => (folder.items, folder.refused),
        };
        let shown = |Imported { item, change, notices, .. }: &Imported| json!({"outcome": change, "title": item.title, "address": item.address, "notices": notices});
        let items: Vec<_> = imported.iter().take(MOST_RESULTS).map(shown).collect();
        answer(json!({"count": imported.len(), "items": items, "refused": refused}))
    }
}

/// Why is this code as it is? Gives the notes, ADRs and commits behind it. Ask before you change or remove what looks
/// odd. With an edit, command or error, gives the team's rules that it runs into.
#[derive(Deserialize, JsonSchema)]
pub struct Why {
    /// `path`, `path#Class.method`, `path:line`, a symbol's name or a question.
    #[serde(default)]
    target: String,
    /// An edit of `target`: `new` replaces `old`.
    #[serde(default)]
    old: String,
    #[serde(default)]
    new: String,
    #[serde(default)]
    command: String,
    /// What it printed when it failed.
    #[serde(default)]
    error: String,
    /// What the user asked for.
    #[serde(default)]
    task: String,
}

impl Tool for Why {
    const TITLE: &str = "Explain code";
    const EFFECT: Effect = Effect::Reads;

    fn paths(&mut self) -> &mut [String] {
        if self.target.is_empty() { &mut [] } else { std::slice::from_mut(&mut self.target) }
    }

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let Self { target, old, new, command, error, task } = self;
        let is_edit = !(old.is_empty() && new.is_empty());
        if given(&target).is_none()
            && (is_edit || [&command, &error, &task].into_iter().all(|part| given(part).is_none()))
        {
            return Err(Error::invalid("no target was given", "Name the code as `target`, or give a `command`."));
        }
        if given(&target).is_some() && !is_edit && given(&command).or(given(&error)).is_none() {
            let why = why::why(engine, call, &target)?;
            return answer(json!({"about": why.about, "items": Shown::all(&why.items), "notice": why.notice}));
        }
        let path = given(Anchor::split(&target).0);
        let edits = Vec::from_iter(path.clone().filter(|_| is_edit).map(|path| FileEdit { path, old, new }));
        let step = Step { edits, command: given(&command), reads: Vec::new() };
        let request =
            Recall { prompt: task, step, error: given(&error), files: Vec::from_iter(path), ..Recall::default() };
        let recalled = recall::recall(engine, call, request)?;
        answer(json!({"items": Shown::all(&recalled.items), "notice": recalled.notice}))
    }
}
