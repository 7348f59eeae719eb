//! Recall for an editor's chat, and what its status bar says.

use tacit_model::Result;

use super::{LastRecall, Node, RecallParams, Recalled, Status};
use crate::{Call, Engine, Recall};

impl Engine {
    pub fn ui_recall(&self, call: &Call, params: &RecallParams) -> Result<Recalled> {
        let files = params.files.iter().filter_map(|file| self.project()?.relative(file));
        let files = files.filter(|path| !path.is_empty()).map(|path| path.to_string()).collect();
        // No chat id: an editor's chat keeps none of our text between turns, so each needs its own.
        let recalled = self.recall(call, Recall { prompt: params.prompt.clone(), files, ..Recall::default() })?;
        Ok(Recalled { nodes: recalled.items.iter().map(Node::from).collect(), text: recalled.text })
    }

    /// Asked every few seconds, so it touches no index.
    pub fn ui_status(&self, call: &Call) -> Result<Status> {
        let last_recall = self.last_recall();
        let trouble = last_recall.as_ref().and_then(|trace| trace.fallback.clone());
        let mode = if self.has_whole_model() {
            "Searches by words and meaning"
        } else {
            "Searches by words only: no model yet"
        };
        Ok(Status {
            lines: [mode.to_owned(), format!("Sync with agents is {}", self.sync_mode().label())]
                .into_iter()
                .chain(trouble.map(|cause| format!("In the last recall: {cause}")))
                .collect(),
            last_recall: last_recall.map(|trace| LastRecall {
                at: trace.at.to_string(),
                count: trace.sent(),
                by: trace.agent.as_deref().map_or("you", |agent| agent.trim_end_matches("/unknown")).to_owned(),
                address: self.last_recall_address().filter(|_| call.viewer.is_person()),
            }),
        })
    }
}
