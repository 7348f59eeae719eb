//! The tools that read, write, merge and forget memories.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tacit_engine::{
    Call, Engine,
    memory::{self, Edit, Merge, Remember},
    search::{self, Search},
    tree,
};
use tacit_model::{Error, Folder, Item, Kind, Result, Scope, Source, State};
use tacit_text::clip;

use crate::{
    MOST_RESULTS, default_count, given, main_scope, noting_cap, scope,
    shown::{Shown, answer},
    tool::{Effect, Tool},
};

/// Of a longer note `select` gives the start, and `context_open` the rest.
const TEXT_CHARS: usize = 2000;
const PROPOSED: &str =
    "A person wrote, reviewed or trusted this, so nothing has changed yet: it is a proposal that waits for the user.";
const HELD: &str = "This may contradict what a person wrote or reviewed, which stays in force. Yours waits for the user as a \
    proposal: tell them of both.";
const CONTRADICTS: &str = "It may contradict an earlier note. If only one holds, correct or forget the other.";
const DRAFTED: &str = "Kept as a draft: agents do not see it until the user trusts it.";
const PRIVATE: &str = "This scope is private, and is never recalled.";
const NEAR_DUPLICATE: &str =
    "An earlier note says nearly the same. If this corrects it, write again with that `id` and forget this one.";

/// Find notes (decisions, facts, preferences, handoffs) by meaning and words, best first, with scores. An empty
/// query gives the newest.
#[derive(Deserialize, JsonSchema)]
pub struct Select {
    #[serde(default)]
    query: String,
    /// `main` also reads `personal` and `shared`. A private scope is read only when named.
    #[serde(default = "main_scope")]
    scope: String,
    /// How many.
    #[serde(default = "default_count")]
    k: usize,
    /// Only those with all of these.
    #[serde(default)]
    tags: Vec<String>,
    /// Only those written or corrected since an ISO date or time, or in the last `7d`.
    #[serde(default)]
    since: String,
}

impl Tool for Select {
    const TITLE: &str = "Find notes";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let since = given(&self.since).map(|since| tacit_engine::times::past(&since)).transpose();
        let search = Search {
            query: self.query,
            within: Some(Folder::Memories.to_string()),
            limit: Some(self.k.min(MOST_RESULTS)),
            scope: scope(&self.scope)?,
            tags: self.tags,
            since: since
                .map_err(|why| Error::invalid(format!("since cannot be used: {why}"), "Leave it out to search all."))?,
            ..Search::default()
        };
        let found = search::search(engine, call, search)?;
        let notice = noting_cap(self.k, found.items.len(), found.notice);
        // One that was removed a moment ago is left out.
        let whole = |item: &Item| {
            Some(Shown::with_text(
                item,
                &clip(&tree::read(engine, call, &item.address.to_string()).ok()?.text, TEXT_CHARS),
            ))
        };
        answer(
            json!({"items": found.items.iter().filter_map(whole).collect::<Vec<_>>(), "mode": found.mode, "notice": notice}),
        )
    }
}

/// Keep one fact for later chats, with its reason: a choice and what was rejected, a hard limit, a trap, a house rule,
/// a preference. Never passing state, what the code shows, personal data or a secret. To correct a note give its
/// `id`; if a person wrote or reviewed it, that becomes a proposal.
#[derive(Deserialize, JsonSchema)]
pub struct Write {
    text: String,
    /// `main` is the team's, in git. `personal` is this user's, and `shared` theirs in every project.
    #[serde(default = "main_scope")]
    scope: String,
    #[serde(default)]
    tags: Vec<String>,
    /// Where it comes from: a URL, a path or a few words.
    #[serde(default)]
    source: String,
    /// Replaces that note in place. Its tags, source, kind and anchors stay unless given.
    #[serde(default)]
    id: String,
    /// fact (the default), decision, preference, handoff, entity or event.
    #[serde(default)]
    kind: String,
    /// The code that it is about: `path`, `path#Class.method` or `path:10-20`.
    #[serde(default)]
    anchors: Vec<String>,
}

impl Tool for Write {
    const TITLE: &str = "Keep a note";
    const EFFECT: Effect = Effect::Writes;

    fn paths(&mut self) -> &mut [String] {
        &mut self.anchors
    }

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let Self { text, tags, anchors, .. } = self;
        let kind: Option<Kind> = given(&self.kind).map(|kind| kind.parse()).transpose()?;
        let sources = given(&self.source).map(|resource| vec![Source { resource, ..Source::default() }]);
        if let Some(id) = given(&self.id) {
            let [tags, anchors] = [tags, anchors].map(|list| Some(list).filter(|list| !list.is_empty()));
            // `main` is also what a caller sends who means nothing by it.
            let scope = Some(scope(&self.scope)?).filter(|scope| *scope != Scope::Main);
            let edit = Edit { id, text: Some(text.clone()), kind, tags, anchors, sources, ..Edit::default() };
            let item = memory::edit_memory_in(engine, call, scope.as_ref(), edit)?;
            let mut outcome = changed(&item, "replaced");
            // The change is made by now.
            let others = memory::contradicted_by(engine, call, &item.address.to_string(), &text).unwrap_or_default();
            if !others.is_empty() {
                outcome["contradicts"] = json!(Shown::all(&others));
                outcome["note"] = if item.details.proposal.is_some() { HELD } else { CONTRADICTS }.into();
            }
            return answer(outcome);
        }
        let (sources, scope) = (sources.unwrap_or_default(), scope(&self.scope)?);
        let written = memory::remember(
            engine,
            call,
            Remember { text, kind, tags, anchors, scope, sources, ..Remember::default() },
        )?;
        let contradicts = Shown::all(&written.contradicts);
        if written.is_held() {
            let proposal = &written.item.details.proposal;
            return answer(
                json!({"outcome": "proposed", "proposal": proposal, "contradicts": contradicts, "note": HELD}),
            );
        }
        if written.item.details.proposal.is_some() {
            return answer(changed(&written.item, "already kept"));
        }
        let notes = [
            matches!(written.item.scope, Some(Scope::Named(_))).then_some(PRIVATE),
            (written.item.state == Some(State::Draft)).then_some(DRAFTED),
            written.twin.as_ref().map(|_| NEAR_DUPLICATE).or(contradicts.first().map(|_| CONTRADICTS)),
        ];
        answer(json!({
            "outcome": if written.created { "written" } else { "already kept" },
            "id": written.item.id,
            "address": written.item.address,
            "near_duplicate": written.twin.as_deref().map(Shown::brief),
            "contradicts": contradicts,
            "suggested_anchors": written.suggested_anchors,
            "note": given(&notes.into_iter().flatten().collect::<Vec<_>>().join(" ")),
        }))
    }
}

/// What became of a change to `item`: `done`, or a proposal.
fn changed(item: &Item, done: &str) -> serde_json::Value {
    match &item.details.proposal {
        Some(proposal) => json!({"outcome": "proposed", "id": item.id, "proposal": proposal, "note": PROPOSED}),
        None if item.state == Some(State::Draft) => json!({"outcome": done, "id": item.id, "note": DRAFTED}),
        None => json!({"outcome": done, "id": item.id}),
    }
}

/// Merge notes. With `ids` (from any scope) and a `summary`, the summary replaces them. With neither, agents'
/// unreviewed near-duplicates in the scope merge, and the newest stays.
#[derive(Deserialize, JsonSchema)]
pub struct Compress {
    /// If it is left out, a summary of personal or shared notes stays private.
    #[serde(default)]
    #[schemars(default = "main_scope")]
    scope: String,
    #[serde(default)]
    ids: Vec<String>,
    #[serde(default)]
    summary: String,
    /// The similarity from which two are the same.
    #[serde(default = "default_threshold")]
    threshold: f64,
}

fn default_threshold() -> f64 {
    (f64::from(Merge::default().threshold) * 100.0).round() / 100.0
}

impl Tool for Compress {
    const TITLE: &str = "Merge notes";
    const EFFECT: Effect = Effect::Removes;

    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        if !self.ids.is_empty() && self.threshold != default_threshold() {
            return Err(Error::invalid("a threshold has no use beside ids", "Leave out the one or the other."));
        }
        let merge = Merge {
            scope: given(&self.scope).map(|name| name.parse()).transpose()?,
            ids: self.ids,
            summary: self.summary,
            threshold: self.threshold as f32,
            dry_run: false,
        };
        let merged = memory::merge_memories(engine, call, merge)?;
        if let Some(proposal) = merged.proposal {
            return answer(json!({"outcome": "proposed", "proposal": proposal.id, "note": PROPOSED}));
        }
        let groups = merged.groups.iter().map(|group| {
            json!({"kept": Shown::brief(&group.kept), "replaced": group.retired.iter().map(|item| &item.id).collect::<Vec<_>>()})
        });
        answer(
            json!({"outcome": if merged.groups.is_empty() { "nothing to merge" } else { "merged" }, "groups": groups.collect::<Vec<_>>()}),
        )
    }
}

/// Hide notes that are wrong or obsolete. The user can undo it. For what a person wrote or reviewed it becomes a
/// proposal.
#[derive(Deserialize, JsonSchema)]
pub struct Forget {
    ids: Vec<String>,
}

impl Tool for Forget {
    const TITLE: &str = "Forget notes";
    const EFFECT: Effect = Effect::Removes;

    /// Each id stands alone. The call fails if any does, and then names those that were done.
    fn run(self, engine: &Engine, call: &Call) -> Result<String> {
        let (mut done, mut failures) = (Vec::new(), Vec::new());
        let mut seen = std::collections::HashSet::new();
        for id in self.ids.iter().filter(|id| seen.insert(*id)) {
            match memory::forget_memory(engine, call, id, None) {
                Ok(forgotten) => done.push(forgotten.item),
                Err(cause) => failures.push(cause),
            }
        }
        let Some(first) = failures.first() else {
            let items = done.iter().map(|item| changed(item, "forgotten"));
            return answer(json!({"items": items.collect::<Vec<_>>()}));
        };
        let mut messages: Vec<String> = failures.iter().map(|cause| cause.message.clone()).collect();
        messages.dedup();
        let outcome = |item: &Item| if item.details.proposal.is_some() { "became a proposal" } else { "was forgotten" };
        messages.extend(done.iter().map(|item| format!("{} {}", item.id, outcome(item))));
        Err(Error { message: messages.join("; "), ..first.clone() })
    }
}
