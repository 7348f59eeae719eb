//! The tools that an editor's own agent can call. They act with an agent's rights.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use tacit_engine::{
    Call, Catalog,
    memory::{self, Remember},
    recall::{self, Recall},
    search::{self, Search},
    tree, why,
};
use tacit_model::{Code, Error, Item, Kind, Result};
use tacit_text::{clip, one_line};

use crate::ToolParams;

/// More of one item would crowd out the task.
const LONGEST_TEXT: usize = 20_000;

#[derive(Deserialize)]
struct Open {
    address: String,
}

#[derive(Deserialize)]
struct Why {
    target: String,
}

/// Only these of `Remember`'s fields are the model's to set.
#[derive(Deserialize)]
struct Note {
    text: String,
    #[serde(default)]
    kind: Option<Kind>,
    #[serde(default)]
    anchors: Vec<String>,
}

/// The extension's manifest declares each tool to the model.
pub fn ui_tool(catalog: &Catalog, call: &Call, ToolParams { name, input, .. }: &ToolParams) -> Result<String> {
    match name.as_str() {
        "tacit_recall" => {
            let text = recall::recall(catalog, call, read::<Recall>(input)?)?.text;
            Ok(if text.is_empty() { listed(&[]) } else { text })
        }
        "tacit_search" => Ok(listed(&search::search(catalog, call, read::<Search>(input)?)?.items)),
        "tacit_why" => Ok(listed(&why::why(catalog, call, &read::<Why>(input)?.target)?.items)),
        "tacit_open" => {
            let document = tree::read(catalog, call, &read::<Open>(input)?.address)?;
            Ok(format!("{}\n\n{}", heading(&document.item), clip(&document.text, LONGEST_TEXT)))
        }
        "tacit_remember" => {
            let Note { text, kind, anchors } = read(input)?;
            let written = memory::remember(catalog, call, Remember { text, kind, anchors, ..Remember::default() })?;
            let done = match written.item.details.proposal.is_some() {
                true => "Already known, and the change is proposed to the user",
                false if written.created => "Remembered",
                false => "Already known",
            };
            let twin = written.twin.map(|twin| format!("\nAn earlier note says nearly the same: {}", heading(&twin)));
            Ok(format!("{done}: {}{}", heading(&written.item), twin.unwrap_or_default()))
        }
        _ => Err(Error::new(Code::NotFound, format!("there is no tool {name}"), "Update Tacit and its extension.")),
    }
}

fn read<T: DeserializeOwned>(input: &Value) -> Result<T> {
    T::deserialize(input).map_err(|cause| Error::invalid(cause.to_string(), "Follow the tool's input schema."))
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
