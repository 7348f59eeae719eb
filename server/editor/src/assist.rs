//! Recall and tools for an editor's chat, and what its status bar says.

use tacit_engine::{
    Call, Catalog, Engine, meaning,
    recall::{self, Recall},
    sync,
};
use tacit_model::{Code, Error, Result};
use tacit_tools::TOOLS;

use crate::{LastRecall, Node, RecallParams, Recalled, Status, ToolParams, meaning::sync_label, without_terminal};

pub fn ui_recall(catalog: &Catalog, call: &Call, params: &RecallParams) -> Result<Recalled> {
    let files = params.files.iter().filter_map(|file| catalog.project()?.relative(file));
    let files = files.filter(|path| !path.is_empty()).map(|path| path.to_string()).collect();
    // No chat id: an editor's chat keeps none of our text between turns, so each needs its own.
    let recalled = recall::recall(catalog, call, Recall { prompt: params.prompt.clone(), files, ..Recall::default() })?;
    Ok(Recalled { nodes: recalled.items.iter().map(Node::from).collect(), text: recalled.text })
}

pub fn ui_tool(engine: &Engine, call: &Call, ToolParams { name, input, .. }: ToolParams) -> Result<String> {
    let unknown = || Error::new(Code::NotFound, format!("there is no tool {name}"), "Update Tacit and its extension.");
    TOOLS.iter().find(|tool| tool.editor_name == Some(&name)).ok_or_else(unknown)?.call(engine, call, input)
}

/// Asked every few seconds, so it touches no index.
pub fn ui_status(catalog: &Catalog, call: &Call) -> Result<Status> {
    let last_recall = recall::last_recall(catalog);
    let trouble = last_recall.as_ref().and_then(|trace| trace.fallback.clone());
    let mode = if meaning::has_whole_model(catalog) {
        "Searches by words and meaning"
    } else {
        "Searches by words only: no model yet"
    };
    Ok(Status {
        lines: [mode.to_owned(), format!("Sync with agents is {}", sync_label(sync::sync_mode(catalog)))]
            .into_iter()
            .chain(trouble.map(|cause| without_terminal(&format!("In the last recall: {cause}"))))
            .collect(),
        last_recall: last_recall.map(|trace| LastRecall {
            at: trace.at.to_string(),
            count: trace.sent(),
            failed: trace.stage == recall::Stage::Failed,
            by: trace.agent.as_deref().map_or("you", |agent| agent.trim_end_matches("/unknown")).to_owned(),
            address: recall::last_recall_address(catalog).filter(|_| call.viewer.is_person()),
        }),
    })
}
