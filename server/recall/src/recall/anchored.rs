//! Recall for files that an agent has just read or edited: the records anchored to them, with no search and no model.

use std::{cmp::Reverse, collections::HashMap};

use tacit_knowledge::{
    Catalog,
    matching::{Evidence, Hit, Probe},
};
use tacit_model::{Entry, Passage, Purpose, RelPath, Result};
use tacit_project::{
    Call,
    chat_state::{self, sent_mark},
};
use tacit_provenance::anchors;

use super::{
    Recall, Recalled, deliver,
    trace::{Trace, keep_trace},
};

pub fn recall_anchored(catalog: &Catalog, call: &Call, request: Recall) -> Result<Recalled> {
    let Some(project) = catalog.project() else { return Ok(Recalled::nothing()) };
    let in_project = |typed: &String| project.typed_path(&catalog.folder, typed).ok();
    let files: Vec<RelPath> = request.files.iter().filter_map(in_project).collect();
    if files.is_empty() {
        return Ok(Recalled::nothing());
    }
    let view = catalog.view(call, Purpose::Recall)?;
    let mut tied = catalog.gather(call, &view, &catalog.own.stores(), |index, filter| index.anchored(filter))?;
    let sent = request.chat.as_deref().map(|chat| chat_state::sent_to(catalog, chat)).unwrap_or_default();
    tied.retain(|located| !sent.contains(&sent_mark(&located.entry)));
    // Placing an anchor parses its file, so only those whose file has gone are followed to where their code is now.
    let patience = call.patience();
    for located in &mut tied {
        if located.entry.anchors.iter().any(|anchor| !anchor.path.under(&project.root).exists()) {
            located.entry.anchors = anchors::place(located, patience).anchors();
        }
    }
    tied.retain(|located| closeness(&located.entry, &files).is_some());
    // Most files have nothing new, and an agent reads hundreds: those leave no trace.
    if tied.is_empty() {
        return Ok(Recalled::nothing());
    }
    tied.sort_by_key(|located| {
        let entry = &located.entry;
        Reverse((closeness(entry, &files), entry.pinned, !entry.reviewers.is_empty(), entry.generated.at))
    });
    let names: Vec<&str> = files.iter().map(RelPath::as_str).collect();
    let request = Recall { prompt: format!("Opened {}", names.join(", ")), ..request };
    let probe = Probe { files: files.clone(), ..Probe::new("", None) };
    let hits = tied.into_iter().map(|located| {
        let passage = Passage { text: located.entry.overview.clone(), location: None };
        let evidence = Evidence { file_in_play: true, ..Evidence::default() };
        (true, Hit { located, passage, score: 1.0, evidence }, &probe)
    });
    let mut trace = Trace::begin(call, &request);
    let recalled = deliver(catalog, call, &request, hits.collect(), &HashMap::new(), Recalled::nothing(), &mut trace)?;
    if !recalled.items.is_empty() {
        keep_trace(catalog, &trace);
    }
    Ok(recalled)
}

/// How deep the nearest anchor that covers one of `files` lies, so that a file's records come before its folder's.
fn closeness(entry: &Entry, files: &[RelPath]) -> Option<usize> {
    let covering = entry.anchors.iter().filter(|anchor| files.iter().any(|file| file.is_within(&anchor.path)));
    covering.map(|anchor| anchor.path.parts().count()).max()
}
