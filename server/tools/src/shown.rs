//! How items read to a model: compact JSON with what it can act on, and always with who vouches for them.

use serde::Serialize;
use tacit_model::{Address, Error, Id, Item, Result, Scope, State};

#[derive(Serialize)]
pub struct Shown {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Id>,
    kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<Scope>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    anchors: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    source: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    authority: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<State>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stale: Option<String>,
    address: Address,
}

impl Shown {
    pub fn with_text(item: &Item, text: &str) -> Self {
        // A short note's title is its start.
        let is_said = text.starts_with(item.title.trim_end_matches('…'));
        Self {
            // Only entries can be found by their id.
            id: item.scope.as_ref().map(|_| item.id.clone()),
            kind: item.kind.clone(),
            title: if is_said { String::new() } else { item.title.clone() },
            text: text.trim_end().to_owned(),
            score: item.score.map(|score| (f64::from(score) * 1000.0).round() / 1000.0),
            count: item.count,
            file: item.path.as_ref().filter(|path| !path.as_str().starts_with(".tacit/")).map(|path| match item.line {
                Some(line) => format!("{path}:{line}"),
                None => path.to_string(),
            }),
            location: item.location.clone().or_else(|| item.symbol.clone()),
            scope: item.scope.clone(),
            tags: item.tags.clone(),
            anchors: item.anchors.iter().map(ToString::to_string).collect(),
            source: item.sources.iter().map(|source| source.resource.as_str()).collect::<Vec<_>>().join(", "),
            authority: item.byline(),
            state: item.state.filter(|state| *state != State::Live),
            stale: item.stale.clone(),
            address: item.address.clone(),
        }
    }

    /// With the passage that matched, or else its abstract.
    pub fn brief(item: &Item) -> Self {
        Self::with_text(item, item.snippet.as_ref().unwrap_or(&item.summary))
    }

    pub fn all(items: &[Item]) -> Vec<Self> {
        items.iter().map(Self::brief).collect()
    }
}

/// An answer without the keys that hold nothing. `items` stays, so that an empty search says so.
pub fn answer(mut value: serde_json::Value) -> Result<String> {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|key, value| key == "items" || !(value.is_null() || value.as_array().is_some_and(Vec::is_empty)));
    }
    serde_json::to_string(&value).map_err(Error::internal)
}
