//! Writes a new memory, unless the same text is already kept.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_index::knowledge::embedded_texts;
use tacit_model::{
    Code, Error, Folder, Id, Item, Kind, Purpose, RelPath, Result, Scope, Signature, Source, Status, View,
};
use tacit_store::{anchor_value, deadline_value, signature_value, source_value};
use tacit_text::{FrontMatter, Value, one_line, title_from};

use super::{Memories, refuse_mistaken_scope, repeat::Neighbours};
use crate::{
    Call, Engine,
    catalog::Located,
    engine::not_found,
    records::{ALLOW_SECRET, body_of, refuse_secrets},
    search::{Probe, Reach},
    store::Store,
};

/// Two passages this close say the same thing in other words.
const TWIN_COSINE: f32 = 0.88;
/// Without vectors: the share of their words that two texts have in common.
const TWIN_WORDS: f32 = 0.75;
/// Enough for a record's first passages. The rest wait for `index` or a server.
const EMBEDDING_TIME: Duration = Duration::from_millis(400);
/// Each new try follows the success of another writer of the same text.
const MOST_TRIES: usize = 32;
pub(super) const TITLE_CHARS: usize = 200;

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
    /// For a record without an anchor: the code that its text names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggested_anchors: Vec<String>,
}

/// Trimmed, without repeats, and split where one holds commas.
pub(crate) fn clean_tags(typed: &[String]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let tags = typed.iter().flat_map(|tag| tag.split(',')).map(one_line);
    tags.filter(|tag| !tag.is_empty() && seen.insert(tag.to_lowercase())).collect()
}

pub(crate) fn clean_title(typed: Option<&str>) -> Result<Option<String>> {
    match typed.map(one_line).filter(|title| !title.is_empty()) {
        Some(title) if title.chars().count() > TITLE_CHARS => {
            Err(Error::invalid(format!("a title has {TITLE_CHARS} characters at most"), "Move the rest into the text."))
        }
        title => Ok(title),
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

impl Engine {
    /// If the text is already kept, that record takes on all else that the request says.
    pub fn remember(&self, call: &Call, request: Remember) -> Result<Written> {
        if request.pinned {
            call.require_person("pin a record")?;
        }
        self.keep_once(call, &request, &self.signature(call), Id::random()?, |_, _| Ok(()), &request)
    }

    /// For text that the caller keeps and `author` wrote.
    pub(crate) fn remember_as(&self, call: &Call, request: Remember, author: Signature) -> Result<Written> {
        self.remember_under(call, request, author, Id::random()?, |_, _| Ok(()))
    }

    /// A new record gets `id`, and `finish` has the last word on its file. A known one gains only tags and anchors.
    pub(crate) fn remember_under(
        &self,
        call: &Call,
        request: Remember,
        author: Signature,
        id: Id,
        finish: impl FnOnce(&RelPath, &mut FrontMatter) -> Result<()>,
    ) -> Result<Written> {
        let news = Remember { tags: request.tags.clone(), anchors: request.anchors.clone(), ..Remember::default() };
        self.keep_once(call, &request, &author, id, finish, &news)
    }

    /// `news` is for a record that has the text already.
    fn keep_once(
        &self,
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
        let (store, scope) = self.store_for(call, request.at.as_deref(), request.scope.clone())?;
        refuse_mistaken_scope(&store, &scope)?;
        self.permit_write(call, &store, &scope)?;
        let anchors = self.make_anchors(&store, &request.anchors)?;

        let title = title.unwrap_or_else(|| title_from(&body));
        let mut front = FrontMatter::with_body(&body);
        let is_draft = request.draft || self.writes_drafts(call)?;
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

        let view = View { scope: scope.clone(), ..self.view(call, Purpose::Search)? };
        let mut tries = 0;
        let written = loop {
            let neighbours = Neighbours::of(&store, &scope);
            // A call looks for new files only once.
            let again = (tries > 0).then(|| Call::new(call.viewer.clone()));
            let failure = match self.same_text(again.as_ref().unwrap_or(call), &view, &store, &scope, &body)? {
                Some(same) => match self.restate(call, same, news, &anchors) {
                    Ok(known) => return Ok(known),
                    Err(cause) => cause,
                },
                None => {
                    let admit = || neighbours.refuse_newcomer(&body);
                    match self.create_record_if(call, &store, &Memories, file.clone(), &front, &admit) {
                        Ok(written) => break written,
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
        let twin = self.embed_and_find_twin(call, &view, &written).ok().flatten();
        let project = store.project.as_ref().filter(|_| anchors.is_empty());
        let suggested_anchors = project.map(|project| self.suggest_anchors(call, project, &body)).unwrap_or_default();
        Ok(Written {
            item: self.item(&written),
            created: true,
            updated: false,
            twin: twin.map(|twin| Box::new(self.item(&twin))),
            suggested_anchors,
        })
    }

    /// The store that keeps a scope of the site at `at`, and the scope as that store calls it.
    pub(crate) fn store_for(&self, call: &Call, at: Option<&str>, scope: Scope) -> Result<(Arc<Store>, Scope)> {
        let view = self.view(call, Purpose::Open)?;
        let mut address = self.address(at.unwrap_or(""))?;
        if scope == Scope::Shared {
            address.root = tacit_model::Root::Shared;
        }
        let site = self.site(&view, &address).ok_or_else(|| not_found(&address.to_string()))?;
        Ok(match scope {
            _ if address.root == tacit_model::Root::Shared => (site.private.clone(), Scope::Shared),
            Scope::Main => (site.team.clone(), scope),
            _ => (site.private.clone(), scope),
        })
    }

    /// Embeds a record's first passages if the model is there, and returns the vector of the very first.
    pub(crate) fn embed_written(&self, call: &Call, written: &Located) -> Option<Vec<f32>> {
        // A write never waits for a download.
        let call = &Call::new(call.viewer.clone()).quick();
        let vector = self.embed_texts(call, &[&embedded_texts(&written.entry)[0]], 1, None).ok()?.pop()?;
        let _ = self.embed_store(call, &written.store, 1, Some(call.spare_until(EMBEDDING_TIME)));
        vector
    }

    fn embed_and_find_twin(&self, call: &Call, view: &View, written: &Located) -> Result<Option<Located>> {
        let (text, vector) = (embedded_texts(&written.entry).swap_remove(0), self.embed_written(call, written));
        let stores = if written.store.origin == tacit_model::Origin::Elsewhere {
            vec![written.store.clone()]
        } else {
            self.own_stores()
        };
        let reach = Reach { folder: Some(Folder::Memories), ..Reach::of(stores) };
        let words = |text: &str| tacit_text::key_words(text).into_iter().collect::<BTreeSet<_>>();
        let ours = words(&written.entry.overview);
        let hits = self.matching(call, view, &reach, &Probe::new(&text, vector), 4)?;
        let twin = hits.into_iter().filter(|hit| hit.located.entry.id != written.entry.id).find(|hit| {
            let theirs = words(&hit.located.entry.overview);
            let shared = ours.intersection(&theirs).count() as f32 / ours.union(&theirs).count().max(1) as f32;
            shared >= TWIN_WORDS || hit.evidence.cosine.is_some_and(|cosine| cosine >= TWIN_COSINE)
        });
        Ok(twin.map(|hit| hit.located))
    }
}
