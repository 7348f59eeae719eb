//! The tools that list scopes and open a private one.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tacit_engine::{Call, Engine, repositories, scopes};
use tacit_model::Result;

use crate::{
    MOST_RESULTS, default_count, given, noting_cap,
    shown::{Shown, answer},
    tool::{Effect, Tool},
};

/// Open a private scope for a side task. It stays on this machine, is read only when named and is never recalled.
#[derive(Deserialize, JsonSchema)]
pub struct Isolate {
    /// A name in lower case.
    scope: String,
    /// A scope to copy the best `k` matches of `query` and `tags` from.
    #[serde(default)]
    seed_from: String,
    #[serde(default)]
    query: String,
    #[serde(default = "default_count")]
    k: usize,
    #[serde(default)]
    tags: Vec<String>,
}

impl Tool for Isolate {
    const TITLE: &str = "Open a private scope";
    const EFFECT: Effect = Effect::Writes;

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let request = tacit_engine::scopes::Isolate {
            scope: self.scope.trim().parse()?,
            seed_from: given(&self.seed_from).map(|name| name.parse()).transpose()?,
            query: self.query,
            limit: Some(self.k.min(MOST_RESULTS)),
            tags: self.tags,
        };
        let isolated = scopes::isolate(engine, call, request)?;
        let notice = noting_cap(self.k, isolated.items.len(), None);
        answer(json!({"scope": isolated.scope, "items": Shown::all(&isolated.items), "notice": notice}))
    }
}

/// List the scopes, with their counts of notes and tags.
#[derive(Deserialize, JsonSchema)]
pub struct Scopes {}

impl Tool for Scopes {
    const TITLE: &str = "List scopes";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let repositories = repositories::repositories(engine);
        let projects: Vec<_> = repositories.iter().filter_map(|root| engine.project()?.relative(root)).collect();
        answer(json!({"items": scopes::scopes(engine, call)?, "projects": projects}))
    }
}
