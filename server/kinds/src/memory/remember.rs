//! Writes a new memory, unless the same text is already kept.

use std::{collections::BTreeSet, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_index::knowledge::embedded_texts;
use tacit_knowledge::{
    Catalog,
    catalog::Located,
    matching::{self, Probe, Reach},
    meaning,
    records::{self, ALLOW_SECRET, body_of, refuse_mistaken_scope, refuse_secrets},
};
use tacit_model::{
    Code, Folder, Id, Item, Kind, OrLog, Purpose, RelPath, Result, Scope, Signature, Source, Status, View,
};
use tacit_project::Call;
use tacit_provenance::{anchors, judgement};
use tacit_store::{anchor_value, deadline_value, signature_value, source_value};
use tacit_text::{FrontMatter, Value, title_from};

use super::{
    reader::Memories,
    repeat::{Neighbours, restate, same_text},
    rivals::{Newcomer, shown},
};
use crate::{
    fields::{clean_tags, clean_title},
    proposals::Change,
};

/// Two passages this close say the same thing in other words.
const TWIN_COSINE: f32 = 0.88;

/// Without vectors: the share of their words that two texts have in common.
const TWIN_WORDS: f32 = 0.75;

/// Enough for a record's first passages. The rest wait for `index` or a server.
const EMBEDDING_TIME: Duration = Duration::from_millis(400);

/// Each new try follows the success of another writer of the same text.
const MOST_TRIES: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Remember {
    pub text: String,
    /// A new record is a fact by default.
    pub kind: Option<Kind>,
    pub title: Option<String>,
    pub tags: Vec<String>,
    /// As typed: `PATH`, `PATH#Symbol` or `PATH:FIRST-LAST`.
    pub anchors: Vec<String>,
    pub scope: Scope,
    pub sources: Vec<Source>,
    pub stale_after: Option<Timestamp>,
    pub pinned: bool,
    pub draft: bool,
    /// A person's word that what looks like a secret is none.
    pub allow_secret: bool,
    /// An address in the project, Shared or Chats to write to. By default, the current one.
    pub at: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Written {
    #[serde(flatten)]
    pub item: Item,
    /// False if the same text was already kept.
    pub created: bool,
    /// Whether the record that was already kept took on something new.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub updated: bool,
    /// An earlier record that says nearly the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub twin: Option<Box<Item>>,
    /// Earlier records that it may contradict. If an agent's text waits for that reason, `item` is the first of these,
    /// and names the proposal.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contradicts: Vec<Item>,
    /// For a record without an anchor: the code that its text names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggested_anchors: Vec<String>,
}

impl Written {
    /// Whether the text was not kept, and waits for a person because of what it may contradict.
    pub fn is_held(&self) -> bool {
        !self.created && !self.contradicts.is_empty()
    }
}

/// Each text that a write would store, named for a refusal.
pub(super) fn named_texts<'a>(
    text: &'a str,
    title: Option<&'a str>,
    tags: &'a [String],
    sources: &'a [Source],
) -> Vec<(&'a str, &'a str)> {
    let sources =
        sources.iter().flat_map(|source| [&source.resource].into_iter().chain(&source.title).chain(&source.quote));
    let rest = tags.iter().map(|tag| ("tag", tag.as_str())).chain(sources.map(|text| ("source", text.as_str())));
    [("text", text), ("title", title.unwrap_or(""))].into_iter().chain(rest).collect()
}

/// Refuses a new memory whose texts could not be kept.
pub(crate) fn check_texts(call: &Call, new: &Remember) -> Result<()> {
    refuse_secrets(
        call,
        new.allow_secret,
        named_texts(&body_of(&new.text)?, new.title.as_deref(), &new.tags, &new.sources),
    )
}

/// If the text is already kept, that record takes on all else that the request says.
pub fn remember(catalog: &Catalog, call: &Call, request: Remember) -> Result<Written> {
    if request.pinned {
        call.require_person("pin a note")?;
    }
    keep_once(catalog, call, &request, &catalog.signature(call), Id::random()?, |_, _| Ok(()), &request)
}

/// For text that the caller keeps and `author` wrote.
pub fn remember_as(catalog: &Catalog, call: &Call, request: Remember, author: Signature) -> Result<Written> {
    remember_under(catalog, call, request, author, Id::random()?, |_, _| Ok(()))
}

/// A new record gets `id`, and `finish` has the last word on its file. A known one gains only tags and anchors.
pub(crate) fn remember_under(
    catalog: &Catalog,
    call: &Call,
    request: Remember,
    author: Signature,
    id: Id,
    finish: impl FnOnce(&RelPath, &mut FrontMatter) -> Result<()>,
) -> Result<Written> {
    let news = Remember { tags: request.tags.clone(), anchors: request.anchors.clone(), ..Remember::default() };
    keep_once(catalog, call, &request, &author, id, finish, &news)
}

/// `news` is for a record that has the text already.
fn keep_once(
    catalog: &Catalog,
    call: &Call,
    request: &Remember,
    author: &Signature,
    id: Id,
    finish: impl FnOnce(&RelPath, &mut FrontMatter) -> Result<()>,
    news: &Remember,
) -> Result<Written> {
    check_texts(call, request)?;
    let (body, kind) = (body_of(&request.text)?, request.kind.unwrap_or_default());
    let (title, tags) = (clean_title(request.title.as_deref())?, clean_tags(&request.tags));
    let (store, scope) = records::store_for(catalog, call, request.at.as_deref(), request.scope.clone())?;
    refuse_mistaken_scope(&store, &scope)?;
    records::permit_write(catalog, call, &store, &scope)?;
    let anchors = anchors::make_anchors(catalog, &store, &request.anchors)?;

    let title = title.unwrap_or_else(|| title_from(&body));
    let mut front = FrontMatter::with_body(&body);
    let is_draft = request.draft || records::writes_drafts(catalog, call)?;
    let list = |values: Vec<Value>| (!values.is_empty()).then_some(Value::List(values));
    for (key, value) in [
        ("type", Some(Value::text(kind))),
        ("id", Some(Value::text(&id))),
        ("title", Some(Value::text(&title))),
        ("tags", list(tags.iter().map(Value::text).collect())),
        ("status", Some(Value::text(if is_draft { Status::Draft } else { Status::Stable }))),
        ("pinned", (request.pinned && call.viewer.is_person()).then(|| Value::literal(true))),
        (ALLOW_SECRET, request.allow_secret.then(|| Value::literal(true)).filter(|_| call.viewer.is_person())),
        ("generated", Some(signature_value(author))),
        ("stale_after", request.stale_after.map(deadline_value)),
        ("anchors", list(anchors.iter().map(anchor_value).collect())),
        ("sources", list(request.sources.iter().map(source_value).collect())),
    ] {
        value.into_iter().for_each(|value| front.set(key, value));
    }
    let file = Memories::file(&store, &scope, kind, &title, &id)?;
    finish(&file, &mut front)?;

    let view = View { scope: scope.clone(), ..catalog.view(call, Purpose::Search)? };
    let new = Newcomer { id: None, text: &body, kind: kind.name(), anchors: &anchors, store: &store, scope: &scope };
    let mut tries = 0;
    let (written, contradicts) = loop {
        let neighbours = Neighbours::of(&store, &scope);
        // A call looks for new files only once.
        let again = (tries > 0).then(|| call.afresh());
        let failure = match same_text(catalog, again.as_ref().unwrap_or(call), &view, &store, &scope, &body)? {
            Some(same) => match restate(catalog, call, same, news, &anchors) {
                Ok(known) => return Ok(known),
                Err(cause) => cause,
            },
            None => {
                let rivals = new.rivals(catalog, call)?;
                let contradicts = shown(catalog, call, &rivals);
                let pinned = anchors.iter().map(ToString::to_string).collect();
                let change = Change::Add(Remember { anchors: pinned, ..request.clone() });
                // A draft waits for a person anyway.
                if !is_draft && let Some(proposal) = new.hold(catalog, call, &rivals, change)? {
                    let mut item = contradicts[0].clone();
                    item.details.proposal = Some(proposal);
                    let suggested_anchors = Vec::new();
                    return Ok(Written {
                        item,
                        created: false,
                        updated: false,
                        twin: None,
                        contradicts,
                        suggested_anchors,
                    });
                }
                let admit = || neighbours.refuse_newcomer(&body);
                match records::create_record_if(catalog, call, &store, &Memories, file.clone(), &front, &admit) {
                    Ok(written) => break (written, contradicts),
                    Err(cause) => cause,
                }
            }
        };
        tries += 1;
        if failure.code != Code::Conflict || tries == MOST_TRIES {
            return Err(failure);
        }
    };
    // The record is safe by now, so nothing after this may fail the call.
    let twin = embed_and_find_twin(catalog, call, &view, &written).ok().flatten();
    let project = store.project.as_ref().filter(|_| anchors.is_empty());
    let suggested_anchors =
        project.map(|project| anchors::suggest_anchors(catalog, call, project, &body)).unwrap_or_default();
    Ok(Written {
        item: judgement::item(catalog, call, &written),
        created: true,
        updated: false,
        twin: twin.map(|twin| Box::new(judgement::item(catalog, call, &twin))),
        contradicts,
        suggested_anchors,
    })
}

/// Embeds a record's first passages if the model is there, and returns the vector of the very first.
pub(crate) fn embed_written(catalog: &Catalog, call: &Call, written: &Located) -> Option<Vec<f32>> {
    // A write never waits for a download.
    let call = &call.afresh().quick();
    let vector = meaning::embed_texts(catalog, call, &[&embedded_texts(&written.entry)[0]], 1, None).ok()?.pop()?;
    meaning::embed_store(catalog, call, &written.store, 1, Some(call.optional_deadline(EMBEDDING_TIME)))
        .or_log("embed a new note");
    vector
}

fn embed_and_find_twin(catalog: &Catalog, call: &Call, view: &View, written: &Located) -> Result<Option<Located>> {
    let (text, vector) = (embedded_texts(&written.entry).swap_remove(0), embed_written(catalog, call, written));
    let stores = if written.store.origin == tacit_model::Origin::Elsewhere {
        vec![written.store.clone()]
    } else {
        catalog.own_stores()
    };
    let reach = Reach { folder: Some(Folder::Memories), ..Reach::of(stores) };
    let words = |text: &str| tacit_text::key_words(text).into_iter().collect::<BTreeSet<_>>();
    let ours = words(&written.entry.overview);
    let hits = matching::matching(catalog, call, view, &reach, &Probe::new(&text, vector), 4)?;
    let twin = hits.into_iter().filter(|hit| hit.located.entry.id != written.entry.id).find(|hit| {
        let theirs = words(&hit.located.entry.overview);
        let shared = ours.intersection(&theirs).count() as f32 / ours.union(&theirs).count().max(1) as f32;
        shared >= TWIN_WORDS || hit.evidence.cosine.is_some_and(|cosine| cosine >= TWIN_COSINE)
    });
    Ok(twin.map(|hit| hit.located))
}
